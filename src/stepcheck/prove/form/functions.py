"""The named functions of one real number, reduced to a few independent ones."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import floor

from stepcheck.prove.form import indicators, labels, powers, signs, symbols
from stepcheck.prove.form.poly import HALF, Number, Poly, Ring, Undefined, ratio


class Pole(Undefined):
    """The factorial of a negative integer, whose reciprocal is 0."""


def _atom(name: str, argument: Poly) -> Poly:
    return argument.ring.atom("fn", name, (argument,)).poly


def _odd(name: str, argument: Poly) -> Poly:
    argument = powers.reduced(argument)
    if not argument:
        return argument
    way = labels.orientation(argument)
    turns = _INVERSE_VALUES.get((name, argument * way == argument.ring.one))
    return (_atom(name, argument * way) if turns is None else argument.ring.pi * turns) * way


_INVERSE_VALUES = {("arctan", True): Fraction(1, 4), ("arcsin", True): HALF}


def factorial(argument: Poly) -> Poly:
    """Gamma(argument + 1), with the constant in the argument brought between 0 and 1."""
    ring, argument = argument.ring, powers.reduced(argument)
    steps = floor(argument.constant)
    rest = argument - steps
    if not rest and steps < 0:
        raise Pole
    ring.spend(abs(steps))
    if rest.number is None and steps:
        ring.use("the recurrence of the factorial and the Gamma function")
    if rest.number == HALF:
        result = powers.power(ring.pi, HALF) * HALF
    else:
        result = ring.atom("factorial", None, (rest,)).poly if rest else ring.one
    result *= ring.product(rest + k for k in range(1, steps + 1))
    return (result * ring.product(powers.power(rest - k, -1) for k in range(-steps))).checked()


def gamma(argument: Poly) -> Poly:
    return factorial(argument - 1)


def _over_factorial(argument: Poly) -> Poly:
    try:
        return powers.power(factorial(argument), -1)
    except Pole:
        return argument.ring.zero


def binomial(n: Poly, k: Poly) -> Poly:
    n.ring.use("binomial coefficients written with factorials")
    if (count := k.number) is not None and count.denominator == 1:
        return _over_factorial(k) * n.ring.product(n - step for step in range(int(count)))
    return factorial(n) * _over_factorial(k) * _over_factorial(n - k)


def _digamma(argument: Poly) -> Poly:
    """The atom is digamma(x + 1), the derivative of the logarithm of x factorial."""
    ring = argument.ring
    steps = floor(argument.constant)
    rest = argument - steps
    ring.spend(abs(steps))
    gained = ring.sum(powers.power(rest + k, -1) for k in range(1, steps + 1))
    return _atom("digamma1", rest) + gained - ring.sum(powers.power(rest - k, -1) for k in range(-steps))


def sine_and_cosine(angle: Poly) -> tuple[Poly, Poly]:
    """By the addition formulas, down to the sines and cosines of single terms."""
    ring = angle.ring
    sine, cosine = ring.zero, ring.one
    for mono, coefficient in powers.reduced(angle).terms.items():
        unit, count = ring.term(mono), coefficient.numerator
        if unit == ring.pi and 12 % coefficient.denominator == 0:
            (s, c), count = _twelfth_of_pi(ring), int(coefficient * 12) % 24
        elif symbols.is_integer(turns := powers.divide(unit * coefficient, ring.pi)):
            (s, c), count = (ring.zero, powers.raised(ring.number(-1), turns)), 1
        else:
            s, c = _of_single_term(unit * ratio(1, coefficient.denominator))
        if count != 1 or sine:
            ring.use("the addition formulas for sine and cosine")
        sine, cosine = turned((sine, cosine), (s, c), count)
    return sine, cosine


def turned(start: tuple[Poly, Poly], step: tuple[Poly, Poly], count: int) -> tuple[Poly, Poly]:
    """The sine and cosine of one angle plus a multiple of another."""
    (sine, cosine), s, c = start, step[0] if count > 0 else -step[0], step[1]
    sine.ring.spend(abs(count))
    for _ in range(abs(count)):
        sine, cosine = sine * c + cosine * s, cosine * c - sine * s
    return sine, cosine


def _twelfth_of_pi(ring: Ring) -> tuple[Poly, Poly]:
    six, two = (powers.power(ring.number(n), HALF) * Fraction(1, 4) for n in (6, 2))
    return six - two, six + two


def _of_single_term(angle: Poly) -> tuple[Poly, Poly]:
    ring, inner = angle.ring, angle.atom
    if inner is not None and inner.kind == "fn" and inner.data in ("arcsin", "arctan"):
        x = inner.args[0]
        if inner.data == "arcsin":
            return x, powers.power(1 - x * x, HALF)
        adjacent = powers.power(x * x + 1, -HALF)
        return x * adjacent, adjacent
    sine, cosine = _atom("sin", angle), ring.atom("fn", "cos", (angle,))

    def wrap(exponent: Number) -> Poly | None:
        if exponent < 2:
            return None
        ring.use("sin² + cos² = 1")
        return (1 - sine * sine) * ring.monomial({cosine: exponent - 2})

    cosine.wrap = wrap
    return sine, cosine.poly


def _sign(argument: Poly) -> Poly:
    if signs.is_nonzero(argument):
        return powers.divide(powers.absolute(argument), argument)
    return indicators.above(argument) - indicators.above(-argument)


def _floor(argument: Poly) -> Poly:
    whole = argument.ring.sum(term for term in argument.summands() if symbols.is_integer(term))
    rest = argument - whole
    return whole + (_atom("floor", rest) if rest.number is None else floor(rest.number))


def _tanh(argument: Poly) -> Poly:
    return 1 - powers.power(powers.exp(argument * 2) + 1, -1) * 2


_FUNCTIONS: dict[str, Callable[..., Poly]] = {
    "exp": lambda x: powers.exp(x),
    "log": lambda x: powers.log(x),
    "abs": lambda x: powers.absolute(x),
    "power": lambda x, y: powers.raised(x, y),
    "sign": _sign,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "max": lambda x, y: (x + y + powers.absolute(x - y)) * HALF,
    "min": lambda x, y: (x + y - powers.absolute(x - y)) * HALF,
    "sigmoid": lambda x: powers.power(powers.exp(-x) + 1, -1),
    "sinh": lambda x: (powers.exp(x) - powers.exp(-x)) * HALF,
    "cosh": lambda x: (powers.exp(x) + powers.exp(-x)) * HALF,
    "tanh": _tanh,
    "sin": lambda x: sine_and_cosine(x)[0],
    "cos": lambda x: sine_and_cosine(x)[1],
    "tan": lambda x: powers.divide(*sine_and_cosine(x)),
    "arcsin": lambda x: _odd("arcsin", x),
    "arccos": lambda x: x.ring.pi * HALF - _odd("arcsin", x),
    "arctan": lambda x: _odd("arctan", x),
    "erf": lambda x: _odd("erf", x),
    "Phi": lambda x: (_odd("erf", x * powers.power(x.ring.number(2), -HALF)) + 1) * HALF,
    "gamma": gamma,
    "digamma": lambda x: _digamma(x - 1),
    "digamma1": _digamma,
    "binom": binomial,
}

# The derivatives of the functions that remain as atoms.
SLOPES: dict[str, Callable[[Poly], Poly]] = {
    "sin": lambda x: apply("cos", x),
    "cos": lambda x: -apply("sin", x),
    "arcsin": lambda x: powers.power(1 - x * x, -HALF),
    "arctan": lambda x: powers.power(x * x + 1, -1),
    "erf": lambda x: powers.exp(-x * x) * powers.power(x.ring.pi, -HALF) * 2,
}


def apply(name: str, *arguments: Poly) -> Poly:
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*arguments)
    return arguments[0].ring.atom("opaque", name, arguments).poly
