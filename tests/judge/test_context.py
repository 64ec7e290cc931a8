"""Which facts a step may use, and what its result says about them."""

import pytest


def test_a_theorem_does_not_prove_itself(steps_of):
    note = "**Theorem:** Let $x$ be real. Then\n$$g(x) = x^2$$\n**Proof:**\n$$2 g(x) + 1 = 2 x^2 + 1$$"
    assert "proved" not in [step.finding.verdict for step in steps_of(note)][1:]


@pytest.mark.parametrize(("sign", "verdict"), [("-", "proved"), ("+", "refuted")])
def test_a_theorem_is_checked_against_the_end_of_its_proof(verdicts, sign, verdict):
    note = rf"""**Theorem:** Let $a$ and $b$ be positive. Then
$$h = a + \ln a {sign} \ln b$$
**Proof:** By its definition,
$$h = a + \ln \frac{{a}}{{b}}$$"""
    assert verdicts(note)[0] == verdict


def test_the_facts_used_are_named(steps_of):
    *_, step = steps_of("Let $u = a + b$.\n\nLet $v = a - b$.\n\nLet $w = 7a$. So\n$$u v = a^2 - b^2$$")
    assert sorted(step.finding.uses) == ["the equation on line 1", "the equation on line 3"]


def test_a_chain_continues_in_a_later_display(verdicts):
    assert verdicts("$$f = (a + b)^2$$\nand so\n$$= a^2 + 2ab + b^2$$") == ["given", "proved"]
    assert verdicts("$$f = (a + b)^2$$\nThis gives\n$$f = a^2 + 3ab + b^2$$") == ["given", "refuted"]


def test_a_name_may_be_defined_again(verdicts):
    assert verdicts("Let\n$$f = (a + b)^2$$\nNow let\n$$f = (a - b)^2$$") == ["given", "given"]


def test_a_value_for_one_case_does_not_hide_a_slip_in_another(verdicts):
    note = r"""If $m = 0$ there is nothing to do.
$$u = 1$$
$$v = 2$$
In general,
$$\begin{aligned} r &= (x + m)^2 \\ &= x^2 - 2 x m + m^2 \end{aligned}$$"""
    assert verdicts(note)[-1] == "refuted"


def test_a_constraint_met_in_a_degenerate_way_confirms_nothing(verdicts):
    note = r"""We know that $\binom{n}{k} \binom{k}{m} = \binom{n}{m} \binom{n-m}{k-m}$. Hence
$$\begin{aligned} r &= \binom{n}{m} (1 - p + p - q)^{n-m} \\ &= \binom{n}{m} (1 + q)^{n-m} \end{aligned}$$"""
    assert verdicts(note)[-1] not in ("proved", "tested")


def test_a_model_does_not_make_the_data_vary(verdicts):
    note = r"""Assume $y = a x + \varepsilon$. Then
$$\frac{\partial}{\partial a} (y - a x)^2 = -2 x (y - a x)$$"""
    assert verdicts(note)[-1] == "proved"


def test_the_derivative_of_an_unexplained_symbol_is_not_zero(verdicts):
    assert "proved" not in verdicts(r"We get $$\frac{\partial L}{\partial w} + 1 = 1$$")


def test_an_unstated_sign_is_a_condition(steps_of):
    (step,) = steps_of(r"$$\sqrt{2 \pi \sigma^2} = \sigma \sqrt{2 \pi}$$")
    assert (step.finding.verdict, step.finding.conditions) == ("proved", (r"$\sigma$ is positive",))


def test_a_claim_is_not_its_own_condition(verdicts):
    assert "proved" not in verdicts("$$A = A^T$$")


def test_an_open_step_says_what_is_missing(steps_of):
    *_, step = steps_of(r"$$\begin{aligned} r &= a + b + 1 \\ &= c + 1 \end{aligned}$$")
    assert step.finding.verdict == "open" and "$c$" in step.finding.message


def test_a_comment_can_assume_or_skip(verdicts):
    chain = "$$\\begin{aligned} r &= a + b + 1 \\\\\n &= c + 1 %s\n\\end{aligned}$$"
    assert verdicts("<!-- stepcheck: assume c = a + b -->\n" + chain % "")[-1] == "proved"
    assert verdicts(chain % "% stepcheck: skip")[-1] == "given"


def test_an_unreadable_side_costs_only_its_own_steps(verdicts):
    note = r"$$\begin{aligned} r &= (a + b \\ &= a + b \\ &= b + a \end{aligned}$$"
    assert verdicts(note) == ["open", "open", "proved"]


def test_an_unknown_operator_does_not_commute(verdicts):
    assert "proved" not in verdicts(r"$$a \boxplus b = b \boxplus a$$ $$\foo{a + b} = \foo{a} + \foo{b}$$")


def test_a_slip_that_is_not_carried_on_has_a_safe_fix(steps_of):
    note = r"$$\begin{aligned} (a+b)^2 - b^2 &= a^2 - 2ab \\ &= a (a + 2b) \end{aligned}$$"
    fix = steps_of(note)[0].finding.fixes[0]
    assert (fix.safe, fix.replacement, note[fix.place.column - 1]) == (True, "+", "-")


STATIONARY = r"""Let $S \in \mathbb{R}^{d \times d}$ be symmetric, $u \in \mathbb{R}^d$ and
$c \in \mathbb{R}$. Then
$$\frac{\partial}{\partial u} (u^T S u - c u^T u) = 2 S u - 2 c u.$$
Setting the gradient to zero gives %s"""


@pytest.mark.parametrize("delimiter", ["$", "$$"])
@pytest.mark.parametrize(("result", "verdict"), [("S u = c u", "proved"), ("S u = -c u", "refuted")])
def test_a_derivative_is_set_to_zero_in_words(verdicts, delimiter, result, verdict):
    assert verdicts(STATIONARY % f"{delimiter}{result}{delimiter}") == ["proved", verdict]


