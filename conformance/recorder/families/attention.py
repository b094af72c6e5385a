import math
from typing import Any

import torch

from ..inputs import INF, NAN, Input, mask, tensor, values
from ..suite import Op, Suite
from ..sweeps import standard
from .random import DRAW, SEED

NAME = "scaled_dot_product_attention"


def heads(*batch: int, queries: int = 2, keys: int = 3, width: int = 2) -> list[Input]:
    return [tensor(*batch, length, width, low=-1, high=1) for length in (queries, keys, keys)]


def with_dropout(query: Any, key: Any, value: Any, dropout_p: float, **settings: Any) -> Any:
    """Attending to an identity matrix gives the probabilities, which the specified draw drops."""
    identity = torch.eye(key.shape[-2], dtype=key.dtype).expand(*key.shape[:-1], -1)
    probabilities = getattr(torch.nn.functional, NAME)(query, key, identity, **settings)
    return DRAW.dropout(probabilities, dropout_p) @ value


def samples(ops: Suite) -> None:
    op = ops(NAME)
    standard(op, *heads(2, 2))
    shapes(op)
    masks(op)
    op.case("scale", *heads(1, 2), scale=-0.75)
    op.case("huge-scores", *heads(1, 1), scale=1e4)
    op.case(
        "nan", values([[NAN, 1], [1, 1]]).constant(), *(part.constant() for part in heads()[1:])
    )
    for queries, keys, width in ((67, 67, 32), (35, 531, 17), (300, 259, 64)):
        sized = heads(2, 3, queries=queries, keys=keys, width=width)
        op.case(f"{queries}-by-{keys}", *sized)
        op.case(f"{queries}-by-{keys}-causal", *sized, is_causal=True)
    packed = [
        part.strided(3 * 35 * 32, 16, 3 * 32, 1)
        for part in heads(2, 2, queries=35, keys=35, width=16)
    ]
    op.case("packed", *packed, is_causal=True)

    dropping = ops(NAME, with_dropout).using(seed=SEED)
    dropping.case("dropout", *heads(2, 2), dropout_p=0.4)
    dropping.case("dropout-float64", *(part.to("float64") for part in heads(2)), dropout_p=0.4)
    dropping.case("dropout-all", *heads(1, 2), dropout_p=1)
    dropping.case(
        "dropout-causal", *heads(2, 3, queries=67, keys=131, width=8), dropout_p=0.1, is_causal=True
    )
    dropping.case("dropout-learned-mask", *heads(2, 2), tensor(2, 3), 0.4)
    op.fails("dropout-too-large", *heads(1, 1), dropout_p=1.5)


def shapes(op: Op) -> None:
    query, key, value = heads(2, 2)
    for batch in ((), (2,), (2, 1, 2)):
        op.case(f"batch-of-{len(batch)}-dimensions-{math.prod(batch)}", *heads(*batch))
    op.case("broadcast", query, *heads(1)[1:])
    op.case("wider-values", query, key, tensor(2, 2, 3, 5))
    op.case("shared-heads", tensor(2, 4, 2, 2), key, value, enable_gqa=True)
    op.case("empty-batch", *heads(0, 2))
    op.case("no-queries", *heads(1, 2, queries=0))
    op.using(gradients=False).case("no-keys", *heads(1, 2, keys=0))
    op.fails("heads-differ", tensor(2, 4, 2, 2), key, value)
    op.fails("heads-do-not-divide", tensor(2, 3, 2, 2), key, value, enable_gqa=True)
    op.fails("widths-differ", tensor(2, 2, 2, 3), key, value)
    op.refuses("lengths-differ", query, key, tensor(2, 2, 4, 2))
    op.fails("dtypes-differ", query, key.to("float64"), value)
    op.fails("vectors", tensor(2), tensor(2), tensor(2))


def masks(op: Op) -> None:
    given = heads(2, 2)
    op.case("causal", *given, is_causal=True)
    op.case("causal-more-queries", *heads(1, 2, queries=4), is_causal=True)
    op.case("bool-mask", *given, mask(2, 1, 2, 3))
    op.case("masked-row", *given, values([[1, 0, 1], [0, 0, 0]], "bool"))
    op.case("added-mask", *given, values([[-INF, 1, 0], [-INF, -INF, -INF]]).constant())
    op.case("learned-mask", *given, tensor(2, 2, 3))
    op.case("mask-and-causal", *given, tensor(2, 3).constant(), is_causal=True)
    op.case("float32-mask", *(part.to("bfloat16") for part in given), tensor(2, 3).constant())
    op.case("padding-mask", *heads(3, 2, queries=35, keys=67, width=8), mask(3, 1, 1, 67))
    op.fails("mask-shape", *given, mask(3, 2))
    op.fails("integer-mask", *given, tensor(2, 3, dtype="int64"))
