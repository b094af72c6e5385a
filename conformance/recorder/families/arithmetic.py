from ..inputs import INF, NAN, tensor, values
from ..suite import Suite
from ..sweeps import POSITIVE, binary, each_dtype, unary


def samples(ops: Suite) -> None:
    for name in ("neg", "abs", "sign", "reciprocal", "square", "floor", "trunc"):
        unary(ops(name))

    for op in (ops("add"), ops("sub")):
        binary(op)
        op.case("alpha", tensor(3), tensor(3), alpha=-2.5)
        op.case("integer-alpha", tensor(3, dtype="int32"), tensor(3, dtype="int32"), alpha=3)
        op.case("large-integer", values([1], "int64"), 2**53 + 1)
        op.fails("float-alpha", tensor(2, dtype="int64"), tensor(2, dtype="int64"), alpha=0.5)

    binary(ops("mul"))
    ops("mul").case("half-by-large-number", values([2**-10], "float16"), 1e5)

    div = ops("div")
    binary(div, right=POSITIVE)
    signs = values([7, -7, 7, -7, 6]), values([2, 2, -2, -2, -3])
    for mode in ("floor", "trunc"):
        rounded = div.variant(mode, rounding_mode=mode)
        each_dtype(rounded, *signs)
        rounded.case("special", values([1, -1, 0, INF, NAN, 1]), values([0, INF, 0, 2, 1, 0.1]))
        rounded.fails("integer-by-zero", values([1], "int64"), values([0], "int64"))

    for op in (ops("fmod"), ops("remainder")):
        binary(op, right=POSITIVE)
        for dtype in ("float32", "int64"):
            op.case(f"signs-{dtype}", *(operand.to(dtype) for operand in signs))
        op.fails("integer-by-zero", values([1], "int64"), values([0], "int64"))

    power = ops("pow")
    binary(power, left=POSITIVE, right=(0, 3))
    for exponent in (0, 1, 2, -1, 0.5, -0.5):
        power.case(f"to-{exponent}", values([-2, 0, 0.25, 3]), exponent)
    power.case(
        "negative-integers", values([1, -1, -1, 2], "int64"), values([-3, -3, -2, -1], "int64")
    )
    power.fails("integer-to-negative-number", tensor(2, dtype="int64"), -1)
