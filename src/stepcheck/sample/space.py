"""A finite probability space on which the random symbols have their stated laws exactly.

It is a product of independent sources, each laid along a batch axis of its own.
"""

from __future__ import annotations

import math
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from stepcheck.expr.claims import Law
from stepcheck.expr.tree import Expr
from stepcheck.sample import dual
from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.draw import POSITIVE, Indices, admits, at_indices, bounded, interval
from stepcheck.sample.dual import Array, Value, along, linear, matrix, summed, transposed
from stepcheck.sample.plans import uniform, uniforms
from stepcheck.sample.work import LARGEST_BATCH, Exhausted, Invalid

if TYPE_CHECKING:
    from stepcheck.sample.scope import Scope

MOST_HERMITE_NODES = 48
_SPARE_AXES = 3  # for the integrals and derivatives inside an expectation
_LAST_AXIS = 28  # NumPy broadcasts up to 32 axes


class Source(NamedTuple):
    axis: int
    weights: Value
    tilt: Array  # another measure multiplies the weights by a random power of this


@lru_cache(maxsize=32)
def _standard_normal(count: int) -> tuple[Array, Array]:
    """Nodes and weights: Gauss-Hermite if few, else an even grid, which copes with kinks."""
    if count > MOST_HERMITE_NODES:
        grid = np.linspace(-3, 3, count) * count ** (1 / 6)
        return grid, np.exp(-grid * grid / 2) / np.exp(-grid * grid / 2).sum()
    nodes, vectors = np.linalg.eigh(np.diag(np.sqrt(np.arange(1.0, count)), -1))
    weights = vectors[0] ** 2
    return (nodes - nodes[::-1]) / 2, (weights + weights[::-1]) / 2


