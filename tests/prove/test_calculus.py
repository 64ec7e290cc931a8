"""Each row is a left side, a right side that equals it, a near miss that does not, and any assumptions."""

import pytest

from .notation import (
    Phi,
    S,
    a,
    absolute,
    assume,
    b,
    binom,
    c,
    cases,
    cos,
    cosh,
    d,
    det,
    erf,
    exp,
    f,
    g,
    gamma,
    half,
    i,
    inf,
    integral,
    j,
    k,
    limit,
    log,
    m,
    maximum,
    n,
    one,
    over,
    pi,
    product,
    q,
    r,
    s,
    separates,
    sigmoid,
    sign,
    sin,
    sinh,
    sqrt,
    t,
    tan,
    tanh,
    total,
    u,
    v,
    x,
)

positive, chance = assume(positive="a b s x#"), assume(unit_interval="r", values={"x#": (0, 1), "c": (0, 1)})


def normal(value, mean, deviation):
    return exp(-((value - mean) ** 2) / (2 * deviation**2)) / sqrt(2 * pi * deviation**2)


def everywhere(body):
    return integral(t, body, -inf, inf)


SCALARS = {
    "fractions": (1 / (a - b) - 1 / (a + b), 2 * b / (a**2 - b**2), 2 * a / (a**2 - b**2)),
    "root of a square": (sqrt(c**2 - 6 * c + 9), absolute(c - 3), c - 3),
    "roots": (1 / (sqrt(a) + sqrt(b)), (sqrt(a) - sqrt(b)) / (a - b), (sqrt(a) + sqrt(b)) / (a - b)),
    "root of a product": (sqrt(a * b) ** 2, a * b, absolute(a) * b),
    "surds": (sqrt(8 * one), 2 * sqrt(2), 2 * sqrt(3)),
    "logarithm": (
        log(a * b**2 / 4),
        log(a) + 2 * log(absolute(b)) - 2 * log(2),
        log(a) + 2 * log(absolute(b)),
    ),
    "exponents": ((a * b) ** c * a, a ** (c + 1) * b**c, a**c * b**c, positive),
    "alternating": ((-one) ** (2 * n) * total(i, 1, n), n, -n),
    "fraction in an exponent": (exp(a / (a + b)) * exp(b / (a + b)), exp(1), 1),
    "sigmoid": (d(sigmoid(c), c), sigmoid(c) * sigmoid(-c), sigmoid(c) ** 2),
    "logit": (log(sigmoid(c) / (1 - sigmoid(c))), c, -c),
    "hyperbolic": (d(tanh(c), c), (cosh(c) ** 2 - sinh(c) ** 2) / cosh(c) ** 2, 1 / cosh(c)),
    "double angle": (cos(2 * c), 1 - 2 * sin(c) ** 2, 1 - sin(c) ** 2),
    "half angle": (sin(c / 2) ** 2, (1 - cos(c)) / 2, (1 + cos(c)) / 2),
    "tangent": (d(tan(c), c), 1 + tan(c) ** 2, 1 - tan(c) ** 2),
    "special angle": (sin(c + pi / 2) + cos(pi / 3), cos(c) + half, cos(c)),
    "power of itself": (d(a**a, a), a**a * (log(a) + 1), a**a * log(a)),
    "gamma": (gamma(a + b) * gamma(a + 1) / gamma(a) / gamma(a + b + 1), a / (a + b), b / (a + b)),
    "pascal": (binom(n, k) + binom(n, k - 1), binom(n + 1, k), binom(n + 1, k + 1)),
    "normal distribution function": (Phi(-c), 1 - Phi(c), Phi(c)),
    "maximum": (maximum(c, 0) - maximum(-c, 0), c, absolute(c)),
    "sign": (c * sign(c), absolute(c), c),
    "cases": (cases([(c < 0, -c), (1, c)]), absolute(c), c),
    "bernoulli": (r**c * (1 - r) ** (1 - c), c * r + (1 - c) * (1 - r), r, chance),
    "constraint": (a / c + b / c, 1, 2, assume(equations=[(a + b, c)])),
}

