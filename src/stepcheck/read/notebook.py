"""Jupyter notebooks: their Markdown cells, and edits to those that leave every other byte alone."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from stepcheck.read.document import Source
from stepcheck.read.files import with_line_feeds
from stepcheck.read.limits import ReadError

_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?')
_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.IGNORECASE)


def markdown_cells(notebook: Source) -> Iterator[Source]:
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(notebook.text)["cells"]]
    except json.JSONDecodeError as error:
        raise ReadError(f"this is not a notebook: its JSON is broken on line {error.lineno}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ReadError("this is not a notebook in format 4") from None
    for number, (kind, text) in enumerate(cells, 1):
        if kind == "markdown":
            yield Source(notebook.path, with_line_feeds(text), number)


def with_cell_edited(raw: str, cell: int, start: int, end: int, replacement: str) -> str:
    """The notebook's JSON, with start..end of one cell's text replaced."""
    # With each string swapped for its own position, the parser tells where the cell's lines stand.
    positions = json.loads(_STRING.sub(lambda s: s[0] if s[1] else str(list(s.span())), raw))
    lines = positions["cells"][cell - 1]["source"]
    spans = lines if isinstance(lines[0], list) else [lines]
    characters = [c.span() for first, last in spans for c in _CHARACTER.finditer(raw, first + 1, last - 1)]
    at = characters[start][0] if start < len(characters) else characters[-1][1]
    for first, last in reversed(characters[start:end]):
        raw = raw[:first] + raw[last:]
    return raw[:at] + json.dumps(replacement, ensure_ascii=raw.isascii())[1:-1] + raw[at:]
