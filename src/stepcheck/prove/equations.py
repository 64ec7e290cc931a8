"""The ways in which a known equation can be used to replace one thing by another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stepcheck.prove.form import binding, indicators, inverses, matrices, moments, powers, rules, signs
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import Atom, Mono, Number, Poly, Unsupported, ratio, without
from stepcheck.prove.form.rules import Rule


class Equation(NamedTuple):
    """Every entry of the residual is 0, at each value of the variables."""

    residual: Matrix
    variables: tuple[Atom, ...]
    technique: str

    @property
    def outer(self) -> tuple[Atom, ...]:
        return self.variables + self.residual.indices


def private(cell: Matrix, variables: Sequence[Atom], technique: str) -> Equation:
    cell = cell.renamed()
    return Equation(cell.with_body(indicators.settled(cell.body)), tuple(variables), technique)


def _degree(mono: Mono, outer: Sequence[Atom]) -> Number:
    """How many entries of vectors and matrices a term multiplies."""
    return sum(
        e * (_degree(next(iter(a.args[0].terms)), a.bound) if a.kind == "sum" else 1)
        for a, e in mono
        if a.kind == "sum" or (a.kind != "delta" and not a.free.isdisjoint(outer))
    )


def adopt(cell: Matrix, variables: Sequence[Atom]) -> list[Equation]:
    """Make a stated equation a standing rule if it shortens a sum; otherwise hand it back."""
    equation = private(cell, variables, "the stated equations")
    ring, poly = cell.ring, equation.residual.body
    if not poly:
        return []
    longest, *others = sorted(poly.terms, key=lambda mono: -_degree(mono, equation.outer))
    shortens = all(_degree(mono, equation.outer) < _degree(longest, equation.outer) for mono in others)
    lead = tuple(factor for factor in longest if factor[0].kind == "sum" and factor[1] == 1)
    factor = ring.term(tuple(f for f in longest if f not in lead)) * poly.terms[longest]
    if shortens and len(lead) == 1 and factor.free.isdisjoint(equation.outer) and signs.is_nonzero(factor):
        rest = ring.term(lead) - powers.divide(poly, factor)
        if rule := rules.rule_for(ring.term(lead), rest, equation.technique, equation.outer):
            ring.rules.append(rule)
            ring.memo.clear()
            return []
    return [equation]


def uses(equation: Equation, target: Poly) -> Iterator[Rule]:
    """Rules that follow from the equation, the plainest first."""
    seen = set()
    for form in _consequences(equation, target):
        poly = form.residual.body
        for term, value in _solutions(poly, form.outer):
            if (term, value) not in seen and not any(atom.kind == "delta" for atom in term.atoms()):
                seen.add((term, value))
                if rule := rules.rule_for(term, value, form.technique, form.outer):
                    yield rule


def _solutions(poly: Poly, outer: Sequence[Atom]) -> Iterator[tuple[Poly, Poly]]:
    """Monomials, with what each equals."""
    ring = poly.ring
    for atom, exponent, value in _isolated(poly):
        yield ring.term(((atom, exponent),)), value
    for mono, factor in poly.split(outer).items():
        if mono and signs.is_nonzero(factor):
            yield ring.term(mono), -powers.divide(poly - ring.term(mono) * factor, factor)
    for mono, coefficient in poly.terms.items():
        yield ring.term(mono), ring.term(mono) - poly * ratio(1, coefficient)


def _isolated(poly: Poly) -> Iterator[tuple[Atom, Number, Poly]]:
    """Each power of an atom that the equation determines, with its value."""
    ring = poly.ring
    for atom in poly.atoms():
        exponents = {dict(mono).get(atom, 0) for mono in poly.terms} - {0}
        if len(exponents) == 1:
            (exponent,) = exponents
            factor = ring.sum(
                ring.term(without(m, atom)) * c for m, c in poly.terms.items() if atom in dict(m)
            )
            rest = Poly(ring, {m: c for m, c in poly.terms.items() if atom not in dict(m)})
            if signs.is_nonzero(factor) or signs.is_nonzero(rest):
                yield atom, exponent, -powers.divide(rest, factor)


def _consequences(equation: Equation, target: Poly) -> Iterator[Equation]:
    residual = equation.residual
    forms = [residual.with_body(_essential(residual.body))]
    yield Equation(forms[0], equation.variables, equation.technique)
    try:
        forms = [forms[0].with_body(body) for body in _unwrapped(forms[0].body, 2)]
        once = list(_divided(residual, target))
        forms += once + [twice for form in once if form.columns for twice in _divided(form, target)]
        if target.ring.randomness and target.ring.randomness.among(residual.body):
            forms.append(residual.with_body(moments.expect(residual.body, "")))
    except Unsupported:
        return
    yield from (private(form, equation.variables, equation.technique) for form in forms)


def _essential(poly: Poly) -> Poly:
    """Leave out the factors that cannot be 0, and repeated ones."""
    coefficient, factors = powers.factorise(poly)
    kept = [atom for atom, e in factors.items() if e > 0 and signs.of_atom(atom) & signs.ZERO]
    if not kept or any(e < 0 and atom.kind == "factorial" for atom, e in factors.items()):
        return poly
    return poly.ring.product(atom.args[0] if atom.kind in ("base", "abs") else atom.poly for atom in kept)


def _unwrapped(poly: Poly, depth: int) -> Iterator[Poly]:
    """What follows by undoing a logarithm, an exponential or a power on one side."""
    for atom, exponent, value in _isolated(poly) if depth else ():
        if atom.kind == "exp":
            found = atom.args[0] * exponent - powers.log(value) if value else None
        elif atom.kind == "log" and exponent == 1:
            found = powers.absolute(atom.args[0]) - powers.exp(value)
        elif exponent != 1 and (value or exponent > 0):
            found = powers.absolute(powers.value_of(atom)) - powers.absolute(
                powers.power(value, ratio(1, exponent))
            )
        else:
            found = None
        if found:
            poly.ring.use("applying the same function to both sides")
            yield (found := _essential(found))
            yield from _unwrapped(found, depth - 1)


def inverted_in(poly: Poly) -> list[Matrix]:
    """The matrices that have an inverse or a determinant in the polynomial."""
    found = dict.fromkeys(
        a.args[0]
        for a in poly.walk()
        if a.kind in ("power", "iterate", "det") and a.args[0].free <= poly.free
    )
    return [matrices.of_lambda(function) for function in found]


def _divided(residual: Matrix, target: Poly) -> Iterator[Matrix]:
    """The residual divided by a matrix that stands at one of its ends, or is inverted in the target."""
    for side in (residual, residual.T):
        if len(side.rows) != 1:
            continue
        found = [turned for matrix in inverted_in(target) for turned in (matrix, matrix.T)]
        for _, word in matrices.words(side):
            found += _first_link(word)
        seen = set()
        for matrix in found:
            fits = matrices.sizes(matrix.rows) == matrices.sizes(side.rows) and matrix.as_lambda() not in seen
            seen.add(matrix.as_lambda())
            if not fits or not matrix.parameters.isdisjoint(side.indices):
                continue
            if inverses.is_invertible(matrix):
                yield inverses.inverse(matrix) @ side
            elif not matrix.is_square and inverses.is_invertible(gram := matrix.T @ matrix):
                yield inverses.inverse(gram) @ (matrix.T @ side)


def _first_link(word: Matrix) -> list[Matrix]:
    (row,) = word.rows
    bound, body = binding.flattened(word.body, lambda atom: row in atom.free)
    candidates = [
        Matrix((row,), (v,), a.poly)
        for a in body.atoms()
        for v in bound
        if {row, v} <= a.free and v.domain == "index"
    ]
    return [matrix for matrix in candidates if inverses.letter(matrix)]
