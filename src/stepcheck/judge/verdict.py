"""The one place where a step becomes `proved`, `tested` or `refuted`."""

from __future__ import annotations

from collections.abc import Sequence

from stepcheck.expr.build import HALF, sub
from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.expr.latex import latex
from stepcheck.expr.rewrite import Rule
from stepcheck.expr.tree import Expr, ShapeError
from stepcheck.interpret.raw import symbols_in
from stepcheck.judge.posing import pose
from stepcheck.judge.search import Bench, World
from stepcheck.prove import OUT_OF_WORK, Proof, prove
from stepcheck.results import Finding, Fix
from stepcheck.sample import Agreement, Disagreement, Undecided

_CONDITIONS = {
    "nonzero": "is not zero",
    "positive_definite": "is positive definite",
    "converges": "converges",
}
_FAILURES = {
    "equal": "the two sides are not equal",
    "at_most": "the inequality does not hold",
    "below": "the inequality does not hold",
    "proportional": "the two sides are not proportional",
    "offset": "the two sides differ by more than a constant",
    "follows": "this equation does not follow from the one before",
    "same_minimiser": "the two problems do not have the same solution",
    "minimiser": "this is not where the objective has its optimum",
}


def given(message: str) -> Finding:
    return Finding("given", message)


def undecided(message: str) -> Finding:
    return Finding("open", message)


def confirm(bench: Bench, world: World, unsigned: Sequence[str] = ()) -> Finding | Disagreement:
    """Cross-check a claim that passed screening, and prove it.

    The `unsigned` symbols may be taken to be positive, as a condition: authors seldom state that.
    """
    claim, assumptions, positive = pose(world.claim), world.assumptions, list[str]()
    sampler = bench.sampler(assumptions)
    # An equation that passed screening is usually proved, and then needs fewer samples.
    early = (
        prove(claim, assumptions) if claim.kind in ("equal", "follows") and sampler.screen(claim) else None
    )
    spot = sampler.spot_check(claim) if isinstance(early, Proof) else None
    outcome = spot or sampler.cross_check(claim)
    if isinstance(outcome, Disagreement) and outcome.only_negative and unsigned:
        for names in (*([name] for name in unsigned[:6] if len(unsigned) > 1), unsigned):
            retried = bench.sampler(_positive(assumptions, names)).cross_check(claim)
            if isinstance(retried, Agreement):
                outcome, positive = retried, list(names)
                break
    if isinstance(outcome, Disagreement):
        return outcome
    if isinstance(outcome, Undecided):
        return undecided(f"it could not be tried on data: {outcome.reason}")
    proof = prove(claim, _positive(assumptions, positive)) if early is None or positive else early
    is_worth_retrying = not isinstance(proof, Proof) and proof.reason != OUT_OF_WORK
    if is_worth_retrying and len(positive) < len(unsigned) and _has_signs(claim):
        bold = prove(claim, _positive(assumptions, unsigned))
        if isinstance(bold, Proof):
            proof, positive = _with_fewest(claim, assumptions, bold, list(unsigned), positive)
    conditions = [*(move.label for move in world.moves if move.guess), *outcome.forced]
    conditions += [f"${name.replace('#', 'i')}$ is positive" for name in positive]
    uses = tuple(dict.fromkeys(move.label for move in world.moves if not move.guess))
    if not isinstance(proof, Proof):
        if any(move.fact for move in world.moves if move.assume) and world.assumptions.equations:
            # A solver may meet a constraint in a degenerate way, at which anything holds.
            return undecided("it seems to hold under the stated constraints, but no proof was found")
        message = f"holds on random data, but {proof.reason}"
        return Finding("tested", message, conditions=tuple(conditions), uses=uses, evidence=outcome.evidence)
    for condition in proof.conditions:
        phrase = _CONDITIONS.get(condition.kind, f"is {condition.kind}")
        conditions.append(f"${latex(_as_written(condition.subject, world))}$ {phrase}")
    message = "follows from the equation before" if claim.premise else "holds for all sizes and values"
    return Finding("proved", message, proof.method, tuple(dict.fromkeys(conditions)), uses, outcome.evidence)


def _has_signs(claim: Claim) -> bool:
    """Whether a proof could turn on the sign of a symbol."""
    parts = (part for side in claim.parts for part in side.walk())
    roots = (
        p.op in ("fn", "integral", "prod") or p.op == "pow" and p.args[1].op != "num" or p.data == HALF.data
        for p in parts
    )
    return claim.kind != "equal" or any(roots)  # an equation is solved by dividing


def _as_written(expr: Expr, world: World) -> Expr:
    """With the names back in place of the definitions that were substituted for them."""
    for rule in (move.rule for move in reversed(world.moves)):
        if (
            rule is not None
            and rule.pattern.op == "sym"
            and rule.replacement.size > 1
            and rule.replacement.free
        ):
            expr = Rule(rule.replacement, rule.pattern, rule.variables).apply(expr)
    return expr


def _positive(assumptions: Assumptions, names: Sequence[str]) -> Assumptions:
    for name in names:
        assumptions = assumptions.granting(name, "positive")
    return assumptions


def _with_fewest(
    claim: Claim, assumptions: Assumptions, proof: Proof, names: list[str], needed: list[str]
) -> tuple[Proof, list[str]]:
    for name in [name for name in names if name not in needed][:8]:
        fewer = [other for other in names if other != name]
        if isinstance(leaner := prove(claim, _positive(assumptions, fewer)), Proof):
            proof, names = leaner, fewer
    return proof, names


def agrees(bench: Bench, world: World) -> bool:
    """Whether a mended step holds on data, at least where its symbols are positive."""
    outcome = bench.sampler(world.assumptions).cross_check(pose(world.claim))
    return isinstance(outcome, Agreement) or (isinstance(outcome, Disagreement) and outcome.only_negative)


def refute(
    bench: Bench, world: World, cause: str = "", fixes: Sequence[Fix] = (), always: bool = False
) -> Finding | None:
    """None unless a counterexample is confirmed. With `always`, it must not need a negative value."""
    claim, sampler = pose(world.claim), bench.sampler(world.assumptions)
    outcome = sampler.cross_check(claim)
    # An equation may pick one root of the one before it.
    if not isinstance(outcome, Disagreement) or (always and outcome.only_negative) or outcome.held:
        return None
    return Finding(
        "refuted",
        _FAILURES[claim.kind] + (f": {cause}" if cause else ""),
        uses=tuple(dict.fromkeys(move.label for move in world.moves)),
        counterexample=sampler.smallest_counterexample(claim) or outcome.counterexample,
        difference=_difference(world.with_claim(claim)),
        fixes=tuple(fixes),
    )


def clash(error: ShapeError, fixes: Sequence[Fix] = ()) -> Finding:
    return Finding("refuted", f"the shapes do not fit: {error}", fixes=tuple(fixes))


def _difference(world: World) -> str:
    """Shown only when it is simpler than the two sides."""
    from stepcheck.prove.tidy import tidy

    claim = world.claim
    if claim.kind != "equal" or any(s.data.startswith("?") for s in symbols_in(claim.left)):
        return ""
    difference = tidy(sub(claim.left, claim.right), world.assumptions)
    is_clear = difference is not None and difference.size <= min(60, claim.left.size + claim.right.size)
    return latex(difference) if difference is not None and is_clear else ""
