"""Definite integrals of one variable: evaluated if they can be, else differences of an antiderivative."""

from __future__ import annotations

from collections.abc import Callable

from stepcheck.prove.form import (
    antiderivatives,
    binding,
    calculus,
    functions,
    gaussians,
    limits,
    powers,
    signs,
    sums,
)
from stepcheck.prove.form.poly import Atom, Mono, Poly, Unsupported, is_natural, ratio


def variable_between(lower: Poly, upper: Poly) -> Atom:
    whole = limits.infinite(lower) < 0 < limits.infinite(upper)
    return lower.ring.variable("line") if whole else lower.ring.variable("interval", (lower, upper))


def _ends(x: Atom) -> tuple[Poly, ...]:
    return x.args or (-x.ring.infinity, x.ring.infinity)


def integrate(x: Atom, body: Poly) -> Poly:
    if x.domain == "line":
        return sums.total((x,), body)
    if x.args[0] == x.args[1]:
        return body.ring.zero
    check_substitutions(x, body)
    terms = body.split((x,))
    parts = {mono: _evaluated(x, mono) for mono in terms}
    if None in parts.values() and (whole := _by_antiderivative(x, body)) is not None:
        return whole  # the terms diverge one by one
    return body.ring.sum(
        (_unevaluated(x, mono) if found is None else found) * terms[mono] for mono, found in parts.items()
    )


def _under_sums(x: Atom, mono: Mono) -> Poly | None:
    indices, body = binding.flattened(x.ring.term(mono), lambda total: not sums.ranges_depend(total, (x,)))
    return sums.total(indices, integrate(x, body)) if indices else None


def _over(x: Atom, body: Poly, lower: Poly, upper: Poly, value: Callable[[Poly], Poly] = lambda u: u) -> Poly:
    """The integral over another range, with a function of the new variable put for x."""
    u = variable_between(lower, upper)
    return integrate(u, binding.substitute(body, {x: value(u.poly)}))


def whole_line(x: Atom, mono: Mono) -> Poly | None:
    found = gaussians.integral(x, mono)
    if found is not None or x.args or not mono:
        return found
    found = _evaluated(x, mono)
    line = _inner_line(x, mono) if found is None else None
    if line is not None:
        ring, (slope, offset) = x.ring, line
        changed = _over(
            x, ring.term(mono), -ring.infinity, ring.infinity, lambda u: powers.divide(u - offset, slope)
        )
        return powers.divide(changed, powers.absolute(slope))
    return found


def _evaluated(x: Atom, mono: Mono) -> Poly | None:
    for method in (_under_sums, _split_at_kink, _gamma, _beta, _beta_on_half_line, _even):
        if (found := method(x, mono)) is not None:
            return found
    return _by_antiderivative(x, x.ring.term(mono))


def _split_at_kink(x: Atom, mono: Mono) -> Poly | None:
    ring, (lower, upper) = x.ring, _ends(x)
    term = ring.term(mono)
    for atom in term.walk():
        line = atom.args[0].linear(x) if atom.kind in ("abs", "above", "delta") else None
        if line is None or not signs.is_nonzero(line[0]) or not atom.free <= term.free:
            continue
        kink = -powers.divide(line[1], line[0])
        if atom.kind == "delta":
            return integrate(x, binding.substitute(term, {atom: ring.zero}))
        if not signs.direction(signs.sign(line[0])) or kink in (lower, upper):
            continue
        if signs.is_ordered(lower, kink) and signs.is_ordered(kink, upper):
            ring.use("splitting the range of an integral")
            return _over(x, term, lower, kink) + _over(x, term, kink, upper)
    return None


def _differentiated(value: Poly, orders: list[tuple[Atom, Poly, int]]) -> Poly:
    """A logarithm in the integrand is a derivative by the exponent."""
    for parameter, _, times in orders:
        for _ in range(times):
            value = calculus.derivative(value, parameter)
    return binding.substitute(value, {parameter: actual for parameter, actual, _ in orders})


