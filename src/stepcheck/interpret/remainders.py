"""`f(h) = g(h) + O(h^k)` says that the two sides have the same Taylor polynomial of degree k - 1."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import factorial

from stepcheck.expr import build
from stepcheck.expr.build import ZERO
from stepcheck.expr.rewrite import substitute
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret.context import Context
from stepcheck.interpret.raw import is_plain, plus

_BIG_O = ("O", r"\mathcal{O}")
_SMALL = ("h", r"\epsilon", r"\varepsilon", r"\delta", r"\eta")  # these tend to 0 without a word
_HIGHEST_ORDER = 5


def _is_remainder(term: Expr) -> bool:
    return term.op == "call" and term.data in _BIG_O and len(term.args) == 1


def _terms(side: Expr) -> tuple[Expr, ...]:
    return side.args if side.op == "add" else (side,)


def without_remainder(side: Expr) -> Expr:
    return plus([term for term in _terms(side) if not _is_remainder(term)])


def remainder_order(context: Context, sides: Sequence[Expr]) -> tuple[Expr, int] | None:
    """The h and k of the right side's remainder, if h tends to 0 and the left has the same or none."""
    found = [[term.args[0] for term in _terms(side) if _is_remainder(term)] for side in sides]
    if len(found[1]) != 1 or found[0] not in ([], found[1]):
        return None
    variable, order = found[1][0].args if found[1][0].op == "pow" else (found[1][0], ONE)
    if not is_plain(variable) or order.op != "num" or order.data not in range(1, _HIGHEST_ORDER + 1):
        return None
    is_scalar = context.scope.kinds.get(variable.data, "scalar") == "scalar"
    return (
        (variable, int(order.data))
        if is_scalar and (variable.data in _SMALL or _tends_to_zero(context, variable))
        else None
    )


def _tends_to_zero(context: Context, variable: Expr) -> bool:
    here, reading = context.statement, context.reading
    nearby = (
        s for s in reading.note.statements[max(here.number - 8, 0) : here.number + 3] if s.chain.relations
    )
    return any(s.chain.relations[0].text == "to" and reading.sides(s) == [variable, ZERO] for s in nearby)


def taylor(expr: Expr, variable: Expr, order: int) -> Expr:
    terms = []
    for degree in range(order):
        weight = build.mul(build.num(Fraction(1, factorial(degree))), *[variable] * degree)
        terms.append(build.mul(weight, substitute(expr, {variable.data: ZERO})))
        expr = build.deriv(variable, expr, variable)
    return build.add(*terms)
