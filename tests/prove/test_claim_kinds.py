"""Claims other than identities. Each row ends with a right side, a near miss, and any assumptions."""

import pytest

from .notation import (
    A,
    E,
    P,
    R,
    S,
    X,
    a,
    absolute,
    assume,
    b,
    block,
    c,
    cov,
    exp,
    eye,
    f,
    family,
    filled,
    h,
    half,
    i,
    law,
    log,
    m,
    n,
    norm,
    over,
    p,
    q,
    r,
    s,
    separates,
    sqrt,
    symbols,
    t,
    total,
    u,
    v,
    w,
    x,
    y,
)

positive, chance = assume(positive="a b s q# x#"), assume(unit_interval="r", bounds=[0 * c < c, c < n])
definite, random = assume(positive_definite="S", positive="q# a"), assume(laws=law(r) | law(t), positive="t")
point, zeros = family("x", n), filled(0, p)
squares, ridge = norm(y - X * w) ** 2, (X.T * X + a * eye(p)).I * X.T * y
spread = total(i, (x(i) - c) ** 2, n)
(W,), (Y,) = symbols("W", p, m), symbols("Y", n, m)
K = block([[2, 1], [1, 1]])

FOLLOWS = {
    "scale": ((2 * X.T * X * w - 2 * X.T * y, zeros), X.T * X * w, X.T * y, 2 * X.T * y),
    "solve": ((X.T * X * w, X.T * y), w, (X.T * X).I * X.T * y, X.T * y),
    "ridge": ((X.T * (X * w - y) + a * w, zeros), w, ridge, (X.T * X).I * X.T * y),
    "transpose": ((w.T * X.T, y.T), X * w, y, -y),
    "multiply": ((A * u, v), y.T * A * u, y.T * v, v.T * v),
    "cancel a matrix": (
        (total(i, q(i) * S.I * (point(i) - u), m), filled(0, n)),
        u,
        total(i, q(i) * point(i), m) / total(i, q(i), m),
        total(i, q(i) * point(i), m) / m,
        definite,
    ),
    "no cancelling of a singular matrix": ((A * u, A * v), A * A * u, A * A * v, A * v),
    "no cancelling of a factor": ((a * b, a * c), a * b**2, a * c**2, a * c),
    "score": ((c / r - (n - c) / (1 - r), 0), r, c / n, n / c, chance),
    "variance": ((-n / (2 * s**2) + spread / (2 * s**4), 0), s**2, spread / n, spread),
    "logarithm": ((exp(-c), (1 - r) / r), c, log(r / (1 - r)), log((1 - r) / r), chance),
    "exponential": ((log(a), b + c), a, exp(b) * exp(c), exp(b) + exp(c)),
    "root": ((c**2, a), absolute(c), sqrt(a), c),
    "every index": ((x(i), c), total(i, x(i), n), n * c, c),
    "means": ((t, r + c), E(t), E(r) + c, E(r), random),
    "both sides": ((S.I * A * S.I, S.I), S, A, A.I, definite),
    "full rank": ((X * w, X * h), w, h, -h, assume(full_column_rank="X")),
    "function": ((a + b, c), f(a + b), f(c), f(a)),
    "blocks": (
        (K * block([[a], [b]]), block([[s], [t]])),
        block([[a], [b]]),
        K.I * block([[s], [t]]),
        block([[s], [t]]),
    ),
}

