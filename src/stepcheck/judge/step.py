"""Judges one relation sign: first every way in which it could hold, and only then whether it is wrong."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from stepcheck.expr import build
from stepcheck.expr.build import CHANCE
from stepcheck.expr.claims import Claim
from stepcheck.expr.latex import latex
from stepcheck.interpret.context import Context
from stepcheck.interpret.facts import Move
from stepcheck.interpret.meaning import DOUBTFUL_READINGS, READINGS
from stepcheck.interpret.note import Statement
from stepcheck.interpret.question import Question, premise_of
from stepcheck.interpret.raw import symbols_in
from stepcheck.interpret.sizes import UNNAMED
from stepcheck.judge import intent, verdict
from stepcheck.judge.attempt import Attempt
from stepcheck.judge.refutation import Refutation
from stepcheck.judge.search import Bench, World
from stepcheck.results import Finding

_BUDGET, _FOLLOWS_BUDGET, _OTHER_READING_BUDGET, _SHORT_BUDGET = 12, 5, 3, 5
_MOST_OBSTACLES = 3  # each may cost the prover its whole budget
_TYPING_READINGS = frozenset(("dot products", "others fixed"))  # they leave the raw meaning as it is


class Judged(NamedTuple):
    finding: Finding
    question: Question | None = None
    moves: tuple[Move, ...] = ()

    @property
    def holds(self) -> bool:
        return self.finding.verdict in ("proved", "tested")

    @property
    def sources(self) -> list[Statement]:
        """The statements that it was judged from."""
        premise = [self.question.premise] if self.question and self.question.premise else []
        return premise + [move.fact.statement for move in self.moves if move.fact and move.fact.statement]


class StepJudge:
    def __init__(
        self, bench: Bench, context: Context, record: Mapping[tuple[Statement, int], Judged]
    ) -> None:
        self.bench, self.context, self.record, self.closed = bench, context, record, context.closed
        self.statement, self.link = context.statement, context.link
        self.terms = self.statement.chain.terms[self.link : self.link + 2]
        self.previous = record.get((self.statement, self.link - 1))
        self.attempts: list[Attempt] = []
        self.obstacles: list[Finding] = []  # from worlds that passed screening and could not be confirmed
        self.conflict = ""  # a reading under which it holds, but the step before does not

    def judge(self) -> Judged:
        if (early := intent.without_checking(self.context, self.closed)) is not None:
            return Judged(early)
        kept = (
            self.previous.question.readings[1]
            if self.previous and self.previous.holds and self.previous.question
            else ""
        )
        question = Question(self.context, (self.terms[0].node, self.terms[1].node), (kept, ""))
        premise = premise_of(self.context)
        questions = [question, *([question._replace(premise=premise)] if premise else [])]
        definition = None if self.closed else intent.as_definition(self.context)
        for judged in self._confirmations(questions, definition is not None):
            return judged
        refutation = Refutation(self.bench, self.context, self.attempts, self._verdict_on)
        if (found := refutation.find(self.conflict)) is not None:
            return Judged(*found)
        return Judged(
            definition or next(iter(self.obstacles), None) or intent.why_open(self.context, self.attempts)
        )

    def _verdict_on(self, statement: Statement, link: int) -> str:
        judged = self.record.get((statement, link))
        return judged.finding.verdict if judged else ""

    def _confirmations(self, questions: list[Question], is_definition: bool) -> Iterator[Judged]:
        is_inequality = questions[0].relation[0] in "<>"
        budget = _SHORT_BUDGET if is_definition or is_inequality else _BUDGET
        self.attempts = [Attempt(self.bench, question, self._own_list(question)) for question in questions]
        plain, *following = self.attempts
        yield from self._confirmed(plain, 1)
        for attempt in following:
            yield from self._confirmed(attempt, _FOLLOWS_BUDGET)
        yield from self._confirmed(plain, budget)
        yield from self._rounded(plain)
        has_facts = any(world.moves for attempt in self.attempts for world in attempt.failures)
        for question in questions if has_facts or not is_definition or plain.clash else ():
            for other in self._other_readings(question):
                attempt = Attempt(self.bench, other, self._own_list(other))
                if attempt.start is not None and any(
                    a.start and a.start.claim == attempt.start.claim for a in self.attempts
                ):
                    continue
                for judged in islice(self._confirmed(attempt, _OTHER_READING_BUDGET), 1):
                    if other.readings[0] != question.readings[0] and not self._previous_allows(
                        other.readings[0]
                    ):
                        self.conflict = other.readings[0] or question.readings[0]
                    elif doubtful := sorted(DOUBTFUL_READINGS.intersection(other.readings)):
                        yield from self._ambiguous(other, doubtful[0])
                    else:
                        yield judged
                if attempt.clash is None and self.attempts[0].clash is not None:
                    self.attempts.append(attempt)

    def _ambiguous(self, question: Question, reading: str) -> Iterator[Judged]:
        """Except that a sum which merely loses its brackets at the end of a chain is the slip itself."""
        is_last = self.link == len(self.statement.chain.relations) - 1
        meanings = [self.context.reading.under(way).of(question.nodes[0]) for way in ("", reading)]
        if not (reading == "wide sum" and is_last and meanings[0] is meanings[1]):
            yield Judged(
                verdict.undecided(
                    f"it holds only if {READINGS[reading]}; make that plain, or look for a slip"
                )
            )

    def _own_list(self, question: Question) -> list[Statement]:
        """The equations above this one in a list. It is judged against the last of them alone."""
        found, premise = [], question.premise
        while premise is not None:
            found.append(premise)
            earlier = self.record.get((premise, 0))
            premise = earlier.question.premise if earlier and earlier.question else None
        return found

    def _confirmed(self, attempt: Attempt, budget: int) -> Iterator[Judged]:
        for world in attempt.successes(budget):
            if len(self.obstacles) == _MOST_OBSTACLES:
                return
            finding = verdict.confirm(self.bench, world, self._unsigned(world))
            if not isinstance(finding, Finding):
                attempt.failures.append(world)
            elif finding.verdict == "open":
                self.obstacles.append(finding)
            else:
                yield self._judged(finding, attempt.question, world)

    def _judged(self, finding: Finding, question: Question, world: World) -> Judged:
        notes = [READINGS[reading] for reading in dict.fromkeys(question.readings) if reading]
        notes += ["shapes are read from this step alone"] * (question.context.scope is not self.context.scope)
        means = [
            part
            for side in world.claim.parts
            if "expect" in side.ops
            for part in side.walk()
            if part.op == "expect"
        ]
        inside = dict.fromkeys(symbol.data for mean in means for symbol in symbols_in(mean))
        known = {*world.assumptions.laws, *self.context.declarations, *self.context.reading.lexicon.indices}
        notes += [f"${name.replace('#', 'i')}$ is not random" for name in inside if name not in known]
        laws = [
            law
            for name in inside
            if (law := world.assumptions.laws.get(name)) and (law.mean or law.covariance)
        ]
        uses = (*finding.uses, *(f"the stated moments of ${latex(law.symbol)}$" for law in laws))
        return Judged(
            replace(finding, conditions=(*finding.conditions, *notes), uses=uses), question, world.moves
        )

    def _unsigned(self, world: World) -> list[str]:
        """The scalars of whose sign the note says nothing."""
        declared, assumptions = self.context.declarations, world.assumptions
        symbols = [symbol for part in world.claim.parts for symbol in symbols_in(part) if symbol.is_scalar]
        names = dict.fromkeys(s.data for s in symbols if s is not CHANCE and not s.data.startswith(UNNAMED))
        stated = {
            name
            for name in names
            if name in declared and ("real" in declared[name].words or declared[name].values)
        }
        skipped = stated | self.context.reading.lexicon.indices
        return (
            []
            if self.closed
            else [name for name in names if name not in skipped and not assumptions.has(name, "positive")]
        )

    def _other_readings(self, question: Question) -> Iterator[Question]:
        context, reading = self.context, self.context.reading
        doubts = [set(reading.doubts.get(node, ())) for node in question.nodes]
        # An author who has begun to write transposes has not left one out on purpose.
        if any(attempt.clash for attempt in self.attempts) and "transpose" not in question.raw_sides()[0].ops:
            doubts = [found | {"dot products"} for found in doubts]
        seen = {(*question.raw_sides(), _TYPING_READINGS.intersection(question.readings))}
        for way in ("", *(way for way in READINGS if way in doubts[0] | doubts[1])):
            for readings in ((way, way), (way, ""), (question.readings[0], way)):
                other = question._replace(readings=readings)
                if (key := (*other.raw_sides(), _TYPING_READINGS.intersection(readings))) not in seen:
                    seen.add(key)
                    yield other
        if context.scope.shapes.has_arrays and question.premise is None:
            alone = context.scope.alone(tuple(question.raw_sides()))
            names = frozenset().union(*(side.free for side in question.raw_sides()))
            if self.attempts[0].clash is not None or any(
                alone.kinds.get(n, "scalar") != context.scope.kinds.get(n, "scalar") for n in names
            ):
                yield question._replace(context=Context(reading, self.statement, self.link, alone))

    def _previous_allows(self, reading: str) -> bool:
        """A formula keeps one reading for both steps that it takes part in."""
        previous = self.previous
        if previous is None or not previous.holds or previous.question is None:
            return True
        first = previous.question.readings[0]
        for readings in ((first, reading), (reading, reading)):
            attempt = Attempt(self.bench, previous.question._replace(readings=readings), ())
            if attempt.holds_with(previous.moves):
                return True
        return False

    def _rounded(self, attempt: Attempt) -> Iterator[Judged]:
        """A decimal stands for every number that rounds to it."""
        right = self.terms[1].node
        parts = right.walk() if right.kind in ("num", "add") else ()
        decimals = [len(n.text.split(".")[1]) for n in parts if n.kind == "num" and "." in n.text]
        for world in attempt.failures[:] if decimals else ():
            claim = world.claim
            if claim.kind == "equal" and claim.right.op == "num" and not claim.left.free:
                gap = build.fn("abs", build.sub(claim.left, claim.right))
                close = world.with_claim(Claim("at_most", gap, build.num(Fraction(1, 2 * 10 ** decimals[0]))))
                if (
                    isinstance(finding := verdict.confirm(self.bench, close), Finding)
                    and finding.verdict != "open"
                ):
                    yield Judged(
                        replace(finding, message="holds to the digits shown"), attempt.question, world.moves
                    )
