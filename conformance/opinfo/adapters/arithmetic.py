from . import Adapter, call


def _reflected(name: str) -> Adapter:
    return lambda input, other, **rest: call(name, other, input, **rest)


ADAPTERS: dict[str, Adapter] = {
    "__radd__": _reflected("add"),
    "__rsub__": _reflected("sub"),
    "__rmul__": _reflected("mul"),
    "__rdiv__": _reflected("div"),
    "__rmod__": _reflected("remainder"),
    "__rpow__": _reflected("pow"),
    "polygamma": _reflected("polygamma"),
    "special.polygamma": _reflected("polygamma"),
    "__rand__": _reflected("bitwise_and"),
    "__ror__": _reflected("bitwise_or"),
    "__rxor__": _reflected("bitwise_xor"),
}
