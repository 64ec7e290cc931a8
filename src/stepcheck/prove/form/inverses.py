"""Inverses, fractional powers and determinants of square matrices with one index on each side, or none."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stepcheck.prove.form import (
    binding,
    indicators,
    labels,
    matrices,
    powers,
    ranges,
    rules,
    signs,
    sums,
    symbols,
)
from stepcheck.prove.form.poly import Atom, Mono, Number, Poly, Undefined, Unsupported, magnitude, plain

if TYPE_CHECKING:
    from stepcheck.prove.form.matrices import Matrix

_POWER_LAWS = "the laws of matrix powers"


def length(word: Matrix) -> tuple[Number, int]:
    """Longer products come first, and the identity last."""
    (mono,) = word.body.terms
    inside = [
        f for atom, e in mono for f in (next(iter(atom.args[0].terms)) if atom.kind == "sum" else [(atom, e)])
    ]
    count = sum(magnitude(e) for atom, e in inside if atom.kind != "delta")
    return -count, labels.mono_colour(mono, {})


def _without_scalar(matrix: Matrix) -> tuple[Poly, Matrix]:
    """Take out the factors that all words share, and scale the longest word that surely occurs to 1."""
    ring = matrix.ring
    found = [
        (powers.factorise(c), word) for c, word in sorted(matrices.words(matrix), key=lambda w: length(w[1]))
    ]
    found = [(factors, word) for factors, word in found if factors[0]]
    if not found:
        return ring.zero, matrices.identity_like(matrix)
    atoms = sorted({atom for (_, factors), _ in found for atom in factors})
    common = {atom: min(factors.get(atom, 0) for (_, factors), _ in found) for atom in atoms}
    unit: Number = found[0][0][0]
    for (coefficient, factors), _ in found:
        extra = tuple((atom, e) for atom in atoms if (e := factors.get(atom, 0) - common[atom]))
        if signs.of_mono(extra) == signs.POSITIVE:
            unit, common = coefficient, {atom: factors.get(atom, 0) for atom in atoms}
            break
    body = ring.sum(
        ring.monomial({atom: factors.get(atom, 0) - common[atom] for atom in atoms}) * c * word.body
        for (c, factors), word in found
    )
    return ring.monomial(common) * unit, matrix.with_body(powers.divide(body, ring.number(unit)))


def factored(matrix: Matrix) -> tuple[Poly, list[Matrix]]:
    """A scalar and square matrices whose product it is."""
    if len(matrix.rows) != 1 or not matrix.is_square:
        raise Unsupported
    key = ("factored", matrix)
    if key not in matrix.ring.memo:
        scalar, core = _without_scalar(matrix)
        factors, pending = [], []
        for link in matrices.links(core):
            pending.append(link)
            if matrices.sizes(link.columns) == matrices.sizes(matrix.rows):
                factors.append(pending)
                pending = []
        parts = [core] if len(factors) < 2 else [matrices.product(group) for group in factors]
        matrix.ring.memo[key] = (scalar, parts)
    result: tuple[Poly, list[Matrix]] = matrix.ring.memo[key]
    return result


def letter(matrix: Matrix) -> Atom | None:
    """The entry of a symbol or of a power that the matrix is, transposed or not."""
    atom = matrix.body.atom
    if atom is None or set(symbols.indices(atom)) != {index.poly for index in matrix.indices}:
        return None
    return (
        atom
        if all(arg.free.isdisjoint(matrix.indices) for arg in atom.args[: -len(matrix.indices)])
        else None
    )


def is_whole(matrix: Matrix) -> bool:
    """Whether a letter is all of its matrix, and not a corner that may lack the matrix's properties."""
    atom = letter(matrix)
    if atom is None:
        return False
    used = tuple(index.args[1] for place in symbols.indices(atom) for index in place.atoms())
    if atom.kind != "entry":
        return used == matrices.sizes(atom.args[0].atoms()[0].bound)
    return used == matrix.ring.shapes.get(symbols.name_of(atom) or "")


def is_orthogonal(matrix: Matrix) -> bool:
    if not matrix.ring.rules or len(matrix.body.terms) != 1:
        return False
    return (matrix.T @ matrix - matrices.identity_like(matrix)).is_zero()


def _canonical(matrix: Matrix) -> tuple[Poly, bool, bool]:
    """One lambda for a matrix and its transpose; whether it is the transposed one; whether they are equal."""
    row, column = matrix.indices
    ours, theirs = matrix.as_lambda(), matrix.T.as_lambda()
    if ours == theirs:
        return ours, False, True
    straight, turned = (labels.poly_colour(matrix.body, {row: a, column: 1 - a}) for a in (0, 1))
    flip = (turned, theirs.atoms()) < (straight, ours.atoms())
    return theirs if flip else ours, flip, False


