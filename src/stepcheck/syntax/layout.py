"""Finds the chains of relations in a formula: which rows continue a line, and which start a statement."""

from __future__ import annotations

from dataclasses import dataclass, field

from stepcheck.read.document import Formula
from stepcheck.syntax import spellings as sp
from stepcheck.syntax.lexemes import Lexeme, lexemes
from stepcheck.syntax.nodes import BLANK, Node, Unreadable
from stepcheck.syntax.parser import parse

_OPENING = frozenset(("(", "[", "{", r"\{", r"\langle", r"\lfloor", r"\lceil"))
_CLOSING = frozenset((")", "]", "}", r"\}", r"\rangle", r"\rfloor", r"\rceil"))
_OPERATORS = sp.PRODUCT_SIGNS | {"+", "-", r"\pm", r"\mp"}
_PUNCTUATION = (",", ";", ".", ":")
_NOT_MATHEMATICS = ("&", r"\\", r"\nonumber", r"\notag")


@dataclass(frozen=True, eq=False)
class Term:
    """One side of a relation. `node` is BLANK if it is absent or, with an `error`, unreadable."""

    formula: Formula
    node: Node
    start: int
    end: int
    error: str = ""

    @property
    def latex(self) -> str:
        return written(self.formula, self.start, self.end)


@dataclass(eq=False)
class Chain:
    """Terms with a relation between each two. `link` ties it to the statement before.

    It is "" for a formula's first, "row" on a new row, "and" beside the last, "arrow" if it is said to
    follow, "where" if it explains the last, and "if" if it restricts it.
    """

    formula: Formula
    link: str
    terms: list[Term] = field(default_factory=list)
    relations: list[Lexeme] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    remark: str = ""  # words written beside it


def written(formula: Formula, start: int, end: int) -> str:
    """The author's LaTeX for a range of tokens, with macros expanded."""
    parts, previous = [], ""
    for token in formula.tokens[start:end]:
        if previous[1:].isalpha() and token.text[0].isalpha():
            parts.append(" ")
        parts.append(previous := token.text)
    if not any(part.startswith(r"\begin") for part in parts):
        parts = [" " if part in _NOT_MATHEMATICS else part for part in parts]
    return " ".join("".join(parts).split())


def chains(formula: Formula) -> list[Chain]:
    """Raises Unreadable only if the formula cannot even be cut into terms."""
    everything = lexemes(formula.tokens)
    drafts: list[_Draft] = []
    for line in _lines(_rows(_unwrapped(everything))):
        _add_line(line, drafts)
    found = [_finished(formula, draft) for draft in drafts if draft.lexemes]
    labels = [formula.label] * bool(formula.label) + [x.text for x in everything if x.kind == "label"]
    for chain in found:
        chain.labels = labels
    return found


def _depths(row: list[Lexeme]) -> list[int]:
    """How deep each lexeme stands in brackets and environments."""
    depths, opened = [], list[Lexeme]()
    for index, lexeme in enumerate(row):
        if opened and (lexeme.kind == "end" or (not lexeme.kind and lexeme.text in _CLOSING)):
            opened.pop()
        depths.append(len(opened))
        # The brace before a piecewise definition has no partner.
        is_piecewise = lexeme.text == r"\{" and index + 1 < len(row) and row[index + 1].kind == "begin"
        if lexeme.kind == "begin" or (not lexeme.kind and lexeme.text in _OPENING and not is_piecewise):
            opened.append(lexeme)
    return depths


def _unwrapped(items: list[Lexeme]) -> list[Lexeme]:
    """Without labels, and without the environments that only arrange rows."""
    items = [x for x in items if x.kind != "label"]
    kept: list[Lexeme] = []
    arranging: list[bool] = []
    for index, lexeme in enumerate(items):
        if lexeme.kind == "begin":
            alone = all(x.text in (r"\{", "{") for x in kept)
            is_system = (
                alone
                and not lexeme.text.endswith("matrix")
                and any(x.kind == "relation" for x in _inside(items, index))
            )
            after_brace = bool(kept) and kept[-1].text == r"\{"
            arranging.append(
                is_system or (lexeme.text in sp.ROW_ENVIRONMENTS and not after_brace and all(arranging))
            )
            if is_system:
                kept = [Lexeme("system", "", 0, 0)] * (after_brace or lexeme.text in sp.CASE_ENVIRONMENTS)
            if arranging[-1]:
                continue
        elif lexeme.kind == "end" and (not arranging or arranging.pop()):
            continue
        kept.append(lexeme)
    return kept


