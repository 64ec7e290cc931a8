"""Everything that a note states, in order: equations, declarations, and the scopes that they fall in."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from stepcheck.expr.tree import Expr
from stepcheck.interpret import chance, prose
from stepcheck.interpret.declarations import Declaration, Equation, Remark, declared, named_distribution
from stepcheck.interpret.ellipses import DOTS
from stepcheck.interpret.facts import Fact, is_head
from stepcheck.interpret.lexicon import Lexicon
from stepcheck.interpret.meaning import Meaning
from stepcheck.interpret.note import Note, Sentence, Statement
from stepcheck.interpret.raw import CONSTANT
from stepcheck.interpret.scope import Scope
from stepcheck.read.document import Document
from stepcheck.syntax.layout import Chain, Term
from stepcheck.syntax.nodes import BLANK, Node, Unreadable

EQUALITIES = ("=", ":=", "=:")
_EARLIER_FACTS = 40  # how many of those before a scope help to give it its sizes


class Said(NamedTuple):
    remark: Remark
    start: int  # the first statement that it holds for
    scope: int
    is_example: bool  # then it holds only for the next few statements


class Reading:
    def __init__(self, document: Document, closed: bool = False) -> None:
        """With `closed`, each displayed relation is a claim and the document is all there is to know."""
        self.closed = closed
        self.note = Note(document)
        self.lexicon = Lexicon((statement.chain for statement in self.note.statements), self.note.prose)
        self.meaning = Meaning(self.lexicon)
        self._meanings = {"": self.meaning}
        self.doubts: dict[Node, frozenset[str]] = {}  # for each term, the other readings that it has
        self._sides: dict[Statement, list[Expr | None]] = {}
        self.said: list[Said] = []
        self.facts: list[Fact] = []
        self.expired: set[Statement] = set()  # the judge adds those that rest on a definition since replaced
        self._statement_of = {statement.chain: statement for statement in self.note.statements}
        self.scopes: list[Scope] = []
        self._read()
        self.said.sort(key=lambda item: item.start)
        self.tied_to_means = {name for f in self.facts if "expect" in f.right.ops for name in f.left.free}

    def under(self, reading: str) -> Meaning:
        if reading not in self._meanings:
            self._meanings[reading] = Meaning(self.lexicon, reading)
        return self._meanings[reading]

    def said_at(self, statement: Statement) -> list[Said]:
        return self.said[: bisect_right(self.said, statement.number, key=lambda item: item.start)]

    def facts_around(self, statement: Statement, reach: int) -> tuple[list[Fact], list[Fact]]:
        """Up to `reach` facts on each side; the statement's own count as before it."""
        at = bisect_right(
            self.facts, statement.number, key=lambda fact: fact.statement.number if fact.statement else 0
        )
        return self.facts[max(at - reach, 0) : at], self.facts[at : at + reach // 10]

    def side(self, term: Term) -> Expr | None:
        """Its raw meaning; None if it is missing, unreadable or a list."""
        node = term.node
        if node is BLANK or node.kind == "list":
            return None
        self.meaning.asked = set()
        value = self.meaning.of(node)
        self.doubts.setdefault(node, frozenset(self.meaning.asked))
        return value if value is not DOTS else None

    def sides(self, statement: Statement) -> list[Expr | None]:
        if statement not in self._sides:
            self._sides[statement] = self._read_sides(statement)
        return self._sides[statement]

    def _read_sides(self, statement: Statement) -> list[Expr | None]:
        terms = statement.chain.terms
        sides = [self.side(term) for term in terms]
        if len(sides) > 1 and sides[0] is not None and sides[0].op == "prob" and sides[0].data[1] == 1:
            # p(x) = N(0, 1) leaves the value out.
            found = named_distribution(self.meaning, terms[1].node) if terms[1].node is not BLANK else None
            if found is not None and sides[1] is not None and sides[1].op == "call":
                sides[1] = chance.density(found[0], sides[0].args[0].args[0], list(found[1]))
        return sides

    def _read(self) -> None:
        section, equations, declarations, first_fact = 0, list[tuple[Expr, ...]](), list[Declaration](), 0
        for sentence in [*self.note.sentences, Sentence(-1, 0)]:
            statements = [self._statement_of[item] for item in sentence.items if isinstance(item, Chain)]
            runs = [run for statement in statements for run in _runs(statement, self.sides(statement))]
            remarks = list(self._remarks(sentence, statements))
            new = [remark for remark in remarks if isinstance(remark, Declaration)]
            if statements and (sentence.assumed or self.closed and not statements[0].display):
                self._report_unknown_words(statements, remarks)
            if sentence.section != section or _conflict(declarations, new):
                earlier = self.facts[max(first_fact - _EARLIER_FACTS, 0) : first_fact]
                self.scopes.append(
                    Scope(
                        self.meaning,
                        equations,
                        declarations,
                        self.scopes[-1] if self.scopes else None,
                        earlier,
                    )
                )
                section, equations, declarations, first_fact = sentence.section, [], [], len(self.facts)
            declarations += new
            equations += runs + [
                (remark.left, remark.right) for remark in remarks if isinstance(remark, Equation)
            ]
            self.said += [
                Said(remark, sentence.start, len(self.scopes), sentence.is_example) for remark in remarks
            ]
            for statement in statements:
                statement.scope = len(self.scopes)
                self.facts += self._facts(statement) if statement.role != "denied" else ()

    def _report_unknown_words(self, statements: list[Statement], remarks: list[Remark]) -> None:
        """An assumption that is meant for us must not be dropped in silence."""
        described = [r for r in remarks if isinstance(r, Declaration) and r.words & {"described", "tied"}]
        if described:
            reason = f"what is assumed of ${described[0].name.replace('#', 'i')}$ is not understood"
            self.note.unread.append((statements[0].chain.formula, reason, statements[0].number))
            self.closed = False

    def _remarks(self, sentence: Sentence, statements: list[Statement]) -> Iterator[Remark]:
        if not statements:
            return
        try:
            yield from prose.remarks(self.meaning, sentence.items)
            for statement in statements:
                if statement.role != "denied":
                    remarks = declared(self.meaning, statement.chain)
                    is_claim = statement.role == "goal" or statement.display and statement.role != "premise"
                    yield from (
                        r
                        for r in remarks
                        if not is_claim or (isinstance(r, Declaration) and "bounded" not in r.words)
                    )
        except Unreadable:
            return

    def _facts(self, statement: Statement) -> Iterator[Fact]:
        chain, sides = statement.chain, [self.side(statement.head), *self.sides(statement)[1:]]
        start, proportional = 0, False
        for end, relation in enumerate([*chain.relations, None]):
            if relation is not None and (relation.text in EQUALITIES or relation.text == "propto"):
                proportional |= relation.text == "propto"
                continue
            last = sides[end]
            ends_in_name = last is not None and (is_head(last) or last.op == "num")
            pairs = [
                (start, end),
                (start, start + 1),
                (end - 1, end),
                *([(start, end - 1)] if ends_in_name else []),
            ]
            for a, b in dict.fromkeys(pairs) if end > start else ():
                left, right = sides[a], sides[b]
                if (
                    a < b
                    and left is not None
                    and right is not None
                    and left is not right
                    and CONSTANT.data not in left.free | right.free
                ):
                    is_rough = proportional and any(sign.text == "propto" for sign in chain.relations[a:b])
                    yield Fact(left, right, self._label(statement, b - 1), statement, b - 1, is_rough)
            start, proportional = end + 1, False
        for link, term in enumerate(chain.terms):
            for brace in (
                node for node in term.node.walk() if node.kind == "brace" and node.kids[1] is not BLANK
            ):
                body, label = brace.kids
                value = label.kids[-1] if label.is_("relation", *EQUALITIES) else label
                if value is not BLANK and not any(
                    part.kind in ("words", "relation", "name") for part in value.walk()
                ):
                    yield Fact(
                        self.meaning.of(body),
                        self.meaning.of(value),
                        "the label on the brace",
                        statement,
                        link - 2,
                    )

    def _label(self, statement: Statement, link: int) -> str:
        formula = statement.chain.formula
        token = formula.tokens[statement.chain.relations[link].start]
        place = formula.source.place(token.start, token.end)
        return f"the equation on line {place.line}" + (f" of cell {place.cell}" if place.cell else "")


def _runs(statement: Statement, sides: list[Expr | None]) -> Iterator[tuple[Expr, ...]]:
    """The terms that a relation gives one shape."""
    run: list[Expr] = []
    for side, relation in zip(sides, [*statement.chain.relations, None], strict=True):
        run += [side] if side is not None else []
        if relation is None or relation.text not in (*EQUALITIES, "approx", "propto"):
            yield from [tuple(run)] if run else []
            run = []
            if relation is not None and relation.text in ("in", "sim"):
                return


def _conflict(known: list[Declaration], new: list[Declaration]) -> bool:
    """Whether a symbol is given another shape. A vector may well be called a matrix in passing."""
    pairs = ((a, b) for b in new if b.kind for a in known if a.name == b.name and a.kind)
    return any(
        (a.size and b.size and a.size != b.size) or (a.kind == "scalar") != (b.kind == "scalar")
        for a, b in pairs
    )
