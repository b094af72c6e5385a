import torch

from ..inputs import INF, tensor, values
from ..suite import Suite
from ..sweeps import each_layout


def samples(ops: Suite) -> None:
    cdist = ops("cdist")
    each_layout(cdist, tensor(2, 3), tensor(2, 3))
    for p in (0, 0.5, 1, 1.5, 2, 3, INF):
        cdist.case(
            f"p-{p}", tensor(2, 1, 2, 2, dtype="float64"), tensor(2, 2, 2, dtype="float64"), p
        )
        cdist.case(f"p-{p}-ties", values([[1, 2], [0, 3]]), values([[1, 2], [1, 4]]), p)
    # PyTorch has no kernel for half types.
    widening = ops("cdist", lambda x1, x2: torch.cdist(x1.float(), x2.float()).to(x1.dtype))
    widening.case("bfloat16", tensor(2, 3, dtype="bfloat16"), tensor(2, 3, dtype="bfloat16"))
    cdist.case("by-product", tensor(2, 30, 9), tensor(27, 9))
    cdist.case("forced-product", tensor(2, 3), tensor(2, 3), 2, "use_mm_for_euclid_dist")
    wide = tensor(70, 130, dtype="float64")
    cdist.case("several-blocks", wide, wide, 2, "donot_use_mm_for_euclid_dist")
    cdist.case("no-points", tensor(0, 3), tensor(2, 3))
    cdist.case("no-features", tensor(2, 0), tensor(2, 0), INF)
    cdist.fails("integers", tensor(1, 1, dtype="int64"), tensor(1, 1, dtype="int64"))
    cdist.fails("vectors", tensor(2), tensor(2))
    cdist.fails("features-differ", tensor(2, 1), tensor(2, 3))
    cdist.fails("negative-p", tensor(1, 1), tensor(1, 1), -1)
