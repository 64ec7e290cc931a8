"""Claims about where an objective is smallest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stepcheck.expr import build
from stepcheck.expr.rewrite import substitute
from stepcheck.expr.tree import Expr
from stepcheck.prove import equality, identities, roles, setting, written
from stepcheck.prove.attempt import Attempt
from stepcheck.prove.equations import Equation
from stepcheck.prove.form import (
    antiderivatives,
    binding,
    calculus,
    definite,
    indicators,
    inverses,
    powers,
    signs,
)
from stepcheck.prove.form.matrices import Matrix, fresh
from stepcheck.prove.form.poly import Atom, Poly

_DEEPEST = 3
_LARGEST_OBJECTIVE = 20_000
_CHECKED_PROPERTIES = {
    "positive": signs.POSITIVE,
    "nonnegative": signs.NONNEGATIVE,
    "unit_interval": signs.POSITIVE,
}


def _equivalents(objective: Poly, variables: frozenset[Atom], depth: int = _DEEPEST) -> Iterator[Poly]:
    """The objective, and simpler ones of which it is a strictly increasing function."""
    yield objective
    for whole in dict.fromkeys((identities.varying(objective, variables), objective)) if depth else ():
        if (inner := _peeled(whole, variables)) is not None:
            yield from _equivalents(inner, variables, depth - 1)


def _peeled(objective: Poly, variables: frozenset[Atom]) -> Poly | None:
    ring = objective.ring
    coefficient, factors = powers.factorise(objective)
    moving = {atom: e for atom, e in factors.items() if not atom.free.isdisjoint(variables)}
    scale = signs.times(
        signs.of_number(coefficient), signs.of_mono(tuple(f for f in factors.items() if f[0] not in moving))
    )
    if scale not in (signs.POSITIVE, signs.NEGATIVE) or not moving:
        return None
    way, (atom, exponent) = signs.direction(scale), next(iter(moving.items()))
    if len(moving) == 1 and atom.kind == "log" and exponent == 1:
        return powers.absolute(atom.args[0]) * way
    if len(moving) == 1 and atom.kind != "exp" and (exponent != 1 or atom.kind == "abs"):
        inner = atom.args[0] ** 2 if atom.kind == "abs" else powers.value_of(atom)
        return inner * (way if exponent > 0 else -way) if signs.is_nonnegative(inner) else None
    if all(signs.of_atom(atom) == signs.POSITIVE for atom in moving) and (
        len(moving) > 1 or atom.kind == "exp"
    ):
        return ring.sum(powers.log(atom.poly) * e for atom, e in moving.items()) * way
    return None


def same_minimiser(attempt: Attempt) -> bool:
    claim, variables = attempt.claim, attempt.variables
    attempt.conditions.learn_written_signs(attempt.nodes)
    ours, theirs = (
        list(_equivalents(attempt.scope.scalar(side), variables)) for side in (claim.left, claim.right)
    )
    for left in ours:
        for right in theirs:
            for factor in (*identities.ratios(left, right, variables), attempt.ring.one):
                if signs.is_positive(factor) and identities.is_constant(attempt, left - right * factor):
                    if left is not ours[0] or right is not theirs[0]:
                        attempt.ring.use("taking off an increasing function such as a logarithm or a root")
                    return True
    return False


def minimiser(attempt: Attempt) -> bool:
    claim, ring, scope = attempt.claim, attempt.ring, attempt.scope
    (symbol, *more), point = claim.variables, claim.right
    if more or symbol.args or symbol.data in point.free or symbol.shape != point.shape:
        return False
    if (
        claim.left.size > _LARGEST_OBJECTIVE
        or symbol.data in scope.sizes
        or symbol.data in attempt.assumptions.laws
    ):
        return False
    attempt.conditions.learn_written_signs(attempt.nodes)
    attempt.conditions.discard(symbol.data)  # these only say where the variable ranges
    attempt.conditions.collect(substitute(claim.left, {symbol.data: point}))
    at = scope.lower(point).only
    variable = range_holding(scope.scalar(symbol)) if symbol.is_scalar else ring.variable("real")
    if not lies_in(at.body, variable) or not _is_allowed(attempt, symbol, point):
        return False
    inner = scope.variable(symbol, variable)
    objective = inner.scalar(claim.left)
    ring.use("the rules of differentiation")
    if not variable.args and not written.sign(inner, claim.left) & signs.NEGATIVE:
        signs.learn(objective, signs.NONNEGATIVE)
    return any(
        is_least_at(form, variable, at, attempt.equations) for form in _equivalents(objective, variable.free)
    )


def range_holding(value: Poly) -> Atom:
    """A variable over an open interval whose closure holds all that the value can be."""
    ring = value.ring
    if not signs.is_nonnegative(value):
        return ring.variable("real")
    return ring.variable(
        "interval", (ring.zero, ring.one if signs.is_nonnegative(1 - value) else ring.infinity)
    )


def lies_in(point: Poly, variable: Atom) -> bool:
    if not variable.args:
        return True
    return signs.is_nonnegative(point) and (
        variable.args[1].number is None or signs.is_nonnegative(1 - point)
    )


def _is_allowed(attempt: Attempt, symbol: Expr, point: Expr) -> bool:
    """Whether the point meets all that is assumed of the variable."""
    assumptions, name = attempt.assumptions, symbol.data
    known = attempt.ring.traits.get(name, frozenset())
    if name in assumptions.values or not known <= _CHECKED_PROPERTIES.keys():
        return False
    needs = [(point, _CHECKED_PROPERTIES[trait]) for trait in sorted(known)]
    if "unit_interval" in known:
        needs.append((build.sub(build.filled(1, point.shape), point), signs.POSITIVE))
    relations = [(bound.args[0], bound.args[1], str(bound.data)) for bound in assumptions.bounds]
    relations += [(left, right, "=") for left, right in assumptions.equations]
    for low, high, relation in relations:
        if name in low.free | high.free:
            if any(use.role == "index" for use in roles.uses((low, high))):
                return False  # it holds at every value of the index
            needs.append((substitute(build.sub(high, low), {name: point}), setting.OF_RELATION[relation]))
    return all(
        not signs.sign(cell.body) & ~bits for value, bits in needs for cell in attempt.scope.lower(value)
    )


def is_least_at(objective: Poly, variable: Atom, at: Matrix, known: Sequence[Equation] = ()) -> bool:
    """Whether the objective is smooth over the variable's range, and has its only minimum at the point."""
    ring = objective.ring
    if not antiderivatives.is_smooth(objective, variable):
        return False
    rows, columns = fresh(at.indices), fresh(at.indices)
    gradient = calculus.derivative(objective, variable, rows)

    def is_root(poly: Poly) -> bool:
        value = binding.substitute(poly, {variable: at.as_lambda()})
        return equality.is_zero(Matrix(rows[: len(at.rows)], rows[len(at.rows) :], value), known)

    hessian = Matrix(rows, columns, calculus.derivative(gradient, variable, columns))
    # A quadratic that is never negative curves upwards.
    is_bowl = not variable.args and variable not in hessian.body.free and signs.is_nonnegative(objective)
    if _is_definite(hessian) or (is_bowl and len(rows) < 2 and inverses.is_invertible(hessian)):
        ring.use("a positive definite second derivative")
        return is_root(gradient)
    if rows:
        return False
    coefficient, factors = powers.factorise(gradient)
    for atom in factors:
        rest = signs.times(
            signs.of_number(coefficient), signs.of_mono(tuple(f for f in factors.items() if f[0] is not atom))
        )
        crossing = powers.value_of(atom) * signs.direction(rest)
        if (
            factors[atom] == 1
            and not rest & signs.ZERO
            and signs.is_positive(calculus.derivative(crossing, variable))
        ):
            ring.use("the change of sign of the derivative")
            return is_root(crossing)
    return False


def _is_definite(hessian: Matrix) -> bool:
    """For a matrix variable, the Hessian must act on the rows or on the columns alone."""
    if len(hessian.rows) < 2:
        return definite.is_positive_definite(hessian)
    for side in (0, 1):
        i, j = hessian.rows[side], hessian.columns[side]
        same = indicators.delta(i.poly - j.poly)
        part = binding.rename(hessian.body, (j,), (i,))
        if i not in part.free and powers.vanishes(hessian.body - part * same):
            return definite.is_positive_definite(
                Matrix((hessian.rows[1 - side],), (hessian.columns[1 - side],), part)
            )
    return False
