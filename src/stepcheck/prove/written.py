"""Signs that show in how an expression is written, and that multiplying out would hide."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from stepcheck.expr import build
from stepcheck.expr.tree import Expr
from stepcheck.prove.form import definite, signs
from stepcheck.prove.form.poly import Unsupported
from stepcheck.prove.lower import Scope


def sign(scope: Scope, expr: Expr) -> int:
    """The sign of a scalar. Of a square matrix, POSITIVE means definite and NONNEGATIVE semidefinite."""
    memo, key = scope.ring.memo, ("written", scope, expr)
    if key not in memo:
        try:
            cell = scope.lower(expr).only
            bits = signs.sign(cell.body) if expr.is_scalar else definite.of_matrix(cell)
        except Unsupported:
            bits = signs.ANY
        memo[key] = bits if bits in (signs.POSITIVE, signs.NEGATIVE) else bits & _of_form(scope, expr) or bits
    result: int = memo[key]
    return result


def _of_form(scope: Scope, expr: Expr) -> int:
    op, args = expr.op, expr.args
    scope.ring.spend(1)
    if op == "norm" or (op == "pow" and expr.is_scalar and args[1].op == "num" and args[1].data % 2 == 0):
        return signs.NONNEGATIVE
    if op == "add":
        return reduce(signs.plus, (sign(scope, arg) for arg in args))
    if op == "mul":
        return _of_product(scope, args)
    if op in ("trace", "det", "expect", "transpose") or (op == "pow" and args[1] is build.MINUS_ONE):
        bits = sign(scope, args[0])
        return signs.ANY if bits & signs.NEGATIVE else bits
    if op == "sum" or (op == "over" and expr.data[0] in ("sum", "integral")):
        try:
            return sign(scope.entered(expr)[1], args[1]) | signs.ZERO
        except Unsupported:
            return signs.ANY
    return signs.ANY


def factors(args: Sequence[Expr]) -> list[Expr]:
    """The factors of nested products. A product of matrices that is a scalar stays whole."""
    return [
        part
        for arg in args
        for part in (
            factors(arg.args) if arg.op == "mul" and (not arg.is_scalar or _all_scalars(arg)) else [arg]
        )
    ]


def _all_scalars(expr: Expr) -> bool:
    return all(arg.is_scalar for arg in expr.args)


def _of_product(scope: Scope, args: Sequence[Expr]) -> int:
    parts = factors(args)
    scalars, chain = [p for p in parts if p.is_scalar], [p for p in parts if not p.is_scalar]
    bits = signs.POSITIVE
    for part in dict.fromkeys(scalars):
        bits = signs.times(bits, signs.to_power(sign(scope, part), scalars.count(part)))
    while len(chain) > 1 and _are_transposes(scope, chain[0], chain[-1]):
        bits, chain = bits | signs.ZERO, chain[1:-1]
    if len(chain) > 1:
        return signs.ANY
    return signs.times(bits, sign(scope, chain[0])) if chain else bits


def _are_transposes(scope: Scope, left: Expr, right: Expr) -> bool:
    return left.shape == right.shape[::-1] and all(
        c.is_zero() for c in scope.lower(build.sub(left, build.transpose(right)))
    )
