import re
from dataclasses import replace
from pathlib import Path

import pytest

from stepcheck.handout import Chain, Figure, Handout, Paragraph, Section
from stepcheck.judge import check_document
from stepcheck.publish import PublishError, render_notes, render_report
from stepcheck.read import read_text
from stepcheck.results import Counterexample, FileResult, Finding, Fix

HOSTILE = (
    r"\input{missing} \write18{true} ^^5cinput \csname x\endcsname } % # ~ _ & \end{document} "
    "<script>window.ran = 1</script> <img src=x onerror='window.ran = 1'> "
    "[a](b) ``` \x00\x1b \\VAR{1} {{ 1 }}"
)


@pytest.fixture
def hostile_results(step):
    everywhere = f"{HOSTILE} ${HOSTILE}$ $\\text{{<script>window.ran = 1</script>}}$"
    example = Counterexample({HOSTILE: HOSTILE, "x": "[[[1]], 2]"}, HOSTILE, "[]", everywhere)
    finding = Finding(
        "refuted", everywhere, everywhere, (everywhere,), (), None, example, HOSTILE, (Fix(everywhere),)
    )
    return [
        FileResult(HOSTILE, (step(HOSTILE, "b", finding, premise=HOSTILE),), HOSTILE),
        FileResult("[x" * 90),
    ]


@pytest.fixture
def hostile_handout(line):
    rows = (line("a", r"\input{missing} </span><script>window.ran = 1</script>", HOSTILE),)
    return Handout(HOSTILE, (Section(HOSTILE), Paragraph(HOSTILE), Chain(rows), Section(r"$\lambda^2$ λ 岭")))


def test_a_report_opens_with_the_summary_and_the_mistakes(results):
    text = render_report(results, Path("report.md")).decode()
    expected = [
        "1 mistake found in 6 steps of 2 files. 1 file could not be read.",
        "**Not checked:** photo.md: not a text file",
        "## Mistakes",
        r"with $`X = \begin{bmatrix} 1 & 0 \\ 2 & 1 \end{bmatrix}`$",
        r"**Fix:** write $`2 \lambda`$ here",
        "## Steps of ridge.md",
        "**Method:** Both sides expand",
        "12 random trials with $`(N, p) = (3, 2), (5, 4)`$; relative error at most $`10^{-15}`$; seed 2718",
        r"**Unstated condition:** $`X^{\top} X`$ is invertible",
        "**Rests on:** the mistake on line 14",
        r"`L_{\text{损失}} = \mystery{w}`",
    ]
    places = [text.index(part) for part in expected]
    assert places == sorted(places)


def test_markdown_keeps_to_what_github_renders(step):
    finding = Finding("open", r"矩阵$\operatorname{tr} A_{i<j}$的迹")
    text = render_report([FileResult("a.md", (step(finding=finding),))], Path("r.md")).decode()
    assert r"矩阵 $`\mathop{\mathrm{tr}} A_{i< j}`$ 的迹" in text


def test_markdown_holds_no_markup_from_a_note(hostile_results, hostile_handout):
    for text in render_report(hostile_results, Path("r.md")), render_notes([hostile_handout], Path("n.md")):
        outside_code = re.sub(r"(?<!\\)(`+)(?!`).*?(?<!`)\1(?!`)", "", text.decode(), flags=re.DOTALL)
        assert "&lt;script&gt;" in outside_code
        assert not re.search(r"<script|<img|\[a\]\(b\)|\x1b", outside_code)


def test_tex_shows_every_kind_of_step_and_obeys_no_note(results, hostile_results, typeset):
    text = typeset(render_report(results + hostile_results, Path("r.tex")))
    for part in ("Counterexample", "岭回归的", "ℝ", r"\input{missing}", r"\write18{true}", "^^5cinput"):
        assert part in text


def test_tex_notes_have_contents_numbers_reasons_and_figures(handout, hostile_handout, typeset, tmp_path):
    latex = render_notes([handout, hostile_handout], tmp_path / "n.tex")
    text = typeset(latex, {"path.png": tmp_path / "path.png"})
    assert text.count("The minimum") == 2
    for part in ("(5)", "令梯度为零", "It costs 5% & more.", "Figure 1", r"\write18{true}"):
        assert part in text


