"""The part of the assumptions that bears on one claim, arranged so that values can be drawn to fit it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from stepcheck.expr.build import sym
from stepcheck.expr.claims import Assumptions
from stepcheck.expr.tree import Expr
from stepcheck.sample.roles import WHOLE, Role, Support, integer_parts, mentioned, roles

Sources = tuple[tuple[int, tuple[float, ...]], ...]


class Limit(NamedTuple):
    """`symbol` lies on one side of `value`, which does not depend on it."""

    symbol: Expr
    value: Expr
    upper: bool
    strict: bool


class Facts(NamedTuple):
    roles: frozenset[Role]
    bounds: tuple[Expr, ...]
    equations: tuple[tuple[Expr, Expr], ...]
    random: tuple[str, ...]


def relevant(assumptions: Assumptions, names: frozenset[str], found: frozenset[Role]) -> Facts:
    """The bounds and equations that reach the named symbols, directly or through each other."""
    laws = [
        (law.symbol, *(moment for moment in (law.mean, law.covariance) if moment is not None))
        for law in assumptions.laws.values()
    ]
    pending: list[tuple[Expr, ...]] = [
        *((bound,) for bound in assumptions.bounds),
        *assumptions.equations,
        *laws,
    ]
    reached = names.union(role.name for role in found if role.kind == "size")
    taken: set[tuple[Expr, ...]] = set()
    while new := [
        fact for fact in pending if fact not in taken and not reached.isdisjoint(_subjects(fact, laws))
    ]:
        taken.update(new)
        for part in (part for fact in new for part in fact):
            reached |= mentioned(part)
            found |= roles(part.args[0]) | roles(part.args[1]) if part.op == "compare" else roles(part)
    bounds = tuple(bound for bound in assumptions.bounds if (bound,) in taken)
    equations = tuple(equation for equation in assumptions.equations if equation in taken)
    return Facts(found, bounds, equations, tuple(sorted(reached.intersection(assumptions.laws))))


def _subjects(fact: tuple[Expr, ...], laws: list[tuple[Expr, ...]]) -> set[str]:
    if fact in laws:
        return {fact[0].data}
    names = {name for part in fact for name in mentioned(part)}
    return names - set(free_indices(fact)) or names


def free_indices(parts: Iterable[Expr]) -> list[str]:
    """The symbols that serve only to pick members or rows: a stated fact holds for all their values."""
    found = [role for part in parts for side in _sides(part) for role in roles(side)]
    indices = {role.name for role in found if role.kind == "index" and "#" not in role.name}
    return sorted(indices - {role.name for role in found if role.kind == "size"})


def _sides(part: Expr) -> tuple[Expr, ...]:
    return part.args if part.op == "compare" else (part,)


def _as_member(expr: Expr) -> Expr:
    """A bound on an entry of a vector is treated like one on a member of a family."""
    if expr.op == "row" and expr.is_scalar and expr.args[0].op == "sym" and not expr.args[0].args:
        return sym(expr.args[0].data, indices=expr.args[1:])
    return expr


class Setting:
    def __init__(self, assumptions: Assumptions, facts: Facts) -> None:
        self.roles = facts.roles
        self._details: dict[tuple[str, str], list[Any]] = {}
        self._sources: dict[tuple[str, tuple[float, ...]], Sources] = {}
        self.assumptions = assumptions = self._implied(assumptions)
        self.bounds = facts.bounds
        self.random = facts.random
        self.whole: dict[str, str] = {
            role.name: kind for kind in reversed(WHOLE) for role in facts.roles if role.kind == kind
        }
        # These depend on symbols that are not free in them: those in a law, or the index in a size n_i.
        self.ragged = any("#" in name and kind == "size" for name, kind in self.whole.items())
        self.opaque = frozenset(("expect", "identity", "filled") if self.ragged else ("expect",))
        self.limits: dict[str, list[Limit]] = {}
        self.definitions: dict[str, tuple[Expr, Expr]] = {}
        self._needs: dict[str, frozenset[str]] = {}
        stated = [*facts.equations, *((b.args[0], b.args[1]) for b in facts.bounds if b.data == "=")]
        self.equations = [equation for equation in stated if not self._define(*equation)]
        for _ in self.definitions:  # an integer is made of integers
            for name, (_, meaning) in self.definitions.items():
                if name in self.whole or assumptions.has(name, "integer"):
                    self.whole = dict.fromkeys(integer_parts(meaning), "count") | self.whole
        for bound in facts.bounds:
            if bound.data in ("<", "<="):
                self._limit(bound)

    def _implied(self, assumptions: Assumptions) -> Assumptions:
        """What a symbol must be like for the claim to be defined at all."""
        for name in self.named("rooted"):
            if not assumptions.has(name, "positive_semidefinite"):
                assumptions = assumptions.granting(name, "positive_definite")
        options = {name: self.details("options", name)[0] for name in self.named("options")}
        return replace(assumptions, values={**options, **assumptions.values}) if options else assumptions

    def named(self, kind: str) -> list[str]:
        return sorted({role.name for role in self.roles if role.kind == kind})

    def details(self, kind: str, name: str = "") -> list[Any]:
        if (kind, name) not in self._details:
            found = (role.detail for role in self.roles if role.kind == kind and role.name == name)
            self._details[kind, name] = sorted(found, key=repr)
        return self._details[kind, name]

    @cached_property
    def sizes(self) -> list[str]:
        """The independent sizes and counts, those that are usually smaller first."""
        names = sorted(name for name, kind in self.whole.items() if kind != "index" and "#" not in name)
        below = {name: self.details("above", name) for name in names}
        height = dict.fromkeys(names, 0)
        for _ in names if any(below.values()) else ():
            height = {
                name: max((height[b] + 1 for b in below[name] if b in height), default=0) for name in names
            }
        return sorted((name for name in names if name not in self.definitions), key=height.__getitem__)

    @cached_property
    def chosen(self) -> list[tuple[str, str]]:
        return self.details("chosen")

    def ties(self) -> list[tuple[str, ...]]:
        """Sizes that may have to be equal: the two of one matrix, or else all."""
        pairs = {
            tuple(sorted((a, b))) for a in self.sizes for b in self.details("above", a) if b in self.sizes
        }
        return [*sorted(pairs), tuple(sorted(self.sizes))][: len(pairs) + (len(pairs) > 1)]

    @cached_property
    def sets(self) -> dict[str, Any]:
        """For a symbol that shares its name with a variable ranging over a set: (domain, shape)."""
        return {name: self.details("element", name)[0] for name in self.named("element")}

    @cached_property
    def conditions(self) -> list[str]:
        return self.named("condition")

    @cached_property
    def decaying(self) -> list[str]:
        return self.named("decaying")

    @cached_property
    def supports(self) -> list[tuple[str, Support]]:
        return self.details("support")

    def sources(self, name: str, indices: tuple[float, ...]) -> Sources:
        """The independent sources of randomness that a variable depends on, as (group, member).

        Variables share a source unless they are stated to be independent.
        """
        if (name, indices) not in self._sources:
            self._sources[name, indices] = self._find_sources(name, indices)
        return self._sources[name, indices]

    def _find_sources(self, name: str, indices: tuple[float, ...]) -> Sources:
        groups = [
            k for k, group in enumerate(self._groups) if not any(self._apart(name, other) for other in group)
        ]
        law = self.assumptions.laws.get(name)
        if law and law.independent_members and indices:
            return tuple((k, indices) for k in groups[:1])
        families = [
            law for law in self.assumptions.laws.values() if law.independent_members and law.symbol.args
        ]
        members = [
            (k, (1.0,) * len(law.symbol.args))
            for law in families
            if law.symbol.data in self.random and not self._apart(name, law.symbol.data) and not indices
            for k, _ in self.sources(law.symbol.data, (1.0,))
            if k in groups
        ]
        return tuple(dict.fromkeys([*((k, ()) for k in groups), *members]))

    def correlated(self, name: str) -> list[str]:
        """The first normal symbol of the same group, if that is another one."""
        first = self.sources(name, ())[0][0]
        normal = [
            n for n in self.random if self.assumptions.laws[n].normal and self.sources(n, ())[0][0] == first
        ]
        leader = min(normal, key=lambda n: (n not in self.conditions, n))
        return [leader] if leader != name and not self._apart(name, leader) else []

    def _apart(self, first: str, second: str) -> bool:
        return first != second and any({first, second} <= names for names in self.assumptions.independent)

    @cached_property
    def _groups(self) -> list[list[str]]:
        """Largest groups without two independent variables, enough of them to hold every variable."""
        names = sorted(set().union(*self.assumptions.independent))
        groups: list[list[str]] = []
        for name in names:
            if not any(name in group for group in groups):
                groups.append([name])
                for other in names:
                    if other != name and not any(self._apart(other, member) for member in groups[-1]):
                        groups[-1].append(other)
        return groups or [[]]

    def _define(self, left: Expr, right: Expr) -> bool:
        for symbol, value in ((left, right), (right, left)):
            indexed = {index.data for index in symbol.args}.issuperset(free_indices([value]))
            if self._can_follow(symbol, value) and indexed and symbol.data not in self.definitions:
                self.definitions[symbol.data] = (symbol, value)
                self._follow(symbol, value)
                return True
        return False

    def _limit(self, bound: Expr) -> None:
        low, high = bound.args
        strict = bound.data == "<"
        options = [Limit(_as_member(low), high, True, strict), Limit(_as_member(high), low, False, strict)]
        options = [limit for limit in options if self._can_follow(limit.symbol, limit.value)]
        if options:
            limit = min(options, key=self._reluctance)
            self.limits.setdefault(limit.symbol.data, []).append(limit)
            self._follow(limit.symbol, limit.value)

    def _reluctance(self, limit: Limit) -> tuple[bool, ...]:
        """Better to fit an index to a size, a member to a plain symbol, and a real to an integer."""
        name = limit.symbol.data
        fitted = bool(self._needs.get(name))
        size = name in self.whole and self.whole[name] != "index"
        return (
            name in self.definitions,
            size,
            not limit.symbol.args,
            name in self.whole,
            fitted,
            limit.upper,
        )

    def _can_follow(self, symbol: Expr, value: Expr) -> bool:
        if symbol.op != "sym" or any(index.op != "sym" or index.args for index in symbol.args):
            return False
        reached = set(value.free)
        for _ in self._needs:
            reached.update(*[self._needs.get(name, ()) for name in reached])
        return symbol.data not in reached and len(set(symbol.args)) == len(symbol.args)

    def _follow(self, symbol: Expr, value: Expr) -> None:
        self._needs[symbol.data] = self._needs.get(symbol.data, frozenset()) | value.free
