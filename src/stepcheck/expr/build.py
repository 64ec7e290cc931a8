"""Constructors: one for each operation, with its meaning and its shape rule. They never simplify.

Indices count from 1. A size is a scalar expression: a number, a symbol, or a sum or product of sizes.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from stepcheck.expr.shape_words import misfit
from stepcheck.expr.tree import ONE, SCALAR, Expr, Shape, ShapeError, node

# Functions that act on each entry, with their numbers of arguments. `log` is natural; `Phi` is the standard
# normal distribution function; `binom(n, k)` is 0 for an integer k outside 0..n.
FUNCTIONS = {
    **dict.fromkeys(("exp", "log", "abs", "sign", "floor", "ceil", "sigmoid"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh"), 1),
    **dict.fromkeys(("gamma", "digamma", "erf", "Phi"), 1),
    **dict.fromkeys(("max", "min", "binom", "power"), 2),
}


@lru_cache(maxsize=512)
def num(value: int | Fraction) -> Expr:
    return node("num", (), Fraction(value), SCALAR)


ZERO, MINUS_ONE, TWO, HALF = num(0), num(-1), num(2), num(Fraction(1, 2))
PI, E, INFINITY = (node("const", (), name, SCALAR) for name in ("pi", "e", "inf"))


def sym(name: str, shape: Shape = SCALAR, indices: Sequence[Expr] = ()) -> Expr:
    """A symbol named in LaTeX. With indices it is one member of a family, whose name has a `#` for each.

    Members at different integers are unrelated values that share the family's shape and assumptions.
    """
    _need_scalars("an index", *indices)
    return node("sym", tuple(indices), name, shape)


UNREAD = "?"  # starts the name of a `call` that stands for notation we do not understand
CHANCE = node("sym", (), r"\omega_\ast", SCALAR)  # a hidden argument: the data behind an estimated function


def call(name: str, arguments: Sequence[Expr], shape: Shape = SCALAR) -> Expr:
    """An unknown smooth function. Assumptions under its name describe its values.

    A `#` in the name is an index, taken from the first arguments; a suffix such as `(|)` lists separators.
    """
    return node("call", tuple(arguments), name, shape)


def add(*terms: Expr) -> Expr:
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    return node("add", terms, None, _common_shape("add", terms))


def mul(*factors: Expr) -> Expr:
    """The matrix product, in order. Scalar factors may stand anywhere."""
    if len(factors) < 2:
        return factors[0] if factors else ONE
    shape = None
    for factor in factors:
        if factor.shape == SCALAR:
            continue
        if shape is not None and shape[1] is not factor.shape[0]:
            raise misfit("cannot multiply {} by {}", shape, factor.shape)
        shape = factor.shape if shape is None else (shape[0], factor.shape[1])
    return node("mul", factors, None, shape or SCALAR)


def power(base: Expr, exponent: Expr) -> Expr:
    """A real power. Of a matrix: an integer power, or the symmetric power of a positive definite one."""
    _need_scalars("an exponent", exponent)
    _need_square("a power", base)
    return node("pow", (base, exponent), None, base.shape)


def neg(value: Expr) -> Expr:
    return num(-value.data) if value.op == "num" else mul(MINUS_ONE, value)


def sub(left: Expr, right: Expr) -> Expr:
    return add(left, neg(right))


def inverse(value: Expr) -> Expr:
    return power(value, MINUS_ONE)


def div(numerator: Expr, denominator: Expr) -> Expr:
    _need_scalars("a denominator", denominator)
    return mul(numerator, inverse(denominator))


def sqrt(value: Expr) -> Expr:
    return power(value, HALF)


def fn(name: str, *arguments: Expr) -> Expr:
    """One of `FUNCTIONS`, entry by entry. A scalar argument is paired with every entry."""
    if FUNCTIONS[name] != len(arguments):
        raise ShapeError(f"{name} takes {FUNCTIONS[name]} argument(s)")
    matrices = [argument for argument in arguments if not argument.is_scalar]
    return node("fn", arguments, name, _common_shape("pair", matrices) if matrices else SCALAR)


def identity(size: Expr) -> Expr:
    return ONE if size is ONE else node("identity", (), None, (size, size))


def filled(value: int, shape: Shape) -> Expr:
    """The matrix whose entries are all `value`."""
    return num(value) if shape == SCALAR else node("filled", (), value, shape)


def transpose(value: Expr) -> Expr:
    return value if value.is_scalar else node("transpose", (value,), None, value.shape[::-1])


def trace(value: Expr) -> Expr:
    _need_square("a trace", value)
    return node("trace", (value,), None, SCALAR)


def det(value: Expr) -> Expr:
    _need_square("a determinant", value)
    return node("det", (value,), None, SCALAR)


def norm(value: Expr, kind: str = "2") -> Expr:
    """The "1", "2" or "inf" norm of all the entries; "2" of a matrix is the Frobenius norm."""
    return node("norm", (value,), kind, SCALAR)


def hadamard(*factors: Expr) -> Expr:
    return node("hadamard", factors, None, _common_shape("pair", factors))


def kron(left: Expr, right: Expr) -> Expr:
    rows, columns = (size_product(a, b) for a, b in zip(left.shape, right.shape, strict=True))
    return node("kron", (left, right), None, (rows, columns))


def vec(value: Expr) -> Expr:
    """The columns, one below the other."""
    return node("vec", (value,), None, (size_product(*value.shape), ONE))


def diag(value: Expr) -> Expr:
    """The diagonal matrix with a column's entries, or the column of a square matrix's diagonal."""
    rows, columns = value.shape
    if columns is ONE:
        return node("diag", (value,), None, (rows, rows))
    _need_square("a diagonal", value)
    return node("diagonal", (value,), None, (rows, ONE))


def row(matrix: Expr, index: Expr) -> Expr:
    """Row `index`, as a row. Of a column, that is one entry."""
    _need_scalars("an index", index)
    return node("row", (matrix, index), None, (ONE, matrix.shape[1]))


def column(matrix: Expr, index: Expr) -> Expr:
    return transpose(row(transpose(matrix), index))


def entry(matrix: Expr, i: Expr, j: Expr) -> Expr:
    return row(transpose(row(matrix, i)), j)


def stack(index: Expr, body: Expr, count: Expr) -> Expr:
    """The matrix whose row `index` is `body`, for index = 1..count."""
    if body.shape[0] is not ONE:
        raise misfit("cannot use {} as a row", body.shape)
    return node("stack", (index, body, count), None, (count, body.shape[1]))


def block(rows: Sequence[Sequence[Expr]]) -> Expr:
    """A matrix written out in entries or blocks. `data` is the number of blocks in a row."""
    widths = [cell.shape[1] for cell in rows[0]]
    for cells in rows:
        if [c.shape[1] for c in cells] != widths or any(c.shape[0] is not cells[0].shape[0] for c in cells):
            raise ShapeError("the blocks of the matrix do not line up")
    shape = (size_sum(*(cells[0].shape[0] for cells in rows)), size_sum(*widths))
    return node("block", tuple(cell for cells in rows for cell in cells), len(widths), shape)


def total(index: Expr, body: Expr, first: Expr, last: Expr) -> Expr:
    """The sum over the integers first..last. `last` may be INFINITY; it is at least first - 1."""
    _need_scalars("a limit", index, first, last)
    return node("sum", (index, body, first, last), None, body.shape)


def product(index: Expr, body: Expr, first: Expr, last: Expr) -> Expr:
    _need_scalars("a factor of a product", index, body, first, last)
    return node("prod", (index, body, first, last), None, SCALAR)


def integral(variable: Expr, body: Expr, lower: Expr, upper: Expr) -> Expr:
    """A definite integral; a limit may be INFINITY or neg(INFINITY). A vector has them in each entry."""
    _need_scalars("a limit", lower, upper)
    return node("integral", (variable, body, lower, upper), None, body.shape)


def over(kind: str, variable: Expr, body: Expr, domain: str, parameters: Sequence[Expr] = ()) -> Expr:
    """A "sum", "prod", "integral", "max" or "min" over a non-empty set known only by name and parameters.

    A `prob` is normalised in a variable over any set, without parameters, that sums or integrates it.
    """
    if kind not in ("sum", "integral"):
        _need_scalars(f"the body of a {kind}", body)
    return node("over", (variable, body, *parameters), (kind, domain), body.shape)


def limit(variable: Expr, body: Expr, point: Expr) -> Expr:
    _need_scalars("a limit", variable, point)
    return node("limit", (variable, body, point), None, body.shape)


def deriv(variable: Expr, body: Expr, point: Expr) -> Expr:
    """The derivative of `body` by the plain symbol `variable`, whose entries vary freely, at `point`.

    Of a scalar it has the variable's shape, and by a scalar the body's. Of a column by a column it is the
    Jacobian, with one row for each entry of the body.
    """
    _common_shape("match", (variable, point))
    return node("deriv", (variable, body, point), None, _derivative_shape(body, variable))


def partial(body: Expr, target: Expr) -> Expr:
    """A derivative as authors write it: by a symbol, an entry, a family's member or a square.

    `settle` turns it into `deriv` once definitions are substituted; `sample` and `prove` never see it.
    """
    return node("partial", (body, target), None, _derivative_shape(body, target))


def at(variable: Expr, body: Expr, point: Expr) -> Expr:
    """`body` where `variable` is `point`. `settle` substitutes it, after the derivatives inside."""
    _common_shape("match", (variable, point))
    return node("at", (variable, body, point), None, body.shape)


def argopt(sense: str, variable: Expr, objective: Expr, others: Sequence[Expr] = ()) -> Expr:
    """Where the objective has its "min" or "max", jointly with the `others` variables.

    The judge turns it into a claim about objectives.
    """
    _need_scalars("an objective", objective)
    return node("argopt", (variable, objective, *others), sense, variable.shape)


def compare(relation: str, left: Expr, right: Expr) -> Expr:
    """1 where the relation ("=", "!=", "<" or "<=") holds, else 0. With "=" it is Kronecker's delta."""
    _need_scalars("a comparison", left, right)
    return node("compare", (left, right), relation, SCALAR)


