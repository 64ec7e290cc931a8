"""Definite integrals by double-exponential quadrature, and infinite series, each with an error estimate."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from itertools import pairwise
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from stepcheck.expr.build import ZERO, sub
from stepcheck.expr.tree import BINDERS, Expr
from stepcheck.sample import dual
from stepcheck.sample.algebra import or_nan
from stepcheck.sample.dual import Array, Value, along, linear, scalar, spread, trimmed
from stepcheck.sample.roles import is_whole
from stepcheck.sample.work import Exhausted, Invalid

if TYPE_CHECKING:
    from stepcheck.sample.scope import Scope

ACCURACY = 1e-6  # the largest error estimate, relative to the sum of the terms' sizes
_GRIDS = {1: (257, 1025, 4097), 2: (129, 321), 3: (65,)}  # by the number of nested integrals
_FIRST_BATCH = 64  # terms of a series; cheap enough to go on even if they are still growing
_DIVERGES = "an integral or a series does not converge"


class _Coarse(Invalid):
    """A finer grid may help."""


@lru_cache(maxsize=32)
def _rule(infinite_ends: int, points: int) -> tuple[Array, Array]:
    """Nodes and weights for (0, 1), (0, ∞) or the whole line. No node is a round number."""
    t, step = np.linspace(*((-5.01, 3.2), (-5.51, 4.0), (-4.01, 4.0))[infinite_ends], points, retstep=True)
    u, du = np.pi / 2 * np.sinh(t), np.pi / 2 * np.cosh(t) * step
    if infinite_ends == 0:
        return 1 / (1 + np.exp(-2 * u)), du / (2 * np.cosh(u) ** 2)
    return (np.exp(u), np.exp(u) * du) if infinite_ends == 1 else (np.sinh(u), np.cosh(u) * du)


def integral(scope: Scope, expr: Expr) -> Value:
    if scope.world.arithmetic.exact:
        raise Exhausted("an integral cannot be bounded rigorously")
    if scope.grid:
        return _over_entries(scope, expr, scope.grid, [])
    grids = _GRIDS.get(_nesting(scope, expr))
    if grids is None:
        raise Exhausted("it has too many nested integrals")
    for points in grids[:-1]:
        try:
            return _over_entries(scope, expr, points, [], refinable=True)
        except _Coarse:
            continue
    return _over_entries(scope, expr, grids[-1], [])


def _nesting(scope: Scope, expr: Expr) -> int:
    if "integral" not in expr.ops:
        return 0
    own = math.prod(scope.dimensions(expr.args[0])) if expr.op == "integral" else 0
    return own + max(_nesting(scope, argument) for argument in expr.args)


def _over_entries(
    scope: Scope, expr: Expr, points: int, entries: list[Value], refinable: bool = False
) -> Value:
    """Integrate over the entries of the variable that are not yet among `entries`."""
    variable, body, *limits = expr.args
    shape = scope.shape(variable)
    if shape and len(entries) == math.prod(shape):
        point = linear(lambda a: a.reshape(*a.shape[:-2], *shape), dual.join(entries, -1))
        return scope.bind(variable.data, point).value(body)
    sign, edges = _edges(scope, expr, *map(scope.value, limits))
    pieces, ends = [], []
    for low, high in pairwise(edges):
        nodes, weights, infinite_ends = _piece(scope, low, high, points)
        ends.append(infinite_ends)
        inner = scope.bind("" if shape else variable.data, nodes, points)
        inner.grid = points
        values = _over_entries(inner, expr, points, [*entries, nodes]) if shape else inner.value(body)
        pieces.append(values * weights)
    result = dual.jointly(lambda terms: _total(scope, terms, ends, points, refinable), pieces) * sign
    return scalar(result) if expr.is_scalar else result


def _piece(scope: Scope, low: Value, high: Value, points: int) -> tuple[Value, Value, int]:
    """Nodes, weights and the number of infinite ends."""
    below, above = (bool(np.isinf(scope.world.arithmetic.plain(edge)).any()) for edge in (low, high))
    nodes, weights = (along(a, scope.depth) for a in _rule(below + above, points))
    if not below and not above:
        return low + (high - low) * nodes, (high - low) * weights, 0
    return (nodes if below and above else high - nodes if below else low + nodes), weights, below + above


def _edges(scope: Scope, expr: Expr, low: Value, high: Value) -> tuple[Value, list[Value]]:
    """The orientation of the range, and its ends with the integrand's kinks in between."""
    f, (variable, body) = scope.world.arithmetic, expr.args[:2]
    kinks = _kinks(body, variable.data)[:4] if variable.is_scalar else []
    sign = 1.0
    if (
        kinks
        or np.isinf(f.plain(low) + 2 * f.plain(high)).any()
        or np.isnan(f.plain(low) + f.plain(high)).any()
    ):
        sign, low, high = f.order(high, low), f.smaller(low, high), f.larger(low, high)
    inside: list[Value] = []
    for kink in kinks:
        # Exact if the expression is linear; otherwise the error estimate shows what was missed.
        at_one, at_two = (or_nan(scope.at(variable.data, x).value, kink) for x in (1, 2))
        if np.all(np.abs(f.plain(at_one - at_two)) > 0):
            root = f.smaller(high, f.larger(low, 1 + at_one * f.reciprocal(at_one - at_two)))
            for k, other in enumerate(inside):
                inside[k], root = f.smaller(other, root), f.larger(other, root)
            inside.append(root)
    edges = [low]
    for edge in (*inside, high):
        if np.any(f.plain(edge) != f.plain(edges[-1])):
            edges.append(edge)
    return sign, edges if len(edges) > 1 else [low, high]


