"""A derivation written line by line, which is checked and can be set as lecture notes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import overload

from stepcheck import handout
from stepcheck.api import compute
from stepcheck.api.convert import Reader
from stepcheck.api.definitions import Function, pattern_for, rule_for
from stepcheck.api.errors import UsageError
from stepcheck.api.facts import as_facts
from stepcheck.api.notebook import markdown
from stepcheck.api.probability import several
from stepcheck.api.result import Result
from stepcheck.api.scope import Scope, listed
from stepcheck.api.statements import CONSTANT, Relation, Statement, caller, fitted, make_claim
from stepcheck.api.term import Term, Value, make_term
from stepcheck.expr.latex import latex
from stepcheck.expr.tree import Expr
from stepcheck.results import Step

_DEFINITION = "a definition"


@dataclass(frozen=True)
class _Row:
    statement: Statement
    reason: str
    earlier: _Row | None = None  # the step before it in the same chain
    suffix: str = ""  # an earlier "+ const" of the chain still stands on this row

    @cached_property
    def step(self) -> Step:
        if self.earlier is None:
            return self.statement.step
        before = self.earlier.step
        mistake = before.place if before.finding.verdict == "refuted" else None
        return replace(self.statement.step, rests_on=before.rests_on or mistake)


class Derivation:
    """Prose, assumptions, definitions and steps, in the order of the notes.

    `start` begins a chain that `equals` and its kin continue; `equation` begins a list of equations that
    `implies` and `solve` continue. Each step returns its right side. Text is prose with $mathematics$.
    """

    def __init__(self, title: str) -> None:
        self.title = _prose(title, "the title")
        self.path = _running_module()
        self._scope = Scope()
        self._blocks: list[handout.Block | _Row | list[_Row]] = []
        self._current: tuple[Expr, ...] = ()  # the end of the chain, or both sides of the last equation
        self._display: list[_Row] = []
        self._suffix = ""

    def section(self, title: str) -> None:
        self._blocks.append(handout.Section(_prose(title, "the title")))

    def text(self, text: str) -> None:
        """A paragraph, or several with blank lines between them. Indentation and line breaks are dropped."""
        paragraphs = "\n".join(map(str.strip, _prose(text, "the text").splitlines())).split("\n\n")
        self._blocks.append(handout.Paragraph("\n\n".join(" ".join(p.split()) for p in paragraphs if p)))

    def figure(self, path: str | Path, caption: str) -> None:
        """`path` is relative to the calling file. Each format takes the .pdf, .svg or .png that suits it."""
        file = (Path(caller()[0].path).parent / path).resolve()
        stem = file.with_suffix("") if file.suffix in (".pdf", ".svg", ".png") else file
        self._blocks.append(handout.Figure(str(stem), _prose(caption, "the caption")))

    def assume(self, *assumptions: object) -> None:
        """State facts for all later steps. A bare symbol is declared here, not where it first occurs."""
        facts = as_facts(assumptions)
        for fact in facts:
            self._scope.assume(fact)
        stated = listed([fact.sentence for fact in facts if fact.sentence])
        parts = [part for fact in facts for part in fact.parts]
        self._declare(parts, len(self._blocks), f"Assume that {stated}." * bool(stated))

    @overload
    def define(self, name: str | Value, value: Value, reason: str = "") -> Term: ...
    @overload
    def define(
        self, name: str, value: Value, reason: str = "", *, of: Value | Sequence[Value]
    ) -> Function: ...
    def define(
        self, name: str | Value, value: Value, reason: str = "", *, of: Value | Sequence[Value] = ()
    ) -> Term | Function:
        """Give `value` a new name, or make it the value of a symbol or of a `prob`. `of` makes a function."""
        reader = Reader()
        parameters = [reader.plain(parameter, "an argument of a function") for parameter in several(of)]
        body = reader.read(value)
        pattern = pattern_for(reader, name, body, parameters)
        if isinstance(name, str):
            self._scope.need_unused(pattern.data)
        self._scope.admit(reader.sources)
        rule = rule_for(pattern, body, self._scope)
        self._scope.define(rule)
        self._declare([pattern, body], len(self._blocks))
        statement = Statement.here(make_claim(pattern, "=", body), "=", self._scope, _DEFINITION)
        self._blocks.append(_Row(statement, _prose(reason, "the reason")))
        sources = self._scope.sources_of(pattern)
        return Function(pattern, sources) if parameters else make_term(pattern, sources)

    def start(self, value: Value) -> None:
        """Begin a chain with this left side. Straight after its definition, the chain continues that."""
        self._current, self._display, self._suffix = (self._read(value),), [], ""
        last = self._blocks[-1] if self._blocks else None
        if isinstance(last, _Row) and last.statement.claim.left is self._current[0]:
            self._blocks[-1] = self._display = [last]

    def equals(self, value: Value, reason: str) -> Term:
        return self._continue("=", self._read(value), reason)

    def at_most(self, value: Value, reason: str, *, strictly: bool = False) -> Term:
        return self._continue("<" if strictly else "<=", self._read(value), reason)

    def at_least(self, value: Value, reason: str, *, strictly: bool = False) -> Term:
        return self._continue(">" if strictly else ">=", self._read(value), reason)

    def proportional_to(self, value: Value, reason: str, *, in_terms_of: Value | Sequence[Value]) -> Term:
        """Equal but for a factor that does not depend on `in_terms_of`."""
        return self._continue("proportional", self._read(value), reason, several(in_terms_of))

    def equals_plus_const(self, value: Value, reason: str, *, in_terms_of: Value | Sequence[Value]) -> Term:
        """Equal but for a term that does not depend on `in_terms_of`."""
        return self._continue("+ const", self._read(value), reason, several(in_terms_of))

    def equation(self, left: Value, right: Value, reason: str = "") -> None:
        """Begin a list of equations with one that is to hold, such as a gradient set to 0."""
        sides = self._read(left), self._read(right)
        if fitted(*sides).shape != fitted(*sides[::-1]).shape:
            raise UsageError(f"{latex(sides[0])} and {latex(sides[1])} differ in shape")
        self._display = []
        self._equate(*sides, reason, premise=())

    def implies(self, left: Value, right: Value, reason: str) -> Term:
        """An equation that follows from the last."""
        return self._equate(self._read(left), self._read(right), reason, self._last_equation())

    def expand(self, reason: str = "multiply out") -> Term:
        """Write the next line with definitions put in, products multiplied out and like terms collected."""
        return self._computed(compute.expanded, reason)

    def differentiate(self, reason: str = "differentiate") -> Term:
        """Write the next line with the derivatives taken."""
        if all(side.ops.isdisjoint(("partial", "deriv")) for side in self._current):
            raise UsageError("there is no derivative to take: begin with start(grad(f, w)) or an equation")
        return self._computed(compute.differentiated, reason)

    def solve(self, unknown: Value, reason: str = "") -> Term:
        """Write the solution of the last equation, which must be linear in `unknown`."""
        premise, symbol = self._last_equation(), Reader().plain(unknown, "the unknown")
        value = compute.solution(premise[0], premise[1], symbol, self._scope)
        return self._equate(symbol, value, reason or f"solve for ${latex(symbol)}$", premise)

    def check(self) -> Result:
        """Every step with its finding."""
        return Result(self.handout().steps)

    def handout(self) -> handout.Handout:
        """The checked derivation as plain data."""
        return handout.Handout(self.title, tuple(map(_checked, self._blocks)))

    def __repr__(self) -> str:
        return f"Derivation({self.title!r})"

    def _repr_markdown_(self) -> str:
        return markdown(self.handout())

    def _read(self, value: Value) -> Expr:
        reader = Reader()
        expr = reader.read(value)
        self._scope.admit(reader.sources)
        return expr

    def _declare(self, parts: Sequence[Expr], position: int, assumption: str = "") -> None:
        if text := " ".join([*self._scope.introduce(parts), assumption]).strip():
            self._blocks.insert(position, handout.Declaration(text))

    def _add(self, statement: Statement, reason: str) -> Term:
        row = _Row(
            statement,
            _prose(reason, "the reason"),
            self._display[-1] if self._display else None,
            self._suffix,
        )
        if not self._blocks or self._blocks[-1] is not self._display:
            self._display = []
            self._blocks.append(self._display)
        self._declare(statement.claim.parts, len(self._blocks) - 1)
        self._display.append(row)
        return make_term(self._current[-1], self._scope.sources_of(self._current[-1]))

    def _continue(self, relation: Relation, value: Expr, reason: str, varying: Sequence[Value] = ()) -> Term:
        if len(self._current) != 1:
            raise UsageError("begin a chain with start(...); after an equation, continue with implies(...)")
        claim = make_claim(self._current[0], relation, value, [self._read(v) for v in varying])
        self._current = (fitted(value, self._current[0]),)
        self._suffix = CONSTANT if relation == "+ const" else self._suffix
        return self._add(Statement.here(claim, relation, self._scope), reason)

    def _last_equation(self) -> tuple[Expr, ...]:
        if len(self._current) != 2:
            raise UsageError("there is no equation to go on from: begin with equation(left, right)")
        return self._current

    def _equate(self, left: Expr, right: Expr, reason: str, premise: Sequence[Expr]) -> Term:
        claim = make_claim(left, "=", right, premise=premise)
        self._current, self._suffix = (fitted(left, right), fitted(right, left)), ""
        given = "" if premise else "an equation to be solved"
        return self._add(Statement.here(claim, "=", self._scope, given), reason)

    def _computed(self, change: Callable[[Expr, Scope], Expr], reason: str) -> Term:
        sides = [change(side, self._scope) for side in self._current]
        if len(sides) == 2:
            return self._equate(sides[0], sides[1], reason, self._current)
        if not sides:
            raise UsageError("there is no line to go on from: begin with start(...) or equation(...)")
        return self._continue("=", sides[0], reason)


def _running_module() -> str:
    """The file whose top level is running, even if a function from elsewhere makes the derivation for it."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_code.co_filename


def _prose(text: object, role: str) -> str:
    if not isinstance(text, str):
        raise UsageError(f"{role} must be text, not {text}")
    return text.strip()


def _checked(block: handout.Block | _Row | list[_Row]) -> handout.Block:
    if isinstance(block, _Row):
        return handout.Definition(_lines([block])[0])
    return handout.Chain(_lines(block)) if isinstance(block, list) else block


def _lines(rows: Sequence[_Row]) -> tuple[handout.Line, ...]:
    lines: list[handout.Line] = []
    for row in rows:
        step = row.step
        follows = bool(step.premise)
        left = "" if lines and not follows else step.left
        right = step.right.removesuffix(row.suffix) + row.suffix
        sign = ":=" if row.statement.given == _DEFINITION else step.relation
        lines.append(handout.Line(left, sign, right, row.reason, step, follows))
    return tuple(lines)
