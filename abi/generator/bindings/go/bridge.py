"""The raw layer: a C header that can call every function from an array of words, and its index.

cgo is slow to compile each C name that Go mentions, so Go mentions none of the library's."""

from ... import c_text
from ...interface import Parameter
from ..api import Api, Function
from .text import symbol

_PLAIN = ("void", "bool", "double", "int64_t", "uint64_t")


def _passed_as(api: Api, parameter: Parameter) -> str:
    if parameter.type in _PLAIN:
        return parameter.type
    return "int32_t" if parameter.type in (*api.groups, "int32_t") else "void *"


def _signature(api: Api, function: Function) -> tuple[str, ...]:
    return tuple(_passed_as(api, each) for each in (function.result, *function.parameters))


def _from_word(c_type: str, word: str) -> str:
    return f"real_of({word})" if c_type == "double" else f"({c_type}){word}"


def _to_word(c_type: str, value: str) -> str:
    return f"word_of({value})" if c_type == "double" else f"(tenon_word){value}"


def _caller(number: int, signature: tuple[str, ...]) -> str:
    result, *parameters = signature
    arguments = ", ".join(_from_word(each, f"w[{at}]") for at, each in enumerate(parameters))
    call = f"(({result} (*)({', '.join(parameters) or 'void'}))f)({arguments})"
    body = f"{call};\n  return 0;" if result == "void" else f"return {_to_word(result, call)};"
    return f"static tenon_word call{number}(void *f, const tenon_word *w) {{\n  {body}\n}}"


def _shim(api: Api, callback: Function, slot: int) -> str:
    result, *types = _signature(api, callback)
    typed = [(c, each.name) for c, each in zip(types, callback.parameters, strict=True)]
    words = ", ".join(_to_word(c, name) for c, name in typed if name not in ("cx", "user"))
    cx = "(tenon_word)cx" if callback.takes_context else "0"
    call = f"tenonInvoke({cx}, (tenon_word)user, {slot}, words)"
    parameters = ", ".join(c_text.declare(*each) for each in typed)
    return (
        f"static {c_text.declare(result, callback.name)}_{slot}({parameters}) {{\n"
        f"  tenon_word words[TENON_MOST_WORDS] = {{{words or 0}}};\n"
        f"  {call if result == 'void' else 'return ' + _from_word(result, call)};\n}}"
    )


def _callbacks(api: Api) -> list[Function]:
    return [
        each
        for each in api.callbacks
        if each.name != "tn_destructor" and any(p.name == "user" for p in each.parameters)
    ]


def c_header(api: Api) -> str:
    signatures = [_signature(api, each) for each in api.functions]
    numbers = {signature: at for at, signature in enumerate(sorted(set(signatures)))}
    entries = [
        f'    {{"{each.name}", call{numbers[signature]}}},\n'
        for each, signature in zip(api.functions, signatures, strict=True)
    ]
    names = "".join(f"  {each.name},\n" for each in api.functions)
    shims = "".join(f"    {{{each.name}_0, {each.name}_1}},\n" for each in _callbacks(api))
    return c_text.header(
        "TENON_GO_GENERATED_H",
        "/* The library's functions and callbacks, for bridge.c. */\n/* clang-format off */",
        f"enum {{\n{names}  FUNCTION_COUNT\n}};",
        *(_caller(number, signature) for signature, number in numbers.items()),
        f"static const struct function functions[] = {{\n{''.join(entries)}}};",
        *(_shim(api, each, slot) for each in _callbacks(api) for slot in (0, 1)),
        f"static void *const shims[][2] = {{\n{shims}}};",
    )


def _numbered(go_type: str, functions: list[Function]) -> str:
    first, *rest = (symbol(each.name) for each in functions)
    return "\n\t".join(["const (", f"{first} {go_type} = iota", *rest]) + "\n)"


def function_table(api: Api) -> list[str]:
    return [
        "// The library's functions, in the order of generated.h.\n"
        + _numbered("function", api.functions),
        "// The types of callback, in the order of generated.h.\n"
        + _numbered("callbackType", _callbacks(api)),
    ]
