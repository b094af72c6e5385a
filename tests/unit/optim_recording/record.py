"""Records 20 steps of PyTorch's optimizers, schedulers, clipping and GradScaler under each option.

Each line of pytorch.jsonl, beside this, is one run: what it is made of, its numbers after every
step, and its state_dicts halfway. tests/unit/optim_trajectories.cpp repeats the runs.
"""

import json
import math
import warnings
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn, optim
from torch.optim import lr_scheduler

STEPS = 20
SHAPES = [(2,), (1, 2), ()]
Part = dict[str, Any]


def part(kind: str, **options: Any) -> Part:
    return {"kind": kind, **options}


class Lion(optim.Optimizer):  # type: ignore[misc]  # the type checker does not see PyTorch
    """Stands for an optimizer of the user's, with a tensor and a number in its state."""

    def __init__(self, params: list[Tensor]) -> None:
        defaults = {"lr": 0.1, "betas": (0.5, 0.75), "weight_decay": 0.0, "delay": 2, "sign": True}
        super().__init__(params, defaults)

    def step(self) -> None:
        for group in self.param_groups:
            for param in group["params"]:
                if param.grad is not None:
                    self.update(group, param.detach(), param.grad, self.state[param])

    def update(self, group: Part, param: Tensor, grad: Tensor, state: Part) -> None:
        mean = state.setdefault("exp_avg", torch.zeros_like(param))
        state["count"] = state.get("count", 0) + 1
        direction = grad.lerp(mean, group["betas"][0])
        if state["count"] > group["delay"]:
            param.mul_(1 - group["lr"] * group["weight_decay"])
            param.sub_(direction.sign() if group["sign"] else direction, alpha=group["lr"])
        mean.copy_(grad.lerp(mean, group["betas"][1]))


ADAM_OPTIONS: list[Part] = [
    {"betas": (0.7, 0.5)},
    {"eps": 0.1},
    {"weight_decay": 0.2},
    {"maximize": True},
    {"amsgrad": True, "betas": (0.9, 0.5)},
]
MOMENTUM = part("SGD", lr=0.1, momentum=0.8)
OPTIMIZERS = [
    *(part(kind) for kind in ("SGD", "Adam", "AdamW", "RMSprop", "Adagrad", "Lion")),
    MOMENTUM,
    MOMENTUM | {"dampening": 0.3, "weight_decay": 0.2},
    MOMENTUM | {"nesterov": True, "maximize": True},
    *(part(kind, lr=0.1) | options for kind in ("Adam", "AdamW") for options in ADAM_OPTIONS),
    part("Adam", lr=0.1, weight_decay=0.2, decoupled_weight_decay=True),
    part("RMSprop", lr=0.1, alpha=0.7, eps=0.1),
    part("RMSprop", weight_decay=0.2, maximize=True),
    part("RMSprop", momentum=0.6),
    part("RMSprop", centered=True, alpha=0.8),
    part("RMSprop", centered=True, momentum=0.6),
    part("Adagrad", lr=0.1, lr_decay=0.3),
    part("Adagrad", weight_decay=0.2, maximize=True),
    part("Adagrad", initial_accumulator_value=0.7, eps=0.1),
]

