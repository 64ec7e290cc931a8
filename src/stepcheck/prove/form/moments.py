"""Probability: joint distributions with their marginals, and the mean as a linear operator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from stepcheck.prove.form import (
    binding,
    calculus,
    gaussians,
    indicators,
    matrices,
    powers,
    ranges,
    sums,
    symbols,
)
from stepcheck.prove.form.poly import Atom, Mono, Poly, Ring, is_natural, without

if TYPE_CHECKING:
    from stepcheck.prove.form.matrices import Matrix


class Distribution(NamedTuple):
    """What is known of a random symbol. The mean and covariance take the indices of a family's member."""

    sizes: tuple[Poly, ...]
    mean: Callable[[Sequence[Poly]], Matrix | None]
    covariance: Callable[[Sequence[Poly]], Matrix | None]
    normal: bool
    independent_members: bool
    identical_members: bool


@dataclass(frozen=True)
class Randomness:
    distributions: dict[Atom, Distribution]
    independent: list[frozenset[Atom]]
    _found: dict[Atom, frozenset[Atom]] = field(default_factory=dict)

    def among(self, poly: Poly) -> frozenset[Atom]:
        """The random symbols that the value depends on."""
        return frozenset().union(*map(self.of_atom, poly.atoms()))

    def of_atom(self, atom: Atom) -> frozenset[Atom]:
        if atom.kind == "var" or atom.free.isdisjoint(self.distributions):
            return atom.free.intersection(self.distributions)
        if atom not in self._found:
            parts = [*atom.args[atom.kind == "expect" :], *(arg for v in atom.bound for arg in v.args)]
            self._found[atom] = frozenset().union(*map(self.among, parts))
        return self._found[atom]


def event(name: str, family: Sequence[Poly], value: Sequence[Poly], ring: Ring) -> Poly:
    return ring.atom("event", (name, len(family)), (*family, *value)).poly


def joint(name: str, events: Poly) -> Poly:
    """The events are the terms of a sum, which puts them in order; one named twice counts once."""
    ring = events.ring
    distinct = Poly(ring, dict.fromkeys(events.terms, 1))
    return ring.atom("joint", name, (distinct,)).poly if events else ring.one


def marginal(variable: Atom, mono: Mono) -> Poly | None:
    """The sum rule, for a variable that is the value of one event and stands nowhere else."""
    atom = variable.ring.term(mono).atom
    if atom is None or atom.kind not in ("joint", "slope") or not _is_whole_range(variable):
        return None
    if atom.kind == "slope":
        return _marginal_slope(variable, atom)
    (chosen, *more) = [e for e in atom.args[0].atoms() if variable in e.free]
    family, value = chosen.args[: chosen.data[1]], chosen.args[chosen.data[1] :]
    if more or len(value) != 1 or any(variable in index.free for index in family):
        return None
    indices, body = binding.unbind(value[0])
    if body != symbols.entry(variable.poly, (), [index.poly for index in indices]):
        return None
    variable.ring.use("the sum rule of probability")
    return joint(atom.data, atom.args[0] - chosen.poly)


def _marginal_slope(variable: Atom, slope: Atom) -> Poly | None:
    """The sum of the derivatives of a joint distribution is the derivative of its marginal."""
    function, point, *place = slope.args
    (parameter,), body = binding.unbind(function)
    indices = [index.atom for index in place if index.atom is not None and index.atom.kind == "var"]
    if len(indices) != len(place) or any(variable in arg.free for arg in slope.args[1:]) or body.atom is None:
        return None
    found = marginal(variable, ((body.atom, 1),))
    return found and binding.substitute(calculus.derivative(found, parameter, indices), {parameter: point})


def _is_whole_range(variable: Atom) -> bool:
    return variable.domain == "line" or (
        variable.domain.startswith(("sum", "integral")) and not variable.args
    )


