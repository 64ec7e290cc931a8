"""Whether a step is closed: its symbols are accounted for, and nothing left aside mentions them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from stepcheck.expr.build import UNREAD
from stepcheck.expr.tree import Expr
from stepcheck.interpret import vocabulary as words
from stepcheck.interpret.context import Context
from stepcheck.interpret.facts import Fact, is_head
from stepcheck.interpret.names import head_name, is_symbol, letter_of
from stepcheck.interpret.note import Statement
from stepcheck.interpret.raw import ONES
from stepcheck.interpret.scope import moments
from stepcheck.interpret.sizes import UNNAMED
from stepcheck.judge.attempt import Attempt
from stepcheck.judge.posing import pose
from stepcheck.judge.search import World

VerdictOn: TypeAlias = Callable[[Statement, int], str]

_MARKS = (
    r"\hat",
    r"\bar",
    r"\tilde",
    r"\dot",
    "*",
    r"\mathrm",
)  # they tie a symbol to another without a word
_TIES = frozenset(("tied", "described", "unknown law"))
_UNREAD_SIGNS = frozenset(("approx", "subset", "to", "gets", "prec"))


def undeclared(context: Context, names: frozenset[str]) -> set[str]:
    shapes = context.scope.shapes
    declared = {
        name: found
        for name, found in context.local_declarations.items()
        if found.words or found.size or found.values
    }
    known = {"I", r"\mathbf{I}", "I_{#}", ONES.data, *context.reading.lexicon.indices}
    known |= {head_name(node) for node in context.reading.lexicon.upper_limits.values() if is_symbol(node)}
    for found in declared.values():
        described = (*(found.size or ()), *moments(found))
        known.update(*(expr.free for expr in described if expr is not None))
    for fact in context.facts:
        if fact.left.op == "sym":
            known |= {fact.left.data, *(fact.right.free if "stack" in fact.right.ops else ())}
    unknown = (name for name in names - known if not name.startswith(UNNAMED))
    return {name for name in unknown if name not in declared and shapes.parent(name) not in declared}


def is_closed(attempt: Attempt, world: World, verdict_on: VerdictOn) -> bool:
    """`world` has every definition substituted and every constraint assumed."""
    context, claim = attempt.question.context, pose(world.claim)
    declared = context.local_declarations
    parts = [part for side in claim.parts for part in side.walk()]
    names = frozenset().union(*(side.free for side in claim.parts))
    written = [part for side in attempt.question.raw_sides() for part in side.walk()]
    if (
        context.says(f"{words.OUTSIDE}|{words.APPROXIMATE}")
        or any(_is_opaque(context, part) for part in parts)
        or _mixes_notations(parts + written)
    ):
        return False
    if not _has_plain_probabilities(context, parts):
        return False
    if any(declared[name].words & _TIES for name in names if name in declared) or any(
        mark in name for name in names for mark in _MARKS
    ):
        return False
    if any(
        move.rule is not None
        and move.rule.pattern.op == "sym"
        and not move.rule.replacement.free
        and move.rule.pattern.is_scalar
        for move in world.moves
    ):
        return False
    counters = {name for part in parts if part.op == "sym" for index in part.args for name in index.free}
    loose = undeclared(context, names) - counters - {variable.data for variable in claim.variables}
    if claim.premise is None and not loose <= attempt.bench.depends_on(
        world, claim.left
    ) & attempt.bench.depends_on(world, claim.right):
        return False
    for statement in _others(context):
        letters = {token.text for token in statement.chain.formula.tokens}
        is_unread = any(term.error for term in statement.chain.terms) or any(
            sign.text in _UNREAD_SIGNS for sign in statement.chain.relations
        )
        is_unsettled = is_unread or any(
            verdict_on(statement, link) == "open" for link in range(len(statement.chain.relations))
        )
        doubtful = names - counters if is_unsettled else loose if statement not in attempt.excluded else set()
        if letters & set(map(letter_of, doubtful)) and not any(
            move.fact and move.fact.statement is statement for move in world.moves
        ):
            return False
    return not any(_is_left_aside(attempt, world, fact, names, verdict_on) for fact in context.facts)


def _others(context: Context) -> Iterator[Statement]:
    here = context.statement
    for statement in context.reading.note.statements:
        if (
            statement.scope == here.scope
            and statement.sentence.start <= here.number
            and statement.chain.relations
            and statement is not here
        ):
            yield statement


def _is_opaque(context: Context, part: Expr) -> bool:
    if part.op == "event":
        return part.data in ("<", "<=", "=", "!=", "value") or part.args[0].op != "sym"
    if part.op == "over":
        return part.data[0] not in ("sum", "integral") or part.data[1] != letter_of(part.args[0].data).lower()
    if part.op != "call":
        return False
    found = context.local_declarations.get(part.data)
    is_generic = (
        found is not None and bool(found.words & {"function", "distribution"}) and not found.words & _TIES
    )
    return part.data.startswith(UNREAD) or not is_generic


def _has_plain_probabilities(context: Context, parts: list[Expr]) -> bool:
    """Independence is often stated in words or pictures that we cannot read."""
    variables = frozenset().union(*(part.free for part in parts if part.op == "event"))
    if not variables and not any(part.op == "expect" for part in parts):
        return True
    section = context.statement.sentence.section
    text = " ".join(
        sentence.text for sentence in context.reading.note.sentences if sentence.section == section
    )
    is_read = context.independences or any(
        "independent" in found.words for found in context.local_declarations.values()
    )
    return variables <= context.local_declarations.keys() | context.reading.lexicon.indices and (
        bool(is_read) or not re.search(words.DEPENDENCE, text)
    )


def _mixes_notations(parts: list[Expr]) -> bool:
    """A mean, a density and an integral of one variable are related in ways that we may have missed."""
    ops, measures = {part.op for part in parts}, {part.data for part in parts if part.op == "expect"}
    return (
        len(measures) > 1
        or (bool(measures) and bool(ops & {"prob", "over", "integral"}))
        or {"over", "integral"} <= ops
    )


def _is_left_aside(
    attempt: Attempt, world: World, fact: Fact, names: frozenset[str], verdict_on: VerdictOn
) -> bool:
    source, here = fact.statement, attempt.question.context.statement
    if source is here or source in attempt.excluded or any(move.fact is fact for move in world.moves):
        return False
    if source is not None and all(
        verdict_on(source, link) in ("proved", "tested") for link in range(fact.link + 1)
    ):
        return False
    if is_head(fact.left) and fact.left.op != "prob":
        subject = next(part.data for part in fact.left.walk() if part.op in ("sym", "call"))
        return subject in names and "stack" not in fact.right.ops
    is_law = (
        fact.left.op in ("expect", "cov") and fact.left.args[0].op == "sym" and "expect" not in fact.right.ops
    )
    return not is_law and bool(
        (fact.left.free | fact.right.free) & names - attempt.question.context.reading.lexicon.indices
    )
