"""Claims that two sides are equal: always, up to a constant, or as a consequence of an equation."""

from __future__ import annotations

from collections.abc import Iterator

from stepcheck.expr import build
from stepcheck.expr.tree import Expr
from stepcheck.prove import equations, grids, roles, written
from stepcheck.prove.attempt import Attempt
from stepcheck.prove.form import powers, signs
from stepcheck.prove.form.poly import Atom, Poly, Unsupported
from stepcheck.prove.grids import Grid


def _difference(attempt: Attempt, left: Expr, right: Expr) -> Grid:
    if left.shape != right.shape:
        raise Unsupported
    return attempt.scope.lower(left) - attempt.scope.lower(right)


def equal(attempt: Attempt) -> bool:
    return attempt.is_zero(_difference(attempt, attempt.claim.left, attempt.claim.right))


def varying(poly: Poly, variables: frozenset[Atom]) -> Poly:
    """The terms that depend on the variables."""
    return poly - poly.split(variables).get((), poly.ring.zero)


def is_constant(attempt: Attempt, poly: Poly) -> bool:
    rest = varying(poly, attempt.variables)
    return attempt.vanishes(rest) or powers.reduced(rest).free.isdisjoint(attempt.variables)


def offset(attempt: Attempt) -> bool:
    return all(
        is_constant(attempt, c.body) for c in _difference(attempt, attempt.claim.left, attempt.claim.right)
    )


def ratios(left: Poly, right: Poly, variables: frozenset[Atom]) -> Iterator[Poly]:
    """Candidates for a constant by which the left is a multiple of the right."""
    ours, theirs = left.split(variables), right.split(variables)
    shared = [mono for mono in ours if mono and mono in theirs and not powers.vanishes(theirs[mono])]
    for mono in shared[:2]:
        yield powers.reduced(powers.divide(ours[mono], theirs[mono]))


def _constant_of_proportion(attempt: Attempt, left: Grid, right: Grid) -> Poly | None:
    ring, variables = attempt.ring, attempt.variables
    if attempt.claim.left.is_scalar and right.only.body:
        (a, ours), (b, theirs) = (powers.factorise(side.only.body) for side in (left, right))
        factors = {atom: ours.get(atom, 0) - theirs.get(atom, 0) for atom in (*ours, *theirs)}
        moving = {atom: e for atom, e in factors.items() if e and not atom.free.isdisjoint(variables)}
        exponent = ring.sum(atom.args[0] * e for atom, e in moving.items() if atom.kind == "exp")
        if a and b and all(atom.kind == "exp" for atom in moving) and is_constant(attempt, exponent):
            return ring.monomial({atom: e for atom, e in factors.items() if atom not in moving})
    return _multiple(attempt, left, right, variables)


def _multiple(attempt: Attempt, left: Grid, right: Grid, variables: frozenset[Atom]) -> Poly | None:
    """A scalar that is free of the variables, and by which the right side is multiplied to give the left."""
    ours, theirs = grids.entrywise(lambda a, _: a, left, right), grids.entrywise(lambda _, b: b, left, right)
    for a, b in zip(ours, theirs, strict=True):
        moving = variables.union(a.indices)
        for factor in ratios(a.body, b.on(a.indices), moving or a.body.free):
            if attempt.is_zero(left - right.scaled(factor)):
                return factor
    return None


def proportional(attempt: Attempt) -> bool:
    claim, scope = attempt.claim, attempt.scope
    if claim.left.shape != claim.right.shape:
        return False
    factor = _constant_of_proportion(attempt, scope.lower(claim.left), scope.lower(claim.right))
    if factor is None:
        return False
    names = {variable.data for variable in claim.variables}
    for part in written.factors([claim.left, claim.right]) if not _is_unit(factor) else ():
        if part.is_scalar and part.free.isdisjoint(names):
            attempt.conditions.require("nonzero", part)
    for side in (claim.left, claim.right):
        if side.is_scalar and not _is_unit(factor):
            attempt.conditions.require("nonzero", side)
    return _is_unit(factor)


def _is_unit(factor: Poly) -> bool:
    """Whether neither it nor its reciprocal is 0."""
    coefficient, factors = powers.factorise(factor)
    return bool(coefficient) and all(not signs.of_atom(atom) & signs.ZERO for atom in factors)


def follows(attempt: Attempt) -> bool:
    claim = attempt.claim
    if claim.premise is None:
        return False
    new = _difference(attempt, claim.left, claim.right)
    # An index that only the premise leaves free stands for every value.
    scope, indices = roles.for_all_indices(
        attempt.scope, claim.premise, attempt.counts | claim.left.free | claim.right.free
    )
    old = scope.lower(build.sub(*claim.premise))
    if attempt.is_zero(new, [equations.private(cell, indices, "the earlier equation") for cell in old]):
        return True
    return not old.is_single and any(_is_multiple(attempt, new, factor, old) for factor in _factors(attempt))


def _factors(attempt: Attempt) -> Iterator[Expr | None]:
    yield None
    for node in attempt.nodes:
        if (
            node.op == "pow"
            and not node.is_scalar
            and node.free <= attempt.claim.left.free | attempt.claim.right.free
        ):
            yield from (node, build.inverse(node))


def _is_multiple(attempt: Attempt, new: Grid, factor: Expr | None, old: Grid) -> bool:
    """For block equations, whose blocks cannot be used one at a time."""
    rows, columns = attempt.claim.left.shape
    premise = (attempt.claim.premise or (attempt.claim.left,))[0]
    if (rows, columns) != premise.shape or (factor is not None and factor.shape[1] is not rows):
        return False
    if factor is not None and factor.args[0].op == "pow" and factor.args[0].args[1] is not build.MINUS_ONE:
        return False
    attempt.ring.use("multiplying both sides by the same factor")
    product = old if factor is None else attempt.scope.lower(factor) @ old
    found = _multiple(attempt, new, product, frozenset())
    return found is not None and _is_unit(found)
