"""Reads a letter with its accents and scripts: which of them name it, index it, or raise it to a power."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from stepcheck.expr.tree import Expr
from stepcheck.interpret.lexicon import is_prime, is_transpose_mark
from stepcheck.interpret.names import head_name, is_bold, is_capital, subscript_items, with_bold
from stepcheck.syntax.nodes import BLANK, Node, joined, tex

if TYPE_CHECKING:
    from stepcheck.interpret.meaning import Meaning

_NAMING_SIGNS = ("*", "+", "-", r"\dagger", r"\perp", r"\circ", r"\bullet", r"\ddagger")


class Symbol(NamedTuple):
    name: str
    indices: tuple[Expr, ...]
    powers: tuple[Node, ...]  # the superscripts that act on it


def read_symbol(meaning: Meaning, node: Node) -> Symbol:
    if node not in meaning.symbols:
        meaning.symbols[node] = _read(meaning, node)
    return meaning.symbols[node]


def _read(meaning: Meaning, node: Node) -> Symbol:
    if node.base.kind == "script":
        inner = read_symbol(meaning, node.base)
        merged = inner.name + (f"_{{{tex(node.subscript)}}}" if node.subscript is not BLANK else "")
        return Symbol(
            merged, inner.indices, (*inner.powers, *[node.superscript] * (node.superscript is not BLANK))
        )
    name = head_name(node)
    if with_bold(name) != name and with_bold(name) in meaning.lexicon.alone and meaning.reads("one font"):
        name = with_bold(name)
    below, indices = _subscript(meaning, node)
    above, powers = "", list[Node]()
    for part in _superscript_parts(node.superscript):
        if powers or not _names_it(meaning, name, part):
            powers.append(part)
        elif (index := _upper_index(meaning, part)) is not None:
            above += "#" if part.kind != "group" else "(#)" if part.text == "(" else "[#]"
            indices.append(index)
        else:
            above += tex(part)
    full = name + (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")
    return Symbol(full, tuple(indices), tuple(powers))


def _subscript(meaning: Meaning, node: Node) -> tuple[str, list[Expr]]:
    items = subscript_items(node.subscript)
    name, places = head_name(node), meaning.lexicon.index_places
    if len(items) == 1 and items[0].kind == "num" and places.get((name, len(items[0].text))):
        items = [Node("num", digit) for digit in items[0].text]
    if any(factor.is_("sign", r"\times") for factor in node.subscript.factors):
        return "", []
    parts, indices = [], []
    for place, item in enumerate(items):
        if place in places.get((name, len(items)), ()) and _is_whole_number(item):
            parts.append("#")
            indices.append(meaning.of(item))
        else:
            parts.append(tex(item))
    return (" " if any(len(part) > 1 for part in parts) else "").join(parts), indices


def _is_whole_number(node: Node) -> bool:
    kinds = ("letter", "num", "add", "signed", "script", "blank", "seq")
    return all(part.kind in kinds and part.font != "upright" for part in node.walk())


def _superscript_parts(superscript: Node) -> list[Node]:
    """`*2` is a star and then a square; `(i)T` an index and then a transpose."""
    factors = list(superscript.factors) if superscript is not BLANK else []
    parts = []
    while len(factors) > 1 and (
        factors[0].is_("sign", "*", r"\prime", r"\top")
        or (factors[0].is_("group", "(") and is_transpose_mark(factors[1]))
    ):
        parts.append(factors.pop(0))
    return [*parts, joined("seq", factors)] if factors else []


def _names_it(meaning: Meaning, name: str, part: Node) -> bool:
    if is_prime(part):
        may_be_array = meaning.lexicon.prime_transposes or is_capital(name) or is_bold(name)
        return meaning.lexicon.prime_transposes == (may_be_array and meaning.reads("other primes"))
    if part.is_("sign", r"\circ", r"\odot") or part.factors[0].is_("sign", r"\circ", r"\odot"):
        return part.kind == "sign"
    if part.kind in ("name", "words") or part.is_("sign", *_NAMING_SIGNS) or part.kind == "list":
        return True
    if part.is_("group", "(", "["):
        inside = part.kids[0]
        is_count = inside.kind != "add" or any(
            n.text in meaning.lexicon.indices or n.text == "t" for n in inside.walk()
        )
        return is_count != (inside.kind == "add" and meaning.reads("other superscripts"))
    if is_transpose_mark(part) or name == "e" or not (part.kind == "letter" or _is_offset_letter(part)):
        return False
    is_vector = is_bold(name) and not is_capital(name)
    return is_vector or part.font == "upright" or meaning.reads("other superscripts")


def _is_offset_letter(node: Node) -> bool:
    return node.kind == "add" and [(bool(k.text), k.kids[0].kind) for k in node.kids] == [
        (False, "letter"),
        (True, "num"),
    ]


def _upper_index(meaning: Meaning, part: Node) -> Expr | None:
    inside = part.kids[0] if part.kind == "group" else part
    if inside.kind == "num" and not meaning.lexicon.indices:
        return None
    return meaning.of(inside) if _is_whole_number(inside) else None
