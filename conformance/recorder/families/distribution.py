"""Each oracle lets PyTorch judge the arguments, then takes its values from the specification."""

import math
from typing import Any

import torch

from ..inputs import NAN, tensor, values
from ..philox import working_dtype
from ..suite import Op, Suite
from ..sweeps import each_length, standard
from .random import DRAW, SEED


def _uniform(like: Any) -> Any:
    return DRAW.uniform(like.shape, working_dtype(like.dtype))


def _exponential(like: Any) -> Any:
    return (-torch.log1p(-_uniform(like))).clamp(min=2.0 ** (-54 if like.itemsize == 8 else -25))


def rand_like(input: Any, **options: Any) -> Any:
    result = torch.rand_like(input, **options)
    return result.copy_(DRAW.uniform(input.shape, result.dtype))


def randn_like(input: Any, **options: Any) -> Any:
    result = torch.randn_like(input, **options)
    return result.copy_(DRAW.normal(input.shape, result.dtype))


def randint_like(input: Any, high: int, low: int = 0, **options: Any) -> Any:
    result = torch.randint_like(input, low, high, **options)
    return result.copy_(DRAW.integer(input.shape, low, high))


def bernoulli(input: Any) -> Any:
    return torch.bernoulli(input) * 0 + (_uniform(input) < input)


def bernoulli_(input: Any, p: Any = 0.5) -> None:
    input.bernoulli_(p).detach().copy_(_uniform(input) < p)


def normal(mean: Any, std: Any = 1, size: list[int] | None = None) -> Any:
    result = torch.normal(mean, std) if size is None else torch.normal(mean, std, size)
    with torch.no_grad():
        drawn = DRAW.normal(result.shape, working_dtype(result.dtype)) * std + mean
    return result * 0 + drawn.to(result.dtype)


def exponential_(input: Any, lambd: float = 1) -> None:
    input.exponential_(lambd).copy_(_exponential(input) / lambd)


def geometric_(input: Any, p: float) -> None:
    input.geometric_(p).copy_((_exponential(input) / -math.log1p(-p)).floor() + 1)


def cauchy_(input: Any, median: float = 0, sigma: float = 1) -> None:
    input.cauchy_(median, sigma).copy_(((_uniform(input) - 0.5) * math.pi).tan() * sigma + median)


def log_normal_(input: Any, mean: float = 1, std: float = 2) -> None:
    drawn = DRAW.normal(input.shape, working_dtype(input.dtype))
    input.log_normal_(mean, std).copy_((drawn * std + mean).exp())


def random_(input: Any, **bounds: int) -> None:
    low, high = bounds.get("from", 0), bounds.get("to")
    input.random_(low, high)
    if high is None and input.is_floating_point():
        high = int(2 / torch.finfo(input.dtype).eps) + 1
    elif high is None:
        high = 2 if input.dtype == torch.bool else min(torch.iinfo(input.dtype).max + 1, 2**63 - 1)
    input.copy_(DRAW.integer(input.shape, low, high))


def samples(ops: Suite) -> None:
    def seeded(function: Any) -> Op:
        return ops(function.__name__, function).using(seed=SEED, round_once=False)

    for op in (seeded(rand_like), seeded(randn_like), seeded(randint_like).given(high=2)):
        standard(op.using(strides=True, gradients=False), tensor(2, 3))
        op.case("another-dtype", tensor(67, dtype="int8"), dtype="float64")
        op.case("empty", tensor(0).constant())
        op.fails("format-does-not-suit", tensor(2), memory_format="channels_last")
    seeded(randint_like).fails("empty-range", tensor(1), 3, 3)

    coin = seeded(bernoulli)
    standard(coin, values([[0, 0.25, 0.5], [0.75, 0.875, 1]]))
    each_length(coin, lambda n: [tensor(n, low=0, high=1)])
    seeded(bernoulli_).case("tensor", tensor(4, 3, dtype="int8"), values([0, 0.5, 1]).constant())
    for label, p in {"negative": -0.5, "above-one": 1.5, "nan": NAN}.items():
        coin.fails(label, values([p]))
        seeded(bernoulli_).fails(label, tensor(1), p)

    bell = seeded(normal)
    standard(bell, tensor(2, 1), tensor(3, low=0.5))
    bell.case("tensor-mean", tensor(531), 2)
    bell.case("tensor-std", -1, tensor(3, low=0.5))
    bell.case("numbers", 1, 2, [2, 3])
    bell.fails("negative-std", tensor(2), values([1, -1]))
    bell.fails("shapes-differ", tensor(2), tensor(3, low=0.5))

    fills: tuple[tuple[Any, list[float], list[float]], ...] = (
        (bernoulli_, [0.3], [2]),
        (exponential_, [2.5], [0]),
        (geometric_, [0.3], [1]),
        (cauchy_, [1, 2], [0, 0]),
        (log_normal_, [0.5, 0.25], [0, 0]),
        (random_, [], [3, 3]),
    )
    for function, good, bad in fills:
        op = seeded(function)
        standard(op, tensor(2, 3), *good)
        op.case("long", tensor(531), *good)
        op.case("empty", tensor(0), *good)
        op.fails("bad-parameter", tensor(2), *bad)
        op.refuses("overlapping", tensor(2).laid_out("expanded"), *good)
    seeded(random_).case("range", tensor(9, dtype="int8"), -5, 100)
