"""Block matrices: a grid of matrices in normal form. Most values are a grid of one cell."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from stepcheck.prove.form import indicators, inverses, matrices, powers, sums
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import Poly, Ring, Unsupported

Part = tuple[Poly, ...]  # the sizes of a cell's indices on one side
Axis = tuple[Part, ...]


@dataclass(slots=True)
class Grid:
    cells: tuple[tuple[Matrix, ...], ...]

    def __iter__(self) -> Iterator[Matrix]:
        return (cell for row in self.cells for cell in row)

    @property
    def ring(self) -> Ring:
        return self.cells[0][0].ring

    @property
    def is_single(self) -> bool:
        return len(self.cells) == len(self.cells[0]) == 1

    @property
    def only(self) -> Matrix:
        if not self.is_single:
            raise Unsupported
        return self.cells[0][0]

    @property
    def rows(self) -> Axis:
        return tuple(matrices.sizes(row[0].rows) for row in self.cells)

    @property
    def columns(self) -> Axis:
        return tuple(matrices.sizes(cell.columns) for cell in self.cells[0])

    @property
    def T(self) -> Grid:
        return Grid(tuple(tuple(cell.T for cell in column) for column in zip(*self.cells, strict=True)))

    def map(self, change: Callable[[Matrix], Matrix]) -> Grid:
        return Grid(tuple([tuple(map(change, row)) for row in self.cells]))

    def each(self, change: Callable[[Poly], Poly]) -> Grid:
        """Change each general entry in a way that brings in no variable."""
        return self.map(lambda cell: cell.with_body(change(cell.body)))

    def scaled(self, factor: Poly) -> Grid:
        return self if factor is self.ring.one else self.map(lambda cell: cell.scaled(factor))

    def __add__(self, other: Grid) -> Grid:
        return entrywise(lambda a, b: a + b, self, other)

    def __sub__(self, other: Grid) -> Grid:
        return entrywise(lambda a, b: a - b, self, other)

    def __matmul__(self, other: Grid) -> Grid:
        if _are_plain((self, other)):
            return single(self.only @ other.only)
        inner = _finest([self.columns, other.rows])
        left, right = self.cut(self.rows, inner), other.cut(inner, other.columns)
        return Grid(
            tuple(
                tuple(
                    reduce(Matrix.__add__, map(Matrix.__matmul__, row, column))
                    for column in zip(*right.cells, strict=True)
                )
                for row in left.cells
            )
        )

    def cut(self, rows: Axis, columns: Axis) -> Grid:
        """The same matrix, divided into these blocks."""
        grid = self if rows == self.rows else _cut_rows(self, rows)
        return grid if columns == grid.columns else _cut_rows(grid.T, columns).T

    def total(self) -> Poly:
        return self.ring.sum(sums.total(cell.indices, cell.body) for cell in self)


def single(cell: Matrix) -> Grid:
    return Grid(((cell,),))


def scalar(value: Poly) -> Grid:
    return single(matrices.scalar(value))


def _are_plain(grids: Sequence[Grid]) -> bool:
    """Whether none has blocks or Kronecker factors, so that none needs cutting to fit the others."""
    return all(g.is_single and len(g.cells[0][0].rows) < 2 > len(g.cells[0][0].columns) for g in grids)


def product(factors: Sequence[Grid]) -> Grid:
    if _are_plain(factors):
        return single(matrices.product([factor.only for factor in factors]))
    return reduce(Grid.__matmul__, factors)


def _finest(axes: Sequence[Axis]) -> Axis:
    return max(axes, key=lambda axis: (len(axis), len(axis[0])))


def _cut_rows(grid: Grid, axis: Axis) -> Grid:
    if len(grid.rows) != 1 or len(grid.rows[0]) != 1:
        raise Unsupported
    ring, offset, rows = grid.ring, grid.ring.zero, []
    for part in axis:
        indices, position = tuple(ring.index(size) for size in part), ring.zero
        for index, size in zip(indices, part, strict=True):
            position = position * size + index.poly - 1
        rows.append(
            tuple(
                Matrix(indices, cell.columns, cell.at(offset + position + 1, *(j.poly for j in cell.columns)))
                for cell in grid.cells[0]
            )
        )
        offset += ring.product(part)
    return Grid(tuple(rows))


def entrywise(operation: Callable[..., Poly], *operands: Grid) -> Grid:
    """A scalar operand is paired with every entry."""
    shaped = [grid for grid in operands if not grid.is_single or grid.only.indices] or list(operands)
    rows, columns = _finest([grid.rows for grid in shaped]), _finest([grid.columns for grid in shaped])
    if len(rows) == len(columns) == 1 and all(g.rows == rows and g.columns == columns for g in shaped):
        return single(matrices.entrywise(operation, *(grid.only for grid in operands)))
    cut = [grid.cut(rows, columns) if grid in shaped else grid for grid in operands]
    return Grid(
        tuple(
            tuple(
                matrices.entrywise(operation, *(g.only if g.is_single else g.cells[r][c] for g in cut))
                for c in range(len(columns))
            )
            for r in range(len(rows))
        )
    )


def joined(blocks: Sequence[Sequence[Grid]]) -> Grid:
    columns = [_finest([row[c].columns for row in blocks]) for c in range(len(blocks[0]))]
    cells: list[tuple[Matrix, ...]] = []
    for row in blocks:
        rows = _finest([grid.rows for grid in row])
        cut = [grid.cut(rows, axis) for grid, axis in zip(row, columns, strict=True)]
        cells += [tuple(cell for grid in cut for cell in grid.cells[r]) for r in range(len(rows))]
    return Grid(tuple(cells))


def _zero(ring: Ring, rows: Part, columns: Part) -> Matrix:
    return Matrix(matrices.slots(ring, "row", rows), matrices.slots(ring, "column", columns), ring.zero)


def diagonal_matrix(column: Grid) -> Grid:
    ring, axis = column.ring, column.rows

    def spread(cell: Matrix) -> Matrix:
        wide = Matrix(cell.rows, matrices.fresh(cell.rows), cell.body)
        return wide.with_body(wide.body * matrices.identity_like(wide).body)

    return Grid(
        tuple(
            tuple(spread(row[0]) if r == c else _zero(ring, axis[r], part) for c, part in enumerate(axis))
            for r, row in enumerate(column.cells)
        )
    )


def square(grid: Grid) -> Grid:
    axis = _finest([grid.rows, grid.columns])
    return grid.cut(axis, axis)


def diagonal(grid: Grid) -> Grid:
    cells = [row[r] for r, row in enumerate(square(grid).cells)]
    return Grid(tuple((Matrix(cell.rows, (), cell.on(cell.rows * 2)),) for cell in cells))


def row_at(grid: Grid, index: Poly) -> Grid:
    if any(len(part) > 1 for part in grid.rows):
        raise Unsupported
    if len(grid.cells) == 1:
        return Grid((tuple(_row_of(cell, index) for cell in grid.cells[0]),))
    ring, offset, found = grid.ring, grid.ring.zero, []
    for part, cells in zip(grid.rows, grid.cells, strict=True):
        size, place = ring.product(part), index - offset
        if inside := indicators.within(place, ring.one, size) if part else indicators.delta(place - 1):
            found.append(Grid((tuple(_row_of(cell, place) for cell in cells),)).scaled(inside))
        offset += size
    if not found:
        raise Unsupported
    return reduce(Grid.__add__, found)


def _row_of(cell: Matrix, place: Poly) -> Matrix:
    columns = matrices.slots(cell.ring, "column", matrices.sizes(cell.columns), cell.parameters | place.free)
    return Matrix((), columns, cell.at(*[place for _ in cell.rows], *(j.poly for j in columns)))


def kronecker(left: Grid, right: Grid) -> Grid:
    if (len(right.rows) > 1 and any(left.rows)) or (len(right.columns) > 1 and any(left.columns)):
        raise Unsupported

    def pair(a: Matrix, b: Matrix) -> Matrix:
        taken = a.parameters | b.parameters
        rows = matrices.slots(a.ring, "row", matrices.sizes(a.rows + b.rows), taken)
        columns = matrices.slots(a.ring, "column", matrices.sizes(a.columns + b.columns), taken)
        r, c = len(a.rows), len(a.columns)
        return Matrix(rows, columns, a.on(rows[:r] + columns[:c]) * b.on(rows[r:] + columns[c:]))

    return Grid(
        tuple(
            tuple(pair(a, b) for a in ours for b in theirs) for ours in left.cells for theirs in right.cells
        )
    )


def vectorised(grid: Grid) -> Grid:
    if len(grid.rows) > 1 and any(grid.columns):
        raise Unsupported
    return Grid(tuple((Matrix(cell.rows + cell.columns, (), cell.body),) for cell in grid.T))


def _minor(grid: Grid, row: int, column: int) -> Grid:
    return Grid(tuple(r[:column] + r[column + 1 :] for k, r in enumerate(grid.cells) if k != row))


def _pivoted(grid: Grid) -> tuple[int, Grid, Grid, Grid]:
    """A diagonal block that is known to be invertible or has zeros beside it, and what surrounds it."""
    for k, row in enumerate(grid.cells):
        beside = Grid((row[:k] + row[k + 1 :],))
        below = Grid(tuple((r[k],) for n, r in enumerate(grid.cells) if n != k))
        if _is_zero(beside) or _is_zero(below) or inverses.is_invertible(row[k]):
            grid.ring.use("block elimination with the Schur complement")
            return k, beside, below, _minor(grid, k, k)
    raise Unsupported


def _is_zero(grid: Grid) -> bool:
    return all(cell.is_zero() for cell in grid)


def determinant(grid: Grid) -> Poly:
    grid = square(grid)
    ring = grid.ring
    if grid.is_single:
        return inverses.determinant(grid.only)
    if not any(grid.rows):
        ring.spend(len(grid.cells) ** 2)
        return ring.sum(
            cell.body * determinant(_minor(grid, 0, c)) * (-1) ** c
            for c, cell in enumerate(grid.cells[0])
            if cell.body
        )
    k, beside, below, rest = _pivoted(grid)
    pivot = grid.cells[k][k]
    if not (_is_zero(beside) or _is_zero(below)):
        rest -= below @ single(inverses.inverse(pivot)) @ beside
    return inverses.determinant(pivot) * determinant(rest)


def inverse(grid: Grid) -> Grid:
    grid = square(grid)
    count = range(len(grid.cells))
    if grid.is_single:
        return single(inverses.inverse(grid.only))
    if not any(grid.rows):
        scale = powers.power(determinant(grid), -1)
        return Grid(
            tuple(
                tuple(
                    matrices.scalar(determinant(_minor(grid, c, r)) * scale * (-1) ** (r + c)) for c in count
                )
                for r in count
            )
        )
    k, beside, below, rest = _pivoted(grid)
    pivot, minus = single(inverses.inverse(grid.cells[k][k])), -grid.ring.one
    right, left = pivot @ beside, below @ pivot
    schur = inverse(rest - below @ right)
    top = [pivot + right @ schur @ left, (right @ schur).scaled(minus)]
    moved = joined([top, [(schur @ left).scaled(minus), schur]]).cells
    order = [0 if n == k else n + (n < k) for n in count]
    return Grid(tuple(tuple(moved[r][c] for c in order) for r in order))
