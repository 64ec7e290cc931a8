"""What a proof report says, whatever its format. The templates only lay it out."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from stepcheck.handout import Handout
from stepcheck.publish.prose import Prose, Span, spans
from stepcheck.render.wording import counted
from stepcheck.results import Counterexample, Evidence, FileResult, Place, Step, Verdict

MEANINGS: dict[Verdict, str] = {
    "refuted": "wrong, with a confirmed counterexample or a clash of shapes",
    "open": "not decided; the step says why",
    "tested": "agrees on random data of several sizes, but no proof was found",
    "proved": "shown symbolically for all dimensions, and confirmed on random data",
    "given": "a definition, premise or equation to be solved",
}


@dataclass(frozen=True)
class Detail:
    label: str
    text: Prose


@dataclass(frozen=True)
class Entry:
    step: Step
    mistake: int | None  # its number among the mistakes, if it is one
    path: str
    where: str  # "line 14", or "cell 3, line 2"
    formula: str
    details: tuple[Detail, ...]

    @property
    def verdict(self) -> Verdict:
        return self.step.finding.verdict

    @property
    def message(self) -> str:
        """Empty where it would only repeat the verdict or the method."""
        finding = self.step.finding
        message = "" if finding.message in (finding.verdict, finding.method) else finding.message
        return message[:1].upper() + message[1:] if re.match("[a-z]{2}|a ", message) else message


@dataclass(frozen=True)
class File:
    path: str
    error: str | None
    entries: tuple[Entry, ...]
    counts: dict[Verdict, int]


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    files: tuple[File, ...]
    mistakes: tuple[Entry, ...]
    counts: dict[Verdict, int]
    meanings: dict[Verdict, str]


def as_results(modules: Mapping[Path, Sequence[Handout]]) -> list[FileResult]:
    return [
        FileResult(str(path), tuple(step for handout in handouts for step in handout.steps))
        for path, handouts in modules.items()
    ]


def build_report(results: Sequence[FileResult], title: str | None = None) -> Report:
    mistakes = count(1)
    files = []
    for result in results:
        entries = tuple(
            _entry(step, next(mistakes) if step.finding.verdict == "refuted" else None)
            for step in result.steps
        )
        files.append(File(_short(result.path), result.error, entries, _counts(result.steps)))
    everything = [entry for file in files for entry in file.entries]
    return Report(
        title or "Proof report",
        summary(results),
        tuple(files),
        tuple(entry for entry in everything if entry.mistake),
        _counts(entry.step for entry in everything),
        MEANINGS,
    )


def _short(path: str) -> str:
    """The same path on every machine, if the file is below the working directory."""
    file = Path(path)
    return (file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file).as_posix()


def _counts(steps: Iterable[Step]) -> dict[Verdict, int]:
    counts = Counter(step.finding.verdict for step in steps)
    return {verdict: counts[verdict] for verdict in MEANINGS}


def summary(files: Sequence[FileResult]) -> str:
    counts = _counts(step for file in files for step in file.steps)
    claims = sum(counts.values()) - counts["given"]
    if counts["refuted"]:
        outcome = f"{counted(counts['refuted'], 'mistake')} found"
    elif not claims:
        outcome = "Nothing to prove found"
    else:
        outcome = "Every claim is proved" if counts["proved"] == claims else "No mistake found"
    scope = _short(files[0].path) if len(files) == 1 else counted(len(files), "file")
    unread = sum(file.error is not None for file in files)
    warning = f" {counted(unread, 'file')} could not be read." if unread else ""
    return f"{outcome} in {counted(sum(counts.values()), 'step')} of {scope}.{warning}"


def _entry(step: Step, mistake: int | None) -> Entry:
    formula = " ".join(filter(None, (step.left, step.relation, step.right)))
    details = tuple(Detail(label, text) for label, text in _details(step) if text)
    return Entry(step, mistake, _short(step.place.path), _where(step.place), formula, details)


def _where(place: Place, seen_from: Place | None = None) -> str:
    where = f"line {place.line}" if place.cell is None else f"cell {place.cell}, line {place.line}"
    return f"{where} of {_short(place.path)}" if seen_from and seen_from.path != place.path else where


def _details(step: Step) -> Iterator[tuple[str, Prose]]:
    finding = step.finding
    yield "Method", finding.method
    yield "Using", "; ".join(finding.uses)
    for condition in finding.conditions:
        yield "Unstated condition", condition
    if finding.evidence:
        yield "Evidence", _evidence(finding.evidence)
    if finding.counterexample:
        yield "Counterexample", tuple(_counterexample(finding.counterexample))
    if finding.difference:
        yield "Left minus right", (Span("math", finding.difference),)
    for index, fix in enumerate(finding.fixes):
        yield "Or" if index else "Fix", fix.description
    if step.rests_on:
        yield "Rests on", (Span("text", f"the mistake on {_where(step.rests_on, step.place)}"),)


def _evidence(evidence: Evidence) -> str:
    """Such as: 12 random trials with $(N, p) = (3, 2), (5, 4)$; relative error ..."""
    names = sorted({name for sizes in evidence.sizes for name in sizes})
    choices = [", ".join(str(sizes.get(name, "-")) for name in names) for sizes in evidence.sizes]
    group = "({})" if len(names) > 1 else "{}"
    sizes = (
        f" with ${group.format(', '.join(names))} = {', '.join(map(group.format, choices))}$" if names else ""
    )
    error = (
        f"10^{{{math.ceil(round(math.log10(evidence.largest_error), 6))}}}" if evidence.largest_error else "0"
    )
    trials = counted(evidence.trials, "random trial")
    return f"{trials}{sizes}; relative error at most ${error}$; seed {evidence.seed}"


def _counterexample(example: Counterexample) -> Iterator[Span]:
    for index, (name, value) in enumerate(example.values.items()):
        yield Span("text", ", " if index else "with ")
        if typeset := _typeset(value):
            yield Span("math", f"{name} = {typeset}")
        else:
            yield from (Span("math", name), Span("text", f" = {value}"))
    yield Span("text", ": " * bool(example.values) + "the left side is ")
    yield from (_value(example.left), Span("text", " and the right side is "), _value(example.right))
    if example.note:
        yield from spans(f" ({example.note})")


def _value(value: str) -> Span:
    typeset = _typeset(value)
    return Span("math", typeset) if typeset else Span("text", value)


def _typeset(value: str) -> str | None:
    """LaTeX for a number, a vector "[1, 2]" or a matrix "[[1, 0], [2, 1]]"; None for anything else."""
    try:
        data = json.loads(re.sub(r"-?\d[\d./]*(e[-+]?\d+)?", r'"\g<0>"', value))
    except ValueError:
        return None
    rows = [row if isinstance(row, list) else [row] for row in (data if isinstance(data, list) else [data])]
    if not all(isinstance(entry, str) for row in rows for entry in row):
        return None
    body = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", r" \\ ".join(" & ".join(row) for row in rows))
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}" if isinstance(data, list) else body
