"""One note's habits of notation, learnt from all of its formulas before any is given a meaning."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from stepcheck.interpret.names import head_name, is_symbol, subscript_items
from stepcheck.interpret.vocabulary import TOPICS
from stepcheck.syntax.layout import Chain
from stepcheck.syntax.nodes import BLANK, Node, tex

_USUAL_INDICES = frozenset("ijk")
_POSSIBLE_INDICES = frozenset("ijklmnrstcdh") | {r"\ell"}
_USUAL_FUNCTIONS = frozenset(
    [
        r"f",
        r"g",
        r"h",
        r"F",
        r"G",
        r"\phi",
        r"\varphi",
        r"\psi",
        r"\Gamma",
        r"\Phi",
        r"\ell",
        r"\mathcal{L}",
        r"O",
        r"o",
        r"\mathcal{O}",
    ]
)


def is_transpose_mark(node: Node) -> bool:
    return (
        node.is_("letter", "T")
        or node.is_("sign", r"\top")
        or (node.is_("letter", "t") and node.font == "upright")
    )


def is_prime(node: Node) -> bool:
    return node.is_("sign", r"\prime")


def is_bracket(node: Node, *brackets: str) -> bool:
    return node.base.is_("group", *brackets)


def function_key(node: Node) -> str:
    return head_name(node) + ("_" if node.subscript is not BLANK else "")


class Lexicon:
    def __init__(self, chains: Iterable[Chain], prose: str) -> None:
        self.topics = {topic for topic, pattern in TOPICS.items() if re.search(pattern, prose, re.IGNORECASE)}
        self.applied: set[str] = set()  # seen as f(x) or f(x, y)
        self.alone: set[str] = set()  # seen without a bracket after it
        self.operators: set[str] = set()  # seen before a bracket
        self.heads: set[str] = set()  # seen alone on the left of an equals sign
        self.indices: set[str] = set()
        self.index_places: dict[tuple[str, int], set[int]] = defaultdict(set)
        self.upper_limits: dict[str, Node] = {}
        self.variables: Counter[str] = Counter()  # what functions take, and what is differentiated by
        self.integrated: set[str] = set()
        self.brackets: dict[str, Node] = {}  # the first bracket seen after each letter
        self._subscripted: list[Node] = []
        self._bound: set[str] = set(_USUAL_INDICES)
        self._marks: Counter[str] = Counter()
        for chain in chains:
            self._learn_chain(chain)
        self._settle_indices()
        self.prime_transposes = bool(self._marks["prime"]) and not self._marks["T"]

    def is_call(self, head: Node, bracket: Node) -> bool | None:
        """Whether `head(...)` applies a function. None if it may as well be a product."""
        inside, key = bracket.base.kids[0], function_key(head)
        if _is_argument_list(inside) and not (
            bracket.superscript is not BLANK and inside.superscript is not BLANK
        ):
            return True
        if key in self.applied or head_name(head) in _USUAL_FUNCTIONS:
            return None if key in self.alone else True
        return False if key in self.alone else None if head.base.kind != "name" else True

    def prefers_call(self, head: Node) -> bool:
        key = function_key(head)
        return key not in self.alone or (key in self.applied and head_name(head) in _USUAL_FUNCTIONS)

    def is_differential(self, letter: Node, following: Node) -> bool:
        """An italic d is one only in a note that speaks of differentials and has no other d."""
        return (
            letter.is_("letter", "d")
            and following is not BLANK
            and (letter.font == "upright" or ("differential" in self.topics and "d" not in self.alone))
        )

    def _learn_chain(self, chain: Chain) -> None:
        first = chain.terms[0].node
        if chain.relations and chain.relations[0].text in ("=", ":=", "in") and is_symbol(first):
            if first.kind != "script":
                self.heads.add(head_name(first))
            self._learn_range(first, chain.terms[1].node)
        for term in chain.terms:
            self._learn(term.node, BLANK, chain.formula.display or bool(chain.relations))

    def _learn_range(self, letter: Node, values: Node) -> None:
        values = values.kids[0] if values.is_("group", r"\{") else values
        if letter.kind == "letter" and any(item.is_("sign", r"\dots") for item in values.items[:-1]):
            self._bound.add(letter.text)
            self.upper_limits.setdefault(letter.text, values.items[-1])

    def _learn(self, node: Node, following: Node, in_use: bool) -> None:
        if is_symbol(node):
            self._learn_symbol(node, following, in_use)
            if node.kind == "script" and not is_transpose_mark(node.superscript):
                self._learn(node.superscript, BLANK, in_use)
        elif node.base.is_("sign", r"\sum", r"\prod"):
            self._learn_limits(node)
        else:
            self._learn_ellipsis(node)
            for index, kid in enumerate(node.kids[: 1 if is_transpose_mark(node.superscript) else None]):
                before = node.kids[index - 1] if node.kind == "seq" and index else BLANK
                after = node.kids[index + 1] if node.kind == "seq" and index + 1 < len(node.kids) else BLANK
                is_differential = before.base.text in (r"\partial", r"\nabla", "d") and is_symbol(kid)
                if is_differential and before.text == "d":
                    self.integrated.add(head_name(kid))
                self._learn(
                    kid,
                    after,
                    in_use and not is_differential and not (kid.text == "d" and after is not BLANK),
                )
        if is_transpose_mark(node.superscript):
            self._marks["T"] += 1
        elif is_prime(node.superscript) and following is not BLANK and following.kind != "sign":
            self._marks["prime"] += not (
                is_bracket(following, "(") and _is_argument_list(following.base.kids[0])
            )

    def _learn_symbol(self, node: Node, following: Node, in_use: bool) -> None:
        key = function_key(node)
        if node.subscript is not BLANK:
            self._subscripted.append(node)
        is_powered = node.superscript is not BLANK and not is_prime(node.superscript)
        if is_bracket(following, "[", "("):
            self.operators.add(head_name(node))
        inside = following.base.kids[0] if is_bracket(following, "(") else BLANK
        if _is_argument_list(inside) and BLANK in (following.superscript, inside.superscript):
            self.applied.add(key)
            self.brackets.setdefault(key, following.base)
            self.variables.update(head_name(item) for item in inside.items if is_symbol(item))
        elif (is_powered or not is_bracket(following, "(", "[")) and in_use:
            self.alone.add(key)

    def _learn_limits(self, operator: Node) -> None:
        for item in operator.subscript.items:
            index = item.kids[0] if item.kind == "relation" else item
            if index.kind == "letter" and (item.text == "=" or index.text in _POSSIBLE_INDICES):
                self._bound.add(index.text)
                if operator.superscript is not BLANK:
                    self.upper_limits.setdefault(index.text, operator.superscript)
        self._learn(operator.superscript, BLANK, True)

    def _learn_ellipsis(self, node: Node) -> None:
        """In `x_1, ..., x_n` the subscript counts, whatever its letter."""
        parts = [cell for row in node.kids for cell in row.kids] if node.kind == "matrix" else node.kids
        for before, part in zip(parts, parts[1:], strict=False):
            if (before.kids[0] if before.kind == "signed" else before).is_("sign", r"\dots"):
                for symbol in filter(is_symbol, part.walk()):
                    items = subscript_items(symbol.subscript)
                    places = {place for place, item in enumerate(items) if item.kind in ("letter", "add")}
                    self.index_places[head_name(symbol), len(items)] |= places

    def _settle_indices(self) -> None:
        for node in self._subscripted:
            items = subscript_items(node.subscript)
            for place, item in enumerate(items):
                letters = {
                    part.text for part in item.walk() if part.kind == "letter" and part.font != "upright"
                }
                counting = letters if item.kind == "add" else letters & self._bound
                if counting and item.kind in ("letter", "add", "script"):
                    self.indices |= counting & (self._bound | _POSSIBLE_INDICES)
                    self.index_places[head_name(node), len(items)].add(place)
        self.indices |= self._bound & _POSSIBLE_INDICES


def _is_argument_list(inside: Node) -> bool:
    """Nobody brackets a lone symbol or a list in order to multiply by it."""
    is_lone = is_symbol(inside) and not (
        tex(inside.superscript).isdigit() or is_transpose_mark(inside.superscript)
    )
    return is_lone or inside.kind in ("list", "relation", "num") or inside.is_("sign", r"\cdot")
