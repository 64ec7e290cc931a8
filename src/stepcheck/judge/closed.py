"""Judges a claim that comes with all there is to know about it, as those made in Python do."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, islice

from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.expr.rewrite import Rule
from stepcheck.expr.settle import settle
from stepcheck.expr.shape_words import misfit
from stepcheck.interpret.facts import Move
from stepcheck.judge import verdict
from stepcheck.judge.collector import collector_paused
from stepcheck.judge.search import Bench, World, beyond
from stepcheck.results import Finding

_BUDGET = 40


@collector_paused()
def judge_claim(claim: Claim, assumptions: Assumptions, rules: Sequence[Rule] = ()) -> Finding:
    if claim.left.shape != claim.right.shape and claim.kind != "minimiser":
        return verdict.clash(misfit("cannot equate {} and {}", claim.left.shape, claim.right.shape))
    settled = [Rule(settle(r.pattern), settle(r.replacement, rules), r.variables, r.label) for r in rules]
    moves = [Move(rule.label, rule, settles=True) for rule in reversed(settled)]
    bench, start = Bench(), World(claim.map(lambda side: settle(side, rules)), assumptions)
    best = None
    for world in filter(bench.screen, chain([start], islice(beyond(bench, start, moves), _BUDGET))):
        finding = verdict.confirm(bench, bench.trimmed(start, world))
        if isinstance(finding, Finding):
            best = finding if best is None or finding.verdict == "proved" else best
            if finding.verdict == "proved":
                break
    if best is not None and best.verdict != "open" and not (best.conditions and moves):
        return best
    # The definitions may give what the proof without them had to ask for.
    complete = bench.saturated(start, moves)
    finding = verdict.confirm(bench, complete)
    if best is not None and best.verdict != "open":
        is_leaner = isinstance(finding, Finding) and finding.verdict == "proved" and not finding.conditions
        return finding if isinstance(finding, Finding) and is_leaner else best
    if isinstance(finding, Finding):
        return finding
    if any(rule.pattern.op == "prob" for rule in rules) and any(
        "prob" in part.ops for part in complete.claim.parts
    ):
        return verdict.undecided(
            "a probability in it has no definition; apply Bayes' rule in a step of its own"
        )
    return verdict.refute(bench, complete) or verdict.undecided(
        "it holds for some solutions of the equation before, but not for all"
    )
