"""What SymPy lacks or gets wrong. Each function takes SymPy objects and keeps them as written."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

from stepcheck.api import convert
from stepcheck.api.convert import Reader, pick
from stepcheck.api.errors import UsageError
from stepcheck.api.scope import Rows
from stepcheck.api.statements import fitted
from stepcheck.api.term import Term, Value, combine, make_term, transposed
from stepcheck.expr import build, derived
from stepcheck.expr.shape_words import describe
from stepcheck.expr.tree import ONE, Expr


def hold(value: Value) -> Term:
    """`value`, protected from now on: `hold(y - X*w).T` is not multiplied out, nor `hold(x)/x` cancelled."""
    return combine(build.add, value)


def inv(matrix: Value) -> Term:
    """The inverse. Unlike SymPy's, it does not cancel on sight, so a check notes that it must exist."""
    return combine(build.inverse, matrix)


def dot(left: Value, right: Value) -> Term:
    """The inner product of two columns, as a scalar."""

    def inner(a: Expr, b: Expr) -> Expr:
        if a.shape != b.shape or a.shape[1] is not ONE:
            shapes = f"{describe(a.shape)} and {describe(b.shape)}"
            raise UsageError(f"dot needs two columns of one length, not {shapes}")
        return build.mul(transposed(a), b)

    return combine(inner, left, right)


def norm(value: Value, kind: Literal[1, 2, "inf"] = 2) -> Term:
    """A norm of all the entries. The 2-norm of a matrix is therefore its Frobenius norm."""
    if kind not in (1, 2, "inf"):
        raise UsageError(f'the kind of a norm is 1, 2 or "inf", not {kind!r}')
    return combine(lambda expr: build.norm(expr, str(kind)), value)


def tr(matrix: Value) -> Term:
    return combine(build.trace, matrix)


def det(matrix: Value) -> Term:
    return combine(build.det, matrix)


def diag(value: Value) -> Term:
    """The diagonal matrix of a column, or the diagonal of a square matrix as a column."""
    return combine(build.diag, value)


def vec(matrix: Value) -> Term:
    """The columns, one below the other."""
    return combine(build.vec, matrix)


def kron(left: Value, right: Value) -> Term:
    return combine(build.kron, left, right)


def hadamard(first: Value, second: Value, *others: Value) -> Term:
    return combine(build.hadamard, first, second, *others)


def block(rows: Sequence[Sequence[Value]]) -> Term:
    """A matrix of blocks, which may be scalars."""
    reader = Reader()
    if not rows or not all(isinstance(cells, Sequence) and cells for cells in rows):
        raise UsageError("block takes a list of rows, such as block([[A, B], [C, D]])")
    return make_term(build.block([reader.each(cells) for cells in rows]), reader.sources)


def entrywise(function: Callable[[Any], Value], matrix: Value) -> Term:
    """A scalar function, such as `sympy.exp` or `lambda t: t**2`, of each entry."""
    reader = Reader()
    return make_term(convert.entrywise(reader, function, reader.read(matrix)), reader.sources)


def sigmoid(value: Value) -> Term:
    """The logistic function 1/(1 + exp(-t)), of each entry."""
    return combine(lambda expr: build.fn("sigmoid", expr), value)


def softmax(column: Value) -> Term:
    return combine(lambda z: build.shown(r"\operatorname{softmax}(#)", derived.softmax(z), [z]), column)


def row(matrix: Value, index: Value) -> Term:
    """Row `index`, counted from 1. That of a data matrix X prints as x_i^T, so `row(X, i).T` is x_i."""
    reader = Reader()
    whole, i = reader.each([matrix, index])
    line = build.row(whole, _within(i, whole.shape[0]))
    if not line.is_scalar and whole.op == "sym" and re.fullmatch("[A-Z]", whole.data):
        rows = Rows(whole, whole.data.lower() + "_{#}")
        reader.sources[rows], line = None, rows.row(i)
    return make_term(line, reader.sources)


def column(matrix: Value, index: Value) -> Term:
    """Column `index`, counted from 1."""
    return combine(lambda whole, j: build.column(whole, _within(j, whole.shape[1])), matrix, index)


def entry(matrix: Value, i: Value, j: Value | None = None) -> Term:
    """One entry, counted from 1. A vector takes one index."""

    def of_vector(vector: Expr, index: Expr) -> Expr:
        if ONE not in vector.shape:
            raise UsageError(f"an entry of {describe(vector.shape)} needs two indices")
        return pick(vector, *((index, ONE) if vector.shape[1] is ONE else (ONE, index)))

    return combine(of_vector, matrix, i) if j is None else combine(pick, matrix, i, j)


def _within(index: Expr, size: Expr) -> Expr:
    pick(build.filled(0, (size, ONE)), index, ONE)
    return index


def grad(function: Value, variable: Value, at: Value | None = None) -> Term:
    """The derivative of a scalar, in the shape of the variable: a scalar, a column or a matrix."""
    if not hold(function).expression.is_scalar:
        raise UsageError("grad needs a scalar function: for a column, use jacobian")
    return jacobian(function, variable, at)


def jacobian(function: Value, variable: Value, at: Value | None = None) -> Term:
    """The derivative of a column by a column, one row for each entry of the function, or by a scalar."""
    derivative = hold(function).diff(variable)
    if at is None:
        return derivative
    symbol = Reader().plain(variable, "the variable of a derivative at a point")
    return combine(lambda body, point: build.at(symbol, body, fitted(point, symbol)), derivative, at)


def hessian(function: Value, variable: Value) -> Term:
    return jacobian(grad(function, variable), variable)


def _optimiser(sense: str, objective: Value, variable: Value) -> Term:
    reader = Reader()
    body, symbol = reader.read(objective), reader.plain(variable, f"the variable of arg{sense}")
    return make_term(build.argopt(sense, symbol, body), reader.sources)


def argmin(objective: Value, variable: Value) -> Term:
    return _optimiser("min", objective, variable)


def argmax(objective: Value, variable: Value) -> Term:
    return _optimiser("max", objective, variable)
