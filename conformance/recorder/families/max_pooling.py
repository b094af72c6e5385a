from typing import Any

import torch

from ..inputs import INF, NAN, full, indices, tensor, values
from ..oracle import Function
from ..suite import Op, Suite
from ..sweeps import each_dtype, non_finite, standard

SIZES = {1: (7,), 2: (4, 5), 3: (3, 3, 3)}


def samples(ops: Suite) -> None:
    for rank, size in SIZES.items():
        located = ops(f"max_pool{rank}d_with_indices")
        sliding_windows(located, size)
        located.case("dilated", tensor(1, 1, *size), [2], [1], [1], [2])
        located.case("ties", full(1, 1, *size, value=1), [3], [1], [1])
        located.case("all-lowest", full(1, 1, *size, value=-INF), [3], [2], [1])
        located.case("all-nan", full(1, 1, *size, value=NAN), [2])
        located.case(
            "negative-integers", tensor(1, *size, dtype="int8", low=-128, high=-99), [2], None, [1]
        )
        located.fails("zero-dilation", tensor(1, *size), [2], dilation=[0])
        plain = ops(f"max_pool{rank}d")
        plain.case("defaults", tensor(2, 1, *size), [2])
        plain.case("settings", tensor(1, *size), [2], [2], [1], [2], True)

        adaptive_windows(ops(f"adaptive_max_pool{rank}d_with_indices"), size)
        ops(f"adaptive_max_pool{rank}d").case("uneven", tensor(1, 1, *size), [2] * rank)
        unpooling(ops(f"max_unpool{rank}d"), rank)

    ops("max_pool1d").case(
        "ceil-window-in-padding", values([[1, 2, 3, 4, 5]]), [2], [2], [1], [1], True
    )
    large_images(ops("max_pool2d"))
    large_images(ops("max_pool2d_with_indices").variant("dilated", dilation=[2]))


def sliding_windows(op: Op, size: tuple[int, ...]) -> None:
    """What max and average pooling share."""
    images = tensor(1, 1, *size)
    standard(op, images, [2])
    non_finite(op, images, [2], [1])
    op.case("overlapping", tensor(2, 2, *size), [3], [2], [1])
    op.case("gaps", images, [1], [2])
    op.case("ceil", images, [2], ceil_mode=True)
    op.case("ceil-padded", images, [2], [2], [1], ceil_mode=True)
    op.case(
        "each-its-own",
        images,
        [3, 1, 2][: len(size)],
        [1, 2, 1][: len(size)],
        [1, 0, 0][: len(size)],
    )
    op.case("one-example", tensor(2, *size), [2])
    op.case("empty-batch", tensor(0, 1, *size), [2])
    if len(size) > 1:
        last = tensor(2, 3, *size).laid_out("channels_last")
        # Tenon keeps the format in avg_pool3d too, where PyTorch drops it.
        op.using(strides=op.entry.name != "avg_pool3d").case("channels-last", last, [2], [1])
    op.fails("no-channels", tensor(1, 0, *size), [2])
    op.fails("too-few-dimensions", tensor(*size), [2])
    op.fails("window-too-large", images, [8])
    op.fails("padding-too-large", images, [2], padding=[2])
    op.fails("zero-window", images, [0])
    op.fails("too-many-windows", images, [1] * 4)
    op.refuses("zero-stride", images, [2], [0])


def large_images(op: Op) -> None:
    for layout, images in (
        ("first", tensor(3, 5, 47, 67)),
        ("last", tensor(3, 35, 18, 19).laid_out("channels_last")),
    ):
        op.case(f"large-halving-channels-{layout}", images, [2])
        op.case(f"large-overlapping-channels-{layout}", images, [3], [2], [1])


def keeping_extents(name: str) -> Function:
    """Where Tenon takes -1, PyTorch takes None."""

    def call(input: Any, output_size: list[int]) -> Any:
        return getattr(torch.nn.functional, name)(
            input, [None if n == -1 else n for n in output_size]
        )

    return call


def adaptive_windows(op: Op, size: tuple[int, ...]) -> None:
    """What adaptive max and average pooling share."""
    rank, images = len(size), tensor(1, 1, *size)
    standard(op, images, [2] * rank)
    non_finite(op, images, [2] * rank)
    op.case("global", tensor(2, 2, *size), [1] * rank)
    op.case("even", tensor(1, 1, *[4] * rank), [2, 1, 4][:rank])
    op.case("growing", images, [extent + 2 for extent in size])
    op.case("one-example", tensor(2, *size), [3] * rank)
    op.case("empty-batch", tensor(0, 1, *size), [2] * rank)
    op.case("large", tensor(2, 3, *[(531,), (35, 67), (9, 11, 13)][rank - 1]), [7] * rank)
    if rank > 1:
        keeping = op.suite(op.entry.name, keeping_extents(op.entry.name))
        keeping.case("extent-kept", images, [2, -1, 1][:rank])
    op.fails("empty-images", tensor(1, 1, 0, *size[1:]), [2] * rank)
    op.fails("too-few-dimensions", tensor(*size), [2] * rank)
    op.refuses("negative-size", images, [-2] * rank)


def unpooling(op: Op, rank: int) -> None:
    shape, window = (1, 1, *[2] * rank), [2] * rank
    pooled, places = tensor(*shape), indices(*shape, below=3**rank)
    each_dtype(op, pooled, places, window)
    op.case("strided-input", pooled.laid_out("sliced"), places.laid_out("sliced"), window)
    op.case("settings", pooled, places, [3] * rank, window, [1] * rank)
    op.case("output-size", pooled, places, window, output_size=[5] * rank)
    op.case("whole-shape", pooled, places, window, output_size=[1, 1, *[3] * rank])
    op.case("one-example", tensor(*shape[1:]), indices(*shape[1:], below=4**rank), window)
    op.fails("output-size-too-far", pooled, places, window, output_size=[6] * rank)
    op.fails("index-too-large", pooled, full(*shape, value=4**rank, dtype="int64"), window)
    op.fails("int32-indices", pooled, places.to("int32"), window)
    op.fails("shapes-differ", pooled, indices(1, 1, *[1] * rank, below=2), window)
