"""Names that a derivation gives to expressions, functions and densities."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from stepcheck.api.convert import Reader, latex_name
from stepcheck.api.errors import UsageError
from stepcheck.api.scope import Scope, Variable, unfold
from stepcheck.api.statements import fitted
from stepcheck.api.term import Term, Value, make_term
from stepcheck.expr import build
from stepcheck.expr.latex import latex
from stepcheck.expr.rewrite import Rule
from stepcheck.expr.settle import settle
from stepcheck.expr.shape_words import describe
from stepcheck.expr.tree import Expr


@dataclass(frozen=True)
class Function:
    """A defined function. Calling it gives a term that prints as the call, such as J(w)."""

    pattern: Expr
    sources: tuple[Hashable, ...]

    def __call__(self, *arguments: Value) -> Term:
        reader, parameters = Reader(), self.pattern.args
        values = [
            fitted(value, like) for value, like in zip(reader.each(arguments), parameters, strict=False)
        ]
        if len(arguments) != len(parameters) or any(
            value.shape != like.shape for value, like in zip(values, parameters, strict=True)
        ):
            wanted = ", then ".join(describe(parameter.shape) for parameter in parameters)
            raise UsageError(f"{latex(self.pattern)} takes {wanted}")
        call = build.call(self.pattern.data, values, self.pattern.shape)
        return make_term(call, dict.fromkeys((*self.sources, *reader.sources)))


def pattern_for(reader: Reader, name: str | Value, body: Expr, parameters: Sequence[Expr]) -> Expr:
    """The left side of a definition."""
    if isinstance(name, str):
        symbol = build.sym(latex_name(name), body.shape)
        if parameters:
            return build.call(symbol.data, parameters, body.shape)
        reader.sources[Variable(symbol, (), (), name)] = None
        return symbol
    pattern = reader.read(name)
    if pattern.op not in ("sym", "prob") or parameters:
        raise UsageError("define a name, a symbol or a prob(...); only a name can take arguments with of=")
    if pattern.shape != body.shape:
        shapes = f"{describe(pattern.shape)}, but its definition is {describe(body.shape)}"
        raise UsageError(f"{latex(pattern)} is {shapes}")
    return pattern


def rule_for(pattern: Expr, body: Expr, scope: Scope) -> Rule:
    """A function's arguments, a member's indices and the values in a density may be anything."""
    places = [part for event in pattern.args for part in event.args] if pattern.op == "prob" else pattern.args
    variables = frozenset(place.data for place in places if place.op == "sym" and not place.args)
    written_out = unfold(body, scope.rules)
    if any(e is pattern or (e.op != "prob" and e.data == pattern.data) for e in written_out.walk()):
        raise UsageError(f"{latex(pattern)} cannot be defined in terms of itself")
    # An argument must reach every place where it is used, also inside other definitions and derivatives.
    hidden = any(variables & (rule.replacement.free - rule.variables) for rule in scope.rules)
    if variables and (hidden or "partial" in body.ops):
        body = settle(written_out)
    return Rule(pattern, body, variables, f"the definition of ${latex(pattern)}$")
