"""How each format writes text, code and mathematics. All that a note says passes through here."""

from __future__ import annotations

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from stepcheck.publish.atoms import Atom, join, width
from stepcheck.publish.characters import is_cjk, printable
from stepcheck.publish.formula import parse
from stepcheck.publish.lines import break_lines
from stepcheck.publish.prose import Prose, Span, spans

INLINE_ROOM = 30.0  # ems; longer mathematics within a sentence is set in pieces
MAX_CODE = 2000  # characters shown of a formula that cannot be typeset


def _one_line(text: str) -> str:
    return re.sub(r"[ \n]+", " ", printable(text))


class Format(ABC):
    suffix: str
    figure_suffixes: tuple[str, ...]  # best first
    report_room: float  # ems for a formula in a report
    notes_room: float  # and in lecture notes, which keep a margin for reasons

    def text(self, text: str) -> str:
        return self.escape(_one_line(text))

    def code(self, source: str) -> str:
        source = _one_line(source).strip()
        return self.verbatim(source[:MAX_CODE] + "…" * (len(source) > MAX_CODE))

    def math(self, source: str) -> str:
        """A formula within a sentence."""
        atoms = parse(source)
        if atoms is None:
            return self.code(source)
        return " ".join(self.inline(line) for line in break_lines(atoms, INLINE_ROOM))

    def display(self, source: str) -> str:
        """A formula on lines of its own."""
        atoms = parse(source)
        if not atoms:
            return self.unset(self.code(source))
        return self.lines(break_lines(atoms, self.report_room))

    def prose(self, prose: Prose) -> str:
        return "".join(map(self.span, spans(prose)))

    def span(self, span: Span) -> str:
        return {"text": self.text, "math": self.math, "code": self.code}[span.kind](span.content)

    def tex(self, atoms: Sequence[Atom]) -> str:
        """Mathematics without delimiters."""
        return join(atoms)

    @abstractmethod
    def escape(self, text: str) -> str: ...
    @abstractmethod
    def verbatim(self, source: str) -> str: ...
    @abstractmethod
    def inline(self, atoms: Sequence[Atom]) -> str: ...
    @abstractmethod
    def lines(self, lines: Sequence[Sequence[Atom]]) -> str: ...
    @abstractmethod
    def unset(self, code: str) -> str:
        """What stands in place of a display that cannot be typeset."""


class Markdown(Format):
    """GitHub's fenced forms of mathematics, the only ones in which it leaves backslashes and stars alone."""

    suffix = ".md"
    figure_suffixes = (".svg", ".png")
    report_room = 44.0
    notes_room = 36.0

    _SPECIAL = re.compile(r"[\\`*_\[\]<>#|~&$]|^[-+=]")
    # GitHub would pair two escaped dollar signs, unless each is in an element of its own.
    _ESCAPES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "$": r"<span>\$</span>", "[": "&#91;", "]": "&#93;"}

    def escape(self, text: str) -> str:
        text = self._SPECIAL.sub(lambda match: self._ESCAPES.get(match[0], "\\" + match[0]), text)
        return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # or it would start a list

    def verbatim(self, source: str) -> str:
        fence = "`" * (1 + max(map(len, re.findall("`+", source)), default=0))
        padding = " " * ("`" in source or not source)
        return fence + padding + source + padding + fence

    def prose(self, prose: Prose) -> str:
        written = ""
        for piece in map(self.span, spans(prose)):
            # GitHub sees mathematics only between word breaks, which Chinese does not write.
            opens = piece.startswith("$`") and written[-1:] not in ("", " ", "(")
            closes = written.endswith("`$") and piece[:1].isalnum()
            joins_code = written.endswith("`") and piece.startswith("`")
            written += " " * (opens or closes or joins_code) + piece
        return written

    def tex(self, atoms: Sequence[Atom]) -> str:
        # GitHub refuses \operatorname, and takes "<a" for a tag.
        tex = re.sub(r"\\operatorname(?=\{[^{}]*\}[_^])", r"\\mathrm", join(atoms))
        tex = re.sub(r"\\operatorname\*?(\{[^{}]*\})", r"\\mathop{\\mathrm\1}", tex)
        return re.sub(r"<(?! )", "< ", re.sub(r"\\operatorname\*?", r"\\mathop", tex))

    def inline(self, atoms: Sequence[Atom]) -> str:
        return f"$`{self.tex(atoms)}`$"

    def lines(self, lines: Sequence[Sequence[Atom]]) -> str:
        tex = " \\\\\n&\\qquad ".join(map(self.tex, lines))
        if len(lines) > 1:
            tex = f"\\begin{{aligned}}\n& {tex}\n\\end{{aligned}}"
        return f"```math\n{tex}\n```"

    def unset(self, code: str) -> str:
        return code


