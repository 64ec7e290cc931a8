"""SymPy objects as expressions of our own. They are only read: SymPy is never asked to compute."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from numbers import Rational
from typing import Any

import sympy

from stepcheck.api.errors import UsageError
from stepcheck.api.indexing import plus, range_from_one
from stepcheck.api.scope import Variable
from stepcheck.expr import build
from stepcheck.expr.claims import Property
from stepcheck.expr.rewrite import fresh, substitute
from stepcheck.expr.shape_words import describe
from stepcheck.expr.tree import ONE, SCALAR, Expr, Shape

_FUNCTIONS = {
    **{name: name for name in build.FUNCTIONS if name not in ("sigmoid", "Phi", "power")},
    **{"Abs": "abs", "ceiling": "ceil", "asin": "arcsin", "acos": "arccos", "atan": "arctan"},
    "binomial": "binom",
}
_PROPERTIES: tuple[Property, ...] = ("positive", "nonnegative", "integer")
_UNUSABLE = ("even", "odd", "prime", "composite", "irrational", "noninteger", "imaginary", "infinite", "zero")
_JUMPS = frozenset({"abs", "sign", "floor", "ceil", "cases", "compare"})


@lru_cache(maxsize=1024)
def latex_name(name: str) -> str:
    r"""The name as SymPy prints it: "sigma_0" is \sigma_0 and "what" is \hat{w}."""
    if not name or re.search(r"[#$%&\n]", name):
        raise UsageError(f"{name!r} cannot name a symbol: it would not print as LaTeX")
    text = re.sub(r"_\{(\w)\}", r"_\1", sympy.latex(sympy.Symbol(name)))
    return re.sub(r"^[A-Za-z]{2,}", r"\\mathrm{\g<0>}", text)


def _number(value: float) -> Expr:
    """A float stands for the simple fraction that rounds to it, or else for the decimal as written."""
    if not math.isfinite(value):
        raise UsageError(f"{value} is not a real number; for an infinite limit write sympy.oo")
    simple = Fraction(value).limit_denominator(10_000)
    return build.num(simple if float(simple) == value else Fraction(repr(value)))


@lru_cache(maxsize=1024)
def _variable(source: Any, name: str, shape: Shape) -> Variable:
    stated = {fact for fact, holds in source.assumptions0.items() if holds}
    if unusable := [fact for fact in _UNUSABLE if fact in stated]:
        raise UsageError(f"{source} is declared {unusable[0]}, which a check cannot take into account")
    symbol = build.sym(name, shape)
    signs = {"negative": "<", "nonpositive": "<=", "nonzero": "!="}
    bounds = [build.compare(sign, symbol, build.ZERO) for fact, sign in signs.items() if fact in stated]
    if "positive" in stated:
        stated, bounds = stated - {"nonnegative"}, []
    return Variable(symbol, tuple(p for p in _PROPERTIES if p in stated), tuple(bounds[:1]), source)


class Reader:
    """Converts values, and collects what they bring along: their variables and definitions."""

    def __init__(self) -> None:
        self.sources: dict[Hashable, None] = {}
        self._dummies: dict[Any, Expr] = {}

    def read(self, value: Any) -> Expr:
        if hasattr(value, "expression"):
            self.sources.update(dict.fromkeys(value.sources))
            held: Expr = value.expression
            return held
        kind: type = type(value)
        return _rule_for(kind)(self, value)

    def each(self, values: Sequence[Any]) -> list[Expr]:
        return [self.read(value) for value in values]

    def size(self, value: Any) -> Expr:
        if isinstance(value, sympy.Add | sympy.Mul):
            combine = build.size_sum if value.is_Add else build.size_product
            return combine(*map(self.size, value.args))
        return self.read(value)

    def shape(self, value: Any) -> Shape:
        return self.size(value.shape[0]), self.size(value.shape[1])

    def plain(self, value: Any, role: str) -> Expr:
        symbol = self.read(value)
        if symbol.op != "sym" or symbol.args:
            raise UsageError(f"{role} must be a plain symbol, not {value}")
        return symbol

    def symbol(self, source: Any, name: str, shape: Shape = SCALAR) -> Expr:
        variable = _variable(source, name, shape)
        self.sources[variable] = None
        return variable.symbol

    def dummy(self, value: Any) -> Expr:
        if value not in self._dummies:
            raise UsageError(f"the Dummy {value.name} is not bound by a sum or integral: use a Symbol")
        return self._dummies[value]

    def bind(self, variable: Any, within: Any) -> Expr:
        """The variable of a sum, integral or limit. A Dummy gets a name that nothing else there has."""
        if isinstance(variable, sympy.Dummy):
            taken = [latex_name(s.name) for s in within.atoms(sympy.Symbol, sympy.MatrixSymbol) - {variable}]
            taken += [latex_name(s.name) for s in within.free_symbols if hasattr(s, "name")]
            taken += [dummy.data for dummy in self._dummies.values()]
            self._dummies[variable] = fresh(build.sym("k"), taken)
        return self.plain(variable, "the variable of a sum, integral or limit")


def _is_negative(term: Expr) -> bool:
    return _is_negative(term.args[0]) if term.op == "mul" else term.op == "num" and term.data < 0


def _sum(reader: Reader, value: Any) -> Expr:
    """SymPy forgets the order of terms. Long ones go first, constants last, and no minus sign leads."""
    terms = sorted(reader.each(value.args), key=lambda t: (not t.free or "identity" in t.ops, -t.size))
    first = next((position for position, term in enumerate(terms) if not _is_negative(term)), 0)
    return build.add(terms.pop(first), *terms)


def _place_in_product(factor: Expr) -> int:
    base, exponent = factor.args if factor.op == "pow" else (factor, ONE)
    if not factor.is_scalar:
        return 4
    if factor.op == "num":
        return 0
    if exponent.op == "num" and exponent.data < 0:
        return 2
    return 1 if base.op in ("num", "const", "sym") else 3


def _product(reader: Reader, value: Any) -> Expr:
    factors = reader.each(value.args)
    if factors[0].op == "num" and (number := factors[0].data).denominator != 1:
        factors[:1] = build.num(number.numerator), build.inverse(build.num(number.denominator))
    return build.mul(*sorted((factor for factor in factors if factor is not ONE), key=_place_in_product))


def _iterated(reader: Reader, value: Any) -> Expr:
    if any(len(limits) != 3 for limits in value.limits):
        raise UsageError(f"{value} needs both limits: an antiderivative is not one function")
    variables = [reader.bind(limits[0], value) for limits in value.limits]
    body = reader.read(value.function)
    for variable, (_, *limits) in zip(variables, value.limits, strict=True):
        if isinstance(value, sympy.Integral):
            body = build.integral(variable, body, *reader.each(limits))
        else:
            combine = build.total if isinstance(value, sympy.Sum) else build.product
            body = combine(variable, *range_from_one(variable, body, *reader.each(limits)))
    return body


def _limit(reader: Reader, value: Any) -> Expr:
    variable = reader.bind(value.args[1], value)
    body, point, side = reader.read(value.args[0]), reader.read(value.args[2]), str(value.args[3])
    jumps = any((part.data if part.op == "fn" else part.op) in _JUMPS for part in body.walk())
    if value.args[2].is_infinite or side == "+-" or (side == "+" and not jumps):
        return build.limit(variable, body, point)
    # Our limits are two-sided, and a square approaches 0 from one side only.
    step = fresh(build.sym("t"), body.free | point.free)
    near = (build.add if side == "+" else build.sub)(point, build.power(step, build.TWO))
    return build.limit(step, substitute(body, {variable.data: near}), build.ZERO)


def _derivative(reader: Reader, value: Any) -> Expr:
    if not all(count.is_Integer for _, count in value.variable_count):
        raise UsageError(f"the order of {value} must be a number")
    return reduce(build.partial, reader.each(value.variables), reader.read(value.expr))


def _at_point(reader: Reader, value: Any) -> Expr:
    variables = [reader.bind(variable, value) for variable in value.variables]
    if len(variables) > 1:
        raise UsageError(f"{value} substitutes several variables at once: take them one at a time")
    return build.at(variables[0], reader.read(value.expr), reader.read(value.point[0]))


def _comparison(reader: Reader, value: Any) -> Expr:
    sides = reader.each(value.args)
    relation = {"==": "=", ">": "<", ">=": "<="}.get(value.rel_op, value.rel_op)
    return build.compare(relation, *(sides[::-1] if ">" in value.rel_op else sides))


def _grid(reader: Reader, value: Any) -> Expr:
    if 0 in value.shape:
        raise UsageError("a matrix needs at least one entry")
    return build.block([reader.each(cells) for cells in value.tolist()])


def _element(reader: Reader, value: Any) -> Expr:
    matrix, i, j = reader.each(value.args)
    return pick(matrix, plus(i, 1), plus(j, 1))


def pick(matrix: Expr, i: Expr, j: Expr) -> Expr:
    """One entry, with no index for a side of length 1."""
    rows, columns = matrix.shape
    for index, size in ((i, rows), (j, columns)):
        if index.op == "num" and (index.data < 1 or (size.op == "num" and index.data > size.data)):
            raise UsageError(f"{describe(matrix.shape)} has no such entry")
    line = matrix if rows is ONE else build.row(matrix, i)
    return line if columns is ONE else build.row(build.transpose(line), j)


def _slice(reader: Reader, value: Any) -> Expr:
    matrix = reader.read(value.parent)
    slices = zip((value.rowslice, value.colslice), value.parent.shape, (build.row, build.column), strict=True)
    for (start, stop, step), size, take in slices:
        if stop - start == 1 and size != 1:
            matrix = take(matrix, plus(reader.read(start), 1))
        elif (start, stop, step) != (0, size, 1):
            raise UsageError(f"{value} is not a whole row or column: build the matrix from blocks instead")
    return matrix


def _member(reader: Reader, value: Any) -> Expr:
    name, marks = latex_name(value.base.name), ",".join("#" * len(value.indices))
    template = f"{name}^{{({marks})}}" if "_" in name else f"{name}_{{{marks}}}"
    return build.sym(reader.symbol(value.base, template).data, SCALAR, reader.each(value.indices))


def _call(reader: Reader, value: Any) -> Expr:
    described = sympy.Symbol(value.name, **value.func.default_assumptions)
    return build.call(reader.symbol(described, latex_name(value.name)).data, reader.each(value.args))


def _function(reader: Reader, value: Any) -> Expr:
    arguments = reader.each(value.args)
    if not all(argument.is_scalar for argument in arguments):
        raise UsageError(f"{value.func} of a matrix is ambiguous: write entrywise({value.func}, M)")
    return build.fn(_FUNCTIONS[type(value).__name__], *arguments)


def entrywise(reader: Reader, function: Callable[[Any], Any], matrix: Expr) -> Expr:
    """`function` is applied to one scalar, and each operation in the result is then taken entry by entry."""
    placeholder = sympy.Symbol(r"\bullet", real=True)
    entry = Reader().read(placeholder)

    def spread(part: Expr) -> Expr:
        return build.mul(part, build.filled(1, matrix.shape)) if part.is_scalar else part

    def lift(part: Expr) -> Expr:
        if part is entry or entry.data not in part.free:
            return matrix if part is entry else part
        args = [lift(arg) for arg in part.args]
        if part.op == "add":
            return build.add(*map(spread, args))
        if part.op == "mul":
            matrices = [arg for arg in args if not arg.is_scalar]
            together = build.hadamard(*matrices) if len(matrices) > 1 else matrices[0]
            return build.mul(*(arg for arg in args if arg.is_scalar), together)
        if part.op not in ("pow", "fn"):
            raise UsageError("only sums, products, powers and named functions can act entry by entry")
        return build.fn(part.data or "power", *args)

    body = reader.read(function(placeholder))
    return substitute(body, {entry.data: matrix}) if matrix.is_scalar else spread(lift(body))


def _of_arguments(make: Callable[..., Expr]) -> Callable[[Reader, Any], Expr]:
    return lambda reader, value: make(*reader.each(value.args))


def _gamma(value: Expr) -> Expr:
    return build.fn("gamma", value)


def _polygamma(order: Expr, value: Expr) -> Expr:
    if order is not build.ZERO:
        raise UsageError("of the polygamma functions, only digamma can be checked")
    return build.fn("digamma", value)


def _factorial(value: Expr) -> Expr:
    return build.shown("#!" if value.op in ("sym", "num") else "(#)!", _gamma(plus(value, 1)), [value])


def _refuse_text(reader: Reader, value: Any) -> Expr:
    raise UsageError(f"{value!r} is text, which is never evaluated: build the expression from SymPy symbols")


def _refuse(reader: Reader, value: Any) -> Expr:
    raise UsageError(f"cannot check {value}: {type(value).__name__} is not among the real operations known")


# Keyed by class name. The first class of a value's ancestry that stands here converts it.
_RULES: dict[str, Callable[[Reader, Any], Expr]] = {
    **dict.fromkeys(_FUNCTIONS, _function),
    **dict.fromkeys(("Sum", "Product", "Integral"), _iterated),
    **dict.fromkeys(("Transpose", "Adjoint"), _of_arguments(build.transpose)),
    **dict.fromkeys(("Pow", "MatPow"), _of_arguments(build.power)),
    "str": _refuse_text,
    "bool": _refuse,
    **dict.fromkeys(("float", "Float"), lambda r, v: _number(float(v))),
    "Rational": lambda r, v: build.num(Fraction(v.p, v.q)),
    "Pi": lambda r, v: build.PI,
    "Exp1": lambda r, v: build.E,
    "Infinity": lambda r, v: build.INFINITY,
    "NegativeInfinity": lambda r, v: build.neg(build.INFINITY),
    "Dummy": Reader.dummy,
    "Symbol": lambda r, v: r.symbol(v, latex_name(v.name)),
    "MatrixSymbol": lambda r, v: r.symbol(v, latex_name(v.name), r.shape(v)),
    "Indexed": _member,
    "Idx": lambda r, v: r.read(v.label),
    "UnevaluatedExpr": _of_arguments(build.add),
    "Add": _sum,
    **dict.fromkeys(("Mul", "MatMul"), _product),
    "Inverse": lambda r, v: build.inverse(r.read(v.arg)),
    "Identity": lambda r, v: build.identity(r.size(v.rows)),
    "ZeroMatrix": lambda r, v: build.filled(0, r.shape(v)),
    "OneMatrix": lambda r, v: build.filled(1, r.shape(v)),
    "Trace": _of_arguments(build.trace),
    "Determinant": _of_arguments(build.det),
    "HadamardProduct": _of_arguments(build.hadamard),
    "HadamardPower": _of_arguments(lambda *args: build.fn("power", *args)),
    "KroneckerProduct": _of_arguments(lambda *args: reduce(build.kron, args)),
    "DiagMatrix": _of_arguments(lambda v: build.diag(v if v.shape[1] is ONE else build.transpose(v))),
    "DiagonalOf": _of_arguments(build.diag),
    "DiagonalMatrix": _of_arguments(lambda matrix: build.diag(build.diag(matrix))),
    "ElementwiseApplyFunction": lambda r, v: entrywise(r, v.function, r.read(v.expr)),
    "BlockMatrix": lambda r, v: _grid(r, v.blocks),
    **dict.fromkeys(("DenseMatrix", "SparseRepMatrix"), _grid),
    "MatrixElement": _element,
    "MatrixSlice": _slice,
    "Limit": _limit,
    "Derivative": _derivative,
    "Subs": _at_point,
    "Max": _of_arguments(lambda *args: reduce(lambda a, b: build.fn("max", a, b), args)),
    "Min": _of_arguments(lambda *args: reduce(lambda a, b: build.fn("min", a, b), args)),
    "factorial": _of_arguments(_factorial),
    "polygamma": _of_arguments(_polygamma),
    "loggamma": _of_arguments(lambda x: build.fn("log", _gamma(x))),
    "beta": _of_arguments(lambda a, b: build.div(build.mul(_gamma(a), _gamma(b)), _gamma(build.add(a, b)))),
    "erfc": _of_arguments(lambda x: build.sub(ONE, build.fn("erf", x))),
    "cot": _of_arguments(lambda x: build.div(build.fn("cos", x), build.fn("sin", x))),
    "sec": _of_arguments(lambda x: build.inverse(build.fn("cos", x))),
    "csc": _of_arguments(lambda x: build.inverse(build.fn("sin", x))),
    "KroneckerDelta": lambda r, v: build.compare("=", *r.each(v.args[:2])),
    "Relational": _comparison,
    "BooleanTrue": lambda r, v: ONE,
    "And": _of_arguments(build.mul),
    "Or": _of_arguments(lambda *args: reduce(lambda a, b: build.fn("max", a, b), args)),
    "Piecewise": lambda r, v: build.cases([(r.read(when), r.read(then)) for then, when in v.args]),
}


@lru_cache(maxsize=256)
def _rule_for(kind: type) -> Callable[[Reader, Any], Expr]:
    if issubclass(kind, sympy.core.function.AppliedUndef):
        return _call  # whatever its name: Function("gamma") is not the Gamma function
    for ancestor in kind.__mro__:
        if ancestor.__name__ in _RULES and ancestor.__module__.partition(".")[0] in ("sympy", "builtins"):
            return _RULES[ancestor.__name__]
    if issubclass(kind, Rational):
        return lambda r, v: build.num(Fraction(int(v.numerator), int(v.denominator)))
    return _refuse
