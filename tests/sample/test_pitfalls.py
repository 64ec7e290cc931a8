"""Ways in which a numeric check could mislead, hang or crash."""

import json
import math
import warnings
from fractions import Fraction
from functools import reduce
from itertools import permutations

import numpy as np
import pytest

from stepcheck.expr import build as b
from stepcheck.expr.build import (
    INFINITY,
    TWO,
    ZERO,
    add,
    div,
    fn,
    inverse,
    mul,
    neg,
    num,
    power,
    sub,
    sym,
    transpose,
)
from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.expr.tree import ONE
from stepcheck.sample import Agreement, Disagreement, Sampler, Undecided, evaluate

N, p, i, j, x, t = map(sym, "Npijxt")
X, w, y = sym("X", (N, p)), sym("w", (p, ONE)), sym("y", (N, ONE))
A, B, C = (sym(name, (p, p)) for name in "ABC")
Xt = transpose(X)


def check(left, right, kind="equal", **more):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return Sampler(Assumptions()).cross_check(Claim(kind, left, right, **more))


def test_sizes_that_must_be_equal_are_named():
    result = check(mul(inverse(mul(Xt, X)), Xt), mul(Xt, inverse(mul(X, Xt))))
    assert result.forced == ("both sides are defined only when $N = p$",)


def test_a_wide_matrix_is_found_when_only_that_has_an_inverse():
    result = check(mul(X, Xt, inverse(mul(X, Xt))), b.identity(N))
    assert result.forced == ()
    assert all(sizes["N"] < sizes["p"] for sizes in result.evidence.sizes)


@pytest.mark.parametrize(
    "undefined", [b.trace(inverse(mul(w, transpose(w)))), fn("log", b.det(mul(w, transpose(w))))]
)
def test_a_singular_matrix_is_never_inverted(undefined):
    assert isinstance(check(undefined, ZERO), Undecided)


def test_small_integers_that_make_a_matrix_singular_are_no_counterexample():
    claim = Claim("equal", inverse(add(inverse(A), inverse(B))), mul(A, inverse(add(A, B)), B))
    assert Sampler(Assumptions()).smallest_counterexample(claim) is None


def test_an_identity_of_small_matrices_only_is_refuted():
    """The alternating sum of a product's traces over 5 factors vanishes up to size 2."""
    factors = [sym(name, (p, p)) for name in "ABCDE"]

    def term(order):
        swaps = sum(a > b for k, a in enumerate(order) for b in order[k + 1 :])
        return mul(num((-1) ** swaps), *(factors[k] for k in order), factors[4])

    result = check(b.trace(add(*map(term, permutations(range(4))))), ZERO)
    assert isinstance(result, Disagreement)


def test_sizes_are_distinct_and_reach_six():
    sizes = check(mul(Xt, y), transpose(mul(transpose(y), X))).evidence.sizes
    assert all(each["N"] != each["p"] for each in sizes)
    assert max(each["p"] for each in sizes) >= 5


def test_a_failure_at_negative_values_says_so():
    claim = Claim("equal", b.sqrt(power(x, TWO)), x)
    sampler = Sampler(Assumptions())
    result = sampler.cross_check(claim)
    assert sampler.screen(claim) and result.only_negative
    assert int(sampler.smallest_counterexample(claim).values["x"]) < 0


def test_picking_one_root_is_a_failure_that_sometimes_holds():
    assert check(x, t, "follows", premise=(power(x, TWO), power(t, TWO))).held


def test_heavy_cancellation_is_not_a_difference():
    big = fn("exp", add(x, num(60)))
    assert isinstance(check(sub(add(big, t), big), t), Agreement)


@pytest.mark.parametrize(
    "divergent",
    [
        b.integral(x, inverse(x), ZERO, ONE),
        b.integral(x, inverse(x), ONE, INFINITY),
        b.integral(x, inverse(x), num(-1), ONE),
        b.integral(x, div(x, add(ONE, power(x, TWO))), neg(INFINITY), INFINITY),
        b.integral(x, fn("sin", x), ZERO, INFINITY),
        b.integral(x, power(b.sqrt(x), num(6)), num(-1), ONE),
        b.integral(x, b.sqrt(x), num(-1), ZERO),
        b.total(i, inverse(i), ONE, INFINITY),
        b.total(i, power(num(-1), i), ONE, INFINITY),
        b.total(i, power(TWO, i), ZERO, INFINITY),
        b.limit(x, fn("sin", inverse(x)), ZERO),
        b.limit(x, fn("sign", x), ZERO),
        b.limit(x, fn("log", x), INFINITY),
    ],
    ids=repr,
)
def test_divergence_is_no_counterexample(divergent):
    assert isinstance(check(divergent, ONE), Undecided)


def test_a_term_that_overflows_does_not_count_as_zero():
    def same(value):
        return fn("log", fn("exp", value))

    series = b.total(i, inverse(same(mul(i, add(i, ONE)))), ONE, INFINITY)
    area = b.integral(x, inverse(add(ONE, power(same(x), TWO))), neg(INFINITY), INFINITY)
    assert not isinstance(check(series, ONE), Disagreement)
    assert not isinstance(check(area, b.PI), Disagreement)


