"""The files that the paths on a command line stand for."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stepcheck.read.files import Project, project_root
from stepcheck.read.limits import ReadError
from stepcheck.read.settings import Settings, settings_for

NOTE_SUFFIXES = (".md", ".markdown", ".tex", ".ipynb", ".qmd", ".rmd")
_GENERATED = ("node_modules", "site-packages", "__pycache__", "_build", "_site", "_book", "_freeze")


class Task(NamedTuple):
    path: Path
    root: Path  # of its project
    error: str = ""  # why it cannot be checked


def discover(paths: Sequence[Path], force_exclude: bool = False) -> list[Task]:
    """Each file once, in the order named. Empty and excluded files are left out unless they are named."""

    @cache
    def surroundings(folder: Path, named: Path | None) -> tuple[Path, Settings]:
        root = project_root(folder / "note", named)
        try:
            return root, settings_for(folder / "note", Project(root))
        except ReadError:
            return root, Settings()  # reading the note reports it

    tasks: dict[str, Task] = {}
    for path in paths:
        named = path if os.path.isdir(path) else None
        found = list(_search(path)) if named else [(path, "")]
        if not found:
            found = [(path, f"the folder holds no notes ({' '.join(NOTE_SUFFIXES)})")]
        for file, error in found:
            real = os.path.realpath(file)
            root, settings = surroundings(Path(real).parent, named)
            is_empty = os.path.isfile(real) and os.path.getsize(real) == 0
            if not ((named or force_exclude) and (is_empty or settings.excludes(file))):
                tasks.setdefault(real, Task(file, root, error))
    return list(tasks.values())


def _search(folder: Path) -> Iterator[tuple[Path, str]]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield folder, str(error.strerror).lower()
        return
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith(".") or entry.name in _GENERATED:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _search(path)
        elif path.suffix.lower() in NOTE_SUFFIXES:
            yield path, ""
