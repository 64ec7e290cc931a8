"""Sizes that are found by matching: a union-find that can take back the matches of a formula that fails."""

from __future__ import annotations

from stepcheck.expr.build import size_product, size_sum, sym
from stepcheck.expr.tree import ONE, Expr

UNNAMED = r"\operatorname{"  # starts the name of a size that the note never names


class Size:
    """Known (`value`), a sum or product of others (`parts`), or still free."""

    __slots__ = ("name", "parent", "parts", "value")

    def __init__(
        self, value: Expr | None = None, name: str = "", parts: tuple[str, list[Size]] | None = None
    ) -> None:
        self.value, self.name, self.parts = value, name, parts
        self.parent: Size | None = None

    def root(self) -> Size:
        size = self
        while size.parent is not None:
            size = size.parent
        return size

    def known(self) -> Expr | None:
        root = self.root()
        if root.parts is None:
            return root.value
        values = [value for part in root.parts[1] if (value := part.known()) is not None]
        return _combined(root.parts[0], values) if len(values) == len(root.parts[1]) else None

    @property
    def is_one(self) -> bool:
        return self.root().value is ONE

    def settled(self) -> Expr:
        """Its value. One that is still free gets a symbol of its own, or 1 if it belongs to no symbol."""
        root = self.root()
        if root.parts is not None:
            return _combined(root.parts[0], [part.settled() for part in root.parts[1]])
        if root.value is None:
            root.value = sym(root.name) if root.name else ONE
        return root.value

    def contains(self, other: Size) -> bool:
        root = self.root()
        return root is other or (
            root.parts is not None and any(part.contains(other) for part in root.parts[1])
        )


def _combined(op: str, values: list[Expr]) -> Expr:
    return size_sum(*values) if op == "add" else size_product(*values)


def combination(op: str, parts: list[Size]) -> Size:
    parts = [part for part in parts if op == "add" or not part.is_one]
    return Size(parts=(op, parts)) if len(parts) > 1 else parts[0] if parts else Size(ONE)


class Matcher:
    def __init__(self) -> None:
        self._joined: list[Size] = []

    def mark(self) -> int:
        return len(self._joined)

    def undo(self, mark: int) -> None:
        while len(self._joined) > mark:
            self._joined.pop().parent = None

    def match(self, first: Size, second: Size) -> bool:
        a, b = first.root(), second.root()
        if a is b or (a.known() is not None and a.known() is b.known()):
            return True
        for free, other in sorted(((a, b), (b, a)), key=lambda pair: bool(pair[0].name)):
            if free.value is None and free.parts is None:
                if other.contains(free):
                    return False
                free.parent = other
                self._joined.append(free)
                return True
        if (
            a.parts is None
            or b.parts is None
            or a.parts[0] != b.parts[0]
            or len(a.parts[1]) != len(b.parts[1])
        ):
            return False
        for others in (b.parts[1], b.parts[1][::-1]):
            mark = self.mark()
            if all(self.match(x, y) for x, y in zip(a.parts[1], others, strict=True)):
                return True
            self.undo(mark)
        return False
