"""SymPy objects that stay exactly as they were written."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import sympy

from stepcheck.api.convert import Reader, pick
from stepcheck.api.errors import UsageError
from stepcheck.api.indexing import plus
from stepcheck.api.scope import Scope, Variable, unfold
from stepcheck.api.statements import fitted
from stepcheck.expr import build
from stepcheck.expr.latex import latex
from stepcheck.expr.rewrite import substitute
from stepcheck.expr.shape_words import describe
from stepcheck.expr.tree import Expr

Value: TypeAlias = "Term | sympy.Basic | sympy.MatrixBase | int | float | Fraction"


class Term:
    """An expression whose operators never reorder or cancel, and for which a 1x1 matrix is a scalar.

    It is a SymPy expression too, so it can stand inside `Sum`, `log` or `Trace`.
    """

    expression: Expr
    sources: tuple[Hashable, ...]  # its variables and definitions, for `Scope.admit`

    _op_priority = 100.0  # makes SymPy leave a mixed operation to us
    __array_ufunc__ = None  # and NumPy too
    is_Atom = True
    is_number = False

    def __add__(self, other: Value) -> Term:
        return _operate("+", self, other)

    def __radd__(self, other: Value) -> Term:
        return _operate("+", other, self)

    def __sub__(self, other: Value) -> Term:
        return _operate("-", self, other)

    def __rsub__(self, other: Value) -> Term:
        return _operate("-", other, self)

    def __mul__(self, other: Value) -> Term:
        return _operate("*", self, other)

    def __rmul__(self, other: Value) -> Term:
        return _operate("*", other, self)

    __matmul__ = __mul__
    __rmatmul__ = __rmul__

    def __truediv__(self, other: Value) -> Term:
        return _operate("/", self, other)

    def __rtruediv__(self, other: Value) -> Term:
        return _operate("/", other, self)

    def __pow__(self, other: Value) -> Term:
        return _operate("**", self, other)

    def __rpow__(self, other: Value) -> Term:
        return _operate("**", other, self)

    def __neg__(self) -> Term:
        return combine(build.neg, self)

    @property
    def T(self) -> Term:
        return combine(transposed, self)

    def inv(self) -> Term:
        return combine(build.inverse, self)

    inverse = inv
    I = property(inv)

    def diff(self, *variables: Value, **_: object) -> Term:
        """The derivative, not yet taken. SymPy's own would be 0 by any matrix."""
        if not variables:
            raise UsageError("name the variable to differentiate by")
        return combine(lambda *parts: reduce(_derivative, parts), self, *variables)

    def subs(self, old: Any, new: Value | None = None, **_: object) -> Term:
        """Replace one symbol, or those of a dict all at once, here and in the definitions used."""
        reader, scope = Reader(), Scope()
        scope.admit(self.sources)
        pairs = dict(old) if new is None else {old: new}
        values = {}
        for key, value in pairs.items():
            symbol = reader.plain(key, "what is replaced")
            values[symbol.data] = fitted(reader.read(value), symbol)
            if values[symbol.data].shape != symbol.shape:
                raise UsageError(f"{key} is {describe(symbol.shape)}, and so must its replacement be")
        expr = reader.read(self)
        if any(not (rule.replacement.free - rule.variables).isdisjoint(values) for rule in scope.rules):
            expr = unfold(expr, scope.rules)
        for part in expr.walk():
            if part.op == "partial" and not part.args[1].free.isdisjoint(values):
                raise UsageError("for a derivative at a point, write grad(f, w, at=point)")
            if any(not size.free.isdisjoint(values) for size in part.shape):
                raise UsageError("a size cannot be replaced: declare the matrices with the size you want")
        return make_term(substitute(expr, values), reader.sources)

    def __deepcopy__(self, memo: object) -> Term:
        return self

    def __str__(self) -> str:
        return latex(self.expression)

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self}$"

    # The rest is what SymPy asks of an atom.

    @property
    def free_symbols(self) -> set[Any]:
        scope = Scope()
        scope.admit(self.sources)
        free = unfold(self.expression, scope.rules).free
        return {s.origin for s in self.sources if isinstance(s, Variable) and s.symbol.data in free}

    def doit(self, **_: object) -> Term:
        return self

    def _eval_subs(self, old: Any, new: Any) -> Term:
        return self.subs(old, new) if old in self.free_symbols else self

    def _eval_derivative(self, variable: Any) -> Term:
        return self.diff(variable)

    def _hashable_content(self) -> tuple[object, ...]:
        return (repr(self.expression), id(self.expression), hash(self.sources))

    def _sympystr(self, printer: object) -> str:
        return str(self)

    def _latex(self, printer: object) -> str:
        return rf"\left({self}\right)"


class _Scalar(Term, sympy.Expr):  # type: ignore[misc]
    is_commutative = True
    is_real = True


class _Matrix(Term, sympy.MatrixExpr):  # type: ignore[misc]
    @property
    def shape(self) -> tuple[Any, ...]:
        origins = {s.symbol: s.origin for s in self.sources if isinstance(s, Variable)}

        def size(expr: Expr) -> Any:
            if expr.op in ("add", "mul"):
                return (sympy.Add if expr.op == "add" else sympy.Mul)(*map(size, expr.args))
            return sympy.Integer(int(expr.data)) if expr.op == "num" else origins[expr]

        return tuple(map(size, self.expression.shape))

    def _entry(self, i: Any, j: Any, **_: object) -> Term:
        return combine(lambda matrix, i, j: pick(matrix, plus(i, 1), plus(j, 1)), self, i, j)


def make_term(expr: Expr, sources: Iterable[Hashable]) -> Term:
    term: Term = sympy.Basic.__new__(_Scalar if expr.is_scalar else _Matrix)
    term.expression, term.sources = expr, tuple(sources)
    return term


def combine(operation: Callable[..., Expr], *values: Value) -> Term:
    reader = Reader()
    return make_term(operation(*reader.each(values)), reader.sources)


def transposed(value: Expr) -> Expr:
    return value.args[0] if value.op == "transpose" else build.transpose(value)


def _derivative(body: Expr, target: Expr) -> Expr:
    squared = target.op == "pow" and target.args[0].op == "sym" and target.args[1] is build.TWO
    if target.op not in ("sym", "row") and not squared:
        raise UsageError(f"cannot differentiate by {latex(target)}: use a symbol, an entry or a square")
    return build.partial(body, target)


def _add(left: Expr, right: Expr) -> Expr:
    if build.ZERO in (left, right) and left.shape != right.shape:
        return right if left is build.ZERO else left
    return build.add(*(left.args if left.op == "add" else [left]), right)


_OPERATORS: dict[str, tuple[Callable[[Expr, Expr], Expr], Callable[[Any, Any], Any]]] = {
    "+": (_add, sympy.Add),
    "-": (lambda a, b: _add(a, build.neg(b)), lambda a, b: sympy.Add(a, sympy.Mul(-1, b))),
    "*": (build.mul, sympy.Mul),
    "/": (build.div, lambda a, b: sympy.Mul(a, sympy.Pow(b, -1))),
    "**": (build.power, sympy.Pow),
}


def _operate(sign: str, left: Value, right: Value) -> Term:
    """SymPy tries terms against values that we cannot read, such as i. Those are refused once checked."""
    ours, theirs = _OPERATORS[sign]
    try:
        return combine(ours, left, right)
    except UsageError:
        if not all(isinstance(v, sympy.Expr) and not v.is_Matrix for v in (left, right)):
            raise
        unread: Term = theirs(left, right)
        return unread
