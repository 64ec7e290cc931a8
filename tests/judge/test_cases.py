"""Small labelled notes. The line that ends in ` <<<` holds the step under test."""

import tomllib
from pathlib import Path

import pytest

MARK = " <<<"
CASES = [
    case
    for file in sorted((Path(__file__).parents[1] / "cases").glob("*.toml"))
    for case in tomllib.loads(file.read_text("utf-8"))["case"]
]
# These need a fact stated for all directions, a mixture described in words, and brackets round a product.
# They must be left undecided.
OUT_OF_REACH = ("preconditioned-descent-order", "mixture-within-variance", "gamma-poisson-bad")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_case_gets_its_label(case, steps_of):
    line = case["doc"][: case["doc"].index(MARK)].count("\n") + 1
    steps = steps_of(case["doc"].replace(MARK, ""))
    refuted = [step.place.line for step in steps if step.finding.verdict == "refuted"]
    here = [step.finding.verdict for step in steps if step.place.line == line]
    if case["id"].startswith(OUT_OF_REACH):
        assert not refuted and not {"proved", "tested"} & set(here)
    elif case["expect"] == "fails":
        assert refuted[:1] == [line]
    else:
        assert not refuted
        assert case["expect"] == "unrefuted" or "proved" in here
