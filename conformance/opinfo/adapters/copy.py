from typing import Any

from ..sample import Tensor
from . import Adapter, Call, call

_CASTS = {
    "bfloat16": "bfloat16",
    "bool": "bool",
    "byte": "uint8",
    "char": "int8",
    "double": "float64",
    "float": "float32",
    "half": "float16",
    "int": "int32",
    "long": "int64",
    "short": "int16",
}


def _cast(dtype: str) -> Adapter:
    return lambda input, **rest: call("to", input, dtype=dtype, **rest)


def _to(input: Tensor, target: Any, *args: Any, **kwargs: Any) -> Call:
    """to(device, dtype, ...), to(dtype, ...) and to(other, ...)."""
    if target == "cpu":
        return call("to", input, None, *args, **kwargs)
    dtype = target.dtype if isinstance(target, Tensor) else target
    return call("to", input, None, dtype, *args, **kwargs)


ADAPTERS: dict[str, Adapter] = {"to": _to} | {name: _cast(to) for name, to in _CASTS.items()}
