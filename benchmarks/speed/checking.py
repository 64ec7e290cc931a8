"""`stepcheck check` as a whole process: one note, a corpus, an edit, and ten times as much."""

from __future__ import annotations

import json
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.measure import STEPCHECK, Line, Options, Run, Skipped, duration

CHECK = (STEPCHECK, "check", "--format", "json")
ANY_STATUS = (0, 1, 2)  # a corpus may hold a file that cannot be read
USUAL_SECTIONS = 8
SECTION = r"""
## Penalty {k}

Let $X \in \mathbb{{R}}^{{N \times p}}$, $y \in \mathbb{{R}}^N$, $w \in \mathbb{{R}}^p$ and $\lambda > 0$.

$$
\begin{{aligned}}
J(w) &= \|y - Xw\|^2 + {k} \lambda \|w\|^2 \\
&= (y - Xw)^\top (y - Xw) + {k} \lambda w^\top w \\
&= y^\top y - 2 w^\top X^\top y + w^\top (X^\top X + {k} \lambda I) w
\end{{aligned}}
$$

Its gradient is

$$
\nabla_w J(w) = 2 (X^\top X + {k} \lambda I) w - 2 X^\top y = 2 X^\top (Xw - y) + {twice} \lambda w
$$
"""


def made_note(folder: Path, sections: int) -> Path:
    """A note whose sections all differ, so that none can reuse the work of another."""
    path = folder / f"made-{sections}.md"
    path.write_text("".join(SECTION.format(k=k, twice=2 * k) for k in range(2, sections + 2)), "utf-8")
    return path


def _verdicts(run: Run) -> str:
    counts = Counter(step["verdict"] for file in json.loads(run.output)["files"] for step in file["steps"])
    return ", ".join(f"{number} {verdict}" for verdict, number in counts.most_common())


def _cold(options: Options, *arguments: object) -> Run:
    return options.run(*CHECK, "--no-cache", *arguments, memory=True, statuses=ANY_STATUS)


def _copy(options: Options, name: str) -> Path:
    if options.corpus is None:
        raise Skipped("pass --corpus")
    copy = Path(shutil.copytree(options.corpus, options.scratch / name, copy_function=shutil.copyfile))
    for folder in (copy, *copy.rglob("*/")):
        folder.chmod(0o755)
    return copy


def one_note(options: Options) -> Iterator[Line]:
    if not options.note:
        raise Skipped("pass --note")
    checks = [(STEPCHECK, "check", "--no-cache", note.resolve()) for note in options.note]
    base, *times = options.medians((sys.executable, "-c", "import sympy"), *checks)
    for note, seconds in zip(options.note, times, strict=True):
        measured = f"{duration(seconds)}, {seconds / base:.2f}x `import sympy` ({duration(base)})"
        yield Line(note.name, measured, "1.5x", seconds <= 1.5 * base)


def corpus(options: Options) -> Iterator[Line]:
    two, one = (_cold(options, "--jobs", jobs, *options.corpus_paths()) for jobs in (2, 1))
    work = f"{len(options.corpus_notes())} files, no cache, 2 workers"
    yield Line(work, f"{duration(two.seconds)}; {_verdicts(two)}", "30 s", two.seconds <= 30)
    yield Line("memory of all its processes", f"{two.megabytes:.0f} MB", "500 MB", two.megabytes <= 500)
    gain = one.seconds / two.seconds
    yield Line("2 workers against 1", f"{gain:.2f}x ({duration(one.seconds)} with 1)", "1.7x", gain >= 1.7)
    same = one.output == two.output
    yield Line("output of 1 and 2 workers", "the same" if same else "different", "the same", same)


def after_an_edit(options: Options) -> Iterator[Line]:
    copy = _copy(options, "corpus")
    command = (*CHECK, *options.corpus_paths(copy))
    options.run(*command, statuses=ANY_STATUS)
    yield Line("nothing changed", duration(options.run(*command, statuses=ANY_STATUS).seconds))
    chain_line = re.compile(rb"^\s*&\s*=", re.MULTILINE)
    notes = [note for note in options.corpus_notes(copy) if chain_line.search(note.read_bytes())]
    if not notes:
        raise Skipped("no note has a chain line to edit")
    times = []
    for note in notes[:: max(1, len(notes) // options.repeat)][: options.repeat]:
        note.write_bytes(chain_line.sub(rb"\g<0> 1 +", note.read_bytes(), count=1))
        times.append(options.run(*command, statuses=ANY_STATUS).seconds)
    middle = sorted(times)[len(times) // 2]
    measured = f"median {duration(middle)}, worst {duration(max(times))}"
    yield Line(f"one step edited, in each of {len(times)} notes in turn", measured, "1 s", middle <= 1)


def _growth(work: str, small: Run, large: Run) -> Iterator[Line]:
    slower, larger = large.seconds / small.seconds, large.megabytes / max(small.megabytes, 1)
    times = f"{slower:.1f}x ({duration(small.seconds)} to {duration(large.seconds)}); {_verdicts(large)}"
    yield Line(work, times, "12x", slower <= 12)
    yield Line(
        "its memory",
        f"{larger:.1f}x ({small.megabytes:.0f} to {large.megabytes:.0f} MB)",
        "12x",
        larger <= 12,
    )


def long_note(options: Options) -> Iterator[Line]:
    usual, long = (_cold(options, made_note(options.scratch, USUAL_SECTIONS * times)) for times in (1, 10))
    yield from _growth("a note ten times the usual length", usual, long)


def big_folder(options: Options) -> Iterator[Line]:
    copies = [options.corpus_paths(_copy(options, f"copy{number}")) for number in range(10)]
    everything = [path for copy in copies for path in copy]
    yield from _growth("ten copies of the corpus", _cold(options, *copies[0]), _cold(options, *everything))
