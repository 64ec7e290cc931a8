"""What may be assumed of the symbols at one statement: properties, bounds and which of them are random."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import compress
from typing import cast, get_args

from stepcheck.expr import build
from stepcheck.expr.build import CHANCE, TWO, ZERO
from stepcheck.expr.claims import Assumptions, Law, Property
from stepcheck.expr.tree import ONE, Expr, ShapeError
from stepcheck.interpret.declarations import Bound, Declaration, Independence
from stepcheck.interpret.facts import Fact
from stepcheck.interpret.names import is_capital, letter_of
from stepcheck.interpret.raw import raw, symbols_in
from stepcheck.interpret.reading import Said
from stepcheck.interpret.scope import moments
from stepcheck.interpret.shapes import Shapes

_PROPERTIES = frozenset(get_args(Property))
_OF_ENTRIES = frozenset(("positive", "nonnegative", "unit_interval", "integer"))
_TRIANGULAR = frozenset(("lower_triangular", "upper_triangular", "diagonal"))
NOISE_LETTERS = (r"\epsilon", r"\varepsilon")
_MOMENTS = ("expect", "cov")


def merged(said: Sequence[Said]) -> dict[str, Declaration]:
    """One declaration for each symbol. One that gives a kind in a later scope starts afresh."""
    result: dict[str, Declaration] = {}
    scopes: dict[str, int] = {}
    for item in said:
        if not isinstance(new := item.remark, Declaration):
            continue
        old = result.get(new.name)
        if old is None or (scopes[new.name] != item.scope and (new.kind or new.distribution)):
            result[new.name], scopes[new.name] = new, item.scope
            continue
        has_law = new.distribution is not None or "unknown law" in new.words
        result[new.name] = Declaration(
            old.symbol,
            (old.words - {"normal", "unknown law"} if has_law else old.words) | new.words,
            new.size or old.size,
            new.values or old.values,
            new.mean or old.mean,
            new.variance or old.variance,
            new.distribution if has_law else old.distribution,
        )
    return result


def current_bounds(said: Iterable[Said]) -> list[Expr]:
    """A later sentence about the same symbol takes up another case, so it replaces the earlier ones."""
    current: list[tuple[int, Expr]] = []
    for item in said:
        if isinstance(item.remark, Bound):
            new = item.remark.comparison
            is_kept = (start == item.start or not _is_replaced(old, new) for start, old in current)
            current = [*compress(current, list(is_kept)), (item.start, new)]
    return [bound for _, bound in current]


def _is_replaced(old: Expr, new: Expr) -> bool:
    """x > 0 outlasts x < y, but x < a does not outlast x > b."""
    return old.free == new.free or (len(old.free) > 1 and len(new.free) > 1 and bool(old.free & new.free))


def random_names(
    sides: Sequence[Expr], declarations: dict[str, Declaration], facts: Sequence[Fact], indices: set[str]
) -> set[str]:
    """Those declared random and all defined by them; else those that a chain only ever has under a mean."""
    random = {
        name
        for name, found in declarations.items()
        if "random" in found.words and "constant" not in found.words
    } | {CHANCE.data}
    fixed = {
        name for name, found in declarations.items() if found.words & {"constant", "integer"}
    } - random | indices
    fixed |= {
        name for found in declarations.values() for value in moments(found) if value for name in value.free
    } - random
    means = [part for side in sides for part in side.walk() if part.op in _MOMENTS]
    outside = {name for side in sides for name in _outside_means(side)}
    random |= {
        mean.args[0].data for mean in means if mean.args[0].op == "sym" and is_capital(mean.args[0].data)
    } - fixed
    random = _with_dependents(random, facts)
    for mean in sorted(means, key=lambda mean: mean.size):
        inside = {name for arg in mean.args for name in _outside_means(arg)} - fixed
        hidden = inside - outside
        likely = {name for name in hidden if letter_of(name) in NOISE_LETTERS}
        if not inside & random:
            likely = (
                likely
                or {name for name in hidden if is_capital(name)}
                or hidden
                or {n for n in inside if is_capital(n)}
            )
        random |= likely | {name for name in hidden if is_capital(name) and name not in declarations}
    for fact in facts:
        subject = fact.left.args[0] if fact.left.op in _MOMENTS else None
        random |= subject.free - fixed - outside if subject is not None and subject.op == "sym" else set()
    return _with_dependents(random, facts)


def _outside_means(expr: Expr) -> frozenset[str]:
    if expr.op in _MOMENTS:
        return frozenset()
    if expr.ops.isdisjoint(_MOMENTS):
        return expr.free
    return expr.free & frozenset().union(*map(_outside_means, expr.args))


def _with_dependents(random: set[str], facts: Sequence[Fact]) -> set[str]:
    definitions = [(fact.left.data, _outside_means(fact.right)) for fact in facts if fact.left.op == "sym"]
    while more := {name for name, used in definitions if name not in random and used & random}:
        random = random | more
    return random


def assumptions(shapes: Shapes, declarations: dict[str, Declaration], bounds: Iterable[Expr]) -> Assumptions:
    properties: dict[str, set[str]] = defaultdict(set)
    values: dict[str, tuple[Fraction, ...]] = {}
    for name, found in declarations.items():
        owner = shapes.parent(name) or name
        words = found.words & _PROPERTIES
        is_array = shapes.kinds.get(name, "scalar") != "scalar"
        if not is_array:
            words &= _OF_ENTRIES
        elif shapes.kinds[name] == "matrix" and not words & _TRIANGULAR:
            words -= _OF_ENTRIES
        if shapes.kinds.get(owner) != "matrix" or owner == name:
            properties[owner] |= words
        if found.values:
            values[owner] = found.values
    others = []
    for bound in bounds:
        low, high = bound.args
        high = high.args[0] if high.op == "pow" and high.args[1] is TWO and low is ZERO else high
        if low is ZERO and high.op == "sym":
            properties[shapes.parent(high.data) or high.data].add(
                "positive" if bound.data == "<" else "nonnegative"
            )
        elif (typed := _typed(shapes, bound)) is not None and typed.op == "compare":
            others.append(typed)
    for bound in list(others):
        low, high = bound.args
        if high is ONE and low.op == "sym" and properties[low.data] & {"positive", "nonnegative"}:
            properties[low.data] |= {"positive", "unit_interval"}
            others.remove(bound)
    named = {
        name: cast("frozenset[Property]", frozenset(words)) for name, words in properties.items() if words
    }
    return Assumptions(named, values, tuple(others))


def with_laws(
    base: Assumptions,
    shapes: Shapes,
    random: set[str],
    declarations: dict[str, Declaration],
    facts: Sequence[Fact],
    independences: Sequence[Independence],
    sides: Sequence[Expr],
) -> Assumptions:
    """`facts` come nearest first; those that give a symbol's mean or variance are met by construction."""
    symbols = {
        s.data: s
        for expr in (*(side for f in facts for side in (f.left, f.right)), *sides)
        for s in symbols_in(expr)
    }
    laws: dict[str, Law] = {}
    for name in sorted(random):
        found = declarations.get(name) or Declaration(symbols.get(name) or build.sym(name))
        subject = (
            found.symbol
            if not found.symbol.args or found.symbol.args[0].op == "sym"
            else symbols.get(name, found.symbol)
        )
        if (
            (symbol := _typed(shapes, subject)) is None
            or not symbol.free
            or ("#" in name and not subject.args)
        ):
            continue
        mean, variance = moments(found)
        patterns = (raw("expect", subject, data=""), raw("cov", subject, subject, data=""))
        stated = [
            next((f.right for f in facts if f.left is p and _is_constant(f.right, random)), None)
            for p in patterns
        ]
        mean, variance = (
            _typed(shapes, pattern, value) if value is not None and _is_constant(value, random) else None
            for pattern, value in zip(patterns, (mean or stated[0], variance or stated[1]), strict=True)
        )
        is_normal = "normal" in found.words and mean is not None and variance is not None
        law = Law(symbol, mean, variance, is_normal, "independent" in found.words, "identical" in found.words)
        law = law if symbol.op == "sym" else _of_whole(law)
        if law.symbol.data not in laws or law.mean is not None:
            laws[law.symbol.data] = law
    sets = (
        frozenset(symbol.data for group in item.groups for symbol in group)
        for item in independences
        if not item.given
    )
    return replace(
        base,
        laws=laws,
        independent=frozenset(names for names in sets if len(names) > 1 and names <= laws.keys()),
    )


def _of_whole(law: Law) -> Law:
    """The law of a vector, from that of its entries."""
    whole = next(part for part in law.symbol.walk() if part.op == "sym")
    index = law.symbol.free - whole.free
    if whole.shape[1] is not ONE or any(value.free & index for value in (law.mean, law.covariance) if value):
        return Law(whole)
    mean = law.mean and build.mul(law.mean, build.filled(1, whole.shape))
    is_white = law.covariance is not None and law.independent_members
    covariance = (
        build.mul(law.covariance, build.identity(whole.shape[0])) if is_white and law.covariance else None
    )
    return Law(whole, mean, covariance, law.normal and is_white)


def _is_constant(value: Expr, random: set[str]) -> bool:
    return not value.free & random and value.ops.isdisjoint(
        ("call", "prob", "over", "integral", "expect", "cov", "partial", "deriv", "limit")
    )


def _typed(shapes: Shapes, *sides: Expr) -> Expr | None:
    try:
        return shapes.typed(*sides)[-1]
    except ShapeError:
        return None
