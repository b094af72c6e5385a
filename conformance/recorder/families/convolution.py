from ..inputs import Input, tensor
from ..suite import Op, Suite
from ..sweeps import each_dtype, non_finite, standard

SIZES = {1: (5,), 2: (4, 3), 3: (3, 3, 2)}
WINDOWS = {1: (3,), 2: (2, 3), 3: (2, 1, 2)}


def small(*shape: int) -> Input:
    """Long sums of these stay near 1, where the absolute tolerance means something."""
    return tensor(*shape, low=-0.25, high=0.25)


def samples(ops: Suite) -> None:
    for rank, size in SIZES.items():
        window = WINDOWS[rank]
        plain, transposed = ops(f"conv{rank}d"), ops(f"conv_transpose{rank}d")
        for op in (plain, transposed):
            both_directions(op, size, window)
        plain.case("unequal-channels", tensor(1, 3, *size), tensor(2, 3, *window), tensor(2))
        plain.case("multiplier", tensor(1, 2, *size), tensor(4, 1, *window), tensor(4), groups=2)
        plain.case("only-padding", tensor(1, 1, *size), tensor(1, 1, *window), padding=[4])
        plain.case("stride-past-the-end", tensor(1, 1, *size), tensor(1, 1, *window), stride=[9])
        plain.fails("window-too-large", tensor(1, 1, *size), tensor(1, 1, *window), dilation=[5])

        given = tensor(1, 2, *size), tensor(2, 3, *window), tensor(3)
        transposed.case("output-padding", *given, stride=[3], padding=[1], output_padding=[2])
        transposed.case("output-padding-by-dilation", *given, output_padding=[1], dilation=[2])
        transposed.fails("output-padding-too-large", *given, stride=[2], output_padding=[2])
        transposed.fails("padding-too-large", *given, padding=[5])

        named = ops(f"conv{rank}d_padding")
        given = tensor(1, 2, *size), tensor(1, 2, *window), tensor(1)
        each_dtype(named.variant("same", padding="same"), *given)
        named.case("valid", *given, stride=[2])
        named.case("same-dilated", *given, padding="same", dilation=[3])
        named.case(
            "same-even", tensor(2, *size), tensor(2, 1, *[4] * rank), padding="same", groups=2
        )
        named.fails("same-strided", *given, stride=[2], padding="same")

    ops("conv1d").case("long", small(3, 17, 531), small(19, 17, 5), tensor(19), [2], [2])
    ops("conv2d").case(
        "each-its-own", tensor(1, 1, 6, 7), tensor(1, 1, 2, 3), None, [2, 1], [0, 2], [3, 2]
    )
    for op in (ops("conv2d"), ops("conv_transpose2d")):
        formats(op.using(strides=True), (2, 3, 5, 4), (3, 3, 2, 3))
    formats(ops("conv3d"), (2, 3, 3, 4, 3), (2, 3, 2, 3, 2))
    network_layers(ops("conv2d"))
    ops("conv_transpose2d").case(
        "large", small(2, 19, 9, 11), small(19, 17, 4, 4), tensor(17), [2], [1]
    )


def both_directions(op: Op, size: tuple[int, ...], window: tuple[int, ...]) -> None:
    images, weight = tensor(2, 2, *size), tensor(2, 2, *window)
    standard(op, tensor(1, 2, *size), weight, tensor(2))
    non_finite(op, tensor(1, 1, *size), tensor(1, 1, *window))
    op.case("strided", images, weight, stride=[2], padding=[1])
    op.case("dilated", images, weight, padding=[1], dilation=[2])
    op.case("grouped", tensor(2, 4, *size), tensor(4, 2, *window), tensor(4), groups=2)
    op.case("depthwise", images, tensor(2, 1, *window), groups=2)
    op.case("one-example", tensor(2, *size), weight, tensor(2))
    op.case("constant-input", images.constant(), weight)
    op.case("constant-weight", images, weight.constant(), tensor(2))
    op.case("empty-batch", tensor(0, 2, *size), weight, tensor(2))
    op.fails("empty-images", tensor(1, 2, 0, *size[1:]), weight, padding=[2])
    op.fails("channels-differ", tensor(1, 3, *size), weight)
    op.fails("groups-do-not-divide", tensor(1, 3, *size), tensor(2, 1, *window), groups=3)
    op.fails("no-groups", images, weight, groups=0)
    op.fails("bias-shape", images, weight, tensor(3))
    op.fails("dtypes-differ", images, weight.to("float64"))
    op.fails("too-few-dimensions", tensor(*size), weight)
    op.fails("too-many-strides", images, weight, stride=[1] * 4)
    op.fails("zero-stride", images, weight, stride=[0])
    op.fails("negative-padding", images, weight, padding=[-1])
    op.refuses("huge-padding", images, weight, padding=[2**62])


def formats(op: Op, images: tuple[int, ...], weight: tuple[int, ...]) -> None:
    first, second = tensor(*images), tensor(*weight)
    last = first.laid_out("channels_last"), second.laid_out("channels_last")
    op.case("channels-first", first, second)
    op.case("channels-last", *last)
    op.case("channels-last-input", last[0], second)
    op.case("channels-last-weight", first, last[1])


def network_layers(op: Op) -> None:
    """Shapes for which a tuned plugin has separate paths."""
    layers = {
        "grey": (1, 32, 3, 1, 1),
        "colour": (3, 19, 3, 1, 1),
        "inner": (35, 67, 3, 1, 1),
        "halving": (32, 64, 3, 2, 1),
        "pointwise": (35, 19, 1, 1, 1),
        "shortcut": (32, 64, 1, 2, 1),
        "separable": (35, 35, 3, 1, 35),
    }
    for label, (taken, made, window, stride, groups) in layers.items():
        images, weight = small(3, taken, 14, 15), small(made, taken // groups, window, window)
        layer = op.given(bias=tensor(made), stride=[stride], padding=[window // 2], groups=groups)
        layer.case(label, images, weight)
        layer.case(
            f"{label}-last", images.laid_out("channels_last"), weight.laid_out("channels_last")
        )
