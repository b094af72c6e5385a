from ..inputs import INF, NAN, mask, tensor, values
from ..suite import Suite
from ..sweeps import binary, each_length, standard, unary


def samples(ops: Suite) -> None:
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        binary(ops(name))
        ops(name).case("large-integers", values([2**53, 2**53 + 1], "int64"), 2**53 + 1)
    for name in ("maximum", "minimum"):
        binary(ops(name))
    unary(ops("isnan"))

    where = ops("where")
    dtypes = standard(where, mask(2, 2), tensor(2, 2), tensor(2, 2))
    each_length(where, lambda n: (mask(n), tensor(n), tensor(n)), dtypes)
    where.case("broadcast", mask(2, 1), tensor(3), tensor())
    where.case("numbers", mask(3), 1, 2.5)
    where.case("promotes", mask(3), tensor(3, dtype="int64"), tensor(3, dtype="float16"))
    where.case("leaves-nan-behind", values([1, 0], "bool"), values([1, NAN]), values([INF, 2]))
    where.case("empty", mask(0), tensor(0), tensor(1))
    where.fails("float-condition", tensor(2), tensor(2), tensor(2))

    fill = ops("masked_fill")
    dtypes = standard(fill, tensor(2, 2), mask(2, 2), 1)
    each_length(fill, lambda n: (tensor(n), mask(n), 3), dtypes)
    fill.case("broadcast", tensor(2, 3), mask(3), -INF)
    fill.case("tensor-value", tensor(4), mask(4), tensor())
    fill.case("empty", tensor(0, 2), mask(2), 1)
    fill.fails("integer-mask", tensor(2), tensor(2, dtype="int64"), 1)
    fill.fails("value-with-dimensions", tensor(2), mask(2), tensor(2))
    fill.fails("value-overflows", tensor(2, dtype="int8"), mask(2), 300)
