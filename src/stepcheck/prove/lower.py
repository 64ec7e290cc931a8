"""From an expression to its normal form: one function for each operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from stepcheck.expr import build
from stepcheck.expr.tree import BINDERS, ONE, Expr
from stepcheck.prove import grids
from stepcheck.prove.form import (
    binding,
    calculus,
    functions,
    indicators,
    integrals,
    inverses,
    limits,
    matrices,
    moments,
    powers,
    ranges,
    signs,
    sums,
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

    def shaped(self, expr: Expr, entry: Callable[[Sequence[Poly]], Poly], uses: Sequence[Poly] = ()) -> Grid:
        """The matrix of the expression's shape with the given general entry, which `uses` some values."""
        taken = frozenset().union(*(value.free for value in uses))
        parts = [self.part(size) for size in expr.shape]
        rows, columns = (
            matrices.slots(self.ring, s, p, taken) for s, p in zip(("row", "column"), parts, strict=True)
        )
        grid = grids.single(Matrix(rows, columns, entry([index.poly for index in rows + columns])))
        return grid.cut(*map(self._axis, parts)) if self.ring.unroll else grid

    def _axis(self, part: grids.Part) -> grids.Axis:
        count = part[0].number if part else None
        return ((),) * int(count) if count and count <= ranges.LARGEST_WRITTEN_OUT else (part,)

    def variable(self, symbol: Expr, atom: Atom) -> Scope:
        value = self.shaped(symbol, lambda place: symbols.entry(atom.poly, (), place))
        return self.binding(symbol.data, value)

    def entered(self, expr: Expr) -> tuple[Atom, Scope]:
        """The variable of a binder other than a derivative, and the scope of its body."""
        ring, (symbol, body, *rest) = self.ring, expr.args
        self.check_binder(expr)
        sizes = tuple(size for side in symbol.shape for size in self.part(side))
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
            atom = ring.variable(f"{expr.data} {symbol.shape}"[2:], self.packed(rest))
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
    factor = scope.ring.product(scope.scalar(arg) for arg in expr.args if arg.is_scalar).checked()
    chain = [scope.lower(arg) for arg in expr.args if not arg.is_scalar]
    if not chain:
        return grids.scalar(factor)
    return reduce(Grid.__matmul__, chain).scaled(factor).each(Poly.checked)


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
        raise Unsupported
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
        scope._axis(scope.part(expr.args[2])) if scope.ring.unroll or expr.args[2] is ONE else grid.rows,
        grid.columns,
    )


def _binder(operation: Callable[[Atom, Poly], Poly]) -> Callable[[Scope, Expr], Grid]:
    def lower(scope: Scope, expr: Expr) -> Grid:
        variable, inner = scope.entered(expr)
        body = inner.lower(expr.args[1])
        taken = frozenset().union(*(end.free for end in variable.args))
        return body.map(lambda cell: _clear_of(cell, taken)).each(lambda entry: operation(variable, entry))

    return lower


def _clear_of(cell: Matrix, taken: frozenset[Atom]) -> Matrix:
    if taken.isdisjoint(cell.indices):
        return cell
    rows, columns = (tuple(cell.ring.index(i.args[1]) for i in side) for side in (cell.rows, cell.columns))
    return Matrix(rows, columns, cell.on(rows + columns))


def _over(scope: Scope, expr: Expr) -> Grid:
    if expr.data[0] not in ("sum", "integral"):
        raise Unsupported
    return _binder(lambda variable, body: sums.total((variable,), body))(scope, expr)


def _limit(scope: Scope, expr: Expr) -> Grid:
    point = scope.end(expr.args[2])

    def both_sides(variable: Atom, body: Poly) -> Poly:
        value = limits.limit(body, variable, point, 1)
        if not limits.infinite(point) and not powers.vanishes(
            value - limits.limit(body, variable, point, -1)
        ):
            raise Unsupported
        return value

    try:
        return _binder(both_sides)(scope, expr)
    except Undefined:
        raise Unsupported from None


