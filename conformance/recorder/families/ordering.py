from ..inputs import INF, NAN, tensor, values
from ..suite import Suite
from ..sweeps import THREADED, along_dim


def samples(ops: Suite) -> None:
    sort = ops("sort").given(stable=True)  # PyTorch promises an order for ties only then
    for op in (*map(ops, ("argmax", "argmin", "max_dim", "min_dim")), sort):
        along_dim(op)
        op.case("long-ties", tensor(3, 531, dtype="int32", low=0, high=3), dim=1)
        op.case("column-ties", tensor(131, 67, dtype="int8", low=0, high=3), dim=0)
        op.case("zeros", values([0.0, -0.0, 0.0]), dim=0)
        op.case("late-nans", values([*range(67), NAN, INF, NAN]), dim=0)
        op.case("large-integers", values([2**53 + 1, 2**53 + 2, 2**53], "int64"), dim=0)

    for op in (ops("argmax"), ops("argmin")):
        op.case("flattened", tensor(2, 3).laid_out("transposed"))
        op.case("flattened-keepdim", tensor(2, 3), keepdim=True)
        op.fails("flattened-empty", tensor(0))

    descending = sort.variant("descending", descending=True)
    descending.case("special", values([1, NAN, -INF, 1, INF, NAN, -0.0, 0]))
    descending.case("threaded", tensor(THREADED, dtype="float16"))
    ops("sort").case("defaults", tensor(2, 3))
