"""One sample: the values of all symbols, and of every expression evaluated on them so far."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from stepcheck.expr.tree import SCALAR, Expr, Shape
from stepcheck.sample import algebra, calculus, expectation, generic
from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.draw import Indices, draw
from stepcheck.sample.dual import Value, each_leaf
from stepcheck.sample.plans import Plan
from stepcheck.sample.setting import Setting
from stepcheck.sample.space import Space
from stepcheck.sample.work import FAILURES, LARGEST_BATCH, LARGEST_SIZE, Budget, Exhausted, Invalid, reason

Key: TypeAlias = tuple[str, tuple[Any, ...], Shape]  # a symbol, a member of a family, or a `parameter`


def is_parameter(key: Key) -> bool:
    return key[1][:1] == ("parameter",)


class World:
    """`fixed` overrides drawn values. It may use `depth` batch axes, with `batch` points in all."""

    def __init__(
        self,
        setting: Setting,
        plan: Plan,
        arithmetic: Arithmetic,
        budget: Budget,
        fixed: Mapping[Key, Value] | None = None,
        depth: int = 0,
        batch: int = 1,
    ) -> None:
        self.setting, self.plan, self.budget = setting, plan, budget
        self.arithmetic: Arithmetic = arithmetic
        self.opaque = setting.opaque
        self.fixed = fixed or {}
        self.read: dict[Key, Value] = {}
        self.notes: dict[object, Value] = {}  # what the rules keep for the whole sample
        self.origin: World = self  # the world before anything was varied
        self.root = Scope(self, None, frozenset(), None, depth, batch)

    def varied(self, changes: Mapping[Key, Value], depth: int = 0, batch: int = 1) -> World:
        fixed = {**self.fixed, **changes}
        world = World(self.setting, self.plan, self.arithmetic, self.budget, fixed, depth, batch)
        world.origin = self.origin
        names = frozenset(name for name, _, _ in changes)
        # What does not mention the changed symbols keeps its value, unless it can depend on them unseen.
        hidden = any(is_parameter(key) or key[0] in self.setting.whole for key in changes)
        if changes and not hidden and not self.setting.definitions and not self.setting.conditions:
            world.root.outer, world.root.names = self.root, names
        return world

    def close(self) -> None:
        """Free the values of a world that is done with: its cycles would wait for a slow collection."""
        pending = [self.root]
        while pending:
            scope = pending.pop()
            pending += scope.children.values()
            scope.children.clear()
            scope.memo.clear()
        vars(self).clear()

    def census(self, *parts: Expr) -> dict[Key, Value]:
        """The symbols and parameters that the expressions read, as far as they can be evaluated."""
        world = self.varied({})
        for part in parts:
            with suppress(Invalid):
                world.root.value(part)
        return world.read

    def redone(self, arithmetic: Arithmetic) -> World:
        """The same values in a more precise arithmetic."""
        fixed = {key: each_leaf(arithmetic.lift, value) for key, value in self.fixed.items()}
        return World(
            self.setting, self.plan, arithmetic, self.budget, fixed, self.root.depth, self.root.batch
        )

    @cached_property
    def sizes(self) -> dict[str, int]:
        sizes = self.plan.sizes(self.setting.sizes)
        for _ in sizes:
            for larger, smaller in self.setting.chosen:
                if sizes.get(larger, math.inf) < sizes.get(smaller, 0):
                    sizes[larger], sizes[smaller] = sizes[smaller], sizes[larger]
        tiny = 1 if self.plan.smallest == 1 or self.plan.number % 3 == 2 else 2
        return sizes | dict.fromkeys(self.setting.named("tiny"), tiny)

    @cached_property
    def extents(self) -> list[int]:
        """The last values of the indices of sums and matrices."""
        indices = set(self.setting.named("index")) - set(self.sizes)
        lasts = [last for last in self.setting.details("extent") if indices.isdisjoint(last.free)]
        return [max(1, int(self.origin.arithmetic.plain(self.origin.root.value(last)))) for last in lasts]

    def extent(self) -> int:
        """An index up to this is within every range."""
        return min(self.origin.extents, default=3)

    def symbol(self, scope: Scope, symbol: Expr, indices: Indices) -> Value:
        key = (symbol.data, indices, symbol.shape)
        value = self.read.get(key)
        if value is None:
            value = self.read[key] = (
                self.fixed[key] if key in self.fixed else self._draw(scope, symbol, indices)
            )
        return value

    def parameter(self, name: str, label: tuple[Any, ...], default: Value, shape: Shape = SCALAR) -> Value:
        """A number inside a random function or distribution, which an equation may be solved for."""
        key = (name, ("parameter", *label), shape)
        value = self.read[key] = self.fixed.get(key, default)
        return value

    def _draw(self, scope: Scope, symbol: Expr, indices: Indices) -> Value:
        if self.root.outer:
            return self.root.outer.world.symbol(scope, symbol, indices)
        if self.setting.roles:
            if symbol.data in self.setting.conditions and symbol.data in self.setting.assumptions.laws:
                return expectation.outcome(self.root, symbol, indices)
            if not indices and symbol.data in self.setting.sets and symbol.data not in self.sizes:
                domain, shape = self.setting.sets[symbol.data]
                if shape == symbol.shape:
                    elements = generic.elements(self.root, symbol, domain)
                    return elements[self.plan.salt * (symbol.data in self.plan.redrawn) % len(elements)]
        return draw(self, symbol, indices, scope.shape(symbol))


class Scope:
    """The values of bound variables. An expression is remembered in the outermost scope that decides it."""

    __slots__ = (
        "batch",
        "bound",
        "children",
        "cost",
        "depth",
        "failed",
        "grid",
        "memo",
        "names",
        "outer",
        "parent",
        "space",
        "world",
    )

    def __init__(
        self, world: World, parent: Scope | None, names: frozenset[str], bound: Value, depth: int, batch: int
    ) -> None:
        if batch > LARGEST_BATCH:
            raise Exhausted("it has too many nested integrals, derivatives or random variables")
        self.world: World = world
        self.parent, self.names, self.bound = parent, names, bound
        self.outer = parent  # knows the values of expressions without `names`
        self.depth, self.batch = depth, batch  # batch axes in use (and tags of derivatives), and their points
        self.cost = 1 + batch * world.arithmetic.cost / 300
        self.space: Space | None = parent.space if parent else None
        self.grid: int = parent.grid if parent else 0  # the number of points of the enclosing integral
        self.memo: dict[object, Value] = {}
        self.failed: dict[Expr, str] | None = None
        self.children: dict[tuple[str, float], Scope] = {}

    def bind(self, name: str, value: Value, points: int = 0) -> Scope:
        """With `points`, the value takes up the next batch axis."""
        depth, batch = self.depth + (points > 0), self.batch * max(points, 1)
        if self.space and depth > self.space.first_axis:
            raise Exhausted("it has too many integrals and derivatives inside an expectation")
        return Scope(self.world, self, _alone(name), value, depth, batch)

    def within(self, space: Space) -> Scope:
        """The scope in which each random symbol takes all its values at once."""
        child = Scope(self.world, self, frozenset(self.world.setting.random), None, self.depth, self.batch)
        child.space = space
        return child

    def at(self, name: str, index: float) -> Scope:
        child = self.children.get((name, index))
        if child is None:
            self.world.budget.spend(2)
            child = self.children[name, index] = self.bind(name, self.world.arithmetic.lift(index))
        return child

    def value(self, expr: Expr) -> Value:
        result = self.memo.get(expr)
        if result is not None:
            return result
        world, owner = self.world, self
        while owner.outer and owner.names.isdisjoint(expr.free) and world.opaque.isdisjoint(expr.ops):
            owner = owner.outer
        if owner is not self:
            result = owner.memo.get(expr)
            return owner.value(expr) if result is None else result
        if self.failed and expr in self.failed:
            raise Invalid(self.failed[expr])
        world.budget.spend(self.cost if expr.is_scalar else 4 * self.cost)
        try:
            result = RULES[expr.op](self, expr)
        except FAILURES as error:
            self.failed = {**(self.failed or {}), expr: reason(error)}
            raise Invalid(self.failed[expr]) from None
        if world.arithmetic.rough and expr.op not in ("sym", "num"):
            result = world.arithmetic.disturbed(result)
        self.memo[expr] = result
        return result

    def owner(self, expr: Expr) -> Scope:
        """The outermost scope of this sample in which the expression has the same value."""
        if self.parent and self.names.isdisjoint(expr.free) and "expect" not in expr.ops:
            return self.parent.owner(expr)
        return self

    def integer(self, expr: Expr) -> int:
        return self.world.arithmetic.integer(self.value(expr))

    def dimensions(self, expr: Expr) -> tuple[int, int]:
        if expr.shape not in self.memo:
            shared = all(self.names.isdisjoint(size.free) for size in expr.shape)
            self.memo[expr.shape] = (
                self.parent.dimensions(expr) if self.parent and shared else self._measured(expr)
            )
        rows, columns = self.memo[expr.shape]
        self.world.budget.spend(rows * columns * self.cost / 30)
        return rows, columns

    def _measured(self, expr: Expr) -> tuple[int, int]:
        rows, columns = self.integer(expr.shape[0]), self.integer(expr.shape[1])
        if min(rows, columns) < 1:
            raise Invalid("a size is not positive")
        if max(rows, columns) > LARGEST_SIZE and self.world.budget.granted < math.inf:
            raise Exhausted("a matrix is too large")
        return rows, columns

    def shape(self, expr: Expr) -> tuple[int, int] | None:
        return None if expr.is_scalar else self.dimensions(expr)

    def labels(self, arguments: tuple[Expr, ...]) -> Indices:
        """Values as keys that are the same in every arithmetic."""
        labels = []
        for argument in arguments:
            near = self.world.arithmetic.plain(self.value(argument))
            if type(near) is not float:
                raise Invalid("an index varies continuously")
            labels.append(round(near, 7) + 0.0)
        return tuple(labels)


@lru_cache(maxsize=256)
def _alone(name: str) -> frozenset[str]:
    return frozenset((name,))


def _symbol(scope: Scope, expr: Expr) -> Value:
    indices = scope.labels(expr.args) if expr.args else ()
    owner = scope
    while owner.parent is not None:
        if expr.data in owner.names:
            if owner.space and owner.bound is None:
                return owner.space.variable(owner, expr, indices, scope.shape(expr))
            return owner.bound
        owner = owner.parent
    return scope.world.symbol(scope, expr, indices)


def _unsettled(scope: Scope, expr: Expr) -> Value:
    raise Exhausted("it holds an operation that has no value of its own")


RULES: dict[str, Callable[[Scope, Expr], Value]] = {
    "sym": _symbol,
    **algebra.RULES,
    **calculus.RULES,
    **generic.RULES,
    "expect": expectation.expect,
    **dict.fromkeys(("partial", "shown", "argopt", "event"), _unsettled),
}
