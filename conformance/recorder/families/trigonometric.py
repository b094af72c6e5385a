from ..suite import Suite
from ..sweeps import POSITIVE, binary, unary


def samples(ops: Suite) -> None:
    for name in ("sin", "cos", "atan", "deg2rad", "rad2deg", "sinh", "cosh", "tanh", "asinh"):
        unary(ops(name))
    for name in ("tan", "asin", "acos", "atanh"):
        unary(ops(name), (-0.9375, 0.9375))
    unary(ops("acosh"), (1.125, 5))
    unary(ops("sinc"), POSITIVE)
    binary(ops("atan2"))
