"""Expressions with operators, so that a table of claims reads like mathematics."""

from fractions import Fraction
from functools import partial

from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions, Claim, Law
from stepcheck.expr.tree import ONE, Expr
from stepcheck.prove import Proof, prove


def raw(value):
    if isinstance(value, Term):
        return value.expr
    if isinstance(value, int | Fraction):
        return build.num(value)
    return [raw(item) for item in value] if isinstance(value, list | tuple) else value


def lifted(operation):
    return lambda *args: Term(operation(*map(raw, args)))


def flipped(operation):
    return lambda a, b: lifted(operation)(b, a)


class Term:
    def __init__(self, expr: Expr):
        self.expr = expr

    __add__, __radd__ = lifted(build.add), flipped(build.add)
    __sub__, __rsub__ = lifted(build.sub), flipped(build.sub)
    __mul__, __rmul__ = lifted(build.mul), flipped(build.mul)
    __truediv__, __rtruediv__ = lifted(build.div), flipped(build.div)
    __pow__, __rpow__ = lifted(build.power), flipped(build.power)
    __neg__ = lifted(build.neg)
    __lt__, __le__ = (lifted(partial(build.compare, relation)) for relation in ("<", "<="))
    __gt__ = flipped(partial(build.compare, "<"))
    T, I = property(lifted(build.transpose)), property(lifted(build.inverse))

    def __getitem__(self, place):
        return (
            lifted(build.entry)(self, *place) if isinstance(place, tuple) else lifted(build.row)(self, place)
        )


def symbols(names, rows=1, columns=1):
    return [Term(build.sym(name, (raw(rows), raw(columns)))) for name in names.split()]


def family(name, rows=1, columns=1):
    return lambda *indices: Term(
        build.sym(name + "#" * len(indices), (raw(rows), raw(columns)), raw(indices))
    )


def function(name):
    return lambda *args: Term(build.call(name, raw(args)))


def eye(size):
    return Term(build.identity(raw(size)))


def filled(value, rows, columns=1):
    return Term(build.filled(value, (raw(rows), raw(columns))))


def d(body, variable):
    return lifted(build.deriv)(variable, body, variable)


def total(index, body, last, first=1):
    return lifted(build.total)(index, body, first, last)


def product(index, body, last, first=1):
    return lifted(build.product)(index, body, first, last)


def over(variable, body, kind="sum"):
    return Term(build.over(kind, raw(variable), raw(body), variable.expr.data))


def P(*events, given=(), name="p"):
    ours, theirs = ([build.event(e.expr.data, e.expr) for e in part] for part in (events, given))
    return Term(build.prob(name, ours, theirs))


def E(body, *given, measure=""):
    return Term(build.expect(raw(body), measure, raw(given)))


def law(symbol, mean=None, covariance=None, **more):
    return {symbol.expr.data: Law(symbol.expr, raw(mean), raw(covariance), **more)}


exp, log, absolute, sin, cos, tan, tanh, sinh, cosh, sigmoid, gamma, binom, erf, Phi, maximum, sign = (
    lifted(partial(build.fn, name))
    for name in [
        "exp",
        "log",
        "abs",
        "sin",
        "cos",
        "tan",
        "tanh",
        "sinh",
        "cosh",
        "sigmoid",
        "gamma",
        "binom",
        "erf",
        "Phi",
        "max",
        "sign",
    ]
)
sqrt, tr, det, norm, had, kron, vec, diag, block, stack, integral, limit, cov, cases = map(
    lifted,
    (
        *(build.sqrt, build.trace, build.det, build.norm, build.hadamard, build.kron, build.vec, build.diag),
        *(build.block, build.stack, build.integral, build.limit, build.covariance, build.cases),
    ),
)
delta = lifted(partial(build.compare, "="))
one, half, pi, inf = Term(ONE), Term(build.HALF), Term(build.PI), Term(build.INFINITY)

n, m, p, i, j, k, a, b, c, s, t, r = symbols("n m p i j k a b c s t r")
A, B, C, S = symbols("A B C S", n, n)
u, v, y, z = symbols("u v y z", n)
X, U = symbols("X U", n, p)
w, h = symbols("w h", p)
R, V = symbols("R V", p, p)
x, q = family("x"), family("q")
f, g = function("f"), function("g")


def assume(equations=(), bounds=(), laws=None, independent="", values=None, **properties):
    """`positive="a b"` gives those symbols that property."""
    known = {}
    for trait, names in properties.items():
        for name in names.split():
            known[name] = known.get(name, frozenset()) | {trait}
    return Assumptions(
        known,
        {name: tuple(map(Fraction, allowed)) for name, allowed in (values or {}).items()},
        tuple(raw(bounds)),
        tuple(map(tuple, raw(equations))),
        laws or {},
        frozenset([frozenset(independent.split())] if independent else []),
    )


def attempt(left, right, known=None, kind="equal", premise=None, variables=()):
    claim = Claim(kind, raw(left), raw(right), premise and tuple(raw(premise)), tuple(raw(variables)))
    return prove(claim, known or assume())


def separates(left, right, wrong, known=None, **claim):
    """The claim is proved, and is not once its right side is replaced by the near miss."""
    assert isinstance(attempt(left, right, known, **claim), Proof)
    assert not isinstance(attempt(left, wrong, known, **claim), Proof)
