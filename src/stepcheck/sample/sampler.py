"""Decide a claim on random data: quickly for a search, or thoroughly for a verdict."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.expr.tree import Expr
from stepcheck.results import Counterexample, Evidence
from stepcheck.sample import plans
from stepcheck.sample.kinds import TESTS
from stepcheck.sample.optimise import worst_case
from stepcheck.sample.plans import Plan
from stepcheck.sample.roles import is_infinite, roles
from stepcheck.sample.setting import Facts, Setting, relevant
from stepcheck.sample.show import counterexample
from stepcheck.sample.trial import Outcome, Sample, Test, decide
from stepcheck.sample.work import Budget, Exhausted, Invalid

_SCREENING_WORK, _CHECKING_WORK, _SHRINKING_WORK = 40_000, 250_000, 60_000
_ENOUGH_WORK = 6_000  # once this is spent, three trials will do
_TRIALS = 8
_INEQUALITIES = ("at_most", "below")


@dataclass(frozen=True)
class Agreement:
    evidence: Evidence
    forced: tuple[str, ...] = ()  # prose: sizes that had to be equal for both sides to be defined


@dataclass(frozen=True)
class Disagreement:
    counterexample: Counterexample
    held: bool  # the claim was true on some other valid sample
    only_negative: bool  # it was true on every sample whose unconstrained symbols are positive


@dataclass(frozen=True)
class Undecided:
    reason: str


class _Trial(NamedTuple):
    sample: Sample
    test: Test | bool
    outcome: Outcome


class Sampler:
    """Keeps its samples, and the value of every subexpression on them, from one claim to the next."""

    def __init__(self, assumptions: Assumptions) -> None:
        self._stated = assumptions
        self._budget = Budget()
        self._settings: dict[object, Setting] = {}
        self._samples: dict[object, Sample | str] = {}
        self._too_costly: set[Claim] = set()
        self._wants_ties = False  # no sample with distinct sizes was valid
        self._obstacle = ""  # why the last sample was invalid

    def screen(self, claim: Claim) -> bool | None:
        """Whether the claim holds in floats on the first valid sample; None if there is none."""
        if self._too_costly and claim in self._too_costly:
            return None
        self._budget.left = _SCREENING_WORK
        try:
            with np.errstate(all="ignore"):
                needed = 4 if claim.kind in _INEQUALITIES else 1
                result = None
                for trial in self._trials(claim, self._plans(claim, plans.SCREENING), thorough=False):
                    result, needed = trial.outcome.holds, needed - 1
                    if not result or not needed:
                        break
                return result
        except (Exhausted, RecursionError):
            self._too_costly.add(claim)
            return None

    def cross_check(self, claim: Claim) -> Agreement | Disagreement | Undecided:
        """Try several sizes, signs and magnitudes. A failure is reported only once it is confirmed."""
        self._budget.left = _CHECKING_WORK
        trials: list[_Trial] = []
        with np.errstate(all="ignore"):
            try:
                self._gather(claim, trials)
            except (Exhausted, RecursionError) as error:
                self._obstacle = str(error) if isinstance(error, Exhausted) else "it is nested too deeply"
            self._budget.left = _CHECKING_WORK
            try:
                return self._verdict(claim, trials)
            except (Invalid, Exhausted) as error:
                return Undecided(str(error))

    def smallest_counterexample(self, claim: Claim) -> Counterexample | None:
        """A confirmed failure at the smallest sizes, in small integers where they show it."""
        self._budget.left = _SHRINKING_WORK
        try:
            with np.errstate(all="ignore"):
                for trial in self._trials(claim, self._plans(claim, plans.SMALL), thorough=True):
                    if not trial.outcome.holds:
                        return self._shown(claim, trial)
        except (Invalid, Exhausted, RecursionError):
            pass
        return None

    @cached_property
    def _assumptions(self) -> Assumptions:
        """The stated ones, and that a symbol which is a covariance can be one."""
        assumptions = self._stated
        for law in self._stated.laws.values():
            if law.covariance is not None and law.covariance.op == "sym":
                if not assumptions.has(law.covariance.data, "positive_semidefinite"):
                    implied = "positive" if law.covariance.is_scalar else "positive_definite"
                    assumptions = assumptions.granting(law.covariance.data, implied)  # type: ignore[arg-type]
        return assumptions

    def _setting(self, claim: Claim) -> Setting:
        assumptions, parts = self._assumptions, claim.parts + claim.variables
        found = frozenset().union(*map(roles, parts))
        constrained = assumptions.bounds or assumptions.equations or assumptions.laws
        names = frozenset().union(*[part.free for part in parts]) if constrained else None
        premise = _almost_sure(claim, assumptions) if assumptions.laws else None
        setting = self._settings.get((found, names, premise))
        if setting is None:
            facts = relevant(assumptions, names, found) if names is not None else Facts(found, (), (), ())
            facts = facts._replace(equations=(premise, *facts.equations)) if premise else facts
            setting = self._settings.get(facts) or Setting(assumptions, facts)
            self._settings[facts] = self._settings[found, names, premise] = setting
        if setting.random and setting.equations and any("expect" in part.ops for part in parts):
            if any(_is_random(side, assumptions) for equation in setting.equations for side in equation):
                raise Exhausted("an equation between random variables cannot be satisfied")
        return setting

    def _plans(self, claim: Claim, usual: Iterable[Plan]) -> Iterator[Plan]:
        ops = claim.left.ops | claim.right.ops
        if "integral" in ops and usual is not plans.SMALL:
            yield plans.SCREENING[1]  # exponents above 1 keep an integrand tame at its ends
            usual = (plan for plan in usual if plan != plans.SCREENING[1])
        costly = "expect" in ops or claim.kind in ("minimiser", "same_minimiser")
        for plan in usual:
            yield plan._replace(smallest=2 + plan.smallest % 2) if costly and plan.smallest > 3 else plan
        if usual is not plans.SMALL and self._wants_ties:
            sizes = self._setting(claim).sizes
            for tied in (*combinations(sizes, 2), tuple(sizes))[: 16 * (len(sizes) > 1)]:
                if self._wants_ties:
                    yield from (plan._replace(tied=tied) for plan in plans.CHECKING[:2])
                    if not self._wants_ties:
                        yield from (plan._replace(tied=tied) for plan in plans.CHECKING[2:20])

    def _trials(
        self, claim: Claim, recipes: Iterable[Plan], thorough: bool, skip: int = 0
    ) -> Iterator[_Trial]:
        """The outcome on each valid sample."""
        setting = self._setting(claim)
        premise = claim.premise
        wanted = _wanted(claim) if premise else ()
        self._wants_ties = True
        for plan in recipes:
            key = (setting, plan, premise, wanted, skip)
            sample = self._samples.get(key)
            try:
                if sample is None:
                    sample = Sample(setting, plan, self._budget, premise, wanted, skip)
                    self._samples[key] = sample
                if isinstance(sample, str):
                    self._obstacle = sample
                    continue
                test = TESTS[claim.kind](claim, sample, thorough)
                outcome = self._decided(claim, test, thorough)
            except (Invalid, ArithmeticError, ValueError) as error:
                self._obstacle = (
                    str(error) if isinstance(error, Invalid) else "a value is undefined or too large"
                )
                self._samples.setdefault(key, self._obstacle)
                continue
            self._wants_ties = False
            yield _Trial(sample, test, outcome)

    def _decided(self, claim: Claim, test: Test | bool, confirm: bool) -> Outcome:
        if isinstance(test, bool):
            return Outcome(test)
        return decide(test, lambda: self._is_estimated(claim), confirm)

    def _is_estimated(self, claim: Claim) -> bool:
        """Whether a value comes from quadrature or extrapolation, which balls cannot follow."""
        setting = self._setting(claim)
        parts = [*claim.parts, *(side for equation in setting.assumptions.equations for side in equation)]
        normal = any(setting.assumptions.laws[name].normal for name in setting.random)
        return any(_is_estimated(part, normal) for part in parts)

    def _gather(self, claim: Claim, trials: list[_Trial]) -> None:
        inequality = claim.kind in _INEQUALITIES
        usual = (*plans.CHECKING[:8], *plans.SEARCHING, *plans.CHECKING[8:]) if inequality else plans.CHECKING
        wanted = _TRIALS + inequality * len(plans.SEARCHING)
        for trial in self._trials(claim, self._plans(claim, usual), thorough=True):
            trials.append(trial)
            spent = _CHECKING_WORK - self._budget.left
            signed = any(each.sample.plan.signed for each in trials) or spent > 5 * _ENOUGH_WORK
            if len(trials) >= wanted or (
                len(trials) >= 3 and signed and spent > _ENOUGH_WORK * (1 + 3 * inequality)
            ):
                break
        if inequality and all(trial.outcome.holds for trial in trials) and not self._is_estimated(claim):
            for signed in (False, True):
                for sample in [t.sample for t in trials if t.sample.plan.signed == signed][: 2 - signed]:
                    try:
                        test = worst_case(claim, sample)
                        trials.append(_Trial(sample, test, self._decided(claim, test, True)))
                    except (Invalid, ArithmeticError, ValueError):
                        continue
        if claim.premise and trials and not any(trial.outcome.holds for trial in trials):
            # The symbol solved for may have made a factor vanish that the step divides by.
            others = self._trials(claim, [trial.sample.plan for trial in trials[:2]], thorough=False, skip=1)
            trials.extend(trial for trial in others if trial.outcome.holds)

    def _verdict(self, claim: Claim, trials: list[_Trial]) -> Agreement | Disagreement | Undecided:
        if not trials:
            return Undecided(self._obstacle)
        if failures := [trial for trial in trials if not trial.outcome.holds]:
            failure = min(failures, key=lambda trial: trial.sample.negative)
            only_negative = failure.sample.negative and not all(trial.sample.negative for trial in trials)
            return Disagreement(self._shown(claim, failure), len(failures) < len(trials), only_negative)
        sizes = [_sizes(trial.sample) for trial in trials]
        error = 10.0 ** math.ceil(math.log10(max(1e-12, *(trial.outcome.error for trial in trials))))
        distinct = tuple(each for k, each in enumerate(sizes) if each not in sizes[:k])
        tied = trials[0].sample.plan.tied
        forced = (f"both sides are defined only when ${' = '.join(tied)}$",) if tied else ()
        return Agreement(Evidence(distinct, len(trials), error, plans.SEED), forced)

    def _shown(self, claim: Claim, trial: _Trial) -> Counterexample:
        assert isinstance(trial.test, Test) and trial.outcome.arithmetic
        return counterexample(claim, trial.sample, trial.test, trial.outcome.arithmetic)


def _sizes(sample: Sample) -> dict[str, int]:
    world = sample.floats
    used = {key[0]: value for key, value in world.read.items() if key[0] in world.sizes and not key[1]}
    return {name: round(used.get(name, size)) for name, size in sorted(world.sizes.items())}


def _wanted(claim: Claim) -> tuple[str, ...]:
    """The symbol that the conclusion isolates, or "", and then all that it mentions."""
    isolated = ""
    for side, other in ((claim.right, claim.left), (claim.left, claim.right)):
        if len(side.free - {index.data for index in side.args if side.op == "sym"}) == 1:
            name = side.data if side.op == "sym" else min(side.free)
            isolated = name if name not in other.free else isolated
    return (isolated, *sorted(claim.left.free | claim.right.free))


def _is_random(expr: Expr, assumptions: Assumptions) -> bool:
    """Whether a random symbol stands outside every expectation."""
    if expr.op == "expect" or expr.free.isdisjoint(assumptions.laws):
        return False
    return expr.op == "sym" or any(_is_random(argument, assumptions) for argument in expr.args)


def _almost_sure(claim: Claim, assumptions: Assumptions) -> tuple[Expr, Expr] | None:
    """A premise about random variables must hold inside the conclusion's expectations too."""
    averaged = "expect" in claim.left.ops | claim.right.ops
    if claim.premise and averaged and any(_is_random(side, assumptions) for side in claim.premise):
        return claim.premise
    return None


def _is_estimated(expr: Expr, normal: bool) -> bool:
    if "integral" in expr.ops or (normal and "expect" in expr.ops):
        return True
    endless = ("sum", "prod", "limit")
    if "const" not in expr.ops or expr.ops.isdisjoint(endless[:2]):
        return False
    return any(part.op in endless and any(map(is_infinite, part.args[2:])) for part in expr.walk())
