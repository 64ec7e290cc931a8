import pytest

from stepcheck.read import tokenize
from stepcheck.read.document import Formula
from tests.read.reading import directives, formulas, headings, latex, of_kind, prose


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\newcommand{\n}[2][2]{|#2|_#1} \n{x} \n[1]y", "|x|_2|y|_1"),
        (r"\newcommand*\a{x}\renewcommand{\a}{y}\providecommand{\a}{z}\a", "y"),
        (r"\def\p(#1,#2){#2#1}\p(a,{b,c})", "{b,c}a"),
        (r"\def\mk#1{\def#1##1{f(##1)}}\mk\g\g x", "f(x)"),
        (r"\let\old\sum\renewcommand{\sum}{\old\limits}\sum", r"\sum\limits"),
        (r"\DeclareMathOperator*{\am}{argmin}\am", r"\operatorname{argmin}"),
        (r"\DeclarePairedDelimiter\p{[}{]}\p*{a}\p[\big]{b}", r"\left[a\right]\left[b\right]"),
        (r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1,#2}\ip ab", r"\left(a,b\right)"),
        (r"\NewDocumentCommand\E{o m}{E\IfValueT{#1}{_#1}[#2]}\E{x}\E[q]{y}", "E[x]E_q[y]"),
        (r"\def\s{a+b}\frac\s\s\hat\s", r"\frac{a+b}{a+b}\hat{a+b}"),
        (r"\def\d#1{\expandafter\def\csname b#1\endcsname{{\bf #1}}}\d x\bx", r"{\bfx}"),
        (r"\def\l#1{\ifx\l#1\else(#1)\expandafter\l\fi}\l ab\l c", "(a)(b)c"),
        (r"\newcommand\p[1][]{\ifthenelse{\equal{#1}{}}{p}{p_#1}}\p\p[2]", "pp_2"),
        (r"\def\p#1{\ifx&#1&p\else q\fi\if\relax\detokenize{#1}\relax r\fi}\p{}\p1", "prq"),
        (r"\ifshort a\else b\fi", r"\ifshortab"),
        (r"\def\eqref#1{equation #1}\eqref{a}", r"\eqref{a}"),
        (r"\pdv[2]{f}{x}", r"\frac{\partial^{2}f}{\partialx^{2}}"),
        (r"\providecommand{\norm}[1]{N#1}\norm x", "Nx"),
        (r"\ifdefined\a 1\else 2\fi \iffalse 3\iftrue 4\fi\fi \iff", r"2\iff"),
        (r"a \pause \uncover<2->{&= b} \alert<3>{c} \ensuremath{d}", "a&=bcd"),
        (r"\only<1>{?}\only<2>{b} + \only<3->{c}\only<4->{d}", "b+cd"),
    ],
)
def test_macros(source, expected):
    assert latex(tokenize(source)) == expected


def test_arguments_keep_their_place_and_a_macros_own_tokens_span_its_use():
    source = r"\def\sq#1{#1^\two}\def\two{2} \sq{y}"
    found = [(t.text, source[t.start : t.end], t.typed) for t in tokenize(source)]
    assert found == [("y", "y", True), ("^", r"\sq{y}", False), ("2", r"\sq{y}", False)]


@pytest.mark.parametrize("name", ["note.md", "note.tex"])
@pytest.mark.parametrize("definition", [r"\def\a{\a}", r"\def\a{x\a\a}", r"\def\a{\b x}\def\b#1{\b{#1#1}}"])
def test_a_runaway_macro_costs_one_formula(definition, name):
    first, second = formulas(f"${definition}$ $1 + \\a$ and $b$", name)
    assert first.startswith("! \\a expands to more than") and second == "b"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"$a$ $$b$$ \(c\) \[d\] \$ % $e$", ["a", "b", "c", "d"]),
        (r"$a$$b$", ["a", "b"]),
        (r"$a \text{ if $b$}$", [r"a\text{if$b$}"]),
        (r"\verb|$a$| \url{a%b} $c$ \begin{verbatim}$d$\end{verbatim}", ["c"]),
        (r"\def\x{\ensuremath{\mathbf x}} \x and $2\x$", [r"\mathbfx", r"2\mathbfx"]),
        (r"\def\x{\ifmmode y\else $y$\fi} \x and $\x$", ["y", "y"]),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} \be a \ee", [r"\begin{equation}a\end{equation}"]),
        (r"\newenvironment{m}{\[}{\]} \begin{m} a \end{m}", ["a"]),
        (r"\newenvironment{m}{\align}{\endalign} \begin{m} a \end{m}", [r"\begin{align}a\end{align}"]),
        (r"\NewEnviron{m}{\[\BODY\]} \begin{m} a \end{m}", ["a"]),
        (r"\renewenvironment{gather}{\x}{\y} \begin{gather}a\end{gather}", [r"\begin{gather}a\end{gather}"]),
        (r"\newif\ifkey \ifkey $a$ \else $b$ \fi \iffalse $c$ \fi", ["a", "b"]),
        (r"\usepackage{physics} $\qty(a) \vb{x}$", [r"(a)\mathbf{x}"]),
        ("$a = b\n\nnext $c$", ["! this $ is never closed", "c"]),
        ("\\[ a = b\n\nThe next one is \\[ c \\]", ["! this \\[ is never closed", "c"]),
        (r"\title{$a$} $b$ \begin{document} $c$ \end{document} $d$", ["c"]),
    ],
)
def test_formulas(body, expected):
    assert formulas(body, "note.tex") == expected


def test_tokens_point_into_the_file():
    note = "Größe % c\r\n\\begin{align}\r\n a &= b\r\n\\end{align}"
    (formula,) = of_kind(Formula, note, "note.tex")
    sign = next(token for token in formula.tokens if token.text == "=")
    place = formula.source.place(sign.start, sign.end)
    assert (place.line, place.column, formula.display) == (3, 5, True)


def test_prose_loses_its_commands():
    note = r"A \emph{symmetric}~$A$\cite[p.~1]{k}, by H\"older and \cref{a}."
    note += r"\begin{itemize}\item<2-> x\end{itemize}"
    assert prose(note, "note.tex") == "A symmetric #, by Hölder and \\eqref{a}.\n\nx"


def test_headings():
    note = r"""\newtheorem{satz}{Theorem}[section] \section*{One} \begin{frame}[t]{Slide} \end{frame}
    \begin{satz} a \end{satz} \begin{proof} b \end{proof}

    \textbf{Example 2.} an \textbf{example}"""
    titled = [("Theorem", 6), ("", 6), ("Proof", 6), ("", 6), ("Example 2", 6)]
    assert headings(note, "note.tex") == [("One", 2), ("Slide", 5), *titled]


@pytest.mark.parametrize("note", [r"\noindent{\bf Proof.} a", r"\begin{block}{Proof} a \end{block}"])
def test_other_ways_to_start_a_proof(note):
    assert headings(note, "note.tex") == [("Proof", 6)]


def test_comments():
    note = "% stepcheck: assume $x > 0$\n\\begin{document}\n% stepcheck: skip\n\\[ a \\]\n\\end{document}"
    assert directives(note, "note.tex") == [("assume", "$x > 0$"), ("skip", "a")]
