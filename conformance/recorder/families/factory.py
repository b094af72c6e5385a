from ..inputs import DTYPES, INF, NAN, tensor
from ..suite import Op, Suite
from ..sweeps import THREADED, each_dtype, each_layout


def samples(ops: Suite) -> None:
    empty = ops("empty").using(values=False)
    for op in (empty, ops("zeros"), ops("ones"), ops("full").given(fill_value=3)):
        from_size(op)
    empty.using(strides=True).case("channels-last", [2, 3, 4, 5], memory_format="channels_last")

    strided = ops("empty_strided").using(values=False, strides=True)
    for dtype in DTYPES:
        strided.case(dtype, [2, 3], [1, 4], dtype=dtype)
    strided.case("overlapping", [2, 3], [0, 1])
    strided.case("no-dimensions", [], [])
    strided.fails("counts-differ", [2, 3], [1])
    strided.fails("negative-stride", [2], [-1])
    strided.fails("too-large", [4], [2**62])

    full = ops("full")
    for label, value in (("bool", True), ("large", 2**53 + 1), ("float", -2.5), ("nan", NAN)):
        full.case(f"of-{label}", [2], value)
    full.fails("overflows", [2], 300, dtype="int8")

    like(ops("empty_like").using(values=False))
    like(ops("zeros_like"))
    like(ops("ones_like"))
    like(ops("full_like").given(fill_value=2.5))

    arange = ops("arange")
    for dtype in DTYPES:
        arange.attempt(dtype, 1, 8, 3, dtype=dtype)
    arange.case("end", end=4)
    arange.case("down", 5, -2, -3)
    arange.case("fractions", 0, 1, 0.3)
    arange.case("inexact-end", 1, 1.3, 0.1)
    for dtype in ("int64", "int32"):
        arange.case(f"fractions-as-{dtype}", -1.5, 5, 1.5, dtype=dtype)
    arange.fails("step-truncates-to-zero", 0, 2, 0.5, dtype="int64")
    arange.case("large-integers", 2**53, 2**53 + 3)
    arange.case("empty", 2, 2)
    arange.case("threaded", -5, THREADED)
    arange.case("threaded-float", 0, THREADED / 10, 0.1)
    arange.fails("zero-step", 0, 2, 0)
    arange.fails("wrong-direction", 0, 2, -1)
    arange.fails("infinite", 0, INF)
    arange.fails("nan", 0, NAN)


def from_size(op: Op) -> None:
    for dtype in DTYPES:
        op.case(dtype, [2, 67], dtype=dtype)
    op.case("threaded", [THREADED])
    op.case("empty", [2, 0])
    op.case("no-dimensions", [])
    op.fails("negative-size", [2, -1])
    op.fails("too-large", [2**40, 2**40])


def like(op: Op) -> None:
    each_dtype(op, tensor(2))
    each_layout(op.using(strides=True), tensor(2, 3))
    transposed = tensor(2, 3).laid_out("transposed")
    op.using(strides=True).case("row-major", transposed, memory_format="contiguous_format")
    op.case("other-dtype", tensor(2), dtype="int16")
    op.case("empty", tensor(0, 2))
    op.case("no-dimensions", tensor())
