"""Turns an edit into a change to the file, in the author's own spelling."""

from __future__ import annotations

import re
from functools import cache

from stepcheck.diagnose.edits import Edit, Surroundings
from stepcheck.expr.build import UNREAD
from stepcheck.interpret.context import Context
from stepcheck.interpret.kinds import SCALAR
from stepcheck.interpret.lexicon import is_bracket, is_transpose_mark
from stepcheck.interpret.names import head_name, is_symbol
from stepcheck.read.document import Formula
from stepcheck.results import Fix
from stepcheck.syntax.layout import Term, written
from stepcheck.syntax.nodes import BLANK, Node, joined, scripted, tex


def surroundings(context: Context, nodes: tuple[Node, ...]) -> Surroundings:
    meaning, kinds = context.reading.meaning, context.scope.kinds
    lexicon = context.reading.lexicon
    defined = {rule.pattern.data for rule in context.definitions}
    parts = [part for node in nodes for part in node.walk()]
    bases = {part.base for part in parts if part.kind == "script"} | {
        part.kids[0] for part in parts if part.kind == "accent"
    }
    bare = (
        scripted(p.base, p.subscript, BLANK)
        for p in parts
        if is_symbol(p) and p not in bases and not is_transpose_mark(p)
    )
    symbols = {head_name(symbol) + tex(symbol.subscript): symbol for symbol in bare}

    @cache
    def is_array(node: Node) -> bool:
        return context.scope.shapes.has_arrays and any(
            kinds.get(name, SCALAR) != SCALAR for name in meaning.of(node).free
        )

    def is_unread(node: Node) -> bool:
        value = meaning.known(node)
        return value is not None and value.op == "call" and value.data.startswith(UNREAD)

    def is_unknown_function(head: Node, bracket: Node) -> bool:
        if not (is_symbol(head) or head.base.kind == "name") or not is_bracket(bracket, "(", "[", r"\{"):
            return False
        value = meaning.of(joined("seq", [head, bracket.base]))
        return value.op == "prob" or (
            value.op == "call" and (value.data not in defined or value.data.startswith(UNREAD))
        )

    elsewhere = {
        name
        for fact in context.facts
        if fact.statement is not context.statement
        for name in fact.left.free | fact.right.free
    }
    return Surroundings(
        list(symbols.values()),
        frozenset(lexicon.indices | {node.text for node in lexicon.upper_limits.values()}),
        frozenset(elsewhere),
        is_array,
        is_unread,
        is_unknown_function,
    )


def fix_for(term: Term, edit: Edit, safe: bool) -> Fix:
    formula, (start, end, text) = term.formula, edit.change
    shown = "".join(
        part if isinstance(part, str) else written(formula, part.start, part.end) for part in text
    )
    old = written(formula, start, end)
    description = _description(term, start, old, " ".join(shown.split()))
    span = _span(formula, start, end)
    kept = [part if isinstance(part, str) else _source(formula, part) for part in text]
    if (
        span is None
        or None in kept
        or (end > start and not _is_balanced(formula.source.text[span[0] : span[1]]))
    ):
        return Fix(description)
    replacement = "".join(part for part in kept if part is not None)
    before, after = formula.source.text[: span[0]], formula.source.text[span[1] : span[1] + 1]
    if (
        not (after.isalpha() and re.search(r"\\[A-Za-z]+ ?$", replacement))
        and start == end
        and replacement[:1] == "^"
    ):
        replacement = replacement.rstrip()
    if replacement[:1].isalpha() and re.search(r"\\[A-Za-z]+$", before[-30:]):
        replacement = " " + replacement
    return Fix(description, formula.source.place(*span), replacement, safe)


def _description(term: Term, at: int, old: str, new: str) -> str:
    """Says where by quoting the smallest piece of the term that holds the place."""
    pieces = [
        node
        for node in term.node.walk()
        if node.end > node.start and node.start <= at <= node.end and node.kind != "blank"
    ]
    if not old:
        trails = new[:1] in "^_"
        scripts = {
            part for node in pieces if node.kind == "script" for kid in node.kids[1:] for part in kid.walk()
        }
        hosts = [
            n
            for n in pieces
            if (n.end if trails else n.start) == at
            and n not in scripts
            and (trails or n.kind == "seq" or len(pieces) == 1)
        ]
        host = min(
            hosts or [n for n in pieces if n.start == at], key=lambda n: n.end - n.start, default=term.node
        )
        quoted = written(term.formula, host.start, host.end)
        return f"write ${quoted}{new}$ for ${quoted}$" if trails else f"write ${new}$ before ${quoted}$"
    signed = next(
        (node for node in pieces if node.kind == "signed" and node.start == at and old in "+-"), None
    )
    if signed is not None:
        return f"change the sign of ${written(term.formula, signed.kids[0].start, signed.end)}$"
    return f"write ${new}$ for ${old}$" if new else f"leave out ${old}$"


def _span(formula: Formula, start: int, end: int) -> tuple[int, int] | None:
    """Where tokens stand in the file; None if an edge falls inside what a macro produced."""
    tokens = formula.tokens
    for edge in (start, end):
        if 0 < edge < len(tokens) and tokens[edge - 1].end > tokens[edge].start:
            return None
    if start == end:
        offset = tokens[start].start if start < len(tokens) else tokens[-1].end
        return offset, offset
    return tokens[start].start, tokens[end - 1].end


def _source(formula: Formula, node: Node) -> str | None:
    span = _span(formula, node.start, node.end)
    return span and formula.source.text[span[0] : span[1]]


def _is_balanced(text: str) -> bool:
    return text.count("{") == text.count("}")
