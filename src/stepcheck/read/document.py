"""A note as a sequence of prose and formulas, each tied to its place in a file."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from stepcheck.results import Place


@dataclass(frozen=True, eq=False)
class Source:
    """The decoded text of a file or notebook cell, with its line ends as saved."""

    path: str
    text: str
    cell: int | None = None

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n")[:-1]:
            starts.append(starts[-1] + len(line) + 1)
        return starts

    def place(self, start: int, end: int) -> Place:
        starts = self._line_starts
        line, end_line = bisect_right(starts, start), bisect_right(starts, end)
        column, end_column = start - starts[line - 1] + 1, end - starts[end_line - 1] + 1
        return Place(self.path, line, column, end_line, end_column, self.cell)

    def line(self, number: int) -> str:
        starts = self._line_starts
        end = starts[number] if number < len(starts) else len(self.text)
        return self.text[starts[number - 1] : end].rstrip("\r\n")


class Token(NamedTuple):
    r"""One TeX token after macro expansion: a character, a command, or " " for a run of white space.

    `\begin{name}` and `\end{name}` are one token each. Unicode mathematics arrives in its TeX spelling.
    """

    text: str
    start: int  # offsets into the source's text; a macro's own tokens span the whole use of the macro
    end: int
    typed: bool = True  # False if a macro produced it


@dataclass(frozen=True)
class Formula:
    """The inside of `$...$`, `$$...$$` or `\\[...\\]`, or an environment with its `\\begin` and `\\end`."""

    source: Source
    start: int
    end: int
    tokens: tuple[Token, ...]
    display: bool  # set on its own line
    label: str = ""  # a name given outside the formula, as MyST and Quarto do
    error: str = ""  # why it could not be read: a limit was passed, or it is never closed


@dataclass(frozen=True)
class Prose:
    r"""Words without markup. Paragraphs are separated by a blank line, references are `\eqref{label}`."""

    text: str


@dataclass(frozen=True)
class Heading:
    """The start of a section, slide or titled environment such as a theorem, proof or example."""

    text: str
    level: int  # 1 is outermost; slides are 5 and titled environments 6


@dataclass(frozen=True)
class Directive:
    """A `stepcheck:` comment, or an assumption from the settings. "skip" covers the tokens in start..end."""

    kind: Literal["assume", "skip"]
    source: Source
    start: int
    end: int
    content: tuple[Prose | Formula, ...] = ()  # what to assume


Piece: TypeAlias = Formula | Prose | Heading | Directive


@dataclass(frozen=True)
class Document:
    pieces: tuple[Piece, ...]
