"""Equations used from left to right, by finding their left side among the factors of a sum."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from stepcheck.prove.form import binding, inverses, labels, powers, signs, sums, symbols
from stepcheck.prove.form.poly import Atom, Mono, Number, Poly, Ring, Undefined, is_natural

Values = dict[Atom, Poly]


class Rule(NamedTuple):
    """The sum of `factors` over `inner` is the sum of `result` over the first `kept` of them.

    That holds for each value of the `outer` variables within their ranges.
    """

    factors: Mono
    result: Poly
    technique: str
    inner: tuple[Atom, ...] = ()
    outer: tuple[Atom, ...] = ()
    kept: int = 0


def rule_for(term: Poly, result: Poly, technique: str, outer: Sequence[Atom] = ()) -> Rule | None:
    """The rule that replaces a monomial, unless it does not determine all that the result depends on."""
    inner, body = binding.flattened(term, lambda _: True)
    if (
        list(body.terms.values()) != [1]
        or body.number is not None
        or not all(_is_separate(v, inner) for v in inner)
    ):
        return None
    if not result.free.intersection(outer) <= body.free or not body.free.issuperset(inner):
        return None
    return Rule(
        next(iter(body.terms)), result, technique, tuple(inner), tuple(v for v in outer if v in body.free)
    )


def _is_separate(variable: Atom, variables: Sequence[Atom]) -> bool:
    return all(arg.free.isdisjoint(variables) for arg in variable.args)


def _in_range(value: Poly, variable: Atom) -> bool:
    twin = value.atom
    if (
        twin is not None
        and twin.kind == "var"
        and (twin.domain, twin.args) == (variable.domain, variable.args)
    ):
        return True
    if variable.domain == "any":
        return symbols.is_integer(value)
    if variable.domain != "index" or not symbols.is_integer(value):
        return False
    first, last = variable.args
    return signs.is_nonnegative(value - first) and (
        last == last.ring.infinity or signs.is_nonnegative(last - value)
    )


def unify(pattern: Atom, target: Atom, variables: frozenset[Atom], values: Values) -> Iterator[Values]:
    """The ways to extend `values` so that the pattern becomes the target."""
    if pattern.free.isdisjoint(variables):
        if pattern is target:
            yield values
    elif pattern.kind == "var":
        yield from _unify_polys(pattern.poly, target.poly, variables, values)
    elif (
        pattern.kind == target.kind and pattern.data == target.data and len(pattern.args) == len(target.args)
    ):
        pattern.ring.spend(1)
        if pattern.kind not in ("entry", "power", "iterate"):
            yield from _unify_polys(pattern.poly, target.poly, variables, values)
            return
        *front, i, j = target.args
        for args in [target.args, (*front, j, i)][: 2 if symbols.is_symmetric(target) and i != j else 1]:
            found = [values]
            for ours, theirs in zip(pattern.args, args, strict=True):
                found = [new for old in found for new in _unify_polys(ours, theirs, variables, old)]
            yield from found


def _unify_polys(pattern: Poly, target: Poly, variables: frozenset[Atom], values: Values) -> Iterator[Values]:
    if (
        pattern.atom
        and pattern.atom.kind == "var"
        and (pattern.atom in values or pattern.atom not in variables)
    ):
        yield from [values] if values.get(pattern.atom, pattern) == target else ()
        return
    unknown = sorted(pattern.free.intersection(variables).difference(values))
    if len(unknown) == 1 and (line := pattern.linear(unknown[0])) and line[0].number == 1:
        value = target - binding.substitute(line[1], values) if line[1] else target
        if _in_range(value, unknown[0]):
            yield {**values, unknown[0]: value}
        return
    offered = [v.poly for v in sorted(target.free)] if unknown else []
    for choice in product(*[[value for value in offered if _in_range(value, v)] for v in unknown]):
        pattern.ring.spend(2)
        trial = {**values, **dict(zip(unknown, choice, strict=True))}
        try:
            if binding.substitute(pattern, trial) == target:
                yield trial
        except Undefined:
            continue


def _matches(
    factors: Mono, left: dict[Atom, Number], variables: frozenset[Atom], values: Values
) -> Iterator[tuple[Values, dict[Atom, Number]]]:
    if not factors:
        yield values, left
        return
    pattern, needed = factors[0]
    for target, available in left.items():
        if target.kind == pattern.kind and (available >= needed > 0 or available <= needed < 0):
            for found in unify(pattern, target, variables, values):
                yield from _matches(factors[1:], {**left, target: available - needed}, variables, found)


def applied(rule: Rule, bound: Sequence[Atom], mono: Mono) -> Poly | None:
    """The sum of the monomial over the bound variables, with one use of the rule."""
    ring = rule.result.ring
    for values, left in _matches(rule.factors, dict(mono), frozenset(rule.inner + rule.outer), {}):
        used = [atom for v in rule.inner if (atom := values[v].atom) is not None and atom in bound]
        elsewhere = [atom.poly for atom, exponent in left.items() if exponent]
        elsewhere += [values[v] for v in rule.outer]
        if (
            len(set(used)) == len(rule.inner)
            and all((a.domain, a.args) == (v.domain, v.args) for a, v in zip(used, rule.inner, strict=True))
            and all(part.free.isdisjoint(used) for part in elsewhere)
            and all(atom.free.isdisjoint(used) for atom, _ in rule.factors)
        ):
            ring.use(rule.technique)
            body = ring.monomial(left) * binding.substitute(rule.result, values)
            return sums.total([v for v in bound if v not in used[rule.kept :]], body)
    return None


def reduce(ring: Ring, bound: tuple[Atom, ...], mono: Mono) -> Poly | None:
    """Use a stated equation, or one that cancels an inverse or a denominator among the factors."""
    for rule in _candidates(ring, bound, mono):
        if rule is not None and (result := applied(rule, bound, mono)) is not None:
            return result
    return None


def _candidates(ring: Ring, bound: tuple[Atom, ...], mono: Mono) -> Iterator[Rule | None]:
    yield from ring.rules
    for atom, exponent in mono if len(mono) > 1 else ():
        if atom.kind in ("power", "iterate"):
            yield from inverses.cancellations(atom, mono)
        elif atom.kind == "sum" and not is_natural(exponent):
            yield rule_for(atom.poly, atom.poly, "cancelling a common factor")
        elif atom.kind == "base":
            key = ("division", atom, atom.free.intersection(bound))
            if key not in ring.memo:
                ring.memo[key] = []
                ring.memo[key] = list(_divisions(atom, bound))
            yield from ring.memo[key]


def _divisions(denominator: Atom, bound: Sequence[Atom]) -> Iterator[Rule | None]:
    """Long division by a polynomial. Its atom, to the power 1, merges with the one that is there."""
    ring, poly = denominator.ring, denominator.args[0]
    groups = poly.split(bound)
    atoms = sorted({atom for mono in groups for atom, _ in mono}, key=lambda a: (labels.colour(a, {}), a))
    lead = max(groups, key=lambda mono: (sum(e for _, e in mono), [dict(mono).get(a, 0) for a in atoms]))
    if not lead or not signs.is_nonzero(groups[lead]):
        return
    head = ring.term(lead) * groups[lead]
    tail = poly - head
    if len(groups) == 2 and all(atom.kind == "exp" for atom, _ in lead):
        lead = (min(lead, key=lambda factor: atoms.index(factor[0])),)
    term, technique = ring.term(lead), "partial fractions"
    yield rule_for(term, powers.divide(term, head) * (denominator.poly - tail), technique)
    if len(groups) == 2 and len(lead) == 1 and len(tail.terms) == 1 and signs.is_nonzero(tail):
        under = ring.term(((lead[0][0], -lead[0][1]),))
        yield rule_for(under, powers.divide(under, tail) * (denominator.poly - head), technique)


def rewritten(poly: Poly, rule: Rule) -> Poly:
    """Use the rule once in each term, at every depth. Between random values an equation holds surely."""
    ring = poly.ring
    needed = ring.term(rule.factors).free.difference(rule.inner, rule.outer)
    done: dict[Atom, Poly | None] = {}

    def inside(atom: Atom) -> Poly | None:
        if atom not in done:
            done[atom] = None
            if needed <= atom.free and atom.kind not in ("var", "opaque", "sum", "slope"):
                if atom.bound:
                    variables, body = binding.opened(atom)
                    new = binding.closed(atom, variables, visit(body))
                elif atom.kind == "expect":
                    new = binding.rebuilt(atom, [visit(atom.args[0]), *atom.args[1:]])
                else:
                    new = binding.rebuilt(atom, [visit(arg) for arg in atom.args])
                done[atom] = None if new == powers.value_of(atom) else new
        return done[atom]

    def one_term(term: Poly) -> Poly:
        bound, body = binding.flattened(term, lambda atom: True)
        parts = []
        for mono, coefficient in body.terms.items():
            found = applied(rule, bound, mono)
            if found is None:
                found = sums.total(bound, ring.product(factor(atom, e) for atom, e in mono))
            parts.append(found * coefficient)
        return ring.sum(parts)

    def factor(atom: Atom, exponent: Number) -> Poly:
        new = inside(atom)
        if new is None and needed <= atom.free and (exponent != 1 or atom.kind == "sum"):
            new = visit(atom.poly) if atom.kind != "base" else None
        return (
            ring.term(((atom, exponent),)) if new is None or new == atom.poly else powers.power(new, exponent)
        )

    def visit(part: Poly) -> Poly:
        if not needed <= part.free:
            return part
        return ring.sum(one_term(term) if needed <= term.free else term for term in part.summands())

    return visit(poly)
