"""Ball arithmetic: each number has a rigorous error bound. Imported only when a doubt must be settled."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.dual import Array, Dual, Value
from stepcheck.sample.work import Invalid

_METHODS = {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}


def precision(bits: int = 256) -> AbstractContextManager[object]:
    return ctx.workprec(bits)  # type: ignore[no-any-return]


def _each(function: Callable[..., Value], *values: Value) -> Value:
    if any(type(x) is np.ndarray for x in values):
        return np.frompyfunc(lambda *numbers: function(*map(arb, numbers)), len(values), 1)(*values)
    result = function(*map(arb, values))
    if result != result and math.isnan(float(result)):
        raise Invalid("a function is used outside its domain")
    return result


def _near(x: Value) -> float:
    if x.contains(0):
        return 0.0 if x.rad() < 1e-15 else math.nan
    return float(x)


def _power(base: Value, exponent: Value) -> Value:
    if not abs(exponent) < 2**200:
        return arb("nan") if exponent.is_finite() else arb(float(base) ** float(exponent))
    whole = exponent.unique_fmpz() if exponent.rad() < 1e-30 else None
    if whole is None:
        return base**exponent
    if whole > 0 and base.contains(0):  # flint would go through the logarithm
        return arb(0, (base.abs_upper() ** whole).upper())
    return base**whole


def _polygamma(order: int, x: Value) -> Value:
    if order == 0:
        return x.digamma()
    return (-1) ** (order + 1) * math.factorial(order) * arb(order + 1).zeta(x)


def _binom(n: Value, k: Value) -> Value:
    if k.is_integer() and k < 10_000:
        return arb(0) if k < 0 else n.bin(int(k.unique_fmpz()))
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _each_matrix(function: Callable[[Value], list[list[Value]]], a: Array) -> Array:
    results = np.array([function(arb_mat(m.tolist())) for m in a.reshape(-1, *a.shape[-2:])], dtype=object)
    return results.reshape(a.shape[:-2] + results.shape[1:])


class Balls(Arithmetic):
    cost = 100
    exact = True

    def lift(self, x: float | Fraction | Array) -> Value:
        return arb(fmpq(x.numerator, x.denominator)) if isinstance(x, Fraction) else _each(arb, x)

    def _floats(self, x: Value) -> Value:
        return _each(_near, x).astype(float) if type(x) is np.ndarray else _near(arb(x))

    def radius(self, x: Array) -> Array:
        return _each(lambda ball: float(ball.rad()), x).astype(float)  # type: ignore[no-any-return]

    def signs(self, x: Array) -> Array:
        """1 or -1 where that is certain, else 0."""
        return _each(lambda ball: (ball > 0) - (ball < 0), x).astype(float)  # type: ignore[no-any-return]

    def centre(self, x: Value) -> Value:
        return _each(arb.mid, x)

    def widened(self, x: Value, error: Value) -> Value:
        if type(x) is Dual:
            return Dual(x.tag, self.widened(x.value, error), self.widened(x.slope, error))
        return _each(lambda ball, radius: ball + arb(0, radius.abs_upper()), x, error)

    def _apply(self, name: str, x: Value) -> Value:
        return _each(getattr(arb, _METHODS.get(name, name)), x)

    def _polygamma(self, order: int, x: Value) -> Value:
        return _each(lambda ball: _polygamma(order, ball), x)

    def _power(self, base: Value, exponent: Value) -> Value:
        return _each(_power, base, exponent)

    def _binom(self, n: Value, k: Value) -> Value:
        return _each(_binom, n, k)

    def _inverse(self, a: Array) -> Array:
        return _each_matrix(lambda m: m.inv().tolist(), a)

    def _det(self, a: Array) -> Value:
        determinants = _each_matrix(lambda m: [[m.det()]], a)
        return determinants if a.ndim > 2 else determinants.item()


BALLS = Balls()