def _inside(items: list[Lexeme], begin: int) -> list[Lexeme]:
    end = next((i for i in range(begin + 1, len(items)) if items[i].kind == "end"), len(items))
    return items[begin + 1 : end]


def _rows(items: list[Lexeme]) -> list[list[Lexeme]]:
    """A system's rows, written behind one brace, stand side by side rather than follow one another."""
    is_system = bool(items) and items[0].kind == "system"
    rows: list[list[Lexeme]] = [[]]
    depth = 0
    for lexeme in items[is_system:]:
        depth += (lexeme.kind == "begin" or lexeme[:2] == ("", "{")) - (
            lexeme.kind == "end" or lexeme[:2] == ("", "}")
        )
        if lexeme.text == r"\\" and depth <= 0:
            rows.append([Lexeme("words", "and", lexeme.start, lexeme.end)] * is_system)
        else:
            rows[-1].append(lexeme)
    return [row for row in rows if _content(row)]


def _content(row: list[Lexeme]) -> list[Lexeme]:
    return [x for x in row if x.text != "&" and x.kind != "gap"]


def _has_relation(row: list[Lexeme]) -> bool:
    return any(x.kind == "relation" and not depth for x, depth in zip(row, _depths(row), strict=True))


def _lines(rows: list[list[Lexeme]]) -> list[list[Lexeme]]:
    """Rows, with each one that merely continues a long line joined to it."""
    lines: list[list[Lexeme]] = []
    for row in rows:
        if lines and _continues(lines[-1], row):
            line, content = lines[-1], _content(row)
            while line[-1].text == "&" or line[-1].kind == "gap":
                line.pop()
            repeats_sign = content[0].text in _OPERATORS and line[-1].text == content[0].text
            line.extend(row[row.index(content[0]) + repeats_sign :])
        else:
            lines.append(row)
    return lines


def _continues(line: list[Lexeme], row: list[Lexeme]) -> bool:
    first, last = _content(row)[0], _content(line)[-1]
    if first.kind in ("relation", "arrow", "words") or (last.text in _PUNCTUATION and not _depths(line)[-1]):
        return False
    if last.text in _OPERATORS or last.kind == "relation" or first.text in _OPERATORS - {"-"}:
        return True
    is_indented = row[0] is not first
    aligned_at_sign = any(
        "&" in (a.text, b.text) and "relation" in (a.kind, b.kind)
        for a, b in zip(line, line[1:], strict=False)
    )
    if _has_relation(row):
        return first.text == "-" and is_indented and aligned_at_sign
    is_open = _depths([*line, Lexeme("", "", 0, 0)])[-1] > 0
    return is_open or first.text == "-" or (is_indented and aligned_at_sign and first.text != r"\dots")


@dataclass
class _Draft:
    link: str
    lexemes: list[Lexeme]
    remark: str = ""


def _add_line(line: list[Lexeme], drafts: list[_Draft]) -> None:
    link = "row" if drafts else ""
    main = next(
        (d for d in reversed(drafts) if d.link in ("", "row", "arrow")), drafts[-1] if drafts else None
    )
    current: _Draft | None = None
    listed: list[Lexeme] = []  # `x, y` while it waits for its `\in`
    segments = _segments(line)
    for index, (separator, segment) in enumerate(segments):
        if separator and (named := _link(separator, link)) != "and" or current is not None:
            link = _link(separator, link) if separator else link
        elif separator and separator.kind == "words":
            link = named
        if separator and separator.kind == "words" and (target := current or main):
            target.remark += " " + separator.text
        if not segment:
            continue
        is_comma = separator is not None and separator.text == "," and not separator.kind
        follows = segments[index + 1][0] if index + 1 < len(segments) else None
        if segment[0].kind == "relation" and (target := current or main) and not listed:
            ends_in_sign = bool(target.lexemes) and target.lexemes[-1].kind == "relation"
            target.lexemes += (
                [segment[0]._replace(kind="sign")] + segment[1:] if not ends_in_sign else segment[1:]
            )
            current = target
        elif current and separator and not listed and _extends(current.lexemes, separator, segment):
            current.lexemes += [separator] * is_comma + segment
        elif (
            not _has_relation(segment)
            and follows is not None
            and (follows.text == "," or follows.text == ";" and any(x.text == "|" for x in listed + segment))
        ):
            listed += [*segment, follows]
            continue
        elif _has_relation(segment) or current is None:
            drafts.append(current := _Draft(link, listed + segment))
        listed, link = [], "and" if link in ("", "row", "arrow") else link
    if listed and current is None:
        drafts.append(_Draft(link, listed[:-1]))


