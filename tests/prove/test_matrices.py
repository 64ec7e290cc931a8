"""Each row is a left side, a right side that equals it, a near miss that does not, and any assumptions."""

from fractions import Fraction

import pytest

from .notation import (
    A,
    B,
    C,
    R,
    S,
    U,
    V,
    X,
    a,
    absolute,
    assume,
    b,
    block,
    c,
    d,
    delta,
    det,
    diag,
    exp,
    eye,
    f,
    family,
    filled,
    h,
    had,
    half,
    i,
    j,
    k,
    kron,
    log,
    m,
    n,
    norm,
    p,
    product,
    q,
    s,
    separates,
    sigmoid,
    sqrt,
    stack,
    symbols,
    t,
    tanh,
    total,
    tr,
    u,
    v,
    vec,
    w,
    y,
    z,
)

I, Ip, ones = eye(n), eye(p), filled(1, n)
row, sigma = family("x", p), family("S", p, p)
data = stack(i, row(i).T, n)
hat, ridge = X * (X.T * X).I * X.T, (X.T * X + a * Ip).I
centring = I - ones * ones.T / n
definite, positive = assume(positive_definite="A B S R"), assume(positive="a b")
softmax = exp(z) / (ones.T * exp(z))
schur = R - U.T * A.I * X
fitted = sigmoid(row(i).T * w)
logistic = total(i, q(i) * log(fitted) + (1 - q(i)) * log(1 - fitted), n)
weights = diag(stack(i, fitted * (1 - fitted), n))
hidden = tanh(X * w + u)
(W,), (M,) = symbols("W", m, p), symbols("M", n, m)
scores = exp(W[k] * row(i)) / total(j, exp(W[j] * row(i)), m)
K, L = symbols("K L", 2, 2)

ALGEBRA = {
    "square": (
        norm(y - X * w) ** 2,
        y.T * y - 2 * w.T * X.T * y + w.T * X.T * X * w,
        y.T * y - w.T * X.T * X * w,
    ),
    "order": ((A + B) ** 2, A * A + A * B + B * A + B * B, A * A + 2 * A * B + B * B),
    "symmetric": (u.T * S * v, v.T * S * u, v.T * S * v, assume(symmetric="S")),
    "rows": (total(i, (row(i).T * w - y[i]) ** 2, n), norm(data * w - y) ** 2, norm(data * w + y) ** 2),
    "centring": (centring * centring, centring, I),
    "trace": (tr(A * B * C), tr(C * A * B), tr(B * A * C)),
    "hadamard": (u.T * had(A, B) * v, tr(diag(u) * A * diag(v) * B.T), tr(diag(u) * A * diag(v) * B)),
    "entry": ((A * B)[i, j], total(k, A[i, k] * B[k, j], n), total(k, A[i, k] * B[j, k], n)),
    "delta": (total(k, delta(k, j) * u[k], n), u[j], u[1]),
    "triangle": (
        total(i, total(j, A[i, j], i), n),
        total(j, total(i, A[i, j], n, j), n),
        total(j, total(i, A[i, j], j), n),
    ),
    "pairs": (
        total(i, u[i], n) ** 2,
        u.T * u + 2 * total(i, total(j, u[i] * u[j], i - 1), n),
        u.T * u + 2 * total(i, total(j, u[i] * u[j], i), n),
    ),
    "vec": (vec(A * X * R), kron(R.T, A) * vec(X), kron(R, A) * vec(X)),
    "kronecker": (kron(A, R) * kron(A, R).I, kron(I, Ip), kron(A, Ip)),
    "kronecker identity": (kron(I, Ip), eye(n * p), 2 * eye(n * p)),
    "blocks": (
        block([[ones, u]]).T * block([[ones, u]]),
        block([[n, ones.T * u], [u.T * ones, u.T * u]]),
        block([[1, ones.T * u], [u.T * ones, u.T * u]]),
    ),
    "known size": (det(K), K[1, 1] * K[2, 2] - K[1, 2] * K[2, 1], K[1, 1] * K[2, 2]),
    "cayley-hamilton": (K * K, tr(K) * K - det(K) * eye(2), tr(K) * K),
    "orthonormal": (norm(U * w), norm(w), norm(U.T * u), assume(orthonormal_columns="U")),
    "not a projection": (U.T * U * U.T * u, U.T * u, 2 * U.T * u, assume(orthonormal_columns="U")),
    "idempotent": ((I - A) ** 3, I - A, I - A.T, assume(idempotent="A")),
    "diagonal": (A * B, B * A, B * B, assume(diagonal="A B")),
    "eigenvector": (A * A * u, a**2 * u, a * u, assume(equations=[(A * u, a * u)])),
    "symbolic power": ((I - A) * total(k, A**k, m, 0), I - A ** (m + 1), I - A**m),
    "similar power": ((A * B * A.I) ** m, A * B**m * A.I, B**m, assume(integer="m", positive="m")),
    "root": (sqrt(S) * sqrt(S), S, S * S, definite),
    "inverse root": (S ** Fraction(-1, 2) * S * S ** Fraction(-1, 2), I, S, definite),
}

