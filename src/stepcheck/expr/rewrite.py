"""Substitution, and rewriting by the equations that an author has stated."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from stepcheck.expr.build import sym
from stepcheck.expr.tree import BINDERS, Expr, node


def with_args(expr: Expr, args: Iterable[Expr]) -> Expr:
    """The same operation on other arguments of the same shapes."""
    new = tuple(args)
    return expr if new == expr.args else node(expr.op, new, expr.data, expr.shape)


def transform(expr: Expr, change: Callable[[Expr], Expr], within: str | None = None) -> Expr:
    """Apply `change` from the leaves up, skipping subtrees that lack the operation `within`."""
    return _transformed(expr, change, within, {})


def _transformed(
    part: Expr, change: Callable[[Expr], Expr], within: str | None, done: dict[Expr, Expr]
) -> Expr:
    # Not a closure, which would refer to itself and so leave work for the garbage collector.
    if within is not None and within not in part.ops:
        return part
    if part not in done:
        done[part] = change(with_args(part, [_transformed(arg, change, within, done) for arg in part.args]))
    return done[part]


def fresh(variable: Expr, taken: Iterable[str]) -> Expr:
    """A plain symbol like `variable` whose name is not taken."""
    name, used = variable.data.replace("#", r"\cdot"), set(taken)
    while name in used:
        name += "'"
    return sym(name, variable.shape)


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free plain symbols by name, renaming bound variables so that none captures a value."""
    if expr.free.isdisjoint(values):
        return expr
    if expr.op == "sym" and not expr.args:
        return values[expr.data]
    if expr.op not in BINDERS:
        return with_args(expr, (substitute(arg, values) for arg in expr.args))
    variable, body, *rest = expr.args
    inner = {name: value for name, value in values.items() if name != variable.data and name in body.free}
    incoming = {name for value in inner.values() for name in value.free}
    if variable.data in incoming:
        inner[expr.args[0].data] = variable = fresh(variable, incoming | body.free)
    return with_args(expr, (variable, substitute(body, inner), *(substitute(arg, values) for arg in rest)))


@dataclass(frozen=True)
class Rule:
    """pattern = replacement, for all values of the symbols named in `variables`."""

    pattern: Expr
    replacement: Expr
    variables: frozenset[str] = frozenset()
    label: str = ""  # how a result names the rule

    def apply(self, expr: Expr, done: dict[Expr, Expr] | None = None) -> Expr:
        """Rewrite every match once. `done` keeps this rule's results for subtrees from call to call.

        A replacement may use variables that are bound around the match: under an integral over x, y = 2x
        means just that. A symbol that is itself bound there is not the one that the rule speaks of.
        """
        needed, ops = self.pattern.free - self.variables, self.pattern.ops - {"sym"} or self.pattern.ops
        is_there = needed <= expr.free and ops <= expr.ops
        return self._visit(expr, needed, ops, {} if done is None else done) if is_there else expr

    def _visit(self, part: Expr, needed: frozenset[str], ops: frozenset[str], done: dict[Expr, Expr]) -> Expr:
        result = done.get(part)
        if result is None:
            args, places = list(part.args), range(len(part.args))
            if part.op == "partial":
                places = range(0 if args[1].free & needed else 1)
            elif part.op in BINDERS:
                places = places[2 if args[0].data in needed else 1 :]
            for at in places:
                if needed <= args[at].free and ops <= args[at].ops:
                    args[at] = self._visit(args[at], needed, ops, done)
            result = done[part] = self._at_root(with_args(part, args))
        return result

    def _at_root(self, expr: Expr) -> Expr:
        found: dict[str, Expr] = {}
        if expr.op == self.pattern.op and _match(self.pattern, expr, self.variables, found):
            return substitute(self.replacement, found)
        return expr


def _match(pattern: Expr, expr: Expr, variables: frozenset[str], found: dict[str, Expr]) -> bool:
    if pattern.shape != expr.shape:
        return False
    if pattern.op == "sym" and pattern.data in variables:
        return found.setdefault(pattern.data, expr) is expr
    if pattern.op != expr.op or pattern.data != expr.data or len(pattern.args) != len(expr.args):
        return False
    if pattern.op not in BINDERS:
        return all(_match(p, e, variables, found) for p, e in zip(pattern.args, expr.args, strict=True))
    (ours, body, *rest), theirs = pattern.args, expr.args[0]
    if ours.shape != theirs.shape or (ours is not theirs and theirs.data in body.free):
        return False
    body = substitute(body, {ours.data: theirs})
    inside: dict[str, Expr] = {}
    return (
        _match(body, expr.args[1], variables - theirs.free, inside)
        and all(theirs.data not in v.free and found.setdefault(n, v) is v for n, v in inside.items())
        and all(_match(p, e, variables, found) for p, e in zip(rest, expr.args[2:], strict=True))
    )
