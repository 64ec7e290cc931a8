"""What is known at one point of a derivation, and the sentences that tell a reader so."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from stepcheck.api.errors import UsageError
from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions, Property
from stepcheck.expr.latex import bound_latex, latex
from stepcheck.expr.rewrite import Rule, transform
from stepcheck.expr.tree import BINDERS, ONE, Expr


@dataclass(frozen=True)
class Variable:
    """A symbol, with what its SymPy declaration says of it."""

    symbol: Expr
    properties: tuple[Property, ...]
    bounds: tuple[Expr, ...]
    origin: Any = field(compare=False)  # the SymPy object


@dataclass(frozen=True)
class Rows:
    """The rows of `matrix` are printed under `name`, which has a `#` for the index."""

    matrix: Expr
    name: str

    def row(self, index: Expr) -> Expr:
        return build.transpose(
            build.shown(self.name, build.transpose(build.row(self.matrix, index)), [index])
        )


@dataclass(frozen=True)
class Fact:
    """An assumption, for `Derivation.assume` or the `where` of `check`."""

    sentence: str  # prose, without the full stop
    add_to: Callable[[Assumptions], Assumptions]
    sources: tuple[Hashable, ...]
    parts: tuple[Expr, ...]  # the expressions in the sentence


def unfold(expr: Expr, rules: Sequence[Rule]) -> Expr:
    """`expr` with every definition written out. No definition refers to itself, so the passes suffice."""
    for _ in rules:
        before = expr
        for rule in reversed(rules):
            expr = rule.apply(expr)
        if expr is before:
            break
    return expr


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


class Scope:
    def __init__(self) -> None:
        self.assumptions = Assumptions()
        self.rules: tuple[Rule, ...] = ()
        self._variables: dict[str, Variable] = {}
        self._rows: dict[str, Rows] = {}
        self._told: set[str] = set()
        self._displayed: list[Rule] = []

    def admit(self, sources: Iterable[Hashable]) -> None:
        for source in sources:
            if isinstance(source, Variable):
                self._admit_variable(source)
            elif isinstance(source, Rows):
                self._rows.setdefault(source.name, source)
            elif isinstance(source, Rule) and source not in self.rules:
                if any(_subject(rule) == _subject(source) for rule in self.rules):
                    raise UsageError(f"{latex(source.pattern)} is defined twice: give one another name")
                self.rules += (source,)

    def need_unused(self, name: str) -> None:
        if name in self._variables and all(rule.pattern.data != name for rule in self.rules):
            raise UsageError(
                f"{name} already names a symbol: choose another name, or define the symbol itself"
            )

    def assume(self, fact: Fact) -> None:
        self.admit(fact.sources)
        self.assumptions = fact.add_to(self.assumptions)

    def _admit_variable(self, variable: Variable) -> None:
        name = variable.symbol.data
        if name in self._variables:
            if self._variables[name] != variable:
                raise UsageError(
                    f"two symbols print as {name} but differ in size or assumptions: "
                    f"declare {variable.origin} once, or give one another name"
                )
            return
        self._variables[name] = variable
        if variable.properties:
            self.assumptions = self.assumptions.granting(name, *variable.properties)
        if variable.bounds:
            self.assumptions = replace(self.assumptions, bounds=self.assumptions.bounds + variable.bounds)

    def assumptions_for(self, parts: Sequence[Expr]) -> Assumptions:
        """Limits say where the variable of a sum or integral runs, whatever its symbol was declared to be."""
        parts = [*parts, *(rule.replacement for rule in self.rules)]
        bound = {
            e.args[0].data
            for part in parts
            if not part.ops.isdisjoint(_RANGED)
            for e in part.walk()
            if e.op in _RANGED
        }.difference(*(part.free for part in parts))
        kept = {name: known for name, known in self.assumptions.properties.items() if name not in bound}
        return replace(self.assumptions, properties=kept) if bound else self.assumptions

    def speaks_of(self, name: str) -> bool:
        stated = [*self.assumptions.bounds, *(side for pair in self.assumptions.equations for side in pair)]
        return any(name in part.free for part in (*stated, *(rule.replacement for rule in self.rules)))

    def definitions_in(self, parts: Sequence[Expr]) -> list[Rule]:
        """Those that the parts use, directly or through other definitions."""
        used: list[Rule] = []
        names = _names(parts)
        while found := [rule for rule in self.rules if rule not in used and rule.pattern.data in names]:
            used += found
            names |= _names([rule.replacement for rule in found])
        return [rule for rule in self.rules if rule in used]

    def sources_of(self, expr: Expr) -> tuple[Hashable, ...]:
        """What a term must bring along to mean the same outside this derivation."""
        rules = self.definitions_in([expr])
        names = _names([expr, *(side for rule in rules for side in (rule.pattern, rule.replacement))])
        named = (*self._variables.items(), *self._rows.items())
        return (*(source for name, source in named if name in names), *rules)

    def with_named_rows(self, expr: Expr) -> Expr:
        """A computed expression in the author's notation for rows."""
        named = {rows.matrix: rows for rows in self._rows.values()}

        def rename(part: Expr) -> Expr:
            if part.op == "transpose" and part.args[0].op == "transpose":
                return part.args[0].args[0]
            return (
                named[part.args[0]].row(part.args[1]) if part.op == "row" and part.args[0] in named else part
            )

        return transform(expr, rename, "row")

    def define(self, rule: Rule) -> None:
        """A definition that the notes display."""
        self.admit([rule])
        self._displayed.append(rule)

    def introduce(self, parts: Sequence[Expr]) -> list[str]:
        """Sentences for the symbols, and definitions from other derivations, that the reader has not met."""
        recalled = [rule for rule in self.definitions_in(parts) if rule not in self._displayed]
        self._displayed += recalled
        nodes = [e for part in (*parts, *(rule.replacement for rule in recalled)) for e in part.walk()]
        self._told.update(_counters(nodes), (r.pattern.data for r in self.rules if r.pattern.op != "prob"))
        met = dict.fromkeys(e.data for e in nodes if e.op in ("sym", "shown") and e.data not in self._told)
        self._told.update(met)
        variables = [_declaration(self._variables[name]) for name in met if name in self._variables]
        rows = [self._rows[name] for name in met if name in self._rows]
        return [
            *[f"Let {listed(variables)}."] * bool(variables),
            *(rf"${latex(r.matrix)}$ has rows ${r.name.replace('{#}', 'i')}^\top$." for r in rows),
            *(f"Recall that ${latex(rule.pattern)} := {latex(rule.replacement)}$." for rule in recalled),
        ]


