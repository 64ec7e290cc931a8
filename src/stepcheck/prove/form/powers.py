"""Factorisation, and the functions that split over it: powers, absolute values, logarithms, exponentials."""

from __future__ import annotations

from fractions import Fraction
from functools import partial
from math import floor, gcd, lcm

from stepcheck.prove.form import binding, indicators, labels, signs, sums, symbols
from stepcheck.prove.form.poly import (
    Atom,
    Mono,
    Number,
    Poly,
    Ring,
    Undefined,
    Unsupported,
    is_natural,
    magnitude,
    plain,
    ratio,
)

Factors = tuple[Number, dict[Atom, Number]]

_MOST_TERMS_TO_FACTOR, _HIGHEST_DEGREE_TO_FACTOR, _LARGEST_TRIAL_DIVISOR = 150, 24, 1000


def factorise(poly: Poly) -> Factors:
    """A coefficient and powers of atoms, among them a `base` atom for each irreducible polynomial."""
    if len(poly.terms) < 2:
        return next(((c, dict(mono)) for mono, c in poly.terms.items()), (0, {}))
    key = ("factors", poly)
    if key not in poly.ring.memo:
        poly.ring.memo[key] = _factorise(poly)
    coefficient, factors = poly.ring.memo[key]
    return coefficient, dict(factors)


def without_content(poly: Poly) -> tuple[dict[Atom, Number], Poly]:
    """The monomial that all terms share, over a common denominator, and what it multiplies."""
    ring = poly.ring
    common: dict[Atom, Number] = {}
    for _ in range(8):
        terms = [dict(mono) for mono in poly.terms]
        ring.spend(len(terms))
        lowest = {a: e for a in poly.atoms() if (e := min([term.get(a, 0) for term in terms]))}
        if not lowest:
            break
        for atom, exponent in lowest.items():
            common[atom] = common.get(atom, 0) + exponent
            for term in terms:
                term[atom] = term.get(atom, 0) - exponent
        poly = ring.sum(ring.monomial(t) * c for t, c in zip(terms, poly.terms.values(), strict=True))
    return common, poly


def vanishes(poly: Poly) -> bool:
    """Whether it is 0 once its denominators are cleared."""
    poly = indicators.settled(poly)
    if any(exponent < 0 for mono in poly.terms for _, exponent in mono):
        poly = indicators.settled(without_content(poly)[1])
    return not poly


def _factorise(poly: Poly) -> Factors:
    factors, rest = without_content(poly)
    coefficient, parts = _irreducible(rest) if len(rest.terms) > 1 else (rest.constant, [])
    if len(rest.terms) == 1 and not coefficient:
        coefficient, parts = 1, [(rest, 1)]
    for part, exponent in parts:
        numbers = part.terms.values()
        scale = ratio(gcd(*(c.numerator for c in numbers)), lcm(*(c.denominator for c in numbers)))
        scale *= signs.direction(signs.evident(part)) or labels.orientation(part)
        atom = base(part * ratio(1, scale))
        factors[atom] = factors.get(atom, 0) + exponent
        coefficient *= scale**exponent
    return plain(coefficient), {atom: plain(e) for atom, e in factors.items() if e and coefficient}


def _irreducible(poly: Poly) -> tuple[Number, list[tuple[Poly, int]]]:
    """Factor a polynomial without a monomial factor, taking its atoms as unrelated unknowns."""
    ring, atoms = poly.ring, poly.atoms()
    exponents = [[e for mono in poly.terms for a, e in mono if a is atom] for atom in atoms]
    scales = [lcm(*(e.denominator for e in found)) for found in exponents]
    degrees = [max(found) * scale for found, scale in zip(exponents, scales, strict=True)]
    if (
        any(len(found) == 1 and degree == 1 for found, degree in zip(exponents, degrees, strict=True))
        or len(poly.terms) > _MOST_TERMS_TO_FACTOR
        or max(degrees) > _HIGHEST_DEGREE_TO_FACTOR
        or min(map(min, exponents)) < 0
    ):
        return 1, [(poly, 1)]
    import flint

    ring.spend(len(poly.terms) * len(atoms) * int(max(degrees)))
    rows = {
        tuple(int(dict(mono).get(a, 0) * s) for a, s in zip(atoms, scales, strict=True)): flint.fmpq(
            c.numerator, c.denominator
        )
        for mono, c in poly.terms.items()
    }
    unit, found = flint.fmpq_mpoly_ctx.get(("x", len(atoms)), "lex").from_dict(rows).factor()

    def mono_of(row: tuple[int, ...]) -> Mono:
        return tuple((a, ratio(int(e), s)) for a, e, s in zip(atoms, row, scales, strict=True) if e)

    return ratio(int(unit.p), int(unit.q)), [
        (
            Poly(ring, {mono_of(row): ratio(int(c.p), int(c.q)) for row, c in part.to_dict().items()}),
            int(times),
        )
        for part, times in found
    ]


