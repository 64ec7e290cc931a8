"""Whether a relation claims anything, or only defines, assumes or poses a problem; and why one stays open."""

from __future__ import annotations

from collections.abc import Sequence

from stepcheck.expr.build import UNREAD, ZERO
from stepcheck.expr.settle import HIDDEN_DERIVATIVE
from stepcheck.expr.tree import Expr
from stepcheck.interpret import vocabulary as words
from stepcheck.interpret.context import Context
from stepcheck.interpret.facts import is_head, is_name, is_quantity
from stepcheck.interpret.question import Question, is_set_to_zero
from stepcheck.interpret.raw import CONSTANT
from stepcheck.judge import verdict
from stepcheck.judge.attempt import Attempt
from stepcheck.judge.search import World
from stepcheck.results import Finding

_INTRICATE = 12  # nodes in both sides, from which an equation is unlikely to be near an identity by chance
_DEFINITION = "a definition or a stated value"


def without_checking(context: Context, closed: bool) -> Finding | None:
    statement, link = context.statement, context.link
    relation, terms = statement.chain.relations[link].text, statement.chain.terms[link : link + 2]
    if statement.role == "denied":
        return verdict.given("the text does not assert it")
    if relation in (":=", "=:") and not closed:
        return verdict.given(_DEFINITION)
    if relation == "approx":
        return verdict.undecided("an approximation is not checked")
    for side, term in zip(("left", "right"), terms, strict=True):
        if context.reading.side(term) is None:
            return verdict.undecided(
                f"the {side} side could not be read: {term.error or 'it is not an expression'}"
            )
    left = context.reading.side(terms[0])
    is_aside = (
        not statement.display
        and statement.role != "derived"
        or statement.explains
        or statement.chain.link == "if"
    )
    if not closed and link == 0 and is_aside and left is not None and (is_head(left) or relation != "="):
        return verdict.given(_DEFINITION if relation == "=" else "an assumption")
    return None


def as_definition(context: Context) -> Finding | None:
    """What the relation is, if it turns out not to follow from anything."""
    statement, link = context.statement, context.link
    left, right = context.reading.sides(statement)[link : link + 2]
    assert left is not None and right is not None
    is_equation = statement.chain.relations[link].text in ("=", "propto")
    opens = opens_chain(context)
    if opens and is_equation and is_quantity(left) and statement.role != "goal":
        return verdict.given(_DEFINITION)
    if opens and (statement.role == "premise" or not statement.display):
        return verdict.given("an assumption, or an equation to be solved")
    if is_equation and (right is ZERO and sets_to_zero(context) or opens and ZERO in (left, right)):
        return verdict.given("an equation to be solved")
    if (
        is_equation
        and is_head(right)
        and not any(fact.left is right for fact in context.facts)
        and not right.free <= left.free
    ):
        return verdict.given(_DEFINITION)
    return None


def is_claim(question: Question) -> bool:
    """Whether the author can be held to it."""
    context = question.context
    statement, (left, right) = context.statement, question.raw_sides()
    has_decimals = any(
        "." in part.text for node in question.nodes for part in node.walk() if part.kind == "num"
    )
    if has_decimals or statement.chain.link == "if":
        return False
    is_loose = question.relation == "propto" or CONSTANT.data in left.free | right.free
    if is_loose and not question.named_variables():
        return False
    if question.relation in ("<", "<=", ">", ">=") and (is_name(left) or is_name(right)):
        return False
    if not opens_chain(context):
        is_value = not right.free and (is_name(left) or (right is ZERO and sets_to_zero(context)))
        return (
            not is_value
            and not (is_name(left) and is_name(right))
            and (statement.display or statement.role != "premise")
        )
    if (premise := question.premise) is not None:
        if is_set_to_zero(context, premise):
            formula = premise.chain.formula
            rows = [
                s
                for s in context.reading.note.statements
                if s.chain.formula is formula and s.chain.relations and is_set_to_zero(context, s)
            ]
            return context.says(words.SET_TO_ZERO) and len(rows) == 1
        is_listed = premise.chain.formula is statement.chain.formula and statement.chain.link == "row"
        is_parallel = is_name(left) and is_name(context.reading.sides(premise)[0] or left) and not right.free
        return not is_parallel and (statement.role == "derived" or is_listed)
    is_shown = statement.display or len(statement.chain.relations) > 1
    is_intricate = left.size + right.size >= _INTRICATE
    return (
        is_shown
        and ZERO not in (left, right)
        and (statement.role != "premise" or is_computed(left) or is_intricate)
    )


