"""Ways in which a prover could prove too much, hide a condition, or not stop."""

from functools import reduce

import pytest

from stepcheck.prove import Condition, Proof, Unproved

from .notation import (
    A,
    B,
    C,
    E,
    P,
    S,
    U,
    X,
    a,
    absolute,
    assume,
    attempt,
    b,
    binom,
    c,
    cases,
    d,
    delta,
    det,
    diag,
    exp,
    eye,
    f,
    family,
    filled,
    gamma,
    i,
    inf,
    integral,
    j,
    k,
    law,
    limit,
    log,
    m,
    n,
    norm,
    one,
    over,
    p,
    pi,
    product,
    r,
    raw,
    s,
    sign,
    sin,
    sqrt,
    t,
    total,
    tr,
    u,
    v,
    w,
    x,
    y,
)

members = assume(laws=law(x(i), c, s**2))
random = assume(laws=law(r) | law(t))

FALSE = {
    "root of a square": (sqrt(t**2), t),
    "power of a power": ((t**2) ** a, t ** (2 * a) * sign(t) * -1),
    "root of a matrix square": (sqrt(A * A), A),
    "the sign of one entry is not that of all": ((absolute(u) + u) * delta(det(B * B.T + diag(u)), 0), 0 * u),
    "commuting": (A * B, B * A),
    "inverse of a rectangular product": ((X.T * X).I * X.T * X * w, X.T * X * w),
    "projection": (U * U.T, eye(n), assume(orthonormal_columns="U")),
    "gradient by a symmetric matrix": (d(u.T * S * v, S), v * u.T, assume(symmetric="S")),
    "gradient on a constraint": (d(u.T * u, u), filled(0, n), assume(equations=[(u.T * u, 1)])),
    "gradient of a binary symbol": (d(c**2, c), 1, assume(values={"c": (0, 1)})),
    "a name that is an index elsewhere": (total(t, x(t), n) * sin(pi * t), 0),
    "a constraint on a name that is bound in it": (
        total(k, x(k), n),
        1,
        assume(equations=[(total(k, x(k), n), k)]),
    ),
    "a vector of zeros and ones": (exp(y[1]) * y[2], exp(y[2]) * y[2], assume(values={"y": (0, 1)})),
    "alternating partial sums": (limit(t, total(k, (-one) ** k, t), inf), 0),
    "frullani": (integral(t, (exp(-a * t) - exp(-b * t)) / t, 0, inf), 0, assume(positive="a b")),
    "frullani with an unknown function": (integral(t, (f(2 * t) - f(t)) / t, 0, inf), 0),
    "shifted distribution function": (integral(t, f(t + 1) - f(t), -inf, inf), 0),
    "range from infinity": (integral(t, absolute(t) * f(t), inf, 0), -integral(t, t * f(t), inf, 0)),
    "a power of zero": (delta(a**n, 0) * total(i, 1, n), 0, assume(nonnegative="a")),
    "telescope in an equation": (
        total(k, x(k), inf),
        family("z")(1),
        assume(equations=[(x(k), family("z")(k) - family("z")(k + 1))]),
    ),
    "captured index": (total(i, x(i) * x(j), n), total(j, x(j) * x(j), n)),
    "index out of range": (total(i, delta(i, n + 1), n), 1),
    "index that need not be an integer": (total(i, delta(i, c), n), 1),
    "part of a constraint": (total(i, x(i), m), 1, assume(equations=[(total(i, x(i), n), 1)])),
    "off the diagonal": (absolute(A[2, 1]), A[2, 1], assume(lower_triangular="A", positive="A")),
    "divergent series": (total(k, (2 * one) ** k, inf, 0), -1),
    "telescope with a tail": (total(k, x(k) - x(k + 1), inf), x(1)),
    "pole in the range": (integral(t, t**-2, -1, 1), -2),
    "divergent gaussian": (integral(t, exp(t**2), -inf, inf), 0),
    "reversed range": (integral(t, absolute(t), 0, c), c**2 / 2),
    "moving kink": (d(d(integral(t, absolute(t - c) * f(t), 0, 1), c), c), 0),
    "one-sided limit": (limit(t, absolute(t) / t, 0), 1),
    "vanishing binomial": (delta(binom(n, k), 0), 0),
    "zero to the zero": (delta(a, b) ** (n - 1) * total(i, 1, n), n * delta(a, b)),
    "root over a negative range": (integral(t, sqrt(t) ** 2, -1, 1), 0),
    "term without a value": (total(i, i / i, n, 0), n + 1),
    "branch not taken": (cases([(c > 0, log(c) * 0 + c), (1, -c)]), c),
    "value at a removed point": (cases([(delta(c, 0), 0 * c), (1, c / c)]), 1),
    "dependent members": (E(x(1) * x(2)), c**2, members),
    "third moments": (E(x(1) ** 3), E(x(2) ** 3), members),
    "dependent symbols": (E(r * t), E(r) * E(t), random),
    "a value is not its mean": (delta(t, 1) * E(t), delta(t, 1), random),
    "mean with a hidden parameter": (d(E(x(1) ** 3), c), 0, members),
    "sum over the condition": (over(b, P(a, given=[b])), 1),
    "division by zero": (1 / (t - t), 1 / (t - t)),
    "negative base": ((-one) ** c * (-one) ** c, 1),
    "product with a zero": (product(i, i - 1, n), gamma(n)),
}

