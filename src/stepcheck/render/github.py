"""Results as GitHub Actions annotations."""

from __future__ import annotations

from collections.abc import Sequence

from stepcheck.render.wording import annotate
from stepcheck.results import FileResult

_IN_MESSAGE = {ord(character): f"%{ord(character):02X}" for character in "%\r\n"}
_IN_PROPERTY = {ord(character): f"%{ord(character):02X}" for character in "%\r\n:,"}


def as_github(results: Sequence[FileResult], strict: bool = False) -> str:
    commands = []
    for rule, level, path, lines, step in annotate(results, strict):
        properties: dict[str, object] = {"title": f"stepcheck ({rule})", "file": path}
        if step and step.place.cell is None:  # lines within a cell are not lines of the file
            place = step.place
            properties |= {"line": place.line, "endLine": place.end_line}
            if place.line == place.end_line:
                properties |= {"col": place.column, "endColumn": place.end_column}
        listed = ",".join(
            f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items()
        )
        message = "\n".join(lines).translate(_IN_MESSAGE)
        commands.append(f"::{'notice' if level == 'note' else level} {listed}::{message}\n")
    return "".join(commands)
