"""Writes each op's exported function, which checks the arguments and calls its implementation."""

from . import c_text
from .op_table import RESULT_TYPES, Argument, Op, OpFamily

LIST_STRUCTS = {"int": "int_list", "float": "float_list", "Tensor": "tensor_list"}
HANDLE_CHECKS = {
    "Tensor": "accept_tensor",
    "Operand": "accept_operand",
    "Scalar": "accept_scalar",
    "str": "require_pointer",
}


def inner_parameter(argument: Argument) -> str:
    if argument.is_list:
        return f"{LIST_STRUCTS[argument.type]} {argument.name}"
    if argument.type == "Device":
        return f"struct device *{argument.name}"
    return c_text.declare(argument.c_parameters()[0].type, argument.name)


def inner_value(argument: Argument) -> str:
    if argument.is_list:
        struct = LIST_STRUCTS[argument.type]
        return f"({struct}){{{argument.name}, {argument.name}_count}}"
    return f"{argument.name}_found" if argument.type == "Device" else argument.name


def inner_result(op: Op) -> str:
    return f"{op.name}_result" if op.outputs else RESULT_TYPES[op.result]


def declaration(op: Op) -> str:
    head = c_text.declare(inner_result(op), f"op_{op.name}")
    text = c_text.call(head, ["tn_context *cx", *map(inner_parameter, op.arguments)], ";")
    if not op.outputs:
        return text
    fields = ", ".join(f"*{output.name}" for output in op.outputs)
    return f"typedef struct {{ tn_tensor {fields}; }} {inner_result(op)};\n{text}"


def default_scalar(argument: Argument) -> list[str]:
    value = argument.default_value()
    if argument.type not in ("Scalar", "Operand") or value is None:
        return []
    macro = "CONSTANT_F64" if isinstance(value, float) else "CONSTANT_I64"
    return [
        f"static tn_tensor {argument.name}_default = {macro}({value});",
        f"if (!{argument.name}) {argument.name} = &{argument.name}_default;",
    ]


def checks(argument: Argument) -> list[str]:
    name = argument.name
    if argument.is_list:
        when = f"if ({name}_count != -1) " if argument.optional else ""
        if argument.type != "Tensor":
            return [f'{when}require_list(cx, {name}, {name}_count, "{name}");']
        check = "accept_optional_tensors" if argument.optional_items else "accept_tensors"
        return [f'{when}{check}(cx, {name}, {name}_count, "{name}");']
    if argument.group:
        values = [constant.value for constant in argument.group.constants]
        lowest = 1 if argument.type == "dtype" and not argument.optional else min(values)
        return [f'require_constant(cx, {name}, {lowest}, {max(values)}, "{name}");']
    if argument.type == "Device":
        return [f"struct device *{name}_found = {name} ? find_device(cx, {name}) : NULL;"]
    if argument.type == "Generator":
        return [f"{name} = accept_generator(cx, {name});"]
    if argument.type in HANDLE_CHECKS:
        when = f"if ({name}) " if argument.optional else ""
        check = f'{when}{HANDLE_CHECKS[argument.type]}(cx, {name}, "{name}");'
        return [*default_scalar(argument), check]
    return []


def tensors_of(op: Op) -> str:
    """Two lists: the op's single tensors, and its first list of them."""
    tensors = [a for a in op.arguments if a.type in ("Tensor", "Operand")]
    singles = ", ".join(a.name for a in tensors if not a.is_list)
    first = f"TENSORS({singles})" if singles else "NO_TENSORS"
    more = next((inner_value(a) for a in tensors if a.is_list and not a.optional), "NO_TENSORS")
    return f"{first}, {more}"


def profiling(op: Op) -> str:
    """The line that shows the call in a profile, with the shapes of its tensors."""
    return f'if (profiling(cx)) profile_tensors(cx, SPAN_OP, "{op.name}", {tensors_of(op)});'


def autocasting(op: Op) -> list[str]:
    if not op.autocast:
        return []
    rules = ", ".join(f"TN_CAST_{op.autocast.get(kind, 'none').upper()}" for kind in ("cpu", "gpu"))
    casts = [
        f"{a.name} = autocast_each(cx, {inner_value(a)}, cast_to);"
        if a.is_list
        else f"{a.name} = autocast(cx, {a.name}, cast_to);"
        for a in op.arguments
        if a.type in ("Tensor", "Operand") and not a.written
    ]
    choice = f"tn_dtype cast_to = autocast_dtype(cx, {rules}, {tensors_of(op)});"
    return ["if (autocasting(cx)) {", *(f"  {line}" for line in (choice, *casts)), "}"]


def invocation(op: Op) -> str:
    values = [inner_value(argument) for argument in op.arguments]
    if not op.copies_result:
        return f"op_{op.name}({', '.join(['cx', *values])})"
    target = values[0]
    tensors = [a.name for a in op.arguments if a.type in ("Tensor", "Operand") and not a.is_list]
    values[0] = f"value_before_write(cx, TENSORS({', '.join(tensors)}))"
    return f"write_result(cx, {target}, op_{op.in_place_of}({', '.join(['cx', *values])}))"


def ending(op: Op) -> list[str]:
    call = invocation(op)
    if op.outputs:
        results = ", ".join(f"result.{output.name}" for output in op.outputs)
        places = ", ".join(output.name for output in op.outputs)
        return [
            f"{inner_result(op)} result = {{0}};",
            f"if (!failed(cx)) result = {call};",
            f"op_end_with(cx, &frame, TENSORS({results}), (tn_tensor **[]){{{places}}});",
        ]
    if op.copies_result:
        target = op.arguments[0].name
        return [f"if (begin_write(cx, {target})) {call};", "call_end(cx, &frame, NULL);"]
    if op.result == "void":
        return [f"if (!failed(cx)) {call};", "call_end(cx, &frame, NULL);"]
    if op.result == "bool":
        return [
            f"bool result = !failed(cx) && {call};",
            "call_end(cx, &frame, NULL);",
            "return result && !failed(cx);",
        ]
    return [f"return call_end(cx, &frame, failed(cx) ? NULL : {call});"]


def entry_point(op: Op) -> str:
    function = op.c_function()
    head = c_text.declare(function.result.type, function.name)
    parameters = [c_text.declare(p.type, p.name) for p in function.parameters]
    refusal = {"void": "return;", "bool": "return false;"}.get(op.result, "return NULL;")
    body = [
        *(f"if ({output.name}) *{output.name} = NULL;" for output in op.outputs),
        "call_frame frame;",
        f'if (!op_begin(cx, &frame, "{op.name}")) {refusal}',
        *(line for argument in op.arguments for line in checks(argument)),
        profiling(op),
        *autocasting(op),
        *ending(op),
    ]
    return "\n".join([c_text.call(head, parameters, " {"), *(f"  {line}" for line in body), "}"])


def entry_point_files(families: list[OpFamily]) -> dict[str, str]:
    ops = [op for family in families for op in family.ops]
    introduction = "/* The implementations, whose arguments the exported functions have checked. */"
    declarations = [declaration(op) for op in ops if not op.copies_result]
    includes = ("ops/autocast.h", "ops/entry.h", "ops/op.h", "runtime/generator.h")
    return {
        "core/ops/generated/implementations.h": c_text.header(
            "TENON_OPS_IMPLEMENTATIONS_H",
            introduction,
            '#include "tensor/tensor.h"',
            "\n".join(declarations),
        ),
        "core/ops/generated/entry_points.c": c_text.source(
            "\n".join(f'#include "{name}"' for name in includes), *map(entry_point, ops)
        ),
    }
