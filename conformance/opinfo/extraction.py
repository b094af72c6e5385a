"""Runs op_db's samples through PyTorch. Importing this module takes many seconds."""

import sys
import types
import unittest
import warnings
from collections.abc import Iterator
from typing import Any

import torch

from ..recorder import encoding
from ..recorder.inputs import DTYPES
from ..recorder.splitmix import seeded
from .sample import InexpressibleError, Json, Sample, Tensor

# PyTorch's test utilities import expecttest only to derive their TestCase, which no sample uses.
sys.modules["expecttest"] = types.ModuleType("expecttest")
vars(sys.modules["expecttest"])["TestCase"] = unittest.TestCase

from torch.testing._internal import common_methods_invocations as database  # noqa: E402

# This wrapper would hide that an operator drew random numbers, by restoring the generator.
database.wrapper_set_seed = lambda op, *args, **kwargs: op(*args, **kwargs)

torch.set_num_threads(1)
warnings.simplefilter("ignore")

SAMPLED_DTYPES = (torch.float32, torch.float64, torch.int64)


def operator_names() -> list[str]:
    return sorted({info.name for info in database.op_db})


def samples_of(name: str) -> Iterator[Sample]:
    for info in database.op_db:
        if info.name != name:
            continue
        for dtype in SAMPLED_DTYPES:
            if not info.supports_dtype(dtype, "cpu"):
                continue
            grad = info.supports_autograd and dtype in info.supported_backward_dtypes("cpu")
            torch.manual_seed(0)
            inputs = list(info.sample_inputs("cpu", dtype, requires_grad=grad))
            for number, given in enumerate(inputs):
                parts = (info.variant_test_name, encoding.word(dtype), str(number))
                sample = Sample(f"{name}/{'-'.join(filter(None, parts))}")
                try:
                    _Extraction(sample).run(info, given)
                except InexpressibleError as error:
                    sample = Sample(sample.id, obstacle=str(error))
                yield sample


def _listed(tensor: torch.Tensor, values: bool = True) -> Json:
    if tensor.layout != torch.strided:
        raise InexpressibleError("sparse tensors")
    if encoding.word(tensor.dtype) not in DTYPES:
        raise InexpressibleError(f"the dtype {encoding.word(tensor.dtype)}")
    return encoding.header(tensor) | ({"data": encoding.elements(tensor)} if values else {})


def _flattened(result: Any) -> list[Any]:
    if isinstance(result, list | tuple):
        return [output for item in result for output in _flattened(item)]
    if isinstance(result, float):
        return [torch.tensor(result, dtype=torch.float64)]
    if isinstance(result, int):
        return [torch.tensor(result)]
    if result is not None and not torch.is_tensor(result):
        raise InexpressibleError(f"a result of type {type(result).__name__}")
    return [result]


class _Extraction:
    """Fills in one Sample."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.originals: list[torch.Tensor] = []  # of sample.tensors

    def run(self, info: Any, given: Any) -> None:
        args, self.sample.args = self._split([given.input, *given.args])
        keywords, plain = self._split(list(given.kwargs.values()))
        self.sample.kwargs = dict(zip(given.kwargs, plain, strict=True))

        if info.name == "as_strided":  # it can read what lies around its input
            whole = args[0].new_empty(0).set_(args[0].untyped_storage())
            around = {"strides": list(args[0].stride()), "storage": encoding.elements(whole)}
            self.sample.tensors[0].value |= around

        state = torch.get_rng_state()
        try:
            result = info.op(*args, **dict(zip(given.kwargs, keywords, strict=True)))
        except RuntimeError as error:
            raise InexpressibleError(f"what PyTorch itself refuses: {error}") from error
        if not torch.equal(state, torch.get_rng_state()):
            raise InexpressibleError("values from PyTorch's random stream")

        outputs = _flattened(result)
        specified = "empty" not in info.name.split("_")
        described = [None if output is None else _listed(output, specified) for output in outputs]
        self.sample.expectations = {"outputs": described}
        for tensor, original in zip(self.sample.tensors, self.originals, strict=True):
            if (after := _listed(original))["data"] != tensor.value["data"]:
                tensor.after = after
        self._differentiate(outputs)

    def _split(self, value: Any) -> tuple[Any, Any]:
        """An argument as PyTorch takes it, with each tensor a leaf of its own, and as data."""
        if torch.is_tensor(value):
            self.sample.tensors.append(Tensor(_listed(value) | encoding.layout(value)))
            # Samples share tensors, and some operators write to theirs.
            storage = value.new_empty(0).set_(value.untyped_storage().clone())
            leaf = storage.as_strided(value.shape, value.stride(), value.storage_offset()).detach()
            self.originals.append(leaf.requires_grad_(value.requires_grad))
            return leaf, self.sample.tensors[-1]
        if isinstance(value, list | tuple):
            pairs = [self._split(item) for item in value]
            return type(value)(pair[0] for pair in pairs), [pair[1] for pair in pairs]
        if isinstance(value, torch.dtype | torch.memory_format | torch.layout | torch.device):
            return value, encoding.word(value)
        if isinstance(value, float):
            return value, float(value)  # it may be NumPy's
        if value is None or value is ... or isinstance(value, int | str | slice):
            return value, value
        raise InexpressibleError(f"an argument of type {type(value).__name__}")

    def _differentiate(self, outputs: list[Any]) -> None:
        leaves = {i: leaf for i, leaf in enumerate(self.originals) if leaf.requires_grad}
        fed = {i: out for i, out in enumerate(outputs) if out is not None and out.requires_grad}
        if not leaves or not fed:
            return
        incoming = [seeded(i, o.numel(), -1, 1, o.dtype).reshape(o.shape) for i, o in fed.items()]
        grads = torch.autograd.grad(
            [*fed.values()], [*leaves.values()], incoming, allow_unused=True
        )
        for position, grad in zip(leaves, grads, strict=True):
            if grad is not None:
                self.sample.tensors[position].grad = _listed(grad)
                self.sample.tensors[position].value["requires_grad"] = True
        if any(grad is not None for grad in grads):
            self.sample.expectations["grad_outputs"] = [
                encoding.header(fed[i]) | {"seed": i, "low": -1, "high": 1} if i in fed else None
                for i in range(len(outputs))
            ]
