"""Running the built programs in a folder of their own, and making files without Tenon."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from .reader import CHUNK, MAGIC, aligned, checksum

HERE = Path(__file__).resolve().parent
PROGRAMS = Path(os.environ["TENON_PROGRAMS"])
SCHEMA = HERE.parents[1] / "schemas" / "checkpoint.fbs"

Json = dict[str, Any]


def value(kind: str, **fields: Any) -> Json:
    return {"content_type": kind, "content": fields}


def dict_value(*entries: tuple[str | int, Json]) -> Json:
    keyed = [{"name" if isinstance(key, str) else "number": key, "value": v} for key, v in entries]
    return value("Dict", entries=keyed)


def padded(data: bytes) -> bytes:
    return data.ljust(aligned(len(data)), b"\0")


def storage_record(data: bytes) -> Json:
    sums = [checksum(data[start : start + CHUNK]) for start in range(0, len(data), CHUNK)]
    return {"offset": 0, "length": len(data), "checksums": sums}


def framed(tree: bytes, data: bytes = b"", version: int = 1) -> bytes:
    body = padded(tree) + padded(data)
    header = MAGIC + struct.pack("<QQQQ16x", version, len(tree), 64 + len(body), checksum(tree))
    return header + struct.pack("<Q", checksum(header)) + body


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, name: str, *arguments: str | Path, status: int = 0) -> str:
        """Checks the exit status, and returns the output or, after a failure, the message."""
        command = [PROGRAMS / name, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(done.stdout if status else done.stderr, "")
        return done.stderr if status else done.stdout

    def tenon(self, *arguments: str | Path, status: int = 0) -> str:
        return self.run_program("tenon", *arguments, status=status)

    def encode(self, schema: Path = SCHEMA, **fields: Any) -> bytes:
        """A tree, built by flatc. A surrogate in a string stands for a byte that is not UTF-8."""
        tree = {"version": 1, "root": {}, "tensors": [], "storages": [], **fields}
        text = json.dumps(tree, ensure_ascii=False).encode(errors="surrogateescape")
        (self.folder / "tree.json").write_bytes(text)
        command = [os.environ["FLATC"], "--binary", "--allow-non-utf8", str(schema), "tree.json"]
        subprocess.run(command, cwd=self.folder, check=True)
        return (self.folder / "tree.bin").read_bytes()

    def write(self, data: bytes) -> Path:
        path = self.folder / "made.tenon"
        path.write_bytes(data)
        return path
