from ..inputs import tensor, values
from ..suite import Op, Suite
from .regression_loss import of_elements

LOGITS, PROBABILITIES, POSITIVE = (-4, 4), (0.0625, 0.9375), (0.25, 4)


def samples(ops: Suite) -> None:
    binary(ops("binary_cross_entropy"), ops("binary_cross_entropy_with_logits"))

    soft = ops("soft_margin_loss")
    of_elements(soft, LOGITS, (-1, 1), fixed_target=True)
    soft.case("broadcast", tensor(2, 3), values([1, -1, 1]).constant())

    labels = ops("multilabel_soft_margin_loss")
    of_elements(labels, LOGITS, PROBABILITIES)
    labels.case("weighted", tensor(2, 3), values([[1, 0, 1], [0, 0, 1]]), tensor(3), "none")
    labels.case("huge-logits", values([500, -500]), values([0, 0]))

    divergence = ops("kl_div")
    of_elements(divergence, (-4, 0), PROBABILITIES)
    divergence.case("batchmean", tensor(2, 3), tensor(2, 3, low=0.1), "batchmean")
    divergence.case("batchmean-no-dimensions", tensor(), tensor(low=0.1), "batchmean")
    divergence.case("log-target", tensor(2, 3), tensor(3), "none", True)
    divergence.case("zero-target", tensor(2), values([0, 1]).constant(), "none")
    divergence.fails("integers", tensor(2), tensor(2, dtype="int64"))

    poisson = ops("poisson_nll_loss")
    of_elements(poisson, (-2, 2), POSITIVE)
    poisson.case("rates", values([0, 0.5, 2]), tensor(3, low=0), False, eps=0.25)
    poisson.case("full", tensor(4), values([0, 1, 2, 7]).constant(), full=True, reduction="none")
    poisson.case("integers", tensor(3, dtype="int64"), tensor(3, dtype="int64", low=0), full=True)

    gaussian = ops("gaussian_nll_loss")
    of_elements(gaussian, (-2, 2), (-2, 2), POSITIVE)
    given = tensor(2, 3), tensor(2, 3)
    gaussian.case("full", *given, tensor(2, 3, low=0.5), True)
    gaussian.case("one-variance-a-row", *given, tensor(2, low=0.5))
    gaussian.case("one-variance-a-column", *given, tensor(1, 3, low=0.5))
    gaussian.case("number", *given, 0.5)
    gaussian.case("below-eps", tensor(3), tensor(3), values([0, 0.25, 2]), eps=0.5)
    gaussian.fails("negative-variance", tensor(2), tensor(2), values([1, -1]))
    gaussian.fails("variance-shape", *given, tensor(3, low=0.5))


def binary(probabilities: Op, logits: Op) -> None:
    for op, (low, high) in ((probabilities, PROBABILITIES), (logits, LOGITS)):
        of_elements(op, (low, high), PROBABILITIES)
        given = tensor(2, 3, low=low, high=high), tensor(2, 3, low=0, high=1)
        op.case("weighted", *given, tensor(3).constant(), "none")
        op.case("no-dimensions", tensor(low=low, high=high), values(1))
        op.fails("would-broadcast", values([[1], [0]]), values([1, 0]))
        op.fails("weight-shape", *given, tensor(2).constant())
        op.fails("integer-target", values([0.5]), values([1], "int64"))
    certain = values([0, 0, 1, 1]), values([0, 1, 0, 1]).constant()
    probabilities.case("certain", *certain, reduction="none")
    probabilities.fails("input-above-1", values([1.5]), values([1]))
    probabilities.fails("target-below-0", values([0.5]), values([-1]))
    logits.case("huge", values([-500, 500, 500, 0]), values([1, 1, 0, 1]), reduction="none")
    logits.case(
        "pos-weight",
        tensor(2, 3),
        tensor(2, 3, low=0, high=1),
        pos_weight=tensor(3, low=0.5).constant(),
    )
