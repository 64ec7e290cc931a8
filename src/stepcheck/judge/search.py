"""Searches for the facts under which a claim holds. Each choice of them is a world."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.expr.tree import Expr
from stepcheck.interpret.facts import Move
from stepcheck.judge.posing import pose
from stepcheck.sample import Sampler

_LARGEST = 1500  # nodes in a claim, after substitution
_DEEPEST = 16  # substitutions in a row
_MARKERS = frozenset(("expect", "over", "integral", "argopt", "deriv"))


class World:
    __slots__ = ("assumptions", "claim", "free", "moves")

    def __init__(self, claim: Claim, assumptions: Assumptions, moves: tuple[Move, ...] = ()) -> None:
        self.claim, self.assumptions, self.moves = claim, assumptions, moves
        self.free: frozenset[str] = frozenset()  # the names of its symbols and operations
        for part in claim.parts:
            self.free = self.free.union(part.free, part.ops)

    def with_claim(self, claim: Claim) -> World:
        return World(claim, self.assumptions, self.moves)

    @property
    def guesses(self) -> int:
        return sum(move.guess for move in self.moves)


class Bench:
    """What the steps of one document share: samples, and rewritings already done."""

    def __init__(self) -> None:
        self._samplers: dict[Assumptions, Sampler] = {}
        self._rewritten: defaultdict[Move, dict[Expr, Expr]] = defaultdict(dict)
        self._assumed: dict[tuple[Move, Assumptions], Assumptions] = {}
        self._atoms: dict[Expr, frozenset[str]] = {}

    def sampler(self, assumptions: Assumptions) -> Sampler:
        if assumptions not in self._samplers:
            self._samplers[assumptions] = Sampler(assumptions)
        return self._samplers[assumptions]

    def screen(self, world: World) -> bool | None:
        return self.sampler(world.assumptions).screen(pose(world.claim))

    def moved(self, world: World, move: Move) -> World | None:
        """None if the move does not apply."""
        claim, assumptions = world.claim, world.assumptions
        if move.assume is not None:
            absent = move.touches - world.free
            if move in world.moves or len(absent) >= min(len(move.touches), 2):
                return None
            if (move, assumptions) not in self._assumed:
                self._assumed[move, assumptions] = move.assume(assumptions)
            return World(claim, self._assumed[move, assumptions], (*world.moves, move))
        if move.change is not None:
            claim = move.change(claim)
        elif move.needs <= world.free:
            claim = claim.map(partial(self._rewrite, move))
        if claim == world.claim or sum([part.size for part in claim.parts]) > _LARGEST:
            return None
        return World(claim, assumptions, (*world.moves, move))

    def _rewrite(self, move: Move, expr: Expr) -> Expr:
        assert move.rule is not None
        if move.fact is not None and move.fact.proportional and expr.op != move.rule.pattern.op:
            return expr
        return move.rule.apply(expr, self._rewritten[move])

    def replayed(self, world: World, moves: Sequence[Move]) -> World:
        for move in moves:
            world = self.moved(world, move) or world
        return world

    def saturated(self, world: World, moves: Sequence[Move], constraints: bool = True) -> World:
        """With every definition substituted, the nearest first, and then every constraint assumed."""
        rewriting = [move for move in moves if move.settles and move.assume is None and not move.guess]
        for _ in range(_DEEPEST):
            present = [move for move in rewriting if move.change or move.needs <= world.free]
            usable = (move for move in present if world.moves.count(move) < (2 if move.rule else 1))
            if (moved := next(filter(None, (self.moved(world, move) for move in usable)), None)) is None:
                break
            world = moved
        return self.replayed(world, [move for move in moves if constraints and move.assume and move.settles])

    def trimmed(self, start: World, world: World) -> World:
        """Without the facts that it turns out not to need."""
        for move in reversed(world.moves if len(world.moves) > 1 else ()):
            smaller = self.replayed(start, [other for other in world.moves if other is not move])
            if self.screen(smaller):
                world = smaller
        return world

    def atoms(self, expr: Expr) -> frozenset[str]:
        """What the value depends on."""
        if expr not in self._atoms:
            named = (part.data for part in expr.walk() if part.op == "call") if "call" in expr.ops else ()
            self._atoms[expr] = expr.free.union(named, expr.ops & _MARKERS, expr.ops & {"prob"})
        return self._atoms[expr]

    def depends_on(self, world: World, *sides: Expr) -> frozenset[str]:
        """Their atoms, and under a mean those of the random symbols' stated moments."""
        atoms = frozenset().union(*map(self.atoms, sides))
        if "expect" not in atoms:
            return atoms
        laws = [law for name, law in world.assumptions.laws.items() if name in atoms]
        return atoms.union(*(moment.free for law in laws for moment in (law.mean, law.covariance) if moment))

    def mismatch(self, world: World) -> tuple[int, int]:
        """How many things only one side depends on: the fewer of the two counts, then the other.

        Of an equation that follows from another: those that are new in it, then those that are gone.
        """
        claim = world.claim
        left, right = self.depends_on(world, claim.left), self.depends_on(world, claim.right)
        if claim.premise is not None:
            left, right = (
                self.depends_on(world, *claim.premise),
                self.depends_on(world, *pose(claim).parts[:2]),
            )
            return len(right - left), len(left - right)
        ours, theirs = len(left - right), len(right - left)
        return min(ours, theirs), max(ours, theirs)


def beyond(bench: Bench, start: World, moves: Sequence[Move]) -> Iterator[World]:
    """The worlds that the moves lead to, first those in which the two sides are most alike."""
    world, order = start, count()
    lengths = {m: 0.6 + min(rank, 30) / 60 + m.guess + 0.5 * bool(m.assume) for rank, m in enumerate(moves)}
    seen = {(world.claim, world.assumptions)}
    pending: list[tuple[float, int, World]] = []
    children = [saturated := bench.saturated(world, moves, constraints=False)]
    while True:
        # Solving a constraint is slow, so it is the last move, and only guesses are assumed in pairs.
        if not any(move.assume and not move.guess for move in world.moves):
            usable = [move for move in moves if move.needs <= world.free and move not in world.moves[-1:]]
            children += filter(None, [bench.moved(world, move) for move in usable])
        for child in children:
            if (child.claim, child.assumptions) not in seen:
                seen.add((child.claim, child.assumptions))
                fewer, more = bench.mismatch(child)
                distance = sum(lengths[move] for move in child.moves)
                cost = -1.0 if child is saturated else 2 * fewer + 0.7 * more + distance
                heapq.heappush(pending, (cost, next(order), child))
        if not pending:
            return
        children = []
        yield (world := heapq.heappop(pending)[2])
