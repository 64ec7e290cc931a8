import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from stepcheck.run import check_paths, one
from stepcheck.run.discover import discover
from stepcheck.run.pool import in_parallel

RIGHT = "$$(a + b)^2 = a^2 + 2ab + b^2$$\n"
WRONG = "$$(a + b)^2 = a^2 - 2ab + b^2$$\n"
COMMAND = [sys.executable, "-m", "stepcheck"]


def verdicts(results):
    return {result.path: [step.finding.verdict for step in result.steps] for result in results}


def test_exit_statuses(write, stepcheck):
    write("right.md", RIGHT), write("wrong.md", WRONG), write("open.md", "$$a = b\n")
    assert stepcheck("check", "right.md", "open.md").status == 0
    assert stepcheck("check", "right.md", "--strict").status == 0
    assert stepcheck("check", "open.md", "--strict").status == 1
    assert stepcheck("check", "wrong.md").status == 1
    assert stepcheck().status == 2


def test_unreadable_files_do_not_stop_the_rest(write, stepcheck, course):
    write("wrong.md", WRONG), write("empty.md", ""), (course / "bare").mkdir()
    ran = stepcheck("check", "gone.md", "empty.md", "bare", "wrong.md", "--format", "json")
    gone, empty, bare, wrong = json.loads(ran.out)["files"]
    assert ran.status == 2
    assert "no such file" in gone["error"] and "empty" in empty["error"] and "no notes" in bare["error"]
    (step,) = wrong["steps"]
    assert (wrong["error"], step["line"], step["column"], step["verdict"]) == (None, 1, 13, "refuted")


def test_a_fault_of_ours_costs_one_file(write, monkeypatch):
    def check_document(document):
        return [1 / 0 for piece in document.pieces]

    write("a.md", RIGHT), write("b.md", "<!-- nothing -->")
    monkeypatch.setattr("stepcheck.judge.check_document", check_document)
    first, second = check_paths(["."], jobs=1).results
    assert "internal error (ZeroDivisionError" in first.error and second.error is None


def test_which_files_a_folder_stands_for(write):
    for name in "a.md b.Rmd c.txt d.py .git/e.md _site/f.md old/g.md sub/h.tex sub/i-draft.md".split():  # noqa: SIM905
        write(name, "x")
    write("stepcheck.toml", "exclude = ['old/', '*-draft.md']")

    def found(*names, **options):
        return [task.path.as_posix() for task in discover([*map(Path, names)], **options)]

    assert found(".", "sub/../a.md") == ["a.md", "b.Rmd", "sub/h.tex"]
    assert found("c.txt", "old/g.md") == ["c.txt", "old/g.md"]
    assert found("c.txt", "old/g.md", force_exclude=True) == ["c.txt"]


@pytest.mark.parametrize("paths", [["."], ["main.tex"], ["ch/one.tex", "main.tex"]])
def test_a_chapter_is_reported_once_under_its_own_name(write, paths):
    write("main.tex", r"\documentclass{book}\def\s{(a+b)^2}\begin{document}\include{ch/one}\end{document}")
    write("ch/one.tex", r"\[ \s = a^2 + 2ab + b^2 \]")
    assert verdicts(check_paths(paths).results) == {"main.tex": [], str(Path("ch/one.tex")): ["proved"]}


def test_files_that_include_each_other_are_still_checked(write):
    for name, following in ("ab", "bc", "ca"):
        write(f"{name}.tex", RIGHT + rf"\input{{{following}}}")
    found = verdicts(check_paths(["."]).results)
    assert len(found) == 3 and all("proved" in steps for steps in found.values())


def test_any_number_of_jobs_gives_the_same_output(write, stepcheck):
    for number in range(5):
        write(f"{number}.md", (RIGHT, WRONG)[number % 2] + "words " * number)
    assert stepcheck("check", ".", "--no-cache", "-j1") == stepcheck("check", ".", "--no-cache", "-j3")


def dies_on_b(task):
    if task.path.name == "b.md":
        os._exit(9)
    return one.failed(task, "done")


def test_a_dying_worker_costs_one_file(write):
    tasks = discover([write(f"{name}.md", "x") for name in "abcdefg"])
    errors = {task.path.stem: outcome.result.error for task, outcome in in_parallel(dies_on_b, tasks, 2)}
    assert "died" in errors.pop("b") and errors == dict.fromkeys("acdefg", "done")


def test_the_cache_gives_back_the_same_results_without_checking(write, monkeypatch):
    write("a.md", WRONG + "\n" + RIGHT)
    first = check_paths(["."]).results
    monkeypatch.setattr("stepcheck.run.batch.check_file", None)
    assert check_paths(["."]).results == first


def test_the_cache_follows_macro_files_and_settings(write):
    def verdict():
        return verdicts(check_paths(["a.tex"]).results)["a.tex"]

    write("a.tex", r"\usepackage{mine} \[ (a + b)^2 = a^2 \op 2ab + b^2 \]")
    assert verdict() != ["proved"]
    write("mine.sty", r"\def\op{+}")
    assert verdict() == ["proved"]
    write("mine.sty", r"\def\op{-}")
    assert verdict() == ["refuted"]
    write("stepcheck.toml", "assume = ['$b = 0$']")
    assert verdict() != ["refuted"]


def test_a_damaged_cache_is_ignored(write, tmp_path):
    write("a.md", WRONG)
    first = check_paths(["."]).results
    (entry,) = (tmp_path / "cache").iterdir()
    for damaged in (entry.read_bytes().replace(b"refuted", b"proved"), entry.read_bytes()[:99], b""):
        entry.write_bytes(damaged)
        assert check_paths(["."]).results == first


def test_eq(stepcheck):
    square = r"A, B \in \mathbb{R}^{n \times n}"
    assert stepcheck("eq", "(AB)^T = B^T A^T", "--where", square).out.startswith("proved")
    assert stepcheck("eq", "(AB)^T = A^T B^T", "--where", square).status == 1
    assert stepcheck("eq", "x").status == 2


def test_output_survives_an_ascii_terminal(write):
    write("nöte.md", WRONG.replace("a", "α"))
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    ran = subprocess.run([*COMMAND, "check", "."], capture_output=True, env=environment)
    assert (ran.returncode, ran.stderr) == (1, b"") and b"1 refuted" in ran.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_watch_sees_a_macro_file_change_and_stops_on_ctrl_c(write):
    write("a.tex", r"\input{m} \[ (a + b)^2 = a^2 \op 2ab + b^2 \]"), write("m.tex", r"\def\op{+}")
    with subprocess.Popen(
        [*COMMAND, "check", "a.tex", "--watch", "--format", "json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: (signal.signal(signal.SIGINT, signal.SIG_DFL), signal.alarm(120)),
    ) as watching:
        try:
            assert '"proved"' in watching.stdout.readline()
            write("m.tex", r"\def\op{-}")
            assert '"refuted"' in watching.stdout.readline() + watching.stdout.readline()
        finally:
            watching.send_signal(signal.SIGINT)
        assert "Traceback" not in watching.stderr.read()
    assert watching.returncode == 130


def test_a_module_is_run_only_when_named_and_its_prints_stay_out_of_the_json(write, stepcheck):
    write("a.md", RIGHT), write("noisy.py", "print('hello')")
    assert stepcheck("check", ".").err == ""
    ran = stepcheck("check", "noisy.py", "--format", "json")
    assert "hello" in ran.err and json.loads(ran.out)["files"][0]["path"] == "noisy.py"
