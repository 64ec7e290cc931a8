"""Settings from stepcheck.toml, or from [tool.stepcheck] in pyproject.toml."""

from __future__ import annotations

import os
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from stepcheck.read.files import Project
from stepcheck.read.limits import ReadError

_KEYS = ("macros", "assume", "exclude")


class Settings(NamedTuple):
    file: Path = Path()
    macros: tuple[str, ...] = ()  # files, relative to the settings
    assume: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def excludes(self, path: Path) -> bool:
        """A pattern matches the path from the settings' folder, a folder on that path, or any name in it."""
        if not self.exclude:
            return False
        relative = Path(os.path.relpath(os.path.realpath(path), os.path.realpath(self.file.parent)))
        names = [*relative.parts, *(part.as_posix() for part in (relative, *relative.parents[:-1]))]
        patterns = [pattern.removeprefix("./").rstrip("/") for pattern in self.exclude]
        return any(fnmatchcase(name, pattern) for pattern in patterns for name in names)


def settings_for(note: Path, project: Project) -> Settings:
    """The nearest settings above the note."""
    for folder in project.folders_above(note):
        for file in (folder / "stepcheck.toml", folder / "pyproject.toml"):
            try:
                if project.has(file) and (settings := _parse(file, project.load(file).text)):
                    return settings
            except (ReadError, tomllib.TOMLDecodeError) as error:
                raise ReadError(f"{file}: {error}") from None
    return Settings()


def _parse(file: Path, text: str) -> Settings | None:
    if file.name == "pyproject.toml" and "tool.stepcheck" not in text:
        return None
    table = tomllib.loads(text)
    if file.name == "pyproject.toml":
        table = table.get("tool", {}).get("stepcheck", {})
    if not isinstance(table, dict):
        raise ReadError("tool.stepcheck must be a table")
    for key, value in table.items():
        if key not in _KEYS:
            raise ReadError(f"unknown setting '{key}'; the settings are {', '.join(_KEYS)}")
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise ReadError(f"'{key}' must be a list of strings")
    return Settings(file, **{key: tuple(value) for key, value in table.items()})
