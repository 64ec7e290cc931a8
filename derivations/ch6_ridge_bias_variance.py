"""The bias and variance of ridge regression."""

from sympy import Identity, MatrixSymbol, symbols

from stepcheck import Cov, Derivation, E, dot, inv, norm, random, tr

N, p = symbols("N p", integer=True, positive=True)
lam, sigma = symbols("lambda sigma", positive=True)
X, w = MatrixSymbol("X", N, p), MatrixSymbol("w", p, 1)
noise = MatrixSymbol("varepsilon", N, 1)
I = Identity(p)

d = Derivation("The bias and variance of ridge")
d.text("How good is the estimate? Hold the features and the true weights fixed, and let the noise vary.")
d.assume(X, w, lam, sigma, random(noise, mean=0, covariance=sigma**2 * Identity(N)))
y = d.define("y", X * w + noise, "the responses")
A = d.define("A", X.T * X + lam * I)
w_hat = d.define("what", inv(A) * X.T * y, "the ridge estimate")
d.text("Its error has a part that is the same in every data set, and a part that comes from the noise.")
d.start(w_hat - w)
d.equals(inv(A) * X.T * X * w + inv(A) * X.T * noise - w, "put in the responses")
d.equals(inv(A) * (A - lam * I) * w + inv(A) * X.T * noise - w, "add and subtract the penalty")
d.equals(-lam * inv(A) * w + inv(A) * X.T * noise, "cancel")

d.section("Bias")
d.text("On average the estimate is pulled towards zero, and the more so the larger the penalty.")
d.start(E(w_hat) - w)
d.equals(-lam * inv(A) * w + inv(A) * X.T * E(noise), "the mean is linear")
bias = d.equals(-lam * inv(A) * w, "the noise averages out")

d.section("Variance")
d.text("In return the estimate varies less from one data set to the next.")
d.start(Cov(w_hat))
d.equals(inv(A) * X.T * Cov(noise) * X * inv(A), "a linear map of the noise")
covariance = d.equals(sigma**2 * inv(A) * X.T * X * inv(A), "the noise is uncorrelated")

d.section("The trade-off")
d.text("The mean squared error is the squared bias, which grows with the penalty, plus the total variance.")
d.start(E(norm(w_hat - w) ** 2))
d.equals(norm(E(w_hat) - w) ** 2 + tr(Cov(w_hat)), "the cross term averages out")
squared_error = d.equals(
    lam**2 * dot(w, A**-2 * w) + sigma**2 * tr(A**-2 * X.T * X), "put in both, and cycle the trace"
)
