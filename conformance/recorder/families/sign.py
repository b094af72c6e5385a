from ..inputs import tensor, values
from ..suite import Suite
from ..sweeps import binary, unary


def samples(ops: Suite) -> None:
    for name in ("neg", "positive", "abs", "sign", "sgn", "signbit"):
        unary(ops(name))
    binary(ops("copysign"))
    ops("copysign").case("negative-zero", tensor(2), values([-0.0, 0.0]))
    binary(ops("heaviside").using(gradients=False))
