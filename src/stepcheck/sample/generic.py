"""Stand-ins for what a note leaves abstract: a function, a set, a joint distribution."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import product
from operator import add, getitem, mul
from typing import TYPE_CHECKING

import numpy as np

from stepcheck.expr.tree import Expr
from stepcheck.sample import dual
from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.draw import DEFINITE, POSITIVE, Indices, admits, fresh, pattern
from stepcheck.sample.dual import Value, entry_sum, linear, scalar, transposed
from stepcheck.sample.plans import uniform, uniforms
from stepcheck.sample.roles import Support
from stepcheck.sample.setting import Sources
from stepcheck.sample.work import Exhausted, Invalid

if TYPE_CHECKING:
    from stepcheck.sample.scope import Scope
    from stepcheck.sample.world import World


CENTRES, _HEIGHTS = "the centres of densities", "the heights of densities"  # names for their parameters


@lru_cache(maxsize=1 << 10)
def _waves(
    f: Arithmetic, key: tuple[object, ...], shape: tuple[int, int] | None, low: float, spread: float
) -> list[Value]:
    """A random number, or matrix, for each of a function's two waves."""
    chances = (uniforms(shape, *key, wave) if shape else uniform(*key, wave) for wave in range(2))
    return [f.lift(low + 0.5 * wave + spread * chance) for wave, chance in enumerate(chances)]


def _call(scope: Scope, expr: Expr) -> Value:
    """Two waves in random directions and a slow bowl, so that no simple equation holds."""
    world, shape = scope.world, scope.shape(expr)
    f, key, count = world.arithmetic, (world.plan.number, expr.data), math.prod(shape or ())
    world.budget.spend(20 * scope.cost)
    phases, square = _waves(f, key, shape and (1, count), 0.0, 6.0), f.lift(0)
    for place, argument in enumerate(expr.args):
        x = scope.value(argument)
        length = 1 if argument.is_scalar else math.prod(dual.shape_of(x))
        row = dual.flattened(x) if length > 1 else scalar(x)
        weights = _waves(f, (*key, place), (length, count) if shape or length > 1 else None, 0.3, 0.8)
        phases = [
            phase + (row @ w if length > 1 else row * w) for phase, w in zip(phases, weights, strict=True)
        ]
        square = square + (entry_sum(x * x) if length > 1 else row * row)
    value = (
        f.apply("sin", phases[0]) * 0.625
        + f.apply("cos", phases[1]) * 0.375
        + f.apply("log", 1 + square) * 0.25
    )
    if shape:
        value = linear(lambda a: a.reshape(*a.shape[:-2], *shape), value)
    return _described(world, expr, value if shape else scalar(value), square, phases[0])


def _described(world: World, expr: Expr, value: Value, square: Value, phase: Value) -> Value:
    """Give a value above -1 the properties that are stated for the function."""
    f, name, assumptions = world.arithmetic, expr.data, world.setting.assumptions
    if assumptions.has(name, "orthonormal_columns", "idempotent", "integer") or name in assumptions.values:
        return fresh(
            world,
            name,
            round(float(np.sum(f.plain(square + phase))), 7),
            None if expr.is_scalar else dual.shape_of(value),
        )
    if assumptions.has(name, "unit_interval") or (world.plan.style == "unit" and not world.plan.signed):
        value = f.apply("sigmoid", value)
    elif assumptions.has(name, *POSITIVE, *DEFINITE) or not world.plan.signed:
        value = value + 1.25
    decaying = name in world.setting.decaying
    if decaying:
        value = value * f.apply("exp", square * -0.25)
    if decaying or assumptions.has(name, *POSITIVE, *DEFINITE):
        value = value * world.parameter(name, ("gain",), 1.0)
    else:
        shape = dual.shape_of(value)
        value = value + world.parameter(
            name, ("shift",), 0.0 if expr.is_scalar else np.zeros(shape), expr.shape
        )
        if expr.is_scalar:
            value = value + world.parameter(name, ("tilt",), 0.0) * scalar(phase)
    if not expr.is_scalar:
        if assumptions.has(name, *DEFINITE):
            value = value @ transposed(value) + np.eye(dual.shape_of(value)[0]) * 0.25
        elif assumptions.has(name, "symmetric"):
            value = (value + transposed(value)) * 0.5
        value = value * pattern(assumptions, name, dual.shape_of(value))
    if world.fixed and name in assumptions.properties and not np.any(admits(world, name, f.plain(value))):
        raise Invalid(f"${name}$ loses its stated properties")
    return value


