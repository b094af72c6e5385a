from typing import Any

import torch

from ..inputs import full, tensor, values
from ..oracle import Function
from ..suite import Suite
from ..sweeps import along_dim
from .reduction import over_dims


def spread(name: str) -> Function:
    """PyTorch's op without three of its faults.

    In float32 it finds a spread among equal values, an empty `dim` gives it an infinite gradient,
    and the mean that it returns beside the spread is NaN if a value is infinite.
    """

    def compute(
        input: torch.Tensor, dim: Any = None, correction: float = 1, keepdim: bool = False
    ) -> Any:
        x = input.double() if input.is_floating_point() else input
        dim = None if dim == [] else dim
        measure = torch.var if name.startswith("var") else torch.std
        result = measure(x, dim, correction=correction, keepdim=keepdim).to(input.dtype)
        return (result, x.mean(dim, keepdim).to(input.dtype)) if "mean" in name else result

    return compute


def samples(ops: Suite) -> None:
    for name in ("var", "std", "var_mean", "std_mean"):
        op = ops(name, spread(name))
        along_dim(op, (-1, 2))
        over_dims(op)
        for less in (0, 0.5, 3, 4):
            op.using(gradients=less < 3).case(f"less-{less}", tensor(3), None, less)
        op.case("large-mean", values([10_000, 10_001, 10_002, 10_003]))
        op.case("constant", full(7, value=1000.1))
