from ..inputs import values
from ..suite import Suite
from ..sweeps import binary, unary


def samples(ops: Suite) -> None:
    for kind in ("logical", "bitwise"):
        unary(ops(f"{kind}_not"))
        for name in ("and", "or", "xor"):
            binary(ops(f"{kind}_{name}"))
    for op in (ops("bitwise_left_shift"), ops("bitwise_right_shift")):
        binary(op, right=(0, 7))
        op.case("too-far", values([5, -5, 5, -5], "int8"), values([8, 9, -1, -1], "int8"))
