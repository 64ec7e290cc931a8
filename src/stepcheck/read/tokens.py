"""TeX text to tokens, and the few operations on token lists that every reader needs."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence

from stepcheck.read.document import Token

PARAGRAPH = "\\par"
TEXT_COMMANDS = frozenset(
    [
        "\\text",
        "\\textrm",
        "\\textit",
        "\\textsf",
        "\\texttt",
        "\\mbox",
        "\\label",
        "\\eqref",
        "\\ref",
        "\\tag",
    ]
)

_TOKEN = re.compile(
    r"""(?P<environment>\\(?:begin|end)\s*\{[A-Za-z0-9*@ -]+\})
    | \\(?:[A-Za-z@]+|\S)
    | (?P<hard_space>\\(?=\s)[ \t]?)
    | (?P<space>\s+)
    | (?P<comment>%[^\n]*(?:\n(?![ \t\r]*\n)[ \t]*)?)
    | (?P<entity>&(?:lt|gt|amp|nbsp|minus|times|vert|\#\d{2,5});)
    | .""",
    re.VERBOSE,
)
DIRECTIVE = re.compile(r"(?:%+|<!--)\s*stepcheck\s*:")


def lex(text: str, offset: int = 0) -> list[Token]:
    """Tokens as typed. A blank line is `\\par`, and only `stepcheck:` comments are kept."""
    tokens = []
    for match in _TOKEN.finditer(text):
        word, kind = match[0], match.lastgroup
        start, end = match.span()
        if kind is None:
            pass
        elif kind == "space":
            word = PARAGRAPH if word.count("\n") > 1 else " "
        elif kind == "environment":
            word = "".join(word.split())
        elif kind == "hard_space":
            word = "\\ "
        elif kind == "entity":
            word = html.unescape(word) or " "
        elif DIRECTIVE.match(word):
            word = word.rstrip()
            end = start + len(word)
        else:
            continue
        tokens.append(Token(word, offset + start, offset + end, True))
    return tokens


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens)


def closer(tokens: Sequence[Token], at: int, opening: str = "{", closing: str = "}") -> int:
    """The index of the bracket that closes the one at `at`, or the length if none does."""
    depth = 0
    for index in range(at, len(tokens)):
        depth += (tokens[index].text == opening) - (tokens[index].text == closing)
        if depth == 0:
            return index
    return len(tokens)


def text_positions(tokens: Sequence[Token], commands: frozenset[str] = TEXT_COMMANDS) -> set[int]:
    """The indices of tokens that are words or names rather than mathematics."""
    inside: set[int] = set()
    for index, token in enumerate(tokens):
        if token.text in commands and index not in inside:
            inside.update(range(index + 1, closer(tokens, index + 1)))
    return inside
