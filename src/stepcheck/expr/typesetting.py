"""The conventions of printed mathematics: when brackets are needed, and what goes under a fraction bar."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from stepcheck.expr import build
from stepcheck.expr.tree import ONE, Expr

_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|left)(?![a-zA-Z])")
ONE_TOKEN = re.compile(r"[a-zA-Z0-9]|\\top")
_GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]")


class Binding(IntEnum):
    """How tightly a piece of text holds together, loosest first."""

    SUM = 0
    NEGATIVE = 1
    OPEN = 2  # would swallow a factor written after it, as a sum or a bare logarithm does
    PRODUCT = 3
    FACTOR = 4  # cannot take a superscript as it stands
    ATOM = 5


class Text(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM


def fenced(text: str, opening: str = "(", closing: str = ")") -> str:
    if _TALL.search(text):
        return rf"\left{opening} {text} \right{closing}"
    return f"{opening} {text} {closing}" if opening[-1].isalpha() else opening + text + closing


def bracketed(piece: Text, at_least: Binding) -> str:
    return piece.text if piece.binding >= at_least else fenced(piece.text)


def script(mark: str, text: str) -> str:
    return "" if not text else mark + text if ONE_TOKEN.fullmatch(text) else f"{mark}{{{text}}}"


def outermost(text: str) -> str:
    """What is left of `text` without its bracketed parts."""
    while (shorter := _GROUP.sub("", text)) != text:
        text = shorter
    return text


def is_inner_product(expr: Expr) -> bool:
    return expr.op == "mul" and expr.is_scalar and not all(factor.is_scalar for factor in expr.args)


def flat_factors(expr: Expr) -> Iterator[Expr]:
    """Nested products in one row. An inner product stays whole, and so does a later fraction."""
    for position, factor in enumerate(expr.args):
        fraction = position > 0 and any(reciprocal(part) is not None for part in factor.args)
        if factor.op == "mul" and not is_inner_product(factor) and not fraction:
            yield from flat_factors(factor)
        else:
            yield factor


def reciprocal(factor: Expr) -> Expr | None:
    """What stands under the fraction bar for a negative power of a scalar."""
    if factor.op != "pow" or not factor.is_scalar or factor.args[1].op != "num" or factor.args[1].data >= 0:
        return None
    base, exponent = factor.args
    return base if exponent is build.MINUS_ONE else build.power(base, build.neg(exponent))


def as_fraction(factors: Sequence[Expr]) -> tuple[bool, list[Expr], list[Expr], list[Expr]]:
    """The sign, numerator and denominator of the factors up to the last divisor, and those after it."""
    negative, leading = False, True
    above: list[Expr] = []
    below: list[Expr] = []
    after: list[Expr] = []
    for factor in factors:
        if factor.op == "num" and factor.data < 0 and leading:
            negative, factor = not negative, build.neg(factor)
        leading = leading and factor is ONE
        divisor = reciprocal(factor)
        if factor.op == "num" and factor.data > 0 and factor.data.denominator != 1:
            divisor = build.num(factor.data.denominator)
            after.append(build.num(factor.data.numerator))
        if divisor is None:
            after.append(factor)
        else:
            above, after = above + after, []
            below.append(divisor)
    return negative, [f for f in above if f is not ONE], below, [f for f in after if f is not ONE]
