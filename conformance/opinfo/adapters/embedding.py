from . import Adapter, call

# OpInfo puts the weight first.
ADAPTERS: dict[str, Adapter] = {
    "nn.functional.embedding": lambda weight, input, **rest: call(
        "embedding", input, weight, **rest
    ),
    "nn.functional.embedding_bag": lambda weight, input, **rest: call(
        "embedding_bag", input, weight, **rest
    ),
}
