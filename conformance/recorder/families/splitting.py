from ..inputs import tensor
from ..suite import Suite
from ..sweeps import each_layout, standard


def samples(ops: Suite) -> None:
    split, at = ops("tensor_split"), ops("tensor_split_indices")
    standard(split, tensor(5), 3)
    split.case("more-than-elements", tensor(2, 2), 3, -1)
    split.fails("no-sections", tensor(2), 0)
    split.fails("no-dimensions", tensor(), 1)
    standard(at, tensor(4), [1, 3])
    at.case("any-order", tensor(2, 4), [3, -3, 9], 1)
    at.case("nowhere", tensor(2), [])
    at.fails("dim-out-of-range", tensor(2), [1], 1)

    for name in ("hsplit", "vsplit", "dsplit"):
        for op, where in ((ops(name), 2), (ops(f"{name}_indices"), [1])):
            each_layout(op, tensor(2, 2, 2), where)
            op.case("integers", tensor(2, 2, 2, dtype="int64"), where)
            for shape in ((), (2,), (2, 4)):
                op.attempt(f"of-{len(shape)}-dimensions", tensor(*shape), where)
        ops(name).fails("uneven", tensor(3, 3, 3), 2)
        ops(name).fails("no-sections", tensor(1, 1, 1), 0)
