"""Look for low values of an expression, many points at a time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from stepcheck.expr.tree import SCALAR, Expr
from stepcheck.sample.dual import Array, as_array, split
from stepcheck.sample.plans import uniforms
from stepcheck.sample.unknowns import Unknowns, sides, within_bounds
from stepcheck.sample.work import Invalid

_STEPS = np.array([1e-4, 1e-3, 0.01, 0.05, 0.25, 0.5, 1.0, 2.0, 8.0, 40.0])
_FAR = 1e5


class Descent(NamedTuple):
    offsets: Array
    value: float
    settled: bool  # nothing nearby or far away is lower, and what is nearby is higher


class Landscape:
    """An objective as a function of some unknowns. It is infinite outside their allowed values."""

    def __init__(self, unknowns: Unknowns, objective: Expr) -> None:
        self.unknowns, self.objective = unknowns, objective
        self.start = unknowns.values()
        world = unknowns.base
        # Where a sample is positive, its scalars stay so: a variance is rarely said to be.
        kept = [key[2] == SCALAR and not key[1] and not world.plan.signed for key in unknowns.start]
        self.positive = np.repeat(kept, [len(basis) for basis in unknowns.bases]) & (self.start > 0)

    def scatter(self, centre: Array, steps: Array, count: int, salt: int = 0) -> Array:
        """Points in random directions, each with its opposite, at each of the relative distances."""
        chance = uniforms((len(steps), count, len(centre)), self.unknowns.base.plan.number, "scatter", salt)
        moves = ((2 * chance - 1) * steps[:, None, None]).reshape(-1, len(centre)) * self._reach(centre)
        return centre + np.concatenate([moves, -moves])  # type: ignore[no-any-return]

    def heights(self, points: Array) -> tuple[Array, Array]:
        """The points, moved onto the constraints, and the objective at each."""
        unknowns, count = self.unknowns, len(points)
        fine = np.ones(count, bool)
        try:
            if unknowns.base.setting.equations:
                points, fine = self._projected(points)
            world = unknowns.world(points)
            values = np.broadcast_to(np.reshape(world.root.value(self.objective), -1), count)
            fine = fine & unknowns.admitted(world) & within_bounds(world) & np.isfinite(values)
        except Invalid:
            return points, np.full(count, np.inf)
        return points, np.where(fine & ((self.start + points > 0) | ~self.positive).all(1), values, np.inf)

    def gradients(self, points: Array) -> Array:
        value = self.unknowns.world(points, 1).root.value(self.objective)
        return self.unknowns.slopes(value, len(points))[1][:, 0]

    def proposals(self, centre: Array, salt: int = 0) -> Array:
        """The centre, then points along Newton's step, the least curvature, the axes and at random."""
        count, reach = len(centre), self._reach(centre)
        lines = [np.eye(count) * reach, -np.diag(self.start + centre)] if count <= 12 else []
        if curvature := self._curvature(centre):
            gradient, values, vectors = curvature
            newton = vectors @ (
                vectors.T @ gradient / np.maximum(np.abs(values), 1e-12 * np.abs(values).max())
            )
            downhill = gradient / np.abs(gradient).max() * reach.max()
            lines.append(np.nan_to_num(np.array([newton, downhill, vectors[:, 0] * reach.max()])))
        moves = (np.concatenate([np.zeros((0, count)), *lines]) * _STEPS[:, None, None]).reshape(-1, count)
        return np.concatenate(
            [[centre], centre + moves, centre - moves, self.scatter(centre, _STEPS, 5, salt)]
        )

    def descend(self, offsets: Array, rounds: int = 40) -> Descent:
        value = np.inf
        for salt in range(rounds):
            points, heights = self.heights(self.proposals(offsets, salt))
            best = int(heights.argmin())
            if not heights[best] < heights[0] - 1e-13 * abs(heights[best]):
                distances = np.abs(points - points[0]).max(1) / self._reach(offsets).max()
                rise = heights[(distances > 0.01) & (distances < 0.3) & np.isfinite(heights)] - heights[0]
                rises = len(rise) > 0 and rise.min() > 1e-12 * (abs(heights[0]) + rise.max())
                return Descent(points[0], float(heights[0]), bool(rises))
            offsets, value = points[best], float(heights[best])
            if np.abs(offsets).max() > _FAR:
                break
        return Descent(offsets, value, False)

    def nearest_lower(self, centre: Array, far: Descent) -> Descent:
        """A point about one unit from `centre` towards `far`, if that is already lower."""
        step = (far.offsets - centre) / max(1.0, np.abs(far.offsets - centre).max())
        points, heights = self.heights(np.array([centre, centre + step]))
        return (
            Descent(points[1], heights[1], False) if heights[1] < heights[0] - 1e-3 * abs(heights[0]) else far
        )

    def _reach(self, centre: Array) -> Array:
        sizes = np.abs(self.start + centre)
        return sizes + 0.2 * sizes.max() + 0.01  # type: ignore[no-any-return]

    def _curvature(self, centre: Array) -> tuple[Array, Array, Array] | None:
        count = len(centre)
        if count > 40:
            return None
        try:
            value, slope = split(self.unknowns.world(centre, 2).root.value(self.objective), 1)
        except Invalid:
            return None
        gradient = np.broadcast_to(as_array(split(value, 0)[1]), (count, 1, 1)).reshape(count)
        hessian = np.broadcast_to(as_array(split(slope, 0)[1]), (count, count, 1, 1)).reshape(count, count)
        if not np.isfinite(hessian).all() or not np.isfinite(gradient).all():
            return None
        return (gradient, *np.linalg.eigh(hessian))

    def _projected(self, points: Array) -> tuple[Array, Array]:
        for _ in range(8):
            left, right = sides(self.unknowns.world(points, 1))
            residual, jacobian = self.unknowns.slopes(left - right, len(points))
            fine = np.abs(residual).max(1) <= 1e-13 * (1 + np.abs(self.start + points).max(1))
            if fine.all():
                break
            residual, jacobian = (np.where(np.isfinite(a), a, 0.0) for a in (residual, jacobian))
            points = points - (np.linalg.pinv(jacobian) @ residual[..., None])[..., 0] * ~fine[:, None]
        return points, fine
