"""Removes the operations that only authors write: `partial`, `at` and `shown`."""

from __future__ import annotations

from collections.abc import Sequence

from stepcheck.expr import build
from stepcheck.expr.rewrite import Rule, fresh, substitute, transform, with_args
from stepcheck.expr.tree import Expr

HIDDEN_DERIVATIVE = (
    build.UNREAD + r"\partial"
)  # names the `call` for a derivative whose dependence is not shown
_SURFACE = frozenset(("partial", "at", "shown"))
_ROUNDS = 8


def settle(expr: Expr, definitions: Sequence[Rule] = (), closed: bool = True) -> Expr:
    """Inside a derivative, the definitions that depend on its variable are substituted first.

    Unless `closed`, a lone symbol may depend on the variable in a way that we were not told.
    """
    if expr.ops.isdisjoint(_SURFACE):
        return expr
    if expr.op == "shown":
        return settle(expr.args[0], definitions, closed)
    if expr.op == "partial":
        body, target = expr.args[0], settle(expr.args[1])
        body = _expanded(settle(body, definitions, closed), target, definitions, closed)
        return _derivative(body, target, closed) or build.call(HIDDEN_DERIVATIVE, (body, target), expr.shape)
    settled = with_args(expr, (settle(arg, definitions, closed) for arg in expr.args))
    if expr.op == "at":
        variable, body, point = settled.args
        if variable.args:
            return transform(body, lambda part: point if part is variable else part)
        return substitute(_expanded(body, variable, definitions, closed), {variable.data: point})
    return settled


def _names(expr: Expr) -> set[str]:
    return {*expr.free, *(str(part.data) for part in expr.walk() if part.op in ("call", "prob"))}


def _expanded(body: Expr, target: Expr, definitions: Sequence[Rule], closed: bool) -> Expr:
    variable = str(next((part.data for part in target.walk() if part.op in ("sym", "call")), ""))
    varying, needed = {variable}, list[Rule]()
    others = [
        (rule, _names(rule.replacement) - rule.variables)
        for rule in definitions
        if rule.pattern.data != variable
    ]
    while found := [rule for rule, names in others if rule not in needed and names & varying]:
        needed += found
        varying |= {str(rule.pattern.data) for rule in found}
    needed = [rule for rule in definitions if rule in needed]
    for _ in range(_ROUNDS):
        before = body
        for rule in needed:
            body = rule.apply(body) if body.size < 2000 else body
        body = settle(body, [rule for rule in definitions if rule not in needed], closed)
        if body is before:
            break
    return body


def _derivative(body: Expr, target: Expr, closed: bool) -> Expr | None:
    symbol = next((part for part in target.walk() if part.op == "sym"), None)
    if symbol is None or (
        not closed and symbol.data not in body.free and body.op in ("sym", "call", "prob", "expect", "row")
    ):
        return None
    step = fresh(build.sym("t", target.shape), _all_names(body) | _all_names(target))
    if target is symbol:
        return _by_member(body, symbol, step) if symbol.args else build.deriv(symbol, body, symbol)
    if target.op == "pow" and target.args == (symbol, build.TWO) and not symbol.args:
        return build.deriv(step, substitute(body, {symbol.data: build.sqrt(step)}), target)
    if all(part.op in ("row", "transpose") for part in _spine(target, symbol)) and body.is_scalar:
        gradient = _derivative(body, symbol, closed)
        return gradient and transform(target, lambda part: gradient if part is symbol else part)
    renamed = transform(body, lambda part: step if part is target else part)
    return (
        build.deriv(step, renamed, target)
        if step.data in renamed.free and symbol.data not in renamed.free
        else None
    )


def _spine(expr: Expr, symbol: Expr) -> list[Expr]:
    return [] if expr is symbol or not expr.args else [expr, *_spine(expr.args[0], symbol)]


def _all_names(expr: Expr) -> set[str]:
    return {part.data for part in expr.walk() if part.op == "sym"}


def _by_member(body: Expr, member: Expr, step: Expr) -> Expr:
    """Moves x_j by a step wherever the body has an x_k with k = j."""
    places = {f"#{number}": index for number, index in enumerate(member.args)}

    def moved(part: Expr) -> Expr:
        if part.op != "sym" or part.data != member.data:
            return part
        tests = [
            build.compare("=", index, build.sym(place))
            for index, place in zip(part.args, places, strict=True)
        ]
        return build.add(part, build.mul(*tests, step))

    return build.deriv(step, substitute(transform(body, moved), places), build.filled(0, member.shape))
