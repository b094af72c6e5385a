from ..suite import Suite
from ..sweeps import unary


def samples(ops: Suite) -> None:
    for name in ("relu", "gelu", "sigmoid", "tanh"):
        unary(ops(name))
    unary(ops("gelu").variant("tanh", approximate="tanh"))
