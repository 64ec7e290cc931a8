"""Results as SARIF 2.1.0."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from stepcheck.render.plain import plain_prose
from stepcheck.render.wording import RULES, Annotation, annotate
from stepcheck.results import FileResult, Place


def as_sarif(results: Sequence[FileResult], version: str, strict: bool = False) -> str:
    rules = [
        {"id": rule, **{field: {"text": text} for field in ("shortDescription", "fullDescription", "help")}}
        for rule, text in RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "stepcheck", "version": version, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(annotation) for annotation in annotate(results, strict)],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=1) + "\n"


def _result(annotation: Annotation) -> dict[str, Any]:
    rule, level, path, lines, step = annotation
    # Lines within a notebook's cell are not lines of the file; the message gives them.
    in_file = step.place if step and step.place.cell is None else Place(path, 1, 1, 1, 1)
    location = {"artifactLocation": _artifact(path), "region": _region(in_file)}
    result = {
        "ruleId": rule,
        "level": level,
        "message": _message("\n".join(lines)),
        "locations": [{"physicalLocation": location}],
    }
    fixes = [
        {
            "description": _message(plain_prose(fix.description)),
            "artifactChanges": [_change(fix.place, fix.replacement)],
        }
        for fix in dict.fromkeys(step.finding.fixes if step else ())
        if fix.place and fix.place.cell is None
    ]
    return result | {"fixes": fixes} if fixes else result


def _change(place: Place, text: str) -> dict[str, Any]:
    replacement = {"deletedRegion": _region(place), "insertedContent": {"text": text}}
    return {"artifactLocation": _artifact(place.path), "replacements": [replacement]}


def _message(text: str) -> dict[str, str]:
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)}


def _artifact(path: str) -> dict[str, str]:
    """Relative to the working directory where possible, as code scanning wants it."""
    file = Path(os.path.abspath(path))
    if file.is_relative_to(Path.cwd()):
        return {"uri": quote(os.fsencode(file.relative_to(Path.cwd()).as_posix()))}
    return {"uri": file.as_uri()}


def _region(place: Place) -> dict[str, int]:
    return {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }
