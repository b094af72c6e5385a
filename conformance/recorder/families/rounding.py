from ..inputs import tensor, values
from ..suite import Suite
from ..sweeps import POSITIVE, binary, each_dtype, unary


def samples(ops: Suite) -> None:
    for name in ("floor", "ceil", "trunc", "round", "frac"):
        unary(ops(name))
    each_dtype(ops("round").variant("tenths", decimals=1), values([1.25, 0.375, 7]))
    ops("round").case("hundreds", values([150, 250, -1234.5]), -2)

    signs = values([7, -7, 7, -7, 6]), values([2, 2, -2, -2, -3])
    for op in (ops("fmod"), ops("remainder"), ops("floor_divide").using(gradients=False)):
        binary(op, right=POSITIVE)
        for dtype in ("float32", "int64"):
            op.case(f"signs-{dtype}", *(operand.to(dtype) for operand in signs))
        op.case("large-integer", values([2**62 + 1], "int64"), -(2**53) - 1)
        op.fails("integer-by-zero", tensor(2, dtype="int64"), values([0], "int64"))
