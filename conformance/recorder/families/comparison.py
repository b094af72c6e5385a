from ..inputs import INF, NAN, tensor, values
from ..suite import Suite
from ..sweeps import binary, standard, unary


def samples(ops: Suite) -> None:
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        binary(ops(name))
        ops(name).case("large-integers", values([2**53, 2**53 + 1], "int64"), 2**53 + 1)
    for name in ("isnan", "isinf", "isposinf", "isneginf", "isfinite"):
        unary(ops(name))

    binary(ops("isclose").given(rtol=0.5, atol=0.25))
    for op in (ops("isclose"), ops("allclose")):
        op.case("rounding", values([1, 1e-9, INF]), values([1.000001, 0, INF]))
        op.case("relative-to-other", values([1]), values([2]), 0.5, 0)
        for equal_nan in (False, True):
            op.case(f"nan-{equal_nan}", values([NAN, 1]), values([NAN, 1]), equal_nan=equal_nan)
        op.fails("negative-tolerance", tensor(2), tensor(2), -1)
    for op in (ops("allclose"), ops("equal")):
        standard(op, values([[1, 0], [1, 1]]), values([[1, 0], [1, 1]]))
        op.case("differ", values([1, 2]), values([1, 3]))
        op.case("broadcast", values([1, 1]), values([1]))
        op.case("nan", values([NAN]), values([NAN]))
        op.case("empty", tensor(0), tensor(0))
        op.attempt("dtypes-differ", values([1]), values([1], "int64"))
