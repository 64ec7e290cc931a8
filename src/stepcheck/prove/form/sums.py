"""Sums over bound variables: a sum of a monomial becomes a product of connected, canonically named atoms."""

from __future__ import annotations

from collections.abc import Sequence

from stepcheck.prove.form import binding, indicators, integrals, labels, moments, ranges, rules, symbols
from stepcheck.prove.form.poly import HALF, Atom, Mono, Poly, Ring, is_natural, separate, without

Variables = tuple[Atom, ...]


def total(variables: Sequence[Atom], poly: Poly) -> Poly:
    """Sum, or integrate, over the whole range of each variable. No range depends on another variable."""
    if not variables:
        return poly
    ring, bound = poly.ring, tuple(variables)
    for variable in bound if len(poly.terms) > 1 else ():
        if variable.domain == "line":
            integrals.check_substitutions(variable, poly)
        elif variable.domain == "index" and variable.args[1] == ring.infinity:
            ranges.check_tails(variable, poly.split((variable,)))
    return ring.sum([_of_mono(ring, bound, mono) * factor for mono, factor in poly.split(bound).items()])


def renamed(old: Atom, body: Poly) -> Poly:
    """A sum whose body has new names for its free indices. Only the order of its variables can change."""
    mono = next(iter(body.terms), ())
    is_alike = body.terms == {mono: 1} and len(mono) == len(next(iter(old.args[0].terms)))
    if is_alike and not separate(mono, frozenset(old.bound))[1]:
        return _close(body.ring, old.bound, mono)
    return total(old.bound, body)


def _of_mono(ring: Ring, variables: Variables, mono: Mono) -> Poly:
    key = ("total", variables, mono)
    if key not in ring.memo:
        ring.spend(2 + len(mono) * len(variables))
        for step in (_flatten, _use_delta, rules.reduce, _eliminate_one, _square_up, _orient_steps, _close):
            if (found := step(ring, variables, mono)) is not None:
                ring.memo[key] = found
                return found
    result: Poly = ring.memo[key]
    return result


def others(variables: Variables, variable: Atom) -> Variables:
    return tuple(v for v in variables if v is not variable)


def ranges_depend(atom: Atom, variables: Sequence[Atom]) -> bool:
    return any(not arg.free.isdisjoint(variables) for v in atom.bound for arg in v.args)


def _flatten(ring: Ring, variables: Variables, mono: Mono) -> Poly | None:
    if all(atom.kind != "sum" for atom, _ in mono):
        return None
    inner, body = binding.flattened(ring.term(mono), lambda atom: not ranges_depend(atom, variables))
    return total((*variables, *inner), body) if inner else None


def _use_delta(ring: Ring, variables: Variables, mono: Mono) -> Poly | None:
    options = []
    for atom, _ in mono:
        for variable in variables if atom.kind == "delta" else ():
            value = indicators.solved(atom, variable) if variable in atom.free else None
            if value is None:
                continue
            twin = value.atom
            if twin and twin.kind == "var" and (twin.domain, twin.args) == (variable.domain, variable.args):
                if variable.domain == "index" or variable.domain.startswith("sum"):
                    options.append((ring.one, atom, variable, value))
            elif variable.domain == "index" and symbols.is_integer(value):
                options.append((indicators.within(value, *variable.args), atom, variable, value))
    if not options:
        return None
    inside, atom, variable, value = min(options, key=lambda option: option[0] != ring.one)
    if not inside:
        return inside
    body = binding.substitute(ring.term(without(mono, atom)), {variable: value})
    return total(others(variables, variable), body * inside)


def _eliminate_one(ring: Ring, variables: Variables, mono: Mono) -> Poly | None:
    """Do one of the sums, or bring its range into canonical form."""
    for variable in variables:
        inside, outside = separate(mono, variable.free)
        if variable.domain == "index":
            found = ranges.simplified(variable, inside, others(variables, variable))
        else:
            found = moments.marginal(variable, inside)
            if found is None and variable.domain == "line":
                found = integrals.whole_line(variable, inside)
        if found is not None:
            return total(others(variables, variable), found * ring.term(outside))
    return None


