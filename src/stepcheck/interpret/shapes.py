"""Gives raw expressions their shapes: sizes are matched over a whole section, and trees built after."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from stepcheck.expr import build
from stepcheck.expr.build import ZERO
from stepcheck.expr.shape_words import misfit
from stepcheck.expr.tree import ONE, Expr, ShapeError
from stepcheck.interpret import algebra_shapes, analysis_shapes
from stepcheck.interpret.binders import UNSTATED_LIMIT
from stepcheck.interpret.kinds import COLUMN, MATRIX, ROW, SCALAR, is_identity, key_of
from stepcheck.interpret.names import is_bold, letter_of, with_bold, without_bold
from stepcheck.interpret.raw import ONES, is_plain
from stepcheck.interpret.sizes import UNNAMED, Matcher, Size
from stepcheck.interpret.slots import UNIT, Slot, fixed

_RULES = algebra_shapes.RULES | analysis_shapes.RULES


class Shapes:
    def __init__(
        self, kinds: Mapping[str, str], sizes: Mapping[str, tuple[Expr, Expr] | None], certain: set[str]
    ) -> None:
        """`sizes` holds the declared ones, and None for a matrix that is only known to be square."""
        self.kinds = kinds
        self.matcher = Matcher()
        self.dot_products = False
        self.has_arrays = any(kind != SCALAR for kind in kinds.values())
        self._transposed: dict[Expr, Slot] = {}  # the arrays that the author has transposed
        self._declared = sizes
        self._arrays = {name for name in certain if kinds.get(name, SCALAR) != SCALAR}
        self._symbols: dict[str, tuple[Size, Size]] = {}
        self._limits: dict[str, Size] = {}
        self._ranges: dict[str, Size] = {}  # of the indices bound around the current subexpression
        self._parents: dict[str, str | None] = {}
        self._built: dict[Expr, Slot] = {}
        self._frozen = False

    def learn(self, *sides: Expr) -> bool:
        """Match the sizes in expressions that are equal. A clash leaves everything as it was."""
        mark = self.matcher.mark()
        try:
            self.alike([self.slot(side) for side in sides], "equate", False)
        except ShapeError:
            fits = False
        else:
            fits = not self._has_lost_array()
        if not fits:
            self.matcher.undo(mark)
        return fits

    def _has_lost_array(self) -> bool:
        """A slip must not turn arrays into scalars, for which far more is true."""
        return any(slot.is_scalar for slot in self._transposed.values()) or any(
            rows.is_one and columns.is_one
            for key, (rows, columns) in self._symbols.items()
            if key in self._arrays
        )

    def note_transposed(self, expr: Expr, slot: Slot) -> None:
        if not (self._frozen or slot.is_scalar):
            self._transposed[expr] = slot

    def freeze(self) -> None:
        for size in [*(size for pair in self._symbols.values() for size in pair), *self._limits.values()]:
            size.settled()
        self._frozen = True

    def typed(self, *sides: Expr) -> list[Expr]:
        """Raises ShapeError if they cannot have the same shape."""
        return [slot.make() for slot in self.alike([self.slot(side) for side in sides], "equate", False)]

    def slot(self, expr: Expr) -> Slot:
        if (slot := self._built.get(expr)) is not None:
            return slot
        slot = _RULES[expr.op](self, expr) if expr.op != "sym" and expr.op != "call" else self._symbol(expr)
        is_settled = self._frozen and slot.number is None and slot.rows.known() and slot.columns.known()
        if is_settled and not self.dot_products and (expr.op in ("sym", "call") or self._is_rigid(expr)):
            slot = self._built[expr] = fixed(slot.rows, slot.columns, slot.make())
        return slot

    def _is_rigid(self, expr: Expr) -> bool:
        """Whether no part of it takes its size from the surroundings."""
        return not (self.has_arrays and any(map(is_identity, expr.free)))

    def size(self, expr: Expr) -> Size:
        if is_plain(expr) and expr.data.startswith(UNSTATED_LIMIT):
            return self._limits.setdefault(expr.data, Size(name=UNNAMED + "count}"))
        if (
            expr.op == "add"
            and all(arg.op != "num" or arg.data > 0 for arg in expr.args)
            and "mul" not in expr.ops
        ):
            return Size(parts=("add", [self.size(arg) for arg in expr.args]))
        return Size(build.size_product(*expr.args) if expr.op == "mul" else expr)

    def bound(self, index: Expr, count: Size | None, body: Expr) -> Slot:
        """The body of a sum or stack, whose entries tell that a vector has `count` of them."""
        outer = self._ranges
        self._ranges = {name: size for name, size in outer.items() if name != index.data} | (
            {index.data: count} if count else {}
        )
        try:
            return self.slot(body)
        finally:
            self._ranges = outer

    def index(self, expr: Expr, size: Size) -> Slot:
        if is_plain(expr) and expr.data in self._ranges:
            self.matcher.match(size, self._ranges[expr.data])
        return self.slot(expr)

    def need(self, first: Size, second: Size, problem: str, *slots: Slot) -> None:
        if first is not second and not self.matcher.match(first, second):
            raise misfit(problem, *(slot.known_shape() for slot in slots))

    def alike(self, slots: Sequence[Slot], verb: str, broadcasts: bool) -> list[Slot]:
        """Slots of one shape. A 0 takes any; with `broadcasts`, any number beside a vector does."""
        model = next((slot for slot in slots if slot.number is None), slots[0])
        is_vector = model.rows.is_one or model.columns.is_one
        matched = []
        for slot in slots:
            if (
                slot.number is not None
                and model.number is None
                and (not slot.number or (broadcasts and is_vector))
            ):
                matched.append(slot.spread(model.rows, model.columns))
                continue
            for ours, theirs in ((model.rows, slot.rows), (model.columns, slot.columns)):
                self.need(ours, theirs, f"cannot {verb} {{}} and {{}}", model, slot)
            matched.append(slot)
        return matched

    def sizes_of(self, key: str) -> tuple[Size, Size]:
        if key not in self._symbols:
            kind, declared = self.kinds.get(key, SCALAR), self._declared.get(key)
            name = key.replace("#", "i").removesuffix("()")
            rows, columns = (Size(name=f"{UNNAMED}{what}}}({name})") for what in ("rows", "columns"))
            if declared is not None:
                rows, columns = map(self.size, declared)
            elif kind == MATRIX and key in self._declared:
                columns = rows
            self._symbols[key] = (
                rows if kind in (COLUMN, MATRIX) else UNIT,
                columns if kind in (ROW, MATRIX) else UNIT,
            )
        return self._symbols[key]

    def with_shape(self, variable: Expr, like: Slot) -> None:
        """A dummy variable takes the shape of the point that it stands for."""
        self._symbols[variable.data] = (like.rows, like.columns)
        self._built = {expr: slot for expr, slot in self._built.items() if variable.data not in expr.free}

    def _symbol(self, expr: Expr) -> Slot:
        if (
            expr.op == "sym"
            and is_identity(expr.data)
            and self.kinds.get(expr.data, MATRIX) == MATRIX
            and self.has_arrays
        ):
            size = self.size(expr.args[0]) if expr.args else Size()
            return Slot(size, size, lambda: build.identity(size.settled()))
        if expr.op == "sym" and expr.args and (entry := self._entry(expr)) is not None:
            return entry
        rows, columns = self.sizes_of(key_of(expr))
        arguments = [self.slot(arg) for arg in expr.args]

        def make() -> Expr:
            values, shape = [a.make() for a in arguments], (rows.settled(), columns.settled())
            if expr is ONES:
                return build.filled(1, shape)
            return (
                build.sym(expr.data, shape, values)
                if expr.op == "sym"
                else build.call(expr.data, values, shape)
            )

        return Slot(rows, columns, make)

    def parent(self, name: str) -> str | None:
        """The vector or matrix whose entries the scalar family `name` are."""
        if name not in self._parents:
            self._parents[name] = next(
                (c for c, kinds in _candidates(name) if self.kinds.get(c) in kinds), None
            )
            if self.kinds.get(name, SCALAR) != SCALAR:
                self._parents[name] = None
        return self._parents[name]

    def _entry(self, expr: Expr) -> Slot | None:
        parent = self.parent(expr.data)
        if parent is None or ZERO in expr.args:
            return None
        below = expr.data.split("^")[0].count("#") or len(expr.args)
        taken = len(expr.args) - parent.count("#")
        ours, theirs = expr.args[below - taken : below], expr.args[: below - taken] + expr.args[below:]
        whole = self.slot(build.sym(parent, indices=theirs))
        sizes = (
            [whole.rows, whole.columns]
            if taken == 2
            else [whole.columns if whole.rows.is_one else whole.rows]
        )
        indices = [self.index(index, size) for index, size in zip(ours, sizes, strict=True)]

        def make() -> Expr:
            value, places = whole.make(), [index.make() for index in indices]
            if taken == 2:
                return build.entry(value, *places)
            return build.row(build.transpose(value) if value.shape[0] is ONE else value, *places)

        return Slot(UNIT, UNIT, make)


def _candidates(name: str) -> list[tuple[str, tuple[str, ...]]]:
    """The names that a family has without its last index or two, each with the kinds that it would need."""
    found: list[tuple[str, tuple[str, ...]]] = []
    for suffix, kinds in (("#}", (COLUMN, ROW)), ("##}", (MATRIX,))):
        head, mark, tail = name.partition(suffix) if "_{" in name else ("", "", "")
        if mark:
            shorter = (head[:-2] if head.endswith("_{") else head.rstrip() + "}") + tail
            letter = letter_of(shorter)
            names = [shorter, without_bold(shorter) if is_bold(shorter) else with_bold(shorter)]
            if len(suffix) == 3 and len(letter) == 1:
                names += [
                    candidate.replace(
                        letter + "}" * is_bold(candidate), letter.upper() + "}" * is_bold(candidate)
                    )
                    for candidate in names
                ]
            found += [(candidate, kinds) for candidate in names]
    return found
