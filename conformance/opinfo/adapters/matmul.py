from . import Adapter, call

ADAPTERS: dict[str, Adapter] = {"__rmatmul__": lambda input, other: call("matmul", other, input)}
