"""Works out which symbols are scalars, columns, rows or matrices, where the note does not say."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import pairwise

from stepcheck.expr.build import MINUS_ONE
from stepcheck.expr.tree import Expr
from stepcheck.interpret.names import is_bold, is_capital, letter_of

SCALAR, COLUMN, ROW, MATRIX = "scalar", "column", "row", "matrix"
_FLIPPED = {COLUMN: ROW, ROW: COLUMN}
_AS_BODY = ("sum", "integral", "over", "limit", "at")
_AS_FIRST = ("expect", "pow", "softmax", "argopt")
_IDENTITIES = ("I", r"\mathbf{I}", "I_{#}", r"\mathbb{I}")
_USUAL_SIZES = frozenset("NKMDTLS")


def key_of(expr: Expr) -> str:
    """A function's values have a kind of their own, beside that of the symbol with the same letter."""
    return str(expr.data) + ("()" if expr.op == "call" else "")


def is_identity(name: str) -> bool:
    return name in _IDENTITIES


def infer_kinds(
    equations: Iterable[tuple[Expr, ...]], declared: Mapping[str, str], usual: Mapping[str, str]
) -> dict[str, str]:
    """Kinds for the symbols in these sides of equations. `usual` fills in where nothing here gives a sign."""
    inference = _Inference(declared)
    groups = list(dict.fromkeys(equations))
    parts = list(dict.fromkeys(part for sides in groups for side in sides for part in side.walk()))
    vector_like = _beside_transposes(parts)
    for part in parts:
        inference.pin(part)
        if part.op == "sym" and part.data not in vector_like and _is_entry(part.data, declared):
            inference.kinds.setdefault(part.data, SCALAR)
    for head, *values in groups:
        if head.op == "sym" and any(inference.kind(v) == SCALAR and "sum" in v.ops for v in values):
            inference.kinds.setdefault(head.data, SCALAR)
    inference.memo.clear()
    for part in parts:
        if part.op in ("sym", "call") and is_bold(part.data) and part.data[0] != "?":
            inference.kinds.setdefault(key_of(part), MATRIX if is_capital(part.data) else COLUMN)
    inference.spread(parts, groups)
    inherited = {key_of(p): usual[key_of(p)] for p in parts if p.op in ("sym", "call") and key_of(p) in usual}
    if any(kind != SCALAR for key, kind in inherited.items() if key not in inference.kinds):
        inference.kinds = inherited | inference.kinds
        inference.spread(parts, groups)
    return inference.kinds


def certain_arrays(equations: Iterable[tuple[Expr, ...]], declared: Iterable[str]) -> set[str]:
    """The names that are declared, bold or themselves transposed. Others may yet turn out to be scalars."""
    parts = [part for sides in equations for side in sides for part in side.walk()]
    transposed = [part.args[0] for part in parts if part.op == "transpose"]
    marked = [part for part in parts if part.op == "sym" and is_bold(part.data)]
    return {*declared, *(part.data for part in (*transposed, *marked) if part.op == "sym")}


def _beside_transposes(parts: Iterable[Expr]) -> set[str]:
    names: set[str] = set()
    for part in parts:
        if part.op in ("transpose", "norm", "inner") and "stack" not in part.ops:
            names |= part.free
        elif part.op == "mul":
            names |= {b.data for a, b in pairwise(part.args) if a.op == "transpose" and b.op == "sym"}
    return names


def _is_entry(name: str, declared: Mapping[str, str]) -> bool:
    if name.endswith("_{##}"):
        return declared.get(name.removesuffix("_{##}")) == MATRIX
    return "_{#}" in name and declared.get(name.replace("_{#}", "")) == COLUMN and not is_bold(name)


