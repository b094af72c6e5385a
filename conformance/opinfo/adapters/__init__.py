"""How OpInfo's operators map to the table where their names or arguments differ.

Each module here has `ADAPTERS`, from an operator's name to one of:
- the name of an op, or a tuple of names to try in order;
- a function that takes a sample's arguments and returns a `call`.

An adapter renames, reorders or chooses an overload. It never computes.
A module may also have `REASONS`, which tell the manual why an operator does not pass.
Its keys may be globs.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Call:
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


Adapter = str | tuple[str, ...] | Callable[..., Call]


def call(name: str, /, *args: Any, **kwargs: Any) -> Call:
    """The op of this name, or the first of its overloads that takes these arguments."""
    return Call(name, args, kwargs)


def collect(table: str) -> dict[str, Any]:
    """The union of every module's `ADAPTERS` or `REASONS`."""
    merged: dict[str, Any] = {}
    for module in pkgutil.iter_modules(__path__):
        entries = getattr(importlib.import_module(f"{__name__}.{module.name}"), table, {})
        if repeated := merged.keys() & entries.keys():
            raise ValueError(f"{table} of {module.name} repeats {', '.join(sorted(repeated))}")
        merged |= entries
    return merged
