"""One way of asking whether a step holds: a question, and the search for the facts that it needs."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from stepcheck.expr.tree import ShapeError
from stepcheck.interpret.facts import Move
from stepcheck.interpret.note import Statement
from stepcheck.interpret.question import Question
from stepcheck.judge.search import Bench, World, beyond


class Attempt:
    def __init__(self, bench: Bench, question: Question, excluded: Collection[Statement]) -> None:
        """The facts that the `excluded` statements give are not used."""
        self.bench, self.question, self.excluded = bench, question, excluded
        self.failures: list[World] = []
        self.skipped: list[World] = []
        self.start: World | None = None
        self.clash: ShapeError | None = None
        self._tried = 0.0
        try:
            self.start = World(question.claim(), question.context.assumptions)
        except ShapeError as error:
            self.clash = error.with_traceback(None)  # whose frames would keep the whole note alive

    @cached_property
    def moves(self) -> list[Move]:
        context = self.question.context
        stated = [
            move for move in context.moves if move.fact is None or move.fact.statement not in self.excluded
        ]
        return [*stated, *context.guesses(self.start.claim.parts if self.start else ())]

    @cached_property
    def _others(self) -> Iterator[World]:
        """Most steps need no fact, so the moves are worked out only when the claim alone fails."""
        assert self.start is not None
        return beyond(self.bench, self.start, self.moves)

    def successes(self, budget: int) -> Iterator[World]:
        """Goes on from where the last call stopped, until `budget` worlds have been tried in all."""
        if self.start is None:
            return
        while self._tried < budget and (world := next(self._others, None) if self._tried else self.start):
            if self._is_hopeless(world):
                self._tried += 0.5
                self.skipped.append(world)
                continue
            self._tried += 1
            holds = self.bench.screen(world)
            if holds:
                yield self.bench.trimmed(self.start, world)
            elif holds is False:
                self.failures.append(world)

    def _is_hopeless(self, world: World) -> bool:
        """Each side depends on something that the other lacks, and nothing is assumed that could tie them."""
        unmatched = self.bench.mismatch(world)[0]
        if world.claim.premise is not None:
            return unmatched > (
                self.question.context.statement.chain.link in ("row", "arrow") and not world.moves
            )
        is_tied = (
            any(move.assume for move in world.moves) or world.assumptions.laws or world.assumptions.values
        )
        return (
            world.claim.kind in ("equal", "at_most", "below")
            and bool(world.moves)
            and unmatched > bool(is_tied)
        )

    def holds_with(self, moves: Sequence[Move]) -> bool:
        return self.start is not None and bool(self.bench.screen(self.bench.replayed(self.start, moves)))