_RANGED = frozenset({"sum", "prod", "integral", "limit"})


def _names(parts: Iterable[Expr]) -> set[Hashable]:
    nodes = [e for part in parts for e in part.walk()]
    return {e.data for e in nodes}.union(*(size.free for e in nodes for size in e.shape))


def _subject(rule: Rule) -> object:
    return rule.pattern if rule.pattern.op == "prob" else rule.pattern.data


def _counters(nodes: Iterable[Expr]) -> Iterable[str]:
    """Sizes, indices and the variables of integrals, which need no declaration."""
    for e in nodes:
        counters = [*e.shape, *(e.args if e.op == "sym" else e.args[1:] if e.op == "row" else ())]
        if e.op in BINDERS & _RANGED and e.args[0].is_scalar:
            counters.append(e.args[0])
        for counter in counters:
            yield from counter.free


def _declaration(variable: Variable) -> str:
    name, (rows, columns) = variable.symbol.data.replace("#", "i"), variable.symbol.shape
    sign = {"positive": " > 0", "nonnegative": r" \geq 0"}
    statements = [name + sign[known] for known in variable.properties if known in sign]
    statements += map(bound_latex, variable.bounds)
    if "integer" in variable.properties:
        statements.insert(0, rf"{name} \in \mathbb{{Z}}")
    size = latex(rows) if columns is ONE else rf"{latex(rows)} \times {latex(columns)}"
    space = r"\mathbb{R}" if variable.symbol.is_scalar else rf"\mathbb{{R}}^{{{size}}}"
    return " with ".join(f"${statement}$" for statement in statements or [rf"{name} \in {space}"])
