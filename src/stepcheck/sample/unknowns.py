"""Some symbols of a sample as coordinates, for solving equations and searching for optima."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from stepcheck.expr.tree import SCALAR, Expr
from stepcheck.sample import dual
from stepcheck.sample.draw import LONGEST_RAGGED, SYMMETRIC, admits, pattern
from stepcheck.sample.dual import Array, Dual, Value, along, as_array
from stepcheck.sample.scope import Scope
from stepcheck.sample.setting import free_indices
from stepcheck.sample.work import Exhausted, Invalid
from stepcheck.sample.world import Key, World, is_parameter

Equation = tuple[Expr, Expr]
_MOST_COORDINATES = 400


class Unknowns:
    """Coordinates are offsets from `start`, along directions that keep a matrix symmetric or triangular."""

    def __init__(self, world: World, start: dict[Key, Value]) -> None:
        self.base, self.start = world, start
        self.bases = [_directions(world, key, as_array(value).shape) for key, value in start.items()]
        self.count = sum(map(len, self.bases))
        if self.count > _MOST_COORDINATES:
            raise Exhausted("there are too many unknowns")

    def values(self) -> Array:
        """The entry that each coordinate moves, as floats."""
        plain = self.base.arithmetic.plain
        pairs = zip(self.bases, self.start.values(), strict=True)
        return np.concatenate(
            [(basis * plain(value)).sum((1, 2)) / basis.sum((1, 2)) for basis, value in pairs]
        )

    def world(self, offsets: Array, order: int = 0) -> World:
        """The sample at one point, or at each row of `offsets`.

        The first `order` batch axes hold directions of differentiation, and the next one the points.
        """
        changes, first = {}, 0
        for (key, value), basis in zip(self.start.items(), self.bases, strict=True):
            last = first + len(basis)
            shift = (offsets[..., first:last] @ basis.reshape(len(basis), -1)).reshape(
                *offsets.shape[:-1], *basis.shape[1:]
            )
            value = value + (
                along(shift, order) if offsets.ndim > 1 else shift.item() if key[2] == SCALAR else shift
            )
            for axis in range(order):
                directions = np.zeros((self.count, *basis.shape[1:]))
                directions[first:last] = basis
                alone = self.count == 1 and key[2] == SCALAR  # plain floats are much quicker
                value = Dual(axis, value, 1.0 if alone else along(directions, axis))
            changes[key], first = value, last
        points = len(offsets) if offsets.ndim > 1 else 1
        self.base.budget.spend(40 + 40 * order + 5 * len(changes))
        return self.base.varied(changes, order + (offsets.ndim > 1), points * self.count**order)

    def admitted(self, world: World) -> Value:
        """Whether the values in a sample made by `world` have their properties, for each point."""
        fine: Value = True
        for key in self.start:
            if key[1][:2] == ("parameter", "gain"):
                fine = fine & (np.reshape(world.arithmetic.plain(world.fixed[key]), -1) > 0)
            elif not is_parameter(key) or key[1][1] not in ("shift", "tilt"):
                fine = fine & admits(world, key[0], world.arithmetic.plain(world.fixed[key])).reshape(-1)
        return fine

    def slopes(self, value: Value, points: int = 1) -> tuple[Array, Array]:
        """The entries of a value from `world(..., order=1)` and their Jacobian, for each point."""
        entries, slope = (as_array(part) for part in dual.split(dual.flattened(value), 0))
        length = entries.shape[-1]
        slope = _filled(slope, (points, self.count, 1, length))
        return _filled(entries, (points, 1, 1, length))[:, 0, 0], slope[:, :, 0].swapaxes(1, 2)


def _filled(a: Array, shape: tuple[int, ...]) -> Array:
    """Several times quicker than `broadcast_to`, for small arrays."""
    result = np.empty(shape, a.dtype)
    result[...] = a
    return result


def _directions(world: World, key: Key, shape: tuple[int, ...]) -> Array:
    assumptions, count = world.setting.assumptions, shape[0] * shape[1]
    if count > _MOST_COORDINATES:
        raise Exhausted("there are too many unknowns")
    basis = np.eye(count).reshape(count, *shape)
    if key[0] not in assumptions.properties or count == 1:
        return basis
    free = pattern(assumptions, key[0], shape) > 0
    if assumptions.has(key[0], *SYMMETRIC):
        basis, free = np.maximum(basis, basis.swapaxes(1, 2)), np.triu(free & free.T)
    return basis[free.reshape(-1)]


def is_movable(world: World, name: str) -> bool:
    """Whether a symbol can be changed a little without losing what is known of it."""
    setting = world.setting
    rigid = setting.assumptions.has(name, "orthonormal_columns", "idempotent") or name in setting.definitions
    return not rigid and name not in setting.conditions and name not in setting.sets


def is_discrete(world: World, name: str) -> bool:
    assumptions = world.setting.assumptions
    return name in world.setting.whole or name in assumptions.values or assumptions.has(name, "integer")


def instances(world: World, parts: Sequence[Expr]) -> Iterator[list[Value]]:
    """The values of a stated fact's parts at every value of its free indices that a claim may reach."""
    names = free_indices(parts)
    if not names:
        yield [world.root.value(part) for part in parts]
        return
    setting, origin = world.setting, world.origin
    last = max([LONGEST_RAGGED if setting.ragged else 3, *origin.sizes.values(), *origin.extents])
    labels = range(last + 2) if setting.named("shifted") else range(1, last + 1)
    found = False
    for indices in product(labels, repeat=len(names)):
        scope: Scope = world.root
        for name, index in zip(names, indices, strict=True):
            scope = scope.at(name, index)
        try:
            values = [scope.value(part) for part in parts]
        except Invalid:
            continue
        found = True
        yield values
    if not found:
        raise Invalid("an assumption has no value")


def sides(world: World, premise: Equation | None = None) -> tuple[Value, Value]:
    """The left and the right sides of all the equations that must hold, each joined into one row."""
    pairs = [values for equation in world.setting.equations for values in instances(world, equation)]
    pairs += [[world.root.value(side) for side in premise]] if premise else []
    left, right = (
        dual.join([dual.flattened(value) for value in side], -1) for side in zip(*pairs, strict=True)
    )
    return left, right


def within_bounds(world: World) -> Value:
    """Whether the stated inequalities hold, for each point."""
    fine: Value = True
    for bound in world.setting.bounds:
        if bound.data != "=":
            for (value,) in instances(world, [bound]):
                fine = fine & (np.reshape(world.arithmetic.plain(value), -1) == 1)
    return fine
