"""The op table, as abi/manifest.json gives it."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
MANIFEST = ROOT / "abi" / "manifest.json"


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    is_list: bool
    optional: bool
    written: bool
    required: bool
    default: Any


@dataclass(frozen=True)
class Entry:
    name: str
    family: str
    parameters: tuple[Parameter, ...]
    result: str
    in_place_of: str | None
    autocast: dict[str, str]

    @property
    def in_place(self) -> bool:
        return self.name.endswith("_")

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]


def _parameter(record: dict[str, Any]) -> Parameter:
    return Parameter(
        name=record["name"],
        type=record["type"],
        is_list=record.get("list", False),
        optional=record.get("optional", False),
        written=record.get("written", False),
        required="default" not in record,
        default=record.get("default"),
    )


def load_table() -> dict[str, Entry]:
    return {
        op["name"]: Entry(
            name=op["name"],
            family=op["family"],
            parameters=tuple(map(_parameter, op["arguments"])),
            result=op["result"],
            in_place_of=op.get("in_place_of"),
            autocast=op.get("autocast", {}),
        )
        for op in json.loads(MANIFEST.read_text())["ops"]
    }


def load_constants() -> defaultdict[str, set[str]]:
    """The words of each group of constants, by its C type."""
    words: defaultdict[str, set[str]] = defaultdict(set)
    for group in json.loads(MANIFEST.read_text())["constants"]:
        words[group["type"]] |= {constant["word"] for constant in group["constants"]}
    return words
