"""One identity in one call, given in SymPy or as LaTeX."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from stepcheck.api.errors import UsageError
from stepcheck.api.result import Result
from stepcheck.api.scope import Scope
from stepcheck.api.statements import Relation, Statement, caller, make_claim
from stepcheck.results import Step

if TYPE_CHECKING:
    from stepcheck.api.term import Value

_NAME = "formula.md"


def check(
    left: Value | str,
    right: Value | str | None = None,
    *,
    where: object = (),
    relation: Relation = "=",
    in_terms_of: Value | Sequence[Value] = (),
    follows_from: tuple[Value, Value] | None = None,
) -> Result:
    r"""Judge `left` against `right`, or a whole relation given as one SymPy object or one LaTeX string.

    `where` is an assumption or a list of them: for LaTeX, text such as r"A \in \mathbb{R}^{n \times n}" or
    "A is symmetric". `in_terms_of` names what varies in a "proportional" or "+ const" relation.
    """
    if not isinstance(left, str):
        return _check_sympy(left, right, where, relation, in_terms_of, follows_from)
    stated: list[Any] = list(where) if isinstance(where, list | tuple) else [where]
    if not all(isinstance(text, str) for text in (*stated, "" if right is None else right)):
        raise UsageError("with LaTeX on the left, the right side and `where` must be text too")
    if relation != "=" or in_terms_of != () or follows_from is not None:
        raise UsageError(r"in LaTeX, write the relation into the formula: a \leq b, or a = b \implies c = d")
    place, excerpt = caller()
    steps = check_latex(left if right is None else f"{left} = {right}", stated)
    return Result(tuple(replace(step, place=place, excerpt=excerpt) for step in steps))


def check_latex(formula: str, where: Sequence[str] = ()) -> list[Step]:
    """The steps of a formula that is all there is to know, but for the declarations in `where`."""
    from stepcheck.judge import check_document
    from stepcheck.read import read_assumption, read_text
    from stepcheck.read.document import Document

    claim = read_text(f"$${formula.strip().strip('$')}$$", _NAME)
    document = Document((*(read_assumption(text) for text in where if text.strip()), *claim.pieces))
    steps = []
    for step in check_document(document, closed=True):
        if step.place.path == _NAME:
            steps.append(step)
        elif step.finding.verdict == "open":
            raise UsageError(f"in the declarations, {step.finding.message}")
    if not steps:
        raise UsageError(f"nothing to check in {formula!r}: it needs a relation sign, such as =")
    return steps


def _check_sympy(
    left: Any, right: Any, where: object, relation: Relation, in_terms_of: Any, premise: Any
) -> Result:
    from stepcheck.api.convert import Reader
    from stepcheck.api.facts import as_facts
    from stepcheck.api.probability import several

    if right is None:
        if getattr(left, "rel_op", "!=") == "!=":
            raise UsageError(
                f"{left} is not an equation or inequality. Pass the two sides, as in check(a, b): "
                "a == b, and at times Eq(a, b), is decided before a check can see it"
            )
        relation, (left, right) = left.rel_op.replace("==", "="), left.args
    reader, scope = Reader(), Scope()
    variables = reader.each(several(in_terms_of))
    sides = reader.each([left, right, *(() if premise is None else several(premise))])
    scope.admit(reader.sources)
    for fact in as_facts(where):
        scope.assume(fact)
    claim = make_claim(sides[0], relation, sides[1], variables, sides[2:])
    return Result((Statement.here(claim, relation, scope).step,))
