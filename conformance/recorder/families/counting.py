import torch

from ..inputs import INF, NAN, tensor, values
from ..suite import Suite
from ..sweeps import standard


def samples(ops: Suite) -> None:
    rows = values([[3, 1], [3, 1], [0, 2], [3, 0], [3, 1]])
    for name in ("unique", "unique_consecutive"):
        op = ops(name).using(gradients=False).given(return_inverse=True, return_counts=True)
        standard(op, values([[1, 1, 0], [0, 2, 1]]))
        op.case("rows", rows, dim=0)
        op.case("columns", values([[2, 2, 1], [0, 0, 5]]), dim=-1)
        op.case("last-of-three", values([[[0, 0], [0, 1]], [[1, 0], [0, 0]]]), dim=2)
        op.case("long", tensor(531, dtype="int32"))
        op.case("empty", tensor(0, 2))
        op.case("no-dimensions", tensor())
        op.fails("empty-slices", tensor(2, 0), dim=0)

    for name, function in (
        ("unique", torch.unique),
        ("unique_consecutive", torch.unique_consecutive),
    ):
        plain = ops(name, lambda input, function=function: (function(input), None, None))
        plain.using(gradients=False).case("values-only", rows)

    bincount = ops("bincount").using(gradients=False)
    standard(bincount, values([1, 0, 1, 4]))
    few = values([2, 0, 2], "int64")
    for dtype in ("float32", "float16", "int32"):
        bincount.case(f"{dtype}-weights", few, tensor(3, dtype=dtype), 5)
    bincount.case("threaded", tensor(33_001, dtype="int64", low=0, high=9))
    bincount.case("empty", tensor(0, dtype="int64"), minlength=2)
    bincount.fails("negative", values([-1], "int64"))
    bincount.fails("weights-differ", few, tensor(2))

    histc = ops("histc").using(gradients=False)
    standard(histc, tensor(2, 3), 4)
    histc.case("range", values([-1, 0, 0.5, 1, 2, 3, NAN]), 4, 0, 2)
    histc.case("constant", values([2, 2]), 3)
    histc.case("empty", tensor(0), 2)
    histc.fails("infinite", values([1, INF]), 2)
    histc.fails("crossed", tensor(2), 2, 1, 0)
    histc.fails("no-bins", tensor(2), 0)
