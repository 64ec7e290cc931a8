"""Reports, lecture notes, scripts on the API and the pytest plugin, each on a small and a large input."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.checking import ANY_STATUS, USUAL_SECTIONS, made_note
from benchmarks.speed.measure import ROOT, STEPCHECK, Failed, Line, Options, duration, require

SYMPY_SCRIPT = """
from sympy import MatrixSymbol, symbols
from stepcheck import check, tr
m, n = symbols("m n", integer=True, positive=True)
X, Z = MatrixSymbol("X", m, n), MatrixSymbol("Z", n, m)
assert all(check(tr(X * Z + k * X * X.T), tr(Z * X) + k * tr(X.T * X)) for k in range(1, {count} + 1))
"""
LATEX_SCRIPT = r"""
from stepcheck import check
where = r"A, B \in \mathbb{{R}}^{{n \times n}}"
assert all(check(f"(AB + {{k}} A)^T = B^T A^T + {{k}} A^T", where=where) for k in range(1, {count} + 1))
"""


def _derivations(options: Options) -> list[Path]:
    return options.some(sorted(ROOT.glob("derivations/[!_]*.py")))


def _each_format(options: Options, work: str, *command: object) -> Line:
    times = []
    for suffix in (".md", ".tex", ".html", ".pdf"):
        if suffix == ".pdf" and not shutil.which("xelatex"):
            times.append(".pdf skipped: no xelatex")
            continue
        output = options.scratch / f"output{suffix}"
        output.unlink(missing_ok=True)
        seconds = options.run(STEPCHECK, *command, "-o", output, statuses=ANY_STATUS).seconds
        if not output.exists():
            raise Failed(f"{work}: no {suffix} file was written")
        times.append(f"{suffix} {duration(seconds)} ({output.stat().st_size / 1e3:.0f} kB)")
    return Line(work, ", ".join(times))


def report(options: Options) -> Iterator[Line]:
    yield _each_format(
        options, "one note, no cache", "report", "--no-cache", made_note(options.scratch, USUAL_SECTIONS)
    )
    options.run(STEPCHECK, "check", *options.corpus_paths(), statuses=ANY_STATUS)
    yield _each_format(
        options, f"{len(options.corpus_notes())} files, already checked", "report", *options.corpus_paths()
    )


def notes(options: Options) -> Iterator[Line]:
    modules = _derivations(options)
    yield _each_format(options, "one derivation", "notes", modules[0])
    yield _each_format(options, f"{len(modules)} derivations", "notes", *modules)


def scripts(options: Options) -> Iterator[Line]:
    for kind, script in (("SymPy objects", SYMPY_SCRIPT), ("LaTeX", LATEX_SCRIPT)):
        one, many = (
            options.run(sys.executable, "-c", script.format(count=n), statuses=(0,)) for n in (1, 200)
        )
        yield Line(
            f"a script that checks {kind}",
            f"1 identity {duration(one.seconds)}, 200 {duration(many.seconds)}",
        )
    modules = _derivations(options)
    yield Line(
        f"checking {len(modules)} derivations", duration(options.run(STEPCHECK, "check", *modules).seconds)
    )


def pytest_plugin(options: Options) -> Iterator[Line]:
    require("pytest")
    pytest = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
    (unrelated := options.scratch / "test_sum.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
    absent, off = options.medians((*pytest, "-p", "no:stepcheck", unrelated), (*pytest, unrelated))
    yield Line(
        "another project's test", f"{duration(off)} with the plugin off, {duration(absent)} without it"
    )
    yield Line(
        "one note",
        duration(options.run(*pytest, "--stepcheck", made_note(options.scratch, USUAL_SECTIONS)).seconds),
    )
    for when in ("no cache", "again"):
        run = options.run(*pytest, "--stepcheck", "--rootdir", options.scratch, *options.corpus_paths())
        measured = f"{duration(run.seconds)}; {run.output.splitlines()[-1]}"
        yield Line(f"{len(options.corpus_notes())} files, {when}", measured)
