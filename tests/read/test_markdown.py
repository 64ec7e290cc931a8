import pytest

from stepcheck.read import read_assumption, read_text, tokenize
from stepcheck.read.document import Directive, Formula
from tests.read.reading import directives, formulas, headings, latex, of_kind, prose


@pytest.mark.parametrize(
    "note",
    [
        "so $a = b$.",
        "so $ a = b $.",
        "text\n$$\na\n=\nb\n$$\nmore",
        r"so \(a = b\)",
        r"so \\(a = b\\)",
        r"\[a = b\]",
        "\\\\[\na = b\n\\\\]",
        "so $`a = b`$",
        "so {math}`a = b`",
        "```math\na = b\n```",
        "```{math}\n:label: one\n\na = b\n```",
        ":::{math}\na = b\n:::",
        "> ```math\n> a\n> = b\n> ```",
        "> $$\n> a\n> = b\n> $$",
        "````{exercise}\n:label: e\n```python\n$x$ = 1\n```\n$a = b$\n````",
        "- item\n\n    then $a = b$",
        '<script type="math/tex; mode=display">a = b</script>',
        "---\ntitle: $x$\n---\n$a = b$",
        "```{r}\nd$x + d$y\n```\n`d$x` and `d$y` <!-- $c$ --> $a = b$",
        "run\n\n    echo $x $y\n\n$a = b$",
        "It costs $5, or $10 with tax, so $a = b$.",
        "It costs $5 and $a = b$ costs \\$3.",
        "Pay 5$ now and 6$ later.\n\n$a = b$",
        r"See \[1\] and $a = b$.",
        "$$\r\na = b % why\r\n$$\r\n",
    ],
)
def test_every_dialect_gives_the_one_formula(note):
    assert formulas(note) == ["a=b"]
    (formula,) = of_kind(Formula, note, "note.md")
    assert all(note[t.start : t.end] == t.text for t in formula.tokens if t.text != " ")


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("```{math}\na = b\n\nc = d\n```", ["a=b", "c=d"]),
        ("so\n[\na = \\pi\n]\n", [r"a=\pi"]),
        (r"$$a (\#eq:x)$$", [r"a\label{eq:x}"]),
        (r"$a$$b$", ["a", "b"]),
        (r"$x \text{ if $y$} z$", [r"x\text{if$y$}z"]),
        ("$$\na\n> b\n$$", ["a>b"]),
        ("> $$\n> a\n> > b\n> $$", ["a>b"]),
        (r"$x\_i \* \text{a\_b} &lt; 5\%$", [r"x_i*\text{a\_b}<5\%"]),
        (r"$$a &= b \\\\ &= \\{c\\}$$", [r"a&=b\\&=\{c\}"]),
        (r"$$a \\{b}$$", [r"a\\{b}"]),
        (r"$\\alpha + \\beta$", [r"\alpha+\beta"]),
        ("so\n\\begin{aligned}\na &= b\n\\end{aligned}", [r"\begin{aligned}a&=b\end{aligned}"]),
        ("\\newcommand{\\f}[1]{\n g(#1)}\n\n$\\f x$", ["g(x)"]),
        ("$$a = b\n\nThis is not math.\n\n$$c = d$$", ["! this $$ is never closed", "c=d"]),
        ("so $\\alpha = 1 and\n\n$c$", ["! this $ is never closed", "c"]),
    ],
)
def test_formulas(note, expected):
    assert formulas(note) == expected


def test_double_dollars_within_a_sentence_are_inline():
    found = of_kind(Formula, "Let $$x$$ be $$y$$.\n\n$$a$$ $$b$$.\n", "note.md")
    assert [formula.display for formula in found] == [False, False, True, True]


@pytest.mark.parametrize(
    "note",
    ["$$a$$ (eq-x)\n", "$$\na\n$$ {#eq-x}", "$$a$$\n:eqlabel:`eq-x`", "```{math}\n:label: eq-x\na\n```"],
)
def test_labels_outside_the_formula(note):
    assert [(f.label, latex(f.tokens)) for f in of_kind(Formula, note, "note.md")] == [("eq-x", "a")]


def test_prose_loses_its_markup():
    note = "A **positive\ndefinite** [matrix $A$](a_(b).md) <em>by</em> @eq-x, {eq}`y_z`."
    note += "\n- one\n- two &amp; _three_"
    assert prose(note) == "A positive definite matrix # by \\eqref{eq-x}, \\eqref{y_z}.\n\none\n\ntwo & three"


