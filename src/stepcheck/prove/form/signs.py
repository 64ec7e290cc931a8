"""Which signs a value can have, from its form and from the known facts. A sign is a set of three bits."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from stepcheck.prove.form import binding, definite, powers, rules, symbols
from stepcheck.prove.form.poly import Atom, Mono, Number, Poly, Undefined, ratio

NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NONNEGATIVE, NONPOSITIVE, NONZERO, ANY = ZERO | POSITIVE, ZERO | NEGATIVE, NEGATIVE | POSITIVE, 7

_DEPTH = 3
_OF_KIND = {
    **dict.fromkeys(("exp", "joint", "const"), POSITIVE),
    **dict.fromkeys(("delta", "above"), NONNEGATIVE),
}
_OF_TRAIT = {"positive": POSITIVE, "unit_interval": POSITIVE, "nonnegative": NONNEGATIVE}
_OF_DIAGONAL = {"positive_definite": POSITIVE, "positive_semidefinite": NONNEGATIVE}


class Fact(NamedTuple):
    """The polynomial is POSITIVE, NONNEGATIVE or NONZERO, at each value of the variables in their ranges."""

    poly: Poly
    sign: int
    variables: frozenset[Atom] = frozenset()


def of_number(value: Number) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO


def negated(bits: int) -> int:
    return (bits & ZERO) | (bits & NEGATIVE) << 2 | (bits & POSITIVE) >> 2


def times(a: int, b: int) -> int:
    if a == POSITIVE or b == ZERO:
        return b
    return (b if a & POSITIVE else 0) | (negated(b) if a & NEGATIVE else 0) | (a & ZERO)


def plus(a: int, b: int) -> int:
    return ANY if (a | b) & NONZERO == NONZERO and ZERO not in (a, b) else (a | b) & NONZERO | (a & b & ZERO)


def to_power(bits: int, exponent: Number) -> int:
    if exponent < 0:
        bits = bits & NONZERO or NONZERO
    return bits if exponent % 2 == 1 else (bits & ZERO) | (POSITIVE if bits & NONZERO else 0)


def direction(bits: int) -> int:
    """1 if the value is never negative, -1 if it is never positive, else 0."""
    return 1 if not bits & NEGATIVE else -1 if not bits & POSITIVE else 0


def is_positive(poly: Poly) -> bool:
    return sign(poly) == POSITIVE


def is_nonnegative(poly: Poly) -> bool:
    return not sign(poly) & NEGATIVE


def is_nonzero(poly: Poly) -> bool:
    return not sign(poly) & ZERO


def is_ordered(lower: Poly, upper: Poly) -> bool:
    """Whether the limits of a range, which may be infinite, are in increasing order."""
    infinity = lower.ring.infinity
    return lower != upper and (lower == -infinity or upper == infinity or is_nonnegative(upper - lower))


def sign(poly: Poly) -> int:
    bits = evident(poly)
    if bits in (NEGATIVE, ZERO, POSITIVE) or len(poly.terms) < 2:
        return bits
    coefficient, factors = powers.factorise(poly)
    return bits & times(of_number(coefficient), of_mono(tuple(factors.items())))


def evident(poly: Poly) -> int:
    """The sign without factorising."""
    memo, key = poly.ring.memo, ("sign", poly)
    if key not in memo:
        bits = memo[key] = _termwise(poly)
        if len(poly.terms) > 1:
            memo[key] = _with_facts(poly, bits)
    result: int = memo[key]
    return result


def of_mono(mono: Mono) -> int:
    bits = POSITIVE
    for atom, exponent in mono:
        if (own := of_atom(atom)) != POSITIVE:
            # The reciprocal of a factorial is 0 at a pole.
            bits = times(bits, ANY if atom.kind == "factorial" else to_power(own, exponent))
    return bits


def _termwise(poly: Poly) -> int:
    poly.ring.spend(len(poly.terms))
    bits = ZERO
    for mono, coefficient in poly.terms.items():
        bits = plus(bits, times(of_number(coefficient), of_mono(mono)))
        if bits == ANY:
            break
    return bits


def of_atom(atom: Atom) -> int:
    memo = atom.ring.memo
    if atom not in memo:
        memo[atom] = ANY  # what a circular argument gets
        bits = memo[atom] = _of_form(atom)
        if atom.kind != "base":
            memo[atom] = _with_facts(atom.poly, bits)
    result: int = memo[atom]
    return result


def _of_form(atom: Atom) -> int:
    kind, args = atom.kind, atom.args
    if kind in _OF_KIND:
        return _OF_KIND[kind]
    if kind == "base" or (kind == "fn" and atom.data in ("erf", "arctan", "arcsin", "sign")):
        return sign(args[0]) if kind == "fn" else evident(args[0])
    if kind == "abs":
        return to_power(evident(args[0]), 2)
    if kind == "raised":
        return evident(args[0]) | POSITIVE
    if kind == "log":
        return evident(args[0] - 1) if is_nonnegative(args[0]) else ANY
    if kind == "factorial":
        return POSITIVE if is_positive(args[0] + 1) else NONZERO
    if kind in ("sum", "expect"):
        return _of_total(atom)
    if kind == "product":
        bits = sign(binding.unbind(args[0])[1])
        return bits | POSITIVE
    if kind in ("det", "power"):
        return definite.of_atom(atom)
    if kind == "var" and atom.domain in ("index", "interval"):
        bits = evident(args[0]) | evident(args[1])
        if not direction(bits):
            return ANY
        return bits if atom.domain == "index" else bits & NONZERO or ZERO
    return _of_symbol(atom)


def _of_symbol(atom: Atom) -> int:
    bits, place = ANY, symbols.indices(atom)
    if allowed := symbols.values(atom):
        bits = sum({of_number(value) for value in allowed})
    for trait in symbols.traits(atom) if symbols.is_described(atom) else ():
        bits &= _OF_TRAIT.get(trait, ANY)
        if not place or (len(place) == 2 and place[0] == place[1]):
            bits &= _OF_DIAGONAL.get(trait, ANY)
            if trait == "full_column_rank" and (not place or "diagonal" in symbols.traits(atom)):
                bits &= NONZERO
    return bits


def _of_total(atom: Atom) -> int:
    bits = evident(atom.args[0])
    if not direction(bits):
        return definite.of_atom(atom) if atom.kind == "sum" else ANY
    if any(v.domain == "index" and not is_nonnegative(v.args[1] - v.args[0]) for v in atom.bound):
        bits |= ZERO
    return bits


def _with_facts(poly: Poly, bits: int) -> int:
    if bits in (NEGATIVE, ZERO, POSITIVE):
        return bits
    facts = _relevant(poly)
    if not facts:
        return bits
    if bits & POSITIVE:
        bits &= _bounded(poly, _DEPTH)
    if bits & NEGATIVE:
        bits &= negated(_bounded(-poly, _DEPTH))
    if any(fact.sign == NONZERO and _is_multiple(poly, fact.poly) for fact in facts):
        bits &= NONZERO
    return bits or ANY


def _is_multiple(poly: Poly, other: Poly) -> bool:
    mono, coefficient = next(iter(poly.terms.items()))
    return mono in other.terms and poly * other.terms[mono] == other * coefficient


def _bounded(poly: Poly, depth: int) -> int:
    memo, key = poly.ring.memo, ("bounded", poly, depth)
    if key not in memo:
        memo[key] = _by_subtraction(poly, depth)
    result: int = memo[key]
    return result


def _by_subtraction(poly: Poly, depth: int) -> int:
    """Show that the polynomial is not negative by taking away multiples of facts."""
    doubtful = _doubtful(poly)
    best = ANY if doubtful else _termwise(poly)
    if best == POSITIVE or not depth or not poly:
        return best
    facts = [fact for fact in _relevant(poly) if fact.sign != NONZERO]
    # Taking away a fact removes at most as many doubtful terms as it has itself.
    if len(doubtful) > depth and all(len(doubtful) > depth * len(_doubtful(fact.poly)) for fact in facts):
        return best
    for fact in facts:
        for mono, coefficient in doubtful[:1] or poly.terms.items():
            for multiplier, bits in _multipliers(mono, coefficient, fact):
                rest = poly + fact.poly * -multiplier
                if len(rest.terms) - (() in rest.terms) <= len(poly.terms) - (() in poly.terms):
                    poly.ring.spend(5)
                    best &= plus(_bounded(rest, depth - 1), times(bits, fact.sign))
                    if best == POSITIVE:
                        return best
    return best


def _doubtful(poly: Poly) -> list[tuple[Mono, Number]]:
    """The terms that may be negative."""
    poly.ring.spend(len(poly.terms))
    return [(mono, c) for mono, c in poly.terms.items() if of_mono(mono) & (NEGATIVE if c > 0 else POSITIVE)]


def _multipliers(mono: Mono, coefficient: Number, fact: Fact) -> Iterator[tuple[Poly, int]]:
    """The monomials, never negative, that turn a term of the fact into the given term; and their signs."""
    for theirs, their_coefficient in fact.poly.terms.items():
        exponents = dict(mono)
        for atom, exponent in theirs:
            if atom not in exponents and atom.kind != "exp":
                break
            exponents[atom] = exponents.get(atom, 0) - exponent
            if exponents[atom] < 0 and of_atom(atom) & ZERO:
                break
        else:
            bits = of_mono(tuple([factor for factor in exponents.items() if factor[1]]))
            bits = bits if (coefficient > 0) == (their_coefficient > 0) else negated(bits)
            if not bits & NEGATIVE:
                yield fact.poly.ring.monomial(exponents) * ratio(coefficient, their_coefficient), bits


def _relevant(poly: Poly) -> list[Fact]:
    return list(dict.fromkeys(fact for atom in poly.atoms() for fact in _facts_about(atom)))


def _facts_about(atom: Atom) -> list[Fact]:
    memo, key = atom.ring.memo, ("facts", atom)
    if key not in memo:
        memo[key] = own = list(_own_bounds(atom))
        memo[key] = own + [found for fact in atom.ring.facts for found in _instances(fact, atom)]
    result: list[Fact] = memo[key]
    return result


def _instances(fact: Fact, atom: Atom) -> Iterator[Fact]:
    for pattern in fact.poly.atoms():
        if pattern is atom and not fact.variables:
            yield fact
        elif fact.variables and pattern.kind == atom.kind:
            for values in rules.unify(pattern, atom, fact.variables, {}):
                if len(values) == len(fact.variables):
                    try:
                        yield Fact(binding.substitute(fact.poly, values), fact.sign)
                    except Undefined:
                        continue


def _own_bounds(atom: Atom) -> Iterator[Fact]:
    ring, value = atom.ring, atom.poly
    if atom.kind == "var" and atom.domain in ("index", "interval"):
        first, last = atom.args
        finite = [end for end in atom.args if end not in (ring.infinity, -ring.infinity)]
        if atom.domain == "index" or is_ordered(first, last):
            bits = NONNEGATIVE if atom.domain == "index" else POSITIVE
            yield from (
                Fact(gap, bits)
                for end, gap in ((first, value - first), (last, last - value))
                if end in finite
            )
    elif atom.kind == "fn" and atom.data in ("sin", "cos", "erf", "sign"):
        yield from (
            Fact(gap, POSITIVE if atom.data == "erf" else NONNEGATIVE) for gap in (1 - value, value + 1)
        )
    elif atom.kind in ("delta", "above"):
        yield Fact(1 - value, NONNEGATIVE)
    elif atom.kind == "abs":
        yield from (Fact(value + atom.args[0] * way, NONNEGATIVE) for way in (1, -1))
    elif atom.kind == "exp" and (way := direction(bits := evident(atom.args[0]))):
        yield Fact((value - 1) * way, NONNEGATIVE if bits & ZERO else POSITIVE)
    elif atom.kind == "sum" and (ceiling := _ceiling(atom)) is not None:
        yield ceiling
    elif value == ring.pi:
        yield from (Fact(value - 3, POSITIVE), Fact(4 - value, POSITIVE))
    elif allowed := symbols.values(atom):
        yield from (Fact(value - min(allowed), NONNEGATIVE), Fact(max(allowed) - value, NONNEGATIVE))
    elif symbols.is_described(atom) and (known := symbols.traits(atom)):
        if "unit_interval" in known:
            yield Fact(1 - value, POSITIVE)
        if {"integer", "positive"} <= known:
            yield Fact(value - 1, NONNEGATIVE)


def _ceiling(total: Atom) -> Fact | None:
    """A count of successes is at most the number of trials."""
    body, (index, *others) = total.args[0].atom, total.bound
    if body is None or others or index.domain != "index" or index.args[1] == total.ring.infinity:
        return None
    if evident(1 - body.poly) & NEGATIVE:
        return None
    return Fact(index.args[1] - index.args[0] + 1 - total.poly, NONNEGATIVE)


def _tie_signs(atoms: list[Atom], way: int) -> None:
    """The product of the atoms has this sign, so the sign of one follows from those of the others."""
    if not atoms or any(symbols.is_integer(atom.poly) and of_atom(atom) & ZERO for atom in atoms):
        return  # where another factor is 0, the tie holds only by continuity
    ties, rest = atoms[0].ring.same_signs, {powers.value_of(atom) for atom in atoms}
    for value, (their_way, theirs) in ties.items():
        if value in rest:
            rest, way = rest ^ theirs ^ {value}, way * their_way
    if rest:
        chosen = max(rest, key=lambda value: sorted(value.terms.items()))
        ties[chosen] = (way, frozenset(rest - {chosen}))


def learn(poly: Poly, bits: int, variables: frozenset[Atom] = frozenset()) -> None:
    """Record a fact, and what it says of the factors of the polynomial."""
    ring = poly.ring
    if bits in (NEGATIVE, NONPOSITIVE):
        poly, bits = -poly, negated(bits)
    coefficient, factors = powers.factorise(poly)
    found = []
    if bits != NONZERO:
        whole = bits == POSITIVE and symbols.is_integer(poly)
        found.append((poly - 1, NONNEGATIVE) if whole else (poly, bits))
        unsure = [atom for atom, e in factors.items() if e % 2 == 1 and not direction(of_atom(atom))]
        others = times(
            of_number(coefficient), of_mono(tuple(f for f in factors.items() if f[0] not in unsure))
        )
        if len(unsure) == 1 and direction(others) and not bits & others & ZERO:
            found.append((powers.value_of(unsure[0]) * direction(others), bits))
        elif direction(others) and not bits & others & ZERO and variables.isdisjoint(poly.free):
            _tie_signs(unsure, direction(others))
    for atom in factors if not bits & ZERO else ():
        inner = atom.args[0] if atom.kind in ("base", "abs") else atom.poly
        if of_atom(atom) & ZERO:
            way = direction(evident(inner))
            found.append((inner * way, POSITIVE) if way else (inner, NONZERO))
    ring.facts += [Fact(p, b, variables & p.free) for p, b in dict.fromkeys(found) if p.number is None]
    ring.memo.clear()
