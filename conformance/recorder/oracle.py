"""Finds the PyTorch function for an op in the table, and calls it with the table's arguments."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import torch

from .table import Entry

Function = Callable[..., Any]

_NAMESPACES = (torch.nn.functional, torch, torch.Tensor, torch.special, torch.linalg)
_WRONG_SIGNATURE = re.compile(
    r"invalid combination of arguments|unexpected keyword|missing \d+ required|multiple values"
    r"|takes .*argument|argument .*must be |descriptor '|needs an argument"
)


class RefusedError(Exception):
    """PyTorch understood the call and rejected its values, shapes or dtypes."""


def named(name: str) -> list[Function]:
    found = [getattr(space, name, None) for space in _NAMESPACES]
    module, _, rest = name.partition("_")
    if module in ("special", "linalg"):
        found.append(getattr(getattr(torch, module), rest, None))
    return [function for function in found if callable(function)]


def find(entry: Entry) -> list[Function]:
    """The functions of the op's name, or of that name less an overload's suffix."""
    words = entry.name.rstrip("_").split("_")
    for count in range(len(words), 0, -1):
        if functions := named("_".join(words[:count]) + ("_" if entry.in_place else "")):
            return functions
    return []


def in_place_form(plain: Entry, functions: list[Function]) -> Function:
    """The table's meaning of `name_`, for where PyTorch has no function of that name."""

    def compute_and_copy(**arguments: Any) -> None:
        target = arguments[plain.names[0]]
        result = call(plain, functions, arguments | {plain.names[0]: target.clone()})
        if result.shape != target.shape or not torch.can_cast(result.dtype, target.dtype):
            raise RuntimeError("the result does not fit the first argument")
        target.copy_(result)

    return compute_and_copy


def call(entry: Entry, functions: list[Function], arguments: dict[str, Any]) -> Any:
    """Uses the first function and spelling that PyTorch's argument parser accepts."""
    complaints: list[str] = []
    for given in _operand_forms(entry, arguments):
        for positional, keywords in _spellings(entry, given):
            for function in functions:
                try:
                    return function(*positional, **keywords)
                except (RuntimeError, ValueError, IndexError, TypeError, AssertionError) as error:
                    if not _is_about_signature(error):
                        raise RefusedError(str(error)) from error
                    complaints.append(str(error))
    raise LookupError(
        f"no PyTorch function takes the arguments of {entry.name}; name one, as in "
        f'ops("{entry.name}", function).\n' + "\n".join(dict.fromkeys(complaints))
    )


def _is_about_signature(error: Exception) -> bool:
    if isinstance(error, TypeError):
        return bool(_WRONG_SIGNATURE.search(str(error)))
    return "Declaration: aten::" in str(error)


def _spellings(entry: Entry, given: dict[str, Any]) -> Iterator[tuple[list[Any], dict[str, Any]]]:
    """All by keyword first, since a name cannot reach the wrong parameter; then by position."""
    positional: list[Any] = []
    keywords = dict(given)
    yield positional, keywords
    for parameter in entry.parameters:
        if not keywords:
            return
        positional.append(keywords.pop(parameter.name, parameter.default))
        yield positional, keywords


def _operand_forms(entry: Entry, given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """An Operand may be a number. If PyTorch wants a tensor, it gets one that promotes alike."""
    yield given
    operands = {p.name: given.get(p.name) for p in entry.parameters if p.type == "Operand"}
    partner = next((v for v in (*operands.values(), *given.values()) if torch.is_tensor(v)), False)
    yield given | {
        name: torch.tensor(value, dtype=torch.result_type(partner, value))
        for name, value in operands.items()
        if isinstance(value, int | float)
    }
