"""Tests of claims about optima, and the search for a point that breaks an inequality."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from stepcheck.expr.build import sub
from stepcheck.expr.claims import Claim
from stepcheck.expr.tree import Expr
from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.dual import Array, Value
from stepcheck.sample.floats import FLOATS
from stepcheck.sample.search import Descent, Landscape
from stepcheck.sample.trial import Sample, Test
from stepcheck.sample.unknowns import Unknowns, is_discrete, is_movable
from stepcheck.sample.work import UNDEFINED, Exhausted, Invalid
from stepcheck.sample.world import Key, World, is_parameter

_NO_OPTIMUM = "no optimum was found"
_CLEARLY = 1e-7  # lower by this share of its size, a value is not lower by accident
_OTHER_OPTIMUM = "one objective where the other is smallest, and at a point where it is smaller"

Place = Callable[[Arithmetic], World]


def _place(sample: Sample, values: dict[Key, Value]) -> Place:
    return lambda f: sample.world(f).varied({key: f.lift(value) for key, value in values.items()})


def _reached(sample: Sample, unknowns: Unknowns, offsets: Array) -> Place:
    world = unknowns.world(offsets)
    return _place(sample, {key: world.fixed[key] for key in unknowns.start})


def _no_higher(objective: Expr, first: Place, second: Place, note: str) -> Test:
    def values(f: Arithmetic) -> tuple[Value, Value]:
        return first(f).root.value(objective), second(f).root.value(objective)

    return Test("at_most", values, note, lambda f: [first(f), second(f)])


def _options(sample: Sample, key: Key) -> list[Place]:
    """Every value of a variable that takes few."""
    world, name = sample.floats, key[0]
    values = world.setting.assumptions.values.get(name)
    if not values and world.setting.whole.get(name) != "index":
        raise Exhausted("an optimum over all the integers cannot be searched for")
    return [_place(sample, {key: value}) for value in values or range(1, world.extent() + 1)]


def _lowest(objective: Expr, places: list[Place]) -> Place:
    return min(places, key=lambda place: place(FLOATS).root.value(objective))


def minimiser(claim: Claim, sample: Sample, thorough: bool) -> Test | bool:
    (variable,), world = claim.variables, sample.floats
    key = (variable.data, world.root.labels(variable.args), variable.shape)
    if not is_movable(world, variable.data) and variable.data not in world.setting.sets:
        raise Exhausted("the allowed values of the variable cannot be searched")

    def claimed(f: Arithmetic) -> World:
        return sample.world(f).varied({key: sample.world(f).root.value(claim.right)})

    note = "the objective at the claimed optimum, and at a better point"
    if is_discrete(world, variable.data):
        return _no_higher(claim.left, claimed, _lowest(claim.left, _options(sample, key)), note)
    start = world.root.value(claim.right)
    if not np.isfinite(start).all():
        raise Invalid(UNDEFINED)
    landscape = Landscape(Unknowns(world, {key: start}), claim.left)
    origin = np.zeros(landscape.unknowns.count)
    points, heights = landscape.heights(origin[None].repeat(2, 0))
    if np.isinf(heights[0]) or np.abs(points).max() > 1e-9:
        return _outside(claim, sample, key)
    descent = landscape.descend(origin, rounds=2 if thorough else 1)
    if descent.value < heights[0] - 1e-11 * abs(heights[0]):
        test = _no_higher(claim.left, claimed, _reached(sample, landscape.unknowns, descent.offsets), note)
        if not world.setting.equations or descent.value < heights[0] - _CLEARLY * (1 + abs(heights[0])):
            return test
    elif not descent.settled and np.abs(descent.offsets).max() < 1e-9:
        raise Invalid("the optimum is not the only one")
    return True


def _outside(claim: Claim, sample: Sample, key: Key) -> Test:
    """The claimed optimum is not an allowed value. That is a mistake only if there is a true optimum."""
    world = sample.floats
    landscape = Landscape(Unknowns(world, {key: world.root.value(claim.variables[0])}), claim.left)
    descent = landscape.descend(np.zeros(landscape.unknowns.count))
    found = landscape.unknowns.world(descent.offsets).fixed[key]
    if (
        not descent.settled
        or np.abs(found - world.root.value(claim.right)).max() < 0.01 * np.abs(found).max()
    ):
        raise Invalid(_NO_OPTIMUM)
    if (
        not world.setting.equations
        and np.isinf(landscape.heights(landscape.scatter(descent.offsets, np.array([1e-3]), 4))[1]).any()
    ):
        raise Invalid(_NO_OPTIMUM)
    note = "the optimum found by search, and the claimed one, which is not an allowed value"
    return Test("equal", lambda f: (f.lift(found), sample.world(f).root.value(claim.right)), note)


def same_minimiser(claim: Claim, sample: Sample, thorough: bool) -> Test | bool:
    world, names = sample.floats, [variable.data for variable in claim.variables]
    start = {key: value for key, value in world.census(*claim.parts).items() if key[0] in names}
    if not start:
        if any(name in part.free for name in names for part in claim.parts):
            raise Invalid(UNDEFINED)
        raise Exhausted("the objectives do not depend on the variable")
    if any(is_discrete(world, name) for name in names) and len(start) == 1:
        return _same_option(claim, _options(sample, *start))
    if not all(is_movable(world, name) or name in world.setting.sets for name in names) or any(
        is_discrete(world, name) for name in names
    ):
        return _related(*_at_redraws(claim, sample)) or _undecided()
    unknowns = Unknowns(world, start)
    left, right = Landscape(unknowns, claim.left), Landscape(unknowns, claim.right)
    left.positive = right.positive = np.zeros(unknowns.count, bool)
    points, ours = left.heights(left.scatter(np.zeros(unknowns.count), np.array([0.03, 0.3, 0.9, 3.0]), 16))
    theirs = right.heights(points)[1]
    both = np.isfinite(ours) & np.isfinite(theirs)
    if both.sum() < 8:
        raise Invalid(UNDEFINED)
    some = points[both][:: both.sum() // 4]
    if _related(ours[both], theirs[both]) and (
        world.setting.equations or _parallel(left.gradients(some), right.gradients(some))
    ):
        return True
    lowest = points[both][ours[both].argmin()]
    if thorough:
        return _compare_optima(sample, left, right, lowest)
    if not (claim.left.ops | claim.right.ops).isdisjoint(("call", "prob")):
        return False  # an unknown function can have its optimum anywhere, so it would be shared by accident
    key = ("optimum", claim.left, *start)  # the edits of one side all leave the other's optimum where it is
    if key not in world.notes:
        world.notes[key] = left.descend(lowest, rounds=8)
    optimum: Descent = world.notes[key]
    return optimum.settled and _distance(left, optimum, right.descend(optimum.offsets, rounds=1)) < 1e-4


def _undecided() -> bool:
    raise Invalid("the allowed values of the variable cannot be searched")


def _at_redraws(claim: Claim, sample: Sample) -> tuple[Array, Array]:
    names = tuple(variable.data for variable in claim.variables)
    worlds = [sample.moved(names, salt).floats for salt in range(1, 13)]
    ours, theirs = (np.array([world.root.value(side) for world in worlds]) for side in claim.parts)
    return ours, theirs


def _same_option(claim: Claim, options: list[Place]) -> Test | bool:
    ours, theirs = (_lowest(side, options) for side in claim.parts)
    return ours is theirs or _no_higher(claim.right, ours, theirs, _OTHER_OPTIMUM)


def _related(ours: Array, theirs: Array) -> bool:
    """Whether the two lists of values rise and fall together."""
    first, second = (np.sign(d := v - v[:, None]) * (np.abs(d) > 1e-9 * np.abs(v)) for v in (ours, theirs))
    agreement = first * second
    return bool(agreement.min() >= 0 and agreement.sum() > 0.25 * np.maximum(first**2, second**2).sum())


def _parallel(ours: Array, theirs: Array) -> bool:
    first, second = (g / np.abs(g).max(1, keepdims=True) for g in (ours, theirs))
    return not (np.abs(first - second) > 1e-7).any()


def _compare_optima(sample: Sample, left: Landscape, right: Landscape, start: Array) -> Test | bool:
    """Find where one objective is smallest, and see whether the other can be lowered from there."""
    for first, second in ((left, right), (right, left)):
        optimum = first.descend(start)
        if not optimum.settled:
            continue
        other = second.descend(optimum.offsets)
        distance = _distance(first, optimum, other)
        if distance < 1e-4 and other.settled:
            return True
        again = first.descend(other.offsets if other.settled else start + 1)
        if distance > 3e-3 and _distance(first, optimum, again) < 0.03 * min(distance, 1.0):
            if not other.settled:  # it falls without end, and a near point shows that best
                other = second.nearest_lower(optimum.offsets, other)
            here, there = (_reached(sample, first.unknowns, each.offsets) for each in (optimum, other))
            if here(FLOATS).root.value(second.objective) > other.value + _CLEARLY * abs(other.value):
                return _no_higher(second.objective, here, there, _OTHER_OPTIMUM)
    raise Invalid(_NO_OPTIMUM)


def _distance(landscape: Landscape, first: Descent, second: Descent) -> float:
    return float(
        np.abs(first.offsets - second.offsets).max() / (np.abs(landscape.start + first.offsets).max() + 0.01)
    )


def worst_case(claim: Claim, sample: Sample) -> Test | bool:
    """Move every real symbol so as to break an inequality."""
    world = sample.floats
    read = world.census(*claim.parts)
    start = {
        k: v
        for k, v in read.items()
        if is_movable(world, k[0]) and not is_discrete(world, k[0]) and not is_parameter(k)
    }
    if not start or world.setting.equations:
        return True
    landscape = Landscape(Unknowns(world, start), sub(claim.right, claim.left))
    if not world.plan.signed:
        landscape.positive = landscape.start > 0
    origin = np.zeros(landscape.unknowns.count)
    for salt in range(4):
        points, heights = landscape.heights(landscape.proposals(origin, salt))
        origin = points[heights.argmin()]
        if heights.min() < 0:
            break
    place = _reached(sample, landscape.unknowns, origin)

    def both(f: Arithmetic) -> tuple[Value, Value]:
        return place(f).root.value(claim.left), place(f).root.value(claim.right)

    return Test("at_most", both, "", lambda f: [place(f)])