def cases(branches: Sequence[tuple[Expr, Expr]]) -> Expr:
    """The value of the first (condition, value) whose condition is not 0; undefined if there is none."""
    shape = _common_shape("choose between", [value for _, value in branches])
    return node("cases", tuple(part for branch in branches for part in branch), None, shape)


def event(variable: str, value: Expr, indices: Sequence[Expr] = ()) -> Expr:
    """The named random variable (or that member of a family) takes `value`. Stands only inside `prob`."""
    return node("event", (value, *indices), variable, SCALAR)


def prob(name: str, events: Sequence[Expr], given: Sequence[Expr] = ()) -> Expr:
    """The positive density or mass of `events` given `given`, under the joint distribution called `name`.

    `data` is (name, number of events); `args` holds the events and then the given ones.
    """
    return node("prob", (*events, *given), (name, len(events)), SCALAR)


def expect(body: Expr, measure: str = "", given: Sequence[Expr] = ()) -> Expr:
    """The mean over the symbols that have a `Law`, conditional on the random symbols in `given`.

    Each named measure is another distribution of the same symbols; what a `Law` states holds under "".
    """
    return node("expect", (body, *given), measure, body.shape)


def shown(template: str, meaning: Expr, arguments: Sequence[Expr]) -> Expr:
    """`meaning`, printed as the LaTeX `template` with an argument at each `#`. `settle` unwraps it."""
    return node("shown", (meaning, *arguments), template, meaning.shape)


