"""Finds the general term behind `a_1 + a_2 + ... + a_n`."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from stepcheck.expr.build import num, sym
from stepcheck.expr.rewrite import fresh, with_args
from stepcheck.expr.tree import BINDERS, Expr
from stepcheck.interpret.raw import COUNTER, is_plain, raw
from stepcheck.syntax.nodes import Unreadable

DOTS = sym(r"\dots")


class Run(NamedTuple):
    before: list[Expr]
    counter: Expr
    term: Expr
    first: Expr
    last: Expr
    after: list[Expr]


def run_in(items: Sequence[Expr]) -> Run:
    """The run that the first DOTS stands for, taking in the neighbours that fit it."""
    at = items.index(DOTS)
    before, after = list(items[:at]), list(items[at + 1 :])
    if not before or not after:
        raise Unreadable("the terms that its dots stand for are not clear")
    index = fresh(COUNTER, {part.data for part in before[-1].walk() if part.op == "sym"})
    start, end = before.pop(), after.pop(0)
    term, first, last = _generalise(start, end, index)
    confirmed = False
    while before and (value := _instance(before[-1], start, term, index)) is not None:
        if _offset(value, first) != 1:
            raise Unreadable("the terms that its dots stand for do not count up by one")
        first, start, confirmed = value, before.pop(), True
    while (
        after and (value := _instance(after[0], end, term, index)) is not None and _offset(last, value) == 1
    ):
        last, end = value, after.pop(0)
    if term is index and not confirmed and first is not num(1):
        raise Unreadable("the terms that its dots stand for are not clear")
    return Run(before, index, term, first, last, after)


def _generalise(start: Expr, end: Expr, index: Expr) -> tuple[Expr, Expr, Expr]:
    ends: list[tuple[Expr, Expr]] = []

    def common(a: Expr, b: Expr) -> Expr:
        if a is b:
            return a
        if _linear(a) is None or _linear(b) is None:
            rebinds = a.op in BINDERS and a.args[:1] != b.args[:1]
            if rebinds or (a.op, a.data, len(a.args)) != (b.op, b.data, len(b.args)):
                raise Unreadable("the terms on both sides of its dots do not match")
            return with_args(a, map(common, a.args, b.args))
        ends.append((a, b))
        shift = _offset(ends[0][0], a)
        if shift is None or shift != _offset(ends[0][1], b):
            raise Unreadable("the terms on both sides of its dots do not match")
        return raw("add", index, num(shift)) if shift else index

    term = common(start, end)
    if not ends or (_offset(*ends[0]) or 0) < 0 or (ends[0][1].op == "num" and ends[0][0].op != "num"):
        raise Unreadable("the terms that its dots stand for do not count up")
    return term, *ends[0]


def _instance(candidate: Expr, known: Expr, term: Expr, index: Expr) -> Expr | None:
    """The index at which `term` is `candidate`, given that it is `known` at another."""
    pending = [(candidate, known, term)]
    found: Expr | None = None
    while pending:
        ours, theirs, pattern = pending.pop(0)
        if pattern is index:
            found = found or ours
        elif index.data not in pattern.free:
            if ours is not theirs:
                return None
        elif (ours.op, ours.data, len(ours.args)) == (
            pattern.op,
            pattern.data,
            len(pattern.args),
        ) and _linear(ours) is None:
            pending += zip(ours.args, theirs.args, pattern.args, strict=True)
        elif _linear(ours) is None:
            return None
    return found if found is not None and _linear(found) is not None else None


def _linear(expr: Expr) -> tuple[Expr | None, Fraction] | None:
    """A number, or a symbol plus a number, as (symbol, number)."""
    if expr.op == "num":
        return None, expr.data
    if is_plain(expr):
        return expr, Fraction(0)
    if expr.op == "add" and len(expr.args) == 2 and is_plain(expr.args[0]) and expr.args[1].op == "num":
        return expr.args[0], expr.args[1].data
    return None


def _offset(low: Expr, high: Expr) -> Fraction | None:
    a, b = _linear(low), _linear(high)
    return b[1] - a[1] if a and b and a[0] is b[0] else None
