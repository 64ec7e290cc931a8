"""Maximum likelihood for the multivariate Gaussian."""

from sympy import Identity, MatrixSymbol, Sum, log, pi, symbols

from stepcheck import Derivation, argmax, det, dot, grad, hold, inv, known, normal, row, tr

N, p, i = symbols("N p i", integer=True, positive=True)
X, mu, Sigma = MatrixSymbol("X", N, p), MatrixSymbol("mu", p, 1), MatrixSymbol("Sigma", p, p)
x_i, examples = row(X, i).T, (i, 1, N)

d = Derivation("Maximum likelihood for the multivariate Gaussian")
d.text("We fit a Gaussian to $N$ points in $p$ dimensions, by making them as probable as we can.")
d.assume(X, mu, known(Sigma, "positive definite"))
ell = d.define(r"\ell", Sum(log(normal(x_i, mu, Sigma)), examples), "the log-likelihood", of=[mu, Sigma])
constants = -hold(N * p / 2) * log(2 * pi) - N / 2 * hold(log(det(Sigma)))
d.start(ell(mu, Sigma))
log_likelihood = d.equals(
    constants - Sum(dot(x_i - mu, inv(Sigma) * (x_i - mu)), examples) / 2, "the Gaussian density"
)

d.section("The mean")
d.text("The log-likelihood is a concave quadratic in the mean, and peaks at the average of the points.")
d.start(grad(ell(mu, Sigma), mu))
d.equals(inv(Sigma) * Sum(x_i - mu, examples), "the gradient of a quadratic")
d.equation(grad(ell(mu, Sigma), mu), 0, "stationarity")
d.implies(Sum(x_i - mu, examples), 0, r"multiply by $\Sigma$")
average = d.implies(mu, 1 / N * hold(Sum(x_i, examples)), "divide by $N$")
mu_hat = d.define("muhat", average, "the sample mean")
d.start(argmax(ell(mu, Sigma), mu))
d.equals(mu_hat, "whatever the covariance")

d.section("The covariance")
d.text("A scalar is its own trace, and a trace can be cycled. So the points enter through one matrix alone.")
S = d.define("S", 1 / N * hold(Sum((x_i - mu_hat) * (x_i - mu_hat).T, examples)), "the sample covariance")
d.start(ell(mu_hat, Sigma))
profile = d.equals(constants - N / 2 * tr(inv(Sigma) * S), "cycle the trace")
d.text("Two rules of matrix calculus give the gradient.")
d.start(grad(log(det(Sigma)), Sigma))
d.equals(inv(Sigma), "Jacobi's formula")
d.start(grad(tr(inv(Sigma) * S), Sigma))
d.equals(-inv(Sigma) * S * inv(Sigma), "the derivative of an inverse")
d.text("With them we find where the log-likelihood is stationary.")
d.equation(grad(profile, Sigma), 0, "stationarity")
d.implies(-N / 2 * inv(Sigma) + N / 2 * inv(Sigma) * S * inv(Sigma), 0, "the two rules")
d.implies(inv(Sigma) * S, Identity(p), r"multiply by $\Sigma$ on the right")
Sigma_hat = d.implies(Sigma, S, "and on the left")
d.text("""
    The only stationary point is the sample covariance, which divides by the number of points and not by
    one fewer. It can be inverted only if there are more points than dimensions.""")
