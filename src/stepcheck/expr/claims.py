"""What a step asserts, and what may be assumed while deciding it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

from stepcheck.expr.tree import Expr

Kind: TypeAlias = Literal[
    "equal",  # left = right
    "at_most",  # left <= right, for scalars
    "below",  # left < right, for scalars
    "proportional",  # left = c * right, with c not 0 and free of `variables`
    "offset",  # left = right + c, with c free of `variables`
    "follows",  # wherever the `premise` equation holds, left = right
    "same_minimiser",  # the objectives left and right are smallest at the same values of `variables`
    "minimiser",  # the objective left is smallest where the one variable equals right, and only there
]

# The first four describe each entry of a matrix. Of a triangular or diagonal one: each diagonal entry.
Property: TypeAlias = Literal[
    "positive",
    "nonnegative",
    "unit_interval",  # strictly between 0 and 1
    "integer",
    "symmetric",
    "positive_definite",  # and so symmetric
    "positive_semidefinite",  # and so symmetric
    "diagonal",
    "lower_triangular",
    "upper_triangular",
    "orthonormal_columns",  # an orthogonal matrix if square, a unit vector if a column
    "idempotent",
    "full_column_rank",  # invertible if square
]


class Claim(NamedTuple):
    """One step, to hold for all sizes and values at which both sides are defined.

    A symbol that gives a size or an upper limit is a positive integer, and one used as an index is an integer
    within range. An optimiser ranges over the values that the assumptions allow its variable.
    """

    kind: Kind
    left: Expr
    right: Expr
    premise: tuple[Expr, Expr] | None = None
    variables: tuple[Expr, ...] = ()  # symbols; a family's member stands for the whole family

    @property
    def parts(self) -> tuple[Expr, ...]:
        return (self.left, self.right, *(self.premise or ()))

    def map(self, change: Callable[[Expr], Expr]) -> Claim:
        premise = self.premise and (change(self.premise[0]), change(self.premise[1]))
        return Claim(self.kind, change(self.left), change(self.right), premise, self.variables)


class Law(NamedTuple):
    """What is known of a random symbol. `mean` and `covariance` are not random, and may use its indices."""

    symbol: Expr
    mean: Expr | None = None
    covariance: Expr | None = None
    normal: bool = False
    independent_members: bool = False
    identical_members: bool = False


@dataclass(frozen=True, eq=False)
class Assumptions:
    """Keyed by the names of symbols. An equation or bound holds at every value of a free index."""

    properties: Mapping[str, frozenset[Property]] = field(default_factory=dict)
    values: Mapping[str, tuple[Fraction, ...]] = field(default_factory=dict)  # all that an entry can be
    bounds: tuple[Expr, ...] = ()  # `compare` nodes that hold
    equations: tuple[tuple[Expr, Expr], ...] = ()  # constraints, such as weights that sum to 1
    laws: Mapping[str, Law] = field(default_factory=dict)  # exactly the random symbols
    independent: frozenset[frozenset[str]] = frozenset()  # sets of mutually independent random symbols

    def has(self, name: str, *any_of: Property) -> bool:
        return name in self.properties and not self.properties[name].isdisjoint(any_of)

    def granting(self, name: str, *properties: Property) -> Assumptions:
        merged = self.properties.get(name, frozenset()).union(properties)
        return replace(self, properties={**self.properties, name: merged})
