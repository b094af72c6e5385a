from ..inputs import tensor
from ..suite import Suite
from ..sweeps import standard


def samples(ops: Suite) -> None:
    spread, gather, channels = map(ops, ("pixel_shuffle", "pixel_unshuffle", "channel_shuffle"))
    for op, shape in ((spread, (1, 4, 1, 2)), (gather, (1, 1, 2, 4)), (channels, (1, 6, 1, 2))):
        standard(op, tensor(*shape), 2)
        op.case("by-one", tensor(*shape), 1)
        op.case("large", tensor(2, 18, 33, 36), 3)
        op.using(strides=True).case(
            "channels-last", tensor(2, 8, 4, 4).laid_out("channels_last"), 2
        )
        op.fails("does-not-divide", tensor(*shape), 5)
        op.fails("zero", tensor(*shape), 0)
        op.fails("matrix", tensor(4, 4), 2)
    for op in (spread, gather):
        op.case("no-batch", tensor(4, 2, 2), 2)
        op.case("two-batches", tensor(2, 3, 4, 2, 2), 2)
        op.refuses("huge", tensor(0, 0, 0), 2**40)
    channels.case("empty", tensor(0, 4, 2), 2)
