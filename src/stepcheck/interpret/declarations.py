"""What a note says about its symbols, and how formulas such as `x \\in \\mathbb{R}^n` say it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from stepcheck.expr.build import INFINITY, TWO, ZERO
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret import chance
from stepcheck.interpret.distributions import DISTRIBUTIONS, NORMAL, Distribution
from stepcheck.interpret.meaning import Meaning
from stepcheck.interpret.raw import raw, symbols_in
from stepcheck.syntax.layout import Chain
from stepcheck.syntax.nodes import BLANK, Node, Unreadable, tex

_REALS = (r"\mathbb{R}", "R", r"\Re")
_NUMBER_SETS = {r"\mathbb{N}": "integer nonnegative", r"\mathbb{Z}": "integer"}


@dataclass(frozen=True)
class Declaration:
    """`words` are attributes from the vocabulary: a kind, properties, or "random", "real" and the like."""

    symbol: Expr
    words: frozenset[str] = frozenset()
    size: tuple[Expr, Expr] | None = None
    values: tuple[Fraction, ...] = ()
    mean: Expr | None = None
    variance: Expr | None = None
    distribution: tuple[Distribution, tuple[Expr, ...]] | None = None

    @property
    def name(self) -> str:
        return str(self.symbol.data)

    @property
    def kind(self) -> str:
        if self.size is not None:
            rows, columns = (size is not ONE for size in self.size)
            return "matrix" if rows and columns else "column" if rows else "row" if columns else "scalar"
        if "square" in self.words:
            return "matrix"
        return next((kind for kind in ("row", "column", "matrix", "scalar") if kind in self.words), "")


class Independence(NamedTuple):
    groups: tuple[tuple[Expr, ...], ...]
    given: tuple[Expr, ...] = ()


class Bound(NamedTuple):
    comparison: Expr


class Equation(NamedTuple):
    """One that words state: X has the rows x_i."""

    left: Expr
    right: Expr


class Varying(NamedTuple):
    """The note views its formulas as functions of these symbols."""

    symbols: tuple[Expr, ...]


Remark = Declaration | Independence | Bound | Equation | Varying


def subjects(meaning: Meaning, node: Node) -> list[Expr]:
    """The symbols that a term consists of, if it is a symbol, a list of them or a square."""
    try:
        values = meaning.listed(node.items) if node is not BLANK else []
    except Unreadable:
        values = [meaning.of(item) for item in node.items if not item.is_("sign", r"\dots")]
    values = [
        v.args[0].args[1] if v.op == "family" else v.args[0] if v.op == "pow" and v.args[1] is TWO else v
        for v in values
    ]
    return values if all(value.op == "sym" for value in values) else []


def size_of(meaning: Meaning, node: Node) -> tuple[Expr, Expr] | None:
    r"""`n \times p`."""
    factors = node.factors
    if len(factors) == 3 and factors[1].is_("sign", r"\times"):
        return meaning.of(factors[0]), meaning.of(factors[2])
    return None


def declared(meaning: Meaning, chain: Chain) -> Iterator[Remark]:
    nodes = [term.node for term in chain.terms]
    for at, relation in enumerate(chain.relations):
        left, right = nodes[at], nodes[at + 1]
        if BLANK in (left, right):
            continue
        symbols = subjects(meaning, left) or subjects(meaning, nodes[0])
        if relation.text == "in":
            for symbol in symbols:
                yield from _membership(meaning, symbol, right)
        elif relation.text == "sim":
            yield from _distributed(meaning, left, right, relation.note + chain.remark)
        elif relation.text in ("succ", "succeq") and meaning.of(right) is ZERO:
            word = "positive_definite" if relation.text == "succ" else "positive_semidefinite"
            yield from (Declaration(symbol, frozenset(("square", word))) for symbol in symbols)
        elif relation.text == "perp":
            ours, given = chance.split(right)
            groups = (tuple(symbols), tuple(map(meaning.of, ours)))
            yield Independence(groups, tuple(map(meaning.of, given)))
        elif relation.text in ("<", "<=", ">", ">=") and not any(r.text == "=" for r in chain.relations[at:]):
            yield from _bounds(meaning, left, relation.text, right)


def _membership(meaning: Meaning, symbol: Expr, space: Node) -> Iterator[Remark]:
    base, exponent = space.base, space.superscript
    is_positive = any(mark in tex(space.subscript) for mark in "+>") or exponent.is_("sign", "+")
    size = None
    if exponent is not BLANK and exponent.kind != "sign":
        size = size_of(meaning, exponent) or (meaning.of(exponent), ONE)
    words = {"positive"} if is_positive else set()
    if base.text in _REALS:
        yield Declaration(symbol, frozenset(words | {"real"}), size or (ONE, ONE))
    elif base.text in _NUMBER_SETS:
        yield Declaration(symbol, frozenset(words | set(_NUMBER_SETS[base.text].split())), size or (ONE, ONE))
    elif base.text == r"\mathbb{S}" and size:
        yield Declaration(
            symbol, frozenset({"positive_definite" if is_positive else "symmetric"}), (size[0], size[0])
        )
    elif base.is_("group", r"\{"):
        yield from _finite_set(meaning, symbol, base.kids[0], size)
    elif base.is_("group", "(", "[") and len(base.kids[0].items) == 2:
        low, high = map(meaning.of, base.kids[0].items)
        yield Declaration(symbol, frozenset({"real"}), size)
        if size is None:
            ends = ((low, symbol), (symbol, high))
            yield from (
                Bound(raw("compare", *pair, data="<"))
                for pair in ends
                if not any(INFINITY in e.walk() for e in pair)
            )
    else:
        yield Declaration(symbol, frozenset({"member"}))


def _finite_set(
    meaning: Meaning, symbol: Expr, inside: Node, size: tuple[Expr, Expr] | None
) -> Iterator[Remark]:
    if tex(inside) == r"\pm1":
        yield Declaration(symbol, size=size, values=(Fraction(-1), Fraction(1)))
    elif all(value.op == "num" for value in map(meaning.of, inside.items)):
        yield Declaration(symbol, size=size, values=tuple(meaning.of(item).data for item in inside.items))
    else:
        counts = any(item.is_("sign", r"\dots") for item in inside.items) and inside.items[0].kind == "num"
        yield Declaration(symbol, frozenset({"integer", "nonnegative"} if counts else {"tied"}))


def _bounds(meaning: Meaning, left: Node, relation: str, right: Node) -> Iterator[Remark]:
    sides = [subjects(meaning, side) if side.kind == "list" else [meaning.of(side)] for side in (left, right)]
    lows, highs = sides if "<" in relation else sides[::-1]
    for low in lows:
        for high in highs:
            comparison = raw("compare", low, high, data=relation.replace(">", "<"))
            if (
                comparison.ops <= {"compare", "sym", "num", "add", "mul", "pow", "bars"}
                and comparison.free
                and comparison.size < 12
            ):
                yield Bound(comparison)
                yield from (Declaration(symbol, frozenset({"bounded"})) for symbol in symbols_in(comparison))


def named_distribution(meaning: Meaning, node: Node) -> tuple[Distribution, tuple[Expr, ...]] | None:
    """`N(0, 1)`: a distribution with its parameters and no value."""
    head, *rest = node.factors
    row = DISTRIBUTIONS.get(head.base.text)
    parameters = (
        rest[0].kids[0].items if len(rest) == 1 and rest[0].is_("group", "(", "[") else (head.subscript,)
    )
    if row is None or len(rest) > 1 or BLANK in parameters:
        return None
    if rest and chance.split(rest[0].kids[0])[1]:
        parameters = tuple(chance.split(rest[0].kids[0])[1])
    if len(parameters) != row.parameter_count:
        return None
    return row, tuple(chance.parameters_of(meaning, row, list(parameters)))


def _distributed(meaning: Meaning, left: Node, right: Node, remark: str) -> Iterator[Remark]:
    ours, given = chance.split(left)
    symbols = [
        symbol for item in ours if not item.superscript.is_("num", "2") for symbol in subjects(meaning, item)
    ]
    found = named_distribution(meaning, right) if not given else None
    words = {"random"} | (
        {"independent", "identical"} if "iid" in remark.replace(".", "") or "ind" in remark else set()
    )
    for symbol in dict.fromkeys(symbols):
        if found is None:
            yield Declaration(symbol, frozenset(words | {"unknown law"}))
            continue
        row, parameters = found
        yield Declaration(
            symbol, frozenset(words | ({"normal"} if row is NORMAL else set())), distribution=found
        )
    if found is not None:
        positive = [
            p
            for letter, p in zip("ab", found[1], strict=False)
            if letter in found[0].positive and p.op == "sym"
        ]
        yield from (Declaration(parameter, frozenset({"positive"})) for parameter in positive)
