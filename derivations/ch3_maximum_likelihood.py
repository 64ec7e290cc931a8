"""Maximum likelihood under Gaussian noise is least squares."""

from sympy import MatrixSymbol, Product, Sum, exp, log, pi, sqrt, symbols

from stepcheck import Derivation, argmax, argmin, entry, grad, hold, inv, known, norm, normal, row

N, p, i = symbols("N p i", integer=True, positive=True)
sigma = symbols("sigma", positive=True)
X, y, w = MatrixSymbol("X", N, p), MatrixSymbol("y", N, 1), MatrixSymbol("w", p, 1)
error = entry(y, i) - row(X, i) * w

d = Derivation("Maximum likelihood is least squares")
d.text("""
    Why square the errors? Suppose that each response is its linear prediction plus Gaussian noise, drawn
    afresh for every example. The likelihood is then a product of Gaussian densities.""")
d.assume(X, y, w, sigma)
L = d.define("L", Product(normal(entry(y, i), row(X, i) * w, sigma**2), (i, 1, N)), of=w)

d.section("The log-likelihood")
d.text("The logarithm turns the product into a sum, and brings the squares down from the exponent.")
d.start(log(L(w)))
d.equals(
    Sum(log(hold(1) / sqrt(hold(2 * pi * sigma**2)) * exp(-(error**2) / (2 * sigma**2))), (i, 1, N)),
    "log of a product",
)
constant = -hold(N / 2) * log(2 * pi * sigma**2)
d.equals(constant - 1 / (2 * sigma**2) * Sum(error**2, (i, 1, N)), "log of an exponential")
log_likelihood = d.equals(constant - 1 / (2 * sigma**2) * norm(y - X * w) ** 2, "stack the errors")

d.section("The weights")
d.text("Neither a constant term nor a positive factor moves a maximum, so the noise level drops out.")
d.assume(known(X, "full column rank"))
d.start(argmax(L(w), w))
d.equals(argmax(log(L(w)), w), "the logarithm is increasing")
d.equals(argmin(norm(y - X * w) ** 2, w), "drop the constants, change the sign")
w_hat = d.equals(inv(X.T * X) * X.T * y, "the normal equations")

d.section("The noise level")
d.text("The same likelihood also estimates the variance of the noise: it is the mean squared error.")
d.equation(grad(log_likelihood, sigma), 0, "stationarity")
d.implies(-N / sigma + 1 / sigma**3 * norm(y - X * w) ** 2, 0, "differentiate")
variance_hat = d.implies(sigma**2, 1 / N * norm(y - X * w) ** 2, "rearrange")
