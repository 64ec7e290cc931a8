"""Splits prose into words, mathematics and code, which each format then sets in its own way."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple, TypeAlias


class Span(NamedTuple):
    kind: Literal["text", "math", "code"]
    content: str


Prose: TypeAlias = str | tuple[Span, ...]

# Dollar signs may nest inside braces, as in `$x \text{ if $y$}$`. "$5 or $6" is not mathematics.
_MARKED = re.compile(
    r"""(?P<dollar>\\\$)
      | `(?P<code>[^`]+)`
      | \$\$?(?P<math>(?:\\text[a-z]*\{[^{}$]*\$[^{}]*\}|\\.|[^$\\])++)\$\$?(?!\d)""",
    re.VERBOSE | re.DOTALL,
)


def spans(prose: Prose) -> tuple[Span, ...]:
    if not isinstance(prose, str):
        return prose
    found: list[Span] = []
    text, end = "", 0
    for match in _MARKED.finditer(prose):
        text += prose[end : match.start()]
        end = match.end()
        if match["dollar"]:
            text += "$"
        else:
            found += [
                Span("text", text),
                Span("math" if match["math"] else "code", match["math"] or match["code"]),
            ]
            text = ""
    return tuple(span for span in (*found, Span("text", text + prose[end:])) if span.content)


def paragraphs(prose: str) -> list[str]:
    return [paragraph.strip() for paragraph in re.split(r"\n\s*\n", prose) if paragraph.strip()]