def test_a_solution_follows_from_an_equation_in_running_text(steps_of):
    note = r"""Let $K, B \in \mathbb{R}^{n \times m}$ and $S \in \mathbb{R}^{m \times m}$.
We find $K S = B$, and so
$$K = S^{-1} B.$$"""
    finding = steps_of(note)[-1].finding
    assert (finding.verdict, finding.fixes[0].replacement) == ("refuted", "B S^{-1}")


def test_the_fix_is_not_put_on_a_line_that_holds(steps_of):
    note = "\\begin{aligned} 2 (a - b) &= 2a - 2b \\\\\n &= 2a - b \\end{aligned}"
    fix = steps_of(note)[-1].finding.fixes[0]
    assert (fix.place.line, fix.replacement.strip()) == (2, "2")


def test_an_assumption_that_is_not_understood_is_reported(steps_of):
    (step,) = steps_of("<!-- stepcheck: assume $R$ is symetric -->")
    assert step.finding.verdict == "open" and "$R$" in step.finding.message


def test_a_slip_does_not_turn_arrays_into_scalars(verdicts):
    note = r"""$$c^T c = c + 1 + a^T a$$ and so
$$\begin{aligned} r &= (a^T c)^2 \\ &= a^T a c^T c \end{aligned}$$"""
    assert verdicts(note)[-1] not in ("tested", "proved")


def test_a_value_in_an_example_does_not_last(verdicts):
    note = r"""For example, a fair sign $X$ is random with $E[X] = 0$.
$$u = 1$$
$$v = 2$$
In general, for a constant $a$,
$$\begin{aligned} r &= E[(aX)^2] - (E[aX])^2 \\ &= a^2 E[X^2] + a^2 (E[X])^2 \end{aligned}$$"""
    assert verdicts(note)[-1] == "refuted"


@pytest.mark.parametrize("slip", ["(X X)^{-1} X^T y", "(X^T X)^{-1} X y"])
def test_a_lost_transpose_is_not_excused_by_symmetry(verdicts, slip):
    assert (
        verdicts(rf"\begin{{aligned}} b &= (X^T X)^{{-1}} X^T y \\ &= {slip} \end{{aligned}}")[-1]
        == "refuted"
    )


def test_a_lost_transpose_is_not_read_as_a_dot_product(verdicts):
    note = r"For $u, v \in \mathbb{R}^n$, $$(u + v)^T (u + v) = u u + 2 u^T v + v^T v$$"
    assert verdicts(note) == ["refuted"]


def test_a_transposed_sum_does_not_become_a_scalar(verdicts):
    note = r"""$$\begin{aligned} r &= 2 \cdot \frac{1}{2} (y - X b)^T V^{-1} (y - X b) \\
&= (y - X b) V^{-1} (y - X b) \end{aligned}$$"""
    assert verdicts(note)[-1] == "refuted"


def test_transposes_that_vanish_on_the_way_are_a_slip(verdicts):
    note = r"For $u \in \mathbb{R}^n$, $$2 (u^T u + 1) = 2 u u + 2$$"
    assert verdicts(note) == ["refuted"]


def test_a_point_that_the_text_names_does_not_fix_the_variable(verdicts):
    note = r"""The curve has a root at $x = a + b$.
$$u = 1$$
$$v = 2$$
$$\begin{aligned} r &= (x - a - b) (x + 2 a) + (x - a - b) \\ &= (x - a - b) (x + a + 1) \end{aligned}$$"""
    assert verdicts(note)[-1] == "refuted"


def test_a_matrix_times_a_written_zero_fits_any_sum(verdicts):
    note = r"For $A \in \mathbb{R}^{n \times n}$ and $m \in \mathbb{R}^n$, $$A \, 0_n + m = m$$"
    assert verdicts(note) == ["proved"]


def test_a_size_may_be_the_sum_of_two_others(verdicts):
    note = r"""Let $Z \in \mathbb{R}^{n \times p}$, $U \in \mathbb{R}^{n \times a}$,
$W \in \mathbb{R}^{n \times b}$.
$$Z^T Z = \begin{bmatrix} U & W \end{bmatrix}^T \begin{bmatrix} U & W \end{bmatrix}$$"""
    assert "refuted" not in verdicts(note)


def test_dividing_an_equation_by_an_undescribed_scalar_is_a_condition(steps_of):
    note = r"""Let $Q \in \mathbb{R}^{p \times p}$ be positive definite and $S \in \mathbb{R}^{p \times p}$.
$$\begin{aligned} & -c Q^{-1} + c Q^{-1} S Q^{-1} = 0 \\ \Rightarrow & Q^{-1} S = I \end{aligned}$$"""
    finding = steps_of(note)[-1].finding
    assert (finding.verdict, finding.conditions) == ("proved", ("$c$ is positive",))


def test_a_case_ends_when_the_text_moves_on(verdicts):
    note = r"""If $b = 1$, then
$$g = x^{b - 1}.$$
That is constant. The other cases take more work. We regroup:
$$\begin{aligned} r &= (b - 1) x^2 + x \\ &= x + (b - 1) x^3 \end{aligned}$$"""
    assert verdicts(note)[-1] == "refuted"


def test_an_example_in_running_text_ends_before_the_next_proof(verdicts):
    note = r"""For example, a fair sign $X$ is random with $E[X] = 0$. Now we derive the variance formula.

**Proof:** Expanding,
$$\begin{aligned} v &= E[(X - E[X])^2] \\ &= E[X^2 + 2 E[X] X + E[X]^2] \end{aligned}$$"""
    assert verdicts(note)[-1] == "refuted"
