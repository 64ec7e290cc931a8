"""The meaning of a function applied to its arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stepcheck.expr.build import CHANCE, FUNCTIONS, MINUS_ONE, TWO, ZERO, E, call, neg, num
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret import chance, derivatives
from stepcheck.interpret.lexicon import is_prime, is_transpose_mark
from stepcheck.interpret.names import head_name, without_bold
from stepcheck.interpret.raw import plus, raw, reciprocal, times
from stepcheck.interpret.symbols import read_symbol
from stepcheck.syntax.nodes import BLANK, Node, Unreadable, scripted, tex

if TYPE_CHECKING:
    from stepcheck.interpret.meaning import Meaning

OBJECTIVES = ("f", "g", "h", "F", "J", "L", r"\ell", r"\mathcal{L}")
_INDICATORS = ("I", r"\mathbb{I}", "1", r"\delta", r"\mathcal{I}", "Ind")


def _fn(name: str, *arguments: Expr) -> Expr:
    return raw("fn", *arguments, data=name)


def _beta(a: Expr, b: Expr) -> Expr:
    return times([_fn("gamma", a), _fn("gamma", b), reciprocal(_fn("gamma", plus([a, b])))])


_OF_ONE: dict[str, Callable[[Expr], Expr]] = {
    "tr": lambda x: raw("trace", x),
    "det": lambda x: raw("det", x),
    "vec": lambda x: raw("vec", x),
    "softmax": lambda x: raw("softmax", x),
    "cot": lambda x: reciprocal(_fn("tan", x)),
    "sec": lambda x: reciprocal(_fn("cos", x)),
    "csc": lambda x: reciprocal(_fn("sin", x)),
    "coth": lambda x: reciprocal(_fn("tanh", x)),
    "erfc": lambda x: plus([ONE, neg(_fn("erf", x))]),
    "logit": lambda x: _fn("log", times([x, reciprocal(plus([ONE, neg(x)]))])),
    "ReLU": lambda x: _fn("max", ZERO, x),
}
# A letter's usual meaning with this many arguments, and the topic that the note must mention for it.
_USUAL: dict[tuple[str, int], tuple[str, Callable[..., Expr]]] = {
    (r"\Gamma", 1): ("", lambda x: _fn("gamma", x)),
    (r"\sigma", 1): ("sigmoid", lambda x: _fn("sigmoid", x)),
    (r"\Phi", 1): ("normal cdf", lambda x: _fn("Phi", x)),
    (r"\psi", 1): ("gamma", lambda x: _fn("digamma", x)),
    ("B", 2): ("beta", _beta),
}
_INVERSES = {"sin": "arcsin", "cos": "arccos", "tan": "arctan"}


def is_transposed(node: Node) -> bool:
    return is_transpose_mark(node.superscript) or is_prime(node.superscript)


def is_indicator(head: Node, bracket: Node) -> bool:
    return head.text in _INDICATORS and bracket.kids[0].kind == "relation"


def is_raised(meaning: Meaning, head: Node) -> bool:
    """Whether a superscript shows that the letter is a value: `X^T(...)` multiplies."""
    superscript = head.superscript
    if superscript is BLANK or _order(superscript):
        return bool(_order(superscript)) and meaning.lexicon.prime_transposes
    is_function = head_name(head) in meaning.lexicon.applied and head_name(head) not in meaning.lexicon.alone
    is_function = is_function or head.base.text in ("f", "g", "F", r"\Phi") and head.base.font != "bold"
    return is_transpose_mark(superscript) or bool(read_symbol(meaning, head).powers) and not is_function


def named(meaning: Meaning, operator: Node, arguments: list[Expr]) -> Expr:
    r"""`\log`, `\operatorname{tr}` and the other operators that have names."""
    name, power = operator.base.text, operator.superscript
    if name in _INVERSES and power is not BLANK and meaning.of(power) is MINUS_ONE:
        name, power = _INVERSES[name], BLANK
    if name in ("log", "ln", "lg") and len(arguments) == 1:
        value = _logarithm(meaning, operator, arguments[0])
    elif operator.subscript is not BLANK or (power is not BLANK and power.kind != "num"):
        raise Unreadable(name)
    elif name == "diag":
        value = raw(
            "diag",
            arguments[0]
            if len(arguments) == 1 and arguments[0].op != "family"
            else raw("tuple", *arguments, data=","),
        )
    elif name in _OF_ONE and len(arguments) == 1:
        value = _OF_ONE[name](arguments[0])
    elif FUNCTIONS.get(name) == len(arguments):
        value = _fn(name, *arguments)
    else:
        value = call(tex(operator.base), arguments)
    return meaning.raised(value, power)


def _logarithm(meaning: Meaning, operator: Node, argument: Expr) -> Expr:
    base = E
    if operator.subscript is not BLANK:
        base = meaning.of(operator.subscript)
    elif operator.base.text == "lg":
        base = num(10)
    elif operator.base.text == "log" and "bits" in meaning.lexicon.topics and meaning.reads("bits"):
        base = TWO
    return _fn("log", argument) if base is E else times([_fn("log", argument), reciprocal(_fn("log", base))])


def applied(meaning: Meaning, head: Node, bracket: Node) -> Expr:
    """A letter or a name of the author's own, followed by its arguments."""
    inside = bracket.kids[0]
    if is_indicator(head, bracket):
        return meaning.indicator(inside)
    if (known := chance.applied(meaning, head, bracket)) is not None:
        return known
    order = _order(head.superscript)
    symbol = read_symbol(meaning, _without_primes(head) if order else head)
    name = without_bold(symbol.name)
    if any(item.kind == "relation" for item in inside.items):
        raise Unreadable("an argument is a relation")
    arguments = meaning.listed(inside.items)
    topic, usual = _USUAL.get((name, len(arguments)), ("", None))
    powers = list(symbol.powers)
    if powers and meaning.of(powers[0]) is MINUS_ONE:
        value = call(f"{name}^{{-1}}", [*symbol.indices, *arguments])
        del powers[0]
    elif usual and (not topic or topic in meaning.lexicon.topics):
        value = usual(*arguments)
    else:
        bars = inside.text.replace(";", ",") if inside.kind == "list" and "|" in inside.text else ""
        hidden = [CHANCE] if symbol.name.startswith(r"\hat") else []
        value = call(symbol.name + (f"({bars})" if bars else ""), [*hidden, *symbol.indices, *arguments])
    if order:
        if len(arguments) != 1:
            raise Unreadable("a prime on a function of several variables")
        value = derivatives.slope(value, order)
    for power in powers:
        value = meaning.raised(value, power)
    return value


def _order(superscript: Node) -> int:
    return len(superscript.factors) if all(map(is_prime, superscript.factors)) else 0


def _without_primes(head: Node) -> Node:
    return scripted(head.base, head.subscript, BLANK)
