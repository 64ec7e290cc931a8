"""Expressions as the LaTeX a lecturer would write, in the subset that amsmath, KaTeX and MathJax share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from stepcheck.expr import build
from stepcheck.expr.claims import Claim
from stepcheck.expr.rewrite import transform
from stepcheck.expr.tree import ONE, Expr
from stepcheck.expr.typesetting import (
    ONE_TOKEN,
    Binding,
    Text,
    as_fraction,
    bracketed,
    fenced,
    flat_factors,
    is_inner_product,
    outermost,
    reciprocal,
    script,
)

RELATIONS = {"=": "=", "!=": r"\neq", "<": "<", "<=": r"\leq"}
_CONSTANTS = {"pi": r"\pi", "e": "e", "inf": r"\infty"}
_OPERATORS = {
    **{name: rf"\operatorname{{{name}}}" for name in ("sign", "sigmoid", "erf")},
    **{"gamma": r"\Gamma", "digamma": r"\psi", "Phi": r"\Phi", "integral": r"\int"},
}
_FENCES = {"abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}


def latex(expr: Expr) -> str:
    return _print(expr).text


def bound_latex(bound: Expr) -> str:
    """A `compare` node as a statement, rather than as the number 0 or 1."""
    if bound.op == "mul" and all(part.op == "compare" for part in bound.args):
        return r" \text{ and } ".join(map(bound_latex, bound.args))
    if bound.op != "compare":
        return rf"{latex(bound)} \neq 0"
    return f"{latex(bound.args[0])} {RELATIONS[bound.data]} {latex(bound.args[1])}"


def claim_latex(claim: Claim) -> tuple[str, str, str]:
    """The left side, the relation sign and the right side. The premise of an equation is left out."""
    left, right = claim.left, claim.right
    if claim.kind in ("minimiser", "same_minimiser"):
        ours, theirs = (_optimiser("min", claim.variables, side).text for side in (left, right))
        return ours, "=", theirs if claim.kind == "same_minimiser" else latex(right)
    sign = {"at_most": r"\leq", "below": "<", "proportional": r"\propto"}.get(claim.kind, "=")
    return latex(left), sign, latex(right) + (r" + \text{const}" if claim.kind == "offset" else "")


@lru_cache(maxsize=1 << 10)
def _print(expr: Expr) -> Text:
    return _PRINTERS[expr.op](expr)


def _filled_in(template: str, arguments: Iterable[Expr]) -> Text:
    pieces = re.sub(r"([_^])#", r"\1{#}", template).split("#")
    texts = [latex(argument) for argument in arguments]
    text = "".join(piece + inner for piece, inner in zip(pieces, [*texts, *[""] * len(pieces)], strict=False))
    text = re.sub(r"_\{([a-zA-Z0-9])\}(?![a-zA-Z0-9])", r"_\1", text)
    return Text(text, Binding.FACTOR if re.search(r"[\^'!]", outermost(text)) else Binding.ATOM)


def _applied(head: str, arguments: Iterable[Expr], binding: Binding = Binding.FACTOR) -> Text:
    return Text(head + fenced(", ".join(map(latex, arguments))), binding)


def _raised(base: Expr, exponent: str) -> Text:
    return Text(bracketed(_print(base), Binding.ATOM) + script("^", exponent), Binding.FACTOR)


def _operator(head: str, body: Expr, at_least: Binding = Binding.OPEN) -> Text:
    return Text(f"{head} {bracketed(_print(body), at_least)}", Binding.OPEN)


def _sized(expr: Expr) -> Expr:
    """Identity matrices with their sizes written, if nothing else in `expr` shows them."""
    if any(part.op in ("sym", "call") and not part.is_scalar for part in expr.walk()):
        return expr
    return transform(
        expr, lambda e: build.shown("I_{#}", e, e.shape[:1]) if e.op == "identity" else e, "identity"
    )


def _number(expr: Expr) -> Text:
    value = expr.data
    if value < 0:
        return Text("-" + latex(build.neg(expr)), Binding.NEGATIVE)
    if value.denominator == 1:
        return Text(str(value))
    return Text(rf"\frac{{{value.numerator}}}{{{value.denominator}}}", Binding.FACTOR)


def _add(expr: Expr) -> Text:
    text = ""
    for position, term in enumerate(expr.args):
        piece = _print(term).text
        later = {name for other in expr.args[position + 1 :] for name in other.free}
        if any(part.op in ("sum", "prod", "over") and part.args[0].data in later for part in term.walk()):
            piece = fenced(piece)
        text += piece if not text else f" - {piece[1:]}" if piece.startswith("-") else f" + {piece}"
    return Text(text, Binding.SUM)


def _juxtaposed(factors: Sequence[Expr | Text]) -> Text:
    pieces = [factor if isinstance(factor, Text) else _print(factor) for factor in factors]
    if len(pieces) < 2:
        return pieces[0] if pieces else Text("1")
    matrices = sum(isinstance(f, Expr) and (not f.is_scalar or is_inner_product(f)) for f in factors)
    text, binding = "", Binding.PRODUCT
    for position, (factor, piece) in enumerate(zip(factors, pieces, strict=True), 1):
        needed = Binding.OPEN if position == len(pieces) else Binding.PRODUCT
        if isinstance(factor, Expr) and matrices > 1 and is_inner_product(factor):
            needed = Binding.FACTOR
        part = bracketed(piece, needed)
        if piece.binding == needed == Binding.OPEN:
            binding = Binding.OPEN
        runs_on = part[0].isdigit() or (part.startswith(r"\frac") and text.isdigit())
        text += part if not text else rf" \cdot {part}" if runs_on else f" {part}"
    return Text(text, binding)


def _mul(expr: Expr) -> Text:
    negative, above, below, after = as_fraction(list(flat_factors(expr)) if expr.op == "mul" else [expr])
    bar = Text(rf"\frac{{{_juxtaposed(above).text}}}{{{_juxtaposed(below).text}}}", Binding.FACTOR)
    piece = _juxtaposed([bar, *after] if below else after)
    return Text("-" + bracketed(piece, Binding.OPEN), Binding.NEGATIVE) if negative else piece


def _exponent(expr: Expr) -> str:
    """A small fraction goes on one line in a superscript."""
    negative, above, below, after = as_fraction(list(flat_factors(expr)) if expr.op == "mul" else [expr])
    if len(below) == 1 and all(part.op in ("num", "sym") for part in above + below + after):
        top = bracketed(_juxtaposed(above + after), Binding.PRODUCT)
        return f"{'-' * negative}{top}/{bracketed(_print(below[0]), Binding.ATOM)}"
    return latex(expr)


def _power(expr: Expr) -> Text:
    base, exponent = expr.args
    if reciprocal(expr) is not None:
        return _mul(expr)
    if exponent is build.HALF and base.is_scalar:
        return Text(rf"\sqrt{{{latex(base)}}}", Binding.FACTOR)
    return _raised(base, _exponent(exponent))


def _function(expr: Expr) -> Text:
    name, first = expr.data, expr.args[0]
    if name in _FENCES:
        return Text(fenced(latex(first), *_FENCES[name]))
    if name == "binom":
        return Text(rf"\binom{{{latex(first)}}}{{{latex(expr.args[1])}}}")
    if name == "power":
        return _raised(first, ("" if expr.is_scalar else r"\circ ") + _exponent(expr.args[1]))
    if name == "log" and first.op in ("sym", "num", "call", "prob", "det", "shown", "prod"):
        return _operator(r"\log", first, Binding.OPEN)
    return _applied(_OPERATORS.get(name, "\\" + name), expr.args)


def _filled(expr: Expr) -> Text:
    if expr.data == 0:
        return Text("0")
    rows, columns = (build.shown(r"\mathbf{1}_{#}", build.filled(1, (n, ONE)), [n]) for n in expr.shape)
    sides = [rows] * (expr.shape[0] is not ONE) + [build.transpose(columns)] * (expr.shape[1] is not ONE)
    return _print(build.mul(*[build.num(expr.data)] * (expr.data != 1), *sides))


def _norm(expr: Expr) -> Text:
    kind = {"2": "" if ONE in expr.args[0].shape else "F", "1": "1", "inf": r"\infty"}[expr.data]
    return Text(fenced(latex(_sized(expr.args[0])), r"\lVert", r"\rVert") + script("_", kind))


def _infix(sign: str, operands: Iterable[Expr]) -> Text:
    return Text(f" {sign} ".join(bracketed(_print(o), Binding.FACTOR) for o in operands), Binding.SUM)


def _indices(*indices: Expr | str) -> str:
    texts = [index if isinstance(index, str) else latex(index) for index in indices]
    return ("" if all(map(ONE_TOKEN.fullmatch, texts)) else ",").join(texts)


def _subscripted(matrix: Expr, *indices: Expr | str) -> Text:
    piece = _print(matrix)
    plain = matrix.op == "sym" and piece.binding == Binding.ATOM and "_" not in outermost(piece.text)
    return Text((piece.text if plain else fenced(piece.text)) + script("_", _indices(*indices)))


def _row(expr: Expr) -> Text:
    matrix, index = expr.args
    if matrix.is_scalar:
        return _print(matrix)
    if matrix.op == "transpose" and matrix.args[0].op == "row":
        return _subscripted(*matrix.args[0].args, index)
    if matrix.op == "transpose":
        inner = matrix.args[0]
        return _subscripted(inner, index) if expr.is_scalar else _raised(build.transpose(expr), r"\top")
    return _subscripted(matrix, index) if expr.is_scalar else _subscripted(matrix, index, ":")


def _transpose(expr: Expr) -> Text:
    inner = expr.args[0]
    if inner.op == "row" and inner.args[0].op == "transpose":
        return _subscripted(inner.args[0].args[0], ":", inner.args[1])
    return _raised(inner, r"\top")


def _table(environment: str, rows: Iterable[Iterable[str]]) -> Text:
    body = r" \\ ".join(" & ".join(cells) for cells in rows)
    return Text(rf"\begin{{{environment}}} {body} \end{{{environment}}}")


def _block(expr: Expr) -> Text:
    cells, width = [latex(cell) for cell in expr.args], expr.data
    return _table("bmatrix", (cells[start : start + width] for start in range(0, len(cells), width)))


def _cases(expr: Expr) -> Text:
    rows = (
        (latex(value), r"\text{otherwise}" if condition is ONE else r"\text{if } " + bound_latex(condition))
        for condition, value in zip(expr.args[::2], expr.args[1::2], strict=True)
    )
    return Text(_table("cases", rows).text, Binding.OPEN)


def _range(index: Expr, first: Expr, last: Expr) -> str:
    return f"_{{{latex(index)}={latex(first)}}}" + script("^", latex(last))


def _iterated(head: str, variable: Expr, body: Expr) -> Text:
    """A last factor without the variable would seem to stand outside a product, so it is bracketed in."""
    stray = head.startswith(r"\prod") and body.op == "mul" and body.args[-1].free.isdisjoint(variable.free)
    return _operator(head, body, Binding.FACTOR if stray else Binding.OPEN)


def _integral(head: str, variable: Expr, body: Expr) -> Text:
    return Text(rf"{_operator(head, body).text} \, d{latex(variable)}", Binding.OPEN)


def _over(expr: Expr) -> Text:
    (kind, name), (variable, body, *parameters) = expr.data, expr.args
    domain = _filled_in(name, parameters).text
    if kind == "integral":
        return _integral(r"\int" + script("_", domain), variable, body)
    where = rf"{latex(variable)} \in {domain}" if domain else latex(variable)
    return _iterated("\\" + kind + script("_", where), variable, body)


def _derivative(body: Expr, target: Expr) -> Text:
    if body.is_scalar and not target.is_scalar:
        return _operator(r"\nabla" + script("_", latex(target)), body, Binding.FACTOR)
    inner, by = (body.args[1], body.args[2]) if body.op == "deriv" else (*body.args, body, body)[:2]
    twice = by is target and (body.op == "partial" or (body.op == "deriv" and body.args[0] is by))
    if twice and inner.is_scalar and not target.is_scalar:
        return _operator(r"\nabla" + script("_", latex(target)) + "^2", inner, Binding.FACTOR)
    below = r"\partial " + bracketed(_print(build.transpose(target)), Binding.FACTOR)
    if body.op in ("sym", "call"):
        return Text(rf"\frac{{\partial {latex(body)}}}{{{below}}}", Binding.FACTOR)
    return _operator(rf"\frac{{\partial}}{{{below}}}", body, Binding.FACTOR)


def _at_point(expr: Expr) -> Text:
    variable, body, point = expr.args
    piece = _derivative(body, variable) if expr.op == "deriv" else _print(body)
    if point is variable:
        return piece
    return Text(
        rf"\left. {bracketed(piece, Binding.OPEN)} \right|_{{{latex(variable)} = {latex(point)}}}",
        Binding.FACTOR,
    )


def _optimiser(sense: str, variables: Iterable[Expr], objective: Expr) -> Text:
    return _operator(rf"\arg\{sense}" + script("_", ", ".join(map(latex, variables))), objective)


def _compare(expr: Expr) -> Text:
    if expr.data == "=" and all(side.op in ("sym", "num") for side in expr.args):
        return Text(r"\delta" + script("_", _indices(*expr.args)))
    return Text(r"\mathbb{I}" + fenced(bound_latex(expr), "[", "]"))


def _event(expr: Expr) -> Text:
    value, variable = latex(expr.args[0]), _filled_in(expr.data, expr.args[1:]).text
    member = expr.args[0].op == "row" and expr.args[0].args[0].data == expr.data
    return Text(value if value == variable or member else f"{variable} = {value}")


def _conditional(values: Sequence[Expr], given: Sequence[Expr]) -> str:
    return r" \mid ".join(", ".join(map(latex, part)) for part in (values, given) if part)


def _call(expr: Expr) -> Text:
    name, arguments = expr.data, [arg for arg in expr.args if arg is not build.CHANCE]
    if name.startswith(build.UNREAD):
        return Text(name.removeprefix(build.UNREAD), Binding.FACTOR)
    count = name.count("#")
    head = _filled_in(re.sub(r"\([|\\, ]+\)$", "", name), arguments[:count]).text
    return _applied(head, arguments[count:], Binding.ATOM)


def _probability(expr: Expr) -> Text:
    name, count = expr.data
    return Text(name.replace("#", r"\cdot") + fenced(_conditional(expr.args[:count], expr.args[count:])))


def _expectation(expr: Expr) -> Text:
    inside = _conditional(expr.args[:1], expr.args[1:])
    return Text(r"\mathbb{E}" + script("_", expr.data) + fenced(inside, "[", "]"))


_PRINTERS: dict[str, Callable[[Expr], Text]] = {
    "num": _number,
    "const": lambda e: Text(_CONSTANTS[e.data]),
    "sym": lambda e: _filled_in(e.data, e.args),
    "call": _call,
    "add": _add,
    "mul": _mul,
    "pow": _power,
    "fn": _function,
    "identity": lambda e: Text("I"),
    "filled": _filled,
    "transpose": _transpose,
    "trace": lambda e: _applied(r"\operatorname{tr}", map(_sized, e.args)),
    "det": lambda e: _applied(r"\det", map(_sized, e.args)),
    "norm": _norm,
    "hadamard": lambda e: _infix(r"\odot", e.args),
    "kron": lambda e: _infix(r"\otimes", map(_sized, e.args)),
    "vec": lambda e: _applied(r"\operatorname{vec}", map(_sized, e.args), Binding.ATOM),
    "diag": lambda e: _applied(r"\operatorname{diag}", e.args, Binding.ATOM),
    "diagonal": lambda e: _applied(r"\operatorname{diag}", map(_sized, e.args), Binding.ATOM),
    "row": _row,
    "stack": lambda e: Text(
        fenced(latex(e.args[1]), "[", "]") + _range(e.args[0], ONE, e.args[2]), Binding.FACTOR
    ),
    "block": _block,
    "sum": lambda e: _iterated(r"\sum" + _range(e.args[0], *e.args[2:]), *e.args[:2]),
    "prod": lambda e: _iterated(r"\prod" + _range(e.args[0], *e.args[2:]), *e.args[:2]),
    "integral": lambda e: _integral(
        r"\int" + script("_", latex(e.args[2])) + script("^", latex(e.args[3])), *e.args[:2]
    ),
    "over": _over,
    "limit": lambda e: _operator(rf"\lim_{{{latex(e.args[0])} \to {latex(e.args[2])}}}", e.args[1]),
    "deriv": _at_point,
    "at": _at_point,
    "partial": lambda e: _derivative(*e.args),
    "argopt": lambda e: _optimiser(e.data, (e.args[0], *e.args[2:]), e.args[1]),
    "compare": _compare,
    "cases": _cases,
    "event": _event,
    "prob": _probability,
    "expect": _expectation,
    "shown": lambda e: _filled_in(e.data, e.args[1:]),
}
