"""Turns an equation as authors mean it into the claim that `sample` and `prove` decide."""

from __future__ import annotations

from stepcheck.expr import build
from stepcheck.expr.build import UNREAD
from stepcheck.expr.claims import Claim
from stepcheck.expr.rewrite import substitute, transform
from stepcheck.expr.tree import Expr
from stepcheck.interpret.names import letter_of
from stepcheck.interpret.raw import is_plain, symbols_in


def pose(claim: Claim) -> Claim:
    if claim.premise is not None:
        claim = _with_one_unknown(claim, claim.premise)
    if not any("argopt" in part.ops for part in claim.parts):
        return _as_antiderivative(claim) if claim.kind == "equal" else claim
    if claim.kind == "equal":
        claim = _as_optimisation(claim)
    return claim.map(lambda side: transform(side, _opaque_optimiser, "argopt"))


def _objective(optimiser: Expr) -> Expr:
    return optimiser.args[1] if optimiser.data.startswith("min") else build.neg(optimiser.args[1])


def _as_optimisation(claim: Claim) -> Claim:
    """Restricted optimisers are compared only with those under the same restriction."""
    left, right = (claim.left, claim.right) if claim.left.op == "argopt" else (claim.right, claim.left)
    if left.op != "argopt":
        return claim
    variables = (left.args[0], *left.args[2:])
    if right.op != "argopt":
        is_value = len(variables) == 1 and not left.data[3:] and variables[0].data not in right.free
        return Claim("minimiser", _objective(left), right, variables=variables) if is_value else claim
    others = (right.args[0], *right.args[2:])
    if left.data[3:] != right.data[3:] or [v.shape for v in variables] != [v.shape for v in others]:
        return claim
    if any(
        ours is not theirs and ours.data in right.free for ours, theirs in zip(variables, others, strict=True)
    ):
        return claim
    renamed = substitute(
        _objective(right), {theirs.data: ours for ours, theirs in zip(variables, others, strict=True)}
    )
    objectives = (_objective(left), renamed)
    if not all(objective.free & {variable.data for variable in variables} for objective in objectives):
        return claim
    return Claim("same_minimiser", *objectives, variables=variables)


def _opaque_optimiser(expr: Expr) -> Expr:
    return build.call(f"{UNREAD}arg{expr.data}", expr.args, expr.shape) if expr.op == "argopt" else expr


def _as_antiderivative(claim: Claim) -> Claim:
    """An integral without limits that equals a function of its own variable."""
    for integral, other in ((claim.left, claim.right), (claim.right, claim.left)):
        if integral.op == "over" and integral.data[0] == "integral" and "over" not in other.ops:
            variable, body = integral.args[:2]
            if variable.is_scalar and variable.data in other.free and "prob" not in body.ops:
                return Claim("equal", body, build.deriv(variable, other, variable))
    return claim


def _with_one_unknown(claim: Claim, premise: tuple[Expr, Expr]) -> Claim:
    """Solving an equation in w gives a hat, or a star, to the solution."""
    before, after = (build.call("", sides) for sides in (premise, (claim.left, claim.right)))
    gone = [s for s in symbols_in(before) if is_plain(s) and s.data not in after.free]
    renamed = {}
    for new in (s for s in symbols_in(after) if is_plain(s) and s.data not in before.free):
        is_marked = any(mark in new.data for mark in (r"\hat", "*", r"\mathrm", r"\text"))
        old = [s for s in gone if letter_of(s.data) == letter_of(new.data) and s.shape == new.shape]
        if is_marked and len(old) == 1:
            renamed[new.data] = old[0]
    return (
        claim._replace(left=substitute(claim.left, renamed), right=substitute(claim.right, renamed))
        if renamed
        else claim
    )
