from typing import Any

import torch

from ..inputs import FLOATS, INF, full, tensor
from ..suite import Suite
from .max_pooling import SIZES, adaptive_windows, large_images, sliding_windows


def avg_pool3d(input: Any, **settings: Any) -> Any:
    """PyTorch has this op in half precision on GPUs only."""
    wide = input.float() if input.dtype in (torch.float16, torch.bfloat16) else input
    return torch.nn.functional.avg_pool3d(wide, **settings).to(input.dtype)


def samples(ops: Suite) -> None:
    for rank, size in SIZES.items():
        images, window = tensor(1, 1, *size), [2] * rank
        average = ops(f"avg_pool{rank}d", avg_pool3d if rank == 3 else None)
        sliding_windows(average, size)
        average.case("padding-not-counted", images, [3], [2], [1], True, False)
        if rank > 1:
            average.case("divisor", images, [2], [2], [1], True, divisor_override=-3)
            average.fails("zero-divisor", images, [2], divisor_override=0)

        adaptive_windows(ops(f"adaptive_avg_pool{rank}d"), size)

        power = ops(f"lp_pool{rank}d")
        # PyTorch's lp_pool1d takes a bare number only.
        power = power.given(kernel_size=2 if rank == 1 else window)
        for dtype in FLOATS[:2]:
            power.case(dtype, images.to(dtype), 2)
        for p in (1, 1.5, -2):
            power.case(f"power-{p}", tensor(1, 1, *size, low=0.5), p, stride=[1])
        for p in (INF, -INF):
            power.case(f"power-{p}", images, p)
        power.case("ceil", images, 2, ceil_mode=True)
        power.case("zeros", full(1, 1, *size, value=0), 2)
        power.case("strided-input", tensor(2, *size).laid_out("transposed"), 2)
        power.refuses("zero-power", images, 0)
    large_images(ops("avg_pool2d"))
