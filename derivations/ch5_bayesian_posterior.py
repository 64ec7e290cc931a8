"""The posterior of Bayesian linear regression, by completing the square."""

from sympy import Identity, MatrixSymbol, Rational, exp, symbols

from stepcheck import Derivation, dot, inv, norm, normal, prob

N, p = symbols("N p", integer=True, positive=True)
sigma, sigma_0 = symbols("sigma sigma_0", positive=True)
X, y, w = MatrixSymbol("X", N, p), MatrixSymbol("y", N, 1), MatrixSymbol("w", p, 1)
I, half = Identity(p), Rational(1, 2)

d = Derivation("The Bayesian posterior")
d.text("The MAP estimate is one point. The whole posterior also says how far the weights may be from it.")
d.assume(X, y, w, sigma, sigma_0)
likelihood = d.define(prob(y, given=w), normal(y, X * w, sigma**2 * Identity(N)), "the likelihood")
prior = d.define(prob(w), normal(w, 0, sigma_0**2 * I), "the prior")

d.section("Completing the square")
d.text("The exponents of the two densities add up to a quadratic in the weights. Two names shorten it.")
precision = d.define("Lambda", X.T * X / sigma**2 + I / sigma_0**2, "the precision")
mean = d.define("m", 1 / sigma**2 * inv(precision) * X.T * y, "the mean")
exponent = 1 / sigma**2 * norm(y - X * w) ** 2 + 1 / sigma_0**2 * norm(w) ** 2
square = dot(w - mean, precision * (w - mean))
rest = 1 / sigma**2 * dot(y, y)
d.start(exponent)
d.equals(dot(w, precision * w) - 2 / sigma**2 * dot(w, X.T * y) + rest, "multiply out")
d.equals(dot(w, precision * w) - 2 * dot(w, precision * mean) + rest, "bring in the mean")
d.equals(square - dot(mean, precision * mean) + rest, "complete the square")

d.section("The posterior")
d.text("Factors that do not depend on the weights can be dropped, since a density must integrate to one.")
d.start(prob(w, given=y))
d.proportional_to(likelihood * prior, "Bayes' rule", in_terms_of=w)
d.proportional_to(exp(-half * exponent), "drop the constants", in_terms_of=w)
d.proportional_to(exp(-half * square), "the completed square", in_terms_of=w)
d.proportional_to(normal(w, mean, inv(precision)), "a Gaussian density", in_terms_of=w)
d.text("So the posterior is Gaussian. Its mean is also its peak, which is the ridge estimate once more.")
d.start(mean)
d.equals(inv(X.T * X + sigma**2 / sigma_0**2 * I) * X.T * y, r"take $\sigma^2$ into the inverse")
