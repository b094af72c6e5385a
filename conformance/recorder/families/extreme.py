from ..inputs import NAN, tensor, values
from ..suite import Suite
from ..sweeps import along_dim, non_finite, standard
from .ordering import with_positions
from .reduction import over_dims


def samples(ops: Suite) -> None:
    for op in (ops("amax"), ops("amin")):
        along_dim(op)
        over_dims(op)
    along_dim(ops("aminmax"))
    ops("aminmax").case("everything", tensor(2, 3))

    for op in (ops("max"), ops("min")):
        standard(op, tensor(2, 3))
        non_finite(op, tensor(4))
        op.case("ties", values([2, 1, 2, 1]))
        op.case("nans-share", values([NAN, 1, NAN]))
        op.fails("empty", tensor(0))

    for name in ("argmax", "argmin", "max_dim", "min_dim"):
        with_positions(ops(name))
    for op in (ops("argmax"), ops("argmin")):
        op.case("flattened", tensor(2, 3).laid_out("transposed"))
        op.case("flattened-keepdim", tensor(2, 3), keepdim=True)
        op.fails("flattened-empty", tensor(0))
