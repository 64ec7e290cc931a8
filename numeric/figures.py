"""The figures of the lecture notes, drawn from the derived formulas. The same bytes on every run."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from derivations import ch2_ridge as ridge
from derivations import ch4_map_estimate as map_estimate
from numeric.data import SEED, problem
from stepcheck import evaluate

_STYLE = {
    "font.family": "serif",
    "font.size": 9,
    "mathtext.fontset": "cm",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "stepcheck",
}
_UNDATED = {
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None, "Creator": None},
}


def _ridge_path(axes: Axes) -> None:
    data, penalties = problem(20, 6, condition=8), np.geomspace(1e-3, 1e4, 60)
    path = [evaluate(ridge.w_hat, {**data.values, "lambda": penalty}) for penalty in penalties]
    axes.axhline(0, color="0.8", linewidth=0.8)
    axes.semilogx(penalties, path)
    axes.set(xlabel=r"penalty $\lambda$", ylabel=r"entries of $\hat{w}$", xlim=penalties[[0, -1]])


def _prior_counted_n_times(axes: Axes) -> None:
    rng, sizes = np.random.default_rng(SEED), [5, 10, 20, 50, 100, 200, 500, 1000]
    curves = {"prior counted $N$ times": map_estimate.w_overcounted, "MAP estimate": map_estimate.w_map}
    errors = np.zeros((len(curves), len(sizes), 30))
    weights = rng.standard_normal((errors.shape[2], 4))
    for size, trial in np.ndindex(errors.shape[1:]):
        X, w = rng.standard_normal((sizes[size], 4)), weights[trial]
        values = {"X": X, "y": X @ w + rng.standard_normal(len(X)), "sigma": 1, "sigma_0": 1}
        errors[:, size, trial] = [np.linalg.norm(evaluate(f, values) - w) for f in curves.values()]
    for label, curve, style in zip(curves, errors.mean(axis=2), ("C3s--", "C0o-"), strict=True):
        axes.semilogx(sizes, curve, style, label=label, markersize=3.5)
    axes.set(xlabel="number of examples $N$", ylabel=r"mean of $\Vert \hat{w} - w \Vert$", ylim=(0, None))
    axes.legend(frameon=False, loc=(0.52, 0.3))


def draw(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    written = []
    with matplotlib.rc_context(_STYLE):
        for name, plot in (("ridge-path", _ridge_path), ("prior-counted-n-times", _prior_counted_n_times)):
            figure = Figure(figsize=(4.8, 2.6))
            figure.subplots_adjust(left=0.13, right=0.97, bottom=0.18, top=0.96)
            plot(figure.subplots())
            for suffix, metadata in _UNDATED.items():
                written.append(folder / f"{name}.{suffix}")
                figure.savefig(written[-1], metadata=metadata)
    return written
