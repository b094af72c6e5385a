from ..inputs import NAN, tensor, values
from ..suite import Suite
from ..sweeps import standard, unary

PLAIN = ("relu", "leaky_relu", "hardtanh", "relu6", "hardsigmoid", "hardswish")


def samples(ops: Suite) -> None:
    for name in (*PLAIN, "hardshrink", "softshrink"):
        unary(ops(name))
        ops(name).case("corners", values([-4, -3, 3, 6, 7]))
    ops("leaky_relu").case("negative-slope", tensor(4), -2)
    ops("hardtanh").case("bounds", tensor(6), -0.5, 1.25)
    ops("hardtanh").fails("bounds-cross", tensor(2), 1, -1)
    for name in ("hardshrink", "softshrink"):
        ops(name).case("lambd", tensor(6), 1.25)
    ops("softshrink").fails("negative-lambd", tensor(2), -1)
    unary(ops("threshold").given(threshold=1, value=7))

    rrelu = ops("rrelu")
    standard(rrelu, tensor(2, 2))
    rrelu.case("training-with-one-slope", tensor(6), 0.25, 0.25, True)
    rrelu.fails("bounds-cross", tensor(2), 0.5, 0.25)

    prelu = ops("prelu")
    standard(prelu, tensor(2, 3), tensor(3))
    prelu.case("channels", tensor(2, 3, 67), tensor(3))
    prelu.case("one-slope", values([-1, 0, 2]), tensor(1))
    prelu.case("no-dimensions", tensor(), tensor(1))
    prelu.case("empty", tensor(0, 3), tensor(3))
    prelu.using(gradients=False).case("nan", values([NAN, -1]), tensor())
    prelu.fails("channels-differ", tensor(2, 3), tensor(2))
    prelu.fails("dtypes-differ", tensor(2, 3), tensor(3, dtype="float64"))
