"""Lines that write themselves. They are only proposals: the judge checks each like any other."""

from __future__ import annotations

from stepcheck.api.errors import UsageError
from stepcheck.api.scope import Scope, unfold
from stepcheck.expr import build
from stepcheck.expr.latex import latex
from stepcheck.expr.rewrite import substitute, with_args
from stepcheck.expr.settle import settle
from stepcheck.expr.tree import ONE, Expr
from stepcheck.prove.tidy import tidy


def _tidied(expr: Expr, scope: Scope, factor: bool) -> Expr:
    result = tidy(settle(unfold(expr, scope.rules)), scope.assumptions, factor=factor)
    if result is None:
        raise UsageError(f"found no tidy form of {latex(expr)}: state this line, and it will be checked")
    return scope.with_named_rows(result)


def expanded(expr: Expr, scope: Scope) -> Expr:
    if expr.op == "argopt":
        return build.argopt(expr.data, expr.args[0], expanded(expr.args[1], scope))
    return _tidied(expr, scope, factor=False)


def differentiated(expr: Expr, scope: Scope) -> Expr:
    """Each outermost derivative is taken. What stands around them stays as it was written."""
    if expr.op in ("add", "mul", "transpose"):
        return with_args(expr, (differentiated(arg, scope) for arg in expr.args))
    return expr if expr.ops.isdisjoint(("partial", "deriv")) else _tidied(expr, scope, factor=True)


def _scale_and_rest(expr: Expr) -> tuple[list[Expr], list[Expr]]:
    factors = _flat(expr)
    scale = [f for f in factors if f.is_scalar and (f.op in ("num", "sym", "pow") or not expr.is_scalar)]
    return scale, [f for f in factors if f not in scale]


def _flat(expr: Expr) -> list[Expr]:
    return [part for factor in expr.args for part in _flat(factor)] if expr.op == "mul" else [expr]


def solution(left: Expr, right: Expr, unknown: Expr, scope: Scope) -> Expr:
    """The value of a scalar or column `unknown` at which A unknown = b, the equation being of that form."""
    residual = settle(unfold(build.sub(left, right), scope.rules))
    if unknown.shape[1] is not ONE or residual.shape != unknown.shape:
        raise UsageError(
            f"solve needs a scalar or column, and as many equations as {latex(unknown)} has entries"
        )
    slope = _tidied(build.deriv(unknown, residual, unknown), scope, factor=True)
    if unknown.data not in residual.free or unknown.data in slope.free:
        raise UsageError(f"the equation is not linear in {latex(unknown)}: state its solution with implies")
    if slope is build.filled(0, slope.shape):
        raise UsageError(f"{latex(unknown)} cancels out of the equation")
    at_zero = substitute(residual, {unknown.data: build.filled(0, unknown.shape)})
    scale, rest = _scale_and_rest(slope)
    constant = _tidied(build.neg(build.div(at_zero, build.mul(*scale))), scope, factor=True)
    matrix = build.mul(*rest)
    if matrix is ONE or matrix.op == "identity":
        return constant
    if matrix.is_scalar:
        return build.div(constant, matrix)
    before, after = _scale_and_rest(constant)
    inverse = (
        matrix.args[0] if matrix.op == "pow" and matrix.args[1] is build.MINUS_ONE else build.inverse(matrix)
    )
    return build.mul(*before, inverse, *after)
