"""Orders that do not depend on what the bound variables are called.

A tie or a collision here can only leave two equal things looking different; it never makes a proof wrong.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from zlib import crc32

from stepcheck.prove.form import symbols
from stepcheck.prove.form.poly import Atom, Mono, Poly

Colours = Mapping[Atom, int]


@lru_cache(maxsize=4096)
def _code(kind: str, data: object) -> int:
    return crc32(repr((kind, data)).encode())


def colour(atom: Atom, colours: Colours) -> int:
    """A hash of the atom that sees only the colour of each variable, or failing that its range."""
    if not atom.free.isdisjoint(colours):
        return colours[atom] if atom.kind == "var" else _structure(atom, colours)
    if atom.shape is None:
        atom.shape = _structure(atom, {})
    return atom.shape


def mono_colour(mono: Mono, colours: Colours) -> int:
    return sum([hash((colour(atom, colours), e.numerator * 2, e.denominator)) for atom, e in mono])


def poly_colour(poly: Poly, colours: Colours) -> int:
    """The same for a polynomial and its negative, since which of them is canonical may depend on names."""
    if (atom := poly.atom) is not None:
        return colour(atom, colours)
    terms = [(mono_colour(mono, colours), 2 * c.numerator, c.denominator) for mono, c in poly.terms.items()]
    return min(sum([hash(term) for term in terms]), sum([hash((m, -a, b)) for m, a, b in terms]))


def _structure(atom: Atom, colours: Colours) -> int:
    atom.ring.spend(1)
    if atom.kind == "var":
        name = atom.data if atom.domain == "symbol" else atom.domain
        return hash((_code("var", name), *[poly_colour(arg, {}) for arg in atom.args]))
    if atom.kind == "lambda":
        colours = {**colours, **{variable: place for place, variable in enumerate(atom.bound)}}
    elif atom.kind == "sum":
        (mono,) = atom.args[0].terms
        colours = refined(mono, atom.bound, {**colours, **{v: colour(v, {}) for v in atom.bound}})
    parts = [poly_colour(arg, colours) for arg in atom.args]
    if symbols.is_symmetric(atom):
        parts[-2:] = sorted(parts[-2:])
    return hash((_code(atom.kind, atom.data), *parts))


def refined(mono: Mono, variables: Sequence[Atom], start: Colours) -> dict[Atom, int]:
    """Colour each variable by the factors it stands in, until that tells no more of them apart."""
    colours = dict(start)
    classes = len({colours[variable] for variable in variables})
    while classes < len(variables):
        new = {}
        for variable in variables:
            own, colours[variable] = colours[variable], 7
            new[variable] = hash((own, mono_colour(tuple(f for f in mono if variable in f[0].free), colours)))
            colours[variable] = own
        colours.update(new)
        before, classes = classes, len(set(new.values()))
        if classes == before:
            break
    return colours


def first_colours(mono: Mono, variables: Sequence[Atom]) -> dict[Atom, int]:
    """Bound variables start with the colour of their range; the other variables are told apart by name."""
    outer = {v: int(v) for atom, _ in mono for v in atom.free if v.domain != "symbol"}
    return {**outer, **{variable: colour(variable, {}) for variable in variables}}


def canonical_order(mono: Mono, variables: Sequence[Atom]) -> list[Atom]:
    """Variables that stay tied are as a rule interchangeable, so one is singled out without backtracking."""
    if len(variables) < 2:
        return list(variables)
    colours = first_colours(mono, variables)
    for _ in variables:
        colours = refined(mono, variables, colours)
        order = sorted(variables, key=colours.__getitem__)
        tied = [a for a, b in zip(order, order[1:], strict=False) if colours[a] == colours[b]]
        if not tied:
            break
        colours[tied[0]] = hash((colours[tied[0]], 1))
    return order


def leading(poly: Poly) -> Mono:
    return max(poly.terms, key=lambda mono: (bool(mono), mono_colour(mono, {}), mono))


def orientation(poly: Poly) -> int:
    """1 for one of a polynomial and its negative, and -1 for the other."""
    return 1 if poly.terms[leading(poly)] > 0 else -1
