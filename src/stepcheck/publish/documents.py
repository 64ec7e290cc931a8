"""Makes a document's bytes. The output's path gives the format and the way to figures; nothing is written."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from stepcheck.handout import Handout
from stepcheck.publish.characters import is_cjk
from stepcheck.publish.errors import PublishError
from stepcheck.publish.formats import FORMATS, Format
from stepcheck.publish.notes import build_notes
from stepcheck.publish.pdf import compile_pdf, find_engine
from stepcheck.publish.report import build_report
from stepcheck.publish.templating import data_url, fill
from stepcheck.results import FileResult


def render_report(
    results: Sequence[FileResult], output: Path, *, title: str | None = None, templates: Path | None = None
) -> bytes:
    return _render("report", build_report(results, title), output, templates, {})


def render_notes(
    handouts: Sequence[Handout], output: Path, *, title: str | None = None, templates: Path | None = None
) -> bytes:
    figures: dict[str, Path] = {}

    def link(path: str) -> str:
        file = _figure_file(path, output)
        source = _figure_source(file, output, len(figures) + 1)
        figures[source] = file
        return Markup(source)

    notes = build_notes(handouts, title, check_options(output).notes_room, link)
    return _render("notes", notes, output, templates, figures)


def check_options(output: Path, templates: Path | None = None) -> Format:
    """The output's format, if all that it needs is at hand."""
    suffix = output.suffix.lower()
    if suffix not in FORMATS:
        raise PublishError(f"{output}: the name of the output must end in one of {' '.join(FORMATS)}")
    if templates and not any(templates.glob("*.j2")):
        raise PublishError(f"{templates} is not a folder with templates in it, such as report.html.j2")
    if suffix == ".pdf":
        find_engine()
    return FORMATS[suffix]


def _render(
    name: str, document: object, output: Path, templates: Path | None, figures: dict[str, Path]
) -> bytes:
    form = check_options(output, templates)
    text = fill(name, form, templates, **{name: document}, cjk=False)
    if is_cjk(text):  # only then does LaTeX need xeCJK, which many installations lack
        text = fill(name, form, templates, **{name: document}, cjk=True)
    return compile_pdf(text, figures, templates).pdf if output.suffix.lower() == ".pdf" else text.encode()


def _figure_file(path: str, output: Path) -> Path:
    suffixes = check_options(output).figure_suffixes
    for file in (Path(path + suffix) for suffix in suffixes):
        if file.is_file():
            if output.exists() and output.samefile(file):
                raise PublishError(f"{output} is a figure of these notes; choose another output")
            return file
    raise PublishError(f"the figure {path} has no {' or '.join(suffixes)} file")


def _figure_source(file: Path, output: Path, number: int) -> str:
    """How the document refers to a figure: HTML and PDF hold it, Markdown and LaTeX point to it."""
    suffix = output.suffix.lower()
    if suffix == ".html":
        return data_url(file)
    if suffix == ".pdf":
        return f"figure{number}{file.suffix}"
    relative = Path(os.path.relpath(file.resolve(), output.resolve().parent)).as_posix()
    if suffix == ".md":
        return quote(relative)
    if not re.fullmatch(r"[\w ./+,()-]+", relative):
        raise PublishError(f"LaTeX cannot name the figure {relative}; keep its path to letters and digits")
    return relative
