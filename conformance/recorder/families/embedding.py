from ..inputs import INF, NAN, Input, indices, tensor, values
from ..suite import Op, Suite
from ..sweeps import each_length, standard


def rows(*items: int) -> Input:
    return values(items, "int64")


def samples(ops: Suite) -> None:
    lookup(ops("embedding").using(learned=("weight",)))
    bags(ops("embedding_bag").using(learned=("weight",)))

    hot = ops("one_hot")
    standard(hot, tensor(2, 2, low=0, high=3))
    hot.case("more-classes", rows(1, 0), 4)
    hot.case("long", indices(531, below=67), 67)
    hot.case("no-dimensions", values(2, "int64"))
    hot.case("empty", rows(), 3)
    hot.fails("empty-without-classes", rows())
    hot.fails("negative", rows(1, -1))
    hot.fails("too-large", rows(3), 3)


def lookup(op: Op) -> None:
    repeats = rows(2, 0, 2, 3, 2)
    dtypes = standard(op, indices(2, 2, below=3), tensor(3, 2))
    each_length(op, lambda n: (indices(7, below=3), tensor(3, n)), dtypes)
    op.case("many", indices(33, 67, below=65), tensor(65, 35))
    op.case("int32-index", values([1, 0], "int32"), tensor(2, 2))
    op.case("no-dimensions", values(1, "int64"), tensor(2, 2))
    op.case("empty", indices(0, 2, below=2), tensor(2, 2))
    op.case("padding", repeats, tensor(4, 2), 2)
    op.case("padding-from-the-end", repeats, tensor(4, 2), -1)
    op.case("by-frequency", repeats, tensor(4, 2), scale_grad_by_freq=True)
    for p in (1, 2, 0.5, INF):
        op.case(f"max-norm-{p}", repeats, tensor(4, 3), max_norm=1.5, norm_type=p)
    op.fails("index-too-large", rows(3), tensor(3, 2))
    op.fails("index-negative", rows(-1), tensor(3, 2))
    op.fails("index-into-nothing", rows(0), tensor(0, 2))
    op.fails("index-too-large-with-max-norm", rows(0, 3), tensor(3, 2), max_norm=0.1)
    op.fails("float-index", values([0]), tensor(3, 2))
    op.fails("vector-weight", rows(0), tensor(3))
    op.fails("padding-out-of-range", rows(0), tensor(3, 2), 3)


def bags(op: Op) -> None:
    items = rows(2, 0, 2, 3, 1)
    standard(op, indices(2, 3, below=4), tensor(4, 2))
    for mode in ("sum", "mean", "max"):
        bag = op.variant(mode, mode=mode)
        bag.case("offsets", items, tensor(4, 2), rows(0, 2))
        bag.case("empty-bags", items, tensor(4, 2), rows(0, 0, 3, 5))
        bag.case("last-offset", items, tensor(4, 2), rows(0, 2, 5), include_last_offset=True)
        bag.case("padding", items, tensor(4, 2), rows(0, 1, 4), padding_idx=-2)
        bag.case("large", indices(35, 67, below=531), tensor(531, 35))
    op.case("max-norm", items, tensor(4, 2), rows(0, 2), 1.0)
    op.case("ties", rows(1, 0), values([[1, 2], [1, 3]]), rows(0), mode="max")
    op.case("nan", rows(0, 1), values([[NAN], [1]]).constant(), rows(0), mode="max")
    op.case("weighted", items, tensor(4, 2), rows(0, 2), mode="sum", per_sample_weights=tensor(5))
    op.fails("weighted-mean", items, tensor(4, 2), rows(0), per_sample_weights=tensor(5))
    op.fails("no-offsets", items, tensor(4, 2))
    op.fails("matrix-with-offsets", indices(2, 2, below=4), tensor(4, 2), rows(0))
    op.fails("first-offset", items, tensor(4, 2), rows(1))
    op.fails("offset-past-the-end", items, tensor(4, 2), rows(0, 6))
    op.fails("index-too-large", rows(4), tensor(4, 2), rows(0))
    op.refuses("offsets-decrease", items, tensor(4, 2), rows(0, 3, 2))
