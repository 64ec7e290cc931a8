"""Reads declarations out of a sentence: "let $A$ and $B$ be symmetric $n \\times n$ matrices"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from stepcheck.expr.build import TWO, ZERO, sym
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret import vocabulary as words
from stepcheck.interpret.binders import UNSTATED_LIMIT
from stepcheck.interpret.declarations import (
    Declaration,
    Equation,
    Independence,
    Remark,
    Varying,
    size_of,
    subjects,
)
from stepcheck.interpret.meaning import Meaning
from stepcheck.interpret.raw import is_plain, raw
from stepcheck.syntax.layout import Chain
from stepcheck.syntax.nodes import BLANK

_SIZE_MARK = "\0"
_ATTRIBUTES = [(re.compile(pattern), frozenset(meaning.split())) for pattern, meaning in words.ATTRIBUTES]


@dataclass
class _Mention:
    """Symbols that are spoken of together, with the words before them. Each size in those is a _SIZE_MARK."""

    before: str
    sizes: list[tuple[Expr, Expr | None]]
    symbols: list[Expr] = field(default_factory=list)
    value: Expr | None = None
    is_bare: bool = True  # it has no relation


def remarks(meaning: Meaning, sentence: Sequence[str | Chain]) -> Iterator[Remark]:
    mentions = _mentions(meaning, sentence)
    subject: list[Expr] = []
    given: list[Expr] = []
    for mention, following in zip(mentions, mentions[1:], strict=False):
        moment = next(
            (name for name, pattern in words.MOMENTS.items() if re.search(pattern, mention.before)), ""
        )
        is_moment = bool(moment and subject) and any(
            re.search(words.HAS_MOMENT, m.before) for m in mentions[1 : mentions.index(mention) + 1]
        )
        if is_moment and mention.value is not None:
            yield from _moments(subject, moment, mention.value, mention.before)
        yield from _relations(meaning, subject, mention, following)
        if re.search(words.GIVEN, mention.before):
            given = mention.symbols
        description, sizes = _description(mention, following, is_last=following is mentions[-1])
        attributes = attributes_in(description)
        if _has_unknown_words(_predicate(following, following is mentions[-1])):
            attributes |= {"described"}
        if re.search(words.ZERO_MEAN, description):
            yield from _moments(mention.symbols, "mean", ZERO, description)
        for symbol in mention.symbols:
            yield Declaration(symbol, attributes, _size(sizes, attributes))
        if re.match(r"\s*of\b", mention.before):
            # In "the estimate $T$ of $t$ is random", the verb belongs to the first symbol.
            yield from (
                Declaration(symbol, attributes_in(_predicate(following, following is mentions[-1])))
                for symbol in subject
            )
        if "conditionally" in attributes or ("independent" in attributes and len(mention.symbols) > 1):
            later = following.symbols if re.search(words.GIVEN, following.before) else []
            yield Independence(tuple((symbol,) for symbol in mention.symbols), tuple(later or given))
        if mention.symbols and not is_moment:
            subject = mention.symbols


def attributes_in(text: str) -> frozenset[str]:
    found = _understood(text)[0]
    found |= {"scalar"} if "real" in found and not found & {"matrix", "column", "row", "square"} else set()
    return found - {"square", "symmetric", "full_column_rank"} if "function" in found else found


def _has_unknown_words(text: str) -> bool:
    rest = re.sub(words.HARMLESS, " ", _understood(text)[1]).strip() if text else ""
    return len(rest) > 1 and (
        re.search(words.NAMING, text) is None or re.search(words.QUALIFYING, rest) is not None
    )


@lru_cache(maxsize=4096)
def _understood(text: str) -> tuple[frozenset[str], str]:
    """The attributes in a phrase, and the rest of it."""
    found: frozenset[str] = frozenset()
    for pattern, meaning in _ATTRIBUTES if text.strip() else ():
        text, count = pattern.subn(" ", text)
        found |= meaning if count else frozenset()
    return found, text


def _mentions(meaning: Meaning, sentence: Sequence[str | Chain]) -> list[_Mention]:
    """The last one has no symbols: it holds the words that end the sentence."""
    mentions = [_Mention("", [])]
    for at, item in enumerate(sentence):
        current = mentions[-1]
        if isinstance(item, str):
            current.before += item.lower()
            continue
        after = next((text for text in sentence[at + 1 : at + 2] if isinstance(text, str)), "")
        if (size := _size_in(meaning, item, current.before, after)) is not None:
            current.before += _SIZE_MARK
            current.sizes.append(size)
            continue
        named = (subjects(meaning, term.node) for term in item.terms[:2])
        symbols = next(named) or (
            next(named, []) if item.relations and item.relations[0].text[0] == "<" else []
        )
        if (
            len(mentions) > 1
            and symbols
            and mentions[-2].symbols
            and _joins(current.before, mentions[-2], item)
        ):
            mentions[-2].symbols += symbols
            current.before = ""
            continue
        current.is_bare = not item.relations
        current.symbols = symbols if not item.formula.display else []
        current.value = meaning.of(item.terms[0].node) if item.terms[0].node is not BLANK else None
        mentions.append(_Mention("", []))
    return mentions


def _joins(between: str, earlier: _Mention, chain: Chain) -> bool:
    """`$A$, $B$ and $C$` is one mention; `$x > 0$ and $A$` or `the matrix $A$ and $x$` are two."""
    is_described = bool(
        attributes_in(_own_words(earlier.before)) & {"matrix", "column", "square"}
    ) and not re.search(r"(matrices|vectors)\W*$", earlier.before)
    is_list = re.fullmatch(words.LIST_JOINER, between) and not chain.formula.display and not is_described
    return (
        bool(is_list)
        and not chain.relations
        and earlier.is_bare
        and not attributes_in(between) - {"positive"}
    )


def _size_in(meaning: Meaning, chain: Chain, before: str, after: str) -> tuple[Expr, Expr | None] | None:
    node = chain.terms[0].node
    if chain.relations or node is BLANK:
        return None
    if (
        node.base.text == r"\mathbb{R}"
        and re.search(r"\bin\s*$", before)
        and node.superscript.kind not in ("blank", "sign")
    ):
        return size_of(meaning, node.superscript) or (meaning.of(node.superscript), ONE)
    if re.search(words.SIZE_BEFORE, before) or re.match(words.SIZE_AFTER, after):
        return size_of(meaning, node) or (meaning.of(node), None)
    return size_of(meaning, node)


def _own_words(before: str) -> str:
    """The phrase that ends at a symbol."""
    return re.split(words.PHRASE_BREAK, before)[-1]


def _description(
    mention: _Mention, following: _Mention, is_last: bool
) -> tuple[str, list[tuple[Expr, Expr | None]]]:
    """The words about a mention, before it and after it, and the sizes among them."""
    before = _own_words(mention.before)
    if mention.before == before and re.match(words.COPULA, before) and re.match(r"\s*(is|are|be)\b", before):
        before = ""
    after = "" if re.match(r"\s*of\b", mention.before) else _predicate(following, is_last)
    sizes = (
        mention.sizes[len(mention.sizes) - before.count(_SIZE_MARK) :]
        + following.sizes[: after.count(_SIZE_MARK)]
    )
    return f"{before} {after}", sizes


def _predicate(following: _Mention, is_last: bool) -> str:
    """What a verb right after a mention says of it."""
    after = following.before
    if re.match(r"\s*" + words.CHINESE, after):
        after = re.split("[，；：,;:]", after)[0]
        return after if re.search(words.CHINESE_PREDICATE, after) else ""
    if not re.match(words.COPULA, after):
        return ""
    after = after if is_last else after[: len(after) - len(_own_words(after))]
    after = re.split(
        r"[;:]|,? (and |so |then |but )(?=the |an? |we |its? |let )|, (then|so|we|the|where)\b", after
    )[0]
    return re.sub(r" (of|for|on|between|with finite) (?!full|length|size|dimension).*", "", after)


def _size(sizes: list[tuple[Expr, Expr | None]], attributes: frozenset[str]) -> tuple[Expr, Expr] | None:
    if not sizes:
        return None
    rows, columns = sizes[0]
    if columns is not None:
        return rows, columns
    if attributes & {"square", "matrix"}:
        return rows, rows
    return (ONE, rows) if "row" in attributes else (rows, ONE) if "column" in attributes else None


def _moments(symbols: list[Expr], moment: str, value: Expr, text: str) -> Iterator[Remark]:
    attributes = frozenset({"random", *(["normal"] if re.search(words.NORMAL_LAW, text) else [])})
    for symbol in symbols:
        if moment == "mean":
            yield Declaration(symbol, attributes, mean=value)
        else:
            yield Declaration(
                symbol, attributes, variance=raw("pow", value, TWO) if moment == "deviation" else value
            )


def _relations(
    meaning: Meaning, subject: list[Expr], mention: _Mention, following: _Mention
) -> Iterator[Remark]:
    """What the words before a formula make of it: a row of the subject, one of its values, or a variable."""
    value = mention.value
    if re.search(words.FUNCTION_OF, mention.before) and mention.symbols:
        yield Varying(tuple(mention.symbols))
    if re.search(words.INDEPENDENT_OF, mention.before) and subject and mention.symbols:
        yield Independence((tuple(subject), tuple(mention.symbols)))
        yield from (Declaration(symbol, frozenset({"random"})) for symbol in (*subject, *mention.symbols))
    if value is None or len(subject) != 1:
        return
    other = following.value
    if (
        re.search(words.EITHER, mention.before)
        and other
        and value.op == other.op == "num"
        and following.before.strip() in ("or", "或")
    ):
        yield Declaration(subject[0], values=(value.data, other.data))
    member = value.args[0] if value.op == "transpose" else value
    is_rows, is_columns = (re.search(pattern, mention.before) for pattern in (words.ROWS, words.COLUMNS))
    if (
        (is_rows or is_columns)
        and member.op == "sym"
        and len(member.args) == 1
        and is_plain(index := member.args[0])
    ):
        last = meaning.lexicon.upper_limits.get(index.data)
        count = meaning.of(last) if last else sym(UNSTATED_LIMIT + index.data)
        rows = raw("stack", index, raw("transpose", member), count)
        yield Equation(subject[0], rows if is_rows else raw("transpose", rows))
