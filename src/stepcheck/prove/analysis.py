"""The normal form of the operations of calculus and probability, and of definitions by cases."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING

from stepcheck.expr.tree import Expr
from stepcheck.prove import grids
from stepcheck.prove.form import (
    binding,
    calculus,
    indicators,
    labels,
    limits,
    moments,
    powers,
    signs,
    sums,
    symbols,
)
from stepcheck.prove.form.matrices import Matrix, fresh
from stepcheck.prove.form.poly import Atom, Poly, Undefined, Unsupported
from stepcheck.prove.grids import Grid

if TYPE_CHECKING:
    from stepcheck.prove.lower import Scope


def binder(operation: Callable[[Atom, Poly], Poly]) -> Callable[[Scope, Expr], Grid]:
    def lower(scope: Scope, expr: Expr) -> Grid:
        variable, inner = scope.entered(expr)
        body = inner.lower(expr.args[1])
        taken = frozenset().union(*(end.free for end in variable.args))
        return body.map(lambda cell: _clear_of(cell, taken)).each(lambda entry: operation(variable, entry))

    return lower


def _clear_of(cell: Matrix, taken: frozenset[Atom]) -> Matrix:
    return cell if taken.isdisjoint(cell.indices) else cell.renamed()


def summation(scope: Scope, expr: Expr) -> Grid:
    return binder(lambda variable, body: sums.total((variable,), body))(scope, expr)


def over(scope: Scope, expr: Expr) -> Grid:
    kind = expr.data[0]
    return binder(_OVER[kind])(scope, expr) if kind in _OVER else summation(scope, expr)


def _product(variable: Atom, body: Poly) -> Poly:
    if not signs.is_positive(body):
        raise Unsupported
    body.ring.use("the laws of products")
    return powers.exp(sums.total((variable,), powers.log(body)))


def _largest(variable: Atom, body: Poly) -> Poly:
    """Constant terms and positive factors come out of a maximum."""
    ring, terms = body.ring, body.split((variable,))
    constant = terms.pop((), ring.zero)
    if not terms:
        return constant
    lead = terms[max(terms, key=lambda mono: labels.mono_colour(mono, {}))]
    scale = powers.absolute(lead) if signs.is_nonzero(lead) else ring.one
    function = binding.bind((variable,), powers.reduced(powers.divide(body - constant, scale)))
    return constant + scale * ring.atom("opaque", "max", (function,)).poly


_OVER: dict[str, Callable[[Atom, Poly], Poly]] = {
    "prod": _product,
    "max": _largest,
    "min": lambda variable, body: -_largest(variable, -body),
}


def limit(scope: Scope, expr: Expr) -> Grid:
    point = scope.end(expr.args[2])

    def both_sides(variable: Atom, body: Poly) -> Poly:
        value = limits.limit(body, variable, point, 1)
        if not limits.infinite(point) and not powers.vanishes(
            value - limits.limit(body, variable, point, -1)
        ):
            raise Unsupported
        return value

    try:
        return binder(both_sides)(scope, expr)
    except Undefined:
        raise Unsupported from None


def derivative(scope: Scope, expr: Expr) -> Grid:
    """Each block of the variable is a new unconstrained one; the point's properties enter only afterwards."""
    ring, (symbol, body, at) = scope.ring, expr.args
    scope.check_binder(expr)
    ring.use("the rules of differentiation")
    point = scope.lower(at)
    heads = [[ring.variable("real") for _ in row] for row in point.cells]
    pairs = [list(zip(ours, row, strict=True)) for ours, row in zip(heads, point.cells, strict=True)]
    variable = Grid(
        tuple(
            tuple(c.with_body(symbols.entry(h.poly, (), [i.poly for i in c.indices])) for h, c in row)
            for row in pairs
        )
    )
    value = scope.binding(symbol.data, variable).lower(body)
    values = {head: cell.as_lambda() for row in pairs for head, cell in row}

    def by(head: Atom, like: Matrix, cell: Matrix) -> Matrix:
        rows, columns = fresh(like.rows), fresh(like.columns)
        slope = binding.substitute(calculus.derivative(cell.body, head, rows + columns), values)
        if body.is_scalar or symbol.is_scalar:
            return Matrix(cell.rows + rows, cell.columns + columns, slope)
        return Matrix(cell.rows, rows, slope)

    if body.is_scalar:
        return Grid(tuple(tuple(by(head, like, value.only) for head, like in row) for row in pairs))
    if symbol.is_scalar:
        return value.map(lambda cell: by(*pairs[0][0], cell))
    return Grid(tuple(tuple(by(*pair[0], row[0]) for pair in pairs) for row in value.cells))


def compare(scope: Scope, expr: Expr) -> Grid:
    gap = scope.scalar(expr.args[1]) - scope.scalar(expr.args[0])
    if expr.data in ("=", "!="):
        return grids.scalar(indicators.delta(gap) if expr.data == "=" else 1 - indicators.delta(gap))
    return grids.scalar(indicators.above(gap) if expr.data == "<" else 1 - indicators.above(-gap))


def cases(scope: Scope, expr: Expr) -> Grid:
    """Where no condition holds the value is undefined, so the last branch may take all that is left."""
    branches = list(zip(expr.args[::2], expr.args[1::2], strict=True))
    left, parts = scope.ring.one, []
    for condition, value in branches[:-1]:
        test = scope.scalar(condition)
        holds = test if powers.vanishes(test * test - test) else 1 - indicators.delta(test)
        if not powers.vanishes(left * holds):
            parts.append(_branch(scope, value, left * holds))
        left = indicators.settled(left * (1 - holds))
    if left or not parts:
        parts.append(_branch(scope, branches[-1][1], left))
    return reduce(Grid.__add__, parts)


def _branch(scope: Scope, value: Expr, chosen: Poly) -> Grid:
    """A branch that has no value where it is not chosen would spoil the sum of all branches."""
    grid = scope.lower(value)
    if chosen != scope.ring.one:
        for cell in grid:
            divisors = [a for mono in cell.body.terms for a, e in mono if e < 0 or a.kind == "power"]
            if any(not a.free.isdisjoint(chosen.free) and signs.of_atom(a) & signs.ZERO for a in divisors):
                raise Unsupported
    return grid.scaled(chosen)


def probability(scope: Scope, expr: Expr) -> Grid:
    ring, (name, count) = scope.ring, expr.data
    events = [
        moments.event(event.data, scope.packed(event.args[1:]), scope.packed(event.args[:1]), ring)
        for event in expr.args
    ]
    if count < len(events):
        ring.use("the definition of conditional probability")
    joint, given = (moments.joint(name, ring.sum(part)) for part in (events, events[count:]))
    return grids.scalar(powers.divide(joint, given))


def expect(scope: Scope, expr: Expr) -> Grid:
    body, *conditions = expr.args
    given = [
        value
        for c in conditions
        for value in (
            [scope.ring.symbol(c.data).poly]
            if c.op == "sym" and not c.args and c.data not in scope.bound
            else scope.packed([c])
        )
    ]
    taken = frozenset().union(*(value.free for value in given))
    inner = scope.lower(body).map(lambda cell: _clear_of(cell, taken))
    return inner.each(lambda entry: moments.expect(entry, expr.data, given))
