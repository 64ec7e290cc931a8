"""Labelled notes, checked whole by stepcheck and step by step by the peers that read LaTeX.

A case is a TOML table: `doc` is a note in which the line under test ends in " <<<", and `expect` is "holds",
"fails" or "unrefuted". The peers cannot find steps in a note, so they are handed those that stepcheck finds.
"""

from __future__ import annotations

import json
import re
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.speed.measure import STEPCHECK, Line, Options, Skipped, attempt, duration, require, score

MARK = " <<<"
# Typography that the peers' parsers refuse, which their user would strip first.
_TIDYING = {
    r"\\(mathbf|boldsymbol|bm|mathcal|mathsf|mathit)\s*\{([^{}]*)\}": r" \2 ",
    r"\\(left|right|[bB]igg?[lr]?|displaystyle|limits)(?![a-zA-Z])|\\[,;!:]": " ",
    r"\\(top|intercal)(?![a-zA-Z])": " T ",
    r"\\[dt]frac": r"\\frac",
}


def _tidy(latex: str) -> str:
    for pattern, replacement in _TIDYING.items():
        latex = re.sub(pattern, replacement, latex)
    return latex.strip()


def _with_sympy(left: str, right: str, premise: str) -> bool | None:
    from sympy import simplify
    from sympy.parsing.latex import parse_latex

    difference = parse_latex(left, strict=True) - parse_latex(right, strict=True)
    if not premise:
        return bool(simplify(difference.doit()) == 0)
    before, after = (parse_latex(side.strip(), strict=True) for side in premise.split("=", 1))
    return bool(simplify((difference / (before - after)).doit()).is_nonzero)


def _with_math_verify(left: str, right: str, premise: str) -> bool | None:
    from math_verify import LatexExtractionConfig, parse, verify

    pair = (premise, f"{left} = {right}") if premise else (left, right)
    # Its own time limits are off, since ours is the same for every peer.
    parsed = [
        parse(f"${side}$", [LatexExtractionConfig()], "no_fallback", parsing_timeout=None) for side in pair
    ]
    return bool(verify(*parsed, timeout_seconds=None)) if all(parsed) else None


PEERS: dict[str, Callable[[str, str, str], bool | None]] = {
    "parse_latex + simplify": _with_sympy,
    "Math-Verify": _with_math_verify,
}


def decide_steps(
    peer: str, steps: list[list[str]], step_limit: float, peer_limit: float
) -> list[bool | None]:
    """The peer's answers, for as many steps as it reaches."""
    start = time.perf_counter()
    if PEERS[peer]("x + x", "2x", "") is not True:
        raise RuntimeError(f"{peer} is not working")
    answers = []
    for step in steps:
        if time.perf_counter() - start > peer_limit:
            break
        answers.append(attempt(lambda step=step: PEERS[peer](*map(_tidy, step)), step_limit)[0])
    return answers


def _on_line(answers: Sequence[bool | None]) -> bool | None:
    return False if False in answers else True if True in answers else None


def labelled_notes(options: Options) -> Iterator[Line]:
    if options.cases is None:
        raise Skipped("pass --cases")
    files = sorted(options.cases.glob("*.toml"))
    cases = options.some([case for file in files for case in tomllib.loads(file.read_text("utf-8"))["case"]])
    (folder := options.scratch / "cases").mkdir()
    for number, case in enumerate(cases):
        (folder / f"{number}.md").write_text(case["doc"].replace(MARK, ""), "utf-8")
    ours = options.run(STEPCHECK, "check", "--no-cache", "--format", "json", folder)

    steps: list[dict[str, Any]] = []
    for file in json.loads(ours.output)["files"]:
        number = int(Path(file["path"]).stem)
        line = cases[number]["doc"].partition(MARK)[0].count("\n") + 1
        steps += [step | {"case": number if step["line"] == line else None} for step in file["steps"]]
    truths = [case["expect"] != "fails" for case in cases]

    def scored(chosen: Sequence[dict[str, Any]], answers: Sequence[bool | None]) -> str:
        marked = list(zip((step["case"] for step in chosen), answers, strict=False))
        return score(truths, [_on_line([a for case, a in marked if case == n]) for n in range(len(cases))])

    meaning = {"proved": True, "tested": True, "refuted": False}
    answers = [meaning.get(step["verdict"]) for step in steps]
    yield Line(
        f"{len(cases)} notes, {len(steps)} steps: stepcheck",
        f"{duration(ours.seconds)}; {scored(steps, answers)}",
    )

    require("antlr4", "math_verify")
    claims = [step for step in steps if step["verdict"] != "given" and step["relation"] == "="]
    sides = [[step["left"], step["right"], step.get("premise") or ""] for step in claims]
    for peer, decide in PEERS.items():
        answers, seconds = options.in_worker(
            decide_steps, peer, sides, options.step_limit, options.peer_limit
        )
        cut = len(answers) < len(claims)
        work = f"{f'only {len(answers)} of ' * cut}the {len(claims)} claimed equalities: {peer}"
        yield Line(work, f"{duration(seconds)}; {scored(claims, answers)}")
        if decide is _with_sympy:
            ratio = seconds / ours.seconds
            yield Line(f"speed-up over {peer}", f"{'at least ' * cut}{ratio:.1f}x", "10x", ratio >= 10)
