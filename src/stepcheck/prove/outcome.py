"""What an attempt to prove a claim returns."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from stepcheck.expr.tree import Expr

ConditionKind: TypeAlias = Literal[
    "nonzero", "positive", "nonnegative", "invertible", "positive_definite", "converges"
]


class Condition(NamedTuple):
    """Something the proof needs that the assumptions do not give. Of a matrix, the first three kinds
    describe each entry; with the index of a sum in it, the subject stands for each term."""

    kind: ConditionKind
    subject: Expr


class Proof(NamedTuple):
    method: str
    conditions: tuple[Condition, ...] = ()


class Unproved(NamedTuple):
    reason: str
