"""Finds the main file of a LaTeX chapter that has no preamble of its own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from stepcheck.read.document import Source
from stepcheck.read.files import Project
from stepcheck.read.limits import ReadError

_CLASS = re.compile(r"^[^%\n]*\\documentclass(?!\[[^\]]*\]\{subfiles\})", re.MULTILINE)
_STATED = re.compile(r"%\s*!\s*TEX\s+root\s*=\s*([^\r\n]*\S)|\\documentclass\[([^\]]*)\]\{subfiles\}", re.I)
_INCLUDE = re.compile(r"\\(?:input|include|subfile)(?:\s*\{| +)([^{}\\\0\n]{1,200})")


def main_file(chapter: Source, project: Project) -> Source | None:
    if _CLASS.search(chapter.text):
        return None
    path = Path(chapter.path)
    if stated := _STATED.search(chapter.text):
        return next(_loaded(project, path.parent, stated[1] or stated[2]), None)
    mention = re.compile(rf"[{{/ ]{re.escape(path.stem)}(?:\.tex)?[}}\s]")
    for folder in project.folders_above(path):
        for candidate in project.tex_files(folder):
            for main in _loaded(project, folder, candidate.name):
                if _CLASS.search(main.text) and any(mention.search(s.text) for s in _parts(main, project)):
                    return main
    return None


def _loaded(project: Project, folder: Path, name: str) -> Iterator[Source]:
    """The file, if it can be read."""
    with suppress(ReadError, ValueError):
        yield project.load(Path(os.path.normpath(folder / (name.removesuffix(".tex") + ".tex"))))


def _parts(main: Source, project: Project) -> Iterator[Source]:
    """The main file and all that it includes, even in comments: chapters are often switched off."""
    waiting, seen = [main], {main.path}
    while waiting:
        source = waiting.pop()
        yield source
        for name in _INCLUDE.findall(source.text):
            for part in _loaded(project, Path(main.path).parent, name.strip()):
                if part.path not in seen:
                    seen.add(part.path)
                    waiting.append(part)
