"""Records how PyTorch prints a tree of every container, in module_text.txt beside this.

Run it from the repository's root as `python -m tests.unit.recording.module_text`.
"""

from collections import OrderedDict
from pathlib import Path

import torch
from torch import nn


class Own(nn.Module):  # type: ignore[misc]  # the type checker does not see PyTorch
    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def extra_repr(self) -> str:
        return self.text


def tree() -> nn.Module:
    root = Own("heads=4")
    root.plain = Own("")
    root.one_line = Own("p=0.5")
    root.two_lines = Own("a=1\nb=2")
    root.add_module("absent", None)
    root.empty = nn.Sequential()
    root.named = nn.Sequential(OrderedDict(up=nn.Linear(2, 3), same=nn.Linear(2, 3)))
    blocks = [nn.Sequential(nn.Linear(2, 2)) for _ in range(3)]
    root.blocks = nn.ModuleList([*blocks, nn.Linear(2, 1), Own(""), Own("")])
    root.no_blocks = nn.ModuleList()
    root.heads = nn.ModuleDict({"z": nn.Linear(1, 1)})
    root.scales = nn.ParameterList([torch.ones(2, 3), torch.ones(())])
    root.shift = nn.ParameterDict({"x": torch.ones(4, dtype=torch.float64)})
    return root


if __name__ == "__main__":
    Path(__file__).with_suffix(".txt").write_text(f"{tree()}\n", encoding="utf-8")
