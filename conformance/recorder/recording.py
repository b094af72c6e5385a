"""Runs one sample through PyTorch, forward and backward, and writes it down as a case."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from . import encoding, oracle
from .encoding import Json
from .inputs import Input
from .table import Entry

_HALVES = (torch.float16, torch.bfloat16)
_TORCH_CONSTANTS = ("tn_dtype", "tn_memory_format")


@dataclass(frozen=True)
class Options:
    gradients: bool = True  # of each floating input that PyTorch differentiates
    learned: tuple[str, ...] = ()  # `Tensor!` arguments that take a gradient all the same
    round_once: bool = True  # half inputs expect the float32 result, rounded
    values: bool = True  # False checks only dtypes and shapes
    strides: bool = False  # checks the outputs' strides, as is always done for views
    seed: int | None = None  # seeds the context first
    rtol: float | None = None
    atol: float | None = None


@dataclass
class _Run:
    """One call of PyTorch."""

    arguments: dict[str, Any]
    leaves: dict[tuple[str, int], torch.Tensor]  # by argument and position in its list
    outputs: list[Any]


def map_inputs(value: Any, change: Callable[[Input], Any]) -> Any:
    """An argument with `change` applied to the recipe that it is, or to those that it lists."""
    if isinstance(value, list | tuple):
        return [map_inputs(item, change) for item in value]
    return change(value) if isinstance(value, Input) else value


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


class Recording:
    def __init__(
        self,
        case_id: str,
        entry: Entry,
        functions: list[oracle.Function],
        arguments: dict[str, Any],
        options: Options,
    ) -> None:
        self.id = case_id
        self.entry = entry
        self.functions = functions
        self.arguments = arguments
        self.options = options
        self.recipes = {
            (name, position): item
            for name, value in arguments.items()
            for position, item in enumerate(_items(value))
            if isinstance(item, Input)
        }

    def refusal(self) -> Json:
        return self._call(set()) | {"error": True}

    def result(self) -> Json:
        """Raises oracle.RefusedError if PyTorch does."""
        native = self._run(widen=False)
        has_halves = any(r.dtype in ("float16", "bfloat16") for r in self.recipes.values())
        run = self._run(widen=True) if has_halves and self.options.round_once else native
        pairs = list(zip(run.outputs, native.outputs, strict=True))
        expectations: Json = {"outputs": [self._output(*pair, native) for pair in pairs]}
        if native.outputs and self._is_view(native.outputs[0], native):
            expectations["view_of"] = self.entry.names[0]
        if written := self._written(run, native):
            expectations["written"] = written
        gradients, differentiated = self._gradients(run, native)
        tolerances = {"rtol": self.options.rtol, "atol": self.options.atol}
        tolerances = {name: value for name, value in tolerances.items() if value is not None}
        return self._call(differentiated) | expectations | gradients | tolerances

    def prepared(self, change: Callable[[torch.Tensor], Any]) -> Callable[[], list[Any]]:
        """The call, not yet made, with `change` applied to each of its tensors."""
        tensors = {
            place: change(recipe.build(self._seed(*place))[0])
            for place, recipe in self.recipes.items()
        }
        arguments = self._arguments(tensors, widen=False)
        return lambda: _items(oracle.call(self.entry, self.functions, arguments))

    def _seed(self, *place: object) -> int:
        """Depends on this case alone, so that adding a sample changes no other line."""
        return zlib.crc32(repr((self.id, *place)).encode()) % 10_000

    def _substitute(self, tensors: dict[tuple[str, int], Any], other: Callable[[Any], Any]) -> Json:
        """The arguments, with these tensors in their places and `other` applied to the rest."""
        result = {}
        for name, value in self.arguments.items():
            items = [
                tensors[name, position] if (name, position) in tensors else other(item)
                for position, item in enumerate(_items(value))
            ]
            result[name] = items if isinstance(value, list | tuple) else items[0]
        return result

    def _call(self, differentiated: set[tuple[str, int]]) -> Json:
        described = {
            place: recipe.build(self._seed(*place))[1]
            | ({"requires_grad": True} if place in differentiated else {})
            for place, recipe in self.recipes.items()
        }
        args = self._substitute(described, encoding.number)
        seed = {} if self.options.seed is None else {"seed": self.options.seed}
        return {"id": self.id, "op": self.entry.name, **seed, "args": args}

    def _run(self, widen: bool) -> _Run:
        first = self.entry.names[0]
        buffers = set(self._buffers()) - set(self.options.learned)
        tensors, leaves = {}, {}
        for place, recipe in self.recipes.items():
            tensor = recipe.build(self._seed(*place))[0]
            if widen and tensor.dtype in _HALVES:
                tensor = _widened(tensor)
            wanted = self.options.gradients and recipe.differentiable and place[0] not in buffers
            if wanted and tensor.is_floating_point():
                leaves[place] = tensor = tensor.detach().requires_grad_()
                if self.entry.in_place and place[0] == first:
                    tensor = tensor.clone()
            tensors[place] = tensor

        arguments = self._arguments(tensors, widen)
        result = oracle.call(self.entry, self.functions, arguments)
        outputs = _items(arguments[first] if self.entry.in_place else result)
        return _Run(arguments, leaves, [_as_tensor(output) for output in outputs])

    def _arguments(self, tensors: dict[tuple[str, int], Any], widen: bool) -> dict[str, Any]:
        arguments = self._substitute(tensors, lambda value: value)
        for parameter in self.entry.parameters:
            if parameter.type in _TORCH_CONSTANTS and arguments.get(parameter.name):
                constant = getattr(torch, arguments[parameter.name])
                widened = widen and constant in _HALVES
                arguments[parameter.name] = torch.float32 if widened else constant
        return arguments

    def _buffers(self) -> list[str]:
        """The arguments that the op writes, other than an in-place op's first."""
        written = [parameter.name for parameter in self.entry.parameters if parameter.written]
        return written[1:] if self.entry.in_place else written

    def _expected(self, tensor: torch.Tensor) -> Json:
        return encoding.expected(tensor, exact=self.options.rtol == 0)

    def _is_view(self, output: Any, run: _Run) -> bool:
        base: Any = run.arguments.get(self.entry.names[0])
        if not self.entry.result.startswith("View") or not torch.is_tensor(base):
            return False
        shared = output.untyped_storage().data_ptr() == base.untyped_storage().data_ptr()
        return bool(shared and output.numel())

    def _output(self, value: Any, native: Any, run: _Run) -> Json | None:
        if native is None:
            return None
        rounded = value.to(native.dtype)
        described = self._expected(rounded) if self.options.values else encoding.header(rounded)
        if self.options.strides or self._is_view(native, run):
            described["strides"] = list(native.stride())
        return described

    def _written(self, run: _Run, native: _Run) -> Json:
        return {
            name: self._expected(run.arguments[name].to(native.arguments[name].dtype))
            for name in self._buffers()
            if run.arguments.get(name) is not None
        }

    def _gradients(self, run: _Run, native: _Run) -> tuple[Json, set[tuple[str, int]]]:
        """The case's gradient keys, and the inputs that they cover."""
        fed = {
            position: Input(tuple(output.shape), encoding.word(output.dtype)).build(
                self._seed(position)
            )
            for position, output in enumerate(native.outputs)
            if output is not None and output.requires_grad
        }
        if not fed:
            return {}, set()
        outputs = [run.outputs[position] for position in fed]
        incoming = [tensor.to(run.outputs[i].dtype) for i, (tensor, _) in fed.items()]
        try:
            grads = torch.autograd.grad(
                outputs, [*run.leaves.values()], incoming, allow_unused=True
            )
        except RuntimeError as error:
            if "derivative for" in str(error) and "not implemented" in str(error):
                return {}, set()
            raise
        found = {
            place: self._expected(grad.to(native.leaves[place].dtype))
            for place, grad in zip(run.leaves, grads, strict=True)
            if grad is not None
        }
        if not found:
            return {}, set()
        by_name = self._substitute(found, lambda _: None)
        keys: Json = {"grads": {name: by_name[name] for name, _ in found}}
        if list(fed) == [0]:
            return {"grad_output": fed[0][1]} | keys, set(found)
        each = [fed[i][1] if i in fed else None for i in range(len(native.outputs))]
        return {"grad_outputs": each} | keys, set(found)


def _widened(tensor: torch.Tensor) -> torch.Tensor:
    """float32, in the same layout."""
    storage = tensor.new_empty(0).set_(tensor.untyped_storage()).float()
    return storage.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())


def _as_tensor(output: Any) -> Any:
    return torch.tensor(output) if isinstance(output, int | float) else output
