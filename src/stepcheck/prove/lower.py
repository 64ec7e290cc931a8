"""From an expression to its normal form: one function for each operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from stepcheck.expr import build
from stepcheck.expr.tree import BINDERS, ONE, Expr
from stepcheck.prove import analysis, grids
from stepcheck.prove.form import (
    binding,
    functions,
    indicators,
    integrals,
    inverses,
    limits,
    matrices,
    powers,
    ranges,
    symbols,
)
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import HALF, Atom, Poly, Ring, Undefined, Unsupported, plain
from stepcheck.prove.grids import Grid


class Scope:
    """The values of the bound variables at some place in an expression."""

    def __init__(
        self, ring: Ring, sizes: frozenset[str] = frozenset(), moving: frozenset[str] = frozenset()
    ) -> None:
        self.ring = ring
        self.sizes = sizes  # symbols that give a size somewhere, which `Expr.free` leaves out
        self.moving = moving  # symbols that the distribution of a random one depends on
        self.bound: dict[str, Grid] = {}
        self._outer: tuple[Scope, str] | None = None
        self._done: dict[Expr, Grid] = {}

    def binding(self, name: str, value: Grid) -> Scope:
        inner = Scope(self.ring, self.sizes, self.moving)
        inner.bound, inner._outer = {**self.bound, name: value}, (self, name)
        return inner

    def forget(self) -> None:
        """Drop what was lowered before the latest facts were known."""
        self._done.clear()

    def lower(self, expr: Expr) -> Grid:
        if self._outer is not None and self._outer[1] not in expr.free and self._outer[1] not in self.sizes:
            return self._outer[0].lower(expr)
        if expr not in self._done:
            self.ring.spend(3)
            try:
                self._done[expr] = _OPERATIONS.get(expr.op, _unknown)(self, expr)
            except Undefined:
                raise
            except Unsupported:
                self._done[expr] = _unknown(self, expr)
        return self._done[expr]

    def scalar(self, expr: Expr) -> Poly:
        return self.lower(expr).only.body

    def end(self, expr: Expr) -> Poly:
        """A limit of a sum, an integral or a `limit`, where alone infinity may stand."""
        if expr is build.INFINITY:
            return self.ring.infinity
        return -self.ring.infinity if expr is build.neg(build.INFINITY) else self.scalar(expr)

    def part(self, size: Expr) -> grids.Part:
        return () if size is ONE else (self.scalar(size),)

    def sides(self, expr: Expr) -> tuple[Poly, ...]:
        """The sizes of the expression that are not 1."""
        return self.part(expr.shape[0]) + self.part(expr.shape[1])

    def shaped(self, expr: Expr, entry: Callable[[Sequence[Poly]], Poly], uses: Sequence[Poly] = ()) -> Grid:
        """The matrix of the expression's shape with the given general entry, which `uses` some values."""
        taken = frozenset().union(*(value.free for value in uses))
        parts = [self.part(size) for size in expr.shape]
        rows, columns = (
            matrices.slots(self.ring, s, p, taken) for s, p in zip(("row", "column"), parts, strict=True)
        )
        grid = grids.single(Matrix(rows, columns, entry([index.poly for index in rows + columns])))
        return grid.cut(*map(self.axis, parts)) if self.ring.unroll else grid

    def axis(self, part: grids.Part) -> grids.Axis:
        count = part[0].number if part else None
        return ((),) * int(count) if count and count <= ranges.LARGEST_WRITTEN_OUT else (part,)

    def variable(self, symbol: Expr, atom: Atom) -> Scope:
        value = self.shaped(symbol, lambda place: symbols.entry(atom.poly, (), place))
        return self.binding(symbol.data, value)

    def entered(self, expr: Expr) -> tuple[Atom, Scope]:
        """The variable of a binder other than a derivative, and the scope of its body."""
        ring, symbol, rest = self.ring, expr.args[0], expr.args[2:]
        self.check_binder(expr)
        sizes = self.sides(symbol)
        if expr.op in ("sum", "prod", "stack"):
            ends = (self.end(end) for end in ([ONE, *rest] if expr.op == "stack" else rest))
            atom = ring.variable("index", tuple(ends))
            if limits.infinite(atom.args[0]) or limits.infinite(atom.args[1]) < 0:
                raise Unsupported
        elif expr.op == "integral":
            atom = integrals.variable_between(*map(self.end, rest))
            if sizes and atom.domain != "line":
                raise Unsupported
            atom = ring.variable("line", sizes) if sizes else atom
        elif expr.op == "over":
            kind, name = expr.data
            kind = {"prod": "sum", "min": "max"}.get(kind, kind)
            atom = ring.variable(f"{kind} over {name} {symbol.shape}", self.packed(rest))
        else:
            atom = ring.variable("real")
        return atom, self.variable(symbol, atom)

    def check_binder(self, expr: Expr) -> None:
        """A mean knows nothing of bound variables, so it may not depend on one through a distribution."""
        symbol, body = expr.args[:2]
        if symbol.args or ("expect" in body.ops and symbol.data in self.moving):
            raise Unsupported

    def packed(self, exprs: Sequence[Expr]) -> tuple[Poly, ...]:
        """Values of any shape as the arguments of an atom."""
        return tuple(powers.reduced(cell.as_lambda()) for expr in exprs for cell in self.lower(expr))

    def layout(self, exprs: Sequence[Expr]) -> str:
        return repr([(len(grid.rows), [len(cell.rows) for cell in grid]) for grid in map(self.lower, exprs)])


