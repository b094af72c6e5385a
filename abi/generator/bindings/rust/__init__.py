"""The generated files of bindings/rust."""

from ..api import Api


def files(api: Api) -> dict[str, str]:
    return {}
