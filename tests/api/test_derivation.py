import pytest
from sympy import Identity, MatrixSymbol, Sum, Symbol, exp, log, symbols

import stepcheck as sc
from stepcheck import Derivation, UsageError, dot, grad, handout, inv, norm
from stepcheck.api.modules import check_module, load_module

N, p, i = symbols("N p i", integer=True, positive=True)
a, b, lam = Symbol("a"), Symbol("b"), Symbol("lambda", positive=True)
X, A = MatrixSymbol("X", N, p), MatrixSymbol("A", p, p)
y, w, v = MatrixSymbol("y", N, 1), MatrixSymbol("w", p, 1), MatrixSymbol("v", p, 1)
x_i, examples = sc.row(X, i).T, (i, 1, N)


@pytest.fixture
def d():
    return Derivation("A test")


def verdicts(derivation):
    return [step.finding.verdict for step in derivation.check().steps]


COMPUTED = [
    ("expand", norm(y - X * w) ** 2, r"w^\top X^\top X w - 2 y^\top X w + y^\top y"),
    ("expand", sc.tr(sc.hold(A + A.T) * A), r"\operatorname{tr}(A A) + \operatorname{tr}(A A^\top)"),
    ("expand", sc.hold(a - b) * (a + b), "a^2 - b^2"),
    ("differentiate", grad(norm(y - X * w) ** 2, w), r"2 X^\top (X w - y)"),
    ("differentiate", grad(log(sc.det(A)) + dot(v, A * w), A), r"v w^\top + (A^{-1})^\top"),
    ("differentiate", norm(v) * grad(dot(w, v), w), r"\lVert v \rVert v"),
    ("differentiate", sc.hessian(w.T * A * w, w), r"A + A^\top"),
    ("differentiate", grad(Sum(exp(dot(x_i, w)), examples), w), r"\sum_{i=1}^N \exp(x_i^\top w) x_i"),
]


@pytest.mark.parametrize(("method", "start", "line"), COMPUTED, ids=[line for *_, line in COMPUTED])
def test_a_computed_line_is_tidy_and_proved(d, method, start, line):
    d.start(start)
    assert str(getattr(d, method)()) == line
    assert verdicts(d) == ["proved"]


SOLVED = [
    (norm(y - X * w) ** 2 / 2 + lam * norm(w) ** 2, w, r"(X^\top X + 2 \lambda I)^{-1} X^\top y"),
    (Sum(norm(x_i - w) ** 2, examples), w, r"\frac{1}{N} \sum_{i=1}^N x_i"),
    (norm(v - a * w) ** 2, a, r"\frac{v^\top w}{w^\top w}"),
    (norm(w - v) ** 2 + lam * norm(w) ** 2, w, r"\frac{1}{\lambda + 1} v"),
]


@pytest.mark.parametrize(("objective", "unknown", "line"), SOLVED, ids=[line for *_, line in SOLVED])
def test_solves_a_stationarity_condition(d, objective, unknown, line):
    d.equation(grad(objective, unknown), 0)
    assert str(d.solve(unknown)) == line
    assert verdicts(d) == ["given", "proved"]


def test_later_steps_rest_on_a_mistake(d):
    d.start(norm(w - v) ** 2)
    d.equals(norm(w) ** 2 - dot(w, v) + norm(v) ** 2, "multiply out")
    d.text("A remark does not end the chain.")
    d.equals(dot(w, w - v) + norm(v) ** 2, "factor")
    wrong, after = d.check().steps
    assert verdicts(d) == ["refuted", "proved"]
    assert after.rests_on == wrong.place
    assert wrong.excerpt[wrong.place.line].endswith('"multiply out")')


def test_an_assumption_holds_only_from_where_it_is_made(d):
    for _ in range(2):
        d.start(A.T)
        d.equals(A, "symmetry")
        d.assume(sc.known(A, "symmetric"))
    assert verdicts(d) == ["refuted", "proved"]


def test_symbols_are_declared_before_the_display_that_needs_them(d):
    d.start(Sum(dot(x_i, w), examples) * lam)
    d.equals(lam * Sum(dot(w, x_i), examples), "commute")
    declaration, chain = d.handout().blocks
    assert isinstance(chain, handout.Chain)
    assert declaration.text == (
        r"Let $\lambda > 0$, $X \in \mathbb{R}^{N \times p}$ and $w \in \mathbb{R}^{p}$. "
        r"$X$ has rows $x_i^\top$."
    )


def test_a_function_s_argument_reaches_into_other_definitions(d):
    residual = d.define("r", y - X * w)
    J = d.define("J", norm(residual) ** 2, of=w)
    assert sc.check(J(v), norm(y - X * v) ** 2)
    assert sc.check(grad(J(w), w, at=0), -2 * X.T * y)
    assert sc.evaluate(J(2 * w), {X: [[1]], y: [5], w: [1]}) == 9