def elements(scope: Scope, variable: Expr, domain: str, parameters: Indices = ()) -> list[Value]:
    """The members of a named set: a few distinct values of the variable's shape."""
    world = scope.world
    key = ("set", domain, parameters, variable.shape)
    if key not in world.notes:
        setting, f, seed = world.setting, world.arithmetic, world.plan.number
        name = next(
            (name for name, found in setting.sets.items() if found == (domain, variable.shape)), domain
        )
        count = 2 + (uniform(seed, domain, parameters) < 0.7 and world.plan.smallest > 1)
        if variable.is_scalar and name in setting.assumptions.values:
            members = [f.lift(value) for value in setting.assumptions.values[name]]
        elif variable.is_scalar and (domain in setting.details("labels") or name in setting.whole):
            labels = range(1, 1 + (world.extent() if setting.details("extent") else 5))
            chosen = sorted(labels, key=lambda label: uniform(seed, domain, parameters, label))
            members = [f.lift(label) for label in sorted(chosen[: min(count, max(2, len(labels) - 1))])]
        else:
            drawn = [
                fresh(world.origin, name, (domain, parameters, k), scope.shape(variable))
                for k in range(count)
            ]
            members = list({np.round(f.plain(member), 7).tobytes(): member for member in drawn}.values())
        world.notes[key] = members
    return world.notes[key]  # type: ignore[no-any-return]


def _weights(world: World, kind: str, domain: str, count: int) -> list[float]:
    return [
        0.25 + uniform(world.plan.number, "weight", domain, k) if kind == "integral" else 1.0
        for k in range(count)
    ]


def _over(scope: Scope, expr: Expr) -> Value:
    (kind, domain), (variable, body, *parameters) = expr.data, expr.args
    f = scope.world.arithmetic
    labels = scope.labels(tuple(parameters))
    members = elements(scope, variable, domain, labels)
    values = [
        scope.at_member(variable.data, (domain, labels, variable.shape, place), member).value(body)
        for place, member in enumerate(members)
    ]
    if kind == "integral":
        values = list(map(mul, values, _weights(scope.world, kind, domain, len(members))))
    return reduce({"prod": mul, "max": f.larger, "min": f.smaller}.get(kind, add), values)


def _probability(scope: Scope, expr: Expr) -> Value:
    name, count = expr.data
    joint = _joint(scope, name, expr.args)
    if count == len(expr.args):
        return joint
    return joint * scope.world.arithmetic.reciprocal(_joint(scope, name, expr.args[count:]))


def _joint(scope: Scope, name: str, events: tuple[Expr, ...]) -> Value:
    """A mixture of products, so that leaving an event out sums over it.

    Each group of dependent variables has a hidden coin, which picks one of two densities for each of them.
    """
    world = scope.world
    factors: list[list[Value]] = []
    sources = []
    for event in dict.fromkeys(events):
        indices = scope.labels(event.args[1:])
        owner = scope.owner(event)
        if (name, event) not in owner.memo:
            owner.memo[name, event] = [
                _density(owner, (name, event.data, indices, side), event) for side in (0, 1)
            ]
        factors.append(owner.memo[name, event])
        sources.append(world.setting.sources(event.data, indices))
    coins, tosses = _tosses(tuple(sources))
    world.budget.spend(2 ** len(coins) * len(events) * scope.cost)
    chances: list[Value] = [1]
    for coin in coins:
        heads = world.arithmetic.lift(0.2 + 0.25 * uniform(world.plan.number, name, coin))
        chances = [chance * side for chance in chances for side in (1 - heads, heads)]
    total = 0
    for chance, picks in zip(chances, tosses, strict=True):
        total = total + reduce(mul, map(getitem, factors, picks), chance)
    return total


