"""Each row is a left side, a right side that equals it, a near miss that does not, and any assumptions."""

import pytest

from .notation import (
    A,
    E,
    P,
    S,
    X,
    a,
    assume,
    b,
    c,
    cov,
    d,
    exp,
    eye,
    filled,
    i,
    law,
    log,
    n,
    over,
    r,
    s,
    separates,
    t,
    total,
    tr,
    u,
    v,
    w,
    x,
)

pair = assume(laws=law(r) | law(t))
apart = assume(laws=law(r) | law(t), independent="r t")
normal = assume(laws=law(t, c, s**2, normal=True))
sample = assume(laws=law(x(i), c, s**2, independent_members=True, identical_members=True))
noise = assume(laws=law(u, filled(0, n), s**2 * eye(n)))
mean, estimate = total(i, x(i), n) / n, (X.T * X).I * X.T * (X * w + u)


def var(value):
    return cov(value, value)


def Q(value):
    return P(value, name="q")


CLAIMS = {
    "bayes": (P(a, given=[b]), P(b, given=[a]) * P(a) / P(b), P(b, given=[a])),
    "chain": (
        P(a, b, c),
        P(a) * P(b, given=[a]) * P(c, given=[a, b]),
        P(a) * P(b, given=[a]) * P(c, given=[b]),
    ),
    "marginal": (over(b, P(a, given=[b]) * P(b)), P(a), over(b, P(a, given=[b]))),
    "vector marginal": (over(u, P(a, u), "integral"), P(a), 1),
    "evidence": (
        log(P(a)),
        over(b, Q(b) * log(P(a, b) / Q(b))) + over(b, Q(b) * log(Q(b) / P(b, given=[a]))),
        over(b, Q(b) * log(P(a, b) / Q(b))),
    ),
    "entropy": (
        over(a, over(b, P(a, b) * log(P(a, b)))),
        over(a, P(a) * log(P(a))) + over(b, over(a, P(a, b) * log(P(b, given=[a])))),
        over(a, P(a) * log(P(a))) + over(b, P(b) * log(P(b))),
    ),
    "score": (d(log(P(a, given=[c])), c), d(P(a, given=[c]), c) / P(a, given=[c]), 0),
    "mean of the score": (over(a, P(a, given=[c]) * d(log(P(a, given=[c])), c)), 0, 1),
    "sum of a sample": (E(exp(a * total(i, x(i), n))), E(exp(a * x(1))) ** n, E(exp(a * n * x(1))), sample),
    "coin": (E(exp(a * t)), 1 - c + c * exp(a), exp(a * c), assume(laws=law(t, c), values={"t": (0, 1)})),
    "affine": (var(a * t + b), a**2 * var(t), a * var(t), pair),
    "sum": (var(r + t), var(r) + var(t) + 2 * cov(r, t), var(r) + var(t), pair),
    "independent": (var(r * t), E(r**2) * E(t**2) - E(r) ** 2 * E(t) ** 2, var(r) * var(t), apart),
    "tower": (E(r * E(t, r)), E(r * t), E(r) * E(t), pair),
    "total variance": (var(t), E(E(t**2, r) - E(t, r) ** 2) + var(E(t, r)), var(E(t, r)), pair),
    "other measure": (E(a * t, measure="q"), a * E(t, measure="q"), a * c, normal),
    "normal moment": (E((t - c) ** 4), 3 * s**4, s**4, normal),
    "generating function": (E(exp(a * t)), exp(a * c + a**2 * s**2 / 2), exp(a * c), normal),
    "sample mean": (var(mean), s**2 / n, s**2, sample),
    "plug-in variance": (E(total(i, (x(i) - mean) ** 2, n)), (n - 1) * s**2, n * s**2, sample),
    "least squares": (var(estimate), s**2 * (X.T * X).I, s**2 * X.T * X, noise),
    "quadratic form": (E(u.T * A * u), tr(A * S) + v.T * A * v, tr(A * S), assume(laws=law(u, v, S))),
    "a covariance is symmetric": (E(u.T * A * u), tr(A.T * S) + v.T * A * v, 0, assume(laws=law(u, v, S))),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_probability(name):
    separates(*CLAIMS[name])
