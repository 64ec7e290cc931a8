"""The derivations and numeric checks that come with the project."""

from pathlib import Path

import pytest

from numeric import checks
from numeric.data import PROBLEMS
from stepcheck import assert_proved
from stepcheck.api.modules import load_module
from stepcheck.api.result import Result

CHAPTERS = sorted((Path(__file__).parents[2] / "derivations").glob("*.py"))


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_every_step_is_proved_from_what_is_stated(path):
    (notes,) = load_module(path)
    assert_proved(Result(notes.steps))
    assert [condition for step in notes.steps for condition in step.finding.conditions] == []


@pytest.mark.parametrize("shape", PROBLEMS)
def test_the_formulas_agree_with_independent_methods(shape):
    errors = {comparison.result: comparison.error for comparison in checks.compare(PROBLEMS[shape])}
    assert len(errors) >= 16
    assert {result: error for result, error in errors.items() if not error <= checks.TOLERANCE} == {}


def test_a_wrong_formula_is_noticed(monkeypatch):
    monkeypatch.setattr(checks.map_estimate, "w_map", checks.map_estimate.w_overcounted)
    assert [c.result for c in checks.compare(PROBLEMS["6x6"]) if c.error > checks.TOLERANCE] == [
        "MAP estimate"
    ]


def test_the_figures_are_the_same_on_every_run(tmp_path):
    figures = pytest.importorskip("numeric.figures", reason="the figures need Matplotlib")
    first, second = ([file.read_bytes() for file in figures.draw(tmp_path / run)] for run in "ab")
    assert len(first) == 4
    assert first == second
