from typing import Any

from numpy import s_

from ..inputs import tensor, values
from ..subscript import decode, encode
from ..suite import Suite
from ..sweeps import standard
from .indexing import at

YES, NO = values(1, "bool"), values(0, "bool")

# Subscripts of the shape [2, 3, 4].
GOOD: dict[str, Any] = {
    "nothing": (),
    "integers": s_[1, -1, 2],
    "slices": s_[:, -2:9, 1::2],
    "empty-slice": s_[:, 2:1],
    "new-dimensions": s_[None, 0, ..., None],
    "ellipsis": s_[..., 1],
    "ellipsis-of-nothing": s_[0, ..., 1, 2],
    "single-position": s_[:, at(-1)],
    "tensor-after-slice": s_[1:, at([2, 0])],
    "integer-is-no-tensor": s_[0, :, at([1, 3])],
    "integer-between-tensors": s_[None, at([0, 1]), 1, at([3, -2])],
    "slice-between-tensors": s_[at([0, 1]), 1:, at([[3], [0]])],
    "new-dimension-between-tensors": s_[:, at([0, 1]), None, at([3])],
    "ellipsis-between-tensors": s_[at([1]), ..., at([0, 2])],
    "mask-then-integer": s_[values([[1, 0, 1], [0, 1, 0]], "bool"), -1],
    "ellipsis-then-mask": s_[..., values([1, 0, 0, 1], "bool")],
    "true": s_[0, YES],
    "false": (NO,),
    "true-with-tensor": s_[at([1, 0]), YES, 2],
}

BAD: dict[str, Any] = {
    "out-of-range": s_[0, 3],
    "too-many": s_[0, 0, 0, :],
    "negative-step": (s_[::-1],),
    "zero-step": (s_[::0],),
    "tensor-out-of-range": s_[:, at([0, -4])],
    "mask-does-not-match": s_[:, values([1, 0], "bool")],
}


def getitem(input: Any, subscript: list[int], tensors: list[Any]) -> Any:
    return input[decode(subscript, tensors)]


def setitem_(input: Any, subscript: list[int], tensors: list[Any], value: Any) -> None:
    input[decode(subscript, tensors)] = value


def samples(ops: Suite) -> None:
    read, write = ops("getitem", getitem), ops("setitem_", setitem_)
    mixed = encode(s_[1:, at([2, 0])])
    standard(read, tensor(2, 3), *mixed)
    standard(write, tensor(2, 3), *mixed, tensor(2))
    for label, items in GOOD.items():
        read.case(label, tensor(2, 3, 4), *encode(items))
        write.case(label, tensor(2, 3, 4), *encode(items), tensor())
    for label, items in BAD.items():
        read.fails(label, tensor(2, 3, 4), *encode(items))
        write.fails(label, tensor(2, 3, 4), *encode(items), 1)
    read.case("byte-mask", tensor(2, 2), *encode([values([0, 1], "uint8")]))
    read.refuses("two-ellipses", tensor(2), *encode(s_[..., ...]))
    read.refuses("cut-short", tensor(2), [1, 0], [])
    read.refuses("unknown-kind", tensor(2), [9, 0, 0, 0], [])
    read.refuses("missing-tensor", tensor(2), encode([at(0)])[0], [])

    for label, items in (("view", s_[0, 1:]), ("tensor", s_[0, at([2, 0])])):
        op = write.variant(label).given(
            **dict(zip(("subscript", "tensors"), encode(items), strict=True))
        )
        op.case("number", tensor(2, 3, dtype="int32"), value=2.75)
        op.case("leading-ones", tensor(2, 3), value=tensor(1, 1, 2))
        op.attempt("another-dtype", tensor(2, 3), value=tensor(2, dtype="float64"))
        op.fails("too-many-values", tensor(2, 3), value=tensor(3))
        op.fails("number-overflows", tensor(2, 3, dtype="int8"), value=300)
