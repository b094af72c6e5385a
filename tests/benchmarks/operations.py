"""Times single operations of Tenon and PyTorch in turn on one GPU, and prints the speed-ups.

A time is the least of five batches of calls, each batch ended by a synchronisation. A tensor has
2^26 elements, more than any cache holds, unless the operation's name gives its size.
"""

import argparse
import ctypes
import functools
import sys
import time
from collections.abc import Callable, Iterator
from ctypes import c_bool, c_char_p, c_int32, c_int64, c_void_p

import torch

BATCHES = 5
SIDE = 1 << 13
DTYPES = {"float32": 1, "bfloat16": 4, "int64": 5}
CONTIGUOUS_FORMAT = 1

Call = Callable[[], object]


def ints(*values: int) -> tuple[object, c_int64]:
    return (c_int64 * len(values))(*values), c_int64(len(values))


class Tenon:
    """Calls `tn_NAME` as `tenon.NAME`. A Python int is an int64, and a result a handle."""

    def __init__(self, path: str, device: str) -> None:
        self.library = ctypes.CDLL(path)
        self.library.tn_context_new.restype = c_void_p
        self.library.tn_error_message.restype = c_char_p
        self.library.tn_failed.restype = c_bool
        self.context = c_void_p(self.library.tn_context_new())
        self.set_default_device(device.encode())

    def __getattr__(self, name: str) -> Callable[..., c_void_p]:
        function = getattr(self.library, f"tn_{name}")
        function.restype = c_void_p

        def call(*arguments: object) -> c_void_p:
            typed = [c_int64(a) if isinstance(a, int) else a for a in arguments]
            return c_void_p(function(self.context, *typed))

        setattr(self, name, call)
        return call

    def run(self, call: Call) -> None:
        self.scope_open()
        call()
        self.scope_close()

    def wait(self) -> None:
        self.synchronize(None)
        if self.library.tn_failed(self.context):
            sys.exit(self.library.tn_error_message(self.context).decode())


def pairs(tn: Tenon, name: str) -> Iterator[tuple[str, Call, Call]]:
    dtype, code = getattr(torch, name), c_int32(DTYPES[name])

    def normal(*shape: int) -> tuple[c_void_p, torch.Tensor]:
        return tn.randn(*ints(*shape), None, code, None), torch.randn(shape, dtype=dtype)

    (a, x), (b, y), (bias, row) = normal(SIDE, SIDE), normal(SIDE, SIDE), normal(SIDE)
    narrow, thin = normal(SIDE * SIDE // 64, 64)
    (middle, medium), (square, matrix) = normal(16384, 512), normal(2048, 2048)
    (flat, line), (table, rows) = normal(SIDE * SIDE), normal(1024, SIDE)
    index = tn.randint(0, 1024, *ints(SIDE), None, c_int32(DTYPES["int64"]), None)
    positions = torch.randint(1024, (SIDE,))
    last, outputs = ctypes.byref(c_int64(1)), [ctypes.byref(c_void_p()) for _ in range(2)]

    yield "add", lambda: tn.add(a, b, None), lambda: x + y
    yield "add a row", lambda: tn.add(a, bias, None), lambda: x + row
    yield "gelu", lambda: tn.gelu(a, 0), lambda: torch.nn.functional.gelu(x)
    yield (
        "transposed copy",
        lambda: tn.contiguous(tn.transpose(a, 0, 1), CONTIGUOUS_FORMAT),
        lambda: x.t().contiguous(),
    )
    yield "sum", lambda: tn.sum(a, None, -1, 0, 0), x.sum
    yield "sum each row", lambda: tn.sum(a, *ints(1), 0, 0), lambda: x.sum(1)
    yield "sum rows of 64", lambda: tn.sum(narrow, *ints(1), 0, 0), lambda: thin.sum(1)
    yield "sum each column", lambda: tn.sum(a, *ints(0), 0, 0), lambda: x.sum(0)
    yield "sum 64 columns", lambda: tn.sum(narrow, *ints(0), 0, 0), lambda: thin.sum(0)
    yield "sum 16384 x 512 down", lambda: tn.sum(middle, *ints(0), 0, 0), lambda: medium.sum(0)
    yield "argmax each row", lambda: tn.argmax(a, last, 0), lambda: x.argmax(1)
    yield "cumsum", lambda: tn.cumsum(flat, 0, 0), lambda: line.cumsum(0)
    yield "cumsum each row", lambda: tn.cumsum(a, 1, 0), lambda: x.cumsum(1)
    yield (
        "sort 2048 x 2048",
        lambda: tn.sort(square, 1, 0, 1, *outputs),
        lambda: matrix.sort(dim=1, stable=True),
    )
    yield (
        "index_select",
        lambda: tn.index_select(table, 0, index),
        lambda: rows.index_select(0, positions),
    )
    yield (
        "index_add",
        lambda: tn.index_add(table, 0, index, a, None),
        lambda: rows.index_add(0, positions, x),
    )
    yield (
        "randn",
        lambda: tn.randn(*ints(SIDE, SIDE), None, code, None),
        lambda: torch.randn(SIDE, SIDE, dtype=dtype),
    )
    yield "matmul 2048 x 2048", lambda: tn.matmul(square, square), lambda: matrix @ matrix


def microseconds(call: Call, wait: Call) -> float:
    def batch(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        wait()
        return (time.perf_counter() - start) / count

    batch(1)
    count = max(3, int(0.01 / batch(3)))
    return min(batch(count) for _ in range(BATCHES)) * 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", metavar="LIBTENON", help="the path of libtenon.so.1")
    parser.add_argument("--device", default="gpu", help="a GPU, by Tenon's name for it")
    arguments = parser.parse_args()
    tn = Tenon(arguments.library, arguments.device)
    torch.cuda.set_device(int(arguments.device.partition(":")[2] or 0))
    torch.set_default_device("cuda")

    print(f"{'operation':<22}{'dtype':<10}{'Tenon us':>10}{'PyTorch us':>12}{'speed-up':>10}")
    for dtype in ("float32", "bfloat16"):
        tn.scope_open()
        for name, ours, theirs in pairs(tn, dtype):
            our_time = microseconds(functools.partial(tn.run, ours), tn.wait)
            their_time = microseconds(theirs, torch.cuda.synchronize)
            ratio = their_time / our_time
            print(f"{name:<22}{dtype:<10}{our_time:>10.1f}{their_time:>12.1f}{ratio:>9.2f}x")
        tn.scope_close()


if __name__ == "__main__":
    main()
