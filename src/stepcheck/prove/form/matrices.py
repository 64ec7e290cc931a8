"""A matrix as the polynomial of its general entry."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from stepcheck.prove.form import binding, indicators, powers, sums
from stepcheck.prove.form.poly import Atom, Mono, Poly, Ring

Indices = tuple[Atom, ...]


def slots(ring: Ring, side: str, sizes: Iterable[Poly], taken: frozenset[Atom] = frozenset()) -> Indices:
    """The usual index variables for these sizes, so that results can be reused, unless they are taken."""
    found: list[Atom] = []
    for place, size in enumerate(sizes):
        generation = 0
        while (index := ring.variable("index", (ring.one, size), (side, place, generation))) in taken:
            generation += 1
        found.append(index)
    return tuple(found)


def sizes(indices: Indices) -> tuple[Poly, ...]:
    return tuple([index.args[1] for index in indices])


def fresh(indices: Indices) -> Indices:
    return tuple(index.ring.index(index.args[1]) for index in indices)


@dataclass(slots=True, unsafe_hash=True)  # never changed; a frozen one takes three times as long to make
class Matrix:
    """A side of size 1 has no index, and that of a Kronecker product has one for each factor."""

    rows: Indices
    columns: Indices
    body: Poly

    @property
    def ring(self) -> Ring:
        return self.body.ring

    @property
    def indices(self) -> Indices:
        return self.rows + self.columns

    @property
    def parameters(self) -> frozenset[Atom]:
        return self.body.free.difference(self.indices)

    @property
    def is_square(self) -> bool:
        return sizes(self.rows) == sizes(self.columns)

    @property
    def T(self) -> Matrix:
        return Matrix(self.columns, self.rows, self.body)

    def at(self, *place: Poly) -> Poly:
        return binding.substitute(
            self.body, {i: p for i, p in zip(self.indices, place, strict=True) if p != i.poly}
        )

    def on(self, indices: Indices) -> Poly:
        return binding.rename(self.body, self.indices, indices)

    def renamed(self) -> Matrix:
        """The same matrix, with indices that occur nowhere else."""
        rows, columns = fresh(self.rows), fresh(self.columns)
        return Matrix(rows, columns, self.on(rows + columns))

    def with_body(self, body: Poly) -> Matrix:
        return Matrix(self.rows, self.columns, body)

    def __add__(self, other: Matrix) -> Matrix:
        return entrywise(lambda a, b: a + b, self, other)

    def __sub__(self, other: Matrix) -> Matrix:
        return entrywise(lambda a, b: a - b, self, other)

    def scaled(self, factor: Poly) -> Matrix:
        if factor.free.isdisjoint(self.indices):
            return self.with_body(self.body * factor)
        return entrywise(lambda a, b: a * b, self, scalar(factor))

    def __matmul__(self, other: Matrix) -> Matrix:
        return _contracted((self, other))

    def is_zero(self) -> bool:
        return powers.vanishes(self.body)

    def as_lambda(self) -> Poly:
        return binding.bind(self.indices, self.body)

    def diagonal(self) -> Poly | None:
        """The entry on the diagonal, in terms of the row index, if all the others are 0."""
        if not all(any(atom.kind == "delta" for atom, _ in mono) for mono in self.body.terms):
            return None
        same = identity_like(self).body
        on_diagonal = self.on(self.rows + self.rows)
        return on_diagonal if powers.vanishes(self.body - on_diagonal * same) else None


def scalar(value: Poly) -> Matrix:
    return Matrix((), (), value)


def of_lambda(function: Poly) -> Matrix:
    ring, (row, column) = function.ring, function.atoms()[0].bound
    (i,) = slots(ring, "row", row.args[1:], function.free)
    (j,) = slots(ring, "column", column.args[1:], function.free)
    return Matrix((i,), (j,), binding.apply(function, (i.poly, j.poly)))


def identity_like(matrix: Matrix) -> Matrix:
    pairs = zip(matrix.rows, matrix.columns, strict=True)
    return matrix.with_body(matrix.ring.product(indicators.delta(i.poly - j.poly) for i, j in pairs))


def identity(ring: Ring, side: Sequence[Poly]) -> Matrix:
    return identity_like(Matrix(slots(ring, "row", side), slots(ring, "column", side), ring.zero))


def entrywise(operation: Callable[..., Poly], *operands: Matrix) -> Matrix:
    """Operands without indices are paired with every entry."""
    shaped = max(operands, key=lambda matrix: len(matrix.indices))
    if not shaped.indices:
        return scalar(operation(*(matrix.body for matrix in operands)))
    ring, taken = shaped.ring, frozenset().union(*(matrix.parameters for matrix in operands))
    rows, columns = (
        slots(ring, "row", sizes(shaped.rows), taken),
        slots(ring, "column", sizes(shaped.columns), taken),
    )
    return Matrix(
        rows, columns, operation(*(m.on(rows + columns) if m.indices else m.body for m in operands))
    )


def product(factors: Sequence[Matrix]) -> Matrix:
    """A sum is multiplied out by itself, so that terms can cancel early; other factors join in one go."""
    run: list[Matrix] = []
    for factor in factors:
        if len(run) > 1 and len(factor.body.terms) > 1 and any(len(m.body.terms) > 1 for m in run):
            run = [_contracted(run)]
        run.append(factor)
    return _contracted(run) if len(run) > 1 else run[0]


def _contracted(factors: Sequence[Matrix]) -> Matrix:
    ring, taken = factors[0].ring, frozenset().union(*[factor.parameters for factor in factors])
    joints = [slots(ring, f"joint {k}", sizes(m.columns), taken) for k, m in enumerate(factors[:-1])]
    rows = slots(ring, "row", sizes(factors[0].rows), taken)
    columns = slots(ring, "column", sizes(factors[-1].columns), taken)
    sides = pairwise([rows, *joints, columns])
    body = ring.product([factor.on(a + b) for factor, (a, b) in zip(factors, sides, strict=True)])
    return Matrix(rows, columns, sums.total([index for joint in joints for index in joint], body))


def words(matrix: Matrix) -> list[tuple[Poly, Matrix]]:
    """The matrix as a sum of scalars times products."""
    groups = indicators.settled(matrix.body).split(matrix.indices)
    return [(factor, matrix.with_body(matrix.ring.term(mono))) for mono, factor in groups.items()]


def links(word: Matrix) -> list[Matrix]:
    """The factors of a word with one row index and one column index, from left to right."""
    if len(word.body.terms) != 1 or len(word.rows) != 1 or len(word.columns) != 1:
        return [word]
    bound, body = binding.flattened(word.body, lambda _: True)
    if list(body.terms.values()) != [1]:
        return [word]
    ring, (mono,), (row, column) = word.ring, body.terms, word.indices
    if any(atom.kind == "delta" and {row, column} <= atom.free for atom, _ in mono):
        return [word]

    def part(rows: Indices, columns: Indices, factors: Mono) -> Matrix:
        inner = [v for v in bound if v not in rows + columns and any(v in a.free for a, _ in factors)]
        return Matrix(rows, columns, sums.total(inner, ring.term(tuple(sorted(factors)))))

    def reach(start: Atom, stops: Indices) -> Mono:
        groups = sums.components([v for v in (row, *bound, column) if v not in stops], mono)
        return next(factors for linked, factors in groups if start in linked)

    def touches(factors: Mono, index: Atom) -> bool:
        return any(index in atom.free for atom, _ in factors)

    def others(factors: Mono) -> Mono:
        return tuple(factor for factor in mono if factor not in factors)

    if not touches(near := reach(row, ()), column):
        return [part((row,), (), near), part((), (column,), others(near))]
    for end, far in ((row, column), (column, row)):
        if weights := others(reach(far, (end,))):
            twin = ring.index(end.args[1])
            weight = part((end,), (), weights).body * indicators.delta(end.poly - twin.poly)
            rest, diagonal = links(part((row,), (column,), others(weights))), Matrix((end,), (twin,), weight)
            return [diagonal, *rest] if end is row else [*rest, diagonal]
    cuts = [(reach(row, (v,)), v) for v in bound if v.domain == "index" and v.args[0] == ring.one]
    cuts = [(factors, v) for factors, v in cuts if not touches(factors, column)]
    if not cuts:
        return [word]
    factors, cut = min(cuts, key=lambda option: len(option[0]))
    tail = part((cut,), (column,), others(factors))
    return [part((row,), (cut,), factors), *links(tail)]
