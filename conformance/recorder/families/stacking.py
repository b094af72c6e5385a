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
    pad = ops("pad_sequence", torch.nn.utils.rnn.pad_sequence)
    standard(pad, [tensor(1, 2), tensor(3, 2)])
    ragged = [tensor(2), tensor(0), tensor(3)]
    pad.case("batch-first", ragged, batch_first=True, padding_value=-1.5)
    pad.case("left", ragged, padding_side="left")
    pad.case("tokens", [tensor(1, dtype="int64"), tensor(2, dtype="int64")], True, -100, "left")
    pad.case("first-dtype", [tensor(1), tensor(2, dtype="float64")])
    pad.fails("rows-differ", [tensor(2, 2), tensor(2, 3)])
    pad.fails("no-dimensions", [tensor(), tensor()])
    pad.fails("none", [])