def expect(body: Poly, measure: str, given: Sequence[Poly] = ()) -> Poly:
    ring, randomness = body.ring, body.ring.randomness
    if randomness is None:
        return body
    known = tuple(sorted({g for g in given if randomness.among(g)}, key=lambda g: sorted(g.terms.items())))
    parts = []

    def is_random(atom: Atom) -> bool:
        return not _is_known(atom, known, randomness)

    def can_open(atom: Atom) -> bool:
        return is_random(atom) and not any(randomness.among(arg) for v in atom.bound for arg in v.args)

    for term in body.summands():
        indices, flat = binding.flattened(term, can_open)
        if indices:
            parts.append(sums.total(indices, expect(flat, measure, known)))
            continue
        ((mono, coefficient),) = term.terms.items()
        random = tuple(factor for factor in mono if is_random(factor[0]))
        fixed = ring.term(tuple(factor for factor in mono if factor not in random)) * coefficient
        parts.append(fixed * _moment(ring, random, measure, known, randomness) if random else fixed)
    if len(parts) > 1 or (parts and parts[0].atom is None):
        ring.use("the linearity of expectation")
    return ring.sum(parts)


def _is_known(atom: Atom, given: Sequence[Poly], randomness: Randomness) -> bool:
    if atom.poly in given or all(head.poly in given for head in randomness.of_atom(atom)):
        return True
    return atom.kind == "expect" and set(atom.args[1:]) <= set(given)


def _moment(ring: Ring, mono: Mono, measure: str, given: tuple[Poly, ...], randomness: Randomness) -> Poly:
    ring.spend(len(mono))
    for atom, exponent in mono:
        if (
            atom.kind == "expect"
            and exponent == 1
            and atom.data == measure
            and set(given) <= set(atom.args[1:])
        ):
            rest = without(mono, atom)
            if all(_is_known(other, atom.args[1:], randomness) for other, _ in rest):
                ring.use("the tower rule")
                return expect(ring.term(rest) * atom.args[0], measure, given)
    found = None if measure else _by_independence(ring, mono, given, randomness)
    return ring.atom("expect", measure, (ring.term(mono), *given)).poly if found is None else found


def _by_independence(ring: Ring, mono: Mono, given: tuple[Poly, ...], randomness: Randomness) -> Poly | None:
    heads = randomness.among(ring.term(mono))
    conditions = frozenset().union(*map(randomness.among, given))
    if len(heads | conditions) == 1:
        return None if given else _of_one_symbol(ring, mono, min(heads), randomness.distributions[min(heads)])
    if not any(heads | conditions <= group for group in randomness.independent):
        return None
    if given:
        return None if heads & conditions else expect(ring.term(mono), "")
    groups = [frozenset((head,)) for head in sorted(heads)]
    for atom, _ in mono:
        linked = [group for group in groups if group & randomness.of_atom(atom)]
        groups = [group for group in groups if group not in linked] + [frozenset().union(*linked)]
    if len(groups) == 1:
        return None
    ring.use("independence")
    return ring.product(
        expect(ring.term(tuple(f for f in mono if group & randomness.of_atom(f[0]))), "") for group in groups
    )


def _member(atom: Atom, head: Atom) -> tuple[Poly, ...] | None:
    """The indices of the one member of a family that the atom depends on."""
    inside = list(atom.poly.walk())
    if any(a.kind in ("expect", "opaque") and head in a.free for a in inside):
        return None
    members = {a.args[1 : 1 + a.data] for a in inside if a.kind == "entry" and a.args[0] == head.poly}
    member = members.pop() if members else ()
    bound = {variable for a in inside for variable in a.bound}
    return None if members or any(head in i.free or not i.free.isdisjoint(bound) for i in member) else member


def _of_one_symbol(ring: Ring, mono: Mono, head: Atom, law: Distribution) -> Poly | None:
    groups: dict[tuple[Poly, ...], Poly] = {}
    for atom, exponent in mono:
        if (member := _member(atom, head)) is None:
            return _of_product(ring, mono, head) if law.independent_members else None
        groups[member] = groups.get(member, ring.one) * ring.term(((atom, exponent),))
    if len(groups) > 1:
        return _of_members(ring, groups) if law.independent_members else None
    (member,) = groups
    found = _by_law(ring, mono, head, member, law)
    first = tuple(ring.one for _ in member)
    if found is None and law.identical_members and member != first:
        ring.use("identical distributions")
        return expect(_with_member(ring.term(mono), head, member, law, head, first), "")
    return found


