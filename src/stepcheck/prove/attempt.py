"""One attempt at one claim: the state that the provers of each kind of claim share."""

from __future__ import annotations

from collections.abc import Sequence

from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.prove import equality, setting
from stepcheck.prove.conditions import Conditions
from stepcheck.prove.equations import Equation
from stepcheck.prove.form.poly import Poly, Ring, Unsupported
from stepcheck.prove.grids import Grid


class Attempt:
    def __init__(self, ring: Ring, claim: Claim, assumptions: Assumptions) -> None:
        self.ring, self.claim, self.assumptions = ring, claim, assumptions
        names = frozenset(variable.data for variable in claim.variables)
        prepared = setting.prepare(ring, claim.parts, assumptions, names)
        self.scope, self.nodes, self.equations = prepared.scope, prepared.nodes, prepared.equations
        self.counts = prepared.counts
        self.variables = frozenset(map(ring.symbol, sorted(names)))
        if names & (self.scope.moving - set(assumptions.laws)) and any(n.op == "expect" for n in self.nodes):
            raise Unsupported  # a mean would depend on a variable without showing it
        self.conditions = Conditions(self.scope)
        for part in claim.parts:
            self.conditions.collect(part)

    def is_zero(self, grid: Grid, premises: Sequence[Equation] = ()) -> bool:
        return all(equality.is_zero(cell, [*premises, *self.equations]) for cell in grid)

    def vanishes(self, poly: Poly) -> bool:
        return equality.is_zero_scalar(poly, self.equations)
