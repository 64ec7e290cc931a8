"""The shape rules of matrix algebra: what each operation asks of its operands' sizes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from stepcheck.expr import build
from stepcheck.expr.build import TWO, UNREAD
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret.sizes import Size, combination
from stepcheck.interpret.slots import (
    UNIT,
    Slot,
    fixed,
    flipped,
    like,
    made,
    need_scalar,
    need_square,
    operands,
    scalar,
)

if TYPE_CHECKING:
    from stepcheck.interpret.shapes import Shapes


def _add(shapes: Shapes, expr: Expr) -> Slot:
    terms = shapes.alike(operands(shapes, expr), "add", True)
    return like(terms[0], build.add, *terms)


def _product(shapes: Shapes, factors: list[Slot], dots: bool) -> Slot:
    """A run from a row to the next column is a scalar, whatever stands around it."""
    result: list[Slot] = []
    start = None  # where such a run began
    for factor in factors:
        last = next((slot for slot in reversed(result) if not slot.is_scalar), None)
        if (
            last is not None
            and dots
            and last.is_column
            and factor.is_column
            and sum(not s.is_scalar for s in result) == 1
        ):
            start = next(at for at, slot in enumerate(result) if slot is last)
            result[start] = last = flipped(last)
        if start is None and factor.rows.is_one and not factor.is_scalar:
            start = len(result)
            if last is not None and not any(
                later.is_column for later in factors[next(i for i, f in enumerate(factors) if f is factor) :]
            ):
                shapes.need(last.columns, factor.rows, "cannot multiply {} by {}", last, factor)
        elif last is not None and not factor.is_scalar:
            shapes.need(last.columns, factor.rows, "cannot multiply {} by {}", last, factor)
        result.append(factor)
        if start is not None and factor.is_column:
            result[start:] = [scalar(build.mul, *result[start:])]
            start = None
    arrays = [slot for slot in result if not slot.is_scalar] or [result[0]]
    return made(arrays[0].rows, arrays[-1].columns, build.mul, *result)


def _mul(shapes: Shapes, expr: Expr) -> Slot:
    factors = []
    for arg in expr.args:
        inner = operands(shapes, arg) if arg.op == "dot" else [shapes.slot(arg)]
        factors += (
            [_product(shapes, inner, True)] if len(inner) == 2 and all(s.is_column for s in inner) else inner
        )
    if factors[-1].number == 0 and not all(factor.is_scalar for factor in factors):
        return factors[-1]  # in A 0 the zero is a vector or a matrix, as the place of the product needs
    return _product(shapes, factors, shapes.dot_products and "transpose" not in expr.ops)


def _pow(shapes: Shapes, expr: Expr) -> Slot:
    base, exponent = operands(shapes, expr)
    need_scalar(shapes, "an exponent", exponent)
    if expr.data == "fraction":
        need_scalar(shapes, "a denominator", base)
    if base.is_column and expr.args[1] is TWO and shapes.dot_products:
        return scalar(build.mul, flipped(base), base)
    need_square(shapes, "a power", base)
    return like(base, build.power, base, exponent)


def _transpose(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = operands(shapes, expr)
    if "transpose" not in expr.args[0].ops:
        if expr.data == "T" and value.is_scalar:
            return scalar(lambda base: build.power(base, build.sym("T")), value)
        shapes.note_transposed(expr, value)
    return value if expr.data == "list" and value.is_column and expr.args[0].data == "," else flipped(value)


def _fn(shapes: Shapes, expr: Expr) -> Slot:
    arguments = operands(shapes, expr)
    arrays = [slot for slot in arguments if not slot.is_scalar]
    if arrays and expr.data in ("exp", "log") and not arrays[0].is_column:
        # Of a square matrix these may be the matrix functions, which we do not have.
        mark = shapes.matcher.mark()
        if not (shapes.matcher.match(arrays[0].rows, UNIT) and shapes.matcher.match(arrays[0].columns, UNIT)):
            shapes.matcher.undo(mark)
            return like(arrays[0], lambda x: build.call(UNREAD + "\\" + expr.data, [x], x.shape), *arguments)
    model = shapes.alike(arrays, "pair", False)[0] if arrays else arguments[0]
    return like(model, lambda *values: build.fn(expr.data, *values), *arguments)


def _square_to_scalar(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = operands(shapes, expr)
    need_square(shapes, "a trace" if expr.op == "trace" else "a determinant", value)
    return scalar(build.trace if expr.op == "trace" else build.det, value)


def _bars(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = operands(shapes, expr)
    if not (value.rows.is_one or value.columns.is_one):
        need_square(shapes, "a determinant", value)

    def measure(x: Expr) -> Expr:
        return build.fn("abs", x) if x.is_scalar else build.norm(x) if ONE in x.shape else build.det(x)

    return scalar(measure, value)


def _norm(shapes: Shapes, expr: Expr) -> Slot:
    def measure(x: Expr) -> Expr:
        if x.is_scalar:
            return build.fn("abs", x)
        is_entrywise = ONE in x.shape or expr.data == "2"
        return (
            build.norm(x, expr.data[-1] if expr.data != "inf" else "inf")
            if is_entrywise
            else build.call(f"{UNREAD}norm {expr.data}", [x])
        )

    return scalar(measure, *operands(shapes, expr))


def _inner(shapes: Shapes, expr: Expr) -> Slot:
    def inner(a: Expr, b: Expr) -> Expr:
        product = build.mul(build.transpose(a), b)
        return product if product.is_scalar else build.trace(product)

    return scalar(inner, *shapes.alike(operands(shapes, expr), "pair", False))


def _hadamard(shapes: Shapes, expr: Expr) -> Slot:
    factors = shapes.alike(operands(shapes, expr), "pair", False)
    if factors[0].is_scalar:
        return scalar(lambda *values: build.call(UNREAD + r"\circ", values), *factors)
    return like(factors[0], build.hadamard, *factors)


def _kron(shapes: Shapes, expr: Expr) -> Slot:
    a, b = operands(shapes, expr)
    return made(
        combination("mul", [a.rows, b.rows]), combination("mul", [a.columns, b.columns]), build.kron, a, b
    )


def _vec(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = operands(shapes, expr)
    return made(combination("mul", [value.columns, value.rows]), UNIT, build.vec, value)


def _diag(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = operands(shapes, expr)
    value = flipped(value) if value.rows.is_one else value
    if not value.columns.is_one:
        need_square(shapes, "a diagonal", value)
    return made(value.rows, value.rows if value.columns.is_one else UNIT, build.diag, value)


def _filled(shapes: Shapes, expr: Expr) -> Slot:
    rows, columns = [*map(shapes.size, expr.args), *(UNIT, UNIT)[len(expr.args) :]]
    return Slot(rows, columns, lambda: build.filled(1, (rows.settled(), columns.settled())))


def _entry(shapes: Shapes, expr: Expr) -> Slot:
    whole = shapes.slot(expr.args[0])
    if expr.op == "entry" and len(expr.args) == 2 and whole.rows.is_one:
        whole = flipped(whole)
    if whole.is_scalar:
        return scalar(lambda *parts: build.call(UNREAD + "entry", parts), *operands(shapes, expr))
    indices = [
        shapes.index(index, size)
        for index, size in zip(expr.args[1:], (whole.rows, whole.columns), strict=False)
    ]
    return (
        scalar(build.entry, whole, *indices)
        if len(indices) == 2
        else made(UNIT, whole.columns, build.row, whole, *indices)
    )


def _stack(shapes: Shapes, expr: Expr, flips: bool = False) -> Slot:
    index, body, last = expr.args
    count = shapes.size(last)
    row = shapes.bound(index, count, body)
    row = flipped(row) if flips else row
    shapes.need(row.rows, UNIT, "cannot use {} as a row", row)
    return Slot(count, row.columns, lambda: build.stack(index, row.make(), count.settled()))


def _grid(shapes: Shapes, rows: list[list[Slot]]) -> Slot:
    """A 0 takes the size of the blocks in its row and its column."""
    if len(rows) == 1 and len(rows[0]) == 1:
        return rows[0][0]
    heights, widths = [Size() for _ in rows], [Size() for _ in rows[0]]
    for cells, height in zip(rows, heights, strict=True):
        for at, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            if cell.number == 0:
                cells[at] = cell.spread(height, width)
            for size, ours in ((height, cells[at].rows), (width, cells[at].columns)):
                shapes.need(size, ours, "{} does not line up with the other blocks of its matrix", cell)
    return Slot(
        combination("add", heights),
        combination("add", widths),
        lambda: build.block([[c.make() for c in cells] for cells in rows]),
    )


def _block(shapes: Shapes, expr: Expr) -> Slot:
    cells = operands(shapes, expr)
    return _grid(shapes, [cells[start : start + expr.data] for start in range(0, len(cells), expr.data)])


def _tuple(shapes: Shapes, expr: Expr) -> Slot:
    """Scalars in a list make a column, as do columns between semicolons. Others stand side by side."""
    items = expr.args if expr.op == "tuple" else (expr,)
    members = [shapes.slot(item.args[0].args[1] if item.op == "family" else item) for item in items]
    is_column = expr.data == ";" or (expr.data != "&" and all(member.is_scalar for member in members))
    cells = [
        member
        if item.op != "family"
        else _stack(shapes, item.args[0])
        if is_column
        else flipped(_stack(shapes, item.args[0], True))
        for item, member in zip(items, members, strict=True)
    ]
    return _grid(shapes, [[cell] for cell in cells] if is_column else [cells])


RULES: dict[str, Callable[[Shapes, Expr], Slot]] = {
    "num": lambda shapes, expr: Slot(UNIT, UNIT, lambda: expr, expr.data),
    "const": lambda shapes, expr: fixed(UNIT, UNIT, expr),
    "add": _add,
    "mul": _mul,
    "dot": lambda shapes, expr: _product(shapes, operands(shapes, expr), True),
    "pow": _pow,
    "transpose": _transpose,
    "fn": _fn,
    "trace": _square_to_scalar,
    "det": _square_to_scalar,
    "bars": _bars,
    "norm": _norm,
    "inner": _inner,
    "hadamard": _hadamard,
    "kron": _kron,
    "vec": _vec,
    "diag": _diag,
    "filled": _filled,
    "entry": _entry,
    "row": _entry,
    "stack": _stack,
    "block": _block,
    "tuple": _tuple,
    "family": _tuple,
}
