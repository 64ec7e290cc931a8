from fractions import Fraction

import pytest

from stepcheck.expr import build as b
from stepcheck.expr.claims import Claim
from stepcheck.expr.latex import claim_latex, latex
from stepcheck.expr.tree import ONE

N, p, i, j, a, c, lam, sigma = map(b.sym, ["N", "p", "i", "j", "a", "c", r"\lambda", r"\sigma"])
X, A = b.sym("X", (N, p)), b.sym("A", (p, p))
y, w, v = b.sym("y", (N, ONE)), b.sym("w", (p, ONE)), b.sym("v", (p, ONE))
T = b.transpose
residual = b.sub(y, b.mul(X, w))
dot = b.mul(T(w), v)
y_i = b.row(y, i)
total = b.total(i, y_i, ONE, N)

PRINTED = [
    (residual, "y - X w"),
    (b.sub(a, b.sub(c, lam)), r"a - (c - \lambda)"),
    (b.sub(a, b.neg(c)), "a + c"),
    (b.mul(a, b.num(-2)), "a (-2)"),
    (b.mul(b.TWO, b.num(3), a), r"2 \cdot 3 a"),
    (b.mul(b.TWO, b.div(a, c)), r"2 \cdot \frac{a}{c}"),
    (b.mul(b.HALF, b.power(b.norm(residual), b.TWO)), r"\frac{1}{2} \lVert y - X w \rVert^2"),
    (b.neg(b.div(a, b.mul(b.TWO, b.power(sigma, b.TWO)))), r"-\frac{a}{2 \sigma^2}"),
    (b.power(b.num(Fraction(-1, 2)), a), r"\left( -\frac{1}{2} \right)^a"),
    (b.power(a, b.mul(b.num(Fraction(-1, 2)), N)), "a^{-N/2}"),
    (b.inverse(b.add(b.mul(T(X), X), b.mul(lam, b.identity(p)))), r"(X^\top X + \lambda I)^{-1}"),
    (T(b.inverse(A)), r"(A^{-1})^\top"),
    (T(b.sym("x^{(#)}", (p, ONE), [i])), r"(x^{(i)})^\top"),
    (b.mul(lam, dot), r"\lambda w^\top v"),
    (b.mul(dot, A), r"(w^\top v) A"),
    (b.entry(X, i, j), "X_{ij}"),
    (b.entry(b.mul(X, A), b.add(i, ONE), j), "(X A)_{i + 1,j}"),
    (b.row(X, i), "X_{i,:}"),
    (b.column(X, j), "X_{:,j}"),
    (b.mul(total, a), r"\left( \sum_{i=1}^N y_i \right) a"),
    (b.add(total, y_i), r"\left( \sum_{i=1}^N y_i \right) + y_i"),
    (b.total(i, b.add(y_i, a), ONE, N), r"\sum_{i=1}^N (y_i + a)"),
    (b.product(i, b.mul(y_i, a), ONE, N), r"\prod_{i=1}^N (y_i a)"),
    (b.mul(b.fn("log", a), c), r"(\log a) c"),
    (b.det(b.mul(a, b.identity(p))), r"\det(a I_p)"),
    (b.norm(X), r"\lVert X \rVert_F"),
    (b.mul(A, b.hadamard(w, v)), r"A (w \odot v)"),
    (b.partial(dot, w), r"\nabla_w (w^\top v)"),
    (b.partial(b.partial(b.call("J", [w]), w), w), r"\nabla_w^2 J(w)"),
    (b.partial(b.mul(X, w), w), r"\frac{\partial}{\partial w^\top} (X w)"),
    (b.deriv(w, dot, v), r"\left. \nabla_w (w^\top v) \right|_{w = v}"),
    (b.integral(a, b.power(a, c), b.ZERO, b.INFINITY), r"\int_0^{\infty} a^c \, da"),
    (b.prob("p", [b.event("y", y)], [b.event("a", ONE)]), r"p(y \mid a = 1)"),
    (b.expect(w, "q", [a]), r"\mathbb{E}_q[w \mid a]"),
    (b.block([[a, c], [c, a]]), r"\begin{bmatrix} a & c \\ c & a \end{bmatrix}"),
    (
        b.cases([(b.compare("<", a, c), a), (ONE, c)]),
        r"\begin{cases} a & \text{if } a < c \\ c & \text{otherwise} \end{cases}",
    ),
]


@pytest.mark.parametrize(("expr", "text"), PRINTED, ids=[text for _, text in PRINTED])
def test_prints_as_a_lecturer_writes(expr, text):
    assert latex(expr) == text


def test_claims_show_their_relation():
    assert claim_latex(Claim("offset", a, c)) == ("a", "=", r"c + \text{const}")
    assert claim_latex(Claim("minimiser", dot, v, variables=(w,))) == (r"\arg\min_w w^\top v", "=", "v")