SUMS = {
    "powers": (total(i, (2 * i - 1) ** 2, n), n * (4 * n**2 - 1) / 3, n**3),
    "last term": (total(i, x(i), n), total(i, x(i), n - 1) + x(n), total(i, x(i), n - 1)),
    "shift": (total(i, x(i + 1), n - 1, 0), total(i, x(i), n), total(i, x(i), n, 0)),
    "reversal": (
        total(i, x(i) * q(n - i), n, 0),
        total(i, x(n - i) * q(i), n, 0),
        total(i, x(i) * q(i), n, 0),
    ),
    "two parts": (total(i, x(i), m) + total(i, x(i), n, m + 1), total(i, x(i), n), total(i, x(i), m)),
    "telescope": (total(i, x(i + 1) - x(i), n), x(n + 1) - x(1), x(n) - x(1)),
    "induction": (total(i, 1 / (i * (i + 1)), n), n / (n + 1), 1 / (n + 1)),
    "partial fractions": (total(i, 1 / (i * (i + 1)), inf), 1, 2),
    "geometric": (total(i, r**i, n, 0), (1 - r ** (n + 1)) / (1 - r), (1 - r**n) / (1 - r)),
    "geometric mean": (total(i, i * r * (1 - r) ** (i - 1), inf), 1 / r, r, chance),
    "discount": (
        total(k, r**k * x(k + 1), inf, 0),
        x(1) + r * total(k, r**k * x(k + 2), inf, 0),
        r * total(k, r**k * x(k + 2), inf, 0),
    ),
    "tails": (total(i, total(j, x(j), inf, i), inf), total(j, j * x(j), inf), total(j, x(j), inf)),
    "logarithmic series": (total(k, r**k / k, inf), -log(1 - r), log(1 - r), chance),
    "poisson": (total(k, k**2 * a**k * exp(-a) / gamma(k + 1), inf, 0), a**2 + a, a**2, positive),
    "binomial theorem": (total(k, binom(n, k) * a**k * b ** (n - k), n, 0), (a + b) ** n, a**n + b**n),
    "binomial mean": (total(k, k * binom(n, k) * r**k * (1 - r) ** (n - k), n, 0), n * r, r, chance),
    "partial binomial sums": (
        total(j, binom(n - 1, j), m, 0) + total(j, binom(n - 1, j), m - 1, 0),
        total(j, binom(n, j), m, 0),
        total(j, binom(n, j), m - 1, 0),
        assume(bounds=[m + 2 <= n]),
    ),
    "likelihood": (
        product(i, normal(x(i), c, s), n),
        (2 * pi * s**2) ** (-n / 2) * exp(-total(i, (x(i) - c) ** 2, n) / (2 * s**2)),
        (2 * pi * s**2) ** -n * exp(-total(i, (x(i) - c) ** 2, n) / (2 * s**2)),
    ),
    "coin": (
        product(i, r ** x(i) * (1 - r) ** (1 - x(i)), n),
        r ** total(i, x(i), n) * (1 - r) ** (n - total(i, x(i), n)),
        r**n,
        chance,
    ),
    "log of a product": (log(product(i, f(i), n)), total(i, log(f(i)), n), total(i, f(i), n)),
    "product over a set": (
        log(over(t, f(t) * g(t), "prod")),
        over(t, log(f(t))) + over(t, log(g(t))),
        over(t, log(f(t))),
    ),
    "maximum over a set": (
        over(t, c - a * f(t), "max"),
        c - a * over(t, f(t), "min"),
        c - a * over(t, f(t), "max"),
        positive,
    ),
    "last factor": (product(i, x(i), n + 1), x(n + 1) * product(i, x(i), n), product(i, x(i), n)),
    "falling power": (
        product(i, c - i, n - 1, 0),
        gamma(c + 1) / gamma(c - n + 1),
        gamma(c + 1) / gamma(c - n),
    ),
    "factorial": (product(i, i, n), gamma(n + 1), gamma(n)),
    "log-sum-exp": (
        log(total(i, exp(x(i)), n)),
        c + log(total(i, exp(x(i) - c), n)),
        log(total(i, exp(x(i) - c), n)),
    ),
}

