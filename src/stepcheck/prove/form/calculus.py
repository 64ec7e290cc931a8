"""Derivatives: the product rule over factors, and one rule for each kind of atom."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from stepcheck.prove.form import (
    binding,
    functions,
    indicators,
    inverses,
    matrices,
    moments,
    powers,
    sums,
    symbols,
)
from stepcheck.prove.form.poly import Atom, Poly, Unsupported

Derive = Callable[[Poly], Poly]


def derivative(poly: Poly, variable: Atom, place: Sequence[Atom] = ()) -> Poly:
    """The derivative by one entry of a variable that has no properties, away from kinks and jumps."""
    ring = poly.ring
    done: dict[Atom, Poly] = {}

    def of_atom(atom: Atom) -> Poly:
        if atom not in done:
            if atom is variable:
                done[atom] = ring.one
            elif atom.kind == "entry" and atom.args[0] == variable.poly:
                pairs = zip(symbols.indices(atom), place, strict=True)
                done[atom] = ring.product(indicators.delta(i - j.poly) for i, j in pairs)
            elif (found := _RULES.get(atom.kind, _no_rule)(atom, derive, variable)) is not None:
                done[atom] = found
            else:
                function = binding.bind((variable,), atom.poly)
                done[atom] = ring.atom(
                    "slope", None, (function, variable.poly, *(i.poly for i in place))
                ).poly
        return done[atom]

    def derive(part: Poly) -> Poly:
        return ring.sum(
            ring.monomial({**dict(mono), atom: exponent - 1}) * (coefficient * exponent) * of_atom(atom)
            for mono, coefficient in part.terms.items()
            for atom, exponent in mono
            if variable in atom.free
        )

    return derive(poly)


def has_kink(poly: Poly, variable: Atom) -> bool:
    return any(
        variable in atom.free and (atom.kind in ("abs", "delta", "above", "opaque") or atom.data == "floor")
        for atom in poly.walk()
    )


def _no_rule(atom: Atom, derive: Derive, variable: Atom) -> Poly | None:
    return None


def _of_call(atom: Atom, derive: Derive, variable: Atom) -> Poly:
    """The chain rule, through each entry of each argument."""
    ring, head = atom.ring, atom if atom.kind == "call" else atom.args[0].atom
    place = atom.args[1:] if atom.kind == "entry" else ()
    if head is None or head.kind != "call" or any(variable in index.free for index in place):
        raise Unsupported
    ring.use("the chain rule")
    *arguments, slots = head.args
    parts = []
    for position, argument in enumerate(arguments):
        if variable in argument.free:
            indices, body = binding.unbind(argument)
            slot = ring.atom("slot", position, tuple(index.poly for index in indices)).poly
            outer = symbols.entry(symbols.call(head.data, arguments, slots + slot), (), place)
            parts.append(sums.total(indices, outer * derive(body)))
    return ring.sum(parts)


def _under_integral(body: Poly, derive: Derive, variable: Atom) -> Poly:
    if has_kink(body, variable):
        raise Unsupported  # a kink that moves through the range adds a term of its own
    body.ring.use("differentiating under the integral sign")
    return derive(body)


def _of_sum(atom: Atom, derive: Derive, variable: Atom) -> Poly:
    if sums.ranges_depend(atom, (variable,)):
        raise Unsupported
    indices, body = binding.opened(atom)
    finite = all(v.domain == "index" or v.domain.startswith("sum") for v in indices)
    return sums.total(indices, derive(body) if finite else _under_integral(body, derive, variable))


def _of_primitive(atom: Atom, derive: Derive, variable: Atom) -> Poly:
    function, point = atom.args
    atom.ring.use("the fundamental theorem of calculus")
    result = binding.apply(function, (point,)) * derive(point) if variable in point.free else atom.ring.zero
    if variable in function.free:
        inner, body = binding.unbind(function)
        result += binding.rebuilt(atom, (binding.bind(inner, _under_integral(body, derive, variable)), point))
    return result


def _of_power(atom: Atom, derive: Derive, variable: Atom) -> Poly | None:
    function, i, j = atom.args
    if atom.data[0] != -1 or variable in i.free | j.free:
        return None
    atom.ring.use("the derivative of an inverse")
    (k, l), body = binding.unbind(function)
    left, right = (inverses.power_entry(atom, function, *place) for place in ((i, k.poly), (l.poly, j)))
    return -sums.total((k, l), left * derive(body) * right)


def _of_determinant(atom: Atom, derive: Derive, variable: Atom) -> Poly:
    atom.ring.use("the derivative of a determinant")
    matrix = matrices.of_lambda(atom.args[0])
    return atom.poly * sums.total(
        matrix.indices, inverses.inverse(matrix).T.on(matrix.indices) * derive(matrix.body)
    )


def _of_product(atom: Atom, derive: Derive, variable: Atom) -> Poly:
    if any(variable in end.free for end in atom.args[1:]):
        raise Unsupported
    indices, body = binding.unbind(atom.args[0])
    return atom.poly * sums.total(indices, powers.divide(derive(body), body))


def _chain(outer: Callable[[Atom, Poly], Poly | None]) -> Callable[[Atom, Derive, Atom], Poly | None]:
    def rule(atom: Atom, derive: Derive, variable: Atom) -> Poly | None:
        if any(variable in arg.free for arg in atom.args[1:]) or atom.data == "floor":
            raise Unsupported
        slope = outer(atom, atom.args[0])
        return slope and slope * derive(atom.args[0])

    return rule


_RULES: dict[str, Callable[[Atom, Derive, Atom], Poly | None]] = {
    "entry": _of_call,
    "call": _of_call,
    "sum": _of_sum,
    "primitive": _of_primitive,
    "power": _of_power,
    "det": _of_determinant,
    "product": _of_product,
    "expect": lambda a, derive, v: moments.expect(_under_integral(a.args[0], derive, v), a.data, a.args[1:]),
    "base": _chain(lambda atom, x: x.ring.one),
    "abs": _chain(lambda atom, x: powers.divide(atom.poly, x)),
    "log": _chain(lambda atom, x: powers.power(x, -1)),
    "exp": _chain(lambda atom, x: atom.poly),
    "raised": _chain(lambda atom, x: powers.divide(atom.poly * atom.args[1], x)),
    "factorial": _chain(lambda atom, x: atom.poly * functions.apply("digamma1", x)),
    "fn": _chain(lambda atom, x: functions.SLOPES[atom.data](x) if atom.data in functions.SLOPES else None),
    "delta": _chain(lambda atom, x: x.ring.zero),
    "above": _chain(lambda atom, x: x.ring.zero),
}
