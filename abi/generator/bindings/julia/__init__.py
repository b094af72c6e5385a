"""The generated files of bindings/julia."""

from ..api import Api


def files(api: Api) -> dict[str, str]:
    return {}
