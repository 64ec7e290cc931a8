"""The values of arithmetic, matrix operations and case distinctions."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from operator import mul
from typing import TYPE_CHECKING

import numpy as np

from stepcheck.expr.tree import Expr
from stepcheck.sample import dual
from stepcheck.sample.dual import Array, Value, linear, matrix, scalar
from stepcheck.sample.work import Invalid

if TYPE_CHECKING:
    from stepcheck.sample.scope import Scope

_BINARY = {"max": "larger", "min": "smaller", "binom": "binom", "power": "power"}
_RELATIONS: dict[str, Callable[[Value], Value]] = {
    "=": lambda order: order == 0,
    "!=": lambda order: order != 0,
    "<": lambda order: order < 0,
    "<=": lambda order: order <= 0,
}


def _constant(scope: Scope, expr: Expr) -> Value:
    f = scope.world.arithmetic
    return f.pi if expr.data == "pi" else f.apply("exp", f.lift(1)) if expr.data == "e" else f.lift(math.inf)


def _add(scope: Scope, expr: Expr) -> Value:
    value = scope.value
    result = value(expr.args[0])
    for term in expr.args[1:]:
        result = result + value(term)
    return result


def _multiply(scope: Scope, expr: Expr) -> Value:
    number = product = None
    for factor in expr.args:
        x = scope.value(factor)
        if factor.is_scalar:
            number = x if number is None else number * x
        else:
            product = x if product is None else product @ x
    if product is None:
        return number
    if expr.is_scalar:
        product = scalar(product)
    return product if number is None else product * number


def _power(scope: Scope, expr: Expr) -> Value:
    f, (base, exponent) = scope.world.arithmetic, expr.args
    if not expr.is_scalar:
        return f.matrix_power(scope.value(base), scope.value(exponent))
    if base.op == "const" and base.data == "e":
        return f.apply("exp", scope.value(exponent))
    if base.op == "norm" and base.data == "2":  # its square is smooth at 0, though it is not
        x = scope.value(base.args[0])
        return f.power(dual.entry_sum(x * x), scope.value(exponent) * 0.5)
    return f.power(scope.value(base), scope.value(exponent))


def _function(scope: Scope, expr: Expr) -> Value:
    f = scope.world.arithmetic
    if expr.data in _BINARY:
        return getattr(f, _BINARY[expr.data])(*map(scope.value, expr.args))
    x = scope.value(expr.args[0])
    if expr.data == "gamma" and scope.parent:  # in a sum, a term divided by (-1)! vanishes
        near = f.plain(x)
        pole = (near <= 0) & (near % 1 == 0)
        if pole is True:
            return f.lift(math.inf)
        if pole is not False and pole.any():
            return dual.where(pole, f.lift(math.inf), f.apply("gamma", x))
    return f.apply(expr.data, x)


def _norm(scope: Scope, expr: Expr) -> Value:
    f, x = scope.world.arithmetic, scope.value(expr.args[0])
    if expr.data == "2":
        return f.sqrt(dual.entry_sum(x * x))
    sizes = dual.flattened(f.apply("abs", x))
    if expr.data == "1":
        return dual.entry_sum(sizes)
    return reduce(f.larger, (scalar(dual.column(sizes, j)) for j in range(dual.shape_of(sizes)[1])))


def _kron(scope: Scope, expr: Expr) -> Value:
    scope.dimensions(expr)
    left, right = map(scope.value, expr.args)
    (rows, columns), counts = dual.shape_of(right), dual.shape_of(left)
    spread = linear(lambda a: a.repeat(rows, -2).repeat(columns, -1), left)
    return spread * linear(lambda a: np.tile(a, counts), right)


def _row(scope: Scope, expr: Expr) -> Value:
    x, index = scope.value(expr.args[0]), scope.integer(expr.args[1])
    if not 1 <= index <= dual.shape_of(x)[0]:
        raise Invalid("an index is out of range")
    return linear(lambda a: a[..., index - 1 : index, :], x)


def _stack(scope: Scope, expr: Expr) -> Value:
    index, body, _ = expr.args
    count = scope.dimensions(expr)[0]
    return dual.join([scope.at(index.data, k).value(body) for k in range(1, count + 1)], -2)


def _block(scope: Scope, expr: Expr) -> Value:
    cells = [scope.value(cell) for cell in expr.args]
    return dual.join([dual.join(cells[k : k + expr.data], -1) for k in range(0, len(cells), expr.data)], -2)


def _compare(scope: Scope, expr: Expr) -> Value:
    f = scope.world.arithmetic
    order = f.order(*map(scope.value, expr.args))
    return f.lift(_RELATIONS[expr.data](order) + 0.0 * order)  # the last term keeps NaN


def _cases(scope: Scope, expr: Expr, start: int = 0) -> Value:
    if start == len(expr.args):
        raise Invalid("no case applies")
    condition = scope.world.arithmetic.plain(scope.value(expr.args[start]))
    if type(condition) is float:
        return scope.value(expr.args[start + 1]) if condition else _cases(scope, expr, start + 2)
    chosen = or_nan(scope.value, expr.args[start + 1])
    return dual.where(condition != 0, chosen, or_nan(_cases, scope, expr, start + 2)) + 0 * condition


def or_nan(compute: Callable[..., Value], *arguments: object) -> Value:
    try:
        return compute(*arguments)
    except Invalid:
        return math.nan


def _rearranged(change: Callable[[Array], Array]) -> Callable[[Scope, Expr], Value]:
    return lambda scope, expr: linear(change, scope.value(expr.args[0]))


def _shaped(rule: Callable[[Scope, Expr], Value]) -> Callable[[Scope, Expr], Value]:
    """For a rule that always makes an array: a scalar result becomes a plain number."""
    return lambda scope, expr: scalar(rule(scope, expr)) if expr.is_scalar else rule(scope, expr)


RULES: dict[str, Callable[[Scope, Expr], Value]] = {
    "num": lambda scope, expr: scope.world.arithmetic.lift(expr.data),
    "const": _constant,
    "add": _add,
    "mul": _multiply,
    "pow": _power,
    "fn": _function,
    "identity": lambda scope, expr: scope.world.arithmetic.identity(scope.dimensions(expr)[0]),
    "filled": lambda scope, expr: scope.world.arithmetic.lift(
        np.full(scope.dimensions(expr), float(expr.data))
    ),
    "transpose": lambda scope, expr: dual.transposed(scope.value(expr.args[0])),
    "trace": lambda scope, expr: dual.trace(scope.value(expr.args[0])),
    "det": lambda scope, expr: scope.world.arithmetic.det(matrix(scope.value(expr.args[0]))),
    "norm": _norm,
    "hadamard": lambda scope, expr: reduce(mul, map(scope.value, expr.args)),
    "kron": _shaped(_kron),
    "vec": _shaped(_rearranged(lambda a: a.swapaxes(-1, -2).reshape(*a.shape[:-2], -1, 1))),
    "diag": _shaped(_rearranged(lambda a: a * np.eye(a.shape[-2]))),
    "diagonal": _shaped(_rearranged(lambda a: a.diagonal(0, -1, -2)[..., None])),
    "row": _shaped(_row),
    "stack": _shaped(_stack),
    "block": _shaped(_block),
    "compare": _compare,
    "cases": _cases,
}
