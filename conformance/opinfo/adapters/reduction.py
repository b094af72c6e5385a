from typing import Any

from ..sample import Tensor
from . import Adapter, Call, call


def _with_correction(name: str) -> Adapter:
    """PyTorch's older `unbiased` is a correction of 1 or 0."""

    def adapt(input: Tensor, dim: Any = None, unbiased: bool | None = None, **rest: Any) -> Call:
        if isinstance(dim, bool):
            dim, unbiased = None, dim
        correction = {} if unbiased is None else {"correction": int(unbiased)}
        return call(name, input, dim, **correction, **rest)

    return adapt


def _extreme(name: str, pairwise: str) -> Adapter:
    """max(input), max(input, dim) and max(input, other)."""

    def adapt(input: Tensor, *args: Any, **kwargs: Any) -> Call:
        of_pairs = args and isinstance(args[0], Tensor)
        return call(pairwise if of_pairs else name, input, *args, **kwargs)

    return adapt


ADAPTERS: dict[str, Adapter] = {
    **{name: _with_correction(name) for name in ("var", "std", "var_mean", "std_mean")},
    "max": _extreme("max", "maximum"),
    "min": _extreme("min", "minimum"),
}

_TIES = "PyTorch leaves open which of equal values it picks, and picks another than Tenon does"

REASONS = {
    **dict.fromkeys(("topk", "kthvalue", "mode"), _TIES),
    "norm": "Tenon has no nuclear norm",
    "linalg.norm": "Tenon has vector norms, but no matrix norms",
}
