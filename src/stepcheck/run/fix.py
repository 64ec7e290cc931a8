"""Applying safe fixes. Each is checked again, in memory, before anything is written."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stepcheck.atomic import write_atomically
from stepcheck.read.document import Source
from stepcheck.read.files import decode, digest, read_bytes, with_line_feeds
from stepcheck.read.limits import ReadError
from stepcheck.read.notebook import markdown_cells, with_cell_edited
from stepcheck.results import Place, Step, Verdict
from stepcheck.run.batch import Run
from stepcheck.run.discover import Task
from stepcheck.run.one import Outcome, check_file

_RANKS: dict[Verdict, int] = {"refuted": 0, "open": 1, "given": 1, "tested": 2, "proved": 2}


@dataclass
class Change:
    path: str
    before: bytes
    after: bytes
    fixes: int = 0

    def write(self) -> None:
        if read_bytes(Path(self.path)) != self.before:
            raise ReadError("it changed while it was being checked")
        if not os.access(self.path, os.W_OK):
            raise ReadError("the file is read-only")
        write_atomically(Path(self.path), self.after)


def plan_fixes(run: Run) -> list[Change]:
    changes: dict[str, Change] = {}  # by real path
    for task, outcome in run.outcomes.items():
        if changes and any(os.path.realpath(path) in changes for path in outcome.seen):
            outcome = check_file(task, _contents(changes))
        mended: Outcome | None = outcome
        while mended:  # each round leaves fewer refuted steps
            mended = _mend_one(task, mended, changes)
    return list(changes.values())


def _contents(changes: dict[str, Change]) -> dict[str, bytes]:
    return {real: change.after for real, change in changes.items()}


def _safe_fixes(steps: Iterable[Step]) -> Iterator[tuple[int, Place, str]]:
    for index, step in enumerate(steps):
        for fix in step.finding.fixes:
            if fix.safe and fix.place:
                yield index, fix.place, fix.replacement


def _mend_one(task: Task, outcome: Outcome, changes: dict[str, Change]) -> Outcome | None:
    for index, place, replacement in _safe_fixes(outcome.result.steps):
        real = os.path.realpath(place.path)
        try:
            data = changes[real].after if real in changes else read_bytes(Path(real))
        except ReadError:
            continue
        is_note = place.path == outcome.result.path or place.path in outcome.included
        if not is_note or digest(data) != outcome.seen.get(place.path):
            continue
        if (after := edited(data, place, replacement)) is None:
            continue
        again = check_file(task, _contents(changes) | {real: after})
        if _is_better(outcome.result.steps, again.result.steps, index):
            change = changes.setdefault(real, Change(place.path, data, after))
            change.after = after
            change.fixes += 1
            return again
    return None


def _is_better(before: tuple[Step, ...], after: tuple[Step, ...], mended: int) -> bool:
    old, new = ([_RANKS[step.finding.verdict] for step in steps] for steps in (before, after))
    if len(old) != len(new) or old[mended] != _RANKS["refuted"] or new[mended] != _RANKS["proved"]:
        return False
    return all(now >= then for then, now in zip(old, new, strict=True))


def edited(data: bytes, place: Place, replacement: str) -> bytes | None:
    """The file with one stretch replaced and every other byte kept, if its encoding allows that."""
    text, encoding = decode(data)
    source = Source(place.path, with_line_feeds(text))
    if place.cell is not None:
        source = next(cell for cell in markdown_cells(source) if cell.cell == place.cell)
    lines = source.text.split("\n")
    start, end = (
        sum(len(earlier) + 1 for earlier in lines[: line - 1]) + column - 1
        for line, column in ((place.line, place.column), (place.end_line, place.end_column))
    )
    if place.cell is None:
        new = text[:start] + replacement + text[end:]
    else:
        new = with_cell_edited(text, place.cell, start, end, replacement)
    # Python's "utf-16" reads either byte order but writes only one.
    for mark, codec in (("", encoding), ("\ufeff", "utf-16-be")):
        if (mark + text).encode(codec, "replace") == data:
            with suppress(UnicodeEncodeError):
                return (mark + new).encode(codec)
    return None
