"""The layers and the inputs that record_layers.py tries."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from torch import nn
from torch.nn import init

Json = dict[str, Any]


@dataclass
class New:
    """A call of a constructor or an initialiser, with its arguments by name."""

    make: Callable[..., Any]
    args: Json

    def on(self, *inputs: Any, **named: Any) -> "Case":
        return Case(self, inputs, named)


@dataclass
class Case:
    layer: New
    inputs: tuple[Any, ...]
    named: Json
    replaced: dict[str, New] = field(default_factory=dict)


def new(make: Callable[..., Any], **args: Any) -> New:
    return New(make, args)


def floats(*shape: int, seed: int = 0) -> Json:
    """Equal descriptions within a case stand for one tensor."""
    return {"shape": shape, "seed": 100 + seed}


def integers(*data: int) -> Json:
    return {"shape": [len(data)], "data": data, "dtype": "int64"}


def hidden(*shape: int) -> Json:
    """A bool mask that never hides the first key, since a query that sees none gives NaN."""
    count = math.prod(shape)
    data = [int(i % shape[-1] > 0 and (i * i + i // shape[-1]) % 3 == 1) for i in range(count)]
    return {"shape": shape, "data": data, "dtype": "bool"}


def causal(size: int) -> Json:
    data = [int(key > query) for query in range(size) for key in range(size)]
    return {"shape": [size, size], "data": data, "dtype": "bool"}


def images(rank: int, channels: int = 4) -> Json:
    return floats(2, channels, *(5, 6, 4)[:rank])


def image(rank: int) -> Json:
    return floats(4, *(5, 6, 4)[:rank])


def by_rank(stem: str) -> Iterator[tuple[int, Callable[..., Any]]]:
    return ((rank, getattr(nn, f"{stem}{rank}d")) for rank in (1, 2, 3))


def tables() -> Iterator[Case]:
    yield new(nn.Identity).on(floats(3))
    for bias in ({}, {"bias": False}):
        yield new(nn.Linear, in_features=3, out_features=2, **bias).on(floats(2, 4, 3))
    tokens = integers(2, 0, 2, 3, 1, 2, 0)
    options: Json
    for options in (
        {},
        {"padding_idx": -2},
        {"max_norm": 0.5},
        {"max_norm": 0.75, "norm_type": 1.0},
        {"scale_grad_by_freq": True},
    ):
        yield new(nn.Embedding, num_embeddings=5, embedding_dim=3, **options).on(tokens)


def convolutions() -> Iterator[Case]:
    options: Json
    for rank, conv in by_rank("Conv"):
        sizes: Json = {"in_channels": 4, "out_channels": 6, "kernel_size": (2, 3, 2)[:rank]}
        uneven: Json = {"stride": (2, 1, 3)[:rank], "padding": (1, 2, 0)[:rank]}
        for options in (
            {},
            {**uneven, "dilation": (3, 2, 1)[:rank], "groups": 2, "bias": False},
            {"padding": "valid", "stride": 2},
            {"padding": "same"},
            {"padding": "same", "dilation": 3, "padding_mode": "circular"},
            {"padding": "valid", "padding_mode": "reflect"},
            *({**uneven, "padding_mode": mode} for mode in ("reflect", "replicate", "circular")),
        ):
            yield new(conv, **sizes, **options).on(images(rank))
        yield new(conv, **sizes, padding=1, padding_mode="reflect").on(image(rank))
    for rank, conv in by_rank("ConvTranspose"):
        sizes = {"in_channels": 4, "out_channels": 6, "kernel_size": (2, 3, 2)[:rank]}
        yield new(conv, **sizes).on(images(rank))
        options = {"stride": (3, 2, 1)[:rank], "padding": 1, "output_padding": (2, 1, 1)[:rank]}
        yield new(conv, **sizes, **options, dilation=2, groups=2, bias=False).on(images(rank))
        layer = new(conv, **sizes, stride=3, padding=1, dilation=2)
        yield layer.on(images(rank), output_size=[15, 19, 10][:rank])
        yield layer.on(image(rank), output_size=[6, 14, 18, 12][: rank + 1])


def pools() -> Iterator[Case]:
    options: Json
    for rank in (1, 2, 3):
        kernel = {"kernel_size": (3, 2, 2)[:rank] if rank > 1 else 3}
        moved: Json = {"stride": (2, 3, 1)[:rank] if rank > 1 else 2, "padding": 1}
        pool = getattr(nn, f"MaxPool{rank}d")
        yield new(pool, kernel_size=2).on(image(rank))
        for options in (moved, {"ceil_mode": True}, {"dilation": 2, "return_indices": True}):
            yield new(pool, **kernel, **options).on(images(rank))
        pool = getattr(nn, f"AvgPool{rank}d")
        yield new(pool, kernel_size=2).on(image(rank))
        for options in (moved, {"ceil_mode": True}, {**moved, "count_include_pad": False}):
            yield new(pool, **kernel, **options).on(images(rank))
        if rank > 1:
            yield new(pool, **kernel, divisor_override=5).on(images(rank))
        size = (3, None, 2)[:rank] if rank > 1 else 3
        for pool in (getattr(nn, f"Adaptive{kind}Pool{rank}d") for kind in ("Avg", "Max")):
            yield new(pool, output_size=2).on(image(rank))
            yield new(pool, output_size=size).on(images(rank))
        yield new(pool, output_size=size, return_indices=True).on(images(rank))


def norms() -> Iterator[Case]:
    options: Json
    for rank, norm in (*by_rank("BatchNorm"), *by_rank("InstanceNorm")):
        full = {"affine": True, "track_running_stats": True}
        for options in (
            {},
            {**full, "eps": 0.1, "momentum": 0.3},
            {**full, "momentum": None, "bias": False},
            {"affine": True, "track_running_stats": False},
            {"affine": False, "track_running_stats": True},
        ):
            yield new(norm, num_features=4, **options).on(images(rank))
    yield new(nn.BatchNorm1d, num_features=4).on(floats(3, 4))
    for rank, norm in by_rank("InstanceNorm"):
        yield new(norm, num_features=4, affine=True, track_running_stats=True).on(image(rank))
    for options in ({}, {"eps": 0.1}, {"elementwise_affine": False}):
        for norm in (nn.LayerNorm, nn.RMSNorm):
            yield new(norm, normalized_shape=(3, 4), **options).on(floats(2, 3, 4))
    yield new(nn.LayerNorm, normalized_shape=4, bias=False).on(floats(2, 3, 4))
    for options in ({}, {"eps": 0.1, "bias": False}, {"affine": False}):
        yield new(nn.GroupNorm, num_groups=2, num_channels=4, **options).on(images(2))


def elementwise() -> Iterator[Case]:
    wide = {**floats(2, 4, 5), "bound": 8}
    in_place: dict[str, Json] = {
        **{name: {} for name in ("ReLU", "ReLU6", "SELU", "SiLU", "Mish")},
        **{name: {} for name in ("Hardsigmoid", "Hardswish")},
        "LeakyReLU": {"negative_slope": 0.2},
        "ELU": {"alpha": 0.5},
        "CELU": {"alpha": 2.0},
        "RReLU": {"lower": 0.25, "upper": 0.25},
        "Hardtanh": {"min_val": -2.0, "max_val": 3.5},
    }
    for name, args in in_place.items():
        yield new(getattr(nn, name)).on(wide)
        yield new(getattr(nn, name), **args, inplace=True).on(wide)
    for inplace in (False, True):
        yield new(nn.Threshold, threshold=1.5, value=-20.0, inplace=inplace).on(wide)
    for name in ("Sigmoid", "LogSigmoid", "Tanh", "Tanhshrink", "Softsign", "Softmax2d"):
        yield new(getattr(nn, name)).on(wide)
    tuned: dict[str, Json] = {
        "Hardshrink": {"lambd": 2.0},
        "Softshrink": {"lambd": 2.0},
        "Softplus": {"beta": 0.5, "threshold": 2.0},
        "GELU": {"approximate": "tanh"},
        "GLU": {"dim": 1},
        "PReLU": {"num_parameters": 4, "init": 0.5},
    }
    for name, args in tuned.items():
        yield new(getattr(nn, name)).on({**wide, "shape": (2, 4, 6)})
        yield new(getattr(nn, name), **args).on(wide)
    for name in ("Softmax", "LogSoftmax", "Softmin"):
        yield new(getattr(nn, name), dim=-2).on(wide)
    for name in (
        "Dropout",
        "AlphaDropout",
        "FeatureAlphaDropout",
        *(f"Dropout{n}d" for n in "123"),
    ):
        x = images(int(name[-2]) if name.endswith("d") else 1)
        yield new(getattr(nn, name)).on(x)
        for inplace in (False, True):
            yield new(getattr(nn, name), p=1.0, inplace=inplace).on(x)


def shapes() -> Iterator[Case]:
    yield new(nn.Flatten).on(images(2))
    yield new(nn.Flatten, start_dim=0, end_dim=-2).on(images(2))
    yield new(nn.Unflatten, dim=-1, unflattened_size=(2, -1)).on(images(2))
    yield new(nn.Upsample, scale_factor=2.0).on(images(3))
    yield new(nn.Upsample, size=7).on(images(2))
    yield new(nn.Upsample, size=(3, 8), mode="nearest-exact").on(images(2))
    yield new(nn.Upsample, size=(3, 4), mode="area").on(images(2))
    for rank, mode in ((1, "linear"), (2, "bilinear"), (2, "bicubic"), (3, "trilinear")):
        scale = (1.5, 0.75, 2.0)[:rank] if rank > 1 else 1.5
        for options in ({}, {"align_corners": True}, {"recompute_scale_factor": True}):
            yield new(nn.Upsample, scale_factor=scale, mode=mode, **options).on(images(rank))


def recurrent_layer(kind: Callable[..., Any], **options: Any) -> Iterator[Case]:
    layer = new(kind, input_size=3, hidden_size=4, **options)
    passes = options.get("num_layers", 1) * (2 if options.get("bidirectional") else 1)
    x = floats(4, 5, 3) if options.get("batch_first") else floats(5, 4, 3)

    def state(*batch: int) -> Json:
        h = {"h_0": floats(passes, *batch, options.get("proj_size", 4), seed=1)}
        return {**h, "c_0": floats(passes, *batch, 4, seed=2)} if kind is nn.LSTM else h

    yield layer.on(x)
    yield layer.on(x, **state(4))
    yield layer.on(floats(5, 3), **state())
    yield layer.on(x, **state(4), lengths=integers(2, 4, 1, 2))
    yield layer.on(x, lengths=integers(3, 1, 5, 4))


def recurrences() -> Iterator[Case]:
    deep: Json = {"num_layers": 2, "bidirectional": True}
    for kind in (nn.RNN, nn.GRU, nn.LSTM):
        yield from recurrent_layer(kind)
        yield from recurrent_layer(kind, **deep, batch_first=True)
        yield from recurrent_layer(kind, num_layers=2, dropout=1.0)
        yield new(kind, input_size=3, hidden_size=4, bias=False).on(floats(5, 4, 3))
    yield from recurrent_layer(nn.RNN, **deep, nonlinearity="relu", bias=False)
    yield from recurrent_layer(nn.LSTM, **deep, proj_size=2)
    yield from recurrent_layer(nn.LSTM, proj_size=2, bias=False)
    sizes = {"input_size": 3, "hidden_size": 4}
    for cell in (nn.RNNCell, nn.GRUCell, nn.LSTMCell):
        yield new(cell, **sizes, bias=False).on(floats(2, 3))
        for batch in ((2,), ()):
            c = {"c_0": floats(*batch, 4, seed=2)} if cell is nn.LSTMCell else {}
            yield new(cell, **sizes).on(floats(*batch, 3), h_0=floats(*batch, 4, seed=1), **c)
    yield new(nn.RNNCell, **sizes, nonlinearity="relu").on(floats(2, 3))


def attention() -> Iterator[Case]:
    options: Json
    masks: Json
    for options in (
        {},
        {"batch_first": True, "bias": False},
        {"kdim": 3, "vdim": 5},
        {"add_bias_kv": True},
        {"add_zero_attn": True},
        {"add_bias_kv": True, "add_zero_attn": True, "vdim": 2, "batch_first": True},
        {"dropout": 1.0},
    ):
        layer = new(nn.MultiheadAttention, embed_dim=6, num_heads=2, **options)
        kdim, vdim = (int(options.get(name, 6)) for name in ("kdim", "vdim"))
        lengths = ((4, 6), (5, kdim), (5, vdim))
        batch = [
            floats(*((3, length) if "batch_first" in options else (length, 3)), width, seed=i)
            for i, (length, width) in enumerate(lengths)
        ]
        added = {"attn_mask": floats(6, 4, 5, seed=3), "key_padding_mask": floats(3, 5, seed=4)}
        for masks in ({}, {"attn_mask": hidden(4, 5), "key_padding_mask": hidden(3, 5)}, added):
            yield layer.on(*batch, **masks, need_weights=False)
            yield layer.on(*batch, **masks, **({"average_attn_weights": False} if masks else {}))
        one = [floats(*shape, seed=i) for i, shape in enumerate(lengths)]
        yield layer.on(*one, attn_mask=hidden(2, 4, 5), key_padding_mask=hidden(5))
    layer, x = new(nn.MultiheadAttention, embed_dim=6, num_heads=3), floats(4, 2, 6)
    for masks in ({}, {"key_padding_mask": hidden(2, 4)}):
        for need in (False, True):
            yield layer.on(x, x, x, **masks, attn_mask=causal(4), is_causal=True, need_weights=need)


def transformers() -> Iterator[Case]:
    sizes: Json = {"d_model": 4, "nhead": 2, "dim_feedforward": 6}
    options: Json
    for options in (
        {},
        {"dropout": 0.0, "activation": "gelu", "layer_norm_eps": 0.1},
        {"dropout": 0.0, "norm_first": True, "batch_first": True, "bias": False},
    ):
        first = "batch_first" in options
        src, tgt = (floats(*((2, n) if first else (n, 2)), 4, seed=n) for n in (5, 3))
        encoder = new(nn.TransformerEncoderLayer, **sizes, **options)
        decoder = new(nn.TransformerDecoderLayer, **sizes, **options)
        norm = {"norm": new(nn.LayerNorm, normalized_shape=4)} if first else {}
        tgt_masks = (causal(3), hidden(3, 5), hidden(2, 3), hidden(2, 5))
        for layer in (
            encoder,
            new(nn.TransformerEncoder, encoder_layer=encoder, num_layers=2, **norm),
        ):
            yield layer.on(src, hidden(5, 5), hidden(2, 5))
            yield layer.on(floats(5, 4), causal(5), None, True)
        for layer in (
            decoder,
            new(nn.TransformerDecoder, decoder_layer=decoder, num_layers=2, **norm),
        ):
            yield layer.on(tgt, src, *tgt_masks)
        yield decoder.on(floats(3, 4), floats(5, 4), causal(3), tgt_is_causal=True)
        whole = new(nn.Transformer, **sizes, **options, num_encoder_layers=1, num_decoder_layers=2)
        padding = floats(2, 5, seed=7)
        yield whole.on(src, tgt, floats(5, 5), *tgt_masks[:2], padding, *tgt_masks[2:])

    src, tgt, plain = floats(5, 2, 4), floats(3, 2, 4), {**sizes, "dropout": 0.0}
    encoder = new(nn.TransformerEncoderLayer, **plain, activation=new(nn.PReLU))
    decoder = new(nn.TransformerDecoderLayer, **plain, activation=new(nn.SiLU))
    yield decoder.on(tgt, src)
    stack = new(nn.TransformerEncoder, encoder_layer=encoder, num_layers=2)
    custom = new(nn.Transformer, d_model=4, custom_encoder=stack, custom_decoder=decoder)
    yield custom.on(src, tgt, tgt_is_causal=False)
    # With one dropout after another taken out, each of the rest is seen to be in its place.
    for kind, inputs, names in (
        (nn.TransformerEncoderLayer, (src,), ["dropout1", "dropout2", "dropout"]),
        (nn.TransformerDecoderLayer, (tgt, src), ["dropout1", "dropout2", "dropout3", "dropout"]),
    ):
        for count in range(len(names) + 1):
            replaced = {name: new(nn.Identity) for name in names[:count]}
            yield Case(new(kind, **sizes, dropout=1.0), inputs, {}, replaced)


FAMILIES = (
    tables,
    convolutions,
    pools,
    norms,
    elementwise,
    shapes,
    recurrences,
    attention,
    transformers,
)


def starts() -> Iterator[New]:
    """Layers and initialisers whose first values are to follow PyTorch's distributions."""
    yield new(nn.Linear, in_features=9, out_features=100)
    yield new(nn.Embedding, num_embeddings=4, embedding_dim=100, padding_idx=1)
    for _, conv in (*by_rank("Conv"), *by_rank("ConvTranspose")):
        yield new(conv, in_channels=8, out_channels=100, kernel_size=2, groups=2)
    yield new(nn.BatchNorm2d, num_features=500)
    yield new(nn.InstanceNorm2d, num_features=500, affine=True, track_running_stats=True)
    yield new(nn.LayerNorm, normalized_shape=500)
    yield new(nn.RMSNorm, normalized_shape=500)
    yield new(nn.GroupNorm, num_groups=2, num_channels=500)
    yield new(nn.PReLU, num_parameters=500)
    yield new(nn.PReLU, num_parameters=500, init=-0.5)
    for kind in (nn.RNN, nn.GRU, nn.LSTM, nn.RNNCell, nn.GRUCell, nn.LSTMCell):
        yield new(kind, input_size=3, hidden_size=25)
    yield new(nn.LSTM, input_size=3, hidden_size=16, num_layers=2, bidirectional=True, proj_size=4)
    yield new(nn.MultiheadAttention, embed_dim=32, num_heads=2, add_bias_kv=True)
    yield new(nn.MultiheadAttention, embed_dim=32, num_heads=2, kdim=4, vdim=64)
    sizes: Json = {"d_model": 40, "nhead": 2, "dim_feedforward": 60}
    yield new(nn.TransformerDecoderLayer, **sizes)
    yield new(nn.Transformer, **sizes, num_encoder_layers=1, num_decoder_layers=1)

    weight = floats(20, 50, 3)
    yield new(init.constant_, tensor=weight, val=2.5)
    for fill in (init.ones_, init.zeros_):
        yield new(fill, tensor=weight)
    yield new(init.uniform_, tensor=weight, a=-1.0, b=3.0)
    yield new(init.normal_, tensor=weight, mean=2.0, std=0.5)
    yield new(init.trunc_normal_, tensor=weight)
    for a, b in ((0.0, 2.0), (0.75, 1.5), (-0.5, 1.25), (4.0, 9.0), (-19.0, -17.0)):
        yield new(init.trunc_normal_, tensor=weight, mean=1.0, std=2.0, a=a, b=b)
    for fill in (init.xavier_uniform_, init.xavier_normal_, init.orthogonal_):
        yield new(fill, tensor=weight, gain=2.0)
    for fill in (init.kaiming_uniform_, init.kaiming_normal_):
        yield new(fill, tensor=weight, a=2.0)
        for nonlinearity in ("relu", "tanh", "selu", "sigmoid", "linear"):
            yield new(fill, tensor=weight, mode="fan_out", nonlinearity=nonlinearity)
    yield new(init.sparse_, tensor=floats(50, 60), sparsity=0.3)