def _derivative(scope: Scope, expr: Expr) -> Grid:
    """Each block of the variable is a new unconstrained one; the point's properties enter only afterwards."""
    ring, (symbol, body, at) = scope.ring, expr.args
    scope.check_binder(expr)
    ring.use("the rules of differentiation")
    point = scope.lower(at)
    heads = [[ring.variable("real") for _ in row] for row in point.cells]
    pairs = [list(zip(ours, row, strict=True)) for ours, row in zip(heads, point.cells, strict=True)]
    variable = Grid(
        tuple(
            tuple(c.with_body(symbols.entry(h.poly, (), [i.poly for i in c.indices])) for h, c in row)
            for row in pairs
        )
    )
    value = scope.binding(symbol.data, variable).lower(body)
    values = {head: cell.as_lambda() for row in pairs for head, cell in row}

    def by(head: Atom, like: Matrix, cell: Matrix) -> Matrix:
        rows, columns = (tuple(ring.index(i.args[1]) for i in side) for side in (like.rows, like.columns))
        slope = binding.substitute(calculus.derivative(cell.body, head, rows + columns), values)
        if body.is_scalar or symbol.is_scalar:
            return Matrix(cell.rows + rows, cell.columns + columns, slope)
        return Matrix(cell.rows, rows, slope)

    if body.is_scalar:
        return Grid(tuple(tuple(by(head, like, value.only) for head, like in row) for row in pairs))
    if symbol.is_scalar:
        return value.map(lambda cell: by(*pairs[0][0], cell))
    return Grid(tuple(tuple(by(*pair[0], row[0]) for pair in pairs) for row in value.cells))


def _compare(scope: Scope, expr: Expr) -> Grid:
    gap = scope.scalar(expr.args[1]) - scope.scalar(expr.args[0])
    if expr.data in ("=", "!="):
        return grids.scalar(indicators.delta(gap) if expr.data == "=" else 1 - indicators.delta(gap))
    return grids.scalar(indicators.above(gap) if expr.data == "<" else 1 - indicators.above(-gap))


def _cases(scope: Scope, expr: Expr) -> Grid:
    """Where no condition holds the value is undefined, so the last branch may take all that is left."""
    branches = list(zip(expr.args[::2], expr.args[1::2], strict=True))
    left, parts = scope.ring.one, []
    for condition, value in branches[:-1]:
        test = scope.scalar(condition)
        holds = test if powers.vanishes(test * test - test) else 1 - indicators.delta(test)
        if not powers.vanishes(left * holds):
            parts.append(_branch(scope, value, left * holds))
        left = indicators.settled(left * (1 - holds))
    if left or not parts:
        parts.append(_branch(scope, branches[-1][1], left))
    return reduce(Grid.__add__, parts)


def _branch(scope: Scope, value: Expr, chosen: Poly) -> Grid:
    """A branch that has no value where it is not chosen would spoil the sum of all branches."""
    grid = scope.lower(value)
    if chosen != scope.ring.one:
        for cell in grid:
            divisors = [a for mono in cell.body.terms for a, e in mono if e < 0 or a.kind == "power"]
            if any(not a.free.isdisjoint(chosen.free) and signs.of_atom(a) & signs.ZERO for a in divisors):
                raise Unsupported
    return grid.scaled(chosen)


def _probability(scope: Scope, expr: Expr) -> Grid:
    ring, (name, count) = scope.ring, expr.data
    events = [
        moments.event(event.data, scope.packed(event.args[1:]), scope.packed(event.args[:1]), ring)
        for event in expr.args
    ]
    if count < len(events):
        ring.use("the definition of conditional probability")
    joint, given = (moments.joint(name, ring.sum(part)) for part in (events, events[count:]))
    return grids.scalar(powers.divide(joint, given))


def _expect(scope: Scope, expr: Expr) -> Grid:
    body, *conditions = expr.args
    given = [
        value
        for c in conditions
        for value in (
            [scope.ring.symbol(c.data).poly]
            if c.op == "sym" and not c.args and c.data not in scope.bound
            else scope.packed([c])
        )
    ]
    taken = frozenset().union(*(value.free for value in given))
    inner = scope.lower(body).map(lambda cell: _clear_of(cell, taken))
    return inner.each(lambda entry: moments.expect(entry, expr.data, given))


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
    "sum": _binder(ranges.between),
    "prod": _binder(ranges.product),
    "integral": _binder(integrals.integrate),
    "over": _over,
    "limit": _limit,
    "deriv": _derivative,
    "compare": _compare,
    "cases": _cases,
    "prob": _probability,
    "expect": _expect,
}
