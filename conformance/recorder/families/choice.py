from ..inputs import INF, NAN, mask, tensor, values
from ..suite import Suite
from ..sweeps import ANYWHERE, binary, each_length, standard, unary


def samples(ops: Suite) -> None:
    for name in ("maximum", "minimum", "fmax", "fmin"):
        binary(ops(name))
        ops(name).case("nan-gradient", values([NAN, 1, NAN]), values([1, NAN, NAN]))

    unary(ops("nan_to_num"))
    for dtype in ("float64", "float16", "bfloat16"):
        special = values([NAN, INF, -INF, 1], dtype)
        ops("nan_to_num").using(round_once=False).case(f"extremes-{dtype}", special)
    ops("nan_to_num").case("given", values([NAN, INF, -INF, 1]), 2, 3, 4)

    clamp = ops("clamp")
    unary(clamp.given(min=0, max=1), ANYWHERE)
    clamp.case("tensors", values([0, 1, 2, 3, 4]), values([1, 1, 1, 5, 1]), values([3]))
    clamp.case("only-min", tensor(2, 1), tensor(3))
    clamp.case("only-max", tensor(3, dtype="int32"), None, 0.5)
    clamp.case("crossed", tensor(3), 1, -1)
    clamp.case("nan-bound", tensor(2), NAN, 1)
    clamp.fails("no-bound", tensor(2))
    clamp.fails("bound-overflows", tensor(2, dtype="int8"), 300)
    for name in ("clamp_min", "clamp_max"):
        binary(ops(name))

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
