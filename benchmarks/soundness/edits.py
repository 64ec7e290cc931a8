"""Random slips: small changes to a step that keep it well shaped. Some of them leave it true."""

from dataclasses import replace
from fractions import Fraction

from stepcheck.expr import build as b
from stepcheck.expr.rewrite import with_args
from stepcheck.expr.tree import BINDERS, ONE, ShapeError, node

_UNARY = ("exp", "log", "sin", "cos", "tanh", "sigmoid", "abs", "sign")
_WEAKER = {"positive_definite": ["symmetric"], "positive": ["nonnegative"], "unit_interval": ["positive"]}


def _anywhere(expr, others):
    yield b.neg(expr)
    yield b.mul(b.TWO, expr)
    yield b.mul(b.HALF, expr)
    yield from (b.mul(other, expr) for other in others[:2] if other.is_scalar)
    alike = [other for other in others if other.shape == expr.shape]
    yield from alike[:3]
    yield from (b.add(expr, other) for other in alike[:1])
    if expr.shape[0] is expr.shape[1]:
        yield from (b.inverse(expr), b.power(expr, b.TWO), b.inverse(b.inverse(expr)))
        yield b.add(expr, b.identity(expr.shape[0]))
    if expr.is_scalar:
        yield from (
            b.fn("abs", expr),
            b.sqrt(expr),
            b.sqrt(b.power(expr, b.TWO)),
            b.power(b.sqrt(expr), b.TWO),
        )
        yield from (b.fn("exp", b.fn("log", expr)), b.fn("log", b.fn("exp", expr)))
    else:
        yield from [b.transpose(expr)] * 3


def _by_operation(expr, rng):
    args = list(expr.args)
    yield from args[1:2] if expr.op in BINDERS else args if expr.op not in ("prob", "sym") else ()
    if expr.op in ("add", "mul", "hadamard", "kron"):
        join = getattr(b, expr.op)
        for k in range(len(args)):
            for changed in (args[:k] + args[k + 1 :], [*args[1:], args[0]], rng.sample(args, len(args))):
                try:
                    yield join(*changed)
                except (ShapeError, TypeError):
                    continue
    if expr.op == "num":
        yield from (b.num(expr.data + change) for change in (1, -1, Fraction(1, 2)))
    if expr.op == "fn" and len(args) == 1:
        yield from (b.fn(name, *args) for name in rng.sample(_UNARY, 3))
    if (
        expr.op in ("fn", "pow")
        and args[0].op in ("add", "mul")
        and all(part.is_scalar for part in args[0].args)
    ):
        parts = [with_args(expr, (part, *args[1:])) for part in args[0].args]
        yield from (b.add(*parts), b.mul(*parts)) * 2
    if expr.op in ("transpose", "pow", "expect", "trace", "det") and args[0].op in ("add", "mul"):
        yield from _distributed(expr)
    if expr.op in ("sum", "prod") and expr.is_scalar:
        yield (b.product if expr.op == "sum" else b.total)(*args)
    if expr.op == "expect":
        yield b.expect(args[0])
    if expr.op == "prob":
        for _ in range(6):
            kept = rng.sample(args, rng.randint(max(1, len(args) - 1), len(args)))
            count = rng.randint(1, len(kept))
            yield b.prob(rng.choice([expr.data[0]] * 3 + ["p", "q"]), kept[:count], kept[count:])


def _distributed(expr):
    """The operation applied to each term or factor, as if it were linear or multiplicative."""
    inner = expr.args[0]
    apply = {"pow": lambda x: b.power(x, expr.args[1]), "expect": lambda x: b.expect(x, "", expr.args[1:])}
    try:
        yield getattr(b, inner.op)(*map(apply.get(expr.op) or getattr(b, expr.op), inner.args))
    except ShapeError:
        return


def _places(expr, path=(), bound=()):
    """Each subtree that may be edited, with the variables bound there and whether it must be an integer."""
    yield path, expr, bound, False
    for k, argument in enumerate(expr.args):
        whole = (
            expr.op in ("sym", "compare")
            or (expr.op == "row" and k)
            or (expr.op in ("sum", "prod") and k > 1)
        )
        fixed = expr.op == "prob" or (expr.op in BINDERS and k == 0) or (expr.op == "expect" and k)
        if whole and argument.op != "const":
            yield (*path, k), argument, bound, True
        elif not fixed and not whole and b.INFINITY not in (argument, *argument.args):
            yield from _places(
                argument, (*path, k), (*bound, expr.args[0]) if expr.op in BINDERS and k == 1 else bound
            )


def _replaced(expr, path, new):
    if not path:
        return new
    args = list(expr.args)
    args[path[0]] = _replaced(args[path[0]], path[1:], new)
    return node(expr.op, tuple(args), expr.data, expr.shape)


def edit(step, rng):
    """The step with one slip in a formula, or with one assumption weakened."""
    claim, assumptions = step.claim, step.assumptions
    if rng.random() < 0.08:
        return step._replace(assumptions=_weakened(assumptions, rng))
    parts = list(claim.parts)
    side = rng.randrange(len(parts))
    path, expr, bound, whole = rng.choice(list(_places(parts[side])))
    visible = {name for part in parts for name in part.free} | {variable.data for variable in bound}
    if claim.kind == "minimiser" and side == 1:
        visible -= {claim.variables[0].data}
    if whole:
        shifted = [b.num(expr.data + k) if expr.op == "num" else b.add(expr, b.num(k)) for k in (1, -1)]
        options = [*shifted, ONE, *(v for v in bound if v.data in "ijk")]
    else:
        others = [
            place[1]
            for part in parts
            for place in _places(part)
            if place[1].size < 6 and place[1].free <= visible
        ]
        rng.shuffle(others)
        options = [*_anywhere(expr, others), *_by_operation(expr, rng), *_by_operation(expr, rng)]
    options = [option for option in options if option.shape == expr.shape and option.free <= visible]
    parts[side] = _replaced(parts[side], path, rng.choice(options))
    return step._replace(
        claim=claim._replace(left=parts[0], right=parts[1], premise=tuple(parts[2:]) or None)
    )


def _weakened(assumptions, rng):
    options = [replace(assumptions, independent=frozenset())]
    for name, properties in assumptions.properties.items():
        if properties and not any(
            law.covariance and name in law.covariance.free for law in assumptions.laws.values()
        ):
            dropped = rng.choice(sorted(properties))
            for instead in ([], _WEAKER.get(dropped, [])):
                weaker = properties.difference([dropped]).union(instead)
                options.append(replace(assumptions, properties={**assumptions.properties, name: weaker}))
    for name, law in assumptions.laws.items():
        options.append(
            replace(
                assumptions,
                laws={name: law._replace(normal=False, independent_members=False)}
                if len(assumptions.laws) == 1
                else assumptions.laws,
            )
        )
    return rng.choice(options)
