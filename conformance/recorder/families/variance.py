from ..inputs import full, tensor, values
from ..suite import Suite
from ..sweeps import along_dim
from .reduction import over_dims


def samples(ops: Suite) -> None:
    for op in map(ops, ("var", "std", "var_mean", "std_mean")):
        along_dim(op, (-1, 2))
        over_dims(op)
        for less in (0, 0.5, 3, 4):
            op.using(gradients=less < 3).case(f"less-{less}", tensor(3), None, less)
        op.case("large-mean", values([10_000, 10_001, 10_002, 10_003]))
        op.case("constant", full(7, value=1000.1))