def _entry(function: Poly, exponent: Number, symmetric: bool, i: Poly, j: Poly) -> Poly:
    place = symbols.ordered(i, j) if symmetric else (i, j)
    return function.ring.atom("power", (exponent, symmetric), (function, *place)).poly


def power_entry(old: Atom, function: Poly, i: Poly, j: Poly) -> Poly:
    if function == old.args[0]:
        return _entry(function, old.data[0], old.data[1], i, j)
    return power(matrices.of_lambda(function), old.data[0]).at(i, j)


def inverse(matrix: Matrix) -> Matrix:
    return power(matrix, -1)


def power(matrix: Matrix, exponent: Number) -> Matrix:
    """Any rational power. A negative one must exist; a fractional one needs a positive definite matrix."""
    ring = matrix.ring
    if not matrix.indices:
        return matrix.with_body(powers.power(matrix.body, exponent))
    if exponent.denominator == 1 and exponent != -1:
        ring.spend(abs(int(exponent)))
        factor = inverse(matrix) if exponent < 0 else matrix
        return matrices.product([factor] * abs(int(exponent))) if exponent else matrices.identity_like(matrix)
    scalar, factors = factored(matrix)
    if exponent == -1:
        if len(factors) > 1:
            ring.use("the inverse of a product")
        result = matrices.product([_simple_power(factor, -1) for factor in reversed(factors)])
    elif len(factors) == 1 and signs.is_positive(scalar):
        result = _simple_power(factors[0], exponent)
    else:
        return _simple_power(matrix, exponent)
    return result.scaled(powers.power(scalar, exponent))


def _simple_power(matrix: Matrix, exponent: Number) -> Matrix:
    if (diagonal := matrix.diagonal()) is not None:
        return matrix.with_body(powers.power(diagonal, exponent) * matrices.identity_like(matrix).body)
    atom = letter(matrix)
    if atom is not None and atom.kind == "power" and is_whole(matrix):
        inner = power(matrices.of_lambda(atom.args[0]), plain(atom.data[0] * exponent))
        return matrix.with_body(inner.at(*atom.args[1:]))
    if exponent == -1 and is_orthogonal(matrix):
        return matrix.T
    function, flip, symmetric = _canonical(matrix)
    i, j = (index.poly for index in matrix.indices[:: -1 if flip else 1])
    return matrix.with_body(_entry(function, exponent, symmetric or exponent != -1, i, j))


def iterate(matrix: Matrix, exponent: Poly) -> Matrix:
    """The power for any exponent: an integer, or any real number if the matrix is positive definite."""
    if (number := exponent.number) is not None:
        if number < 0 and not is_invertible(matrix):
            raise Undefined
        return power(matrix, number)
    if len(matrix.rows) != 1 or not exponent.free.isdisjoint(matrix.indices):
        raise Unsupported
    if (diagonal := matrix.diagonal()) is not None:
        return matrix.with_body(powers.raised(diagonal, exponent) * matrices.identity_like(matrix).body)
    function, flip, symmetric = _canonical(matrix)
    i, j = (index.poly for index in matrix.indices[:: -1 if flip else 1])
    place = symbols.ordered(i, j) if symmetric else (i, j)
    return matrix.with_body(matrix.ring.atom("iterate", (None, symmetric), (function, exponent, *place)).poly)


def iterate_entry(old: Atom, function: Poly, exponent: Poly, i: Poly, j: Poly) -> Poly:
    if (function, exponent) != old.args[:2]:
        return iterate(matrices.of_lambda(function), exponent).at(i, j)
    place = symbols.ordered(i, j) if old.data[1] else (i, j)
    return function.ring.atom("iterate", old.data, (function, exponent, *place)).poly


def exponent_of(atom: Atom) -> Poly:
    return atom.args[1] if atom.kind == "iterate" else atom.ring.number(atom.data[0])


def _moved(atom: Atom, i: Atom, j: Atom) -> Poly:
    return binding.rebuilt(atom, (*atom.args[:-2], i.poly, j.poly))


