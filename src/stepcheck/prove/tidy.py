"""An expression multiplied out, differentiated and collected, in matrix notation."""

from __future__ import annotations

from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.expr.tree import Expr, ShapeError
from stepcheck.prove.attempt import Attempt
from stepcheck.prove.form import indicators
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import OutOfWork, Ring, Unsupported
from stepcheck.prove.tidy_reading import Reading
from stepcheck.prove.tidy_terms import added, factored

_WORK = 60_000


def tidy(expr: Expr, assumptions: Assumptions, factor: bool = True) -> Expr | None:
    """The same value wherever the settled `expr` has one, or None if no such form is found within a budget.

    With `factor`, what all terms share is taken out.
    """
    laws = [part for law in assumptions.laws.values() for part in (law.mean, law.covariance) if part]
    parts = [expr, *laws, *(side for equation in assumptions.equations for side in equation)]
    parts += dict.fromkeys(size for part in parts for node in part.walk() for size in node.shape)
    free = frozenset().union(*(part.free for part in parts))
    nodes = [node for part in parts for node in part.walk()]
    reading = Reading({n.data: n for n in nodes if n.op == "call" or (n.op == "sym" and n.data in free)}, {})

    def read(cell: Matrix) -> Expr:
        if len(cell.rows) > 1 or len(cell.columns) > 1:
            raise Unsupported
        ends = [side[0] if side else None for side in (cell.rows, cell.columns)]
        words = reading.words(indicators.settled(cell.body), *ends)
        return (factored if factor else added)(words, reading.shape(*ends))

    try:
        grid = Attempt(Ring(_WORK), Claim("equal", expr, expr), assumptions).scope.lower(expr)
        cells = [[read(cell) for cell in row] for row in grid.cells]
        result = cells[0][0] if grid.is_single else build.block(cells)
    except (OutOfWork, RecursionError, ShapeError, Unsupported):
        return None
    return result if result.shape == expr.shape else None
