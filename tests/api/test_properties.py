"""Random well-shaped expressions keep their value when tidied, and when printed and read back."""

import random
from fractions import Fraction

import numpy as np
import pytest

from stepcheck.api.single import check_latex
from stepcheck.expr import build as b
from stepcheck.expr.claims import Assumptions
from stepcheck.expr.latex import latex
from stepcheck.expr.settle import settle
from stepcheck.expr.tree import ONE, SCALAR
from stepcheck.prove.tidy import tidy
from stepcheck.sample import evaluate

n, m, c, s = map(b.sym, "nmcs")
SIZES = {ONE: 1, n: 3, m: 2}
SYMBOLS = [c, s, *(b.sym(name, shape) for name, shape in [
    ("u", (n, ONE)), ("v", (n, ONE)), ("w", (m, ONE)), ("A", (n, n)), ("B", (n, m)), ("C", (m, m))
])]  # fmt: skip
WHERE = [
    r"c \in \mathbb{R}, s > 0, u, v \in \mathbb{R}^n, w \in \mathbb{R}^m",
    r"A \in \mathbb{R}^{n \times n}, B \in \mathbb{R}^{n \times m}, C \in \mathbb{R}^{m \times m}",
]
POSITIVE = Assumptions().granting("s", "positive")


def expression(rng, shape, depth):
    if depth == 0:
        return rng.choice([e for x in SYMBOLS for e in (x, b.transpose(x)) if e.shape == shape])

    def part(rows=shape[0], columns=shape[1]):
        return expression(rng, (rows, columns), rng.randrange(depth // 2, depth))

    inner, size, i = rng.choice(list(SIZES)), rng.choice([n, m]), b.sym("ijk"[depth - 1])
    makers = [
        lambda: b.add(part(), part()),
        lambda: b.sub(part(), part()),
        lambda: b.mul(part(columns=inner), part(rows=inner)),
        lambda: b.mul(part(columns=size), part(rows=size)),
        lambda: b.mul(b.num(Fraction(rng.choice([-3, -1, 2]), rng.choice([1, 2]))), part()),
        lambda: b.mul(part(*SCALAR), part()),
        lambda: b.div(part(), rng.choice([s, b.add(s, ONE), b.mul(b.TWO, s)])),
        lambda: b.transpose(part(*shape[::-1])),
        lambda: b.total(
            i, b.mul(b.transpose(b.row(part(size, shape[0]), i)), b.row(part(size), i)), ONE, size
        ),
    ]
    if shape == SCALAR:
        makers += [
            lambda: b.trace(part(size, size)),
            lambda: b.power(b.norm(part(size, inner)), b.TWO),
            lambda: b.power(part(), b.TWO),
            lambda: b.fn("exp", b.neg(b.power(part(), b.TWO))),
            lambda: b.fn("log", b.add(s, b.power(part(), b.TWO))),
        ]
    elif shape[0] is shape[1]:
        square = part(shape[0], size)
        gram = b.add(b.mul(square, b.transpose(square)), b.mul(s, b.identity(shape[0])))
        makers += [lambda: b.inverse(gram), lambda: b.diag(part(columns=ONE))]
    else:
        makers.append(lambda: b.hadamard(part(), part()))
    if depth > 1 and (variables := [x for x in SYMBOLS[2:] if x.shape == shape]):
        makers.append(lambda: b.partial(part(*SCALAR), rng.choice(variables)))
    return rng.choice(makers)()


def sample(seed):
    rng = random.Random(seed)
    return expression(rng, (rng.choice(list(SIZES)), rng.choice([ONE, ONE, n, m])), 3)


def value(expr):
    rng = np.random.default_rng(0)
    values = {x.data: rng.uniform(0.3, 1, [SIZES[size] for size in x.shape]) for x in SYMBOLS}
    return evaluate(settle(expr), {**values, "n": 3, "m": 2})


@pytest.mark.parametrize("factor", [False, True])
def test_tidying_keeps_the_value(factor):
    pairs = [(expr, tidy(settle(expr), POSITIVE, factor)) for expr in map(sample, range(150))]
    tidied = [(expr, form) for expr, form in pairs if form is not None]
    assert len(tidied) >= 140
    for expr, form in tidied:
        assert value(form) == pytest.approx(value(expr)), f"{latex(expr)} became {latex(form)}"


@pytest.mark.parametrize("seed", range(40))
def test_what_is_printed_is_read_back(seed):
    """The other side is multiplied out, so a misread bracket or scope would change only one of the two."""
    expr = sample(seed)
    formula = f"{latex(expr)} = {latex(tidy(settle(expr), POSITIVE, factor=False) or expr)}"
    assert [step.finding.verdict for step in check_latex(formula, WHERE)] == ["proved"], formula


def test_tidying_gives_up_within_its_budget():
    assert tidy(b.power(b.add(SYMBOLS[5], b.transpose(SYMBOLS[5])), b.num(30)), POSITIVE) is None
