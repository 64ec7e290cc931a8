"""Assertions for test suites. A failure prints the findings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from stepcheck.api.result import Result, describe
from stepcheck.api.single import check
from stepcheck.results import Step, Verdict

if TYPE_CHECKING:
    from stepcheck.api.derivation import Derivation
    from stepcheck.api.term import Value


def assert_proved(
    claim: Derivation | Result | Value | str,
    right: Value | str | None = None,
    *,
    allow_tested: bool = False,
    **options: Any,
) -> None:
    """Fail unless every claim is proved. Takes a derivation, a result, or the arguments of `check`."""
    __tracebackhide__ = True
    subject: Any = claim.check() if hasattr(claim, "handout") else claim
    result = subject if isinstance(subject, Result) else check(subject, right, **options)
    if result.verdict == "given" or not result.steps:
        raise AssertionError("nothing is claimed, so nothing is proved")
    fail_on(result.steps, ("refuted", "open") if allow_tested else ("refuted", "open", "tested"))


def fail_on(steps: Sequence[Step], verdicts: Sequence[Verdict]) -> None:
    __tracebackhide__ = True
    if failed := [step for step in steps if step.finding.verdict in verdicts]:
        raise AssertionError(f"{len(failed)} of {len(steps)} steps not proved\n{describe(failed)}")
