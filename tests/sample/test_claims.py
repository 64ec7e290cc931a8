"""Each row is a true claim and a near miss: the sampler must accept the first and refute the second."""

from fractions import Fraction

import pytest

from stepcheck.expr import build as b
from stepcheck.expr.build import (
    HALF,
    INFINITY,
    PI,
    TWO,
    ZERO,
    add,
    div,
    fn,
    inverse,
    mul,
    neg,
    num,
    power,
    sub,
    sym,
)
from stepcheck.expr.build import transpose as T
from stepcheck.expr.claims import Assumptions, Claim, Law
from stepcheck.expr.tree import ONE
from stepcheck.sample import Agreement, Disagreement, Sampler

N, p, n, K, i, j, k = map(sym, ("N", "p", "n", "K", "i", "j", "k"))
a, c, s, t, x, z, mu, lam = map(sym, ("a", "c", "s", "t", "x", "z", "mu", "lam"))
X, y, w, u = sym("X", (N, p)), sym("y", (N, ONE)), sym("w", (p, ONE)), sym("u", (p, ONE))
A, B, S = (sym(name, (p, p)) for name in "ABS")
I = b.identity(p)
R, Q = sym("R"), sym("Q")


def exp(v):
    return fn("exp", v)


def log(v):
    return fn("log", v)


def sq(v):
    return power(v, TWO)


def fact(v):
    return fn("gamma", add(v, ONE))


def member(name, index=i):
    return sym(name + "_{#}", indices=[index])


def total(body, last=N, index=i):
    return b.total(index, body, ONE, last)


def d(body, variable=x):
    return b.deriv(variable, body, variable)


def line(body, variable=x):
    return b.integral(variable, body, neg(INFINITY), INFINITY)


def f(*arguments):
    return b.call("f", arguments)


def P(*events, given=(), name="p"):
    return b.prob(name, [b.event(e.data, e) for e in events], [b.event(e.data, e) for e in given])


def over(variable, body, kind="sum"):
    return b.over(kind, variable, body, variable.data)


def var(v, given=()):
    return b.covariance(v, v, given=given)


def having(**properties):
    return Assumptions({name: frozenset(text.split()) for name, text in properties.items()})


def laws(*each, **more):
    return Assumptions(laws={law.symbol.data: law for law in each}, **more)


E = b.expect
NONE, DEFINITE, POSITIVE = (
    Assumptions(),
    having(S="positive_definite"),
    having(a="positive", c="positive", s="positive", lam="positive"),
)
loss = sq(b.norm(sub(y, mul(X, w))))
gram = mul(T(X), X)
ridge = add(loss, mul(lam, mul(T(w), w)))
bell = div(exp(neg(div(sq(sub(x, mu)), mul(TWO, sq(s))))), b.sqrt(mul(TWO, PI, sq(s))))
average = div(total(member("R")), N)
IID = laws(Law(member("R"), mu, sq(s), independent_members=True, identical_members=True))
NORMAL_IID = laws(Law(member("R"), mu, sq(s), True, True, True))
SIMPLEX = Assumptions({"q_{#}": frozenset({"positive"})}, equations=((total(member("q"), K), ONE),))
PAIR = laws(Law(R), Law(Q))

