"""Decides whether a step that no fact explains is wrong: one small edit mends it, or nothing is missing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stepcheck.diagnose import explain
from stepcheck.diagnose.edits import COMMONEST, RARER, SLIPS, WEAK
from stepcheck.expr.shape_words import is_firm
from stepcheck.expr.tree import ShapeError
from stepcheck.interpret import vocabulary as words
from stepcheck.interpret.context import Context
from stepcheck.interpret.facts import Move, is_name, is_quantity
from stepcheck.interpret.question import Question
from stepcheck.judge import intent, verdict
from stepcheck.judge.attempt import Attempt
from stepcheck.judge.closure import VerdictOn, is_closed, undeclared
from stepcheck.judge.mending import Mend, Mender
from stepcheck.judge.search import Bench, World
from stepcheck.results import Finding, Fix
from stepcheck.sample import Disagreement

_WORLDS = 3  # in how many of the likeliest worlds the commonest slips are looked for
_LEAST_EVIDENCE = 5  # nodes in a right side, below which a near miss may well be chance
Found = tuple[Finding, Question, tuple[Move, ...]]


class Refutation:
    def __init__(
        self, bench: Bench, context: Context, attempts: Sequence[Attempt], verdict_on: VerdictOn
    ) -> None:
        self.bench, self.context, self.attempts, self.verdict_on = bench, context, attempts, verdict_on
        self.mender = Mender(
            bench, context, verdict_on(context.statement, context.link - 1) in ("proved", "tested")
        )

    def find(self, conflict: str) -> Found | None:
        """`conflict` names a reading that would save this step at the cost of the one before."""
        attempts = [
            attempt for attempt in self.attempts if self.context.closed or intent.is_claim(attempt.question)
        ]
        if attempts and self.attempts[0].clash is not None and (found := self._clash()) is not None:
            return found
        for attempt in sorted(attempts, key=lambda attempt: attempt.question.premise is None):
            if (
                attempt.start is not None
                and (found := self._refuted(attempt, attempt.start, conflict)) is not None
            ):
                return found
        return None

    def _refuted(self, attempt: Attempt, start: World, conflict: str) -> Found | None:
        worlds = self._likeliest(attempt, start)
        if conflict and worlds:
            cause, fixes = explain.conflict(conflict, start.claim.left)
            return _found(verdict.refute(self.bench, worlds[0], cause, fixes), attempt, worlds[0])
        complete = self.bench.saturated(start, attempt.moves)
        is_complete = self.context.closed or (
            intent.is_for_all_values(attempt, complete)
            and is_closed(attempt, complete, self.verdict_on)
            and not self._holds_somehow(complete, attempt)
        )
        best: list[Mend] = []
        for candidates, slips in self._rounds(start, worlds, complete if is_complete else None):
            mends = self.mender.mends(attempt, candidates, slips) if candidates else []
            best = mends if mends and (not best or mends[0].side) else best
            # An edit to the left side spoils the step before, so a rarer slip on the right is likelier.
            if best and (best[0].side or not self.mender.previous_holds):
                break
        if best:
            world = self.bench.replayed(start, best[0].world.moves)
            fixes = [*self.mender.fixes(best), *self._unnormalised(world)]
            finding = verdict.refute(
                self.bench, world, SLIPS[best[0].edit.slip], fixes, always=not is_complete
            )
            if finding is not None:
                return _found(finding, attempt, world)
        if not is_complete or not (self.context.closed or self._is_balanced(attempt, complete)):
            return None
        return _found(verdict.refute(self.bench, complete), attempt, complete)

    def _rounds(
        self, start: World, worlds: list[World], complete: World | None
    ) -> Iterator[tuple[list[World], Sequence[str]]]:
        """Which slips to look for in which worlds, the likeliest first."""
        # The equations of a system often differ by an index.
        indices = ("index",) if start.claim.premise is None else ()
        if start.claim.kind not in ("at_most", "below"):
            matched = [world for world in worlds if not self.bench.mismatch(world)[0]]
            yield matched, COMMONEST
            yield matched[:1], RARER
            yield worlds[:1], indices
        if complete is not None:
            yield [complete], (*COMMONEST, *RARER, *indices)
            yield [complete], WEAK

    def _is_balanced(self, attempt: Attempt, complete: World) -> bool:
        """A lone equation with a symbol on one side only may be there to be solved."""
        claim, left = complete.claim, attempt.question.raw_sides()[0]
        if (
            claim.kind != "equal"
            or not intent.opens_chain(self.context)
            or intent.is_computed(left)
            or is_quantity(left)
        ):
            return True
        unmatched = (claim.left.free ^ claim.right.free) - self.context.reading.lexicon.indices
        return unmatched <= {
            size.data
            for side in claim.parts
            for part in side.walk()
            for size in (*part.shape, *part.args[3:4])
        }

    def _unnormalised(self, world: World) -> Iterator[Fix]:
        """A slip in a constant may lie in a density that the step uses."""
        for move in world.moves:
            if move.rule is not None and (claim := explain.normalisation(move.rule)) is not None:
                outcome = self.bench.sampler(world.assumptions).cross_check(claim)
                if isinstance(outcome, Disagreement) and not outcome.only_negative:
                    yield explain.unnormalised(move.rule, claim)

    def _holds_somehow(self, complete: World, attempt: Attempt) -> bool:
        """With all that convention suggests as well."""
        guessed = self.bench.replayed(complete, [move for move in attempt.moves if move.guess])
        return guessed is not complete and bool(self.bench.screen(guessed))

    def _likeliest(self, attempt: Attempt, start: World) -> list[World]:
        """The worlds that fail although one side has nothing that the other lacks."""
        worlds = [
            world
            for world in attempt.failures
            if self.bench.mismatch(world)[0] <= (not world.moves and not world.claim.premise)
        ]
        # A guess at what a number stands for, if wrong, looks just like a slip.
        worlds = [
            w for w in worlds if not any(move.guess and move.rule and not move.fact for move in w.moves)
        ]
        left, right = attempt.question.raw_sides()
        if left.op == "over" and left.data[0] in ("min", "max"):
            return []  # "=" between optimal values often means that the problems are equivalent
        if any(
            side.op in ("compare", "cases") or (side.op == "fn" and side.data in ("sign", "floor", "ceil"))
            for side in (left, right)
        ):
            return []  # values from so few agree by chance
        worlds = [
            world
            for world in worlds
            if world.claim.left.free
            or "prob" in world.claim.left.ops
            or not is_quantity(left)
            or intent.is_computed(left)
        ]
        if intent.opens_chain(self.context) and attempt.question.premise is None:
            is_slight = right.size < _LEAST_EVIDENCE or not right.free
            if (
                is_slight
                and not intent.is_computed(left)
                and (is_quantity(left) or left.size < _LEAST_EVIDENCE)
                and right.op != "block"
            ):
                return []
            # A name that was defined in another section may just be defined again.
            scope = None if intent.may_redefine(self.context) else self.context.statement.scope
            sources = [
                [move.fact.statement for move in world.moves if move.fact and move.fact.statement]
                for world in worlds
            ]
            is_free = scope is not None and not is_quantity(left)
            worlds = [
                w
                for w, used in zip(worlds, sources, strict=True)
                if is_free or all(s.scope == scope for s in used)
            ]
            worlds = [
                w
                for w in worlds
                if not is_name(left) or left.op == "prob" or w.claim.left is not start.claim.left
            ]
        return sorted(
            worlds, key=lambda world: (self.bench.mismatch(world), world.guesses, len(world.moves))
        )[:_WORLDS]

    def _clash(self) -> Found | None:
        """Inferred shapes may be wrong, so it takes an edit that mends the step, or declared shapes."""
        context, first = self.context, self.attempts[0]
        assert first.clash is not None
        statement, sides = context.statement, first.question.raw_sides()
        is_misshapen, opens = self._is_misshapen(first.question), intent.opens_chain(context)
        is_layout = any(map(intent.is_computed, sides)) and not (is_misshapen and statement.display)
        may_define = opens and (
            statement.role == "premise" or (is_name(sides[0]) and statement.role != "derived")
        )
        if not context.closed and (is_layout or may_define or context.says(words.OUTSIDE)):
            return None
        names = sides[0].free | sides[1].free
        is_inescapable = all(attempt.clash is not None for attempt in self.attempts)
        is_declared = is_inescapable and (context.closed or not undeclared(context, names))
        has_sizes = context.closed or all(is_firm(size) for shape in first.clash.shapes for size in shape)
        # The more the note says of the shapes, the more kinds of edit may be believed.
        trusted = [
            (not opens and "transpose" in sides[0].ops and not has_sizes, ("transpose",)),
            (has_sizes, ("transpose", "order", "inverse")),
            (is_declared, ("transpose", "order", "index", *WEAK)),
        ]
        for slips in (slips for applies, slips in trusted if applies):
            for attempt in (attempt for attempt in self.attempts if attempt.clash is not None):
                if mends := self.mender.mends(attempt, [], slips):
                    return verdict.clash(first.clash, self.mender.fixes(mends)), attempt.question, ()
        is_evident = has_sizes and is_misshapen and statement.display and not (opens and is_name(sides[0]))
        is_evident = is_evident and not any("call" in side.ops for side in sides)
        return (
            (verdict.clash(first.clash), first.question, ())
            if is_declared and (context.closed or is_evident)
            else None
        )

    def _is_misshapen(self, question: Question) -> bool:
        """Whether one side has no shape at all, or the two are products of arrays that cannot be equal."""
        try:
            sides = [question.context.scope.shapes.typed(side)[0] for side in question.raw_sides()]
        except ShapeError:
            return True
        return all(side.op == "mul" and any(not arg.is_scalar for arg in side.args) for side in sides)


def _found(finding: Finding | None, attempt: Attempt, world: World) -> Found | None:
    return None if finding is None else (finding, attempt.question, world.moves)
