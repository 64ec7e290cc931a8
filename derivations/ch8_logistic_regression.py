"""The gradient and Hessian of logistic regression."""

from sympy import MatrixSymbol, Sum, Symbol, exp, log, symbols

from stepcheck import Derivation, dot, entry, grad, hessian, hold, row

N, p, i = symbols("N p i", integer=True, positive=True)
t = Symbol("t")
X, y = MatrixSymbol("X", N, p), MatrixSymbol("y", N, 1)
w, v = MatrixSymbol("w", p, 1), MatrixSymbol("v", p, 1)
x_i, y_i, examples = row(X, i).T, entry(y, i), (i, 1, N)
score = dot(x_i, w)

d = Derivation("Logistic regression")
d.section("The logistic function")
d.text("To predict a class, we squash a linear score into a probability.")
g = d.define("g", 1 / (1 + hold(exp(-t))), of=t)
d.text("Its derivative can be written in terms of its value, which keeps everything below short.")
d.start(grad(g(t), t))
d.equals(hold(exp(-t)) / (1 + hold(exp(-t))) ** 2, "the chain rule")
d.equals(g(t) * (1 - g(t)), "split the fraction")

d.section("The loss")
d.text("Each label is zero or one. The loss is minus the log-likelihood of the labels, the cross-entropy.")
d.assume(X, y, w)
L = d.define("L", -Sum(y_i * log(g(score)) + (1 - y_i) * log(1 - g(score)), examples), of=w)
d.start(L(w))
loss = d.equals(Sum(hold(log(1 + exp(score))) - y_i * score, examples), "put in the logistic function")

d.section("The gradient")
d.text("As in least squares, each example pulls on the weights in proportion to its error.")
d.start(grad(L(w), w))
d.equals(Sum(exp(score) / (1 + hold(exp(score))) * x_i - y_i * x_i, examples), "the chain rule")
gradient = d.equals(Sum((g(score) - y_i) * x_i, examples), "recognise the logistic function")

d.section("The Hessian")
d.text("Examples near the decision boundary give the most curvature. The labels give none.")
weight = g(score) * (1 - g(score))
d.start(hessian(L(w), w))
curvature = d.equals(Sum(weight * x_i * x_i.T, examples), "differentiate the gradient")
d.text("""
    No direction curves downwards, so the loss is convex. There is no closed form for its minimum, but
    every stationary point is one, and Newton's method can use this Hessian to find it.""")
d.start(dot(v, hessian(L(w), w) * v))
d.equals(Sum(weight * dot(x_i, v) ** 2, examples), "take the direction inside")
d.at_least(0, "no term is negative")
