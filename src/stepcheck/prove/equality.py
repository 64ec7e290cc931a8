"""Showing that a value is 0: a short search over rewritings that vanish only if the value does."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from stepcheck.prove import equations, rewrites, splits, woodbury
from stepcheck.prove.equations import Equation
from stepcheck.prove.form import indicators, inverses, matrices, powers, rules
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import Atom, Poly, Unsupported

_DEEPEST, _MOST_STATES, _MOST_REPEATS = 4, 60, 3


def is_zero(matrix: Matrix, known: Sequence[Equation] = ()) -> bool:
    """Breadth first. Only the techniques on the path that succeeds stay recorded."""
    if matrix.is_zero():
        return True
    ring, before = matrix.ring, dict(matrix.ring.techniques)
    pending, seen = deque([(matrix, before, 1)]), {matrix.body}
    while pending and len(seen) < _MOST_STATES:
        state, used, depth = pending.popleft()
        ring.techniques = dict(used)
        for step in _steps(state.with_body(indicators.settled(state.body)), known):
            if step.is_zero():
                return True
            if step.body not in seen and depth < _DEEPEST:
                seen.add(step.body)
                pending.append((step, ring.techniques, depth + 1))
            ring.techniques = dict(used)
    ring.techniques = before
    return False


def is_zero_scalar(poly: Poly, known: Sequence[Equation] = ()) -> bool:
    return is_zero(matrices.scalar(poly), known)


def _steps(state: Matrix, known: Sequence[Equation]) -> Iterator[Matrix]:
    rewritings: list[Callable[[Poly], Iterator[Poly]]] = [
        rewrites.regrouped,
        lambda poly: _by_all_equations(poly, known),
        lambda poly: _by_equations(poly, known),
        woodbury.eliminations,
        woodbury.factorings,
        rewrites.by_parts,
        rewrites.in_smaller_angles,
        splits.by_values,
        lambda _: splits.by_sign(state),
        splits.by_induction,
        lambda poly: iter(()) if state.indices else _by_equations(poly, list(woodbury.resolvents(poly))),
    ]
    for rewriting in rewritings:
        try:
            yield from map(state.with_body, rewriting(state.body))
        except Unsupported:
            continue
    yield from _multiplied_through(state)


def _by_all_equations(poly: Poly, known: Sequence[Equation]) -> Iterator[Poly]:
    """Use each equation in its plainest way, for when there are too many to search through."""
    if len(known) > 2:
        for equation in known:
            poly = next(_by_equations(poly, [equation]), poly)
        yield poly


def _by_equations(poly: Poly, known: Sequence[Equation]) -> Iterator[Poly]:
    cleared = powers.without_content(poly)[1]
    for equation in known:
        if equation.residual.body.free.isdisjoint(poly.free):
            continue
        for rule in equations.uses(equation, poly):
            for result in dict.fromkeys((poly, cleared)):
                for _ in range(_MOST_REPEATS):
                    try:
                        before, result = result, rules.rewritten(result, rule)
                    except Unsupported:
                        break
                    if result == before:
                        break
                    yield result


def _multiplied_through(state: Matrix) -> Iterator[Matrix]:
    """Multiply a side on which an inverse stands by the matrix that it inverts."""
    for side in (state, state.T):
        for function, flip in _inverses_at(side):
            matrix = matrices.of_lambda(function)
            fits = matrices.sizes(matrix.rows) == matrices.sizes(side.rows)
            if fits and function.free.isdisjoint(state.indices) and inverses.is_invertible(matrix):
                state.ring.use("multiplying both sides by an invertible matrix")
                result = (matrix.T if flip else matrix) @ side
                yield result if side is state else result.T


def _inverses_at(side: Matrix) -> list[tuple[Poly, bool]]:
    if len(side.rows) != 1:
        return []
    row = side.rows[0].poly
    found: list[Atom] = [a for a in side.body.walk() if a.kind == "power" and row in a.args[1:]]
    closed = [a for a in found if a.data[0] == -1 and a.args[0].free <= side.body.free]
    return list(dict.fromkeys((a.args[0], a.args[1] != row and not a.data[1]) for a in closed))
