"""Ridge regression: the closed form, why it is the one minimum, and the convention with a half."""

from sympy import Identity, MatrixSymbol, Rational, Sum, Symbol, symbols

from stepcheck import Derivation, argmin, dot, entry, grad, hessian, inv, norm, row

N, p, i = symbols("N p i", integer=True, positive=True)
lam = Symbol("lambda", positive=True)
X, y, w = MatrixSymbol("X", N, p), MatrixSymbol("y", N, 1), MatrixSymbol("w", p, 1)
I = Identity(p)

d = Derivation("Ridge regression")
d.text("""
    With more features than examples, or with features that nearly repeat each other, least squares has
    many solutions or a very unstable one. Ridge regression adds a price for large weights.""")
d.assume(X, y, w, lam)
J = d.define("J", Sum((entry(y, i) - row(X, i) * w) ** 2, (i, 1, N)) + lam * norm(w) ** 2, of=w)

d.section("The closed form")
d.start(J(w))
d.equals(dot(y - X * w, y - X * w) + lam * dot(w, w), "stack the errors")
d.expand()
d.equals(dot(w, (X.T * X + lam * I) * w) - 2 * dot(w, X.T * y) + dot(y, y), "collect the quadratic terms")
d.text("We take the gradient and set it to zero.")
d.start(grad(J(w), w))
gradient = d.differentiate("term by term")
d.equation(grad(J(w), w), 0, "stationarity")
d.implies((X.T * X + lam * I) * w, X.T * y, "halve and rearrange")
w_hat = d.define("what", d.solve(w), "the ridge estimate")
d.figure(
    "../reports/figures/ridge-path",
    "The ridge path on simulated data. Each curve is one weight: it starts at its least-squares value and "
    "goes to zero as the penalty grows.",
)

d.section("Why it is the only minimum")
d.text("The curvature is the same everywhere.")
d.start(hessian(J(w), w))
d.differentiate("differentiate twice")
d.text("""
    Any other weights cost more, by two squares. The second is zero only at the estimate itself, whatever
    the rank of the data matrix, so no assumption on the features is needed.""")
d.start(J(w) - J(w_hat))
d.equals(dot(w - w_hat, (X.T * X + lam * I) * (w - w_hat)), "complete the square")
d.equals(norm(X * (w - w_hat)) ** 2 + lam * norm(w - w_hat) ** 2, "split the matrix")
d.at_least(0, "a sum of squares")
d.start(argmin(J(w), w))
d.equals(w_hat, "the only zero of that sum")

d.section("The convention with a half")
d.text("""
    Many books halve the squared error, so that its gradient has no factor of two. Unless the penalty is
    halved as well, it then weighs twice as much.""")
half = Rational(1, 2)
H = d.define("H", half * norm(y - X * w) ** 2 + lam * norm(w) ** 2, of=w)
d.start(argmin(H(w), w))
d.equals(argmin(norm(y - X * w) ** 2 + 2 * lam * norm(w) ** 2, w), "double both terms")
w_hat_halved = d.equals(inv(X.T * X + 2 * lam * I) * X.T * y, "ridge with twice the penalty")
