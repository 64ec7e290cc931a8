"""Sums with a closed form: a power of the index times a geometric, exponential or binomial term."""

from __future__ import annotations

from math import comb

from stepcheck.prove.form import binding, functions, powers, signs
from stepcheck.prove.form.poly import Atom, Mono, Number, Poly, Undefined, is_natural, ratio

_HIGHEST_POWER = 12


def closed_form(index: Atom, mono: Mono) -> Poly | None:
    ring = index.ring
    degree, geometric, factorials = 0, ring.one, {}
    for atom, exponent in mono:
        if atom is index and is_natural(exponent) and exponent <= _HIGHEST_POWER:
            degree = int(exponent)
        elif atom is index and exponent == -1 and index.args == (ring.one, ring.infinity):
            degree = -1
        elif atom.kind == "factorial":
            factorials[atom.args[0]] = exponent
        elif atom.kind in ("exp", "raised") and _is_geometric(atom, index):
            geometric *= ring.term(((atom, exponent),))
        else:
            return None
    growth = binding.substitute(geometric, {index: ring.one})
    try:
        if degree < 0:
            return None if factorials or not _may_converge(growth) else -powers.log(1 - growth)
        if factorials:
            return _hypergeometric(index, mono, degree, growth, factorials)
        return _geometric(index, degree, growth, geometric)
    except Undefined:
        return None


def _is_geometric(atom: Atom, index: Atom) -> bool:
    return atom.args[-1].linear(index) is not None and (atom.kind == "exp" or index not in atom.args[0].free)


def _may_converge(growth: Poly) -> bool:
    gap = signs.sign(1 - powers.absolute(growth))
    if not (signs.is_positive(1 - growth) and signs.is_positive(growth + 1)) and gap != signs.POSITIVE:
        growth.ring.may_diverge = True
    return bool(gap & signs.POSITIVE)


def _geometric(index: Atom, degree: int, growth: Poly, geometric: Poly) -> Poly | None:
    """Find the polynomial q with growth * q(k + 1) - q(k) = k^degree; the sum then telescopes."""
    ring, (first, last) = index.ring, index.args
    endless, level = last == ring.infinity, growth == ring.one
    if not (_may_converge(growth) if endless else level or signs.is_nonzero(growth - 1)):
        return None
    k = index.poly
    q, missing = ring.zero, k**degree
    for power in range(degree, -1, -1):
        wanted = missing.split((index,)).get(((index, power),) if power else (), ring.zero)
        if level:
            step = k ** (power + 1) * wanted * ratio(1, power + 1)
        else:
            step = k**power * powers.divide(wanted, growth - 1)
        q += step
        missing -= binding.substitute(step, {index: k + 1}) * growth - step
    if degree or not level:
        ring.use("the formulas for sums of powers" if level else "the geometric series")
    upper = ring.zero if endless else binding.substitute(q * geometric, {index: last + 1})
    return upper - binding.substitute(q * geometric, {index: first})


def _stirling(n: int, k: int) -> Number:
    """The coefficient of the falling power of degree k in the power of degree n."""
    count = sum((-1) ** (k - j) * comb(k, j) * j**n for j in range(k + 1))
    for j in range(1, k + 1):
        count //= j
    return int(count)


def _hypergeometric(
    index: Atom, mono: Mono, degree: int, growth: Poly, factorials: dict[Poly, Number]
) -> Poly | None:
    """Sums from 1 of k^degree growth^k / k!, alone, over (n - k)!, or times (k + s)!."""
    ring, (first, last) = index.ring, index.args
    if first != ring.one or factorials.pop(index.poly, None) != -1 or len(factorials) > 1:
        return None
    endless, terms = last == ring.infinity, range(degree + 1)
    argument, exponent = factorials.popitem() if factorials else (None, 0)
    if argument is None and endless:
        ring.use("the exponential series")
        parts = [powers.exp(growth) for _ in terms]
    elif argument == last - index.poly and exponent == -1:
        ring.use("the binomial theorem")
        parts = [
            powers.divide(powers.raised(growth + 1, last - j), functions.factorial(last - j)) for j in terms
        ]
    elif argument and endless and exponent == 1 and index not in (s := argument - index.poly).free:
        if not _may_converge(growth):
            return None
        ring.use("the binomial series")
        parts = [functions.factorial(s + j) * powers.raised(1 - growth, -s - j - 1) for j in terms]
    else:
        return None
    whole = ring.sum(part * growth**j * _stirling(degree, j) for j, part in enumerate(parts))
    return whole - binding.substitute(ring.term(mono), {index: ring.zero})