class _Inference:
    def __init__(self, declared: Mapping[str, str]) -> None:
        self.kinds = dict(declared)
        self.memo: dict[Expr, str | None] = {}

    def pin(self, expr: Expr) -> None:
        """Indices, limits, denominators and small letters with a power can only be scalars."""
        scalars: tuple[Expr, ...] = ()
        if expr.op in ("sym", "compare"):
            scalars = expr.args
        elif expr.op in ("sum", "prod", "stack"):
            scalars = (expr.args[0], *expr.args[2:])
        elif expr.op == "over" and is_identity(expr.args[0].data):
            scalars = expr.args[:1]
        elif expr.op == "pow":
            base, exponent = expr.args
            is_small = base.op == "sym" and not is_capital(base.data) and not is_bold(base.data)
            scalars = (exponent, base) if is_small or expr.data == "fraction" else (exponent,)
        while scalars:
            self.kinds |= {
                s.data: SCALAR
                for s in scalars
                if s.op == "sym" and s.data not in self.kinds and not is_bold(s.data)
            }
            scalars = tuple(
                a for s in scalars if s.op in ("add", "mul") and "transpose" not in s.ops for a in s.args
            )

    def spread(self, parts: list[Expr], groups: list[tuple[Expr, ...]]) -> None:
        has_literals = any(part.op in ("block", "stack", "filled") for part in parts)
        while True:
            count = len(self.kinds)
            self.memo.clear()
            has_arrays = has_literals or any(kind != SCALAR for kind in self.kinds.values())
            for part in parts:
                self.observe(part, has_arrays)
            for sides in groups if has_arrays else ():
                self.agree(sides)
            if len(self.kinds) == count:
                return

    def observe(self, expr: Expr, has_arrays: bool) -> None:
        op, args = expr.op, expr.args
        if op in ("trace", "det", "kron", "vec"):
            self.demand(args, MATRIX)
        elif op in ("norm", "inner", "softmax") or (op == "transpose" and expr.data is None):
            self.demand(args, None)
        elif op == "diag":
            self.demand(args, COLUMN)
        elif op == "mul":
            self.demand([a.args[0] for a in args[:-1] if a.op == "transpose" and a.data == "T"], None)
        if not has_arrays:
            return
        if op == "sym" and is_identity(expr.data):
            self.demand([expr], MATRIX)
        elif op in ("add", "hadamard"):
            self.agree(args)
        elif op in ("mul", "dot"):
            self.neighbours(args)
        elif op == "normal":
            self.agree(args[:2])
            self.demand(args[2:] if self.kind(args[0]) == COLUMN else (), MATRIX)
        elif (op == "bars" or (op == "pow" and args[1] is MINUS_ONE and expr.data is None)) and args[
            0
        ].op == "sym":
            self.demand(args[:1] if is_capital(args[0].data) else (), MATRIX)

    def neighbours(self, factors: tuple[Expr, ...]) -> None:
        """What follows a row or a matrix is no scalar, and nor is a capital before a column or a matrix."""
        factors = tuple(g for f in factors for g in (f.args if f.op == "dot" else (f,)))
        for at, (left, right) in enumerate(zip(factors, factors[1:], strict=False)):
            before, after = self.kind(left), self.kind(right)
            if before in (ROW, MATRIX) and after is None and right.data != "fraction":
                ends = at + 2 == len(factors) or self.kind(factors[at + 2]) in (ROW, SCALAR)
                self.demand([right] if ends or self.is_capital(right) else (), None)
            elif (
                before is None
                and after in (COLUMN, MATRIX)
                and self.is_capital(left)
                and left.data not in _USUAL_SIZES
            ):
                self.demand([left], MATRIX)

    def is_capital(self, expr: Expr) -> bool:
        while expr.op in ("add", "pow", "transpose") and expr.data != "fraction":
            expr = expr.args[0]
        return expr.op == "sym" and is_capital(expr.data)

    def agree(self, sides: tuple[Expr, ...]) -> None:
        kinds = [self.kind(side) for side in sides]
        known = next((kind for kind in (COLUMN, ROW, MATRIX) if kind in kinds), None)
        if known:
            self.demand([side for side, kind in zip(sides, kinds, strict=True) if kind is None], known)

    def demand(self, exprs: Iterable[Expr], kind: str | None) -> None:
        """These are no scalars. None leaves it to the letter whether they are columns or matrices."""
        for expr in exprs:
            if self.kind(expr) is not None:
                continue
            op, args = expr.op, expr.args
            if op in ("sym", "call"):
                is_small = not is_capital(expr.data) and letter_of(expr.data)[-1] != "}"
                by_letter = COLUMN if is_small else MATRIX
                self.kinds[key_of(expr)] = (
                    by_letter if kind is None or (kind == MATRIX and op == "sym") else kind
                )
                self.memo.clear()
            elif op in ("add", "hadamard", "fn"):
                self.demand(args, kind)
            elif op in _AS_BODY or op in _AS_FIRST:
                self.demand([args[op in _AS_BODY]], kind)
            elif op == "transpose":
                self.demand(args, _FLIPPED.get(kind or "", kind))
            elif op in ("mul", "dot"):
                self.demand_of_product(args, kind)
            elif op == "partial":
                self.demand(args[1:], kind)

    def demand_of_product(self, factors: tuple[Expr, ...], kind: str | None) -> None:
        unknown = [f for f in factors if self.kind(f) is None and f.data != "fraction"]
        capitals = [
            f for f in unknown if self.is_capital(f) and (f.data not in _USUAL_SIZES or f is unknown[-1])
        ]
        has_array = any(self.kind(f) not in (None, SCALAR) for f in factors)
        self.demand(capitals, MATRIX if len(unknown) > 1 or has_array else kind)
        if unknown and unknown[-1] is factors[-1] or (unknown and not has_array and not capitals):
            self.demand(unknown[-1:], kind if kind == COLUMN or not capitals else None)

    def kind(self, expr: Expr) -> str | None:
        if expr not in self.memo:
            self.memo[expr] = self._kind(expr)
        return self.memo[expr]

    def _kind(self, expr: Expr) -> str | None:
        op, args = expr.op, expr.args
        if op in ("sym", "call"):
            return self.kinds.get(key_of(expr))
        if op in ("add", "hadamard", "fn"):
            kinds = [self.kind(arg) for arg in args if arg.op != "num"]
            return next((k for k in (COLUMN, ROW, MATRIX, SCALAR) if k in kinds), None) if kinds else SCALAR
        if op in _AS_BODY or op in _AS_FIRST:
            return SCALAR if expr.data == "fraction" else self.kind(args[op in _AS_BODY])
        if op == "transpose":
            inner = self.kind(args[0])
            return COLUMN if expr.data == "list" and inner == COLUMN else _FLIPPED.get(inner or "", inner)
        if op in ("mul", "dot"):
            return self._product_kind(args)
        if op in ("partial", "deriv"):
            body, target = (self.kind(a) for a in args[-2:])
            return MATRIX if body == target == COLUMN else body if target in (SCALAR, None) else target
        if op == "cov":
            return {COLUMN: MATRIX}.get(self.kind(args[0]) or "", self.kind(args[0]))
        if op in ("stack", "family", "tuple", "block"):
            cells = args[1:2] if op == "stack" else args
            is_flat = all(
                self.kind(cell) in (None, SCALAR) or cell.op == "family" and self.kind(cell) == COLUMN
                for cell in cells
            )
            if op == "family":
                return COLUMN if self.kind(args[0].args[1]) in (None, SCALAR) else MATRIX
            is_stacked = (
                op == "block"
                and expr.data == 1
                and all(self.kind(c) in (None, SCALAR, COLUMN) for c in cells)
            )
            return COLUMN if is_stacked or (is_flat and op != "block" and expr.data != "&") else MATRIX
        return {
            "filled": COLUMN if len(args) < 2 else MATRIX,
            "vec": COLUMN,
            "kron": MATRIX,
            "diag": MATRIX,
            "row": ROW,
        }.get(op, SCALAR)

    def _product_kind(self, factors: tuple[Expr, ...]) -> str | None:
        kinds = [self.kind(factor) for factor in factors]
        arrays = [kind for kind in kinds if kind not in (None, SCALAR)]
        if not arrays:
            return None if None in kinds else SCALAR
        last = max(at for at, kind in enumerate(kinds) if kind not in (None, SCALAR))
        if None in kinds[last + 1 :] and arrays[-1] != COLUMN:
            return None
        while ROW in arrays and COLUMN in arrays[arrays.index(ROW) :]:
            start = arrays.index(ROW)
            del arrays[start : arrays.index(COLUMN, start) + 1]
        if not arrays or arrays == [COLUMN, COLUMN]:
            return SCALAR
        return COLUMN if arrays[-1] == COLUMN else ROW if arrays[0] == ROW else MATRIX
