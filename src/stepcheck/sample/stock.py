"""The samples made so far under one set of assumptions, shared by all the claims that they suit."""

from __future__ import annotations

from functools import cached_property

from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.expr.tree import Expr
from stepcheck.sample.plans import Plan
from stepcheck.sample.roles import mentioned, roles
from stepcheck.sample.setting import Facts, Setting, free_indices, relevant
from stepcheck.sample.trial import Sample
from stepcheck.sample.work import FAILURES, TOO_MUCH_WORK, Budget, Exhausted, Invalid, reason


class Stock:
    def __init__(self, assumptions: Assumptions) -> None:
        self.budget = Budget()
        self._stated = assumptions
        self._settings: dict[object, Setting] = {}
        self._too_little: dict[object, float] = {}
        self._samples: dict[object, Sample | str] = {}

    @cached_property
    def assumptions(self) -> Assumptions:
        """The stated ones, and that a symbol which is a covariance can be one."""
        assumptions = self._stated
        for covariance in (law.covariance for law in self._stated.laws.values()):
            if (
                covariance
                and covariance.op == "sym"
                and not assumptions.has(covariance.data, "positive_semidefinite")
            ):
                assumptions = assumptions.granting(
                    covariance.data, "positive" if covariance.is_scalar else "positive_definite"
                )
        return assumptions

    def setting(self, claim: Claim) -> Setting:
        assumptions, parts = self.assumptions, claim.parts + claim.variables
        found = frozenset().union(*map(roles, parts))
        constrained = assumptions.bounds or assumptions.equations or assumptions.laws
        names = frozenset().union(*map(mentioned, parts)) if constrained else None
        averaged = bool(assumptions.laws) and any("expect" in part.ops for part in parts)
        general = claim.premise if claim.premise and self._is_general(claim, averaged) else None
        setting = self._settings.get((found, names, general))
        if setting is None:
            facts = relevant(assumptions, names, found) if names is not None else Facts(found, (), (), ())
            facts = facts._replace(equations=(general, *facts.equations)) if general else facts
            setting = self._settings.get(facts) or Setting(assumptions, facts)
            self._settings[facts] = self._settings[found, names, general] = setting
        if averaged and any(self._is_random(*equation) for equation in setting.equations):
            raise Exhausted("an equation between random variables cannot be satisfied")
        return setting

    def sample(self, claim: Claim, setting: Setting, plan: Plan, skip: int = 0) -> Sample:
        wanted = _wanted(claim) if claim.premise else ()
        key = (setting, plan, claim.premise, wanted, skip)
        sample = self._samples.get(key)
        if sample is None:
            # Equations that used up a budget are not solved again within one as small.
            if self.budget.granted <= self._too_little.get((setting, claim.premise), 0):
                raise Exhausted(TOO_MUCH_WORK)
            try:
                sample = Sample(setting, plan, self.budget, claim.premise, wanted, skip)
            except FAILURES as error:
                sample = reason(error)
            except Exhausted:
                if claim.premise or setting.equations:
                    self._too_little[setting, claim.premise] = self.budget.granted
                raise
            self._samples[key] = sample
        if isinstance(sample, str):
            raise Invalid(sample)
        return sample

    def _is_general(self, claim: Claim, averaged: bool) -> bool:
        """Whether the premise must hold for every outcome or index, since the conclusion sums over them."""
        premise = claim.premise or ()
        if averaged and self._is_random(*premise):
            return True
        return not (claim.left.free | claim.right.free).issuperset(free_indices(premise))

    def _is_random(self, *parts: Expr) -> bool:
        """Whether a random symbol stands outside every expectation."""
        return any(
            part.op == "sym" or self._is_random(*part.args)
            for part in parts
            if part.op not in ("expect", "prob") and not part.free.isdisjoint(self.assumptions.laws)
        )


def _wanted(claim: Claim) -> tuple[str, ...]:
    """The symbol that the conclusion isolates, or "", and then all that it shares with the premise."""
    isolated = ""
    for side, other in ((claim.right, claim.left), (claim.left, claim.right)):
        if side.op == "sym" or len(side.free) == 1:
            name = side.data if side.op == "sym" else min(side.free)
            isolated = name if name not in other.free else isolated
    known = frozenset().union(*(side.free for side in claim.premise or ()))
    return (isolated if isolated in known else "", *sorted(known & (claim.left.free | claim.right.free)))
