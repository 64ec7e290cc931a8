"""Every algebraic step of eight derivations from a first course in machine learning.

The symbols are those of `identities`; also R is m by m and symmetric, and `ones` has m entries.
"""

from itertools import pairwise
from typing import Any

from sympy import exp, log, pi, sqrt

from benchmarks.speed.identities import Identity, loss, ridge, sigmoid


def _score(k: Any, i: Any) -> Any:
    return k.entry(k.X * k.w, i)


def _error(k: Any, i: Any) -> Any:
    return k.entry(k.y, i) - _score(k, i)


def _hat(k: Any) -> Any:
    return k.X * k.inv(k.X.T * k.X) * k.X.T


def _solution(k: Any) -> Any:
    return k.inv(ridge(k)) * k.X.T * k.y


def _density(k: Any, i: Any) -> Any:
    return exp(-(_error(k, i) ** 2) / (2 * k.b)) / sqrt(2 * pi * k.b)


def _cross_entropy(k: Any, i: Any) -> Any:
    label, chance = k.entry(k.y, i), sigmoid(_score(k, i))
    return -label * log(chance) - (1 - label) * log(1 - chance)


def _logistic_loss(k: Any) -> Any:
    return k.sum(lambda i: log(1 + exp(_score(k, i))) - k.entry(k.y, i) * _score(k, i))


def _chances(k: Any) -> Any:
    return k.each(sigmoid, k.X * k.w)


def _centring(k: Any) -> Any:
    return k.Im - k.ones * k.ones.T / k.m


def _mean(k: Any) -> Any:
    return k.sum(lambda i: k.entry(k.y, i)) / k.m


def _innovation(k: Any) -> Any:
    return k.X * k.S * k.X.T + k.R


def _gain(k: Any) -> Any:
    return k.S * k.X.T * k.inv(_innovation(k))


def _joseph(k: Any, gain: Any) -> Any:
    return (k.I - gain * k.X) * k.S * (k.I - gain * k.X).T + gain * k.R * gain.T