def test_the_page_filters_by_verdict_and_runs_nothing_from_a_note(results, hostile_results, browse):
    script = """[window.ran ?? 0, document.body.scrollWidth <= innerWidth,
    ...["proved", "open", "all"].map(value => {
        document.querySelector(`[value=${value}]`).click();
        return [...document.querySelectorAll(".file .step")]
            .filter(e => e.checkVisibility()).map(e => e.classList[1]);
    })]"""
    ran, fits, proved, undecided, everything = browse(
        render_report(results + hostile_results, Path("r.html")), script
    )
    assert (ran, fits, proved, undecided, len(everything)) == (0, True, ["proved"] * 2, ["open"], 7)


def test_html_notes_need_no_other_file(handout, hostile_handout, browse):
    page = render_notes([handout, hostile_handout], Path("n.html"))
    assert not re.search(rb"""(src|href)="(?!data:|#)|url\((?!data:)""", page.split(b"<script>")[0])
    ran, text = browse(page, "[window.ran ?? 0, document.body.innerText]")
    assert ran == 0
    assert "中加入惩罚项" in text
    assert "<script>window.ran = 1</script>" in text


def test_a_pdf_is_the_same_every_time(handout, xelatex):
    first, second = (render_notes([handout], Path(name)) for name in ("a.pdf", "b.pdf"))
    assert first.startswith(b"%PDF")
    assert first == second


def test_a_pdf_without_tex_says_what_to_install(results, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PublishError, match="needs xelatex"):
        render_report(results, Path("r.pdf"))


def test_notes_own_up_to_a_step_that_is_not_proved(handout):
    text = render_notes([handout], Path("n.md")).decode()
    assert "3 of 4 steps proved" in text
    assert "(6) solve; tested on random data, not proved" in text


def test_notes_are_refused_for_a_refuted_derivation(line):
    wrong = Handout("Wrong", (Chain((line("1", "2", finding=Finding("refuted", "differs")),)),))
    with pytest.raises(PublishError, match=r"refuted derivation \(ridge.md:1\)"):
        render_notes([wrong], Path("n.md"))


def test_a_figure_is_never_replaced(handout, xelatex, tmp_path):
    (tmp_path / "path.pdf").write_bytes(b"figure")
    with pytest.raises(PublishError, match="is a figure"):
        render_notes([handout], tmp_path / "path.pdf")


def test_figures_are_linked_from_the_output(handout, tmp_path):
    assert "![Figure 1](../path.png)" in render_notes([handout], tmp_path / "out" / "n.md").decode()
    with pytest.raises(PublishError, match=r"has no \.svg or \.png file"):
        render_notes([replace(handout, blocks=(Figure(str(tmp_path / "lost"), ""),))], tmp_path / "n.md")


def test_a_template_can_replace_one_block_and_its_values_are_escaped(results, tmp_path):
    template = r'\BLOCK{ extends "stepcheck/report.tex.j2" }'
    template += r"\BLOCK{ block header }\par\VAR{report.title}\BLOCK{ endblock }"
    (tmp_path / "report.tex.j2").write_text(template, "utf-8-sig")
    text = render_report(results, Path("r.tex"), title="box 100%", templates=tmp_path).decode()
    assert r"\par box 100\%" in text
    assert r"\section{Mistakes}" in text


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("\n{{ report.nothing }}", r"report\.md\.j2:2: .*nothing"),
        ("{% if %}", r"report\.md\.j2:1: Expected an expression"),
        ('{% include "lost.j2" %}', "no template lost.j2"),
    ],
)
def test_a_faulty_template_is_named(results, tmp_path, template, message):
    (tmp_path / "report.md.j2").write_text(template)
    with pytest.raises(PublishError, match=message):
        render_report(results, Path("r.md"), templates=tmp_path)


@pytest.mark.parametrize("name", ["long.md", "long.tex"])
def test_long_rows_read_back(line, name):
    factors = [f"(x + {k})" for k in range(1, 13)]
    terms = " + ".join(f"{k} x" for k in range(1, 31))
    rows = [
        line(" ".join(factors), " ".join(reversed(factors))),
        line("465 x", terms),
        line(r"\frac{465 x}{2}", rf"\frac{{{terms}}}{{2}}"),
    ]
    notes = Handout("Long", (Paragraph(r"Let $x \in \mathbb{R}$."), *(Chain((row,)) for row in rows)))
    steps = check_document(read_text(render_notes([notes], Path(name)).decode(), name))
    assert [step.finding.verdict for step in steps] == ["proved"] * 3
