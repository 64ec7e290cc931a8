"""Kronecker's delta and the step function."""

from __future__ import annotations

from stepcheck.prove.form import binding, labels, signs, symbols
from stepcheck.prove.form.poly import Atom, Mono, Number, Poly, Undefined, magnitude, ratio, without

_LONGEST_STAIRCASE = 8


def _indicator(kind: str, poly: Poly) -> Poly:
    atom = poly.ring.atom(kind, None, (poly,))

    def wrap(exponent: Number) -> Poly | None:
        return None if exponent == 1 else atom.poly  # a negative power is defined only where it is 1

    atom.wrap = wrap
    return atom.poly


def delta(poly: Poly) -> Poly:
    """1 where the polynomial is 0."""
    ring = poly.ring
    if not poly:
        return ring.one
    if not _compares_like_indices(poly):
        if signs.is_nonzero(poly):
            return ring.zero
        if (digits := _digits(poly)) is not None:
            return delta(digits[0]) * delta(digits[1])
    return _indicator("delta", poly * ratio(1, poly.terms[labels.leading(poly)]))


def above(poly: Poly) -> Poly:
    """1 where the polynomial is positive."""
    ring = poly.ring
    known = signs.ANY if _compares_like_indices(poly) else signs.sign(poly)
    if known == signs.POSITIVE or not known & signs.POSITIVE:
        return ring.number(int(known == signs.POSITIVE))
    if not known & signs.NEGATIVE:
        return 1 - delta(poly)
    if 0 < magnitude(poly.constant) <= _LONGEST_STAIRCASE and symbols.is_integer(poly):
        return above(poly - 1) + delta(poly - 1) if poly.constant > 0 else above(poly + 1) - delta(poly)
    return _indicator("above", poly * ratio(1, magnitude(poly.terms[labels.leading(poly)])))


def turned(step: Atom) -> Poly:
    """The same step, written with the opposite comparison."""
    return 1 - above(-step.args[0]) - delta(step.args[0])


def within(value: Poly, first: Poly, last: Poly) -> Poly:
    """1 where the integer lies in the range."""
    below_last = value.ring.one if last == value.ring.infinity else above(last + 1 - value)
    return above(value + 1 - first) * below_last


def _compares_like_indices(poly: Poly) -> bool:
    atoms = poly.atoms()
    return (
        len(atoms) == 2
        and all(atom.kind == "var" and atom.domain == "index" for atom in atoms)
        and atoms[0].args == atoms[1].args
        and poly.terms.keys() == {((atom, 1),) for atom in atoms}
        and sum(poly.terms.values()) == 0
    )


def _digits(poly: Poly) -> tuple[Poly, Poly] | None:
    """n a + (i - j) is 0, for indices i and j up to n and an integer a, only if both parts are."""
    singles = [m[0][0] for m in poly.terms if len(m) == 1 and m[0][0].kind == "var"]
    for i in singles:
        for j in singles:
            if _compares_like_indices(low := i.poly - j.poly) and i.args[0] == poly.ring.one:
                high, size = poly - low, i.args[1].atom
                line = None if size is None else high.linear(size)
                if line and not line[1] and symbols.is_integer(line[0]):
                    return line[0], low
    return None


def solved(condition: Atom, variable: Atom) -> Poly | None:
    """The value that a delta gives to a variable."""
    line = condition.args[0].linear(variable)
    slope = None if line is None else line[0].number
    return None if line is None or slope is None else line[1] * ratio(-1, slope)


def settled(poly: Poly) -> Poly:
    """Make free indices canonical: f(i) delta(i, j) and f(j) delta(i, j) come out alike, as do steps."""
    if not any(atom.kind in ("delta", "above") for mono in poly.terms for atom, _ in mono):
        return poly
    return poly.ring.sum(_settled(poly, mono) * c for mono, c in poly.terms.items())


def _settled(poly: Poly, mono: Mono) -> Poly:
    ring = poly.ring
    ring.spend(len(mono))
    for atom, _ in mono:
        rest = ring.term(without(mono, atom))
        if atom.kind == "above" and labels.orientation(atom.args[0]) < 0:
            return settled(turned(atom) * rest)
        if atom.kind == "above" and any(a.kind == "above" and a.args[0] == -atom.args[0] for a, _ in mono):
            return ring.zero
        if atom.kind != "delta":
            continue
        unknowns = [a for a in atom.args[0].atoms() if a.kind in ("var", "entry")]
        for unknown in sorted(unknowns, key=lambda a: (a.kind == "var" and a.domain == "symbol", -a))[:1]:
            value = _value_for(atom, unknown)
            if value is not None and may_replace(unknown, value, rest):
                try:
                    changed = binding.substitute(rest, {unknown: value})
                except Undefined:
                    continue
                if changed != rest:
                    return settled(changed * atom.poly)
    return ring.term(mono)


def _value_for(condition: Atom, unknown: Atom) -> Poly | None:
    poly = condition.args[0]
    slope = poly.terms.get(((unknown, 1),))
    if slope is None:
        return None
    value = unknown.poly - poly * ratio(1, slope)
    return None if unknown in value.walk() else value


def may_replace(unknown: Atom, value: Poly, rest: Poly) -> bool:
    """Inside a mean, a random symbol is not the value that it happens to have outside."""
    randomness = rest.ring.randomness
    if randomness is None or not randomness.among(unknown.poly + value):
        return True
    return not any(atom.kind in ("expect", "opaque") for atom in rest.walk())
