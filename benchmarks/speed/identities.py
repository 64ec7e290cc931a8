"""Textbook identities and slips, each written once over a toolkit `k` that every contender supplies.

A, B, C are n by n, and S is symmetric; X is m by n and Z is n by m; u, v, w have n entries and y has m;
a, b are positive. The labels are model-labelled, and a test confirms each on numbers.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from sympy import exp, log, pi, sqrt


class Identity(NamedTuple):
    name: str
    holds: bool
    sides: Callable[[Any], tuple[Any, Any]]


def loss(k: Any) -> Any:
    return k.square(k.y - k.X * k.w)


def ridge(k: Any) -> Any:
    return k.X.T * k.X + k.a * k.I


def sigmoid(t: Any) -> Any:
    return 1 / (1 + exp(-t))


_TRUE: dict[str, Callable[[Any], tuple[Any, Any]]] = {
    "transpose of a product": lambda k: ((k.A * k.B * k.C).T, k.C.T * k.B.T * k.A.T),
    "square of a sum": lambda k: ((k.A + k.B) * (k.A + k.B), k.A * k.A + k.A * k.B + k.B * k.A + k.B * k.B),
    "inner product commutes": lambda k: (k.dot(k.u, k.v), k.dot(k.v, k.u)),
    "bilinear form": lambda k: (k.dot(k.u, k.A * k.v), k.dot(k.v, k.A.T * k.u)),
    "expand the loss": lambda k: (
        loss(k),
        k.square(k.y) - 2 * k.dot(k.w, k.X.T * k.y) + k.square(k.X * k.w),
    ),
    "expand ridge": lambda k: (
        loss(k) + k.a * k.square(k.w),
        k.dot(k.w, ridge(k) * k.w) - 2 * k.dot(k.y, k.X * k.w) + k.square(k.y),
    ),
    "shifted quadratic": lambda k: (
        k.dot(k.u - k.v, k.S * (k.u - k.v)),
        k.dot(k.u, k.S * k.u) - 2 * k.dot(k.u, k.S * k.v) + k.dot(k.v, k.S * k.v),
    ),
    "parallelogram": lambda k: (
        k.square(k.u + k.v) + k.square(k.u - k.v),
        2 * k.square(k.u) + 2 * k.square(k.v),
    ),
    "complete the square": lambda k: (
        k.dot(k.w - k.inv(k.S) * k.v, k.S * (k.w - k.inv(k.S) * k.v)),
        k.dot(k.w, k.S * k.w) - 2 * k.dot(k.w, k.v) + k.dot(k.v, k.inv(k.S) * k.v),
    ),
    "sum of squares": lambda k: (k.sum(lambda i: (k.entry(k.y, i) - k.entry(k.X * k.w, i)) ** 2), loss(k)),
    "sum of products": lambda k: (
        k.sum(lambda i: k.entry(k.y, i) * k.entry(k.X * k.w, i)),
        k.dot(k.y, k.X * k.w),
    ),
    "trace cycles": lambda k: (k.tr(k.A * k.B * k.C), k.tr(k.C * k.A * k.B)),
    "trace of rectangles": lambda k: (k.tr(k.X * k.Z), k.tr(k.Z * k.X)),
    "trace is linear": lambda k: (k.tr(k.a * k.A + k.B), k.a * k.tr(k.A) + k.tr(k.B)),
    "trace trick": lambda k: (k.dot(k.u, k.A * k.u), k.tr(k.A * k.u * k.u.T)),
    "trace of a similar matrix": lambda k: (k.tr(k.inv(k.B) * k.A * k.B), k.tr(k.A)),
    "inverse of a product": lambda k: (k.inv(k.A * k.B), k.inv(k.B) * k.inv(k.A)),
    "inverse of a transpose": lambda k: (k.inv(k.A.T), k.inv(k.A).T),
    "difference of inverses": lambda k: (k.inv(k.A) - k.inv(k.B), k.inv(k.A) * (k.B - k.A) * k.inv(k.B)),
    "normal equations": lambda k: (k.X.T * k.X * k.inv(k.X.T * k.X) * k.X.T * k.y, k.X.T * k.y),
    "push through": lambda k: (k.inv(k.I + k.A * k.B) * k.A, k.A * k.inv(k.I + k.B * k.A)),
    "shrinkage": lambda k: (k.inv(ridge(k)) * k.X.T * k.X, k.I - k.a * k.inv(ridge(k))),
    "Sherman-Morrison": lambda k: (k.inv(k.I + k.u * k.v.T), k.I - k.u * k.v.T / (1 + k.dot(k.v, k.u))),
    "Woodbury": lambda k: (
        k.inv(k.A + k.B),
        k.inv(k.A) - k.inv(k.A) * k.inv(k.inv(k.B) + k.inv(k.A)) * k.inv(k.A),
    ),
    "determinant of a product": lambda k: (k.det(k.A * k.B), k.det(k.A) * k.det(k.B)),
    "determinant of an inverse": lambda k: (k.det(k.inv(k.A)), 1 / k.det(k.A)),
    "determinant of a multiple": lambda k: (k.det(k.a * k.A), k.a**k.n * k.det(k.A)),
    "determinant lemma": lambda k: (k.det(k.I + k.u * k.v.T), 1 + k.dot(k.v, k.u)),
    "Kronecker mixed product": lambda k: (k.kron(k.A, k.B) * k.kron(k.C, k.S), k.kron(k.A * k.C, k.B * k.S)),
    "trace of a Kronecker product": lambda k: (k.tr(k.kron(k.A, k.B)), k.tr(k.A) * k.tr(k.B)),
    "Hadamard distributes": lambda k: (
        k.hadamard(k.A, k.B + k.C),
        k.hadamard(k.A, k.B) + k.hadamard(k.C, k.A),
    ),
    "gradient of a linear form": lambda k: (k.grad(k.dot(k.v, k.w), k.w), k.v),
    "gradient of a quadratic form": lambda k: (k.grad(k.dot(k.w, k.A * k.w), k.w), (k.A + k.A.T) * k.w),
    "gradient of the loss": lambda k: (k.grad(loss(k), k.w), 2 * k.X.T * (k.X * k.w - k.y)),
    "gradient of ridge": lambda k: (
        k.grad(loss(k) + k.a * k.square(k.w), k.w),
        2 * ridge(k) * k.w - 2 * k.X.T * k.y,
    ),
    "gradient of a trace": lambda k: (k.grad(k.tr(k.A * k.B * k.C), k.B), k.A.T * k.C.T),
    "gradient of a Frobenius norm": lambda k: (k.grad(k.tr(k.A.T * k.A), k.A), 2 * k.A),
    "gradient of a determinant": lambda k: (k.grad(k.det(k.A), k.A), k.det(k.A) * k.inv(k.A).T),
    "gradient through an inverse": lambda k: (
        k.grad(k.tr(k.inv(k.A) * k.B), k.A),
        -(k.inv(k.A) * k.B * k.inv(k.A)).T,
    ),
    "sigmoid reflects": lambda k: (sigmoid(-k.a), 1 - sigmoid(k.a)),
    "slope of the sigmoid": lambda k: (k.grad(sigmoid(k.a), k.a), sigmoid(k.a) * (1 - sigmoid(k.a))),
    "log of a Gaussian": lambda k: (
        log(exp(-(k.a**2) / (2 * k.b)) / sqrt(2 * pi * k.b)),
        -(k.a**2) / (2 * k.b) - log(2 * pi * k.b) / 2,
    ),
}
_FALSE: dict[str, Callable[[Any], tuple[Any, Any]]] = {
    "transpose keeps the order": lambda k: ((k.A * k.B).T, k.A.T * k.B.T),
    "binomial of matrices": lambda k: ((k.A + k.B) * (k.A + k.B), k.A * k.A + 2 * k.A * k.B + k.B * k.B),
    "lost cross term": lambda k: (loss(k), k.square(k.y) - k.dot(k.w, k.X.T * k.y) + k.square(k.X * k.w)),
    "trace swaps": lambda k: (k.tr(k.A * k.B * k.C), k.tr(k.B * k.A * k.C)),
    "inverse of a sum": lambda k: (k.inv(k.A + k.B), k.inv(k.A) + k.inv(k.B)),
    "determinant is linear": lambda k: (k.det(k.a * k.A), k.a * k.det(k.A)),
    "gradient assumes symmetry": lambda k: (k.grad(k.dot(k.w, k.A * k.w), k.w), 2 * k.A * k.w),
    "gradient with the wrong sign": lambda k: (k.grad(loss(k), k.w), 2 * k.X.T * (k.y - k.X * k.w)),
}
IDENTITIES = [
    Identity(name, holds, sides)
    for table, holds in ((_TRUE, True), (_FALSE, False))
    for name, sides in table.items()
]
# Run untimed first, so that no contender pays for an import in a timed identity.
WARM_UP = [
    Identity("warm", True, lambda k: (k.grad(k.tr(k.inv(k.C) * k.C.T), k.C) * k.det(k.C), k.C)),
    Identity(
        "warm",
        True,
        lambda k: (k.square(k.C * k.v) + log(k.b * k.b), k.dot(k.C * k.v, k.C * k.v) + 2 * log(k.b)),
    ),
]
