import torch

from ..inputs import tensor
from ..suite import Suite
from ..sweeps import standard


def samples(ops: Suite) -> None:
    blocks = ops("block_diag", lambda tensors: torch.block_diag(*tensors))
    product = ops("cartesian_prod", lambda tensors: torch.cartesian_prod(*tensors))
    for op in (*map(ops, ("hstack", "vstack", "dstack", "column_stack")), blocks, product):
        standard(op, [tensor(2), tensor(2)])
        op.attempt("no-dimensions", [tensor(), tensor()])
        op.attempt("matrices", [tensor(2, 2), tensor(2, 2)])
        op.attempt("matrix-and-vector", [tensor(2, 2), tensor(2)])
        op.attempt("three-dimensions", [tensor(1, 2, 1), tensor(1, 2, 1)])
        op.attempt("lengths-differ", [tensor(2), tensor(3), tensor(1)])
        op.attempt("promoting", [tensor(2, dtype="int64"), tensor(2, dtype="float16")])
        op.attempt("empty", [tensor(0), tensor(0)])
        op.attempt("one", [tensor(2)])
        op.attempt("none", [])
    for n in (1, 2, 3):
        op = ops(
            f"atleast_{n}d_sequence", lambda tensors, n=n: getattr(torch, f"atleast_{n}d")(tensors)
        )
        standard(op, [tensor(), tensor(2), tensor(1, 2)])