LINEAR, COSINE = (
    part("LinearLR", start_factor=0.1, total_iters=4),
    part("CosineAnnealingLR", T_max=6),
)
RESTARTS = part("CosineAnnealingWarmRestarts", T_0=3, T_mult=2, eta_min=0.01)
CYCLE = part("OneCycleLR", max_lr=[0.2], total_steps=20)
PLATEAU = part("ReduceLROnPlateau", patience=1, factor=0.5)
RESUMABLE = [
    part("LambdaLR"),
    part("StepLR", step_size=3, gamma=0.5),
    part("MultiStepLR", milestones=[12, 0, 4, 12], gamma=0.5),
    part("ExponentialLR", gamma=0.9),
    part("ConstantLR", factor=0.25, total_iters=13),
    part("LinearLR", start_factor=0.9, end_factor=0.0, total_iters=15),
    COSINE | {"eta_min": 0.01},
    RESTARTS,
    CYCLE | {"total_steps": 30},
]
SCHEDULERS = [
    *RESUMABLE,
    *(scheduler | {"last_epoch": 4} for scheduler in RESUMABLE),
    part("StepLR", step_size=8),
    part("MultiStepLR", milestones=[15]),
    part("ConstantLR"),
    part("LinearLR"),
    COSINE | {"T_max": 20},
    part("CosineAnnealingWarmRestarts", T_0=4),
    part("CosineAnnealingWarmRestarts", T_0=4, epochs_per_step=0.75),
    RESTARTS | {"epochs_per_step": 1.25},
    CYCLE,
    CYCLE | {"three_phase": True, "pct_start": 0.4, "base_momentum": 0.5, "max_momentum": 0.7},
    CYCLE | {"anneal_strategy": "linear", "div_factor": 4.0, "final_div_factor": 10.0},
    CYCLE | {"max_lr": [0.2, 0.1], "base_momentum": [0.5, 0.6], "max_momentum": [0.9, 0.8]},
    part("OneCycleLR", max_lr=[0.2], epochs=5, steps_per_epoch=4, cycle_momentum=False),
    part("ReduceLROnPlateau"),
    PLATEAU,
    PLATEAU | {"mode": "max", "threshold": 0.2},
    PLATEAU | {"threshold": 0.2, "cooldown": 2},
    PLATEAU | {"threshold": 0.3, "threshold_mode": "abs", "min_lr": 0.02},
    PLATEAU | {"mode": "max", "threshold": 0.3, "threshold_mode": "abs", "min_lr": [0.03, 0.001]},
    PLATEAU | {"eps": 0.02},
    part("SequentialLR", schedulers=[LINEAR, COSINE], milestones=[4]),
    part("SequentialLR", schedulers=[RESTARTS, LINEAR, CYCLE], milestones=[7, 12]),
    part("SequentialLR", schedulers=RESUMABLE[::-1], milestones=[0, 4, 6, 9, 11, 13, 16, 18]),
    part("SequentialLR", schedulers=[LINEAR, COSINE], milestones=[8], last_epoch=2),
]
SCALER = part("GradScaler", growth_interval=3)
UNEVEN_SCALER = SCALER | {"init_scale": 100.0, "growth_factor": 1.7, "backoff_factor": 0.3}

RUNS: list[Part] = [
    *({"optimizer": optimizer} for optimizer in OPTIMIZERS),
    *({"optimizer": MOMENTUM, "scheduler": scheduler} for scheduler in SCHEDULERS),
    *({"optimizer": part(kind), "scheduler": CYCLE} for kind in ("AdamW", "RMSprop", "Lion")),
    *({"optimizer": MOMENTUM, "norm_type": p} for p in (2, 1, 3.5, 0, -2, math.inf, -math.inf)),
    {"optimizer": MOMENTUM, "clip_value": 0.4},
    *({"optimizer": optimizer, "scaler": SCALER} for optimizer in OPTIMIZERS[:9]),
    {"optimizer": part("Adam"), "scaler": UNEVEN_SCALER, "norm_type": 2},
    {"optimizer": part("Adam"), "scaler": part("GradScaler"), "scheduler": COSINE},
    {"optimizer": part("Adam"), "scaler": SCALER | {"init_scale": 2.0**126, "growth_factor": 8.0}},
]


def wave(phase: float, shape: tuple[int, ...]) -> Tensor:
    values = [math.sin(phase + 2 * i) for i in range(math.prod(shape))]
    return torch.tensor(values).reshape(shape)


def keywords(made_of: Part) -> Part:
    return {key: value for key, value in made_of.items() if key not in ("kind", "epochs_per_step")}


