"""Two notes on regression that hold the classic mistakes."""

from pathlib import Path

PENALISED = r"""
The design is $A \in \mathbb{R}^{r \times c}$, with $b \in \mathbb{R}^{r}$ and $u \in \mathbb{R}^{c}$.
We minimise
$$F(u) = \frac{1}{2} \|b - Au\|_2^2 + \kappa u^T u$$
and set the gradient to zero, which gives
\begin{aligned}
& \nabla F(u) = 0 \\
& \nabla (b - Au)^T (b - Au) + \kappa \nabla u^T u = 0 \\
& \nabla (-2 u^T A^T b + u^T A^T A u) + 2 \kappa u = 0 \\
& -2 A^T b + 2 A^T A u + 2 \kappa I u = 0 \\
& u = (A^T A + \kappa I)^{-1} A^T b
\end{aligned}
"""
POSTERIOR = r"""
Take $a_k \in \mathbb{R}^d$ and $t_k \in \mathbb{R}$ for $k = 1, \dots, M$. Likelihood and prior are
$$p(t_k | v) = \frac{1}{\sqrt{2\pi} s} \exp\left(-\frac{(t_k - v^\top a_k)^2}{2 s^2}\right)$$
$$p(v) = \frac{1}{\sqrt{2\pi} \tau^2} \exp\left(-\frac{\|v\|^2}{2 \tau^2}\right)$$
$$p(t_k | v) \cdot p(v) = \frac{1}{2 \pi s \tau} \exp\left(-\frac{(t_k - v^\top a_k)^2}{2 s^2} - \frac{\|v\|^2}{2 \tau^2}\right)$$
The most probable weights are
\begin{aligned}
\hat{v} &= \arg\max_v p(v | T) \\
&= \arg\max_v \prod_{k=1}^M p(t_k | v) \cdot p(v) \\
&= \arg\max_v \sum_{k=1}^M \log [p(t_k | v) \cdot p(v)] \\
&= \arg\max_v \sum_{k=1}^M -\frac{(t_k - v^\top a_k)^2}{2 s^2} - \frac{\|v\|^2}{2 \tau^2} \\
&= \arg\min_v \sum_{k=1}^M (t_k - v^\top a)^2 + \frac{M s^2}{\tau^2} \|v\|^2
\end{aligned}
"""  # noqa: E501


def test_a_half_dropped_from_one_term_is_refuted_and_the_rest_rests_on_it(steps_of):
    *_, slip, first, second, solution = steps_of(PENALISED)
    assert (slip.place.line, slip.finding.verdict) == (8, "refuted")
    assert r"write $2$ before $\kappa \nabla u^T u$" in [fix.description for fix in slip.finding.fixes]
    assert not any(fix.safe for fix in slip.finding.fixes)
    assert [(s.finding.verdict, s.rests_on) for s in (first, second, solution)] == [
        ("proved", slip.place)
    ] * 3
    assert "invertible" in solution.finding.conditions[0]


def test_without_the_penalty_every_step_is_proved(steps_of):
    note = PENALISED
    for penalty in (
        r"+ \kappa u^T u",
        r"+ \kappa \nabla u^T u",
        r"+ 2 \kappa u",
        r"+ 2 \kappa I u",
        r"+ \kappa I",
    ):
        note = note.replace(penalty, "")
    steps = steps_of(note)
    assert [step.finding.verdict for step in steps] == ["given"] * 2 + ["proved"] * 4
    assert steps[-1].finding.conditions == (r"$A^\top A$ is invertible",)


def test_the_three_slips_in_a_posterior_are_found(steps_of):
    found = {step.place.line: step.finding for step in steps_of(POSTERIOR)}
    assert {line: finding.verdict for line, finding in found.items() if line > 4} == {
        5: "refuted",
        8: "given",
        9: "proved",
        10: "refuted",
        11: "proved",
        12: "refuted",
    }
    assert "does not integrate to 1" in found[5].fixes[-1].description
    assert "counted $M$ times" in found[10].message
    assert found[12].fixes[0].replacement == "_{k}"


def test_the_example_holds_one_mistake(steps_of):
    steps = steps_of((Path(__file__).parents[2] / "examples" / "ridge.md").read_text("utf-8"))
    assert [step.finding.verdict for step in steps].count("refuted") == 1
    assert {step.finding.verdict for step in steps} == {"given", "proved", "refuted"}


def test_unlike_objectives_may_share_their_optimum(steps_of):
    note = r"""
Let $S \in \mathbb{R}^{n \times n}$ be positive definite, $a, w \in \mathbb{R}^n$ and $r = w - a$. Then
$$\arg\min_w r^\top r = \arg\min_w (w - a)^\top S (w - a)$$
and so
$$\arg\min_w \|w - a\|^2 = \arg\min_w (w + a)^\top S (w + a)$$
"""
    assert [step.finding.verdict for step in steps_of(note)[-2:]] == ["tested", "refuted"]


def test_a_slip_between_unlike_objectives_is_named(steps_of):
    step = steps_of(r"Let $a > 0$. Then $$\arg\min_x (x-a)^2 = \arg\min_x (e^{x+a} - x)$$")[-1]
    assert step.finding.message.endswith("a sign is wrong")
    assert step.finding.fixes[0].description == "change the sign of $a$"
