"""Runs PyTorch's OpInfo samples through tenon-conformance, and counts the operators that pass."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..recorder.table import ROOT
from .binding import NO_SUCH_OP, Binder
from .cache import Cache
from .page import page
from .sample import InexpressibleError

SHOWN = 3  # failures of each operator


@dataclass(frozen=True)
class Failure:
    id: str
    message: str
    ran: bool


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m conformance.opinfo", description=__doc__)
    add = parser.add_argument
    add("operators", nargs="*", help="OpInfo's names, such as nn.functional.relu; all must pass")
    add("--device", default="cpu")
    add("--build", type=Path, default=ROOT / "build", help="holds bin/tenon-conformance")
    add("--cache", type=Path, help="where PyTorch's results are kept; BUILD/opinfo by default")
    add("--page", type=Path, help="write the list of the operators that do not pass")
    add("--at-least", type=int, default=1, metavar="N", help="fail if fewer operators pass")
    options = parser.parse_args()
    if options.page and options.operators:
        parser.error("--page lists every operator, so it takes no names")
    return options


def write_cases(
    operators: list[str], cache: Cache, path: Path, failures: dict[str, list[Failure]]
) -> list[str]:
    """Returns the ids written, and adds the samples that no case can express to `failures`."""
    binder = Binder(cache.operator_names())
    ids = []
    with path.open("w") as file:
        for operator in operators:
            samples = cache.samples_of(operator) if binder.knows(operator) else None
            if not samples:
                reason = NO_SUCH_OP if samples is None else "OpInfo has no sample of these dtypes"
                failures[operator].append(Failure(operator, reason, ran=False))
            for sample in samples or ():
                try:
                    print(json.dumps(binder.case(operator, sample), allow_nan=False), file=file)
                    ids.append(sample.id)
                except InexpressibleError as error:
                    failures[operator].append(Failure(sample.id, str(error), ran=False))
    return ids


def run_cases(runner: Path, device: str, cases: Path, ids: list[str]) -> list[Failure]:
    report = cases.with_name("report.json")
    report.unlink(missing_ok=True)
    command = [str(runner), "--device", device, "--cases", str(cases), "--json", str(report)]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    if not report.exists():
        sys.exit(f"{runner} wrote no report:\n{process.stdout}{process.stderr}")
    results = {result["id"]: result for result in json.loads(report.read_text())["results"]}
    absent = {"outcome": "failed", "message": "the runner did not report it"}
    outcomes = {case_id: results.get(case_id, absent) for case_id in ids}
    return [
        Failure(case_id, result.get("message", ""), ran=True)
        for case_id, result in outcomes.items()
        if result["outcome"] != "passed"
    ]


def reason(failures: list[Failure]) -> str | None:
    if not failures:
        return None
    return next(
        (failure.message for failure in failures if not failure.ran),
        "Some results are outside the tolerance, or refused",
    )


def main() -> int:
    options = parse_arguments()
    runner = options.build / "bin" / "tenon-conformance"
    if not runner.exists():
        sys.exit(f"{runner} is missing: build it first")
    cases = options.build / "opinfo" / "cases.jsonl"
    cases.parent.mkdir(exist_ok=True)
    cache = Cache(options.cache or cases.parent)
    operators = list(dict.fromkeys(options.operators)) or cache.operator_names()
    if unknown := set(operators) - set(cache.operator_names()):
        sys.exit(f"OpInfo has no operator named {', '.join(sorted(unknown))}")

    failures: dict[str, list[Failure]] = defaultdict(list)
    if ids := write_cases(operators, cache, cases, failures):
        for failure in run_cases(runner, options.device, cases, ids):
            failures[failure.id.partition("/")[0]].append(failure)

    for operator in operators:
        shown = [f for f in failures[operator] if options.operators or f.id != operator]
        if shown:
            print(f"{operator}: {len(shown)} failed")
        for failure in sorted(shown, key=lambda failure: not failure.ran)[:SHOWN]:
            print(f"  {failure.id}: {failure.message}".replace("\n", "\n    "))
    reasons = {operator: reason(failures[operator]) for operator in operators}
    if options.page:
        options.page.write_text(page(reasons, options.device))
    passed = sum(why is None for why in reasons.values())
    print(f"{len(ids)} cases ran, from {cases}\n{passed} operators pass")
    return 0 if passed >= max(options.at_least, len(set(options.operators))) else 1


sys.exit(main())
