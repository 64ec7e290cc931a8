"""Elementary antiderivatives. Each is a guess until its derivative has been checked."""

from __future__ import annotations

from stepcheck.prove.form import binding, calculus, functions, limits, powers, signs
from stepcheck.prove.form.poly import HALF, Atom, Mono, Poly, Unsupported, is_natural, ratio, without

_DEEPEST = 12


def antiderivative(poly: Poly, x: Atom) -> Poly | None:
    """An antiderivative that is smooth throughout the open range of x."""
    try:
        found = _of_poly(poly, x, _DEEPEST)
    except Unsupported:
        return None
    if not (is_smooth(poly, x) and is_smooth(found, x)):
        return None
    return found if powers.vanishes(calculus.derivative(found, x) - poly) else None


def is_smooth(poly: Poly, x: Atom) -> bool:
    """Whether it has no pole, kink or jump anywhere in the range of x."""
    for mono in poly.terms:
        for atom, exponent in mono:
            if x not in atom.free:
                continue
            if atom.kind not in _SMOOTH or atom.data == "floor":
                return False
            inner = atom.args[0] if atom.args else atom.poly
            needed = [] if is_natural(exponent) else [powers.value_of(atom)]
            if atom.kind in ("abs", "log", "raised"):
                needed.append(inner)
            if atom.data == "arcsin":
                needed.append(1 - inner * inner)
            if atom.kind == "factorial" and not signs.is_positive(inner + 1):
                return False
            if not all(map(signs.is_nonzero, needed)):
                return False
            if atom.kind != "var" and not all(is_smooth(arg, x) for arg in atom.args):
                return False
    return True


_SMOOTH = (
    "var",
    "entry",
    "call",
    "slot",
    "lambda",
    "sum",
    "base",
    "abs",
    "log",
    "exp",
    "raised",
    "fn",
    "factorial",
)


def _of_poly(poly: Poly, x: Atom, depth: int) -> Poly:
    poly.ring.spend(10)
    if not depth:
        raise Unsupported
    return poly.ring.sum(_of_mono(mono, x, depth - 1) * factor for mono, factor in poly.split((x,)).items())


def _over(numerator: Poly, denominator: Poly) -> Poly:
    if not signs.is_nonzero(denominator):
        raise Unsupported
    return powers.divide(numerator, denominator)


def _of_mono(mono: Mono, x: Atom, depth: int) -> Poly:
    ring, term, shape = x.ring, x.ring.term(mono), limits.profile(mono, x)
    degree = shape.order.number
    if not shape.others and not shape.exponent:
        if degree == -1:
            return _over(term * x.poly * powers.log(x.poly), ring.number(shape.logs + 1))
        return _corrected(_over(term * x.poly, shape.order + 1), term, x, depth)
    slope = calculus.derivative(shape.exponent, x)
    if not shape.others and not shape.logs:
        if x not in slope.free:
            return _corrected(_over(term, slope), term, x, depth)
        if (line := slope.linear(x)) is not None and degree == 0 and signs.is_positive(-line[0]):
            return _error_function(x, *line)
        if line is not None and degree is not None and is_natural(degree):
            return _corrected(_over(powers.divide(term, x.poly), line[0]), term, x, depth)
        if len(slope.terms) == 1:
            return _corrected(_over(term, slope), term, x, min(depth, 3))
    return _by_substitution(mono, x, depth)


def _corrected(guess: Poly, term: Poly, x: Atom, depth: int) -> Poly:
    """Integration by parts: the guess, and the integral of what its derivative leaves over."""
    left = powers.reduced(term - calculus.derivative(guess, x))
    return guess + _of_poly(left, x, depth) if left else guess


def _error_function(x: Atom, curvature: Poly, slope: Poly) -> Poly:
    width = powers.power(curvature * -HALF, HALF)
    centre = -powers.divide(slope, curvature)
    height = powers.exp(slope * centre * HALF) * powers.power(x.ring.pi, HALF) * HALF
    return powers.divide(height, width) * functions.apply("erf", (x.poly - centre) * width)


def _by_substitution(mono: Mono, x: Atom, depth: int) -> Poly:
    ring, term = x.ring, x.ring.term(mono)
    for atom in term.walk():
        if x not in atom.free or atom.kind not in ("base", "log", "fn", "call") or atom.data == "cos":
            continue
        inner = powers.value_of(atom)
        u = (
            ring.variable("interval", (ring.zero, ring.infinity))
            if signs.is_positive(inner)
            else ring.variable("real")
        )
        if line := inner.linear(x):
            changed = _over(binding.substitute(term, {x: _over(u.poly - line[1], line[0])}), line[0])
        else:
            changed = binding.substitute(powers.divide(term, calculus.derivative(inner, x)), {atom: u.poly})
        if x not in changed.free:
            return binding.substitute(_of_poly(changed, u, depth), {u: inner})
    return _by_table(mono, x, depth)


def _by_table(mono: Mono, x: Atom, depth: int) -> Poly:
    ring, term = x.ring, x.ring.term(mono)
    rest = without(mono, x)
    if rest != mono and is_natural(degree := dict(mono)[x]):
        return _corrected(_of_mono(rest, x, depth) * x.poly ** int(degree), term, x, depth)
    waves = [(atom, e) for atom, e in mono if atom.data in ("sin", "cos")]
    if waves and all(atom.kind == "exp" for atom, _ in mono if atom is not waves[0][0]):
        (wave, count), envelope = waves[0], ring.term(without(mono, waves[0][0]))
        speed, growth = (calculus.derivative(p, x) for p in (wave.args[0], powers.log(envelope)))
        if x not in speed.free | growth.free and is_natural(count):
            guess = term * growth - envelope * calculus.derivative(wave.poly ** int(count), x)
            return _corrected(_over(guess, growth * growth + speed * speed * count**2), term, x, depth)
    if len(mono) == 1 and mono[0][0].kind == "base":
        (atom, exponent), square = mono[0], ((x, 2),)
        groups = atom.args[0].split((x,))
        if groups.keys() == {(), square} and exponent in (-1, -HALF) and signs.is_positive(groups[()]):
            way, name = (1, "arctan") if exponent == -1 else (-1, "arcsin")
            scale = powers.power(powers.divide(groups[square] * way, groups[()]), HALF)
            return _over(functions.apply(name, x.poly * scale) * powers.power(groups[()], exponent), scale)
    if len(mono) == 1 and mono[0][0].kind == "call" and len(mono[0][0].args) == 2 and mono[0][0].args[1]:
        argument, slots = mono[0][0].args
        lower = slots * ratio(next(iter(slots.terms.values())) - 1, next(iter(slots.terms.values())))
        return _over(binding.rebuilt(mono[0][0], (argument, lower)), calculus.derivative(argument, x))
    raise Unsupported
