"""The expression node. Nodes are interned, so equal trees are the same object.

Every value is a real matrix; a scalar is a 1x1 matrix and a vector is a column. `build` makes nodes and says
what each operation means.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any, NoReturn, TypeAlias
from weakref import WeakValueDictionary

Shape: TypeAlias = "tuple[Expr, Expr]"

# In these operations args[0] is a symbol that is bound in args[1], and in no other argument.
BINDERS = frozenset({"sum", "prod", "integral", "over", "stack", "deriv", "limit", "argopt", "at"})


class ShapeError(Exception):
    """The operands of an operation do not fit together."""

    def __init__(self, message: str, shapes: tuple[Shape, ...] = ()) -> None:
        super().__init__(message)
        self.shapes = shapes


class Expr:
    """One operation. Nodes hash by identity, so sort a set of them before iterating over it."""

    __slots__ = ("__weakref__", "args", "data", "free", "is_scalar", "op", "ops", "shape", "size")
    op: str
    args: tuple[Expr, ...]
    data: Any
    shape: Shape
    is_scalar: bool
    free: frozenset[str]  # names of the free symbols, without those that only give a size
    ops: frozenset[str]  # every operation in the tree
    size: int

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("expressions are immutable")

    def __repr__(self) -> str:
        if self.op in ("num", "sym", "const") and not self.args:
            return str(self.data)
        head = self.op if self.data is None else f"{self.op}<{self.data}>"
        return f"{head}({', '.join(map(repr, self.args))})"

    def walk(self) -> Iterator[Expr]:
        """Each distinct subtree once, parents first, in a repeatable order."""
        return iter(_subtrees(self) if self.args else (self,))


@lru_cache(maxsize=1 << 10)
def _subtrees(root: Expr) -> tuple[Expr, ...]:
    seen: dict[Expr, None] = {}
    pending = [root]
    while pending:
        expr = pending.pop()
        if expr not in seen:
            seen[expr] = None
            pending += expr.args[::-1]
    return tuple(seen)


_interned: WeakValueDictionary[tuple[object, ...], Expr] = WeakValueDictionary()
_NOTHING: frozenset[str] = frozenset()
_set = object.__setattr__


def node(op: str, args: tuple[Expr, ...], data: Any, shape: Shape) -> Expr:
    """The one node with these fields. Nothing is checked: use `build`."""
    key = (op, args, data, shape)
    expr = _interned.get(key)
    if expr is None:
        expr = _interned[key] = _allocate(op, args, data, shape)
    return expr


def _allocate(op: str, args: tuple[Expr, ...], data: Any, shape: Shape | None) -> Expr:
    """Most nodes can share their sets with an argument."""
    free = frozenset((data,)) if op == "sym" else _NOTHING
    ops, size, outside = _NOTHING, 1, args
    if op in BINDERS:
        free, outside = args[1].free - args[0].free, args[2:]
    for arg in outside:
        if not arg.free <= free:
            free = arg.free if free <= arg.free else free | arg.free
    for arg in args:
        size += arg.size
        if not arg.ops <= ops:
            ops = arg.ops if ops <= arg.ops else ops | arg.ops
    if op not in ops:
        ops = ops | {op}
    expr = Expr()
    _set(expr, "op", op)
    _set(expr, "args", args)
    _set(expr, "data", data)
    _set(expr, "shape", shape or (expr, expr))
    _set(expr, "is_scalar", shape is None or shape == SCALAR)
    _set(expr, "free", free)
    _set(expr, "ops", ops)
    _set(expr, "size", size)
    return expr


ONE = _allocate("num", (), Fraction(1), None)
SCALAR: Shape = (ONE, ONE)
_interned["num", (), Fraction(1), SCALAR] = ONE
