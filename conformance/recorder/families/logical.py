from ..suite import Suite
from ..sweeps import binary, unary


def samples(ops: Suite) -> None:
    unary(ops("logical_not"))
    for name in ("logical_and", "logical_or"):
        binary(ops(name))
