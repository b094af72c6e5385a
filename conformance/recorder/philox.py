"""abi/random.md in Python: the oracle for random ops, whose stream is not PyTorch's."""

import math
from collections.abc import Sequence

import numpy as np
import torch

_LOW = 0xFFFFFFFF
_MANTISSA_BITS = {torch.float32: 24, torch.float16: 11, torch.bfloat16: 8}


class Draw:
    """One draw of a generator, which can fill one tensor."""

    def __init__(self, seed: int, offset: int = 0) -> None:
        self.seed = seed
        self.offset = offset

    def words(self, count: int) -> list[int]:
        block = np.arange(-(-count // 4), dtype=np.uint64)
        offset = np.full_like(block, self.offset)
        a, b, c, d = block & _LOW, block >> 32, offset & _LOW, offset >> 32
        for round_number in range(10):
            key_low = (self.seed + round_number * 0x9E3779B9) & _LOW
            key_high = ((self.seed >> 32) + round_number * 0xBB67AE85) & _LOW
            first, second = a * 0xD2511F53, c * 0xCD9E8D57
            a, c = (second >> 32) ^ b ^ key_low, (first >> 32) ^ d ^ key_high
            b, d = second & _LOW, first & _LOW
        return list(np.stack([a, b, c, d], axis=1).reshape(-1)[:count].tolist())

    def wide_words(self, count: int) -> list[int]:
        words = self.words(2 * count)
        return [low + (high << 32) for low, high in zip(words[::2], words[1::2], strict=True)]

    def uniform(self, shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
        count = math.prod(shape)
        if dtype == torch.float64:
            values = [(word >> 11) / 2**53 for word in self.wide_words(count)]
        else:
            bits = _MANTISSA_BITS[dtype]
            values = [(word >> (32 - bits)) / 2**bits for word in self.words(count)]
        return torch.tensor(values, dtype=dtype).reshape(shape)

    def normal(self, shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
        count = math.prod(shape)
        pairs = self.uniform([-(-count // 2), 2], working_dtype(dtype)).double()
        radius, angle = torch.sqrt(-2 * torch.log(1 - pairs[:, 0])), 2 * math.pi * pairs[:, 1]
        values = torch.stack([radius * angle.cos(), radius * angle.sin()], dim=1)
        return values.reshape(-1)[:count].reshape(shape).to(dtype)

    def integer(self, shape: Sequence[int], low: int, high: int) -> torch.Tensor:
        values = [low + (word * (high - low) >> 64) for word in self.wide_words(math.prod(shape))]
        return torch.tensor(values, dtype=torch.int64).reshape(shape)

    def dropout(self, input: torch.Tensor, p: float) -> torch.Tensor:
        keep = self.uniform(input.shape, torch.float32) >= torch.tensor(p, dtype=torch.float32)
        return input * (keep.to(input.dtype) * (1 / (1 - p) if p < 1 else 0))


def working_dtype(dtype: torch.dtype) -> torch.dtype:
    return torch.float64 if dtype == torch.float64 else torch.float32


assert Draw(0).words(4) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8], "the published vector"
