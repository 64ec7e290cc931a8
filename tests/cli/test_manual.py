"""The examples in the pages on notes and on the command line do what the pages say."""

import json
import re
import shlex
from pathlib import Path

from stepcheck.read import limits
from stepcheck.run import check_paths

ROOT = Path(__file__).parents[2]
PAGES = "".join(
    (ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in ("checking-notes", "command-line")
)


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGES, re.DOTALL)[1]


def test_comments_and_settings(write):
    write("stepcheck.toml", example("toml")), write("style/macros.tex", r"\def\T{^\top}")
    write("a.tex", example("latex") + r"\[ a\T \Sigma b = b\T \Sigma a \]"), write("a-draft.md", "$$")
    (result,) = [result for result in check_paths(["."]).results if result.steps]
    *_, skipped, symmetric = result.steps
    assert "skipped" in skipped.finding.message
    assert (symmetric.finding.verdict, symmetric.finding.conditions) == ("proved", ())


def test_eq_and_the_fields_of_a_step(stepcheck):
    arguments = shlex.split(re.search(r"^    stepcheck (eq .*)", PAGES, re.MULTILINE)[1])
    (step,) = json.loads(stepcheck(*arguments, "--format", "json").out)["files"][0]["steps"]
    assert step["verdict"] == "refuted"
    assert [field for field in step if f"`{field}`" not in PAGES] == []


def test_the_stated_limits():
    for limit in (limits.FORMULA_TOKENS, limits.MACRO_TOKENS, limits.NOTE_MACRO_TOKENS):
        assert f"| {limit:,} tokens |" in PAGES
    assert f"{limits.INCLUDE_DEPTH} levels, {limits.INCLUDES:,} uses" in PAGES
