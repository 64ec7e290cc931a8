"""Random well-shaped expressions, and random rewritings that keep or nearly keep their value."""

from fractions import Fraction

from benchmarks.soundness.edits import edit
from benchmarks.soundness.steps import Step
from stepcheck.expr import build as b
from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.expr.rewrite import substitute, transform
from stepcheck.expr.tree import ONE, SCALAR

N, p = b.sym("N"), b.sym("p")
SIZES = (ONE, N, p)
_NAMES = {
    SCALAR: "absc",
    (p, p): "ABSQ",
    (N, N): "VW",
    (N, p): "XU",
    (p, N): "K",
    (p, ONE): "uw",
    (N, ONE): "yr",
}
ASSUMPTIONS = Assumptions(
    {
        **dict.fromkeys("sc", frozenset({"positive"})),
        **dict.fromkeys("SW", frozenset({"positive_definite"})),
        "Q": frozenset({"orthonormal_columns"}),
    }
)


def symbol(rng, shape):
    return (
        b.sym(rng.choice(_NAMES[shape]), shape) if shape in _NAMES else b.transpose(symbol(rng, shape[::-1]))
    )


def expression(rng, shape, depth, indices=()):
    """`indices` holds the (index, size) of each enclosing sum."""
    rows, columns = shape

    def part(*shape, inner=indices):
        return expression(rng, shape or (rows, columns), depth - 1, inner)

    def summed():
        index, size = b.sym("ijkl"[len(indices)]), rng.choice((N, p))
        make = b.product if shape == SCALAR and rng.random() < 0.25 else b.total
        return make(index, part(inner=(*indices, (index, size))), ONE, size)

    if depth <= 0:
        if indices and rows is ONE and rng.random() < 0.6:
            index, size = rng.choice(indices)
            return b.row(symbol(rng, (size, columns)), index)
        return b.num(rng.randint(-2, 3)) if shape == SCALAR and rng.random() < 0.25 else symbol(rng, shape)
    size = rng.choice((N, p))
    options = [
        lambda: b.add(part(), part()),
        lambda: b.sub(part(), part()),
        lambda: b.mul(part(*SCALAR), part()),
        lambda: b.mul(part(rows, size), part(size, columns)),
        lambda: b.mul(part(rows, size), part(size, columns)),
        lambda: b.transpose(part(columns, rows)),
        lambda: b.hadamard(part(), part()),
        lambda: b.fn(rng.choice(("exp", "sigmoid", "tanh", "abs", "log", "sin")), part()),
        lambda: expression(rng, shape, 0, indices),
        *([summed] if len(indices) < 2 else []),
    ]
    if rows is columns:
        options.append(lambda: b.power(part(), b.num(rng.choice((-1, -1, 2)))))
    if shape == SCALAR:
        options += [
            lambda: rng.choice((b.trace, b.det))(part(size, size)),
            lambda: b.norm(part(size, rng.choice(SIZES))),
            lambda: b.power(part(), rng.choice((b.HALF, b.num(Fraction(-3, 2)), N, b.sym("a")))),
            lambda: b.fn("log", part()),
        ]
    elif rows is columns or columns is ONE:
        options.append(lambda: b.diag(part(rows, ONE if rows is columns else rows)))
    return rng.choice(options)()


def rewritten(rng, expr):
    """Apply laws of algebra at random places, some of them without the conditions that they need."""

    def change(part):
        inner = part.args[0] if part.args else part
        options = [part]
        if part.op in ("add", "hadamard"):
            options.append(getattr(b, part.op)(*part.args[::-1]))
        if part.op == "mul" and part.args[-1].op == "add":
            options.append(b.add(*(b.mul(*part.args[:-1], term) for term in part.args[-1].args)))
        if part.op in ("transpose", "trace") and inner.op == "add":
            options.append(b.add(*map(getattr(b, part.op), inner.args)))
        if part.op in ("transpose", "trace", "det") and inner.op == "mul":
            flipped = b.mul(*map(b.transpose, inner.args[::-1]))
            options.append(flipped if part.op == "transpose" else getattr(b, part.op)(flipped))
        if part.op == "sum" and part.args[1].op == "add":
            options.append(b.add(*(b.total(inner, term, *part.args[2:]) for term in part.args[1].args)))
        if part.op == "norm":
            options.append(b.sqrt(b.trace(b.mul(b.transpose(inner), inner))))
        if part.op == "pow" and inner.op == "mul" and all(x.shape[0] is x.shape[1] for x in inner.args):
            options.append(b.mul(*(b.power(factor, part.args[1]) for factor in inner.args[::-1])))
        if part.op == "pow" and inner.op == "pow":
            options.append(b.power(inner.args[0], b.mul(inner.args[1], part.args[1])))
        if part.op == "fn" and part.is_scalar and all(x.is_scalar for x in inner.args):
            join = {("exp", "add"): b.mul, ("log", "mul"): b.add, ("abs", "mul"): b.mul}.get(
                (part.data, inner.op)
            )
            options += [join(*(b.fn(part.data, x) for x in inner.args))] if join else []
        return rng.choice(options + options[1:])

    return transform(expr, change)


def equal_pair(rng):
    """A random expression and a different spelling of it, now and then with a slip."""
    while True:
        shape = rng.choice([SCALAR, (rng.choice(SIZES), rng.choice(SIZES))])
        left = expression(rng, shape, rng.randint(2, 3))
        if (right := rewritten(rng, rewritten(rng, left))) is not left:
            return _perhaps_edited(rng, left, right)


def derivative_pair(rng):
    """A slope along a random direction, once from the gradient and once from a derivative by a scalar."""
    shape, t = rng.choice([SCALAR, (p, ONE), (p, p), (N, p)]), b.sym("t")
    variable, direction = b.sym(_NAMES[shape][0], shape), b.sym("D", shape)
    body = ONE
    while variable.data not in body.free:
        body = expression(rng, SCALAR, rng.randint(2, 3))
    moved = substitute(body, {variable.data: b.add(variable, b.mul(t, direction))})
    left = b.trace(b.mul(b.transpose(direction), b.deriv(variable, body, variable)))
    return _perhaps_edited(rng, left, b.deriv(t, rewritten(rng, moved), b.ZERO))


def _perhaps_edited(rng, left, right):
    step = Step(Claim("equal", left, right), ASSUMPTIONS)
    return edit(step, rng) if rng.random() < 0.3 else step