def base(poly: Poly) -> Atom:
    """An atom for the whole polynomial. Only a base that is not negative gets a fractional exponent."""
    ring = poly.ring
    atom = ring.atom("base", None, (poly,))
    if atom.wrap is None:
        number = poly.number

        def wrap(exponent: Number) -> Poly | None:
            whole = floor(exponent)
            if whole == 0 or (whole < 0 and number is None):
                return None
            return power(poly, whole) * ring.monomial({atom: exponent - whole})

        atom.wrap = wrap
    return atom


def value_of(atom: Atom) -> Poly:
    return atom.args[0] if atom.kind == "base" else atom.poly


def reduced(poly: Poly) -> Poly:
    """The same value with each coefficient that has a denominator as one fraction in lowest terms."""
    ring = poly.ring
    bases = [atom for atom in poly.atoms() if atom.kind == "base" and atom.args[0].number is None]
    if len(poly.terms) < 2 or not bases:
        return poly
    related = {inner for atom in bases for inner in (atom, *atom.args[0].atoms())}
    groups: dict[Mono, dict[Mono, Number]] = {}
    for mono, coefficient in poly.terms.items():
        unrelated = tuple(factor for factor in mono if factor[0] not in related)
        groups.setdefault(unrelated, {})[tuple(f for f in mono if f[0] in related)] = coefficient
    fractions = [(mono, *factorise(Poly(ring, terms))) for mono, terms in groups.items()]
    result = ring.sum(ring.monomial(factors) * ring.term(mono) * c for mono, c, factors in fractions)
    return reduced(result) if sum(atom in bases for atom in result.atoms()) < len(bases) else result


def _primes(ring: Ring, value: Number) -> dict[Atom, Number]:
    found: dict[Atom, Number] = {}
    for number, step in ((abs(value.numerator), 1), (value.denominator, -1)):
        divisor = 2
        while number > 1:
            ring.spend(1)
            if divisor > _LARGEST_TRIAL_DIVISOR or divisor * divisor > number:
                divisor = number
            if number % divisor:
                divisor += 1
            else:
                atom = base(ring.number(divisor))
                found[atom], number = found.get(atom, 0) + step, number // divisor
    return found


def power(poly: Poly, exponent: Number) -> Poly:
    """A fractional power is taken of the absolute value, which agrees with it wherever it is defined."""
    ring = poly.ring
    if poly.atom and poly.atom.wrap is None and exponent.denominator == 1 and exponent:
        return ring.term(((poly.atom, int(exponent)),))
    if is_natural(exponent) or exponent == 0:
        return poly ** int(exponent)
    coefficient, factors = factorise(poly)
    if not coefficient:
        if exponent < 0:
            raise Undefined
        return ring.zero
    if exponent.denominator == 1:
        scale = ring.number(ratio(1, coefficient)) ** -int(exponent)
        return scale * ring.monomial({atom: e * exponent for atom, e in factors.items()})
    return _absolute_power(ring, coefficient, factors, exponent)


def divide(numerator: Poly, denominator: Poly) -> Poly:
    return numerator * power(denominator, -1)


def absolute(poly: Poly) -> Poly:
    if way := signs.direction(signs.evident(poly)):
        return poly * way
    coefficient, factors = factorise(poly)
    return _absolute_power(poly.ring, 1, factors, 1) * magnitude(coefficient)


def _absolute_power(ring: Ring, coefficient: Number, factors: dict[Atom, Number], exponent: Number) -> Poly:
    parts = [ring.monomial({prime: e * exponent}) for prime, e in _primes(ring, coefficient).items()]
    for atom, e in factors.items():
        way = signs.direction(signs.of_atom(atom))
        if way > 0 or e.denominator != 1:
            parts.append(ring.monomial({atom: e * exponent}))
        elif atom.kind == "raised" and signs.is_nonzero(atom.args[0]):
            parts.append(exp(_log_of(atom) * (e * exponent)))
        elif way < 0 and (e * exponent).denominator == 1:
            parts.append(power(-value_of(atom), e * exponent))
        else:
            parts.append(ring.monomial({_abs_atom(value_of(atom)): e * exponent}))
    return ring.product(parts)