def cancellations(atom: Atom, mono: Mono) -> Iterator[rules.Rule]:
    """The rules by which a power of a matrix absorbs the matrix, or another power of it."""
    ring, function = atom.ring, atom.args[0]
    inside = function.atoms()[0].args[0].free
    if not any(not inside.isdisjoint(other.free) for other, e in mono if other is not atom or e != 1):
        return
    key = ("cancellations", atom.args[:-2], atom.data)
    if key not in ring.memo:
        ring.memo[key] = []
        ring.memo[key] = list(_absorbing(atom))
    yield from ring.memo[key]
    for other, _ in mono if atom.data[0] != -1 else ():
        if other.kind in ("power", "iterate") and other.args[0] == function:
            a, b, c = matrices.fresh(function.atoms()[0].bound[:1] * 3)
            merged = any_power(matrices.of_lambda(function), exponent_of(atom) + exponent_of(other))
            pair = _moved(atom, a, b) * _moved(other, b, c)
            yield rules.Rule(next(iter(pair.terms)), merged.on((a, c)), _POWER_LAWS, (b,), (a, c))


def any_power(matrix: Matrix, exponent: Poly) -> Matrix:
    return iterate(matrix, exponent) if exponent.number is None else power(matrix, exponent.number)


def _absorbing(atom: Atom) -> Iterator[rules.Rule]:
    matrix = matrices.of_lambda(atom.args[0]).renamed()  # its indices become the variables of rules
    technique = "cancelling a matrix against its inverse" if atom.data[0] == -1 else _POWER_LAWS
    for flip in (False,) if atom.data[1] else (False, True):
        side = matrix.T if flip else matrix
        (b,), (c,), (a,) = side.rows, side.columns, matrices.fresh(side.rows)
        near = _moved(atom, b, a) if flip else _moved(atom, a, b)
        for factor, word in sorted(matrices.words(side), key=lambda w: length(w[1])):
            if not signs.is_nonzero(factor) or not _is_connected(word):
                continue
            found = rules.rule_for(near * word.body, atom.ring.zero, technique, (a, b, c))
            if found is not None:
                whole = any_power(side, exponent_of(atom) + 1).on((a, c)) * indicators.delta(b.poly - c.poly)
                result = powers.divide(whole - near * (side.body - word.body * factor), factor)
                factors = tuple(sorted(found.factors, key=lambda f: f[0] is not near.atom))
                yield rules.Rule(factors, result, technique, (b, *found.inner), (a, c), kept=1)
                break


def _is_connected(word: Matrix) -> bool:
    (mono,) = word.body.terms
    if any(atom.kind == "delta" for atom, _ in mono):
        return False
    return len(sums.components(word.indices, mono)) == 1


def determinant(matrix: Matrix) -> Poly:
    if not matrix.indices:
        return matrix.body
    ring = matrix.ring
    scalar, factors = factored(matrix)
    if len(factors) > 1 or scalar != ring.one:
        ring.use("the laws of determinants")
    return powers.raised(scalar, matrix.rows[0].args[1]) * ring.product(map(_simple_determinant, factors))


def _simple_determinant(matrix: Matrix) -> Poly:
    ring, atom = matrix.ring, letter(matrix)
    diagonal = matrix.diagonal()
    if atom is not None and atom.kind == "entry" and symbols.TRIANGULAR & symbols.traits(atom):
        diagonal = matrix.on(matrix.rows * 2)
    if diagonal is not None:
        if diagonal != ring.one:
            ring.use("the determinant of a triangular matrix")
        return ranges.product(matrix.rows[0], diagonal)
    if atom is not None and atom.kind == "power" and is_whole(matrix):
        ring.use("the laws of determinants")
        return powers.power(determinant(matrices.of_lambda(atom.args[0])), atom.data[0])
    result = ring.atom("det", None, (_canonical(matrix)[0],))
    if result.wrap is None and is_orthogonal(matrix):
        powers.square_to_one(result)
    return result.poly


def _pivots(matrix: Matrix) -> Iterator[tuple[Poly, tuple[Atom, ...]]]:
    """Values, each for all of some indices, that are not 0 exactly when the matrix is invertible."""
    if not matrix.indices:
        yield matrix.body, ()
        return
    scalar, factors = factored(matrix)
    yield scalar, ()
    for factor in factors:
        diagonal = factor.diagonal()
        yield (_simple_determinant(factor), ()) if diagonal is None else (diagonal, factor.rows)


def is_invertible(matrix: Matrix) -> bool:
    return matrix.is_square and len(matrix.rows) < 2 and all(signs.is_nonzero(v) for v, _ in _pivots(matrix))


def learn_invertible(matrix: Matrix, variables: frozenset[Atom]) -> None:
    for value, indices in list(_pivots(matrix)):
        if not value:
            raise Undefined
        if not signs.is_nonzero(value):
            fresh = matrices.fresh(indices)
            signs.learn(binding.rename(value, indices, fresh), signs.NONZERO, variables.union(fresh))