# Each chain is a list of equal terms, and each neighbouring pair is a step.
_CHAINS: dict[str, list[Any]] = {
    "least squares: loss": [
        lambda k: k.sum(lambda i: _error(k, i) ** 2),
        loss,
        lambda k: k.square(k.y) - k.dot(k.y, k.X * k.w) - k.dot(k.X * k.w, k.y) + k.square(k.X * k.w),
        lambda k: k.square(k.y) - 2 * k.dot(k.w, k.X.T * k.y) + k.dot(k.w, k.X.T * k.X * k.w),
    ],
    "least squares: gradient": [
        lambda k: k.grad(k.sum(lambda i: _error(k, i) ** 2), k.w),
        lambda k: -2 * k.X.T * k.y + 2 * k.X.T * k.X * k.w,
        lambda k: 2 * k.X.T * (k.X * k.w - k.y),
    ],
    "hat matrix: projection": [lambda k: _hat(k).T * _hat(k), lambda k: _hat(k) * _hat(k), _hat],
    "hat matrix: residuals": [
        lambda k: k.square(k.y - _hat(k) * k.y),
        lambda k: k.dot(k.y, (k.Im - _hat(k)) * (k.Im - _hat(k)) * k.y),
        lambda k: k.dot(k.y, (k.Im - _hat(k)) * k.y),
    ],
    "hat matrix: degrees of freedom": [
        lambda k: k.tr(k.Im - _hat(k)),
        lambda k: k.m - k.tr(k.inv(k.X.T * k.X) * k.X.T * k.X),
        lambda k: k.m - k.n,
    ],
    "ridge: complete the square": [
        lambda k: loss(k) + k.a * k.square(k.w),
        lambda k: k.dot(k.w, ridge(k) * k.w) - 2 * k.dot(k.w, k.X.T * k.y) + k.square(k.y),
        lambda k: (
            k.dot(k.w - _solution(k), ridge(k) * (k.w - _solution(k))) + k.dot(k.y, k.y - k.X * _solution(k))
        ),
    ],
    "ridge: dual form": [_solution, lambda k: k.X.T * k.inv(k.X * k.X.T + k.a * k.Im) * k.y],
    "ridge: least value": [
        lambda k: k.square(k.y - k.X * _solution(k)) + k.a * k.square(_solution(k)),
        lambda k: k.dot(k.y, k.y - k.X * _solution(k)),
        lambda k: k.a * k.dot(k.y, k.inv(k.X * k.X.T + k.a * k.Im) * k.y),
    ],
    "Gaussian noise: log-likelihood": [
        lambda k: log(k.product(lambda i: _density(k, i))),
        lambda k: k.sum(lambda i: log(_density(k, i))),
        lambda k: k.sum(lambda i: -log(2 * pi * k.b) / 2 - _error(k, i) ** 2 / (2 * k.b)),
        lambda k: -k.m * log(2 * pi * k.b) / 2 - loss(k) / (2 * k.b),
    ],
    "Gaussian noise: variance": [
        lambda k: k.grad(-k.m * log(2 * pi * k.b) / 2 - loss(k) / (2 * k.b), k.b),
        lambda k: -k.m / (2 * k.b) + loss(k) / (2 * k.b**2),
        lambda k: (loss(k) / k.m - k.b) * k.m / (2 * k.b**2),
    ],
    "logistic regression: loss": [
        lambda k: k.sum(lambda i: _cross_entropy(k, i)),
        lambda k: k.sum(lambda i: log(1 + exp(-_score(k, i))) + (1 - k.entry(k.y, i)) * _score(k, i)),
        _logistic_loss,
    ],
    "logistic regression: gradient": [
        lambda k: k.grad(_logistic_loss(k), k.w),
        lambda k: k.X.T * _chances(k) - k.X.T * k.y,
        lambda k: k.X.T * (_chances(k) - k.y),
    ],
    "logistic regression: curvature": [
        lambda k: k.grad(k.dot(k.v, k.X.T * (_chances(k) - k.y)), k.w),
        lambda k: k.X.T * k.diag(k.hadamard(_chances(k), k.ones - _chances(k))) * k.X * k.v,
    ],
    "multivariate Gaussian: mean": [
        lambda k: k.grad(k.dot(k.u - k.v, k.inv(k.S) * (k.u - k.v)), k.v),
        lambda k: 2 * k.inv(k.S) * (k.v - k.u),
    ],
    "multivariate Gaussian: trace trick": [
        lambda k: k.dot(k.u - k.v, k.inv(k.S) * (k.u - k.v)),
        lambda k: k.tr(k.inv(k.S) * (k.u - k.v) * (k.u - k.v).T),
    ],
    "multivariate Gaussian: covariance": [
        lambda k: k.grad(k.m * log(k.det(k.A)) + k.tr(k.inv(k.A) * k.S), k.A),
        lambda k: k.m * k.inv(k.A).T - (k.inv(k.A) * k.S * k.inv(k.A)).T,
        lambda k: k.inv(k.A.T) * (k.m * k.A.T - k.S) * k.inv(k.A.T),
    ],
    "centring: variance": [
        lambda k: k.sum(lambda i: k.entry(k.y, i) ** 2) - k.m * _mean(k) ** 2,
        lambda k: k.square(k.y) - k.dot(k.ones, k.y) ** 2 / k.m,
        lambda k: k.dot(k.y, _centring(k) * k.y),
        lambda k: k.square(_centring(k) * k.y),
    ],
    "centring: scatter": [
        lambda k: (_centring(k) * k.X).T * (_centring(k) * k.X),
        lambda k: k.X.T * _centring(k) * k.X,
        lambda k: k.X.T * k.X - k.X.T * k.ones * k.ones.T * k.X / k.m,
    ],
    "Kalman filter: Joseph form": [
        lambda k: _joseph(k, k.Z),
        lambda k: k.S - k.Z * k.X * k.S - k.S * k.X.T * k.Z.T + k.Z * _innovation(k) * k.Z.T,
    ],
    "Kalman filter: best gain": [
        lambda k: k.grad(k.tr(_joseph(k, k.Z)), k.Z),
        lambda k: 2 * k.Z * _innovation(k) - 2 * k.S * k.X.T,
    ],
    "Kalman filter: update": [
        lambda k: _joseph(k, _gain(k)),
        lambda k: (k.I - _gain(k) * k.X) * k.S,
        lambda k: k.inv(k.inv(k.S) + k.X.T * k.inv(k.R) * k.X),
    ],
    "Kalman filter: information form": [
        _gain,
        lambda k: k.inv(k.inv(k.S) + k.X.T * k.inv(k.R) * k.X) * k.X.T * k.inv(k.R),
    ],
}
LECTURE_STEPS = [
    Identity(f"{name} {number}", True, lambda k, left=left, right=right: (left(k), right(k)))
    for name, terms in _CHAINS.items()
    for number, (left, right) in enumerate(pairwise(terms), 1)
]
