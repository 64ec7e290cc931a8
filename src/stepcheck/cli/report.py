"""stepcheck report"""

from __future__ import annotations

import argparse

from stepcheck.cli.options import Commands, add_check_options, complain, exit_status, run_checks
from stepcheck.cli.publishing import add_document_options, publishing
from stepcheck.render.plain import printable


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "report",
        help="write every step with its verdict and evidence",
        epilog="example: stepcheck report lectures/ -o report.html",
    )
    add_check_options(parser)
    add_document_options(parser)
    parser.set_defaults(run=_report)


def _report(args: argparse.Namespace) -> int:
    from stepcheck.publish import render_report, summary

    with publishing(args) as write:
        run = run_checks(args)
        for result in run.results:
            if result.error:
                complain(f"{result.path}: {result.error}")
        if all(result.error and not result.steps for result in run.results):
            complain(f"nothing was checked, so {args.output} is not written")
            return 2
        content = render_report(run.results, args.output, title=args.title, templates=args.templates)
        write(content, [*run.inputs, *(task.path for task in run.outcomes)])
    print(printable(f"wrote {args.output}: {summary(run.results)}"))
    return exit_status(run.results)
