"""Double precision: quick, and never trusted to refute on its own."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from stepcheck.sample.arithmetic import Arithmetic, is_positive_definite
from stepcheck.sample.dual import Array, Dual, Value, scalar
from stepcheck.sample.work import Invalid

_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)


def _polygamma(order: int, x: float) -> float:
    """Step up to where the asymptotic series is accurate."""
    if x < -1000:
        raise ValueError
    steps = max(0, math.ceil(20 - x))
    near = math.factorial(order) * sum((x + k) ** (-order - 1) for k in range(steps))
    x += steps
    far = math.factorial(order - 1) * x**-order if order else -math.log(x)
    far += math.factorial(order) * x ** (-order - 1) / 2
    for k, number in enumerate(_BERNOULLI, 1):
        far += number * math.factorial(2 * k + order - 1) / math.factorial(2 * k) * x ** (-2 * k - order)
    return (near + far) * (1 if order % 2 else -1)


def _binom(n: float, k: float) -> float:
    if k == round(k):
        if k < 0 or (n == round(n) and 0 <= n < k):
            return 0.0
        if k <= 30:
            return math.prod((n - j) / (j + 1) for j in range(round(k))) + 0.0
        if n < 0:
            return (-1.0) ** round(k) * _binom(k - n - 1, k)
    if min(k, n - k) > -1 and n > -1:
        return math.exp(math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1))
    return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)


def _entrywise(function: Callable[..., float], count: int = 1) -> Callable[..., Array]:
    def guarded(*numbers: float) -> float:
        try:
            return function(*numbers)
        except (ArithmeticError, ValueError):
            return math.nan

    each = np.frompyfunc(guarded, count, 1)
    return lambda *arrays: each(*arrays).astype(float)


def _exp(x: float) -> float:
    return math.inf if x > 709 else math.exp(x)


def _log(x: Value) -> Value:
    """The logarithm of what has overflowed or underflowed is unknown, not infinite."""
    return (math.log(x) if type(x) is not np.ndarray else np.log(x) + 0 / x) + 0 * x


_SHARED = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_FUNCTIONS: dict[str, tuple[Callable[[float], float], Callable[[Array], Array]]] = {
    "exp": (_exp, np.exp),
    "log": (_log, _log),
    **{name: (getattr(math, name), getattr(np, name)) for name in _SHARED},
    **{
        f"arc{name}": (getattr(math, f"a{name}"), getattr(np, f"arc{name}")) for name in ("sin", "cos", "tan")
    },
    **{name: (getattr(math, name), _entrywise(getattr(math, name))) for name in ("gamma", "erf", "erfc")},
}
_binoms, _polygammas = _entrywise(_binom, 2), _entrywise(_polygamma, 2)


class Floats(Arithmetic):
    pi = math.pi

    def __init__(self, worst_condition: float = 1e10) -> None:
        self.worst_condition = worst_condition

    def lift(self, x: float | Fraction | Array) -> Value:
        return x if type(x) is np.ndarray else float(x)

    def _floats(self, x: Value) -> Value:
        return self.lift(x)

    def _apply(self, name: str, x: Value) -> Value:
        return _FUNCTIONS[name][type(x) is np.ndarray](x)

    def _polygamma(self, order: int, x: Value) -> Value:
        return _polygammas(order, x) if type(x) is np.ndarray else _polygamma(order, x)

    def _power(self, base: Value, exponent: Value) -> Value:
        if type(base) is np.ndarray or type(exponent) is np.ndarray:
            return base**exponent
        return math.pow(base, exponent)

    def _binom(self, n: Value, k: Value) -> Value:
        return _binoms(n, k) if np.ndarray in (type(n), type(k)) else _binom(n, k)

    def _inverse(self, a: Array) -> Array:
        # NumPy inverts most singular matrices without complaint, so the condition number decides.
        if a.ndim == 2:
            inverse = np.linalg.inv(a)
            if not math.sqrt(np.vdot(a, a) * np.vdot(inverse, inverse)) < self.worst_condition:
                raise Invalid("a matrix has no inverse")
            return inverse
        regular = np.abs(self._det(a)) > 0
        inverse = np.linalg.inv(np.where(regular, a, np.eye(a.shape[-1])))
        size, inverse_size = (np.abs(m).max((-1, -2), keepdims=True) for m in (a, inverse))
        return np.where(regular & (size * inverse_size < self.worst_condition), inverse, np.nan)

    def _det(self, a: Array) -> Value:
        determinant = np.linalg.det(a)
        if a.ndim > 2:
            return determinant[..., None, None]
        # What rounding leaves of a zero determinant must not reach a logarithm or a denominator.
        bound = math.sqrt(math.prod((a * a).sum(1).tolist()))
        if abs(determinant) < 1e-12 * bound and np.linalg.cond(a) > 1e4 * self.worst_condition:
            return 0.0
        return scalar(float(determinant))

    def _real_power(self, a: Value, exponent: Value) -> Value:
        if type(a) is Dual or not is_positive_definite(a):
            return super()._real_power(a, exponent)
        values, vectors = np.linalg.eigh(a)
        return (vectors * values[..., None, :] ** exponent) @ vectors.swapaxes(-1, -2)


def _nudge(digits: Value) -> Value:
    """A factor near 1 that varies erratically with a number's digits."""
    return 1 + 2e-13 * (digits % 1009 * 389 % 1009 / 504 - 1)


class RoughFloats(Floats):
    """Floats with rounding errors a thousand times too large, and every estimate off by its error.

    How far a result moves from its value in `Floats` shows how far that value can be trusted.
    """

    rough = True

    def widened(self, x: Value, error: Value) -> Value:
        return x + error

    def disturbed(self, x: Value) -> Value:
        if type(x) is Dual:
            return Dual(x.tag, self.disturbed(x.value), self.disturbed(x.slope))
        if type(x) is np.ndarray:
            return np.where(x == np.rint(x), x, x * _nudge((np.frexp(x)[0] * 2.0**53).astype(np.int64)))
        if x % 1 > 0:
            return x * _nudge(int(math.frexp(x)[0] * 2.0**53))
        return x


FLOATS, ROUGH = Floats(), RoughFloats()
