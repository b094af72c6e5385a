from ..inputs import tensor
from ..suite import Suite
from ..sweeps import each_dtype, standard


def samples(ops: Suite) -> None:
    empty = ops("new_empty").using(values=False)
    strided = ops("new_empty_strided").using(values=False, strides=True).given(stride=[1, 3])
    filled = ops("new_full").given(fill_value=2.5)
    for op in (empty, strided, ops("new_zeros"), ops("new_ones"), filled):
        each_dtype(op, tensor(1), [2, 2])
        op.case("another-dtype", tensor(1), [0, 2], dtype="int16")
        op.fails("negative-size", tensor(1), [-1, 2])
    filled.fails("overflows", tensor(1, dtype="int8"), [1], fill_value=300)
    standard(ops("type_as"), tensor(2, 2, dtype="float64", low=0), tensor(1).constant())
