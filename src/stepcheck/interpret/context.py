"""What one step of a note may lean on: the facts in scope, nearest first, and the assumptions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from stepcheck.expr.build import ZERO
from stepcheck.expr.claims import Assumptions
from stepcheck.expr.rewrite import Rule
from stepcheck.expr.settle import settle
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret import assumed, conventions, guesses
from stepcheck.interpret import vocabulary as words
from stepcheck.interpret.declarations import Declaration, Equation, Independence, Varying
from stepcheck.interpret.facts import Fact, Move, is_head, is_quantity
from stepcheck.interpret.names import letter_of
from stepcheck.interpret.note import Statement
from stepcheck.interpret.raw import is_plain
from stepcheck.interpret.reading import Reading, Said
from stepcheck.interpret.scope import Scope

_REACH = 400  # how many facts back a step looks
_OTHER_EQUATIONS = 16  # how many of those that define nothing it tries
# An example's values end sooner than its declarations: a value kept too long proves false steps, while a
# declaration dropped too soon refutes true ones.
_CASE_SENTENCES = 2  # how many later sentences the values of a case or an example last for
_EXAMPLE_REACH = 8  # for how many formulas the declarations of an example hold
_FORMS = 4  # how many forms of one quantity it tries


class Context:
    def __init__(self, reading: Reading, statement: Statement, link: int, scope: Scope | None = None) -> None:
        self.reading, self.statement, self.link = reading, statement, link
        self.closed = reading.closed and statement.display
        self.scope = scope or reading.scopes[statement.scope]
        # A theorem is checked against the end of its proof.
        self.viewpoint = reading.note.statements[max(statement.usable_from - 1, statement.number)]
        self.sides = [side for side in reading.sides(statement) if side is not None]

    @cached_property
    def said(self) -> list[Said]:
        here = self.statement
        return [
            item
            for item in self.reading.said_at(here)
            if not item.is_example or here.number - item.start < _EXAMPLE_REACH
        ]

    @cached_property
    def declarations(self) -> dict[str, Declaration]:
        return assumed.merged(self.said)

    @cached_property
    def local_declarations(self) -> dict[str, Declaration]:
        return assumed.merged([item for item in self.said if item.scope == self.statement.scope])

    @cached_property
    def facts(self) -> list[Fact]:
        """Those cited, then those in a "where" just after, then the earlier ones from the nearest back."""
        here = self.statement
        before, after = self.reading.facts_around(self.viewpoint, _REACH)
        later = [
            fact
            for fact in after
            if fact.statement and fact.statement.explains and fact.statement.sentence.start <= here.number
        ]
        earlier = [fact for fact in reversed(before) if self._is_usable(fact)]
        facts = [*later, *self._unexpired(earlier)]
        cited = [
            fact for fact in earlier if fact.statement and set(fact.statement.chain.labels) & set(here.cited)
        ]
        worded = [
            Fact(r.left, r.right, "what the text says of its rows")
            for item in self.said
            if isinstance(r := item.remark, Equation)
        ]
        return list(dict.fromkeys([*cited, *facts, *worded]))

    def _is_usable(self, fact: Fact) -> bool:
        source, here = fact.statement, self.statement
        assert source is not None
        if source in self.reading.expired:
            return False
        if source is here:
            return fact.link < self.link and (fact.link == 0 or "brace" in fact.label)
        if source.usable_from > self.viewpoint.number or (
            source.chain.link == "if" and source.chain.formula is not here.chain.formula
        ):
            return False
        if fact.proportional and here.chain.relations[self.link].text != "propto":
            return False
        return self._lasts(fact, source)

    def _lasts(self, fact: Fact, source: Statement) -> bool:
        """A value such as t = 0 sets up one case, and would hide the slips in others."""
        here, sentence = self.statement, source.sentence
        is_value = not fact.right.free and fact.left.op in ("sym", "expect", "cov")
        is_case = sentence.is_example or bool(is_value and re.search(words.CASE, sentence.text))
        has_moved_on = is_case and here.sentence.number - sentence.number > _CASE_SENTENCES
        is_near = sentence.assumed or (
            0 <= here.displays_before - source.displays_before <= 1 and not has_moved_on
        )
        if is_value and fact.left.op == "sym":
            return source.scope == here.scope and (is_near or fact.right not in (ZERO, ONE))
        is_point = fact.left.op == "sym" and not source.display and re.search(words.POINT, sentence.text)
        return is_near or not (is_case or is_point)

    def _unexpired(self, nearest_first: list[Fact]) -> Iterator[Fact]:
        """Defining a name again, or declaring it in a later section, ends what was said of it before."""
        redeclared = {
            r.name: item.scope for item in self.said if isinstance(r := item.remark, Declaration) and r.kind
        }
        ended: set[object] = set()
        seen: Counter[object] = Counter()
        for fact in nearest_first:
            source = fact.statement
            assert source is not None
            if (
                any(redeclared.get(name, 0) > source.scope for name in fact.left.free | fact.right.free)
                and not source.sentence.assumed
            ):
                continue
            key = (
                (
                    fact.left.data
                    if fact.left.op == "call" and all(map(is_plain, fact.left.args))
                    else fact.left
                )
                if is_quantity(fact.left)
                else None
            )
            is_foreign = source.scope != self.statement.scope and not source.sentence.assumed
            if key is None:
                seen[key] += 1
                if seen[key] <= _OTHER_EQUATIONS and (
                    not is_foreign or is_head(fact.right) or source.role == "premise"
                ):
                    yield fact
            elif (key, source) in ended or (key not in ended and seen[key] < _FORMS):
                seen[key] += 1
                ended |= {key, (key, source)} if source.role == "premise" or is_foreign else set()
                yield fact

    @cached_property
    def definitions(self) -> list[Rule]:
        """The nearest rule for each name, to be substituted inside derivatives."""
        rules: dict[Expr, Rule] = {}
        for fact in self.facts:
            # A model, y = Xb + e, does not make the data a function of b.
            is_model = fact.right.op == "add" and any(self._is_noise(term) for term in fact.right.args)
            for move in (
                self.scope.moves(fact)
                if is_head(fact.left) and fact.statement is not self.statement and not is_model
                else ()
            ):
                if move.rule is not None and move.settles:
                    rules.setdefault(move.rule.pattern, move.rule)
        return list(rules.values())

    def _is_noise(self, term: Expr) -> bool:
        found = self.declarations.get(term.data) if term.op == "sym" else None
        return term.op == "sym" and (
            letter_of(term.data) in assumed.NOISE_LETTERS or (found is not None and "random" in found.words)
        )

    def settled(self, expr: Expr, others_fixed: bool = False) -> Expr:
        if expr.ops.isdisjoint(("partial", "at")):
            return expr
        return settle(
            expr,
            [rule for rule in self.definitions if not others_fixed or rule.pattern.op != "sym"],
            closed=self.closed,
        )

    @cached_property
    def random(self) -> set[str]:
        has_means = any(not side.ops.isdisjoint(("expect", "cov")) for side in self.sides)
        names = frozenset().union(*(side.free for side in self.sides))
        is_defined_by_one = not names.isdisjoint(self.reading.tied_to_means) and any(
            f.left.free & names and "expect" in f.right.ops for f in self.facts
        )
        if not (has_means or is_defined_by_one):
            return set()
        sides = self.sides + [fact.right for fact in self.facts if is_defined_by_one and not has_means]
        return assumed.random_names(sides, self.declarations, self.facts, self.reading.lexicon.indices)

    @cached_property
    def independences(self) -> list[Independence]:
        return [
            r
            for item in self.said
            if isinstance(r := item.remark, Independence) and item.scope == self.statement.scope
        ]

    @cached_property
    def assumptions(self) -> Assumptions:
        key = (len(self.said), self.said[-1].start if self.said else 0)
        base = self.scope.assumptions.get(key)
        if base is None:
            bounds = assumed.current_bounds(item for item in self.said if item.scope == self.statement.scope)
            base = self.scope.assumptions[key] = assumed.assumptions(
                self.scope.shapes, self.declarations, bounds
            )
        if not self.random:
            return base
        facts = [fact for fact in self.facts if fact.statement is not self.statement]
        return assumed.with_laws(
            base, self.scope.shapes, self.random, self.declarations, facts, self.independences, self.sides
        )

    @property
    def varying(self) -> tuple[Expr, ...]:
        """The symbols that the sentence says its formulas are functions of."""
        remarks = (item.remark for item in reversed(self.said) if item.start == self.statement.sentence.start)
        return next((remark.symbols for remark in remarks if isinstance(remark, Varying)), ())

    @cached_property
    def moves(self) -> list[Move]:
        shapes = self.scope.shapes
        moves = [move for fact in (*self.facts, *self.scope.guesses) for move in self.scope.moves(fact)]
        moves += map(conventions.independence_move, self.independences)
        for found in self.local_declarations.values():
            moves += conventions.distribution_moves(shapes, found, list(self.assumptions.laws))
        return [*moves, *conventions.general_moves(self.assumptions, self.reading.lexicon.topics)]

    def guesses(self, sides: tuple[Expr, ...]) -> Iterator[Move]:
        """What readers assume unless told otherwise, of the symbols that the note does not define."""
        defined = {rule.pattern.data for rule in self.definitions}
        symbols = [
            part for side in sides for part in side.walk() if part.op == "sym" and part.data not in defined
        ]
        return guesses.about(list(dict.fromkeys(symbols)), sides, self.local_declarations, self.assumptions)

    def says(self, pattern: str) -> bool:
        """Whether the sentence of the step, or the words that lead to it, match."""
        return re.search(pattern, self.statement.lead + " " + self.statement.sentence.text) is not None
