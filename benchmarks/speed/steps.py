"""Where the time goes: each step of the corpus is timed alone, and the slowest are named."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Iterator
from typing import Any
from unittest import mock

from benchmarks.speed.measure import Line, Options, Skipped, duration

NAMED = 10


def time_steps(paths: list[str]) -> list[tuple[float, str, int, str]]:
    """The seconds, file, line and verdict of every step."""
    import flint  # noqa: F401  (or the first step to need it would pay for the import)

    from stepcheck.judge import check_document
    from stepcheck.judge.step import StepJudge
    from stepcheck.read import ReadError, read_file

    timings, judge = [], StepJudge.judge

    def timed(self: StepJudge) -> Any:
        start = time.perf_counter()
        judged = judge(self)
        seconds, chain = time.perf_counter() - start, self.statement.chain
        sign = chain.formula.tokens[chain.relations[self.link].start]
        place = chain.formula.source.place(sign.start, sign.end)
        timings.append((seconds, place.path, place.line, judged.finding.verdict))
        return judged

    with mock.patch.object(StepJudge, "judge", timed):
        for path in paths:
            with contextlib.suppress(ReadError):
                check_document(read_file(path))
    return timings


def slowest(options: Options) -> Iterator[Line]:
    timings = sorted(options.in_worker(time_steps, list(map(str, options.corpus_notes())))[0], reverse=True)
    if not timings:
        raise Skipped("the corpus has no step")
    times = [seconds for seconds, *_ in timings]
    worst = times[: max(1, len(times) // 100)]
    yield Line(
        f"{len(times)} steps", f"median {duration(times[len(times) // 2])}, in all {duration(sum(times))}"
    )
    yield Line(
        "the slowest 1%", f"{duration(worst[-1])} or more each, {sum(worst) / sum(times):.0%} of the time"
    )
    for seconds, path, line, verdict in timings[: min(NAMED, len(worst))]:
        yield Line(f"{os.path.relpath(path, options.corpus)}:{line}", f"{duration(seconds)}, {verdict}")
