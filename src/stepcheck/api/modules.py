"""Python files that hold derivations. Loading one runs it, as importing it would."""

from __future__ import annotations

import contextlib
import linecache
import runpy
import sys
import traceback
from pathlib import Path

from stepcheck.api.derivation import Derivation
from stepcheck.handout import Handout
from stepcheck.results import FileResult


class ModuleError(Exception):
    """The file could not be run, or holds no derivation. The message says where and why."""


def load_module(path: str | Path) -> list[Handout]:
    """The checked derivations that the file makes and keeps in global variables, in that order."""
    names = _run(Path(path))
    own = [v for v in names.values() if isinstance(v, Derivation) and Path(v.path) == Path(path)]
    if not own and Path(path).name != "__init__.py":
        raise ModuleError('it holds no derivation: keep one in a global variable, d = Derivation("Title")')
    return [derivation.handout() for derivation in dict.fromkeys(own)]


def check_module(path: str | Path) -> FileResult:
    try:
        return FileResult(str(path), tuple(step for notes in load_module(path) for step in notes.steps))
    except ModuleError as error:
        return FileResult(str(path), error=str(error))


def _run(path: Path) -> dict[str, object]:
    """Its neighbours can be imported, as for a script. What it prints must not land in a JSON report."""
    linecache.checkcache(str(path))
    search_path = sys.path[:]
    sys.path.insert(0, str(path.resolve().parent))
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return runpy.run_path(str(path), run_name="<derivation>")
    except (Exception, SystemExit) as error:
        raise ModuleError(_explained(error, path)) from error
    finally:
        sys.path[:] = search_path


def _explained(error: BaseException, path: Path) -> str:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename) == path
    ]
    if not lines and isinstance(error, SyntaxError):
        return f"line {error.lineno}: " * bool(error.lineno) + f"it is not valid Python: {error.msg}"
    if not lines and isinstance(error, OSError):
        return f"it cannot be read: {error.strerror}"
    return "".join(f"line {line}: " for line in lines[-1:]) + f"{type(error).__name__}: {error}"
