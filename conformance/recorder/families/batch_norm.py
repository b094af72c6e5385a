from ..inputs import Input, tensor
from ..suite import Op, Suite
from ..sweeps import each_length, non_finite, standard


def channels(count: int) -> list[Input]:
    """The running mean and variance, the weight and the bias."""
    return [tensor(count), tensor(count, low=0.5), tensor(count), tensor(count)]


def samples(ops: Suite) -> None:
    batch, instance = ops("batch_norm"), ops("instance_norm")
    training = batch.variant("training", training=True)
    evaluating = batch.variant("evaluating", training=False)
    for op in (training, evaluating):
        dtypes = both_modes(op)
        each_length(op, lambda n: (tensor(2, 3, n), *channels(3)), dtypes)
        op.case("empty", tensor(0, 2, 3), *channels(2))
        op.case("matrix", tensor(4, 3), *channels(3))
        op.case("wide-matrix", tensor(67, 531), *channels(531))
        op.case("constant-input", tensor(4, 3).constant(), *channels(3))
        op.case("float32-parameters", tensor(4, 3, dtype="bfloat16"), *channels(3))
        for shape in ((2, 3, 2, 2), (2, 1, 3, 2), (5, 35, 15, 17), (2, 3, 2, 3, 2)):
            images = tensor(*shape).laid_out("channels_last")
            label = "channels-last-" + "x".join(map(str, shape))
            op.using(strides=shape[1] > 1).case(label, images, *channels(shape[1]))
        op.case("empty-vector", tensor(0), tensor(0), tensor(0))
        op.fails("vector", tensor(3), *channels(3))
        op.fails("negative-eps", tensor(4, 3), *channels(3), eps=-1)
    training.case("untracked", tensor(4, 3), None, None)
    training.case("large-mean", tensor(67, 2, low=1000, high=1100).constant(), *channels(2))
    training.fails("one-value", tensor(1, 3), None, None)
    training.fails("zero-eps", tensor(4, 3), None, None, eps=0)
    training.refuses("mean-alone", tensor(4, 3), tensor(3), None)
    evaluating.case("one-value", tensor(1, 3), *channels(3))
    evaluating.fails("no-statistics", tensor(4, 3), None, None)

    own = instance.variant("own", use_input_stats=True)
    stored = instance.variant("stored", use_input_stats=False)
    both_modes(stored)
    both_modes(own)
    own.case("untracked", tensor(2, 3, 2, 2))
    own.case("empty", tensor(0, 2, 3))
    own.case("large", tensor(3, 5, 47, 49), *channels(5))
    own.fails("one-value", tensor(2, 3, 1))
    stored.fails("no-statistics", tensor(2, 3, 2))


def both_modes(op: Op) -> list[str]:
    non_finite(op, tensor(2, 3, 2), *channels(3))
    op.case("settings", tensor(2, 2, 3), *channels(2), momentum=0.75, eps=0.5)
    op.case("no-weight", tensor(2, 2, 3), *channels(2)[:2])
    op.case("one-example", tensor(1, 2, 3), *channels(2))
    op.fails("channels-differ", tensor(2, 3, 3), *channels(2))
    op.fails("dtypes-differ", tensor(2, 2, 3, dtype="float64"), *channels(2))
    return standard(op, tensor(2, 2, 3), *channels(2))
