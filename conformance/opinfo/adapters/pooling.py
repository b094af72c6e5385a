from typing import Any

from . import Adapter, Call, call


def located(name: str, return_indices: bool) -> str:
    return f"{name}_with_indices" if return_indices else name


def sliding(name: str) -> Adapter:
    def adapt(input: Any, return_indices: bool = False, **settings: Any) -> Call:
        return call(located(name, return_indices), input, **settings)

    return adapt


def adaptive(name: str) -> Adapter:
    def adapt(input: Any, size: Any, return_indices: bool = False) -> Call:
        extents = [-1 if n is None else n for n in size] if isinstance(size, list) else size
        return call(located(name, return_indices), input, extents)

    return adapt


ADAPTERS: dict[str, Adapter] = {
    f"nn.functional.{kind}_pool{rank}d": adapter(f"{kind}_pool{rank}d")
    for kind, adapter in (("max", sliding), ("adaptive_max", adaptive), ("adaptive_avg", adaptive))
    for rank in (1, 2, 3)
}
