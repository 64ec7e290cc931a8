"""Checking a set of paths, with the same results for any number of processes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache as memoised
from functools import cached_property
from pathlib import Path

from stepcheck.read.files import read_bytes
from stepcheck.read.limits import ReadError
from stepcheck.results import FileResult, Step
from stepcheck.run.cache import Cache
from stepcheck.run.discover import Task, discover
from stepcheck.run.one import Outcome, check_file, load_checker


@dataclass(frozen=True)
class Run:
    tasks: list[Task]  # all that were found; a file that another includes has no outcome of its own
    outcomes: dict[Task, Outcome]

    @cached_property
    def results(self) -> list[FileResult]:
        """One for each file. A file that several notes include is reported as the first of them saw it."""
        real = memoised(os.path.realpath)
        files: dict[str, FileResult] = {}
        for outcome in self.outcomes.values():
            own = outcome.result
            names = {real(own.path): own.path}
            steps: dict[str, list[Step]] = {real(own.path): []}
            for step in own.steps:
                names.setdefault(real(step.place.path), step.place.path)
                steps.setdefault(real(step.place.path), []).append(step)
            for key, name in names.items():
                files.setdefault(key, FileResult(name, tuple(steps[key]), own.error))
        return list(files.values())

    @property
    def inputs(self) -> list[Path]:
        """Every file that was read, with macro files and settings."""
        seen = {path for outcome in self.outcomes.values() for path in outcome.seen}
        return [Path(path) for path in sorted(seen) if os.path.isfile(path)]


def check_paths(
    paths: Sequence[str | Path],
    jobs: int | None = None,
    cache: bool = True,
    progress: Callable[[int, int], None] = lambda done, total: None,
    force_exclude: bool = False,
) -> Run:
    tasks = discover([Path(path) for path in paths], force_exclude)
    store = Cache() if cache else None
    outcomes: dict[Task, Outcome] = {}
    # Main files go first, because the chapters that they include need no check of their own.
    parts = {task for task in tasks if _may_be_included(task)}
    for wave in ([task for task in tasks if task not in parts], [task for task in tasks if task in parts]):
        covered = _covered(outcomes)
        due = [task for task in wave if not covered or os.path.realpath(task.path) not in covered]
        for task, outcome in _outcomes(due, jobs or _cores(), store):
            outcomes[task] = outcome
            progress(len(outcomes), len(tasks))
    covered = _covered(outcomes)
    alone = [task for task in tasks if task not in parts or os.path.realpath(task.path) not in covered]
    return Run(tasks, {task: outcomes[task] for task in alone if task in outcomes})


def _covered(outcomes: dict[Task, Outcome]) -> set[str]:
    """The files checked as part of others. Files that include each other cover nothing."""
    real = memoised(os.path.realpath)
    checked = {real(task.path): outcome for task, outcome in outcomes.items() if outcome.included}
    includes = {path: set(map(real, o.included)) for path, o in checked.items() if not o.result.error}
    return {part for path, parts in includes.items() for part in parts if path not in includes.get(part, ())}


def _may_be_included(task: Task) -> bool:
    with suppress(ReadError):
        return task.path.suffix.lower() == ".tex" and b"\\documentclass" not in read_bytes(task.path)
    return False


def _outcomes(tasks: list[Task], jobs: int, store: Cache | None) -> Iterator[tuple[Task, Outcome]]:
    due = []
    for task in tasks:
        if store and (outcome := store.get(task)):
            yield task, outcome
        else:
            due.append(task)
    fresh: Iterator[tuple[Task, Outcome]] = ((task, check_file(task)) for task in due)
    if jobs > 1 and len(due) > 1:
        from stepcheck.run.pool import in_parallel

        load_checker()
        fresh = in_parallel(check_file, sorted(due, key=_size, reverse=True), jobs)
    for task, outcome in fresh:
        if store:
            store.put(task, outcome)
        yield task, outcome


def _size(task: Task) -> int:
    return os.path.getsize(task.path) if os.path.isfile(task.path) else 0


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
