"""The equations that a note states, and the ways in which a step may use each one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from stepcheck.expr import build
from stepcheck.expr.build import TWO, UNREAD
from stepcheck.expr.claims import Assumptions, Claim, Property
from stepcheck.expr.rewrite import Rule
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret.note import Statement
from stepcheck.interpret.raw import CONSTANT, is_plain

_ALGEBRA = frozenset(
    [
        "sym",
        "num",
        "const",
        "add",
        "mul",
        "pow",
        "transpose",
        "sum",
        "row",
        "stack",
        "identity",
        "filled",
        "trace",
        "norm",
        "fn",
    ]
)


@dataclass(frozen=True, eq=False)
class Fact:
    """left = right, raw. `statement` is None for what words state or convention suggests."""

    left: Expr
    right: Expr
    label: str  # prose
    statement: Statement | None = None
    link: int = 0  # the last relation of the chain that it needs
    proportional: bool = False
    guess: bool = False


@dataclass(frozen=True, eq=False)
class Move:
    """One use of a fact: it rewrites a claim, or adds to the assumptions. A guess becomes a condition."""

    label: str
    rule: Rule | None = None
    change: Callable[[Claim], Claim] | None = None
    assume: Callable[[Assumptions], Assumptions] | None = None
    touches: frozenset[str] = frozenset()  # the symbols that `assume` is about
    fact: Fact | None = None
    guess: bool = False
    settles: bool = False  # it is the plain way to make a sample satisfy its fact
    acts_on: str = ""  # the operation without which `change` does nothing

    @cached_property
    def needs(self) -> frozenset[str]:
        """The symbols and operations that a claim must have for it to apply."""
        if self.rule is None:
            return frozenset([self.acts_on] if self.acts_on else [])
        return (self.rule.pattern.free - self.rule.variables) | {self.rule.pattern.op}


def is_head(expr: Expr) -> bool:
    """Whether it names something, so that an equation can define it."""
    if expr.op == "pow" and expr.args[1] is TWO:
        return expr.args[0].op == "sym"
    if expr.op in ("row", "transpose"):
        return is_head(expr.args[0])
    if expr.op == "tuple":
        return all(is_head(item) or item.op == "pow" for item in expr.args)
    return expr.op in ("sym", "call", "prob") and expr is not CONSTANT


def is_name(expr: Expr) -> bool:
    """A head whose arguments are as plain as those in a definition."""
    return is_head(expr) and (
        expr.op != "call" or expr.data.startswith(UNREAD) or all(arg.size <= 3 for arg in expr.args)
    )


def is_quantity(expr: Expr) -> bool:
    """A head, or a moment or derivative of one: something that an equation can give the value of."""
    if expr.op in ("expect", "cov", "partial", "deriv"):
        return expr.op in ("expect", "cov") or is_quantity(expr.args[expr.op == "deriv"])
    return is_head(expr)


def moves_of(fact: Fact, left: Expr, right: Expr, indices: set[str]) -> Iterator[Move]:
    """`left` and `right` are the fact's sides, typed."""
    names_left = is_quantity(fact.left)
    for pattern, value, settles in (
        (left, right, names_left),
        (right, left, not names_left and is_head(fact.right)),
    ):
        is_reversed = pattern is right
        if pattern.op in ("num", "const", "filled", "identity") or (
            is_reversed and not (is_quantity(fact.right) or settles)
        ):
            continue
        for rule in _rules(pattern, value, indices):
            yield Move(
                fact.label, replace(rule, label=fact.label), fact=fact, guess=fact.guess, settles=settles
            )
    if (
        not is_head(fact.left)
        and not is_head(fact.right)
        and left.ops | right.ops <= _ALGEBRA
        and left.size + right.size < 40
    ):
        yield Move(
            fact.label,
            assume=_constraint(left, right),
            touches=(left.free | right.free) - indices,
            fact=fact,
            settles=True,
        )


def _rules(pattern: Expr, value: Expr, indices: set[str]) -> Iterator[Rule]:
    if any(part is pattern for part in value.walk()):
        return
    variables = frozenset(_variables(pattern, value, indices))
    if pattern.op == "pow" and pattern.args[1] is TWO and pattern.args[0].op == "sym" and pattern.is_scalar:
        pattern, value = pattern.args[0], build.sqrt(value)
    elif pattern.op == "transpose" and pattern.args[0].op == "sym":
        pattern, value = pattern.args[0], build.transpose(value)
    elif pattern.op == "row" and pattern.args[1].data in variables:
        whole, index = pattern.args
        if is_plain(whole) and whole.data not in value.free:
            pattern, value, variables = whole, build.stack(index, value, whole.shape[0]), frozenset()
    if pattern.op == "sym" and not pattern.args and pattern.data in value.free:
        return
    yield Rule(pattern, value, variables)
    if (
        pattern.op == "call"
        and not set(pattern.data) & set("?(")
        and pattern.data not in value.free
        and all(map(is_plain, pattern.args))
    ):
        # L(w) is also written plain L.
        yield Rule(build.sym(pattern.data, pattern.shape), value)


def _variables(pattern: Expr, value: Expr, indices: set[str]) -> Iterator[str]:
    """An equation holds at each index, and at each argument that its other side uses."""
    for part in pattern.walk():
        counters = part.args if part.op == "sym" else part.args[1:] if part.op in ("row", "event") else ()
        yield from (
            index.data for index in counters if is_plain(index) and index.data in indices & pattern.free
        )
    core = pattern
    while core.op == "deriv" or (core.op == "fn" and core.data == "log"):
        if core.op == "deriv" and is_plain(core.args[2]) and core.args[1].op in ("call", "deriv"):
            yield core.args[2].data
        core = core.args[core.op == "deriv"]
    if core.op in ("call", "prob"):
        arguments = [arg.args[0] if arg.op == "event" else arg for arg in core.args]
        arguments = [a.args[0] if a.op == "pow" and core.op == "call" else a for a in arguments]
        yield from (
            argument.data for argument in arguments if is_plain(argument) and argument.data in value.free
        )


def _constraint(left: Expr, right: Expr) -> Callable[[Assumptions], Assumptions]:
    if (found := _property(left, right)) is not None:
        return lambda assumptions: assumptions.granting(*found)
    return lambda assumptions: replace(assumptions, equations=(*assumptions.equations, (left, right)))


def _property(left: Expr, right: Expr) -> tuple[str, Property] | None:
    """Equations that are better met by construction."""
    for symbol in (
        part for part in left.walk() if is_plain(part) and not part.is_scalar and left.free == part.free
    ):
        transposed, is_square = build.transpose(symbol), symbol.shape[0] is symbol.shape[1]
        grams = [build.mul(transposed, symbol), *([build.mul(symbol, transposed)] if is_square else [])]
        grams += [build.norm(symbol), build.power(build.norm(symbol), TWO)] if symbol.shape[1] is ONE else []
        if left in grams and (right.op == "identity" or right is ONE):
            return symbol.data, "orthonormal_columns"
        if is_square and right is symbol and left in (build.mul(symbol, symbol), build.power(symbol, TWO)):
            return symbol.data, "idempotent"
    return None
