"""Seeded regression problems of several shapes."""

from dataclasses import dataclass

import numpy as np

SEED = 2024


@dataclass(frozen=True)
class Problem:
    X: np.ndarray
    y: np.ndarray
    w: np.ndarray  # the weights that made y
    sigma: float = 0.7
    sigma_0: float = 1.3
    penalty: float = 0.4

    @property
    def values(self) -> dict:
        """Under the names that the derivations use."""
        scalars = {"sigma": self.sigma, "sigma_0": self.sigma_0}
        return {"X": self.X, "y": self.y, "w": self.w, **scalars}


def problem(examples: int, features: int, condition: float | None = None) -> Problem:
    """With `condition`, the singular values of X fall evenly, on a log scale, by that factor."""
    rng = np.random.default_rng([SEED, examples, features])
    X = rng.standard_normal((examples, features))
    if condition:
        left, singular, right = np.linalg.svd(X, full_matrices=False)
        X = left * np.geomspace(singular[0], singular[0] / condition, len(singular)) @ right
    w = rng.standard_normal(features)
    return Problem(X, X @ w + Problem.sigma * rng.standard_normal(examples), w)


PROBLEMS = {
    "40x5": problem(40, 5),
    "6x6": problem(6, 6),
    "12x1": problem(12, 1),
    "4x9 (p > N)": problem(4, 9),
    "30x6 (cond 1e4)": problem(30, 6, condition=1e4),
}
