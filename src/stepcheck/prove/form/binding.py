"""Substitution, and the opening and closing of binders.

A substitution opens a binder with new variables, unless it only renames indices, and builds each atom anew.
So nothing is ever captured, and the result is in normal form.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from stepcheck.prove.form import (
    functions,
    indicators,
    integrals,
    inverses,
    matrices,
    moments,
    powers,
    ranges,
    sums,
    symbols,
)
from stepcheck.prove.form.poly import Atom, Mono, Number, Poly, Undefined

_BUILD: dict[str, Callable[[Atom, Sequence[Poly]], Poly]] = {
    "entry": lambda atom, a: symbols.entry(a[0], a[1 : 1 + atom.data], a[1 + atom.data :]),
    "base": lambda _, a: a[0],
    "abs": lambda _, a: powers.absolute(a[0]),
    "log": lambda _, a: powers.log(a[0]),
    "exp": lambda _, a: powers.exp(a[0]),
    "raised": lambda _, a: powers.whole_power(a[0], a[1]),
    "delta": lambda _, a: indicators.delta(a[0]),
    "above": lambda _, a: indicators.above(a[0]),
    "factorial": lambda _, a: functions.factorial(a[0]),
    "fn": lambda atom, a: functions.apply(atom.data, a[0]),
    "power": lambda atom, a: inverses.power_entry(atom, a[0], a[1], a[2]),
    "iterate": lambda atom, a: inverses.iterate_entry(atom, *a),
    "det": lambda _, a: inverses.determinant(matrices.of_lambda(a[0])),
    "product": lambda _, a: ranges.product_of(a[0], a[1], a[2]),
    "primitive": lambda _, a: integrals.primitive(a[0], a[1]),
    "joint": lambda atom, a: moments.joint(atom.data, a[0]),
    "expect": lambda atom, a: moments.expect(a[0], atom.data, a[1:]),
}


def rebuilt(atom: Atom, args: Sequence[Poly]) -> Poly:
    """The operation of an atom that binds nothing, on other arguments."""
    if tuple(args) == atom.args:
        return atom.args[0] if atom.kind == "base" else atom.poly
    build = _BUILD.get(atom.kind)
    return build(atom, args) if build else atom.ring.atom(atom.kind, atom.data, tuple(args)).poly


def substitute(poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
    """Replace atoms, all at once. The value of a var that has entries is a lambda or another var."""
    if not values:
        return poly
    return _substituted(poly, values, frozenset().union(*[atom.free for atom in values]))


def _substituted(poly: Poly, values: Mapping[Atom, Poly], touched: frozenset[Atom]) -> Poly:
    """`touched` are the variables in the atoms to be replaced."""
    if (only := poly.atom) is not None and only.kind == "var":
        return values.get(only, poly)
    if touched.isdisjoint(poly.free):
        return poly
    return mapped(poly, lambda atom: None if touched.isdisjoint(atom.free) else _image(atom, values, touched))


def rename(poly: Poly, old: Sequence[Atom], new: Sequence[Atom]) -> Poly:
    return substitute(poly, {a: b.poly for a, b in zip(old, new, strict=True) if a is not b})


def mapped(poly: Poly, image: Callable[[Atom], Poly | None]) -> Poly:
    """Replace each outermost atom that has an image."""
    ring, terms = poly.ring, []
    for mono, coefficient in poly.terms.items():
        ring.spend(2 * len(mono))
        atoms: dict[Atom, Number] = {}  # most images are distinct atoms, which need no multiplying
        others = []
        for atom, exponent in mono:
            try:
                new = image(atom)
            except functions.Pole as pole:
                if exponent > 0 or atom.kind != "factorial":
                    raise Undefined from pole
                others.append(ring.zero)
                continue
            same = atom if new is None else new.atom if exponent == 1 else None
            if same is not None and same not in atoms:
                atoms[same] = exponent
            else:
                others.append(ring.term(((atom, exponent),)) if new is None else powers.power(new, exponent))
        term = ring.term(tuple(sorted(atoms.items()))) * coefficient
        terms.append(ring.product(others) * term if others else term)
    return terms[0] if len(terms) == 1 else ring.sum(terms)


def replaced(poly: Poly, needed: frozenset[Atom], change: Callable[[Atom], Poly | None]) -> Poly:
    """Replace atoms at any depth. Those that `change` replaces all depend on the `needed` variables."""
    done: dict[Atom, Poly | None] = {}

    def image(atom: Atom) -> Poly | None:
        if atom not in done:
            new = change(atom) if needed <= atom.free else None
            if new is None and needed <= atom.free and atom.kind != "var":
                if atom.bound:
                    variables, body = opened(atom)
                    new = closed(atom, variables, mapped(body, image))
                else:
                    new = rebuilt(atom, [mapped(arg, image) for arg in atom.args])
            done[atom] = None if new == powers.value_of(atom) else new
        return done[atom]

    return mapped(poly, image)


def _image(atom: Atom, values: Mapping[Atom, Poly], touched: frozenset[Atom]) -> Poly | None:
    if atom in values or atom.kind == "var":
        return values.get(atom)
    ring = atom.ring
    if atom.kind == "entry":  # the commonest, and quicker to build than to look up
        args = [_substituted(arg, values, touched) for arg in atom.args]
        return None if tuple(args) == atom.args else _BUILD["entry"](atom, args)
    relevant = {key: value for key, value in values.items() if key.free <= atom.free}
    if not relevant:
        return None
    key = ("image", atom, *relevant.items())
    result: Poly | None = ring.memo.get(key)
    if result is None:
        if not atom.bound:
            result = rebuilt(atom, [_substituted(arg, relevant, touched) for arg in atom.args])
        elif atom.kind == "sum" and _only_renames(atom, relevant):
            result = sums.renamed(atom, _substituted(atom.args[0], relevant, touched))
        else:
            result = closed(atom, *opened(atom, relevant))
        ring.memo[key] = result
    return result


def _only_renames(total: Atom, values: Mapping[Atom, Poly]) -> bool:
    """Whether some free indices just get other names, distinct ones that the sum does not bind."""
    taken = {*total.bound, *total.free.difference(values)}
    for old, value in values.items():
        new = value.atom
        if new is None or new in taken or not old.kind == new.kind == "var":
            return False
        if not old.domain == new.domain == "index" or old.args != new.args:
            return False
        taken.add(new)
    return not sums.ranges_depend(total, list(values))


def opened(atom: Atom, values: Mapping[Atom, Poly] | None = None) -> tuple[list[Atom], Poly]:
    """New variables for those that the atom binds, and its body in them, with the values put in."""
    values = values or {}
    ring = atom.ring
    fresh = [ring.variable(v.domain, tuple(substitute(arg, values) for arg in v.args)) for v in atom.bound]
    names = {old: new.poly for old, new in zip(atom.bound, fresh, strict=True)}
    return fresh, substitute(atom.args[0], {**values, **names})


def closed(atom: Atom, variables: Sequence[Atom], body: Poly) -> Poly:
    """The binder of `atom`, around another body."""
    return sums.total(variables, body) if atom.kind == "sum" else bind(variables, body)


def canonical_names(variables: Sequence[Atom], body: Poly) -> tuple[Atom, ...]:
    """Names by place and by the depth of the binders inside, so that equal binders are spelled alike."""
    height = max([atom.height for mono in body.terms for atom, _ in mono], default=0)
    taken = body.free.difference(variables)
    while True:
        names = tuple(body.ring.variable(v.domain, v.args, (height, k)) for k, v in enumerate(variables))
        if taken.isdisjoint(names):
            return names
        height += 1


def bind(variables: Sequence[Atom], body: Poly) -> Poly:
    """The lambda of the body; with no variables, the body itself."""
    if not variables:
        return body
    ring, key = body.ring, ("lambda", body, *variables)
    function: Poly | None = ring.memo.get(key)
    if function is None:
        names = canonical_names(variables, body)
        inside = indicators.settled(rename(body, variables, names))
        function = ring.memo[key] = ring.atom("lambda", None, (inside,), names).poly
    return function


def function_of(value: Poly) -> Atom | None:
    atom = value.atom
    return atom if atom is not None and atom.kind == "lambda" else None


def unbind(value: Poly) -> tuple[list[Atom], Poly]:
    function = function_of(value)
    return ([], value) if function is None else opened(function)


def apply(value: Poly, arguments: Sequence[Poly]) -> Poly:
    function = function_of(value)
    if function is None:
        return value
    return substitute(function.args[0], dict(zip(function.bound, arguments, strict=True)))


def flattened(term: Poly, wanted: Callable[[Atom], bool]) -> tuple[list[Atom], Poly]:
    """One term as a single sum over new variables, with its wanted sums multiplied out."""
    ring = term.ring
    ((mono, coefficient),) = term.terms.items()
    variables: list[Atom] = []
    body = ring.one
    kept: Mono = ()
    for atom, exponent in mono:
        if atom.kind == "sum" and exponent.denominator == 1 and exponent > 0 and wanted(atom):
            for _ in range(int(exponent)):
                inner, factor = opened(atom)
                variables += inner
                body *= factor
        else:
            kept += ((atom, exponent),)
    return variables, body * Poly(ring, {kept: coefficient})
