import os
from pathlib import Path

import pytest

from stepcheck.cli import main

NOTE = r"""Let $A, B \in \mathbb{R}^{n \times n}$.

$$(AB)^T = B^T A^T$$
"""
MODULE = """
from sympy import Symbol
from stepcheck import Derivation
x = Symbol("x", real=True)
d = Derivation("平方")
d.start((x + 1) ** 2)
d.equals(x**2 + {factor} * x + 1, "multiply out")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STEPCHECK_CACHE_DIR", str(tmp_path / "cache"))
    Path("right.md").write_text(NOTE)
    Path("wrong.md").write_text(NOTE.replace("B^T A^T", "A^T B^T"))
    Path("right.py").write_text(MODULE.format(factor=2), "utf-8")
    Path("wrong.py").write_text(MODULE.format(factor=3), "utf-8")


@pytest.mark.parametrize(
    ("paths", "status", "summary"),
    [
        (["right.md", "right.py"], 0, "Every claim is proved in 2 steps of 2 files."),
        (["wrong.md"], 1, "1 mistake found in 1 step of wrong.md."),
        (["right.md", "lost.md"], 2, "1 file could not be read."),
    ],
)
def test_a_report_is_written_whatever_the_verdicts(paths, status, summary, capsys):
    assert main(["report", *paths, "-j", "1", "-o", "new/report.md"]) == status
    assert summary in Path("new/report.md").read_text("utf-8")
    assert summary in capsys.readouterr().out


def test_notes_take_their_title_from_a_lone_derivation():
    assert main(["notes", "right.py", "-o", "notes.md"]) == 0
    assert Path("notes.md").read_text("utf-8").startswith("# 平方\n")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("notes wrong.py -o right.md", 1, "refuted derivation"),
        ("notes wrong.md -o right.md", 2, "built from .py modules"),
        ("notes lost.py -o right.md", 2, "lost.py: it cannot be read"),
        ("report lost.md -o right.md", 2, "nothing was checked"),
        ("report right.md -o right.md", 2, "one of the files being read"),
        ("report right.md -o link.md", 2, "one of the files being read"),
        ("report . -j 1 -o right.md", 2, "one of the files being read"),
        ("report wrong.md -o right.md --templates lost", 2, "not a folder with templates"),
        ("report wrong.md -o right.md/report.md", 2, "cannot write"),
        ("report wrong.md -o report.docx", 2, "must end in one of"),
    ],
)
def test_a_refusal_says_why_and_loses_nothing(command, status, message, capsys):
    os.link("right.md", "link.md")
    assert main(command.split()) == status
    assert message in capsys.readouterr().err
    assert Path("right.md").read_text() == Path("link.md").read_text() == NOTE


def test_a_file_of_macros_is_an_input_too(capsys):
    Path("macros.tex").write_text(r"\newcommand{\half}{\frac12}")
    Path("main.tex").write_text(r"\input{macros} \[ \half + \half = 1 \]")
    assert main(["report", "main.tex", "-o", "macros.tex"]) == 2
    assert "one of the files being read" in capsys.readouterr().err


def test_the_templates_in_the_manual_work():
    manual = (Path(__file__).parents[2] / "docs" / "reports.md").read_text("utf-8")
    examples = [block.partition("```")[0] for block in manual.split("```jinja\n")[1:]]
    for suffix, example in zip((".html", ".tex"), examples, strict=True):
        Path(f"notes{suffix}.j2").write_text(example)
        assert main(["notes", "right.py", "-o", f"notes{suffix}", "--templates", "."]) == 0
        assert "Statistics 201" in Path(f"notes{suffix}").read_text("utf-8")