def _abs_atom(poly: Poly) -> Atom:
    ring = poly.ring
    atom = ring.atom("abs", None, (poly,))

    def wrap(exponent: Number) -> Poly | None:
        even = 2 * floor(Fraction(exponent) / 2)
        if not even and exponent >= 1 and poly in ring.same_signs:
            way, others = ring.same_signs[poly]
            units = [divide(absolute(value), value) for value in sorted(others, key=repr)]
            return ring.product([poly, *units]) * ring.monomial({atom: exponent - 1}) * way
        return power(poly, even) * ring.monomial({atom: exponent - even}) if even else None

    atom.wrap = wrap
    return atom


def log(poly: Poly) -> Poly:
    """The logarithm of the absolute value, which splits over every product."""
    ring = poly.ring
    coefficient, factors = factorise(poly)
    if not coefficient:
        raise Undefined
    terms = [_log_of(atom) * e for atom, e in (*factors.items(), *_primes(ring, coefficient).items())]
    if len(terms) != 1 or terms[0].atom is None or terms[0].atom.kind != "log":
        ring.use("the laws of logarithms")
    return ring.sum(terms)


def _log_of(atom: Atom) -> Poly:
    if atom.kind == "exp":
        return atom.args[0]
    if atom.kind == "abs":
        return log(atom.args[0])
    if atom.kind == "raised":
        return atom.args[1] * log(atom.args[0])
    if atom.kind == "product":
        (index,), body = binding.unbind(atom.args[0])
        return sums.total((index,), log(body))
    return atom.ring.atom("log", None, (value_of(atom),)).poly


def exp(poly: Poly) -> Poly:
    ring, parts = poly.ring, []
    if len(poly.terms) > 1:
        ring.use("the laws of exponents")
    for mono, coefficient in reduced(poly).terms.items():
        if len(mono) == 1 and mono[0][0].kind == "log" and mono[0][1] == 1:
            ring.use("the laws of logarithms")
            parts.append(_absolute_power(ring, *factorise(mono[0][0].args[0]), coefficient))
        else:
            parts.append(ring.term(((ring.atom("exp", None, (ring.term(mono),)), coefficient),)))
    return ring.product(parts)


def raised(poly: Poly, exponent: Poly) -> Poly:
    """Any real power. Unless the exponent is an integer, the base is taken to be positive."""
    ring = poly.ring
    if (number := exponent.number) is not None:
        return power(poly, number)
    if poly == ring.one:
        return poly
    coefficient, factors = factorise(poly)
    if not coefficient:
        if not signs.sign(exponent) & signs.NEGATIVE:
            return indicators.delta(exponent)
        raise Undefined
    if any(a.kind in ("delta", "above") or 0 in symbols.values(a) for a in poly.atoms()) and (
        not signs.is_nonzero(poly)
    ):
        raise Unsupported  # the laws of exponents reach a zero base only by continuity
    ring.use("the laws of exponents")
    if not symbols.is_integer(exponent):
        return exp(exponent * log(poly))
    parts = [exp(exponent * log(ring.number(coefficient)))]
    if coefficient < 0:
        parts.append(_integer_power(ring.number(-1), exponent))
    for atom, e in factors.items():
        if signs.of_atom(atom) == signs.POSITIVE:
            parts.append(exp(exponent * _log_of(atom) * e))
        else:
            root = ring.monomial({atom: ratio(1, e.denominator)})
            parts.append(_integer_power(root, exponent * e.numerator))
    return ring.product(parts)


def whole_power(poly: Poly, exponent: Poly) -> Poly:
    """A power whose base may be negative, so that the exponent has to stay an integer."""
    if not symbols.is_integer(exponent) and not signs.is_nonnegative(poly):
        raise Unsupported
    return raised(poly, exponent)


def _integer_power(poly: Poly, exponent: Poly) -> Poly:
    ring, result = poly.ring, power(poly, exponent.constant)
    for mono, coefficient in (exponent - exponent.constant).terms.items():
        atom = ring.atom("raised", None, (poly, ring.term(mono)))
        atom.wrap = partial(_odd_power, atom)
        result *= ring.monomial({atom: coefficient})
    return result


def _odd_power(atom: Atom, exponent: Number) -> Poly | None:
    """An even power of a base other than 0 is one of its absolute value."""
    even = exponent - exponent % 2
    if not even or not signs.is_nonzero(atom.args[0]):
        return None
    return exp(_log_of(atom) * even) * atom.ring.monomial({atom: exponent - even})


def square_to_one(atom: Atom) -> None:
    """Note that the atom is 1 or -1."""
    atom.wrap = lambda e: None if 0 < e < 2 else atom.ring.monomial({atom: e % 2})
