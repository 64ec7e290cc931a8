"""Short views of a document, for comparing in tests."""

from stepcheck.read import read_text
from stepcheck.read.document import Directive, Formula, Heading, Prose


def document(note, name="note.md"):
    return read_text(note, name) if isinstance(note, str) else note


def of_kind(kind, note, name):
    return [piece for piece in document(note, name).pieces if isinstance(piece, kind)]


def latex(tokens):
    return "".join(token.text for token in tokens).replace(" ", "")


def formulas(note, name="note.md"):
    """Each formula without spaces, or "!" and the reason why it was not read."""
    return [f"! {f.error}" if f.error else latex(f.tokens) for f in of_kind(Formula, note, name)]


def prose(note, name="note.md"):
    """The words, with # for each formula."""
    pieces = of_kind(Prose | Formula, note, name)
    return "".join(piece.text if isinstance(piece, Prose) else "#" for piece in pieces).strip()


def headings(note, name="note.md"):
    return [(heading.text, heading.level) for heading in of_kind(Heading, note, name)]


def directives(note, name="note.md"):
    return [(d.kind, d.source.text[d.start : d.end].strip()) for d in of_kind(Directive, note, name)]
