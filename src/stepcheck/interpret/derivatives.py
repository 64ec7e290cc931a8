"""Derivatives in each notation: fractions of differentials, gradients, primes and lone differentials."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from stepcheck.expr.build import UNREAD, ZERO, sym
from stepcheck.expr.rewrite import substitute, with_args
from stepcheck.expr.tree import Expr
from stepcheck.interpret.lexicon import function_key, is_transpose_mark
from stepcheck.interpret.names import head_name, is_symbol
from stepcheck.interpret.raw import DUMMY, is_plain, plus, raw, symbols_in, times
from stepcheck.syntax.nodes import BLANK, Node, Unreadable, joined, scripted

if TYPE_CHECKING:
    from stepcheck.interpret.meaning import Meaning


class Leibniz(NamedTuple):
    operand: Node  # BLANK if it follows the fraction
    targets: list[Node]


def leibniz(node: Node) -> Leibniz | None:
    """A fraction of differentials."""
    if node.kind != "frac":
        return None
    top, bottom = (list(kid.factors) for kid in node.kids)
    mark = top[0].base.text
    if (
        mark not in (r"\partial", "d")
        or bottom[0].base.text != mark
        or len(bottom) < 2
        or top[0].subscript is not BLANK
    ):
        return None
    runs: list[list[Node]] = []
    for item in bottom:
        runs.append([]) if item.base.text == mark else runs[-1].append(item)
    targets = [joined("seq", run) for run in runs]
    order = top[0].superscript
    if order.kind == "num" and len(targets) == 1 and order.text in "234":
        last = targets[0]
        targets = [
            scripted(last.base, last.subscript, BLANK) if last.superscript.text == order.text else last
        ] * int(order.text)
    elif order is not BLANK and order.text != str(len(targets)):
        targets = [BLANK]
    return Leibniz(joined("seq", top[1:]), targets)


def in_full(meaning: Meaning, found: Leibniz) -> Node:
    """The operand; L(w) where dL/dw leaves the argument out."""
    operand = found.operand
    bracket = (
        meaning.lexicon.brackets.get(function_key(operand))
        if is_symbol(operand) and operand.superscript is BLANK
        else None
    )
    if bracket is None or function_key(operand) in meaning.lexicon.heads:
        return operand
    arguments = {head_name(item) for item in bracket.kids[0].items if is_symbol(item)}
    return (
        joined("seq", [operand, bracket])
        if all(is_symbol(t) and head_name(t) in arguments for t in found.targets)
        else operand
    )


def differentiated(meaning: Meaning, body: Expr, found: Leibniz) -> Expr:
    for node in found.targets:
        is_row = (
            is_transpose_mark(node.superscript)
            or node.superscript.is_("sign", r"\prime")
            and meaning.lexicon.prime_transposes
        )
        target = meaning.of(scripted(node.base, node.subscript, BLANK) if is_row else node)
        layout = "row" if is_row and len(found.targets) == 1 else "" if len(found.targets) == 1 else "column"
        body = _partial(meaning, body, target, layout)
    return body


def derivative(meaning: Meaning, body: Expr, subscript: Node) -> Expr:
    """A gradient, by the variable under the sign or else by the note's usual one."""
    return _partial(
        meaning, body, usual_variable(meaning, body) if subscript is BLANK else meaning.of(subscript), ""
    )


def _partial(meaning: Meaning, body: Expr, target: Expr, layout: str) -> Expr:
    if target.op == "call" and target.data.startswith(UNREAD):
        raise Unreadable("the variable of a derivative")
    meaning.reads("others fixed")
    if not layout:
        layout = (
            "row"
            if meaning.reads("row gradient")
            else "transposed"
            if meaning.reads("column jacobian")
            else ""
        )
    return raw("partial", body, target, data=layout)


def differential(meaning: Meaning, body: Expr) -> Expr:
    """dX is a symbol of its own; d f(X) is the slope of f along it, for each X that the note gives a dX."""
    if body.op == "sym":
        return sym(r"\mathrm{d}" + body.data, indices=body.args)
    step, varying = (
        sym(r"t_\ast"),
        [s for s in symbols_in(body) if is_plain(s) and s.data in meaning.lexicon.integrated],
    )
    if not varying:
        raise Unreadable("a differential")
    moved = substitute(body, {s.data: plus([s, times([step, differential(meaning, s)])]) for s in varying})
    return raw("deriv", step, moved, ZERO)


def slope(value: Expr, order: int) -> Expr:
    """The derivative of a function, at the argument that it is applied to."""
    if len(value.args) > 1 and value.op == "call" and "#" not in value.data:
        if order > 1 or not all(map(is_plain, value.args)):
            raise Unreadable("a gradient by several variables")
        return raw("block", *(raw("partial", value, argument, data="") for argument in value.args), data=1)
    body = with_args(value, (*value.args[:-1], DUMMY))
    for _ in range(order - 1):
        body = raw("deriv", DUMMY, body, DUMMY)
    return raw("deriv", DUMMY, body, value.args[-1])


def usual_variable(meaning: Meaning, body: Expr) -> Expr:
    symbols = [symbol for symbol in symbols_in(body) if is_plain(symbol)]
    counts = meaning.lexicon.variables
    if len(symbols) != 1 and not any(counts[symbol.data] for symbol in symbols):
        if not counts:
            raise Unreadable("the variable of a derivative is not named")
        return sym(counts.most_common(1)[0][0])
    return max(symbols, key=lambda symbol: counts[symbol.data])
