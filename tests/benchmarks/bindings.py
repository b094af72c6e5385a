"""Times `tiny` and `gpt` in C and through each binding, and prints each one's time over C's.

Each round runs all four programs, and starts with another. The table gives the median and the range
of the ratios within a round.
"""

import argparse
import statistics
import sys
from pathlib import Path

from .compare import Times, positive, step_times

LANGUAGES = ["c", "rust", "go", "julia"]
WORKLOADS = ["tiny", "gpt"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of tenon-bench")
    parser.add_argument("--rounds", type=positive, default=8)
    arguments = parser.parse_args()

    times: dict[str, list[Times]] = {language: [] for language in LANGUAGES}
    for number in range(arguments.rounds):
        print(f"round {number + 1} of {arguments.rounds}", file=sys.stderr)
        first = number % len(LANGUAGES)
        for language in LANGUAGES[first:] + LANGUAGES[:first]:
            program = "tenon-bench" if language == "c" else f"tenon-bench-{language}"
            times[language].append(step_times([str(arguments.programs / program), *WORKLOADS]))
    print(f"{'workload':<10}{'language':<10}{'ms':>10}{'over C':>9}  range")
    for name in WORKLOADS:
        for language, rounds in times.items():
            ratios = [ours[name] / c[name] for ours, c in zip(rounds, times["c"], strict=True)]
            print(
                f"{name:<10}{language:<10}{statistics.median(each[name] for each in rounds):>10.4g}"
                f"{statistics.median(ratios):>9.3f}  {min(ratios):.2f} to {max(ratios):.2f}"
            )


if __name__ == "__main__":
    main()
