"""Tensors and numbers in the case format, with no more digits than their dtype needs."""

import json
import math
from typing import Any

import torch

from .splitmix import uniforms

Json = dict[str, Any]

LISTED = 48  # an expected tensor with more elements is summarised
BLOCKS = 6


def dumps(case: Json) -> str:
    return json.dumps(case, separators=(",", ":"), allow_nan=False)


def word(constant: torch.dtype | torch.memory_format) -> str:
    return str(constant).removeprefix("torch.")


def number(value: Any) -> Any:
    """JSON has no NaN or infinity, so they are strings."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _plain(value: float) -> Any:
    """Drops a ".0" that says nothing: the tensor's dtype gives the kind."""
    negative_zero = value == 0 and math.copysign(1, value) < 0
    if value.is_integer() and abs(value) < 1e9 and not negative_zero:
        return int(value)
    return number(value)


def elements(tensor: torch.Tensor) -> list[Any]:
    """Row-major values, each the shortest decimal that rounds back to it."""
    flat = tensor.detach().reshape(-1).clone()  # a gradient of zero may have no memory
    if flat.dtype == torch.float64:
        return [_plain(value) for value in flat.tolist()]
    if not flat.is_floating_point():
        return list(flat.tolist())
    if flat.dtype == torch.float32:
        return [_plain(float(text)) for text in flat.numpy().astype(str)]
    exact = shortest = flat.double()
    for digits in range(5, 0, -1):
        rounded = exact.new_tensor([float(f"{value:.{digits}g}") for value in exact.tolist()])
        shortest = torch.where(rounded.to(flat.dtype) == flat, rounded, shortest)
    return [_plain(value) for value in shortest.tolist()]


def header(tensor: torch.Tensor) -> Json:
    return {"dtype": word(tensor.dtype), "shape": list(tensor.shape)}


def layout(tensor: torch.Tensor) -> Json:
    """Nothing for a row-major tensor at the start of its storage."""
    row_major = torch.empty(tensor.shape, device="meta").stride()
    if tensor.stride() == row_major and not tensor.storage_offset():
        return {}
    offset = {"offset": tensor.storage_offset()} if tensor.storage_offset() else {}
    return {"strides": list(tensor.stride()), **offset}


def expected(tensor: torch.Tensor, exact: bool = False) -> Json:
    """`exact` keeps every digit of the block sums, for a case with no tolerance."""
    flat = tensor.detach().reshape(-1)
    if len(flat) > 1 and bool((flat == flat[0]).all()):
        return header(tensor) | {"fill": elements(flat[0])[0]}
    if len(flat) <= LISTED:
        return header(tensor) | {"data": elements(flat)}
    return header(tensor) | _summary(flat, exact)


def _summary(flat: torch.Tensor, exact: bool) -> Json:
    """Samples the ends, the middle, where two threads meet, and a few places between."""
    count = len(flat)
    scattered = (uniforms(count, 4) * count).long().tolist()
    index = sorted({0, count // 2 - 1, count // 2, count - 2, count - 1, *scattered})
    size = -(-count // BLOCKS)
    sums = torch.stack([block.cumsum(0)[-1] for block in flat.double().split(size)])
    if flat.is_floating_point() and flat.dtype != torch.float64 and not exact:
        sums = sums.float()
    return {
        "samples": {"index": index, "data": elements(flat[index])},
        "block_sums": {"size": size, "data": elements(sums)},
    }
