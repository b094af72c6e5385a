from typing import Any

import torch

from ..inputs import Input, full, indices, mask, tensor, values
from ..suite import Op, Suite
from ..sweeps import each_length, standard


def at(positions: Any) -> Input:
    return values(positions, "int64")


def index(input: Any, indices: list[Any]) -> Any:
    return torch.ops.aten.index(input, indices)


def index_put(input: Any, indices: list[Any], values: Any, accumulate: bool = False) -> Any:
    values = values if torch.is_tensor(values) else torch.tensor(values, dtype=input.dtype)
    return torch.ops.aten.index_put(input, indices, values, accumulate)


# Indices into the shape [2, 3, 2], none repeated, and the shape that each selects.
PLACEMENTS: dict[str, tuple[list[Input | None], tuple[int, ...]]] = {
    "middle": ([None, at([2, -3])], (2, 2, 2)),
    "adjacent": ([None, at([[0], [2]]), at([1, -2])], (2, 2, 2)),
    "apart": ([at([[1, 0, 1]]), None, at([0, 1, -1])], (1, 3, 3)),
    "mask": ([None, values([[1, 0], [0, 0], [1, 1]], "bool")], (2, 3)),
    "mask-and-integers": ([values([1, 1], "bool"), None, values([1], "int32")], (2, 3)),
    "no-dimensions": ([at(-1), at(1), at(0)], ()),
    "none": ([None, indices(0, below=3)], (2, 0, 2)),
}

BAD: dict[str, list[Input | None]] = {
    "past-its-own-dimension": [at([0]), at([3])],
    "before-its-own-dimension": [at([1]), at([-4])],
    "far-out-of-range": [at([-(2**63)])],
    "too-many": [at([0]), at([0]), at([0])],
    "shapes-differ": [at([0, 1]), at([0, 1, 2])],
    "mask-does-not-match": [mask(3)],
    "float-index": [values([0], "float32")],
}


def samples(ops: Suite) -> None:
    read, write = ops("index", index), ops("index_put", index_put)
    dtypes = standard(read, tensor(2, 3), [at([1, 1, 0]), at([-1, 2, 0])])
    each_length(read, lambda n: (tensor(67, 2), [indices(n, low=-67, below=67)]), dtypes)
    standard(write, tensor(2, 3), [at([1, 0]), at([-1, 0])], tensor(2))
    adding = write.variant("adding", accumulate=True)
    standard(adding, tensor(2, 3), [at([1, 1]), at([2, -1])], tensor(2))
    each_length(adding, lambda n: (tensor(67), [indices(n, below=67)], tensor(n, low=0)))
    ones = full(4096, value=1, dtype="float16").constant()
    adding.case(
        "halves-add-wide", full(1, value=0, dtype="float16"), [indices(4096, below=1)], ones
    )
    for label, (where, shape) in PLACEMENTS.items():
        for layout in ("transposed", "sliced"):
            source = tensor(2, 3, 2).laid_out(layout)
            read.case(f"{label}-{layout}", source, where)
            write.case(f"{label}-{layout}", source, where, tensor(*shape))
        read.case(label, tensor(2, 3, 2), where)
        adding.case(label, tensor(2, 3, 2, dtype="float16"), where, tensor(dtype="float16"))
    for label, where in BAD.items():
        read.fails(label, tensor(2, 3), where)
        write.fails(label, tensor(2, 3), where, tensor())
    read.fails("into-nothing", tensor(0, 3), [at([0])])
    write.case("number-under-mask", tensor(3, 2).constant(), [values([1, 0, 1], "bool")], 7)
    write.case("broadcast-values", tensor(3, 2), [at([2, 0])], tensor(2, 1))
    write.fails("values-too-many", tensor(3), [at([2])], tensor(2))
    write.fails("dtypes-differ", tensor(3), [at([2, 1])], tensor(2, dtype="float64"))
    write.in_place.refuses("overlapping", tensor(3).laid_out("expanded"), [at([0])], 1)

    flat(ops("take"), ops("put"))
    along = ops("take_along_dim")
    standard(along, tensor(2, 3), at([[2, 0], [1, 1]]), 1)
    along.case("broadcast", tensor(1, 3, 2), at([[[2]], [[0]]]), 1)
    along.case("flattened", tensor(2, 3), at([[5], [0]]))
    along.case("negative", tensor(2, 3), at([[-1, -3]]), -1)
    along.fails("dimensions-differ", tensor(2, 3), at([0]), 1)
    along.refuses("out-of-range", tensor(3), at([3]), 0)


def flat(take: Op, put: Op) -> None:
    standard(take, tensor(2, 3), at([[5, -5], [1, 3]]))
    standard(put, tensor(2, 3), at([[4], [-5]]), tensor(2))
    put.case("adding", tensor(2, 2), at([3, -1, 0]), tensor(3), True)
    put.fails("counts-differ", tensor(3), at([0, 1]), tensor(1))
    for op in (take, put.given(source=tensor(1))):
        op.case("no-dimensions", tensor(), at(0))
        op.fails("out-of-range", tensor(2, 3), at([6]))
        op.fails("into-nothing", tensor(0), at([0]))
        op.fails("int32-index", tensor(2), values([0], "int32"))
