"""Finite limits, from the order to which each factor vanishes."""

from __future__ import annotations

from typing import NamedTuple

from stepcheck.prove.form import binding, calculus, powers, signs, sums
from stepcheck.prove.form.poly import HALF, Atom, Mono, Number, Poly, Unsupported, ratio

_HIGHEST_ORDER = 5


class Profile(NamedTuple):
    """A monomial as x^order (log x)^logs exp(exponent) times the other factors."""

    order: Poly
    logs: Number
    exponent: Poly
    others: Mono


def profile(mono: Mono, variable: Atom, x: Poly | None = None) -> Profile:
    """Read a monomial in terms of the variable, or a polynomial x in it. A symbolic order needs x > 0."""
    ring, x = variable.ring, x or variable.poly
    order, exponent, others = ring.zero, ring.zero, []
    logs: Number = 0
    logarithm = ring.atom("log", None, (x,))
    for atom, e in mono:
        if powers.value_of(atom) == x:
            order += e
        elif atom is logarithm:
            logs = e
        elif atom.kind == "raised" and atom.args[0] == x and variable not in atom.args[1].free:
            order += atom.args[1] * e
        elif atom.kind == "exp":
            (inner,) = atom.args[0].terms
            rest = ring.term(tuple(factor for factor in inner if factor != (logarithm, 1)))
            if rest != atom.args[0] and variable not in rest.free and signs.is_positive(x):
                order += rest * e
            else:
                exponent += atom.args[0] * e
        else:
            others.append((atom, e))
    return Profile(order, logs, exponent, tuple(others))


def infinite(point: Poly) -> int:
    """1 or -1 for a point at infinity, else 0."""
    return 1 if point == point.ring.infinity else -1 if point == -point.ring.infinity else 0


def limit(poly: Poly, variable: Atom, point: Poly, way: int) -> Poly:
    """The limit from above (way 1) or below (-1). Raises Unsupported if none is found."""
    ring = poly.ring
    small = ring.variable("interval", (ring.zero, ring.one))
    near = powers.power(small.poly, -1) * infinite(point) if infinite(point) else point + small.poly * way
    return _at_zero(binding.substitute(poly, {variable: near}), small)


def _termwise(poly: Poly, t: Atom) -> Poly:
    return poly.ring.sum(_of_mono(mono, t) * factor for mono, factor in poly.split((t,)).items())


def _at_zero(poly: Poly, t: Atom) -> Poly:
    ring = poly.ring
    try:
        return _termwise(poly, t)
    except Unsupported:
        if len(poly.terms) < 2:
            raise
    coefficient, factors = powers.factorise(poly)
    fixed = ring.monomial({atom: e for atom, e in factors.items() if t not in atom.free}) * coefficient
    return fixed * _of_mono(tuple(f for f in factors.items() if t in f[0].free), t)


def _blow_up(poly: Poly, t: Atom) -> int:
    """1 or -1 if the polynomial in powers of t grows like a negative power of t, else 0."""
    groups = poly.split((t,))
    if not groups or any(mono and (len(mono) > 1 or mono[0][0] is not t) for mono in groups):
        return 0
    lowest = min(groups, key=lambda mono: mono[0][1] if mono else 0)
    bits = signs.sign(groups[lowest])
    return signs.direction(bits) if lowest and lowest[0][1] < 0 and not bits & signs.ZERO else 0


def _without_growth(mono: Mono, t: Atom) -> Mono:
    """Take out of each sum the exponential that outgrows its other terms."""
    exponents = dict(mono)
    for atom, exponent in mono:
        for inner in atom.args[0].atoms() if atom.kind == "base" else ():
            if inner.kind == "exp" and _blow_up(inner.args[0], t) > 0 and atom in exponents:
                top = max(dict(term).get(inner, 0) for term in atom.args[0].terms)
                rest = powers.base(atom.args[0] * t.ring.monomial({inner: -top}))
                exponents[rest] = exponents.pop(atom) + exponents.get(rest, 0)
                exponents[inner] = exponents.get(inner, 0) + top * exponent
    return tuple((atom, e) for atom, e in exponents.items() if e)


def _of_mono(mono: Mono, t: Atom) -> Poly:
    ring, shape = t.ring, profile(_without_growth(mono, t), t)
    ring.spend(5)
    order, value, bounded = shape.order, ring.one, False
    for atom, exponent in shape.others:
        if atom.kind == "fn" and atom.data in ("sin", "cos") and exponent > 0 and _blow_up(atom.args[0], t):
            bounded = True
            continue
        degree, coefficient = _first_term(atom, t)
        if (exponent < 0 and not signs.is_nonzero(coefficient)) or (degree and exponent.denominator != 1):
            raise Unsupported
        order, value = order + degree * exponent, value * powers.power(coefficient, exponent)
    if _blow_up(shape.exponent, t) < 0:
        return ring.zero
    value *= powers.exp(_at_zero(shape.exponent, t))
    if signs.is_positive(order) or (not order and shape.logs < 0):
        return ring.zero
    if order or shape.logs or bounded:
        raise Unsupported
    return value


def _first_term(atom: Atom, t: Atom) -> tuple[int, Poly]:
    """The order and coefficient of the first term of a Taylor series."""
    ring, poly = t.ring, powers.value_of(atom)
    for inner in poly.walk():
        jumps = inner.kind in ("delta", "above", "opaque", "expect", "product") or inner.data == "floor"
        endless = inner.kind == "sum" and any(v.domain != "index" or infinite(v.args[1]) for v in inner.bound)
        if t in inner.free and (jumps or endless or sums.ranges_depend(inner, (t,))):
            raise Unsupported
    if atom.kind == "fn" and atom.data in ("erf", "arctan") and (way := _blow_up(atom.args[0], t)):
        return 0, (ring.one if atom.data == "erf" else ring.pi * HALF) * way
    if atom.kind in ("base", "log", "abs", "fn"):
        try:
            value = binding.substitute(poly, {t: ring.zero})
        except Unsupported:
            return 0, binding.rebuilt(
                atom, [(_termwise if atom.kind == "base" else _at_zero)(atom.args[0], t)]
            )
    for degree in range(_HIGHEST_ORDER):
        value = binding.substitute(poly, {t: ring.zero})
        if not powers.vanishes(value):
            return degree, value
        ring.use("l'Hôpital's rule")
        poly = calculus.derivative(poly, t) * ratio(1, degree + 1)
    raise Unsupported
