from ..inputs import tensor
from ..suite import Suite
from ..sweeps import each_length, standard


def samples(ops: Suite) -> None:
    cat, stack = ops("cat"), ops("stack")
    for op in (cat, stack):
        dtypes = standard(op, [tensor(2, 2), tensor(2, 2)], -1)
        each_length(op, lambda n: ([tensor(n), tensor(n)],), dtypes)
        op.case("one", [tensor(2)])
        op.case("promotes", [tensor(2, dtype=name) for name in ("int64", "float16", "float32")])
        op.case("some-constant", [tensor(2).constant(), tensor(2)])
        op.case("empty", [tensor(0, 2), tensor(0, 2)], 1)
        op.fails("no-tensors", [])
        op.fails("shapes-differ", [tensor(2, 2), tensor(2, 3)])
        op.fails("dimensions-differ", [tensor(2, 2), tensor(2)])
        op.fails("dim-out-of-range", [tensor(2)], 2)

    cat.case("uneven", [tensor(2, 1), tensor(2, 0), tensor(2, 3)], 1)
    cat.case("skips-empty-vector", [tensor(0), tensor(2, 2)], 1)
    images = [tensor(1, 2, 2, 2).laid_out("channels_last")] * 2
    cat.using(strides=True).case("channels-last", images, 1)
    cat.fails("no-dimensions", [tensor(), tensor()])
    stack.case("no-dimensions", [tensor(), tensor()])
