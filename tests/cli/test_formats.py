import json
from dataclasses import replace

import pytest

from stepcheck.render.github import as_github
from stepcheck.render.json import as_json
from stepcheck.render.plain import plain_math
from stepcheck.render.sarif import as_sarif
from stepcheck.render.text import TextStyle, as_text
from stepcheck.results import Counterexample, FileResult, Finding, Fix, Place, Step

SIGN = Place("a, b.md", 9, 7, 9, 8)
FIX = Fix(r"write $2\lambda$", Place("a, b.md", 9, 9, 9, 16), r"2\lambda", safe=True)
FINDING = Finding(
    "refuted", "50% {is} lost", counterexample=Counterexample({r"\lambda": "1"}, "2", "1"), fixes=(FIX,)
)
MISTAKE = Step(SIGN, "x", "=", r"\lambda", FINDING, excerpt={9: r"故\t$$x = \lambda$$".replace(r"\t", "\t")})
OPEN = Step(
    Place("a, b.md", 12, 1, 12, 2), "x", "=", "y", Finding("open", "$y$ is unexplained"), rests_on=SIGN
)
RESULTS = [FileResult("a, b.md", (MISTAKE, OPEN)), FileResult("c.md", error="the file is empty")]


def test_text():
    assert as_text(RESULTS, TextStyle()) == (
        r"""open: a, b.md:12:1: y is unexplained

error: 50% {is} lost
  a, b.md:9:7
  9 | 故 $$x = \lambda$$
    |          ^^^^^^^ write 2\lambda
  with λ = 1: the left side is 2 and the right side is 1
  fix: write 2λ
  1 later step rests on this one

error: c.md: the file is empty

2 steps in 1 file: 1 refuted, 1 open; 1 file not checked
--fix may mend 1 mistake; --diff shows how
"""
    )


def test_a_long_line_is_cut_around_the_caret():
    place = Place("a.md", 1, 501, 1, 502)
    step = Step(place, "", "=", "", Finding("refuted", "no"), excerpt={1: "x" * 500 + "=" + "y" * 500})
    line, carets = as_text([FileResult("a.md", (step,))], TextStyle(width=80)).splitlines()[2:4]
    assert len(line) <= 80 and line.index("=") == carets.index("^")


def test_open_steps_do_not_drown_the_mistakes():
    results = [FileResult("a.md", (OPEN,) * 50)]
    assert "40 more" in as_text(results, TextStyle())
    assert as_text(results, TextStyle(verbose=True)).count("unexplained") == 50


@pytest.mark.parametrize("verbose", [False, True])
def test_a_note_cannot_steer_the_terminal(verbose):
    text = "\x1b[2J\x9b\u202e\r$\x1b]0;$"
    example = Counterexample({text: text}, text, text, text)
    finding = Finding(
        "refuted", text, text, (text,), (text,), None, example, text, (replace(FIX, replacement=text),)
    )
    steps = [replace(MISTAKE, finding=finding, excerpt={9: text})]
    steps.append(Step(replace(SIGN, path=text), text, text, text, replace(finding, verdict="proved"), text))
    output = as_text([FileResult(text, tuple(steps), text)], TextStyle(verbose=verbose))
    assert not set("\x1b\x9b\u202e\r") & set(output)


def test_colour_obeys_no_color(write, stepcheck, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in stepcheck("check", "gone.md").out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[" not in stepcheck("check", "gone.md").out


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\left(\mathbf{X}^\top X + \lambda I\right)^{-1}", "(Xᵀ X + λ I)⁻¹"),
        (r"\frac{a + b}{2\sigma^2}", "(a + b)/(2σ²)"),
        (r"\frac{1}{2} \|\hat{w}\|^2", "(1/2) ‖w\u0302‖²"),
        (r"\operatorname{tr}(A) + \log x_{ab}", "tr(A) + log x_(ab)"),
        (r"e^{a+b} \in \mathbb{R}", "e^(a+b) ∈ ℝ"),
    ],
)
def test_mathematics_as_plain_text(latex, text):
    assert plain_math(latex) == text


def test_json_flattens_the_finding_into_the_step():
    step = json.loads(as_json(RESULTS))["files"][0]["steps"][0]
    assert (step["line"], step["column"], step["verdict"], step["right"]) == (9, 7, "refuted", r"\lambda")
    assert step["fixes"][0]["place"]["column"] == 9 and step["counterexample"]["values"] == {r"\lambda": "1"}


def test_github_annotations_are_escaped():
    mistake, unreadable = as_github(RESULTS).splitlines()
    assert mistake.startswith("::error title=stepcheck (refuted),file=a%2C b.md,line=9,endLine=9,col=7,")
    assert "::50%25 {is} lost%0A" in mistake and unreadable.endswith("file=c.md::the file is empty")
    assert len(as_github(RESULTS, strict=True).splitlines()) == 3


def test_sarif():
    (run,) = json.loads(as_sarif(RESULTS, "1.0"))["runs"]
    mistake, unreadable = run["results"]
    assert mistake["message"]["text"].startswith("50% {{is}} lost")
    assert mistake["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b.md"},
        "region": {"startLine": 9, "startColumn": 7, "endLine": 9, "endColumn": 8},
    }
    assert unreadable["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
