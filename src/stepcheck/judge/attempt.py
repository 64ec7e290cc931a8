"""One way of asking whether a step holds: a question, and the search for the facts that it needs."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice

from stepcheck.expr.tree import ShapeError
from stepcheck.interpret.facts import Move
from stepcheck.interpret.note import Statement
from stepcheck.interpret.question import Question
from stepcheck.judge.search import Bench, Search, World


class Attempt:
    def __init__(self, bench: Bench, question: Question, excluded: Collection[Statement]) -> None:
        """The facts that the `excluded` statements give are not used."""
        self.bench, self.question, self.excluded = bench, question, excluded
        self.failures: list[World] = []
        self.skipped: list[World] = []
        self.start: World | None = None
        self.clash: ShapeError | None = None
        self._tried = 0
        try:
            self.start = World(question.claim(), question.context.assumptions)
        except ShapeError as error:
            self.clash = error

    @cached_property
    def moves(self) -> list[Move]:
        context = self.question.context
        stated = [move for move in context.moves if move.fact is None or move.fact.statement not in self.excluded]
        return [*stated, *context.guesses(self.start.claim.parts if self.start else ())]

    @cached_property
    def _search(self) -> Search:
        assert self.start is not None
        return Search(self.bench, self.start, lambda: self.moves)

    def successes(self, budget: int) -> Iterator[World]:
        """Goes on from where the last call stopped, until `budget` worlds have been tried in all."""
        if self.start is None:
            return
        for world in islice(self._search.worlds, max(budget - self._tried, 0)):
            self._tried += 1
            if self._is_hopeless(world):
                self.skipped.append(world)
                continue
            holds = self.bench.screen(world)
            if holds:
                yield self._search.trimmed(world)
            elif holds is False:
                self.failures.append(world)

    def _is_hopeless(self, world: World) -> bool:
        """Each side depends on something that the other lacks, and nothing is assumed that could tie them."""
        is_tied = any(move.assume for move in world.moves) or world.assumptions.laws or world.assumptions.values
        is_start = not world.moves and world.claim.premise is None
        return world.claim.kind in ("equal", "follows") and not is_start and self.bench.mismatch(world)[0] > bool(is_tied or not world.moves)

    def holds_with(self, moves: Sequence[Move]) -> bool:
        return self.start is not None and bool(self.bench.screen(self.bench.replayed(self.start, moves)))
