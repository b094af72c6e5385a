"""Groups of cases that many ops need. Each takes an op, and most take one call to vary."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from .inputs import DTYPES, INF, NAN, Input, Layout, tensor, values
from .recording import map_inputs
from .suite import Op

# Vectors hold 2 to 64 elements and loops take up to four at a time, sums restart every 512, and a
# second thread joins at 32768 or sooner. The calls that other sweeps make are below all of these.
THREADED = 33_001
LENGTHS = (64, 531, THREADED)  # for an op's first dtype
OTHER_LENGTHS = {"float64": 67, "bfloat16": 67, "int64": 67, "uint8": 259}

Domain = tuple[float | None, float | None]
ANYWHERE: Domain = (None, None)
POSITIVE: Domain = (0.25, 4)


def _vary(
    record: Callable[..., Any],
    label: str,
    change: Callable[[Input], Input],
    args: Sequence[Any],
    kwargs: dict[str, Any],
) -> Any:
    changed = {name: map_inputs(value, change) for name, value in kwargs.items()}
    return record(label, *map_inputs(args, change), **changed)


def _typed(dtype: str) -> Callable[[Input], Input]:
    return lambda recipe: recipe if recipe.dtype else recipe.to(dtype)


def each_dtype(op: Op, /, *args: Any, **kwargs: Any) -> list[str]:
    """The call in every dtype, as a result or an error. Returns the dtypes that PyTorch takes."""
    taken = [name for name in DTYPES if _vary(op.attempt, name, _typed(name), args, kwargs)]
    if not taken:
        _vary(op.case, "any-dtype", _typed("float32"), args, kwargs)  # raises PyTorch's reason
    return taken


def each_layout(op: Op, /, *args: Any, **kwargs: Any) -> None:
    """The call with its tensors column-major, with gaps and an offset, and with a stride of 0."""
    layouts: tuple[Layout, ...] = ("transposed", "sliced", "expanded")
    for layout in layouts:
        if layout == "expanded" and any(p.written for p in op.entry.parameters):
            continue
        _vary(op.case, layout, _laid_out(layout), args, kwargs)


def _laid_out(layout: Layout) -> Callable[[Input], Input]:
    # Repeating a row of listed values, indices or a mask could change what the call means.
    def change(recipe: Input) -> Input:
        chosen = recipe.data is not None or recipe.dtype in ("int64", "bool")
        return recipe if layout == "expanded" and chosen else recipe.laid_out(layout)

    return change


def each_length(
    op: Op, arguments: Callable[[int], Sequence[Any]], dtypes: Sequence[str] = ("float32",)
) -> None:
    """`arguments(n)` for lengths past each vector width and threading threshold."""
    sizes = [(dtypes[0], length) for length in LENGTHS]
    sizes += [(dtype, length) for dtype, length in OTHER_LENGTHS.items() if dtype in dtypes[1:]]
    for dtype, length in sizes:
        _vary(op.case, f"{dtype}-{length}", _typed(dtype), arguments(length), {})


def non_finite(op: Op, /, *args: Any, **kwargs: Any) -> None:
    """The call with a NaN, and with both infinities, among the values of its first tensor."""
    for label, planted in (("nan", {1: NAN}), ("infinite", {0: INF, -1: -INF})):
        first, *rest = args
        data = _items_of(first)
        for position, value in planted.items():
            data[position] = value
        op.using(gradients=False).attempt(label, replace(first, data=tuple(data)), *rest, **kwargs)


def _items_of(recipe: Input) -> list[float]:
    return list(recipe.build(math.prod(recipe.shape))[0].reshape(-1).tolist())


def standard(op: Op, /, *args: Any, **kwargs: Any) -> list[str]:
    """each_dtype and each_layout, which every op with a tensor argument needs."""
    taken = each_dtype(op, *args, **kwargs)
    typed = _typed(taken[0])
    changed = {name: map_inputs(value, typed) for name, value in kwargs.items()}
    each_layout(op, *map_inputs(args, typed), **changed)
    return taken


def elementwise(op: Op, *domains: Domain) -> list[str]:
    """What unary, binary and wider element-wise ops share, with a domain for each operand."""

    def operands(*shape: int, dtype: str | None = None) -> list[Input]:
        return [tensor(*shape, dtype=dtype, low=low, high=high) for low, high in domains]

    taken = each_dtype(op, *operands(3))
    each_length(op, operands, taken)
    each_layout(op, *operands(2, 3, dtype=taken[0]))
    op.case("empty", *operands(0, 3, dtype=taken[0]))
    op.case("no-dimensions", *operands(dtype=taken[0]))
    if op.has_in_place:
        for dtype in ("float32", "int64"):
            op.in_place.using(gradients=False).attempt(dtype, *operands(2, dtype=dtype))
        target, *others = operands(2, dtype=taken[0])
        op.in_place.refuses("overlapping", target.laid_out("expanded"), *others)
    return taken


def unary(op: Op, domain: Domain = ANYWHERE) -> None:
    """An element-wise op of one tensor. Random values come from the domain; special ones do not."""
    taken = elementwise(op, domain)
    if "float32" in taken:
        special = [NAN, INF, -INF, -0.0, 1e-30, -1e-30, 100, -100, 1e30, -1e30]
        op.using(gradients=False).case("special", values(special))
        op.case("kinks", values([-1, -0.5, 0, 0.5, 1, 2.5]))
    if "int8" in taken:
        op.case("int8-limits", values([-128, -1, 0, 127], "int8"))


def binary(op: Op, left: Domain = ANYWHERE, right: Domain = ANYWHERE) -> None:
    """An element-wise op of two tensors, which broadcast and promote."""
    taken = elementwise(op, left, right)

    def a(*shape: int, dtype: str = taken[0]) -> Input:
        return tensor(*shape, dtype=dtype, low=left[0], high=left[1])

    def b(*shape: int, dtype: str = taken[0]) -> Input:
        return tensor(*shape, dtype=dtype, low=right[0], high=right[1])

    op.case("broadcast", a(2, 1), b(3))
    op.case("broadcast-rows", a(3, 67), b(3, 1))
    op.case("layouts-differ", a(35, 67).laid_out("transposed"), b(35, 67))
    op.fails("shapes-differ", a(2), b(3))
    for first, second in (("int64", "float16"), ("float16", "bfloat16"), ("uint8", "int8")):
        op.attempt(f"{first}-with-{second}", a(2, dtype=first), b(2, dtype=second))
    op.attempt("with-no-dimensions", a(2), b(dtype="float64" if "float64" in taken else "int8"))
    if op.entry.parameters[1].type == "Operand":
        op.attempt("with-integer", a(2), 3)
        op.attempt("int32-with-float", a(2, dtype="int32"), 1.5)
    if op.entry.parameters[0].type == "Operand":
        op.attempt("number-first", 2, b(2))
    if op.has_in_place:
        op.in_place.refuses("would-grow", a(1), b(2))
    if "float32" in taken:
        pairs = itertools.product([NAN, INF, -INF, 0, -1.5], repeat=2)
        op.using(gradients=False).case("special", *map(values, zip(*pairs, strict=True)))
        op.case("ties", values([1.5, -2, 0, 0, 1]), values([1.5, -2, 0, 1, 0]))


def along_dim(op: Op, domain: Domain = ANYWHERE) -> list[str]:
    """An op of one tensor and a `dim`: a reduction, a scan, a sort or a softmax."""

    def x(*shape: int, dtype: str | None = None) -> Input:
        return tensor(*shape, dtype=dtype, low=domain[0], high=domain[1])

    inner, outer = op.given(dim=-1), op.given(dim=0)
    taken = each_dtype(inner, x(2, 2))
    each_layout(outer, x(3, 2, dtype=taken[0]))
    each_length(inner, lambda length: [x(length)], taken)
    outer.case("columns", x(5, 67, dtype=taken[0]))
    op.case("threaded-middle", x(7, 67, 71, dtype=taken[0]), dim=1)
    if "keepdim" in op.entry.names:
        op.case("keepdim", x(2, 2, 2, dtype=taken[0]), dim=1, keepdim=True)
    outer.attempt("empty-dim", x(0, 2, dtype=taken[0]))
    inner.attempt("empty-batch", x(0, 2, dtype=taken[0]))
    inner.attempt("no-dimensions", x(dtype=taken[0]))
    op.fails("dim-out-of-range", x(2, dtype=taken[0]), dim=1)
    if "float32" in taken:
        special = [[1, NAN, 2], [INF, 1, INF], [-INF, 1, INF], [-INF, -INF, -INF]]
        inner.using(gradients=False).case("special", values(special))
        inner.case("ties", values([[2, 2, 1], [0, 3, 0]]))
    return taken