def _square_up(ring: Ring, variables: Variables, mono: Mono) -> Poly | None:
    """A sum over a triangle is one over the square, of terms that a step switches off."""
    for atom, exponent in mono:
        if atom.kind != "sum" or not is_natural(exponent):
            continue
        inner, body = binding.opened(atom) if ranges_depend(atom, variables) else ([], ring.one)
        for place, short in enumerate(inner):
            for edge in variables if short.domain == "index" else ():
                if edge.domain == "index" and _is_cut_by(short, edge):
                    inner[place] = full = ring.variable("index", edge.args)
                    body = binding.rename(body, (short,), (full,)) * indicators.within(full.poly, *short.args)
        if inner and all(arg.free.isdisjoint(variables) for v in inner for arg in v.args):
            ring.use("exchanging the order of summation")
            return total((*variables, *inner), body * ring.monomial({**dict(mono), atom: exponent - 1}))
    return None


def _is_cut_by(short: Atom, edge: Atom) -> bool:
    """Whether one range is the part of another up to its index, or from there on."""
    (first, last), (start, end) = short.args, edge.args
    return (first, last) == (start, edge.poly) or (last == end and (first - edge.poly).number in (0, 1))


def _orient_steps(ring: Ring, variables: Variables, mono: Mono) -> Poly | None:
    """Of i > j and j > i, keep the one that the rest of the term singles out."""
    rest = tuple(factor for factor in mono if factor[0].kind != "above")
    for step, _ in mono if rest != mono else ():
        pair = step.args[0].atoms() if step.kind == "above" else []
        if len(pair) != 2 or not set(pair) <= set(variables) or pair[0].args != pair[1].args:
            continue
        high, low = pair if step.args[0] == pair[0].poly - pair[1].poly else pair[::-1]
        if step.args[0] != high.poly - low.poly:
            continue
        remainder = ring.term(without(mono, step))
        if any(atom.kind == "above" and atom.args[0] == -step.args[0] for atom, _ in mono):
            return ring.zero
        colours = labels.refined(rest, variables, labels.first_colours(rest, variables))
        if colours[high] < colours[low]:
            return total(variables, remainder * indicators.turned(step))
        if colours[high] == colours[low] and _is_symmetric_in(remainder, variables, high, low):
            return total(variables, remainder * (1 - indicators.delta(step.args[0]))) * HALF
    return None


def _is_symmetric_in(body: Poly, variables: Variables, a: Atom, b: Atom) -> bool:
    inner = total(others(others(variables, a), b), body)
    return binding.rename(inner, (a, b), (b, a)) == inner


def components(variables: Sequence[Atom], mono: Mono) -> list[tuple[list[Atom], Mono]]:
    """The factors, grouped by the variables that link them."""
    groups: list[tuple[list[Atom], Mono]] = [([variable], ()) for variable in variables]
    for factor in mono:
        joined: tuple[list[Atom], Mono] = ([], (factor,))
        apart = []
        for group in groups:
            if factor[0].free.isdisjoint(group[0]):
                apart.append(group)
            else:
                joined = (joined[0] + group[0], joined[1] + group[1])
        groups = [*apart, joined]
    return [(linked, tuple(sorted(factors))) for linked, factors in groups]


def _close(ring: Ring, variables: Variables, mono: Mono) -> Poly:
    result = ring.one
    for linked, factors in components(variables, mono):
        order = labels.canonical_order(factors, linked)
        names = binding.canonical_names(order, ring.term(factors))
        body = binding.rename(ring.term(factors), order, names)
        result *= ring.sum(
            [ring.atom("sum", None, (ring.term(m),), names).poly * c for m, c in body.terms.items()]
        )
    return result
