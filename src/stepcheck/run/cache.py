"""Outcomes of earlier runs, as JSON in the user's cache folder. Trouble with it only costs time."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from stepcheck import results
from stepcheck.atomic import write_atomically
from stepcheck.read.files import fingerprint
from stepcheck.run.discover import Task
from stepcheck.run.one import Outcome, is_module

_RECORDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Outcome, *vars(results).values())
    if hasattr(kind, "__dataclass_fields__")
}
_LIBRARIES = ("numpy", "sympy", "flint", "chardet")


def cache_folder() -> Path:
    if chosen := os.environ.get("STEPCHECK_CACHE_DIR"):
        return Path(chosen)
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser(usual)
    return Path(base, "stepcheck")


@cache
def _version() -> str:
    """Differs between any two installations, and after any edit to our own code."""
    files = sorted(map(str, Path(results.__file__).parent.rglob("*.py")))
    files += [spec.origin for name in _LIBRARIES if (spec := find_spec(name)) and spec.origin]
    stamps = [(file, (stat := os.stat(file)).st_size, stat.st_mtime_ns) for file in files]
    return sha256(ascii((sys.version, stamps)).encode()).hexdigest()


class Cache:
    """One entry for each note, so it does not grow with edits. An entry starts with its own checksum."""

    def __init__(self) -> None:
        self._folder = cache_folder()
        self._fingerprint = cache(fingerprint)

    def _entry(self, task: Task) -> Path:
        return self._folder / sha256(ascii((os.getcwd(), task)).encode()).hexdigest()

    def get(self, task: Task) -> Outcome | None:
        try:
            checksum, _, data = self._entry(task).read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != _checksum(data):
            return None
        outcome: Outcome = json.loads(data, object_hook=_record)
        fresh = all(self._fingerprint(Path(path)) == seen for path, seen in outcome.seen.items())
        return outcome if fresh else None

    def put(self, task: Task, outcome: Outcome) -> None:
        if outcome.result.error or is_module(task):  # a module may import anything
            return
        data = json.dumps(outcome, default=lambda record: {"record": type(record).__name__, **vars(record)})
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._entry(task), _checksum(data.encode()) + b"\n" + data.encode())


def _checksum(data: bytes) -> bytes:
    """It covers our version too, so another version's entry counts as damaged."""
    return sha256(_version().encode() + data).hexdigest().encode()


def _record(fields: dict[str, Any]) -> Any:
    kind = _RECORDS.get(fields.get("record", ""))
    if kind is None:
        return fields
    del fields["record"]
    if kind.__name__ == "Step":
        fields["excerpt"] = {int(number): line for number, line in fields["excerpt"].items()}
    return kind(**{name: tuple(value) if type(value) is list else value for name, value in fields.items()})