# name: (left, right, wrong right, assumptions)
EQUALITIES = {
    "square": (sq(add(a, c)), add(sq(a), mul(TWO, a, c), sq(c)), add(sq(a), sq(c)), NONE),
    "tiny values": (exp(sub(a, num(80))), mul(exp(a), exp(num(-80))), exp(num(-80)), NONE),
    "cancellation": (sub(div(sub(sq(a), sq(c)), add(a, c)), sub(a, c)), ZERO, num(Fraction(1, 10**8)), NONE),
    "logit": (log(div(a, sub(ONE, a))), sub(log(a), log(sub(ONE, a))), log(a), NONE),
    "above one": (log(sub(sq(a), ONE)), add(log(sub(a, ONE)), log(add(a, ONE))), log(sub(a, ONE)), NONE),
    "binomial": (fn("binom", n, k), div(fact(n), mul(fact(k), fact(sub(n, k)))), div(fact(n), fact(k)), NONE),
    "power sum": (total(i, n), div(mul(n, add(n, ONE)), TWO), div(sq(n), TWO), NONE),
    "split sum": (
        total(member("x"), add(n, K)),
        add(total(member("x"), n), b.total(i, member("x"), add(n, ONE), add(n, K))),
        total(member("x"), n),
        NONE,
    ),
    "ragged": (total(total(ONE, member("n"), j)), total(member("n")), N, NONE),
    "rows": (loss, total(sq(sub(b.row(y, i), mul(b.row(X, i), w)))), total(sq(b.row(y, i))), NONE),
    "delta": (total(mul(b.compare("=", i, j), member("x"))), member("x", j), member("x", ONE), NONE),
    "transpose": (T(mul(A, B)), mul(T(B), T(A)), mul(T(A), T(B)), NONE),
    "residual": (mul(T(X), sub(y, mul(X, inverse(gram), T(X), y))), b.filled(0, w.shape), mul(T(X), y), NONE),
    "woodbury": (
        inverse(add(A, mul(u, T(w)))),
        sub(inverse(A), div(mul(inverse(A), u, T(w), inverse(A)), add(ONE, mul(T(w), inverse(A), u)))),
        inverse(A),
        NONE,
    ),
    "kron": (b.vec(mul(X, A, B)), mul(b.kron(T(B), X), b.vec(A)), mul(b.kron(B, X), b.vec(A)), NONE),
    "block": (
        b.det(b.block([[A, u], [T(w), a]])),
        mul(b.det(A), sub(a, mul(T(w), inverse(A), u))),
        mul(b.det(A), a),
        NONE,
    ),
    "diag": (mul(b.diag(u), w), b.hadamard(u, w), b.diag(mul(u, T(u))), NONE),
    "stack": (b.stack(i, mul(b.row(X, i), w), N), mul(X, w), y, NONE),
    "root": (mul(b.sqrt(S), b.sqrt(S)), S, mul(S, S), DEFINITE),
    "orthogonal": (mul(A, T(A)), I, mul(A, A), having(A="orthonormal_columns")),
    "tall orthonormal": (b.norm(mul(X, w)), b.norm(w), b.norm(w, "1"), having(X="orthonormal_columns")),
    "idempotent": (mul(A, A), A, mul(A, T(A)), having(A="idempotent")),
    "triangular": (
        b.det(A),
        b.product(i, b.entry(A, i, i), ONE, p),
        b.trace(A),
        having(A="lower_triangular"),
    ),
    "binary": (sq(x), x, ONE, Assumptions(values={"x": (Fraction(0), Fraction(1))})),
    "bound": (fn("abs", sub(a, c)), sub(c, a), sub(a, c), Assumptions(bounds=(b.compare("<", a, c),))),
    "simplex": (total(mul(a, member("q")), K), a, mul(K, a), SIMPLEX),
    "defined size": (total(ONE), add(n, K), n, Assumptions(equations=((N, add(n, K)),))),
    "unit vector": (mul(T(w), w, a), a, ONE, Assumptions(equations=((b.norm(w), ONE),))),
    "gradient": (d(loss, w), mul(TWO, T(X), sub(mul(X, w), y)), mul(T(X), sub(mul(X, w), y)), NONE),
    "hessian": (d(d(loss, w), w), mul(TWO, gram), gram, NONE),
    "log det": (d(log(b.det(A)), A), T(inverse(A)), inverse(A), NONE),
    "free entries": (d(mul(T(u), S, w), S), mul(u, T(w)), mul(w, T(u)), DEFINITE),
    "third order": (d(d(d(power(x, num(4))))), mul(num(24), x), mul(num(12), x), NONE),
    "x to the x": (d(power(x, x)), mul(power(x, x), add(log(x), ONE)), power(x, x), NONE),
    "trigamma": (
        d(sub(fn("digamma", add(x, ONE)), fn("digamma", x))),
        neg(inverse(sq(x))),
        inverse(sq(x)),
        NONE,
    ),
    "chain rule": (d(f(sq(x))), mul(TWO, x, b.deriv(t, f(t), sq(x))), b.deriv(t, f(t), sq(x)), NONE),
    "arguments": (sub(f(a, c), f(a, c)), ZERO, sub(f(a, c), f(c, a)), NONE),
    "vector call": (
        d(b.call("g", [mul(A, w)]), w),
        mul(T(A), b.deriv(u, b.call("g", [u]), mul(A, w))),
        d(b.call("g", [w]), w),
        NONE,
    ),
    "moment": (line(mul(sq(x), bell)), add(sq(mu), sq(s)), sq(s), POSITIVE),
    "odd moment": (line(mul(sub(x, mu), bell)), ZERO, mu, POSITIVE),
    "entropy": (
        line(mul(bell, log(bell))),
        mul(neg(HALF), log(mul(TWO, PI, b.E, sq(s)))),
        neg(log(s)),
        POSITIVE,
    ),
    "kink": (line(exp(neg(div(fn("abs", sub(x, mu)), s)))), mul(TWO, s), s, POSITIVE),
    "gamma": (
        b.integral(x, mul(power(x, sub(a, ONE)), exp(neg(x))), ZERO, INFINITY),
        fn("gamma", a),
        fact(a),
        NONE,
    ),
    "beta": (
        b.integral(x, mul(power(x, sub(a, ONE)), power(sub(ONE, x), sub(c, ONE))), ZERO, ONE),
        div(mul(fn("gamma", a), fn("gamma", c)), fn("gamma", add(a, c))),
        ONE,
        NONE,
    ),
    "converges sometimes": (
        b.integral(x, exp(mul(sub(t, lam), x)), ZERO, INFINITY),
        inverse(sub(lam, t)),
        inverse(sub(t, lam)),
        NONE,
    ),
    "moving limit": (
        d(b.integral(t, exp(neg(sq(t))), ZERO, sq(x))),
        mul(TWO, x, exp(neg(power(x, num(4))))),
        exp(neg(power(x, num(4)))),
        NONE,
    ),
    "triangle": (
        b.integral(x, b.integral(t, mul(x, t), ZERO, x), ZERO, a),
        div(power(a, num(4)), num(8)),
        div(power(a, num(4)), num(4)),
        NONE,
    ),
    "vector integral": (
        line(exp(mul(neg(HALF), T(w), S, w)), w),
        b.sqrt(div(power(mul(TWO, PI), p), b.det(S))),
        b.sqrt(div(mul(TWO, PI), b.det(S))),
        DEFINITE,
    ),
    "piecewise": (
        line(b.cases([(b.compare("<", x, ZERO), ZERO), (b.compare("<", x, a), x), (ONE, ZERO)])),
        div(sq(a), TWO),
        sq(a),
        POSITIVE,
    ),
    "shifted function": (line(f(sub(x, a))), line(f(x)), line(f(mul(TWO, x))), NONE),
    "geometric": (b.total(k, power(a, k), ZERO, INFINITY), inverse(sub(ONE, a)), div(a, sub(ONE, a)), NONE),
    "poisson": (b.total(k, div(mul(k, power(a, k)), fact(k)), ZERO, INFINITY), mul(a, exp(a)), exp(a), NONE),
    "basel": (total(inverse(sq(k)), INFINITY, k), div(sq(PI), num(6)), div(sq(PI), num(8)), NONE),
    "alternating": (total(div(power(num(-1), k), k), INFINITY, k), neg(log(TWO)), log(TWO), NONE),
    "discounted": (
        b.total(i, mul(power(a, i), member("r")), ZERO, INFINITY),
        add(member("r", ZERO), total(mul(power(a, i), member("r")), INFINITY)),
        member("r", ZERO),
        NONE,
    ),
    "compound": (b.limit(n, power(add(ONE, div(x, n)), n), INFINITY), exp(x), x, NONE),
    "difference quotient": (b.limit(t, div(sub(f(add(x, t)), f(x)), t), ZERO), d(f(x)), f(x), NONE),
    "vanishing": (b.limit(x, mul(x, log(x)), ZERO), ZERO, ONE, NONE),
    "normalised function": (line(mul(a, f(x))), a, ONE, Assumptions(equations=((line(f(x)), ONE),))),
    "bounded index": (
        total(mul(b.compare("=", i, j), i)),
        j,
        N,
        Assumptions(bounds=(b.compare("<=", j, N),)),
    ),
    "ragged identity": (total(b.trace(b.identity(member("n")))), total(member("n")), N, NONE),
    "mean distance": (E(fn("abs", R)), b.sqrt(div(TWO, PI)), ONE, laws(Law(R, ZERO, ONE, True))),
    "implied root": (mul(power(A, neg(HALF)), A), b.sqrt(A), I, NONE),
    "rows of another length": (total(b.row(u, i), n), total(b.row(u, j), n, j), ZERO, NONE),
    "vanishing term": (
        b.total(k, div(power(a, k), fn("gamma", k)), ZERO, INFINITY),
        mul(a, exp(a)),
        exp(a),
        NONE,
    ),
    "vanishing finite term": (
        b.total(k, inverse(mul(fn("gamma", k), a)), ZERO, TWO),
        div(TWO, a),
        inverse(a),
        NONE,
    ),
    "function named like a variable": (E(mul(a, b.call("R", [Q]))), mul(a, E(b.call("R", [Q]))), E(R), PAIR),
    "bounded entries": (
        b.norm(w, "1"),
        neg(total(b.row(w, i), p)),
        ZERO,
        Assumptions(bounds=(b.compare("<", b.row(w, i), num(-5)),)),
    ),
    "listed cases": (
        b.cases([(b.compare("=", x, ZERO), a), (b.compare("=", x, ONE), c)]),
        add(a, mul(x, sub(c, a))),
        c,
        NONE,
    ),
    "gradient at the origin": (
        b.deriv(w, sq(b.norm(w)), b.filled(0, w.shape)),
        b.filled(0, w.shape),
        w,
        NONE,
    ),
    "bayes": (P(z, given=[x]), div(mul(P(x, given=[z]), P(z)), P(x)), P(x, given=[z]), NONE),
    "marginal": (over(z, mul(P(x, given=[z]), P(z))), P(x), over(z, P(x, given=[z])), NONE),
    "marginal on the line": (line(P(x, z), z), P(x), ONE, NONE),
    "marginal on a set": (over(z, P(x, z), "integral"), P(x), ONE, NONE),
    "marginal on a range": (total(P(x, k), K, k), P(x), ONE, NONE),
    "independent events": (
        P(x, z),
        mul(P(x), P(z)),
        mul(P(x, given=[t]), P(z)),
        Assumptions(independent=frozenset({frozenset("xz")})),
    ),
    "variance of a sum": (
        var(add(R, Q)),
        add(var(R), var(Q), mul(TWO, b.covariance(R, Q))),
        add(var(R), var(Q)),
        PAIR,
    ),
    "independent": (
        E(mul(sq(R), Q)),
        mul(E(sq(R)), E(Q)),
        mul(sq(E(R)), E(Q)),
        laws(Law(R), Law(Q), independent=frozenset({frozenset("RQ")})),
    ),
    "total variance": (var(R), add(E(var(R, [Q])), var(E(R, given=[Q]))), E(var(R, [Q])), PAIR),
    "known factor": (E(mul(Q, R), given=[Q]), mul(Q, E(R, given=[Q])), mul(Q, E(R)), PAIR),
    "other measure": (E(add(R, a), "q"), add(E(R, "q"), a), add(E(R), a), PAIR),
    "sample mean": (var(average), div(sq(s), N), sq(s), IID),
    "covariance": (var(mul(A, w)), mul(A, S, T(A)), mul(T(A), S, A), laws(Law(w, u, S))),
    "not normal": (
        E(sq(R)),
        add(sq(mu), sq(s)),
        add(sq(mu), sq(s), E(power(sub(R, mu), num(3)))),
        laws(Law(R, mu, sq(s))),
    ),
    "kurtosis": (
        E(power(sub(average, mu), num(4))),
        mul(num(3), sq(div(sq(s), N))),
        sq(div(sq(s), N)),
        NORMAL_IID,
    ),
    "generating function": (
        E(exp(mul(t, R))),
        exp(add(mul(mu, t), mul(HALF, sq(mul(s, t))))),
        exp(mul(mu, t)),
        laws(Law(R, mu, sq(s), True)),
    ),
    "bernoulli": (var(R), mul(a, sub(ONE, a)), a, laws(Law(R, a), values={"R": (Fraction(0), Fraction(1))})),
}


