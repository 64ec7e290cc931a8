"""Least squares and the normal equations."""

from sympy import MatrixSymbol, Sum, symbols

from stepcheck import Derivation, argmin, dot, entry, grad, known, norm, row

N, p, i = symbols("N p i", integer=True, positive=True)
X, y, w = MatrixSymbol("X", N, p), MatrixSymbol("y", N, 1), MatrixSymbol("w", p, 1)

d = Derivation("Least squares")
d.text("We have $N$ examples, each with $p$ features and one response, and we look for a linear predictor.")
d.assume(X, y, w)

d.section("The loss")
d.text("The loss adds up the squared errors of the predictions.")
L = d.define("L", Sum((entry(y, i) - row(X, i) * w) ** 2, (i, 1, N)), of=w)
d.text("In matrix form the sum disappears, and the loss shows itself as a quadratic in the weights.")
d.start(L(w))
d.equals(norm(y - X * w) ** 2, "stack the errors")
d.equals(dot(y - X * w, y - X * w), "a squared length")
d.expand()

d.section("The normal equations")
d.start(grad(L(w), w))
d.differentiate("term by term")
d.text("At a minimum the gradient vanishes. For one solution, no feature may be a combination of the others.")
d.assume(known(X, "full column rank"))
d.equation(grad(L(w), w), 0, "stationarity")
d.implies(X.T * X * w, X.T * y, "the normal equations")
w_hat = d.define("what", d.solve(w), "the least-squares estimate")

d.section("Why it is the minimum")
d.text("The residual is orthogonal to every column of the data matrix, which gives the equations their name.")
d.start(X.T * (y - X * w_hat))
d.equals(0, "put in the estimate")
d.text("So Pythagoras splits the loss into its least value and a square that vanishes only at the estimate.")
d.start(L(w))
d.equals(L(w_hat) + norm(X * (w - w_hat)) ** 2, "the cross term is zero")
d.start(argmin(L(w), w))
d.equals(w_hat, "the columns are independent")
