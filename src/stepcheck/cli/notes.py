"""stepcheck notes"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from stepcheck.cli.options import CommandError, Commands, complain, exit_status
from stepcheck.cli.publishing import add_document_options, publishing
from stepcheck.render.plain import printable
from stepcheck.render.text import TextStyle, as_text

if TYPE_CHECKING:
    from stepcheck.handout import Handout


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "notes",
        help="write lecture notes from derivation modules",
        epilog="example: stepcheck notes derivations/*.py -o notes.pdf",
    )
    parser.add_argument("paths", nargs="+", type=Path, metavar="MODULE.py", help="in the order of the notes")
    add_document_options(parser)
    parser.set_defaults(run=_notes)


def _notes(args: argparse.Namespace) -> int:
    from stepcheck.publish import as_results, render_notes, summary

    with publishing(args) as write:
        modules = {path: _load(path) for path in dict.fromkeys(args.paths)}
        results = as_results(modules)
        if status := exit_status(results):
            print(as_text(results, TextStyle()), end="", flush=True)
            complain(f"notes are not built from a refuted derivation, so {args.output} is not written")
            return status
        handouts = [handout for found in modules.values() for handout in found]
        write(render_notes(handouts, args.output, title=args.title, templates=args.templates), modules)
    print(printable(f"wrote {args.output}: {summary(results)}"))
    return 0


def _load(path: Path) -> list[Handout]:
    from stepcheck.api.modules import ModuleError, load_module

    if path.suffix != ".py":
        raise CommandError(f"{path}: lecture notes are built from .py modules; for a note, use `report`")
    try:
        return load_module(path)
    except ModuleError as error:
        raise CommandError(f"{path}: {error}") from error
