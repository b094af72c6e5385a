from ..inputs import FLOATS, INF, NAN, Input, indices, tensor, values
from ..suite import Op, Suite
from ..sweeps import each_length, standard

REDUCTIONS = ("none", "mean", "sum")


def classes(*items: int) -> Input:
    return values(items, "int64")


def weights(count: int) -> Input:
    return tensor(count, low=0.5).constant()


def samples(ops: Suite) -> None:
    entropy = ops("cross_entropy")
    for op in (entropy, ops("nll_loss")):
        against_classes(op)
    for reduction in REDUCTIONS:
        op = entropy.variant(reduction, reduction=reduction)
        smoothed = op.variant("smoothed", label_smoothing=0.25)
        smoothed.case("plain", tensor(2, 3), classes(2, 0))
        smoothed.case("weighted", tensor(3, 3), classes(2, -100, 1), weights(3))
        smoothed.case("all-ignored", tensor(1, 3), classes(-100))
        smoothed.case("large", tensor(67, 531), indices(67, below=531), weights(531), 5)
        smoothed.case("probabilities", tensor(2, 3, 2), tensor(2, 3, 2, low=0, high=1), weights(3))
        op.case("probabilities", tensor(2, 3), tensor(2, 3, low=0, high=1))
        op.case("probabilities-of-one", tensor(3), tensor(3, low=0, high=1), weights(3))
    for dtype in FLOATS[1:]:
        entropy.case(
            f"probabilities-{dtype}",
            tensor(2, 3, dtype=dtype),
            tensor(2, 3, dtype=dtype, low=0, high=1),
        )
    entropy.case("huge-logits", values([[1000, 0], [-1e4, 1e4]]), classes(1, 1))
    entropy.case("masked-class", values([[1, -INF, 2]]), classes(2))
    entropy.fails("smoothing-too-large", tensor(1, 2), classes(0), label_smoothing=1.5)
    entropy.fails("integer-probabilities", tensor(2, 3), indices(2, 3, below=2))
    entropy.fails("ignored-probabilities", tensor(2, 3), tensor(2, 3), ignore_index=1)


def against_classes(op: Op) -> None:
    dtypes = standard(op, tensor(2, 3), classes(2, 0), weights(3))
    each_length(op, lambda n: (tensor(3, n), indices(3, below=n)), dtypes)
    op.case("many-rows", tensor(4099, 10), indices(4099, below=10))
    op.case("uint8-target", tensor(2, 3), values([2, 0], "uint8"))
    for reduction in REDUCTIONS:
        chosen = op.variant(reduction, reduction=reduction)
        chosen.case("plain", tensor(2, 3), classes(2, 0))
        chosen.case("ignored", tensor(3, 3), classes(2, 1, 0), weights(3), 1)
        chosen.case("all-ignored", tensor(1, 3), classes(-100), weights(3))
        chosen.case("one-example", tensor(3), values(1, "int64"))
        chosen.case("images", tensor(2, 3, 2, 2), indices(2, 2, 2, below=3), weights(3), 0)
        chosen.case("empty", tensor(0, 3), classes())
    special = values([[NAN, 1], [INF, 1], [-INF, 1], [NAN, 1]]).constant()
    op.case("special", special, classes(0, 1, 0, -100), reduction="none")
    op.fails("class-too-large", tensor(1, 2), classes(2))
    op.fails("class-negative", tensor(1, 2), classes(-1))
    op.fails("float-classes", tensor(2, 3), values([1, 0]))
    op.fails("int32-classes", tensor(2, 3), values([1, 0], "int32"))
    op.fails("batches-differ", tensor(2, 3), classes(0))
    op.fails("images-differ", tensor(1, 3, 2), indices(1, 3, below=3))
    op.fails("weight-shape", tensor(1, 3), classes(0), weights(2))
    op.fails("no-dimensions", tensor(), values(0, "int64"))
