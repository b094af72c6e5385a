"""The generated files of bindings/go."""

from ..api import Api


def files(api: Api) -> dict[str, str]:
    return {}
