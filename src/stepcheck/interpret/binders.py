"""Operators that bind a variable: sums, products, integrals, limits and optima."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from stepcheck.expr.build import INFINITY, call, neg, sym
from stepcheck.expr.rewrite import substitute, transform
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret.derivatives import usual_variable
from stepcheck.interpret.names import is_symbol, letter_of, without_bold
from stepcheck.interpret.raw import is_plain, plus, raw, symbols_in, times
from stepcheck.syntax.nodes import BLANK, Node, Unreadable, joined, tex

if TYPE_CHECKING:
    from stepcheck.interpret.meaning import Meaning

UNSTATED_LIMIT = r"\#"  # starts the name of the size of an index's range, when the note never gives it
_WHOLE_SPACES = (r"\mathbb{R}", r"\Omega", r"\Re", r"\Theta")


def is_summation(node: Node) -> bool:
    is_letter = node.base.is_("letter", r"\Sigma", r"\Pi") and node.subscript.is_("relation", "=")
    return is_letter or node.base.is_("sign", r"\sum", r"\prod")


def with_scopes(meaning: Meaning, node: Node) -> list[Node]:
    """The terms of a sum, with those that an operator in an earlier term reaches moved into its operand."""
    terms = list(node.kids)
    for at, term in enumerate(terms[:-1]):
        items = term.kids[0].factors
        for place, item in enumerate(items[:-1]):
            if reach := _reach(meaning, items, place, terms[at + 1 :], node not in meaning.bracketed):
                operand = list(items[place + 1 :])
                sign = operand.pop(0).text if operand[0].is_("sign", "-", "+") else ""
                first = Node("signed", sign, (joined("seq", operand),))
                covered, others = terms[at + 1 : at + 1 + reach], terms[at + 1 + reach :]
                closing: list[Node] = []
                if item.base.text == r"\int" and (found := differentials(covered[-1].kids[0].factors)):
                    factors = covered[-1].kids[0].factors
                    covered[-1] = covered[-1].with_kids(joined("seq", factors[: found.start]))
                    closing = list(factors[found.start :])
                group = Node("group", "(", (Node("add", "", (first, *covered)),))
                merged = term.with_kids(joined("seq", [*items[: place + 1], group, *closing]))
                return [*terms[:at], merged, *with_scopes(meaning, node.with_kids(*others))]
    return terms


def _reach(meaning: Meaning, items: Sequence[Node], place: int, later: list[Node], is_outermost: bool) -> int:
    """How many of the later terms belong to the operator at `place`."""
    operator = items[place]
    if operator.base.is_("name", "argmin", "argmax"):
        return len(later)
    if operator.base.is_("sign", r"\int") and not differentials(items[place + 1 :]):
        return next((count + 1 for count, term in enumerate(later) if differentials(term.kids[0].factors)), 0)
    if not (is_summation(operator) or operator.base.is_("name", "lim", "min", "max", "sup", "inf")):
        return 0
    try:
        names = {variable.data for variable, _ in _ranges(meaning, operator.subscript)}
    except Unreadable:
        return 0
    is_bracketed = len(items) == place + 2 and items[-1].is_("group", "[", r"\{")
    uses = [count + 1 for count, term in enumerate(later) if names & meaning.of(term.kids[0]).free]
    reach = max(uses) if uses and not meaning.reads("narrow sum") else 0
    if is_summation(operator) and reach < len(later):
        is_signed = items[place + 1].is_("sign", "-")
        is_open_ended = is_outermost and not place and not is_bracketed
        if (is_signed or is_open_ended) and meaning.reads("wide signed sum" if is_signed else "wide sum"):
            return len(later)
    return reach


def _ranges(meaning: Meaning, subscript: Node) -> list[tuple[Expr, Node]]:
    r"""Each variable under an operator, with the relation that restricts it, or BLANK."""
    if subscript.is_("group", "(", ""):
        subscript = subscript.kids[0]
    found: list[tuple[Expr, Node]] = []
    waiting: list[Expr] = []
    for item in subscript.items:
        if item.kind != "relation":
            is_run = item.kind == "seq" and all(factor.kind == "letter" for factor in item.kids)
            waiting += [meaning.symbol(part) for part in (item.kids if is_run else (item,))]
            continue
        if item.text == "<= <=":
            found += [(meaning.symbol(item.kids[1]), item)]
            continue
        left = item.kids[0].kids[0] if item.kids[0].is_("group", "(") else item.kids[0]
        found += [(variable, item) for variable in (*waiting, *map(meaning.symbol, left.items))]
        waiting = []
    return found + [(variable, BLANK) for variable in waiting]


def summation(meaning: Meaning, operator: Node, factors: list[Expr], set_off: set[Expr]) -> list[Expr]:
    """The sum or product, and then the factors that it does not cover."""
    op = "sum" if operator.base.text in (r"\sum", r"\Sigma") else "prod"
    if operator.subscript is BLANK:
        used = sorted(times(factors).free & meaning.lexicon.indices & set("ijk"))
        if not used:
            raise Unreadable("a sum has no index")
        ranges = [(sym(used[0]), BLANK)]
    else:
        ranges = _ranges(meaning, operator.subscript)
    names = {variable.data for variable, _ in ranges}
    covered = max((at + 1 for at, factor in enumerate(factors) if names & factor.free), default=len(factors))
    if op == "prod" and covered < len(factors):
        is_apart = factors[covered] in set_off or not factors[covered].ops.isdisjoint(
            ("prob", "normal", "prod")
        )
        if meaning.reads("wide product") if is_apart else not meaning.reads("narrow product"):
            covered = len(factors)
    body = times(factors[:covered])
    for variable, restriction in reversed(ranges):
        body = _summed(meaning, op, variable, restriction, operator.superscript, body)
    return [body, *factors[covered:]]


def _summed(meaning: Meaning, op: str, variable: Expr, restriction: Node, upper: Node, body: Expr) -> Expr:
    relation, right = restriction.text, restriction.kids[-1] if restriction.kids else BLANK
    variable, body = _made_plain(variable, body)
    upper = upper.kids[0] if upper.is_("group", "|") and is_symbol(upper.kids[0]) else upper  # a set's size
    if relation == "=" and upper is not BLANK:
        return raw(op, variable, body, meaning.of(right), meaning.of(upper))
    if relation == "<= <=":
        return raw(op, variable, body, meaning.of(restriction.kids[0]), meaning.of(right))
    if relation == ">=" and right.kind == "num":
        return raw(op, variable, body, meaning.of(right), INFINITY)
    members = right.kids[0].items if relation == "in" and right.is_("group", r"\{") else ()
    if members and all(meaning.of(member).op == "num" for member in members):
        return (plus if op == "sum" else times)(
            [substitute(body, {variable.data: meaning.of(m)}) for m in members]
        )
    if variable.data not in meaning.lexicon.indices or variable.data in "xyz":
        if relation not in ("", "in"):
            raise Unreadable("the range of a sum")
        return over(meaning, op, variable, body, right)
    last = upper if upper is not BLANK else meaning.lexicon.upper_limits.get(variable.data, BLANK)
    limit = meaning.of(last) if last is not BLANK else sym(UNSTATED_LIMIT + variable.data)
    if relation == "in":
        # An unknown weight keeps every law of sums, and says nothing about which indices are in the set.
        weight = call(rf"[\cdot \in {tex(right)}]", [variable, *symbols_in(meaning.of(right))])
        body = times([weight, body]) if op == "sum" else raw("pow", body, weight)
    elif relation not in ("", "="):
        test = meaning.condition(restriction)
        body = times([test, body]) if op == "sum" else raw("pow", body, test)
    return raw(op, variable, body, meaning.of(right) if relation == "=" else ONE, limit)


def _made_plain(variable: Expr, body: Expr) -> tuple[Expr, Expr]:
    """A family's member that is summed or integrated over becomes a symbol of its own."""
    if is_plain(variable):
        return variable, body
    plain = sym(variable.data.replace("#", repr(variable.args[0])))
    return plain, transform(body, lambda part: plain if part is variable else part)


