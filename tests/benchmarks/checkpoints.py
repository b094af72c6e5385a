"""Times saving and loading 1 GiB with Tenon and with PyTorch, and prints how much faster Tenon is.

Both run in this process, and who goes first alternates. Each save makes a new file and ends with
it on the disk. Each load is into fresh memory, from the page cache or, with --cold, from the disk.
Run it with a Python that has PyTorch.
"""

import argparse
import ctypes
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

TN_FLOAT32 = 1
GIB_OF_FLOATS = (1 << 30) // 4

State = dict[str, torch.Tensor]


class PyTorch:
    def __init__(self, state: State) -> None:
        self.state = state
        self.loaded: State = {}

    def save(self, path: Path) -> None:
        torch.save(self.state, path)
        with path.open("rb") as file:
            os.fsync(file.fileno())

    def load(self, path: Path) -> None:
        self.loaded = torch.load(path)

    def check_and_free(self) -> bool:
        loaded, self.loaded = self.loaded, {}
        return all(torch.equal(loaded[key], tensor) for key, tensor in self.state.items())


class Tenon:
    """Its tensors wrap the memory of PyTorch's."""

    def __init__(self, library: str, state: State) -> None:
        self.library = ctypes.CDLL(library)
        self.library.tn_context_new.restype = ctypes.c_void_p
        self.library.tn_error_message.restype = ctypes.c_char_p
        self.cx = ctypes.c_void_p(self.library.tn_context_new())
        self.keys = [key.encode() for key in state]
        self.state = self.call("dict_new")
        self.loaded = None
        for key, tensor in zip(self.keys, state.values(), strict=True):
            data, shape = ctypes.c_void_p(tensor.data_ptr()), ctypes.c_int64(tensor.numel())
            one, none = ctypes.c_int64(1), ctypes.c_int64(-1)
            layout = (ctypes.byref(shape), one, None, none)
            wrapped = self.call("from_blob", data, TN_FLOAT32, *layout, None, None)
            self.call("dict_set", self.state, key, wrapped)

    def call(self, name: str, *arguments: Any, result: Any = ctypes.c_void_p) -> Any:
        function = getattr(self.library, "tn_" + name)
        function.restype = result
        returned = function(self.cx, *arguments)
        if message := self.library.tn_error_message(self.cx):
            sys.exit(message.decode())
        return result(returned)

    def save(self, path: Path) -> None:
        self.call("save", self.state, bytes(path), None)

    def load(self, path: Path) -> None:
        self.call("scope_open")
        self.loaded = self.call("load", bytes(path), None)

    def check_and_free(self) -> bool:
        pairs = (
            [self.call("dict_get", tree, key) for tree in (self.state, self.loaded)]
            for key in self.keys
        )
        same = all(self.call("equal", *pair, result=ctypes.c_bool) for pair in pairs)
        self.call("scope_close")
        self.call("empty_cache", None)
        return same


def seconds_for(work: Callable[[Path], None], path: Path) -> float:
    start = time.perf_counter()
    work(path)
    return time.perf_counter() - start


def time_round(side: Tenon | PyTorch, path: Path, cold: bool) -> tuple[float, float]:
    saving = seconds_for(side.save, path)
    if cold:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    loading = seconds_for(side.load, path)
    if not side.check_and_free():
        sys.exit(f"{type(side).__name__} did not load what it saved")
    path.unlink()
    return saving, loading


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libtenon.so")
    parser.add_argument("--folder", default=".", help="on the disk to measure")
    parser.add_argument("--tensors", type=int, choices=[1, 64, 4096], default=64)
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=5, metavar="N")
    parser.add_argument("--cold", action="store_true")
    arguments = parser.parse_args()

    each = GIB_OF_FLOATS // arguments.tensors
    state = {f"layers.{i}.weight": torch.rand(each) for i in range(arguments.tensors)}
    ours: list[tuple[float, float]] = []
    theirs: list[tuple[float, float]] = []
    sides: list[tuple[Tenon | PyTorch, list[tuple[float, float]]]] = [
        (Tenon(arguments.library, state), ours),
        (PyTorch(state), theirs),
    ]
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        for _ in range(arguments.rounds):
            for side, times in sides:
                times.append(time_round(side, Path(folder, "checkpoint"), arguments.cold))
            sides.reverse()

    print(f"{'1 GiB':<8}{'Tenon s':>10}{'PyTorch s':>12}{'speed-up':>10}  range")
    for column, name in enumerate(["save", "load"]):
        our_times, their_times = ([row[column] for row in rows] for rows in (ours, theirs))
        ratios = [their / our for our, their in zip(our_times, their_times, strict=True)]
        print(
            f"{name:<8}{statistics.median(our_times):>10.3f}{statistics.median(their_times):>12.3f}"
            f"{statistics.median(ratios):>9.2f}x  {min(ratios):.2f} to {max(ratios):.2f}"
        )


if __name__ == "__main__":
    main()
