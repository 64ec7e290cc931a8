"""stepcheck eq"""

from __future__ import annotations

import argparse

from stepcheck.cli.options import CommandError, Commands, add_output_options, exit_status, show
from stepcheck.read import ReadError
from stepcheck.results import FileResult
from stepcheck.run.one import load_checker

_EXAMPLES = r"""examples:
  stepcheck eq '(AB)^T = A^T B^T' --where 'A, B \in \mathbb{R}^{n \times n}'
  stepcheck eq '\nabla_x x^T A x = 2Ax' --where 'A is symmetric'
  stepcheck eq -- '-(a - b) = b - a'"""


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "eq",
        help="check a single step",
        description="Check one formula in LaTeX. Its symbols are free, but for what --where says.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("formula", metavar="FORMULA")
    parser.add_argument(
        "-w", "--where", action="append", default=[], metavar="FACT", help="an assumption; may be repeated"
    )
    add_output_options(parser)
    parser.set_defaults(run=_eq, verbose=True)


def _eq(args: argparse.Namespace) -> int:
    load_checker()
    from stepcheck.api.errors import UsageError
    from stepcheck.api.single import check_latex

    try:
        steps = check_latex(args.formula, args.where)
    except (UsageError, ReadError) as error:
        raise CommandError(str(error)) from None
    results = [FileResult(steps[0].place.path, tuple(steps))]
    show(results, args)
    return exit_status(results, args.strict)
