"""Compiles LaTeX with an installed XeLaTeX, in a folder of its own and to the same bytes every time."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from stepcheck.publish.errors import PublishError

TIME_LIMIT = 600  # seconds a pass
MAX_PASSES = 5
_OPTIONS = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error")
_SETTINGS = {"openin_any": "p", "openout_any": "p", "max_print_line": "1000", "FORCE_SOURCE_DATE": "1"}


class Compiled(NamedTuple):
    pdf: bytes
    log: str


def find_engine() -> str:
    engine = shutil.which("xelatex")
    if engine is None:
        raise PublishError(
            "a PDF needs xelatex, which is not on the PATH. Install TeX Live, MacTeX or MiKTeX"
            " (Debian: apt install texlive-xetex lmodern), or write a .tex or .html file instead"
        )
    return engine


def compile_pdf(latex: str, files: Mapping[str, Path] = {}, search: Path | None = None) -> Compiled:
    """`files` are copied beside the source under the given names; TeX also finds files in `search`."""
    engine = find_engine()
    settings = {"SOURCE_DATE_EPOCH": "0", **os.environ, **_SETTINGS}
    if search:
        settings["TEXINPUTS"] = os.pathsep.join((str(search.resolve()), settings.get("TEXINPUTS", "")))
    with tempfile.TemporaryDirectory(prefix="stepcheck-") as name:
        folder = Path(name)
        (folder / "document.tex").write_text(latex, "utf-8")
        for copy, original in files.items():
            (folder / copy).parent.mkdir(exist_ok=True)
            shutil.copyfile(original, folder / copy)
        # The contents move the pages that they list, so passes repeat until the page numbers settle.
        references = b""
        for _ in range(MAX_PASSES if re.search(r"\\(tableofcontents|pageref|ref|eqref)\b", latex) else 1):
            _run([engine, *_OPTIONS], folder, settings)
            before, references = references, (folder / "document.aux").read_bytes()
            if before == references:
                break
        log = (folder / "document.log").read_text("utf-8", "replace")
        return Compiled((folder / "document.pdf").read_bytes(), log)


def _run(command: list[str], folder: Path, settings: Mapping[str, str]) -> None:
    try:
        run = subprocess.run(
            [*command, "document.tex"],
            cwd=folder,
            env=settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=TIME_LIMIT,
        )
    except subprocess.TimeoutExpired as error:
        raise PublishError(f"xelatex did not finish in {TIME_LIMIT} seconds") from error
    if run.returncode or "No pages of output" in run.stdout:
        first_error = re.search(r"^!.*", run.stdout, re.MULTILINE)
        reason = first_error[0] if first_error else run.stdout[-500:]
        raise PublishError(f"xelatex failed ({' '.join(reason.split())}); write a .tex file to see its input")
