"""LibTenon: the C ABI in Julia, name for name."""

from ..api import Api, Function, Struct, bare

NUMBERS = {
    "bool": "Bool",
    "char": "UInt8",
    "double": "Float64",
    "float": "Float32",
    "void": "Cvoid",
    **{f"int{bits}_t": f"Int{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}_t": f"UInt{bits}" for bits in (8, 16, 32, 64)},
}
RESERVED = {"end": "stop", "module": "layer", "function": "func"} | {
    word: f"{word}_"
    for word in ("begin", "global", "local", "let", "quote", "macro", "export", "import", "using")
}


def identifier(name: str) -> str:
    return RESERVED.get(name, name)


def julia_type(api: Api, c_type: str) -> str:
    name = bare(c_type)
    if c_type == "const char *":
        return "Cstring"
    if any(callback.name == name for callback in api.callbacks):
        return "Ptr{Cvoid}"
    depth = c_type.count("*")
    return (
        "Ptr{" * depth + ("Int32" if name in api.groups else NUMBERS.get(name, name)) + "}" * depth
    )


def _struct(api: Api, struct: Struct) -> list[str]:
    return [
        f"mutable struct {struct.name}",
        *(f"    {identifier(each.name)}::{julia_type(api, each.type)}" for each in struct.fields),
        f"    {struct.name}() = new()",
        "end",
        "",
    ]


def _function(api: Api, function: Function) -> str:
    names = [identifier(each.name) for each in function.parameters]
    typed = ", ".join(
        f"{name}::{julia_type(api, each.type)}"
        for name, each in zip(names, function.parameters, strict=True)
    )
    result = julia_type(api, function.result.type)
    return (
        f"{function.name}({', '.join(names)}) =\n"
        f"    @ccall gc_safe=true library.{function.name}({typed})::{result}"
    )


def raw_layer(api: Api) -> list[str]:
    return [
        *(f"abstract type {name} <: Opaque end" for name in api.handles),
        "",
        *(
            f"const {each.name} = " + (f"Int32({each.value})" if group.type else str(each.value))
            for group in api.constants
            for each in group.constants
        ),
        "",
        *(line for struct in api.structs for line in _struct(api, struct)),
        *(_function(api, function) for function in api.functions),
    ]
