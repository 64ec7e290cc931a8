"""Results as JSON, in schema 1."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from stepcheck.results import FileResult, Step


def as_json(results: Sequence[FileResult]) -> str:
    files = [
        {"path": result.path, "error": result.error, "steps": [_fields(step) for step in result.steps]}
        for result in results
    ]
    return json.dumps({"schema": 1, "files": files}, default=vars) + "\n"


def _fields(step: Step) -> dict[str, Any]:
    fields = {**vars(step.place), **vars(step.finding), **vars(step)}
    return {
        name: value for name, value in fields.items() if name not in ("path", "place", "finding", "excerpt")
    }
