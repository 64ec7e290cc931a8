"""Decides whether a step that no fact explains is wrong: one small edit mends it, or nothing is missing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from stepcheck.diagnose.edits import COMMONEST, SLIPS, STRONG, WEAK, Edit, edits
from stepcheck.diagnose.fixes import fix_for, surroundings
from stepcheck.expr.build import ZERO
from stepcheck.expr.tree import ShapeError
from stepcheck.interpret import vocabulary as words
from stepcheck.interpret.context import Context
from stepcheck.interpret.facts import Move, is_head, is_name, is_quantity
from stepcheck.interpret.meaning import READINGS
from stepcheck.interpret.note import Statement
from stepcheck.interpret.question import Question
from stepcheck.judge import intent, verdict
from stepcheck.judge.attempt import Attempt
from stepcheck.judge.closure import is_closed, is_declared
from stepcheck.judge.search import Bench, World
from stepcheck.results import Finding, Fix
from stepcheck.syntax.nodes import BLANK

_WORLDS = 4  # in how many of the likeliest worlds the commonest slips are looked for
_MOST_EDITS = 400
Found = tuple[Finding, Question, tuple[Move, ...]]


@dataclass(frozen=True)
class _Mend:
    side: int
    edit: Edit
    question: Question
    world: World


class Refutation:
    def __init__(self, bench: Bench, context: Context, attempts: Sequence[Attempt], held: Mapping[tuple[Statement, int], bool], closed: bool) -> None:
        self.bench, self.context, self.attempts, self.held, self.closed = bench, context, attempts, held, closed
        self.statement, self.link = context.statement, context.link

    def find(self, conflict: str) -> Found | None:
        """`conflict` names a reading that would save this step at the cost of the one before."""
        attempts = [attempt for attempt in self.attempts if self.closed or self._is_claim(attempt)]
        if attempts and all(attempt.clash is not None for attempt in self.attempts if attempt.question.premise is None):
            return self._clash(attempts[0])
        for attempt in sorted(attempts, key=lambda attempt: attempt.question.premise is None):
            if attempt.failures and (found := self._refuted(attempt, conflict)) is not None:
                return found
        return None

    def _is_claim(self, attempt: Attempt) -> bool:
        statement, context = self.statement, self.context
        left, right = attempt.question.raw_sides()
        if context.says(words.APPROXIMATE) or any("." in n.text for node in attempt.question.nodes for n in node.walk() if n.kind == "num"):
            return False
        if not intent.opens_chain(context):
            return not (right is ZERO and intent.sets_to_zero(context))
        if (premise := attempt.question.premise) is not None:
            is_listed = premise.chain.formula is statement.chain.formula and statement.chain.link == "row"
            return statement.role == "derived" or (is_listed and (statement.role != "premise" or not is_head(left)))
        if is_name(left):
            return statement.role in ("derived", "goal") or (statement.role == "" and len(statement.chain.relations) > 1)
        is_shown = statement.display or len(statement.chain.relations) > 1
        return is_shown and right is not ZERO and (statement.role != "premise" or intent.is_computed(left))

    def _is_identity(self, attempt: Attempt, complete: World) -> bool:
        """Whether, with no edit to speak for it, it can only be meant to hold for all values."""
        if attempt.question.premise is not None:
            return not self.bench.mismatch(complete)[0]
        if not intent.opens_chain(self.context):
            return True
        left, right = attempt.question.raw_sides()
        assert attempt.start is not None
        if self.bench.mismatch(complete)[0] or intent.leads_list(self.context) or (is_name(left) and complete.claim.left is attempt.start.claim.left):
            return False
        is_arithmetic = left.ops | right.ops <= {"sym", "num", "add", "mul", "pow"} and complete.claim.left.is_scalar
        is_stated_for_all = self.statement.role == "derived" or self.context.says(words.FOR_ALL)
        return intent.is_computed(left) or complete.claim.kind != "equal" or is_stated_for_all or (not is_arithmetic and left.size + right.size >= 12)

    def _refuted(self, attempt: Attempt, conflict: str) -> Found | None:
        assert attempt.start is not None
        complete = self.bench.saturated(attempt.start, attempt.moves)
        is_complete = self.closed or (self._is_identity(attempt, complete) and is_closed(attempt, complete, self.held))
        worlds = self._likeliest(attempt)
        if conflict and worlds:
            cause = f"it would if {READINGS[conflict]}, but then the step before fails"
            return self._found(verdict.refute(self.bench, worlds[0], cause), attempt, worlds[0])
        rounds = [(worlds, COMMONEST), (worlds[:2], STRONG[len(COMMONEST) :])]
        rounds += [([complete], STRONG), ([complete], WEAK)] if is_complete else []
        for candidates, slips in rounds:
            if mends := list(islice(self._mends(attempt, candidates, slips), 4)):
                world = self.bench.replayed(attempt.start, mends[0].world.moves)
                finding = verdict.refute(self.bench, world, SLIPS[mends[0].edit.slip], self._fixes(mends), always=not is_complete)
                if finding is not None:
                    return self._found(finding, attempt, world)
        return self._found(verdict.refute(self.bench, complete), attempt, complete) if is_complete else None

    def _found(self, finding: Finding | None, attempt: Attempt, world: World) -> Found | None:
        return finding and (finding, attempt.question, world.moves)

    def _likeliest(self, attempt: Attempt) -> list[World]:
        """Only an equation is refuted on a near miss, and only where one side has nothing that the other lacks."""
        if attempt.start is None or attempt.start.claim.kind not in ("equal", "follows", "offset", "proportional"):
            return []
        worlds = [world for world in attempt.failures if self.bench.mismatch(world)[0] <= (len(world.moves) == 0)]
        if self.link == 0 and is_quantity(attempt.question.raw_sides()[0]) and attempt.question.premise is None:
            # A name that was defined in another section may just be defined again.
            worlds = [w for w in worlds if all(m.fact.statement.scope == self.statement.scope for m in w.moves if m.fact and m.fact.statement)]
        return sorted(worlds, key=lambda world: (self.bench.mismatch(world), world.guesses, len(world.moves)))[:_WORLDS]

    def _mends(self, attempt: Attempt, worlds: Sequence[World], slips: Sequence[str]) -> Iterator[_Mend]:
        question = attempt.question
        others = (question.premise.chain.terms[-2].node, question.premise.chain.terms[-1].node) if question.premise else ()
        around = surroundings(question.context, (*question.nodes, *others))
        for side in (1, 0) if worlds or attempt.clash else ():
            for edit in islice(edits(question.nodes[side], slips, around), _MOST_EDITS):
                edited = question.with_node(side, edit.term)
                try:
                    start = World(edited.claim(), question.context.assumptions)
                except ShapeError:
                    continue
                if attempt.start is not None and start.claim == attempt.start.claim or self._is_trivial(start):
                    continue
                candidates = [self.bench.replayed(start, world.moves) for world in worlds] or [start, self.bench.saturated(start, attempt.moves)]
                for world in filter(self.bench.screen, candidates):
                    if verdict.agrees(self.bench, world):
                        yield _Mend(side, edit, edited, world)
                        break

    def _is_trivial(self, world: World) -> bool:
        """`A^T = A` is one edit from `A = A`, and yet no slip."""
        claim = world.claim
        return (claim.left is claim.right and not self.link) or (claim.left, claim.right) == claim.premise

    def _fixes(self, mends: list[_Mend]) -> list[Fix]:
        """The best first: it spoils no neighbouring step, and mends the next one if that fails too."""
        terms = self.statement.chain.terms
        scores = {id(mend): self._score(mend) for mend in mends}
        mends.sort(key=lambda mend: -scores[id(mend)])
        best = [mend for mend in mends if scores[id(mend)] == scores[id(mends[0])]]
        is_safe = len({mend.world.claim for mend in best}) == 1 and scores[id(mends[0])] >= 0
        return [fix_for(terms[self.link + mend.side], mend.edit, is_safe and mend is mends[0]) for mend in mends[:3]]

    def _score(self, mend: _Mend) -> int:
        if mend.side == 0:
            return -2 if self.held.get((self.statement, self.link - 1)) or mend.question.premise is None and not self.link else 0
        terms, relations = self.statement.chain.terms, self.statement.chain.relations
        if self.link + 2 >= len(terms) or terms[self.link + 2].node is BLANK or relations[self.link + 1].text != "=":
            return 0
        context = Context(self.context.reading, self.statement, self.link + 1)
        before, after = (
            any(Attempt(self.bench, Question(context, (node, terms[self.link + 2].node)), ()).successes(6))
            for node in (terms[self.link + 1].node, mend.edit.term)
        )
        return after - before

    def _clash(self, attempt: Attempt) -> Found | None:
        """Shapes that we inferred may be wrong, so the clash must be between declared ones."""
        assert attempt.clash is not None
        names = frozenset().union(*(side.free for side in attempt.question.raw_sides()))
        arrays = {name for name in names if self.context.scope.kinds.get(name, "scalar") != "scalar"}
        if not (self.closed or is_declared(self.context, frozenset(arrays))) or self.context.says(words.OUTSIDE):
            return None
        following = [other for other in self.attempts if other.question.premise]
        for slips in (STRONG, WEAK):
            for candidate in (attempt, *following):
                if mends := list(islice(self._mends(candidate, [], slips), 4)):
                    return verdict.clash(attempt.clash, self._fixes(mends)), candidate.question, ()
        is_plain = self.closed or is_declared(self.context, names) and not any("call" in side.ops for side in attempt.question.raw_sides())
        return (verdict.clash(attempt.clash), replace(attempt.question), ()) if is_plain else None
