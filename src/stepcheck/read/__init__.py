"""Files to documents: prose, headings and formulas in reading order, with macros expanded."""

from __future__ import annotations

from pathlib import Path

from stepcheck.read.document import Document, Source, Token
from stepcheck.read.files import Project, project_root
from stepcheck.read.limits import ReadError
from stepcheck.read.macros import Scope
from stepcheck.read.markdown import MarkdownReader
from stepcheck.read.pieces import Pieces, expanded
from stepcheck.read.tokens import lex

__all__ = ["ReadError", "read_file", "read_text", "tokenize"]


def tokenize(latex: str) -> tuple[Token, ...]:
    """The tokens of one formula, given without delimiters."""
    return expanded(lex(latex), Scope())


def read_text(text: str, name: str = "note.md") -> Document:
    pieces = Pieces()
    MarkdownReader(Source(name, text), Scope(), pieces).read()
    return Document(tuple(pieces.done()))


def read_file(path: str | Path, project: Project | None = None) -> Document:
    project = project or Project(project_root(Path(path)))
    return read_text(project.load(Path(path)).text, str(path))
