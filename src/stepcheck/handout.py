"""A checked derivation as plain data, ready to be set as lecture notes or a report.

Prose is plain text with mathematics between dollar signs and a blank line between paragraphs. Every other
formula is LaTeX without delimiters.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from stepcheck.results import Step


@dataclass(frozen=True)
class Section:
    title: str  # prose


@dataclass(frozen=True)
class Paragraph:
    text: str  # prose


@dataclass(frozen=True)
class Declaration:
    """Sizes and assumptions in sentences, worded so that a check of the printed notes reads them back."""

    text: str  # prose


@dataclass(frozen=True)
class Line:
    """One displayed row: `left`, then the aligned `relation` sign, then `right`."""

    left: str  # empty where the row continues the chain above it
    relation: str
    right: str
    reason: str  # prose, for the margin
    step: Step
    follows: bool = False  # an equation that follows from the one above: set it after an implication arrow


@dataclass(frozen=True)
class Definition:
    """A display that names something. Its step is `given`."""

    line: Line


@dataclass(frozen=True)
class Chain:
    """One display: a chain of relations, or equations that each follow from the last."""

    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Figure:
    """`path` is absolute and has no suffix: each format takes the .pdf, .svg or .png file that suits it."""

    path: str
    caption: str  # prose


Block: TypeAlias = Section | Paragraph | Declaration | Definition | Chain | Figure


@dataclass(frozen=True)
class Handout:
    title: str  # prose
    blocks: tuple[Block, ...]

    @property
    def lines(self) -> tuple[Line, ...]:
        lines: list[Line] = []
        for block in self.blocks:
            if isinstance(block, Definition | Chain):
                lines += block.lines if isinstance(block, Chain) else [block.line]
        return tuple(lines)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(line.step for line in self.lines)