def _may_converge(height: Poly) -> bool:
    """The integral of x^(height - 1) near 0 needs a positive height, which a condition can then supply."""
    bits = signs.sign(height)
    if bits != signs.POSITIVE and bits & signs.POSITIVE:
        height.ring.may_diverge = True
    return bool(bits & signs.POSITIVE)


def _gamma(x: Atom, mono: Mono) -> Poly | None:
    ring = x.ring
    if x.args != (ring.zero, ring.infinity):
        return None
    shape = limits.profile(mono, x)
    decay = shape.exponent.split((x,))
    if shape.others or not decay or not (is_natural(shape.logs) or not shape.logs):
        return None
    logarithm = powers.log(x.poly).atoms()[0]
    if all(len(inner) == 1 and inner[0][0] is logarithm for inner in decay):
        u = ring.variable("line")
        changed = binding.substitute(ring.term(mono) * x.poly, {x: powers.exp(u.poly)})
        return integrate(u, changed)
    ((inner, rate), *more) = decay.items()
    speed = limits.profile(inner, x)
    if more or speed.others or speed.logs or speed.exponent or not signs.is_nonzero(speed.order):
        return None
    height = powers.divide(shape.order + 1, speed.order)
    if not signs.is_positive(-rate) or not _may_converge(height):
        return None
    ring.use("the Gamma integral")
    s = ring.variable("interval", (ring.zero, ring.infinity))
    value = functions.gamma(s.poly) * powers.raised(-rate, -s.poly)
    scale = powers.absolute(speed.order) * speed.order ** int(shape.logs)
    return powers.divide(_differentiated(value, [(s, height, int(shape.logs))]), scale)


def _beta(x: Atom, mono: Mono) -> Poly | None:
    ring = x.ring
    if x.args != (ring.zero, ring.one):
        return None
    left = limits.profile(mono, x)
    rest = powers.exp(left.exponent) * ring.term(left.others)
    if list(rest.terms.values()) != [1] or rest == ring.one:
        return None
    right = limits.profile(next(iter(rest.terms)), x, 1 - x.poly)
    sides = (left, right)
    if right.others or right.exponent or not all(is_natural(side.logs + 1) for side in sides):
        return None
    if not all(_may_converge(side.order + 1) for side in sides):
        return None
    ring.use("the Beta integral")
    a, b = (ring.variable("interval", (ring.zero, ring.infinity)) for _ in sides)
    value = powers.divide(functions.gamma(a.poly) * functions.gamma(b.poly), functions.gamma(a.poly + b.poly))
    return _differentiated(value, [(v, s.order + 1, int(s.logs)) for v, s in zip((a, b), sides, strict=True)])


def _beta_on_half_line(x: Atom, mono: Mono) -> Poly | None:
    """x^s (c + d x^p)^-t, as in the densities of Student and Fisher."""
    ring = x.ring
    inner = {a.args[0] for a in ring.term(mono).walk() if a.kind in ("base", "log") and x in a.free} - {
        x.poly
    }
    if x.args != (ring.zero, ring.infinity) or len(inner) != 1:
        return None
    near, groups = limits.profile(mono, x), (bracket := inner.pop()).split((x,))
    rest, c = powers.exp(near.exponent) * ring.term(near.others), groups.pop((), ring.zero)
    if list(rest.terms.values()) != [1] or len(groups) != 1 or not signs.is_positive(c):
        return None
    far, ((step, d),) = limits.profile(next(iter(rest.terms)), x, bracket), groups.items()
    if near.logs or far.logs or far.exponent or far.others or len(step) != 1 or step[0][0] is not x:
        return None
    share = ratio(1, step[0][1])
    low, high = (near.order + 1) * share, -far.order - (near.order + 1) * share
    if share < 0 or not (signs.is_positive(d) and _may_converge(low) and _may_converge(high)):
        return None
    ring.use("the Beta integral")
    beta = powers.divide(functions.gamma(low) * functions.gamma(high), functions.gamma(low + high))
    return beta * powers.raised(c, -high) * powers.raised(d, -low) * share


