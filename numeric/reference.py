"""Methods that use none of the derived formulas: only the definitions, least squares and differences."""

from collections.abc import Callable

import numpy as np


def ridge(X: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    """The penalty is the squared error of extra examples, one for each weight, whose responses are 0."""
    features = X.shape[1]
    augmented = np.vstack([X, np.sqrt(penalty) * np.eye(features)])
    return np.linalg.lstsq(augmented, np.concatenate([y, np.zeros(features)]), rcond=None)[0]


def derivative(function: Callable, point: np.ndarray, step: float = 2e-3) -> np.ndarray:
    """Five-point central differences, with the direction on the last axis."""
    weights = {-2: 1, -1: -8, 1: 8, 2: -1}
    slopes = [
        sum(weight * function(point + k * step * direction) for k, weight in weights.items()) / (12 * step)
        for direction in np.eye(len(point))
    ]
    return np.stack(slopes, axis=-1)


def second_derivative(function: Callable, point: np.ndarray) -> np.ndarray:
    return derivative(lambda inner: derivative(function, inner), point)


def maximise(function: Callable, start: np.ndarray) -> np.ndarray:
    """Newton's method on differences of the function's values."""
    point, curvature = start, second_derivative(function, start)
    for _ in range(8):
        point = point - np.linalg.solve(curvature, derivative(function, point))
    return point


def log_gaussian(values: np.ndarray, deviation: float) -> float:
    """Of independent entries with mean 0."""
    return float(np.sum(-0.5 * (values / deviation) ** 2 - np.log(np.sqrt(2 * np.pi) * deviation)))


def cross_entropy(X: np.ndarray, labels: np.ndarray, w: np.ndarray) -> float:
    return float(np.sum(np.logaddexp(0, np.where(labels == 1, -1, 1) * (X @ w))))


def noise_design(examples: int, deviation: float) -> np.ndarray:
    """Rows of noise with exactly the model's mean and covariance, so averages over them are exact."""
    return deviation * np.sqrt(examples) * np.vstack([np.eye(examples), -np.eye(examples)])
