from typing import Any

import torch

from ..inputs import tensor
from ..suite import Suite
from ..sweeps import non_finite, standard


def im2col(input: Any, kernel_size: list[int], **settings: list[int]) -> Any:
    return torch.nn.functional.unfold(input, kernel_size, **settings)


def samples(ops: Suite) -> None:
    columns = ops("im2col", im2col)
    standard(columns, tensor(1, 2, 2, 3), [2, 2])
    non_finite(columns, tensor(1, 1, 2, 2), [2, 2], padding=[1, 1])
    columns.case("settings", tensor(2, 2, 5, 4), [2, 3], [2, 1], [0, 1], [1, 2])
    columns.case("one-example", tensor(2, 3, 3), [2, 2])
    columns.case("large", tensor(2, 5, 19, 35).laid_out("channels_last"), [3, 3], padding=[1, 1])
    columns.case("empty-batch", tensor(0, 2, 3, 3), [2, 2])
    columns.fails("no-channels", tensor(1, 0, 3, 3), [2, 2])
    columns.fails("window-too-large", tensor(1, 1, 3, 3), [4, 4])
    columns.fails("matrix", tensor(3, 3), [2, 2])
    columns.fails("zero-stride", tensor(1, 1, 3, 3), [2, 2], stride=[0, 0])

    fold = ops("fold")
    standard(fold, tensor(2, 4, 2), [2, 3], [2, 2])
    non_finite(fold, tensor(1, 4, 2), [2, 3], [2, 2])
    fold.case("settings", tensor(2, 12, 6), [5, 4], [2, 3], [2, 1], [0, 1], [1, 2])
    fold.case("one-example", tensor(8, 4), [3, 3], [2, 2])
    fold.case("large", tensor(2, 45, 665), [19, 35], [3, 3], padding=[1, 1])
    fold.case("empty-batch", tensor(0, 4, 4), [3, 3], [2, 2])
    fold.fails("rows", tensor(1, 5, 4), [3, 3], [2, 2])
    fold.fails("columns", tensor(1, 4, 5), [3, 3], [2, 2])
    fold.fails("window-too-large", tensor(1, 16, 1), [3, 3], [4, 4])
