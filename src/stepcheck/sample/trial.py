"""A sample that satisfies the assumptions, and the comparison of two values on it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from stepcheck.expr.tree import SCALAR
from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.dual import Value, as_array
from stepcheck.sample.floats import FLOATS, ROUGH
from stepcheck.sample.plans import Plan
from stepcheck.sample.setting import Setting
from stepcheck.sample.solve import UNSOLVED, Solution, candidates, holds, polished, solve
from stepcheck.sample.unknowns import Equation, Unknowns, within_bounds
from stepcheck.sample.work import UNDEFINED, Budget, Invalid
from stepcheck.sample.world import World

AGREEMENT = 1e-10  # relative
_UNCLEAR = "rounding errors hide the result"


class Sample:
    """The same values in each arithmetic. Raises `Invalid` if the assumptions and premise cannot be met."""

    def __init__(
        self,
        setting: Setting,
        plan: Plan,
        budget: Budget,
        premise: Equation | None = None,
        wanted: tuple[str, ...] = (),
        skip: int = 0,
        parent: Sample | None = None,
    ) -> None:
        self.setting, self.plan, self.budget, self.premise, self.parent = (
            setting,
            plan,
            budget,
            premise,
            parent,
        )
        self.floats = self._drawn(FLOATS)
        self.solution: Solution | None = None
        self._others: dict[object, World] = {}
        self._moved: dict[object, Sample] = {}
        if (premise or setting.equations) and not holds(self.floats, premise):
            self.solution, self.floats = self._solved(wanted, skip)
        elif setting.bounds and not np.all(within_bounds(self.floats)):
            raise Invalid("no values were found within the bounds assumed")

    @property
    def negative(self) -> bool:
        return self.plan.signed or bool(self.solution and self.solution.negative)

    def world(self, arithmetic: Arithmetic) -> World:
        if arithmetic is FLOATS:
            return self.floats
        if arithmetic not in self._others:
            world = self._drawn(arithmetic)
            self._others[arithmetic] = (
                polished(world, self.premise, self.solution) if self.solution else world
            )
        return self._others[arithmetic]

    def sizes(self) -> dict[str, int]:
        """The sizes in use, which stated bounds may have moved from the plan's."""
        world = self.floats
        return {
            name: round(world.read.get((name, (), SCALAR), size))
            for name, size in sorted(world.sizes.items())
        }

    def moved(self, names: tuple[str, ...], salt: int) -> Sample:
        """The same sample with other values for the named symbols."""
        if (names, salt) not in self._moved:
            plan = self.plan._replace(redrawn=names, salt=salt)
            self._moved[names, salt] = Sample(self.setting, plan, self.budget, parent=self)
        return self._moved[names, salt]

    def _drawn(self, arithmetic: Arithmetic) -> World:
        world = World(self.setting, self.plan, arithmetic, self.budget)
        if self.parent:
            before = self.parent.world(arithmetic)
            world.fixed = {
                key: value for key, value in before.fixed.items() if key[0] not in self.plan.redrawn
            }
            world.first = before.origin
        return world

    def _solved(self, wanted: tuple[str, ...], skip: int) -> tuple[Solution, World]:
        """The solution after `skip` others. One in which a symbol vanishes is the last resort."""
        trivial = None
        for start in candidates(self.floats, self.premise, wanted):
            try:
                solution = solve(self.floats, self.premise, start)
                world = Unknowns(self.floats, start).world(solution.offsets)
                if not np.all(within_bounds(world)):
                    continue
            except Invalid:
                continue
            if solution.vanishes:
                trivial = trivial or (solution, world)
            elif skip == 0:
                return solution, world
            else:
                skip -= 1
        if trivial is None or skip:
            raise Invalid(UNSOLVED)
        return trivial


class Test(NamedTuple):
    """What a claim comes down to on one sample."""

    relation: Literal["equal", "at_most", "below"]
    sides: Callable[[Arithmetic], tuple[Value, Value]]
    note: str = ""
    points: Callable[[Arithmetic], list[World]] | None = (
        None  # where the sides are taken, if not at the sample
    )


class Outcome(NamedTuple):
    holds: bool
    error: float = 0.0
    arithmetic: Arithmetic | None = None  # in which a failure is confirmed


def decide(test: Test, is_estimated: Callable[[], bool], confirm: bool) -> Outcome:
    """Floats decide when they agree. A failure is confirmed in balls, or else by error estimates."""
    left, right = test.sides(FLOATS)
    gap = left - right
    if type(gap) is float:
        excess, size = abs(gap) if test.relation == "equal" else gap, max(abs(left), abs(right))
    else:
        if np.shape(left) != np.shape(right) and np.size(gap) > 1:
            raise Invalid("the two sides have different sizes")
        excess = float((np.abs(gap) if test.relation == "equal" else gap).max())
        size = max(float(np.abs(left).max()), float(np.abs(right).max()))
    if not math.isfinite(excess):
        if type(gap) is float and excess == -math.inf:
            return Outcome(True)
        raise Invalid(UNDEFINED)
    if excess < -AGREEMENT * size if test.relation == "below" else excess <= AGREEMENT * size:
        return Outcome(True, max(excess, 0.0) / (size or 1.0))
    if not confirm and excess > 1e-4 * size and excess > 1e-5:
        return Outcome(False)
    estimated = is_estimated()
    if estimated or not confirm or excess < 1e-9:
        try:
            outcome = _by_estimate(test, left, right, size)
            if estimated or outcome.holds or not confirm:
                return outcome
        except Invalid:
            if estimated:
                raise
    return _by_balls(test)


def _by_estimate(test: Test, left: Value, right: Value, size: float) -> Outcome:
    rough_left, rough_right = test.sides(ROUGH)
    noise = float(np.max(np.abs(rough_left - left) + np.abs(rough_right - right)))
    excess = float(np.max(np.abs(left - right) if test.relation == "equal" else left - right))
    if excess > 1000 * noise + 1e-7 * size:
        return Outcome(False, arithmetic=FLOATS)
    if (
        test.relation != "below"
        and excess <= 3 * noise
        and (noise <= 1e-5 * size or size <= 3 * noise <= 1e-6)
    ):
        return Outcome(True, excess / size if size > 3 * noise else excess)
    raise Invalid(_UNCLEAR)


def _by_balls(test: Test) -> Outcome:
    from stepcheck.sample.balls import BALLS, precision

    with precision():
        left, right = test.sides(BALLS)
        gap = as_array(left - right)
        signs, radius = BALLS.signs(gap), BALLS.radius(gap).max()
        if (signs != 0 if test.relation == "equal" else signs > 0).any():
            return Outcome(False, arithmetic=BALLS)
        if test.relation == "below" and signs.max() == 0:
            if radius == 0:
                return Outcome(False, arithmetic=BALLS)
        elif radius < 1e-20:
            return Outcome(True)
    raise Invalid(_UNCLEAR)
