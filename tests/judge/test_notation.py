"""Each spelling is read with its meaning: the identity is proved, and a wrong version of it is not."""

import pytest

DECLARED = r"Let $A, B \in \mathbb{R}^{n \times n}$, $x, y \in \mathbb{R}^n$ and $a, b, t > 0$. Then" + "\n"
IDENTITIES = [
    (r"{a \over b} b", "a"),
    (r"{5 \choose 2}", "10"),
    (r"\frac12 a", "a/2"),
    (r"log(ab) - log b", r"\ln a"),
    (r"\log_2 8", "3"),
    (r"\sqrt[3]{a^6}", "a^2"),
    (r"\sin^2 t + \cos^2 t", "1"),
    (r"x'Ay", r"y'A'x"),
    (r"(A^{-\top})^{\mathsf T} A", "I"),
    (r"||x||^2", r"\langle x, x \rangle"),
    (r"\lVert A \rVert_F^2", r"\mathrm{trace}(A^T A)"),
    (r"|AB|", r"\det A \cdot \det B"),
    (r"x \cdot y", r"\sum_i x_i y_i"),
    (r"x_1 y_1 + x_2 y_2 + \dots + x_n y_n", "x^T y"),
    (r"\sum_{i,j=1}^n A_{ij} x_i y_j", "x^T A y"),
    (r"\sum_{i=1}^n x_i + y_i", r"\mathbf{1}^T (x + y)"),
    (r"\sum_{i=1}^n \sum_{j \ne i} x_i x_j", r"(\sum_{i=1}^n x_i)^2 - x^T x"),
    (r"\underbrace{a + b}_{\text{both}} \phantom{= (} - \textcolor{red}{b}", r"\boxed{a}"),
    (r"\left[ t^2 \right]_0^a + \int_0^1 t \, dt", r"a^2 + \tfrac{1}{2}"),
    (r"\left. \frac{d}{dt} t^3 \right|_{t=a}", "3a^2"),
    (r"\frac{\partial}{\partial a^2} \ln a", r"\frac{1}{2a^2}"),
    (r"\frac{\partial}{\partial x_j} x^T x", "2 x_j"),
    (r"\nabla_x^2 \, x^T A x", "A + A^T"),
    (r"\begin{vmatrix} a & b \\ b & t \end{vmatrix}", "at - b^2"),
]


@pytest.mark.parametrize(("left", "right"), IDENTITIES)
def test_a_spelling_has_its_meaning(verdicts, left, right):
    assert verdicts(f"{DECLARED}$${left} = {right}$$") == ["proved"]
    assert verdicts(f"{DECLARED}$${left} = 3 \\cdot ({right})$$") not in (["proved"], ["tested"])


@pytest.mark.parametrize(
    "rows",
    [
        r"(a+b)^2 &= a^2 + b^2 \\ &\quad + 2ab",
        r"(a+b)^2 =& a^2 + b^2 + \\ & 2ab",
        r"&(a+b)^2 \\ &= a^2 + b^2 + 2ab \label{eq:x} \tag{3} \, .",
        r"(a+b)^2 &= \left( a^2 + b^2 \right. \\ & \left. + 2ab \right) && \text{by expanding}",
        r"(a+b)^2 &\overset{\eqref{eq:y}}{=} a^2 + b^2 & + 2ab \quad (1)",
    ],
)
def test_a_layout_is_one_step(verdicts, rows):
    assert verdicts(rf"\begin{{align}} {rows} \end{{align}}") == ["proved"]


@pytest.mark.parametrize(
    "ending", [r"\hspace{2em} \text{Algebra}", r"\hspace{1cm} \text{expand}", r"\hspace{1pt} 1"]
)
def test_a_wide_space_sets_a_remark_apart(verdicts, ending):
    assert verdicts(rf"$$(a + b)^2 = a^2 + 2 a b + b^2 {ending}$$") == ["proved"]
