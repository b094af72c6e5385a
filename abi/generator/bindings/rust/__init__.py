"""The generated files of bindings/rust."""

from ..api import Api
from .raw import raw_layer
from .safe_types import enums, handles
from .wrappers import wrapper_files


def files(api: Api) -> dict[str, str]:
    safe = {"enums": enums(api), "handles": handles(api), **wrapper_files(api)}
    return {
        "bindings/rust/tenon-sys/src/generated.rs": raw_layer(api),
        **{f"bindings/rust/tenon/src/generated/{name}.rs": text for name, text in safe.items()},
    }
