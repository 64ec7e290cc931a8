"""The command line."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence

from stepcheck.cli import check, eq, notes, report
from stepcheck.cli.options import CommandError, complain, version
from stepcheck.run.one import collect_garbage_rarely

SUBCOMMANDS = (check, eq, report, notes)
_EXAMPLES = r"""examples:
  stepcheck check lectures/                     find the wrong steps in a course
  stepcheck check ridge.tex --fix               mend those with one clear fix
  stepcheck eq '(AB)^T = B^T A^T'               check a single step
  stepcheck report ridge.md -o ridge.html       every step with its evidence
  stepcheck notes derivations/*.py -o notes.pdf lecture notes from derivation modules

exit status: 0 nothing refuted, 1 something refuted, 2 the run failed or a file could not be read"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="stepcheck",
        description="Finds the wrong step in a derivation, and proves the right ones for all dimensions.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.set_defaults(run=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in SUBCOMMANDS:
        module.register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    collect_garbage_rarely()
    parser = _parser()
    args = parser.parse_args(argv)
    if args.version:
        print(f"stepcheck {version()}")
        return 0
    if args.run is None:
        parser.print_help(sys.stderr)
        return 2
    try:
        return int(args.run(args))
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
        return 141
    except (CommandError, OSError) as error:
        complain(str(error))
        return 2
