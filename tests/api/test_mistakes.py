"""Slips that real notes on ridge regression have made, each beside its correction."""

import pytest
from sympy import Identity, MatrixSymbol, Product, Rational, Sum, exp, pi, sqrt, symbols

from stepcheck import argmax, argmin, check, dot, entry, grad, inv, norm, normal, row

n, k, j = symbols("n k j", integer=True, positive=True)
s, tau, alpha = symbols("s tau alpha", positive=True)
D, t = MatrixSymbol("D", n, k), MatrixSymbol("t", n, 1)
beta, stray = MatrixSymbol("beta", k, 1), MatrixSymbol("u", k, 1)
I, examples = Identity(k), (j, 1, n)

prior, bell = normal(beta, 0, tau**2 * I), exp(-(norm(beta) ** 2) / (2 * tau**2))
density = normal(entry(t, j), row(D, j) * beta, s**2)
posterior_peak = argmax(Product(density, examples) * prior, beta)
fit, size = norm(t - D * beta) ** 2, dot(beta, beta)
halved = Rational(1, 2) * fit + alpha * size
normalised = (2 * pi * tau**2) ** (-k / 2) * bell

SLIPS = {
    "the prior normalised by its variance": (prior, bell / (sqrt(2 * pi) * tau**2), normalised),
    "the prior normalised in one dimension": (prior, bell / (sqrt(2 * pi) * tau), normalised),
    "the prior inside the product": (
        posterior_peak,
        argmax(Product(density * prior, examples), beta),
        argmax(Product(density * prior ** (1 / n), examples), beta),
    ),
    "the penalty counted for every example": (
        posterior_peak,
        argmin(fit + n * s**2 / tau**2 * size, beta),
        argmin(fit + s**2 / tau**2 * size, beta),
    ),
    "an example without its index": (
        argmin(fit + alpha * size, beta),
        argmin(Sum((entry(t, j) - dot(stray, beta)) ** 2, examples) + alpha * size, beta),
        argmin(Sum((entry(t, j) - row(D, j) * beta) ** 2, examples) + alpha * size, beta),
    ),
    "the minimiser without its factor of two": (
        argmin(halved, beta),
        inv(D.T * D + alpha * I) * D.T * t,
        inv(D.T * D + 2 * alpha * I) * D.T * t,
    ),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_the_slip_is_refuted_and_its_correction_proved(slip):
    left, wrong, right = SLIPS[slip]
    assert check(left, wrong).verdict == "refuted"
    assert check(left, right).verdict == "proved"


@pytest.mark.parametrize(("factor", "verdict"), [(1, "refuted"), (2, "proved")])
def test_a_half_must_be_dropped_from_both_terms(factor, verdict):
    doubled = grad(fit, beta) + factor * alpha * grad(size, beta)
    assert check(doubled, 0, follows_from=(grad(halved, beta), 0)).verdict == verdict
