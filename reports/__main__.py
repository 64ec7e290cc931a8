"""Rebuilds the lecture notes and the proof report in this folder: `python -m reports`."""

import contextlib
from pathlib import Path

from stepcheck.api.modules import load_module
from stepcheck.handout import Handout
from stepcheck.publish import as_results, render_notes, render_report

ROOT = Path(__file__).resolve().parents[1]
TITLE = "Linear models, step by step"


def load() -> dict[Path, list[Handout]]:
    return {path: load_module(path) for path in sorted(ROOT.glob("derivations/[!_]*.py"))}


def documents(modules: dict[Path, list[Handout]]) -> dict[Path, bytes]:
    handouts = [handout for found in modules.values() for handout in found]
    built = {}
    with contextlib.chdir(ROOT):  # a report names files from the working directory
        for suffix in (".md", ".tex"):
            notes, report = (ROOT / "reports" / f"{name}{suffix}" for name in ("notes", "proofs"))
            built[notes] = render_notes(handouts, notes, title=TITLE)
            built[report] = render_report(as_results(modules), report)
    return built


if __name__ == "__main__":
    for path, content in documents(load()).items():
        path.write_bytes(content)
        print(f"wrote {path.relative_to(ROOT)}")
