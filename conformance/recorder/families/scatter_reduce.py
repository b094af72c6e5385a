from typing import Any

from ..inputs import INF, NAN, indices, tensor, values
from ..suite import Suite
from ..sweeps import each_layout
from .indexing import at


def multiplied(input: Any, dim: int, index: Any, src: float, reduce: str) -> Any:
    """Only PyTorch's older spelling takes a number."""
    return input.scatter(dim, index, src, reduce={"sum": "add", "prod": "multiply"}[reduce])


def samples(ops: Suite) -> None:
    for reduce in ("sum", "prod", "mean", "amax", "amin"):
        for label, include_self in (("with-self", True), ("alone", False)):
            fixed = {"reduce": reduce, "include_self": include_self}
            op = ops("scatter_reduce").variant(f"{reduce}-{label}", **fixed)
            for dtype in ("float32", "float64", "bfloat16", "int64", "int8", "uint8", "bool"):
                x, src = tensor(3, dtype=dtype), tensor(3, dtype=dtype)
                refused = (reduce, dtype) == ("mean", "bool")
                (op.refuses if refused else op.case)(dtype, x, 0, at([2, 0, 2]), src)
            op.case(
                "ties-and-zeros",
                values([0, 2, 1, 3]),
                0,
                at([0, 1, 1, 2, 2, 3]),
                values([4, 2, 2, 0, 0, 0]),
            )
            special = values([NAN, 1, -INF, INF])
            op.using(gradients=False).case("special", tensor(3), 0, at([0, 0, 1, 2]), special)
            op.case("long", tensor(2, 9001), 1, indices(2, 17_001, below=9001), tensor(2, 17_001))
            if reduce == "sum":
                continue
            op = ops("index_reduce").variant(f"{reduce}-{label}", **fixed)
            for dtype in ("float32", "float16", "int64"):
                op.case(dtype, tensor(2, 3, dtype=dtype), 1, at([2, 2]), tensor(2, 2, dtype=dtype))

    scatter, slices = (
        ops("scatter_reduce").given(reduce="amax"),
        ops("index_reduce").given(reduce="prod"),
    )
    each_layout(scatter, tensor(2, 3), 1, at([[2, 2], [0, 1]]), tensor(2, 2))
    each_layout(slices, tensor(2, 3), 1, at([2, 2]), tensor(2, 2))
    scatter.using(gradients=False).case(
        "smaller-index", tensor(3, 3), 0, at([[2, 0]]), tensor(2, 3)
    )
    by_number = ops("scatter_reduce", multiplied).using(gradients=False)
    by_number.case("number", tensor(3), 0, at([2, 2]), 1.5, "prod")
    slices.fails("sum", tensor(2), 0, at([0]), tensor(1), reduce="sum")
    for op in (scatter, slices):
        op.case("no-dimensions", tensor(), 0, at(0), tensor())
        op.case("empty", tensor(2), 0, indices(0, below=2), tensor(0))
        op.case("untracked", tensor(3).constant(), 0, at([1, 1]), tensor(2).constant())
        op.fails("source-too-small", tensor(3), 0, at([0, 1]), tensor(1))
        op.fails("dtypes-differ", tensor(3), 0, at([0]), tensor(1, dtype="float64"))
        op.fails("index-too-large", tensor(3), 0, at([3]), tensor(1))
        op.fails("index-negative", tensor(3), 0, at([-1]), tensor(1))
