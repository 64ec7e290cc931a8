"""Inequalities: the difference of the two sides is shown to be made of squares and other known signs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, permutations

from stepcheck.expr import build
from stepcheck.expr.rewrite import transform, with_args
from stepcheck.expr.tree import BINDERS, ONE, Expr
from stepcheck.prove import equations, optima, splits, written
from stepcheck.prove.attempt import Attempt
from stepcheck.prove.conditions import outside_binders
from stepcheck.prove.form import (
    antiderivatives,
    binding,
    calculus,
    indicators,
    limits,
    matrices,
    powers,
    rules,
    signs,
    symbols,
)
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import HALF, Atom, Number, Poly, Unsupported, is_natural, without

_DEEPEST, _MOST_SUMS, _MOST_TANGENTS, _MOST_SCALARS = 3, 3, 4, 3
_GAP = "the gap to a tangent"  # no symbol can have this name


def holds(attempt: Attempt) -> bool:
    claim, ring, scope = attempt.claim, attempt.ring, attempt.scope
    attempt.conditions.learn_written_signs(attempt.nodes)
    difference = build.sub(claim.right, claim.left)
    gap = scope.scalar(difference)
    if claim.kind == "below":
        return any(map(signs.is_positive, _forms(attempt, gap)))
    if any(_is_nonnegative(form, _DEEPEST) for form in _forms(attempt, gap)) or attempt.vanishes(gap):
        return True
    if _learn_cauchy_schwarz(attempt) and _is_nonnegative(gap, _DEEPEST):
        ring.use("the Cauchy-Schwarz inequality")
        return True
    ring.traits[_GAP] = frozenset({"nonnegative"})
    for changed in _with_tangents(attempt, difference):
        if any(_is_nonnegative(form, 1) for form in _forms(attempt, scope.scalar(changed))):
            ring.use("the tangent bound of a convex function, as in Jensen's inequality")
            return True
    return False


def _forms(attempt: Attempt, gap: Poly) -> Iterator[Poly]:
    yield from dict.fromkeys((gap, indicators.settled(gap)))
    for equation in attempt.equations:
        for rule in equations.uses(equation, gap):
            if (changed := rules.rewritten(gap, rule)) != gap:
                yield changed


def _is_nonnegative(poly: Poly, depth: int) -> bool:
    if signs.is_nonnegative(poly):
        return True
    ring = poly.ring
    poly = _core(poly)
    for method, technique in _METHODS if depth else ():
        try:
            for parts in method(poly):
                if all(_is_nonnegative(part, depth - 1) for part in parts):
                    ring.use(technique)
                    return True
        except Unsupported:
            continue
    return depth > 0 and _in_both_cases(poly, depth)


def _in_both_cases(poly: Poly, depth: int) -> bool:
    gap = splits.turning_point(poly)
    if gap is None:
        return False
    for side in (gap, -gap):
        with splits.supposing(side, signs.POSITIVE):
            if not _is_nonnegative(splits.decided(poly), depth - 1):
                return False
    if not signs.is_nonzero(gap):
        with splits.supposing(gap, signs.NONNEGATIVE), splits.supposing(-gap, signs.NONNEGATIVE):
            if not _is_nonnegative(splits.where_zero(poly, gap), depth - 1):
                return False
    poly.ring.use("distinguishing cases by sign")
    return True


def _core(poly: Poly) -> Poly:
    """Leave out the factors whose sign is known."""
    coefficient, factors = powers.factorise(poly)
    result = poly.ring.number(coefficient)
    for atom, exponent in factors.items():
        way = signs.direction(signs.of_mono(((atom, exponent),)))
        result *= way or (
            powers.value_of(atom) if atom.kind != "factorial" else powers.power(atom.poly, exponent)
        )
    return result


def _by_power(poly: Poly, atom: Atom) -> dict[Number, Poly]:
    groups: dict[Number, Poly] = {}
    for mono, coefficient in poly.terms.items():
        exponent = dict(mono).get(atom, 0)
        groups[exponent] = (
            groups.get(exponent, poly.ring.zero) + poly.ring.term(without(mono, atom)) * coefficient
        )
    return groups


def _squared(poly: Poly) -> Iterator[list[Poly]]:
    """a + b is not negative if a is not, and a^2 - b^2 is not."""
    for atom in poly.atoms():
        groups = _by_power(poly, atom)
        rooted = [e for e in groups if e.denominator == 2 or (atom.kind == "abs" and e == 1)]
        if rooted:
            root = poly.ring.sum(groups[e] * poly.ring.monomial({atom: e}) for e in rooted)
            for a, b in ((poly - root, root), (root, poly - root)):
                yield [a, a * a - b * b]


def _completed_square(poly: Poly) -> Iterator[list[Poly]]:
    for atom in poly.atoms():
        groups = _by_power(poly, atom)
        top = max(groups)
        if top > 0 and len(groups) > 1 and all(e * 2 in (0, top, 2 * top) for e in groups):
            a, b, c = (
                groups.get(e, poly.ring.zero) for e in (top, next((e for e in groups if e * 2 == top), -1), 0)
            )
            if b and (top % 2 == 0 or signs.direction(signs.of_atom(atom)) > 0):
                yield [a, a * c * 4 - b * b] + ([] if signs.is_positive(a) else [c])


def _under_one_sum(poly: Poly) -> Iterator[list[Poly]]:
    """Write all terms as one multiple sum, and average its summand over the orders of the indices."""
    ring = poly.ring
    totals = [atom for atom in poly.atoms() if atom.kind == "sum"]
    for model in totals[:1]:
        alike = [
            a
            for a in totals
            if [(v.domain, v.args) for v in a.bound] == [(v.domain, v.args) for v in model.bound]
        ]
        terms = [
            (mono, [a for a, e in mono if a in alike and is_natural(e) for _ in range(min(int(e), 9))])
            for mono in poly.terms
        ]
        depth = max(len(factors) for _, factors in terms)
        finite = all(v.domain == "index" and not limits.infinite(v.args[1]) for v in model.bound)
        if not 0 < depth <= _MOST_SUMS or not (finite or all(len(f) == depth for _, f in terms)):
            return
        copies = [binding.opened(model)[0] for _ in range(depth)]
        count = ring.product(v.args[1] - v.args[0] + 1 for v in model.bound) if finite else ring.one
        if not signs.is_positive(count):
            return
        yield [
            ring.sum(
                ring.term(tuple(f for f in mono if f[0] not in factors))
                * ring.product(
                    binding.rename(a.args[0], a.bound, copy) for a, copy in zip(factors, order, strict=False)
                )
                * count ** len(factors)
                * poly.terms[mono]
                for mono, factors in terms
                for order in permutations(copies)
            )
        ]


def _vectors(poly: Poly) -> dict[Atom, Poly]:
    """The vectors in the polynomial that are not random, with their lengths."""
    ring = poly.ring
    heads = [a.args[0].atom for a in poly.walk() if a.kind == "entry" and a.data == 0 and len(a.args) == 2]
    return {
        head: shape[0]
        for head in heads
        if head and head.kind == "var" and len(shape := ring.shapes.get(symbols.name_of(head) or "", ())) == 1
        if not (ring.randomness and ring.randomness.of_atom(head))
    }


def _in_differences(poly: Poly) -> Iterator[list[Poly]]:
    """Measure one vector from another, if the value then no longer depends on the other."""
    for (head, size), (origin, other) in combinations(_vectors(poly).items(), 2):
        i, gap = poly.ring.index(size), poly.ring.variable("real")
        moved = binding.bind((i,), poly.ring.sum(symbols.entry(v.poly, (), (i.poly,)) for v in (gap, origin)))
        if size == other and len((changed := binding.substitute(poly, {head: moved})).terms) < len(
            poly.terms
        ):
            yield [changed]


def _as_projection(poly: Poly) -> Iterator[list[Poly]]:
    """A quadratic form whose matrix H has H H = c H, with c positive."""
    ring = poly.ring
    for head, size in _vectors(poly).items():
        z, i, j = ring.variable("real"), ring.index(size), ring.index(size)
        form = binding.substitute(poly, {head: z.poly})
        matrix = Matrix((i,), (j,), calculus.derivative(calculus.derivative(form, z, (i,)), z, (j,)))
        vector = Matrix((i,), (), symbols.entry(z.poly, (), (i.poly,)))
        if z not in matrix.body.free and powers.vanishes((vector.T @ matrix @ vector).body - form * 2):
            for factor, _ in matrices.words(matrix):
                if signs.is_positive(factor) and (matrix @ matrix - matrix.scaled(factor)).is_zero():
                    yield []


def _under_one_mean(poly: Poly) -> Iterator[list[Poly]]:
    """A mean is not negative if what it averages never is."""
    randomness, means = poly.ring.randomness, [atom for atom in poly.atoms() if atom.kind == "expect"]
    if randomness is None or randomness.among(poly) or len({(a.data, len(a.args)) for a in means}) != 1:
        return
    if all(sum(e for a, e in mono if a in means) in (0, 1) for mono in poly.terms) and all(
        e == 1 for mono in poly.terms for a, e in mono if a in means
    ):
        yield [binding.mapped(poly, {atom: atom.args[0] for atom in means}.get)]


def _by_calculus(poly: Poly) -> Iterator[list[Poly]]:
    """As a function of one scalar, the value is least at a simple point, or grows from 0 on."""
    ring = poly.ring
    heads = {atom.args[0].atom for atom in poly.walk() if atom.kind == "entry"}
    scalars = [v for v in sorted(poly.free) if v not in heads and v.domain in ("symbol", "interval")]
    if len(scalars) > _MOST_SCALARS or not any(atom.kind in ("exp", "log", "fn") for atom in poly.atoms()):
        return
    for symbol in (v for v in scalars if indicators.may_replace(v, ring.zero, poly)):
        x = optima.range_holding(symbol.poly)
        curve = binding.substitute(poly, {symbol: x.poly})
        for point in (ring.zero, ring.one, ring.number(HALF), *(v.poly for v in scalars if v is not symbol)):
            with suppress(Unsupported):
                least = binding.substitute(curve, {x: point})
                if optima.lies_in(point, x) and optima.is_least_at(curve, x, matrices.scalar(point)):
                    yield [least]
                elif x.args and not point and antiderivatives.is_smooth(curve, x):
                    yield [least, calculus.derivative(curve, x)]


_METHODS = (
    (_under_one_sum, "comparing sums term by term"),
    (_in_differences, "a change of variables"),
    (_as_projection, "the properties of a projection"),
    (_squared, "squaring both sides"),
    (_completed_square, "completing the square"),
    (_under_one_mean, "comparing what is averaged"),
    (_by_calculus, "the derivative of the difference"),
)


def _inner_products(node: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """The node as an inner product <a, b>, followed by <a, a> and <b, b>."""
    if node.op == "mul" and len(chain := [p for p in written.factors(node.args) if not p.is_scalar]) > 1:
        row, *middle, column = chain
        left, right = build.transpose(row), build.transpose(column)
        if left.shape == column.shape and len(middle) < 2:
            yield build.mul(*chain), build.mul(row, *middle, left), build.mul(right, *middle, column)
    elif node.op in ("expect", "sum", "over") and (node.op != "over" or node.data[0] in ("sum", "integral")):
        place = int(node.op != "expect")
        body = node.args[place]

        def around(a: Expr, b: Expr) -> Expr:
            return with_args(node, (*node.args[:place], build.mul(a, b), *node.args[place + 1 :]))

        parts = list(body.args) if body.op == "mul" and all(arg.is_scalar for arg in body.args) else [body]
        for cut in range(len(parts)):
            a, b = build.mul(*parts[:cut]), build.mul(*parts[cut:])
            yield node, around(a, a), around(b, b)


def _learn_cauchy_schwarz(attempt: Attempt) -> bool:
    scope, found = attempt.scope, False
    for node in outside_binders(attempt.nodes):
        for mixed, *squares in _inner_products(node) if node.is_scalar else ():
            middle = [p for p in mixed.args[1:-1] if mixed.op == "mul"]
            if all(not written.sign(scope, matrix) & signs.NEGATIVE for matrix in middle):
                ab, aa, bb = map(scope.scalar, (mixed, *squares))
                for value in (aa, bb, aa * bb - ab * ab):
                    signs.learn(value, signs.NONNEGATIVE)
                found = True
    return found


def _with_tangents(attempt: Attempt, difference: Expr) -> Iterator[Expr]:
    """Write each logarithm, or each exponential, as its tangent at one point and a gap of known sign."""
    closed = outside_binders(attempt.nodes)
    for name, origin, tangents in (
        ("log", ONE, (_log_above, _log_below)),
        ("exp", build.ZERO, (_exp_below,)),
    ):
        calls = [node for node in attempt.nodes if (node.op, node.data) == ("fn", name) and node.is_scalar]
        points = [
            origin,
            *(node.args[0] for node in calls if node in closed or _is_positive(attempt, node.args[0])),
        ]
        for point in points[:_MOST_TANGENTS] if calls else ():
            chosen = [node for node in calls if node.args[0] is not point]
            for tangent in tangents:
                yield transform(difference, partial(_as_tangent, chosen, tangent, point), "fn")


def _is_positive(attempt: Attempt, expr: Expr) -> bool:
    """Whether it is positive whatever the bound variables in it are."""
    bound = {node.args[0].data for node in attempt.nodes if node.op in BINDERS} & expr.free
    stated = [*attempt.claim.parts, *attempt.assumptions.bounds]
    if any(name in attempt.ring.traits or name in attempt.ring.values for name in bound):
        return False
    return all(bound.isdisjoint(part.free) for part in stated) and signs.is_positive(
        attempt.scope.scalar(expr)
    )


def _as_tangent(
    chosen: list[Expr], tangent: Callable[[Expr, Expr, Expr], Expr], point: Expr, node: Expr
) -> Expr:
    return tangent(node.args[0], point, build.call(_GAP, (node.args[0], point))) if node in chosen else node


def _log_above(u: Expr, m: Expr, gap: Expr) -> Expr:
    return build.add(build.fn("log", m), build.div(u, m), build.MINUS_ONE, build.neg(gap))


def _log_below(u: Expr, m: Expr, gap: Expr) -> Expr:
    return build.add(build.fn("log", m), ONE, build.neg(build.div(m, u)), gap)


def _exp_below(u: Expr, m: Expr, gap: Expr) -> Expr:
    return build.add(build.mul(build.fn("exp", m), build.add(ONE, u, build.neg(m))), gap)
