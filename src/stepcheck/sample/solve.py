"""Make equations true by changing some symbols: Gauss-Newton in floats, then polished in any arithmetic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from stepcheck.expr.tree import SCALAR
from stepcheck.sample.dual import Array, as_array
from stepcheck.sample.generic import CENTRES
from stepcheck.sample.roles import degree
from stepcheck.sample.unknowns import Equation, Unknowns, is_discrete, is_movable, sides
from stepcheck.sample.work import Invalid
from stepcheck.sample.world import Key, World, is_parameter

UNSOLVED = "no values were found that satisfy the equations that it rests on"


class Solution(NamedTuple):
    keys: tuple[Key, ...]
    offsets: Array
    correction: Array  # the Newton step for a given residual
    vanishes: bool  # a symbol became 0, which satisfies many equations for no good reason
    negative: bool  # a scalar became negative


def candidates(
    world: World, premise: Equation | None, wanted: tuple[str, ...]
) -> Iterator[dict[Key, object]]:
    """Sets of symbols to solve for, the most promising first. `wanted` are those to prefer in the premise."""
    census, stated = world.varied({}), world.setting.equations
    sides(census, premise)
    rankings = [_ranked(world, equation, (), world.census(*equation)) for equation in stated]
    if premise:
        rankings.append(_ranked(world, premise, wanted, world.census(*premise) if stated else census.read))
    allowed = world.plan.redrawn
    rankings = [[name for name in names if not allowed or name in allowed] for names in rankings]
    rankings = [names for names in rankings if names]
    choices: list[set[str]] = []
    for attempt in range(min(4, max(map(len, rankings), default=0))):
        chosen: set[str] = set()
        for names in reversed(rankings):
            left = [name for name in names if name not in chosen] or names
            chosen.add(left[attempt % len(left)] if names is rankings[-1] or not premise else left[0])
        choices.append(chosen)
    choices.append({name for names in rankings for name in names if not is_discrete(world, name)})
    for k, chosen in enumerate(choices):
        if chosen and chosen not in choices[:k]:
            yield {key: value for key, value in census.read.items() if key[0] in chosen}


def _ranked(world: World, equation: Equation, wanted: tuple[str, ...], read: Iterable[Key]) -> list[str]:
    keys = {key[0]: key for key in read if is_movable(world, key[0])}
    written = equation[0].free | equation[1].free

    def reluctance(name: str) -> tuple[object, ...]:
        inner = is_parameter(keys[name])
        curved = max(degree(side, frozenset((name,))) for side in equation) > 1 or name == CENTRES
        too_small = keys[name][2] == SCALAR and not keys[name][1] and not equation[0].is_scalar
        isolated = wanted[:1] == (name,)
        hidden = name not in written and not inner
        return (
            is_discrete(world, name),
            too_small,
            not isolated,
            curved,
            hidden,
            name not in wanted,
            inner,
            name,
        )

    return sorted(keys, key=reluctance)


def holds(world: World, premise: Equation | None) -> bool:
    left, right = (as_array(world.arithmetic.plain(side)) for side in sides(world, premise))
    return bool(np.all(np.abs(left - right) <= 1e-12 * np.abs(left).max()))


def solve(world: World, premise: Equation | None, start: dict[Key, object]) -> Solution:
    unknowns = Unknowns(world, start)
    values = unknowns.values()
    # Steps in proportion to each value keep it positive: weights that must sum to 1 are simply rescaled.
    scale = np.sqrt(np.where(values == 0, 1.0, np.abs(values)))
    offsets, step = np.zeros(unknowns.count), np.zeros(unknowns.count)
    worst, size, setbacks, runaway = np.inf, 0.0, 0, 0
    before: Array | None = None
    for _ in range(25):
        try:
            residual, jacobian, size = _linearised(unknowns, offsets + step, premise)
            error = float(np.abs(residual).max())
        except Invalid:
            error = np.nan
        if not error < worst and not error <= 1e-13 * size:
            setbacks, step = setbacks + 1, step / 3
            if setbacks > 5 or worst == np.inf:
                break
            continue
        offsets, worst = offsets + step, error
        if before is None or not np.array_equal(before, jacobian):
            before, correction = jacobian, scale[:, None] * _pseudo_inverse(jacobian * scale)
        stride, step = np.abs(step).max(), -correction @ residual
        runaway = runaway + 1 if np.abs(step).max() > 1.4 * stride else 0
        if runaway > 5:
            break
        reach = np.abs(values) + np.abs(offsets)
        if np.all(np.abs(step) <= 1e-10 * (reach + 1e-3 * reach.max())):
            offsets = offsets + step
            if error > 1e-8 * (size + np.abs(jacobian).max() * reach.max()) or not np.all(
                unknowns.admitted(unknowns.world(offsets))
            ):
                break
            solved = values + offsets
            scalars = all(key[2] == SCALAR and not key[1] for key in start)
            vanishes = bool(np.abs(solved).max() < 1e-9 * np.abs(values).max())
            return Solution(
                tuple(start), offsets, correction, vanishes, scalars and bool(solved.min() < -1e-9)
            )
    raise Invalid(UNSOLVED)


def _linearised(unknowns: Unknowns, offsets: Array, premise: Equation | None) -> tuple[Array, Array, float]:
    left, right = sides(unknowns.world(offsets, 1), premise)
    residual, jacobian = unknowns.slopes(left - right)
    unknowns.base.budget.spend(jacobian.size / 10)
    if not np.isfinite(jacobian).all():
        raise Invalid(UNSOLVED)
    return residual[0], jacobian[0], float(np.abs(unknowns.base.arithmetic.plain(left)).max())


def _pseudo_inverse(jacobian: Array) -> Array:
    if len(jacobian) == 1:
        return jacobian.T / (np.vdot(jacobian, jacobian) or 1.0)
    return np.linalg.pinv(jacobian, 1e-11)


def polished(world: World, premise: Equation | None, solution: Solution) -> World:
    """The solved sample in the arithmetic of `world`, with the solution's uncertainty."""
    f, census = world.arithmetic, world.varied({})
    sides(census, premise)
    if not all(key in census.read for key in solution.keys):
        raise Invalid(UNSOLVED)
    unknowns = Unknowns(world, {key: census.read[key] for key in solution.keys})
    offsets = f.lift(solution.offsets)
    for _ in range(5 if f.exact else 1):
        left, right = sides(unknowns.world(offsets), premise)
        residual = f.lift((left - right).reshape(-1))
        step = solution.correction @ residual
        offsets = f.centre(f.disturbed(offsets - step))
        if f.exact and np.abs(f.plain(residual)).max() <= 1e-45 * np.abs(solution.offsets).max():
            break
    if f.exact:
        if not np.abs(f.plain(residual)).max() <= 1e-30 * (1 + np.abs(f.plain(left)).max()):
            raise Invalid(UNSOLVED)
        offsets = f.widened(offsets, 100 * np.abs(f.plain(step)).max() + 1e-50)
    return unknowns.world(offsets)
