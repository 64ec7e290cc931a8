"""Judges every relation sign of a document, and traces which steps rest on a mistake."""

from __future__ import annotations

import os

from stepcheck.interpret.context import Context
from stepcheck.interpret.note import Statement
from stepcheck.interpret.question import KINDS, equation_of, is_set_to_zero
from stepcheck.interpret.reading import Reading
from stepcheck.judge import verdict
from stepcheck.judge.collector import collector_paused
from stepcheck.judge.search import Bench
from stepcheck.judge.step import Judged, StepJudge
from stepcheck.read.document import Document, Formula
from stepcheck.results import Place, Step
from stepcheck.syntax.layout import written

_EXCERPT_LINES = 6


@collector_paused()
def check_document(document: Document, closed: bool = False) -> list[Step]:
    """With `closed`, each displayed relation is a claim and the document is all there is to know."""
    reading, bench = Reading(document, closed), Bench()
    record: dict[tuple[Statement, int], Judged] = {}
    places: dict[tuple[Statement, int], Place] = {}
    blame: dict[Statement, Place] = {}  # the mistake that a statement's result rests on
    found: list[tuple[int, Step]] = []
    for formula, reason, number in reading.note.unread:
        place = formula.source.place(formula.start, formula.start + 1)
        found.append(
            (
                number,
                Step(
                    place,
                    "",
                    "",
                    "",
                    verdict.undecided(reason),
                    excerpt=_excerpt(formula, place, place),
                ),
            )
        )
    for statement in reading.note.statements:
        chain = statement.chain
        for link, sign in enumerate(chain.relations):
            if not _is_step(statement, link):
                continue
            first, last = chain.formula.tokens[sign.start], chain.formula.tokens[sign.end - 1]
            place = places[statement, link] = chain.formula.source.place(first.start, last.end)
            context = Context(reading, statement, link)
            if reading.note.is_skipped(chain.formula, first.start):
                judged = Judged(verdict.given("skipped, as a comment asks"))
            else:
                judged = _judged(StepJudge(bench, context, record))
            record[statement, link] = judged
            if link == 0 and judged.finding.verdict == "given" and statement.display:
                reading.expired |= _outdated(context, record)
            earlier = next(
                (blame[source] for source in (statement, *judged.sources) if source in blame), None
            )
            if earlier is not None or judged.finding.verdict == "refuted":
                blame[statement] = earlier or place
            premise = judged.question.premise if judged.question else None
            start = places.get(
                (premise, len(premise.chain.relations) - 1) if premise else (statement, link - 1), place
            )
            step = Step(
                place,
                chain.terms[link].latex,
                written(chain.formula, sign.start, sign.end),
                chain.terms[link + 1].latex,
                judged.finding,
                _written_equation(context, premise) if premise else "",
                earlier,
                _excerpt(
                    chain.formula, start, place, *(fix.place for fix in judged.finding.fixes[:1] if fix.place)
                ),
            )
            found.append((statement.number, step))
    return [step for _, step in sorted(found, key=lambda pair: pair[0])]


def _judged(judge: StepJudge) -> Judged:
    """A fault of ours costs one step, not the note."""
    try:
        return judge.judge()
    except RecursionError:
        return Judged(verdict.undecided("it is too deeply nested to be checked"))
    except Exception as error:
        if os.environ.get("STEPCHECK_DEBUG"):
            raise
        return Judged(verdict.undecided(f"internal error, please report it: {type(error).__name__}"))


def _outdated(context: Context, record: dict[tuple[Statement, int], Judged]) -> set[Statement]:
    """When a function is defined again: the equations about the old one, and all that came of them."""
    here, head = context.statement, context.sides[0] if context.sides else None
    earlier = [
        fact.statement
        for fact in context.facts
        if fact.left is head and fact.statement and fact.statement.number < here.number
    ]
    if head is None or head.op != "call" or not earlier or len(here.chain.relations) > 1:
        return set()
    found: set[Statement] = set()
    for statement in context.reading.note.statements[earlier[0].number + 1 : here.number]:
        mentions = any(
            part.data == head.data and part.op == "call"
            for side in context.reading.sides(statement)
            if side
            for part in side.walk()
        )
        sources = [
            source
            for link in range(len(statement.chain.relations))
            if (statement, link) in record
            for source in record[statement, link].sources
        ]
        if mentions or found.intersection(sources):
            found.add(statement)
    return found


def _is_step(statement: Statement, link: int) -> bool:
    """Signs that declare (in, ~), ranges such as i = 1, ..., n, and bounds in running text are not steps."""
    chain = statement.chain
    relation = chain.relations[link].text
    if (
        relation not in KINDS
        and relation != "approx"
        or any(term.node.kind == "list" for term in chain.terms[link : link + 2])
    ):
        return False
    is_whole = all(term.end or term.error for term in chain.terms[link : link + 2])
    return is_whole and (statement.display or relation in ("=", ":=", "=:", "propto"))


def _written_equation(context: Context, statement: Statement) -> str:
    terms, reading = statement.chain.terms, context.reading
    if is_set_to_zero(context, statement):
        return f"{terms[-1].latex} = 0"
    first = terms[-2] if reading.side(terms[-2]) is equation_of(context, statement)[0] else statement.head
    return f"{first.latex} = {terms[-1].latex}"


def _excerpt(formula: Formula, start: Place, *places: Place) -> dict[int, str]:
    """The step's lines, and those back to `start` if that is near."""
    first, last = min(place.line for place in places), max(place.end_line for place in places)
    if (start.path, start.cell) == (places[0].path, places[0].cell) and 0 < first - start.line <= 3:
        first = start.line
    return {
        number: formula.source.line(number) for number in range(first, min(last, first + _EXCERPT_LINES) + 1)
    }
