"""Lecture notes from handouts: numbers the headings, equations and figures, and lays out each display."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import ClassVar, TypeAlias

from stepcheck import handout
from stepcheck.handout import Handout, Line
from stepcheck.publish.atoms import SYMBOLS, Atom, width
from stepcheck.publish.errors import PublishError
from stepcheck.publish.formula import as_text, parse
from stepcheck.publish.lines import break_lines
from stepcheck.publish.prose import paragraphs
from stepcheck.render.wording import counted
from stepcheck.results import Verdict

# Notes vouch for their steps, so the margin owns up to any that is not proved.
_CAVEATS: dict[Verdict, str] = {"tested": "tested on random data, not proved", "open": "not checked"}
_PROSE = (handout.Paragraph, handout.Declaration)
_SHORT_LEFT = 0.3  # of the room: left sides up to this keep a column of their own in a display that is broken
_FOLLOWS = Atom(r"\Rightarrow\quad", 2.3, "relation")


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    level: int  # 1 or 2
    number: str
    title: str


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: str


@dataclass(frozen=True)
class Row:
    """One printed line of a display, split where the lines align."""

    left: Sequence[Atom]
    right: Sequence[Atom]
    room: float  # ems for the right part
    number: int | None = None  # with the reason, on the last row of a step
    reason: str = ""

    @property
    def too_wide(self) -> bool:
        return width(self.right) > self.room


@dataclass(frozen=True)
class Display:
    kind: ClassVar[str] = "display"
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Figure:
    kind: ClassVar[str] = "figure"
    number: int
    source: str  # how this format refers to the file
    caption: str


Block: TypeAlias = Heading | Paragraph | Display | Figure


@dataclass(frozen=True)
class Notes:
    title: str
    summary: str
    contents: tuple[Heading, ...]
    blocks: tuple[Block, ...]


def build_notes(
    handouts: Sequence[Handout], title: str | None, room: float, link: Callable[[str], str]
) -> Notes:
    """`room` is the width of a display in ems; `link` turns a figure's path into its `source`."""
    lines = [line for one in handouts for line in one.lines]
    if refuted := [line.step.place for line in lines if line.step.finding.verdict == "refuted"]:
        places = ", ".join(f"{place.path}:{place.line}" for place in refuted)
        raise PublishError(f"notes are not built from a refuted derivation ({places})")
    alone = len(handouts) == 1 and not title
    blocks = tuple(_blocks(handouts, alone, room, link))
    contents = tuple(block for block in blocks if isinstance(block, Heading))
    return Notes(handouts[0].title if alone else title or "Lecture notes", _summary(lines), contents, blocks)


def _summary(lines: Sequence[Line]) -> str:
    verdicts = [line.step.finding.verdict for line in lines if line.step.finding.verdict != "given"]
    proved = verdicts.count("proved")
    if proved < len(verdicts):
        return f"{proved} of {counted(len(verdicts), 'step')} proved by stepcheck; the others are marked."
    return "Every step is proved for all dimensions by stepcheck." if proved else ""


def _blocks(
    handouts: Sequence[Handout], alone: bool, room: float, link: Callable[[str], str]
) -> Iterator[Block]:
    """A handout that stands alone gives the notes their title; otherwise each is a numbered part."""
    equations, figures = count(1), count(1)
    for part, one in enumerate(handouts, 1):
        sections, said = count(1), set[str]()
        if not alone:
            yield Heading(1, str(part), one.title)
        for block in _run_in(one.blocks):
            match block:
                case handout.Section(title):
                    number = str(next(sections))
                    yield Heading(1, number, title) if alone else Heading(2, f"{part}.{number}", title)
                case handout.Paragraph(text) | handout.Declaration(text):
                    yield from map(Paragraph, paragraphs(text))
                case handout.Definition(line):
                    yield Display(tuple(_rows([line], room, equations, said)))
                case handout.Chain(lines) if lines:
                    yield Display(tuple(_rows(lines, room, equations, said)))
                case handout.Figure(path, caption):
                    yield Figure(next(figures), link(path), caption)


def _run_in(blocks: Sequence[handout.Block]) -> list[handout.Block]:
    """A declaration is a sentence or two, so it ends the paragraph before it."""
    merged: list[handout.Block] = []
    for block in blocks:
        before = merged[-1] if merged else None
        if isinstance(block, handout.Declaration) and isinstance(before, _PROSE):
            merged[-1] = handout.Paragraph(f"{before.text.rstrip()} {block.text}")
        else:
            merged.append(block)
    return merged


def _atoms(source: str) -> Sequence[Atom]:
    atoms = parse(source)
    return as_text(source) if atoms is None else atoms


def _rows(lines: Sequence[Line], room: float, numbers: Iterator[int], said: set[str]) -> Iterator[Row]:
    lefts = [_atoms(line.left) for line in lines]
    rights = [_atoms(f"{line.relation} {line.right}") for line in lines]
    lead = max(map(width, lefts))
    too_wide = lead > _SHORT_LEFT * room and lead + max(map(width, rights)) > room
    if too_wide or any(line.follows for line in lines):
        # Lines align at their starts, after any arrow, and not at their relation signs.
        rights = [[*(left or [SYMBOLS[r"\quad"]]), *right] for left, right in zip(lefts, rights, strict=True)]
        lefts = [[_FOLLOWS] * line.follows for line in lines]
        lead = max(map(width, lefts))
    for line, left, right in zip(lines, lefts, rights, strict=True):
        pieces = break_lines(right, room - lead) or [[]]
        for index, piece in enumerate(pieces):
            if index:
                left, piece = [], _continued(pieces[index - 1][-1], piece)
            last = index == len(pieces) - 1
            yield Row(
                left, piece, room - lead, next(numbers) if last else None, _reason(line, said) if last else ""
            )


def _continued(before: Atom, piece: Sequence[Atom]) -> list[Atom]:
    """A row that goes on from the one above. A product that is broken needs its sign."""
    after_factor = before.role == "close" or before.tex.startswith((r"\left", r"\frac"))
    times = after_factor and piece[0].role in ("plain", "open", "operator")
    indent = r"\quad" if piece[0].role == "relation" else r"\qquad"
    return [SYMBOLS[indent], *[SYMBOLS[r"\times"]] * times, *piece]


def _reason(line: Line, said: set[str]) -> str:
    """A derivation states each condition once, where it is first needed; `said` collects them."""
    finding = line.step.finding
    new = [condition for condition in finding.conditions if condition not in said]
    said.update(new)
    proviso = f"assuming from here that {' and '.join(new)}" if new else ""
    return "; ".join(filter(None, (line.reason, proviso, _CAVEATS.get(finding.verdict))))
