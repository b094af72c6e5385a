import itertools

from ..inputs import DTYPES, INF, NAN, tensor, values
from ..suite import Op, Suite
from ..sweeps import each_length, standard


def samples(ops: Suite) -> None:
    for op in (ops("clone"), ops("contiguous"), ops("detach"), ops("zero_")):
        each_length(op, lambda n: [tensor(n).laid_out("sliced")], standard(op, tensor(2, 3)))
        op.case("empty", tensor(0, 2))
        op.case("no-dimensions", tensor())
    for name in ("clone", "contiguous", "to"):
        memory_formats(ops(name).using(strides=True))
    conversions(ops("to"))

    copy = ops("copy_")
    standard(copy, tensor(2, 3), tensor(2, 3))
    copy.case("broadcast", tensor(2, 3), tensor(3))
    copy.case("converts", tensor(3, dtype="int16"), tensor(3, low=-99, high=99))
    copy.case("converts-gradient", tensor(3, dtype="float64"), tensor(3))
    copy.case("number", tensor(3), 2.5)
    copy.case("empty", tensor(0, 2), tensor(2))
    for dtype in ("float32", "float64", "int16", "uint8"):
        source = tensor(131, 259, dtype=dtype).laid_out("transposed")
        copy.case(f"transposes-{dtype}", tensor(131, 259, dtype=dtype), source)
    copy.fails("would-grow", tensor(3), tensor(2, 3))
    copy.refuses("overlapping", tensor(2).laid_out("expanded"), tensor(2))

    fill = ops("fill_")
    each_length(fill, lambda n: (tensor(n), 3), standard(fill, tensor(2, 3), 3))
    fill.case("nan", tensor(2), NAN)
    fill.case("truncates", tensor(2, dtype="int32"), -2.75)
    fill.case("large-integer", tensor(2, dtype="int64"), 2**53 + 1)
    fill.case("tensor", tensor(2, 2), tensor())
    fill.case("empty", tensor(0), 1)
    fill.fails("tensor-with-dimensions", tensor(2), tensor(2))
    fill.fails("overflows", tensor(2, dtype="uint8"), 256)
    fill.fails("nan-as-integer", tensor(2, dtype="int64"), NAN)


def memory_formats(op: Op) -> None:
    image = tensor(2, 3, 2, 2)
    op.case("of-channels-last", image.laid_out("channels_last"))
    op.case("to-channels-last", image, memory_format="channels_last")
    op.case("to-channels-last-3d", tensor(2, 2, 2, 2, 2), memory_format="channels_last_3d")
    op.case("to-row-major", image.laid_out("channels_last"), memory_format="contiguous_format")
    op.fails("channels-last-of-matrix", tensor(2, 3), memory_format="channels_last")


def conversions(to: Op) -> None:
    to = to.using(round_once=False)
    for source, target in itertools.product(DTYPES, repeat=2):
        given = values([0, 1, 2.75, 101] if "float" in source else [0, 1, -3, 70_001], source)
        to.using(gradients="float32" in (source, target)).case(
            f"{source}-{target}", given, dtype=target
        )
    for half in ("float16", "bfloat16"):
        exact = to.using(gradients=False, rtol=0, atol=0)
        ties = [1 + 2**-11, 1 + 3 * 2**-11, 1 + 2**-8, 1 + 3 * 2**-8]
        exact.case(f"rounds-{half}", values([*ties, 65520, 3e-8, NAN, -INF]), dtype=half)
        exact.case(f"long-to-{half}", tensor(531), dtype=half)
        exact.case(f"long-from-{half}", tensor(531, dtype=half), dtype="float32")
    to.case("special-to-bool", values([NAN, -0.0, 1e-40, -INF]), dtype="bool")
    to.case("negative-truncates", values([-0.75, -2.5]), dtype="int32")
    to.case("threaded", tensor(33_001, low=-99, high=99), dtype="int64")
    to.case("sliced", tensor(2, 3).laid_out("sliced"), dtype="float64")
    to.case("copy", tensor(3), dtype="float32", copy=True)
    to.case("empty", tensor(0, 2), dtype="int8")