class Space:
    def __init__(self, scope: Scope, nodes: int, work: int) -> None:
        self.world = scope.world
        self.first_axis = scope.depth + _SPARE_AXES
        self.nodes = nodes  # for each normal coordinate
        self.work = work  # for each atom
        self.atoms = 1
        self.sources: dict[object, Source] = {}
        self._batch = scope.batch

    def mean(self, x: Value, measure: str = "") -> Value:
        f = self.world.arithmetic
        for source in reversed(self.sources.values()):
            lengths = [a.shape[-source.axis - 3] for a in dual.leaves(x) if np.ndim(a) > source.axis + 2]
            if max(lengths, default=1) > 1:
                weights = source.weights
                if measure:
                    weights = weights * f.lift(
                        source.tilt ** (0.3 + uniform(self.world.plan.number, measure))
                    )
                    weights = weights * f.reciprocal(summed(weights, source.axis))
                x = summed(x * weights, source.axis)
        return x

    def variable(self, scope: Scope, symbol: Expr, indices: Indices, shape: tuple[int, int] | None) -> Value:
        setting, name = self.world.setting, symbol.data
        if name in setting.definitions:
            pattern, meaning = setting.definitions[name]
            return at_indices(scope, pattern, indices).value(meaning)
        law = setting.assumptions.laws[name]
        scope = at_indices(scope, law.symbol, indices)
        mean, covariance = (
            None if part is None else scope.value(part) for part in (law.mean, law.covariance)
        )
        if shape and covariance is not None and law.covariance and law.covariance.is_scalar:
            covariance = covariance * np.eye(shape[0])
        discrete = name in setting.assumptions.values or setting.assumptions.has(name, "integer")
        if law.normal:
            return self._normal(law, indices, shape, mean, covariance)
        if discrete and mean is not None and not shape:
            return self._discrete(law, indices, mean, covariance)
        layout = self._layout(name, indices)
        key = ("random", name, indices, symbol.shape, layout)
        before = self.world.notes.get(key)
        if before is None or before[0] is not mean or before[1] is not covariance:
            x = self._table(law, symbol, indices, shape, layout)
            if mean is not None or covariance is not None:
                x = self._standardised(name, x, mean, covariance)
                self._check_range(name, indices, x, shape is None)
            self.world.notes[key] = (mean, covariance, x)
        return self.world.notes[key][2]

    def _check_range(self, name: str, indices: Indices, x: Value, is_scalar: bool) -> None:
        near = self.world.arithmetic.plain(x)
        low, high = interval(self.world, name, indices, False) if is_scalar else (-math.inf, math.inf)
        if not np.all(admits(self.world, name, near) & (low <= near) & (near <= high)):
            raise Invalid(f"${name}$ cannot have both its stated moments and its stated range")

    def _source(self, key: object, count: int, weights: Value, tilt: Array | None = None) -> int:
        if key not in self.sources:
            axis = self.first_axis + len(self.sources)
            self.atoms *= count
            if axis > _LAST_AXIS or self.atoms * self._batch > LARGEST_BATCH:
                raise Invalid("there are too many independent random variables")
            self.world.budget.spend(self.work * self.atoms * self._batch * self.world.arithmetic.cost / 300)
            tilt = 0.2 + 2 * uniforms((count,), self.world.plan.number, "tilt") if tilt is None else tilt
            self.sources[key] = Source(axis, linear(lambda a: _onto(a, axis), weights), along(tilt, axis))
        return self.sources[key].axis

    @cached_property
    def _longest(self) -> int:
        """Each source needs more atoms than any random vector has entries."""
        laws = self.world.setting.assumptions.laws
        return max(self.world.root.dimensions(laws[name].symbol)[0] for name in self.world.setting.random)

    def _layout(self, name: str, indices: Indices) -> tuple[int, ...]:
        """The lengths of the batch axes of a symbol's values."""
        setting, plan, f = self.world.setting, self.world.plan, self.world.arithmetic
        lengths = {}
        for key in setting.sources(name, indices):
            count = max(self._longest + 2, 3 if key[1] else 6)
            if setting.conditions:
                count *= 2
            elif plan.style in ("whole", "fractions"):  # for a counterexample that can be checked by hand
                count = min(count, self._longest + plan.smallest + 1)
            weights = f.lift(np.ones((1, count))) * f.reciprocal(f.lift(count))
            lengths[self._source(key, count, weights)] = count
        return tuple(lengths.get(axis, 1) for axis in range(max(lengths), -1, -1))

    def _table(
        self, law: Law, symbol: Expr, indices: Indices, shape: tuple[int, int] | None, layout: tuple[int, ...]
    ) -> Value:
        """A generic value for each atom of the sources that the symbol depends on."""
        world, name, setting = self.world, symbol.data, self.world.setting
        atoms = np.arange(math.prod(layout))
        if name in setting.conditions or (law.identical_members and not law.independent_members):
            shuffled = () if law.identical_members and law.independent_members else indices
            atoms = uniforms(atoms.shape, world.plan.number, name, shuffled).argsort(kind="stable")
        if name in setting.conditions:  # few values, so that knowing one leaves something to average
            atoms = atoms % (self._longest + 1 + (len(atoms) > 8))
        member = () if law.identical_members else indices
        world.budget.spend(20 + 8 * len(atoms))
        values = [
            world.parameter(
                name, ("atom", member, k), bounded(world, name, indices, (member, k), shape), symbol.shape
            )
            for k in atoms.tolist()
        ]
        table = dual.join([dual.flattened(value) for value in values], -2)
        return linear(lambda a: _tabulated(a, layout, shape or (1, 1)), table)

    def _standardised(self, name: str, x: Value, mean: Value, covariance: Value) -> Value:
        f, assumptions = self.world.arithmetic, self.world.setting.assumptions
        average = self.mean(x)
        deviation, mean = x - average, average if mean is None else mean
        if covariance is not None:
            whitening = f.inverse(_cholesky(f, self.mean(deviation @ transposed(deviation))))
            return mean + _cholesky(f, matrix(covariance)) @ whitening @ deviation
        if assumptions.has(name, "unit_interval"):
            return mean + mean * (1 - mean) * deviation
        positive = assumptions.has(name, *POSITIVE) or name in self.world.setting.limits
        return mean * x * f.reciprocal(average) if positive else mean + deviation

    def _normal(
        self, law: Law, indices: Indices, shape: tuple[int, int] | None, mean: Value, covariance: Value
    ) -> Value:
        """Normal symbols that are not stated to be independent share a part of their first coordinate."""
        world, name = self.world, law.symbol.data
        if world.arithmetic.exact or (shape and shape[1] > 1):
            raise Exhausted("this normal law cannot be computed")
        (nodes, weights), length = _standard_normal(self.nodes), shape[0] if shape else 1

        def coordinate(key: object) -> Array:
            return along(nodes, self._source(key, self.nodes, weights[None], np.exp(nodes / 2)))

        entries = [coordinate((name, indices, k)) for k in range(length)]
        for other in world.setting.correlated(name):
            member = (indices or (1.0,))[:1] * len(world.setting.assumptions.laws[other].symbol.args)
            if not law.independent_members or (
                member and world.setting.assumptions.laws[other].independent_members
            ):
                entries[0] = 0.8 * entries[0] + 0.6 * coordinate((other, member, 0))
        if indices and not law.independent_members:
            entries[0] = 0.8 * entries[0] + 0.6 * coordinate((name, "shared"))
        key = (world.plan.number, name, () if law.identical_members else indices)
        if mean is None:
            mean = 0.3 + uniforms((length, 1), "mean", *key)
        factor = 0.5 * np.eye(length) + uniforms((length, length), "scale", *key) * 0.4
        if covariance is not None:
            factor = _cholesky(world.arithmetic, matrix(covariance))
        return mean + factor @ dual.join(entries, -2)

    def _discrete(self, law: Law, indices: Indices, mean: Value, variance: Value) -> Value:
        """Mix the two-point laws with this mean on the nearest and on the farthest values."""
        f, name, assumptions = self.world.arithmetic, law.symbol.data, self.world.setting.assumptions
        near = f.plain(mean)
        if type(near) is not float:
            raise Invalid("the mean of a discrete variable varies")
        lowest = 1 if assumptions.has(name, "positive") else 0 if near > 0 else math.floor(near) - 5
        options = assumptions.values.get(name) or (
            lowest,
            math.floor(near),
            math.floor(near) + 1,
            math.ceil(near) + 9,
        )
        below, above = (
            [v for v in options if lowest <= v <= near or (v <= near and name in assumptions.values)],
            [v for v in options if v > near],
        )
        if not below or not above:
            raise Invalid(f"the mean of ${name}$ lies outside its values")
        pairs = [(f.lift(max(below)), f.lift(min(above))), (f.lift(min(below)), f.lift(max(above)))]
        narrow, wide = ((mean - low) * (high - mean) for low, high in pairs)
        share = f.lift(0.25)
        if variance is not None and f.order(narrow, wide):
            share = (variance - narrow) * f.reciprocal(wide - narrow)
        if not 0 <= f.plain(share) <= 1 or (
            variance is not None and f.order(narrow + share * (wide - narrow), variance)
        ):
            raise Invalid(f"${name}$ cannot have both its stated moments and its stated values")
        chances = [(mean - low) * f.reciprocal(high - low) for low, high in pairs]
        weights = [
            (1 - share) * (1 - chances[0]),
            (1 - share) * chances[0],
            share * (1 - chances[1]),
            share * chances[1],
        ]
        values = [*pairs[0], *pairs[1]]
        if not f.order(narrow, wide):
            weights, values = [1 - chances[0], chances[0]], values[:2]
        axis = self._source((name, indices), len(values), dual.join(weights, -1))
        return along(np.array(values), axis)


def _onto(row: Array, axis: int) -> Array:
    """Turn the entries of a row into a batch axis."""
    return row.reshape((1,) * (axis + 3 - row.ndim) + row.shape).swapaxes(-1, -axis - 3)


def _tabulated(table: Array, layout: tuple[int, ...], shape: tuple[int, int]) -> Array:
    """Turn the rows of a table into the atoms of some sources, keeping the batch axes that it has."""
    batch = table.shape[:-2]
    return np.moveaxis(table, -2, 0).reshape(*layout[: len(layout) - len(batch)], *batch, *shape)


def _cholesky(f: Arithmetic, a: Value) -> Value:
    """A matrix L with L Lᵀ = a, which may be singular."""
    size, columns = np.abs(f.plain(a)).max(), []
    for j in range(dual.shape_of(a)[0]):
        column = dual.column(a, j)
        pivot = dual.column(transposed(column), j)
        columns.append(column * (f.power(pivot, -0.5) if np.all(f.plain(pivot) > 1e-10 * size) else 0.0))
        a = a - columns[-1] @ transposed(columns[-1])
    if not np.abs(f.plain(a)).max() <= 1e-9 * size:
        raise Invalid("a covariance is not positive semidefinite")
    return dual.join(columns, -1)
