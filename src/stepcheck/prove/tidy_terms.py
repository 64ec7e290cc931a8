"""Sums of matrix words with scalar coefficients, in the order and grouping that a lecturer would choose."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from stepcheck.expr import build
from stepcheck.expr.tree import ONE, Expr, Shape


class Word(NamedTuple):
    """A number, times powers of scalars, times a product of matrices."""

    number: Fraction
    scalars: dict[Expr, Fraction]
    matrices: tuple[Expr, ...] = ()

    @property
    def expr(self) -> Expr:
        powers = [(s, e) for s, e in sorted(self.scalars.items(), key=_scalar_order) if e]
        factors = [s if e == 1 else build.power(s, build.num(e)) for s, e in powers]
        matrices = [m for m in self.matrices if m.op != "identity"] or self.matrices[:1]
        if self.number != 1 or not (factors or matrices):
            factors.insert(0, build.num(self.number))
        return build.mul(*factors, *matrices)


def _scalar_order(power: tuple[Expr, Fraction]) -> tuple[int, int, str]:
    """Plain symbols, then the denominator, then the longer factors."""
    scalar, exponent = power
    return 1 if exponent < 0 else 0 if scalar.op in ("num", "const", "sym") else 2, scalar.size, repr(scalar)


def _term_order(word: Word) -> tuple[bool, int, str]:
    """Longer products first, and constants last."""
    expr = word.expr
    letters = sum(not part.is_scalar for part in word.matrices if part.op != "identity")
    letters += sum(len(scalar.args) for scalar in word.scalars if scalar.op == "mul")
    return not expr.free, -letters, repr(word._replace(number=Fraction(1)).expr)


def added(words: Sequence[Word], shape: Shape) -> Expr:
    if not words:
        return build.filled(0, shape)
    ordered = sorted(words, key=_term_order)
    first = next((position for position, word in enumerate(ordered) if word.number > 0), 0)
    return build.add(ordered.pop(first).expr, *(word.expr for word in ordered))


def _shared_start(sequences: Sequence[Sequence[Expr]]) -> int:
    columns = list(zip(*sequences, strict=False))
    return next((k for k, column in enumerate(columns) if len(set(column)) > 1), len(columns))


def factored(words: Sequence[Word], shape: Shape) -> Expr:
    """The sum, with what all words share taken out: a number, scalars, and matrices at either end."""
    if len(words) < 2:
        return added(words, shape)
    numbers = [word.number for word in words]
    number = Fraction(gcd(*(n.numerator for n in numbers)), lcm(*(n.denominator for n in numbers)))
    if number.denominator != 1 and len({n.denominator for n in numbers}) > 1:
        number = Fraction(1)
    number *= -1 if max(numbers) < 0 else 1
    scalars = {}
    for scalar in words[0].scalars:
        exponents = [word.scalars.get(scalar, Fraction(0)) for word in words]
        if min(exponents) > 0 or max(exponents) < 0:
            scalars[scalar] = min(exponents, key=abs)
    before = words[0].matrices[: _shared_start([word.matrices for word in words])]
    rests = [word.matrices[len(before) :] for word in words]
    after = rests[0][len(rests[0]) - _shared_start([rest[::-1] for rest in rests]) :]
    rows = before[-1].shape[1] if before else shape[0]
    columns = after[0].shape[0] if after else shape[1]
    inner = [
        Word(
            word.number / number,
            {scalar: e - scalars.get(scalar, 0) for scalar, e in word.scalars.items()},
            rest[: len(rest) - len(after)] or (build.identity(rows),),
        )
        for word, rest in zip(words, rests, strict=True)
    ]
    if not any(rest[: len(rest) - len(after)] for rest in rests):
        inner = [word._replace(matrices=()) for word in inner]
    inner = [word._replace(matrices=()) if word.matrices == (ONE,) else word for word in inner]
    middle = added(inner, (rows, columns))
    if middle.is_scalar:
        return Word(number, {**scalars, middle: Fraction(1)}, before + after).expr
    return Word(number, scalars, (*before, middle, *after)).expr
