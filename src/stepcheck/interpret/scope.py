"""A stretch of a note in which each symbol keeps one shape."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from stepcheck.expr.build import sym
from stepcheck.expr.claims import Assumptions
from stepcheck.expr.settle import settle
from stepcheck.expr.tree import ONE, Expr, ShapeError
from stepcheck.interpret import chance
from stepcheck.interpret.binders import UNSTATED_LIMIT
from stepcheck.interpret.declarations import Declaration
from stepcheck.interpret.facts import Fact, Move, is_head, moves_of
from stepcheck.interpret.kinds import COLUMN, MATRIX, SCALAR, certain_arrays, infer_kinds
from stepcheck.interpret.meaning import Meaning
from stepcheck.interpret.names import letter_of, with_bold, without_bold
from stepcheck.interpret.raw import is_plain, raw, reciprocal, times
from stepcheck.interpret.shapes import Shapes


class Scope:
    def __init__(
        self,
        meaning: Meaning,
        equations: list[tuple[Expr, ...]],
        declarations: Sequence[Declaration],
        earlier: Scope | None = None,
        earlier_facts: Sequence[Fact] = (),
    ) -> None:
        """`equations` are the runs of terms that must have one shape."""
        self.meaning = meaning
        self.equations = equations + [
            pair for declaration in declarations for pair in _moment_equations(declaration)
        ]
        self.declarations = declarations
        self._earlier, self._earlier_facts = earlier, earlier_facts
        self._moves: dict[Fact, list[Move]] = {}
        self.guesses: list[Fact] = []
        self.assumptions: dict[tuple[int, int], Assumptions] = {}  # by how much had been said

    @cached_property
    def kinds(self) -> dict[str, str]:
        declared = {
            declaration.name: declaration.kind for declaration in self.declarations if declaration.kind
        }
        declared |= {name: SCALAR for d in self.declarations for size in d.size or () for name in size.free}
        usual = self._earlier.kinds if self._earlier else {}
        kinds = infer_kinds(self.equations, declared, usual)
        used = {name for sides in self.equations for side in sides for name in side.free}
        return {name: kind for name, kind in usual.items() if name not in used} | kinds

    @cached_property
    def sizes(self) -> dict[str, tuple[Expr, Expr] | None]:
        sizes = (
            {n: s for n, s in self._earlier.sizes.items() if self.kinds.get(n) == self._earlier.kinds.get(n)}
            if self._earlier
            else {}
        )
        for declaration in self.declarations:
            if declaration.size is not None:
                sizes[declaration.name] = declaration.size
            elif declaration.words & {"square", "positive_definite", "positive_semidefinite"}:
                sizes.setdefault(declaration.name, None)
        return sizes

    @cached_property
    def shapes(self) -> Shapes:
        declared = (declaration.name for declaration in self.declarations if declaration.kind)
        shapes = Shapes(self.kinds, self.sizes, certain_arrays(self.equations, declared))
        if shapes.has_arrays:
            for sides in self.equations:
                if not shapes.learn(*sides):
                    for side, following in zip(sides, (*sides[1:], sides[-1]), strict=True):
                        _ = shapes.learn(side, following) or shapes.learn(side)
            for fact in self._earlier_facts:
                shapes.learn(fact.left, fact.right)
        for options in self._conventions(shapes):
            self.guesses += [fact for fact in options if shapes.learn(fact.left, fact.right)][:1]
        shapes.freeze()
        return shapes

    def alone(self, sides: tuple[Expr, ...]) -> Scope:
        """The shapes of these sides, going only by what this stretch declares and defines."""
        names = frozenset().union(*(side.free for side in sides))
        definitions = [
            run[:2] for run in self.equations if len(run) > 1 and run[0].op == "sym" and run[0].data in names
        ]
        return Scope(self.meaning, [*definitions, sides], self.declarations)

    def moves(self, fact: Fact) -> list[Move]:
        if fact not in self._moves:
            try:
                left, right = self.shapes.typed(fact.left, fact.right)
                sides = (
                    settle(left, closed=False),
                    right if is_head(fact.left) else settle(right, closed=False),
                )
                self._moves[fact] = list(moves_of(fact, *sides, self.meaning.lexicon.indices))
            except ShapeError:
                self._moves[fact] = []
        return self._moves[fact]

    def _conventions(self, shapes: Shapes) -> Iterator[list[Fact]]:
        """Names that are tied to a family without a word: its mean, and the matrix of its members."""
        parts = dict.fromkeys(part for sides in self.equations for side in sides for part in side.walk())
        names = {part.data for part in parts if part.op == "sym"}
        defined = {
            sides[0].data
            for sides in self.equations
            if len(sides) > 1 and sides[0].op == "sym" and any("stack" in s.ops for s in sides)
        }
        seen = set()
        for member in parts:
            if (
                member.op != "sym"
                or len(member.args) != 1
                or member.data in seen
                or not is_plain(index := member.args[0])
            ):
                continue
            if index.data not in self.meaning.lexicon.indices:
                continue
            seen.add(member.data)
            last = self.meaning.lexicon.upper_limits.get(index.data)
            count = self.meaning.of(last) if last else sym(UNSTATED_LIMIT + index.data)
            name, written = (
                re.sub(r"_\{#\}|\^\{\(#\)\}", "", member.data),
                member.data.replace("#", index.data),
            )
            if (mean := rf"\bar{{{name}}}") in names and last:
                average = times([reciprocal(count), raw("sum", index, member, ONE, count)])
                yield [Fact(sym(mean), average, f"${mean}$ is the mean of the ${written}$", guess=True)]
            capital = without_bold(name).upper() if len(letter_of(name)) == 1 else ""
            rows = raw("stack", index, raw("transpose", member), count)
            for whole in (capital, with_bold(capital)) if capital else ():
                if (
                    whole in names - defined
                    and whole != name
                    and self.kinds.get(whole) in (COLUMN, MATRIX)
                    and not shapes.parent(member.data)
                ):
                    layouts = ((rows, "rows"), (raw("transpose", rows), "columns"))
                    yield [
                        Fact(sym(whole), value, f"the {how} of ${whole}$ are the ${written}$", guess=True)
                        for value, how in layouts
                    ]


def moments(declaration: Declaration) -> tuple[Expr | None, Expr | None]:
    """The raw mean and variance that a declaration gives its symbol."""
    if declaration.distribution is None:
        return declaration.mean, declaration.variance
    row, parameters = declaration.distribution
    return chance.formula(row.mean, list(parameters)), chance.formula(row.variance, list(parameters))


def _moment_equations(declaration: Declaration) -> Iterator[tuple[Expr, ...]]:
    mean, variance = moments(declaration)
    if mean is not None:
        yield declaration.symbol, mean
    if variance is not None:
        yield raw("cov", declaration.symbol, declaration.symbol, data=""), variance
