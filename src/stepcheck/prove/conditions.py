"""What must hold for the written expressions to have values, collected before anything cancels.

Each requirement becomes a fact for the proof, and a reported condition unless it was known already.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from stepcheck.expr import build
from stepcheck.expr.rewrite import substitute
from stepcheck.expr.tree import BINDERS, Expr
from stepcheck.prove import grids, written
from stepcheck.prove.form import definite, inverses, limits, matrices, signs, symbols
from stepcheck.prove.form.poly import Atom, Poly, Undefined, Unsupported
from stepcheck.prove.lower import Scope
from stepcheck.prove.outcome import Condition, ConditionKind

_BITS = {"nonzero": signs.NONZERO, "positive": signs.POSITIVE, "nonnegative": signs.NONNEGATIVE}
_IMPLIED_BY = {"nonzero": "positive", "nonnegative": "positive", "invertible": "positive_definite"}
_PARTIAL = frozenset({"pow", "fn", "norm", "deriv", "sum", "prod", "integral"})
_LARGEST_TO_SUBSTITUTE = 5000


@dataclass(frozen=True, eq=False)
class _Place:
    scope: Scope
    variables: frozenset[Atom] = frozenset()  # those bound around it
    points: Mapping[str, Expr] = field(default_factory=dict)  # where the derivatives around it are taken
    passing: frozenset[str] = frozenset()  # the variables of limits, which never reach their point
    optional: bool = False  # in a branch, which need have a value only where it is chosen


class Conditions:
    def __init__(self, scope: Scope) -> None:
        self._root = _Place(scope)
        self._found: list[Condition] = []
        self._seen: set[tuple[Expr, _Place]] = set()

    def collect(self, expr: Expr) -> None:
        self._visit(expr, self._root)

    def require(self, kind: ConditionKind, subject: Expr) -> None:
        self._require(kind, subject, self._root)

    def discard(self, name: str) -> None:
        self._found = [condition for condition in self._found if name not in condition.subject.free]

    def learn_written_signs(self, nodes: Sequence[Expr]) -> None:
        """Remember which sums and products are written as squares."""
        for node in outside_binders(nodes)[::-1]:
            if node.op in ("add", "mul", "pow", "sum", "expect", "over", "trace"):
                self._learn_written(node, self._root)

    def found(self) -> tuple[Condition, ...]:
        pairs = {(c.kind, c.subject) for c in self._found}
        return tuple(
            c for c in dict.fromkeys(self._found) if (_IMPLIED_BY.get(c.kind), c.subject) not in pairs
        )

    def _visit(self, expr: Expr, place: _Place) -> None:
        if (expr, place) in self._seen or (expr.ops.isdisjoint(_PARTIAL) and not place.points):
            return
        self._seen.add((expr, place))
        place.scope.ring.spend(1)
        if expr.op == "cases":
            self._visit(expr.args[0], place)
            place = replace(place, optional=True)
        for arg in expr.args[2:] if expr.op in BINDERS else expr.args:
            self._visit(arg.args[0] if _is_smoothed(expr, arg) else arg, place)
        if expr.op in BINDERS:
            self._enter(expr, place)
        if place.optional:
            for kind, subject in _for_derivative(expr) if expr.free & place.points.keys() else ():
                self._require(kind, subject, place)
            return
        if expr.op == "norm" and expr.data == "2":
            self._learn_written(build.power(expr, build.TWO), place)
        elif expr.op == "fn" and expr.data == "abs":
            self._learn_written(expr.args[0], place)
        for kind, subject in _requirements(expr, place):
            self._require(kind, subject, place)

    def _enter(self, expr: Expr, place: _Place) -> None:
        symbol, body = expr.args[:2]
        points = {name: point for name, point in place.points.items() if name != symbol.data}
        if expr.op == "deriv":
            scope = place.scope.binding(symbol.data, place.scope.lower(expr.args[2]))
            self._visit(body, replace(place, scope=scope, points={**points, symbol.data: expr.args[2]}))
            return
        try:
            variable, scope = place.scope.entered(expr)
        except Unsupported:
            return
        if (
            expr.op in ("sum", "prod")
            and not limits.infinite(variable.args[1])
            and not (place.variables or place.optional)
        ):
            count = variable.args[1] - variable.args[0] + 1
            if not signs.is_nonnegative(count):
                self._learn(count, signs.NONNEGATIVE, place)
        passing = place.passing | {symbol.data} if expr.op == "limit" else place.passing
        self._visit(body, _Place(scope, place.variables | {variable}, points, passing, place.optional))

    def _learn(self, value: Poly, bits: int, place: _Place, indices: tuple[Atom, ...] = ()) -> None:
        signs.learn(value, bits, place.variables.union(indices))
        self._root.scope.forget()

    def _learn_written(self, subject: Expr, place: _Place) -> None:
        if subject.is_scalar:
            value, bits = place.scope.scalar(subject), written.sign(place.scope, subject)
            if bits != signs.sign(value) and signs.direction(bits):
                self._learn(value, bits, place)

    def _require(self, kind: ConditionKind, subject: Expr, place: _Place) -> None:
        if not subject.free.isdisjoint(place.passing):
            return
        if kind in _BITS:
            self._learn_written(subject, place)
            narrower = list(_narrowed(kind, subject, place.scope))
            for requirement in narrower:
                self._require(*requirement, place)
            is_plain = narrower or (kind, subject.op, subject.data) == ("nonzero", "fn", "gamma")
            needed = self._require_sign(_BITS[kind], subject, place) and not is_plain
        else:
            needed = kind == "converges" or self._require_matrix(kind, subject, place)
        if needed:
            moved = {name: point for name, point in place.points.items() if point.data != name or point.args}
            small = subject.size < _LARGEST_TO_SUBSTITUTE
            self._found.append(Condition(kind, substitute(subject, moved) if small else subject))

    def _require_sign(self, bits: int, subject: Expr, place: _Place) -> bool:
        needed = False
        for cell in place.scope.lower(subject):
            known = signs.sign(cell.body)
            if not known & bits:
                raise Undefined
            if not known & ~bits:
                continue
            around = sorted(cell.body.free & place.variables)
            if any(_fails_at_an_end(cell.body, bits, variable) for variable in around):
                raise Undefined
            # An integrand may be undefined at single points, so its zeros cannot be ruled out.
            integrated = any(variable.domain in ("interval", "line") for variable in around)
            sure = bits | signs.ZERO if integrated else bits
            if known & ~sure:
                needed = True
                indices = matrices.fresh(cell.indices)
                self._learn(cell.on(indices), sure, place, indices)
        return needed

    def _require_matrix(self, kind: ConditionKind, subject: Expr, place: _Place) -> bool:
        grid = grids.square(place.scope.lower(subject))
        is_definite = written.sign(place.scope, subject) == signs.POSITIVE
        try:
            if not grid.is_single:
                return self._require_sign(signs.NONZERO, build.det(subject), place) or kind != "invertible"
            known = inverses.is_invertible if kind == "invertible" else definite.is_positive_definite
            if known(grid.only):
                return False
            inverses.learn_invertible(grid.only, place.variables)
            self._root.scope.forget()
        except Undefined:
            raise
        except Unsupported:
            pass
        return not is_definite


def outside_binders(nodes: Sequence[Expr]) -> list[Expr]:
    """The subtrees that use no bound variable and lie in no branch: they have values if the whole has."""
    bound = {node.args[0].data for node in nodes if node.op in BINDERS}
    guarded = {inner for node in nodes if node.op == "cases" for inner in node.walk()}
    return [
        node for node in nodes if node.free.isdisjoint(bound) and node not in guarded and node.op != "event"
    ]


def _fails_at_an_end(value: Poly, bits: int, variable: Atom) -> bool:
    """Whether a requirement on each term of a sum or integral is one that cannot be met."""
    line = value.linear(variable)
    if line is None or variable.domain not in ("index", "interval", "line"):
        return False
    allowed = bits if variable.domain == "index" else bits | signs.ZERO
    ends = variable.args if variable.domain != "line" else (-value.ring.infinity, value.ring.infinity)
    values = [line[0] * limits.infinite(e) if limits.infinite(e) else line[0] * e + line[1] for e in ends]
    return any(not signs.sign(end) & allowed for end in values)


def _is_smoothed(expr: Expr, arg: Expr) -> bool:
    """Whether the argument is a norm or an absolute value that is raised to an even power."""
    has_kink = (arg.op, arg.data) in (("norm", "2"), ("fn", "abs"))
    exponent = expr.args[1] if expr.op == "pow" else build.HALF
    return has_kink and exponent.op == "num" and exponent.data > 0 and exponent.data % 2 == 0


def _narrowed(kind: ConditionKind, subject: Expr, scope: Scope) -> Iterator[tuple[ConditionKind, Expr]]:
    """Simpler requirements that come to the same."""
    if not subject.is_scalar:
        return
    if subject.op == "mul" and all(arg.is_scalar for arg in subject.args):
        doubtful = [arg for arg in subject.args if written.sign(scope, arg) != signs.POSITIVE]
        if kind == "nonzero" or len(doubtful) == 1:
            yield from ((kind, arg) for arg in doubtful)
    elif subject.op == "pow" and subject.args[1].op == "num" and kind != "nonnegative":
        base, exponent = subject.args[0], subject.args[1].data
        if exponent:
            yield "nonzero" if exponent % 2 == 0 else kind if exponent.denominator == 1 else "positive", base
    elif (subject.op, subject.data) == ("fn", "abs") and kind != "nonnegative":
        yield "nonzero", subject.args[0]
    elif subject.op == "det" and kind == "nonzero" and not subject.args[0].is_scalar:
        yield "invertible", subject.args[0]


def _requirements(expr: Expr, place: _Place) -> Iterator[tuple[ConditionKind, Expr]]:
    scope, args = place.scope, expr.args
    moving = not expr.free.isdisjoint(place.points)
    if expr.op == "pow" and not expr.is_scalar:
        exponent = scope.scalar(args[1])
        if not symbols.is_integer(exponent):
            yield "positive_definite", args[0]
        elif not signs.is_nonnegative(exponent):
            yield "invertible", args[0]
    elif expr.op == "pow" or (expr.op, expr.data) == ("fn", "power"):
        exponents = [cell.body for cell in scope.lower(args[1])]
        if not all(map(symbols.is_integer, exponents)):
            reaches_zero = not moving and all((e.number or 0) > 0 for e in exponents)
            yield "nonnegative" if reaches_zero else "positive", args[0]
        elif not all(map(signs.is_nonnegative, exponents)):
            yield "nonzero", args[0]
    elif expr.op == "fn" and expr.data == "log":
        yield "positive", args[0]
    elif expr.op == "fn" and expr.data == "tan":
        yield "nonzero", build.fn("cos", args[0])
    elif expr.op in ("sum", "integral") and _may_diverge(expr, scope):
        yield "converges", expr
    elif moving:
        yield from _for_derivative(expr)


def _for_derivative(expr: Expr) -> Iterator[tuple[ConditionKind, Expr]]:
    """What keeps a differentiated expression away from its kinks and jumps."""
    args = expr.args
    if expr.op == "det":
        yield "nonzero" if args[0].is_scalar else "invertible", args[0]
    elif expr.op == "norm":
        yield "nonzero", expr if expr.data == "2" else args[0]
    elif expr.op == "fn" and expr.data in ("abs", "sign"):
        yield "nonzero", args[0]
    elif expr.op == "compare" or (expr.op == "fn" and expr.data in ("max", "min")):
        a, b = (
            build.mul(arg, build.filled(1, expr.shape)) if arg.shape != expr.shape else arg for arg in args
        )
        yield "nonzero", a if args[1] is build.ZERO else b if args[0] is build.ZERO else build.sub(a, b)


def _may_diverge(expr: Expr, scope: Scope) -> bool:
    is_finite = not any(limits.infinite(scope.end(end)) for end in expr.args[2:])
    if is_finite and expr.op == "sum":
        return False
    atoms = [atom for cell in scope.lower(expr) for atom in cell.body.walk() if not is_finite]
    endless = any(v.domain == "line" or any(map(limits.infinite, v.args)) for a in atoms for v in a.bound)
    unknown = any(atom.kind in ("primitive", "opaque") for atom in atoms)
    return endless or unknown or scope.ring.may_diverge
