"""The same identities through the API and through SymPy. The time includes writing down the two sides."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import median

from benchmarks.speed.measure import Line, Options, attempt, duration, score

_MOST_ROUNDS = 3  # a round of the lecture steps takes the peers a minute


def decide_all(label: str, names: list[str], limit: float) -> list[tuple[bool | None, float]]:
    """Each identity is timed once, the first time that its process sees it."""
    from benchmarks.speed.identities import IDENTITIES, WARM_UP
    from benchmarks.speed.lectures import LECTURE_STEPS
    from benchmarks.speed.toolkits import TOOLKITS

    kit = TOOLKITS[label]()
    chosen = [*WARM_UP, *(one for one in (*IDENTITIES, *LECTURE_STEPS) if one.name in names)]
    results = [attempt(lambda one=one: kit.decide(*one.sides(kit)), limit) for one in chosen]
    return results[len(WARM_UP) :]


def identities(options: Options) -> Iterator[Line]:
    from benchmarks.speed.identities import IDENTITIES

    return _compared(
        "textbook identities", {one.name: one.holds for one in options.some(IDENTITIES)}, options
    )


def lecture_steps(options: Options) -> Iterator[Line]:
    from benchmarks.speed.lectures import LECTURE_STEPS

    return _compared("lecture steps", {one.name: one.holds for one in options.some(LECTURE_STEPS)}, options)


def _compared(what: str, labels: dict[str, bool], options: Options) -> Iterator[Line]:
    from benchmarks.speed.toolkits import TOOLKITS, Stepcheck, Symbolic

    truths = list(labels.values())
    times, proved = {}, {}
    rounds = [
        {kit: options.in_worker(decide_all, kit, list(labels), options.step_limit)[0] for kit in TOOLKITS}
        for _ in range(min(options.repeat, _MOST_ROUNDS))
    ]
    for label in TOOLKITS:
        by_identity = list(zip(*(results[label] for results in rounds), strict=True))
        answers = [tries[0][0] for tries in by_identity]
        times[label] = [median(seconds for _, seconds in tries) for tries in by_identity]
        proved[label] = list(zip(truths, answers, strict=True)).count((True, True))
        spent = f"median {duration(median(times[label]))}, in all {duration(sum(times[label]))}"
        yield Line(f"{len(labels)} {what}: {label}", f"{spent}; {score(truths, answers)}")
    for label in list(TOOLKITS)[1:]:
        ratio = median(
            theirs / ours for theirs, ours in zip(times[label], times[Stepcheck.label], strict=True)
        )
        target = ("20x", ratio >= 20) if label == Symbolic.label else ()
        yield Line(f"median speed-up over {label}", f"{ratio:.1f}x", *target)
    ours, theirs = proved[Stepcheck.label], proved[Symbolic.label]
    yield Line("proved for all sizes", f"{ours} against {theirs}", "3x", ours >= 3 * theirs)
