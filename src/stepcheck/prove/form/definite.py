"""Recognising Gram forms: sums of squares, and positive (semi)definite matrices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stepcheck.prove.form import binding, inverses, labels, matrices, signs, sums, symbols
from stepcheck.prove.form.poly import Atom, Mono, is_natural

if TYPE_CHECKING:
    from stepcheck.prove.form.matrices import Matrix

_INJECTIVE = frozenset({"full_column_rank", "orthonormal_columns", "positive_definite"})


def of_atom(atom: Atom) -> int:
    """The sign of a sum, a determinant or an entry of a matrix power."""
    if atom.kind == "sum":
        (mono,) = atom.args[0].terms
        return signs.NONNEGATIVE if _is_mirrored(mono, atom.bound, ()) else signs.ANY
    if atom.kind == "power":
        return signs.POSITIVE if atom.args[1] == atom.args[2] and _of_letter(atom) != signs.ANY else signs.ANY
    matrix = matrices.of_lambda(atom.args[0])
    return of_matrix(matrix) & (signs.NONZERO if atom.wrap or _is_injective(matrix) else signs.ANY)


def is_positive_definite(matrix: Matrix) -> bool:
    bits = of_matrix(matrix)
    return bits == signs.POSITIVE or (bits == signs.NONNEGATIVE and inverses.is_invertible(matrix))


def of_matrix(matrix: Matrix) -> int:
    """POSITIVE if it is positive definite, NONNEGATIVE if it is at least semidefinite, else ANY."""
    if not matrix.indices:
        bits = signs.sign(matrix.body)
    else:
        bits = signs.ZERO
        for factor, word in matrices.words(matrix):
            bits = signs.plus(bits, signs.times(signs.sign(factor), _of_word(word)))
    return (
        signs.ANY
        if bits & signs.NEGATIVE
        else signs.POSITIVE
        if bits == signs.POSITIVE
        else signs.NONNEGATIVE
    )


def _of_letter(atom: Atom) -> int:
    if atom.kind == "power":
        if atom.data[0] != -1 or (atom.data[1] and of_matrix(matrices.of_lambda(atom.args[0])) != signs.ANY):
            return signs.POSITIVE
    elif len(symbols.indices(atom)) == 2:
        known = symbols.traits(atom)
        if "positive_definite" in known:
            return signs.POSITIVE
        if "positive_semidefinite" in known or {"symmetric", "idempotent"} <= known:
            return signs.NONNEGATIVE
    return signs.ANY


def _is_injective(matrix: Matrix) -> bool:
    """Whether the matrix is a letter with independent columns."""
    atom = inverses.letter(matrix)
    if atom is None or not inverses.is_whole(matrix) or not _INJECTIVE & symbols.traits(atom):
        return False
    return matrix.is_square or symbols.indices(atom)[0] == matrix.rows[0].poly


def _of_word(word: Matrix) -> int:
    memo, key = word.ring.memo, ("definite", word)
    if key not in memo:
        memo[key] = _of_product(word)
    result: int = memo[key]
    return result


def _of_product(word: Matrix) -> int:
    if len(word.rows) == 1 and (diagonal := word.diagonal()) is not None:
        return signs.sign(diagonal)
    if (atom := inverses.letter(word)) is not None and len(word.rows) == 1:
        return _of_letter(atom)
    bound, body = binding.flattened(word.body, lambda _: True)
    pairs = list(zip(word.rows, word.columns, strict=True))
    if list(body.terms.values()) != [1] or not _is_mirrored(next(iter(body.terms)), bound, pairs):
        return signs.ANY
    first, *middle, last = chain if len(chain := matrices.links(word)) > 1 else (word, word)
    if (
        len(chain) > 1
        and matrices.sizes(first.columns) == matrices.sizes(last.rows)
        and (first - last.T).is_zero()
    ):
        full = inverses.is_invertible(last) if last.is_square else bool(last.rows) and _is_injective(last)
        if full and (not middle or is_positive_definite(matrices.product(middle))):
            return signs.POSITIVE
    return signs.NONNEGATIVE


def _is_mirrored(mono: Mono, bound: Sequence[Atom], pairs: Sequence[tuple[Atom, Atom]]) -> bool:
    """Whether the sum is one of terms w F G F', with weights w >= 0 and G semidefinite.

    The mirror exchanges each of the pairs, and the bound variables that look alike.
    """
    variables = [*bound, *(index for pair in pairs for index in pair)]
    start = labels.first_colours(mono, variables)
    start.update({index: place for place, pair in enumerate(pairs) for index in pair})
    colours = labels.refined(mono, variables, start)
    mirror = {}
    for variable in variables:
        alike = [v for v in variables if colours[v] == colours[variable] and v is not variable]
        if len(alike) > 1 or (alike and (alike[0].domain, alike[0].args) != (variable.domain, variable.args)):
            return False
        if alike:
            mirror[variable] = alike[0]
    if not mono or any(mirror.get(a) is not b for a, b in pairs):
        return not mono
    term = mono[0][0].ring.term(mono)
    if binding.rename(term, list(mirror), list(mirror.values())) != term:
        return False
    halves = tuple(f for f in mono if not (is_natural(f[1]) and _is_bridge(f[0], mirror)))
    for linked, factors in sums.components(list(mirror), halves):
        if any(mirror[variable] in linked for variable in linked):
            return False
        if not linked and signs.of_mono(factors) & signs.NEGATIVE:
            return False
        if any(a in linked for a, _ in pairs) and any(b in linked for _, b in pairs):
            return False
    return True


def _is_bridge(atom: Atom, mirror: dict[Atom, Atom]) -> bool:
    """A semidefinite matrix between a variable and its mirror image."""
    ends = sorted(atom.free.intersection(mirror))
    if len(ends) != 2 or mirror[ends[0]] is not ends[1]:
        return False
    if atom.kind == "delta":
        return atom.args[0] in (ends[0].poly - ends[1].poly, ends[1].poly - ends[0].poly)
    whole = matrices.Matrix((ends[0],), (ends[1],), atom.poly)
    return inverses.letter(whole) is not None and _of_letter(atom) != signs.ANY
