"""Gives a syntax tree its meaning, as a raw expression, under one way of reading what is ambiguous."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from stepcheck.expr import build
from stepcheck.expr.build import HALF, INFINITY, MINUS_ONE, PI, UNREAD, ZERO, E, neg, num, sym
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret import binders, chance, derivatives
from stepcheck.interpret.ellipses import DOTS, run_in
from stepcheck.interpret.factors import Factors
from stepcheck.interpret.lexicon import Lexicon, is_prime, is_transpose_mark
from stepcheck.interpret.names import is_symbol, subscript_items
from stepcheck.interpret.raw import CONSTANT, ONES, plus, raw, reciprocal, times
from stepcheck.interpret.symbols import Symbol, read_symbol
from stepcheck.syntax.nodes import BLANK, Node, Unreadable, tex

# The other ways to read a formula, and how a result says that it took one.
READINGS = {
    "wide signed sum": "the sum is read as covering the terms after it",
    "wide sum": "the sum covers the terms after it",
    "narrow product": "the product does not cover the factors after the last one with its index",
    "narrow sum": "a sum or limit is read as covering its first term only",
    "wide product": "the product is read as covering the factors after it",
    "wide mean": "a mean is read as covering the factors after its bracket",
    "narrow operand": "an operator without brackets is read as acting on its first factor only",
    "other slash": "a slash is read with the other possible denominator",
    "other calls": "a bracket after a letter is read the other way: as a product or as an argument",
    "other powers": "a power after the bracket of a mean or logarithm is read on the other side of it",
    "other primes": "a prime is read the other way: as a transpose or as part of a name",
    "other superscripts": "a superscript is read the other way: as an index or as a power",
    "other parameters": "a distribution's parameters are read by the other usual convention",
    "one font": "bold and plain letters are read as the same symbol",
    "bits": "logarithms are read to base 2",
    "row gradient": "gradients are read in numerator layout",
    "column jacobian": "Jacobians are read in denominator layout",
    "others fixed": "the derivative holds fixed a symbol that is defined by its variable",
    "dot products": "two vectors side by side are read as their dot product",
}
# Each of these would also excuse a classic slip, so a step that needs one is left open.
DOUBTFUL_READINGS = frozenset(("wide sum", "narrow product", "others fixed"))
_COMPARISONS = {
    "=": ("=", 1),
    "!=": ("!=", 1),
    "<": ("<", 1),
    "<=": ("<=", 1),
    ">": ("<", -1),
    ">=": ("<=", -1),
}
_CONSTANT_WORDS = ("const", "constant", "Const", "cst", "常数")
_ELSE_WORDS = ("otherwise", "else", "其他", "其它", "否则")


class Meaning:
    def __init__(self, lexicon: Lexicon, reading: str = "") -> None:
        self.lexicon = lexicon
        self.reading = reading
        self.asked: set[str] = set()  # the readings that would have made a difference
        self.bracketed: set[Node] = set()
        self.symbols: dict[Node, Symbol] = {}
        self._known: dict[Node, Expr] = {}

    def reads(self, reading: str) -> bool:
        self.asked.add(reading)
        return self.reading == reading

    def of(self, node: Node) -> Expr:
        """Notation that we do not know becomes an unknown function of its symbols."""
        expr = self._known.get(node)
        if expr is None:
            try:
                expr = _MEANINGS.get(node.kind, _unknown)(self, node)
            except Unreadable:
                expr = self.unread(node)
            self._known[node] = expr
        return expr

    def known(self, node: Node) -> Expr | None:
        """Its meaning, if it was read on its own and not as part of a run of factors."""
        return self._known.get(node)

    def unread(self, node: Node) -> Expr:
        inner = {part.kids[0] for part in node.walk() if part.kind in ("script", "accent")}
        found = (read_symbol(self, part) for part in node.walk() if is_symbol(part) and part not in inner)
        symbols = [sym(symbol.name, indices=symbol.indices) for symbol in found]
        return build.call(UNREAD + tex(node), list(dict.fromkeys(symbols)))

    def symbol(self, node: Node) -> Expr:
        """A symbol that is nothing more: not raised to a power, and not a constant."""
        if not is_symbol(node) or (symbol := read_symbol(self, node)).powers:
            raise Unreadable("a variable was expected")
        return sym(symbol.name, indices=symbol.indices)

    def raised(self, base: Expr, power: Node) -> Expr:
        if power is BLANK:
            return base
        if is_transpose_mark(power) or is_prime(power):
            may_be_power = power.text == "T" and power.font != "upright" and "T" in self.lexicon.alone
            return raw("transpose", base, data="T" if may_be_power else None)
        if power.kind == "add" and len(power.kids) == 1 and is_transpose_mark(power.kids[0].kids[0]):
            return reciprocal(self.raised(base, power.kids[0].kids[0]))
        if power.is_("accent", r"\underline"):
            raise Unreadable("a falling power")
        if power.factors[0].is_("sign", r"\circ", r"\odot") and len(power.factors) == 2:
            return raw("fn", base, self.of(power.factors[1]), data="power")
        return raw("fn", self.of(power), data="exp") if base is E else raw("pow", base, self.of(power))

    def condition(self, node: Node) -> Expr:
        """1 where the relation holds, else 0."""
        relations = node.text.split()
        if node.kind != "relation" or not set(relations) <= _COMPARISONS.keys():
            raise Unreadable("a condition was expected")
        sides = [self.of(kid) for kid in node.kids]
        tests = [
            (_COMPARISONS[r], pair)
            for r, pair in zip(relations, zip(sides, sides[1:], strict=False), strict=True)
        ]
        return times([raw("compare", *pair[::order], data=name) for (name, order), pair in tests])

    def indicator(self, node: Node) -> Expr:
        """Two random values are never equal, so whether those of unknown functions are is left unknown."""
        test = self.condition(node)
        if test.op != "compare" or test.data not in ("=", "!=") or test.free <= self.lexicon.indices:
            return test
        equal = build.call(UNREAD + r"\mathbb{I}[\cdot = \cdot]", sorted(test.args, key=repr))
        return equal if test.data == "=" else plus([ONE, neg(equal)])

    def listed(self, items: tuple[Node, ...]) -> list[Expr]:
        """Items in a list, with `x_1, ..., x_n` as one `family`."""
        values = [self.of(item) for item in items]
        while DOTS in values:
            run = run_in(values)
            if run.first is not ONE:
                raise Unreadable("a list with dots does not start at 1")
            values = [*run.before, raw("family", raw("stack", run.counter, run.term, run.last)), *run.after]
        return values


def _unknown(meaning: Meaning, node: Node) -> Expr:
    raise Unreadable(node.kind)


def _number(meaning: Meaning, node: Node) -> Expr:
    return (
        ONES
        if (node.text, node.font) == ("1", "bold")
        else num(int(node.text) if node.text.isdecimal() else Fraction(node.text))
    )


def _sign(meaning: Meaning, node: Node) -> Expr:
    return {r"\infty": INFINITY, r"\dots": DOTS}.get(node.text) or _unknown(meaning, node)


def _symbol(meaning: Meaning, node: Node) -> Expr:
    if node.text in _CONSTANT_WORDS:
        return CONSTANT
    if not is_symbol(node):
        return _scripted(meaning, node) if node.kind == "script" else _unknown(meaning, node)
    base, subscript = node.base, node.subscript
    if base.text in ("I", r"\mathbb{I}") and any(part.kind == "relation" for part in subscript.walk()):
        return _scripted(meaning, node)
    if base.text in ("I", r"\mathbb{I}") and subscript is not BLANK and "I_" not in meaning.lexicon.applied:
        size = subscript.factors[0] if any(f.is_("sign", r"\times") for f in subscript.factors) else subscript
        return meaning.raised(sym("I_{#}", indices=[meaning.of(size)]), node.superscript)
    if subscript.kind == "list" and ":" in subscript.text and BLANK in subscript.kids:
        return _scripted(meaning, node)
    symbol = read_symbol(meaning, node)
    value = _constant(meaning, symbol) or sym(symbol.name, indices=symbol.indices)
    for power in symbol.powers:
        value = meaning.raised(value, power)
    return value


def _constant(meaning: Meaning, symbol: Symbol) -> Expr | None:
    lexicon = meaning.lexicon
    if symbol.name == r"\pi" and r"\pi" not in lexicon.heads:
        return PI
    if symbol.name == "e" and not any(is_transpose_mark(p) or is_prime(p) for p in symbol.powers):
        is_exponential = bool(symbol.powers) and not symbol.powers[0].is_("num", "2")
        return E if is_exponential or not ("e" in lexicon.heads or "e_" in lexicon.alone) else None
    if symbol.name == r"\delta_{##}":
        return raw("compare", *symbol.indices, data="=")
    return None


def _scripted(meaning: Meaning, node: Node) -> Expr:
    base, subscript, superscript = node.kids
    if subscript is BLANK:
        if base.kind == "group" and is_prime(superscript) and not meaning.lexicon.prime_transposes:
            return derivatives.derivative(meaning, meaning.of(base), BLANK)
        value = meaning.of(base)
        if value.op == "tuple" and is_transpose_mark(superscript):
            return raw("transpose", value, data="list")
        return meaning.raised(value, superscript)
    if base.is_("group", "[") and superscript is not BLANK and meaning.lexicon.integrated:
        return binders.evaluated(meaning, meaning.of(base), subscript, superscript)
    return meaning.raised(_subscripted(meaning, base, subscript), superscript)


def _subscripted(meaning: Meaning, base: Node, subscript: Node) -> Expr:
    if base.is_("group", r"\|", "|") and (
        kind := {"2": "2", "F": "F", "1": "1", r"\infty": "inf"}.get(subscript.text)
    ):
        return raw(
            "norm", meaning.of(base.kids[0]), data="spectral or 2" if kind == "2" else kind.replace("F", "2")
        )
    if base.is_("group", r"\langle") and base.kids[0].kind != "list":
        return chance.expectation(meaning, subscript, base.kids[0])
    test = subscript.kids[0] if subscript.kind == "group" else subscript
    if base.text in ("1", "I", r"\mathbb{I}") and test.kind == "relation":
        return meaning.indicator(test)
    if base.is_("num", "0"):
        return ZERO
    sizes = [meaning.of(f) for f in subscript.factors if not f.is_("sign", r"\times")]
    if base.is_("num", "1") and subscript.kind in ("letter", "seq", "script") and len(sizes) <= 2:
        return raw("filled", *sizes, data=1)
    value = meaning.of(base)
    if len(sizes) < len(subscript.factors):
        return value
    if subscript.kind == "list" and ":" in subscript.text:
        index = meaning.of(next((kid for kid in subscript.kids if kid is not BLANK), BLANK))
        is_row = subscript.kids[0] is not BLANK
        return (
            raw("row", value, index)
            if is_row
            else raw("transpose", raw("row", raw("transpose", value), index))
        )
    indices = [meaning.of(item) for item in subscript_items(subscript)]
    counts = all(index.op == "num" or index.free <= meaning.lexicon.indices for index in indices)
    if not (base.is_("group", "(", "[", "") or base.kind == "script") or not counts or len(indices) > 2:
        raise Unreadable("subscript")
    return raw("entry", value, *indices)


def _group(meaning: Meaning, node: Node) -> Expr:
    inside = node.kids[0]
    if node.text == r"\langle":
        if len(inside.items) == 2:
            return raw("inner", *map(meaning.of, inside.items))
        return chance.expectation(meaning, BLANK, inside)
    if inside.kind == "list" and node.text in ("(", "[") and set(inside.text.split()) in ({","}, {";"}):
        return raw("tuple", *meaning.listed(inside.items), data=inside.text[0])
    if inside.kind == "relation" and node.text == "[":
        return meaning.indicator(inside)
    if inside.kind in ("list", "relation", "blank"):
        raise Unreadable("set")
    meaning.bracketed.add(inside)
    value = meaning.of(inside)
    if node.text in (r"\lfloor", r"\lceil"):
        return raw("fn", value, data=node.text[2:])
    return (
        raw("bars", value)
        if node.text == "|"
        else raw("norm", value, data="2")
        if node.text == r"\|"
        else value
    )


def _add(meaning: Meaning, node: Node) -> Expr:
    terms = []
    for signed in binders.with_scopes(meaning, node):
        if signed.text not in ("", "+", "-"):
            raise Unreadable("plus or minus")
        value = meaning.of(signed.kids[0])
        terms.append(neg(value) if signed.text == "-" and value is not DOTS else value)
    while DOTS in terms:
        run = run_in(terms)
        terms = [*run.before, raw("sum", run.counter, run.term, run.first, run.last), *run.after]
    return plus(terms)


def _fraction(meaning: Meaning, node: Node) -> Expr:
    if (derivative := derivatives.leibniz(node)) is not None:
        return derivatives.differentiated(
            meaning, meaning.of(derivatives.in_full(meaning, derivative)), derivative
        )
    top, bottom = map(meaning.of, node.kids)
    return raw("mul", top, raw("pow", bottom, MINUS_ONE, data="fraction"))


def _root(meaning: Meaning, node: Node) -> Expr:
    inside, degree = node.kids
    return raw("pow", meaning.of(inside), HALF if degree is BLANK else reciprocal(meaning.of(degree)))


def _binomial(meaning: Meaning, node: Node) -> Expr:
    if node.kids[1].kind == "list" or (node.kids[1].kind == "group" and node.kids[1].kids[0].kind == "list"):
        raise Unreadable("multinomial coefficient")
    return raw("fn", *map(meaning.of, node.kids), data="binom")


def _matrix(meaning: Meaning, node: Node) -> Expr:
    rows = []
    for row in node.kids:
        cells = [ZERO if cell is BLANK else meaning.of(cell) for cell in row.kids]
        if DOTS in cells and set(cells) <= {DOTS, ZERO} and len(set(cells)) <= 2 and cells[0] is DOTS:
            rows.append(DOTS)
        elif DOTS in cells:
            rows.append(raw("tuple", *meaning.listed(row.kids), data="&"))
        else:
            rows.append(raw("block", *cells, data=len(cells)) if len(cells) > 1 else cells[0])
    if DOTS in rows:
        run = run_in(rows)
        if run.first is not ONE:
            raise Unreadable("rows with dots do not start at 1")
        rows = [*run.before, raw("stack", run.counter, run.term, run.last), *run.after]
    if len(rows) > 1 and all(row.op == "block" and row.data == rows[0].data for row in rows):
        return raw("block", *(cell for row in rows for cell in row.args), data=rows[0].data)
    return raw("block", *rows, data=1) if len(rows) > 1 else rows[0]


def _cases(meaning: Meaning, node: Node) -> Expr:
    parts = []
    for row in node.kids:
        cells = [cell for cell in row.kids if cell is not BLANK]
        if len(cells) != 2:
            raise Unreadable("a case needs a value and a condition")
        is_else = any(word in part.text for part in cells[1].walk() for word in _ELSE_WORDS)
        parts += [ONE if is_else else meaning.condition(_without_words(cells[1])), meaning.of(cells[0])]
    return raw("cases", *parts)


def _without_words(condition: Node) -> Node:
    """`x > 0` for `if x > 0.`"""
    if condition.kind != "relation":
        return condition
    sides = [[f for f in kid.factors if f.kind != "words" and f.text != "."] for kid in condition.kids]
    return condition.with_kids(*(s[0] if len(s) == 1 else Node("seq", "", tuple(s)) for s in sides))


_MEANINGS: dict[str, Callable[[Meaning, Node], Expr]] = {
    **dict.fromkeys(("letter", "name", "words", "accent", "script"), _symbol),
    "num": _number,
    "sign": _sign,
    "group": _group,
    "add": _add,
    "seq": lambda meaning, node: times(Factors(meaning, node.kids).rest()),
    "frac": _fraction,
    "sqrt": _root,
    "binom": _binomial,
    "factorial": lambda meaning, node: raw("fn", raw("add", meaning.of(node.kids[0]), ONE), data="gamma"),
    "matrix": _matrix,
    "cases": _cases,
    "brace": lambda meaning, node: meaning.of(node.kids[0]),
}
