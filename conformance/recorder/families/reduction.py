from ..inputs import NAN, full, tensor, values
from ..suite import Op, Suite
from ..sweeps import along_dim, standard


def samples(ops: Suite) -> None:
    for name in ("sum", "mean", "nansum", "nanmean"):
        along_dim(ops(name), (-1, 2))  # a mean away from zero, so that long sums do not cancel
        over_dims(ops(name))

    along_dim(ops("count_nonzero"), (0, 2))
    ops("count_nonzero").case("everything", values([[0, -0.0], [NAN, 2]]))

    for op in (ops("all"), ops("any")):
        along_dim(op, (0, 2))
        over_dims(op)
        op.case("mixed", values([[0, 0], [0, 1], [1, 1]], "bool"), 1)
        op.case("last-decides", values([[1] * 66 + [0], [0] * 66 + [1]], "uint8"), 1)

    for op in (ops("sum"), ops("mean")):
        op.case("integers-as-float64", tensor(3, dtype="int32"), dtype="float64")
        op.case("half-as-float32", full(3, value=60_000, dtype="float16"), dtype="float32")
        op.attempt("floats-as-int64", values([1.75, 1.75]), dtype="int64")
        op.case("half-columns", full(4096, 3, value=1, dtype="bfloat16"), 0)
        op.using(gradients=False).case("long-columns", full(2_000_000, 2, value=0.1), 0)
    ops("sum").case("widens-bytes", full(300, value=200, dtype="uint8"))
    ops("mean").case("half-sum-overflows", full(8, value=60_000, dtype="float16"))

    prod = ops("prod")
    along_dim(prod, (0.96875, 1.03125))
    prod.case("everything", tensor(2, 3))
    prod.case("zeros", values([[0, 2, 3], [0, 2, 0]]), 1)
    prod.case("integers-as-float64", tensor(3, dtype="int32"), dtype="float64")

    for op in (ops("nansum"), ops("nanmean")):
        op.case("some-nans", values([[NAN, 1, 2], [3, NAN, NAN]]), 1)
        op.using(gradients=False).case("all-nan", values([NAN, NAN]))
    along_dim(ops("logsumexp"))
    ops("logsumexp").case("far-tails", values([[[90, 91], [-110, -111]]]), [0, 2])

    to_size = ops("sum_to_size")
    standard(to_size, tensor(2, 3), [1, 3])
    to_size.case("drops-leading", tensor(2, 2, 3), [2, 1])
    to_size.case("same", tensor(2, 3), [2, 3])
    to_size.case("to-nothing", tensor(2, 3), [])
    to_size.case("single-integer", tensor(dtype="int8"), [])
    to_size.case("empty", tensor(0, 3), [1, 3])
    to_size.fails("does-not-broadcast", tensor(2, 3), [2])
    to_size.fails("more-dimensions", tensor(3), [1, 3])


def over_dims(op: Op) -> None:
    op.case("everything", tensor(2, 3))
    op.case("everything-keepdim", tensor(2, 3), keepdim=True)
    # PyTorch's derivative of var counts no elements here, and is infinite.
    op.using(gradients=op.entry.name != "var").case("no-dims-listed", tensor(2, 3), dim=[])
    op.case("two-dims", tensor(2, 3, 2), dim=[-1, 0])
    op.case("channels", tensor(3, 67, 5, 7).laid_out("channels_last"), dim=[0, 2, 3])
    op.attempt("everything-of-nothing", tensor(0))
    op.fails("dim-repeats", tensor(2, 3), dim=[1, -1])
