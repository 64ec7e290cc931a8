"""Parses one side of a relation. Factors stay side by side: their scopes are a matter of meaning."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from stepcheck.syntax import spellings as sp
from stepcheck.syntax.lexemes import MAX_NESTING, Lexeme
from stepcheck.syntax.nodes import BLANK, CLOSING, Node, Unreadable, joined, scripted

_SIGNS = ("+", "-", r"\pm", r"\mp")
_BARS = ("|", r"\|")
_SEPARATORS = (",", ";", ":", r"\mid", *_BARS)
_ENDS = frozenset(
    (")", "]", "}", r"\}", r"\rangle", r"\rfloor", r"\rceil", "&", r"\\", r"\over", r"\choose", "")
)
_MATRIX_BRACKETS = {"vmatrix": "|", "Vmatrix": r"\|"}
_DEEPEST = 90  # levels in a tree, so that walking it stays within Python's stack
_END = Lexeme("", "", 0, 0)


def parse(lexemes: Sequence[Lexeme]) -> Node:
    parser = _Parser([lexeme for lexeme in lexemes if lexeme.kind not in ("gap", "label")])
    node = parser.fraction()
    if parser.next is not _END:
        raise Unreadable(
            f"'{parser.next.text}' was not expected"
            + " (is a bracket missing?)" * (parser.next.text in _ENDS)
        )
    if node is BLANK:
        raise Unreadable("one side is empty")
    if len(lexemes) > _DEEPEST and _depth(node) > _DEEPEST:
        raise Unreadable("its operators and scripts are nested too deeply")
    return node


def _depth(root: Node) -> int:
    """An operator reaches over the factors after it, so each counts as a level."""
    deepest, pending = 0, [(root, 0)]
    while pending:
        node, depth = pending.pop()
        depth += 1 + (
            sum(takes_operand(kid) or kid.kind == "sign" for kid in node.kids) if node.kind == "seq" else 0
        )
        deepest = max(deepest, depth)
        pending += [(kid, depth) for kid in node.kids]
    return deepest


def takes_operand(node: Node) -> bool:
    base = node.base
    return base.text in (sp.OPERATOR_NAMES if base.kind == "name" else sp.BIG_OPERATORS)


class _Parser:
    def __init__(self, lexemes: list[Lexeme]) -> None:
        self.lexemes = [*lexemes, _END, _END]
        self.at = 0
        self.depth = 0
        self.open_bar = ""  # the innermost bracket, if it is a bar
        self.unclosed: set[tuple[int, int]] = set()  # bars already tried, so that backtracking stays cheap

    @property
    def next(self) -> Lexeme:
        return self.lexemes[self.at]

    def take(self) -> Lexeme:
        if self.next is _END:
            raise Unreadable("it ends too early")
        self.at += 1
        return self.lexemes[self.at - 1]

    def sees(self, *texts: str) -> bool:
        return not self.next.kind and self.next.text in texts

    def made(self, kind: str, text: str, start: int, *kids: Node) -> Node:
        return Node(kind, text, kids, start, self.lexemes[self.at - 1].end)

    def fraction(self) -> Node:
        top = self.listing()
        if not self.sees(r"\over", r"\choose"):
            return top
        kind = "frac" if self.take().text == r"\over" else "binom"
        return self.made(kind, "", top.start, top, self.listing())

    def listing(self) -> Node:
        items, separators = [self.relation()], []
        while self.sees(*_SEPARATORS) and not (self.open_bar and self.sees(*_BARS)):
            separator = self.take().text.replace(r"\mid", "|")
            if separator == "|" and self.sees("|", r"\mid"):
                self.take()
                separator = r"\|"
            separators.append(separator)
            items.append(self.relation())
        return joined("list", items, " ".join(separators))

    def relation(self) -> Node:
        items, relations = [self.sum()], []
        while self.next.kind in ("relation", "arrow"):
            relations.append(self.take().text)
            items.append(self.sum())
        return joined("relation", items, " ".join(relations))

    def sum(self) -> Node:
        terms: list[Node] = []
        while not terms or self.sees(*_SIGNS):
            start = self.next.start
            sign = self.take().text if self.sees(*_SIGNS) else ""
            # A sign that ends one row is often repeated at the start of the next.
            if sign == "+" and self.sees("+", "-"):
                sign = self.take().text
            term = self.sequence()
            if term is BLANK and not terms:
                return self.made("sign", sign, start) if sign else BLANK
            terms.append(self.made("signed", sign, start, term))
        return (
            terms[0].kids[0]
            if len(terms) == 1 and not terms[0].text
            else Node("add", "", tuple(terms), terms[0].start, terms[-1].end)
        )

    def sequence(self) -> Node:
        items: list[Node] = []
        while True:
            lexeme = self.next
            wants_operand = not items or takes_operand(items[-1]) or items[-1].text in sp.PRODUCT_SIGNS
            if lexeme.kind in ("relation", "arrow", "end") or (not lexeme.kind and lexeme.text in _ENDS):
                break
            if self.sees(*_SIGNS) and items and wants_operand:
                items.append(self.made("sign", self.take().text, lexeme.start))
            elif self.sees(*_BARS):
                if (node := self.at_bar(items, wants_operand)) is None:
                    break
                items.append(node)
            elif self.sees(*_SIGNS, *_SEPARATORS):
                break
            elif not (node := self.scripts(self.primary())).is_("group", "") or node.kids[0] is not BLANK:
                items.append(node)
        return joined("seq", items)

    def at_bar(self, items: list[Node], wants_operand: bool) -> Node | None:
        """The factor that starts at this bar, or None if the bar closes or separates."""
        lexeme = self.next
        closes = self.open_bar == lexeme.text and not wants_operand and lexeme.note != "open"
        if closes or (self.open_bar and lexeme.note == "close"):
            return None
        if items and self.lexemes[self.at + 1].text in ("_", "^") and not self.open_bar:
            return self.scripts(self.made("sign", self.take().text, lexeme.start))
        group = None if lexeme.note == "close" else self.barred(2) or self.barred(1)
        return group and self.scripts(group)

    def barred(self, count: int) -> Node | None:
        at, depth, outer, first = self.at, self.depth, self.open_bar, self.next
        if len(self.unclosed) > _DEEPEST * 2:
            raise Unreadable("its bars do not pair up")
        if (at, count) in self.unclosed or (count == 2 and not self.sees_bars("|", 2)):
            return None
        self.at += count
        try:
            inside = self.nested(self.sum, first.text)
            if inside is not BLANK and self.sees_bars(first.text, count):
                self.at += count
                return self.made("group", r"\|" if count == 2 else first.text, first.start, inside)
        except Unreadable:
            pass
        self.at, self.depth, self.open_bar = at, depth, outer
        self.unclosed.add((at, count))
        return None

    def sees_bars(self, bar: str, count: int) -> bool:
        return all(lexeme.text == bar for lexeme in self.lexemes[self.at : self.at + count])

    def nested(self, rule: Callable[[], Node], bar: str = "") -> Node:
        if self.depth >= MAX_NESTING:
            raise Unreadable(f"it is nested more than {MAX_NESTING} deep")
        outer, self.open_bar = self.open_bar, bar
        self.depth += 1
        node = rule()
        self.depth -= 1
        self.open_bar = outer
        return node

    def scripts(self, node: Node) -> Node:
        base, below, above = node, BLANK, BLANK
        while self.sees("_", "^", "'", "!", r"\%", r"\prime"):
            mark = self.take()
            if mark.text == "!":
                node = self.made("factorial", "", node.start, node)
            elif mark.text == r"\%":
                node = self.made("frac", "", node.start, node, Node("num", "100"))
            else:
                script = self.argument() if mark.text in "_^" else self.made("sign", r"\prime", mark.start)
                if mark.text != "_" and above.factors[-1].is_("sign", r"\prime"):
                    script, above = joined("seq", [*above.factors, script]), BLANK
                if (below if mark.text == "_" else above) is not BLANK:
                    base, below, above = node, BLANK, BLANK
                below, above = (script, above) if mark.text == "_" else (below, script)
                node = self.made("script", "", base.start, base, below, above)
                continue
            base, below, above = node, BLANK, BLANK
        return node

    def argument(self) -> Node:
        lexeme = self.next
        if lexeme.kind == "digit":
            return self.made("num", self.take().text, lexeme.start)
        node = self.nested(self.primary)
        return node.kids[0] if node.is_("group", "") else node

    def primary(self) -> Node:
        lexeme = self.take()
        kind, text, start = lexeme[:3]
        if kind == "digit" or (text == "." and self.next.kind == "digit"):
            return self.number(lexeme)
        if kind in ("letter", "name", "words"):
            return Node(kind, text, (), start, lexeme.end, lexeme.note)
        if kind == "begin":
            return self.nested(lambda: self.environment(lexeme))
        if text in CLOSING or text == "{":
            return self.group(lexeme)
        if text in (r"\frac", r"\binom"):
            return self.made(text[1:], "", start, self.argument(), self.argument())
        if text == r"\sqrt":
            degree = self.nested(self.primary).kids[0] if self.sees("[") else BLANK
            return self.made("sqrt", "", start, self.argument(), degree)
        if text in sp.ACCENTS:
            return self.accent(sp.ACCENTS[text], start)
        if text in (r"\underbrace", r"\overbrace"):
            body = self.argument()
            label = self.argument() if self.sees("_", "^") and self.take() else BLANK
            return self.made("brace", "", start, body, label)
        if text in ("_", "^") or text in _ENDS:
            raise Unreadable(f"'{text}' was not expected")
        return self.made("sign", r"\prime" if text == "'" else text, start)

    def accent(self, accent: str, start: int) -> Node:
        r"""`\hat{\beta_0}` and `\hat{\beta}_0` are one symbol."""
        inside = self.argument()
        if inside.base.kind == "letter" and inside.superscript is BLANK:
            node = scripted(self.made("accent", accent, start, inside.base), inside.subscript, BLANK)
            return self.made(node.kind, node.text, start, *node.kids)
        return self.made("accent", accent, start, inside)

    def number(self, first: Lexeme) -> Node:
        text = first.text
        while self.next.kind == "digit" or (
            self.sees(".") and "." not in text and self.lexemes[self.at + 1].kind == "digit"
        ):
            text += self.take().text
        if len(text) > 100:
            raise Unreadable("a number has more than 100 digits")
        return Node("num", text, (), first.start, self.lexemes[self.at - 1].end, first.note)

    def group(self, opening: Lexeme) -> Node:
        inside = self.nested(self.fraction)
        bracket = "" if opening.text == "{" else opening.text
        is_interval = bracket in ("(", "[") and inside.kind == "list" and self.sees(")", "]")
        if self.sees(CLOSING[bracket] or "}") or is_interval:
            self.take()
        elif bracket == r"\{" and inside.factors[0].kind == "matrix":
            return self.made("cases", "", opening.start, *inside.factors[0].kids)
        else:
            raise Unreadable(f"'{opening.text}' is never closed")
        if not bracket and inside.kind in ("num", "accent", "frac", "binom", "script", "group"):
            return Node(
                inside.kind,
                inside.text,
                inside.kids,
                opening.start,
                self.lexemes[self.at - 1].end,
                inside.font,
            )
        return self.made("group", bracket, opening.start, inside)

    def environment(self, begin: Lexeme) -> Node:
        rows: list[Node] = []
        cells = [self.cell()]
        while True:
            mark = self.take()
            if mark.text != "&":
                if any(cell is not BLANK for cell in cells):
                    rows.append(Node("row", "", tuple(cells)))
                cells = []
            if mark.kind == "end":
                break
            if mark.text not in ("&", r"\\"):
                raise Unreadable(f"'{mark.text}' was not expected")
            cells.append(self.cell())
        if not rows:
            raise Unreadable(f"the {begin.text} is empty")
        node = self.made("cases" if begin.text in sp.CASE_ENVIRONMENTS else "matrix", "", begin.start, *rows)
        bracket = _MATRIX_BRACKETS.get(begin.text)
        return self.made("group", bracket, begin.start, node) if bracket else node

    def cell(self) -> Node:
        """One cell, without the punctuation that ends it."""
        cell = self.fraction()
        if cell.kind == "list" and cell.kids[-1] is BLANK:
            return joined("list", cell.kids[:-1], cell.text[:-2])
        return cell
