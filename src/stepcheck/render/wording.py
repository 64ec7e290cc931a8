"""What the formats have in common: which steps deserve a report, and the words for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from stepcheck.render.plain import plain_math, plain_prose, printable
from stepcheck.results import FileResult, Place, Step

RULES = {
    "refuted": "The step is wrong: it fails on a confirmed counterexample, or its shapes clash.",
    "unstated-condition": "The step holds only under a condition that the note does not state.",
    "open": "The step was neither confirmed nor refuted.",
    "unreadable-file": "The file could not be checked.",
}


class Annotation(NamedTuple):
    rule: str
    level: Literal["error", "warning", "note"]
    path: str
    lines: list[str]
    step: Step | None = None


def rule_of(step: Step) -> str | None:
    """The rule under which a step needs the author's attention, if it does."""
    if step.finding.verdict in ("refuted", "open"):
        return step.finding.verdict
    return "unstated-condition" if step.finding.conditions else None


def annotate(results: Sequence[FileResult], strict: bool) -> Iterator[Annotation]:
    """Open steps would bury the rest in a review, so they appear only when they fail the run."""
    for result in results:
        if result.error:
            yield Annotation("unreadable-file", "error", result.path, [printable(result.error)])
        for step in result.steps:
            rule = rule_of(step)
            if rule is None or (rule == "open" and not strict):
                continue
            lines = [headline(step), *details(step)]
            if step.place.cell is not None:
                lines.insert(1, f"in cell {step.place.cell}, line {step.place.line}")
            yield Annotation(
                rule, "error" if strict or rule == "refuted" else "note", result.path, lines, step
            )


def where(place: Place) -> str:
    cell = "" if place.cell is None else f":cell {place.cell}"
    return printable(f"{place.path}{cell}:{place.line}:{place.column}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def headline(step: Step) -> str:
    if rule_of(step) == "unstated-condition":
        return "holds provided that " + plain_prose(" and ".join(step.finding.conditions))
    return plain_prose(step.finding.message)


def details(step: Step) -> Iterator[str]:
    finding = step.finding
    if finding.difference:
        yield f"left side minus right side: {plain_math(finding.difference)}"
    if example := finding.counterexample:
        values = ", ".join(f"{plain_math(name)} = {value}" for name, value in example.values.items())
        sides = f"the left side is {example.left} and the right side is {example.right}"
        note = f" ({plain_prose(example.note)})" if example.note else ""
        yield printable(f"with {values}: {sides}{note}" if values else sides + note)
    if finding.method and finding.method not in finding.message:
        yield f"method: {plain_prose(finding.method)}"
    if finding.uses:
        yield f"using: {plain_prose('; '.join(finding.uses))}"
    if evidence := finding.evidence:
        yield f"agrees in {counted(evidence.trials, 'random trial')}, to within {evidence.largest_error:g}"
    for number, fix in enumerate(finding.fixes):
        yield f"{'or' if number else 'fix'}: {plain_prose(fix.description)}"
    if step.rests_on:
        yield f"rests on the mistake at {where(step.rests_on)}"
