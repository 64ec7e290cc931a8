"""Files to documents: prose, headings and formulas in reading order, with macros expanded."""

from __future__ import annotations

from pathlib import Path

from stepcheck.read.directives import assumption
from stepcheck.read.document import Directive, Document, Source, Token
from stepcheck.read.files import NoFiles, Project, project_root, with_line_feeds
from stepcheck.read.limits import ReadError
from stepcheck.read.macros import Scope
from stepcheck.read.note import read_note
from stepcheck.read.pieces import expanded
from stepcheck.read.tokens import lex

__all__ = ["ReadError", "read_assumption", "read_file", "read_text", "tokenize"]


def tokenize(latex: str) -> tuple[Token, ...]:
    """The tokens of one formula, given without delimiters."""
    return expanded(lex(latex), Scope())


def read_assumption(text: str, name: str = "assumption") -> Directive:
    """Words and mathematics, with or without dollar signs, as in a `stepcheck: assume` comment."""
    return assumption(Source(name, text), 0, len(text), Scope())


def read_text(text: str, name: str = "note.md") -> Document:
    """A note in the format that its name implies. No file is opened, whatever the note includes."""
    return read_note(Source(name, with_line_feeds(text)), NoFiles())


def read_file(path: str | Path, project: Project | None = None) -> Document:
    """A note with all that it includes. Raises ReadError if the file itself cannot be read."""
    project = project or Project(project_root(Path(path)))
    source = project.load(Path(path))
    if not source.text.strip():
        raise ReadError("the file is empty")
    return read_note(source, project)
