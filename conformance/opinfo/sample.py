"""An OpInfo sample with PyTorch's results, in plain data that loads without PyTorch."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


class InexpressibleError(Exception):
    """The sample cannot become a case, so it fails."""


@dataclass(eq=False)
class Tensor:
    """An argument, and what is expected of it. Each part is in the case format."""

    value: Json
    grad: Json | None = None
    after: Json | None = None  # if the call changed it

    @property
    def shape(self) -> list[int]:
        return list(self.value["shape"])

    @property
    def dtype(self) -> str:
        return str(self.value["dtype"])


@dataclass
class Sample:
    """Arguments are Tensors, lists and Python values; a dtype or another constant is its word."""

    id: str
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)
    tensors: list[Tensor] = field(default_factory=list)  # all those among the arguments
    expectations: Json = field(default_factory=dict)  # the case's keys that name no argument
    obstacle: str | None = None  # why no table could express it
