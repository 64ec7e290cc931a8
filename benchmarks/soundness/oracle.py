"""Label a step true or false by brute force, with no help from the product."""

import random
import warnings

import numpy as np
from scipy import optimize

from benchmarks.soundness.reference import OUTCOMES, Data, Undefined, need

_FAILURES = (Undefined, ArithmeticError, ValueError)


def label(step, trials=12, conditions=lambda data: True):
    """False if it clearly fails on some data, True if it holds on all, None if too few data were usable."""
    held = work = 0
    trials *= 4 if step.claim.kind in ("at_most", "below") else 1
    discrete = any(op in part.ops for part in step.claim.parts for op in ("prob", "over"))
    integers = _integers(step)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        for seed in range(3 * trials):
            if work > 400 * trials and seed > 7:  # integrals and expectations are slow
                break
            data = Data(step.assumptions, seed, {name: _wholes(seed)[name] for name in integers}, discrete)
            try:
                gap = _GAPS[step.claim.kind](step, data, conditions)
                if gap > 1e-4:
                    data.step, data.work = (
                        data.step / 3,
                        0,
                    )  # a real gap is not an error of finite differences
                    if abs(_GAPS[step.claim.kind](step, data, conditions) - gap) < 0.01 * gap:
                        return False
            except _FAILURES:
                continue
            finally:
                work += data.work
            held += bool(gap < 1e-6)
            if held == trials:
                break
    return held >= 3 or None


def _integers(step):
    """The symbols that stand in a size, a limit or an index."""
    names = set()
    for part in (part for side in step.claim.parts for part in side.walk()):
        first = {"sym": 0, "compare": 0, "row": 1, "sum": 2, "prod": 2}.get(part.op, len(part.args))
        names.update(*(x.free for x in (*part.shape, *part.args[first:])))
        names.update(*(x.free for x in part.args if part.op == "fn" and part.data == "binom"))
    return sorted(names & set("Npnijk"))


def _wholes(seed):
    rng = random.Random(seed)
    N, p = ((3, 2), (4, 3), (2, 3))[seed] if seed < 3 else (rng.randint(1, 4), rng.randint(1, 4))
    return {"N": N, "p": p, "n": rng.randint(1, 5), **{name: rng.randint(1, min(N, p)) for name in "ijk"}}


def _distance(left, right):
    return np.abs(left - right).max() / (max(np.abs(left).max(), np.abs(right).max()) + 1e-3)


def _sides(step, data, env, conditions):
    need(conditions(lambda expr: data.value(expr, env)))
    return data.value(step.claim.left, env), data.value(step.claim.right, env)


def _equal(step, data, conditions):
    return _distance(*_sides(step, data, {}, conditions))


def _at_most(step, data, conditions):
    left, right = _sides(step, data, {}, conditions)
    if step.claim.kind == "below" and _distance(left, right) < 1e-12:
        need(data.seed % 3 == 1 or left.item() == round(left.item()))  # elsewhere a small term may be lost
        return 1.0
    return _distance(left, right) * (left > right).item()


def _is_allowed(data, variable, value):
    properties = data.assumptions.properties.get(variable.data, ())
    return value.min() > 0 or not {"positive", "nonnegative"} & set(properties)


def _follows(step, data, conditions):
    start, (left, right) = data.value(step.unknown, {}), step.claim.premise

    def residual(flat):
        env = {step.unknown.data: flat.reshape(start.shape)}
        return (data.value(left, env) - data.value(right, env)).ravel()

    guess = np.full(start.size, 0.5) if data.seed % 2 else start.ravel()  # some roots lie between poles
    root = optimize.fsolve(residual, guess, xtol=1e-13, maxfev=40 * start.size, epsfcn=1e-12)
    need(np.abs(residual(root)).max() < 1e-10 and np.abs(root).max() < 100)
    nearby = np.abs(residual(root + 1e-3 * data.rng("nudge").uniform(-1, 1, root.shape))).max()
    need(nearby > 1e-5 or np.abs(residual(start.ravel())).max() < 1e-10)  # a multiple root is not accurate
    return _distance(*_sides(step, data, {step.unknown.data: root.reshape(start.shape)}, conditions))


def _at_two_points(step, data, conditions):
    (variable,) = step.claim.variables
    other = data.matrix(variable.data, data.shape(variable, {}), data.rng("other"))
    other = data.outcomes(variable.data)[1] if data.discrete and variable.data in OUTCOMES else other
    return *_sides(step, data, {}, conditions), *_sides(step, data, {variable.data: other}, conditions)


def _proportional(step, data, conditions):
    a, b, c, d = _at_two_points(step, data, conditions)
    need(all(x.all() for x in (a, b, c, d)))
    return np.abs(c / d / (a / b) - 1).max()


def _offset(step, data, conditions):
    a, b, c, d = _at_two_points(step, data, conditions)
    return _distance(a - c, b - d)


def _objective(step, data, expr):
    (variable,) = step.claim.variables
    shape = data.shape(variable, {})

    def height(flat):
        try:
            need(_is_allowed(data, variable, flat))
            return data.value(expr, {variable.data: np.reshape(flat, shape)}).item()
        except _FAILURES:
            return np.inf

    return height


def _probes(data, centre):
    rng = data.rng("probes")
    moves = [
        scale * rng.normal(size=centre.shape) for scale in (0.003, 0.03, 0.3, 1, 3, 10) for _ in range(4)
    ]
    return [centre + sign * move for move in moves for sign in (1, -1)]


def _excess(height, point, data):
    """How far from the lowest the point is, judged by the distance to a clearly lower one."""
    here = height(point)
    need(np.isfinite(here))
    probes = _probes(data, point)
    heights = np.array([height(probe) for probe in probes])
    if heights.min() < here - 1e-7 * abs(here) - 1e-14:
        return 1.0
    need(heights.min() > here and np.isfinite(heights[:8]).all())
    return 0.0


def _minimiser(step, data, conditions):
    point = data.value(step.claim.right, {})
    need(conditions(lambda expr: data.value(expr, {step.claim.variables[0].data: point})))
    height = _objective(step, data, step.claim.left)
    if not _is_allowed(data, step.claim.variables[0], point):
        _lowest(step, data, height)
        return 1.0
    return _excess(height, point.ravel(), data)


def _lowest(step, data, height):
    start = data.value(step.claim.variables[0], {}).ravel()
    scale = abs(height(start))
    need(0 < scale < np.inf)
    found = optimize.minimize(lambda x: height(x) / scale, start, options={"gtol": 1e-7, "maxiter": 30}).x
    need(np.abs(found).max() < 50 and _excess(height, found, data) == 0)
    return found


def _same_minimiser(step, data, conditions):
    need(conditions(lambda expr: data.value(expr, {})))
    heights = [_objective(step, data, side) for side in step.claim.parts]
    for first, second in (heights, heights[::-1]):
        try:
            found = _lowest(step, data, first)
        except Undefined:
            continue
        return _excess(second, found, data)
    # Neither has a minimum that can be found, but a flipped sign still shows.
    probes = _probes(data, data.value(step.claim.variables[0], {}).ravel())[16:32]
    ours, theirs = (np.diff([height(probe) for probe in probes]) for height in heights)
    need((ours * theirs < 0).all())
    return 1.0


_GAPS = {
    "equal": _equal,
    "at_most": _at_most,
    "below": _at_most,
    "follows": _follows,
    "proportional": _proportional,
    "offset": _offset,
    "minimiser": _minimiser,
    "same_minimiser": _same_minimiser,
}
