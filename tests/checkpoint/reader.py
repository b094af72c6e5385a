"""A reader of .tenon files that follows docs/checkpoint-format.md, and shares no code with Tenon.

It needs only xxHash's library, which XXHASH_LIBRARY names.
"""

import ctypes
import itertools
import os
import struct
from dataclasses import dataclass
from typing import Any

MAGIC = b"\x89TENON\r\n"
CHUNK = 4 << 20
DTYPES = {
    1: ("float32", "f"),
    2: ("float64", "d"),
    3: ("float16", "e"),
    4: ("bfloat16", "H"),
    5: ("int64", "q"),
    6: ("int32", "i"),
    7: ("int16", "h"),
    8: ("int8", "b"),
    9: ("uint8", "B"),
    10: ("bool", "?"),
}

XXH3_64 = ctypes.CDLL(os.environ.get("XXHASH_LIBRARY", "libxxhash.so.0")).XXH3_64bits
XXH3_64.argtypes, XXH3_64.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64


def checksum(data: bytes) -> int:
    return int(XXH3_64(data, len(data)))


def aligned(length: int) -> int:
    return length + -length % 64


def require(condition: bool, what: str) -> None:
    if not condition:
        raise ValueError(f"wrong {what}")


@dataclass
class Tensor:
    dtype: str
    shape: list[int]
    strides: list[int]
    elements: list[float]  # in row-major order
    storage: int
    requires_grad: bool = False


@dataclass
class Table:
    """A FlatBuffers table. A field goes by its position in the schema; a union takes two."""

    buffer: bytes
    start: int

    def word(self, code: str, position: int) -> Any:
        return struct.unpack_from("<" + code, self.buffer, position)[0]

    def find(self, field: int) -> int:
        """Where the field is, or 0 if it is absent."""
        vtable = self.start - self.word("i", self.start)
        slot = 4 + 2 * field
        offset = self.word("H", vtable + slot) if slot < self.word("H", vtable) else 0
        return offset and self.start + offset

    def follow(self, position: int) -> int:
        return position + int(self.word("I", position))

    def scalar(self, field: int, code: str) -> Any:
        position = self.find(field)
        return self.word(code, position) if position else struct.unpack_from(code, bytes(8))[0]

    def table(self, field: int) -> "Table":
        return Table(self.buffer, self.follow(self.find(field)))

    def positions(self, field: int, size: int) -> range:
        vector = self.follow(self.find(field))
        return range(vector + 4, vector + 4 + size * self.word("I", vector), size)

    def scalars(self, field: int, code: str) -> list[Any]:
        return [self.word(code, at) for at in self.positions(field, struct.calcsize(code))]

    def tables(self, field: int) -> list["Table"]:
        return [Table(self.buffer, self.follow(at)) for at in self.positions(field, 4)]

    def text(self, field: int) -> str:
        return bytes(self.scalars(field, "B")).decode()


def read_storages(data: bytes, records: list[Table]) -> list[bytes]:
    storages, end = [], 0
    for record in records:
        offset, length = record.scalar(0, "Q"), record.scalar(1, "Q")
        require(offset == end, "storage offset")
        storage, end = data[offset : offset + length], aligned(offset + length)
        sums = [checksum(storage[start : start + CHUNK]) for start in range(0, length, CHUNK)]
        require(sums == record.scalars(2, "Q"), "chunk checksum")
        require(not any(data[offset + length : end]), "padding")
        storages.append(storage)
    require(end == len(data), "data length")
    return storages


def read_tensor(record: Table, storages: list[bytes]) -> Tensor:
    storage, (dtype, code) = record.scalar(0, "I"), DTYPES[record.scalar(1, "B")]
    shape, strides, offset = record.scalars(2, "q"), record.scalars(3, "q"), record.scalar(4, "q")
    elements = []
    for index in itertools.product(*map(range, shape)):
        place = offset + sum(i * stride for i, stride in zip(index, strides, strict=True))
        (element,) = struct.unpack_from(
            "<" + code, storages[storage], place * struct.calcsize(code)
        )
        if dtype == "bfloat16":
            (element,) = struct.unpack("<f", struct.pack("<I", element << 16))
        elements.append(element)
    return Tensor(dtype, shape, strides, elements, storage, record.scalar(5, "?"))


def read_value(value: Table, tensors: list[Tensor]) -> Any:
    kind = value.scalar(0, "B")
    if kind == 0:
        return None
    content = value.table(1)
    match kind:
        case 1 | 2 | 3:
            return content.scalar(0, "?qd"[kind - 1])
        case 4:
            return content.text(0)
        case 5:
            return bytes(content.scalars(0, "B"))
        case 6:
            return [read_value(item, tensors) for item in content.tables(0)]
        case 7:
            return {
                key_of(entry): read_value(entry.table(2), tensors) for entry in content.tables(0)
            }
    require(kind == 8, "kind of value")
    return tensors[content.scalar(0, "I")]


def key_of(entry: Table) -> str | int:
    return entry.text(0) if entry.find(0) else int(entry.scalar(1, "q"))


def read(file: bytes) -> tuple[Any, dict[str, str]]:
    """The tree and the metadata."""
    magic, version, tree_length, length, tree_sum, reserved, header_sum = struct.unpack_from(
        "<8sQQQQ16sQ", file
    )
    require(magic == MAGIC and header_sum == checksum(file[:56]), "header")
    require(version == 1 and not any(reserved), "version")
    require(length == len(file), "length")
    tree, data_start = file[64 : 64 + tree_length], aligned(64 + tree_length)
    require(checksum(tree) == tree_sum and tree[4:8] == b"TNCK", "tree")
    require(not any(file[64 + tree_length : data_start]), "padding")

    root = Table(tree, struct.unpack_from("<I", tree)[0])
    require(root.scalar(0, "I") == version, "version")
    require(not (root.find(1) and root.positions(1, 4)), "required feature")
    storages = read_storages(file[data_start:], root.tables(5))
    tensors = [read_tensor(record, storages) for record in root.tables(4)]
    metadata = read_value(root.table(3), tensors) if root.find(3) else {}
    return read_value(root.table(2), tensors), metadata
