"""Finds each op's autocast rules by watching PyTorch, to check the op table against.

A GPU's rule is watched on fake tensors, which have a device and a dtype but need no GPU.
"""

import contextlib
import logging
from collections.abc import Callable, Iterator

import torch
from torch._subclasses.fake_tensor import FakeTensorMode

from .recording import Recording

_DEVICES = {"cpu": "cpu", "gpu": "cuda"}
_HALF = torch.bfloat16

# These are on PyTorch's CPU list, but their samples call a stand-in, or need oneDNN, which is off.
_HIDDEN = {("avg_pool3d", "cpu"), ("trace", "cpu"), ("lstm", "cpu")}


@contextlib.contextmanager
def _autocast(device: str, enabled: bool) -> Iterator[None]:
    """torch.autocast turns itself off for a device that is absent."""
    torch.set_autocast_dtype(device, _HALF)
    torch.set_autocast_enabled(device, enabled)
    try:
        yield
    finally:
        torch.set_autocast_enabled(device, False)


def _result(sample: Recording, device: str, halves: int, enabled: bool) -> torch.dtype | None:
    """The first result's dtype when so many of the floating inputs are half; None if it fails."""
    left = [halves]

    def place(tensor: torch.Tensor) -> torch.Tensor:
        if tensor.is_floating_point():
            left[0] -= 1
            tensor = tensor.to(_HALF if left[0] >= 0 else torch.float32)
        if device == "cpu":
            return tensor
        with fake:
            return torch.empty(tensor.shape, dtype=tensor.dtype, device=device)

    fake = FakeTensorMode()
    call: Callable[[], list[torch.Tensor]] = sample.prepared(place)
    mode = fake if device != "cpu" else contextlib.nullcontext()
    with contextlib.suppress(Exception), _autocast(device, enabled), mode:
        return call()[0].dtype
    return None


def _rule(sample: Recording, device: str) -> str | None:
    """None if the sample cannot tell."""
    every = len(sample.recipes)
    from_float, from_half = (_result(sample, device, n, True) for n in (0, every))
    if from_float is None or from_half is None:
        return None
    if from_float == _HALF != _result(sample, device, 0, False):
        return "half"
    if from_half == torch.float32 != _result(sample, device, every, False):
        return "float"
    mixed = _result(sample, device, 1, True)
    return "widest" if mixed == torch.float32 != _result(sample, device, 1, False) else ""


def disagreements(samples: list[Recording]) -> Iterator[str]:
    """What the table says of one op that PyTorch does not do."""
    logging.disable(logging.ERROR)  # a fake tensor logs every refusal
    entry = samples[0].entry
    plain = [
        sample
        for sample in samples
        if "dtype" not in sample.arguments
        and any(recipe.dtype in (None, "float32") for recipe in sample.recipes.values())
    ]
    if entry.in_place or not plain:
        return
    for kind, device in _DEVICES.items():
        if (entry.name, kind) in _HIDDEN:
            continue
        seen, stated = _rule(plain[0], device), entry.autocast.get(kind, "")
        # Where an op promotes by itself, or a fake tensor checks nothing, "widest" does not show.
        if seen not in (None, stated) and (seen, stated) != ("", "widest"):
            yield f"{entry.name}: PyTorch's {kind} rule is '{seen}', and the table's '{stated}'"
