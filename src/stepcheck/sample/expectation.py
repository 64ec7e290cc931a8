"""Expectations, plain and conditional, as finite sums over a `Space`."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from stepcheck.expr.tree import Expr
from stepcheck.sample import dual
from stepcheck.sample.draw import Indices
from stepcheck.sample.dual import Value, linear, scalar, trimmed
from stepcheck.sample.quadrature import ACCURACY
from stepcheck.sample.roles import degree
from stepcheck.sample.space import MOST_HERMITE_NODES, Space
from stepcheck.sample.work import Exhausted, Invalid

if TYPE_CHECKING:
    from stepcheck.sample.scope import Scope

_CONDITIONAL_NODES = 4  # a value that is conditioned on must be a node of every expectation


def expect(scope: Scope, expr: Expr) -> Value:
    if scope.space:
        return _mean(scope, scope.space, expr)
    setting, f = scope.world.setting, scope.world.arithmetic
    laws = [setting.assumptions.laws[name] for name in setting.random]
    normal = [law.symbol for law in laws if law.normal]
    highest = degree(expr.args[0], frozenset(setting.random)) if normal else 0
    if normal and (expr.data or not expr.args[0].free.isdisjoint(setting.definitions)):
        highest = math.inf
    if setting.conditions:
        if highest >= 2 * _CONDITIONAL_NODES:
            raise Exhausted("this conditional expectation cannot be computed")
        return _mean(scope, Space(scope, _CONDITIONAL_NODES, expr.size), expr)
    if highest < 40:
        return _mean(scope, Space(scope, max(2, int(highest) // 2 + 1), expr.size), expr)
    # Not a polynomial: count the normal coordinates, then use as many nodes as fit, and fewer for the error.
    census = Space(scope, 2, expr.size)
    _mean(scope, census, expr)
    nodes = max(4, min(MOST_HERMITE_NODES, int(60_000 ** (1 / max(1, len(census.sources))))))
    for count in (nodes, 12_000) if len(census.sources) == 1 else (nodes,):
        fine, coarse = (_mean(scope, Space(scope, n, expr.size), expr) for n in (count, count * 7 // 8))
        if np.all(np.abs(f.plain(fine - coarse)) <= ACCURACY * np.abs(f.plain(fine)).max() + 1e-14):
            return fine + 4 * (coarse - fine) if f.rough else fine
    raise Invalid("an expectation does not converge")


def outcome(scope: Scope, symbol: Expr, indices: Indices) -> Value:
    """One value that a random symbol really takes, so that an expectation can be conditional on it."""
    space = Space(scope, _CONDITIONAL_NODES, 1)
    values = space.variable(scope.within(space), symbol, indices, scope.shape(symbol))
    first = linear(lambda a: trimmed(a[(0,) * max(0, a.ndim - space.first_axis - 2)]), values)
    return scalar(first) if symbol.is_scalar else first


def _mean(scope: Scope, space: Space, expr: Expr) -> Value:
    body, *given = expr.args
    f, inner = scope.world.arithmetic, scope.within(space)
    scope.world.budget.spend(20)
    values = inner.value(body)
    if not given:
        result = space.mean(values, expr.data)
    else:
        seen = _labels(inner, given)
        result = 0
        for label in np.unique(_labels(scope, given).reshape(-1, seen.shape[-1]), axis=0):
            scope.world.budget.spend(10 + seen.size * f.cost / 100)
            matches = (seen == label).all(-1, keepdims=True)
            if not matches.any():
                raise Invalid("an expectation is conditional on a value that never occurs")
            chosen = f.lift(1.0 * matches)
            mean = space.mean(values * chosen, expr.data) * f.reciprocal(space.mean(chosen, expr.data))
            result = result + (mean * chosen if scope.space else mean)
    return scalar(result) if expr.is_scalar else result


def _labels(scope: Scope, given: list[Expr]) -> Value:
    """The entries of the given symbols in one row, rounded so that equal values are equal floats."""
    plain = scope.world.arithmetic.plain
    row = dual.join([dual.flattened(plain(scope.value(symbol))) for symbol in given], -1)
    if row.ndim > 2 and not scope.space:
        raise Invalid("an expectation is conditional on a value that varies")
    return np.round(row, 8) + 0.0
