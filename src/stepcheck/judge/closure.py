"""Whether a step is closed: each of its symbols is accounted for, and nothing that we left aside mentions them."""

from __future__ import annotations

from collections.abc import Mapping

from stepcheck.interpret import vocabulary as words
from stepcheck.interpret.context import Context
from stepcheck.interpret.facts import Fact, is_head
from stepcheck.interpret.names import head_name, is_symbol, letter_of
from stepcheck.interpret.note import Statement
from stepcheck.interpret.raw import UNREAD
from stepcheck.interpret.sizes import UNNAMED
from stepcheck.judge.attempt import Attempt
from stepcheck.judge.search import World

_MARKS = (r"\hat", r"\bar", r"\tilde", r"\dot", "*", r"\mathrm")  # they tie a symbol to another without a word
_TIES = frozenset(("tied", "unknown law"))


def _undeclared(context: Context, names: frozenset[str]) -> set[str]:
    declared, shapes = context.local_declarations, context.scope.shapes
    sizes = {name for found in declared.values() for size in found.size or () for name in size.free}
    limits = {head_name(node) for node in context.reading.lexicon.upper_limits.values() if is_symbol(node)}
    defined = {fact.left.data for fact in context.facts if fact.left.op == "sym"}
    known = sizes | limits | defined | context.reading.lexicon.indices | {"I", r"\mathbf{I}", "I_{#}"}
    return {name for name in names - known if not name.startswith(UNNAMED) and name not in declared and shapes.parent(name) not in declared}


def is_declared(context: Context, names: frozenset[str]) -> bool:
    return not _undeclared(context, names)


def is_closed(attempt: Attempt, world: World, held: Mapping[tuple[Statement, int], bool]) -> bool:
    """`world` has every definition substituted and every constraint assumed."""
    context = attempt.question.context
    declared = context.local_declarations
    parts = [part for side in world.claim.parts for part in side.walk()]
    names = frozenset().union(*(side.free for side in world.claim.parts))
    counters = {name for part in parts if part.op == "sym" for index in part.args for name in index.free}
    sides = [attempt.bench.depends_on(world, *group) for group in ((world.claim.left,), (world.claim.right,)) if world.claim.premise is None]
    if context.says(words.OUTSIDE) or _undeclared(context, names) - counters - (sides[0] & sides[1] if sides else set()):
        return False
    if any(part.op == "event" and part.data in ("<", "<=", "=", "!=", "value") for part in parts):
        return False
    if any(declared[name].words & _TIES for name in names if name in declared) or any(mark in name for name in names for mark in _MARKS):
        return False
    if any(part.op == "call" and (part.data.startswith(UNREAD) or not _is_generic(context, part.data)) for part in parts):
        return False
    return not _is_mentioned_in_unread(context, names) and not any(_is_left_aside(attempt, world, fact, names, held) for fact in context.facts)


def _is_generic(context: Context, function: str) -> bool:
    found = context.local_declarations.get(function)
    return found is not None and bool(found.words & {"function", "distribution"}) and not found.words & _TIES


def _is_mentioned_in_unread(context: Context, names: frozenset[str]) -> bool:
    letters, here = {letter_of(name) for name in names}, context.statement
    for statement in context.reading.note.statements:
        if statement.scope == here.scope and statement.sentence.start <= here.number and statement.chain.relations:
            signs = {sign.text for sign in statement.chain.relations}
            is_unread = any(term.error for term in statement.chain.terms) or signs & {"approx", "subset", "to", "gets", "prec"}
            if is_unread and letters & {token.text for token in statement.chain.formula.tokens}:
                return True
    return False


def _is_left_aside(attempt: Attempt, world: World, fact: Fact, names: frozenset[str], held: Mapping[tuple[Statement, int], bool]) -> bool:
    source, here = fact.statement, attempt.question.context.statement
    if source is here or source in attempt.excluded or any(move.fact is fact for move in world.moves):
        return False
    if source is not None and all(held.get((source, link)) for link in range(fact.link + 1)):
        return False
    if is_head(fact.left) and fact.left.op != "prob":
        subject = next(part.data for part in fact.left.walk() if part.op in ("sym", "call"))
        return subject in names and "stack" not in fact.right.ops
    is_law = fact.left.op in ("expect", "cov") and fact.left.args[0].op == "sym" and "expect" not in fact.right.ops
    return not is_law and bool((fact.left.free | fact.right.free) & names - attempt.question.context.reading.lexicon.indices)
