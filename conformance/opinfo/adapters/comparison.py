from . import Adapter, call

ADAPTERS: dict[str, Adapter] = {
    "where": lambda input, condition, other: call("where", condition, input, other)
}