def over(meaning: Meaning, kind: str, variable: Expr, body: Expr, domain: Node) -> Expr:
    r"""Over a named set. `\sum_x` and `\sum_{x \in \mathcal{X}}` both run over all that x can be."""
    letter = letter_of(without_bold(variable.data)).lower()
    name = tex(domain.base)
    is_whole = domain is BLANK or name in _WHOLE_SPACES or name.lower() in (letter, rf"\mathcal{{{letter}}}")
    if is_whole and (domain.subscript is BLANK or name in _WHOLE_SPACES):
        return raw("over", variable, body, data=(kind, letter))
    parameters = [
        s for s in symbols_in(meaning.of(domain)) if s.data in meaning.lexicon.indices or domain.kind == "seq"
    ]
    return raw("over", variable, body, *parameters, data=(kind, tex(domain)))


class Differentials(NamedTuple):
    start: int
    end: int
    variables: list[Node]


def differentials(items: Sequence[Node]) -> Differentials | None:
    """The `dx` that closes an integral whose body starts at items[0], past those of the integrals inside."""
    inner, at = 0, 0
    while at < len(items) - 1:
        inner += items[at].base.is_("sign", r"\int")
        if not _is_differential(items, at):
            at += 1
        elif inner:
            inner, at = inner - 1, at + 2
        else:
            end = at
            while _is_differential(items, end):
                end += 2
            return Differentials(at, end, list(items[at + 1 : end : 2]))
    return None


