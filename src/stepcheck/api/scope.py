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

    def introduce(self, parts: Sequence[Expr]) -> list[str]:
        """Sentences that declare the symbols of `parts` which the reader has not met."""
        nodes = [e for part in parts for e in part.walk()]
        self._told.update(_counters(nodes), (r.pattern.data for r in self.rules if r.pattern.op != "prob"))
        met = dict.fromkeys(e.data for e in nodes if e.op in ("sym", "shown") and e.data not in self._told)
        self._told.update(met)
        variables = [self._variables[name] for name in met if name in self._variables]
        rows = [self._rows[name] for name in met if name in self._rows]
        return [f"Let {listed([_declaration(v) for v in variables])}."] * bool(variables) + [
            rf"${latex(r.matrix)}$ has rows ${r.name.replace('{#}', 'i')}^\top$." for r in rows
        ]


_RANGED = frozenset({"sum", "prod", "integral", "limit"})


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