def covariance(left: Expr, right: Expr, measure: str = "", given: Sequence[Expr] = ()) -> Expr:
    a, b = (sub(value, expect(value, measure, given)) for value in (left, right))
    return expect(mul(a, transpose(b)), measure, given)


def size_sum(*sizes: Expr) -> Expr:
    """Sizes are compared by identity, so their sums and products have one spelling."""
    terms = [term for size in sizes for term in (size.args if size.op == "add" else (size,))]
    number = sum(term.data for term in terms if term.op == "num")
    symbols = sorted((term for term in terms if term.op != "num"), key=repr)
    return add(*symbols, *([num(number)] if number else []))


def size_product(*sizes: Expr) -> Expr:
    factors = [factor for size in sizes for factor in (size.args if size.op == "mul" else (size,))]
    number = Fraction(1)
    for factor in factors:
        number *= factor.data if factor.op == "num" else 1
    symbols = sorted((factor for factor in factors if factor.op != "num"), key=repr)
    return mul(*([num(number)] if number != 1 else []), *symbols)


def _derivative_shape(body: Expr, variable: Expr) -> Shape:
    if body.is_scalar or variable.is_scalar:
        return variable.shape if body.is_scalar else body.shape
    if body.shape[1] is ONE and variable.shape[1] is ONE:
        return (body.shape[0], variable.shape[0])
    raise misfit("cannot differentiate {} by {}", body.shape, variable.shape)


def _common_shape(verb: str, values: Sequence[Expr]) -> Shape:
    shape = values[0].shape
    for value in values:
        if value.shape != shape:
            raise misfit(f"cannot {verb} {{}} and {{}}", shape, value.shape)
    return shape


def _need_scalars(role: str, *values: Expr) -> None:
    for value in values:
        if value.shape != SCALAR:
            raise misfit(role + " must be a scalar, not {}", value.shape)


def _need_square(role: str, value: Expr) -> None:
    if value.shape[0] is not value.shape[1]:
        raise misfit(role + " needs a square matrix, not {}", value.shape)
