"""One sample: the values of all symbols, and of every expression evaluated on them so far."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

from stepcheck.expr.tree import SCALAR, Expr, Shape
from stepcheck.sample import expectation, generic
from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.draw import Indices, draw
from stepcheck.sample.dual import Value, each_leaf
from stepcheck.sample.plans import Plan
from stepcheck.sample.scope import Memo, Scope
from stepcheck.sample.setting import Setting
from stepcheck.sample.work import Budget, Invalid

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
        self.depth, self.batch = depth, batch
        self.first: World | None = None  # see `origin`
        self._memo: Memo = {}
        self._changed: frozenset[str] = frozenset()
        self._unchanged: Scope | None = None  # has the values that do not depend on the changed symbols

    @property
    def root(self) -> Scope:
        scope = Scope(self, None, self._changed, None, self.depth, self.batch, self._memo)
        scope.outer = self._unchanged
        return scope

    @property
    def origin(self) -> World:
        """The world before anything was varied."""
        return self.first or self

    def varied(self, changes: Mapping[Key, Value], depth: int = 0, batch: int = 1) -> World:
        fixed = {**self.fixed, **changes}
        world = World(self.setting, self.plan, self.arithmetic, self.budget, fixed, depth, batch)
        world.first = self.origin
        # What does not mention the changed symbols keeps its value, unless it can depend on them unseen.
        hidden = any(is_parameter(key) or key[0] in self.setting.whole for key in changes)
        if changes and not hidden and not self.setting.definitions and not self.setting.conditions:
            world._unchanged, world._changed = self.root, frozenset(name for name, _, _ in changes)
        return world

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
        return World(self.setting, self.plan, arithmetic, self.budget, fixed, self.depth, self.batch)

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
        if self._unchanged:
            return self._unchanged.world.symbol(scope, symbol, indices)
        if self.setting.roles:
            if symbol.data in self.setting.conditions and symbol.data in self.setting.assumptions.laws:
                return expectation.outcome(self.root, symbol, indices)
            if not indices and symbol.data in self.setting.sets and symbol.data not in self.sizes:
                domain, shape = self.setting.sets[symbol.data]
                if shape == symbol.shape:
                    elements = generic.elements(self.root, symbol, domain)
                    return elements[self.plan.salt * (symbol.data in self.plan.redrawn) % len(elements)]
        return draw(self, symbol, indices, scope.shape(symbol))
