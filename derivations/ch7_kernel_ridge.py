"""The kernel form of ridge regression."""

from sympy import Identity, MatrixSymbol, Sum, Symbol, symbols

from stepcheck import Derivation, dot, entry, hold, inv, row

N, p, i, j = symbols("N p i j", integer=True, positive=True)
lam = Symbol("lambda", positive=True)
X, y, z = MatrixSymbol("X", N, p), MatrixSymbol("y", N, 1), MatrixSymbol("z", p, 1)
by_features, by_examples = X.T * X + lam * Identity(p), X * X.T + lam * Identity(N)

d = Derivation("The kernel form of ridge")
d.text("""
    The ridge estimate inverts a matrix with a row for each feature. With many features and few examples,
    a matrix with a row for each example is cheaper, and it gives the same answer.""")
d.assume(X, y, lam)
w_hat = d.define("what", inv(by_features) * X.T * y, "the ridge estimate")

d.section("Pushing the data through the inverse")
d.start(hold(by_features) * X.T)
d.equals(X.T * X * X.T + lam * X.T, "multiply out")
d.equals(X.T * hold(by_examples), "factor on the other side")
d.text("The penalty makes both brackets invertible. Multiply by one inverse on each side.")
d.start(X.T * inv(by_examples))
d.equals(inv(by_features) * X.T, "the push-through identity")

d.section("Only inner products remain")
K = d.define("K", X * X.T, "the kernel matrix")
alpha = d.define("alpha", inv(K + lam * Identity(N)) * y, "one coefficient an example")
d.text("The estimate is a combination of the examples themselves.")
d.start(w_hat)
w_dual = d.equals(X.T * alpha, "push through")
d.equals(Sum(entry(alpha, i) * row(X, i).T, (i, 1, N)), "column by column")
d.text("Training needs only the inner products between examples, and so does the prediction at a new point.")
d.start(entry(K, i, j))
d.equals(dot(row(X, i).T, row(X, j).T), "row times column")
d.start(dot(w_hat, z))
prediction = d.equals(Sum(entry(alpha, i) * dot(row(X, i).T, z), (i, 1, N)), "put in the combination")
d.text("Any kernel can take the place of these inner products. That is kernel ridge regression.")
