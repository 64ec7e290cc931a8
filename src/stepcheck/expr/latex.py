"""Expressions as the LaTeX a lecturer would write, in the subset that amsmath, KaTeX and MathJax share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from stepcheck.expr import build
from stepcheck.expr.claims import Claim
from stepcheck.expr.rewrite import transform
from stepcheck.expr.tree import ONE, Expr


class _Binding(IntEnum):
    """How tightly a piece of text holds together, loosest first."""

    SUM = 0
    NEGATIVE = 1
    OPEN = 2  # would swallow a factor written after it, as a sum or a bare logarithm does
    PRODUCT = 3
    FACTOR = 4  # cannot take a superscript as it stands
    ATOM = 5


class _Text(NamedTuple):
    text: str
    binding: _Binding = _Binding.ATOM


RELATIONS = {"=": "=", "!=": r"\neq", "<": "<", "<=": r"\leq"}
_CONSTANTS = {"pi": r"\pi", "e": "e", "inf": r"\infty"}
_OPERATORS = {
    **{name: rf"\operatorname{{{name}}}" for name in ("sign", "sigmoid", "erf")},
    **{"gamma": r"\Gamma", "digamma": r"\psi", "Phi": r"\Phi", "integral": r"\int"},
}
_FENCES = {"abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "ceil": (r"\lceil", r"\rceil")}
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|left)(?![a-zA-Z])")
_ONE_TOKEN = re.compile(r"[a-zA-Z0-9]|\\top")
_GROUP = re.compile(r"\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]")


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


def _print(expr: Expr) -> _Text:
    return _PRINTERS[expr.op](expr)


def _fence(text: str, opening: str = "(", closing: str = ")") -> str:
    if _TALL.search(text):
        return rf"\left{opening} {text} \right{closing}"
    return f"{opening} {text} {closing}" if opening[-1].isalpha() else opening + text + closing


def _bound(piece: _Text, at_least: _Binding) -> str:
    return piece.text if piece.binding >= at_least else _fence(piece.text)


def _script(mark: str, text: str) -> str:
    return "" if not text else mark + text if _ONE_TOKEN.fullmatch(text) else f"{mark}{{{text}}}"


def _outermost(text: str) -> str:
    """What is left of `text` without its bracketed parts."""
    while (shorter := _GROUP.sub("", text)) != text:
        text = shorter
    return text


def _filled_in(template: str, arguments: Iterable[Expr]) -> _Text:
    pieces = re.sub(r"([_^])#", r"\1{#}", template).split("#")
    texts = [latex(argument) for argument in arguments]
    text = "".join(piece + inner for piece, inner in zip(pieces, [*texts, *[""] * len(pieces)], strict=False))
    text = re.sub(r"_\{([a-zA-Z0-9])\}(?![a-zA-Z0-9])", r"_\1", text)
    return _Text(text, _Binding.FACTOR if re.search(r"[\^'!]", _outermost(text)) else _Binding.ATOM)


def _applied(head: str, arguments: Iterable[Expr], binding: _Binding = _Binding.FACTOR) -> _Text:
    return _Text(head + _fence(", ".join(map(latex, arguments))), binding)


def _raised(base: Expr, script: str) -> _Text:
    return _Text(_bound(_print(base), _Binding.ATOM) + _script("^", script), _Binding.FACTOR)


def _operator(head: str, body: Expr, at_least: _Binding = _Binding.OPEN) -> _Text:
    return _Text(f"{head} {_bound(_print(body), at_least)}", _Binding.OPEN)


def _sized(expr: Expr) -> Expr:
    """Identity matrices with their sizes written, if nothing else in `expr` shows them."""
    if any(part.op in ("sym", "call") and not part.is_scalar for part in expr.walk()):
        return expr
    return transform(
        expr, lambda e: build.shown("I_{#}", e, e.shape[:1]) if e.op == "identity" else e, "identity"
    )


def _number(expr: Expr) -> _Text:
    value = expr.data
    if value < 0:
        return _Text("-" + latex(build.neg(expr)), _Binding.NEGATIVE)
    if value.denominator == 1:
        return _Text(str(value))
    return _Text(rf"\frac{{{value.numerator}}}{{{value.denominator}}}", _Binding.FACTOR)


def _add(expr: Expr) -> _Text:
    text = ""
    for position, term in enumerate(expr.args):
        piece = _print(term).text
        later = {name for other in expr.args[position + 1 :] for name in other.free}
        if any(part.op in ("sum", "prod", "over") and part.args[0].data in later for part in term.walk()):
            piece = _fence(piece)
        text += piece if not text else f" - {piece[1:]}" if piece.startswith("-") else f" + {piece}"
    return _Text(text, _Binding.SUM)


def _is_inner_product(expr: Expr) -> bool:
    return expr.op == "mul" and expr.is_scalar and not all(factor.is_scalar for factor in expr.args)


def _factors(expr: Expr) -> Iterator[Expr]:
    """Nested products in one row. An inner product stays whole, and so does a later fraction."""
    for position, factor in enumerate(expr.args):
        fraction = position > 0 and any(_reciprocal(part) is not None for part in factor.args)
        if factor.op == "mul" and not _is_inner_product(factor) and not fraction:
            yield from _factors(factor)
        else:
            yield factor


def _reciprocal(factor: Expr) -> Expr | None:
    """What stands under the fraction bar for a negative power of a scalar."""
    if factor.op != "pow" or not factor.is_scalar or factor.args[1].op != "num" or factor.args[1].data >= 0:
        return None
    base, exponent = factor.args
    return base if exponent is build.MINUS_ONE else build.power(base, build.neg(exponent))


def _juxtaposed(factors: Sequence[Expr | _Text]) -> _Text:
    pieces = [factor if isinstance(factor, _Text) else _print(factor) for factor in factors]
    if len(pieces) < 2:
        return pieces[0] if pieces else _Text("1")
    matrices = sum(isinstance(f, Expr) and (not f.is_scalar or _is_inner_product(f)) for f in factors)
    text, binding = "", _Binding.PRODUCT
    for position, (factor, piece) in enumerate(zip(factors, pieces, strict=True), 1):
        needed = _Binding.OPEN if position == len(pieces) else _Binding.PRODUCT
        if isinstance(factor, Expr) and matrices > 1 and _is_inner_product(factor):
            needed = _Binding.FACTOR
        part = _bound(piece, needed)
        if piece.binding == needed == _Binding.OPEN:
            binding = _Binding.OPEN
        runs_on = part[0].isdigit() or (part.startswith(r"\frac") and text.isdigit())
        text += part if not text else rf" \cdot {part}" if runs_on else f" {part}"
    return _Text(text, binding)


def _fraction(factors: Sequence[Expr]) -> tuple[bool, list[Expr], list[Expr], list[Expr]]:
    """The sign, numerator and denominator of the factors up to the last divisor, and those after it."""
    negative, leading = False, True
    above: list[Expr] = []
    below: list[Expr] = []
    after: list[Expr] = []
    for factor in factors:
        if factor.op == "num" and factor.data < 0 and leading:
            negative, factor = not negative, build.neg(factor)
        leading = leading and factor is ONE
        divisor = _reciprocal(factor)
        if factor.op == "num" and factor.data > 0 and factor.data.denominator != 1:
            divisor = build.num(factor.data.denominator)
            after.append(build.num(factor.data.numerator))
        if divisor is None:
            after.append(factor)
        else:
            above, after = above + after, []
            below.append(divisor)
    return negative, [f for f in above if f is not ONE], below, [f for f in after if f is not ONE]


def _mul(expr: Expr) -> _Text:
    negative, above, below, after = _fraction(list(_factors(expr)) if expr.op == "mul" else [expr])
    bar = _Text(rf"\frac{{{_juxtaposed(above).text}}}{{{_juxtaposed(below).text}}}", _Binding.FACTOR)
    piece = _juxtaposed([bar, *after] if below else after)
    return _Text("-" + _bound(piece, _Binding.OPEN), _Binding.NEGATIVE) if negative else piece


def _exponent(expr: Expr) -> str:
    """A small fraction goes on one line in a superscript."""
    negative, above, below, after = _fraction(list(_factors(expr)) if expr.op == "mul" else [expr])
    if len(below) == 1 and all(part.op in ("num", "sym") for part in above + below + after):
        top = _bound(_juxtaposed(above + after), _Binding.PRODUCT)
        return f"{'-' * negative}{top}/{_bound(_print(below[0]), _Binding.ATOM)}"
    return latex(expr)


def _power(expr: Expr) -> _Text:
    base, exponent = expr.args
    if _reciprocal(expr) is not None:
        return _mul(expr)
    if exponent is build.HALF and base.is_scalar:
        return _Text(rf"\sqrt{{{latex(base)}}}", _Binding.FACTOR)
    return _raised(base, _exponent(exponent))


def _function(expr: Expr) -> _Text:
    name, first = expr.data, expr.args[0]
    if name in _FENCES:
        return _Text(_fence(latex(first), *_FENCES[name]))
    if name == "binom":
        return _Text(rf"\binom{{{latex(first)}}}{{{latex(expr.args[1])}}}")
    if name == "power":
        return _raised(first, ("" if expr.is_scalar else r"\circ ") + _exponent(expr.args[1]))
    if name == "log" and first.op in ("sym", "num", "call", "prob", "det", "shown", "prod"):
        return _operator(r"\log", first, _Binding.OPEN)
    return _applied(_OPERATORS.get(name, "\\" + name), expr.args)


def _filled(expr: Expr) -> _Text:
    if expr.data == 0:
        return _Text("0")
    rows, columns = (build.shown(r"\mathbf{1}_{#}", build.filled(1, (n, ONE)), [n]) for n in expr.shape)
    sides = [rows] * (expr.shape[0] is not ONE) + [build.transpose(columns)] * (expr.shape[1] is not ONE)
    return _print(build.mul(*[build.num(expr.data)] * (expr.data != 1), *sides))


def _norm(expr: Expr) -> _Text:
    kind = {"2": "" if ONE in expr.args[0].shape else "F", "1": "1", "inf": r"\infty"}[expr.data]
    return _Text(_fence(latex(_sized(expr.args[0])), r"\lVert", r"\rVert") + _script("_", kind))


def _infix(sign: str, operands: Iterable[Expr]) -> _Text:
    return _Text(f" {sign} ".join(_bound(_print(o), _Binding.FACTOR) for o in operands), _Binding.SUM)


def _indices(*indices: Expr | str) -> str:
    texts = [index if isinstance(index, str) else latex(index) for index in indices]
    return ("" if all(map(_ONE_TOKEN.fullmatch, texts)) else ",").join(texts)


def _subscripted(matrix: Expr, *indices: Expr | str) -> _Text:
    piece = _print(matrix)
    plain = matrix.op == "sym" and piece.binding == _Binding.ATOM and "_" not in _outermost(piece.text)
    return _Text((piece.text if plain else _fence(piece.text)) + _script("_", _indices(*indices)))


def _row(expr: Expr) -> _Text:
    matrix, index = expr.args
    if matrix.is_scalar:
        return _print(matrix)
    if matrix.op == "transpose" and matrix.args[0].op == "row":
        return _subscripted(*matrix.args[0].args, index)
    if matrix.op == "transpose":
        inner = matrix.args[0]
        return _subscripted(inner, index) if expr.is_scalar else _raised(build.transpose(expr), r"\top")
    return _subscripted(matrix, index) if expr.is_scalar else _subscripted(matrix, index, ":")


def _transpose(expr: Expr) -> _Text:
    inner = expr.args[0]
    if inner.op == "row" and inner.args[0].op == "transpose":
        return _subscripted(inner.args[0].args[0], ":", inner.args[1])
    return _raised(inner, r"\top")


def _table(environment: str, rows: Iterable[Iterable[str]]) -> _Text:
    body = r" \\ ".join(" & ".join(cells) for cells in rows)
    return _Text(rf"\begin{{{environment}}} {body} \end{{{environment}}}")


def _block(expr: Expr) -> _Text:
    cells, width = [latex(cell) for cell in expr.args], expr.data
    return _table("bmatrix", (cells[start : start + width] for start in range(0, len(cells), width)))


def _cases(expr: Expr) -> _Text:
    rows = (
        (latex(value), r"\text{otherwise}" if condition is ONE else r"\text{if } " + bound_latex(condition))
        for condition, value in zip(expr.args[::2], expr.args[1::2], strict=True)
    )
    return _Text(_table("cases", rows).text, _Binding.OPEN)


def _range(index: Expr, first: Expr, last: Expr) -> str:
    return f"_{{{latex(index)}={latex(first)}}}" + _script("^", latex(last))


def _iterated(head: str, variable: Expr, body: Expr) -> _Text:
    """A last factor without the variable would seem to stand outside a product, so it is bracketed in."""
    stray = head.startswith(r"\prod") and body.op == "mul" and body.args[-1].free.isdisjoint(variable.free)
    return _operator(head, body, _Binding.FACTOR if stray else _Binding.OPEN)


def _integral(head: str, variable: Expr, body: Expr) -> _Text:
    return _Text(rf"{_operator(head, body).text} \, d{latex(variable)}", _Binding.OPEN)


def _over(expr: Expr) -> _Text:
    (kind, name), (variable, body, *parameters) = expr.data, expr.args
    domain = _filled_in(name, parameters).text
    if kind == "integral":
        return _integral(r"\int" + _script("_", domain), variable, body)
    where = rf"{latex(variable)} \in {domain}" if domain else latex(variable)
    return _iterated("\\" + kind + _script("_", where), variable, body)


def _derivative(body: Expr, target: Expr) -> _Text:
    if body.is_scalar and not target.is_scalar:
        return _operator(r"\nabla" + _script("_", latex(target)), body, _Binding.FACTOR)
    inner, by = (body.args[1], body.args[2]) if body.op == "deriv" else (*body.args, body, body)[:2]
    twice = by is target and (body.op == "partial" or (body.op == "deriv" and body.args[0] is by))
    if twice and inner.is_scalar and not target.is_scalar:
        return _operator(r"\nabla" + _script("_", latex(target)) + "^2", inner, _Binding.FACTOR)
    below = r"\partial " + _bound(_print(build.transpose(target)), _Binding.FACTOR)
    if body.op in ("sym", "call"):
        return _Text(rf"\frac{{\partial {latex(body)}}}{{{below}}}", _Binding.FACTOR)
    return _operator(rf"\frac{{\partial}}{{{below}}}", body, _Binding.FACTOR)


def _at_point(expr: Expr) -> _Text:
    variable, body, point = expr.args
    piece = _derivative(body, variable) if expr.op == "deriv" else _print(body)
    if point is variable:
        return piece
    return _Text(
        rf"\left. {_bound(piece, _Binding.OPEN)} \right|_{{{latex(variable)} = {latex(point)}}}",
        _Binding.FACTOR,
    )


def _optimiser(sense: str, variables: Iterable[Expr], objective: Expr) -> _Text:
    return _operator(rf"\arg\{sense}" + _script("_", ", ".join(map(latex, variables))), objective)


def _compare(expr: Expr) -> _Text:
    if expr.data == "=" and all(side.op in ("sym", "num") for side in expr.args):
        return _Text(r"\delta" + _script("_", _indices(*expr.args)))
    return _Text(r"\mathbb{I}" + _fence(bound_latex(expr), "[", "]"))


def _event(expr: Expr) -> _Text:
    value, variable = latex(expr.args[0]), _filled_in(expr.data, expr.args[1:]).text
    member = expr.args[0].op == "row" and expr.args[0].args[0].data == expr.data
    return _Text(value if value == variable or member else f"{variable} = {value}")


def _conditional(values: Sequence[Expr], given: Sequence[Expr]) -> str:
    return r" \mid ".join(", ".join(map(latex, part)) for part in (values, given) if part)


def _probability(expr: Expr) -> _Text:
    name, count = expr.data
    return _Text(name + _fence(_conditional(expr.args[:count], expr.args[count:])))


def _expectation(expr: Expr) -> _Text:
    inside = _conditional(expr.args[:1], expr.args[1:])
    return _Text(r"\mathbb{E}" + _script("_", expr.data) + _fence(inside, "[", "]"))


_PRINTERS: dict[str, Callable[[Expr], _Text]] = {
    "num": _number,
    "const": lambda e: _Text(_CONSTANTS[e.data]),
    "sym": lambda e: _filled_in(e.data, e.args),
    "call": lambda e: _applied(e.data, e.args, _Binding.ATOM),
    "add": _add,
    "mul": _mul,
    "pow": _power,
    "fn": _function,
    "identity": lambda e: _Text("I"),
    "filled": _filled,
    "transpose": _transpose,
    "trace": lambda e: _applied(r"\operatorname{tr}", map(_sized, e.args)),
    "det": lambda e: _applied(r"\det", map(_sized, e.args)),
    "norm": _norm,
    "hadamard": lambda e: _infix(r"\odot", e.args),
    "kron": lambda e: _infix(r"\otimes", map(_sized, e.args)),
    "vec": lambda e: _applied(r"\operatorname{vec}", map(_sized, e.args), _Binding.ATOM),
    "diag": lambda e: _applied(r"\operatorname{diag}", e.args, _Binding.ATOM),
    "diagonal": lambda e: _applied(r"\operatorname{diag}", map(_sized, e.args), _Binding.ATOM),
    "row": _row,
    "stack": lambda e: _Text(
        _fence(latex(e.args[1]), "[", "]") + _range(e.args[0], ONE, e.args[2]), _Binding.FACTOR
    ),
    "block": _block,
    "sum": lambda e: _iterated(r"\sum" + _range(e.args[0], *e.args[2:]), *e.args[:2]),
    "prod": lambda e: _iterated(r"\prod" + _range(e.args[0], *e.args[2:]), *e.args[:2]),
    "integral": lambda e: _integral(
        r"\int" + _script("_", latex(e.args[2])) + _script("^", latex(e.args[3])), *e.args[:2]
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
