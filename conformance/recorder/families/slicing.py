import torch

from ..inputs import tensor
from ..suite import Suite
from ..sweeps import standard


def samples(ops: Suite) -> None:
    matrix = tensor(2, 3)

    select = ops("select")
    standard(select, matrix, 1, -1)
    select.case("to-no-dimensions", tensor(3), 0, 1)
    select.case("empty", tensor(2, 0), 0, 1)
    select.fails("index-too-large", matrix, 1, 3)
    select.fails("index-too-small", matrix, 1, -4)
    select.fails("no-dimensions", tensor(), 0, 0)

    part = ops("slice", torch.ops.aten.slice.Tensor)
    standard(part, matrix, 1, 0, 3, 2)
    part.case("whole", matrix)
    part.case("from-the-end", tensor(5), 0, -4, -1)
    part.case("clamps", tensor(5), 0, -(2**63), 2**63 - 1, 3)
    part.case("huge-step", tensor(5), 0, 1, None, 2**62)
    part.case("reversed-is-empty", tensor(5), 0, 4, 2)
    part.fails("zero-step", matrix, step=0)
    part.fails("negative-step", matrix, step=-1)
    part.fails("no-dimensions", tensor())

    narrow = ops("narrow")
    standard(narrow, matrix, 1, -2, 2)
    narrow.case("empty-at-the-end", matrix, 1, 3, 0)
    narrow.fails("past-the-end", matrix, 1, 2, 2)
    narrow.fails("length-overflows", matrix, 1, 2, 2**63 - 1)
    narrow.fails("negative-length", matrix, 1, 0, -1)
    narrow.fails("no-dimensions", tensor(), 0, 0, 1)

    unbind = ops("unbind")
    standard(unbind, tensor(2, 2), 1)
    unbind.case("empty", tensor(0, 2))
    unbind.fails("no-dimensions", tensor())

    split, chunk = ops("split"), ops("chunk")
    for op in (split, chunk):
        standard(op, matrix, 2, 1)
        op.case("more-than-there-is", tensor(3), 4)
        op.case("empty", tensor(0, 2), 2)
        op.fails("zero", matrix, 0)
        op.fails("negative", matrix, -1)
        op.fails("no-dimensions", tensor(), 1)
    split.case("nothing-by-zero", tensor(0), 0)
    chunk.case("fewer-than-asked", tensor(6), 4)

    with_sizes = ops("split_with_sizes")
    standard(with_sizes, matrix, [1, 2], -1)
    with_sizes.case("empty-piece", tensor(3), [2, 0, 1])
    with_sizes.fails("wrong-total", tensor(3), [1, 1])
    with_sizes.fails("negative", tensor(3), [4, -1])

    unfold = ops("unfold", torch.Tensor.unfold)
    standard(unfold, matrix, 1, 2, 1)
    unfold.case("gaps", tensor(8), 0, 2, 3)
    unfold.case("long", tensor(531, 3), 0, 7, 2)
    unfold.case("no-dimensions", tensor(), 0, 1, 1)
    unfold.case("empty-windows", tensor(2), 0, 0, 1)
    unfold.fails("too-wide", matrix, 0, 3, 1)
    unfold.fails("zero-step", matrix, 0, 1, 0)