def _of_product(ring: Ring, mono: Mono, head: Atom) -> Poly | None:
    """The mean of a product with one factor for each member; the exponential of a sum is one too."""
    index, body = None, ring.one
    for atom, exponent in mono:
        totals = [a for a in atom.args[0].atoms() if head in a.free] if atom.kind == "exp" else []
        if atom.kind == "product":
            (own,), factor = binding.unbind(atom.args[0])
            factor = powers.power(factor, exponent)
        elif len(totals) == 1 and totals[0].kind == "sum" and len(totals[0].bound) == 1:
            (own,), term = binding.opened(totals[0])
            scale = powers.divide(atom.args[0], totals[0].poly)
            factor = powers.exp(scale * term * exponent)
        else:
            return None
        index = index or own
        if (own.domain, own.args) != ("index", index.args) or any(head in end.free for end in own.args):
            return None
        body *= binding.rename(factor, (own,), (index,))
    if index is None or any(_member(a, head) != (index.poly,) for a in body.atoms() if head in a.free):
        return None
    ring.use("independence")
    return ranges.product(index, expect(body, ""))


def _with_member(
    poly: Poly, head: Atom, member: Sequence[Poly], law: Distribution, new: Atom, family: Sequence[Poly]
) -> Poly:
    """Put a member of another family, or a plain variable, for the one member of a family that occurs."""
    ring = poly.ring
    ignored, place = [ring.variable("any") for _ in member], [ring.index(size) for size in law.sizes]
    value = symbols.entry(new.poly, family, [index.poly for index in place])
    return binding.substitute(poly, {head: binding.bind((*ignored, *place), value)})


def _of_members(ring: Ring, groups: dict[tuple[Poly, ...], Poly]) -> Poly | None:
    """The first member is one of the others, or else independent of them all."""
    (first, factor), *rest = groups.items()
    others = ring.product(poly for _, poly in rest)
    result, apart = ring.zero, ring.one
    for member, _ in rest:
        same = ring.product(indicators.delta(a - b) for a, b in zip(first, member, strict=True))
        merged = indicators.settled(same * factor * others)
        if same and merged == same * factor * others:
            return None
        result += apart * expect(merged, "")
        apart *= 1 - same
    ring.use("independence")
    return result + apart * expect(factor, "") * expect(others, "")


def _by_law(ring: Ring, mono: Mono, head: Atom, member: tuple[Poly, ...], law: Distribution) -> Poly | None:
    mean, covariance = law.mean(member), law.covariance(member) if len(law.sizes) < 2 else None
    if all(is_natural(e) and (a is head or (a.kind == "entry" and a.args[0] == head.poly)) for a, e in mono):
        entries = [atom for atom, e in mono for _ in range(min(int(e), 3))]
        if len(entries) == 1:
            ring.use("the stated means and variances")
            return None if mean is None else mean.at(*symbols.indices(entries[0]))
        if len(entries) == 2 and covariance is not None:
            ring.use("the stated means and variances")
            spread = covariance.at(*symbols.indices(entries[0]), *symbols.indices(entries[1]))
            return spread + expect(entries[0].poly, "") * expect(entries[1].poly, "")
    if not law.normal or covariance is None:
        return None
    rows = tuple(ring.index(size) for size in law.sizes)
    centre = matrices.Matrix(rows, (), expect(symbols.entry(head.poly, member, [i.poly for i in rows]), ""))
    variable = ring.variable("line", law.sizes)
    result = ring.zero
    for inner, factor in (
        _with_member(ring.term(mono), head, member, law, variable, ()).split((variable,)).items()
    ):
        if (found := gaussians.normal_mean(variable, inner, centre, covariance)) is None:
            return None
        result += found * factor
    return result
