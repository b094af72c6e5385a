"""The manual's list of the operators that do not pass."""

import textwrap
from collections import defaultdict
from fnmatch import fnmatchcase

from . import adapters

_INTRODUCTION = """\
<!-- Written by `python -m conformance.opinfo --page docs/opinfo.md`. -->
# PyTorch's operator tests

PyTorch tests its operators with the samples of its OpInfo database. `make opinfo` runs them on
Tenon. An operator passes when every float32, float64 and int64 sample of every variant gives
PyTorch's results and gradients. A sample that Tenon cannot express counts as a failure.

Of PyTorch 2.13's {total} operators, {passed} pass on `{device}`. These do not.

| Why | Operators |
|---|---|
"""


def page(reasons: dict[str, str | None], device: str) -> str:
    """`reasons` has every operator, with None for those that pass."""
    stated = adapters.collect("REASONS")
    groups = defaultdict(list)
    for operator, reason in reasons.items():
        if reason is not None:
            known = (why for pattern, why in stated.items() if fnmatchcase(operator, pattern))
            groups[next(known, reason)].append(f"`{operator}`")
    passed = sum(reason is None for reason in reasons.values())
    rows = [
        f"| {textwrap.shorten(reason, 200).replace('|', '/')} | {', '.join(operators)} |\n"
        for reason, operators in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0]))
    ]
    return _INTRODUCTION.format(total=len(reasons), passed=passed, device=device) + "".join(rows)
