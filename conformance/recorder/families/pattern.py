from ..inputs import DTYPES, tensor
from ..suite import Suite
from ..sweeps import LENGTHS


def samples(ops: Suite) -> None:
    for op in (ops("linspace"), ops("logspace")):
        for dtype in DTYPES:
            op.attempt(dtype, 0, 2, 5, dtype=dtype)
        for steps in (0, 1, 2, *LENGTHS):
            op.case(f"of-{steps}", 1.5, -0.25, steps)
        op.case("integers-from-floats", 0.5, 4.9, 4, dtype="int64")
        op.case("from-tensors", tensor().constant(), tensor(dtype="int64"), 3)
        op.fails("negative-steps", 0, 1, -1)
        op.fails("from-a-vector", tensor(1), 1, 2)
    ops("logspace").case("base", -1, 3, 5, 2)

    for dtype in DTYPES:
        ops("eye").case(dtype, 2, 3, dtype=dtype)
        ops("scalar_tensor").case(dtype, 2.5, dtype=dtype)
    for n in (0, 1, 200):
        ops("eye").case(f"of-{n}", n)
    ops("eye").fails("negative", 2, -1)
    ops("scalar_tensor").case("integer", 3)
    ops("scalar_tensor").fails("overflows", 300, dtype="int8")

    for op in (ops("tril_indices"), ops("triu_indices")):
        for offset in (-9, -2, 0, 1, 9):
            op.case(f"tall-at-{offset}", 4, 2, offset)
            op.case(f"wide-at-{offset}", 2, 4, offset, dtype="int32")
        op.case("large", 300, 290, 7)
        op.case("empty", 3, 0)
        op.fails("negative", -1, 2)
    ops("tril_indices").case("corner-of-a-huge-matrix", 2**28, 2**28, 2 - 2**28)
    ops("triu_indices").case("corner-of-a-huge-matrix", 2**28, 2**28, 2**28 - 2)
