from ..inputs import NAN, tensor, values
from ..suite import Suite
from ..sweeps import standard


def samples(ops: Suite) -> None:
    shares = values([0, 0.375, 0.625, 1])
    for op in (ops("quantile"), ops("nanquantile")):
        standard(op, tensor(2, 3), 0.25)
        for method in ("linear", "lower", "higher", "midpoint", "nearest"):
            op.case(method, tensor(5, 2), shares.constant(), 0, interpolation=method)
        op.case("gradient-of-q", tensor(2, 4, 2), values([0.25, 0.5]), 1, True)
        op.case("long", tensor(531), 0.9)
        op.case("no-dimensions", tensor(), 0.5, 0)
        op.using(gradients=False).case("nans", values([[1, NAN, 2], [NAN] * 3]), shares, 1)
        op.fails("empty", tensor(0), 0.5)
        op.fails("q-too-large", tensor(2), 1.5)
        op.fails("q-negative", tensor(2), values([-0.5]))