def _uninterpreted(scope: Scope, expr: Expr, label: object, args: Sequence[Poly]) -> Grid:
    head = scope.ring.atom("opaque", label, tuple(args)).poly
    return scope.shaped(expr, lambda place: symbols.entry(head, (), place), args)


def _unknown(scope: Scope, expr: Expr) -> Grid:
    """An uninterpreted function of the arguments, or of the free symbols if even those cannot be lowered."""
    label = (expr.op, expr.data, repr(expr.shape))
    try:
        if expr.op in ("const", "sym", "event", "prob", "deriv"):
            raise Unsupported
        if expr.op not in BINDERS:
            return _uninterpreted(scope, expr, (label, scope.layout(expr.args)), scope.packed(expr.args))
        variable, inner = scope.entered(expr)
        bodies = [binding.bind((variable,), body) for body in inner.packed(expr.args[1:2])]
        ends = [scope.end(end) for end in expr.args[2:]] if expr.op == "limit" else []
        return _uninterpreted(scope, expr, (label, inner.layout(expr.args[1:2])), bodies + ends)
    except Unsupported:
        if expr.op == "const":
            raise Undefined from None
    names = sorted(expr.free | scope.sizes)
    values = [
        [c.as_lambda() for c in scope.bound[n]] if n in scope.bound else [scope.ring.symbol(n).poly]
        for n in names
    ]
    serial = scope.ring.unread.setdefault(expr, len(scope.ring.unread))
    return _uninterpreted(scope, expr, serial, [value for group in values for value in group])


def _symbol(scope: Scope, expr: Expr) -> Grid:
    if expr.data in scope.bound and not expr.args:
        return scope.bound[expr.data]
    head, family = scope.ring.symbol(expr.data).poly, [scope.scalar(index) for index in expr.args]
    return scope.shaped(expr, lambda place: symbols.entry(head, family, place), family)


def _call(scope: Scope, expr: Expr) -> Grid:
    arguments = scope.packed(expr.args)
    head = symbols.call((expr.data, scope.layout(expr.args)), arguments, scope.ring.zero)
    return scope.shaped(expr, lambda place: symbols.entry(head, (), place), arguments)


def _constant(scope: Scope, expr: Expr) -> Grid:
    if expr is build.INFINITY:
        raise Undefined
    return grids.scalar(scope.ring.pi if expr is build.PI else powers.exp(scope.ring.one))


def _product(scope: Scope, expr: Expr) -> Grid:
    parts = _factors(expr)
    factor = scope.ring.product([scope.scalar(part) for part in parts if part.is_scalar]).checked()
    chain = [scope.lower(part) for part in parts if not part.is_scalar]
    if not chain:
        return grids.scalar(factor)
    return grids.product(chain).scaled(factor).each(Poly.checked)


def _factors(product: Expr) -> list[Expr]:
    """With the products of matrices inside it taken apart."""
    parts: list[Expr] = []
    for arg in product.args:
        parts += _factors(arg) if arg.op == "mul" and not arg.is_scalar and arg.size < 100 else [arg]
    return parts


