"""Writes conformance/cases/FAMILY.jsonl for the families named, or for all."""

import argparse
import importlib
import os
import pkgutil
import sys
import warnings

from . import families
from .table import ROOT, load_table

# PyTorch reads these as it loads. They keep the machine's instruction set out of the last digits.
os.environ.update(ATEN_CPU_CAPABILITY="default", MKL_CBWR="COMPATIBLE")

import torch

from . import autocast
from .suite import Suite

CASES = ROOT / "conformance" / "cases"
SIZE_LIMIT = 10_000_000


def record(family: str) -> None:
    table = load_table()
    suite = Suite(table)
    importlib.import_module(f"{families.__name__}.{family}").samples(suite)
    missing = [name for name, op in table.items() if op.family == family and name not in suite.seen]
    if missing:
        sys.exit(f"{family}: no case runs {', '.join(missing)}")
    if wrong := [line for op in suite.samples.values() for line in autocast.disagreements(op)]:
        sys.exit("\n".join(wrong))
    text = "".join(f"{line}\n" for line in suite.lines.values())
    (CASES / f"{family}.jsonl").write_text(text)
    each = len(text) / len(suite.seen) / 1000
    print(f"{family}: {len(suite.lines)} cases, {len(text) // 1000} KB, {each:.1f} KB an op")


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(families.__path__)]
    parser = argparse.ArgumentParser(prog="python -m conformance.recorder", description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(known))
    chosen = parser.parse_args().families or known
    if unknown := set(chosen) - set(known):
        parser.error(f"no module in conformance/recorder/families is named {min(unknown)}")

    warnings.simplefilter("ignore")  # samples provoke PyTorch on purpose
    torch.set_num_threads(1)
    torch.backends.mkldnn.enabled = False
    for family in chosen:
        record(family)
    size = sum(path.stat().st_size for path in CASES.glob("*.jsonl"))
    if size > SIZE_LIMIT:
        sys.exit(f"the cases take {size} bytes, and the limit is {SIZE_LIMIT}")


main()
