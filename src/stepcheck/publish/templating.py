"""Fills the Jinja2 templates. Every value is escaped for its format, so a template cannot forget to."""

from __future__ import annotations

import re
import traceback
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from jinja2.ext import Extension
from markupsafe import Markup

from stepcheck.publish.errors import PublishError
from stepcheck.publish.formats import Format

TEMPLATES = Path(__file__).parent / "templates"
KATEX = Path(__file__).parent / "katex"


class _EndCommands(Extension):
    r"""Keeps `\quad\VAR{text}` from making the text part of a command's name."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"(\\[A-Za-z]+)(?=\\VAR\{)", r"\1 ", source)


# Jinja's usual delimiters are all ordinary LaTeX.
_LATEX_SYNTAX: dict[str, Any] = {
    "block_start_string": r"\BLOCK{",
    "block_end_string": "}",
    "variable_start_string": r"\VAR{",
    "variable_end_string": "}",
    "comment_start_string": r"\#{",
    "comment_end_string": "}",
    "extensions": [_EndCommands],
}


def fill(name: str, form: Format, overrides: Path | None, **values: object) -> str:
    """The template `name` for this format, taken from the folder `overrides` if it is there."""
    try:
        text = _environment(form, overrides).get_template(f"{name}{form.suffix}.j2").render(values)
    except jinja2.TemplateNotFound as error:
        raise PublishError(f"there is no template {error.name}") from error
    except Exception as error:
        # Whatever a user's template raises is a fault of that template, and is told as one.
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".j2")
        ]
        if overrides is None:
            raise
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else f"a template in {overrides}"
        raise PublishError(f"{place}: {error}") from error
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def _environment(form: Format, overrides: Path | None) -> jinja2.Environment:
    own = jinja2.FileSystemLoader(TEMPLATES)
    theirs = [jinja2.FileSystemLoader(overrides, encoding="utf-8-sig")] if overrides else []
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*theirs, own, jinja2.PrefixLoader({"stepcheck": own})]),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else Markup(form.text(str(value))),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **(_LATEX_SYNTAX if form.suffix == ".tex" else {}),
    )
    for writer in (form.prose, form.math, form.display, form.code, form.tex):
        environment.filters[writer.__name__] = _written(writer)
    environment.globals |= {"katex_style": _katex_style, "katex_script": _katex_script}
    return environment


def _written(writer: Callable[[Any], str]) -> Callable[[Any], Markup]:
    return lambda value: Markup(writer(value))


def data_url(path: Path) -> str:
    kind = {".svg": "image/svg+xml", ".png": "image/png", ".woff2": "font/woff2"}[path.suffix]
    return f"data:{kind};base64,{b64encode(path.read_bytes()).decode()}"


def _katex_script() -> Markup:
    return Markup((KATEX / "katex.min.js").read_text("utf-8"))


def _katex_style() -> Markup:
    """KaTeX's style sheet with its fonts inside, less the faces that the vocabulary never reaches."""

    def embed(face: re.Match[str]) -> str:
        font = KATEX / face["file"]
        return f'{face["start"]}src:url({data_url(font)}) format("woff2")}}' if font.exists() else ""

    faces = r"(?P<start>@font-face\{[^}]*)src:url\((?P<file>[^)]*)\)[^}]*\}"
    return Markup(re.sub(faces, embed, (KATEX / "katex.min.css").read_text("utf-8")))
