"""Functions of values and their derivatives, on top of a few primitives that floats and balls each supply."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from stepcheck.sample.dual import Array, Dual, Value, primal, shape_of, split, top_tag, trace, where
from stepcheck.sample.work import Invalid

TIE = 1e-11  # numbers this close, relative to their size, count as the same in a comparison or as an index


class Arithmetic(ABC):
    """An undefined number raises an error. In an array it is NaN, since only some entries may matter."""

    cost = 1  # of an operation on one entry, relative to floats
    rough = False  # whether errors are exaggerated, to measure them
    exact = False

    @abstractmethod
    def lift(self, x: float | Fraction | Array) -> Value: ...

    @abstractmethod
    def _floats(self, x: Value) -> Value: ...

    @abstractmethod
    def _apply(self, name: str, x: Value) -> Value: ...

    @abstractmethod
    def _polygamma(self, order: int, x: Value) -> Value: ...

    @abstractmethod
    def _power(self, base: Value, exponent: Value) -> Value: ...

    @abstractmethod
    def _binom(self, n: Value, k: Value) -> Value: ...

    @abstractmethod
    def _inverse(self, a: Array) -> Array: ...

    @abstractmethod
    def _det(self, a: Array) -> Value: ...

    def widened(self, x: Value, error: Value) -> Value:
        """`x`, known only to within `error`."""
        return x

    def centre(self, x: Value) -> Value:
        """`x` without its uncertainty."""
        return x

    def disturbed(self, x: Value) -> Value:
        return x

    @property
    def pi(self) -> Value:
        return self._apply("arccos", self.lift(-1))

    def plain(self, x: Value) -> Value:
        """A float or an array of floats near the value."""
        return x if type(x) is float else self._floats(primal(x))

    def integer(self, x: Value) -> int:
        near = self.plain(x)
        if type(near) is float and near.is_integer():
            return int(near)
        if type(near) is np.ndarray or abs(near - round(near)) > TIE * abs(near):
            raise Invalid("an index or a limit is not an integer")
        return int(round(near))

    def order(self, left: Value, right: Value) -> Value:
        """-1, 0 or 1 as left is below, at or above right, in plain floats."""
        a, b = self.plain(left), self.plain(right)
        if type(a) is float and type(b) is float and a - b == a - b:
            return 0.0 if abs(a - b) < TIE * abs(a) or a == b else 1.0 if a > b else -1.0
        return np.sign(a - b) * ~(np.abs(a - b) < TIE * np.abs(a))

    def apply(self, name: str, x: Value) -> Value:
        if name in _COMPOSED:
            return _COMPOSED[name](self, x)
        if type(x) is Dual:
            y = self.apply(name, x.value)
            return Dual(x.tag, y, _SLOPES[name](self, x.value, y) * x.slope)
        return self._apply(name, x)

    def polygamma(self, order: int, x: Value) -> Value:
        if type(x) is Dual:
            return Dual(x.tag, self.polygamma(order, x.value), self.polygamma(order + 1, x.value) * x.slope)
        return self._polygamma(order, x)

    def power(self, base: Value, exponent: Value) -> Value:
        if type(base) is not Dual and type(exponent) is not Dual:
            return self._power(base, exponent)
        tag = top_tag(base, exponent)
        (b, db), (e, de) = split(base, tag), split(exponent, tag)
        result = self.power(b, e)
        slope = 0.0
        if top_tag(base) == tag:
            # An exponent of 0 is left alone, so that a polynomial has derivatives at 0.
            slope = e * self.power(b, e - (self.plain(e) != 0) * 1.0) * db
        if top_tag(exponent) == tag:
            slope = slope + result * self.apply("log", b) * de
        return Dual(tag, result, slope)

    def reciprocal(self, x: Value) -> Value:
        return self.power(x, -1.0)

    def sqrt(self, x: Value) -> Value:
        return self.power(x, 0.5)

    def binom(self, n: Value, k: Value) -> Value:
        if top_tag(n, k) < 0:
            return self._binom(n, k)
        below = self.apply("gamma", k + 1) * self.apply("gamma", n - k + 1)
        return self.apply("gamma", n + 1) * self.reciprocal(below)

    def larger(self, x: Value, y: Value) -> Value:
        order = self.order(x, y)
        if type(order) is float:
            return x if order > 0 else y
        return where(order > 0, x, y) + 0 * order  # the last term keeps NaN

    def smaller(self, x: Value, y: Value) -> Value:
        return -self.larger(-x, -y)

    def inverse(self, a: Value) -> Value:
        if type(a) is Dual:
            b = self.inverse(a.value)
            return Dual(a.tag, b, -(b @ a.slope @ b))
        return self._inverse(a)

    def det(self, a: Value) -> Value:
        if type(a) is Dual:
            d = self.det(a.value)
            return Dual(a.tag, d, d * trace(self.inverse(a.value) @ a.slope))
        return self._det(a)

    def identity(self, size: int) -> Value:
        return self.lift(np.eye(size))

    def matrix_power(self, a: Value, exponent: Value) -> Value:
        """A power with denominator up to 8 comes from repeated square roots, which can be differentiated."""
        if type(exponent) is Dual or type(self.plain(exponent)) is not float:
            raise Invalid("the exponent of a matrix varies")
        for roots in range(4):
            times = self.plain(exponent) * 2**roots
            if abs(times - round(times)) <= TIE * abs(times):
                for _ in range(roots):
                    a = self.matrix_root(a)
                return self._repeated(a, round(times))
        return self._real_power(a, exponent)

    def _real_power(self, a: Value, exponent: Value) -> Value:
        raise Invalid("this power of a matrix cannot be computed")

    def _repeated(self, a: Value, times: int) -> Value:
        if times < 0:
            return self._repeated(self.inverse(a), -times)
        if times < 2:
            return a if times else self.identity(shape_of(a)[0])
        if times > 1 << 20:
            raise Invalid("a power of a matrix is too large")
        half = self._repeated(a @ a, times // 2)
        return half @ a if times % 2 else half

    def matrix_root(self, a: Value) -> Value:
        """The positive definite root, by the Denman-Beavers iteration."""
        if not is_positive_definite(self.plain(a)):
            raise Invalid("a matrix under a root is not positive definite")
        root, inverse_root, settled = a, self.identity(shape_of(a)[0]), 0
        while settled < (4 if self.exact else 2):  # each further round doubles the digits
            before = self.plain(root)
            root, inverse_root = (
                (root + self.inverse(inverse_root)) * 0.5,
                (inverse_root + self.inverse(root)) * 0.5,
            )
            settled += not np.abs(self.plain(root) - before).max() > 1e-7 * np.abs(before).max()
        return self.widened(root, 1e-40 * np.abs(before).max())


def is_positive_definite(a: Array) -> bool:
    size = np.abs(a).max()
    if not np.abs(a - a.swapaxes(-1, -2)).max() <= 1e-9 * size:
        return False
    return bool(np.linalg.eigvalsh(a).min() > 1e-13 * size)


def _floor(f: Arithmetic, x: Value) -> Value:
    near = f.plain(x)
    result = np.floor(near + TIE * np.abs(near))
    return f.lift(result if type(near) is np.ndarray else float(result))


_COMPOSED: dict[str, Callable[[Arithmetic, Value], Value]] = {
    "abs": lambda f, x: x * f.order(x, 0.0),
    "sign": lambda f, x: f.lift(f.order(x, 0.0)),
    "floor": _floor,
    "ceil": lambda f, x: -_floor(f, -x),
    "sigmoid": lambda f, x: f.reciprocal(1 + f.apply("exp", -x)),
    "digamma": lambda f, x: f.polygamma(0, x),
    "Phi": lambda f, x: f.apply("erfc", -x * f.sqrt(f.lift(0.5))) * 0.5,
}

# The derivative at x, where the function has the value y.
_SLOPES: dict[str, Callable[[Arithmetic, Value, Value], Value]] = {
    "exp": lambda f, x, y: y,
    "log": lambda f, x, y: f.reciprocal(x),
    "sin": lambda f, x, y: f.apply("cos", x),
    "cos": lambda f, x, y: -f.apply("sin", x),
    "tan": lambda f, x, y: 1 + y * y,
    "arcsin": lambda f, x, y: f.power(1 - x * x, -0.5),
    "arccos": lambda f, x, y: -f.power(1 - x * x, -0.5),
    "arctan": lambda f, x, y: f.reciprocal(1 + x * x),
    "sinh": lambda f, x, y: f.apply("cosh", x),
    "cosh": lambda f, x, y: f.apply("sinh", x),
    "tanh": lambda f, x, y: 1 - y * y,
    "gamma": lambda f, x, y: y * f.polygamma(0, x),
    "erf": lambda f, x, y: 2 * f.power(f.pi, -0.5) * f.apply("exp", -x * x),
    "erfc": lambda f, x, y: -2 * f.power(f.pi, -0.5) * f.apply("exp", -x * x),
}
