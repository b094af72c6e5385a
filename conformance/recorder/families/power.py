from ..inputs import tensor, values
from ..suite import Suite
from ..sweeps import POSITIVE, binary, unary


def samples(ops: Suite) -> None:
    unary(ops("square"))
    for name in ("sqrt", "rsqrt"):
        unary(ops(name), POSITIVE)

    for op in (ops("pow"), ops("float_power")):
        binary(op, left=POSITIVE, right=(0, 3))
        for exponent in (0, 1, 2, 3, -1, 0.5, -0.5):
            op.case(f"to-{exponent}", values([-2, 0, 0.25, 3]), exponent)
    bases, exponents = values([1, -1, -1, 2], "int64"), values([-3, -3, -2, -1], "int64")
    ops("pow").case("negative-integers", bases, exponents)
    ops("pow").fails("integer-to-negative-number", bases, -1)

    binary(ops("hypot"))
    ops("hypot").case("squares-overflow", values([3e30]), values([4e30]))

    binary(ops("ldexp"))
    for dtype in ("float32", "float16", "float64"):
        shifts = tensor(3, dtype="int32", low=0, high=4)
        ops("ldexp").case(f"{dtype}-by-integers", tensor(3, dtype=dtype), shifts)
    far = values([1e-30, 0, 1e30]), values([150, 1000, -90], "int32")
    ops("ldexp").using(gradients=False).case("factor-overflows", *far)
