"""The notation of probability: p(x | y), expectations, variances, divergences and named densities."""

from __future__ import annotations

from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from stepcheck.expr.build import HALF, call, neg, num, sym
from stepcheck.expr.rewrite import substitute, transform
from stepcheck.expr.tree import Expr
from stepcheck.interpret.binders import over
from stepcheck.interpret.distributions import DISTRIBUTIONS, NORMAL, Distribution
from stepcheck.interpret.lexicon import Lexicon, function_key, is_bracket
from stepcheck.interpret.names import (
    head_name,
    is_capital,
    is_symbol,
    letter_of,
    subscript_items,
    without_bold,
)
from stepcheck.interpret.raw import is_plain, plus, raw, reciprocal, symbols_in, times
from stepcheck.interpret.symbols import read_symbol
from stepcheck.read import tokenize
from stepcheck.syntax.lexemes import lexemes
from stepcheck.syntax.nodes import BLANK, Node, Unreadable, joined, tex
from stepcheck.syntax.parser import parse

if TYPE_CHECKING:
    from stepcheck.interpret.meaning import Meaning

JOINT = "p"  # p, P, Pr and f_X all speak of one joint distribution
_ALWAYS_PROBABILITY = ("Pr", r"\mathbb{P}")
_EXPECTATIONS = ("E", r"\mathbb{E}")
_VARIANCES = ("Var", "Cov", "Corr", r"\mathbb{V}", r"\mathbb{D}", r"\mathbb{VAR}")
_DIVERGENCES = (r"\mathrm{KL}", r"D_{\mathrm{KL}}", r"\mathbb{KL}", "D", r"\mathcal{KL}")


def is_moment(meaning: Meaning, node: Node, following: Node) -> bool:
    base = node.base
    if base.text in _VARIANCES or base.text == r"\mathbb{E}" or (base.text, base.font) == ("E", "upright"):
        return base.kind != "words"
    if not base.is_("letter", "E"):
        return False
    is_free = "E" not in meaning.lexicon.heads and "probability" in meaning.lexicon.topics
    is_habit = "E" in meaning.lexicon.operators and is_symbol(following) and node.superscript is BLANK
    return is_bracket(following, "[") or (is_free and (is_bracket(following, "(", r"\{") or is_habit))


def moment(meaning: Meaning, operator: Node, inside: Node) -> Expr:
    name = operator.base.text
    if name in _EXPECTATIONS:
        return expectation(meaning, operator.subscript, inside)
    items, given = split(inside)
    if len(items) > 2:
        raise Unreadable("a covariance of more than two")
    measure, conditions = _measure(meaning, operator.subscript, given)
    a, b = meaning.of(items[0]), meaning.of(items[-1])
    value = raw("cov", a, b, *conditions, data=measure)
    if name != "Corr":
        return value
    spreads = [reciprocal(raw("pow", raw("cov", x, x, *conditions, data=measure), HALF)) for x in (a, b)]
    return times([value, *spreads])


def expectation(meaning: Meaning, subscript: Node, inside: Node) -> Expr:
    """A subscript that names the variable and its distribution makes it a weighted sum."""
    items, given = split(inside)
    if len(items) != 1:
        raise Unreadable("an expectation of a list")
    body = meaning.of(items[0])
    weight = None if given else _weight(meaning, subscript)
    if weight is not None and all(is_plain(v) and v.data in body.free for v in _variables(weight)):
        return _averaged(meaning, weight, body)
    measure, conditions = _measure(meaning, subscript, given)
    return raw("expect", body, *conditions, data=measure)


def _measure(meaning: Meaning, subscript: Node, given: list[Node]) -> tuple[str, list[Expr]]:
    """Given `Y = y` it is simply another distribution."""
    if all(map(is_symbol, given)):
        return tex(subscript), [meaning.symbol(node) for node in given]
    return tex(subscript) + "|" + ",".join(map(tex, given)), []


def _variables(weight: Expr) -> list[Expr]:
    return [event.args[0] for event in weight.args[: weight.data[1]]]


