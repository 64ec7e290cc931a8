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
    subject: Any = claim
    if hasattr(subject, "handout"):  # a derivation, whose class would import SymPy
        subject = subject.check()
    result = subject if isinstance(subject, Result) else check(subject, right, **options)
    if result.verdict == "given" or not result.steps:
        raise AssertionError("nothing is claimed, so nothing is proved")
    if message := failure(
        result.steps, ("refuted", "open") if allow_tested else ("refuted", "open", "tested")
    ):
        raise AssertionError(message)


def failure(steps: Sequence[Step], verdicts: Sequence[Verdict]) -> str:
    """The findings of the steps that have one of these verdicts; empty if there are none."""
    failed = [step for step in steps if step.finding.verdict in verdicts]
    return f"{len(failed)} of {len(steps)} steps fail\n{describe(failed)}" if failed else ""
