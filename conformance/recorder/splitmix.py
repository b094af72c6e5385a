"""The generator behind a case's seeded tensors, which the runner repeats."""

import numpy as np
import torch


def uniforms(seed: int, count: int) -> torch.Tensor:
    """The first `count` outputs of SplitMix64, as float64 in [0, 1)."""
    z = np.arange(1, count + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15 + seed
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB
    return torch.from_numpy(((z ^ (z >> 31)) >> 11) / 2.0**53)


def seeded(seed: int, count: int, low: float, high: float, dtype: torch.dtype) -> torch.Tensor:
    exact = low + uniforms(seed, count) * (high - low)
    if not dtype.is_floating_point:
        return exact.floor().to(dtype)
    return exact if dtype == torch.float64 else exact.float().to(dtype)
