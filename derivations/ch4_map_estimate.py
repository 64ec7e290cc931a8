"""The MAP estimate under a Gaussian prior is ridge regression."""

from sympy import Identity, MatrixSymbol, Product, exp, log, pi, symbols

from stepcheck import Derivation, argmax, argmin, entry, hold, inv, norm, normal, prob, row

N, p, i = symbols("N p i", integer=True, positive=True)
sigma, sigma_0 = symbols("sigma sigma_0", positive=True)
X, y, w = MatrixSymbol("X", N, p), MatrixSymbol("y", N, 1), MatrixSymbol("w", p, 1)
I = Identity(p)

d = Derivation("The MAP estimate is ridge regression")
d.text("Keep the Gaussian noise, and add a belief held before seeing any data: the weights are small.")
d.assume(X, y, w, sigma, sigma_0)
likelihood = d.define(
    prob(y, given=w), Product(normal(entry(y, i), row(X, i) * w, sigma**2), (i, 1, N)), "the likelihood"
)
prior = d.define(prob(w), normal(w, 0, sigma_0**2 * I), "the prior")
d.text("The prior is a density in $p$ dimensions, so its constant has one factor for each weight.")
d.start(prior)
d.equals(
    hold(2 * pi * sigma_0**2) ** (-p / 2) * exp(-(norm(w) ** 2) / (2 * sigma_0**2)), "the Gaussian density"
)

d.section("The most probable weights")
d.text("The maximum a posteriori (MAP) estimate is the peak of the posterior density.")
d.start(argmax(prob(w, given=y), w))
d.equals(argmax(likelihood * prior / prob(y), w), "Bayes' rule")
d.equals(argmax(likelihood * prior, w), "the evidence is constant")
d.equals(argmax(hold(log(likelihood)) + log(prior), w), "the logarithm is increasing")
d.equals(
    argmax(-(norm(y - X * w) ** 2) / (2 * sigma**2) - norm(w) ** 2 / (2 * sigma_0**2), w),
    "drop the constants",
)
d.equals(argmin(norm(y - X * w) ** 2 + sigma**2 / sigma_0**2 * norm(w) ** 2, w), r"multiply by $-2\sigma^2$")
d.text("This is the ridge objective. Noisier data or a tighter prior make its penalty larger.")
lam = d.define("lambda", sigma**2 / sigma_0**2, "the penalty")
d.start(argmax(likelihood * prior, w))
w_map = d.equals(inv(X.T * X + lam * I) * X.T * y, "the ridge estimate")

d.section("The prior counts once")
d.text("""
    There are $N$ examples but only one weight vector. A prior that slips inside the product over the
    examples is counted $N$ times. The penalty then grows as fast as the data, and no number of examples
    can outweigh it.""")
d.start(argmax(likelihood * prior**N, w))
d.equals(argmin(norm(y - X * w) ** 2 + N * lam * norm(w) ** 2, w), "as above")
w_overcounted = d.equals(inv(X.T * X + N * lam * I) * X.T * y, "not the MAP estimate")
d.figure(
    "../reports/figures/prior-counted-n-times",
    "Distance from the true weights on simulated data. The MAP estimate closes in on them as examples "
    "accumulate. With the prior counted once for every example, the error stays.",
)
