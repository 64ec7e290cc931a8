"""Assumptions: each changes what a check may use, and has a sentence that tells a reader so."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any, get_args

import sympy

from stepcheck.api.convert import Reader
from stepcheck.api.errors import UsageError
from stepcheck.api.scope import Fact, listed
from stepcheck.api.statements import fitted
from stepcheck.api.term import Value
from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions, Law, Property
from stepcheck.expr.latex import bound_latex, latex
from stepcheck.expr.shape_words import describe
from stepcheck.expr.tree import ONE, Expr

_PROPERTIES: dict[str, Property] = {
    **{name.replace("_", " "): name for name in get_args(Property)},
    **dict.fromkeys(("orthogonal", "orthonormal columns"), "orthonormal_columns"),
    **dict.fromkeys(("invertible", "full column rank"), "full_column_rank"),
}
_ANY_SHAPE = {
    "positive": "is positive",
    "nonnegative": "is nonnegative",
    "integer": "is an integer",
    "unit interval": "is strictly between $0$ and $1$",
    "orthonormal columns": "has orthonormal columns",
    "full column rank": "has full column rank",
}


def known(symbol: Value, property: str) -> Fact:
    """The symbol is "symmetric", "positive definite", "orthogonal", "idempotent" and so on."""
    reader, words = Reader(), property.replace("_", " ")
    if words not in _PROPERTIES:
        raise UsageError(f"{property!r} is not a known property: use one of {', '.join(sorted(_PROPERTIES))}")
    subject = reader.read(symbol)
    if subject.op != "sym" and words == "invertible":
        regular = build.compare("!=", build.det(subject), build.ZERO)
        return _bounding(regular, f"${latex(subject)}$ is invertible", reader)
    if subject.op != "sym":
        raise UsageError(
            f"only a symbol can be assumed {words}: for {latex(subject)}, state an equation or inequality"
        )
    if words not in _ANY_SHAPE and subject.shape[0] is not subject.shape[1]:
        raise UsageError(f"{latex(subject)} is {describe(subject.shape)}, so it cannot be {words}")
    return Fact(
        f"${latex(subject)}$ {_ANY_SHAPE.get(words, f'is {words}')}",
        lambda assumptions: assumptions.granting(subject.data, _PROPERTIES[words]),
        tuple(reader.sources),
        (subject,),
    )


def equal(left: Value, right: Value) -> Fact:
    """A constraint, such as weights that sum to 1. SymPy's `Eq` calls a matrix and 0 unequal on sight."""
    reader = Reader()
    a, b = reader.each([left, right])
    sides = (fitted(a, b), fitted(b, a))
    build.add(*sides)  # only to refuse sides of different shapes
    return Fact(
        f"${latex(a)} = {latex(b)}$",
        lambda assumptions: replace(assumptions, equations=(*assumptions.equations, sides)),
        tuple(reader.sources),
        sides,
    )


def takes_values(symbol: Value, *values: int | Fraction) -> Fact:
    """Each entry of the symbol is one of these numbers, as a label is 0 or 1."""
    reader = Reader()
    subject, numbers = reader.read(symbol), reader.each(values)
    if subject.op != "sym" or not numbers or any(number.op != "num" for number in numbers):
        raise UsageError("takes_values needs a symbol and numbers, as in takes_values(y, 0, 1)")
    member = subject if subject.is_scalar else build.row(subject, build.sym("i"))
    allowed = {subject.data: tuple(number.data for number in numbers)}
    return Fact(
        rf"${latex(member)} \in \lbrace {', '.join(map(latex, numbers))} \rbrace$",
        lambda assumptions: replace(assumptions, values={**assumptions.values, **allowed}),
        tuple(reader.sources),
        (subject,),
    )


