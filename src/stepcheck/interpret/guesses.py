"""What goes without saying about a symbol. A step that needs one of these has it as a condition."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions
from stepcheck.expr.latex import latex
from stepcheck.expr.rewrite import Rule
from stepcheck.expr.tree import Expr
from stepcheck.interpret.declarations import Declaration
from stepcheck.interpret.facts import Move
from stepcheck.interpret.names import letter_of
from stepcheck.interpret.sizes import UNNAMED

_USUALLY_SYMMETRIC = (r"\Sigma", r"\Lambda", r"\Omega")
_OFTEN_SYMMETRIC = tuple("ACGHKMPQRSVW")  # never X, or a lost transpose would pass
_USUAL_SIZES = tuple("ndpkmNDMK")
_USUAL_COUNTS = tuple("nmN")


def about(
    symbols: Sequence[Expr],
    sides: Sequence[Expr],
    declared: Mapping[str, Declaration],
    assumptions: Assumptions,
) -> Iterator[Move]:
    shapes = (size for symbol in symbols for size in symbol.shape)
    unnamed = dict.fromkeys(size for size in shapes if size.op == "sym" and size.data.startswith(UNNAMED))
    is_about_symmetry = sum(side.size for side in sides) <= 3  # then it would be its own condition
    for symbol in symbols:
        name = symbol.data
        if not is_about_symmetry and _may_be_symmetric(symbol, declared.get(name), assumptions):
            label = f"${name.replace('#', 'i')}$ is symmetric"
            yield Move(label, assume=partial(_symmetric, name), touches=frozenset({name}), guess=True)
        for size in unnamed if symbol.is_scalar and name in _USUAL_SIZES else ():
            yield Move(f"${name}$ is ${size.data}$", Rule(symbol, size), guess=True)
        for whole in _totals(symbol, symbols, sides) if symbol.is_scalar and name in _USUAL_COUNTS else ():
            yield Move(f"${name} = {latex(whole)}$", Rule(symbol, whole), guess=True)


def _may_be_symmetric(symbol: Expr, found: Declaration | None, assumptions: Assumptions) -> bool:
    if symbol.is_scalar or symbol.shape[0] is not symbol.shape[1]:
        return False
    if assumptions.has(symbol.data, "symmetric", "positive_definite") or (
        found and "arbitrary" in found.words
    ):
        return False
    letter = letter_of(symbol.data)
    return letter in _USUALLY_SYMMETRIC or (letter in _OFTEN_SYMMETRIC and (found is None or not found.kind))


def _symmetric(name: str, assumptions: Assumptions) -> Assumptions:
    return assumptions.granting(name, "symmetric")


def _totals(count: Expr, symbols: Sequence[Expr], sides: Sequence[Expr]) -> Iterator[Expr]:
    """n is n_1 + n_2, or the sum of the n_i."""
    members = [s for s in symbols if s.data.startswith(f"{count.data}_") and s.is_scalar]
    numbered = [s for s in members if all(index.op == "num" for index in s.args)]
    if len(numbered) > 1:
        yield build.add(*numbered)
    sums = (
        part
        for side in sides
        for part in side.walk()
        if part.op == "sum" and count.data not in part.args[3].free
    )
    yield from dict.fromkeys(
        build.total(s.args[0], m, *s.args[2:]) for s in sums for m in members if m.args == s.args[:1]
    )
