"""The matrix inversion and determinant lemmas, used to express one matrix through another that occurs.

If M = D + U V with D invertible, the inverse and determinant of M follow from those of I + V inv(D) U.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from stepcheck.prove.equations import Equation, inverted_in, private
from stepcheck.prove.form import binding, inverses, matrices, powers, signs, symbols
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import Atom, Number, Poly


class _Through(NamedTuple):
    """A matrix with an invertible factor on each side."""

    left: Matrix
    other: Matrix
    right: Matrix


def eliminations(poly: Poly) -> Iterator[Poly]:
    """The polynomial with the inverse and determinant of one matrix rewritten."""
    present = [matrix for matrix in inverted_in(poly) if len(matrix.body.terms) > 1]
    for matrix in present:
        others = [other for other in present if other is not matrix]
        for d, u, v in _updates(matrix):
            if u.columns and not others:
                continue
            capacitance = v @ inverses.inverse(d) @ u
            capacitance += matrices.identity_like(capacitance)
            through = _related(capacitance, others)
            if through is not None:
                yield _replaced(poly, matrix, d, u, v, through)
                break


def factorings(poly: Poly) -> Iterator[Poly]:
    """The polynomial with invertible factors taken out of both ends of a matrix, where that shortens it."""
    for matrix in inverted_in(poly):
        longest = min((word for _, word in matrices.words(matrix)), key=inverses.length)
        chain, unit = matrices.links(longest), matrices.identity_like(matrix)
        first, last = (
            m if len(chain) > 1 and inverses.is_invertible(m) else unit for m in (chain[0], chain[-1])
        )
        for left, right in dict.fromkeys(((first, last), (first, unit), (unit, last))):
            core = inverses.inverse(left) @ matrix @ inverses.inverse(right)
            if _total_length(core) < _total_length(matrix):
                yield _factored(poly, matrix, _Through(left, core, right))
                break


def _total_length(matrix: Matrix) -> Number:
    return -sum(inverses.length(word)[0] for _, word in matrices.words(matrix))


def _factored(poly: Poly, matrix: Matrix, parts: _Through) -> Poly:
    function, (left, core, right) = matrix.as_lambda(), (parts.left, parts.other, parts.right)
    is_similar = (right @ left - matrices.identity_like(matrix)).is_zero()

    def change(atom: Atom) -> Poly | None:
        if atom.kind not in ("det", "power", "iterate") or atom.args[0] != function:
            return None
        poly.ring.use("taking common factors out of a matrix")
        if atom.kind == "det":
            return poly.ring.product(map(inverses.determinant, (left, core, right)))
        if atom.data[0] == -1:
            return matrices.product([inverses.inverse(m) for m in (right, core, left)]).at(*atom.args[-2:])
        exponent = inverses.exponent_of(atom)
        if is_similar and (symbols.is_integer(exponent) or (left - right.T).is_zero()):
            return (left @ inverses.any_power(core, exponent) @ right).at(*atom.args[-2:])
        return None

    return binding.replaced(poly, function.free, change)


def resolvents(poly: Poly) -> Iterator[Equation]:
    """inv(M) (M - N) inv(N) = inv(N) - inv(M), for two sums that differ by one word."""
    present = [m for m in inverted_in(poly) if len(m.body.terms) > 1 and inverses.is_invertible(m)]
    for m, n in permutations(present, 2):
        if matrices.sizes(m.rows) == matrices.sizes(n.rows) and len(matrices.words(m - n)) == 1:
            ours, theirs = inverses.inverse(m), inverses.inverse(n)
            yield private(ours @ (m - n) @ theirs - theirs + ours, (), "the resolvent identity")


def _cuts(word: Matrix) -> list[tuple[Matrix, Matrix]]:
    chain = matrices.links(word)
    unit = matrices.identity_like(word)
    inner = [(matrices.product(chain[:k]), matrices.product(chain[k:])) for k in range(1, len(chain))]
    return [*inner, (word, unit), (unit, word)]


def _updates(matrix: Matrix) -> Iterator[tuple[Matrix, Matrix, Matrix]]:
    words = matrices.words(matrix)
    for factor, word in words:
        if inverses.is_invertible(rest := matrix - word.scaled(factor)):
            yield from ((rest, u.scaled(factor), v) for u, v in _cuts(word))
        if len(words) > 2 and inverses.is_invertible(word.scaled(factor)):
            yield from ((word.scaled(factor), u, v) for u, v in _cuts(rest))


def _related(capacitance: Matrix, others: list[Matrix]) -> _Through | None:
    """A matrix that occurs, and factors with left capacitance right = that matrix."""
    if not capacitance.indices:
        one = matrices.scalar(capacitance.ring.one)
        return _Through(one, capacitance, one)
    for other in (turned for m in others for turned in (m, m.T)):
        if matrices.sizes(other.rows) != matrices.sizes(capacitance.rows):
            continue
        for factor, word in matrices.words(other):
            if signs.is_nonzero(factor) and inverses.is_invertible(word):
                for left, right in _cuts(word):
                    if left.is_square and (left.scaled(factor) @ capacitance @ right - other).is_zero():
                        return _Through(left.scaled(factor), other, right)
    return None


def _replaced(poly: Poly, matrix: Matrix, d: Matrix, u: Matrix, v: Matrix, through: _Through) -> Poly:
    ring, function = poly.ring, matrix.as_lambda()

    def change(atom: Atom) -> Poly | None:
        if atom.kind == "det" and atom.args[0] == function:
            ring.use("the matrix determinant lemma")
            sides = inverses.determinant(through.left) * inverses.determinant(through.right)
            return powers.divide(inverses.determinant(d) * inverses.determinant(through.other), sides)
        if atom.kind == "power" and atom.args[0] == function and atom.data[0] == -1:
            ring.use("the matrix inversion lemma")
            small, plain = through.right @ inverses.inverse(through.other) @ through.left, inverses.inverse(d)
            return (plain - plain @ u @ small @ v @ plain).at(*atom.args[1:])
        return None

    return binding.replaced(poly, function.free, change)
