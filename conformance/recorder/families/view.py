from ..inputs import tensor
from ..suite import Suite
from ..sweeps import standard


def samples(ops: Suite) -> None:
    matrix = tensor(2, 3)
    transposed = matrix.laid_out("transposed")

    view, reshape = ops("view", lambda input, shape: input.view(shape)), ops("reshape")
    standard(view, tensor(2, 4), [2, 2, -1])
    standard(reshape, matrix, [3, -1])
    view.fails("needs-a-copy", transposed, [6])
    for op in (view, reshape):
        op.case("merges", tensor(2, 2, 2).laid_out("sliced"), [4, 2])
        op.case("to-no-dimensions", tensor(1, 1), [])
        op.case("from-no-dimensions", tensor(), [1, -1])
        op.case("empty", tensor(0, 4), [2, -1, 2])
        op.fails("count-differs", matrix, [4])
        op.fails("does-not-divide", matrix, [4, -1])
        op.fails("two-unknowns", matrix, [-1, -1])
        op.fails("ambiguous", tensor(0), [0, -1])
        op.fails("negative", matrix, [-2, -3])
        op.fails("count-overflows", tensor(4), [2**62 + 1, 4])

    flatten = ops("flatten")
    standard(flatten, matrix)
    flatten.case("middle", tensor(2, 2, 2, 2), 1, -2)
    flatten.case("no-dimensions", tensor())
    flatten.case("empty", tensor(2, 0, 3), 1)
    flatten.fails("reversed", matrix, 1, 0)

    squeeze = ops("squeeze")
    standard(squeeze, tensor(2, 1, 2))
    squeeze.case("some", tensor(1, 2, 1), [-1, 1])
    squeeze.case("none-listed", tensor(1, 2), [])
    squeeze.case("no-dimensions", tensor(), 0)
    squeeze.fails("dim-repeats", tensor(1, 2), [0, 0])
    squeeze.fails("dim-out-of-range", matrix, 2)

    unsqueeze = ops("unsqueeze")
    standard(unsqueeze, matrix, 1)
    unsqueeze.case("last", matrix, -1)
    unsqueeze.case("no-dimensions", tensor(), 0)
    unsqueeze.fails("dim-out-of-range", matrix, 3)
    unsqueeze.refuses("past-the-most-dimensions", tensor(*[1] * 16), 0)

    permute = ops("permute")
    standard(permute, tensor(2, 2, 2), [1, -1, 0])
    permute.case("no-dimensions", tensor(), [])
    permute.fails("dim-repeats", matrix, [0, 0])
    permute.fails("too-few", matrix, [0])

    transpose = ops("transpose")
    standard(transpose, matrix, 0, -1)
    transpose.case("same", matrix, 1, 1)
    transpose.case("no-dimensions", tensor(), 0, -1)
    transpose.fails("dim-out-of-range", matrix, 0, 2)

    t = ops("t")
    standard(t, matrix)
    t.case("vector", tensor(2))
    t.case("no-dimensions", tensor())
    t.fails("three-dimensions", tensor(1, 1, 1))

    expand = ops("expand")
    standard(expand, tensor(2, 1), [2, -1, 2])
    expand.case("no-dimensions", tensor(), [3])
    expand.case("to-empty", tensor(1, 2), [0, 2])
    expand.fails("extent-is-not-one", matrix, [4, 3])
    expand.fails("fewer-dimensions", matrix, [3])
    expand.fails("new-unknown", matrix, [-1, 2, 3])

    as_strided = ops("as_strided")
    for dtype in ("float32", "float64", "bfloat16", "int64", "bool"):
        as_strided.case(dtype, tensor(6, dtype=dtype), [2, 2], [1, 3], 1)
    as_strided.case("overlapping", tensor(5), [3, 3], [1, 1])
    as_strided.case("keeps-the-offset", tensor(4).strided(1, offset=2), [2], [2])
    as_strided.case("of-transposed", transposed, [3], [2])
    as_strided.case("of-expanded", matrix.laid_out("expanded"), [2, 2], [1, 1])
    as_strided.case("empty", tensor(2), [0, 5], [9, 9])
    as_strided.fails("past-the-storage", tensor(4), [3], [2])
    as_strided.fails("negative-stride", tensor(4), [2], [-1], 2)
    as_strided.fails("negative-offset", tensor(4), [2], [1], -1)
    as_strided.fails("counts-differ", tensor(4), [2], [1, 1])