@lru_cache(maxsize=256)
def _kinks(expr: Expr, name: str) -> list[Expr]:
    """Scalars whose zeros are where the expression is not smooth in the named variable."""
    if name not in expr.free or expr.ops.isdisjoint(("fn", "compare", "norm")):
        return []
    found = [kink for argument in expr.args for kink in _kinks(argument, name)]
    if expr.op in BINDERS:
        found = [kink for kink in found if expr.args[0].data not in kink.free]
    sharp = expr.op in ("compare", "norm") or (expr.op == "fn" and expr.data in ("abs", "sign", "max", "min"))
    if sharp and all(argument.is_scalar for argument in expr.args):
        found.append(sub(*(*expr.args, ZERO)[:2]))
    return list(dict.fromkeys(found))


def _total(
    scope: Scope, pieces: list[Array], infinite_ends: list[int], points: int, refinable: bool
) -> Array:
    """Add up weighted values. Where they overflow or are undefined, their neighbours must be negligible."""
    value = mass = lost = change = np.zeros(())
    for piece, ends in zip(pieces, infinite_ends, strict=True):
        terms = spread(piece, scope.depth, points).swapaxes(-scope.depth - 3, 0)
        finite = np.isfinite(terms)
        if finite.all():
            sizes = np.abs(terms)
        else:
            terms = np.where(finite, terms, 0.0)
            sizes = np.abs(terms)
            # Away from the ends, a term that is merely small may be where the integrand leaves its domain.
            inland = _rule(ends, points)[1][1:].reshape(-1, *(1,) * (terms.ndim - 1)) > 1e-12
            cuts = (finite[1:] != finite[:-1]) * np.where(inland, 1e9, 1.0)
            lost = lost + ((sizes[1:] + sizes[:-1]) * cuts).sum(0)
            lost = lost + np.where((finite[1:] & inland).any(0), 0.0, np.inf)
        whole = terms.sum(0)
        value, mass, lost = value + whole, mass + sizes.sum(0), lost + 10 * (sizes[0] + sizes[-1])
        change = change + np.abs(whole - 2 * terms[::2].sum(0))
    # An odd entry or a derivative that vanishes identically is measured against the others.
    allowed = ACCURACY * mass.max((-1, -2), keepdims=True) + 1e-14 * (mass < 1e-13)
    good = lost <= allowed
    if not scope.grid:  # the outermost integral judges the inner ones by their effect
        if refinable and (lost <= 1e3 * allowed).any() and not (change + lost <= allowed).all():
            raise _Coarse
        good &= change <= allowed
    if not good.any():
        raise Invalid(_DIVERGES)
    result = np.where(good, scope.world.arithmetic.widened(value, change + lost), np.nan)
    return trimmed(result[None].swapaxes(0, -scope.depth - 3))


