from . import Adapter

ADAPTERS: dict[str, Adapter] = {"split": ("split", "split_with_sizes")}
