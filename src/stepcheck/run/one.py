"""Checking one file."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass

from stepcheck.read import ReadError, read_file
from stepcheck.read.files import Project, fingerprint
from stepcheck.results import FileResult
from stepcheck.run.discover import Task


@dataclass(frozen=True)
class Outcome:
    result: FileResult  # with the steps of included files too
    seen: dict[str, str]  # the fingerprint of each path that it depends on
    included: tuple[str, ...] = ()


def failed(task: Task, reason: str) -> Outcome:
    return Outcome(FileResult(str(task.path), error=reason), {str(task.path): fingerprint(task.path)})


def is_module(task: Task) -> bool:
    return task.path.suffix == ".py"


def load_checker() -> None:
    """The matrices are tiny, so threads in BLAS would only compete with our own processes."""
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    import stepcheck.judge  # noqa: F401


def collect_garbage_rarely() -> None:
    """For our own processes only, in which little but imports and results lasts long."""
    gc.freeze()
    gc.set_threshold(200_000, 10, 10)


def check_file(task: Task, edited: Mapping[str, bytes] | None = None) -> Outcome:
    """Never raises: whatever goes wrong costs this file only."""
    if task.error:
        return failed(task, task.error)
    project = Project(task.root, edited)
    try:
        result = _check_module(task, project) if is_module(task) else _check_note(task, project)
    except ReadError as error:
        result = FileResult(str(task.path), error=str(error))
    except Exception as error:
        if os.environ.get("STEPCHECK_DEBUG"):
            raise
        reason = f"internal error ({type(error).__name__}: {error}); STEPCHECK_DEBUG=1 shows where"
        result = FileResult(str(task.path), error=reason)
    return Outcome(result, project.seen, tuple(project.included))


def _check_note(task: Task, project: Project) -> FileResult:
    document = read_file(task.path, project)
    load_checker()
    from stepcheck.judge import check_document

    return FileResult(str(task.path), tuple(check_document(document)))


def _check_module(task: Task, project: Project) -> FileResult:
    project.has(task.path)
    load_checker()
    from stepcheck.api.modules import check_module

    with redirect_stdout(sys.stderr):  # what the module prints must not get into the JSON
        return check_module(task.path)
