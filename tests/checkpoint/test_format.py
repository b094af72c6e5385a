"""The .tenon format is what its page says, and a file of format 1 opens whole."""

import math
import struct
from typing import Any

from .reader import CHUNK, Tensor, read
from .support import HERE, SCHEMA, Json, ProgramTest, dict_value, framed, storage_record, value

DTYPES = "float32 float64 float16 bfloat16 int64 int32 int16 int8 uint8".split()  # noqa: SIM905
GRID = [*map(float, range(12))]

# What format1.tenon was saved from. Neither may ever change.
FIXTURE_METADATA = {"note": "format 1"}
FIXTURE = {
    "plain": {
        "none": None,
        "true": True,
        "least": -(2**63),
        "tenth": 0.1,
        "minus zero": -0.0,
        "infinity": math.inf,
        "text": 'naïve "text"\n',
        "bytes": b"\0\xff",
        "list": [1, [], {}],
        7: "an integer key",
        "7": "a string key",
    },
    "views": {
        "grid": Tensor("float32", [3, 4], [4, 1], GRID, 0),
        "tied": Tensor("float32", [3, 4], [4, 1], GRID, 0),
        "transposed": Tensor(
            "float32", [4, 3], [1, 4], [*GRID[::4], *GRID[1::4], *GRID[2::4], *GRID[3::4]], 0
        ),
        "column": Tensor("float32", [3], [4], GRID[2::4], 0),
        "expanded": Tensor("float32", [2, 4], [0, 1], GRID[4:8] * 2, 0),
        "channels last": Tensor("float32", [1, 3, 2, 2], [12, 1, 6, 3], GRID, 1),
        "empty": Tensor("float32", [0, 2], [2, 1], [], 2),
        "parameter": Tensor("float64", [], [], [2.5], 3, requires_grad=True),
    },
    "dtypes": [
        *(
            Tensor(name, [3], [1], [0.0, 1.0, 2.0] if "float" in name else [0, 1, 2], 4 + i)
            for i, name in enumerate(DTYPES)
        ),
        Tensor("bool", [3], [1], [False, True, True], 13),
    ],
}

FOUR_FLOATS = struct.pack("<4f", 1, 2, 3, 4)


class FormatTest(ProgramTest):
    def rewritten(self, file: bytes) -> bytes:
        """What Tenon saves after loading a file."""
        self.tenon("convert", self.write(file), "out.tenon")
        return (self.folder / "out.tenon").read_bytes()

    def one_tensor(self, data: bytes, storage: Json | None = None, **changes: Any) -> bytes:
        tensor = {"dtype": "Float32", "shape": [4], "strides": [1], **changes}
        storages = [{**storage_record(data), **(storage or {})}]
        root = value("TensorIndex", index=0)
        return framed(self.encode(root=root, tensors=[tensor], storages=storages), data)

    def assert_refused(self, file: bytes, *words: str) -> None:
        message = self.tenon("inspect", self.write(file), status=1)
        for word in ("made.tenon", *words):
            self.assertIn(word, message)

    def test_the_fixture_opens_whole(self) -> None:
        fixture = (HERE / "format1.tenon").read_bytes()
        for file in (fixture, self.rewritten(fixture)):
            # repr tells apart what == does not: order, -0.0 and 0.0, True and 1.
            self.assertEqual(repr(read(file)), repr((FIXTURE, FIXTURE_METADATA)))

    def test_a_storage_of_several_chunks(self) -> None:
        data = bytes(range(251)) * (2 * CHUNK // 251 + 2)
        tensors = [
            {"dtype": "UInt8", "shape": [2], "strides": [len(data) - 1]},
            {"dtype": "UInt8", "shape": [2], "strides": [1], "offset": CHUNK - 1},
        ]
        root = value("List", items=[value("TensorIndex", index=i) for i in (0, 1)])
        tree = self.encode(root=root, tensors=tensors, storages=[storage_record(data)])
        file = self.rewritten(framed(tree, data))
        self.assertIn(data, file)
        ends, middle = read(file)[0]
        self.assertEqual(ends.elements + middle.elements, [0, data[-1], *data[CHUNK - 1 :][:2]])

    def test_any_byte_but_zero_is_a_true_bool(self) -> None:
        file = self.rewritten(self.one_tensor(b"\0\1\2\xff", dtype="Bool"))
        self.assertEqual(file[-64:-60], b"\0\1\1\1")

    def test_a_newer_file_says_so(self) -> None:
        self.assert_refused(framed(b"anything", version=2), "format 2", "newer Tenon")
        self.assert_refused(framed(self.encode(required_features=["shards"])), "newer", "'shards'")
        self.assert_refused(self.one_tensor(FOUR_FLOATS, dtype=11), "newer", "dtype 11")

        later = self.folder / "later.fbs"
        later.write_text(
            SCHEMA.read_text()
            .replace("TensorIndex }", "TensorIndex, Tensor }")
            .replace("[Storage] (required);", "[Storage] (required); hint: string;")
        )
        new_kind = self.encode(later, root=value("Tensor", shape=[], strides=[]))
        self.assert_refused(framed(new_kind), "newer", "kind of value")
        optional_field = self.encode(later, root=value("Integer", value=5), hint="ignore me")
        self.assertEqual(read(self.rewritten(framed(optional_field))), (5, {}))

    def test_right_checksums_do_not_excuse_wrong_tensors(self) -> None:
        self.assertEqual(
            read(self.rewritten(self.one_tensor(FOUR_FLOATS)))[0].elements, [1, 2, 3, 4]
        )
        cases: list[tuple[Json, str]] = [
            ({"shape": [5]}, "does not fit"),
            ({"offset": 1}, "does not fit"),
            ({"offset": -1}, "does not fit"),
            ({"offset": 2**63 - 1}, "does not fit"),
            ({"dtype": "Float64"}, "does not fit"),
            ({"shape": [-4]}, "[-4]"),
            ({"strides": [-1], "offset": 3}, "[-1]"),
            ({"strides": [2**62]}, "strides"),
            ({"shape": [2**40, 2**40], "strides": [0, 0]}, "shape"),
            ({"shape": [1] * 17, "strides": [1] * 17}, "limit is 16"),
            ({"strides": []}, "number of strides"),
            ({"dtype": "Int32", "requires_grad": True}, "gradient"),
            ({"storage": {"offset": 64}}, "storage 0"),
            ({"storage": {"length": 2**63}}, "storage 0"),
            ({"storage": {"checksums": []}}, "storage 0"),
        ]
        for changes, words in cases:
            with self.subTest(changes):
                self.assert_refused(self.one_tensor(FOUR_FLOATS, **changes), words)

    def test_right_checksums_do_not_excuse_wrong_trees(self) -> None:
        no_storage = {"dtype": "Bool", "shape": [], "strides": [], "storage": 3}
        cases: list[tuple[Json, str]] = [
            ({"root": value("TensorIndex", index=0)}, "not there"),
            ({"root": dict_value(("a", {}), ("a", {}))}, "same key twice"),
            ({"root": value("Text", value="a\0b")}, "zero byte"),
            ({"metadata": dict_value(("a", {}))}, "metadata"),
            ({"tensors": [no_storage]}, "no storage"),
            ({"version": 2}, "different versions"),
        ]
        for fields, words in cases:
            with self.subTest(fields):
                self.assert_refused(framed(self.encode(**fields)), words)
        self.assert_refused(framed(b"\xff" * 100), "not a valid FlatBuffer")
        self.assert_refused(framed(self.encode(), b"stowaway"), "storages end at")
