"""Finds the small edits that make a failing step hold, and ranks them as fixes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from stepcheck.diagnose.edits import COMMONEST, Edit, edits
from stepcheck.diagnose.fixes import fix_for, surroundings
from stepcheck.expr import build
from stepcheck.expr.build import UNREAD
from stepcheck.expr.claims import Claim
from stepcheck.expr.tree import Expr, ShapeError
from stepcheck.interpret.context import Context
from stepcheck.interpret.question import Question, premise_of
from stepcheck.judge import intent, verdict
from stepcheck.judge.attempt import Attempt
from stepcheck.judge.posing import pose
from stepcheck.judge.search import Bench, World
from stepcheck.results import Fix
from stepcheck.syntax.nodes import BLANK

_MOST_EDITS = 150  # to one side
_MOST_MENDS = 4


@dataclass(frozen=True, eq=False)
class Mend:
    side: int
    edit: Edit
    world: World


class Mender:
    def __init__(self, bench: Bench, context: Context, previous_holds: bool) -> None:
        self.bench, self.context, self.previous_holds = bench, context, previous_holds
        self._scores: dict[Mend, int] = {}

    def mends(self, attempt: Attempt, worlds: Sequence[World], slips: Sequence[str]) -> list[Mend]:
        """The best first. With no worlds, as after a clash of shapes, it tries with no fact and with all."""
        found = list(islice(self._mends(attempt, worlds, slips), _MOST_MENDS))
        self._scores |= {mend: self._score(mend) for mend in found}
        return sorted(found, key=lambda mend: -self._scores[mend])

    def fixes(self, mends: list[Mend]) -> list[Fix]:
        """One is safe if it spoils no neighbouring step and no other edit does as well."""
        terms, top = self.context.statement.chain.terms, self._scores[mends[0]]
        is_safe = top >= 0 and all(
            self._is_same(mend, mends[0]) for mend in mends if self._scores[mend] == top
        )
        return [
            fix_for(terms[self.context.link + mend.side], mend.edit, is_safe and mend is mends[0])
            for mend in mends[:3]
        ]

    def _is_same(self, a: Mend, b: Mend) -> bool:
        """Two edits to the same side that both mend an identity give it the same value."""
        return a is b or (a.side == b.side and a.world.claim.kind == "equal")

    def _mends(self, attempt: Attempt, worlds: Sequence[World], slips: Sequence[str]) -> Iterator[Mend]:
        question = attempt.question
        others = [term.node for term in question.premise.chain.terms[-2:]] if question.premise else []
        around = surroundings(question.context, (*question.nodes, *others))
        # If the step before holds, its right side is seldom the place of a rare slip.
        for side in (1,) if self.previous_holds and slips != COMMONEST else (1, 0):
            for edit in islice(edits(question.nodes[side], slips, around), _MOST_EDITS):
                try:
                    start = World(question.with_node(side, edit.term).claim(), question.context.assumptions)
                except ShapeError:
                    continue
                if attempt.start is not None and start.claim == attempt.start.claim:
                    continue
                candidates = [self.bench.replayed(start, world.moves) for world in worlds] or [
                    start,
                    self.bench.saturated(start, attempt.moves),
                ]
                for world, before in zip(candidates, [*worlds, None, None], strict=False):
                    if (
                        self.bench.screen(world)
                        and self._is_telling(start, world, before)
                        and verdict.agrees(self.bench, world)
                    ):
                        yield Mend(side, edit, world)
                        break

    def _is_telling(self, start: World, world: World, before: World | None) -> bool:
        """Whether it holds for a reason that speaks of a slip."""
        claim, written = world.claim, start.claim

        def equal(a: Expr, b: Expr) -> bool:
            return a.shape == b.shape and bool(self.bench.screen(world.with_claim(Claim("equal", a, b))))

        if before is not None and _unread(pose(before.claim)) != _unread(pose(claim)):
            return False
        if written.premise is not None:
            # Equations in a list are often alike by design, and an identity follows from anything.
            is_repeated = equal(written.premise[0], written.left) and equal(written.premise[1], written.right)
            return not is_repeated and not equal(claim.left, claim.right)
        if written.left is written.right and intent.opens_chain(self.context):
            return False  # `A^T = A` is one edit from `A = A`
        is_plain = claim.kind == "equal" and "argopt" not in claim.left.ops | claim.right.ops
        has_vanished = (
            is_plain and written.right.size > 1 and equal(claim.left, build.mul(build.TWO, claim.right))
        )
        return not has_vanished

    def _score(self, mend: Mend) -> int:
        """How the edit bears on the neighbouring step that shares its term."""
        context, claim = self.context, mend.world.claim
        if not mend.world.moves and claim.left is claim.right:
            return -1  # nobody means to write the same line twice
        if mend.side == 0 and mend.world.claim.premise is None:
            return -2 if self.previous_holds else -1 if context.link == 0 else 0
        chain, link = context.statement.chain, context.link + 1
        if intent.leads_list(context):
            return -self._is_carried_on()
        if (
            link >= len(chain.relations)
            or chain.terms[link + 1].node is BLANK
            or chain.relations[link].text != "="
        ):
            return 0
        following = Context(context.reading, context.statement, link)
        before, after = (
            any(Attempt(self.bench, Question(following, (node, chain.terms[link + 1].node)), ()).successes(6))
            for node in (chain.terms[link].node, mend.edit.term)
        )
        return after - before

    def _is_carried_on(self) -> bool:
        """Whether the next equation in the list follows from this one as it stands."""
        here, reading = self.context.statement, self.context.reading
        following = reading.note.statements[here.number + 1]
        if not following.chain.relations or None in reading.sides(following)[:2]:
            return False
        context = Context(reading, following, 0)
        nodes = (following.chain.terms[0].node, following.chain.terms[1].node)
        return premise_of(context) is here and any(
            Attempt(self.bench, Question(context, nodes, premise=here), [here]).successes(3)
        )


def _unread(claim: Claim) -> set[object]:
    return {
        part
        for side in claim.parts
        if "call" in side.ops
        for part in side.walk()
        if part.op == "call" and part.data.startswith(UNREAD)
    }
