"""Python's subscript as the numbers and tensors that `getitem` and `setitem_` take."""

from collections.abc import Sequence
from typing import Any

_INDEX, _SLICE, _NEW_DIM, _ELLIPSIS, _TENSOR = range(1, 6)


def encode(items: Sequence[Any]) -> tuple[list[int], list[Any]]:
    numbers: list[int] = []
    tensors: list[Any] = []
    for item in items:
        if isinstance(item, int):
            numbers += [_INDEX, item, 0, 0]
        elif isinstance(item, slice):
            stop = 2**63 - 1 if item.stop is None else item.stop
            numbers += [_SLICE, item.start or 0, stop, 1 if item.step is None else item.step]
        elif item is None or item is ...:
            numbers += [_NEW_DIM if item is None else _ELLIPSIS, 0, 0, 0]
        else:
            numbers += [_TENSOR, len(tensors), 0, 0]
            tensors.append(item)
    return numbers, tensors


def decode(numbers: Sequence[int], tensors: Sequence[Any]) -> tuple[Any, ...]:
    def item(kind: int, first: int, second: int, third: int) -> Any:
        if kind == _TENSOR:
            return tensors[first]
        part = slice(first, second, third)
        return {_INDEX: first, _SLICE: part, _NEW_DIM: None, _ELLIPSIS: ...}[kind]

    return tuple(item(*numbers[i : i + 4]) for i in range(0, len(numbers), 4))