def random(
    symbol: Value,
    mean: Value | None = None,
    covariance: Value | None = None,
    *,
    normal: bool = False,
    iid: bool = False,
) -> Fact:
    """The symbol is random. `iid` is for a family such as `x[i]`, whose members are then drawn alike."""
    reader = Reader()
    subject = reader.read(symbol)
    if subject.op != "sym" or (iid and not subject.args):
        raise UsageError("random needs a symbol, or with iid=True a member x[i] of an IndexedBase")
    moments: dict[str, Expr] = {}
    square = (subject.shape[0],) * 2
    for role, value, shape in (("mean", mean, subject.shape), ("covariance", covariance, square)):
        if value is not None:
            moments[role] = fitted(reader.read(value), build.filled(0, shape))
            if moments[role].shape != shape or (role == "covariance" and subject.shape[1] is not ONE):
                raise UsageError(f"the {role} of {latex(subject)} must be {describe(shape)}")
    law = Law(subject, moments.get("mean"), moments.get("covariance"), normal, iid, iid)
    spread = "variance" if subject.is_scalar else "covariance"
    stated = listed([f"{role.replace('covariance', spread)} ${latex(m)}$" for role, m in moments.items()])
    kind = "Gaussian" if normal else "random"
    verb = f"are independent and identically distributed, {kind}" if iid else f"is {kind}"
    return Fact(
        f"${latex(subject)}$ {verb}" + f" with {stated}" * bool(stated),
        lambda assumptions: replace(assumptions, laws={**assumptions.laws, subject.data: law}),
        tuple(reader.sources),
        (subject, *moments.values()),
    )


def independent(first: Value, second: Value, *others: Value) -> Fact:
    """These symbols are random and mutually independent."""
    reader = Reader()
    symbols = [reader.plain(value, "an independent variable") for value in (first, second, *others)]

    def add_to(assumptions: Assumptions) -> Assumptions:
        laws = {symbol.data: Law(symbol) for symbol in symbols}
        together = assumptions.independent | {frozenset(laws)}
        return replace(assumptions, laws={**laws, **assumptions.laws}, independent=together)

    sentence = listed([f"${latex(symbol)}$" for symbol in symbols]) + " are independent"
    return Fact(sentence, add_to, tuple(reader.sources), tuple(symbols))


def _bounding(bound: Expr, sentence: str, reader: Reader) -> Fact:
    low, high = bound.args
    sign: Property = "positive" if bound.data == "<" else "nonnegative"

    def add_to(assumptions: Assumptions) -> Assumptions:
        if low is build.ZERO and high.op == "sym" and not high.args and bound.data != "!=":
            return assumptions.granting(high.data, sign)
        return replace(assumptions, bounds=(*assumptions.bounds, bound))

    return Fact(sentence, add_to, tuple(reader.sources), bound.args)


def as_facts(value: Any) -> list[Fact]:
    """The facts that a `Fact`, a SymPy relation, a `Q` predicate, a symbol or a list of them states."""
    reader = Reader()
    if isinstance(value, Fact):
        return [value]
    if isinstance(value, list | tuple | sympy.And):
        return [fact for item in getattr(value, "args", value) for fact in as_facts(item)]
    if value is sympy.true:
        return []  # such as x > 0 for a symbol that was declared positive
    if value is sympy.false or isinstance(value, bool):
        raise UsageError(
            f"an assumption is already {value}: write equal(a, b) rather than a == b or Eq(a, b)"
        )
    if isinstance(value, sympy.Equality):
        return [equal(*value.args)]
    if isinstance(value, sympy.Rel):
        bound = reader.read(value)
        return [_bounding(bound, f"${bound_latex(bound)}$", reader)]
    if isinstance(value, sympy.AppliedPredicate):
        return [known(value.arguments[0], str(value.function.name))]
    if isinstance(value, sympy.Symbol | sympy.MatrixSymbol):
        symbol = reader.read(value)
        return [Fact("", lambda assumptions: assumptions, tuple(reader.sources), (symbol,))]
    raise UsageError(f"{value!r} is not an assumption: use an inequality, equal(a, b) or known(A, ...)")
