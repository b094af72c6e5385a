from ..inputs import indices, tensor, values
from ..suite import Op, Suite
from .class_loss import classes, weights
from .regression_loss import reducing

SIGNS = values([1, -1, -1, 1]).constant()


def samples(ops: Suite) -> None:
    ranking = ops("margin_ranking_loss")
    reducing(ranking, tensor(4), tensor(4), SIGNS)
    ranking.case("margin", tensor(4), tensor(1), SIGNS, 0.75, "none")
    ranking.case("kink", values([1, 1, 2, 2]), values([0, 2, 2, 2]), SIGNS, 1.0)
    ranking.case("empty", tensor(0), tensor(0), tensor(0))
    ranking.fails("dimensions-differ", tensor(4), tensor(1, 4), SIGNS)

    hinge = ops("hinge_embedding_loss")
    reducing(hinge, tensor(2, 4), SIGNS)
    hinge.case("margin", tensor(4), SIGNS.to("int64"), 0.25, "none")
    hinge.case("kink", values([1, 1, 2, 0]), SIGNS)
    hinge.case("other-target", tensor(3), values([0, 2, 0]).constant(), reduction="none")
    hinge.fails("shapes-differ", tensor(3), SIGNS)

    cosine = ops("cosine_embedding_loss")
    reducing(cosine, tensor(4, 3), tensor(4, 3), SIGNS)
    cosine.case("margin", tensor(4, 3), tensor(4, 3), SIGNS, -0.5, "none")
    cosine.case("one-pair", tensor(3), tensor(3), values(1).constant())
    cosine.case("zero-vector", values([0, 0]), tensor(2), values(1).constant())
    cosine.fails("matrix-target", tensor(1, 3), tensor(1, 3), values([[1]]))
    cosine.fails("vectors-with-several-targets", tensor(4), tensor(4), SIGNS)

    triplet, points = ops("triplet_margin_loss"), [tensor(3, 2)] * 3
    reducing(triplet, *points)
    triplet.case("settings", *[tensor(5, 3)] * 3, 2.5, 3, 0.125, True, "none")
    triplet.case("one-triplet", *[tensor(3)] * 3, 4)
    triplet.fails("no-margin", *points, 0)
    triplet.fails("dimensions-differ", *points[:2], tensor(2))

    one_label(ops("multi_margin_loss"))
    several_labels(ops("multilabel_margin_loss"))


def scores(op: Op, right: list[int] | list[list[int]]) -> None:
    """PyTorch has these two losses in float32 and float64 only."""
    target = values(right, "int64")
    op.case("float64", tensor(2, 3, dtype="float64"), target)
    op.case("strided", tensor(2, 3).laid_out("transposed"), target.laid_out("sliced"))
    for reduction in ("none", "mean", "sum"):
        op.case(reduction, tensor(2, 3), target, reduction=reduction)
    op.fails("integers", tensor(2, 3, dtype="int64"), target)
    op.fails("float-target", tensor(2, 3), target.to("float32"))
    op.fails("batches-differ", tensor(3, 3), target)
    op.fails("three-dimensions", tensor(2, 3, 1), target)


def one_label(op: Op) -> None:
    scores(op, [2, 0])
    op.case("settings", tensor(3, 4), classes(3, 0, 3), 2, 0.5, weights(4), "none")
    op.case("one-example", tensor(3), values(1, "int64"), reduction="none")
    op.case("kink", values([[2, 1, 3]]), classes(0))
    op.case("large", tensor(67, 35), indices(67, below=35))
    op.fails("class-too-large", tensor(1, 2), classes(2))
    op.fails("cubed", tensor(1, 2), classes(0), 3)
    op.fails("weight-shape", tensor(1, 2), classes(0), weight=weights(3))


def several_labels(op: Op) -> None:
    scores(op, [[2, -1, 1], [0, 1, -1]])
    op.case("one-example", tensor(4), classes(3, 3, 0, -1), "none")
    op.case("no-labels", tensor(3), classes(-1, 0, 1))
    op.case("large", tensor(19, 35), indices(19, 35, low=-1, below=35))
    op.fails("class-too-large", tensor(2), classes(2, -1))
    op.fails("class-below-the-end-mark", tensor(2), classes(0, -2))
