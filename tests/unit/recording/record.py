"""Records what six models compute in PyTorch, in pytorch.txt beside this.

Run it from the repository's root as `python -m tests.unit.recording.record`. Each line is a name
and its values. Weights and batches come from SplitMix64, which recording.hpp repeats, so only the
results are stored.
"""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from conformance.recorder.splitmix import seeded
from tests.benchmarks import workloads

Shape = tuple[int, ...]


def floats(seed: int, shape: Shape, low: float = -1, high: float = 1) -> Tensor:
    return seeded(seed, math.prod(shape), low, high, torch.float32).view(shape)


def integers(seed: int, shape: Shape, high: int) -> Tensor:
    return seeded(seed, math.prod(shape), 0, high, torch.int64).view(shape)


def set_weights(module: nn.Module) -> None:
    for seed, (name, param) in enumerate(module.named_parameters()):
        bound = 1 / math.sqrt(param[0].numel()) if param.dim() > 1 else 0.25
        centre = 1 if param.dim() == 1 and name.endswith("weight") else 0
        param.data.copy_(floats(seed, param.shape, centre - bound, centre + bound))


def line(name: str, values: Iterable[float]) -> str:
    return " ".join([name, *(f"{value:.8g}" for value in values)])


def keys_line(name: str, module: nn.Module) -> str:
    keys = [f"{key}:{'x'.join(map(str, t.shape))}" for key, t in module.state_dict().items()]
    return " ".join([f"{name}/keys", *keys])


# A model, its optimizer, the shape of its inputs, their vocabulary if they are tokens, and classes.
MODELS = {
    "tiny": (workloads.mlp(12, 24, 4), workloads.adamw, (32, 12), 0, 4),
    "mlp": (workloads.mlp(49, 32, 32, 10), workloads.adamw, (16, 49), 0, 10),
    "cnn": (workloads.cnn(12, 4, 16, 10), workloads.adamw, (8, 1, 12, 12), 0, 10),
    "resnet18": (workloads.resnet18(2, 10), workloads.sgd, (8, 3, 16, 16), 0, 10),
    "gpt": (workloads.Gpt(17, 12, 16, 2, 2), workloads.adamw, (4, 12), 17, 17),
    "lstm": (workloads.CharLstm(17, 16), workloads.adamw, (4, 9), 17, 17),
}


def record_model(name: str) -> Iterator[str]:
    """Ten steps that alternate between two batches, so that the model has something to learn."""
    model, make_optimizer, shape, vocab, classes = MODELS[name]
    set_weights(model)
    optimizer, losses = make_optimizer(model), []
    for step in range(10):
        seed = 1000 + step % 2
        logits = model(integers(seed, shape, vocab) if vocab else floats(seed, shape))
        loss = F.cross_entropy(logits, integers(seed + 1000, logits.shape[:1], classes))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    yield keys_line(f"model/{name}", model)
    yield line(f"model/{name}/losses", losses)


def main() -> None:
    torch.set_num_threads(1)
    lines = [text for name in MODELS for text in record_model(name)]
    notice = f"# Recorded by record.py with PyTorch {torch.__version__}. Do not edit."
    Path(__file__).with_name("pytorch.txt").write_text("\n".join([notice, *lines]) + "\n")


if __name__ == "__main__":
    main()
