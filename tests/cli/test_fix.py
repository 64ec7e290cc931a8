import json
from dataclasses import replace

import pytest

from stepcheck.read import ReadError
from stepcheck.run import check_paths
from stepcheck.run.fix import plan_fixes

RIGHT = "展开平方可得，\r\n$$(a + b)^2 = a^2 + 2ab + b^2$$"
WRONG = RIGHT.replace("+ 2ab", "- 2ab")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("", "utf-8-sig"), ("", "gbk"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_fix_changes_nothing_else(write, stepcheck, mark, encoding):
    note = write("a.md", (mark + WRONG).encode(encoding))
    note.chmod(0o640)
    mode = note.stat().st_mode
    assert stepcheck("check", "a.md", "--fix").status == 0
    assert (note.read_bytes(), note.stat().st_mode) == ((mark + RIGHT).encode(encoding), mode)


@pytest.mark.parametrize("escaped", [True, False])
@pytest.mark.parametrize("split", [True, False])
def test_fix_in_a_notebook_keeps_outputs_and_layout(write, stepcheck, escaped, split):
    def notebook(text):
        text = '😀 "\\alpha" ' + text
        code = {"cell_type": "code", "source": [WRONG], "outputs": [{"text": "1.50"}]}
        markdown = {"cell_type": "markdown", "source": text.splitlines(True) if split else text}
        return json.dumps({"cells": [code, markdown]}, indent=3, ensure_ascii=escaped).encode()

    note = write("a.ipynb", notebook(WRONG))
    assert stepcheck("check", "a.ipynb", "--fix").status == 0
    assert note.read_bytes() == notebook(RIGHT)


def test_fix_reaches_an_included_file_through_a_link(write, stepcheck, course):
    write("main.tex", r"\documentclass{book}\begin{document}\input{link}\end{document}")
    part = write("parts/one.tex", WRONG)
    (course / "link.tex").symlink_to(part)
    assert stepcheck("check", "main.tex", "--fix").status == 0
    assert part.read_bytes() == RIGHT.encode() and (course / "link.tex").is_symlink()


def test_diff_writes_nothing(write, stepcheck):
    note = write("a.md", WRONG)
    ran = stepcheck("check", "a.md", "--diff")
    assert ran.status == 1 and "\n+$$(a + b)^2 = a^2 + 2ab + b^2$$\n" in ran.out
    assert note.read_bytes() == WRONG.encode()


def test_a_file_that_changed_meanwhile_is_left_alone(write):
    note = write("a.md", WRONG)
    run = check_paths(["a.md"])
    (change,) = plan_fixes(run)
    write("a.md", WRONG + " more")
    assert plan_fixes(run) == []
    with pytest.raises(ReadError, match="changed"):
        change.write()
    assert note.read_bytes() == (WRONG + " more").encode()


def test_a_fix_that_does_not_mend_the_step_is_not_applied(write):
    write("a.md", WRONG)
    run = check_paths(["a.md"])
    ((task, outcome),) = run.outcomes.items()
    (step,) = outcome.result.steps
    finding = replace(step.finding, fixes=(replace(step.finding.fixes[0], replacement="+ 3"),))
    run.outcomes[task] = replace(
        outcome, result=replace(outcome.result, steps=(replace(step, finding=finding),))
    )
    assert plan_fixes(run) == []
