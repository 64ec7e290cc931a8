"""Evaluates expressions on one sample, and remembers their values."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from stepcheck.expr.tree import Expr
from stepcheck.sample import algebra, calculus, expectation, generic
from stepcheck.sample.draw import Indices
from stepcheck.sample.dual import Value
from stepcheck.sample.space import Space
from stepcheck.sample.work import FAILURES, LARGEST_BATCH, LARGEST_SIZE, Exhausted, Invalid, reason

if TYPE_CHECKING:
    from stepcheck.sample.world import World

Memo: TypeAlias = dict[object, Value]
_FAILED = "the expressions that have no value, with the reasons"


class Scope:
    """The values of bound variables. An expression is remembered in the outermost scope that decides it.

    Only a scope's memo is ever kept. Without reference cycles, a sample is freed as soon as it is dropped.
    """

    __slots__ = (
        "batch",
        "bound",
        "cost",
        "depth",
        "grid",
        "memo",
        "names",
        "outer",
        "parent",
        "space",
        "world",
    )

    def __init__(
        self,
        world: World,
        parent: Scope | None,
        names: frozenset[str],
        bound: Value,
        depth: int,
        batch: int,
        memo: Memo,
    ) -> None:
        if batch > LARGEST_BATCH:
            raise Exhausted("it has too many nested integrals, derivatives or random variables")
        self.world: World = world
        self.parent, self.names, self.bound, self.memo = parent, names, bound, memo
        self.outer = parent  # knows the values of expressions without `names`
        self.depth, self.batch = depth, batch  # batch axes in use (and tags of derivatives), and their points
        self.cost = 1 + batch * world.arithmetic.cost / 300
        self.space: Space | None = parent.space if parent else None
        self.grid: int = parent.grid if parent else 0  # the number of points of the enclosing integral

    def bind(self, name: str, value: Value, points: int = 0) -> Scope:
        """With `points`, the value takes up the next batch axis."""
        depth, batch = self.depth + (points > 0), self.batch * max(points, 1)
        if self.space and depth > self.space.first_axis:
            raise Exhausted("it has too many integrals and derivatives inside an expectation")
        return Scope(self.world, self, _alone(name), value, depth, batch, {})

    def within(self, space: Space) -> Scope:
        """The scope in which each random symbol takes all its values at once."""
        random = frozenset(self.world.setting.random)
        child = Scope(self.world, self, random, None, self.depth, self.batch, {})
        child.space = space
        return child

    def at(self, name: str, index: float) -> Scope:
        return self.at_member(name, index, self.world.arithmetic.lift(index))

    def at_member(self, name: str, label: object, value: Value) -> Scope:
        """As `bind`, but what is found there is kept under the value's label."""
        memo = self.memo.get((name, label))
        if memo is None:
            self.world.budget.spend(2)
            memo = self.memo[name, label] = {}
        return Scope(self.world, self, _alone(name), value, self.depth, self.batch, memo)

    def value(self, expr: Expr) -> Value:
        result = self.memo.get(expr)
        if result is not None:
            return result
        world, scope = self.world, self
        while scope.outer and scope.names.isdisjoint(expr.free) and world.opaque.isdisjoint(expr.ops):
            scope = scope.outer
        memo = scope.memo
        if scope is not self and expr in memo:
            return memo[expr]
        if _FAILED in memo and expr in memo[_FAILED]:
            raise Invalid(memo[_FAILED][expr])
        world.budget.spend(scope.cost if expr.is_scalar else 4 * scope.cost)
        try:
            result = RULES[expr.op](scope, expr)
        except FAILURES as error:
            memo.setdefault(_FAILED, {})[expr] = reason(error)
            raise Invalid(reason(error)) from None
        if world.arithmetic.rough and expr.op not in ("sym", "num"):
            result = world.arithmetic.disturbed(result)
        memo[expr] = result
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