def _is_differential(items: Sequence[Node], at: int) -> bool:
    if at + 1 >= len(items) or not items[at].is_("letter", "d"):
        return False
    if items[at].font == "upright":
        return True
    after = items[at + 2] if at + 2 < len(items) else BLANK
    return is_symbol(items[at + 1]) and (after is BLANK or after.text == "d" or after.base.kind == "sign")


def integral(meaning: Meaning, sign: Node, body: Expr, variables: list[Node]) -> Expr:
    for node in variables:
        if not is_symbol(node):
            raise Unreadable("a differential is not that of a variable")
        variable, body = _made_plain(meaning.symbol(node), body)
        lower = sign.subscript.kids[-1] if sign.subscript.kind == "relation" else sign.subscript
        if sign.superscript is not BLANK and lower is not BLANK:
            body = raw("integral", variable, body, _limit(meaning, lower), _limit(meaning, sign.superscript))
        else:
            body = over(meaning, "integral", variable, body, lower)
    return body


def _limit(meaning: Meaning, node: Node) -> Expr:
    value = meaning.of(node)
    return (
        next((term for term in value.args if term in (INFINITY, neg(INFINITY))), value)
        if value.op == "add"
        else value
    )


def evaluated(meaning: Meaning, body: Expr, lower: Node, upper: Node) -> Expr:
    """`[F]_a^b`, and `F|_{x=a}`."""
    if lower.is_("relation", "="):
        variable = meaning.symbol(lower.kids[0])
    else:
        candidates = [s for s in symbols_in(body) if s.data in meaning.lexicon.integrated]
        if len(candidates) != 1 or upper is BLANK or lower is BLANK:
            raise Unreadable("the variable to evaluate at is not clear")
        variable = candidates[0]
    points = [
        _limit(meaning, n.kids[-1] if n.kind == "relation" else n) for n in (upper, lower) if n is not BLANK
    ]
    values = [raw("limit" if INFINITY in point.walk() else "at", variable, body, point) for point in points]
    return values[0] if len(values) == 1 else plus([values[0], neg(values[1])])


def extreme(meaning: Meaning, operator: Node, body: Expr) -> Expr:
    """A limit, an optimiser or an optimal value."""
    name, subscript = operator.base.text, operator.subscript
    if name == "lim":
        subscript = subscript.kids[0].items[0] if subscript.kind == "group" else subscript.items[0]
        if not subscript.is_("relation", "to"):
            raise Unreadable("a limit does not say what tends to what")
        point = subscript.kids[1]
        point = point.base if point.superscript.is_("sign", "+") else point
        return raw("limit", meaning.symbol(subscript.kids[0]), body, meaning.of(point))
    ranges = (
        _ranges(meaning, subscript) if subscript is not BLANK else [(usual_variable(meaning, body), BLANK)]
    )
    variables = []
    for variable, _ in ranges:
        plain, body = _made_plain(variable, body)
        variables.append(plain)
    if name.startswith("arg"):
        # Over B, of an objective in its columns b_r.
        letters = {
            letter_of(variable.data).lower() for variable in variables if variable.data not in body.free
        }
        members = {
            s.data: s
            for s in symbols_in(body)
            if s.args and letter_of(s.data).lower() in letters and s.args[0].free.isdisjoint(body.free)
        }
        variables = [*(v for v in variables if v.data in body.free or not members), *members.values()]
        restriction = ranges[0][1]
        is_free = restriction is BLANK or tex(restriction.kids[-1].base) in (*_WHOLE_SPACES, "0")
        return raw(
            "argopt", variables[0], body, *variables[1:], data=(name[3:], "" if is_free else tex(restriction))
        )
    for variable, (_, restriction) in zip(variables, ranges, strict=True):
        domain = restriction.kids[-1] if restriction.text == "in" else restriction
        body = over(meaning, {"sup": "max", "inf": "min"}.get(name, name), variable, body, domain)
    return body
