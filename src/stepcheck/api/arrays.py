"""The value of an expression on NumPy arrays."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stepcheck import sample
from stepcheck.api.convert import Reader, latex_name
from stepcheck.api.errors import UsageError
from stepcheck.api.scope import Scope, unfold
from stepcheck.api.term import Value
from stepcheck.expr.settle import settle
from stepcheck.expr.tree import ONE


def evaluate(expression: Value, values: Mapping[Any, ArrayLike]) -> float | NDArray[np.float64]:
    """A float for a scalar, a 1-D array for a column, and otherwise a 2-D array.

    `values` is keyed by symbols or their names. Sizes are taken from the arrays, and definitions are put in.
    """
    reader, scope = Reader(), Scope()
    expr = reader.read(expression)
    scope.admit(reader.sources)
    arrays = {_name(key): _array(key, value) for key, value in values.items()}
    expr = settle(unfold(expr, [rule for rule in scope.rules if rule.pattern.data not in arrays]))
    if "argopt" in expr.ops:
        raise UsageError(
            "argmin and argmax cannot be evaluated: evaluate the formula that a step gives for it"
        )
    try:
        result = np.asarray(sample.evaluate(expr, arrays), dtype=np.float64)
    except ValueError as error:
        raise UsageError(str(error)) from None
    if expr.is_scalar:
        return float(result.item())
    return result.reshape(-1) if expr.shape[1] is ONE else result


def _name(key: Any) -> str:
    if isinstance(key, str):
        return latex_name(key)
    name: str = Reader().plain(key, "a key of the values").data
    return name


def _array(key: Any, value: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise UsageError(f"the value of {key} must be a real number or an array of them")
    return array.astype(np.float64)
