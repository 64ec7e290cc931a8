"""Values, and forward-mode differentiation of their sums, products and rearrangements.

A value is a number (a float or a ball), an array of numbers, or a `Dual` of values. The last two axes of an
array are rows and columns. Axes before them are batch axes, counted leftwards from 0: each holds the points
of one integral, the directions of one derivative or the atoms of one source of randomness.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

Value: TypeAlias = Any
Array: TypeAlias = "np.ndarray[Any, Any]"


class Dual:
    """value + slope * ε. Each derivative has its own ε, named by `tag`; higher tags stand outermost."""

    __slots__ = ("slope", "tag", "value")
    __array_ufunc__ = None  # makes `array * dual` come here

    def __init__(self, tag: int, value: Value, slope: Value) -> None:
        self.tag, self.value, self.slope = tag, value, slope

    def __add__(self, other: Value) -> Dual:
        if type(other) is not Dual or other.tag < self.tag:
            return Dual(self.tag, self.value + other, self.slope)
        if other.tag > self.tag:
            return other + self
        return Dual(self.tag, self.value + other.value, self.slope + other.slope)

    def __mul__(self, other: Value) -> Dual:
        if type(other) is not Dual or other.tag < self.tag:
            return Dual(self.tag, self.value * other, self.slope * other)
        if other.tag > self.tag:
            return other * self
        return Dual(self.tag, self.value * other.value, self.slope * other.value + self.value * other.slope)

    def __matmul__(self, other: Value) -> Dual:
        if type(other) is not Dual or other.tag < self.tag:
            return Dual(self.tag, self.value @ other, self.slope @ other)
        if other.tag > self.tag:
            return other.__rmatmul__(self)
        return Dual(self.tag, self.value @ other.value, self.slope @ other.value + self.value @ other.slope)

    def __rmatmul__(self, other: Value) -> Dual:
        return Dual(self.tag, other @ self.value, other @ self.slope)

    def __neg__(self) -> Dual:
        return Dual(self.tag, -self.value, -self.slope)

    def __sub__(self, other: Value) -> Dual:
        return self + -other  # type: ignore[no-any-return]

    def __rsub__(self, other: Value) -> Dual:
        return -self + other  # type: ignore[no-any-return]

    __radd__ = __add__
    __rmul__ = __mul__


def primal(x: Value) -> Value:
    while type(x) is Dual:
        x = x.value
    return x


def top_tag(*values: Value) -> int:
    """The outermost tag, or -1 if nothing is being differentiated."""
    top = -1
    for x in values:
        if type(x) is Dual and x.tag > top:
            top = x.tag
    return top


def split(x: Value, tag: int) -> tuple[Value, Value]:
    if type(x) is Dual and x.tag == tag:
        return x.value, x.slope
    x0 = primal(x)
    return x, np.zeros(x0.shape[-2:]) if type(x0) is np.ndarray else 0.0


def as_array(x: Value) -> Array:
    return x if type(x) is np.ndarray else np.array(x, ndmin=2)


def linear(change: Callable[[Array], Value], x: Value) -> Value:
    """Apply a linear map of arrays."""
    if type(x) is Dual:
        return Dual(x.tag, linear(change, x.value), linear(change, x.slope))
    return change(x if type(x) is np.ndarray else as_array(x))


def jointly(change: Callable[[list[Array]], Value], values: Sequence[Value]) -> Value:
    """Apply a map that is linear in several arrays together."""
    tag = top_tag(*values)
    if tag < 0:
        return change([as_array(x) for x in values])
    parts, slopes = zip(*(split(x, tag) for x in values), strict=True)
    return Dual(tag, jointly(change, parts), jointly(change, slopes))


def scalar(x: Value) -> Value:
    """A 1x1 value as a plain number, unless it has batch axes."""
    if type(x) is Dual:
        return Dual(x.tag, scalar(x.value), scalar(x.slope))
    return x.item() if type(x) is np.ndarray and x.size == 1 else x


def matrix(x: Value) -> Value:
    return x if type(x) is np.ndarray else linear(lambda a: a, x)


def transposed(x: Value) -> Value:
    return linear(lambda a: a.swapaxes(-1, -2), x)


def column(x: Value, j: int) -> Value:
    return linear(lambda a: a[..., j : j + 1], x)


def entry_sum(x: Value) -> Value:
    return scalar(linear(lambda a: a.sum((-1, -2), keepdims=True), x))


def trace(x: Value) -> Value:
    return entry_sum(linear(lambda a: a.diagonal(0, -1, -2)[..., None], x))


def shape_of(x: Value) -> tuple[int, int]:
    *_, rows, columns = as_array(primal(x)).shape
    return rows, columns


def join(values: Sequence[Value], axis: int) -> Value:
    """Put matrices below (axis -2) or beside (axis -1) each other."""
    if len(values) == 1:
        return matrix(values[0])

    def concatenate(arrays: list[Array]) -> Array:
        if any(a.ndim > 2 for a in arrays):
            batch = np.broadcast_shapes(*(a.shape[:-2] for a in arrays))
            arrays = [np.broadcast_to(a, batch + a.shape[-2:]) for a in arrays]
        return np.concatenate(arrays, axis)

    return jointly(concatenate, values)


def flattened(x: Value) -> Value:
    """The entries as one row, row after row."""
    return linear(lambda a: a.reshape(*a.shape[:-2], 1, -1), x)


def where(condition: Array, chosen: Value, otherwise: Value) -> Value:
    return jointly(lambda pair: np.where(condition, *pair), (chosen, otherwise))


def along(items: Array, axis: int) -> Array:
    """Lay a list of numbers, or of matrices, along a batch axis."""
    return items.reshape(len(items), *(1,) * axis, *(items.shape[1:] or (1, 1)))


def spread(a: Array, axis: int, length: int) -> Array:
    """The array with its full length along a batch axis, even if it is constant there."""
    if a.ndim > axis + 2 and a.shape[-axis - 3] == length:
        return a
    return a * along(np.ones(length), axis)


def trimmed(a: Array) -> Array:
    """Without the leading batch axes that are no longer in use."""
    unused = next((k for k, length in enumerate(a.shape[:-2]) if length > 1), a.ndim - 2)
    return a.reshape(a.shape[unused:])


def summed(x: Value, axis: int) -> Value:
    return linear(lambda a: trimmed(a.sum(-axis - 3, keepdims=True)), x)


def leaves(x: Value) -> list[Value]:
    return [*leaves(x.value), *leaves(x.slope)] if type(x) is Dual else [x]


def each_leaf(change: Callable[[Value], Value], x: Value) -> Value:
    if type(x) is Dual:
        return Dual(x.tag, each_leaf(change, x.value), each_leaf(change, x.slope))
    return change(x)