def test_headings_and_titled_blocks():
    note = "## Two\n\n**Theorem:** a\n\n*Example 2.* b\n\n**Bold** c\n\n::: {#lem-x}\nd\n:::\n\nOne\n===\n"
    assert headings(note) == [("Two", 2), ("Theorem", 6), ("Example 2", 6), ("Lemma", 6), ("", 6), ("One", 1)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("of size m m m and rows x i T x_i^T xiT, say", ["m", "x_i^T"]),
        ("where n = 1 n=1 n=1 holds", ["n=1"]),
        ("take ( a + b ) 2 (a + b)^2 (a+b)2 (twice)", ["(a+b)^2"]),
        ("so f ( x ) f(x) f(x).", ["f(x)"]),
        (r"then − 1 2 -\frac{1}{2} −21​ is it", [r"-\frac{1}{2}"]),
        (r"其中 θ ^ \hat{\theta} θ^为估计", [r"\hat{\theta}"]),
        (r"log ⁡ x ≤ x − 1 \log x \le x - 1 logx≤x−1", [r"\logx\lex-1"]),
        (
            r"A = ( a b ) A = \begin{pmatrix} a & b \end{pmatrix} A=(a​b​)",
            [r"A=\begin{pmatrix}a&b\end{pmatrix}"],
        ),
        ("it is very very very a a and b", []),
    ],
)
def test_pasted_formulas_stand_once(line, expected):
    assert formulas(line) == expected


def test_pasted_copies_leave_the_prose():
    assert prose("take ( a + b ) 2 (a + b)^2 (a+b)2 (twice), for m m m.") == "take # (twice), for #."


@pytest.mark.parametrize(
    ("typed", "tex"),
    [
        ("α − β × γ ≤ ∑ᵢ xᵢ²", r"\alpha - \beta \times \gamma \leq \sum_{i} x_{i}^{2}"),
        ("𝐗ᵀ𝛉 ∈ ℝⁿ", r"\mathbf{X}^{T}\boldsymbol{\theta} \in \mathbb{R}^{n}"),
        ("A⁻¹（x，y）＝½。", r"A^{-1}(x,y)=\frac{1}{2}."),
        ("ŷ + x̄ + µ", r"\hat{y} + \bar{x} + \mu"),
        ("√(a+b) + √12", r"\sqrt{(a+b)} + \sqrt{12}"),
        ("a\u00a0+\u200bb", "a + b"),
    ],
)
def test_unicode_arrives_in_tex_spelling(typed, tex):
    assert latex(tokenize(typed)) == tex.replace(" ", "")


def test_tokens_are_single_characters_and_commands():
    texts = [token.text for token in tokenize("12 \n ab\\%\\text{其}% gone\n\\begin {cases}")]
    assert texts == ["1", "2", " ", "a", "b", "\\%", "\\text", "{", "其", "}", "\\begin{cases}"]


@pytest.mark.parametrize(
    ("note", "covered"),
    [
        ("$x$\n\n<!-- stepcheck: skip -->\n$$\na \\\\\nb\n$$\n$y$", "a \\\\\nb"),
        ("$x$\n\n$a = b$ <!-- stepcheck: skip it is rounded -->\n$y$", "a = b"),
        ("$$\na \\\\\nb % stepcheck: skip\n\\\\ c\n$$", "b"),
        ("$$\na \\\\\n% stepcheck: skip\nb\n\\\\ c\n$$", "b"),
    ],
)
def test_skip_covers_its_own_line_or_what_follows(note, covered):
    assert directives(note) == [("skip", covered)]


def test_an_assumption_comes_before_the_formula_on_its_line():
    pieces = read_text("$a = b$ <!-- stepcheck: assume $A$ is symmetric -->").pieces
    assert [type(piece) for piece in pieces] == [Directive, Formula]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("$A$ is symmetric", ["$A", "is symmetric"]),
        ("A is a symmetric matrix", ["$A", "is a symmetric matrix"]),
        ("b = Ax and x > 0", ["$b=Ax", "and", "$x>0"]),
        (r"A, B \in R^n", [r"$A,B\inR^n"]),
    ],
)
def test_assumptions_need_no_dollars(text, parts):
    content = read_assumption(text).content
    assert [f"${latex(p.tokens)}" if isinstance(p, Formula) else p.text.strip() for p in content] == parts


@pytest.mark.parametrize("comment", ["skipp", "assume", "", "skip"])
def test_a_malformed_or_idle_comment_is_reported(comment):
    (problem,) = formulas(f"<!-- stepcheck: {comment} -->")
    assert problem.startswith("!") and "skip" in problem
