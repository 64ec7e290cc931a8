import dataclasses
import json
import subprocess
import sys

import pytest
import sympy as sp
from sympy import Identity, MatrixSymbol, Q, Sum, Trace, exp, log, oo, symbols

import stepcheck as sc
from stepcheck import assert_proved, check, dot, grad, inv, norm

N, p, i, j = symbols("N p i j", integer=True, positive=True)
a, b, t = symbols("a b t")
lam = sp.Symbol("lambda", positive=True)
X, A, B = MatrixSymbol("X", N, p), MatrixSymbol("A", p, p), MatrixSymbol("B", p, p)
y, w, v = MatrixSymbol("y", N, 1), MatrixSymbol("w", p, 1), MatrixSymbol("v", p, 1)
I = Identity(p)
random_w = sc.random(w, mean=v, covariance=lam * I)

# Each has a left side, a right side that is true, one that is false, and options.
STEPS = {
    "trace": (Trace(A * B.T), Trace(B * A.T), Trace(A * B), {}),
    "determinant": (sc.det(lam * A), lam**p * sp.Determinant(A), lam * sp.Determinant(A), {}),
    "entries from 0": (Sum(y[i, 0] ** 2, (i, 0, N - 1)), y.T * y, norm(y), {}),
    "free indices": (sc.hold(A + I)[i, j], A[i, j] + sp.KroneckerDelta(i, j), A[i, j] + 1, {}),
    "hadamard": (sc.hadamard(w, v), sc.diag(w) * v, dot(w, v) * v, {}),
    "kronecker": (sc.vec(X * A * B), sc.kron(B.T, X) * sc.vec(A), sc.kron(B, X) * sc.vec(A), {}),
    "blocks": (sc.block([[w.T, 1]]) * sc.block([[v], [a]]), dot(w, v) + a, dot(w, v) + 1, {}),
    "log det": (grad(log(sp.Determinant(A)), A), inv(A).T, inv(A), {}),
    "jacobian": (sc.jacobian(A * w, w), A, A.T, {}),
    "hessian": (sc.hessian(w.T * A * w, w), A + A.T, 2 * A, {}),
    "symmetric": (grad(w.T * A * w, w), 2 * A * w, A * w, {"where": Q.symmetric(A)}),
    "orthogonal": (norm(A * w) ** 2, norm(w) ** 2, norm(w), {"where": sc.known(A, "orthogonal")}),
    "constraint": (a**2, 1 - 2 * b + b**2, b**2, {"where": sp.Eq(a + b, 1)}),
    "labels": (a**2, a, 1, {"where": sc.takes_values(a, 0, 1)}),
    "sign": (sp.sqrt(a**2), a, -a, {"where": a > 0}),
    "integral": (sp.Integral(exp(-lam * t), (t, 0, oo)), 1 / lam, lam, {}),
    "limit": (sp.Limit(sp.sin(lam * t) / t, t, 0), lam, 1, {}),
    "piecewise": (sp.Piecewise((a, a > 0), (-a, True)), abs(a), a, {}),
    "mean": (sc.E(norm(w) ** 2), norm(v) ** 2 + p * lam, norm(v) ** 2 + lam, {"where": random_w}),
    "covariance": (sc.Cov(X * w), lam * X * X.T, X * X.T, {"where": random_w}),
    "independence": (
        sc.Var(a - b),
        sc.Var(a) + sc.Var(b),
        sc.Var(a) - sc.Var(b),
        {"where": sc.independent(a, b)},
    ),
    "product rule": (sc.prob(a, b), sc.prob(a, given=b) * sc.prob(b), sc.prob(a) * sc.prob(b), {}),
    "sum rule": (sc.marginal(sc.prob(a, b), b), sc.prob(a), 1, {}),
    "proportional": (
        sc.normal(a, b, lam),
        exp(-(a**2 - 2 * a * b) / (2 * lam)),
        exp(-(a**2) / (2 * lam)),
        {"relation": "proportional", "in_terms_of": a},
    ),
    "constant": (norm(w - v) ** 2, dot(w, w - 2 * v), dot(w, w), {"relation": "+ const", "in_terms_of": w}),
    "inequality": (a**2 + b**2, 2 * a * b, 3 * a * b, {"relation": ">="}),
    "equation": (w, inv(A) * v, A * v, {"follows_from": (A * w - v, 0)}),
    "argmin": (sc.argmin(norm(w - v) ** 2 + lam * norm(w) ** 2, w), v / (1 + lam), v / lam, {}),
}


@pytest.mark.parametrize("name", STEPS)
def test_tells_the_true_side_from_the_false_one(name):
    left, true, false, options = STEPS[name]
    assert_proved(left, true, **options)
    assert check(left, false, **options).verdict == "refuted"


def test_an_inverse_that_cancels_is_still_a_condition():
    assert "invertible" in check(inv(X.T * X) * X.T * X, I).finding.conditions[0]


def test_a_declared_sign_does_not_narrow_an_integral():
    assert check(sp.Integral(abs(sc.hold(lam)), (lam, -1, 1)), 0).verdict != "proved"


def test_a_sympy_relation_is_a_claim():
    assert check(sp.Eq((a + b) ** 2, a**2 + 2 * a * b + b**2))
    assert check(a**2 + 1 >= 2 * a)


def test_latex_with_declarations():
    square = r"A, B \in \mathbb{R}^{n \times n}"
    assert check(r"(AB)^\top = B^\top A^\top", where=square)
    assert check(r"(AB)^\top", r"A^\top B^\top", where=square).verdict == "refuted"
    assert check(r"(AB)^\top = B^\top A", where=[square, "A is symmetric"])


def test_a_result_is_plain_data_and_typesets():
    result = check(A * B, B * A)
    assert not result
    assert json.loads(json.dumps(dataclasses.asdict(result)))["steps"][0]["left"] == "A B"
    assert result._repr_markdown_().startswith("$$A B = B A$$\n\n**refuted**")


def test_a_failed_assertion_prints_the_finding():
    with pytest.raises(AssertionError, match=r"(?s)refuted.*test_check\.py:\d+.*A B = B A.*\$A\$ = "):
        assert_proved(A * B, B * A)


def test_importing_the_package_loads_no_library():
    code = "import sys, stepcheck; print(sorted({'sympy', 'numpy', 'flint', 'jinja2'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_every_public_name_is_there():
    assert sorted(" ".join(sc._HOMES.values()).split()) == sc.__all__
    assert all(callable(getattr(sc, name)) for name in sc.__all__)


def test_a_stated_inverse_is_not_a_condition():
    assert check(inv(X.T * X) * X.T * X, I, where=Q.invertible(X.T * X)).finding.conditions == ()


@pytest.mark.parametrize(
    ("formula", "where", "message"),
    [
        ("a = a", r"a = \frac{1}", "declarations"),
        ("a", (), "relation sign"),
    ],
)
def test_latex_that_cannot_be_used_is_explained(formula, where, message):
    with pytest.raises(sc.UsageError, match=message):
        check(formula, where=where)
