"""Moments, densities and abstract probabilities. Only the symbols declared with `random` are random."""

from __future__ import annotations

from collections.abc import Sequence

from stepcheck.api.convert import Reader
from stepcheck.api.errors import UsageError
from stepcheck.api.statements import fitted
from stepcheck.api.term import Term, Value, combine, make_term
from stepcheck.expr import build
from stepcheck.expr.derived import normal_density
from stepcheck.expr.latex import latex
from stepcheck.expr.shape_words import describe
from stepcheck.expr.tree import ONE, Expr


def several(values: Value | Sequence[Value]) -> list[Value]:
    return list(values) if isinstance(values, list | tuple) else [values]


def _conditions(reader: Reader, given: Value | Sequence[Value]) -> list[Expr]:
    return [reader.plain(value, "what a moment is conditional on") for value in several(given)]


def _template(name: str, arguments: int, given: Sequence[Expr]) -> str:
    condition = r" \mid " + ", ".join("#" * len(given)) if given else ""
    return rf"\operatorname{{{name}}}[{', '.join('#' * arguments)}{condition}]"


def E(value: Value, given: Value | Sequence[Value] = ()) -> Term:
    reader = Reader()
    return make_term(build.expect(reader.read(value), "", _conditions(reader, given)), reader.sources)


def _covariance(name: str, values: Sequence[Value], given: Value | Sequence[Value]) -> Term:
    reader = Reader()
    sides, conditions = reader.each(values), _conditions(reader, given)
    if any(side.shape[1] is not ONE for side in sides):
        raise UsageError(f"{name} needs scalars or columns")
    meaning = build.covariance(sides[0], sides[-1], "", conditions)
    template = _template(name, len(sides), conditions)
    return make_term(build.shown(template, meaning, sides + conditions), reader.sources)


def Var(value: Value, given: Value | Sequence[Value] = ()) -> Term:
    """The variance of a scalar, or the covariance matrix of a column."""
    return _covariance("Var", [value], given)


def Cov(left: Value, right: Value | None = None, given: Value | Sequence[Value] = ()) -> Term:
    return _covariance("Cov", [left] if right is None else [left, right], given)


def _event(reader: Reader, item: Value) -> Expr:
    expr = reader.read(item)
    variable, value = expr.args if expr.op == "compare" and expr.data == "=" else (expr, expr)
    name = variable
    while name.op == "transpose":
        name = name.args[0]
    if name.op in ("sym", "shown") and (name.op == "sym" or name.data.endswith("_{#}")):
        return build.event(name.data, value, name.args[name.op == "shown" :])
    if name.op == "row" and name.args[0].op == "sym" and not name.args[0].args:
        return build.event(name.args[0].data + "_{#}", value, name.args[1:])
    raise UsageError(f"{latex(expr)} is not an event: use a symbol, its entry or row, or Eq(symbol, value)")


def prob(*events: Value, given: Value | Sequence[Value] = (), name: str = "p") -> Term:
    """p(events | given) under one joint distribution; another `name` is another distribution."""
    if not events:
        raise UsageError("prob needs an event, as in prob(y, given=w)")
    reader = Reader()
    parts = [[_event(reader, item) for item in items] for items in (events, several(given))]
    return make_term(build.prob(name, *parts), reader.sources)


def marginal(value: Value, over: Value, continuous: bool = False) -> Term:
    """The sum, or the integral, over every value that the variable `over` can take."""
    reader = Reader()
    variable, body = reader.plain(over, "the variable of a marginal"), reader.read(value)
    return make_term(build.over("integral" if continuous else "sum", variable, body, ""), reader.sources)


def normal(value: Value, mean: Value, covariance: Value) -> Term:
    """The Gaussian density at a scalar or a column. The last argument is the variance, not the deviation."""

    def density(x: Expr, mean: Expr, covariance: Expr) -> Expr:
        size = x.shape[0]
        if covariance.shape != (size, size):
            raise UsageError(f"the covariance of {describe(x.shape)} is {describe((size, size))}")
        meaning = normal_density(x, fitted(mean, x), covariance)
        return build.shown(r"\mathcal{N}(# \mid #, #)", meaning, [x, mean, covariance])

    return combine(density, value, mean, covariance)