def may_redefine(context: Context) -> bool:
    """Whether a name on its left may be getting a new meaning, whatever was said of it before."""
    statement, left = context.statement, context.sides[0]
    is_derived = statement.role in ("derived", "goal") or (
        statement.role == "" and len(statement.chain.relations) > 1
    )
    return opens_chain(context) and (
        is_name(left) and not is_derived or statement.role == "premise" and not is_computed(left)
    )


def is_for_all_values(attempt: Attempt, complete: World) -> bool:
    """Whether, with no edit to speak for it, it can only be meant as an identity."""
    context, unmatched = attempt.question.context, attempt.bench.mismatch(complete)[0]
    statement, (left, right) = context.statement, attempt.question.raw_sides()
    if not statement.display or statement.chain.link in ("and", "where") or unmatched:
        return False
    if attempt.question.premise is not None:
        before = context.reading.sides(attempt.question.premise)
        is_system = (
            right is ZERO
            and before[-1] is ZERO
            and statement.chain.link == "row"
            and len(attempt.excluded) == 1
        )
        is_derived = (
            statement.role == "derived"
            or len(attempt.excluded) > 1
            or (statement.role != "premise" and is_name(left))
        )
        return is_derived and not is_system
    if not opens_chain(context):
        return bool(right.free) or not complete.claim.left.free  # else it may end in an equation to solve
    if leads_list(context) or (statement.role == "premise" and not is_computed(left)):
        return False
    if is_name(left):
        return left.op == "prob" and "prob" in right.ops and context.says(words.PROBABILITY_RULES)
    is_arithmetic = (
        left.ops | right.ops <= {"sym", "num", "add", "mul", "pow"} and complete.claim.left.is_scalar
    )
    is_stated_for_all = statement.role == "derived" or context.says(words.FOR_ALL)
    has_laws = not (left.ops | right.ops).isdisjoint(("det", "trace", "sum", "prod", "expect", "cov"))
    is_intricate = has_laws or (not is_arithmetic and left.size + right.size >= _INTRICATE)
    return is_computed(left) or complete.claim.kind != "equal" or is_stated_for_all or is_intricate


def opens_chain(context: Context) -> bool:
    return context.link == 0 and context.statement.head is context.statement.chain.terms[0]


def leads_list(context: Context) -> bool:
    """Whether it is one equation with another below it, which may be what it is rearranged into."""
    here = context.statement
    following = context.reading.note.statements[here.number + 1 : here.number + 2]
    return len(here.chain.relations) == 1 and any(
        s.chain.formula is here.chain.formula and s.chain.link in ("row", "arrow") for s in following
    )


def is_computed(expr: Expr) -> bool:
    """Nobody sets a derivative, integral or series equal to a formula in order to solve for a symbol."""
    is_series = "sum" in expr.ops and not any(
        part.op in ("sym", "call", "prob") and part.args for part in expr.walk()
    )
    return is_series or not expr.ops.isdisjoint(("partial", "deriv", "integral", "limit", "argopt"))


def sets_to_zero(context: Context) -> bool:
    return context.says(words.SET_TO_ZERO) or not context.sides[0].ops.isdisjoint(("partial", "deriv"))


def why_open(context: Context, attempts: Sequence[Attempt]) -> Finding:
    """Says what would settle it."""
    first = attempts[0]
    if first.start is None:
        return verdict.undecided(
            f"the shapes do not seem to fit ({first.clash}); state the size of each symbol"
        )
    unread = [
        part.data
        for side in first.start.claim.parts
        for part in side.walk()
        if part.op == "call" and part.data.startswith(UNREAD)
    ]
    if HIDDEN_DERIVATIVE in unread:
        return verdict.undecided("a derivative is taken of something whose formula is not given; define it")
    if unread:
        return verdict.undecided(f"the notation ${unread[0].removeprefix(UNREAD)}$ is not understood")
    if not first.failures:
        return verdict.undecided(
            "no data was found on which both sides are defined; state the range of each symbol"
        )
    claim = min(first.failures + first.skipped, key=first.bench.mismatch).claim
    left, right = first.bench.atoms(claim.left), first.bench.atoms(claim.right)
    calls = {part.data for side in claim.parts for part in side.walk() if part.op == "call"}
    loose = sorted(
        (left ^ right) & (claim.left.free | claim.right.free | calls), key=lambda name: (name in left, name)
    )
    names = ", ".join(f"${name.replace('#', 'i')}$" for name in loose[:3] if not name.startswith(UNREAD))
    if names:
        return verdict.undecided(
            f"it does not follow from what the note says; state what ties {names} to the other symbols"
        )
    return verdict.undecided(
        "it does not hold in general; state the assumption that it needs, or look for a slip"
    )
