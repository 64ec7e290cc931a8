"""stepcheck check"""

from __future__ import annotations

import argparse
import gc
import sys

from stepcheck.cli import options
from stepcheck.cli.options import CommandError, complain, exit_status, run_checks, show
from stepcheck.read.files import decode
from stepcheck.read.limits import ReadError
from stepcheck.render.diff import as_diff
from stepcheck.render.wording import counted
from stepcheck.run import Run
from stepcheck.run.discover import NOTE_SUFFIXES
from stepcheck.run.fix import plan_fixes
from stepcheck.run.one import is_module
from stepcheck.run.watch import wait_for_change

_EXAMPLES = """examples:
  stepcheck check ridge.md -v
  stepcheck check lectures/ --watch
  stepcheck check lectures/ --diff
  stepcheck check . --format sarif > stepcheck.sarif"""


def register(commands: options.Commands) -> None:
    parser = commands.add_parser(
        "check",
        help="find the wrong steps in notes",
        description=f"Check every step. A folder is searched for {' '.join(NOTE_SUFFIXES)} files.\n"
        "Any other text file is read when named, and a .py file is run when named.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    options.add_check_options(parser)
    options.add_output_options(parser)
    parser.add_argument("-v", "--verbose", action="store_true", help="show every step, with its method")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--fix", action="store_true", help="apply the safe fixes, then report what is left")
    mode.add_argument("--diff", action="store_true", help="show what --fix would change, and write nothing")
    mode.add_argument("--watch", action="store_true", help="check again on every save")
    parser.set_defaults(run=_check)


def _check(args: argparse.Namespace) -> int:
    if args.diff and args.format != "text":
        raise CommandError(f"--diff prints a diff, so it cannot be used with --format {args.format}")
    run = run_checks(args)
    if args.diff:
        _show_diff(run)
        return exit_status(run.results, args.strict)
    all_written = True
    if args.fix:
        any_written, all_written = _fix(run)
        run = run_checks(args) if any_written else run
    show(run.results, args)
    while args.watch:
        complain("watching for changes; Ctrl-C stops")
        wait_for_change(run, args.paths, args.force_exclude)
        run = run_checks(args)
        print("\x1b[2J\x1b[H" if sys.stdout.isatty() else "\n", end="")
        show(run.results, args)
    if not any(map(is_module, run.tasks)):  # whose objects may have files to close
        gc.freeze()  # spares the exit its collections, a tenth of a short run
    return exit_status(run.results, args.strict) if all_written else 2


def _show_diff(run: Run) -> None:
    changes = plan_fixes(run)
    for change in changes:
        before, after = decode(change.before)[0], decode(change.after)[0]
        print(as_diff(change.path, before, after, sys.stdout.isatty()), end="", flush=True)
    for result in run.results:
        if result.error:
            complain(f"{result.path}: {result.error}")
    refuted = sum(step.finding.verdict == "refuted" for result in run.results for step in result.steps)
    edits = sum(change.fixes for change in changes)
    complain(f"{counted(refuted, 'step')} refuted; --fix would make {counted(edits, 'edit')}")


def _fix(run: Run) -> tuple[bool, bool]:
    """Whether any, and whether all, of the changes were written."""
    written = []
    for change in plan_fixes(run):
        try:
            change.write()
        except (ReadError, OSError) as error:
            complain(f"{change.path} is left alone: {error}")
            written.append(False)
        else:
            complain(f"{change.path}: made {counted(change.fixes, 'edit')}")
            written.append(True)
    return any(written), all(written)
