"""Times Tenon and PyTorch eager in turn on the same threads, and prints how much faster Tenon is.

Each round runs both, and who goes first alternates. A speed-up is PyTorch's step time over Tenon's
within one round; the table gives the median and the range of those. Run it with a Python that has
PyTorch.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent

Times = dict[str, float]  # milliseconds a step, by workload


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def step_times(command: list[str]) -> Times:
    try:
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"compare.py: {error}")
    return {line["workload"]: line["step_ms"] for line in map(json.loads, output.splitlines())}


def print_table(tenon: list[Times], pytorch: list[Times]) -> None:
    print(f"{'workload':<10}{'Tenon ms':>12}{'PyTorch ms':>12}{'speed-up':>10}  range")
    for name in tenon[0]:
        ours, theirs = ([times[name] for times in rounds] for rounds in (tenon, pytorch))
        ratios = [their_ms / our_ms for our_ms, their_ms in zip(ours, theirs, strict=True)]
        print(
            f"{name:<10}{statistics.median(ours):>12.4g}{statistics.median(theirs):>12.4g}"
            f"{statistics.median(ratios):>9.2f}x  {min(ratios):.2f} to {max(ratios):.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", metavar="TENON_BENCH", help="the path of tenon-bench")
    parser.add_argument("names", nargs="*", metavar="NAME", help="workloads (default: all)")
    parser.add_argument("--device", default="cpu", help="cpu, or a GPU by Tenon's name for it")
    parser.add_argument("--bf16", action="store_true", help="use autocast to bfloat16")
    parser.add_argument("--rounds", type=positive, default=5)
    parser.add_argument("--threads", type=positive, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_intermixed_args()

    shared = ["--device", arguments.device, "--threads", str(arguments.threads), *arguments.names]
    shared += ["--bf16"] if arguments.bf16 else []
    tenon: list[Times] = []
    pytorch: list[Times] = []
    sides = [
        (tenon, [arguments.bench, *shared]),
        (pytorch, [sys.executable, str(HERE / "workloads.py"), *shared]),
    ]
    for number in range(1, arguments.rounds + 1):
        print(f"round {number} of {arguments.rounds}", file=sys.stderr)
        for results, command in sides:
            results.append(step_times(command))
        sides.reverse()
    print(f"device: {arguments.device}, threads: {arguments.threads}, rounds: {arguments.rounds}")
    print_table(tenon, pytorch)


if __name__ == "__main__":
    main()
