"""Each derived formula, evaluated on data, beside the same quantity found another way."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from derivations import ch1_least_squares as least_squares
from derivations import ch2_ridge as ridge
from derivations import ch3_maximum_likelihood as likelihood
from derivations import ch4_map_estimate as map_estimate
from derivations import ch5_bayesian_posterior as posterior
from derivations import ch6_ridge_bias_variance as bias_variance
from derivations import ch7_kernel_ridge as kernel
from derivations import ch8_logistic_regression as logistic
from derivations import ch9_gaussian_mle as gaussian
from numeric import reference
from numeric.data import Problem
from stepcheck import evaluate

TOLERANCE = 1e-6


class Comparison(NamedTuple):
    result: str
    method: str
    derived: np.ndarray | float
    expected: np.ndarray | float

    @property
    def error(self) -> float:
        gap = np.ravel(self.derived) - np.ravel(self.expected)
        return float(np.linalg.norm(gap) / np.linalg.norm(np.ravel(self.expected)))


def _least_squares(problem: Problem) -> Iterator[Comparison]:
    X, y, values = problem.X, problem.y, problem.values

    def log_likelihood(w: np.ndarray) -> float:
        return reference.log_gaussian(y - X @ w, problem.sigma)

    derived = evaluate(likelihood.log_likelihood, values)
    yield Comparison("log-likelihood", "sum of log densities", derived, log_likelihood(problem.w))
    if len(X) >= X.shape[1]:
        solved = np.linalg.lstsq(X, y, rcond=None)[0]
        yield Comparison("least squares", "lstsq", evaluate(least_squares.w_hat, values), solved)
        best = reference.maximise(log_likelihood, problem.w)
        yield Comparison("most likely fit", "optimisation", X @ evaluate(likelihood.w_hat, values), X @ best)


def _ridge(problem: Problem) -> Iterator[Comparison]:
    X, y, penalty = problem.X, problem.y, problem.penalty
    values = {**problem.values, "lambda": penalty}
    solved = reference.ridge(X, y, penalty)
    yield Comparison("ridge", "augmented lstsq", evaluate(ridge.w_hat, values), solved)
    yield Comparison("ridge, kernel form", "augmented lstsq", evaluate(kernel.w_dual, values), solved)
    slope = reference.derivative(lambda w: np.sum((y - X @ w) ** 2) + penalty * w @ w, problem.w)
    yield Comparison("ridge gradient", "differences", evaluate(ridge.gradient, values), slope)
    halved = reference.maximise(lambda w: -np.sum((y - X @ w) ** 2) / 2 - penalty * w @ w, problem.w)
    yield Comparison("ridge with a half", "optimisation", evaluate(ridge.w_hat_halved, values), halved)

    noise = reference.noise_design(len(X), problem.sigma)
    errors = np.array([reference.ridge(X, X @ problem.w + row, penalty) for row in noise]) - problem.w
    for result, formula, expected in (
        ("ridge bias", bias_variance.bias, errors.mean(axis=0)),
        ("ridge covariance", bias_variance.covariance, np.cov(errors.T, bias=True)),
        ("ridge squared error", bias_variance.squared_error, np.sum(errors**2, axis=1).mean()),
    ):
        yield Comparison(result, "refits on noise", evaluate(formula, values), expected)


def _posterior(problem: Problem) -> Iterator[Comparison]:
    def log_posterior(w: np.ndarray, priors: int = 1) -> float:
        fit = reference.log_gaussian(problem.y - problem.X @ w, problem.sigma)
        return fit + priors * reference.log_gaussian(w, problem.sigma_0)

    peak = reference.maximise(log_posterior, problem.w)
    overcounted = reference.maximise(lambda w: log_posterior(w, len(problem.X)), problem.w)
    for result, method, formula, expected in (
        ("MAP estimate", "optimisation", map_estimate.w_map, peak),
        ("prior counted N times", "optimisation", map_estimate.w_overcounted, overcounted),
        ("posterior mean", "optimisation", posterior.mean, peak),
        (
            "posterior precision",
            "differences",
            posterior.precision,
            -reference.second_derivative(log_posterior, peak),
        ),
    ):
        yield Comparison(result, method, evaluate(formula, problem.values), expected)


def _logistic(problem: Problem) -> Iterator[Comparison]:
    labels, point = (problem.y > 0).astype(float), problem.w / 2
    values = {"X": problem.X, "y": labels, "w": point}

    def loss(w: np.ndarray) -> float:
        return reference.cross_entropy(problem.X, labels, w)

    for result, formula, differences in (
        ("logistic gradient", logistic.gradient, reference.derivative),
        ("logistic Hessian", logistic.curvature, reference.second_derivative),
    ):
        yield Comparison(result, "differences", evaluate(formula, values), differences(loss, point))


def _gaussian(problem: Problem) -> Iterator[Comparison]:
    X = problem.X
    yield Comparison("Gaussian mean", "numpy.mean", evaluate(gaussian.mu_hat, {"X": X}), X.mean(axis=0))
    yield Comparison(
        "Gaussian covariance", "numpy.cov", evaluate(gaussian.Sigma_hat, {"X": X}), np.cov(X.T, bias=True)
    )


def compare(problem: Problem) -> Iterator[Comparison]:
    for family in (_least_squares, _ridge, _posterior, _logistic, _gaussian):
        yield from family(problem)
