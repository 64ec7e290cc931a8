"""Undoes what authors do to get a formula through a Markdown renderer."""

from __future__ import annotations

import re

from stepcheck.read.document import Token
from stepcheck.read.tokens import TEXT_COMMANDS, lex, text_positions

_NAMES = TEXT_COMMANDS | {"\\mathrm", "\\operatorname", "\\mathtt", "\\mathit"}
_ROW_BREAK = "\\\\"


def blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def markdown_math(latex: str, offset: int, quote_depth: int = 0) -> list[Token]:
    if quote_depth:
        latex = re.sub(rf"(?<=\n)(?:[ \t]*>){{1,{quote_depth}}}", blanked, latex)
    if "<" in latex:
        latex = re.sub(r"<!--.*?-->|<br ?/?>", blanked, latex, flags=re.DOTALL)
    # bookdown's label, respelled at the same length so that offsets stay true
    tokens = lex(re.sub(r"\(\\#(eq:[\w:./-]+)\)", r"\\@{\1}", latex), offset)
    if "\\#" in latex:
        tokens = [token._replace(text="\\label") if token.text == "\\@" else token for token in tokens]
    if _ROW_BREAK in latex:
        tokens = _single_backslashes(latex, tokens)
    if "\\_" in latex or "\\*" in latex:
        words = text_positions(tokens, _NAMES)
        tokens = [
            token._replace(text=token.text[1])
            if token.text in ("\\_", "\\*") and index not in words
            else token
            for index, token in enumerate(tokens)
        ]
    return tokens


def _single_backslashes(latex: str, tokens: list[Token]) -> list[Token]:
    r"""`\\\\` is one row break, and `\\{` a brace where it cannot be a row break."""
    doubled = [r"\\\\"]
    if "\\\\{" in latex and "\\\\}" in latex:
        doubled.append("[{}]")
    if "&" not in latex and "\\begin" not in latex:
        doubled.append("[,;!]")
        if latex.count("\\\\|") > 1:
            doubled.append(r"\|")
    if not re.search(r"(?<!\\)\\[A-Za-z]", latex) and re.search(r"\\\\[A-Za-z]{3}", latex):
        doubled.append(r"(?:begin|end)\{[a-zA-Z*]+\}|[A-Za-z]+")
    pattern = re.compile("|".join(doubled))
    offset = tokens[0].start if tokens else 0
    result: list[Token] = []
    for token in tokens:
        if result and token.start < result[-1].end:
            continue
        if token.text == _ROW_BREAK and (rest := pattern.match(latex, token.end - offset)):
            text = _ROW_BREAK if rest[0] == _ROW_BREAK else "\\" + rest[0]
            token = Token(text, token.start, offset + rest.end())
        result.append(token)
    return result
