"""As much of a ctypes binding as check.py needs."""

import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

VERSIONED, CONSUMED = b"dltensor_versioned", b"used_dltensor_versioned"
CPU = 1, 0

python = ctypes.pythonapi
python.PyCapsule_New.restype = ctypes.py_object
python.PyCapsule_GetPointer.restype = ctypes.c_void_p


class TenonError(Exception):
    pass


class SaveOptions(ctypes.Structure):
    _fields_ = (
        ("size", ctypes.c_uint64),
        ("metadata", ctypes.c_void_p),
        ("max_shard_bytes", ctypes.c_int64),
        ("format", ctypes.c_int32),
        ("sync", ctypes.c_int32),
    )


class Loan:
    """A Tenon tensor under Python's DLPack protocol. It must be consumed exactly once."""

    def __init__(self, managed: int) -> None:
        self.managed = managed

    def __dlpack_device__(self) -> tuple[int, int]:
        return CPU

    def __dlpack__(self, **_: object) -> Any:
        return python.PyCapsule_New(ctypes.c_void_p(self.managed), VERSIONED, None)


def to_c(argument: Any) -> Any:
    """Handles travel as integers, and every integer fills its register."""
    match argument:
        case int():
            return ctypes.c_int64(argument)
        case float():
            return ctypes.c_double(argument)
        case str() | Path():
            return os.fsencode(argument)
    return argument


class Tenon:
    """A context with a scope open. `tn.NAME(...)` calls tn_NAME, and raises its error."""

    def __init__(self, file: Path) -> None:
        self.library = ctypes.CDLL(str(file))
        self.library.tn_context_new.restype = ctypes.c_void_p
        self.library.tn_error_message.restype = ctypes.c_char_p
        self.context = ctypes.c_void_p(self.library.tn_context_new())

    def __enter__(self) -> Self:
        self.scope_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.scope_close()
        self.library.tn_context_free(self.context)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = self.library[f"tn_{name}"]
        function.restype = ctypes.c_double if name == "item_f64" else ctypes.c_void_p

        def call(*arguments: Any) -> Any:
            result = function(self.context, *map(to_c, arguments))
            if self.library.tn_error_code(self.context) != 0:
                message = self.library.tn_error_message(self.context).decode()
                self.library.tn_error_clear(self.context)
                raise TenonError(message)
            return result

        return call

    def borrow(self, array: Any) -> Any:
        capsule = ctypes.py_object(array.__dlpack__(max_version=(1, 0)))
        tensor = self.from_dlpack(python.PyCapsule_GetPointer(capsule, VERSIONED), None)
        python.PyCapsule_SetName(capsule, CONSUMED)
        return tensor

    def lend(self, tensor: int) -> Loan:
        return Loan(self.to_dlpack(tensor, None))

    def dict_of(self, values: dict[str, Any]) -> Any:
        """A dict of handles, and of PyTorch's tensors borrowed."""
        handle = self.dict_new()
        for key, value in values.items():
            self.dict_set(handle, key, value if isinstance(value, int) else self.borrow(value))
        return handle

    def save_shards(self, tree: int, index: Path, max_shard_bytes: int) -> None:
        options = SaveOptions(size=ctypes.sizeof(SaveOptions), max_shard_bytes=max_shard_bytes)
        self.save(tree, index, ctypes.byref(options))
