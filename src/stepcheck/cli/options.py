"""What the subcommands share: options, running the checks, printing and exit statuses."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from stepcheck.render.github import as_github
from stepcheck.render.json import as_json
from stepcheck.render.plain import printable
from stepcheck.render.sarif import as_sarif
from stepcheck.render.text import TextStyle, as_text
from stepcheck.render.wording import rule_of
from stepcheck.results import FileResult
from stepcheck.run import Run, check_paths

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
_BAR = 30


class CommandError(Exception):
    """The command cannot go on. The message is for the user."""


def complain(message: str) -> None:
    print(f"stepcheck: {printable(message)}", file=sys.stderr)


def version() -> str:
    from importlib import metadata

    return metadata.version("stepcheck")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1 up, not '{text}'")
    return int(text)


def add_check_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a note, a folder or a .py module"
    )
    parser.add_argument("-j", "--jobs", type=_positive, metavar="N", help="processes (default: one a core)")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    parser.add_argument(
        "--force-exclude", action="store_true", help="pass over excluded and empty files even if named"
    )


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json", "sarif", "github"), default="text")
    parser.add_argument(
        "--strict", action="store_true", help="also fail on open steps and unstated conditions"
    )


def run_checks(args: argparse.Namespace) -> Run:
    on_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"

    def progress(done: int, total: int) -> None:
        if on_terminal and total > 1:
            print(f"\r[{'#' * (_BAR * done // total):{_BAR}}] {done}/{total} files", end="", file=sys.stderr)

    try:
        return check_paths(args.paths, args.jobs, not args.no_cache, progress, args.force_exclude)
    finally:
        if on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def show(results: Sequence[FileResult], args: argparse.Namespace) -> None:
    if args.format == "json":
        output = as_json(results)
    elif args.format == "sarif":
        output = as_sarif(results, version(), args.strict)
    elif args.format == "github":
        output = as_github(results, args.strict)
    else:
        on_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        colour = not os.environ.get("NO_COLOR") and (on_terminal or bool(os.environ.get("FORCE_COLOR")))
        width = shutil.get_terminal_size().columns if on_terminal else TextStyle.width
        output = as_text(
            results,
            TextStyle(colour, width, args.verbose, args.strict, offers_fix=not getattr(args, "fix", True)),
        )
    print(output, end="", flush=True)


def exit_status(results: Sequence[FileResult], strict: bool = False) -> int:
    if any(result.error for result in results):
        return 2
    rules = {rule_of(step) for result in results for step in result.steps} - {None}
    return int(bool(rules) if strict else "refuted" in rules)