def _averaged(meaning: Meaning, weight: Expr, body: Expr) -> Expr:
    body = times([weight, body])
    for variable in _variables(weight):
        if (name := label(variable)) != without_bold(variable.data) and name not in body.free:
            body, variable = _renamed(body, variable, sym(name)), sym(name)
        body = over(meaning, "sum", variable, body, BLANK)
    return body


def _renamed(body: Expr, variable: Expr, value: Expr) -> Expr:
    """Under a mean over X, q(X) is the q(x) of a sum over x."""

    def relabelled(part: Expr) -> Expr:
        return (
            raw("event", *part.args, data=value.data)
            if part.op == "event" and part.data == variable.data
            else part
        )

    return substitute(transform(body, relabelled, "event"), {variable.data: value})


def _weight(meaning: Meaning, node: Node) -> Expr | None:
    r"""The density named by `q`, `q(z)` or `z \sim q`."""
    variable = node.kids[0] if node.is_("relation", "sim") else BLANK
    source = node.kids[1] if variable is not BLANK else node
    if is_symbol(source) and letter_of(head_name(source)) in "pqPQ":
        bracket = (
            Node("group", "(", (variable,))
            if variable is not BLANK
            else meaning.lexicon.brackets.get(function_key(source))
        )
        source = joined("seq", [source, bracket]) if bracket else source
    is_circular = (
        any(part is node for part in source.walk())
        and source is not node
        and any(part is node for part in source.factors[-1].walk())
    )
    value = meaning.of(source) if source is not BLANK and not is_circular else None
    return value if value is not None and value.op == "prob" else None


def split(inside: Node) -> tuple[list[Node], list[Node]]:
    """The items before the first bar or semicolon, and those after it."""
    separators = inside.text.split() if inside.kind == "list" else []
    at = next((i + 1 for i, mark in enumerate(separators) if mark != ","), len(inside.items))
    return list(inside.items[:at]), list(inside.items[at:])


def is_probability(meaning: Meaning, head: Node, bracket: Node) -> bool:
    base, inside = head.base, bracket.kids[0]
    if base.text in _ALWAYS_PROBABILITY:
        return True
    if base.is_("letter", "f") and _named_variables(head):
        return head.superscript is BLANK
    if (
        not base.is_("letter", "p", "P", "q", "Q")
        or base.font == "bold"
        or head.superscript.kind in ("num", "add", "letter")
    ):
        return False
    if split(inside)[1] or any(item.kind == "relation" for item in inside.items):
        return base.text != "Q" or any(mark == "|" for mark in inside.text.split())
    is_call = base.font == "upright" or meaning.lexicon.is_call(head, bracket) is True
    return is_call and base.text != "Q" and "probability" in meaning.lexicon.topics


def _named_variables(head: Node) -> list[Node]:
    """X and Y in f_{X,Y} or f_{X|Y}."""
    items = list(head.subscript.items) if head.subscript.kind == "list" else subscript_items(head.subscript)
    return items if all(is_symbol(item) and is_capital(head_name(item)) for item in items) else []


def applied(meaning: Meaning, head: Node, bracket: Node) -> Expr | None:
    """A probability, divergence or named density; None if `head(...)` is none of them."""
    inside = bracket.kids[0]
    if is_probability(meaning, head, bracket):
        return _probability(meaning, head, inside)
    if tex(head) in _DIVERGENCES and inside.is_("list", r"\|"):
        p, q = (_weight(meaning, item) for item in inside.items)
        if (
            p is not None
            and q is not None
            and _variables(p) == _variables(q)
            and all(map(is_plain, _variables(p)))
        ):
            return _averaged(meaning, p, raw("fn", times([p, reciprocal(q)]), data="log"))
    values, parameters = split(inside)
    row = DISTRIBUTIONS.get(head.text)
    if row is None or len(values) != 1 or len(parameters) != row.parameter_count:
        return None
    return density(row, meaning.of(values[0]), parameters_of(meaning, row, parameters))


