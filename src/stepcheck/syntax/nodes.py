"""The syntax tree: what was typed, before anything is given a meaning."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass


class Unreadable(Exception):
    """A formula, or one side of a relation, is outside the notation that we read."""


@dataclass(eq=False, slots=True)  # never changed; a frozen one takes three times as long to make
class Node:
    r"""One construct. `start` and `end` index the formula's tokens.

    kind                      text                        kids
    num letter name words     as typed
    sign                      \cdot, /, -, \sum, \dots
    accent                    \hat, \bar                  base
    script                                                base, subscript, superscript (BLANK if absent)
    group                     opening bracket, or ""      inside
    add                                                   terms, each a `signed`
    signed                    +, -, \pm or ""             term
    seq                                                   factors and signs, side by side
    list, relation            the separators, spaced      items
    frac binom sqrt factorial                             operands
    matrix, cases                                         `row`s of cells
    brace                                                 body, label
    """

    kind: str
    text: str = ""
    kids: tuple[Node, ...] = ()
    start: int = 0
    end: int = 0
    font: str = ""  # "bold" or "upright"

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.kids))

    def with_kids(self, *kids: Node) -> Node:
        return Node(self.kind, self.text, kids, self.start, self.end, self.font)

    def with_text(self, text: str) -> Node:
        return Node(self.kind, text, self.kids, self.start, self.end, self.font)

    def is_(self, kind: str, *texts: str) -> bool:
        return self.kind == kind and self.text in texts

    @property
    def base(self) -> Node:
        return self.kids[0] if self.kind == "script" else self

    @property
    def subscript(self) -> Node:
        return self.kids[1] if self.kind == "script" else BLANK

    @property
    def superscript(self) -> Node:
        return self.kids[2] if self.kind == "script" else BLANK

    @property
    def items(self) -> tuple[Node, ...]:
        return self.kids if self.kind == "list" else (self,)

    @property
    def factors(self) -> tuple[Node, ...]:
        return self.kids if self.kind == "seq" else (self,)


BLANK = Node("blank")
CLOSING = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    "|": "|",
    r"\|": r"\|",
    r"\langle": r"\rangle",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    "": "",
}
_RELATION_TEX = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne"}


def joined(kind: str, kids: list[Node] | tuple[Node, ...], text: str = "") -> Node:
    """A node over its kids' span; one kid stands for itself."""
    if len(kids) == 1:
        return kids[0]
    return Node(kind, text, tuple(kids), kids[0].start, kids[-1].end) if kids else BLANK


def scripted(base: Node, subscript: Node, superscript: Node) -> Node:
    if subscript is BLANK and superscript is BLANK:
        return base
    return Node(
        "script",
        "",
        (base, subscript, superscript),
        base.start,
        max(base.end, subscript.end, superscript.end),
    )


def tex(node: Node) -> str:
    """One spelling for each tree, without bold face."""
    if node.kind in ("letter", "num", "blank"):
        return node.text
    kids = [tex(kid) for kid in node.kids]
    match node.kind:
        case "name":
            return rf"\mathrm{{{node.text}}}"
        case "words":
            return rf"\text{{{node.text}}}"
        case "accent" | "frac" | "binom":
            return (node.text or "\\" + node.kind) + "".join(f"{{{kid}}}" for kid in kids)
        case "sqrt":
            return rf"\sqrt{f'[{kids[1]}]' if kids[1] else ''}{{{kids[0]}}}"
        case "script":
            return kids[0] + "".join(
                f"{mark}{{{kid}}}" for mark, kid in zip("_^", kids[1:], strict=True) if kid
            )
        case "group":
            return f"{node.text} {kids[0]} {CLOSING[node.text]}" if node.text else f"{{{kids[0]}}}"
        case "list" | "relation":
            marks = [_RELATION_TEX.get(m, "\\" + m if m.isalpha() else m) for m in node.text.split()]
            return " ".join(f"{kid} {mark}" for kid, mark in zip(kids, [*marks, ""], strict=True)).strip()
        case "matrix" | "cases":
            return rf"\begin{{{node.kind}}}" + r" \\ ".join(kids) + rf"\end{{{node.kind}}}"
        case "row":
            return " & ".join(kids)
        case "factorial":
            return kids[0] + "!"
        case "brace":
            return kids[0]
    return node.text + " ".join(kids)