INTEGRALS = {
    "polynomial": (integral(t, t**2, a, b), (b**3 - a**3) / 3, (b - a) ** 3 / 3),
    "fourth moment": (everywhere(t**4 * normal(t, 0, s)), 3 * s**4, s**4),
    "divergence": (
        everywhere(normal(t, c, s) * log(normal(t, c, s) / normal(t, 0, 1 * one))),
        (c**2 + s**2 - 1 - log(s**2)) / 2,
        c**2 / 2,
    ),
    "half line": (integral(t, t * normal(t, 0, s), 0, inf), s / sqrt(2 * pi), s, positive),
    "error function": (integral(t, normal(t, 0, one), -inf, c), Phi(c), erf(c)),
    "parts": (integral(t, t**2 * a * exp(-a * t), 0, inf), 2 / a**2, 1 / a**2, positive),
    "gamma": (integral(t, t ** (a - 1) * exp(-b * t), 0, inf), gamma(a) / b**a, gamma(a) * b**a, positive),
    "beta": (
        integral(t, t**a * (1 - t) ** (b - 1), 0, 1),
        gamma(a + 1) * gamma(b) / gamma(a + b + 1),
        gamma(a),
        positive,
    ),
    "student": (
        everywhere((1 + t**2 / a) ** (-(a + 1) / 2)),
        sqrt(a * pi) * gamma(a / 2) / gamma((a + 1) / 2),
        sqrt(a * pi),
        positive,
    ),
    "logistic": (integral(t, exp(-t) / (1 + exp(-t)) ** 2, -inf, c), sigmoid(c), sigmoid(-c)),
    "parts with unknown functions": (
        integral(t, f(t) * d(g(t), t), a, b),
        f(b) * g(b) - f(a) * g(a) - integral(t, g(t) * d(f(t), t), a, b),
        -integral(t, g(t) * d(f(t), t), a, b),
    ),
    "laplace": (everywhere(exp(-absolute(t - c) / b)), 2 * b, b, positive),
    "substitution": (
        integral(t, t * exp(-(t**2)), 0, 2),
        integral(t, exp(-t), 0, 4) / 2,
        integral(t, exp(-t), 0, 2) / 2,
    ),
    "incomplete gamma": (
        integral(t, t**a * exp(-b * t), 0, s),
        integral(t, t**a * exp(-t), 0, b * s) / b ** (a + 1),
        integral(t, t**a * exp(-t), 0, b * s),
        positive,
    ),
    "logarithm": (integral(t, log(t), 0, 1), -1, 1),
    "cauchy": (everywhere(1 / (1 + t**2)), pi, pi / 2),
    "wave": (integral(t, t * sin(t) + cos(t) ** 2, 0, pi), 3 * pi / 2, pi),
    "sum inside": (
        integral(t, total(i, x(i) * f(i, t), n), a, b),
        total(i, x(i) * integral(t, f(i, t), a, b), n),
        total(i, integral(t, f(i, t), a, b), n),
    ),
    "ranges": (
        integral(t, f(t), a, b) + integral(t, f(t), b, c),
        integral(t, f(t), a, c),
        integral(t, f(t), c, a),
    ),
    "whole line": (integral(t, f(t), -inf, c) + integral(t, f(t), c, inf), everywhere(f(t)), 1),
    "shift": (integral(t, f(2 * t + c), 0, 1), integral(t, f(t), c, c + 2) / 2, integral(t, f(t), c, c + 2)),
    "variable limit": (d(integral(t, g(t), 0, c**2), c), 2 * c * g(c**2), g(c**2)),
    "gaussian": (
        integral(u, exp(-half * u.T * S.I * u + v.T * u), -inf, inf),
        (2 * pi) ** (n / 2) * sqrt(det(S)) * exp(half * v.T * S * v),
        (2 * pi) ** (n / 2) * sqrt(det(S)) * exp(half * v.T * S.I * v),
        assume(positive_definite="S"),
    ),
    "limit of a quotient": (limit(t, sin(a * t) / t, 0), a, 1),
    "compound interest": (limit(t, (1 + c / t) ** t, inf), exp(c), 1),
    "rational limit": (limit(t, (2 * t**2 + 1) / (t**2 + t), inf), 2, 1),
    "definition of a derivative": (limit(t, (f(c + t) - f(c)) / t, 0), d(f(c), c), 0),
}


@pytest.mark.parametrize("name", SCALARS)
def test_scalars(name):
    separates(*SCALARS[name])


@pytest.mark.parametrize("name", SUMS)
def test_sums(name):
    separates(*SUMS[name])


@pytest.mark.parametrize("name", INTEGRALS)
def test_integrals_and_limits(name):
    separates(*INTEGRALS[name])
