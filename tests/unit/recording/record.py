"""Records what PyTorch's layers, optimizers and six models compute, in pytorch.txt beside this.

Run it from the repository's root as `python -m tests.unit.recording.record`. Each line is a name
and its values. Weights and batches come from SplitMix64, which recording.hpp repeats, so only the
results are stored.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn, optim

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


IMAGES = floats(100, (2, 2, 4, 3))
SEQUENCES = floats(100, (2, 3, 2))
TOKENS = integers(100, (2, 3), 4)

LAYERS: dict[str, tuple[nn.Module, list[Tensor]]] = {
    "linear": (nn.Linear(2, 3), [SEQUENCES]),
    "linear-no-bias": (nn.Linear(2, 3, bias=False), [SEQUENCES]),
    "embedding": (nn.Embedding(4, 2), [TOKENS]),
    "embedding-options": (nn.Embedding(4, 2, -2, 0.5, 1.0, True), [TOKENS]),
    "conv": (nn.Conv2d(2, 3, (3, 2)), [IMAGES]),
    "conv-options": (nn.Conv2d(2, 4, 2, (2, 1), 1, (1, 2), groups=2, bias=False), [IMAGES]),
    "batch-norm": (nn.BatchNorm2d(2), [IMAGES]),
    "batch-norm-cumulative": (nn.BatchNorm2d(2, 0.1, None, bias=False), [IMAGES]),
    "batch-norm-bare": (nn.BatchNorm2d(2, affine=False, track_running_stats=False), [IMAGES]),
    "layer-norm": (nn.LayerNorm((3, 2)), [SEQUENCES]),
    "layer-norm-options": (nn.LayerNorm(2, 0.1, bias=False), [SEQUENCES]),
    "relu": (nn.ReLU(), [SEQUENCES]),
    "gelu-tanh": (nn.GELU("tanh"), [SEQUENCES]),
    "flatten": (nn.Flatten(1, 2), [IMAGES]),
    "max-pool": (nn.MaxPool2d(2), [IMAGES]),
    "max-pool-options": (nn.MaxPool2d(2, (3, 2), 1, (2, 1), True, True), [IMAGES]),
    "adaptive-avg-pool": (nn.AdaptiveAvgPool2d((3, 2)), [IMAGES]),
    "lstm": (nn.LSTM(2, 3), [SEQUENCES]),
    "lstm-options": (nn.LSTM(2, 2, 2, False, True, bidirectional=True), [SEQUENCES]),
    "lstm-unbatched": (nn.LSTM(2, 3), [SEQUENCES[0], floats(101, (1, 3)), floats(102, (1, 3))]),
}


def flattened(outputs: Tensor | tuple[Tensor, ...]) -> list[Tensor]:
    if isinstance(outputs, tuple):
        return [tensor for part in outputs for tensor in flattened(part)]
    return [outputs]


def record_layer(name: str, layer: nn.Module, inputs: list[Tensor]) -> Iterator[str]:
    set_weights(layer)
    arguments = [inputs[0], tuple(inputs[1:])] if len(inputs) > 1 else inputs
    yield keys_line(name, layer)
    outputs = flattened(layer(*arguments))
    yield line(f"{name}/shapes", [extent for output in outputs for extent in output.shape])
    yield line(f"{name}/train", torch.cat([output.flatten() for output in outputs]).tolist())
    if outputs[0].requires_grad:
        (outputs[0] * floats(200, outputs[0].shape)).sum().backward()
    yield line(f"{name}/grads", [x for p in layer.parameters() for x in p.grad.flatten().tolist()])
    yield line(f"{name}/eval", flattened(layer.eval()(*arguments))[0].flatten().tolist())


OPTIMIZERS: dict[str, Callable[..., optim.Optimizer]] = {
    "sgd": optim.SGD,
    "sgd-dampened": partial(optim.SGD, lr=0.1, momentum=0.8, dampening=0.3, weight_decay=0.2),
    "sgd-nesterov": partial(optim.SGD, lr=0.1, momentum=0.8, nesterov=True, maximize=True),
    "adam": optim.Adam,
    "adam-options": partial(
        optim.Adam, lr=0.1, betas=(0.7, 0.5), eps=0.1, weight_decay=0.2, amsgrad=True, maximize=True
    ),
    "adam-decoupled": partial(optim.Adam, lr=0.1, weight_decay=0.2, decoupled_weight_decay=True),
    "adamw": optim.AdamW,
    "adamw-options": partial(
        optim.AdamW,
        lr=0.1,
        betas=(0.7, 0.5),
        eps=0.1,
        weight_decay=0.2,
        amsgrad=True,
        maximize=True,
    ),
}


def record_optimizer(name: str, make: Callable[..., optim.Optimizer]) -> str:
    """Twenty steps, of which the second parameter misses every third, and the third has its own
    group. Halfway, every learning rate changes."""
    params = [floats(seed, (3,)).requires_grad_() for seed in range(3)]
    optimizer = make(params[:2])
    optimizer.add_param_group({"params": params[2:], "lr": 0.05, "weight_decay": 0.5})
    for step in range(20):
        for index, param in enumerate(params):
            missing = index == 1 and step % 3 == 0
            param.grad = None if missing else floats(100 + 3 * step + index, (3,))
        for group in optimizer.param_groups if step == 10 else []:
            group["lr"] = 0.02
        optimizer.step()
    return line(name, torch.cat(params).tolist())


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
    lines = [text for name, case in LAYERS.items() for text in record_layer(name, *case)]
    lines += [record_optimizer(name, make) for name, make in OPTIMIZERS.items()]
    lines += [text for name in MODELS for text in record_model(name)]
    notice = f"# Recorded by record.py with PyTorch {torch.__version__}. Do not edit."
    Path(__file__).with_name("pytorch.txt").write_text("\n".join([notice, *lines]) + "\n")


if __name__ == "__main__":
    main()
