"""Expressions whose shapes are not known yet.

A raw expression is an `Expr` in which every node is marked scalar. It has the operations of `build`, and
these, whose meaning `shapes` decides:

    bars(x)                      modulus, determinant or length
    inner(a, b)  dot(a, b)       an inner product; a product written with a dot
    entry(x, i[, j])             an entry of a vector or matrix
    tuple(a, b, ...)             a list in brackets; `data` is its separator
    family(stack)                x_1, ..., x_n side by side
    normal(x, mean, spread)      the normal density
    softmax(x)  cov(a, b, ...)   as named
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from stepcheck.expr.build import MINUS_ONE, ZERO, sym
from stepcheck.expr.tree import ONE, SCALAR, Expr, node

CONSTANT = sym(r"\text{const}")
DUMMY = sym(r"u_\ast")  # the variable of f in f'(x)
ONES = sym(r"\mathbf{1}")
COUNTER = sym(r"i_\ast")  # the index that an ellipsis leaves unnamed


def raw(op: str, *args: Expr, data: Any = None) -> Expr:
    return node(op, args, data, SCALAR)


def times(factors: Sequence[Expr]) -> Expr:
    return raw("mul", *factors) if len(factors) > 1 else factors[0] if factors else ONE


def plus(terms: Sequence[Expr]) -> Expr:
    return raw("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def reciprocal(value: Expr) -> Expr:
    return raw("pow", value, MINUS_ONE)


def is_plain(expr: Expr) -> bool:
    return expr.op == "sym" and not expr.args


def symbols_in(expr: Expr) -> list[Expr]:
    """The free symbols, family members included, in order of appearance."""
    return [part for part in expr.walk() if part.op == "sym" and part.data in expr.free]
