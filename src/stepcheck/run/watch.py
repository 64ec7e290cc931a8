"""Waiting for a save."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from pathlib import Path

from stepcheck.read.files import fingerprint
from stepcheck.run.batch import Run
from stepcheck.run.discover import discover

_PAUSE = 0.3  # seconds between looks


def wait_for_change(run: Run, paths: Sequence[Path], force_exclude: bool = False) -> None:
    """Return once a note comes or goes, or anything that the run read is no longer what it was."""
    seen = {path: mark for outcome in run.outcomes.values() for path, mark in outcome.seen.items()}
    stamps: dict[str, object] = {}
    while discover(paths, force_exclude) == run.tasks:
        for path, expected in seen.items():
            stamp = _stamp(path)
            if stamps.get(path) != stamp and fingerprint(Path(path)) != expected:
                time.sleep(_PAUSE / 3)  # an editor saves in several steps
                return
            stamps[path] = stamp
        time.sleep(_PAUSE)


def _stamp(path: str) -> tuple[int, ...]:
    try:
        stat = os.stat(path)
    except OSError:
        return ()
    return stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size
