import numpy as np
import pytest
import sympy as sp
from sympy import Identity, MatrixSymbol, Sum, symbols

import stepcheck as sc
from stepcheck import ShapeError, UsageError, hold

N, p, i, j = symbols("N p i j", integer=True, positive=True)
a, b, t = symbols("a b t")
lam = sp.Symbol("lambda", positive=True)
X, A, B = MatrixSymbol("X", N, p), MatrixSymbol("A", p, p), MatrixSymbol("B", p, p)
y, w = MatrixSymbol("y", N, 1), MatrixSymbol("w", p, 1)

READ = [
    (y - X * w, "y - X w"),
    (lam * Identity(p) + X.T * X, r"X^\top X + \lambda I"),
    (hold(y - X * w).T * (y - X * w), r"(y - X w)^\top (y - X w)"),
    (sc.inv(X.T * X) * X.T * X, r"(X^\top X)^{-1} X^\top X"),
    (hold(a) / a, r"\frac{a}{a}"),
    (hold(w.T * w) + 1, r"w^\top w + 1"),
    (Sum(y[i, 0] ** 2, (i, 0, N - 1)), r"\sum_{i=1}^N y_i^2"),
    (Sum(X[i, j], (j, 0, p - 1), (i, 0, N - 1)), r"\sum_{i=1}^N \sum_{j=1}^p X_{ij}"),
    ((X * w)[0, 0], r"\sum_{k=1}^p X_{1k} w_k"),
    (Sum(sc.row(X, i) * w, (i, 1, N)), r"\sum_{i=1}^N x_i^\top w"),
    (sp.IndexedBase("x")[i + 1], "x_{i + 1}"),
    (sp.Function("gamma")(a), r"\gamma(a)"),
    (sp.gamma(a) * sp.factorial(N), r"N! \Gamma(a)"),
    (0.1 * a + 1 / 3, r"\frac{a}{10} + \frac{1}{3}"),
    (sp.Symbol("rate") * sp.Symbol("sigma_0"), r"\mathrm{rate} \sigma_0"),
    (sc.entrywise(lambda z: z * sp.exp(z), w), r"w \odot \exp(w)"),
    (sc.prob(sc.entry(y, i), given=[w, sp.Eq(a, 1)]), r"p(y_i \mid w, a = 1)"),
    (sp.diff(sc.norm(w) ** 2, w), r"\nabla_w \lVert w \rVert^2"),
    (np.float64(0.5) * hold(A), r"\frac{1}{2} A"),
    (sp.log(1 + sp.exp(sc.norm(w))), r"\log(\exp(\lVert w \rVert) + 1)"),
    (sp.Limit(1 / t, t, 0, "-"), r"\lim_{t' \to 0} \frac{1}{0 - (t')^2}"),
]


@pytest.mark.parametrize(("value", "text"), READ, ids=[text for _, text in READ])
def test_reads_sympy_as_written(value, text):
    assert str(hold(value)) == text


SCALARS = [
    sp.cot(a) + sp.sec(a) * sp.csc(b) - sp.asin(a) / sp.atan(b),
    sp.beta(a, b) + sp.loggamma(b) - sp.erfc(a) + sp.digamma(b),
    sp.Max(a, b, 1) - sp.Min(a, b) + sp.Abs(a - b) * sp.ceiling(b),
    sp.Piecewise((a, (a > 1) | (b <= 1)), (b, (a < b) & (a >= 0)), (0, True)),
    sp.Integral(sp.exp(-a * t**2), (t, -sp.oo, sp.oo)),
    sp.Derivative(a**3 * sp.sin(b), a, 2, b),
    sp.Product(1 + a / i, (i, 1, 4)) + sp.binomial(b, 2) + sp.log(b, 2),
]


@pytest.mark.parametrize("value", SCALARS, ids=str)
def test_scalars_keep_the_value_that_sympy_gives_them(value):
    expected = float(value.subs({a: 0.3, b: 1.7}).doit())
    assert sc.evaluate(value, {a: 0.3, b: 1.7}) == pytest.approx(expected)


