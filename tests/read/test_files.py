import json

import pytest

from stepcheck.read import ReadError, limits, read_file
from stepcheck.read.document import Formula
from tests.read.reading import directives, formulas, of_kind, prose


@pytest.fixture
def project(tmp_path):
    """Writes files into a project, and reads the first."""

    def write(files):
        for name, content in {"stepcheck.toml": "", **files}.items():
            path = tmp_path / "course" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_file(tmp_path / "course" / next(iter(files)))

    return write


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("设对称矩阵", "gbk"),
        ("证明：", "gbk"),
        ("Hölder", "latin-1"),
        ("une matrice symétrique", "latin-1"),
        *(("é 矩阵", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(project, words, encoding, line_end):
    note = project({"my nöte.md": f"{words}{line_end}$$(A+B)^T = A^T + B^T$$".encode(encoding)})
    (formula,) = of_kind(Formula, note, "")
    place = formula.source.place(formula.start, formula.end)
    assert (prose(note), place.line, place.column) == (f"{words} #", 2, 3)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.md": " \n"}, "empty"),
        ({"a.md": bytes(range(256)) * 4}, "binary"),
        ({"a.md": b"a" * (limits.FILE_BYTES + 1)}, "larger than 5 MB"),
        ({"a.ipynb": "{"}, "JSON is broken on line 1"),
        ({"a.ipynb": "[]"}, "not a notebook"),
        ({"a.md": "a", "stepcheck.toml": "asume = []"}, "stepcheck.toml: unknown setting 'asume'"),
        ({"a.md": "a", "stepcheck.toml": "assume = 'x'"}, "must be a list of strings"),
        ({"a.md": "a", "stepcheck.toml": "macros = ['m.tex']"}, "macro file m.tex: no such file"),
    ],
)
def test_unreadable_files_say_why(project, files, reason):
    with pytest.raises(ReadError, match=reason):
        project(files)


BOOK = {
    "main.tex": r"\documentclass{book}\usepackage{mine}\begin{document}\input parts/all \end{document}",
    "mine.sty": r"\def\a{1} $hidden$",
    "parts/all.tex": r"\def\b{2}\include{parts/one}\def\a{9}",
    "parts/one.tex": r"$\a = \b$",
}


def test_included_files_keep_their_own_places(project):
    (formula,) = of_kind(Formula, project(BOOK), "")
    assert formula.source.path.endswith("one.tex") and formula.start == 1


def test_a_chapter_has_the_macros_that_its_main_file_has_at_that_point(project):
    assert formulas(project({"parts/one.tex": "", **BOOK})) == ["1=2"]


def test_a_chapter_may_name_its_main_file(project):
    files = {"a/one.tex": "% !TEX root = ../b/main.tex\n$\\a$", "b/main.tex": r"\def\a{1}"}
    assert formulas(project(files)) == ["1"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("../other", "outside the project"),
        ("link", "outside the project"),
        ("gone", "no such"),
        ("a", "itself"),
    ],
)
def test_an_include_that_fails_is_reported_and_the_rest_is_read(project, tmp_path, name, reason):
    (tmp_path / "other.tex").write_text("$other$")
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "link.tex").symlink_to(tmp_path / "other.tex")
    problem, rest = formulas(project({"a.tex": rf"\input{{{name}}} $x$"}))
    assert reason in problem and rest == "x"


def test_includes_that_multiply_are_cut_off(project):
    files = {f"{n}.tex": rf"\input{{{n + 1}}}" * 3 for n in range(15)}
    assert any("uses of \\input" in found for found in formulas(project({**files, "15.tex": ""})))


@pytest.mark.parametrize(
    "files",
    [
        {"_config.yml": 'tex:\n  macros:\n    "R": "\\\\bb"\n    "f": ["g(#1)", 1]\n  x: "y"\n'},
        {"myst.yml": "project:\n  math:\n    '\\R': '\\bb'\n    '\\f': 'g(#1)'\n"},
        {"conf.py": 'mathjax3_config = {"tex": {"macros": {"R": r"\\bb", "f": [r"g(#1)", 1]}}}'},
        {"_quarto.yml": "include-in-header: head.html", "head.html": "Macros: {R: '\\\\bb', f: ['g(#1)',1]}"},
        {"_quarto.yml": "include-before: m.tex", "m.tex": r"\def\R{\bb}\def\f#1{g(#1)}"},
        {
            "_layouts/post.html": "{% include math.html %}",
            "_includes/math.html": r"<p>$$\newcommand{\R}{\bb} \newcommand{\f}[1]{g(#1)}$$</p>",
        },
        {"stepcheck.toml": "macros = ['m.sty']", "m.sty": r"\def\R{\bb}\def\f#1{g(#1)}"},
    ],
)
def test_macros_from_a_sites_settings(project, files):
    assert formulas(project({"posts/a.md": "---\nlayout: post\n---\n$\\f\\R \\x$", **files})) == [r"g(\bb)\x"]


def test_settings_in_pyproject(project):
    note = project({"sub/a.md": "a", "sub/pyproject.toml": "[tool.stepcheck]\nassume = ['$x > 0$']"})
    assert directives(note) == [("assume", "$x > 0$")]


def test_notebook_places_count_within_the_cell(project):
    cells = [("markdown", [r"$\def\a{1}$"]), ("code", ["$x$"]), ("markdown", ["é\n", "so $\\a$"])]
    note = project({"a.ipynb": json.dumps({"cells": [{"cell_type": k, "source": s} for k, s in cells]})})
    (formula,) = of_kind(Formula, note, "")
    place = formula.source.place(formula.start, formula.end)
    assert (formulas(note), place.cell, place.line, place.column) == (["1"], 3, 2, 5)
