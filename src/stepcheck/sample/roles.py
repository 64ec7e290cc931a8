"""What the form of an expression says about its symbols: which are sizes, indices, elements of a set."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from stepcheck.expr.build import ZERO, add, neg
from stepcheck.expr.tree import BINDERS, SCALAR, Expr


class Role(NamedTuple):
    kind: Literal[
        "size",  # a size or an upper limit
        "tiny",  # the length of a vector that is integrated over
        "index",
        "count",  # some other whole number
        "above",  # usually larger than the symbol named by `detail`
        "chosen",  # `detail` is (n, k) for a binomial coefficient, so k is at most n
        "extent",  # `detail` is the last value of some index
        "rows",  # picks a row of a matrix that has `detail` of them
        "shifted",  # some index may be 0, or one past the end
        "start",  # `detail` is the first value of some index, a number above 1
        "element",  # ranges over the set `detail`: (domain, shape)
        "labels",  # the elements of the set `detail` serve as indices
        "outcome",  # the value of the random variable named by `detail`
        "support",  # of the random variable named by `detail[0]`: the other items are those of `Support`
        "condition",  # an expectation is conditional on it
        "options",  # `detail` holds all the values for which some case applies
        "rooted",  # a matrix that has a root, and so is positive definite
        "decaying",  # an unknown function that is summed or integrated to infinity
    ]
    name: str
    detail: Any = None


class Support(NamedTuple):
    """The values over which a density is summed: a named set, or a range."""

    op: str
    data: Any
    limits: tuple[Expr, ...]


WHOLE = ("size", "index", "count")
_LINEAR = frozenset(
    (
        "add",
        "transpose",
        "trace",
        "vec",
        "diag",
        "diagonal",
        "row",
        "stack",
        "block",
        "sum",
        "expect",
        "deriv",
    )
)
_BRANCHING = ("abs", "sign", "floor", "ceil", "max", "min", "power", "arcsin", "arccos", "arctan")
_NONE: frozenset[Role] = frozenset()


@lru_cache(maxsize=1 << 12)
def roles(expr: Expr) -> frozenset[Role]:
    found = _NONE
    arguments = expr.args
    if expr.op in BINDERS:
        found, arguments = frozenset(_outside(expr)), arguments[2:]
    for argument in arguments:
        if more := roles(argument):
            found = found | more if found else more
    if expr.op in _OWN:
        found = found.union(_OWN[expr.op](expr))
    return found


@lru_cache(maxsize=1 << 12)
def mentioned(expr: Expr) -> frozenset[str]:
    """The names of its free symbols, unknown functions and distributions."""
    if expr.ops.isdisjoint(("call", "prob")):
        return expr.free
    own = [expr.data] if expr.op == "call" else [f"{expr.data[0]}(...)"] if expr.op == "prob" else []
    return expr.free.union(own, *(mentioned(argument) - argument.free for argument in expr.args))


def is_whole(name: str, expr: Expr) -> bool:
    """Whether the expression needs the symbol to be an integer."""
    return any(role.name == name and role.kind in WHOLE for role in roles(expr))


def is_infinite(limit: Expr) -> bool:
    return "const" in limit.ops and any(part.data == "inf" and part.op == "const" for part in limit.walk())


@lru_cache(maxsize=1 << 12)
def has_branches(expr: Expr) -> bool:
    """Whether it may follow different formulas in different regions, so that signs and order matter."""
    if expr.op == "pow":
        base, exponent = expr.args
        if base.op == "const":
            return has_branches(exponent)
        if exponent.op != "num" or exponent.data.denominator != 1:
            return True
        if (base.op, base.data) in (("norm", "2"), ("fn", "abs")) and exponent.data % 2 == 0:
            return has_branches(base.args[0])
    if (expr.op, expr.data) == ("fn", "power") and expr.args[1].op == "num":
        return expr.args[1].data.denominator != 1 or has_branches(expr.args[0])
    if expr.op in ("compare", "norm", "limit") or (expr.op == "fn" and expr.data in _BRANCHING):
        return True
    return any(map(has_branches, expr.args))


def is_endless(expr: Expr) -> bool:
    """Whether it holds an infinite sum or product, or a limit of a finite one."""
    if "const" not in expr.ops or expr.ops.isdisjoint(("sum", "prod")):
        return False
    if expr.op in ("sum", "prod", "limit") and any(map(is_infinite, expr.args[2:])):
        return True
    return any(map(is_endless, expr.args))


@lru_cache(maxsize=1 << 12)
def degree(expr: Expr, names: frozenset[str]) -> float:
    """An upper bound for the degree as a polynomial in the named symbols; infinite if it is none."""
    if names.isdisjoint(expr.free):
        return 0
    if expr.op == "sym":
        return 1 if expr.data in names else math.inf
    degrees = [degree(argument, names) for argument in expr.args]
    if expr.op in ("mul", "hadamard", "kron"):
        return sum(degrees)
    if expr.op == "pow" and expr.args[1].op == "num":
        base, exponent = expr.args[0], expr.args[1].data
        if base.op == "norm" and base.data == "2" and exponent % 2 == 0:
            degrees[0] = degree(base.args[0], names)
        return degrees[0] * int(exponent) if exponent.denominator == 1 and 0 < exponent < 99 else math.inf
    return max(degrees) if expr.op in _LINEAR else math.inf


def integer_parts(expr: Expr) -> Iterator[str]:
    """The symbols that must be integers for the value to be one."""
    if expr.op == "sym":
        yield expr.data
    elif expr.op in ("add", "mul", "pow") and all(argument.is_scalar for argument in expr.args):
        for argument in expr.args:
            yield from integer_parts(argument)
    elif expr.op == "sum" or (expr.op == "fn" and expr.data in ("max", "min", "abs")):
        yield from (name for argument in expr.args for name in integer_parts(argument) if name in expr.free)


def _as(kind: Any, values: Iterable[Expr]) -> Iterator[Role]:
    return (Role(kind, name) for value in values for name in integer_parts(value))


def _above(larger: Expr, smaller: Expr) -> Iterator[Role]:
    return (Role("above", a, b) for a in integer_parts(larger) for b in integer_parts(smaller) if a != b)


def _shaped(expr: Expr) -> Iterator[Role]:
    if expr.shape != SCALAR:
        yield from _as("size", expr.shape)
        yield from _above(*expr.shape)
        for size in expr.shape:
            yield from roles(size)


def _symbol(expr: Expr) -> Iterator[Role]:
    yield from _as("index", expr.args)
    if any(index.op == "add" or index is ZERO for index in expr.args):
        yield Role("shifted", "")
    yield from _shaped(expr)


def _range(expr: Expr) -> Iterator[Role]:
    first, last = expr.args[2:]
    yield from _as("index", [first])
    yield from _as("size", [last])
    yield from _above(last, first)
    if first is ZERO or first.op == "add":
        yield Role("shifted", "")
    if first.op == "num" and first.data > 1:
        yield Role("start", "", int(first.data))
    for role in roles(expr.args[1]):  # a matrix whose rows are summed has at least that many
        if role.kind == "rows" and role.name == expr.args[0].data:
            yield from _above(role.detail, last)
    if not is_infinite(last):
        yield Role("extent", "", last)


def _row(expr: Expr) -> Iterator[Role]:
    yield from _as("index", expr.args[1:])
    size, index = expr.args[0].shape[0], expr.args[1]
    if index.free:
        ahead = [neg(term) for term in index.args if index.op == "add" and term.op == "num" and term.data > 0]
        yield Role("extent", "", add(size, *ahead))
        yield from (Role("rows", name, size) for name in integer_parts(index))


def _is_fraction(expr: Expr) -> bool:
    """Whether it is a number written with a denominator."""
    if expr.op == "num":
        return bool(expr.data.denominator > 1)
    return not expr.free and (expr.op == "pow" or any(map(_is_fraction, expr.args)))


def _power(expr: Expr) -> Iterator[Role]:
    base, exponent = expr.args
    if base.op == "sym" and not base.is_scalar and _is_fraction(exponent):
        yield Role("rooted", base.data)
    if exponent.free and (not base.is_scalar or (base.op == "num" and base.data < 0)):
        yield from _as("count", [exponent])


def _function(expr: Expr) -> Iterator[Role]:
    if expr.data == "binom":
        yield from _as("count", expr.args)
        yield from _above(*expr.args)
        if all(argument.op == "sym" for argument in expr.args):
            yield Role("chosen", "", tuple(argument.data for argument in expr.args))


def _comparison(expr: Expr) -> Iterator[Role]:
    # Two real numbers drawn at random are never equal.
    if expr.data == "=" and all(side.op in ("sym", "num") for side in expr.args):
        yield from _as("index", expr.args)


def _cases(expr: Expr) -> Iterator[Role]:
    tests = expr.args[::2]
    if all(test.op == "compare" and test.data == "=" and test.args[1].op == "num" for test in tests):
        subjects = {test.args[0].args[0] if test.args[0].op == "row" else test.args[0] for test in tests}
        if len(subjects) == 1 and (subject := subjects.pop()).op == "sym":
            yield Role("options", subject.data, tuple(test.args[1].data for test in tests))


def _event(expr: Expr) -> Iterator[Role]:
    yield from _as("index", expr.args[1:])
    if expr.args[0].op == "sym":
        yield Role("outcome", expr.args[0].data, expr.data)


def _outside(binder: Expr) -> Iterator[Role]:
    """The roles in a binder's body, as seen from outside it."""
    variable, body, *rest = binder.args
    name = variable.data
    yield from _shaped(variable)
    if binder.op == "integral":
        yield from _as("tiny", variable.shape)
    if binder.op == "over" and not rest:
        yield Role("element", name, (binder.data[1], variable.shape))
    if binder.op in ("integral", "sum") and any(map(is_infinite, rest)):
        yield from (
            Role("decaying", part.data) for part in body.walk() if part.op == "call" and name in part.free
        )
    for role in roles(body):
        if (role.kind == "extent" and name in role.detail.free) or (
            role.kind == "chosen" and name in role.detail
        ):
            continue
        if role.kind == "support" and any(name in limit.free for limit in role.detail[1].limits):
            continue
        if role.name != name or role.kind == "element" or binder.op == "deriv":
            yield role
        elif binder.op == "over" and role.kind in WHOLE:
            yield Role("labels", "", binder.data[1])
        elif role.kind == "outcome" and _normalises(binder):
            yield Role("support", "", (role.detail, Support(binder.op, binder.data, tuple(rest))))


def _normalises(binder: Expr) -> bool:
    if binder.op == "over":
        return binder.data[0] in ("sum", "integral") and len(binder.args) == 2
    return binder.op == "sum" or (binder.op == "integral" and not any(a.free for a in binder.args[2:]))


_OWN: dict[str, Callable[[Expr], Iterable[Role]]] = {
    "sym": _symbol,
    **dict.fromkeys(("call", "identity", "filled", "stack"), _shaped),
    **dict.fromkeys(("sum", "prod"), _range),
    "row": _row,
    "pow": _power,
    "fn": _function,
    "compare": _comparison,
    "cases": _cases,
    "event": _event,
    "expect": lambda expr: (Role("condition", name) for given in expr.args[1:] for name in given.free),
}
