from typing import NamedTuple

import pytest

from stepcheck.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    """An empty project as the working directory, with a cache of its own."""
    folder = tmp_path / "course"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("STEPCHECK_CACHE_DIR", str(tmp_path / "cache"))
    for name in ("STEPCHECK_DEBUG", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def write(course):
    def save(name, content):
        path = course / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def stepcheck(capsys):
    return lambda *arguments: Ran(main(arguments), *capsys.readouterr())
