"""Times `tiny` and `gpt` in C and through each binding, and prints each one's time over C's.

The four programs run at once but work in turn, a tenth of a second each, in a shuffled order. A
machine's speed drifts by far more than a binding costs, and so only turns this close compare.
"""

import argparse
import random
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from .compare import positive

PROGRAMS = {
    "c": ["tenon-bench", "--turns"],
    **{language: [f"tenon-bench-{language}"] for language in ("rust", "go", "julia")},
}
STEPS_IN_A_TURN = {"tiny": 1000, "gpt": 1}
WARM_UP_ROUNDS = 3


def step_seconds(program: subprocess.Popen[str], steps: int) -> float:
    assert program.stdin and program.stdout
    time.sleep(0.002)  # the last program's threads spin for a moment before they sleep
    print(steps, file=program.stdin, flush=True)
    answer = program.stdout.readline()
    return float(answer) / steps if answer else sys.exit(f"{program.args!r} has stopped")


def time_workload(folder: Path, name: str, rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {language: [] for language in PROGRAMS}
    with ExitStack() as stack:
        running = {}
        for language, (program, *flags) in PROGRAMS.items():
            command = [str(folder / program), *flags, name]
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
            running[language] = stack.enter_context(process)
        for _ in range(WARM_UP_ROUNDS + rounds):
            for language in random.sample([*running], len(running)):
                times[language].append(step_seconds(running[language], STEPS_IN_A_TURN[name]))
    return {language: each[WARM_UP_ROUNDS:] for language, each in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of tenon-bench")
    parser.add_argument("--rounds", type=positive, default=150)
    arguments = parser.parse_args()

    print(f"{'workload':<10}{'language':<10}{'ms':>10}{'over C':>9}  middle half of the rounds")
    for name in STEPS_IN_A_TURN:
        times = time_workload(arguments.programs, name, max(arguments.rounds, 2))
        for language, each in times.items():
            ratios = [ours / c for ours, c in zip(each, times["c"], strict=True)]
            low, middle, high = statistics.quantiles(ratios)
            print(
                f"{name:<10}{language:<10}{1e3 * statistics.median(each):>10.4g}"
                f"{middle:>9.3f}  {low:.2f} to {high:.2f}"
            )


if __name__ == "__main__":
    main()