def make_scheduler(made_of: Part, optimizer: optim.Optimizer) -> Any:
    options = keywords(made_of)
    if "last_epoch" in options:
        options_of_cycle = {"max_lr": 0.3, "min_lr": 0.0, "max_momentum": 0.9, "base_momentum": 0.6}
        for group in optimizer.param_groups:
            group.update(options_of_cycle, initial_lr=0.2)
    if made_of["kind"] == "LambdaLR":
        options["lr_lambda"] = [lambda epoch, g=g: 1 / (2 + epoch * (g + 1)) for g in range(2)]
    if len(options.get("max_lr", [])) == 1:
        options["max_lr"] = options["max_lr"][0]
    if "schedulers" in options:
        options["schedulers"] = [make_scheduler(item, optimizer) for item in options["schedulers"]]
    return getattr(lr_scheduler, made_of["kind"])(optimizer, **options)


def encoded(value: Any) -> Any:
    """JSON for a state. Integer keys become digits, and tensors and infinities small dicts."""
    if isinstance(value, Tensor):
        assert value.dtype == torch.float32
        return {"shape": list(value.shape), "data": floats(value)}
    if isinstance(value, dict):
        return {str(key): encoded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encoded(item) for item in value]
    return {"real": str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def floats(*tensors: Tensor) -> list[Any]:
    return [encoded(float(f"{x:.9g}")) for tensor in tensors for x in tensor.flatten().tolist()]


def step_scheduler(scheduler: Any, made_of: Part, step: int) -> None:
    if made_of["kind"] == "ReduceLROnPlateau":
        scheduler.step(math.nan if step == 13 else 2 + math.cos(0.6 * step) / (1 + 0.2 * step))
    elif "epochs_per_step" in made_of:
        scheduler.step((step + 1) * made_of["epochs_per_step"])
    else:
        scheduler.step()


def record(run: Part) -> Part:
    params = [wave(i, shape).requires_grad_() for i, shape in enumerate(SHAPES)]
    kind = run["optimizer"]["kind"]
    make = Lion if kind == "Lion" else getattr(optim, kind)
    optimizer = make(params[:2], **keywords(run["optimizer"]))
    optimizer.add_param_group({"params": params[2:], "lr": 0.05, "weight_decay": 0.5})
    scheduler = make_scheduler(run["scheduler"], optimizer) if "scheduler" in run else None
    scaler = torch.amp.GradScaler("cpu", enabled="scaler" in run, **keywords(run.get("scaler", {})))
    result: Part = {"run": encoded(run), "values": [], "rates": []}

    for step in range(STEPS):
        if step == STEPS // 2:
            parts = {"optimizer": optimizer, "scheduler": scheduler, "scaler": scaler}
            states = {name: made.state_dict() for name, made in parts.items() if made}
            result["halfway"] = encoded(states)
        optimizer.zero_grad()
        for i, param in enumerate(params):
            weights = wave(3 * step + i + 0.5, SHAPES[i])
            if "scaler" in run and i == 2 and step in (0, 7, 8, 14):
                weights = weights * (math.nan if step == 8 else math.inf)
            if i != 1 or step % 3 != 0:
                scaler.scale((param * weights).sum()).backward()
        norms = []
        if "norm_type" in run:
            scaler.unscale_(optimizer)
            norms = [nn.utils.clip_grad_norm_(params, 0.5, run["norm_type"])]
        if "clip_value" in run:
            nn.utils.clip_grad_value_(params, run["clip_value"])
        scaler.step(optimizer)
        scaler.update()
        result["values"].append(floats(*params, *norms))
        rates = [scaler.get_scale()] if "scaler" in run else []
        if scheduler:
            step_scheduler(scheduler, run["scheduler"], step)
            rates += scheduler.get_last_lr()
        if scheduler and "OneCycleLR" in json.dumps(run):
            rates += [
                g["betas"][0] if "betas" in g else g["momentum"] for g in optimizer.param_groups
            ]
        result["rates"].append([float(f"{rate:.14g}") for rate in rates])
    return result


def main() -> None:
    warnings.filterwarnings("ignore", "Detected call of")  # a skipped first step looks like none
    lines = [json.dumps(record(run), separators=(",", ":"), allow_nan=False) for run in RUNS]
    Path(__file__).with_name("pytorch.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