def _power(scope: Scope, expr: Expr) -> Grid:
    base, exponent = expr.args[0], scope.scalar(expr.args[1])
    number = exponent.number
    if base.op == "norm" and base.data == "2":
        return grids.scalar(powers.raised(_squared_norm(scope, base), exponent * HALF))
    if base.is_scalar:
        return grids.scalar(powers.raised(scope.scalar(base), exponent))
    if base.op == "kron" and all(arg.shape[0] is arg.shape[1] for arg in base.args) and number == -1:
        return scope.lower(build.kron(*map(build.inverse, base.args)))
    matrix = scope.lower(base)
    if number is None:
        return grids.single(inverses.iterate(matrix.only, exponent))
    if number.denominator != 1 or number == 0:
        return grids.single(inverses.power(matrix.only, number))
    scope.ring.spend(abs(int(number)))
    factor = grids.inverse(matrix) if number < 0 else matrix
    return reduce(lambda a, b: (a @ b).each(Poly.checked), [factor] * abs(int(number)))


def _determinant(scope: Scope, expr: Expr) -> Grid:
    (matrix,) = expr.args
    if matrix.op == "kron" and all(arg.shape[0] is arg.shape[1] for arg in matrix.args):
        a, b = matrix.args
        return scope.lower(
            build.mul(build.power(build.det(a), b.shape[0]), build.power(build.det(b), a.shape[0]))
        )
    return grids.scalar(grids.determinant(scope.lower(matrix)))


def _squared_norm(scope: Scope, expr: Expr) -> Poly:
    return scope.lower(expr.args[0]).each(lambda entry: entry * entry).total()


def _norm(scope: Scope, expr: Expr) -> Grid:
    if expr.data == "2":
        return grids.scalar(powers.power(_squared_norm(scope, expr), HALF))
    if expr.data != "1" and not expr.args[0].is_scalar:
        raise Unsupported
    return grids.scalar(scope.lower(expr.args[0]).each(powers.absolute).total())


def _stack(scope: Scope, expr: Expr) -> Grid:
    index, inner = scope.entered(expr)
    grid = inner.lower(expr.args[1]).map(lambda cell: Matrix((index,), cell.columns, cell.body))
    return grid.cut(
        scope.axis(scope.part(expr.args[2])) if scope.ring.unroll or expr.args[2] is ONE else grid.rows,
        grid.columns,
    )


def _on_arguments(operation: Callable[..., Grid]) -> Callable[[Scope, Expr], Grid]:
    return lambda scope, expr: operation(*map(scope.lower, expr.args))


def _block(scope: Scope, expr: Expr) -> Grid:
    cells = [scope.lower(arg) for arg in expr.args]
    return grids.joined([cells[start : start + expr.data] for start in range(0, len(cells), expr.data)])


def _identity(scope: Scope, expr: Expr) -> Grid:
    return scope.shaped(expr, lambda place: indicators.delta(place[0] - place[1]))


_OPERATIONS: dict[str, Callable[[Scope, Expr], Grid]] = {
    "num": lambda scope, expr: grids.scalar(scope.ring.number(plain(expr.data)).checked()),
    "const": _constant,
    "sym": _symbol,
    "call": _call,
    "add": _on_arguments(lambda *terms: grids.entrywise(lambda *p: p[0].ring.sum(p), *terms)),
    "hadamard": _on_arguments(lambda *factors: grids.entrywise(lambda *p: p[0].ring.product(p), *factors)),
    "mul": _product,
    "pow": _power,
    "fn": lambda scope, e: grids.entrywise(lambda *p: functions.apply(e.data, *p), *map(scope.lower, e.args)),
    "identity": _identity,
    "filled": lambda scope, expr: scope.shaped(expr, lambda _: scope.ring.number(expr.data)),
    "transpose": _on_arguments(lambda grid: grid.T),
    "trace": _on_arguments(lambda grid: grids.scalar(grids.diagonal(grid).total())),
    "det": _determinant,
    "norm": _norm,
    "kron": _on_arguments(grids.kronecker),
    "vec": _on_arguments(grids.vectorised),
    "diag": _on_arguments(grids.diagonal_matrix),
    "diagonal": _on_arguments(grids.diagonal),
    "row": lambda scope, expr: grids.row_at(scope.lower(expr.args[0]), scope.scalar(expr.args[1])),
    "stack": _stack,
    "block": _block,
    "sum": analysis.summation,
    "prod": analysis.binder(ranges.product),
    "integral": analysis.binder(integrals.integrate),
    "over": analysis.over,
    "limit": analysis.limit,
    "deriv": analysis.derivative,
    "compare": analysis.compare,
    "cases": analysis.cases,
    "prob": analysis.probability,
    "expect": analysis.expect,
}
