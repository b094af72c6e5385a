"""Lays out generated Rust."""

import re
import textwrap

from ...c_text import NOTICE, WIDTH
from ...interface import JsonValue

KEYWORDS = frozenset(
    {"as", "async", "await", "box", "const", "dyn", "final", "fn", "gen", "impl", "in", "let"}
    | {"loop", "macro", "match", "mod", "move", "mut", "override", "pub", "ref", "self", "super"}
    | {"trait", "try", "type", "unsafe", "use", "where", "yield"}
)

PRIMITIVES = {
    "bool": "bool",
    "double": "f64",
    "int32_t": "i32",
    "int64_t": "i64",
    "uint8_t": "u8",
    "uint32_t": "u32",
    "uint64_t": "u64",
}


def identifier(name: str) -> str:
    return f"{name}_" if name in KEYWORDS else name


def camel(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def literal(value: JsonValue, rust_type: str) -> str:
    """A number or a bool of this type."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(float(str(value))) if rust_type == "f64" else str(value)


def doc(*paragraphs: str, indent: int = 0) -> list[str]:
    """A doc comment, in which only backticks are Markdown."""
    lines: list[str] = []
    for paragraph in filter(None, paragraphs):
        escaped = re.sub(r"`[^`]*`|([\[\]<>*])", lambda m: "\\" * bool(m[1]) + m[0], paragraph)
        wrapped = textwrap.wrap(escaped, WIDTH - 4 - indent, break_on_hyphens=False)
        lines += ["///", *(f"/// {line}" for line in wrapped)]
    return lines[1:]


def listed(head: str, items: list[str], tail: str, indent: int = 0) -> list[str]:
    """`head` and `tail` around some items, which get a line each if one line is too short."""
    line = head + ", ".join(items) + tail
    if len(line) + indent <= WIDTH:
        return [line]
    return [head, *(f"    {item}," for item in items), tail]


def indented(lines: list[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]


def separated(items: list[list[str]]) -> list[str]:
    """The lines of some items, with a blank one between each and the next."""
    return [line for item in items for line in ("", *item)][1:]


def block(head: str, items: list[list[str]]) -> list[str]:
    return [f"{head} {{", *indented(separated(items)), "}"]


def source_file(items: list[list[str]]) -> str:
    return "\n".join(separated([[f"// {NOTICE}"], *items])) + "\n"
