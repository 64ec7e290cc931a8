"""The shape rules of sums, calculus and probability."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stepcheck.expr import build, derived
from stepcheck.expr.build import UNREAD
from stepcheck.expr.tree import ONE, Expr, node
from stepcheck.interpret.sizes import Size
from stepcheck.interpret.slots import (
    UNIT,
    Slot,
    flipped,
    like,
    made,
    need_scalar,
    operands,
    scalar,
)

if TYPE_CHECKING:
    from stepcheck.interpret.shapes import Shapes


def _summation(shapes: Shapes, expr: Expr) -> Slot:
    index, body, first, last = expr.args
    count = shapes.size(last) if last.op == "sym" and not last.args else None
    term, lower, upper = (
        shapes.bound(index, count if first is ONE else None, body),
        shapes.slot(first),
        shapes.slot(last),
    )
    maker = build.total if expr.op == "sum" else build.product
    if expr.op == "prod":
        need_scalar(shapes, "a factor of a product", term)
    return Slot(
        term.rows,
        term.columns,
        lambda: maker(index, term.make(), lower.make(), count.settled() if count else upper.make()),
    )


_BINDERS: dict[str, Callable[..., Expr]] = {"integral": build.integral, "limit": build.limit, "at": build.at}


def _binder(shapes: Shapes, expr: Expr) -> Slot:
    variable, body, *others = operands(shapes, expr)
    if expr.op == "over":
        kind, domain = expr.data
        if kind not in ("sum", "integral"):
            need_scalar(shapes, "what is " + kind + "imised" if kind != "prod" else "a factor", body)
        return like(body, lambda v, b, *rest: build.over(kind, v, b, domain, rest), variable, body, *others)
    if expr.op == "at":
        variable, others[0] = shapes.alike([variable, others[0]], "equate", False)
    return like(
        body,
        _BINDERS[expr.op],
        variable,
        body,
        *others,
    )


def _argopt(shapes: Shapes, expr: Expr) -> Slot:
    variable, body, *others = operands(shapes, expr)
    need_scalar(shapes, "an objective", body)
    sense, restriction = expr.data

    def make(v: Expr, objective: Expr, *rest: Expr) -> Expr:
        return node(
            "argopt", (v, objective, *rest), sense + (f" {restriction}" if restriction else ""), v.shape
        )

    return like(variable, make, variable, body, *others)


def _derivative_sizes(shapes: Shapes, body: Slot, variable: Slot) -> tuple[Size, Size]:
    if variable.is_scalar:
        return body.rows, body.columns
    if body.is_column and variable.is_column:
        return body.rows, variable.rows
    need_scalar(shapes, "what is differentiated by an array", body)
    return variable.rows, variable.columns


def _partial(shapes: Shapes, expr: Expr) -> Slot:
    body, target = operands(shapes, expr)
    is_row_gradient = (
        body.rows.is_one
        and not body.is_scalar
        and target.is_column
        and not shapes.matcher.match(body.columns, UNIT)
    )
    body = flipped(body) if is_row_gradient else body
    slot = made(*_derivative_sizes(shapes, body, target), build.partial, body, target)
    flips = {"row": body.is_scalar, "transposed": body.is_column and target.is_column}.get(expr.data, False)
    return flipped(slot) if flips != (is_row_gradient and expr.data != "row") else slot


def _deriv(shapes: Shapes, expr: Expr) -> Slot:
    point = shapes.slot(expr.args[2])
    if expr.args[2] is not expr.args[0]:
        shapes.with_shape(expr.args[0], point)
    variable, body = shapes.slot(expr.args[0]), shapes.slot(expr.args[1])
    return made(*_derivative_sizes(shapes, body, variable), build.deriv, variable, body, point)


def _cases(shapes: Shapes, expr: Expr) -> Slot:
    parts = operands(shapes, expr)
    values = shapes.alike(parts[1::2], "choose between", False)
    return Slot(
        values[0].rows,
        values[0].columns,
        lambda: build.cases([(c.make(), v.make()) for c, v in zip(parts[::2], values, strict=True)]),
    )


def _compare(shapes: Shapes, expr: Expr) -> Slot:
    def test(a: Expr, b: Expr) -> Expr:
        return (
            build.compare(expr.data, a, b)
            if a.is_scalar and b.is_scalar
            else build.call(UNREAD + expr.data, (a, b))
        )

    return scalar(test, *operands(shapes, expr))


def _expect(shapes: Shapes, expr: Expr) -> Slot:
    body, *given = operands(shapes, expr)
    return like(body, lambda value, *rest: build.expect(value, expr.data, rest), body, *given)


def _cov(shapes: Shapes, expr: Expr) -> Slot:
    a, b, *given = operands(shapes, expr)
    shapes.need(a.columns, b.columns, "cannot take the covariance of {} and {}", a, b)
    return made(a.rows, b.rows, lambda x, y, *rest: build.covariance(x, y, expr.data, rest), a, b, *given)


def _normal(shapes: Shapes, expr: Expr) -> Slot:
    *centred, spread = operands(shapes, expr)
    value, mean = shapes.alike(centred, "subtract", False)
    shapes.need(value.columns, UNIT, "a normal density needs a vector, not {}", value)
    for size in (spread.rows, spread.columns):
        shapes.need(size, value.rows, "{} cannot be the covariance of {}", spread, value)
    return scalar(derived.normal_density, value, mean, spread)


def _softmax(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = operands(shapes, expr)
    shapes.need(value.columns, UNIT, "softmax needs a vector, not {}", value)
    return like(value, derived.softmax, value)


def _as_is(shapes: Shapes, expr: Expr) -> Slot:
    return scalar(lambda *args: node(expr.op, args, expr.data, (ONE, ONE)), *operands(shapes, expr))


RULES: dict[str, Callable[[Shapes, Expr], Slot]] = {
    "sum": _summation,
    "prod": _summation,
    **dict.fromkeys(("over", "integral", "limit", "at"), _binder),
    "argopt": _argopt,
    "partial": _partial,
    "deriv": _deriv,
    "cases": _cases,
    "compare": _compare,
    "expect": _expect,
    "cov": _cov,
    "normal": _normal,
    "softmax": _softmax,
    "event": _as_is,
    "prob": _as_is,
}
