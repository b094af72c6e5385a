from ..inputs import FLOATS, INF, tensor, values
from ..suite import Suite
from ..sweeps import each_layout, non_finite, standard


def samples(ops: Suite) -> None:
    unit = ops("normalize")
    standard(unit, tensor(2, 3))
    non_finite(unit, tensor(3, 2))
    for p in (1, 3, INF):
        unit.case(f"p-{p}", tensor(2, 3), p, [0])
    unit.case("two-dimensions", tensor(2, 2, 3), dim=[0, -1])
    unit.case("below-eps", values([[0, 0], [0.125, 0], [3, 4]]), eps=0.5)
    unit.case("large", tensor(67, 531))
    unit.case("empty", tensor(0, 2))
    unit.fails("dim-out-of-range", tensor(3))

    cosine, distance = ops("cosine_similarity"), ops("pairwise_distance")
    for op in (cosine, distance):
        for dtype in FLOATS:
            op.case(dtype, tensor(2, 3, dtype=dtype), tensor(2, 3, dtype=dtype))
        each_layout(op, tensor(2, 3), tensor(2, 3))
        non_finite(op, tensor(3, 2), tensor(3, 2))
        op.case("broadcast", tensor(2, 1), tensor(3))
        op.case("dtypes-differ", tensor(2, 3), tensor(2, 3, dtype="float64"))
        op.case("large", tensor(67, 531), tensor(67, 531))
        op.case("empty", tensor(0, 2), tensor(0, 2))
        op.fails("shapes-differ", tensor(2, 2), tensor(2, 3))
    cosine.case("columns", tensor(2, 3), tensor(2, 3), 0)
    cosine.case("below-eps", values([[0, 0], [0.125, 0.25]]), tensor(2, 2), eps=0.5)
    cosine.fails("integers", tensor(2, 2, dtype="int64"), tensor(2, 2, dtype="int64"))
    cosine.fails("negative-eps", tensor(2, 2), tensor(2, 2), eps=-1)
    distance.case("settings", tensor(2, 3), tensor(2, 3), 1, 0.25, True)
    distance.case("equal", values([1, 2]), values([1, 2]))
    distance.case("integers", tensor(3, dtype="int64"), tensor(3, dtype="int64"))
