"""Entries of symbols and of unknown functions, with what their declared properties make of them."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from stepcheck.prove.form import binding, indicators, signs
from stepcheck.prove.form.poly import Atom, Number, Poly

SYMMETRIC = frozenset({"symmetric", "positive_definite", "positive_semidefinite"})
TRIANGULAR = frozenset({"lower_triangular", "upper_triangular"})
_NO_TRAITS: frozenset[str] = frozenset()


def name_of(atom: Atom) -> str | None:
    """The name under which assumptions describe this value. They do not describe a function's derivatives."""
    head = atom.args[0].atom if atom.kind == "entry" else atom
    if head is not None and head.kind == "var" and head.domain == "symbol":
        return str(head.data[1])
    if head is not None and head.kind == "call" and not head.args[-1]:
        return str(head.data[0])
    return None


def traits(atom: Atom) -> frozenset[str]:
    return atom.ring.traits.get(name_of(atom) or "", _NO_TRAITS)


def values(atom: Atom) -> tuple[Fraction, ...]:
    return atom.ring.values.get(name_of(atom) or "", ())


def indices(atom: Atom) -> tuple[Poly, ...]:
    """The row and column of an entry, without those of size 1."""
    if atom.kind == "entry":
        return atom.args[1 + atom.data :]
    return atom.args[-2:] if atom.kind in ("power", "iterate") else ()


def is_symmetric(atom: Atom) -> bool:
    if atom.kind in ("power", "iterate"):
        return bool(atom.data[1])
    return atom.kind == "entry" and len(atom.args) - atom.data == 3 and not SYMMETRIC.isdisjoint(traits(atom))


def ordered(i: Poly, j: Poly) -> tuple[Poly, Poly]:
    return (i, j) if sorted(i.terms.items()) <= sorted(j.terms.items()) else (j, i)


def entry(head: Poly, family: Sequence[Poly], place: Sequence[Poly]) -> Poly:
    ring, atom = head.ring, head.atom
    if atom is None or not (family or place):
        return head if atom is None else _limited(atom)
    if atom.kind == "lambda":
        return binding.apply(head, (*family, *place))
    factor = ring.one
    if len(place) == 2 and (known := traits(atom)):
        i, j = place
        if "diagonal" in known or known >= TRIANGULAR:
            factor, place = indicators.delta(i - j), (ordered(i, j)[0],) * 2
        elif not SYMMETRIC.isdisjoint(known):
            ring.use("symmetry")
            place = ordered(i, j)
        elif known & TRIANGULAR and signs.is_positive(j - i if "lower_triangular" in known else i - j):
            return ring.zero
    return factor * _limited(ring.atom("entry", len(family), (head, *family, *place)))


def _limited(atom: Atom) -> Poly:
    """A value from a finite set is a root of the polynomial that vanishes on the set."""
    ring = atom.ring
    allowed = values(atom) if ring.values else ()
    if len(allowed) == 1:
        return ring.number(allowed[0])
    if allowed and atom.wrap is None:
        lower = ring.term(((atom, len(allowed)),)) - ring.product(atom.poly - value for value in allowed)

        def wrap(exponent: Number) -> Poly | None:
            if exponent < len(allowed):
                return None
            ring.use("the few values that a symbol can take")
            return ring.monomial({atom: exponent - len(allowed)}) * lower

        atom.wrap = wrap
    return atom.poly


def call(data: tuple[object, ...], arguments: Sequence[Poly], slots: Poly) -> Poly:
    return slots.ring.atom("call", data, (*arguments, slots)).poly


def is_integer(poly: Poly) -> bool:
    return all(
        coefficient.denominator == 1 and all(e.denominator == 1 and e > 0 and _whole(a) for a, e in mono)
        for mono, coefficient in poly.terms.items()
    )


def _whole(atom: Atom) -> bool:
    if atom.kind in ("delta", "above") or (atom.kind == "fn" and atom.data in ("floor", "sign")):
        return True
    if atom.kind == "sum":
        return all(variable.domain == "index" for variable in atom.bound) and is_integer(atom.args[0])
    if atom.kind == "var" and atom.domain in ("index", "any"):
        return True
    if allowed := values(atom):
        return all(value.denominator == 1 for value in allowed)
    return "integer" in traits(atom) and is_described(atom)


def is_described(atom: Atom) -> bool:
    """Properties of entries speak only of the diagonal of a triangular matrix."""
    place = indices(atom)
    return len(place) < 2 or place[0] == place[1] or TRIANGULAR.isdisjoint(traits(atom))
