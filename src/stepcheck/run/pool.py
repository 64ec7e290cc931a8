"""Checking files in several processes."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import TypeAlias

from stepcheck.run.discover import Task
from stepcheck.run.one import Outcome, collect_garbage_rarely, failed

Work: TypeAlias = Callable[[Task], Outcome]


def in_parallel(work: Work, tasks: Sequence[Task], jobs: int) -> Iterator[tuple[Task, Outcome]]:
    """Outcomes as they come. A death breaks the whole pool, so each file that was in it is tried alone."""
    waiting = deque(tasks)
    while waiting:
        suspects: list[Task] = []
        yield from _until_broken(work, waiting, jobs, suspects)
        for task in suspects:
            guilty: list[Task] = []
            yield from _until_broken(work, deque([task]), 1, guilty)
            if guilty:
                yield task, failed(task, "the process checking this file died, perhaps for lack of memory")


def _until_broken(
    work: Work, waiting: deque[Task], jobs: int, suspects: list[Task]
) -> Iterator[tuple[Task, Outcome]]:
    # Forked workers share the modules that are already loaded.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    running: dict[Future[Outcome], Task] = {}
    with ProcessPoolExecutor(min(jobs, len(waiting)), context, _start_worker) as pool:
        try:
            while waiting or running:
                while waiting and len(running) < 2 * jobs:
                    running[pool.submit(work, waiting[0])] = waiting[0]
                    waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    outcome = future.result()
                    yield running.pop(future), outcome
        except BrokenProcessPool:
            suspects += running.values()
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _start_worker() -> None:
    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the parent stops its workers
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