def _probability(meaning: Meaning, head: Node, inside: Node) -> Expr:
    labels = _named_variables(head)
    is_joint = head.base.text != "q" and head.base.text != "Q" and (labels or head.subscript is BLANK)
    symbol = read_symbol(meaning, head) if is_symbol(head) else None
    name = (
        JOINT if symbol is None or (is_joint and head.superscript is BLANK) else symbol.name.replace("Q", "q")
    )
    ours, theirs = (_conjuncts(items) for items in split(inside))
    if len(labels) == len(ours + theirs) and all(item.kind != "relation" for item in ours + theirs):
        pairs = [Node("relation", "=", pair) for pair in zip(labels, ours + theirs, strict=True)]
        ours, theirs = pairs[: len(ours)], pairs[len(ours) :]
    events, given = _events(meaning, ours), _events(meaning, theirs)
    if symbol is not None and not is_joint:
        given += [raw("event", index, data=f"index {place}") for place, index in enumerate(symbol.indices)]
    variables = [(event.data, event.args[1:]) for event in events + given]
    if len(set(variables)) < len(variables):
        return call(f"{name}({len(events)})", [event.args[0] for event in events + given])
    return raw("prob", *events, *given, data=(name, len(events)))


def _conjuncts(items: list[Node]) -> list[Node]:
    r"""`A \cap B` is `A, B`."""
    found: list[Node] = []
    for item in items:
        parts = item.factors
        is_meet = len(parts) > 1 and all(sign.is_("sign", r"\cap") for sign in parts[1::2])
        found += parts[::2] if is_meet else [item]
    return found


def label(variable: Expr) -> str:
    """X = x and x alone speak of the same random variable."""
    name = without_bold(variable.data)
    letter = letter_of(name)
    return name.replace(letter, letter.lower(), 1) if len(letter) == 1 else name


def _events(meaning: Meaning, items: list[Node]) -> list[Expr]:
    events: list[Expr] = []
    for is_relation, run in groupby(items, key=lambda item: item.kind == "relation"):
        if not is_relation:
            events += map(_event, meaning.listed(tuple(run)))
            continue
        for item in run:
            if item.text == "=" and (variable := meaning.of(item.kids[0])).op == "sym":
                events.append(raw("event", meaning.of(item.kids[1]), *variable.args, data=label(variable)))
                continue
            test = meaning.condition(item)
            for part in test.args if test.op == "mul" else (test,):
                gap = plus([part.args[0], neg(part.args[1])])
                events.append(raw("event", gap, num(len(events) + 1), data=part.data))
    return events


def _event(value: Expr) -> Expr:
    symbols = [s for s in symbols_in(value) if not any(s in other.args for other in symbols_in(value))]
    if value.op == "sym":
        return raw("event", value, *value.args, data=without_bold(value.data))
    if value.op == "family":
        return raw("event", value, data="all " + " ".join(without_bold(s.data) for s in symbols if s.args))
    return raw("event", value, data=without_bold(symbols[0].data) if len(symbols) == 1 else "value")


def parameters_of(meaning: Meaning, row: Distribution, nodes: list[Node]) -> list[Expr]:
    values = [meaning.of(node) for node in nodes]
    is_square = row is NORMAL and any(part.op == "pow" for part in values[-1].walk())
    if row.other_convention and not is_square and meaning.reads("other parameters"):
        values[-1] = formula(row.other_convention, values)
    return values


def density(row: Distribution, value: Expr, parameters: list[Expr]) -> Expr:
    return raw("normal", value, *parameters) if row is NORMAL else formula(row.density, parameters, value)


def formula(latex: str, parameters: list[Expr], value: Expr | None = None) -> Expr:
    """An entry of the table of distributions, at these parameters."""
    return substitute(_template(latex), {"x": value or sym("x"), **dict(zip("ab", parameters, strict=False))})


@cache
def _template(latex: str) -> Expr:
    from stepcheck.interpret.meaning import Meaning

    lexicon = Lexicon((), "")
    lexicon.alone |= {"a", "b", "x"}
    return Meaning(lexicon).of(parse(lexemes(tokenize(latex))))
