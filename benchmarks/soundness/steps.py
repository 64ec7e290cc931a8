"""True steps from a course in statistics and machine learning, by topic."""

from typing import NamedTuple

from benchmarks.soundness.notation import (
    E,
    binom,
    block,
    cos,
    cov,
    d,
    delta,
    derivative,
    det,
    diag,
    distribution,
    erf,
    exp,
    eye,
    family,
    function,
    gamma,
    hadamard,
    infinity,
    integral,
    inv,
    kron,
    lifted,
    log,
    maximum,
    minimum,
    norm,
    over,
    pi,
    plain,
    product,
    sigmoid,
    sin,
    sqrt,
    symbols,
    tanh,
    total,
    tr,
    vec,
    zeros,
)
from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions, Claim, Law


class Step(NamedTuple):
    claim: Claim
    assumptions: Assumptions
    unknown: object = None  # the symbol that a premise is solved for


N, p, n, i, j, k, a, b, c, t, x, z, mu, lam, s, q, R, Y = symbols("N p n i j k a b c t x z mu lam s q R Y")
A, B, C, S, Q, H = symbols("A B C S Q H", p, p)
X, U = symbols("X U", N, p)
(W,) = symbols("W", N, N)
u, v, w, Z = symbols("u v w Z", p)
y, r = symbols("y r", N)
xs, ys, Rs, table, points = family("x"), family("y"), family("R"), family("t"), family("m", p)
f, g = function("f"), function("g")
P, Pq = distribution("p"), distribution("q")
I, ones = eye(p), lifted(build.filled, 1)((N, 1))

# A symbol means the same in every step.
PROPERTIES = {
    **dict.fromkeys(("lam", "s", "c"), "positive"),
    **dict.fromkeys("SW", "positive_definite"),
    "q": "unit_interval",
    "Q": "orthonormal_columns",
    "H": "symmetric idempotent",
    "C": "symmetric",
}


def step(kind, left, right, premise=None, variables=(), unknown=None, laws=(), independent=()):
    claim = Claim(kind, plain(left), plain(right), plain(premise), plain(variables))
    names = {name for part in claim.parts for name in part.free} | {
        law.covariance.data for law in laws if law.covariance
    }
    assumptions = Assumptions(
        {name: frozenset(text.split()) for name, text in PROPERTIES.items() if name in names},
        laws={law.symbol.data: law for law in laws},
        independent=frozenset(map(frozenset, independent)),
    )
    return Step(claim, assumptions, plain(unknown))


def equal(left, right, **more):
    return step("equal", left, right, **more)


def solved(unknown, premise, conclusion):
    return step("follows", *conclusion, premise=premise, unknown=unknown)


def varying(kind, variable, left, right):
    return step(kind, left, right, variables=[variable])


def each(body, index=i, last=N):
    return total(index, body, 1, last)


def line(body):
    return integral(x, body, -infinity, infinity)


