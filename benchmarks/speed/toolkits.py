"""Ways to decide an identity: stepcheck, and SymPy with symbolic sizes or small explicit matrices."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy
from sympy import DiagMatrix, Q

import stepcheck

SHAPES = {
    "A": "nn",
    "B": "nn",
    "C": "nn",
    "S": "nn",
    "R": "mm",
    "X": "mn",
    "Z": "nm",
    "u": "n1",
    "v": "n1",
    "w": "n1",
    "y": "m1",
}


class Symbolic:
    """Matrix symbols, for all sizes. A difference that will not simplify shows nothing either way."""

    label = "SymPy, symbolic sizes"
    m, n, i = sympy.symbols("m n i", integer=True, positive=True)
    a, b = sympy.symbols("a b", positive=True)
    tr = staticmethod(sympy.trace)
    det = staticmethod(sympy.det)
    kron = staticmethod(sympy.kronecker_product)
    hadamard = staticmethod(sympy.hadamard_product)
    diag = staticmethod(DiagMatrix)
    S: Any
    R: Any

    def __init__(self) -> None:
        sizes = {"m": self.m, "n": self.n, "1": 1}
        for name, (rows, columns) in SHAPES.items():
            setattr(self, name, self.matrix(name, sizes[rows], sizes[columns]))
        self.I, self.Im, self.ones = self.constants()

    def matrix(self, name: str, rows: Any, columns: Any) -> Any:
        return sympy.MatrixSymbol(name, rows, columns)

    def constants(self) -> tuple[Any, ...]:
        return sympy.Identity(self.n), sympy.Identity(self.m), sympy.OneMatrix(self.m, 1)

    def each(self, function: Callable[[Any], Any], column: Any) -> Any:
        return column.applyfunc(function)

    def inv(self, matrix: Any) -> Any:
        return matrix.inv()

    def dot(self, left: Any, right: Any) -> Any:
        return sympy.trace(left.T * right)  # SymPy's one way to make a 1x1 matrix a scalar

    def square(self, vector: Any) -> Any:
        return self.dot(vector, vector)

    def entry(self, vector: Any, index: Any) -> Any:
        return vector[index, 0]

    def sum(self, term: Callable[[Any], Any]) -> Any:
        return sympy.Sum(term(self.i), (self.i, 0, self.m - 1))

    def product(self, term: Callable[[Any], Any]) -> Any:
        return sympy.Product(term(self.i), (self.i, 0, self.m - 1))

    def grad(self, function: Any, variable: Any) -> Any:
        return function.diff(variable)

    def decide(self, left: Any, right: Any) -> bool | None:
        difference = left - right
        for rewrite in self.rewrites():
            difference = rewrite(difference)
            if difference == 0 or getattr(difference, "is_ZeroMatrix", False):
                return True
        return None

    def rewrites(self) -> tuple[Callable[[Any], Any], ...]:
        """The cheap ones first, and `simplify` only if they fail."""
        return (lambda e: e.expand().doit().expand().doit(), self._normalise, sympy.simplify)

    def _normalise(self, expression: Any) -> Any:
        symmetric = sympy.refine(expression, Q.symmetric(self.S) & Q.symmetric(self.R))
        return symmetric.replace(sympy.Trace, lambda inside: sympy.Trace(inside)._normalize()).doit()


class SimplifyOnly(Symbolic):
    """What SymPy's tutorial suggests. The targets are held against the stronger recipe above."""

    label = "SymPy, symbolic sizes, simplify alone"

    def rewrites(self) -> tuple[Callable[[Any], Any], ...]:
        return (sympy.simplify,)


class Explicit(Symbolic):
    """Matrices of scalar symbols. It can reject, but what it confirms holds for these sizes only."""

    label = "SymPy, explicit 3 by 2 matrices"
    m, n = 3, 2
    hadamard = staticmethod(sympy.matrix_multiply_elementwise)

    def matrix(self, name: str, rows: Any, columns: Any) -> Any:
        order = sorted if name in "SR" else tuple
        return sympy.Matrix(rows, columns, lambda *at: sympy.Symbol(name + "".join(map(str, order(at)))))

    def constants(self) -> tuple[Any, ...]:
        return sympy.eye(self.n), sympy.eye(self.m), sympy.ones(self.m, 1)

    def diag(self, column: Any) -> Any:
        return sympy.diag(*column)

    def inv(self, matrix: Any) -> Any:
        return matrix.adjugate() / matrix.det(method="berkowitz")  # far quicker than elimination on symbols

    def sum(self, term: Callable[[Any], Any]) -> Any:
        return sympy.Add(*map(term, range(self.m)))

    def product(self, term: Callable[[Any], Any]) -> Any:
        return sympy.Mul(*map(term, range(self.m)))

    def grad(self, function: Any, variable: Any) -> Any:
        return variable.applyfunc(function.diff) if variable.is_Matrix else function.diff(variable)

    def decide(self, left: Any, right: Any) -> bool | None:
        difference = left - right
        entries = difference if difference.is_Matrix else [difference]
        return all((sympy.cancel if e.is_rational_function() else sympy.simplify)(e) == 0 for e in entries)


class Stepcheck(Symbolic):
    """The same matrix symbols, held so that SymPy does none of the work."""

    label = "stepcheck"

    def __init__(self) -> None:
        super().__init__()
        for name in ("tr", "det", "kron", "hadamard", "inv", "dot", "entry", "grad", "diag"):
            setattr(self, name, getattr(stepcheck, name))
        self.each = stepcheck.entrywise
        self.symmetric = [stepcheck.known(matrix, "symmetric") for matrix in (self.S, self.R)]

    def matrix(self, name: str, rows: Any, columns: Any) -> Any:
        return stepcheck.hold(super().matrix(name, rows, columns))

    def constants(self) -> tuple[Any, ...]:
        return tuple(map(stepcheck.hold, super().constants()))

    def sum(self, term: Callable[[Any], Any]) -> Any:
        return sympy.Sum(term(self.i), (self.i, 1, self.m))

    def product(self, term: Callable[[Any], Any]) -> Any:
        return sympy.Product(term(self.i), (self.i, 1, self.m))

    def decide(self, left: Any, right: Any) -> bool | None:
        return {"proved": True, "refuted": False}.get(
            stepcheck.check(left, right, where=self.symmetric).verdict
        )


TOOLKITS = {toolkit.label: toolkit for toolkit in (Stepcheck, Symbolic, SimplifyOnly, Explicit)}
