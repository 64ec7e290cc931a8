"""Hand-built results and handouts, and the real tools that typeset them."""

import json
import os
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest

from stepcheck.handout import Chain, Declaration, Definition, Figure, Handout, Line, Paragraph, Section
from stepcheck.results import Counterexample, Evidence, FileResult, Finding, Fix, Place, Step

EVIDENCE = Evidence(({"N": 3, "p": 2}, {"N": 5, "p": 4}), trials=12, largest_error=1e-15, seed=2718)
PROVED = Finding("proved", "proved", "Both sides expand to the same sum of products.", evidence=EVIDENCE)
REFUTED = Finding(
    "refuted",
    "this equation does not follow from the one before",
    counterexample=Counterexample({"X": "[[1, 0], [2, 1]]", "y": "[3, 1]", r"\lambda": "1/2"}, "-2", "0"),
    difference=r"\lambda w",
    fixes=(Fix(r"write $2\lambda$ here"), Fix(r"write $\frac{\lambda}{2}$ on line 9")),
)
LONG_SUM = " + ".join(rf"\alpha_{{{k}}} x_{{{k}}}^\top \Sigma^{{-1}} x_{{{k}}}" for k in range(14))
CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()  # noqa: SIM905


def make_step(left="a", right="b", finding=PROVED, line=1, **more):
    return Step(Place("ridge.md", line, 1, line, 2), left, "=", right, finding, **more)


def make_line(left, right, reason="", finding=PROVED, follows=False):
    return Line(left, "=", right, reason, make_step(left, right, finding), follows)


@pytest.fixture
def step():
    return make_step


@pytest.fixture
def line():
    return make_line


@pytest.fixture
def results():
    conditional = Finding("proved", "proved", "Solving.", (r"$X^\top X$ is invertible",), evidence=EVIDENCE)
    steps = (
        make_step("J(w)", r"\|y - Xw\|^2 + \lambda \|w\|^2", Finding("given", "defines $J$"), 3),
        make_step("J(w)", r"y^\top y - 2 w^\top X^\top y + w^\top (X^\top X + \lambda I) w", line=5),
        make_step(r"X^\top (Xw - y) + 2\lambda w", "0", REFUTED, 14, premise=r"\nabla J(w) = 0"),
        make_step(
            "w", r"(X^\top X)^{-1} X^\top y", conditional, 15, rests_on=Place("ridge.md", 14, 1, 14, 2)
        ),
        make_step("S", rf"\exp\left( {LONG_SUM} \right)", Finding("tested", "agrees", evidence=EVIDENCE), 20),
        make_step(r"L_{\text{损失}}", r"\mystery{w}", Finding("open", "岭回归的 $L$ 没有定义, λ ∈ ℝ"), 22),
    )
    return [FileResult("ridge.md", steps), FileResult("photo.md", error="not a text file")]


@pytest.fixture
def handout(tmp_path):
    from matplotlib.figure import Figure as Plot

    plot = Plot(figsize=(4, 2))
    plot.subplots().plot([0, 1, 4])
    plot.savefig(tmp_path / "path.png")
    expansion = (
        make_line("J(w)", r"(y - Xw)^\top (y - Xw)", "the definition of the norm"),
        make_line("", rf"\frac{{{LONG_SUM}}}{{2}}"),
        make_line("", LONG_SUM, r"expand, since $w^\top X^\top y$ is a scalar and equals its own transpose"),
    )
    solution = (
        make_line(r"X^\top X w", r"X^\top y", "令梯度为零", Finding("given", "")),
        make_line("w", r"(X^\top X)^{-1} X^\top y", "solve", Finding("tested", "agrees"), follows=True),
    )
    blocks = (
        Declaration(r"Let $X \in \mathbb{R}^{N \times p}$."),
        Section("The objective $J$"),
        Definition(make_line("J(w)", r"\|y - Xw\|^2", finding=Finding("given", ""))),
        Paragraph("岭回归在损失$J$中加入惩罚项。\n\nIt costs 5% & more."),
        Chain(expansion),
        Section("The minimum"),
        Chain(solution),
        Figure(str(tmp_path / "path"), r"The path as $\lambda$ grows."),
    )
    return Handout("Ridge regression", blocks)


def find_tool(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get("STEPCHECK_REQUIRE_TOOLS") == "1":
        pytest.fail(f"{names[0]} is not installed, and STEPCHECK_REQUIRE_TOOLS=1")
    pytest.skip(f"{names[0]} is not installed")


@pytest.fixture
def xelatex():
    find_tool("xelatex")


@pytest.fixture
def typeset(xelatex, tmp_path):
    """Compiles LaTeX, fails on a lost character or a line off the page, and returns the PDF's text."""
    from stepcheck.publish.pdf import compile_pdf

    pdftotext = find_tool("pdftotext")

    def run(latex, files={}):  # noqa: B006
        pdf, log = compile_pdf(latex.decode(), files)
        assert re.findall(r"^(?:Missing character|Overfull \\hbox).*", log, re.MULTILINE) == []
        return subprocess.run(
            [pdftotext, "-layout", "-", "-"], input=pdf, capture_output=True, check=True
        ).stdout.decode()

    return run


@pytest.fixture
def browse(tmp_path):
    """Opens a page in Chromium, fails on a formula that KaTeX refuses, and evaluates `script` there."""
    chromium = find_tool("chromium", "chromium-browser", "google-chrome")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0

    def run(page, script="''"):
        probe = f"""<script>dispatchEvent(new Event("beforeprint"));  // which typesets everything
            document.body.textContent = encodeURIComponent(JSON.stringify({{
            typeset: document.documentElement.dataset.typeset,
            errors: [...document.querySelectorAll(".katex-error, [style*='cc0000']")].map(e => e.outerHTML),
            value: {script}}}))</script>"""
        (tmp_path / "page.html").write_bytes(page + probe.encode())
        flags = [*CHROMIUM_FLAGS, *["--no-sandbox"] * as_root, f"--user-data-dir={tmp_path / 'profile'}"]
        command = [chromium, *flags, "--dump-dom", (tmp_path / "page.html").as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
        found = json.loads(unquote(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
        assert (found["typeset"], found["errors"]) == ("done", [])
        return found["value"]

    return run