@lru_cache(maxsize=256)
def _tosses(sources: tuple[Sources, ...]) -> tuple[Sources, list[list[int]]]:
    """The coins, and for each way in which they can fall, the density that each variable gets."""
    coins = tuple(dict.fromkeys(coin for own in sources for coin in own))
    if len(coins) > 10:
        raise Exhausted("a distribution has too many independent parts")
    falls = product(range(2), repeat=len(coins))
    return coins, [[sum(sides[coins.index(coin)] for coin in own) % 2 for own in sources] for sides in falls]


def _density(scope: Scope, key: tuple[object, ...], event: Expr) -> Value:
    """A bell curve, normalised over whatever sums its variable."""
    world, outcome = scope.world, event.args[0]
    f, seed, shape = world.arithmetic, world.plan.number, scope.shape(outcome)
    world.budget.spend(10 * scope.cost)
    law = world.setting.assumptions.laws.get(event.data)
    key = (*key[:2], key[3]) if law and law.identical_members else key
    chance = uniforms(shape, seed, *key) if shape else uniform(seed, *key)
    centre = world.parameter(CENTRES, key, f.lift(1.5 * chance + (0.7 if key[-1] else -1.5)), outcome.shape)
    height = f.lift(0.2 + 0.2 * uniform(seed, "height", *key))

    def bell(x: Value) -> Value:
        offset = x - centre
        square = entry_sum(offset * offset) if shape else offset * offset
        return f.apply("exp", square * (-f.pi * height * height)) * height ** math.prod(shape or ())

    x = scope.value(outcome)
    supports = [support for variable, support in world.setting.supports if variable == event.data]
    if not supports:
        options = world.setting.assumptions.values.get(event.data)
        if options:
            return bell(x) * f.reciprocal(reduce(add, map(bell, map(f.lift, options))))
        # Nothing sums it, so an equation may give it any value.
        return bell(x) * world.parameter(_HEIGHTS, ("gain", *key[:-1]), 1.0)
    support = next(
        (s for s in supports[1:] if s.op == "over" and _contains(scope, outcome, s, x)), supports[0]
    )
    note = ("mass", key, support, outcome.shape)
    if note not in world.notes:
        if support.op == "integral":
            low, high = (
                (world.root.value(limit) - centre) * height * f.sqrt(f.pi) for limit in support.limits
            )
            masses = dual.flattened((_erf(world, high) - _erf(world, low)) * 0.5)
            world.notes[note] = f.apply("exp", entry_sum(f.apply("log", masses)))
        else:
            world.notes[note] = reduce(
                add, (bell(point) * weight for point, weight in _points(scope, outcome, support)), f.lift(0)
            )
    return bell(x) * f.reciprocal(world.notes[note])


def _erf(world: World, x: Value) -> Value:
    near = world.arithmetic.plain(x)
    return np.sign(near) if np.isinf(near).all() else world.arithmetic.apply("erf", x)


def _contains(scope: Scope, outcome: Expr, support: Support, x: Value) -> bool:
    plain = scope.world.arithmetic.plain
    return any(
        np.array_equal(plain(member), plain(x)) for member in elements(scope, outcome, support.data[1])
    )


def _points(scope: Scope, outcome: Expr, support: Support) -> list[tuple[Value, float]]:
    world = scope.world
    if support.op == "over":
        members = elements(scope, outcome, support.data[1])
        return list(
            zip(members, _weights(world, support.data[0], support.data[1], len(members)), strict=True)
        )
    first, last = (
        round(np.clip(world.arithmetic.plain(world.root.value(x)), -40, 40)) for x in support.limits
    )
    return [(world.arithmetic.lift(k), 1.0) for k in range(first, last + 1)]


RULES: dict[str, Callable[[Scope, Expr], Value]] = {"call": _call, "over": _over, "prob": _probability}
