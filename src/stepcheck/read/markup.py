"""Markdown within a paragraph: its words without their markup, and which dollar signs are money."""

from __future__ import annotations

import html
import re

_MARKUP = [
    (re.compile(r"(?<=\n)[ \t]*(?:>[ \t]?)+"), ""),
    (
        re.compile(r"\n[ \t]*(?:[-*+]|\d{1,3}[.)])[ \t]+|\n[ \t]*(?:[-*_=][ \t]*){3,}(?=\r?\n)|\n(?=\|)"),
        "\n\n",
    ),
    (re.compile(r"</?(?:p|li|div|tr|h\d|br|blockquote|details|summary)\b[^<>]*>"), "\n\n"),
    (re.compile(r"\\?@ref\((eq:[\w:.-]+)\)|@(eq-[\w-]*\w)|\\ref\{([^{}]*)\}"), r"\\eqref{\1\2\3}"),
    (
        re.compile(
            r"(\\eqref\{[^{}]*\})|\\([!-/:-@\[-`{-~])|</?[A-Za-z][\w-]*(?:\s+[\w-]+=[^<>]*)?\s*/?>"
            r"|\{%[^%]*%\}|\{[:#.][^{}\n]*\}|\[\^\w+\]:?|[*\[\]\u200b\ufeff]|~~|(?<!\w)_+|_+(?!\w)"
        ),
        r"\1\2",
    ),
]


def plain(markdown: str) -> str:
    for pattern, replacement in _MARKUP:
        markdown = pattern.sub(replacement, markdown)
    return html.unescape(markdown)


def closing_dollar(text: str, start: int, limit: int) -> int | None:
    r"""The next dollar sign, passing over those in `\text{if $x$}`."""
    marks = re.compile(r"\\(?:text\w*|mbox)\{(?:[^{}$]|\$[^$]*\$)*\}|\\.|(\$)").finditer(text, start, limit)
    return next((mark.start() for mark in marks if mark[1]), None)


def is_money(before: str, inside: str, after: str) -> bool:
    if re.search(r"[\\^_=]", inside):
        return False
    has_words = re.search(r"[A-Za-z]{2}\W|[\u4e00-\u9fff]", inside) is not None
    if inside[0].isdigit():
        return after.isdigit() or (has_words and inside[-1] in " \n(，")
    return before.isdigit() and has_words
