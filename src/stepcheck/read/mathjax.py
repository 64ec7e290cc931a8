"""Macros that a site gives its Markdown pages: in MathJax or KaTeX settings, or as TeX in a header.

The settings are YAML, JavaScript, JSON or Python, and none of it may be run, so entries are found by pattern.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from stepcheck.read.definitions import DEFINERS, Macros, from_text
from stepcheck.read.document import Source
from stepcheck.read.files import Project
from stepcheck.read.limits import ReadError
from stepcheck.read.macros import Scope
from stepcheck.read.markdown import FRONT_MATTER

_SITES = ("_config.yml", "_quarto.yml", "myst.yml", "conf.py", "mkdocs.yml", "_output.yml", "_metadata.yml")
_MOST_FILES = 50
_FILE = re.compile(r"(?<![\w./:-])[\w./-]{1,200}\.(?:tex|sty|html|js)\b")
_INCLUDE = re.compile(
    r"(?:\{\{<\s*include|\{%-?\s*include(?:_relative)?|\{include\}|\\input\{)\s*([\w./-]{1,200})"
)
_LAYOUT = re.compile(r"^\s*layout:\s*[\"']?([\w-]{1,200})", re.MULTILINE)
_BLOCK = re.compile(r"""^([ \t]*).*?(?:[Mm]acros|\bmath)["']?\s*[:=][ \t]*(\{)?""", re.MULTILINE)
_STRING = r"""(?:r|String\.raw)?(?:"(?:\\.|[^"\\\n])*"|'[^'\n]*'|`[^`]*`)"""
_VALUE = rf"(?:{_STRING}|[\\{{][^\r\n]*)"
_ENTRY = re.compile(
    rf"""(?<![A-Za-z])(?P<name>[A-Za-z]+)["']?[ \t]*:\s*(?:
        (?:\[|-)\s*(?P<body>{_VALUE})(?:\s*[,-]\s*(?P<count>[0-9])(?:\s*,\s*(?P<default>{_STRING}))?)?
      | (?P<alone>{_VALUE}))""",
    re.VERBOSE,
)


def site_macros(note: Source, project: Project) -> Macros:
    """Nearer settings take the place of those further up, and the note's front matter comes last."""
    folders = list(project.folders_above(Path(note.path)))
    front = FRONT_MATTER.match(note.text)
    header = Source(
        note.path, (front[0] if front else "") + "\n".join(m[0] for m in _INCLUDE.finditer(note.text))
    )
    sites = [s for folder in folders for name in _SITES for s in _loaded(project, folder / name)]
    # Jekyll keeps layouts and includes beside its settings.
    homes = [Path(site.path).parent for site in sites if site.path.endswith("_config.yml")] or folders[-1:]
    waiting = [header, *sites]
    seen: set[str] = set()
    macros: Macros = {}
    while waiting and len(seen) < _MOST_FILES:
        source = waiting.pop()
        macros |= macros_in(source.text)
        for path in _named_in(source, homes):
            for named in () if str(path) in seen else _loaded(project, path):
                seen.add(named.path)
                waiting.append(named)
    return macros


def _named_in(source: Source, homes: list[Path]) -> Iterator[Path]:
    folder = Path(source.path).parent
    includes = [name.lstrip("/") for name in _INCLUDE.findall(source.text)]
    is_page = source.path.endswith((".html", ".js"))
    for name in dict.fromkeys(includes + ([] if is_page else _FILE.findall(source.text))):
        places = [
            folder,
            folder / "docs",
            folder / "_static",
            *homes,
            *(home / "_includes" for home in homes),
        ]
        yield from (Path(os.path.normpath(place / name)) for place in places)
    for name in _LAYOUT.findall(source.text):
        yield from (home / "_layouts" / f"{name}.html" for home in homes)


def _loaded(project: Project, path: Path) -> Iterator[Source]:
    with suppress(ReadError):
        if project.has(path):
            yield project.load(path)


@lru_cache(maxsize=64)
def macros_in(text: str) -> Macros:
    scope = Scope()
    if any(name in text for name in DEFINERS):
        quoted = re.search(r"\\\\(?:newcommand|def|DeclareMathOperator)", text)
        scope.define(text.replace("\\\\", "\\") if quoted else text)
    if re.search(r"\[tex\]/physics|[\"']physics[\"']|usepackage\{physics", text):
        scope.use_package("physics")
    for block in _BLOCK.finditer(text):
        for entry in _ENTRY.finditer(text, block.end(), _block_end(text, block)):
            body, default = _unquoted(entry["body"] or entry["alone"]), entry["default"]
            scope.macros["\\" + entry["name"]] = from_text(
                body, int(entry["count"] or 0), default and _unquoted(default)
            )
    return scope.macros


def _block_end(text: str, block: re.Match[str]) -> int:
    if not block[2]:
        dedent = re.compile(rf"\n[ \t]{{0,{len(block[1])}}}[^\s#]").search(text, block.end())
        return dedent.start() if dedent else len(text)
    depth = 1
    for mark in re.compile(rf"{_STRING}|[{{}}]").finditer(text, block.end()):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0:
            return mark.start()
    return len(text)


def _unquoted(value: str) -> str:
    if re.fullmatch(_STRING, value):
        value = value.removeprefix("String.raw").removeprefix("r")[1:-1]
    return value if re.search(r"(?<!\\)\\[A-Za-z]", value) else value.replace("\\\\", "\\")
