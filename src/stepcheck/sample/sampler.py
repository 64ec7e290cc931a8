"""Decide a claim on random data: quickly for a search, or thoroughly for a verdict."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.results import Counterexample, Evidence
from stepcheck.sample import plans
from stepcheck.sample.kinds import TESTS
from stepcheck.sample.optimise import worst_case
from stepcheck.sample.plans import Plan
from stepcheck.sample.roles import has_branches, is_endless
from stepcheck.sample.show import counterexample
from stepcheck.sample.solve import UNSOLVED
from stepcheck.sample.stock import Stock
from stepcheck.sample.trial import Outcome, Sample, Test, decide
from stepcheck.sample.work import FAILURES, Exhausted, reason

_SCREENING_WORK, _CHECKING_WORK, _SHRINKING_WORK = 15_000, 200_000, 30_000
_ENOUGH_WORK = 4_000  # once this is spent, a few trials will do
_TRIALS = 8
_INEQUALITIES = ("at_most", "below")
_HOPELESS = (Exhausted, RecursionError)


class Agreement(NamedTuple):
    evidence: Evidence
    forced: tuple[str, ...] = ()  # prose: sizes that had to be equal for both sides to be defined


class Disagreement(NamedTuple):
    counterexample: Counterexample
    held: bool  # it has a premise, and was true for some other solution of that
    only_negative: bool  # it was true on every sample whose unconstrained symbols are positive


class Undecided(NamedTuple):
    reason: str


class _Trial(NamedTuple):
    sample: Sample
    test: Test | bool
    outcome: Outcome


class Sampler:
    """Keeps its samples, and the value of every subexpression on them, from one claim to the next."""

    def __init__(self, assumptions: Assumptions) -> None:
        self._stock = Stock(assumptions)
        self._screened: dict[Claim, bool | None] = {}
        self._checked: dict[Claim, Agreement | Disagreement | Undecided] = {}

    def screen(self, claim: Claim) -> bool | None:
        """Whether the claim holds in floats on the first valid sample; None if there is none."""
        if claim not in self._screened:
            run = _Run(self._stock, claim, _SCREENING_WORK)
            result = None
            with np.errstate(all="ignore"), suppress(*_HOPELESS):
                trials = run.trials(plans.SCREENING, thorough=False)
                for trial in islice(trials, 6 if claim.kind in _INEQUALITIES else 1):
                    if not (result := trial.outcome.holds):
                        break
            self._screened[claim] = result
        return self._screened[claim]

    def spot_check(self, claim: Claim) -> Agreement | None:
        """A few samples of both signs: enough beside a proof, for an equation with one formula everywhere.

        None if the claim is of another sort or a sample does not plainly agree; `cross_check` then decides.
        """
        delicate = any(has_branches(part) or "integral" in part.ops for part in claim.parts)
        if delicate or claim.kind not in ("equal", "follows"):
            return None
        run = _Run(self._stock, claim, _CHECKING_WORK)
        with np.errstate(all="ignore"), suppress(*_HOPELESS):
            recipes = list(_suited(claim, plans.SPOT))
            if self._stock.setting(claim).named("index"):  # free indices coincide only in this plan
                recipes += _suited(claim, plans.CHECKING[1:2])
            trials = list(takewhile(lambda trial: trial.outcome.holds, run.on(recipes, thorough=False)))
            if len(trials) == len(recipes):
                return _agreement(trials)
        return None

    def cross_check(self, claim: Claim) -> Agreement | Disagreement | Undecided:
        """Try several sizes, signs and magnitudes. A failure is reported only once it is confirmed."""
        if claim not in self._checked:
            self._checked[claim] = self._cross_check(claim)
        return self._checked[claim]

    def _cross_check(self, claim: Claim) -> Agreement | Disagreement | Undecided:
        run = _Run(self._stock, claim, _CHECKING_WORK)
        trials: list[_Trial] = []
        with np.errstate(all="ignore"):
            try:
                run.gather(trials)
            except _HOPELESS as error:
                run.obstacle = reason(error)
            if not trials:
                return Undecided(run.obstacle)
            if all(trial.outcome.holds for trial in trials):
                return _agreement(trials)
            try:
                return _Run(self._stock, claim, _CHECKING_WORK).disagreement(trials)
            except (*FAILURES, *_HOPELESS) as error:
                return Undecided(reason(error))

    def smallest_counterexample(self, claim: Claim) -> Counterexample | None:
        """A confirmed failure at the smallest sizes, in small integers where they show it."""
        run = _Run(self._stock, claim, _SHRINKING_WORK)
        with np.errstate(all="ignore"), suppress(*FAILURES, *_HOPELESS):
            for trial in run.on(plans.SMALL, thorough=True):
                if not trial.outcome.holds:
                    return run.shown(trial)
        return None


class _Run:
    """The trials of one claim, within one budget."""

    def __init__(self, stock: Stock, claim: Claim, work: int) -> None:
        self.stock, self.claim = stock, claim
        self.obstacle = ""  # why the first invalid sample was so
        self.failed: set[bool] = set()  # on a sample with negative values, on one without
        stock.budget.grant(work)

    def on(self, recipes: Iterable[Plan], thorough: bool, skip: int = 0) -> Iterator[_Trial]:
        """The outcome on each valid sample."""
        claim, setting = self.claim, self.stock.setting(self.claim)
        patience = 10.0 if thorough else 3.0  # with failures that are slow to find
        for plan in recipes:
            try:
                sample = self.stock.sample(claim, setting, plan, skip)
                trial = self._decided(sample, TESTS[claim.kind](claim, sample, thorough), thorough)
            except FAILURES as error:
                self.obstacle = self.obstacle or reason(error)
                patience -= reason(error) == UNSOLVED or (not thorough and self._spent() > _ENOUGH_WORK / 2)
                if not patience:
                    return
                continue
            patience = math.inf
            yield trial

    def trials(self, recipes: Sequence[Plan], thorough: bool) -> Iterator[_Trial]:
        """With distinct sizes if any such sample is valid, else with the fewest of them equal."""
        found = False
        for trial in self.on(_suited(self.claim, recipes), thorough):
            found = True
            yield trial
        for tied in () if found else self.stock.setting(self.claim).ties():
            if any(self.on((plan._replace(tied=tied) for plan in recipes[:2]), thorough=False)):
                yield from self.on((plan._replace(tied=tied) for plan in recipes[:20]), thorough)
                return

    def gather(self, trials: list[_Trial]) -> None:
        inequality = self.claim.kind in _INEQUALITIES
        wanted = _TRIALS * (5 if inequality else 2 if any(map(has_branches, self.claim.parts)) else 1)
        enough = _ENOUGH_WORK * (2 if inequality else 1)
        for trial in self.trials(plans.SEARCHING if inequality else plans.CHECKING, thorough=True):
            trials.append(trial)
            if not trial.outcome.holds:
                self.failed.add(trial.sample.negative)
            spent = self._spent()
            varied = len(trials) > 2 and (spent > 5 * enough or any(t.sample.plan.signed for t in trials))
            # An equation that fails may yet pick out one root of its premise.
            may_be_root = self.claim.premise and not any(t.outcome.holds for t in trials)
            settled = False in self.failed and not may_be_root
            if settled or len(trials) >= wanted or (varied and spent > enough):
                break
        if inequality and all(trial.outcome.holds for trial in trials) and not self._is_estimated():
            positive, signed = (
                [t.sample for t in trials if t.sample.plan.signed == s] for s in (False, True)
            )
            for sample in positive[:1] + signed[:1] + positive[1:2]:
                if self._spent() > 4 * enough:
                    break
                with suppress(*FAILURES):
                    trials.append(self._decided(sample, worst_case(self.claim, sample), thorough=True))
        if self.claim.premise and not any(trial.outcome.holds for trial in trials):
            # Solving for that symbol may have made a factor vanish which the step divides by.
            others = self.on([trial.sample.plan for trial in trials[:2]], thorough=False, skip=1)
            trials.extend(trial for trial in others if trial.outcome.holds)

    def disagreement(self, trials: list[_Trial]) -> Disagreement:
        failures = [trial for trial in trials if not trial.outcome.holds]
        failure = min(failures, key=lambda trial: trial.sample.negative)
        only_negative = failure.sample.negative and not all(trial.sample.negative for trial in trials)
        held = self.claim.premise is not None and len(failures) < len(trials)
        return Disagreement(self.shown(failure), held, only_negative)

    def shown(self, trial: _Trial) -> Counterexample:
        assert isinstance(trial.test, Test) and trial.outcome.arithmetic
        return counterexample(self.claim, trial.sample, trial.test, trial.outcome.arithmetic)

    def _spent(self) -> float:
        return self.stock.budget.granted - self.stock.budget.left

    def _decided(self, sample: Sample, test: Test | bool, thorough: bool) -> _Trial:
        if isinstance(test, bool):
            return _Trial(sample, test, Outcome(test))
        # Only one failure is reported, and a positive one rather than a negative one.
        confirm = thorough and self.failed.isdisjoint((False, sample.negative))
        return _Trial(sample, test, decide(test, self._is_estimated, confirm))

    def _is_estimated(self) -> bool:
        """Whether a value comes from quadrature or extrapolation, which balls cannot follow."""
        setting = self.stock.setting(self.claim)
        parts = [
            *self.claim.parts,
            *(part for pair in (*setting.equations, *setting.definitions.values()) for part in pair),
        ]
        normal = any(setting.assumptions.laws[name].normal for name in setting.random)
        return any(
            "integral" in part.ops or (normal and "expect" in part.ops) or is_endless(part) for part in parts
        )


def _suited(claim: Claim, recipes: Sequence[Plan]) -> Iterable[Plan]:
    ops = claim.left.ops | claim.right.ops
    if "integral" in ops:  # exponents above 1 keep an integrand tame at its ends
        recipes = (recipes[1], recipes[0], *recipes[2:])
    if "expect" in ops or claim.kind in ("minimiser", "same_minimiser"):  # their cost grows fast with size
        return (plan._replace(smallest=2 + plan.smallest % 2, gap=1) for plan in recipes)
    return recipes


def _agreement(trials: list[_Trial]) -> Agreement:
    sizes = [trial.sample.sizes() for trial in trials]
    distinct = tuple(each for k, each in enumerate(sizes) if each not in sizes[:k])
    error = 10.0 ** math.ceil(math.log10(max(1e-12, *(trial.outcome.error for trial in trials))))
    tied = trials[0].sample.plan.tied
    forced = (f"both sides are defined only when ${' = '.join(tied)}$",) if tied else ()
    return Agreement(Evidence(distinct, len(trials), error, plans.SEED), forced)
