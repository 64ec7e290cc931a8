"""Results as a compiler would print them: mistakes last, where the eye lands."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stepcheck.render.plain import plain_math, printable
from stepcheck.render.wording import counted, details, headline, rule_of, where
from stepcheck.results import VERDICTS, FileResult, Place, Step

_COLOURS = {
    "error": "1;31", "refuted": "1;31", "proved": "32", "tested": "36", "open": "33", "condition": "33",
    "given": "2", "margin": "34", "bold": "1",
}  # fmt: skip
_SHOWN = 10  # conditions, and open steps, unless all are asked for


@dataclass(frozen=True)
class TextStyle:
    colour: bool = False
    width: int = 110
    verbose: bool = False  # every step, with its method
    strict: bool = False  # every open step and condition
    offers_fix: bool = True

    def paint(self, text: str, role: str) -> str:
        return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m" if self.colour else text


def as_text(results: Sequence[FileResult], style: TextStyle) -> str:
    steps = [step for result in results for step in result.steps]
    resting = Counter(step.rests_on for step in steps)
    if style.verbose:
        blocks = [_in_full(step, style) for step in steps if step.finding.verdict != "refuted"]
    else:
        blocks = [
            _in_brief(steps, "open", "open", style),
            _in_brief(steps, "unstated-condition", "condition", style),
        ]
    blocks += [_mistake(s, resting[s.place], style) for s in steps if s.finding.verdict == "refuted"]
    blocks.append(
        f"{style.paint('error', 'error')}: {printable(result.path)}: {printable(result.error)}"
        for result in results
        if result.error
    )
    blocks.append(_summary(results, steps, style))
    return "\n\n".join(filter(None, map("\n".join, blocks))) + "\n"


def _in_brief(steps: list[Step], rule: str, label: str, style: TextStyle) -> Iterator[str]:
    chosen = [step for step in steps if rule_of(step) == rule]
    shown = chosen if style.strict or len(chosen) <= _SHOWN + 1 else chosen[:_SHOWN]
    for step in shown:
        yield f"{style.paint(label, label)}: {where(step.place)}: {headline(step)}"
    if len(shown) < len(chosen):
        yield f"{style.paint(label, label)}: {len(chosen) - len(shown):,} more; -v lists every step"


def _in_full(step: Step, style: TextStyle) -> Iterator[str]:
    verdict = step.finding.verdict
    yield f"{style.paint(verdict, verdict)}: {where(step.place)}: {headline(step)}"
    yield from (f"  {line}" for line in (*_claim(step), *details(step)))


def _claim(step: Step) -> Iterator[str]:
    if step.premise:
        yield f"from {plain_math(step.premise)}"
    if step.left or step.right:
        yield plain_math(f"{step.left} {step.relation} {step.right}")


def _mistake(step: Step, resting: int, style: TextStyle) -> Iterator[str]:
    yield f"{style.paint('error', 'error')}: {style.paint(headline(step), 'bold')}"
    yield f"  {where(step.place)}"
    shown = _excerpt(step, style) if step.excerpt else _claim(step)
    yield from (f"  {line}" for line in (*shown, *details(step)))
    if resting:
        yield f"  {counted(resting, 'later step')} rest{'s' * (resting == 1)} on this one"


def _fix_in_view(step: Step) -> tuple[Place, str]:
    """The place of the best fix and what to type there, or else the place of the relation sign."""
    for fix in step.finding.fixes[:1]:
        place, own = fix.place, step.place
        if place and (place.path, place.cell) == (own.path, own.cell) and place.line in step.excerpt:
            is_point = (place.line, place.column) == (place.end_line, place.end_column)
            text = printable(fix.replacement.strip())
            return place, f" {'insert' if is_point else 'write'} {text}" if text else " delete"
    return step.place, ""


def _excerpt(step: Step, style: TextStyle) -> Iterator[str]:
    mark, advice = _fix_in_view(step)
    digits = len(str(max(step.excerpt)))
    room = max(style.width - digits - 7, 40)
    for number, raw in sorted(step.excerpt.items()):
        line = printable(raw)
        start = mark.column - 1 if number == mark.line else 0
        first = max(0, min(start - room // 2, len(line) - room))
        lead = "…" * (first > 0)
        shown = lead + line[first : first + room] + "…" * (first + room < len(line))
        yield style.paint(f"{number:>{digits}} |", "margin") + f" {shown}".rstrip()
        if number == mark.line:
            end = min(mark.end_column - 1 if mark.end_line == number else len(line), first + room)
            carets = style.paint("^" * max(1, _cells(line[start:end])) + advice, "error")
            yield (
                style.paint(f"{'':{digits}} |", "margin")
                + " " * (1 + _cells(lead + line[first:start]))
                + carets
            )


def _cells(text: str) -> int:
    """The columns that text takes on a terminal."""
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in visible)


def _summary(results: Sequence[FileResult], steps: list[Step], style: TextStyle) -> Iterator[str]:
    counts = Counter(step.finding.verdict for step in steps)
    unread = sum(result.error is not None for result in results)
    parts = ", ".join(style.paint(f"{counts[v]:,} {v}", v) for v in VERDICTS if counts[v])
    line = f"{counted(len(steps), 'step')} in {counted(len(results) - unread, 'file')}"
    yield line + f": {parts}" * bool(parts) + f"; {counted(unread, 'file')} not checked" * bool(unread)
    safe = sum(any(fix.safe for fix in step.finding.fixes) for step in steps)
    if safe and style.offers_fix:
        yield f"--fix may mend {counted(safe, 'mistake')}; --diff shows how"
