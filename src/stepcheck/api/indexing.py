"""SymPy counts the entries of a matrix from 0. Lecture notes and our expressions count from 1."""

from __future__ import annotations

from collections.abc import Iterable

from stepcheck.api.errors import UsageError
from stepcheck.expr import build
from stepcheck.expr.rewrite import substitute, transform
from stepcheck.expr.tree import ONE, Expr


def plus(index: Expr, amount: int) -> Expr:
    terms = index.args if index.op == "add" else (index,)
    number = amount + sum(term.data for term in terms if term.op == "num")
    return build.add(*(term for term in terms if term.op != "num"), *[build.num(number)] * (number != 0))


def counted_from_zero(parts: Iterable[Expr]) -> list[Expr]:
    """The free symbols i that pick entry i + 1 of a matrix, and never entry i."""
    indices = [e.args[1] for part in parts if "row" in part.ops for e in part.walk() if e.op == "row"]
    shifted = [plus(index, -1) for index in indices if index.op == "add"]
    return [i for i in dict.fromkeys(shifted) if i.op == "sym" and not i.args and i not in indices]


def count_from_one(expr: Expr, indices: Iterable[Expr]) -> Expr:
    """`expr` with each of the indices standing for one more than it did."""
    lowered = {index.data: plus(index, -1) for index in indices}
    moved = set(lowered.values())

    def fold(part: Expr) -> Expr:
        if part.op == "add" and part.args[0] in moved:
            return plus(build.add(*part.args[0].args, *part.args[1:]), 0)
        if part.op == "compare" and moved.issuperset(part.args):
            return build.compare(part.data, *(plus(side, 1) for side in part.args))
        return part

    return transform(substitute(expr, lowered), fold) if lowered else expr


def range_from_one(index: Expr, body: Expr, first: Expr, last: Expr) -> tuple[Expr, Expr, Expr]:
    """The body and limits of a sum or product, moved up by one if it runs over SymPy's entries from 0."""
    if first.op == last.op == "num" and last.data < first.data - 1:
        raise UsageError(f"the limits of a sum or product run backwards, from {first!r} to {last!r}")
    for part in body.walk() if "row" in body.ops else ():
        if part.op != "row":
            continue
        if part.args[1] is plus(index, 1) and part.args[0].shape[0] is last:
            raise UsageError(
                f"SymPy counts entries from 0, so [{index!r}] runs past the end at {index!r} = {last!r}: "
                "sum from 0 to the size minus 1, or use row() and entry(), which count from 1"
            )
        if part.args[1] is index and first is build.ZERO:
            raise UsageError("row(), column() and entry() count from 1, but the sum or product starts at 0")
    if first is build.ZERO and index in counted_from_zero([body]):
        return count_from_one(body, [index]), ONE, plus(last, 1)
    return body, first, last
