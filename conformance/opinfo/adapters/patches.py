from . import Adapter

ADAPTERS: dict[str, Adapter] = {"nn.functional.unfold": "im2col"}
