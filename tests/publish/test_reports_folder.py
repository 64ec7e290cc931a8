"""The documents in reports/ are fresh, compile, and say what the derivations proved."""

import re
import runpy
from pathlib import Path

import pytest

from stepcheck.judge import check_document
from stepcheck.publish import render_notes
from stepcheck.read import read_file

REPORTS = Path(__file__).parents[2] / "reports"
BUILD = runpy.run_path(str(REPORTS / "__main__.py"))


@pytest.fixture(scope="module")
def modules():
    return BUILD["load"]()


@pytest.fixture
def handouts(modules):
    return [handout for found in modules.values() for handout in found]


def portable(content):
    """Without what differs between machines: line ends, and the rounding errors of random trials."""
    return re.sub(r"\d+ random trials?.*", "", content.decode()).splitlines()


def test_they_are_not_stale(modules):
    built = BUILD["documents"](modules)
    stale = [path.name for path, content in built.items() if portable(path.read_bytes()) != portable(content)]
    assert not stale, "run `python -m reports`"


@pytest.mark.parametrize("name", ["notes.md", "notes.tex"])
def test_the_notes_read_back(name, handouts):
    written = [step.finding.verdict for handout in handouts for step in handout.steps]
    read = [step.finding.verdict for step in check_document(read_file(REPORTS / name))]
    assert dict(enumerate(read, 1)) == dict(enumerate(written, 1))  # by equation number


def test_the_notes_compile_with_the_right_page_numbers(typeset):
    figures = {f"figures/{path.name}": path for path in REPORTS.glob("figures/*.pdf")}
    contents, *pages = typeset((REPORTS / "notes.tex").read_bytes(), figures).split("\f")
    listed = re.findall(r"^ *(\d) +(\w.*?) +(\d+)$", contents, re.MULTILINE)
    assert len(listed) > 1
    for number, title, page in listed:
        assert re.search(rf"^ *{number} +{title[:20]}", pages[int(page) - 2], re.MULTILINE)


def test_the_notes_open_in_a_browser(handouts, browse):
    page = render_notes(handouts, Path("notes.html"))
    numbered = browse(page, "document.querySelectorAll('.number').length")
    assert numbered == sum(len(handout.lines) for handout in handouts)
