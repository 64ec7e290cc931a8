"""Reads one note in whichever format it has, with the macros and assumptions around it."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from stepcheck.read.chapters import main_file
from stepcheck.read.directives import assumption, resolved
from stepcheck.read.document import Document, Source
from stepcheck.read.files import Project
from stepcheck.read.limits import ReadError
from stepcheck.read.macros import Scope
from stepcheck.read.markdown import MarkdownReader
from stepcheck.read.mathjax import macros_in, site_macros
from stepcheck.read.notebook import markdown_cells
from stepcheck.read.pieces import Pieces
from stepcheck.read.settings import Settings, settings_for
from stepcheck.read.tex import ReachedChapter, TexReader

_TEX = (".tex", ".sty", ".cls", ".ltx")


def read_note(source: Source, project: Project) -> Document:
    path = Path(source.path)
    scope, pieces = Scope(), Pieces()
    settings = settings_for(path, project)
    _define_shared(settings, project, scope)
    if path.suffix.lower() in _TEX:
        _read_tex(source, project, scope, pieces)
    else:
        is_notebook = path.suffix.lower() == ".ipynb"
        scope.macros |= site_macros(Source(source.path, "") if is_notebook else source, project)
        for part in markdown_cells(source) if is_notebook else [source]:
            MarkdownReader(part, scope, pieces).read()
            pieces.words("\n\n" * is_notebook)
    shared = [assumption(Source(str(settings.file), text), 0, len(text), scope) for text in settings.assume]
    return Document((*shared, *resolved(pieces.done(), scope)))


def _define_shared(settings: Settings, project: Project, scope: Scope) -> None:
    for name in settings.macros:
        path = Path(os.path.normpath(settings.file.parent / name))
        try:
            source = project.load(path)
        except ReadError as error:
            raise ReadError(f"{settings.file}: cannot read the macro file {name}: {error}") from None
        if path.suffix.lower() in _TEX:
            TexReader(project, scope, Pieces(), path.parent).read(source)
        else:
            scope.macros |= macros_in(source.text)


def _read_tex(source: Source, project: Project, scope: Scope, pieces: Pieces) -> None:
    main = main_file(source, project)
    home = Path((main or source).path).parent
    if main:
        with suppress(ReachedChapter):
            TexReader(project, scope, Pieces(), home, stop_at=os.path.realpath(source.path)).read(main)
    reader = TexReader(project, scope, pieces, home)
    reader.read(source)
    project.included += dict.fromkeys(reader.included)