CONDITIONS = {
    "cancelled denominator": (t / t, 1, None, [("nonzero", t)]),
    "cancelled logarithm": (exp(log(t)), t, None, [("positive", t)]),
    "logarithm of a square": (log(t**2), 2 * log(t), None, [("positive", t)]),
    "known": (log(a * b) / n * u, (log(a) + log(b)) / n * u, assume(positive="a b"), []),
    "under a sum": (total(i, x(i) / x(i), n), n, None, [("nonzero", x(i))]),
    "gram matrix": ((X.T * X).I * X.T * X, eye(p), None, [("invertible", X.T * X)]),
    "full rank": ((X.T * X).I * X.T * X, eye(p), assume(full_column_rank="X"), []),
    "ridge": ((X.T * X + a * eye(p)).I * (X.T * X + a * eye(p)), eye(p), assume(positive="a"), []),
    "inverses that exist together only for equal sizes": (
        (X.T * X).I * X.T,
        X.T * (X * X.T).I,
        None,
        [("invertible", X.T * X), ("invertible", X * X.T)],
    ),
    "kink": (d(absolute(t), t), sign(t), None, [("nonzero", t)]),
    "jump in a later branch": (
        d(cases([(t < 1, t), (delta(t, 2), 2), (1, t)]), t),
        1,
        None,
        [("nonzero", t - 1), ("nonzero", t - 2)],
    ),
    "absolute value": (log(absolute(t)), log(t**2) / 2, None, [("nonzero", t)]),
    "no kink": (d(norm(u) ** 2, u), 2 * u, None, []),
    "series": (total(k, r**k, inf, 0), 1 / (1 - r), assume(unit_interval="r"), []),
    "doubtful series": (total(k, r**k, inf, 0) * (1 - r), 1, None, [("converges", total(k, r**k, inf, 0))]),
}

HUGE = {
    "tower": (2 ** (2 ** (99 * one)), 0),
    "matrix power": ((A + B + C) ** 40, A),
    "scalar power": ((a + b + c + s + t) ** 500, 0),
    "factorial": (gamma(10**9 * one), 0),
    "repeated squaring": (reduce(lambda value, _: value * value, range(60), 3 * t), 0),
    "nesting": (reduce(lambda value, _: f(value), range(3000), t), 0),
}


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_not_proved(name):
    assert isinstance(attempt(*FALSE[name]), Unproved)


@pytest.mark.parametrize("name", CONDITIONS)
def test_conditions_are_those_not_yet_known(name):
    left, right, known, expected = CONDITIONS[name]
    assert attempt(left, right, known).conditions == tuple(Condition(kind, raw(e)) for kind, e in expected)


@pytest.mark.parametrize("name", HUGE)
def test_the_work_budget_ends_a_huge_claim(name):
    assert attempt(*HUGE[name]) == Unproved("the work budget ran out")


def test_a_gradient_by_a_symmetric_matrix_is_the_unconstrained_one():
    assert isinstance(attempt(d(u.T * S * v, S), u * v.T, assume(symmetric="S")), Proof)


@pytest.mark.parametrize(
    ("objective", "variable", "point", "known"),
    [
        (-(t**2), t, 0, None),
        (t**3, t, 0, None),
        ((t**2 - 1) ** 2, t, 1, None),
        (a * t**2, t, 0, None),
        (u.T * S * u, u, filled(0, n), assume(symmetric="S")),
        (norm(X * w) ** 2, w, filled(0, p), None),
        ((t - c) ** 2, t, c, assume(positive="t")),
        ((t - c) ** 2, t, c, assume(integer="t")),
        (norm(u - y) ** 2, u, y, assume(equations=[(u.T * u, 1)])),
        (t + 1 / t, t, 1, None),
    ],
)
def test_a_stationary_point_need_not_be_the_one_minimum(objective, variable, point, known):
    assert isinstance(attempt(objective, point, known, "minimiser", variables=[variable]), Unproved)


@pytest.mark.parametrize(
    ("premise", "left", "right", "known"),
    [
        ((a * b, 0), b, 0, None),
        ((A * u, A * v), u, v, None),
        ((X.T * u, X.T * v), u, v, assume(full_column_rank="X")),
        ((f(t), 0), d(f(t), t), 0, None),
        ((x(j), 0), total(i, x(i), n), x(j), None),
        ((tr(A), 0), det(A), 0, None),
        ((E(t), 3), t, 3, random),
    ],
)
def test_an_equation_that_does_not_follow(premise, left, right, known):
    assert isinstance(attempt(left, right, known, "follows", premise), Unproved)


def test_a_random_symbol_is_not_varied_inside_its_mean():
    known = assume(laws=law(t), positive="t")
    assert isinstance(attempt(log(E(t)), E(log(t)), known, "at_most"), Unproved)
    assert isinstance(attempt(E(log(t)), log(t), known, "at_most"), Unproved)


def test_a_square_is_not_strictly_positive():
    assert isinstance(attempt(0, t**2, kind="below"), Unproved)
    assert isinstance(attempt(0, t**2 + exp(t), kind="below"), Proof)


def test_algebra_around_an_unknown_operation_is_proved():
    largest, member = norm(u, "inf"), family("z", n)
    assert isinstance(attempt((largest + 1) ** 2, norm(u + v - v, "inf") ** 2 + 2 * largest + 1), Proof)
    assert isinstance(
        attempt(total(i, norm(member(i), "inf"), m), total(j, norm(member(j), "inf"), m)), Proof
    )
    assert isinstance(attempt(over(a, f(a), "max"), over(a, f(a), "min")), Unproved)


def test_the_method_names_the_techniques_used():
    method = attempt(det(A + u * v.T), det(A) * (1 + v.T * A.I * u)).method
    assert "determinant lemma" in method
    assert "logarithm" not in method
