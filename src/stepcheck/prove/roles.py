"""What follows from a symbol's being a size, a limit or an index."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from stepcheck.expr.tree import BINDERS, ONE, Expr
from stepcheck.prove import grids
from stepcheck.prove.form import signs
from stepcheck.prove.form.poly import Atom
from stepcheck.prove.lower import Scope


class Use(NamedTuple):
    """A free symbol that stands in a subscript or a limit of `node`."""

    name: str
    role: Literal["index", "limit", "count"]  # a count is an upper limit with no other symbol in it
    node: Expr
    place: int


def subtrees(exprs: Sequence[Expr]) -> list[Expr]:
    return list(dict.fromkeys(node for expr in exprs for node in expr.walk()))


def _subscripts(node: Expr) -> tuple[Expr, ...]:
    return node.args if node.op == "sym" else node.args[1:] if node.op in ("row", "event") else ()


def _ends(node: Expr) -> tuple[Expr, ...]:
    return node.args[2:] if node.op in ("sum", "prod", "stack") else ()


def whole_symbols(expr: Expr) -> list[str]:
    """The symbols of a sum or product of symbols and integers."""
    if expr.op == "sym":
        return [expr.data]
    if expr.op in ("add", "mul") and expr.size < 100 and all(map(_is_whole, expr.args)):
        return [name for arg in expr.args for name in whole_symbols(arg)]
    return []


def _is_whole(expr: Expr) -> bool:
    return expr.data.denominator == 1 if expr.op == "num" else expr.is_scalar and bool(whole_symbols(expr))


def uses(exprs: Sequence[Expr]) -> list[Use]:
    return list(dict.fromkeys(use for expr in exprs for use in _uses(expr)))


@lru_cache(maxsize=1 << 12)
def _uses(node: Expr) -> tuple[Use, ...]:
    if not node.args:
        return ()
    found = list(_own_uses(node))
    for place, arg in enumerate(node.args):
        hidden = node.args[0].data if node.op in BINDERS and place == 1 else None
        found += [use for use in _uses(arg) if use.name != hidden]
    return tuple(dict.fromkeys(found))


def _own_uses(node: Expr) -> Iterator[Use]:
    for place, index in enumerate(_subscripts(node)):
        yield from (Use(name, "index", node, place) for name in whole_symbols(index))
    for place, end in enumerate(_ends(node)):
        names = whole_symbols(end)
        is_count = end is node.args[-1] and (end.op == "sym" or (len(names) == 1 and _only_adds(end)))
        yield from (Use(name, "count" if is_count else "limit", node, place) for name in names)


def _only_adds(expr: Expr) -> bool:
    """Whether it grows with its symbol."""
    return all(
        part.op != "mul" or all(a.op != "num" or a.data > 0 for a in part.args) for part in expr.walk()
    )


def for_all_indices(scope: Scope, exprs: Sequence[Expr], fixed: frozenset[str]) -> tuple[Scope, list[Atom]]:
    """A scope in which each free index of the expressions that is not `fixed` stands for any integer."""
    variables = []
    for name in sorted(
        {use.name for use in uses(exprs) if use.role == "index" and "#" not in use.name} - fixed
    ):
        variables.append(scope.ring.variable("any"))
        scope = scope.binding(name, grids.scalar(variables[-1].poly))
    return scope, variables


def bound_index(scope: Scope, use: Use, nodes: Sequence[Expr]) -> None:
    """A free index lies within its matrix, or within the widest range that its family is summed over."""
    node, index = use.node, _subscripts(use.node)[use.place]
    found = [(ONE, node.args[0].shape[0])] if node.op == "row" else list(_ranges(nodes, node, use.place))
    bound = {use.name, *(binder.args[0].data for binder in nodes if binder.op in BINDERS)}
    if (
        index.op != "sym"
        or index.args
        or not found
        or any(end.free & bound for ends in found for end in ends)
    ):
        return
    value = scope.scalar(index)
    firsts, lasts = ([scope.end(ends[k]) for ends in found] for k in (0, 1))
    if all(first.number is not None for first in firsts):
        signs.learn(value - min(1, *(first.constant for first in firsts)), signs.NONNEGATIVE)
    plain = {last - last.constant for last in lasts}
    if len(plain) == 1 and scope.ring.infinity not in plain and (node.op == "row" or any(plain)):
        signs.learn(plain.pop() + max(0, *(last.constant for last in lasts)) - value, signs.NONNEGATIVE)


def _ranges(nodes: Sequence[Expr], member: Expr, place: int) -> Iterator[tuple[Expr, Expr]]:
    for binder in nodes:
        if _ends(binder) and (member.op != "sym" or member.data in binder.free):
            inside = (n for n in binder.args[1].walk() if (n.op, n.data) == (member.op, member.data))
            if any(_subscripts(n)[place : place + 1] == binder.args[:1] for n in inside):
                yield (ONE if binder.op == "stack" else binder.args[2], binder.args[-1])