def _even(x: Atom, mono: Mono) -> Poly | None:
    """Twice the integral over a half line, if that one is known."""
    ring, term = x.ring, x.ring.term(mono)
    if x.args or binding.substitute(term, {x: -x.poly}) != term:
        return None
    u = variable_between(ring.zero, ring.infinity)
    halves = [(_evaluated(u, m), c) for m, c in binding.rename(term, (x,), (u,)).split((u,)).items()]
    found = [value * factor for value, factor in halves if value is not None]
    return ring.sum(found) * 2 if len(found) == len(halves) else None


def _by_antiderivative(x: Atom, body: Poly) -> Poly | None:
    found = antiderivatives.antiderivative(body, x)
    if found is None:
        return None
    lower, upper = _ends(x)
    try:
        if signs.is_ordered(lower, upper):
            result = limits.limit(found, x, upper, -1) - limits.limit(found, x, lower, 1)
        elif limits.infinite(lower) or limits.infinite(upper):
            return None
        else:
            result = binding.substitute(found, {x: upper}) - binding.substitute(found, {x: lower})
    except Unsupported:
        return None
    x.ring.use("the fundamental theorem of calculus")
    return result


def _arguments(x: Atom, mono: Mono) -> frozenset[Poly]:
    calls = [atom for atom in x.ring.term(mono).walk() if atom.kind == "call"]
    return frozenset(arg for atom in calls for arg in atom.args[:-1] if x in arg.free)


def check_substitutions(x: Atom, body: Poly) -> None:
    """Terms that diverge one by one may not each get their own change of variable."""
    found = {arguments for mono in body.split((x,)) if (arguments := _arguments(x, mono))}
    if len(found) > 1 and any(_line_in(x, arguments) for arguments in found):
        anywhere = x.ring.variable("real")
        is_bounded = x.domain == "interval" and not any(map(limits.infinite, x.args))
        if not (is_bounded and antiderivatives.is_smooth(binding.rename(body, (x,), (anywhere,)), anywhere)):
            raise Unsupported


def _line_in(x: Atom, arguments: frozenset[Poly]) -> tuple[Poly, Poly] | None:
    line = next(iter(arguments)).linear(x) if len(arguments) == 1 else None
    return None if line == (x.ring.one, x.ring.zero) else line


def _inner_line(x: Atom, mono: Mono) -> tuple[Poly, Poly] | None:
    """Slope and offset of the linear function of x inside unknown functions, or in a decaying exponential."""
    term, shape = x.ring.term(mono), limits.profile(mono, x)
    line = _line_in(x, _arguments(x, mono))
    if not shape.others and all(map(signs.is_positive, (x.poly, shape.order + 1, -shape.exponent))):
        line = _line_in(x, frozenset((-shape.exponent,)))
    if line is None or not line[0].free | line[1].free <= term.free:
        return None
    if not signs.is_nonzero(line[0]):
        return None
    x.ring.use("a linear change of variable")
    return line


def _unevaluated(x: Atom, mono: Mono) -> Poly:
    ring, term = x.ring, x.ring.term(mono)
    line = _inner_line(x, mono)
    if line is not None and (way := signs.direction(signs.sign(line[0]))):
        slope, offset = line
        lower, upper = (end * way if limits.infinite(end) else end * slope + offset for end in x.args)
        lower, upper = (lower, upper)[::way]
        return powers.divide(
            _over(x, term, lower, upper, lambda u: powers.divide(u - offset, slope)), slope * way
        )
    free = ring.variable("real")
    function = binding.bind((free,), binding.rename(term, (x,), (free,)))
    return primitive(function, x.args[1]) - primitive(function, x.args[0])


def primitive(function: Poly, point: Poly) -> Poly:
    """Only differences of these have a meaning, so any linear choice of antiderivatives will do."""
    ring = point.ring
    (x,), body = binding.unbind(function)
    end = -point if limits.infinite(point) > 0 and not calculus.has_kink(body, x) else point
    result = ring.sum(
        ring.atom("primitive", None, (binding.bind((x,), ring.term(mono)), end)).poly * factor
        if mono
        else _linear(end) * factor
        for mono, factor in body.split((x,)).items()
    )
    return result if end == point else result + _over(x, body, end, point)


def _linear(end: Poly) -> Poly:
    if limits.infinite(end):
        raise Unsupported
    return end
