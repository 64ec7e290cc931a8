import pytest

from stepcheck.judge import check_document
from stepcheck.read import read_text


@pytest.fixture
def steps_of(monkeypatch):
    monkeypatch.setenv("STEPCHECK_DEBUG", "1")
    return lambda text, name="note.md": check_document(read_text(text, name))


@pytest.fixture
def verdicts(steps_of):
    return lambda text: [step.finding.verdict for step in steps_of(text)]
