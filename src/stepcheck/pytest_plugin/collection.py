"""One test for each note and each derivation module."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest

from stepcheck.api.testing import failure
from stepcheck.run import check_paths
from stepcheck.run.discover import NOTE_SUFFIXES, discover


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    is_note = file_path.suffix.lower() in NOTE_SUFFIXES
    patterns = parent.config.getini("stepcheck_modules") if file_path.suffix == ".py" else ()
    if (is_note or any(map(file_path.match, patterns))) and file_path.stat().st_size:
        return CheckedFile.from_parent(parent, path=file_path)
    return None


class CheckedFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        if discover([self.path], force_exclude=True):
            yield Steps.from_parent(self, name="steps")


class Steps(pytest.Item):
    def runtest(self) -> None:
        (outcome,) = check_paths([self.path]).outcomes.values()
        result = outcome.result
        strict = self.config.getoption("stepcheck_proved")
        message = result.error or failure(
            result.steps, ("refuted", "open", "tested") if strict else ("refuted",)
        )
        if message:
            pytest.fail(message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"the steps of {self.path.name}"
