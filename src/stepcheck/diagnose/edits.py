"""The slips that people make, as edits to a term that would undo them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from stepcheck.interpret.lexicon import is_prime, is_transpose_mark
from stepcheck.interpret.names import head_name, is_symbol, letter_of, subscript_items
from stepcheck.syntax.nodes import BLANK, Node, joined, scripted, tex
from stepcheck.syntax.parser import takes_operand


class Change(NamedTuple):
    """The tokens start..end become `text`, in which each Node stands for its own source."""

    start: int
    end: int
    text: tuple[str | Node, ...]


class Edit(NamedTuple):
    slip: str  # a key of SLIPS
    term: Node  # after the edit
    change: Change


# What each kind of slip is called. Only a closed step is refuted on the WEAK ones, since a fact that we
# missed (two symbols are equal, a term vanishes) would explain them as well.
SLIPS = {
    "sign": "a sign is wrong",
    "number": "a number is wrong",
    "factor": "a constant factor is wrong",
    "exponent": "an exponent is wrong",
    "transpose": "a transpose is lost or misplaced",
    "inverse": "an inverse is lost or misplaced",
    "order": "factors are in the wrong order",
    "index": "an index is wrong or lost",
    "limit": "a limit is wrong",
    "symbol": "a symbol is wrong",
    "extra": "there is a term or factor too many",
    "lost": "a factor is lost",
}
COMMONEST = ("sign", "number")
RARER = ("factor", "exponent", "transpose", "inverse", "order", "limit")
WEAK = ("symbol", "extra", "lost")

_TWO, _ONE = Node("num", "2"), Node("num", "1")
_HALF = Node("frac", "", (_ONE, _TWO))
_MINUS_ONE = Node("add", "", (Node("signed", "-", (_ONE,)),))
_Local = Iterator[tuple[Node, Change]]


class Surroundings(NamedTuple):
    symbols: Sequence[Node]  # those of the whole step, each once
    indices: frozenset[str]
    used_elsewhere: frozenset[str]  # names that the note has a use for, and that so have lost no index
    is_array: Callable[[Node], bool]
    is_unread: Callable[[Node], bool]
    is_unknown_function: Callable[[Node, Node], bool]


class _Site(NamedTuple):
    node: Node
    parent: Node
    rebuild: Callable[[Node], Node]
    role: str  # "term", "exponent", "limit", "argument" of an unknown function, or "head" of a function


def edits(term: Node, slips: Sequence[str], around: Surroundings) -> Iterator[Edit]:
    sites = list(_sites(term, BLANK, lambda node: node, "term", around))
    for slip in slips:
        for site in sites:
            if site.role != "head" and (site.role != "argument" or slip == "index"):
                yield from (
                    Edit(slip, site.rebuild(node), change) for node, change in _EDITS[slip](site, around)
                )


def _sites(
    node: Node, parent: Node, rebuild: Callable[[Node], Node], role: str, around: Surroundings
) -> Iterator[_Site]:
    yield _Site(node, parent, rebuild, role)
    if node.kids and around.is_unread(node):
        return
    for at, kid in enumerate(node.kids):
        inner = role
        if node.kind == "script":
            has_limits = node.base.is_("sign", r"\sum", r"\prod", r"\int")
            if not has_limits and (
                at == 1
                or (at == 0 and node.base.kind not in ("group", "num"))
                or (at == 2 and kid.kind == "group")
            ):
                continue
            inner = role if role == "argument" else "limit" if has_limits else "exponent" if at == 2 else role
        elif node.kind == "seq" and role != "argument":
            following = node.kids[at + 1] if at + 1 < len(node.kids) else BLANK
            if at and around.is_unknown_function(node.kids[at - 1], kid):
                yield from _sites(kid, node, _putting(node, at, rebuild), "argument", around)
                continue
            is_mean = kid.base.text in ("E", r"\mathbb{E}") and following.base.kind == "group"
            is_head = takes_operand(kid) or is_mean or around.is_unknown_function(kid, following)
            inner = "head" if is_head else role
        if kid is not BLANK and node.kind != "accent" and not (node.kind == "brace" and at):
            yield from _sites(kid, node, _putting(node, at, rebuild), inner, around)


def _putting(node: Node, at: int, rebuild: Callable[[Node], Node]) -> Callable[[Node], Node]:
    return lambda kid: rebuild(node.with_kids(*node.kids[:at], kid, *node.kids[at + 1 :]))


def _replacing(node: Node, *text: str | Node) -> Change:
    return Change(node.start, node.end, text)


def _is_term(site: _Site) -> bool:
    """A whole summand, or the whole of a side or bracket that has only one."""
    is_whole = (
        site.parent is BLANK
        or site.parent.kind in ("signed", "group", "row")
        or site.role == "exponent"
        and site.parent.kind == "script"
    )
    return (
        is_whole
        and site.node.kind not in ("add", "list", "relation", "sign", "matrix")
        and not is_transpose_mark(site.node)
    )


def _is_operand(site: _Site) -> bool:
    base = site.node.base
    return (
        (is_symbol(site.node) or base.kind == "group" and base.text != "")
        and site.parent.kind != "script"
        and site.role == "term"
    )


def _sign(site: _Site, around: Surroundings) -> _Local:
    node = site.node
    if node.kind == "signed" and node.text in ("+", "-", ""):
        is_first = site.parent.kids[0] is node
        new = {"+": "-", "": "-", "-": "" if is_first else "+"}[node.text]
        yield node.with_text(new), Change(node.start, node.start + bool(node.text), (new,))
    elif node.is_("sign", "-"):
        yield node.with_text("+"), _replacing(node)
    elif (_is_term(site) and site.parent.kind != "signed") or (node.kind == "add" and site.parent is BLANK):
        text: tuple[str | Node, ...] = (
            ("-(", node, ")")
            if node.kind == "add"
            else ("{-", node, "}")
            if site.parent.kind == "script"
            else ("-", node)
        )
        yield Node("add", "", (Node("signed", "-", (node,)),)), _replacing(node, *text)


def _number(site: _Site, around: Surroundings) -> _Local:
    node = site.node
    if node.kind == "num" and node.text.isdigit() and site.role != "limit" and not node.font:
        value = int(node.text)
        for other in dict.fromkeys(
            (value - 1, value + 1, value * 2, *([value // 2] if value % 2 == 0 else []))
        ):
            is_power = site.parent.superscript is node
            if not value or other <= 0 or (is_power and other not in range(2, 10)):
                continue
            is_coefficient = (
                site.parent.kind == "seq"
                and site.parent.kids[0] is node
                and site.parent.kids[1].kind != "sign"
            )
            yield (
                node.with_text(str(other)),
                _replacing(node, "" if other == 1 and is_coefficient else str(other)),
            )


def _factor(site: _Site, around: Surroundings) -> _Local:
    if _is_term(site) and site.role == "term" and site.node.factors[0].kind != "num":
        for factor, text in ((_TWO, "2 "), (_HALF, r"\frac{1}{2} ")):
            yield (
                joined("seq", [factor, *site.node.factors]),
                Change(site.node.start, site.node.start, (text,)),
            )


def _with_power(node: Node, power: Node, text: str) -> tuple[Node, Change]:
    """`node` with another superscript, or with none."""
    new = scripted(node.base, node.subscript, power)
    if node.superscript is BLANK:
        return new, Change(node.end, node.end, (f"^{text}",))
    below: tuple[str | Node, ...] = ("_{", node.subscript, "}") if node.subscript is not BLANK else ()
    return new, _replacing(node, node.base, *below, *([f"^{text}"] if text else []))


def _exponent(site: _Site, around: Surroundings) -> _Local:
    node = site.node
    if _is_operand(site) and node.superscript is BLANK:
        yield _with_power(node, _TWO, "2")
    elif site.role == "term" and node.superscript.kind == "num" and node.base.kind != "sign":
        yield _with_power(node, BLANK, "")


def _transpose(site: _Site, around: Surroundings) -> _Local:
    node, power = site.node, site.node.superscript
    if _is_operand(site) and around.is_array(node):
        if power is BLANK:
            yield _with_power(node, Node("sign", r"\top"), r"\top ")
        elif is_transpose_mark(power) or is_prime(power):
            yield _with_power(node, BLANK, "")


def _inverse(site: _Site, around: Surroundings) -> _Local:
    node = site.node
    if node.kind == "frac" and not any(
        part.base.text in (r"\partial", "d") for part in node.kids[0].factors[:1]
    ):
        yield (
            node.with_kids(*node.kids[::-1]),
            _replacing(node, r"\frac{", node.kids[1], "}{", node.kids[0], "}"),
        )
    elif _is_operand(site) and around.is_array(node):
        if node.superscript is BLANK:
            yield _with_power(node, _MINUS_ONE, "{-1}")
        elif tex(node.superscript) == "-1":
            yield _with_power(node, BLANK, "")


def _order(site: _Site, around: Surroundings) -> _Local:
    kids = site.node.kids if site.node.kind == "seq" else ()
    for at, (a, b) in enumerate(zip(kids, kids[1:], strict=False)):
        if around.is_array(a) and around.is_array(b):
            yield site.node.with_kids(*kids[:at], b, a, *kids[at + 2 :]), Change(a.start, b.end, (b, " ", a))
    if len(kids) > 2 and all(map(around.is_array, kids)):
        for order in ((*kids[1:], kids[0]), (kids[-1], *kids[:-1]), (kids[-1], *kids[1:-1], kids[0])):
            yield (
                site.node.with_kids(*order),
                _replacing(site.node, *(part for kid in order for part in (" ", kid))),
            )


def _index(site: _Site, around: Surroundings) -> _Local:
    """The subscript that the same letter has elsewhere in the step."""
    node = site.node
    if (
        is_symbol(node)
        and site.parent.kind != "script"
        and (node.subscript is not BLANK or head_name(node) not in around.used_elsewhere)
    ):
        counts = any(part.text in around.indices for part in node.subscript.walk())
        others = [
            o.subscript
            for o in around.symbols
            if head_name(o) == head_name(node) and o.subscript is not BLANK
        ]
        others += [o for o in around.symbols if counts and o.kind == "letter" and o.text in around.indices]
        for other in {tex(other): other for other in others if tex(other) != tex(node.subscript)}.values():
            is_simple = all(
                part.kind in ("letter", "num", "blank")
                for part in (*subscript_items(other), *subscript_items(node.subscript))
            )
            if is_simple and (
                node.subscript is not BLANK or any(part.text in around.indices for part in other.walk())
            ):
                change = (
                    _replacing(node.subscript, tex(other))
                    if node.subscript is not BLANK
                    else Change(node.base.end, node.base.end, (f"_{{{tex(other)}}}",))
                )
                yield scripted(node.base, other, node.superscript), change


def _limit(site: _Site, around: Surroundings) -> _Local:
    node, parent = site.node, site.parent
    is_limit = (
        parent.superscript is node
        or (parent.kind == "relation" and parent.kids[-1] is node)
        or parent.subscript is node
    )
    if site.role != "limit" or not is_limit or node.kind in ("relation", "sign"):
        return
    if node.kind == "num" and node.text.isdigit():
        for value in {int(node.text) + 1, abs(int(node.text) - 1)}:
            yield node.with_text(str(value)), _replacing(node, str(value))
    elif node.kind == "add" and node.kids[-1].kids[0].is_("num", "1"):
        *kept, last = node.kids
        yield node.with_kids(*kept), _replacing(last)
        flipped = "+" if last.text == "-" else "-"
        yield node.with_kids(*kept, last.with_text(flipped)), Change(last.start, last.start + 1, (flipped,))
    elif parent.superscript is node:
        for sign in "+-":
            yield (
                Node("add", "", (Node("signed", "", (node,)), Node("signed", sign, (_ONE,)))),
                _replacing(node, "{", node, sign + "1}"),
            )


def _symbol(site: _Site, around: Surroundings) -> _Local:
    node = site.node
    if is_symbol(node) and site.parent.kind != "accent" and not is_transpose_mark(node):
        for other in around.symbols:
            is_alike = around.is_array(other) == around.is_array(node) or letter_of(
                head_name(other)
            ) == letter_of(head_name(node))
            if is_alike and tex(other) != tex(scripted(node.base, node.subscript, BLANK)):
                above: tuple[str | Node, ...] = (
                    ("^{", node.superscript, "}") if node.superscript is not BLANK else ()
                )
                yield (
                    scripted(other.base, other.subscript, node.superscript),
                    _replacing(node, _spelled(other), *above),
                )


def _extra(site: _Site, around: Surroundings) -> _Local:
    node = site.node
    for at, kid in enumerate(node.kids if node.kind in ("seq", "add") and len(node.kids) > 1 else ()):
        if kid.base.kind != "sign" and not takes_operand(kid):
            kept = (*node.kids[:at], *node.kids[at + 1 :])
            yield joined("seq", kept) if node.kind == "seq" else node.with_kids(*kept), _replacing(kid)


def _lost(site: _Site, around: Surroundings) -> _Local:
    node = site.node
    if not _is_term(site) or site.role == "limit":
        return
    factors = node.factors
    for symbol in around.symbols:
        if not around.is_array(symbol):
            yield (
                joined("seq", [symbol, Node("sign", r"\cdot"), *factors]),
                Change(node.start, node.start, (_spelled(symbol) + " ",)),
            )
            yield (
                joined("seq", [Node("frac", "", (_ONE, symbol)), *factors]),
                Change(node.start, node.start, (rf"\frac{{1}}{{{_spelled(symbol)}}} ",)),
            )
            continue
        for at in range(len(factors) + 1):
            place = factors[at].start if at < len(factors) else node.end
            for new, text in ((symbol, ""), (scripted(symbol.base, symbol.subscript, _MINUS_ONE), "^{-1}")):
                yield (
                    joined("seq", [*factors[:at], new, *factors[at:]]),
                    Change(place, place, (f" {_spelled(symbol)}{text} ",)),
                )


def _spelled(symbol: Node) -> str:
    return head_name(symbol) + (f"_{{{tex(symbol.subscript)}}}" if symbol.subscript is not BLANK else "")


_EDITS: dict[str, Callable[[_Site, Surroundings], _Local]] = {
    "sign": _sign,
    "number": _number,
    "factor": _factor,
    "exponent": _exponent,
    "transpose": _transpose,
    "inverse": _inverse,
    "order": _order,
    "index": _index,
    "limit": _limit,
    "symbol": _symbol,
    "extra": _extra,
    "lost": _lost,
}
