import torch

from ..inputs import DTYPES, tensor
from ..suite import Suite
from ..sweeps import each_layout, non_finite, standard


def samples(ops: Suite) -> None:
    diagonal = ops("diagonal")
    standard(diagonal, tensor(2, 3))
    for offset in (-9, -1, 2, 2**40):
        diagonal.case(f"at-{offset}", tensor(3, 2, 4), offset, -1, 0)
    diagonal.fails("one-dim-twice", tensor(2, 2), 0, 1, -1)
    diagonal.fails("vector", tensor(2))

    embed = ops("diag_embed")
    standard(embed, tensor(2, 2))
    non_finite(embed, tensor(3))
    embed.case("elsewhere", tensor(2, 2), -1, 2, 0)
    embed.case("empty", tensor(0), 2)
    embed.fails("one-dim-twice", tensor(2), 0, 0, -2)
    embed.refuses("overflowing", tensor(2), -(2**63))

    standard(ops("diag"), tensor(2), 1)
    ops("diag").case("matrix", tensor(3, 4), -1)
    ops("diag").fails("three-dimensions", tensor(1, 1, 1))
    standard(ops("diagflat"), tensor(2, 1), -1)
    ops("diagflat").case("no-dimensions", tensor())

    # PyTorch's CUDA kernel, which takes every dtype.
    summing = ops("trace", lambda input: torch.diagonal(input).sum())
    for dtype in DTYPES:
        summing.case(dtype, tensor(2, 3, dtype=dtype))
    each_layout(ops("trace"), tensor(3, 2))
    ops("trace").case("empty", tensor(0, 2))
    ops("trace").fails("batch", tensor(1, 2, 2))

    for op in (ops("tril"), ops("triu")):
        standard(op, tensor(2, 3))
        non_finite(op, tensor(2, 2))
        for offset in (-(2**40), -1, 1, 2**40):
            op.case(f"at-{offset}", tensor(2, 3, 2), offset)
        op.case("large", tensor(3, 131, 130), 5)
        op.case("empty", tensor(0, 2))
        op.fails("vector", tensor(2))
