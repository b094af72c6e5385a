"""PyTorch judges the arguments and gives the two values of each element; the draw picks one."""

from collections.abc import Callable
from typing import Any

import torch

from ..inputs import FLOATS, tensor
from ..oracle import Function
from ..suite import Suite
from ..sweeps import each_layout
from .random import DRAW, SEED

# Each op's sample shape, and how many of its dimensions are drawn for, given how many it has.
OPS: dict[str, tuple[tuple[int, ...], Callable[[int], int]]] = {
    "dropout1d": ((2, 4, 2), lambda ndim: ndim - 1),
    "dropout2d": ((2, 4, 1, 2), lambda ndim: 2),
    "dropout3d": ((2, 4, 1, 2, 1), lambda ndim: 2 if ndim == 5 else 1),
    "alpha_dropout": ((3, 4), lambda ndim: ndim),
    "feature_alpha_dropout": ((2, 4, 2), lambda ndim: 2),
}


def specified(name: str) -> Function:
    function = getattr(torch.nn.functional, name)

    def outcomes(p: float) -> tuple[float, float, float]:
        """A dropped element's value, and the offset and slope of a kept one."""
        ones = torch.ones(999, 1, *OPS[name][0][2:], dtype=torch.float64, requires_grad=True)
        results = function(ones, p, True)  # so many that both outcomes are among them
        slopes = torch.autograd.grad(results.sum(), ones)[0].flatten()
        dropped, kept = results.flatten()[[int(slopes.argmin()), int(slopes.argmax())]].tolist()
        return dropped, kept - slopes.max().item(), slopes.max().item()

    def call(input: Any, p: float = 0.5, training: bool = "alpha" not in name) -> Any:
        checked = function(input, p, training)
        if not training or p in (0, 1):
            return checked
        drawn = OPS[name][1](input.dim())
        shape = [*input.shape[:drawn], *[1] * (input.dim() - drawn)]
        dropped, offset, slope = outcomes(p)
        return torch.where(DRAW.dropout(torch.ones(shape), p) != 0, input * slope + offset, dropped)

    return call


def samples(ops: Suite) -> None:
    for name, (shape, _) in OPS.items():
        op = ops(name, specified(name)).using(seed=SEED)
        op.case("defaults", tensor(*shape))
        op.case("evaluating", tensor(*shape), training=False)
        training = op.given(training=True)
        for dtype in FLOATS:
            training.case(dtype, tensor(*shape, dtype=dtype), 0.3)
        each_layout(training, tensor(*shape))
        training.case("large", tensor(67, 531, *shape[2:]), 0.25)
        training.case("fewer-dimensions", tensor(*shape[1:]))
        training.case("none", tensor(*shape), 0)
        training.case("all", tensor(*shape), 1)
        training.case("empty", tensor(0, *shape[1:]))
        training.fails("p-too-large", tensor(*shape), 1.5)
        training.fails("integers", tensor(*shape, dtype="int64"))
    ops("dropout1d").fails("images", tensor(1, 2, 2, 2))
    ops("dropout2d").fails("vector", tensor(2))
