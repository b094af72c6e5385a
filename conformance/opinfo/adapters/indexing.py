from typing import Any

from ...recorder.subscript import encode
from ..sample import Tensor
from . import Adapter, Call, call


def _with_tensors(item: Any) -> Any:
    """Python reads a list in a subscript as a tensor."""
    if not isinstance(item, list):
        return item
    shape, data = [len(item)], item
    while data and isinstance(data[0], list):
        shape.append(len(data[0]))
        data = [value for row in data for value in row]
    dtype = "bool" if data and isinstance(data[0], bool) else "int64"
    return Tensor({"dtype": dtype, "shape": shape, "data": data})


def _getitem(input: Tensor, subscript: Any) -> Call:
    """Tuples arrive as lists too. OpInfo's only sequence of plain integers is a real list."""
    is_tuple = isinstance(subscript, list) and not all(isinstance(i, int) for i in subscript)
    items = subscript if is_tuple else [subscript]
    return call("getitem", input, *encode([_with_tensors(item) for item in items]))


def _nonzero(input: Tensor, as_tuple: bool = False) -> Call:
    return call("nonzero_as_tuple" if as_tuple else "nonzero", input)


def _scatter(*args: Any, reduce: str | None = None) -> Call:
    """The deprecated `reduce` is scatter_reduce."""
    if reduce is None:
        return call("scatter", *args)
    return call("scatter_reduce", *args, {"add": "sum", "multiply": "prod"}[reduce])


ADAPTERS: dict[str, Adapter] = {"__getitem__": _getitem, "nonzero": _nonzero, "scatter": _scatter}
