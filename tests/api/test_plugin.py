import subprocess
import sys

import pytest

FILES = {
    "right.md": "$$(a+b)^2 = a^2 + 2ab + b^2$$",
    "wrong.md": "$$(a+b)^2 = a^2 - 2ab + b^2$$",
    "unread.md": r"$$a + b = \frac{1}$$",
    "draft.md": "$$(a+b)^2 = a^2 - 2ab + b^2$$",
    "stepcheck.toml": 'exclude = ["draft.md"]',
    "derivations/broken.py": "raise ValueError('unfinished')",
    "script.py": "raise SystemExit('must not run')",
    "test_own.py": "import sys\ndef test_light(): assert 'stepcheck.results' not in sys.modules",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("STEPCHECK_CACHE_DIR", str(tmp_path / ".cache"))
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    def run(*options):
        command = [sys.executable, "-m", "pytest", "-q", "-rA", "-p", "no:hypothesispytest", *options]
        output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
        outcomes = [line.split() for line in output.splitlines() if line.startswith(("PASSED ", "FAILED "))]
        return {words[1].partition("::")[0]: words[0] for words in outcomes}, output

    return run


def test_off_it_collects_and_imports_nothing(run):
    assert run()[0] == {"test_own.py": "PASSED"}


def test_on_it_fails_the_refuted_and_the_broken(run):
    outcomes, output = run("--stepcheck", "--ignore=test_own.py")
    assert outcomes == {
        "right.md": "PASSED",
        "unread.md": "PASSED",
        "wrong.md": "FAILED",
        "derivations/broken.py": "FAILED",
    }
    assert "wrong.md:1" in output
    assert "line 1: ValueError: unfinished" in output


def test_it_can_demand_proofs(run):
    assert run("--stepcheck-proved", "right.md", "unread.md")[0] == {
        "right.md": "PASSED",
        "unread.md": "FAILED",
    }


def test_it_keeps_results_until_a_note_is_edited(run, tmp_path):
    assert run("--stepcheck", "wrong.md")[0] == {"wrong.md": "FAILED"}
    (entry,) = (tmp_path / ".cache").iterdir()
    written = entry.stat().st_mtime_ns
    assert run("--stepcheck", "wrong.md")[0] == {"wrong.md": "FAILED"}
    assert entry.stat().st_mtime_ns == written
    (tmp_path / "wrong.md").write_text(FILES["right.md"])
    assert run("--stepcheck", "wrong.md")[0] == {"wrong.md": "PASSED"}
