"""Collects what the readers find into the pieces of a document."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from stepcheck.read import limits
from stepcheck.read.document import Formula, Heading, Piece, Prose, Source, Token
from stepcheck.read.limits import ReadError
from stepcheck.read.macros import Expander, Scope
from stepcheck.read.tokens import DIRECTIVE, PARAGRAPH
from stepcheck.read.unicode import in_tex


class Comment(NamedTuple):
    """A `stepcheck:` comment with its delimiters. What it covers is known only when the note is read."""

    source: Source
    start: int
    end: int


class Pieces:
    def __init__(self) -> None:
        self._done: list[Piece | Comment] = []
        self._words: list[str] = []

    def words(self, text: str) -> None:
        self._words.append(text)

    def add(self, piece: Piece) -> None:
        self.done().append(piece)

    def heading(self, text: str, level: int) -> None:
        self.add(Heading(" ".join(text.split()), level))

    def problem(self, source: Source, start: int, end: int, reason: str) -> None:
        self.add(Formula(source, start, end, (), True, error=reason))

    def comment(self, source: Source, start: int, end: int) -> None:
        if DIRECTIVE.match(source.text, start):
            self.done().append(Comment(source, start, end))

    def drop_since(self, index: int) -> None:
        """Forget a preamble, but for its comments and problems."""
        done = self.done()
        done[index:] = [
            p for p in done[index:] if isinstance(p, Comment) or (isinstance(p, Formula) and p.error)
        ]

    def done(self) -> list[Piece | Comment]:
        """The pieces so far."""
        if not self._words:
            return self._done
        paragraphs = re.split(r"\n\s*\n", "".join(self._words))
        text = re.sub(r" ?\n\n[ \n]*", "\n\n", "\n\n".join(re.sub(r"\s+", " ", part) for part in paragraphs))
        self._words.clear()
        if text.strip(" "):
            self._done.append(Prose(text))
        return self._done


def finished(tokens: list[Token]) -> tuple[Token, ...]:
    """Expanded tokens as the parser wants them: in TeX spelling, with single spaces and no comments."""
    if len(tokens) > limits.FORMULA_TOKENS:
        raise ReadError(f"the formula is longer than {limits.FORMULA_TOKENS:,} tokens")
    result: list[Token] = []
    after_space = True
    for token in in_tex([token for token in tokens if token.text[0] != "%"]):
        is_space = token.text == " " or token.text == PARAGRAPH or token.text.isspace()
        if not is_space:
            result.append(token)
        elif not after_space:
            result.append(token if token.text == " " else token._replace(text=" "))
        after_space = is_space
    return tuple(result[:-1] if after_space else result)


def expanded(tokens: Sequence[Token], scope: Scope) -> tuple[Token, ...]:
    return finished(Expander(tokens, scope).rest())
