"""Bytes on disk to text."""

from __future__ import annotations

import re
from pathlib import Path

from stepcheck.read.document import Source


def load(path: Path) -> Source:
    return Source(str(path), re.sub(r"\r(?!\n)", "\n", path.read_bytes().decode("utf-8-sig")))
