"""A change to a file as a unified diff."""

from __future__ import annotations

import re
from difflib import unified_diff

from stepcheck.render.plain import printable


def as_diff(path: str, before: str, after: str, on_terminal: bool) -> str:
    """In a pipe the lines are exact, so that `patch -p0` takes them."""
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before, after))
    lines = []
    for line in unified_diff(old, new, f"{path}\t", f"{path}\t"):
        lines.append(printable(line.rstrip("\r\n")) + "\n" if on_terminal else line)
        if not lines[-1].endswith("\n"):
            lines.append("\n\\ No newline at end of file\n")
    return "".join(lines)