UP_TO_A_CONSTANT = {
    "bayes": ("proportional", a, P(a, given=[b]), P(b, given=[a]) * P(a), P(b, given=[a])),
    "gaussians": (
        "proportional",
        t,
        exp(-((t - c) ** 2) / a) * exp(-(t**2) / b),
        exp(-((t - b * c / (a + b)) ** 2) / (a * b / (a + b))),
        exp(-((t - c) ** 2) / (a * b / (a + b))),
        positive,
    ),
    "vector": ("proportional", w, 2 * a * X * w, X * w, X * w + y, positive),
    "square": ("offset", w, squares, w.T * X.T * X * w - 2 * y.T * X * w, w.T * X.T * X * w),
    "drop a constant": (
        "same_minimiser",
        w,
        squares,
        half * w.T * X.T * X * w - y.T * X * w,
        y.T * X * w - half * w.T * X.T * X * w,
    ),
    "posterior": (
        "same_minimiser",
        w,
        -exp(-squares / s**2) * exp(-w.T * w / a**2),
        squares + s**2 / a**2 * w.T * w,
        squares + a**2 / s**2 * w.T * w,
    ),
    "root": ("same_minimiser", w, norm(y - X * w), squares, -squares),
    "unknown sign": ("same_minimiser", t, f(t), a**2 * f(t) / a / a, c * f(t)),
    "log-posterior": (
        "same_minimiser",
        a,
        -P(a, given=[b]),
        -log(P(b, given=[a])) - log(P(a)),
        -log(P(b, given=[a])),
    ),
    "least squares": ("minimiser", w, squares, (X.T * X).I * X.T * y, X.T * y),
    "ridge": ("minimiser", w, squares + a * w.T * w, ridge, (X.T * X).I * X.T * y, positive),
    "difference of designs": (
        "minimiser",
        w,
        norm(y - (X - A * X) * w) ** 2,
        ((X - A * X).T * (X - A * X)).I * (X - A * X).T * y,
        (X.T * X).I * X.T * y,
    ),
    "many outputs": ("minimiser", W, norm(Y - X * W) ** 2, (X.T * X).I * X.T * Y, X.T * Y),
    "proximal step": (
        "minimiser",
        w,
        h.T * w + norm(w - R * h) ** 2 / (2 * a),
        R * h - a * h,
        R * h + a * h,
        positive,
    ),
    "variance": ("minimiser", s, n * log(s) + spread / s, spread / n, spread),
    "deviation": ("minimiser", s, n * log(s) + spread / (2 * s**2), sqrt(spread / n), spread / n),
    "coin": ("minimiser", r, -(r**c) * (1 - r) ** (n - c), c / n, c / (n + 1), chance),
    "mean": ("minimiser", c, E((r - c) ** 2), E(r), 0, random),
}

AT_MOST = {
    "square": (2 * a * b, a**2 + b**2, a**2),
    "three squares": (a * b + b * c + a * c, a**2 + b**2 + c**2, a**2 + b**2),
    "am-gm": (sqrt(a * b), (a + b) / 2, (a + b) / 3, positive),
    "step size": (c * t * sqrt(s), c**2 / (2 * a) + a * t**2 * s / 2, c**2 / (2 * a), positive),
    "gram": (0, w.T * X.T * S * X * w, w.T * X.T * A * X * w, definite),
    "residual": (0, squares, squares - 1),
    "projection": (y.T * X * (X.T * X).I * X.T * y, y.T * y, y.T * y / 2),
    "convexity": (
        norm(X * (r * w + (1 - r) * h)) ** 2,
        r * norm(X * w) ** 2 + (1 - r) * norm(X * h) ** 2,
        r * norm(X * w) ** 2,
        chance,
    ),
    "inner product": (2 * u.T * v, u.T * u + v.T * v, u.T * u),
    "mean of squares": (total(i, x(i), n) ** 2, n * total(i, x(i) ** 2, n), total(i, x(i) ** 2, n)),
    "cauchy-schwarz": (absolute(u.T * v), norm(u) * norm(v), norm(u)),
    "triangle": (norm(u + v), norm(u) + norm(v), norm(u) - norm(v)),
    "absolute values": (absolute(a + b), absolute(a) + absolute(b), absolute(a) + b),
    "covariance": (absolute(cov(r, t)), sqrt(cov(r, r) * cov(t, t)), cov(r, r) * cov(t, t), random),
    "variance": (E(r) ** 2, E(r**2), E(r), random),
    "tangent": (a * log(b / a), b - a, a - b, positive),
    "exponential": (1 + c, exp(c), exp(-c)),
    "jensen": (E(log(t)), log(E(t)), log(E(t)) - 1, random),
    "gibbs": (0, over(a, P(a) * log(P(a) / P(a, name="q"))), over(a, P(a) * log(P(a, name="q") / P(a)))),
    "separate logarithms": (over(a, P(a) * log(P(a, name="q"))), over(a, P(a) * log(P(a))), -1),
    "markov": (a * E(a <= t), E(t), E(t) / 2, assume(laws=law(t), positive="t a")),
    "convex": (-r * log(r) - (1 - r) * log(1 - r), log(2), half, chance),
    "growing": (a - a**2 / 2, log(1 + a), log(a), positive),
    "bounds": (a * c, a * b, a * t, assume(positive="a", bounds=[c <= t + 1, t + 1 <= b])),
}


@pytest.mark.parametrize("name", FOLLOWS)
def test_an_equation_follows(name):
    premise, *rest = FOLLOWS[name]
    separates(*rest, kind="follows", premise=premise)


@pytest.mark.parametrize("name", UP_TO_A_CONSTANT)
def test_claims_about_a_variable(name):
    kind, variable, *rest = UP_TO_A_CONSTANT[name]
    separates(*rest, kind=kind, variables=[variable])


@pytest.mark.parametrize("name", AT_MOST)
def test_inequalities(name):
    separates(*AT_MOST[name], kind="at_most")
