from ..inputs import INF, full, tensor, values
from ..suite import Suite
from ..sweeps import along_dim, standard


def samples(ops: Suite) -> None:
    along_dim(ops("cumsum"), (0, 2))
    ops("cumsum").case("half-accumulates-wide", full(4096, value=1, dtype="float16").constant(), 0)
    along_dim(ops("cumprod"), (0.96875, 1.03125))
    ops("cumprod").case("zeros", values([[2, 0, 3, 4], [0, 2, 0, 5]]), 1)
    for op in (ops("cumsum"), ops("cumprod")):
        op.case("integers-as-float64", tensor(3, dtype="int32"), 0, "float64")

    for name in ("cummax", "cummin", "logcumsumexp"):
        along_dim(ops(name))
    ops("logcumsumexp").case("far-tails", values([-INF, -110, -111, 90, 91]).constant(), 0)

    diff = ops("diff")
    standard(diff, tensor(2, 3))
    for n in (0, 2, 9):
        diff.case(f"order-{n}", tensor(4, 2), n, 0)
    diff.case("joined", tensor(2, 2), 2, 1, tensor(2, 1), tensor(2, 2))
    diff.fails("no-dimensions", tensor())
    diff.fails("negative-order", tensor(3), -1)
    diff.fails("prepend-does-not-fit", tensor(2, 2), prepend=tensor(3, 1))