def test_a_density_is_defined_for_every_value(d):
    prior = d.define(sc.prob(w), sc.normal(w, v, lam * Identity(p)))
    d.start(sc.argmax(prior, w))
    d.equals(v, "the peak")
    assert verdicts(d) == ["given", "proved"]


def test_a_constant_stays_on_the_later_rows(d):
    d.start(norm(w - v) ** 2)
    d.equals_plus_const(dot(w, w) - 2 * dot(w, v), "drop a term", in_terms_of=w)
    d.equals(dot(w, w - 2 * v), "factor")
    assert all(line.right.endswith(r" + \text{const}") for line in d.handout().lines)
    assert d.check()


def test_jupyter_shows_the_steps_with_their_verdicts(d):
    d.start(inv(A) * A)
    d.equals(Identity(p), "100% of $A$ cancels")
    shown = d._repr_markdown_()
    assert r"A^{-1} A &= I && \text{100}\%\text{ of }A\text{ cancels} && \textsf{proved}" in shown
    assert "condition: $A$ is invertible" in shown


MISUSE = [
    (lambda d: d.equals(a, "first"), "begin a chain"),
    (lambda d: d.expand(), "no line to go on from"),
    (lambda d: (d.start(a), d.solve(a)), "no equation"),
    (lambda d: (d.start(a), d.differentiate()), "no derivative"),
    (lambda d: (d.start(a), d.equals(a, b)), "must be text"),
    (lambda d: (d.equation(a**2, 1), d.solve(a)), "not linear"),
    (lambda d: (d.equation(X * w, y), d.solve(w)), "as many equations"),
    (lambda d: d.equation(w, y), "differ in shape"),
    (lambda d: d.define(a, a + 1), "in terms of itself"),
    (lambda d: (d.define("c", a), d.define("c", b)), "defined twice"),
    (lambda d: (d.start(a), d.equals(a, ""), d.define("a", b)), "already names"),
    (lambda d: d.define("f", norm(w), of=w)(y), "takes a column of length p"),
]


@pytest.mark.parametrize(("misuse", "message"), MISUSE, ids=[message for _, message in MISUSE])
def test_misuse_is_explained(d, misuse, message):
    with pytest.raises(UsageError, match=message):
        misuse(d)


MODULE = """\
from sympy import Symbol
from stepcheck import Derivation
print("noise")
a = Symbol("a")
d = Derivation("Squares")
d.start((a + 1) ** 2)
d.equals(a**2 + 1, "multiply out")
"""


def test_a_module_s_steps_stand_at_their_python_lines(tmp_path, capsys):
    path = tmp_path / "carrés un.py"
    path.write_bytes(MODULE.replace("\n", "\r\n").encode("utf-8-sig"))
    (step,) = check_module(path).steps
    assert (step.place.path, step.place.line, step.finding.verdict) == (str(path), 7, "refuted")
    assert capsys.readouterr().out == ""


def test_a_module_is_read_afresh_after_an_edit(tmp_path):
    path = tmp_path / "squares.py"
    path.write_text(MODULE)
    check_module(path)
    path.write_text(MODULE.replace("a**2 + 1", "a**2 + 2 * a + 1"))
    (step,) = check_module(path).steps
    assert step.finding.verdict == "proved"
    assert "2 * a" in step.excerpt[7]


def test_an_imported_derivation_belongs_to_its_own_module(tmp_path):
    (tmp_path / "earlier_chapter.py").write_text(MODULE)
    (tmp_path / "later.py").write_text('from earlier_chapter import *\nown = Derivation("Later")')
    assert [notes.title for notes in load_module(tmp_path / "later.py")] == ["Later"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MODULE + "d.solve(a)\n", "line 8: UsageError: there is no equation"),
        ("x = (\n", "line 1: it is not valid Python"),
        ("\nraise SystemExit(3)", "line 2: SystemExit: 3"),
        ("x = 1", "it holds no derivation"),
        (None, "it cannot be read: No such file"),
    ],
)
def test_a_module_that_fails_says_where_and_why(tmp_path, text, message):
    if text is not None:
        (tmp_path / "broken.py").write_text(text)
    assert check_module(tmp_path / "broken.py").error.startswith(message)


def test_a_term_from_another_derivation_brings_only_its_own_definitions(d):
    earlier = Derivation("Earlier")
    earlier.define("c", a)
    residual = earlier.define("r", y - X * w)
    d.define("c", b)
    d.start(residual + X * w)
    d.equals(y, "cancel")
    assert d.handout().blocks[-2].text.endswith("Recall that $r := y - X w$.")
    assert d.check()


def test_an_index_counts_alike_in_a_definition_and_a_step(d):
    d.start(2 * d.define("r", w[i, 0]))
    d.equals(2 * w[i, 0], "by definition")
    assert d.check()
