"""Proofs by cases and by induction. Several claims become one: their sum, each times a new unknown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from stepcheck.prove.form import binding, indicators, powers, signs, sums, symbols
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import Atom, Poly, ratio, without


def _all_of(polys: Iterable[Poly]) -> Poly:
    parts = [poly * poly.ring.variable("real").poly for poly in polys]
    return parts[0].ring.sum(parts)


def _has_one_value(atom: Atom, poly: Poly) -> bool:
    """Inside a mean, a random symbol is not the value that it happens to have outside."""
    return indicators.may_replace(atom, poly.ring.zero, poly)


def by_values(poly: Poly) -> Iterator[Poly]:
    """A function of a symbol with few values is a polynomial in it."""
    if not poly.ring.values:
        return

    def mean(atom: Atom) -> Poly | None:
        return (
            binding.rebuilt(atom, (_interpolated(atom.args[0]), *atom.args[1:]))
            if atom.kind == "expect"
            else None
        )

    if (changed := poly.ring.sum(map(_interpolated, binding.mapped(poly, mean).summands()))) != poly:
        poly.ring.use("checking each value that a symbol can take")
        yield changed


def _interpolated(term: Poly) -> Poly:
    ring = term.ring
    bound, body = binding.flattened(term, lambda _: True)
    heads = {atom.args[0].atom for atom in body.walk() if atom.kind == "entry"}
    nested = [
        inner for atom in body.atoms() for arg in atom.args for inner in arg.walk() if inner not in heads
    ]
    for atom in nested:
        if (allowed := symbols.values(atom)) and atom.free <= body.free and _has_one_value(atom, body):
            cases = [
                binding.substitute(body, {atom: ring.number(value)})
                * ring.product(
                    (atom.poly - other) * ratio(1, value - other) for other in allowed if other != value
                )
                for value in allowed
            ]
            return sums.total(bound, ring.sum(cases))
    return term


def turning_point(poly: Poly) -> Poly | None:
    """The argument of an absolute value or a step that has one sign throughout the polynomial."""
    atoms = sorted(poly.walk())
    bound = {variable for atom in atoms for variable in atom.bound}
    for atom in atoms:
        if atom.kind in ("abs", "above") and atom.free.isdisjoint(bound) and _has_one_value(atom, poly):
            return atom.args[0]
    return None


def by_sign(matrix: Matrix) -> Iterator[Poly]:
    """Take the argument of an absolute value or a step to be positive, negative and zero in turn."""
    # A case is about one entry, so it gets indices that do not stand for the general entry anywhere else.
    entry = matrix.renamed()
    ring, poly, gap, cases = matrix.ring, entry.body, turning_point(entry.body), []
    if gap is None:
        return
    for way in (1, -1):
        with supposing(gap * way, signs.POSITIVE):
            cases.append(decided(poly))
    if not signs.is_nonzero(gap):
        cases.append(indicators.settled(where_zero(poly, gap) * indicators.delta(gap)))
    ring.use("distinguishing cases by sign")
    yield entry.with_body(_all_of(cases)).on(matrix.indices)


def where_zero(poly: Poly, gap: Poly) -> Poly:
    tests = [atom for atom in poly.walk() if _tests(atom, gap)]
    return binding.substitute(poly, {atom: poly.ring.number(int(atom.kind == "delta")) for atom in tests})


def _tests(atom: Atom, gap: Poly) -> bool:
    return atom.kind in ("abs", "above", "delta") and indicators.delta(atom.args[0]) == indicators.delta(gap)


@contextmanager
def supposing(value: Poly, bits: int) -> Iterator[None]:
    """Know the sign of a value for a while."""
    ring = value.ring
    facts, same_signs = list(ring.facts), dict(ring.same_signs)
    try:
        signs.learn(value, bits)
        yield
    finally:
        ring.facts, ring.same_signs = facts, same_signs
        ring.memo.clear()


def decided(poly: Poly) -> Poly:
    """Replace the absolute values, steps and deltas that the facts now decide."""

    def change(atom: Atom) -> Poly | None:
        if atom.kind == "abs" and (way := signs.direction(signs.sign(atom.args[0]))):
            return atom.args[0] * way
        build = {"above": indicators.above, "delta": indicators.delta}.get(atom.kind)
        return None if build is None or (new := build(atom.args[0])) == atom.poly else new

    return binding.replaced(poly, frozenset(), change)


def by_induction(poly: Poly) -> Iterator[Poly]:
    """Induction on an upper limit. What is known of the limit is not used for the numbers below it."""
    ring, poly = poly.ring, powers.without_content(poly)[1]
    for total in poly.atoms():
        ends = (
            total.bound[0].args if total.kind == "sum" else total.args[1:] if total.kind == "product" else ()
        )
        count = ends[1].atom if ends and ends[0] == ring.one else None
        if count is None or count.kind != "var" or not signs.is_nonnegative(count.poly - 1):
            continue
        if not _has_one_value(count, poly):
            return
        earlier, any_one = ring.index(count.poly - 1), ring.index(count.poly)
        if not _is_defined(binding.substitute(poly, {count: any_one.poly}), any_one):
            return
        hypothesis, goal = (binding.substitute(poly, {count: earlier.poly + step}) for step in (0, 1))
        unknown = binding.substitute(total.poly, {count: earlier.poly}).atom
        if unknown is None or any(dict(mono).get(unknown, 1) != 1 for mono in hypothesis.terms):
            continue
        slope = ring.sum(
            ring.term(without(m, unknown)) * c for m, c in hypothesis.terms.items() if unknown in dict(m)
        )
        if signs.is_nonzero(slope):
            step = binding.substitute(goal, {unknown: unknown.poly - powers.divide(hypothesis, slope)})
            ring.use("induction")
            yield _all_of([binding.substitute(poly, {count: ring.one}), step])
            return


def _is_defined(poly: Poly, index: Atom) -> bool:
    """Whether the value exists at each value of the index."""
    for mono in poly.terms:
        for atom, exponent in mono:
            if index not in atom.free:
                continue
            if atom.kind in ("power", "opaque", "primitive", "slope"):
                return False
            if atom.kind == "factorial":
                regular = exponent < 0 or signs.is_positive(atom.args[0] + 1)
            else:
                regular = exponent > 0 or not signs.of_atom(atom) & signs.ZERO
            if not regular or (atom.kind == "log" and not signs.is_nonzero(atom.args[0])):
                return False
            if atom.kind != "var" and not all(_is_defined(arg, index) for arg in atom.args):
                return False
    return True
