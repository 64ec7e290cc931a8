"""One relation sign of a note as a claim: its two terms, typed under a reading, and perhaps a premise."""

from __future__ import annotations

from typing import NamedTuple

from stepcheck.expr.build import ZERO
from stepcheck.expr.claims import Claim, Kind
from stepcheck.expr.tree import Expr
from stepcheck.interpret.context import Context
from stepcheck.interpret.facts import is_head
from stepcheck.interpret.names import letter_of
from stepcheck.interpret.note import Statement
from stepcheck.interpret.raw import CONSTANT, is_plain, plus, symbols_in
from stepcheck.interpret.reading import EQUALITIES
from stepcheck.interpret.remainders import remainder_order, taylor, without_remainder
from stepcheck.syntax.nodes import Node

# For each relation: the kind of claim, and whether its sides swap.
KINDS: dict[str, tuple[Kind, bool]] = {
    **dict.fromkeys(EQUALITIES, ("equal", False)),
    "<=": ("at_most", False),
    ">=": ("at_most", True),
    "<": ("below", False),
    ">": ("below", True),
    "propto": ("proportional", False),
}
_DERIVATIVES = ("partial", "deriv")
_REACH = 60  # how many statements back a premise may stand


class Question(NamedTuple):
    context: Context
    nodes: tuple[Node, Node]
    readings: tuple[str, str] = ("", "")
    premise: Statement | None = None

    @property
    def relation(self) -> str:
        return self.context.statement.chain.relations[self.context.link].text

    def raw_sides(self) -> list[Expr]:
        reading, statement = self.context.reading, self.context.statement
        sides = [reading.under(way).of(node) for node, way in zip(self.nodes, self.readings, strict=True)]
        # p(x) = N(0, 1) was completed when the chain was read.
        if self.context.link == 0 and self.nodes[1] is statement.chain.terms[1].node and not self.readings[1]:
            sides[1] = reading.sides(statement)[1] or sides[1]
        return sides

    def with_node(self, side: int, node: Node) -> Question:
        return self._replace(nodes=(self.nodes[0], node) if side else (node, self.nodes[1]))

    def claim(self) -> Claim:
        """Raises ShapeError."""
        kind, swaps = KINDS[self.relation]
        sides = self.raw_sides()
        if kind == "equal" and any(CONSTANT.data in side.free for side in sides):
            kind, sides = (
                "offset",
                [plus([t for t in (s.args if s.op == "add" else (s,)) if t is not CONSTANT]) for s in sides],
            )
        if (
            kind == "equal"
            and self.premise is None
            and (order := remainder_order(self.context, sides)) is not None
        ):
            left, right = self._typed([without_remainder(side) for side in sides])
            return Claim(kind, taylor(left, *order), taylor(right, *order))
        left, right = self._typed(sides[::-1] if swaps else sides)
        if self.premise is not None:
            before, after = self._typed(equation_of(self.context, self.premise))
            return Claim("follows", left, right, (before, after))
        return Claim(
            kind,
            left,
            right,
            variables=self._variables(left, right) if kind in ("offset", "proportional") else (),
        )

    def _typed(self, sides: list[Expr]) -> list[Expr]:
        shapes = self.context.scope.shapes
        shapes.dot_products = "dot products" in self.readings
        try:
            return [
                self.context.settled(side, "others fixed" in self.readings) for side in shapes.typed(*sides)
            ]
        finally:
            shapes.dot_products = False

    def named_variables(self) -> set[str]:
        """What must not hide in a constant: as the text says, or what the chain's head is a function of."""
        head = self.context.reading.side(self.context.statement.head)
        named = list(self.context.varying)
        while head is not None and head.op == "fn":
            head = head.args[0]
        if not named and head is not None and head.op in ("prob", "call"):
            arguments = head.args[: head.data[1]] if head.op == "prob" else head.args
            named = [symbol for argument in arguments for symbol in symbols_in(argument)]
        return {symbol.data for symbol in named} - self.context.reading.lexicon.indices

    def _variables(self, left: Expr, right: Expr) -> tuple[Expr, ...]:
        names = self.named_variables() or left.free & right.free
        symbols = symbols_in(left) + symbols_in(right)
        return tuple({symbol.data: symbol for symbol in symbols if symbol.data in names}.values())


def is_set_to_zero(context: Context, statement: Statement) -> bool:
    """Whether it works out a derivative, which the step can only follow from once that is set to zero."""
    head, last = context.reading.side(statement.head), context.reading.sides(statement)[-1]
    is_derivative = head is not None and head.op in _DERIVATIVES and last is not None and last.op != "num"
    return is_derivative and context.sides[0].ops.isdisjoint(_DERIVATIVES)


def equation_of(context: Context, statement: Statement) -> list[Expr]:
    """What a chain comes down to: `grad = ... = 0` is about its end, and `a = b = c` about a and c."""
    sides = context.reading.sides(statement)
    first, last, before = context.reading.side(statement.head), sides[-1], sides[-2]
    if is_set_to_zero(context, statement):
        first, last = last, ZERO
    elif before is not None and last is not None and (last.op == "num" or is_plain(before)):
        first = before
    return [first, last] if first is not None and last is not None else []


def premise_of(context: Context) -> Statement | None:
    """The equation that the first relation of a chain may be said to follow from."""
    here, chain = context.statement, context.statement.chain
    if context.link or here.head is not chain.terms[0] or chain.relations[0].text != "=" or here.explains:
        return None
    before = context.reading.note.statements[max(here.number - _REACH, 0) : here.number]
    earlier = [s for s in reversed(before) if s.scope == here.scope and s.chain.relations]
    cited = [s for s in earlier if set(s.chain.labels) & set(here.cited)]
    ours = frozenset().union(*(side.free for side in context.sides[:2]))
    for candidate in (*_just_before(context, earlier), *cited):
        is_equation = all(sign.text in EQUALITIES for sign in candidate.chain.relations)
        sides = (
            equation_of(context, candidate)
            if is_equation and candidate.role not in ("goal", "denied")
            else []
        )
        if sides and (sides[0].free | sides[1].free) & ours:
            restates = is_head(sides[0]) and sides[0] is context.sides[0]
            return None if restates else candidate
    return None


def _just_before(context: Context, earlier: list[Statement]) -> list[Statement]:
    here = context.statement
    if here.chain.link == "arrow":
        return earlier[:1]
    if not here.display and here.role != "derived":
        return []
    # A result in running text is part of the argument too.
    nearby = [
        s
        for s in earlier
        if not s.explains and (s.display or (s.role == "derived" and s.sentence is here.sentence))
    ]
    if not nearby or not is_set_to_zero(context, nearby[0]):
        return nearby[:1]
    # Of several derivatives, the one by the symbol that is solved for.
    letters = set(map(letter_of, context.sides[0].free))
    heads = [(s, context.reading.side(s.head)) for s in nearby if s.chain.formula is nearby[0].chain.formula]
    solved = [
        s
        for s, head in heads
        if head and head.op in _DERIVATIVES and letters & set(map(letter_of, head.args[-1].free))
    ]
    return (solved or nearby)[:1]
