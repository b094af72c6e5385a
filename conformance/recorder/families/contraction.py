from typing import Any

import torch

from ..inputs import tensor
from ..suite import Suite
from ..sweeps import standard

Shapes = list[tuple[int, ...]]

GOOD: dict[str, tuple[str, Shapes]] = {
    "transpose": ("ij->ji", [(2, 3)]),
    "trace": ("ii", [(3, 3)]),
    "diagonal-of-three": ("ijii->ji", [(2, 3, 2, 2)]),
    "implicit-order": ("bA,Ba", [(2, 1), (3, 2)]),
    "spaces": (" i j , j -> i ", [(2, 3), (3,)]),
    "outer": ("i,j", [(2,), (3,)]),
    "element-wise": ("ij,ij->ij", [(2, 2), (2, 2)]),
    "no-dimensions": (",i->", [(), (3,)]),
    "summed-before": ("ij,kl->ik", [(2, 2), (2, 3)]),
    "attention": ("bhqd,bhkd->bhqk", [(2, 3, 17, 8), (2, 3, 19, 8)]),
    "ellipsis": ("...ij,j...->...i", [(2, 1, 2, 3), (3, 2)]),
    "ellipsis-implicit": ("i...j,j", [(2, 2, 3), (3,)]),
    "ellipsis-summed": ("i...->i", [(2, 2, 3)]),
    "ellipsis-of-nothing": ("i...,i->...", [(2,), (2,)]),
    "broadcast-kept": ("ij,ij->ij", [(2, 1), (1, 3)]),
    "broadcast-summed": ("ij,jk", [(2, 1), (3, 2)]),
    "chain": ("ab,bc,cd,da", [(2, 3), (3, 2), (2, 1), (1, 2)]),
    "shared-by-three": ("i,ij,ik->jk", [(2,), (2, 3), (2, 2)]),
    "empty-inner": ("ij,jk", [(2, 0), (0, 3)]),
}

BAD: dict[str, tuple[str, Shapes]] = {
    "no-operands": ("", []),
    "too-few-operands": ("i,i", [(2,)]),
    "too-many-operands": ("i", [(2,), (2,)]),
    "digit": ("i1", [(2, 2)]),
    "two-dots": ("i..", [(2,)]),
    "two-ellipses": ("...i...", [(2,)]),
    "half-an-arrow": ("i-i", [(2,)]),
    "too-few-subscripts": ("i", [(2, 2)]),
    "too-many-subscripts": ("ij...", [(2,)]),
    "unknown-in-result": ("i->j", [(2,)]),
    "repeated-in-result": ("i->ii", [(2,)]),
    "two-results": ("i->i,i", [(2,)]),
    "diagonal-not-square": ("ii", [(1, 2)]),
    "extents-differ": ("i,i", [(2,), (3,)]),
}


def tensordot_dims(a: Any, b: Any, dims_a: list[int], dims_b: list[int]) -> Any:
    return torch.tensordot(a, b, (dims_a, dims_b))


def samples(ops: Suite) -> None:
    einsum = ops("einsum", lambda equation, operands: torch.einsum(equation, operands))
    standard(einsum, "ij,kj->ki", [tensor(2, 3), tensor(2, 3)])
    for record, table in ((einsum.case, GOOD), (einsum.fails, BAD)):
        for label, (equation, shapes) in table.items():
            record(label, equation, [tensor(*shape) for shape in shapes])
    einsum.fails("dtypes-differ", "i,i", [tensor(2), tensor(2, dtype="float64")])

    dot, pairs, inner = ops("tensordot"), ops("tensordot_dims", tensordot_dims), ops("inner")
    standard(dot, tensor(2, 2, 2), tensor(2, 2, 2))
    dot.case("outer", tensor(2), tensor(3), 0)
    dot.fails("too-many", tensor(2), tensor(2), 2)
    dot.fails("negative", tensor(2), tensor(2), -1)
    standard(pairs, tensor(2, 3), tensor(2, 2), [0], [-1])
    pairs.case("crossed", tensor(2, 3, 4), tensor(4, 5, 2), [2, 0], [0, 2])
    pairs.case("broadcast", tensor(2, 1), tensor(3, 2), [1], [0])
    pairs.fails("extents-differ", tensor(2), tensor(3), [0], [0])
    pairs.fails("repeated", tensor(2, 2), tensor(2, 2), [0, 0], [0, 1])
    standard(inner, tensor(2, 3), tensor(2, 3))
    inner.case("vectors", tensor(3), tensor(3))
    inner.case("no-dimensions", tensor(), tensor(2))
    inner.fails("extents-differ", tensor(2, 1), tensor(2, 3))
