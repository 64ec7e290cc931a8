"""Symbolic proofs that hold for all sizes. `prove` is the entry point; docs/proofs.md says what it covers."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from stepcheck.expr.claims import Assumptions, Claim, Kind
from stepcheck.prove import identities, inequalities, optima, roles
from stepcheck.prove.attempt import Attempt
from stepcheck.prove.form.poly import WORK_BUDGET, OutOfWork, Ring, Undefined, Unsupported
from stepcheck.prove.form.ranges import LARGEST_WRITTEN_OUT
from stepcheck.prove.outcome import Condition, Proof, Unproved

__all__ = ["OUT_OF_WORK", "Condition", "Proof", "Unproved", "prove"]

_PROVERS: dict[Kind, tuple[Callable[[Attempt], bool], str]] = {
    "equal": (identities.equal, "Both sides multiply out to the same terms"),
    "offset": (identities.offset, "The two sides differ only by terms that do not depend on the variable"),
    "proportional": (identities.proportional, "The ratio of the two sides does not depend on the variable"),
    "follows": (identities.follows, "The two sides are equal wherever the earlier equation holds"),
    "same_minimiser": (optima.same_minimiser, "Each objective is an increasing function of the other"),
    "minimiser": (optima.minimiser, "The derivative is zero at this point, which is the only minimum"),
    "at_most": (inequalities.holds, "The difference of the two sides is never negative"),
    "below": (inequalities.holds, "The difference of the two sides is always positive"),
}
_ABOUT = {
    "the laws of logarithms": "log",
    "the laws of exponents": "exp",
    "the laws of determinants": "det",
    "the determinant of a triangular matrix": "det",
    "the laws of products": "prod",
}
_MOST_TECHNIQUES = 5
OUT_OF_WORK = "the work budget ran out"


def prove(claim: Claim, assumptions: Assumptions) -> Proof | Unproved:
    """Prove the claim for all sizes and values at which it is defined, within one budget of work."""
    prover, method = _PROVERS[claim.kind]
    work, reason = WORK_BUDGET, "no proof was found"
    for unroll in (False, True) if _has_small_sizes(claim) else (False,):
        ring = Ring(work, unroll)
        try:
            attempt = Attempt(ring, claim, assumptions)
            if prover(attempt):
                return Proof(_sentence(method, _techniques(attempt)), attempt.conditions.found())
        except (OutOfWork, RecursionError):
            return Unproved(OUT_OF_WORK)
        except Undefined:
            reason = "a part of the step has no value that the prover can work with"
        except Unsupported:
            pass
        finally:
            work = ring.work
            ring.close()
    return Unproved(reason)


def _has_small_sizes(claim: Claim) -> bool:
    sizes = {size for node in roles.subtrees(claim.parts) for size in node.shape}
    return any(size.op == "num" and 1 < size.data <= LARGEST_WRITTEN_OUT for size in sizes)


def _techniques(attempt: Attempt) -> list[str]:
    """Leave out the laws that were used only on values of the prover's own making."""
    written = {node.data if node.op == "fn" else node.op for node in attempt.nodes}
    if any(node.op == "pow" and node.args[1].op != "num" for node in attempt.nodes):
        written.add("exp")
    return [name for name in attempt.ring.techniques if _ABOUT.get(name, "sym") in written | {"sym"}]


def _sentence(method: str, techniques: Sequence[str]) -> str:
    """The last techniques to be used are those that finished the proof."""
    if not techniques:
        return method + "."
    *first, last = techniques[-_MOST_TECHNIQUES:]
    return f"{method}, using {', '.join(first)}{' and ' if first else ''}{last}."