def normal(value, mean, variance):
    return exp(-((value - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def var(value, given=()):
    return cov(value, value, given)


def law(symbol, mean=None, covariance=None, **more):
    return Law(*plain([symbol, mean, covariance]), **more)


gram, loss, mean = X.T * X, norm(y - X * w) ** 2, each(xs(i)) / N
ridge, hat = loss + lam * w.T * w, X * inv(gram) * X.T
score = w.T * points(i)
logistic = each(ys(i) * log(sigmoid(score)) + (1 - ys(i)) * log(1 - sigmoid(score)))
softmax = exp(u[j]) / each(exp(u[k]), k, p)
PAIR = {"laws": [law(R), law(Y)]}
APART = {**PAIR, "independent": ["RY"]}
IID = {"laws": [law(Rs(i), mu, s, independent_members=True, identical_members=True)]}
VECTOR = {"laws": [law(Z, u, S)]}

STEPS = {
    "matrix": [
        equal(loss, y.T * y - 2 * w.T * X.T * y + w.T * gram * w),
        equal((u + v).T * A * (u + v), u.T * A * u + u.T * (A + A.T) * v + v.T * A * v),
        equal((u - v).T * inv(S) * (u - v), u.T * inv(S) * u - 2 * v.T * inv(S) * u + v.T * inv(S) * v),
        equal(w.T * S * w - 2 * u.T * w, (w - inv(S) * u).T * S * (w - inv(S) * u) - u.T * inv(S) * u),
        equal((A * B * C).T, C * B.T * A.T),
        equal(inv(A * B), inv(B) * inv(A)),
        equal(hat * hat, hat),
        equal(tr(hat), p),
        equal(inv(gram + lam * I) * X.T, X.T * inv(X * X.T + lam * eye(N))),
        equal(inv(S + X.T * W * X), inv(S) - inv(S) * X.T * inv(inv(W) + X * inv(S) * X.T) * X * inv(S)),
        equal(inv(A + u * v.T), inv(A) - inv(A) * u * v.T * inv(A) / (1 + v.T * inv(A) * u)),
        equal(inv(A) - inv(B), inv(A) * (B - A) * inv(B)),
        equal(tr(A * X.T * U), tr(U * A * X.T)),
        equal(u.T * A * v, tr(A * v * u.T)),
        equal(norm(X - U) ** 2, tr(gram) - 2 * tr(X.T * U) + tr(U.T * U)),
        equal(det(a * A * B), a**p * det(A) * det(B.T)),
        equal(det(A + u * v.T), det(A) * (1 + v.T * inv(A) * u)),
        equal(log(det(lam * inv(S))), p * log(lam) - log(det(S))),
        equal(det(I + X.T * U), det(eye(N) + U * X.T)),
        equal(det(block([[A, u], [v.T, a]])), det(A) * (a - v.T * inv(A) * u)),
        equal(block([[A, u]]) * block([[v], [a]]), A * v + a * u),
        equal(norm(Q * u) ** 2 + tr(Q.T * A * Q), u.T * u + tr(A)),
        equal(inv(Q * S * Q.T), Q * inv(S) * Q.T),
        equal((I - H).T * (I - H) * u, u - H * u),
        equal(sqrt(S) * inv(S) * sqrt(S) * u, u),
        equal(diag(u) * v + diag(A), hadamard(v, u) + diag(A.T)),
        equal(vec(X * A * B), kron(B.T, X) * vec(A)),
        equal(tr(kron(A, W)), tr(A) * tr(W)),
        equal((eye(N) - ones * ones.T / N) * ones, zeros(N)),
    ],
    "matrix calculus": [
        equal(d(ridge, w), 2 * gram * w - 2 * X.T * y + 2 * lam * w),
        equal(d(d(ridge, w), w), 2 * (gram + lam * I)),
        equal(d(u.T * A * u, u), (A + A.T) * u),
        equal(d(u.T * A * v, A), u * v.T),
        equal(d(u.T * S * v, S), u * v.T),
        equal(d(log(det(S)) + tr(inv(S) * C), S), inv(S) - inv(S) * C * inv(S)),
        equal(d(det(A), A), det(A) * inv(A).T),
        equal(d(tr(X * A * X.T), X), X * (A + A.T)),
        equal(d(inv(A + t * B), t), -inv(A + t * B) * B * inv(A + t * B)),
        equal(d(norm(u - v), u), (u - v) / norm(u - v)),
        equal(
            d(tanh(A * u), u), diag(lifted(build.filled, 1)((p, 1)) - hadamard(tanh(A * u), tanh(A * u))) * A
        ),
        equal(d(logistic, w), each((ys(i) - sigmoid(score)) * points(i))),
        equal(d(softmax, u)[i], softmax * (delta(i, j) - exp(u[i]) / each(exp(u[k]), k, p))),
    ],
    "scalar": [
        equal((a + b) ** 3, a**3 + 3 * a**2 * b + 3 * a * b**2 + b**3),
        equal(1 / (1 / s + 1 / c), s * c / (s + c)),
        equal((a**2 - b**2) / (a - b), a + b),
        equal(sqrt(a**2 - 2 * a * b + b**2), abs(a - b)),
        equal(sqrt(s * a**2) / s, abs(a) / sqrt(s)),
        equal(log(s * c**a / lam), log(s) + a * log(c) - log(lam)),
        equal(log(a**2 * b**2), 2 * log(abs(a * b))),
        equal((s**a) ** b * c**a, exp(a * (b * log(s) + log(c)))),
        equal((a**2) ** 1.5, abs(a) ** 3),
        equal(1 - sigmoid(a), exp(-a) / (1 + exp(-a))),
        equal(tanh(a), 2 * sigmoid(2 * a) - 1),
        equal(q**a * (1 - q) ** (1 - a), (1 - q) * exp(a * log(q / (1 - q)))),
        equal(sin(a + b), sin(a) * cos(b) + cos(a) * sin(b)),
        equal(cos(2 * a), 1 - 2 * sin(a) ** 2),
        equal(gamma(s + 2) / gamma(s), s * (s + 1)),
        equal(maximum(a, b) + minimum(a, b), a + b),
        equal(log(normal(x, mu, s)), -log(2 * pi * s) / 2 - (x - mu) ** 2 / (2 * s)),
    ],
    "calculus": [
        equal(d(s**s, s), s**s * (log(s) + 1)),
        equal(d(sigmoid(a * x), x), a * sigmoid(a * x) * (1 - sigmoid(a * x))),
        equal(d(d(-q * log(q) - (1 - q) * log(1 - q), q), q), -1 / (q * (1 - q))),
        equal(d(sqrt(1 + x**2), x), x / sqrt(1 + x**2)),
        equal(d(f(x) / g(x), x), (d(f(x), x) * g(x) - f(x) * d(g(x), x)) / g(x) ** 2),
        equal(d(f(a * x**2), x), 2 * a * x * derivative(t, f(t), a * x**2)),
        equal(d(erf(a * x), x), 2 * a * exp(-(a**2) * x**2) / sqrt(pi)),
        equal(integral(x, a * x**2 + b, 0, t), a * t**3 / 3 + b * t),
        equal(integral(x, x * lam * exp(-lam * x), 0, infinity), 1 / lam),
        equal(integral(x, x**s * exp(-lam * x), 0, infinity), gamma(s + 1) / lam ** (s + 1)),
        equal(line(x**2 * normal(x, mu, s)), mu**2 + s),
        equal(line(exp(-s * x**2 + b * x)), sqrt(pi / s) * exp(b**2 / (4 * s))),
        equal(integral(x, a * f(x) + g(x), 0, c), a * integral(x, f(x), 0, c) + integral(t, g(t), 0, c)),
    ],
    "sums": [
        equal(each((y[i] - X[i] * w) ** 2), loss),
        equal(each(X[i].T * X[i]), gram),
        equal(tr(A * B), each(each(A[i, j] * B[j, i], j, p), i, p)),
        equal(each((xs(i) - mean) ** 2), each(xs(i) ** 2) - N * mean**2),
        equal(each(xs(i)) * each(ys(i)), each(each(xs(i) * ys(j), j))),
        equal(each(each((xs(i) - xs(j)) ** 2, j)), 2 * N * each(xs(i) ** 2) - 2 * each(xs(i)) ** 2),
        equal(each(xs(i), last=N + 1), each(xs(i)) + xs(N + 1)),
        equal(each(xs(i + 1) - xs(i)), xs(N + 1) - xs(1)),
        equal(total(i, xs(i + 1), 0, N - 1), each(xs(j), j)),
        equal(each(each(table(i, j), j, i)), each(total(i, table(i, j), j, N), j)),
        equal(each(delta(i, j) * xs(i)), xs(j)),
        equal(each(2 * i - 1), N**2),
        equal(total(k, q**k, 0, n), (1 - q ** (n + 1)) / (1 - q)),
        equal(total(k, binom(n, k) * a**k * b ** (n - k), 0, n), (a + b) ** n),
        equal(total(k, lam**k / gamma(k + 1), 0, infinity), exp(lam)),
        equal(total(k, k * q**k, 1, infinity), q / (1 - q) ** 2),
        equal(log(each(exp(xs(i)))), a + log(each(exp(xs(i) - a)))),
        equal(product(i, lam * exp(-lam * xs(i)), 1, N), lam**N * exp(-lam * each(xs(i)))),
        equal(
            log(product(i, normal(xs(i), mu, s), 1, N)),
            -N * log(2 * pi * s) / 2 - each((xs(i) - mu) ** 2) / (2 * s),
        ),
    ],
    "probability": [
        equal(P(z, given=[x]), P(x, given=[z]) * P(z) / over(z, P(x, z))),
        equal(P(x, z, t), P(x) * P(z, given=[x]) * P(t, given=[x, z])),
        equal(over(z, P(x, given=[z, t]) * P(z, given=[t])), P(x, given=[t])),
        equal(
            log(P(x)), over(z, Pq(z) * log(P(x, z) / Pq(z))) + over(z, Pq(z) * log(Pq(z) / P(z, given=[x])))
        ),
        equal(over(x, over(z, P(x, z) * log(P(x)))), over(x, P(x) * log(P(x)))),
        equal(var(a * R + b), a**2 * (E(R**2) - E(R) ** 2), **PAIR),
        equal(var(R - Y), var(R) + var(Y) - 2 * cov(R, Y), **PAIR),
        equal(E((R - a) ** 2), var(R) + (E(R) - a) ** 2, **PAIR),
        equal(var(R), E(var(R, [Y])) + var(E(R, [Y])), **PAIR),
        equal(E(Y * E(R, [Y])), E(R * Y), **PAIR),
        equal(var(R * Y), E(R**2) * E(Y**2) - E(R) ** 2 * E(Y) ** 2, **APART),
        equal(E((each(Rs(i)) / N) ** 2), mu**2 + s / N, **IID),
        equal(E(Z.T * A * Z), tr(A * S) + u.T * A * u, **VECTOR),
        equal(var(X * Z + y), X * S * X.T, **VECTOR),
        equal(E(R**4), mu**4 + 6 * mu**2 * s + 3 * s**2, laws=[law(R, mu, s, normal=True)]),
        varying("proportional", z, P(z, given=[x]), P(x, given=[z]) * P(z)),
        varying(
            "proportional",
            mu,
            normal(x, mu, s) * normal(mu, 0, c),
            normal(mu, c * x / (s + c), s * c / (s + c)),
        ),
        varying("offset", w, -loss / (2 * s), (w.T * X.T * y - w.T * gram * w / 2) / s),
    ],
    "equations": [
        solved(w, (d(loss, w), zeros(p)), (gram * w, X.T * y)),
        solved(w, (gram * w + lam * w, X.T * y), (w, inv(gram + lam * I) * X.T * y)),
        solved(w, (X.T * W * (y - X * w), zeros(p)), (w, inv(X.T * W * X) * X.T * W * y)),
        solved(u, (Q * u + v, w), (u, Q.T * (w - v))),
        solved(A, (A * S, B + C), (A, (B + C) * inv(S))),
        solved(mu, (each((xs(i) - mu) / s), 0), (mu, mean)),
        solved(t, (N / t, each(xs(i) ** 2) / t**2), (t, each(xs(i) ** 2) / N)),
        solved(t, (c / t - s / (1 - t), 0), (t, c / (c + s))),
        solved(z, (1 + exp(-z), 1 / q), (z, log(q / (1 - q)))),
        solved(x, (s * x + b, a), (x**2, (a - b) ** 2 / s**2)),
        solved(x, (x**2, s), (abs(x), sqrt(s))),
    ],
    "optimisers": [
        varying("minimiser", w, ridge, inv(gram + lam * I) * X.T * y),
        varying("minimiser", w, w.T * S * w / 2 - u.T * w, inv(S) * u),
        varying("minimiser", mu, each((xs(i) - mu) ** 2), mean),
        varying("minimiser", s, N * log(s) + c / s, c / N),
        varying("minimiser", x, exp(x) - c * x, log(c)),
        varying("same_minimiser", w, loss / (2 * s) + w.T * w / (2 * c), loss + s / c * w.T * w),
        varying("same_minimiser", mu, -product(i, normal(xs(i), mu, s), 1, N), each((xs(i) - mu) ** 2)),
        varying("same_minimiser", x, log(c + (x - a) ** 2), s * (x - a) ** 2 + b),
    ],
    "inequalities": [
        step("at_most", 2 * a * b, a**2 + b**2),
        step("at_most", 2 * sqrt(s * c), s + c),
        step("at_most", log(s), s - 1),
        step("below", a, exp(a)),
        step("at_most", abs(a + b), abs(a) + abs(b)),
        step("at_most", (u.T * v) ** 2, norm(u) ** 2 * norm(v) ** 2),
        step("at_most", each(xs(i)) ** 2, N * each(xs(i) ** 2)),
        step("at_most", 0, w.T * (gram + lam * S) * w),
        step("below", 0, lam + loss),
        step("at_most", E(R) ** 2, E(R**2), **PAIR),
        step("at_most", exp(E(R)), E(exp(R)), **PAIR),
        step("at_most", 0, over(z, Pq(z) * log(Pq(z) / P(z)))),
    ],
}
