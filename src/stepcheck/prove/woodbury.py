"""The matrix inversion and determinant lemmas, used to express one matrix through another that occurs.

If M = D + U V with D invertible, the inverse and determinant of M follow from those of I + V inv(D) U.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from stepcheck.prove.equations import inverted_in
from stepcheck.prove.form import binding, inverses, matrices, powers, signs
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import Atom, Poly


@dataclass(frozen=True)
class _Through:
    """The matrix left^-1 other right^-1."""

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
