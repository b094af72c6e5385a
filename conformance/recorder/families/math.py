from ..suite import Suite
from ..sweeps import POSITIVE, unary


def samples(ops: Suite) -> None:
    for name in ("exp", "erf"):
        unary(ops(name))
    for name in ("log", "sqrt", "rsqrt"):
        unary(ops(name), POSITIVE)
