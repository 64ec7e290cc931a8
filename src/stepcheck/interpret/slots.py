"""A slot: an expression whose sizes are still being matched, and how to build it afterwards."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from stepcheck.expr import build
from stepcheck.expr.shape_words import UNKNOWN_SIZE
from stepcheck.expr.tree import ONE, Expr, Shape
from stepcheck.interpret.sizes import Size

if TYPE_CHECKING:
    from stepcheck.interpret.shapes import Shapes

UNIT = Size(ONE)
_UNKNOWN = build.sym(UNKNOWN_SIZE)


@dataclass(slots=True)
class Slot:
    rows: Size
    columns: Size
    make: Callable[[], Expr]
    number: Fraction | None = None  # a written number can stand for a vector of them

    @property
    def is_scalar(self) -> bool:
        return self.rows is self.columns is UNIT or (self.rows.is_one and self.columns.is_one)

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

    def known_shape(self) -> Shape:
        return (self.rows.known() or _UNKNOWN, self.columns.known() or _UNKNOWN)


def fixed(rows: Size, columns: Size, expr: Expr) -> Slot:
    return Slot(rows, columns, lambda: expr)


def made(rows: Size, columns: Size, maker: Callable[..., Expr], *parts: Slot) -> Slot:
    return Slot(rows, columns, lambda: maker(*(part.make() for part in parts)))


def like(model: Slot, maker: Callable[..., Expr], *parts: Slot) -> Slot:
    return made(model.rows, model.columns, maker, *parts)


def scalar(maker: Callable[..., Expr], *parts: Slot) -> Slot:
    return made(UNIT, UNIT, maker, *parts)


def operands(shapes: Shapes, expr: Expr) -> list[Slot]:
    return [shapes.slot(arg) for arg in expr.args]


def flipped(slot: Slot) -> Slot:
    return made(slot.columns, slot.rows, build.transpose, slot)


def need_scalar(shapes: Shapes, role: str, *slots: Slot) -> None:
    for slot in slots:
        for size in (slot.rows, slot.columns):
            shapes.need(size, UNIT, role + " must be a scalar, not {}", slot)


def need_square(shapes: Shapes, role: str, slot: Slot) -> None:
    shapes.need(slot.rows, slot.columns, role + " needs a square matrix, not {}", slot)