def test_a_side_that_rounds_to_zero_is_not_refuted_as_out_of_proportion():
    lost = fn("log", fn("exp", fn("exp", sub(x, num(60)))))
    assert not isinstance(check(lost, fn("exp", x), "proportional", variables=(x,)), Disagreement)
    assert isinstance(check(mul(ZERO, x), fn("exp", x), "proportional", variables=(x,)), Disagreement)


def test_a_saddle_is_not_a_minimum():
    saddle = sub(mul(transpose(w), w), mul(num(Fraction(101, 100)), power(b.row(w, ONE), TWO)))
    assert isinstance(check(saddle, b.filled(0, w.shape), "minimiser", variables=(w,)), Disagreement)


def test_one_of_many_minima_is_not_the_minimum():
    flat = power(mul(transpose(sym("u", w.shape)), w), TWO)
    assert isinstance(check(flat, b.filled(0, w.shape), "minimiser", variables=(w,)), Undecided)


def test_a_strict_inequality_fails_where_the_sides_are_equal():
    assert isinstance(check(x, fn("abs", x), "below"), Disagreement)
    assert isinstance(check(x, fn("exp", x), "below"), Agreement)


@pytest.mark.parametrize(
    "huge",
    [
        power(TWO, power(TWO, num(99))),
        power(x, power(num(10), num(400))),
        b.trace(power(add(A, B, C), num(10**9))),
        b.total(i, mul(i, x), ONE, num(10**9)),
        fn("gamma", num(10**12)),
        fn("binom", num(10**12), num(10**6)),
        b.trace(b.identity(num(10**6))),
        reduce(
            lambda body, k: b.total(sym(k), fn("sin", add(body, *map(sym, "abcdef"))), ONE, num(50)),
            "abcdef",
            x,
        ),
        reduce(lambda body, k: b.integral(sym(k), body, ZERO, ONE), "abcde", add(*map(sym, "abcde"))),
        reduce(lambda body, _: fn("sin", body), range(3000), x),
    ],
    ids=range(10),
)
def test_huge_work_ends_without_agreement(huge):
    claim = Claim("equal", huge, ONE)
    assert not isinstance(check(huge, ONE), Agreement)
    assert not Sampler(Assumptions()).screen(claim)


def test_a_high_power_is_computed():
    total = add(A, B, C)
    assert isinstance(check(power(total, num(40)), mul(total, power(total, num(39)))), Agreement)


def test_a_result_does_not_depend_on_earlier_claims():
    claim = Claim("equal", mul(A, B), mul(B, A))
    used = Sampler(Assumptions())
    used.cross_check(Claim("equal", mul(B, C), A))
    assert used.cross_check(claim) == Sampler(Assumptions()).cross_check(claim)


def test_the_smallest_counterexample_has_small_sizes_and_true_values():
    found = Sampler(Assumptions()).smallest_counterexample(
        Claim("equal", b.trace(mul(A, B)), mul(b.trace(A), b.trace(B)))
    )
    first, second = (np.array(json.loads(found.values[name])) for name in "AB")
    assert found.values["p"] == "2"
    assert (int(found.left), int(found.right)) == (
        np.trace(first @ second),
        np.trace(first) * np.trace(second),
    )


def test_evaluate_takes_sizes_and_members_from_the_arrays():
    data, target = np.arange(6.0).reshape(3, 2) ** 2, np.array([1.0, 2.0, 4.0])
    ridge = mul(inverse(add(mul(Xt, X), mul(t, b.identity(p)))), Xt, y)
    expected = np.linalg.solve(data.T @ data + 0.5 * np.eye(2), data.T @ target)
    assert evaluate(ridge, {"X": data, "y": target, "t": 0.5})[:, 0] == pytest.approx(expected)
    mean = div(b.total(i, sym("x_{#}", w.shape, [i]), ONE, N), N)
    assert evaluate(mean, {"x_{#}": data})[:, 0] == pytest.approx(data.mean(0))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"X": np.ones((3, 2))}, "no value is given for w"),
        ({"X": np.ones((3, 2)), "w": [1, 2, 3]}, "w has shape"),
    ],
)
def test_evaluate_names_what_is_wrong(values, message):
    with pytest.raises(ValueError, match=message):
        evaluate(mul(X, w), values)


@pytest.mark.parametrize("name", [name for name, count in b.FUNCTIONS.items() if count == 1])
def test_each_function_and_its_derivative_match_scipy(name):
    special = pytest.importorskip("scipy.special")
    spelling = {"sigmoid": "expit", "Phi": "ndtr"}.get(name, name)
    reference = getattr(np, spelling, None) or getattr(special, spelling)
    slope = (reference(0.4 + 1e-6) - reference(0.4 - 1e-6)) / 2e-6
    assert evaluate(fn(name, x), {"x": 0.4}) == pytest.approx(reference(0.4), rel=1e-13)
    assert evaluate(b.deriv(x, fn(name, x), x), {"x": 0.4}) == pytest.approx(slope, abs=1e-7)
    # A near miss goes to the balls, so this compares their value too.
    exact = num(Fraction(float(reference(0.4))) + Fraction(1, 1000))
    found = check(fn(name, num(Fraction(2, 5))), exact).counterexample
    assert math.isclose(Fraction(found.left), reference(0.4), rel_tol=1e-3)
