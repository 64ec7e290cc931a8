"""Python operators for writing expressions briefly. `*` is the matrix product."""

from fractions import Fraction

from stepcheck.expr import build
from stepcheck.expr.tree import Expr


def plain(value):
    if isinstance(value, Term):
        return value.expr
    if isinstance(value, list | tuple):
        return tuple(map(plain, value))
    return build.num(Fraction(value)) if isinstance(value, int | float) else value


def lifted(constructor, *leading):
    return lambda *arguments: Term(constructor(*leading, *map(plain, arguments)))


def _both_ways(constructor):
    return lifted(constructor), lambda self, other: lifted(constructor)(other, self)


def _flat(constructor, op):
    """a + b + c is one sum, as the reader of notes makes it."""
    return lambda *pair: constructor(*(part for x in pair for part in (x.args if x.op == op else (x,))))


class Term:
    def __init__(self, expr: Expr):
        self.expr = expr

    __add__, __radd__ = _both_ways(_flat(build.add, "add"))
    __sub__, __rsub__ = _both_ways(lambda a, b: _flat(build.add, "add")(a, build.neg(b)))
    __mul__, __rmul__ = _both_ways(lambda a, b: _product(a, b))
    __truediv__, __rtruediv__ = _both_ways(build.div)
    __pow__, __rpow__ = _both_ways(build.power)
    __neg__ = lifted(build.neg)
    __abs__ = lifted(build.fn, "abs")
    T = property(lifted(build.transpose))

    def __getitem__(self, index):
        return (
            lifted(build.entry)(self, *index) if isinstance(index, tuple) else lifted(build.row)(self, index)
        )


def _product(left, right):
    """A product that has become a scalar stays one factor."""
    parts = [
        x.args if x.op == "mul" and (not x.is_scalar or all(a.is_scalar for a in x.args)) else (x,)
        for x in (left, right)
    ]
    return build.mul(*parts[0], *parts[1])


def symbols(names, rows=1, columns=1):
    return [lifted(build.sym, name)((rows, columns)) for name in names.split()]


def family(name, rows=1):
    return lambda *indices: lifted(build.sym, name + "_{" + "#" * len(indices) + "}")((rows, 1), indices)


def function(name):
    return lambda *arguments: lifted(build.call, name)(arguments)


def distribution(name):
    def events(outcomes):
        return [build.event(outcome.expr.data, outcome.expr) for outcome in outcomes]

    return lambda *outcomes, given=(): Term(build.prob(name, events(outcomes), events(given)))


def d(body, variable):
    return lifted(build.deriv)(variable, body, variable)


def over(variable, body):
    return lifted(build.over, "sum")(variable, body, variable.expr.data)


def E(body, given=()):
    return lifted(build.expect)(body, "", given)


def cov(left, right, given=()):
    return lifted(build.covariance)(left, right, "", given)


def zeros(rows):
    return lifted(build.filled, 0)((rows, 1))


exp, log, sin, cos, tanh, sigmoid, gamma, binom, erf, maximum, minimum = (
    lifted(build.fn, name)
    for name in ("exp", "log", "sin", "cos", "tanh", "sigmoid", "gamma", "binom", "erf", "max", "min")
)
inv, sqrt, tr, det, norm, diag, vec, kron, hadamard, block, eye, total, product, integral, derivative = map(
    lifted,
    (
        *(build.inverse, build.sqrt, build.trace, build.det, build.norm, build.diag, build.vec, build.kron),
        *(
            build.hadamard,
            build.block,
            build.identity,
            build.total,
            build.product,
            build.integral,
            build.deriv,
        ),
    ),
)
delta = lifted(build.compare, "=")
pi, infinity = Term(build.PI), Term(build.INFINITY)