def series(
    scope: Scope, index: Expr, first: int, step: int, term: Callable[[Scope], Value], body: Expr
) -> Value:
    """The sum of `term` for index = first, first + step, ... without end."""
    if scope.world.arithmetic.exact:
        raise Exhausted("a series cannot be bounded rigorously")
    together = not is_whole(index.data, body) or _only_counts(index.data, body)
    for count in (_FIRST_BATCH, 1024) if together else (32, 128, 512):
        indices = first + step * np.arange(float(count))
        if together:
            terms = term(scope.bind(index.data, along(indices, scope.depth), count))
        else:
            each = [or_nan(term, scope.at(index.data, k)) for k in indices.tolist()]
            terms = dual.jointly(lambda arrays: _laid_out(arrays, scope.depth), each)
        try:
            result = linear(partial(_series_total, scope, count), terms)
        except _Coarse:
            continue
        return scalar(result) if body.is_scalar else result
    raise Invalid(_DIVERGES)


def _only_counts(name: str, body: Expr) -> bool:
    """Whether the index appears only where a whole array of values can stand, as in (-1)^k or a binomial."""
    picks = ("sym", "row", "event", "sum", "prod", "stack")
    return not any(
        name in argument.free
        for part in body.walk()
        if part.op in picks or (part.op == "pow" and not part.is_scalar)
        for argument in part.args[{"sym": 0, "sum": 2, "prod": 2}.get(part.op, 1) :]
    )


def _laid_out(arrays: list[Array], axis: int) -> Array:
    shape = np.broadcast_shapes((1,) * (axis + 3), *{a.shape for a in arrays})
    return np.concatenate([a if a.shape == shape else a + np.zeros(shape) for a in arrays], -axis - 3)


def _series_total(scope: Scope, count: int, values: Array) -> Array:
    terms = spread(values, scope.depth, count).swapaxes(-scope.depth - 3, 0)
    finite = np.isfinite(terms).reshape(count, -1).all(1)
    usable = (
        count if finite.all() else int(finite.argmin())
    )  # factorials overflow long after they stop mattering
    if usable < 16:
        raise Invalid(_DIVERGES)
    sizes = np.abs(terms[:usable])
    value, mass = terms[:usable].sum(0), sizes.sum(0)
    error = usable * sizes[-4:].max(0)
    if not (error <= 1e-10 * mass).all():
        late, earlier = sizes[-usable // 4 :].max(0), sizes[usable // 4 : usable // 2].max(0)
        if count != _FIRST_BATCH and not (late <= 0.8 * earlier).all():
            raise Invalid(_DIVERGES)
        guess, doubt = _extrapolated(terms[:usable].cumsum(0))
        value, error = np.where(doubt < error, guess, value), np.fmin(doubt, error)
        if not (error <= (ACCURACY if count >= 512 else 1e-10) * mass).all():
            raise _Coarse
    result = scope.world.arithmetic.widened(value, error)
    return trimmed(result[None].swapaxes(0, -scope.depth - 3))


def _extrapolated(sums: Array) -> tuple[Array, Array]:
    """Wynn's epsilon algorithm on the sums of 2^j terms, where a tail in powers of 1/n becomes geometric."""
    column = sums[[(1 << j) - 1 for j in range(2, len(sums).bit_length())]]
    shrinking = np.abs(column[-1] - column[-2]) < 0.97 * np.abs(column[-2] - column[-3])
    before, guess, doubt = np.zeros_like(column), column[-1], np.full(column.shape[1:], np.inf)
    while len(column) > 2:
        last = column[-1]
        for _ in range(2):
            before, column = column, before[1 : len(column)] + 1 / np.diff(column, axis=0)
        moved = np.abs(column[-1] - (column[-2] if len(column) > 1 else last))
        better = shrinking & (moved < doubt)
        guess, doubt = np.where(better, column[-1], guess), np.where(better, moved, doubt)
    return guess, doubt


def infinite_sum(scope: Scope, expr: Expr, term: Callable[[Scope], Value]) -> Value:
    index, body, *limits = expr.args
    first, last = (scope.world.arithmetic.plain(scope.value(limit)) for limit in limits)
    if math.isinf(first):
        middle = 0 if math.isinf(last) else scope.integer(limits[1])
        halves = [(middle, -1), (1, 1)] if math.isinf(last) else [(middle, -1)]
    else:
        halves = [(scope.integer(limits[0]), 1)]
    return reduce(add, (series(scope, index, start, step, term, body) for start, step in halves))
