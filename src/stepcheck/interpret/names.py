"""The names of symbols. A name is LaTeX, with a `#` for each index of a family."""

from __future__ import annotations

import re
from functools import lru_cache

from stepcheck.syntax.nodes import BLANK, Node, tex
from stepcheck.syntax.spellings import OPERATOR_NAMES

_DECORATION = re.compile(
    r"\\(?:mathbf|boldsymbol|hat|bar|tilde|dot|ddot|check|breve|underline|mathring)\{|^\\mathrm\{d\}"
)
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol)\{(\\?[A-Za-z1]+)\}")


def is_symbol(node: Node) -> bool:
    base = node.base
    while base.kind == "accent":
        base = base.kids[0].base
    return base.kind == "letter" or (base.kind == "name" and base.text not in OPERATOR_NAMES)


def head_name(node: Node) -> str:
    """The name of a symbol without its scripts."""
    base = node.base
    if base.kind == "accent":
        inner = base.kids[0]
        return f"{base.text}{{{tex(inner) if inner.kind == 'script' else head_name(inner)}}}"
    return bold(base.text) if base.font == "bold" else tex(base)


def bold(letter: str) -> str:
    return rf"\mathbf{{{letter}}}" if len(letter) == 1 else rf"\boldsymbol{{{letter}}}"


def is_bold(name: str) -> bool:
    return _BOLD.search(name) is not None


@lru_cache(maxsize=4096)
def without_bold(name: str) -> str:
    return _BOLD.sub(r"\1", name)


@lru_cache(maxsize=4096)
def with_bold(name: str) -> str:
    letter = letter_of(name)
    return (
        name
        if is_bold(name)
        else re.sub(rf"(?<![\\A-Za-z]){re.escape(letter)}", lambda _: bold(letter), name, count=1)
    )


@lru_cache(maxsize=4096)
def letter_of(name: str) -> str:
    r"""`\beta` for `\hat{\boldsymbol{\beta}}_0`."""
    found = re.match(r"\\[A-Za-z]+(\{[^}]*\})?|.", _DECORATION.sub("", name))
    return found[0] if found else name


def is_capital(name: str) -> bool:
    letter = letter_of(name)
    return "{" not in letter and letter.lstrip("\\")[:1].isupper()


def subscript_items(subscript: Node) -> list[Node]:
    """`ij` and `i,j` are two items; `t+1` is one."""
    if subscript is BLANK:
        return []
    if subscript.kind == "list" and set(subscript.text) <= set(", "):
        return list(subscript.kids)
    is_run = subscript.kind == "seq" and len(subscript.kids) <= 4
    if is_run and not any(kid.is_("sign", r"\times", "/") for kid in subscript.kids):
        return list(subscript.kids)
    return [subscript]
