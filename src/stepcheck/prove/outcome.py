"""What an attempt to prove a claim returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from stepcheck.expr.tree import Expr

ConditionKind: TypeAlias = Literal[
    "nonzero", "positive", "nonnegative", "invertible", "positive_definite", "converges"
]


@dataclass(frozen=True)
class Condition:
    """Something the proof needs that the assumptions do not give. Of a matrix, the first three kinds
    describe each entry; with the index of a sum in it, the subject stands for each term."""

    kind: ConditionKind
    subject: Expr


@dataclass(frozen=True)
class Proof:
    method: str
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True)
class Unproved:
    reason: str
