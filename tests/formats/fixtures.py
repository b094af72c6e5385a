"""Makes the files in fixtures/ with PyTorch, numpy and safetensors.

Run it from the repository's root as `python -m tests.formats.fixtures`. For each file that Tenon
should read, expected.txt says what its own library reads from it.
"""

import argparse
import json
import shutil
import sys
import warnings
import zipfile
from collections import Counter, OrderedDict, defaultdict, deque
from pathlib import Path, PurePosixPath
from typing import Any
from unittest import mock

import numpy as np
import safetensors.torch
import torch
from torch import nn
from torch.torch_version import TorchVersion

FOLDER = Path(__file__).parent / "fixtures"
DTYPES = "float32 float64 float16 bfloat16 int64 int32 int16 int8 uint8 bool".split()  # noqa: SIM905


def describe(value: Any) -> str:
    """A tree as one line, in the terms of docs/file-formats.md. tests/unit has its twin."""
    match value:
        case None | bool():
            return str(value)
        case int():
            return str(value) if -(2**63) <= value < 2**63 else f"'{value}'"
        case float():
            return f"{value:.17g}f"
        case str() | PurePosixPath() | torch.device() | torch.dtype():
            return f"'{value}'"
        case bytes() | bytearray():
            return f"x{value.hex()}"
        case np.generic():
            return describe(value.item())
        case np.ndarray() if value.dtype.kind == "u" and value.itemsize in (2, 4):
            return describe(value.astype(f"i{2 * value.itemsize}"))
        case np.ndarray():
            return describe(torch.tensor(value.astype(value.dtype.newbyteorder("="))))
        case torch.Tensor():
            dtype = str(value.dtype).removeprefix("torch.")
            elements = " ".join(f"{x:.17g}" for x in value.detach().double().flatten().tolist())
            return f"{dtype}{list(value.shape)}({elements})"
        case argparse.Namespace():
            return describe(vars(value))
        case dict():
            return "{" + ", ".join(f"{describe(k)}: {describe(v)}" for k, v in value.items()) + "}"
        case _:
            return "[" + ", ".join(map(describe, value)) + "]"


def of_every_dtype() -> dict[str, torch.Tensor]:
    numbers = torch.tensor([[0, 1.5, -2.25], [100, -128, 0.1]], dtype=torch.float64)
    tensors = {name: numbers.abs() if name == "uint8" else numbers for name in DTYPES}
    return {name: tensor.to(getattr(torch, name)) for name, tensor in tensors.items()} | {
        "scalar": torch.tensor(7.5),
        "empty": torch.zeros(2, 0, 3),
    }


def views() -> dict[str, torch.Tensor]:
    base = torch.arange(12.0).view(3, 4)
    return {
        "base": base,
        "tied": base.detach(),
        "transposed": base.t(),
        "corner": base[1:, 2:],
        "expanded": base[2, :2].expand(3, 2),
    }


def plain_values() -> dict[str, Any]:
    shared = [1, 2]
    labelled = nn.Parameter(torch.ones(2))
    labelled.note = "an attribute"
    annotated = torch.ones(1)
    annotated.note = "an attribute"
    return {
        "numbers": [0, 255, 65535, -1, 2**31, -(2**40), 2**63 - 1, -(2**63), 0.1, float("inf")],
        "long": [2**64 - 1, -(2**100)],
        "others": (None, True, False, "", "naïve ☃", b"", b"\x00\xff", bytearray(b"ab")),
        "tuples": ((), (1,), (1, 2), (1, 2, 3), (1, 2, 3, 4)),
        "sets": [set(), {3}, frozenset({4}), deque([5, 6], maxlen=4)],
        "dicts": [{}, {1: "one", "1": "text"}, OrderedDict(b=1, a=2), defaultdict(list, a=[1])],
        "counter": Counter([30, 80, 80]),
        "shared": [shared, shared],
        "torch": [torch.Size([2, 3]), torch.bfloat16, torch.device("cpu"), torch.device("cuda:1")],
        "parameters": [nn.Parameter(torch.ones(2)), labelled, annotated, nn.Buffer(torch.ones(1))],
        "numpy": [np.float64(0.1), np.float32(0.5), np.float16(2), np.int64(-3), np.uint32(2**31)],
        "flag": np.bool_(True),
        "arrays": [np.arange(6.0).reshape(2, 3).T, np.arange(3, dtype=">i2"), np.zeros((0, 2))],
        "args": argparse.Namespace(lr=0.1, data=PurePosixPath("/data/set")),
        "module": nn.BatchNorm1d(1).state_dict(),
    }


def provenance() -> dict[str, Any]:
    """What training scripts keep beside a model."""
    name, key, *rest = np.random.RandomState(0).get_state()
    return {
        "version": TorchVersion("2.1.0+cu121"),
        "generator": (name, np.asarray(key)[:8], *rest),
        "tokens": np.array([[1, 65535, 256], [2, 3, 32768]], ">u2").T,
    }


def repack(source: str, target: str, compression: int, zip64: bool) -> None:
    """With its limits at zero, zipfile writes the records of an archive of over 4 GiB."""
    limit = 0 if zip64 else zipfile.ZIP64_LIMIT
    with (
        zipfile.ZipFile(FOLDER / source) as old,
        mock.patch("zipfile.ZIP64_LIMIT", limit),
        zipfile.ZipFile(FOLDER / target, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), compression)