INVERSES = {
    "product": (((A * B).T).I, A.I.T * B.I.T, B.I.T * A.I.T),
    "scalar": ((a * A).I, A.I / a, a * A.I),
    "hat": (hat * hat, hat, I),
    "degrees of freedom": (tr(I - hat), n - p, n),
    "push-through": (ridge * X.T, X.T * (X * X.T + a * I).I, X.T * (X * X.T + I).I),
    "push-through in a trace": (tr(X * ridge * X.T), tr(X * X.T * (X * X.T + a * I).I), tr(ridge), positive),
    "woodbury": (
        (A + X * R * U.T).I,
        A.I - A.I * X * (R.I + U.T * A.I * X).I * U.T * A.I,
        A.I - A.I * X * (R + U.T * A.I * X).I * U.T * A.I,
    ),
    "sherman-morrison": (
        y.T * (A + u * v.T).I * z,
        y.T * (A.I - A.I * u * v.T * A.I / (1 + v.T * A.I * u)) * z,
        y.T * (A.I - A.I * u * v.T * A.I / (1 + u.T * A.I * v)) * z,
    ),
    "precisions": ((A.I + B.I).I, A * (A + B).I * B, A * B * (A + B).I, definite),
    "kalman": (
        R * X.T * (X * R * X.T + S).I,
        (R.I + X.T * S.I * X).I * X.T * S.I,
        (R.I + X.T * S.I * X).I * X.T,
        definite,
    ),
    "resolvent": (
        (A + a * I).I - (A + b * I).I,
        (b - a) * (A + a * I).I * (A + b * I).I,
        (A + a * I).I * (A + b * I).I,
    ),
    "resolvent in a scalar": (
        tr((A + a * I).I - (A + b * I).I),
        (b - a) * tr((A + a * I).I * (A + b * I).I),
        (a - b) * tr((A + a * I).I * (A + b * I).I),
    ),
    "eigenvalues": (
        tr((A * diag(u) * A.T + a * I).I),
        total(i, 1 / (u[i] + a), n),
        total(i, 1 / u[i], n),
        assume(orthonormal_columns="A"),
    ),
    "singular values": (
        (V * R * U.T * U * R * V.T + a * Ip).I * V * R,
        V * (R * R + a * Ip).I * R,
        V * (R + a * Ip).I * R,
        assume(orthonormal_columns="U V", diagonal="R", positive="a"),
    ),
    "family": (total(k, sigma(k) * sigma(k).I, m), m * Ip, Ip),
    "block": (
        block([[A, X], [filled(0, p, n), R]]).I,
        block([[A.I, -A.I * X * R.I], [filled(0, p, n), R.I]]),
        block([[A.I, A.I * X * R.I], [filled(0, p, n), R.I]]),
    ),
    "schur": (
        block([[A, X], [U.T, R]]).I,
        block([[A.I + A.I * X * schur.I * U.T * A.I, -A.I * X * schur.I], [-schur.I * U.T * A.I, schur.I]]),
        block([[A.I, -A.I * X * schur.I], [-schur.I * U.T * A.I, schur.I]]),
    ),
    "numbers": (block([[2, 1], [1, 1]]).I, block([[1, -1], [-1, 2]]), block([[1, 1], [1, 2]])),
}

