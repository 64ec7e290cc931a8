"""Any text can be read: no exception, and every token points into it."""

import random

import pytest

from stepcheck.read import ReadError, read_text, tokenize
from stepcheck.read.document import Formula
from stepcheck.render.plain import plain_math

MATH = r"""{ } { } [ ] < > ( ) # #1 #2 ## \a \b \a{ \def \let \newcommand \newenvironment \NewDocumentCommand
\DeclarePairedDelimiter \DeclareMathOperator \newtheorem \iffalse \ifx \ifdefined \else \fi \only \IfValueTF
\csname \endcsname \expandafter \ifthenelse \if \relax \NewEnviron \BODY
\@ifstar \pdv \frac \sqrt \hat \text \ensuremath \\ \ & &lt; &#00; % ^ _ * = m o x x 1 √ ² ŷ ½ 𝐱 （ 中 """
MARKUP = r"""$ $ $$ $$ \[ \] \( \) \\( ` ``` ```math ```{note} ::: --- > # - **Proof:** <!-- --> stepcheck:
skip assume \begin{align} \end{align} \begin{frame} \begin{document} \input \usepackage \section \textbf
\item \verb \' ]( {eq} macros: layout:"""


def soup(seed, words):
    rng = random.Random(seed)
    choices = [
        *words.split(),
        "\u0302",
        "\u200b",
        *" " * 12,
        *"\n" * 6,
        "\n\n",
        "\n\n    ",
        "\r\n",
        "\t",
        "\0",
    ]
    return "".join(rng.choice(choices) for _ in range(rng.randrange(1, 40)))


@pytest.fixture(autouse=True)
def small_limit(monkeypatch):
    monkeypatch.setattr("stepcheck.read.limits.MACRO_TOKENS", 500)


@pytest.mark.parametrize("name", ["note.md", "note.tex"])
def test_any_note(name):
    for seed in range(2000):
        text = soup(seed, MATH + MARKUP)
        for piece in read_text(text, name).pieces:
            if isinstance(piece, Formula):
                assert 0 <= piece.start <= piece.end <= len(text), text
                assert all(t.text and 0 <= t.start <= t.end <= len(text) for t in piece.tokens), text


def test_any_formula():
    for seed in range(2000):
        text = soup(seed, MATH)
        assert "\n" not in plain_math(text)
        try:
            assert all(0 <= t.start <= t.end <= len(text) for t in tokenize(text)), text
        except ReadError as error:
            assert "expands to more than" in str(error)
