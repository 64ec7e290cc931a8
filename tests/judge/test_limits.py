"""No formula, however large or broken, raises or hangs."""

import random
import re
import tomllib
from pathlib import Path

import pytest

TEXTBOOK = tomllib.loads((Path(__file__).parents[1] / "cases" / "textbook.toml").read_text("utf-8"))["case"]
TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\s+|.")
STRAY = [
    *"{}()[]|_^&=,;'!0-",
    r"\\",
    r"\dots",
    r"\sum",
    r"\int",
    r"\nabla",
    r"\frac",
    r"\partial",
    r"\left",
    r"\mid",
]


@pytest.mark.parametrize(
    "formula",
    [
        "2^{2^{99}} = 2^{2^{99}} + 1",
        "(A+B+C)^{40} = (A+B)^{40} + A^T",
        r"\sum_{i=1}^{1000000000} i^i = 3",
        "(" * 500 + "a" + ")" * 500 + " = a",
        "{" * 500 + "a" + "}" * 500 + " = a",
        "|a" * 200 + " = a",
        r"\sin " * 2000 + "a = a",
        "a" + "^2" * 2000 + " = a",
    ],
)
def test_too_much_work_is_not_a_proof_and_spares_the_other_steps(verdicts, formula):
    *hard, easy = verdicts(f"$${formula}$$\n\n$$(x+1)^2 = x^2 + 2x + 1$$")
    assert "proved" not in hard and easy == "proved"


@pytest.mark.parametrize("seed", range(4))
def test_damaged_notes_are_judged_without_an_error(steps_of, seed):
    chance, judged = random.Random(seed), 0
    for case in TEXTBOOK:
        tokens = TOKEN.findall(case["doc"].replace(" <<<", ""))
        for _ in range(2):
            at = chance.randrange(len(tokens) // 3, len(tokens))
            tokens[at : at + chance.randrange(2)] = [chance.choice([*STRAY, "", chance.choice(tokens)])]
        judged += len(steps_of("".join(tokens)))
    assert judged > len(TEXTBOOK) / 2
