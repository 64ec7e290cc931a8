"""The shape rule of each raw operation: what it asks of its operands' sizes, and how to build it once they are known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from stepcheck.expr import build, derived
from stepcheck.expr.build import TWO
from stepcheck.expr.tree import ONE, Expr, node
from stepcheck.interpret.raw import UNREAD
from stepcheck.interpret.sizes import Size, combination

if TYPE_CHECKING:
    from stepcheck.interpret.shapes import Shapes

UNIT = Size(ONE)
_UNKNOWN = build.sym("?")


@dataclass(slots=True)
class Slot:
    rows: Size
    columns: Size
    make: Callable[[], Expr]
    number: Fraction | None = None  # a written number can stand for a vector of them

    @property
    def is_scalar(self) -> bool:
        return self.rows.is_one and self.columns.is_one

    @property
    def is_column(self) -> bool:
        return self.columns.is_one and not self.rows.is_one

    def spread(self, rows: Size, columns: Size) -> Slot:
        def make() -> Expr:
            shape = (rows.settled(), columns.settled())
            if self.number in (0, 1):
                return build.filled(int(self.number), shape)
            return self.make() if shape == (ONE, ONE) else build.mul(self.make(), build.filled(1, shape))

        return Slot(rows, columns, make)

    def describe(self) -> str:
        rows, columns = (size.known() or _UNKNOWN for size in (self.rows, self.columns))
        return build.describe((rows, columns))


def fixed(rows: Size, columns: Size, expr: Expr) -> Slot:
    return Slot(rows, columns, lambda: expr)


def _made(rows: Size, columns: Size, maker: Callable[..., Expr], *operands: Slot) -> Slot:
    return Slot(rows, columns, lambda: maker(*(operand.make() for operand in operands)))


def _like(model: Slot, maker: Callable[..., Expr], *operands: Slot) -> Slot:
    return _made(model.rows, model.columns, maker, *operands)


def _scalar(maker: Callable[..., Expr], *operands: Slot) -> Slot:
    return _made(UNIT, UNIT, maker, *operands)


def _slots(shapes: Shapes, expr: Expr) -> list[Slot]:
    return [shapes.slot(arg) for arg in expr.args]


def _flipped(slot: Slot) -> Slot:
    return _made(slot.columns, slot.rows, build.transpose, slot)


def _need_scalar(shapes: Shapes, role: str, *slots: Slot) -> None:
    for slot in slots:
        for size in (slot.rows, slot.columns):
            shapes.need(size, UNIT, role + " must be a scalar, not {}", slot)


def _need_square(shapes: Shapes, role: str, slot: Slot) -> None:
    shapes.need(slot.rows, slot.columns, role + " needs a square matrix, not {}", slot)


def _add(shapes: Shapes, expr: Expr) -> Slot:
    terms = shapes.alike(_slots(shapes, expr), "add", True)
    return _like(terms[0], build.add, *terms)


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
            result[start] = last = _flipped(last)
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
            result[start:] = [_scalar(build.mul, *result[start:])]
            start = None
    arrays = [slot for slot in result if not slot.is_scalar] or [result[0]]
    return _made(arrays[0].rows, arrays[-1].columns, build.mul, *result)


def _mul(shapes: Shapes, expr: Expr) -> Slot:
    factors = []
    for arg in expr.args:
        inner = _slots(shapes, arg) if arg.op == "dot" else [shapes.slot(arg)]
        factors += (
            [_product(shapes, inner, True)] if len(inner) == 2 and all(s.is_column for s in inner) else inner
        )
    return _product(shapes, factors, shapes.dot_products or expr.op == "dot")


def _pow(shapes: Shapes, expr: Expr) -> Slot:
    base, exponent = _slots(shapes, expr)
    _need_scalar(shapes, "an exponent", exponent)
    if expr.data == "fraction":
        _need_scalar(shapes, "a denominator", base)
    if base.is_column and expr.args[1] is TWO and shapes.dot_products:
        return _scalar(build.mul, _flipped(base), base)
    _need_square(shapes, "a power", base)
    return _like(base, build.power, base, exponent)


def _transpose(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = _slots(shapes, expr)
    if expr.data == "T" and value.is_scalar and "transpose" not in expr.args[0].ops:
        return _scalar(lambda base: build.power(base, build.sym("T")), value)
    return value if expr.data == "list" and value.is_column and expr.args[0].data == "," else _flipped(value)


def _fn(shapes: Shapes, expr: Expr) -> Slot:
    arguments = _slots(shapes, expr)
    arrays = [slot for slot in arguments if not slot.is_scalar]
    if arrays and expr.data in ("exp", "log") and not arrays[0].is_column:
        # Of a square matrix these may be the matrix functions, which we do not have.
        mark = shapes.matcher.mark()
        if not (shapes.matcher.match(arrays[0].rows, UNIT) and shapes.matcher.match(arrays[0].columns, UNIT)):
            shapes.matcher.undo(mark)
            return _like(arrays[0], lambda x: build.call(UNREAD + "\\" + expr.data, [x], x.shape), *arguments)
    model = shapes.alike(arrays, "pair", False)[0] if arrays else arguments[0]
    return _like(model, lambda *values: build.fn(expr.data, *values), *arguments)


def _square_to_scalar(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = _slots(shapes, expr)
    _need_square(shapes, "a trace" if expr.op == "trace" else "a determinant", value)
    return _scalar(build.trace if expr.op == "trace" else build.det, value)


def _bars(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = _slots(shapes, expr)
    if not (value.rows.is_one or value.columns.is_one):
        _need_square(shapes, "a determinant", value)

    def measure(x: Expr) -> Expr:
        return build.fn("abs", x) if x.is_scalar else build.norm(x) if ONE in x.shape else build.det(x)

    return _scalar(measure, value)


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

    return _scalar(measure, *_slots(shapes, expr))


def _inner(shapes: Shapes, expr: Expr) -> Slot:
    def inner(a: Expr, b: Expr) -> Expr:
        product = build.mul(build.transpose(a), b)
        return product if product.is_scalar else build.trace(product)

    return _scalar(inner, *shapes.alike(_slots(shapes, expr), "pair", False))


def _hadamard(shapes: Shapes, expr: Expr) -> Slot:
    factors = shapes.alike(_slots(shapes, expr), "pair", False)
    if factors[0].is_scalar:
        return _scalar(lambda *values: build.call(UNREAD + r"\circ", values), *factors)
    return _like(factors[0], build.hadamard, *factors)


def _kron(shapes: Shapes, expr: Expr) -> Slot:
    a, b = _slots(shapes, expr)
    return _made(
        combination("mul", [a.rows, b.rows]), combination("mul", [a.columns, b.columns]), build.kron, a, b
    )


def _vec(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = _slots(shapes, expr)
    return _made(combination("mul", [value.columns, value.rows]), UNIT, build.vec, value)


def _diag(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = _slots(shapes, expr)
    value = _flipped(value) if value.rows.is_one else value
    if not value.columns.is_one:
        _need_square(shapes, "a diagonal", value)
    return _made(value.rows, value.rows if value.columns.is_one else UNIT, build.diag, value)


def _filled(shapes: Shapes, expr: Expr) -> Slot:
    rows, columns = [*map(shapes.size, expr.args), *(UNIT, UNIT)[len(expr.args) :]]
    return Slot(rows, columns, lambda: build.filled(1, (rows.settled(), columns.settled())))


def _entry(shapes: Shapes, expr: Expr) -> Slot:
    whole = shapes.slot(expr.args[0])
    if expr.op == "entry" and len(expr.args) == 2 and whole.rows.is_one:
        whole = _flipped(whole)
    if whole.is_scalar:
        return _scalar(lambda *parts: build.call(UNREAD + "entry", parts), *_slots(shapes, expr))
    indices = [
        shapes.index(index, size)
        for index, size in zip(expr.args[1:], (whole.rows, whole.columns), strict=False)
    ]
    return (
        _scalar(build.entry, whole, *indices)
        if len(indices) == 2
        else _made(UNIT, whole.columns, build.row, whole, *indices)
    )


def _stack(shapes: Shapes, expr: Expr, flips: bool = False) -> Slot:
    index, body, last = expr.args
    count = shapes.size(last)
    row = shapes.bound(index, count, body)
    row = _flipped(row) if flips else row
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
    cells = _slots(shapes, expr)
    return _grid(shapes, [cells[start : start + expr.data] for start in range(0, len(cells), expr.data)])


def _tuple(shapes: Shapes, expr: Expr) -> Slot:
    """Scalars in a list make a column, and so do columns between semicolons. Other items stand side by side."""
    items = expr.args if expr.op == "tuple" else (expr,)
    members = [shapes.slot(item.args[0].args[1] if item.op == "family" else item) for item in items]
    is_column = expr.data == ";" or (expr.data != "&" and all(member.is_scalar for member in members))
    cells = [
        member
        if item.op != "family"
        else _stack(shapes, item.args[0])
        if is_column
        else _flipped(_stack(shapes, item.args[0], True))
        for item, member in zip(items, members, strict=True)
    ]
    return _grid(shapes, [[cell] for cell in cells] if is_column else [cells])


def _summation(shapes: Shapes, expr: Expr) -> Slot:
    index, body, first, last = expr.args
    count = shapes.size(last) if last.op == "sym" and not last.args else None
    term, lower, upper = (
        shapes.bound(index, count if first is ONE else None, body),
        shapes.slot(first),
        shapes.slot(last),
    )
    maker = build.total if expr.op == "sum" else build.product
    if expr.op == "prod":
        _need_scalar(shapes, "a factor of a product", term)
    return Slot(
        term.rows,
        term.columns,
        lambda: maker(index, term.make(), lower.make(), count.settled() if count else upper.make()),
    )


def _binder(shapes: Shapes, expr: Expr) -> Slot:
    variable, body, *others = _slots(shapes, expr)
    if expr.op == "over":
        kind, domain = expr.data
        if kind not in ("sum", "integral"):
            _need_scalar(shapes, "what is " + kind + "imised" if kind != "prod" else "a factor", body)
        return _like(body, lambda v, b, *rest: build.over(kind, v, b, domain, rest), variable, body, *others)
    if expr.op == "at":
        variable, others[0] = shapes.alike([variable, others[0]], "equate", False)
    return _like(
        body,
        {"integral": build.integral, "limit": build.limit, "at": build.at}[expr.op],
        variable,
        body,
        *others,
    )


def _argopt(shapes: Shapes, expr: Expr) -> Slot:
    variable, body, *others = _slots(shapes, expr)
    _need_scalar(shapes, "an objective", body)
    sense, restriction = expr.data

    def make(v: Expr, objective: Expr, *rest: Expr) -> Expr:
        return node(
            "argopt", (v, objective, *rest), sense + (f" {restriction}" if restriction else ""), v.shape
        )

    return _like(variable, make, variable, body, *others)


def _derivative_sizes(shapes: Shapes, body: Slot, variable: Slot) -> tuple[Size, Size]:
    if variable.is_scalar:
        return body.rows, body.columns
    if body.is_column and variable.is_column:
        return body.rows, variable.rows
    _need_scalar(shapes, "what is differentiated by an array", body)
    return variable.rows, variable.columns


def _partial(shapes: Shapes, expr: Expr) -> Slot:
    body, target = _slots(shapes, expr)
    is_row_gradient = (
        body.rows.is_one
        and not body.is_scalar
        and target.is_column
        and not shapes.matcher.match(body.columns, UNIT)
    )
    body = _flipped(body) if is_row_gradient else body
    slot = _made(*_derivative_sizes(shapes, body, target), build.partial, body, target)
    flips = {"row": body.is_scalar, "transposed": body.is_column and target.is_column}.get(expr.data, False)
    return _flipped(slot) if flips != (is_row_gradient and expr.data != "row") else slot


def _deriv(shapes: Shapes, expr: Expr) -> Slot:
    point = shapes.slot(expr.args[2])
    if expr.args[2] is not expr.args[0]:
        shapes.with_shape(expr.args[0], point)
    variable, body = shapes.slot(expr.args[0]), shapes.slot(expr.args[1])
    return _made(*_derivative_sizes(shapes, body, variable), build.deriv, variable, body, point)


def _cases(shapes: Shapes, expr: Expr) -> Slot:
    parts = _slots(shapes, expr)
    values = shapes.alike(parts[1::2], "choose between", False)
    return Slot(
        values[0].rows,
        values[0].columns,
        lambda: build.cases([(c.make(), v.make()) for c, v in zip(parts[::2], values, strict=True)]),
    )


def _compare(shapes: Shapes, expr: Expr) -> Slot:
    def test(a: Expr, b: Expr) -> Expr:
        return (
            build.compare(expr.data, a, b)
            if a.is_scalar and b.is_scalar
            else build.call(UNREAD + expr.data, (a, b))
        )

    return _scalar(test, *_slots(shapes, expr))


def _expect(shapes: Shapes, expr: Expr) -> Slot:
    body, *given = _slots(shapes, expr)
    return _like(body, lambda value, *rest: build.expect(value, expr.data, rest), body, *given)


def _cov(shapes: Shapes, expr: Expr) -> Slot:
    a, b, *given = _slots(shapes, expr)
    shapes.need(a.columns, b.columns, "cannot take the covariance of {} and {}", a, b)
    return _made(a.rows, b.rows, lambda x, y, *rest: build.covariance(x, y, expr.data, rest), a, b, *given)


def _normal(shapes: Shapes, expr: Expr) -> Slot:
    *centred, spread = _slots(shapes, expr)
    value, mean = shapes.alike(centred, "subtract", False)
    shapes.need(value.columns, UNIT, "a normal density needs a vector, not {}", value)
    for size in (spread.rows, spread.columns):
        shapes.need(size, value.rows, "{} cannot be the covariance of {}", spread, value)
    return _scalar(derived.normal_density, value, mean, spread)


def _softmax(shapes: Shapes, expr: Expr) -> Slot:
    (value,) = _slots(shapes, expr)
    shapes.need(value.columns, UNIT, "softmax needs a vector, not {}", value)
    return _like(value, derived.softmax, value)


def _as_is(shapes: Shapes, expr: Expr) -> Slot:
    return _scalar(lambda *args: node(expr.op, args, expr.data, (ONE, ONE)), *_slots(shapes, expr))


RULES: dict[str, Callable[[Shapes, Expr], Slot]] = {
    "num": lambda shapes, expr: Slot(UNIT, UNIT, lambda: expr, expr.data),
    "const": lambda shapes, expr: fixed(UNIT, UNIT, expr),
    "add": _add,
    "mul": _mul,
    "dot": lambda shapes, expr: _product(shapes, _slots(shapes, expr), True),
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
    "sum": _summation,
    "prod": _summation,
    **dict.fromkeys(("over", "integral", "limit", "at"), _binder),
    "argopt": _argopt,
    "partial": _partial,
    "deriv": _deriv,
    "cases": _cases,
    "compare": _compare,
    "expect": _expect,
    "cov": _cov,
    "normal": _normal,
    "softmax": _softmax,
    "event": _as_is,
    "prob": _as_is,
}
