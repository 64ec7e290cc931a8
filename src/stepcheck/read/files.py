"""Bytes on disk to text, within one project, with a record of everything that was looked at."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from stepcheck.read import limits
from stepcheck.read.document import Source
from stepcheck.read.limits import ReadError

# A short note has too few letters to tell among all encodings, so only the common ones compete.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
OUTSIDE = "it lies outside the project; put a stepcheck.toml in a folder that holds both files"
_TOP_MARKS = ("stepcheck.toml", ".git", ".hg")
_WEAKER_MARKS = ("pyproject.toml", "_quarto.yml", "_config.yml", "myst.yml", "LICENSE", "LICENSE.md")


@lru_cache(maxsize=32)
def decode(data: bytes) -> tuple[str, str]:
    """The text and the name of its encoding."""
    import chardet  # a run served by the cache decodes nothing

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise ReadError("this is a binary file, not text")
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        raise ReadError(f"byte {error.start + 1} is not valid {encoding}; save the file as UTF-8") from None


def with_line_feeds(text: str) -> str:
    """A lone carriage return ends a line too. Offsets stay as they are."""
    return re.sub(r"\r(?!\n)", "\n", text)


def project_root(note: Path, named_folder: Path | None = None) -> Path:
    """The folder that a note's includes may not leave: its project, or the named folder if that is wider."""
    folders = Path(os.path.realpath(note)).parents
    marked = (
        folder
        for marks in (_TOP_MARKS, _WEAKER_MARKS)
        for folder in folders
        if any(os.path.exists(f"{folder}/{mark}") for mark in marks)
    )
    here = Path.cwd()
    root = next(marked, here if here in folders[:-1] else folders[0])
    named = named_folder and Path(os.path.realpath(named_folder))
    return named if named and named in root.parents else root


def read_bytes(path: Path) -> bytes:
    limit = limits.NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else limits.FILE_BYTES
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise ReadError("this is not a regular file")
        if size > limit:
            raise ReadError(f"the file is larger than {limit // 1_000_000} MB")
        return path.read_bytes()
    except OSError as error:
        raise ReadError((error.strerror or str(error)).lower()) from None


def tex_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.tex"))


def fingerprint(path: Path) -> str:
    """Changes whenever reading the file, or listing the folder's TeX files, would give something else."""
    if os.path.isdir(path):
        return digest(os.fsencode("\n".join(map(str, tex_files(path)))))
    try:
        return digest(read_bytes(path))
    except ReadError:
        return ""


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


class Project:
    """The files that one note may read. `edited` stands in for what is on disk, by real path."""

    def __init__(self, root: Path, edited: Mapping[str, bytes] | None = None) -> None:
        self.root = root
        self.seen: dict[str, str] = {}  # the fingerprint of each path that reading depended on
        self.included: list[str] = []  # the files whose text is part of the note
        self._edited = edited or {}

    def holds(self, path: Path) -> bool:
        return "\0" not in str(path) and (os.path.realpath(path) + os.sep).startswith(
            os.path.join(self.root, "")
        )

    def folders_above(self, path: Path) -> Iterator[Path]:
        """From the file's own folder up to the root, spelled relative if `path` is."""
        folder = path.parent
        for _ in Path(os.path.realpath(path)).parents:
            if not self.holds(folder):
                return
            yield folder
            folder = Path(os.path.normpath(folder / ".."))

    def has(self, path: Path) -> bool:
        if not self.holds(path):
            return False
        if str(path) not in self.seen:
            self.seen[str(path)] = fingerprint(path)
        return os.path.isfile(path)

    def tex_files(self, folder: Path) -> list[Path]:
        self.seen[str(folder)] = fingerprint(folder)
        return tex_files(folder)

    def load(self, path: Path) -> Source:
        if not self.holds(path):
            raise ReadError(OUTSIDE)
        try:
            data = self._edited.get(os.path.realpath(path)) or read_bytes(path)
        except ReadError:
            self.seen[str(path)] = fingerprint(path)
            raise
        self.seen[str(path)] = digest(data)
        return Source(str(path), with_line_feeds(decode(data)[0]) if data else "")


class NoFiles(Project):
    """The surroundings of a text that is not a file."""

    def __init__(self) -> None:
        super().__init__(Path())

    def holds(self, path: Path) -> bool:
        return False
