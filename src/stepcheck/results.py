"""What a check returns: plain data, safe to store as JSON. Mathematics in it is LaTeX without delimiters."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

Verdict: TypeAlias = Literal["proved", "tested", "refuted", "given", "open"]
VERDICTS: tuple[Verdict, ...] = ("proved", "tested", "refuted", "given", "open")


@dataclass(frozen=True)
class Evidence:
    """The random data on which a step held."""

    sizes: tuple[dict[str, int], ...]  # each distinct choice of the dimensions
    trials: int
    largest_error: float  # relative, rounded up to a power of ten so that output is repeatable
    seed: int


@dataclass(frozen=True)
class Counterexample:
    """Values at which a step fails, confirmed exactly or with error bounds."""

    values: dict[str, str]  # LaTeX name to plain text, such as "[[1, 0], [2, 1]]" or "1/2"
    left: str  # plain text: the value of each side there
    right: str
    note: str = ""  # prose: what the two values are, if not simply the two sides


@dataclass(frozen=True)
class Place:
    """A stretch of a file as saved. Lines and columns count code points from 1; the end is exclusive."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    cell: int | None = None  # in a notebook, from 1; lines then count within it


@dataclass(frozen=True)
class Fix:
    description: str  # prose
    place: Place | None = None  # None if the text to change comes from a macro or from Python
    replacement: str = ""
    safe: bool = False  # the one best edit: the step then holds, and no other step gets worse


@dataclass(frozen=True)
class Finding:
    """The judgement of one claim. In prose fields, mathematics stands between dollar signs."""

    verdict: Verdict
    message: str  # prose, one line
    method: str = ""  # prose: how it was proved, for a student
    conditions: tuple[str, ...] = ()  # prose: needed, and not stated by the author
    uses: tuple[str, ...] = ()  # prose: the stated facts that it rests on
    evidence: Evidence | None = None
    counterexample: Counterexample | None = None
    difference: str = ""  # LaTeX: left side minus right side
    fixes: tuple[Fix, ...] = ()


@dataclass(frozen=True)
class Step:
    place: Place  # of the relation sign
    left: str
    relation: str
    right: str
    finding: Finding
    premise: str = ""  # the equation that this one is said to follow from
    rests_on: Place | None = None  # an earlier refuted step
    excerpt: dict[int, str] = field(default_factory=dict)  # source lines around it, by number


@dataclass(frozen=True)
class FileResult:
    path: str
    steps: tuple[Step, ...] = ()
    error: str | None = None
