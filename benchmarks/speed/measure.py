"""What the rows share: options, table lines, and the timing of whole processes."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parents[2]
STEPCHECK = Path(sys.executable).with_name("stepcheck")
NOTE_SUFFIXES = (".md", ".markdown", ".tex", ".ipynb", ".qmd", ".rmd")
T = TypeVar("T")


class Skipped(Exception):
    """The row lacks its data or a peer."""


class Failed(Exception):
    """A command under measurement did not do its work."""


class OutOfTime(BaseException):
    """Not an Exception, which the peers would catch."""


class Line(NamedTuple):
    work: str
    measured: str
    target: str = ""
    met: bool | None = None


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak of all its processes together, if that was asked for
    output: str


@dataclass(frozen=True)
class Options:
    cases: Path | None
    note: list[Path]
    corpus: Path | None
    sample: int | None
    repeat: int
    step_limit: float
    peer_limit: float
    scratch: Path  # an empty folder, for this row alone

    def some(self, items: Sequence[T]) -> list[T]:
        """All the items, or a sample spread evenly over them."""
        count = min(self.sample or len(items), len(items))
        return [items[index * len(items) // count] for index in range(count)]

    def corpus_notes(self, root: Path | None = None) -> list[Path]:
        """The notes of the corpus, or of a copy of it at `root`."""
        if self.corpus is None:
            raise Skipped("pass --corpus")
        files = sorted((root or self.corpus).resolve().rglob("*"))
        return self.some([file for file in files if file.suffix.lower() in NOTE_SUFFIXES])

    def corpus_paths(self, root: Path | None = None) -> list[Path]:
        """What a user would type: the folder, unless only a sample of it is wanted."""
        notes = self.corpus_notes(root)
        return notes if self.sample else [(root or self.corpus or ROOT).resolve()]

    def run(self, *command: object, memory: bool = False, statuses: Sequence[int] = (0, 1)) -> Run:
        """One whole process, with a cache folder of its own."""
        require(*["psutil"] * memory)
        environment = {
            **os.environ,
            "STEPCHECK_CACHE_DIR": str(self.scratch / "cache"),
            "STEPCHECK_DEBUG": "1",  # an internal error must fail the row, not make it quicker
            "PYTHONPATH": str(ROOT),
        }
        start = time.perf_counter()
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        process = subprocess.Popen(list(map(str, command)), cwd=self.scratch, env=environment, **pipes)
        with _watch_memory(process.pid) if memory else contextlib.nullcontext([0.0]) as sizes:
            output, errors = process.communicate()
            seconds = time.perf_counter() - start
        if process.returncode not in statuses or "Traceback" in errors:
            raise Failed(f"exit status {process.returncode}: {(errors or output).strip().splitlines()[-1:]}")
        return Run(seconds, max(sizes), output)

    def medians(self, *commands: Sequence[object]) -> list[float]:
        """The commands take turns, so that a slow spell of the machine falls on all alike."""
        rounds = [[self.run(*command).seconds for command in commands] for _ in range(self.repeat + 1)]
        timed = rounds[1:]  # the first compiles byte code and fills the disk cache
        return [statistics.median(times) for times in zip(*timed, strict=True)]

    def in_worker(self, function: Callable[..., object], *arguments: object) -> tuple[Any, float]:
        """The function's result from a fresh interpreter, and that process's time. Both ways go as JSON."""
        request = self.scratch / "request.json"
        request.write_text(json.dumps(arguments), "utf-8")
        script = (
            f"import json; from {function.__module__} import {function.__name__} as work;"
            f"print(); print(json.dumps(work(*json.load(open({str(request)!r})))))"
        )
        run = self.run(sys.executable, "-c", script, statuses=(0,))
        return json.loads(run.output.splitlines()[-1]), run.seconds


def require(*modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise Skipped(f"{', '.join(missing)} not installed: run with `uv run --group bench`")


@contextlib.contextmanager
def _watch_memory(pid: int) -> Iterator[list[float]]:
    import psutil

    sizes, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            with contextlib.suppress(psutil.Error):
                parent = psutil.Process(pid)
                sizes.append(
                    sum(p.memory_info().rss for p in (parent, *parent.children(recursive=True))) / 1e6
                )

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield sizes
    finally:
        done.set()


def attempt(decide: Callable[[], bool | None], limit: float) -> tuple[bool | None, float]:
    """A tool's answer and its time. The answer is None if the tool fails or takes longer than `limit`."""

    def stop(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGALRM, stop)
    start = time.perf_counter()
    try:
        signal.setitimer(signal.ITIMER_REAL, limit, 0.5)
        try:
            answer = decide()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except (Exception, OutOfTime):
        answer = None
    return answer, time.perf_counter() - start


def score(truths: Sequence[bool], answers: Sequence[bool | None]) -> str:
    pairs = list(zip(truths, answers, strict=True))
    return (
        f"confirms {pairs.count((True, True))} of {sum(truths)} true, "
        f"rejects {pairs.count((False, False))} of {len(truths) - sum(truths)} false; "
        f"wrongly rejects {pairs.count((True, False))}, wrongly confirms {pairs.count((False, True))}"
    )


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"
