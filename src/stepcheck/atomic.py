"""Writing a file so that it is either the old one or the whole new one."""

from __future__ import annotations

import os
import shutil
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the file's content, keeping its permissions and any link that leads to it."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".stepcheck-{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, temporary)
            stream.write(data)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
