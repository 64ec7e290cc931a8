"""The value of an expression on the user's own arrays."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from stepcheck.expr.claims import Assumptions
from stepcheck.expr.tree import ONE, SCALAR, Expr
from stepcheck.sample.draw import Indices
from stepcheck.sample.dual import Array, Value
from stepcheck.sample.floats import Floats
from stepcheck.sample.plans import SCREENING
from stepcheck.sample.scope import Scope
from stepcheck.sample.setting import Facts, Setting
from stepcheck.sample.work import Budget, Exhausted, Invalid
from stepcheck.sample.world import World

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_ABSTRACT = {
    "call": "an unknown function",
    "prob": "an abstract probability",
    "over": "a set known only by name",
    "expect": "an expectation",
}


class _Given(World):
    def __init__(self, arrays: dict[str, Array]) -> None:
        setting = Setting(Assumptions(), Facts(frozenset(), (), (), ()))
        super().__init__(setting, SCREENING[0], Floats(worst_condition=1e17), Budget(math.inf))
        self.arrays = arrays

    def symbol(self, scope: Scope, symbol: Expr, indices: Indices) -> Value:
        if symbol.data not in self.arrays:
            raise Invalid(f"no value is given for {symbol.data}")
        array = self.arrays[symbol.data]
        for index in indices:
            if array.ndim == 0 or index not in range(1, len(array) + 1):
                raise Invalid(f"{symbol.data} has no member {index:g}")
            array = array[int(index) - 1]
        shape = scope.shape(symbol) or (1, 1)
        if [n for n in array.shape if n != 1] != [n for n in shape if n != 1]:
            raise Invalid(f"{symbol.data} has shape {array.shape}, but {shape} is needed")
        return array.item() if symbol.shape == SCALAR else array.reshape(shape)


def evaluate(expr: Expr, values: Mapping[str, ArrayLike]) -> Array:
    """A 0-dimensional array for a scalar, else a matrix. Raises ValueError if there is no value.

    Sizes are read from the arrays unless they are given. A vector may have one axis or two, and a family is
    one array whose first axes are its indices.
    """
    for op, what in _ABSTRACT.items():
        if op in expr.ops:
            raise ValueError(f"cannot evaluate {what} on arrays")
    arrays = {name: np.asarray(value, dtype=float) for name, value in values.items()}
    try:
        with np.errstate(all="ignore"):
            result = np.array(_Given(_sizes(expr, arrays) | arrays).root.value(expr))
    except (Invalid, Exhausted) as error:
        raise ValueError(f"cannot evaluate the expression: {error}") from None
    return result.reshape(()) if expr.is_scalar else result


def _sizes(expr: Expr, arrays: dict[str, Array]) -> dict[str, Array]:
    parts = list(expr.walk())
    lasts = {part.args[0]: part.args[-1] for part in parts if part.op in ("sum", "prod", "stack")}
    pairs: list[tuple[Expr | None, int]] = []
    members: list[tuple[Expr | None, int]] = []
    for part in parts:
        if part.op == "sym" and part.data in arrays:
            lengths = arrays[part.data].shape
            members += zip(map(lasts.get, part.args), lengths, strict=False)
            own = lengths[len(part.args) :]
            pairs += zip(
                part.shape if len(own) == 2 else [n for n in part.shape if n is not ONE], own, strict=False
            )
    found = [(size.data, length) for size, length in pairs + members if size and size.op == "sym"]
    return {name: np.array(float(length)) for name, length in reversed(found)}
