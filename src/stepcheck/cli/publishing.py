"""What `report` and `notes` share: their options, and writing the document."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from stepcheck.atomic import write_atomically
from stepcheck.cli.options import CommandError


def add_document_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="FILE", help="ends in .md, .tex, .pdf or .html"
    )
    parser.add_argument("--title", help="the title of the document")
    parser.add_argument("--templates", type=Path, metavar="FOLDER", help="your own Jinja2 templates")


@contextmanager
def publishing(args: argparse.Namespace) -> Iterator[Callable[[bytes, Iterable[Path]], None]]:
    """Refuses an unusable output before any work is done. Gives the function that writes it."""
    from stepcheck.publish import PublishError, check_options

    def write(content: bytes, inputs: Iterable[Path]) -> None:
        _protect(args.output, inputs)
        try:
            args.output.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(args.output, content)
        except OSError as error:
            raise CommandError(f"cannot write {args.output}: {error.strerror}") from error

    try:
        check_options(args.output, args.templates)
        _protect(args.output, args.paths)
        yield write
    except PublishError as error:
        raise CommandError(str(error)) from error


def _protect(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(path.exists() and path.samefile(output) for path in inputs):
        raise CommandError(f"{output} is one of the files being read; choose another output")
