"""The values of sums, products, derivatives and limits."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import TYPE_CHECKING

import numpy as np

from stepcheck.expr.tree import Expr
from stepcheck.sample import quadrature
from stepcheck.sample.dual import (
    Array,
    Dual,
    Value,
    along,
    each_leaf,
    jointly,
    linear,
    scalar,
    split,
    spread,
    trimmed,
)
from stepcheck.sample.roles import is_infinite, is_whole
from stepcheck.sample.work import Exhausted, Invalid

if TYPE_CHECKING:
    from stepcheck.sample.scope import Scope
    from stepcheck.sample.world import World


def _terms(scope: Scope, expr: Expr) -> list[Value]:
    index, body, *limits = expr.args
    first, last = map(scope.integer, limits)
    if last < first - 1:
        raise Invalid("the limits of a sum or product are in the wrong order")
    scope.world.budget.spend(min(last - first, 1e18) + 1)
    return [scope.at(index.data, k).value(body) for k in range(first, last + 1)]


def _is_endless(scope: Scope, expr: Expr) -> bool:
    plain = scope.world.arithmetic.plain
    return any(abs(plain(scope.value(limit))) == math.inf for limit in expr.args[2:])


def _sum(scope: Scope, expr: Expr) -> Value:
    if _is_endless(scope, expr):
        return quadrature.infinite_sum(scope, expr, lambda inner: inner.value(expr.args[1]))
    if terms := _terms(scope, expr):
        return reduce(add, terms)
    shape = scope.shape(expr)
    return scope.world.arithmetic.lift(np.zeros(shape) if shape else 0)


def _product(scope: Scope, expr: Expr) -> Value:
    f = scope.world.arithmetic
    if _is_endless(scope, expr):
        return f.apply(
            "exp",
            quadrature.infinite_sum(scope, expr, lambda inner: f.apply("log", inner.value(expr.args[1]))),
        )
    return reduce(mul, _terms(scope, expr), f.lift(1))


def _derivative(scope: Scope, expr: Expr) -> Value:
    """Move the variable along each of its entries at once, one direction for each place on a batch axis."""
    variable, body, point = expr.args
    f, axis, shape = scope.world.arithmetic, scope.depth, scope.shape(variable)
    count = math.prod(shape or ())
    scope.world.budget.spend(count * count / 100)
    directions = along(np.eye(count).reshape(count, *shape), axis) if shape else 1
    moving = Dual(axis, scope.value(point), f.lift(directions))
    slope = split(scope.bind(variable.data, moving, count).value(body), axis)[1]
    if shape is None:
        return slope

    def gathered(a: Array) -> Array:
        a = trimmed(spread(a, axis, count).swapaxes(-axis - 3, -1))
        return a.reshape(*a.shape[:-2], *shape) if body.is_scalar else a

    return linear(gathered, slope)


def _limit(scope: Scope, expr: Expr) -> Value:
    """Come very close to the point, in high precision, and see that the value has settled."""
    variable, body, point = expr.args
    f = scope.world.arithmetic
    continuous = body.op == "integral" or (body.op in ("sum", "prod") and is_infinite(point))
    if continuous and variable.data not in body.args[1].free:
        return scope.bind(variable.data, scope.value(point)).value(body)
    if scope.space or (is_whole(variable.data, body) and not body.ops.isdisjoint(("sum", "prod"))):
        raise Exhausted("this limit cannot be computed")
    from stepcheck.sample.balls import BALLS, precision

    with precision(1024):
        precise = scope if f.exact else _rebound(scope, scope.world.redone(BALLS))
        target = precise.value(point)
        near = BALLS.plain(target)
        if np.isinf(near).any():
            paths = [[BALLS.lift(math.copysign(x, near)) for x in (2.0**40 + 1, 2.0**80, 2.0**160)]]
        else:
            paths = [[target + side * 2.0**-bits for bits in (40, 80, 160)] for side in (1, -1)]
        results = []
        for path in paths:
            try:
                results.append(jointly(_settled, [precise.bind(variable.data, x).value(body) for x in path]))
            except Invalid:
                continue
        if not results or np.any(BALLS.order(results[0], results[-1])):
            raise Invalid("a limit does not exist")
        for key, value in precise.world.read.items():
            scope.world.read.setdefault(key, scope.world.fixed.get(key, BALLS.plain(value)))
        result = results[0] if f.exact else each_leaf(BALLS.plain, results[0])
    return scalar(result) if expr.is_scalar else result


def _rebound(scope: Scope, world: World) -> Scope:
    if scope.parent is None:
        return world.root
    (name,), points = scope.names, (scope.depth > scope.parent.depth) * scope.batch // scope.parent.batch
    return _rebound(scope.parent, world).bind(name, each_leaf(world.arithmetic.lift, scope.bound), points)


def _settled(values: list[Array]) -> Value:
    from stepcheck.sample.balls import BALLS

    first, second, third = values
    early, late, size = (np.abs(BALLS.plain(x)) for x in (first - third, second - third, third))
    vanishing = (size <= late) & (late <= 1e-3 * early)
    if (
        not np.all(vanishing | ((late <= 1e-11 * size) & (early <= 1e-3 * size)))
        or not np.isfinite(early).all()
    ):
        raise Invalid("a limit does not exist")
    return np.where(vanishing, BALLS.lift(0), BALLS.widened(third, late))


RULES: dict[str, Callable[[Scope, Expr], Value]] = {
    "sum": _sum,
    "prod": _product,
    "integral": quadrature.integral,
    "deriv": _derivative,
    "limit": _limit,
}