DETERMINANTS = {
    "product": (det(A * B.T * C.I), det(A) * det(B) / det(C), det(A) * det(B) * det(C)),
    "not square": (det(X.T * X), det(X.T * X), det(X * X.T)),
    "scalar": (det(a * A), a**n * det(A), a * det(A)),
    "cholesky": (
        log(det(A * A.T)),
        2 * total(i, log(A[i, i]), n),
        total(i, log(A[i, i]), n),
        assume(lower_triangular="A", positive="A"),
    ),
    "similar": (det(B * A * B.I - a * I), det(A - a * I), det(A)),
    "lemma": (det(A + u * v.T), det(A) * (1 + v.T * A.I * u), det(A) * (1 + u.T * A.I * v)),
    "sylvester": (
        log(det(a**2 * I + X * X.T)),
        n * log(a**2) + log(det(Ip + X.T * X / a**2)),
        p * log(a**2) + log(det(Ip + X.T * X / a**2)),
    ),
    "schur": (det(block([[A, X], [U.T, R]])), det(A) * det(schur), det(A) * det(R)),
    "orthogonal": (det(A * diag(u) * A.T), product(i, u[i], n), det(A), assume(orthonormal_columns="A")),
    "gaussian": (
        sqrt(det(a * S)),
        a ** (n / 2) * sqrt(det(S)),
        sqrt(a * det(S)),
        assume(positive="a", positive_definite="S"),
    ),
}

DERIVATIVES = {
    "least squares": (d(norm(y - X * w) ** 2, w), 2 * X.T * (X * w - y), X.T * (X * w - y)),
    "quadratic": (d(u.T * A * u, u), (A + A.T) * u, 2 * A * u),
    "trace": (d(tr(A * C * B), C), A.T * B.T, B * A),
    "log-determinant": (d(log(det(A)), A), A.I.T, A.I),
    "covariance": (d(log(det(S)) + tr(S.I * B), S), S.I - S.I * B * S.I, S.I + S.I * B * S.I, definite),
    "inverse": (d((A + t * B).I, t), -(A + t * B).I * B * (A + t * B).I, -B * (A + t * B).I ** 2),
    "unit vector": (
        d(u / norm(u), u),
        I / norm(u) - u * u.T / norm(u) ** 3,
        I / norm(u) - u * u.T / norm(u) ** 2,
    ),
    "distance": (d(norm(u - v), u), (u - v) / norm(u - v), (v - u) / norm(u - v)),
    "logistic": (
        d(logistic, w),
        total(i, (q(i) - fitted) * row(i), n),
        total(i, (q(i) + fitted) * row(i), n),
    ),
    "logistic hessian": (d(d(logistic, w), w), -data.T * weights * data, data.T * weights * data),
    "softmax": (d(softmax, z), diag(softmax) - softmax * softmax.T, diag(softmax)),
    "cross-entropy": (
        d(-y.T * log(softmax), z),
        softmax - y,
        y - softmax,
        assume(equations=[(ones.T * y, 1)]),
    ),
    "rows of a softmax": (total(k, total(i, q(i) * scores, n), m), total(i, q(i), n), m * total(i, q(i), n)),
    "layer": (
        d(half * norm(hidden - y) ** 2, X),
        had(hidden - y, ones - had(hidden, hidden)) * w.T,
        (hidden - y) * w.T,
    ),
    "chain rule": (d(f(X * w), w), X.T * d(f(u), u), X.T * u, assume(equations=[(u, X * w)])),
    "mixed partials": (d(d(f(a, b), a), b), d(d(f(a, b), b), a), d(d(f(a, b), a), a)),
    "absolute value": (d(absolute(c * s), s), c * c * s / absolute(c * s), c),
    "quotient": (
        d(h.T * w / (w.T * w), w),
        h / (w.T * w) - 2 * (h.T * w) * w / (w.T * w) ** 2,
        h / (w.T * w),
    ),
}


@pytest.mark.parametrize("name", ALGEBRA)
def test_algebra(name):
    separates(*ALGEBRA[name])


@pytest.mark.parametrize("name", INVERSES)
def test_inverses(name):
    separates(*INVERSES[name])


@pytest.mark.parametrize("name", DETERMINANTS)
def test_determinants(name):
    separates(*DETERMINANTS[name])


@pytest.mark.parametrize("name", DERIVATIVES)
def test_derivatives(name):
    separates(*DERIVATIVES[name])
