"""Recipes for input tensors. A recipe with no dtype takes that of the sweep, or float32."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import torch

from . import encoding
from .encoding import Json
from .splitmix import seeded, uniforms

NAN = math.nan
INF = math.inf

FLOATS = ("float32", "float64", "float16", "bfloat16")
INTEGERS = ("int64", "int32", "int16", "int8", "uint8")
DTYPES = (*FLOATS, *INTEGERS, "bool")

LISTED = 32  # an input with more elements is given by a seed

Layout = Literal["transposed", "sliced", "expanded", "channels_last"]


@dataclass(frozen=True)
class Input:
    shape: tuple[int, ...]
    dtype: str | None = None
    low: float | None = None
    high: float | None = None
    data: tuple[float, ...] | None = None
    strides: tuple[int, ...] | None = None
    offset: int = 0
    differentiable: bool = True

    def to(self, dtype: str) -> "Input":
        return replace(self, dtype=dtype)

    def constant(self) -> "Input":
        """Takes no gradient."""
        return replace(self, differentiable=False)

    def strided(self, *strides: int, offset: int = 0) -> "Input":
        return replace(self, strides=strides, offset=offset)

    def laid_out(self, layout: Layout) -> "Input":
        """Column-major, every other element from an offset, dimension 0 repeated, or NHWC."""
        order = list(range(len(self.shape)))  # outermost first
        if layout == "transposed":
            order.reverse()
        elif layout == "channels_last":
            order = order[:1] + order[2:] + order[1:2]
        strides = [0] * len(order)
        step = 2 if layout == "sliced" else 1
        for dim in reversed(order):
            strides[dim] = 0 if layout == "expanded" and dim == 0 else step
            step *= max(self.shape[dim], 1)
        return self.strided(*strides, offset=1 if layout == "sliced" else 0)

    @property
    def overlaps(self) -> bool:
        reach = 0
        for stride, extent in sorted(zip(self.strides or (), self.shape, strict=False)):
            if extent > 1 and stride <= reach:
                return True
            reach += stride * (extent - 1)
        return False

    def build(self, seed: int) -> tuple[torch.Tensor, Json]:
        """The tensor, and its description in a case."""
        dtype = getattr(torch, self.dtype or "float32")
        count = math.prod(self.shape)
        low, high = self._bounds(dtype)
        source: Json = {}
        if self.data is not None:
            whole = all(isinstance(value, int) for value in self.data)
            flat = torch.tensor(self.data, dtype=torch.int64 if whole else torch.float64).to(dtype)
            if len(flat) != count:
                flat, source = flat.expand(count), {"fill": encoding.elements(flat)[0]}
        elif count > LISTED and not self.overlaps:
            flat = seeded(seed, count, low, high, dtype)
            source = {"seed": seed, "low": low, "high": high}
        else:
            flat = _short_values(seed, count, low, high, dtype)
        built = self._place(flat.reshape(self.shape))
        source = source or {"data": encoding.elements(built)}
        return built, encoding.header(built) | source | encoding.layout(built)

    def _bounds(self, dtype: torch.dtype) -> tuple[float, float]:
        reach = 2 if dtype.is_floating_point else 9
        low = -reach if self.low is None else self.low
        high = max(reach, low + reach) if self.high is None else self.high
        if dtype.is_floating_point:
            return low, high
        if dtype == torch.bool:
            return (1 if low > 0 else 0), 2
        low = max(math.ceil(low), torch.iinfo(dtype).min)
        return low, max(math.ceil(high), low + 1)

    def _place(self, logical: torch.Tensor) -> torch.Tensor:
        if self.strides is None:
            return logical.clone(memory_format=torch.contiguous_format)
        size = self.offset + 1
        size += sum(max(n - 1, 0) * s for n, s in zip(self.shape, self.strides, strict=True))
        places = torch.arange(size).as_strided(self.shape, self.strides, self.offset)
        storage = logical.new_zeros(size)
        storage[places.reshape(-1)] = logical.reshape(-1)
        return storage.as_strided(self.shape, self.strides, self.offset)


def _short_values(seed: int, count: int, low: float, high: float, dtype: Any) -> torch.Tensor:
    """Values with few digits, distinct where the range allows. No float is zero."""
    if not dtype.is_floating_point:
        span = int(high - low)
        if span > 4096:
            return seeded(seed, count, low, high, dtype)
        grid = torch.arange(max(span, count)) % span + int(low)
    else:
        step = 2.0 ** math.floor(math.log2((high - low) / max(count + 2, 16)))
        grid = torch.arange(math.ceil(low / step), math.ceil(high / step)).double() * step
        grid = grid[grid != 0]
    return grid[uniforms(seed, len(grid)).argsort()[:count]].to(dtype)


def tensor(
    *shape: int, dtype: str | None = None, low: float | None = None, high: float | None = None
) -> Input:
    """Random values in [low, high): by default [-2, 2) for floats and [-9, 9) for integers."""
    return Input(shape, dtype, low, high)


def values(data: float | Sequence[Any], dtype: str | None = None) -> Input:
    """These values, as a number or nested lists."""
    if not isinstance(data, Sequence):
        return Input((), dtype, data=(data,))
    rows = [values(row) for row in data]
    flat = tuple(value for row in rows for value in row.data or ())
    return Input((len(rows), *(rows[0].shape if rows else ())), dtype, data=flat)


def full(*shape: int, value: float, dtype: str | None = None) -> Input:
    return Input(shape, dtype, data=(value,))


def indices(*shape: int, below: int, low: int = 0) -> Input:
    """int64 in [low, below), with no repeat unless there are more elements than values."""
    return Input(shape, "int64", low, below)


def mask(*shape: int) -> Input:
    return Input(shape, "bool")
