"""A checked derivation as the Markdown that Jupyter typesets."""

from __future__ import annotations

from collections.abc import Iterator

from stepcheck import handout
from stepcheck.api.result import markdown_finding


def markdown(notes: handout.Handout) -> str:
    return "\n\n".join([f"### {notes.title}", *(text for block in notes.blocks for text in _block(block))])


def _block(block: handout.Block) -> Iterator[str]:
    if isinstance(block, handout.Section):
        yield f"#### {block.title}"
    elif isinstance(block, handout.Figure):
        yield f"*Figure: {block.caption}*"
    elif isinstance(block, handout.Paragraph | handout.Declaration):
        yield block.text
    else:
        lines = block.lines if isinstance(block, handout.Chain) else (block.line,)
        rows = " \\\\\n".join(map(_row, lines))
        yield f"$$\\begin{{aligned}}\n{rows}\n\\end{{aligned}}$$"
        for step in (line.step for line in lines):
            if step.finding.verdict not in ("proved", "given") or step.finding.conditions:
                yield markdown_finding(step)


def _row(line: handout.Line) -> str:
    pieces = line.reason.split("$")
    pieces[::2] = [_as_text(words) for words in pieces[::2]]
    left = r"\Rightarrow \quad " * line.follows + line.left
    verdict = line.step.finding.verdict
    return rf"{left} &{line.relation} {line.right} && {''.join(pieces)} && \textsf{{{verdict}}}"


def _as_text(words: str) -> str:
    """A character that TeX would act on is set between two runs of text."""
    signs = {"\\": r"\backslash", "^": r"\wedge", "~": r"\sim", **{sign: "\\" + sign for sign in "{}%#&_"}}
    return r"\text{" + "".join(rf"}}{signs[c]}\text{{" if c in signs else c for c in words) + "}"
