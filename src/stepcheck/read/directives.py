"""`stepcheck:` comments, in which an author states an assumption or skips a step."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from stepcheck.read.document import Directive, Formula, Piece, Prose, Source
from stepcheck.read.macros import Scope
from stepcheck.read.markdown import MarkdownReader
from stepcheck.read.pieces import Comment, Pieces

_DIRECTIVE = re.compile(
    r"(?:%+|<!--)\s*stepcheck\s*:\s*(?P<verb>[a-z]*)\b:?\s*(?P<rest>.*?)\s*(?:-->)?\Z", re.S
)
_WORD = r"(?<!\S)(?:[A-Za-z][a-z-]{2,}|(?<=is )a|an|as|be|by|if|in|is|of|on|or|to)[,.;]?(?!\S)"
_WORDS = re.compile(rf"(?:(?:{_WORD}|[\u3400-\u9fff]+)\s*)+")


def assumption(source: Source, start: int, end: int, scope: Scope) -> Directive:
    """Without dollar signs, whatever is not a word is mathematics: `A is symmetric`, `n = n_1 + n_2`."""
    pieces = Pieces()
    reader = MarkdownReader(source, scope, pieces, start, end)
    if re.search(r"\$|\\\(", source.text[start:end]):
        reader.read()
    else:
        at = start
        for words in _WORDS.finditer(source.text[start:end]):
            reader.formula(at, start + words.start(), display=False)
            pieces.words(f" {words[0]} ")
            at = start + words.end()
        reader.formula(at, end, display=False)
    content = tuple(piece for piece in pieces.done() if isinstance(piece, Prose | Formula))
    return Directive("assume", source, start, end, content)


def resolved(pieces: Sequence[Piece | Comment], scope: Scope) -> list[Piece]:
    """Each comment becomes a directive, or an error, before the first formula that it is about."""
    indices: dict[Source, list[int]] = {}
    formulas: dict[Source, list[Formula]] = {}
    for index, piece in enumerate(pieces):
        if isinstance(piece, Formula):
            indices.setdefault(piece.source, []).append(index)
            formulas.setdefault(piece.source, []).append(piece)
    moved: dict[int, list[Piece]] = {}
    for index, piece in enumerate(pieces):
        if isinstance(piece, Comment):
            line, own = _line_meant(piece), formulas.get(piece.source, [])
            first = bisect_left(own, line[0], key=lambda formula: formula.end + len("$$"))
            last = bisect_right(own, line[1], key=lambda formula: formula.start)
            before = min(index, indices[piece.source][first]) if first < last else index
            moved.setdefault(before, []).append(
                _directive(piece, line, own[first : max(last, first + 1)], scope)
            )
    result: list[Piece] = []
    for index, piece in enumerate(pieces):
        result += moved.get(index, [])
        if not isinstance(piece, Comment):
            result.append(piece)
    return result


def _line_meant(comment: Comment) -> tuple[int, int]:
    """The text before the comment on its own line, or else the next line with text."""
    text = comment.source.text
    start = text.rfind("\n", 0, comment.start) + 1
    if text[start : comment.start].strip(" \t>"):
        return start, comment.start
    following = re.compile(r"\S[^\n]*|\Z").search(text, comment.end)
    return following.span() if following else (start, start)


def _directive(comment: Comment, line: tuple[int, int], covered: list[Formula], scope: Scope) -> Piece:
    source, start, end = comment
    parts = _DIRECTIVE.match(source.text, start, end)
    if parts and parts["verb"] == "assume" and parts["rest"]:
        return assumption(source, *parts.span("rest"), scope)
    if not parts or parts["verb"] != "skip":
        reason = "a stepcheck comment must say 'skip', or 'assume' and what to assume"
        return Formula(source, start, end, (), True, error=reason)
    if any(formula.start <= start < formula.end for formula in covered):
        return Directive("skip", source, *line)
    if not covered:
        return Formula(source, start, end, (), True, error="there is no formula here for stepcheck to skip")
    return Directive("skip", source, covered[0].start, covered[-1].end)
