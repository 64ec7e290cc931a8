"""Times stepcheck beside its peers and prints a Markdown table.

    uv run --group bench python -m benchmarks [ROW...] [--cases DIR] [--note FILE] [--corpus DIR]

Rows that need outside data are skipped without it. Unix only. Exit status 1 means that a target was missed.
"""

from __future__ import annotations

import argparse
import os
import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks.speed import api, cases, checking, publishing, steps
from benchmarks.speed.measure import Failed, Options, Skipped

ROWS = {
    "api": api.identities,
    "lectures": api.lecture_steps,
    "cases": cases.labelled_notes,
    "note": checking.one_note,
    "corpus": checking.corpus,
    "edit": checking.after_an_edit,
    "long-note": checking.long_note,
    "big-folder": checking.big_folder,
    "report": publishing.report,
    "notes": publishing.notes,
    "scripts": publishing.scripts,
    "pytest": publishing.pytest_plugin,
    "slowest": steps.slowest,
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: all of {', '.join(ROWS)}")
    parser.add_argument("--cases", type=Path, help="a folder of labelled cases in .toml files")
    parser.add_argument(
        "--note", type=Path, action="append", default=[], help="a short note; may be repeated"
    )
    parser.add_argument("--corpus", type=Path, help="a folder of real notes")
    parser.add_argument("--sample", type=int, help="take only this many identities, cases or files")
    parser.add_argument("--repeat", type=int, default=5, help="runs of a short command; the median counts")
    parser.add_argument("--step-limit", type=float, default=5, help="seconds a peer gets for one step")
    parser.add_argument("--peer-limit", type=float, default=120, help="seconds a peer gets for all the cases")
    found = parser.parse_args()
    if unknown := [row for row in found.rows if row not in ROWS]:
        parser.error(f"no such row: {', '.join(unknown)}")
    if missing := [str(p) for p in (found.cases, found.corpus, *found.note) if p and not p.exists()]:
        parser.error(f"no such path: {', '.join(missing)}")
    return found


def main() -> int:
    given = vars(arguments())
    selected = given.pop("rows") or ROWS
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores,", end=" ")
    print(f"Python {platform.python_version()},", end=" ")
    print(f"SymPy {version('sympy')}, load {os.getloadavg()[0]:.1f} at the start\n")
    print("| row | work | measured | target | met |\n|---|---|---|---|---|", flush=True)
    missed = False
    for name in selected:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for line in ROWS[name](Options(**given, scratch=Path(scratch))):
                    met = {True: "yes", False: "NO", None: ""}[line.met]
                    print(f"| {name} | {line.work} | {line.measured} | {line.target} | {met} |", flush=True)
                    missed |= line.met is False
            except (Skipped, Failed) as reason:
                print(f"| {name} | {type(reason).__name__.lower()}: {reason} | | | |", flush=True)
                missed |= isinstance(reason, Failed)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
