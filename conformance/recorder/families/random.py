"""Each oracle lets PyTorch judge the arguments, then takes its values from the specification."""

from typing import Any

import torch

from ..inputs import DTYPES, INF, NAN, tensor, values
from ..philox import Draw, working_dtype
from ..suite import Op, Suite
from ..sweeps import LENGTHS, THREADED, each_length, standard

SEED = 0x1234_5678_9ABC  # both halves of the key matter
DRAW = Draw(SEED)


def rand(size: list[int], dtype: Any = None) -> Any:
    return DRAW.uniform(size, torch.rand(size, dtype=dtype).dtype)


def randn(size: list[int], dtype: Any = None) -> Any:
    return DRAW.normal(size, torch.randn(size, dtype=dtype).dtype)


def randint(high: int, size: list[int], low: int = 0, dtype: Any = None) -> Any:
    checked = torch.randint(low, high, size, dtype=dtype)
    return DRAW.integer(size, low, high).to(checked.dtype)


def randperm(n: int, dtype: Any = torch.int64) -> Any:
    checked = torch.randperm(n, dtype=dtype)
    return DRAW.uniform([n], torch.float64).argsort(stable=True).to(checked.dtype)


def uniform_(input: Any, **bounds: float) -> None:
    low, high = bounds.get("from", 0), bounds.get("to", 1)
    input.uniform_(low, high)
    input.copy_(DRAW.uniform(input.shape, working_dtype(input.dtype)) * (high - low) + low)


def normal_(input: Any, mean: float = 0, std: float = 1) -> None:
    input.normal_(mean, std)
    input.copy_(DRAW.normal(input.shape, working_dtype(input.dtype)) * std + mean)


def dropout(input: Any, p: float = 0.5, training: bool = True) -> Any:
    checked = torch.nn.functional.dropout(input, p, training)
    return DRAW.dropout(input, p) if training and 0 < p < 1 else checked


def multinomial(input: Any, num_samples: int, replacement: bool = False) -> Any:
    checked = torch.multinomial(input, num_samples, replacement)
    weights = input.detach().double()
    if replacement:
        sums = weights.cumsum(-1)
        targets = DRAW.uniform(checked.shape, torch.float64) * sums[..., -1:]
        return torch.searchsorted(sums, targets, right=True)
    waits = -torch.log(1 - DRAW.uniform(input.shape, torch.float64)) / weights
    return waits.argsort(stable=True)[..., :num_samples]


def require_distribution(name: str, drawn: Any, cumulative: Any) -> None:
    """Kolmogorov and Smirnov's test at the 0.1% level, of P(X <= x) at each value drawn."""
    points, counts = drawn.double().unique(return_counts=True)
    distance = (counts.cumsum(0) / drawn.numel() - cumulative(points)).abs().max()
    if distance * drawn.numel() ** 0.5 > 1.95:
        raise ValueError(f"the specification of {name} gives the wrong distribution")


def check_the_specification() -> None:
    """The cases tie a backend to these oracles, and this ties the oracles to mathematics."""
    size = [THREADED]
    for dtype in (torch.float32, torch.float64):
        require_distribution("rand", rand(size, dtype), lambda x: x)
        require_distribution("randn", randn(size, dtype), torch.special.ndtr)
    require_distribution("randint", randint(7, size), lambda x: (x + 1) / 7)
    require_distribution("randperm", randperm(THREADED)[:1000], lambda x: (x + 1) / THREADED)
    require_distribution("dropout", dropout(torch.ones(size), 0.3), lambda x: 0.3 + 0.7 * (x > 0))
    weights = torch.tensor([0.1, 0.4, 0.2, 0.3])
    for drawn in (
        multinomial(weights, THREADED, True),
        multinomial(weights.repeat(THREADED, 1), 1),
    ):
        require_distribution("multinomial", drawn, lambda x: weights.cumsum(0)[x.long()])


def samples(ops: Suite) -> None:
    check_the_specification()

    def seeded(function: Any, **options: Any) -> Op:
        return ops(function.__name__, function).using(seed=SEED, **options)

    exact = {"rtol": 0, "atol": 0}
    from_size(seeded(rand, **exact))
    from_size(seeded(randn))

    integers = seeded(randint, **exact)
    from_size(integers.given(high=2))
    integers.case("negative", -5, 100, [9])
    integers.case("whole-range", -(2**63), 2**63 - 1, [5])
    integers.fails("empty-range", 3, 3, [1])
    integers.fails("past-the-dtype", 0, 300, [1], dtype="uint8")

    permutation = seeded(randperm, **exact)
    for dtype in DTYPES:
        permutation.attempt(dtype, 5, dtype=dtype)
    for length in (0, 1, *LENGTHS):
        permutation.case(f"of-{length}", length)
    permutation.fails("negative", -1)
    permutation.case("fills-the-dtype", 2049, dtype="float16")
    permutation.fails("past-the-dtype", 2050, dtype="float16")
    permutation.refuses("past-bfloat16", 258, dtype="bfloat16")  # PyTorch's would repeat values

    for op in (seeded(uniform_, **exact), seeded(normal_)):
        each_length(op, lambda n: [tensor(n)], standard(op, tensor(2, 3), -1, 2.5))
        op.case("empty", tensor(0))
        op.fails("reversed", tensor(2), 1, -1)
        op.refuses("overlapping", tensor(2).laid_out("expanded"))

    drop = seeded(dropout)
    each_length(drop, lambda n: (tensor(n), 0.3), standard(drop, tensor(2, 3)))
    drop.case("none", tensor(3), 0)
    drop.case("all", values([1, -2, NAN]), 1)
    drop.case("evaluating", tensor(3), training=False)
    drop.case("special", values([NAN, INF] * 4))
    drop.case("empty", tensor(0))
    drop.fails("p-too-large", tensor(2), 1.5)

    weighted(seeded(multinomial))


def from_size(op: Op) -> None:
    for dtype in DTYPES:
        op.attempt(dtype, size=[5], dtype=dtype)
    for length in LENGTHS:
        op.case(f"of-{length}", size=[length])
    op.case("wide-531", size=[3, 177], dtype="float64")
    op.case("empty", size=[0, 2])
    op.case("no-dimensions", size=[])
    op.fails("negative-size", size=[-1])


def weighted(op: Op) -> None:
    standard(op, tensor(2, 5, low=0), 3)
    op.case("many", tensor(3, 531, low=0), 500)
    op.case("replacement", tensor(3, 67, low=0), 531, replacement=True)
    op.case("zero-weights", values([0, 1, 0, 2, 0]), 20, replacement=True)
    op.case("one-class", values([0.5]), 2, replacement=True)
    op.fails("no-samples", values([1, 2]), 0)
    op.fails("too-many", values([1, 2]), 3)
    op.fails("three-dimensions", tensor(1, 1, 2, low=1), 1)
    for replacement in (False, True):
        for label, weights in {"negative": [2, -0.5], "nan": [1, NAN], "zero": [0.0, 0.0]}.items():
            op.fails(f"{label}-{replacement}".lower(), values(weights), 1, replacement)
