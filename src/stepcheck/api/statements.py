"""A relation between two values as a claim for the judge, tied to the line of Python that made it."""

from __future__ import annotations

import linecache
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from stepcheck.api.errors import UsageError
from stepcheck.api.indexing import count_from_one, counted_from_zero
from stepcheck.api.scope import Scope, unfold
from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions, Claim, Kind
from stepcheck.expr.latex import latex
from stepcheck.expr.rewrite import Rule
from stepcheck.expr.tree import Expr
from stepcheck.results import Finding, Place, Step

Relation: TypeAlias = Literal["=", "<=", "<", ">=", ">", "proportional", "+ const"]

CONSTANT = r" + \text{const}"
RELATIONS: dict[Relation, tuple[Kind, str]] = {
    "=": ("equal", "="),
    "<=": ("at_most", r"\leq"),
    "<": ("below", "<"),
    ">=": ("at_most", r"\geq"),
    ">": ("below", ">"),
    "proportional": ("proportional", r"\propto"),
    "+ const": ("offset", "="),
}


def caller() -> tuple[Place, dict[int, str]]:
    """The innermost line of Python outside this package that is running, and its text."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("stepcheck."):
        frame = frame.f_back
    path, number = frame.f_code.co_filename, frame.f_lineno or 1
    text = linecache.getline(path, number).rstrip()
    indent = len(text) - len(text.lstrip())
    return Place(path, number, indent + 1, number, len(text) + 1), {number: text} if text else {}


def fitted(value: Expr, other: Expr) -> Expr:
    """A plain 0 stands for the zero of any size."""
    return build.filled(0, other.shape) if value is build.ZERO else value


def make_claim(
    left: Expr,
    relation: Relation,
    right: Expr,
    variables: Sequence[Expr] = (),
    premise: Sequence[Expr] = (),
) -> Claim:
    if relation not in RELATIONS:
        raise UsageError(f"{relation!r} is not a relation: use one of {', '.join(map(repr, RELATIONS))}")
    kind = RELATIONS[relation][0]
    if (kind in ("proportional", "offset")) != bool(variables):
        raise UsageError('"proportional" and "+ const", and only they, name what varies: in_terms_of=w')
    if kind in ("at_most", "below") and not (left.is_scalar and right.is_scalar):
        raise UsageError("an inequality compares two scalars")
    if premise and (kind != "equal" or len(premise) != 2):
        raise UsageError("only an equation can follow from another, given as the pair of its sides")
    sides = (fitted(left, right), fitted(right, left))
    claim = Claim(
        "follows" if premise else kind,
        *(sides[::-1] if relation in (">", ">=") else sides),
        premise=(fitted(premise[0], premise[1]), fitted(premise[1], premise[0])) if premise else None,
        variables=tuple(variables),
    )
    if claim.premise:
        build.add(*claim.premise)  # only to refuse sides of different shapes
    return claim


def _counting_from_one(claim: Claim, scope: Scope) -> Claim:
    """A free index is moved up only if no assumption or definition speaks of it as it was."""
    free = frozenset().union(*(part.free for part in claim.parts))
    indices = [i for i in counted_from_zero(claim.parts) if i.data in free and not scope.speaks_of(i.data)]
    return claim.map(lambda part: count_from_one(part, indices)) if indices else claim


@dataclass(frozen=True)
class Statement:
    """A claim with all that was known when it was made. It is judged when its step is first wanted."""

    claim: Claim
    relation: Relation
    assumptions: Assumptions
    rules: tuple[Rule, ...]
    place: Place
    excerpt: dict[int, str]
    given: str = ""  # why it is not to be judged, if it is not

    @classmethod
    def here(cls, claim: Claim, relation: Relation, scope: Scope, given: str = "") -> Statement:
        if not scope.assumptions.laws and any("expect" in unfold(p, scope.rules).ops for p in claim.parts):
            raise UsageError("a mean or variance needs something random: assume random(x) first")
        claim = _counting_from_one(claim, scope)
        return cls(claim, relation, scope.assumptions_for(claim.parts), scope.rules, *caller(), given)

    @cached_property
    def step(self) -> Step:
        from stepcheck.judge import judge_claim

        claim = self.claim
        finding = (
            Finding("given", self.given) if self.given else judge_claim(claim, self.assumptions, self.rules)
        )
        sides = (latex(claim.left), latex(claim.right))
        left, right = sides[::-1] if self.relation in (">", ">=") else sides
        right += CONSTANT * (claim.kind == "offset")
        premise = " = ".join(map(latex, claim.premise or ()))
        return Step(
            self.place, left, RELATIONS[self.relation][1], right, finding, premise, None, self.excerpt
        )
