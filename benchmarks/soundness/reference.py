"""A plain evaluator for the oracle. It reads expression trees and uses nothing else from the product.

Derivatives are finite differences, integrals come from SciPy, and probabilities are explicit tables.
"""

import math
import random
from functools import reduce
from itertools import product

import numpy as np
from scipy import integrate, linalg, special

OUTCOMES = ("x", "z", "t")  # the variables of every joint distribution, each with three values
FUNCTIONS = {
    **{name: getattr(np, name) for name in ("exp", "abs", "sin", "cos", "tanh")},
    **{name: getattr(special, name) for name in ("gamma", "erf", "binom")},
    "sign": lambda x: np.sign(np.round(x, 9)),
    "log": lambda x: np.where((x != 1) & (np.abs(x - 1) < 1e-10), np.nan, np.log(x)),  # few digits are left
    "sigmoid": special.expit,
    "max": np.maximum,
    "min": np.minimum,
}


class Undefined(Exception):
    pass


def need(condition):
    if not condition:
        raise Undefined


def box(number):
    return np.array([[number]], dtype=float)


class Data:
    """One random choice of everything. Values are matrices, drawn when first needed."""

    def __init__(self, assumptions, seed, wholes, discrete=False):
        self.assumptions, self.seed, self.wholes, self.discrete = assumptions, seed, wholes, discrete
        self.step = 2e-3
        self.drawn = {}
        self.work = 0

    def rng(self, *key):
        return np.random.default_rng(random.Random(repr((self.seed, key))).getrandbits(64))

    def once(self, key, make):
        if key not in self.drawn:
            self.drawn[key] = make(self.rng(*key))
        return self.drawn[key]

    def matrix(self, name, shape, rng):
        properties = self.assumptions.properties.get(name, ())
        m = rng.uniform(0.2, 1.0 if self.seed % 3 == 1 else 2.5, shape)
        if self.seed > 12 and self.seed % 3 == 2:
            m = m * 10 ** rng.uniform(-1.3, 0.7)
        signed = m * rng.choice([-1, 1], shape)
        if "unit_interval" in properties:
            return rng.uniform(0.1, 0.8, shape)
        if "positive_definite" in properties:
            return signed @ signed.T / shape[0] + 0.5 * np.eye(shape[0])
        if "orthonormal_columns" in properties:
            return np.linalg.qr(signed)[0] * rng.choice([-1, 1])
        if "idempotent" in properties:
            basis = np.linalg.qr(signed)[0] if "symmetric" in properties else signed
            return basis * (rng.random(shape[0]) < 0.6) @ np.linalg.inv(basis)
        if "symmetric" in properties:
            return signed + signed.T
        return m if self.seed % 4 == 0 or {"positive", "nonnegative"} & set(properties) else signed

    def outcomes(self, name):
        return self.once(("outcomes", name), lambda rng: [self.matrix(name, (1, 1), rng) for _ in range(3)])

    def shape(self, expr, env):
        return tuple(self.whole(size, env) for size in expr.shape)

    def whole(self, expr, env):
        number = self.value(expr, env).item()
        need(number == round(number))
        return round(number)

    def value(self, expr, env):
        self.work += 1
        need(self.work < 150_000)
        if expr.op in SIMPLE:
            result = SIMPLE[expr.op](expr, *(self.value(argument, env) for argument in expr.args))
        else:
            result = getattr(self, "_" + expr.op)(expr, env)
        need(expr.op == "const" or math.isfinite(result.sum()) or "const" in expr.ops and expr.size < 4)
        return result

    def _sym(self, expr, env):
        name, indices = expr.data, tuple(self.whole(index, env) for index in expr.args)
        if name in env:
            return env[name]
        if name in self.assumptions.laws:
            return self.random(expr, indices, env)
        if name in self.wholes:
            return box(self.wholes[name])
        if self.discrete and name in OUTCOMES:
            return self.outcomes(name)[0]
        return self.once((name, indices), lambda rng: self.matrix(name, self.shape(expr, env), rng))

    def _identity(self, expr, env):
        return np.eye(self.shape(expr, env)[0])

    def _filled(self, expr, env):
        return np.full(self.shape(expr, env), float(expr.data))

    def _call(self, expr, env):
        c = self.once((expr.data,), lambda rng: rng.uniform(0.3, 1, 4))
        x = self.value(expr.args[0], env)
        return c[0] * np.sin(c[1] * x + 1) + c[2] * np.arctan(x - c[3]) + (3 if self.seed % 2 else 0)

    def terms(self, expr, env):
        index, body, first, last = expr.args
        endless = last.op == "const"
        first, last = self.whole(first, env), 140 if endless else self.whole(last, env)
        need(last >= first - 1)
        if "compare" in body.ops:  # a free index is within the range of the sum that it is compared in
            need(all(first <= self.wholes[name] <= last for name in expr.free & set("ijk") - set(env)))
        terms = [self.value(body, {**env, index.data: box(k)}) for k in range(first, last + 1)]
        need(not endless or np.abs(terms[-1] - (expr.op == "prod")).max() < 1e-11)
        return terms

    def _sum(self, expr, env):
        return sum(self.terms(expr, env), np.zeros(self.shape(expr, env)))

    def _prod(self, expr, env):
        return math.prod(self.terms(expr, env), start=box(1))

    def _over(self, expr, env):
        name = expr.args[0].data
        return sum(self.value(expr.args[1], {**env, name: outcome}) for outcome in self.outcomes(name))

    def _integral(self, expr, env):
        variable, body, *limits = expr.args
        result, error, *report = integrate.quad(
            lambda x: self.value(body, {**env, variable.data: box(x)}).item(),
            *(self.value(limit, env).item() for limit in limits),
            full_output=True,
            limit=30,
        )
        need(len(report) == 1 and error < 1e-7 * (abs(result) + 0.2))
        return box(result)

    def _deriv(self, expr, env):
        variable, body, point = expr.args
        at = self.value(point, env)
        need(np.abs(at).max() < 1e3)  # or the step is lost in rounding
        slopes = []
        for direction in np.eye(at.size):
            h = self.step * direction.reshape(at.shape)
            a, b, c, d = (self.value(body, {**env, variable.data: at + k * h}) for k in (-2, -1, 1, 2))
            slopes.append((a - 8 * b + 8 * c - d) / (12 * self.step))
        if variable.is_scalar:
            return slopes[0]
        return np.reshape(slopes, at.shape) if body.is_scalar else np.hstack(slopes)

    def _prob(self, expr, env):
        name, count = expr.data
        name = "" if self.seed % 8 == 7 else name  # a divergence is smallest between equal distributions
        table = self.once(
            ("table", name),
            lambda rng: rng.dirichlet(np.full(27, 0.03 if self.seed % 4 == 3 else 0.7)).reshape(3, 3, 3),
        )

        table = (table + 1e-6) / (1 + 27e-6)

        def mass(events):
            place = dict.fromkeys(OUTCOMES, slice(None))
            for event in events:
                found = [o.item() for o in self.outcomes(event.data)]
                place[event.data] = found.index(self.value(event.args[0], env).item())
            return table[tuple(place.values())].sum()

        return box(mass(expr.args) / mass(expr.args[count:]))

    def sources(self, name, indices):
        """Independent variables read separate dice, and the others share one."""
        law = self.assumptions.laws[name]
        if law.independent_members:
            return (name, indices), 3
        return (name if any(name in names for names in self.assumptions.independent) else "shared"), 6

    def atoms(self, rng, shape):
        if self.seed > 12 and self.seed % 5 == 4:  # some powers of a negative number exist only at integers
            return rng.integers(-3, 4, shape) * 1.0
        if self.seed % 3 == 2:
            return rng.uniform(-3, 7) + rng.gamma(2, 0.05, shape)
        return rng.gamma(2, 0.5, shape) - self.seed % 2

    def random(self, expr, indices, env):
        law = self.assumptions.laws[expr.data]
        die, sides = self.sources(expr.data, indices)
        rolled = env.get("dice", {die: 0})
        if die not in rolled:
            raise _Unrolled(die, sides)
        rows = self.shape(expr, env)[0]
        values = self.once(("atoms", expr.data), lambda rng: self.atoms(rng, (sides, rows)))
        if law.normal:
            values = np.polynomial.hermite_e.hermegauss(sides)[0][:, None]
        elif law.mean is not None:
            values = values - values.mean(0)
            values = values @ np.linalg.inv(linalg.sqrtm(values.T @ values / sides))
        side = rolled[die]
        if indices and not law.independent_members:
            side = self.once(("order", indices), lambda rng: rng.permutation(sides))[side]
        x = values[side // 2 if expr.data == "Y" else side][:, None]  # Y hides something to condition on
        if law.mean is None:
            return x
        return self.value(law.mean, env) + np.linalg.cholesky(self.value(law.covariance, env)) @ x

    def _expect(self, expr, env):
        body, *given = expr.args
        seen = [self.value(symbol, env).item() for symbol in given]
        normal = any(law.normal for law in self.assumptions.laws.values())
        chances = np.polynomial.hermite_e.hermegauss(6)[1] if normal else np.ones(6)
        dice = {}
        while True:
            try:
                pairs = []
                for roll in product(*map(range, dice.values())):
                    inner = {**env, "dice": dict(zip(dice, roll, strict=True))}
                    if [self.value(symbol, inner).item() for symbol in given] == seen:
                        pairs.append((math.prod(chances[k] for k in roll), self.value(body, inner)))
                return sum(chance * x for chance, x in pairs) / sum(chance for chance, _ in pairs)
            except _Unrolled as missing:
                dice[missing.args[0]] = missing.args[1]


class _Unrolled(Exception):
    """A random symbol needs a die that its expectation does not range over yet."""


def _product(expr, *factors):
    numbers = [x.item() for factor, x in zip(expr.args, factors, strict=True) if factor.is_scalar]
    matrices = [x for factor, x in zip(expr.args, factors, strict=True) if not factor.is_scalar]
    return math.prod(numbers) * (reduce(np.matmul, matrices) if matrices else box(1))


def _sum(expr, *terms):
    """What cancels is exactly 0, so that nothing is divided by a rounding error."""
    result = sum(terms)
    return result * (np.abs(result) > 1e-13 * np.abs(terms[0]))


def _power(expr, base, exponent):
    e = exponent.item()
    if expr.is_scalar:
        need(e >= 0 or abs(base.item()) > 1e-7)
        return base**e
    need(e >= 0 or (np.linalg.cond(base) < 1e4 and np.abs(base).max() > 1e-7))
    if e == round(e):
        return np.linalg.matrix_power(base, round(e))
    values, vectors = np.linalg.eigh(base)
    need(np.allclose(base, base.T) and values.min() > 1e-7)
    return vectors * values**e @ vectors.T


def _row(expr, matrix, index):
    need(index.item() in range(1, len(matrix) + 1))
    return matrix[[int(index.item()) - 1]]


SIMPLE = {
    "num": lambda expr: box(expr.data),
    "const": lambda expr: box(getattr(math, expr.data)),
    "add": _sum,
    "mul": _product,
    "pow": _power,
    "fn": lambda expr, *values: FUNCTIONS[expr.data](*values),
    "transpose": lambda expr, m: m.T,
    "trace": lambda expr, m: box(m.trace()),
    "det": lambda expr, m: box(np.linalg.det(m) * (np.linalg.cond(m) < 1e13)),
    "norm": lambda expr, m: box(np.linalg.norm(m.ravel(), float(expr.data))),
    "hadamard": lambda expr, *values: math.prod(values),
    "kron": lambda expr, left, right: np.kron(left, right),
    "vec": lambda expr, m: m.T.reshape(-1, 1),
    "diag": lambda expr, m: np.diag(m[:, 0]),
    "diagonal": lambda expr, m: np.diag(m)[:, None],
    "row": _row,
    "block": lambda expr, *cells: np.block(
        [list(cells[k : k + expr.data]) for k in range(0, len(cells), expr.data)]
    ),
    "compare": lambda expr, left, right: box(left.item() == right.item()),
}