class Latex(Format):
    """The templates define the commands \\glyph, \\fit, \\formulaline and \\formulatext."""

    suffix = ".tex"
    figure_suffixes = (".pdf", ".png")
    report_room = 41.0
    notes_room = 31.0

    _ESCAPES = {sign: "\\" + sign for sign in "{}$%&#_"} | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        '"': r"\textquotedbl{}",
        "[": "{[}",
        "]": "{]}",
    }
    # What Latin Modern may lack. \glyph looks for it in other fonts.
    _RARE = re.compile("[^ -~À-ž–—‘’“”…]")
    _LONG_WORD = re.compile(r"([!-~]{1,19}?/(?=\w)|[!-~]{20}(?=[!-~]{6}))")  # and paths, at each slash

    def _with_glyphs(self, tex: str) -> str:
        return self._RARE.sub(lambda match: match[0] if is_cjk(match[0]) else rf"\glyph{{{match[0]}}}", tex)

    def escape(self, text: str) -> str:
        pieces = filter(None, self._LONG_WORD.sub("\\1\n", text).split("\n"))
        escaped = ("".join(self._ESCAPES.get(sign, sign) for sign in piece) for piece in pieces)
        return self._with_glyphs(r"\allowbreak{}".join(escaped).replace("--", "-{}-"))

    def verbatim(self, source: str) -> str:
        return rf"\texttt{{{self.escape(source)}}}"

    def tex(self, atoms: Sequence[Atom]) -> str:
        return self._with_glyphs(join(atoms))

    def inline(self, atoms: Sequence[Atom]) -> str:
        tex = f"${self.tex(atoms)}$"
        return rf"\fit{{{tex}}}" if width(atoms) > INLINE_ROOM else tex

    def lines(self, lines: Sequence[Sequence[Atom]]) -> str:
        indents = ["", *[r"\qquad {}"] * len(lines)]
        return "\n".join(
            rf"\formulaline{{{i}{self.tex(line)}}}" for i, line in zip(indents, lines, strict=False)
        )

    def unset(self, code: str) -> str:
        return rf"\formulatext{{{code}}}"


class Html(Format):
    """Mathematics is written as text, which KaTeX typesets when the page opens."""

    suffix = ".html"
    figure_suffixes = (".svg", ".png")
    report_room = 42.0
    notes_room = 32.0

    def escape(self, text: str) -> str:
        return html.escape(text)

    def verbatim(self, source: str) -> str:
        return f"<code>{html.escape(source)}</code>"

    def tex(self, atoms: Sequence[Atom]) -> str:
        return html.escape(join(atoms))

    def inline(self, atoms: Sequence[Atom]) -> str:
        return f'<span class="math">{self.tex(atoms)}</span>'

    def lines(self, lines: Sequence[Sequence[Atom]]) -> str:
        rows = '</div><div class="math display">{}'.join(map(self.tex, lines))
        return f'<div class="formula"><div class="math display">{rows}</div></div>'

    def unset(self, code: str) -> str:
        return f'<div class="formula">{code}</div>'


FORMATS: dict[str, Format] = {".md": Markdown(), ".tex": Latex(), ".pdf": Latex(), ".html": Html()}
