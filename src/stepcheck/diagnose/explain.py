"""Words for the mistakes that no small edit mends."""

from __future__ import annotations

from stepcheck.expr import build
from stepcheck.expr.build import INFINITY, neg
from stepcheck.expr.claims import Claim
from stepcheck.expr.latex import latex
from stepcheck.expr.rewrite import Rule
from stepcheck.expr.tree import ONE, Expr
from stepcheck.interpret.meaning import READINGS
from stepcheck.interpret.raw import is_plain
from stepcheck.results import Fix


def conflict(reading: str, left: Expr) -> tuple[str, list[Fix]]:
    """The cause, and a fix, when a step needs another reading of its left side than the step before."""
    for part in left.walk() if reading == "wide product" else ():
        for at, factor in enumerate(part.args[:-1] if part.op == "mul" else ()):
            if factor.op == "prod":
                outside, count = latex(build.mul(*part.args[at + 1 :])), latex(factor.args[3])
                fix = Fix(
                    f"keep ${outside}$ outside, and drop the factor ${count}$ that it has in later steps"
                )
                return f"${outside}$ stands outside the product, and is now counted ${count}$ times", [fix]
    return f"it would hold if {READINGS[reading]}, but then the step before fails", []


def normalisation(rule: Rule) -> Claim | None:
    """That the density which a rule defines integrates to 1, if it has the look of one on the whole space."""
    if (
        rule.pattern.op != "prob"
        or rule.pattern.data[1] != 1
        or not is_plain(value := rule.pattern.args[0].args[0])
    ):
        return None
    is_bell = any(
        part.op == "fn" and part.data == "exp" and value.data in part.free for part in rule.replacement.walk()
    )
    total = build.integral(value, rule.replacement, neg(INFINITY), INFINITY)
    return Claim("equal", total, ONE) if is_bell and value.shape[1] is ONE else None


def unnormalised(rule: Rule, claim: Claim) -> Fix:
    size = claim.left.args[0].shape[0]
    space = r"\mathbb{R}" if size is ONE else rf"\mathbb{{R}}^{{{latex(size)}}}"
    return Fix(f"mend ${latex(rule.pattern)}$ in {rule.label}: it does not integrate to 1 over ${space}$")
