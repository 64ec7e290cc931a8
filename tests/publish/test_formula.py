import random

import pytest

from stepcheck.publish import render_report
from stepcheck.publish import vocabulary as known
from stepcheck.publish.atoms import SYMBOLS, join, width
from stepcheck.publish.formula import parse
from stepcheck.publish.lines import break_lines
from stepcheck.publish.prose import Span, spans
from stepcheck.results import FileResult, Finding


@pytest.mark.parametrize(
    ("written", "rebuilt"),
    [
        (r"X^TX+\lambda I", r"X^T X + \lambda I"),
        (r"\frac12\|w\|_2^2", r"\frac{1}{2} \| w \|_2^2"),
        (r"\bm x_i'", r"\boldsymbol{x}_i'"),
        (r"{n \choose k}", r"{\binom{n}{k}}"),
        (r"{\rm tr}(A)", r"{\mathrm{tr}}(A)"),
        (r"\sum\limits_{i=1}^N 0.25", r"\sum\limits_{i=1}^N 0.25"),
        (r"x\limits_1", "x_1"),
        (r"a^b^c", "a^b {}^c"),
        (r"\left( a + b", r"\bigl(a + b {}"),
        (r"a + b \right]^2", r"a + b\bigr]^2"),
        (r"& a \label{eq:1} \\[2pt] \color{red} + b", "a + b"),
        (r"\mathbb{1} \mathbb{R}", r"\mathbf{1} \mathbb{R}"),
        (r"\text{损失 $x$ 的_值}", r"\text{损失 } x \text{ 的} \_ \text{值}"),
        (r"\begin{array}{|r} 1 & 2 \\ [3] \\ \end{array}", r"\begin{array}{cc} 1 & 2 \\ {}[3] \end{array}"),
    ],
)
def test_rebuilds(written, rebuilt):
    assert join(parse(written)) == rebuilt


@pytest.mark.parametrize(
    "written",
    [
        r"\input{other}",
        r"\text{\input{other}}",
        r"\immediate\write18{true}",
        r"^^5cinput{other}",
        r"\csname input\endcsname",
        r"\href{page}{x}",
        r"\begin{filecontents}{a}b\end{filecontents}",
        r"\frac{a}{b",
        "a}",
        "a $ b",
        "a % b",
        "x^",
        "{" * 500 + "}" * 500,
        r"\rm " * 500,
        r"\boldsymbol{" * 12 + "x" + "}" * 12,
        r"\frac{" + "x" * 500 + "}{2}",
    ],
    ids=lambda written: written[:30],
)
def test_refuses(written):
    assert parse(written) is None


def test_breaks_before_a_sign_outside_brackets_and_loses_nothing():
    atoms = parse(" + ".join(["(a - b) (c - d)"] * 12))
    lines = break_lines(atoms, 30)
    assert [atom for line in lines for atom in line] == list(atoms)
    assert all(width(line) <= 30 for line in lines)
    assert {line[0].tex for line in lines[1:]} == {"+"}


def test_breaks_inside_growing_delimiters():
    lines = break_lines(parse(r"\left(" + "x + " * 30 + r"x\right)^2"), 30)
    assert (lines[0][0].tex, lines[-1][-1].tex) == (r"\Bigl(", r"\Bigr)^2")


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("if $x$, `y`", [("text", "if "), ("math", "x"), ("text", ", "), ("code", "y")]),
        (r"$a \text{ if $b$}$", [("math", r"a \text{ if $b$}")]),
        (r"$5 or $6, \$7", [("text", "$5 or $6, $7")]),
    ],
)
def test_splits_prose(prose, expected):
    assert spans(prose) == tuple(Span(*span) for span in expected)


def every_command():
    letters = [tex for tex in sorted({*SYMBOLS, *known.SYNONYMS}) if parse(f"{tex} x")]
    yield from (" x ".join(letters[i : i + 12]) + " x" for i in range(0, len(letters), 12))
    unary = {
        *known.WRAPPERS,
        *known.OPERATOR_MAKERS,
        *known.CAPITAL_FONTS,
        *known.TEXT_FONTS,
        *known.REFERENCES,
    }
    yield from (rf"{name}{{A}}_1^2 + {{{name}{{b}}^2}}^3" for name in sorted(unary))
    yield from (f"{name}{{a}}{{b}}" for name in sorted(known.STACKS))
    yield from (rf"\left{d} x \right{d} \Big{d}" for d in sorted(known.DELIMITERS))
    yield " ".join(rf"\not{relation} x" for relation in sorted(known.RELATIONS))
    yield from (rf"\begin{{{name}}}{{c}} [a & b & c \\ * \end{{{name}}}" for name in known.ENVIRONMENTS)


PIECES = r"""{ } { } { } ^ _ ' x 2 [ ] * & \\ $ \left( \right) \right. \middle| \frac \hat \sqrt \text{ \rm
    \over \limits \sum \mathbf \boldsymbol \operatorname \underbrace \not = \, \displaystyle \big \pmod
    \overset \begin{cases} \end{cases} \begin{aligned} \end{aligned} \substack \dots \cdots \label
    中 é λ ℝ √ ² " ` ~ < -"""


def scrambled(count):
    chance = random.Random(1)
    while count:
        source = " ".join(chance.choices(PIECES.split(), k=chance.randint(2, 9)))
        if parse(source):
            count -= 1
            yield source


@pytest.fixture
def accepted(step):
    formulas = [*every_command(), *scrambled(400)]
    assert all(map(parse, formulas))
    return [FileResult("all.md", tuple(step(source, "", Finding("given", "")) for source in formulas))]


def test_tex_sets_whatever_is_accepted(accepted, typeset, tmp_path):
    assert "Steps of all.md" in typeset(render_report(accepted, tmp_path / "all.tex"))


def test_katex_sets_whatever_is_accepted(accepted, browse, tmp_path):
    page = render_report(accepted, tmp_path / "all.html")
    assert browse(page, "document.querySelectorAll('.katex').length") >= len(accepted[0].steps)
