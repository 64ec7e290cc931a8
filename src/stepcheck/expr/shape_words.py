"""Shapes in words, and the error for shapes that do not fit."""

from __future__ import annotations

from stepcheck.expr.tree import ONE, SCALAR, Expr, Shape, ShapeError

UNKNOWN_SIZE = "?"


def misfit(problem: str, *shapes: Shape) -> ShapeError:
    """The problem has a {} for each shape."""
    return ShapeError(problem.format(*map(describe, shapes)), shapes)


def is_firm(size: Expr) -> bool:
    """Whether it is known, and not a sum: p_0 + p_1 may be what the note calls p elsewhere."""
    if size.op == "mul":
        return all(map(is_firm, size.args))
    return size.op != "add" and _size_text(size) != UNKNOWN_SIZE


def describe(shape: Shape) -> str:
    """A shape in words, for messages."""
    rows, columns = map(_size_text, shape)
    if shape == SCALAR:
        return "a scalar"
    if shape[1] is ONE:
        return f"a column of length {rows}"
    return f"a row of length {columns}" if shape[0] is ONE else f"a matrix of size {rows}×{columns}"


def _size_text(size: Expr) -> str:
    if size.op in ("add", "mul"):
        return "(" + ("+" if size.op == "add" else "·").join(map(_size_text, size.args)) + ")"
    name = repr(size)
    # Sizes that the note never names have an internal name, which would tell the reader nothing.
    if size.args or "operatorname" in name:
        return UNKNOWN_SIZE
    return name if name.isalnum() or name == UNKNOWN_SIZE else f"${name}$"