def torch_files() -> dict[str, Any]:
    for protocol in 2, 3, 4, 5:
        torch.save(plain_values(), FOLDER / f"protocol{protocol}.pt", pickle_protocol=protocol)
    torch.save(of_every_dtype(), FOLDER / "dtypes.pt")
    torch.save(views(), FOLDER / "views.pt")
    torch.save(torch.arange(3), FOLDER / "tensor.pt")
    torch.save(provenance(), FOLDER / "provenance.pt")
    repack("views.pt", "zip64.pt", zipfile.ZIP_STORED, zip64=True)
    repack("views.pt", "deflated.pt", zipfile.ZIP_DEFLATED, zip64=False)
    torch.serialization.set_crc32_options(False)
    torch.save(views(), FOLDER / "no_checksums.pt")
    torch.serialization.set_crc32_options(True)

    # A GPU and a big-endian machine each leave one mark on a file, which is imitated here.
    with mock.patch("torch.serialization.location_tag", return_value="cuda:3"):
        torch.save(views(), FOLDER / "gpu.pt")
    swapped = of_every_dtype()
    for tensor in swapped.values():
        tensor.untyped_storage().byteswap(tensor.dtype)
    with mock.patch.object(sys, "byteorder", "big"):
        torch.save(swapped, FOLDER / "big_endian.pt")
    return {p.name: torch.load(p, "cpu", weights_only=False) for p in FOLDER.glob("*.pt")}


def training_run() -> None:
    """Saves a run after 5 steps, with the batch, and the losses of the 10 steps that follow."""
    torch.manual_seed(0)
    x, y = torch.randn(16, 4), torch.randn(16, 2)
    model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 2))
    optimizer = torch.optim.AdamW(model.parameters(), 0.03, (0.8, 0.95), weight_decay=0.1)
    scheduler = torch.optim.lr_scheduler.MultiStepLR(optimizer, [3, 8], 0.5)
    losses = []
    for step in range(15):
        if step == 5:
            parts = {"model": model, "optimizer": optimizer, "scheduler": scheduler}
            run = {name: part.state_dict() for name, part in parts.items()}
            torch.save(run | {"step": step, "x": x, "y": y}, FOLDER / "run.pt")
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(model(x), y)
        loss.backward()
        optimizer.step()
        scheduler.step()
        losses.append(loss.item())
    np.save(FOLDER / "run_losses.npy", losses[5:])


def safetensors_files() -> dict[str, Any]:
    tensors = of_every_dtype()
    safetensors.torch.save_file(tensors, FOLDER / "dtypes.safetensors", {"format": "pt"})

    tied = nn.Sequential(nn.Embedding(3, 2), nn.Linear(2, 3, bias=False))
    tied[1].weight = tied[0].weight = nn.Parameter(torch.arange(6.0).view(3, 2))
    safetensors.torch.save_model(tied, str(FOLDER / "tied.safetensors"))

    shards = {"float32": "one.safetensors", "int8": "two.safetensors", "bool": "one.safetensors"}
    for shard in set(shards.values()):
        part = {key: tensors[key] for key in shards if shards[key] == shard}
        safetensors.torch.save_file(part, FOLDER / shard)
    index = {"metadata": {"total_size": 36}, "weight_map": shards}
    (FOLDER / "model.safetensors.index.json").write_text(json.dumps(index, indent=2) + "\n")

    with safetensors.safe_open(FOLDER / "dtypes.safetensors", "pt") as file:
        in_order = {key: file.get_tensor(key) for key in file.offset_keys()}
    return {
        "dtypes.safetensors": in_order,
        "tied.safetensors": tied.state_dict(),
        "model.safetensors.index.json": {key: tensors[key] for key in shards},
    }


def npy_files() -> dict[str, Any]:
    grid = np.arange(24).reshape(2, 3, 4) - 5
    arrays = {
        "version1": (grid.astype("<f4"), 1),
        "version2": (grid.astype("<f2"), 2),
        "version3": (grid.astype("i1"), 3),
        "big_endian": (grid.astype(">i4"), 1),
        "fortran": (np.asfortranarray(grid.astype(">f8")), 1),
        "scalar": (np.array(3), 1),
        "empty": (np.zeros((0, 2), "u1"), 1),
        "bool": (grid[0, 1] > 0, 1),
    }
    for name, (array, version) in arrays.items():
        with open(FOLDER / f"{name}.npy", "wb") as file:
            np.lib.format.write_array(file, array, (version, 0))
    return {f"{name}.npy": np.load(FOLDER / f"{name}.npy") for name in arrays}


def refused_files() -> None:
    folder = FOLDER / "refused"
    folder.mkdir()
    one = torch.ones(1)
    torch.save(one, folder / "legacy.pt", _use_new_zipfile_serialization=False)
    torch.save(nn.ReLU(), folder / "module.pt")
    torch.save({"z": one.to(torch.complex64)}, folder / "complex.pt")
    torch.save({"q": one.to(torch.float8_e4m3fn)}, folder / "float8.pt")
    torch.save({"rng": np.ones(1, "u8")}, folder / "uint64.pt")
    torch.save(one.to_sparse(), folder / "sparse.pt")
    torch.save({(1, 2): 3}, folder / "tuple_key.pt")
    with warnings.catch_warnings(action="ignore"):  # TorchScript is deprecated, but its files live
        torch.jit.save(torch.jit.script(nn.Identity()), folder / "script.pt")
    safetensors.torch.save_file({"q": one.to(torch.float8_e4m3fn)}, folder / "float8.safetensors")
    np.save(folder / "uint16.npy", np.ones(1, "u2"))
    np.save(folder / "object.npy", np.array([None]))
    np.save(folder / "structured.npy", np.zeros(1, [("a", "f4")]))
    np.savez(folder / "arrays.npz", a=np.ones(1))


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    contents = torch_files() | safetensors_files() | npy_files()
    training_run()
    contents["run.pt"] = torch.load(FOLDER / "run.pt")
    refused_files()
    lines = [f"{name} {describe(contents[name])}\n" for name in sorted(contents)]
    (FOLDER / "expected.txt").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
