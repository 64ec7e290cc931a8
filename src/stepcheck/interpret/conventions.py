"""What probability's notation takes for granted, as moves that a step may use."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from stepcheck.expr import build
from stepcheck.expr.build import INFINITY, neg
from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.expr.rewrite import Rule, substitute, transform, with_args
from stepcheck.expr.tree import Expr, ShapeError
from stepcheck.interpret import chance
from stepcheck.interpret.declarations import Declaration, Independence
from stepcheck.interpret.facts import Move
from stepcheck.interpret.names import letter_of, without_bold
from stepcheck.interpret.raw import is_plain, raw, symbols_in
from stepcheck.interpret.shapes import Shapes

_ENTROPIES = {"H": "sum", "h": "integral"}


def _everywhere(op: str, change: Callable[[Expr], Expr]) -> Callable[[Claim], Claim]:
    return lambda claim: claim.map(
        lambda side: transform(side, lambda part: change(part) if part.op == op else part, op)
    )


def _parts(claim: Claim) -> Iterator[Expr]:
    return (part for side in claim.parts for part in side.walk())


def general_moves(assumptions: Assumptions, topics: set[str]) -> Iterator[Move]:
    yield from _RANGE_MOVES
    if "probability" in topics:
        means = partial(_means_as_sums, assumptions)
        yield Move("the definition of the expectation", change=means, acts_on="expect")
        label = "the observations are independent given the parameters"
        yield Move(label, change=_independent_sample, guess=True, acts_on="prob")
        yield Move(
            "a sum over a variable's values covers them all",
            change=_over_all_values,
            guess=True,
            acts_on="sum",
        )
    if "entropy" in topics:
        yield Move("the definitions of entropy and mutual information", change=_entropies, acts_on="call")


def _domain(variable: Expr) -> str:
    return letter_of(without_bold(variable.data)).lower()


def _is_whole(expr: Expr) -> bool:
    return expr.op == "over" and expr.data[0] in ("sum", "integral") and expr.data[1] == _domain(expr.args[0])


def _formal(integral: Expr) -> Expr:
    variable, body, lower, upper = integral.args
    if (lower, upper) == (neg(INFINITY), INFINITY):
        return build.over("integral", variable, body, _domain(variable))
    finite = [limit for limit in (lower, upper) if INFINITY not in limit.walk()]
    return build.over("integral", variable, body, f"range {lower in finite} {upper in finite}", finite)


def _whole_line(expr: Expr) -> Expr:
    is_integral = _is_whole(expr) and expr.data[0] == "integral"
    return build.integral(expr.args[0], expr.args[1], neg(INFINITY), INFINITY) if is_integral else expr


def _with_limits(claim: Claim) -> Claim:
    if not any("over" in side.ops for side in claim.parts):
        return claim
    explicit = {(part.op, part.args[0]): part for part in _parts(claim) if part.op in ("sum", "integral")}

    def limited(expr: Expr) -> Expr:
        model = explicit.get((expr.data[0], expr.args[0])) if _is_whole(expr) else None
        maker = build.total if expr.data[0] == "sum" else build.integral
        return maker(*expr.args, *model.args[2:]) if model else expr

    return _everywhere("over", limited)(claim)


def _kind_used(claim: Claim) -> str:
    return next((part.data[0] for part in _parts(claim) if _is_whole(part)), "")


def _averaged(kind: str, symbols: Sequence[Expr], body: Callable[[list[Expr]], Expr]) -> Expr:
    """The mean of `body` over the joint distribution of random symbols. `body` gets their events."""
    events = [
        build.event(chance.label(symbol), build.sym(chance.label(symbol), symbol.shape)) for symbol in symbols
    ]
    total = build.mul(build.prob(chance.JOINT, events), body(events))
    for event in events:
        total = build.over(kind, event.args[0], total, _domain(event.args[0]))
    return total


def _means_as_sums(assumptions: Assumptions, claim: Claim) -> Claim:
    if not any("expect" in side.ops for side in claim.parts) or not (kind := _kind_used(claim)):
        return claim

    def as_sum(mean: Expr) -> Expr:
        body = mean.args[0]
        symbols = [symbol for symbol in symbols_in(body) if symbol.data in assumptions.laws]
        if (
            len(mean.args) > 1
            or any(mark in mean.data for mark in ("|", ",", r"\math"))
            or not symbols
            or not all(map(is_plain, symbols))
        ):
            return mean
        return _averaged(
            kind,
            symbols,
            lambda events: substitute(
                body, {s.data: e.args[0] for s, e in zip(symbols, events, strict=True)}
            ),
        )

    return _everywhere("expect", as_sum)(claim)


def _over_all_values(claim: Claim) -> Claim:
    """The sum over k of p(z = k, ...) or p(z_k, ...) is a sum over z."""
    families: set[str] = set()

    def summed(total: Expr) -> Expr:
        index, body = total.args[:2]
        events = [
            e
            for e in body.walk()
            if e.op == "event" and index in (e.args[0], *e.args[0].args[:1]) and e.args[0].op == "sym"
        ]
        if len({event.data for event in events}) != 1:
            return total
        value, is_member = events[0].args[0], events[0].args[0] is not index
        variable = build.sym(letter_of(events[0].data) + "'", value.shape)
        named = (
            build.event(letter_of(events[0].data), variable)
            if is_member
            else with_args(events[0], (variable, *events[0].args[1:]))
        )
        body = transform(body, lambda part: named if part is events[0] else part, "event")
        if index.data in body.free:
            return total
        families.update([events[0].data] * is_member)
        return build.over("sum", variable, body, _domain(variable))

    def relabelled(event: Expr) -> Expr:
        return build.event(letter_of(event.data), event.args[0]) if event.data in families else event

    if not any("prob" in side.ops for side in claim.parts):
        return claim
    return _everywhere("event", relabelled)(_everywhere("sum", summed)(claim))


def _entropies(claim: Claim) -> Claim:
    def entropy(symbols: Sequence[Expr], kind: str) -> Expr:
        return (
            neg(_averaged(kind, symbols, lambda events: build.fn("log", build.prob(chance.JOINT, events))))
            if symbols
            else build.ZERO
        )

    def expanded(call: Expr) -> Expr:
        name, _, marks = call.data.partition("(")
        symbols = call.args
        if not all(is_plain(s) and s.data[0].isupper() for s in symbols) or len(set(symbols)) < len(symbols):
            return call
        kind = _kind_used(claim) or (
            "integral" if any(p.op == "call" and p.data[0] == "h" for p in _parts(claim)) else "sum"
        )
        given = (
            symbols[marks.split().index(next(m for m in marks.split() if "|" in m)) + 1 :]
            if "|" in marks
            else ()
        )
        ours = symbols[: len(symbols) - len(given)]
        if name in _ENTROPIES:
            return build.sub(entropy(symbols, kind), entropy(given, kind))
        if name == "I" and len(ours) == 2:
            apart = build.add(*(entropy((symbol, *given), kind) for symbol in ours))
            return build.sub(apart, build.add(entropy(symbols, kind), entropy(given, kind)))
        return call

    return _everywhere("call", expanded)(claim)


def _independent_sample(claim: Claim) -> Claim:
    """p(Y | w) is the product of the p(y_i | w) that the other side shows."""
    products = [part for part in _parts(claim) if part.op in ("prod", "sum") and "prob" in part.ops]
    for product in products:
        index, body, first, last = product.args
        for factor in (
            part
            for part in body.walk()
            if part.op == "prob" and part.data[1] == 1 and index.data in part.args[0].free
        ):
            return _everywhere(
                "prob", partial(_factorised, factor, build.product(index, factor, first, last))
            )(claim)
    return claim


def _factorised(factor: Expr, likelihood: Expr, prob: Expr) -> Expr:
    index, (name, count) = likelihood.args[0].data, prob.data
    letters = {letter_of(e.data).lower() for e in factor.args if index in e.free} | {"d", r"\mathcal{d}"}
    data = [
        e for e in prob.args if len(e.args) == 1 and letter_of(e.data.removeprefix("all ")).lower() in letters
    ]
    parameters = [event for event in prob.args if event not in data]
    if (
        not data
        or set(parameters) != {event for event in factor.args if index not in event.free}
        or name != factor.data[0]
    ):
        return prob
    if data[0] in prob.args[:count]:
        unknown = [event for event in parameters if event in prob.args[:count]]
        return build.mul(
            likelihood,
            *([build.prob(name, unknown, [e for e in parameters if e not in unknown])] if unknown else []),
        )
    prior = build.prob(name, prob.args[:count], [event for event in prob.args[count:] if event not in data])
    return build.div(build.mul(likelihood, prior), build.prob(name, data))


def independence_move(stated: Independence) -> Move:
    """Each probability is a quotient of joint ones, and those factorise."""
    groups = [{chance.label(symbol) for symbol in group if symbol.op == "sym"} for group in stated.groups]
    given = {chance.label(symbol) for symbol in stated.given if symbol.op == "sym"}
    groups = [group - given.union(*groups[:at]) for at, group in enumerate(groups)]

    def joint(name: str, events: Sequence[Expr]) -> Expr:
        labels = [chance.label(event) for event in events]
        common = [event for event, label in zip(events, labels, strict=True) if label in given]
        parts = [
            found
            for group in groups
            if (found := [e for e, label in zip(events, labels, strict=True) if label in group])
        ]
        if len(common) < len(given) or len(parts) < 2 or len(common) + sum(map(len, parts)) < len(events):
            return build.prob(name, events) if events else build.num(1)
        return build.mul(joint(name, common), *(build.prob(name, part, common) for part in parts))

    def factorised(prob: Expr) -> Expr:
        name, count = prob.data
        top, bottom = joint(name, prob.args), joint(name, prob.args[count:])
        return prob if "mul" not in (top.op, bottom.op) else build.div(top, bottom)

    return Move("the stated independence", change=_everywhere("prob", factorised), settles=True)


def distribution_moves(shapes: Shapes, found: Declaration, laws: Sequence[str]) -> Iterator[Move]:
    """The density of a symbol whose distribution is named, and means as integrals against it."""
    if found.distribution is None or not is_plain(found.symbol):
        return
    (row, parameters), name = found.distribution, chance.label(found.symbol)
    try:
        (symbol,) = shapes.typed(found.symbol)
        (density,) = shapes.typed(chance.density(row, found.symbol, list(parameters)))
        limits = [shapes.typed(chance.formula(end, list(parameters)))[0] for end in row.support]
    except ShapeError:
        return
    label = f"the distribution of ${found.name}$"
    pattern = raw("prob", build.event(name, symbol), data=(chance.JOINT, 1))
    yield Move(label, Rule(pattern, density, frozenset({found.name})))

    def as_integral(mean: Expr) -> Expr:
        if mean.data or len(mean.args) > 1 or mean.free & set(laws) != {found.name} or not symbol.is_scalar:
            return mean
        return (build.total if row.discrete else build.integral)(
            symbol, build.mul(mean.args[0], density), *limits
        )

    yield Move(label, change=_everywhere("expect", as_integral))


_RANGE_MOVES = (
    Move("the laws of integrals over any range", change=_everywhere("integral", _formal), acts_on="integral"),
    Move(
        "a sum or integral without limits has those of the other side",
        change=_with_limits,
        guess=True,
        acts_on="over",
    ),
    Move(
        "an integral without limits is over the whole line",
        change=_everywhere("over", _whole_line),
        guess=True,
        acts_on="over",
    ),
)
