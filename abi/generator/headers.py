"""Reads the hand-written public headers, which keep to the few forms of declaration below."""

import re
from collections.abc import Iterator
from pathlib import Path

from .interface import Constant, ConstantGroup, Function, Interface, Parameter, Struct, StructField
from .table import TableError

COMMENT = r"/\*(?:(?!\*/).)*\*/"
DECLARATION = re.compile(
    rf"(?:(?P<doc>{COMMENT})\n)?^(?:"
    r"(?:typedef int32_t (?P<group>\w+);\n)?enum \{(?P<constants>.*?)^\};"
    r"|typedef struct \w+ \{(?P<fields>.*?)^\} (?P<struct>\w+);"
    r"|typedef (?:struct \w+|void) (?P<handle>\w+);"
    r"|typedef\s+(?P<callback_result>[^;(]*)\(\*(?P<callback>\w+)\)\((?P<callback_list>[^;]*)\);"
    r"|TN_API (?P<function>[^;(]*)\((?P<list>[^;]*)\);"
    r"|(?P<unknown>typedef|enum|struct|union)\b)",
    re.DOTALL | re.MULTILINE,
)
MEMBER = re.compile(
    rf"(?:(?P<above>{COMMENT})\s*)?(?P<code>\w[^;,/]*)[;,](?: *(?P<beside>{COMMENT}))?", re.DOTALL
)
MARKS = ("TN_NULLABLE", "TN_OUT", "TN_BORROWED", "TN_CONSUMED", "TN_BLOCKS")
SIZES = {"bool": 1, "int32_t": 4, "int64_t": 8, "uint64_t": 8, "double": 8}


def prose(comment: str | None) -> str:
    return " ".join(re.sub(r"^/\*|\*/$|^ *\*", "", comment or "", flags=re.MULTILINE).split())


def parse_parameter(text: str) -> Parameter:
    words = text.replace("*", " * ").split()
    *type_words, name = [word for word in words if word not in MARKS]
    return Parameter(
        name,
        " ".join(type_words).replace("* ", "*"),
        nullable="TN_NULLABLE" in words,
        out="TN_OUT" in words,
        borrowed="TN_BORROWED" in words,
        consumed="TN_CONSUMED" in words,
    )


def parse_function(head: str, parameter_list: str, doc: str) -> Function:
    result = parse_parameter(head)
    name, result.name = result.name, ""
    parameters = [parse_parameter(text) for text in parameter_list.split(",") if text != "void"]
    names = {parameter.name for parameter in parameters}
    for parameter in parameters:
        lengths = names & {f"{parameter.name}_count", f"{parameter.name}_capacity"}
        parameter.length = lengths.pop() if lengths else ""
    return Function(name, doc, result, parameters, blocks="TN_BLOCKS" in head)


def members(body: str) -> Iterator[tuple[str, str]]:
    for member in MEMBER.finditer(body):
        yield member["code"], prose(member["above"] or member["beside"])


def parse_constants(body: str) -> list[Constant]:
    constants = []
    for code, doc in members(body):
        name, _, value = code.partition("=")
        if not value:
            raise TableError(f"{name} needs an explicit number")
        constants.append(Constant(name.strip(), int(value), doc))
    return constants


def parse_struct(name: str, body: str, doc: str, interface: Interface) -> Struct:
    sizes = SIZES | {group.type: 4 for group in interface.constants}
    fields, offset = [], 0
    for code, field_doc in members(body):
        member = parse_parameter(code)
        size = 8 if member.type.endswith("*") else sizes.get(member.type, 0)
        if size == 0 or offset % size != 0:
            raise TableError(f"{name}.{member.name} is not a plain type, or follows padding")
        fields.append(StructField(member.name, member.type, offset, field_doc))
        offset += size
    if fields[0].name != "size" or offset % 8 != 0:
        raise TableError(f"{name} must start with its size, and end without padding")
    return Struct(name, doc, offset, fields)


def read_header(path: Path, interface: Interface) -> None:
    for found in DECLARATION.finditer(path.read_text(encoding="utf-8")):
        doc = prose(found["doc"])
        if found["unknown"] or not doc:
            problem = "is not a form that the ABI allows" if found["unknown"] else "has no comment"
            raise TableError(f"{path}: '{found[0].splitlines()[-1]}' {problem}")
        if found["constants"]:
            constants = parse_constants(found["constants"])
            interface.constants.append(ConstantGroup(found["group"] or "", doc, constants))
        elif found["struct"]:
            interface.structs.append(parse_struct(found["struct"], found["fields"], doc, interface))
        elif found["handle"]:
            interface.handles[found["handle"]] = doc
        elif found["callback"]:
            head = f"{found['callback_result']} {found['callback']}"
            interface.callbacks.append(parse_function(head, found["callback_list"], doc))
        else:
            interface.functions.append(parse_function(found["function"], found["list"], doc))


def read_headers(folder: Path) -> Interface:
    """Reads what <tenon/tenon.h> includes, each header after those that it includes."""
    interface = Interface()
    seen = {"ops.h", "literals.h"}

    def visit(name: str) -> None:
        if name not in seen:
            seen.add(name)
            text = (folder / name).read_text(encoding="utf-8")
            for included in re.findall(r"#include <tenon/(.+)>", text):
                visit(included)
            read_header(folder / name, interface)

    visit("tenon.h")
    return interface
