"""The generated files of bindings/julia."""

from ..api import Api
from .native import constructors, initialisers, ops, tables
from .raw import raw_layer

NOTICE = "# Generated from abi/manifest.json by `make generate`. Do not edit.\n\n"


def files(api: Api) -> dict[str, str]:
    parts = {
        "lib": raw_layer(api),
        "tables": tables(api),
        "ops": ops(api),
        "init": initialisers(api),
        "constructors": constructors(api),
    }
    return {
        f"bindings/julia/src/generated/{name}.jl": NOTICE + "\n".join(lines).rstrip() + "\n"
        for name, lines in parts.items()
    }