def _link(separator: Lexeme, link: str) -> str:
    if separator.kind == "arrow":
        return "arrow"
    if separator.kind == "words":
        return sp.CONNECTIVES.get(separator.text.split()[0].strip("(),:").lower(), "where")
    return "if" if separator.text == r"\forall" else link


def _extends(before: list[Lexeme], separator: Lexeme, segment: list[Lexeme]) -> bool:
    """Whether a segment belongs to what is before it: the rest of `1, ..., n`, or of a spaced-out term."""
    if separator.kind == "gap" or separator.text == "&":
        is_tag = segment[0].text == "(" and all(
            x.kind in ("digit", "words", "name") or x.text in "().*" for x in segment
        )
        is_remark = (
            is_tag
            or _has_relation(segment)
            or any(x.kind == "relation" for x in segment)
            or len(segment) == 1
        )
        dangles = before[-1].kind in ("relation", "sign") or before[-1].text in _OPERATORS
        return dangles or segment[0].text in _OPERATORS - {"-"} or not is_remark or not _has_relation(before)
    is_range = segment[0].kind == "digit" or r"\dots" in (segment[0].text, before[-1].text)
    return separator.text == "," and not _has_relation(segment) and is_range


def _segments(line: list[Lexeme]) -> list[tuple[Lexeme | None, list[Lexeme]]]:
    """The line cut at punctuation, wide gaps, words and arrows, each part with the separator before it."""
    segments: list[tuple[Lexeme | None, list[Lexeme]]] = [(None, [])]
    environments = 0
    for index, (lexeme, depth) in enumerate(zip(line, _depths(line), strict=True)):
        environments += (lexeme.kind == "begin") - (lexeme.kind == "end")
        before, after = line[max(index - 1, 0)], line[min(index + 1, len(line) - 1)]
        current = segments[-1][1]
        if lexeme.text == "&" and not environments:
            is_column = (
                not depth
                and "relation" not in (before.kind, after.kind)
                and _has_relation(current)
                and _OPERATORS.isdisjoint((before.text, after.text))
            )
            if is_column:
                segments.append((lexeme, []))
        elif not depth and _separates(lexeme, before, after):
            if current or lexeme.kind != "gap":
                segments.append((lexeme, []))
        else:
            current.append(lexeme)
    return segments


def _separates(lexeme: Lexeme, before: Lexeme, after: Lexeme) -> bool:
    if before.text in ("_", "^"):
        return False
    if lexeme.kind == "words":
        return before.kind != "relation" and before.text not in _OPERATORS
    if lexeme.text == ".":
        return after.kind != "digit"
    return lexeme.kind in ("gap", "arrow") or (
        not lexeme.kind and lexeme.text in (*_PUNCTUATION, r"\forall", r"\land")
    )


def _finished(formula: Formula, draft: _Draft) -> Chain:
    """A relation that starts a row was marked "sign": it counts even after an unclosed bracket."""
    chain = Chain(formula, draft.link, remark=draft.remark)
    rows: list[list[Lexeme]] = [[]]
    for lexeme in draft.lexemes:
        if lexeme.kind == "sign":
            rows.append([lexeme._replace(kind="relation")])
        else:
            rows[-1].append(lexeme)
    side: list[Lexeme] = []
    for row in rows:
        for lexeme, depth in zip(row, _depths(row), strict=True):
            if lexeme.kind == "relation" and not depth:
                chain.terms.append(_term(formula, side))
                chain.relations.append(lexeme)
                side = []
            else:
                side.append(lexeme)
    chain.terms.append(_term(formula, side))
    return chain


def _term(formula: Formula, side: list[Lexeme]) -> Term:
    if not side:
        return Term(formula, BLANK, 0, 0)
    start, end = min(x.start for x in side), max(x.end for x in side)
    try:
        return Term(formula, parse(side), start, end)
    except Unreadable as error:
        return Term(formula, BLANK, start, end, str(error))