def solved(premise, left, right, wrong, assumptions=NONE):
    return Claim("follows", left, right, premise), Claim("follows", left, wrong, premise), assumptions


def varying(kind, variable, left, right, wrong, assumptions=NONE):
    return (
        Claim(kind, left, right, variables=(variable,)),
        Claim(kind, left, wrong, variables=(variable,)),
        assumptions,
    )


def bounded(left, right, wrong, assumptions=NONE):
    return Claim("at_most", left, right), Claim("at_most", left, wrong), assumptions


squares = total(sq(member("x")))
variance_loss = add(mul(N, log(s)), div(squares, s))
lasso = add(loss, mul(lam, b.norm(w, "1")))
CASES = {
    **{
        name: (Claim("equal", l, r), Claim("equal", l, wrong), given)
        for name, (l, r, wrong, given) in EQUALITIES.items()
    },
    "normal equations": solved(
        (d(loss, w), b.filled(0, w.shape)), w, mul(inverse(gram), T(X), y), mul(gram, T(X), y)
    ),
    "variance estimate": solved(
        (d(variance_loss, s), ZERO), s, div(squares, N), div(squares, sub(N, ONE)), POSITIVE
    ),
    "log odds": solved(
        (add(ONE, exp(neg(z))), inverse(a)), z, log(div(a, sub(ONE, a))), log(div(sub(ONE, a), a))
    ),
    "cancel a factor": solved((mul(a, x), mul(a, add(z, c))), sub(x, c), z, neg(z)),
    "eigenvalue": solved(
        (mul(S, w), mul(lam, w)), mul(T(w), S, w), mul(lam, T(w), w), lam, having(S="symmetric")
    ),
    "unknown function": solved((d(f(x)), mul(a, f(x))), div(d(f(x)), f(x)), a, inverse(a)),
    "uncorrelated": solved((b.covariance(R, Q), ZERO), E(mul(R, Q)), mul(E(R), E(Q)), ZERO, PAIR),
    "almost surely": solved((Q, mul(a, R)), var(Q), mul(sq(a), var(R)), mul(a, var(R)), PAIR),
    "every index": solved(
        (member("y"), add(member("x"), a)),
        total(member("y")),
        add(total(member("x")), mul(N, a)),
        add(total(member("x")), a),
    ),
    "density": solved((P(x), mul(num(50), a)), log(P(x)), add(log(num(50)), log(a)), log(a)),
    "kernel": varying(
        "proportional",
        x,
        bell,
        exp(div(sub(mul(x, mu), mul(HALF, sq(x))), sq(s))),
        exp(neg(div(sq(x), sq(s)))),
    ),
    "posterior": varying("proportional", z, P(z, given=[x]), P(x, z), P(x, given=[z])),
    "constant": varying("offset", w, loss, sub(mul(T(w), gram, w), mul(TWO, T(y), X, w)), mul(T(w), gram, w)),
    "ridge": varying(
        "minimiser",
        w,
        ridge,
        *(mul(inverse(add(gram, mul(m, lam, I))), T(X), y) for m in (ONE, TWO)),
        POSITIVE,
    ),
    "positive optimum": varying(
        "minimiser", s, variance_loss, div(squares, N), neg(div(squares, N)), POSITIVE
    ),
    "constrained optimum": varying(
        "minimiser", w, mul(T(w), w), div(u, mul(T(u), u)), u, Assumptions(equations=((mul(T(u), w), ONE),))
    ),
    "likelihood": varying(
        "same_minimiser", w, neg(exp(neg(ridge))), ridge, add(mul(HALF, loss), mul(lam, T(w), w)), POSITIVE
    ),
    "flipped": varying("same_minimiser", w, loss, log(add(ONE, loss)), neg(loss)),
    "lasso": varying("same_minimiser", w, lasso, mul(TWO, lasso), add(lasso, loss), POSITIVE),
    "unrelated objectives": varying(
        "same_minimiser", x, sq(sub(x, a)), sub(exp(sub(x, a)), x), sub(exp(x), mul(a, x)), POSITIVE
    ),
    "best class": varying(
        "same_minimiser", k, member("x", k), exp(member("x", k)), mul(member("x", k), member("q", k))
    ),
    "cauchy-schwarz": bounded(sq(total(member("x"))), mul(N, squares), mul(sub(N, HALF), squares)),
    "tangent": bounded(log(a), sub(a, ONE), sub(a, num(Fraction(1001, 1000))), POSITIVE),
    "jensen": bounded(sq(E(R)), E(sq(R)), var(R), PAIR),
}


@pytest.mark.parametrize("name", CASES)
def test_a_true_claim_agrees(name):
    true, _, assumptions = CASES[name]
    result = Sampler(assumptions).cross_check(true)
    assert isinstance(result, Agreement), result
    assert result.forced == ()


@pytest.mark.parametrize("name", CASES)
def test_a_near_miss_is_refuted(name):
    _, false, assumptions = CASES[name]
    result = Sampler(assumptions).cross_check(false)
    assert isinstance(result, Disagreement), result
    assert result.counterexample.left != result.counterexample.right


@pytest.mark.parametrize("name", CASES)
def test_a_true_claim_passes_the_screen_and_has_no_small_counterexample(name):
    true, _, assumptions = CASES[name]
    sampler = Sampler(assumptions)
    assert sampler.screen(true) is True
    assert sampler.smallest_counterexample(true) is None
