"""Rewritings of scalar functions that the normal form leaves out, because neither direction is better."""

from __future__ import annotations

from collections.abc import Iterator
from math import lcm

from stepcheck.prove.form import antiderivatives, binding, calculus, functions, integrals, limits, powers
from stepcheck.prove.form.poly import Atom, Mono, Poly, ratio, without


def regrouped(poly: Poly) -> Iterator[Poly]:
    """Add up the exponents of each term before reducing their fractions."""
    if not any(
        atom.kind == "exp" and any(a.kind == "base" for a in atom.args[0].atoms()) for atom in poly.walk()
    ):
        return
    ring = poly.ring
    yield ring.sum(
        ring.term(tuple(f for f in mono if f[0].kind != "exp"))
        * powers.exp(ring.sum(atom.args[0] * e for atom, e in mono if atom.kind == "exp"))
        * coefficient
        for mono, coefficient in poly.terms.items()
    )


def in_smaller_angles(poly: Poly) -> Iterator[Poly]:
    """Write the sines and cosines of x / 2 and x / 3 through those of x / 6."""
    parts: dict[Mono, set[int]] = {}
    for atom in poly.walk():
        for mono, coefficient in atom.args[0].terms.items() if atom.data in ("sin", "cos") else ():
            parts.setdefault(mono, set()).add(coefficient.denominator)

    def change(atom: Atom) -> Poly | None:
        for mono, coefficient in atom.args[0].terms.items() if atom.data in ("sin", "cos") else ():
            if len(parts.get(mono, ())) > 1:
                finest = lcm(*parts[mono])
                unit = functions.sine_and_cosine(poly.ring.term(mono) * ratio(1, finest))
                zero = (poly.ring.zero, poly.ring.one)
                return functions.turned(zero, unit, int(coefficient * finest))[atom.data == "cos"]
        return None

    if any(len(denominators) > 1 for denominators in parts.values()):
        yield binding.replaced(poly, frozenset(), change)


def by_parts(poly: Poly) -> Iterator[Poly]:
    """Move one derivative off an unknown function, in one integrand and at all of its limits."""
    primitives = [atom for atom in poly.atoms() if atom.kind == "primitive"]
    nested = {
        inner.args[0] for atom in poly.atoms() for arg in atom.args for inner in arg.walk() if inner.args
    }
    for function in dict.fromkeys(atom.args[0] for atom in primitives):
        ends = [atom for atom in primitives if atom.args[0] == function]
        (x,), body = binding.unbind(function)
        if function in nested or any(limits.infinite(atom.args[1]) for atom in ends):
            continue
        for whole in _products(body, x) if antiderivatives.is_smooth(body, x) else ():
            rest = binding.bind((x,), body - calculus.derivative(whole, x))
            poly.ring.use("integration by parts")
            values = {
                atom: binding.substitute(whole, {x: atom.args[1]}) + integrals.primitive(rest, atom.args[1])
                for atom in ends
            }
            yield binding.mapped(poly, values.get)


def _products(body: Poly, x: Atom) -> Iterator[Poly]:
    """The body with one of its factors integrated."""
    for mono in body.terms:
        for atom, exponent in mono:
            if (
                atom.kind == "call"
                and exponent == 1
                and (found := antiderivatives.antiderivative(atom.poly, x))
            ):
                yield found * body.ring.term(without(mono, atom))
