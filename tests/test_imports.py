"""Imports point one way, and starting up stays cheap."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "src" / "stepcheck"
# A part may import from earlier rows only, so parts in one row know nothing of each other.
LAYERS = [
    "atomic expr results",
    "handout read",
    "syntax",
    "interpret",
    "prove sample",
    "diagnose",
    "judge",
    "api",
    "__init__ render",
    "publish",
    "run",
    "cli pytest_plugin",
    "__main__",
]
LEVEL = {part: level for level, row in enumerate(LAYERS) for part in row.split()}


def imported_parts(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for top, part, *_ in (f"{name}.".split(".") for name in names):
            if top == "stepcheck":
                yield part if part in LEVEL else "__init__"


def test_imports_point_one_way():
    backwards = []
    for file in sorted(PACKAGE.rglob("*.py")):
        own = Path(file.relative_to(PACKAGE).parts[0]).stem
        assert own in LEVEL, f"give {own} its place in LAYERS"
        backwards += [
            (file, part) for part in imported_parts(file) if part != own and LEVEL[part] >= LEVEL[own]
        ]
    assert not backwards


@pytest.mark.parametrize("module", ["stepcheck", "stepcheck.cli"])
def test_starting_up_loads_no_heavy_library(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "sympy", "flint", "jinja2", "chardet"} & set(loaded)
