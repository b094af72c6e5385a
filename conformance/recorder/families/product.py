from ..inputs import NAN, full, tensor, values
from ..suite import Op, Suite
from ..sweeps import each_length, non_finite, standard


def samples(ops: Suite) -> None:
    mv = ops("mv")
    each_length(
        mv, lambda n: (tensor(n, 5), tensor(5).constant()), standard(mv, tensor(2, 3), tensor(3))
    )
    mv.case("empty-inner", tensor(2, 0), tensor(0))
    mv.fails("lengths-differ", tensor(2, 3), tensor(2))
    mv.fails("batch", tensor(1, 2, 3), tensor(3))

    for op in (ops("dot"), ops("vdot")):
        each_length(op, lambda n: [tensor(n, low=0)] * 2, standard(op, tensor(3), tensor(3)))
        op.case("empty", tensor(0), tensor(0))
        op.fails("matrices", tensor(1, 1), tensor(1, 1))
        op.fails("lengths-differ", tensor(1), tensor(2))
        op.fails("dtypes-differ", tensor(1), tensor(1, dtype="float64"))
    for dtype, length in (("float16", 4096), ("float32", 20_000_000)):
        ones = full(length, value=1, dtype=dtype).constant()
        exact = ops("dot", lambda input, tensor: (input.double() @ tensor.double()).to(input.dtype))
        exact.case(f"{dtype}-adds-wide", ones, ones)

    for op in (ops("outer"), ops("kron")):
        standard(op, tensor(2), tensor(2))
        op.case("promoting", tensor(2, dtype="int64"), tensor(2, dtype="float16"))
        op.case("empty", tensor(0), tensor(2))
        op.attempt("matrices", tensor(2, 2), tensor(2, 1, 3))
        op.attempt("no-dimensions", tensor(), tensor(2))

    with_sum(ops("addmv"), (2,), (2, 3), (3,))
    with_sum(ops("addr"), (2, 3), (2,), (3,))
    with_sum(ops("baddbmm"), (2, 1, 2), (2, 1, 3), (2, 3, 2))
    with_sum(ops("addbmm"), (1, 2), (2, 1, 3), (2, 3, 2))
    mixed = tensor(1, dtype="int64"), tensor(2), tensor(1, dtype="float64")
    ops("addr").using(gradients=False).case("promoting", *mixed)
    ops("addmv").case("empty-inner", tensor(2), tensor(2, 0), tensor(0), 2)
    for op in (ops("baddbmm"), ops("addbmm")):
        op.case("large", tensor(67), tensor(3, 35, 19), tensor(3, 19, 67))
        op.case("empty-inner", tensor(2), tensor(2, 1, 0), tensor(2, 0, 2), 2)
        op.fails("batches-differ", tensor(), tensor(1, 1, 1), tensor(2, 1, 1))

    bilinear = ops("bilinear")
    standard(bilinear, tensor(2, 2), tensor(2, 1), tensor(2, 2, 1), tensor(2))
    bilinear.case("batches", tensor(3, 5, 7), tensor(3, 5, 4), tensor(6, 7, 4))
    bilinear.case("vectors", tensor(2), tensor(3), tensor(1, 2, 3))
    bilinear.case("empty", tensor(0, 2), tensor(0, 3), tensor(1, 2, 3))
    bilinear.fails("batches-differ", tensor(1, 2), tensor(2, 3), tensor(1, 2, 3))
    bilinear.fails("features-differ", tensor(1), tensor(3), tensor(1, 2, 3))

    cross = ops("cross")
    standard(cross, tensor(2, 3), tensor(2, 3))
    non_finite(cross, tensor(3), tensor(3))
    cross.case("first-of-extent-three", tensor(3, 3), tensor(3, 3))
    cross.case("broadcast", tensor(3, 3), tensor(1, 3), -1)
    cross.fails("no-extent-three", tensor(2), tensor(2))
    cross.fails("dimensions-differ", tensor(1, 3), tensor(3), -1)


def with_sum(op: Op, *shapes: tuple[int, ...]) -> None:
    addend, *factors = (tensor(*shape) for shape in shapes)
    standard(op, addend, *factors)
    op.case("scaled", tensor(), *factors, -0.5, 1.5)
    op.case("beta-0-ignores-nan", values([NAN]), *factors, 0, 2)
    op.case("scaled-integers", *(x.to("int64") for x in (addend, *factors)), 2**53 + 1, -3)
    op.fails("input-does-not-broadcast", tensor(5), *factors)
