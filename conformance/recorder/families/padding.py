from ..inputs import INF, tensor
from ..suite import Suite
from ..sweeps import each_layout, standard


def samples(ops: Suite) -> None:
    pad = ops("pad")
    standard(pad, tensor(2, 2), [1, 0, 0, 1], value=3)
    pad.case("cropping", tensor(3, 4), [-1, 2, 1, -2], value=-INF)
    pad.case("nothing", tensor(), [])
    pad.case("empty", tensor(0, 2), [0, 0, 1, 1])
    pad.using(strides=True).case(
        "channels-last", tensor(2, 3, 5, 4).laid_out("channels_last"), [1, 1]
    )
    pad.fails("odd", tensor(2), [1])
    pad.fails("too-many", tensor(2), [1, 1, 1, 1])
    pad.fails("cropping-too-much", tensor(2), [-3, 2])
    pad.fails("value-overflows", tensor(2, dtype="int8"), [1, 1], value=300)
    pad.refuses("overflowing", tensor(2), [2**63 - 1, 2**63 - 1])

    for mode in ("reflect", "replicate", "circular"):
        op = pad.variant(mode, mode=mode)
        each_layout(op, tensor(2, 3), [2, 1])
        for dtype in ("float64", "bfloat16", "int64", "uint8"):
            op.case(dtype, tensor(1, 3, dtype=dtype), [1, 2])
        op.case("images", tensor(2, 3, 67, 71), [3, 1, 0, 2])
        op.case("volumes", tensor(1, 2, 2, 2), [1, 0, 0, 1, 1, 1])
        op.case("cropping", tensor(1, 5), [2, -1])
        op.case("empty-batch", tensor(0, 2, 3), [1, 1])
        op.attempt("by-the-extent", tensor(1, 3), [3, 0])
        op.attempt("past-the-extent", tensor(1, 3), [0, 4])
        op.fails("vector", tensor(3), [1, 1])
        op.fails("empty-dim", tensor(1, 0), [1, 1])
        op.fails("with-value", tensor(1, 3), [1, 1], value=1)
