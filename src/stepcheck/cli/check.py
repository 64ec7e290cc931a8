"""stepcheck check"""

from __future__ import annotations

import argparse

from stepcheck.cli.options import (
    Commands,
    add_check_options,
    add_output_options,
    exit_status,
    run_checks,
    show,
)


def register(commands: Commands) -> None:
    parser = commands.add_parser("check", help="check the steps in notes")
    add_check_options(parser)
    add_output_options(parser)
    parser.add_argument("-v", "--verbose", action="store_true", help="show every step, with its method")
    parser.set_defaults(run=_check)


def _check(args: argparse.Namespace) -> int:
    results = run_checks(args).results
    show(results, args)
    return exit_status(results, args.strict)
