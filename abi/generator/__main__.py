"""Writes the generated files: `python -m abi.generator [--check]`, from the repository's root."""

import argparse
import sys
from pathlib import Path

from .kernel_files import kernel_files
from .kernel_table import read_kernel_table
from .table import TableError

ROOT = Path(__file__).resolve().parents[2]


def generate() -> dict[str, str]:
    """The text of every generated file, by its path from the root."""
    return kernel_files(read_kernel_table(ROOT / "abi/kernels"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only report files that are stale")
    check = parser.parse_args().check
    try:
        files = generate()
    except TableError as error:
        print(error, file=sys.stderr)
        return 2
    stale = 0
    for name, text in files.items():
        path = ROOT / name
        if path.exists() and path.read_text(encoding="utf-8") == text:
            continue
        if check:
            print(f"{name} is stale: run `make generate`", file=sys.stderr)
            stale += 1
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    return 1 if stale else 0


sys.exit(main())
