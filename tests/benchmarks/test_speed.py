import random
import subprocess
import sys
from pathlib import Path

import pytest
import sympy

ROOT = Path(__file__).parents[2]


def benchmark(*arguments):
    command = [sys.executable, "-m", "benchmarks", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")


def test_each_identity_has_the_right_label(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.speed.identities import IDENTITIES
    from benchmarks.speed.lectures import LECTURE_STEPS
    from benchmarks.speed.toolkits import Explicit

    chance, wrong = random.Random(0), []
    for identity in (*IDENTITIES, *LECTURE_STEPS):
        left, right = (sympy.Matrix([side]) for side in identity.sides(Explicit()))
        symbols = sorted(left.free_symbols | right.free_symbols, key=str)
        values = {symbol: sympy.Float(chance.uniform(1, 3), 40) for symbol in symbols}
        if ((left - right).xreplace(values).evalf(40).norm() < 1e-20) != identity.holds:
            wrong.append(identity.name)
    assert wrong == []


@pytest.mark.skipif(sys.platform == "win32", reason="the benchmark needs Unix")
def test_rows_run_or_say_what_they_lack(tmp_path):
    (tmp_path / "short.md").write_text("$$1 + 1 = 2$$")
    output = benchmark("note", "cases", "corpus", "--note", tmp_path / "short.md", "--repeat", 1).stdout
    assert "| note | short.md |" in output
    assert "| cases | skipped: pass --cases" in output
    assert "| corpus | skipped: pass --corpus" in output
