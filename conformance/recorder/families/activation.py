from ..inputs import tensor, values
from ..suite import Suite
from ..sweeps import standard, unary

CURVES = ("sigmoid", "logsigmoid", "silu", "gelu", "softplus", "mish", "elu", "celu", "selu")


def samples(ops: Suite) -> None:
    for name in (*CURVES, "softsign", "tanhshrink"):
        unary(ops(name))
        ops(name).case("far-tails", values([-200, -90, 90, 200]))
    unary(ops("gelu").variant("tanh", approximate="tanh"))
    ops("softplus").case("settings", values([-1, 0.5, 0.75, 3]), 2, 1)
    for name in ("elu", "celu"):
        ops(name).case("alpha", values([-2, 0, 1]), 0.5)
    ops("celu").fails("alpha-zero", tensor(2), 0)

    glu = ops("glu")
    standard(glu, tensor(2, 4))
    glu.case("first-dim", tensor(4, 67), 0)
    glu.case("empty", tensor(2, 0))
    glu.fails("odd", tensor(3))
    glu.fails("no-dimensions", tensor())
