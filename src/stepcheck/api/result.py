"""The answer to a check, as plain data, as text and as Markdown for Jupyter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from stepcheck.results import Finding, Step, Verdict

_WORST_FIRST: tuple[Verdict, ...] = ("refuted", "open", "tested", "proved", "given")


@dataclass(frozen=True)
class Result:
    """One or more steps. It is true only if they claim something and all of that is proved."""

    steps: tuple[Step, ...]

    @property
    def finding(self) -> Finding:
        """That of the first step with the worst verdict."""
        findings = [step.finding for step in self.steps] or [Finding("open", "nothing is claimed")]
        return min(findings, key=lambda finding: _WORST_FIRST.index(finding.verdict))

    @property
    def verdict(self) -> Verdict:
        return self.finding.verdict

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return describe(self.steps) or self.finding.message

    def _repr_markdown_(self) -> str:
        return "\n\n".join(f"$${_formula(step)}$$\n\n{markdown_finding(step)}" for step in self.steps)


def _formula(step: Step) -> str:
    premise = rf"{step.premise} \implies " if step.premise else ""
    return f"{premise}{step.left} {step.relation} {step.right}"


def _details(finding: Finding) -> Iterator[str]:
    if finding.method and finding.method not in finding.message:
        yield f"method: {finding.method}"
    yield from (f"condition: {condition}" for condition in finding.conditions)
    if example := finding.counterexample:
        values = ", ".join(f"${name}$ = {value}" for name, value in example.values.items())
        sides = example.note or "the two sides"
        yield f"with {values}: " * bool(values) + f"{example.left} against {example.right} ({sides})"
    if finding.difference:
        yield f"left minus right: ${finding.difference}$"
    yield from (f"fix: {fix.description}" for fix in finding.fixes)


def describe(steps: Iterable[Step]) -> str:
    """The steps in plain text, each with its place."""
    lines = []
    for step in steps:
        lines.append(f"{step.finding.verdict}: {step.finding.message}")
        where = f"{step.place.path}:{step.place.line}"
        lines += [f"  {line}" for line in (where, _formula(step), *_details(step.finding))]
    return "\n".join(lines)


def markdown_finding(step: Step) -> str:
    finding = step.finding
    return "\n".join(
        [f"**{finding.verdict}**: {finding.message}", "", *(f"- {d}" for d in _details(finding))]
    )