C, D, u = MatrixSymbol("C", 2, 2), MatrixSymbol("D", 2, 3), MatrixSymbol("u", 2, 1)
MATRICES = [
    C.inv() * D * D.T - sp.Trace(C) * C**2 + sp.Determinant(C) * sp.OneMatrix(2, 2),
    sp.HadamardProduct(C, C.T) + sp.HadamardPower(C, 3) + sp.DiagMatrix(u),
    sp.KroneckerProduct(C, D),
    sp.BlockMatrix([[C, D], [D.T, Identity(3)]]),
    D[1, :].T * D[:, 2].T,
    C.applyfunc(lambda z: 1 / (1 + sp.exp(-z))),
    sp.Matrix([[C[0, 1], 2], [u[1, 0], 3]]),
]


@pytest.mark.parametrize("value", MATRICES, ids=str)
def test_matrices_keep_the_value_that_sympy_gives_them(value):
    data = {C: [[1, 2], [-1, 3]], D: [[1, 0, 2], [4, -2, 1]], u: [[2], [5]]}
    entries = {m[r, c]: data[m][r][c] for m in data for r, c in np.ndindex(*map(int, m.shape))}
    expected = value.as_immutable() if isinstance(value, sp.MatrixBase) else value.as_explicit()
    expected = expected.xreplace(entries).xreplace({m: sp.ImmutableMatrix(v) for m, v in data.items()}).doit()
    assert sc.evaluate(value, data) == pytest.approx(np.array(expected, dtype=float))


def test_substitution_does_not_capture_an_index():
    assert str(hold(Sum(a * i, (i, 1, N))).subs(a, i)) == r"\sum_{i'=1}^N i i'"


def test_sympy_sees_what_a_term_depends_on():
    assert sp.log(sc.norm(w) + a).free_symbols == {w, a}
    assert str(hold(sp.log(sc.norm(w) + a).subs(a, 2))) == r"\log(\lVert w \rVert + 2)"


MISUSE = [
    (lambda: hold("__import__('os')"), "never evaluated"),
    (lambda: sc.norm(w) + "1", "never evaluated"),
    (lambda: hold(sp.I * a), "ImaginaryUnit"),
    (lambda: hold(float("nan")), "not a real number"),
    (lambda: hold(Sum(y[i, 0], (i, 1, N))), "counts entries from 0"),
    (lambda: hold(Sum(sc.entry(y, i), (i, 0, N - 1))), "count from 1"),
    (lambda: hold(Sum(i, (i, 5, 2))), "backwards"),
    (lambda: hold(sp.Integral(t, t)), "both limits"),
    (lambda: hold(sp.exp(A)), "entrywise"),
    (lambda: hold(sp.Symbol("n", even=True)), "even"),
    (lambda: sc.row(X, 0), "no such entry"),
    (lambda: sc.entry(X, i), "two indices"),
    (lambda: sc.dot(y, w), "two columns of one length"),
    (lambda: sc.grad(X * w, w), "jacobian"),
    (lambda: sc.grad(a, a + b), "cannot differentiate by"),
    (lambda: sc.grad(sc.norm(w), w).subs(w, 2 * w), "at=point"),
    (lambda: sc.known(X, "symmetric"), "cannot be symmetric"),
    (lambda: sc.known(A, "nice"), "positive definite"),
    (lambda: sc.random(y, covariance=1), "size N×N"),
    (lambda: sc.check(A, MatrixSymbol("A", N, N)), "two symbols print as A"),
    (lambda: sc.check(sc.E(a * b), sc.E(a) * sc.E(b)), "something random"),
    (lambda: sc.check(a == b), "Pass the two sides"),
    (lambda: sc.check(A, B, where=sp.Eq(A * B, 0)), r"equal\(a, b\)"),
    (lambda: sc.check(A, B, relation="<"), "two scalars"),
    (lambda: sc.check(a, b, relation="proportional"), "in_terms_of"),
    (lambda: sc.evaluate(X * w, {X: np.ones((3, 2))}), "no value is given for w"),
    (
        lambda: sc.evaluate(X * w, {X: np.ones((3, 2)), w: np.ones(3)}),
        r"w has shape \(3,\)",
    ),
    (lambda: sc.evaluate(a, {a: "1"}), "real number"),
]


@pytest.mark.parametrize(("call", "message"), MISUSE, ids=[message for _, message in MISUSE])
def test_misuse_is_explained(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_a_shape_clash_names_both_shapes():
    with pytest.raises(ShapeError, match="size N×p by a column of length N"):
        hold(X) * y


def test_evaluate_takes_sizes_from_the_arrays():
    mean = Sum(sc.row(X, i).T, (i, 1, N)) / N
    assert sc.evaluate(mean, {"X": [[1, 2], [3, 6]]}) == pytest.approx(np.array([2, 4]))
