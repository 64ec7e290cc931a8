"""LaTeX articles, books and slides."""

from __future__ import annotations

import os
import re
import unicodedata
from functools import lru_cache
from pathlib import Path

from stepcheck.read import limits
from stepcheck.read import vocabulary as known
from stepcheck.read.document import Formula, Source, Token
from stepcheck.read.escapes import blanked
from stepcheck.read.files import OUTSIDE, Project
from stepcheck.read.limits import ReadError
from stepcheck.read.macros import Expander, Scope
from stepcheck.read.pieces import Pieces, finished
from stepcheck.read.tokens import PARAGRAPH, lex, spelled

_VERBATIM = re.compile(
    r"""(?P<keep>\\[\\%]|%[^\n]*)
    | \\begin\{(?P<name>[Vv]erbatim\*?|lstlisting|minted|comment|filecontents\*?|S(?:input|output|chunk))\}
        .*?(?:\\end\{(?P=name)\}|\Z)
    | \\(?:verb\*?|lstinline)(?P<bar>[^A-Za-z\s{\[])[^\n]*?(?P=bar)
    | \\(?:url|href|lstinline)\{[^{}\n]*\}""",
    re.VERBOSE | re.DOTALL,
)
_CLOSERS = {"\\[": "\\]", "\\(": "\\)", "\\begin{math}": "\\end{math}", "$": "$"}
_NEVER_IN_MATH = ("\\[", "\\item", "\\end{document}", "\\end{frame}", "\\section", "\\subsection")


@lru_cache(maxsize=16)  # the notes of a course share their macro files
def _tokens(text: str) -> tuple[Token, ...]:
    return tuple(lex(_VERBATIM.sub(lambda match: match["keep"] or blanked(match), text)))


class ReachedChapter(Exception):  # noqa: N818
    """The file at which reading was to stop is about to be included."""


class TexReader:
    """Reads a file and those it includes."""

    def __init__(self, project: Project, scope: Scope, pieces: Pieces, home: Path, stop_at: str = "") -> None:
        self.project, self.scope, self.pieces = project, scope, pieces
        self.home = home  # the folder in which TeX would run
        self.included: list[str] = []
        self._stop_at = stop_at
        self._open: list[str] = []
        self._packages: set[str] = set()

    def read(self, source: Source) -> None:
        self._open.append(os.path.realpath(source.path))
        _File(self, source).read()
        self._open.pop()

    def find(self, name: str, suffix: str, beside: Source) -> Path | None:
        for folder in (self.home, Path(beside.path).parent):
            for spelling in (name + suffix, name):
                path = Path(os.path.normpath(folder / spelling))
                if self.project.has(path):
                    return path
        return None

    def include(self, name: str, beside: Source) -> None:
        path = self.find(name, ".tex", beside)
        if path is None:
            inside = all(self.project.holds(self.home / spelling) for spelling in (name, name + ".tex"))
            raise ReadError("no such file" if inside else OUTSIDE)
        real = os.path.realpath(path)
        if real == self._stop_at:
            raise ReachedChapter
        if real in self._open:
            raise ReadError("it includes itself")
        if len(self._open) > limits.INCLUDE_DEPTH or len(self.included) >= limits.INCLUDES:
            raise ReadError(f"more than {limits.INCLUDE_DEPTH} levels or {limits.INCLUDES:,} uses of \\input")
        source = self.project.load(path)
        self.scope.spend(len(source.text) * (source.path in self.included))
        self.included.append(source.path)
        self.read(source)

    def use_package(self, name: str, suffix: str, beside: Source) -> None:
        """Only the macros of a local package matter, and they often use more TeX than we follow."""
        if name in self._packages or len(self._open) > limits.INCLUDE_DEPTH:
            return
        self._packages.add(name)
        self.scope.use_package(name)
        if path := self.find(name + suffix, "", beside):
            pieces, self.pieces = self.pieces, Pieces()
            try:
                self.read(self.project.load(path))
            finally:
                self.pieces = pieces


class _File:
    def __init__(self, reader: TexReader, source: Source) -> None:
        self.reader, self.source, self.pieces = reader, source, reader.pieces
        self.stream = Expander(_tokens(source.text), reader.scope)
        self._first_piece = len(self.pieces.done())
        self._starts_paragraph = True

    def read(self) -> None:
        stream = self.stream
        while stream.waiting:
            stream.in_math = False
            token = stream.waiting[-1]
            try:
                if found := stream.next():
                    self._text(token := found)
            except ReadError as error:
                self.pieces.problem(self.source, token.start, token.end, str(error))

    def _text(self, token: Token) -> None:
        text = token.text
        if text in _CLOSERS:
            self._delimited(token)
        elif text[0] == "%":
            self._comment(token)
        elif text[0] == "\\":
            self._command(token)
        else:
            self.pieces.words(known.CHARACTERS.get(text, text))
        if text not in (" ", "{", "\\noindent"):
            self._starts_paragraph = text in known.BREAKS or text.startswith(("\\begin", "\\end", "\\vspace"))

    def _comment(self, token: Token) -> None:
        self.pieces.comment(self.source, token.start, token.end)

    def _command(self, token: Token) -> None:
        stream, name = self.stream, token.text[1:]
        if name.startswith(("begin{", "end{")):
            self._environment(token)
        elif token.text in known.BREAKS:
            self._skip_arguments(0)
            self.pieces.words(known.BREAKS[token.text])
        elif name in known.SECTIONS:
            self._skip_arguments(0)
            self._heading(stream.argument(), known.SECTIONS[name])
        elif name in known.REFERENCES:
            self.pieces.words(" ".join(f"\\eqref{{{label.strip()}}}" for label in stream.name().split(",")))
        elif name in known.EMPHASIS:
            self._emphasis(stream.argument())
        elif name in known.FONT_SWITCHES and self._starts_paragraph:
            ahead = stream.waiting[: -known.LEAD_IN_TOKENS : -1]
            if lead_in := known.LEAD_IN.match(_words(ahead)):
                self.pieces.heading(lead_in[0], known.TITLED)
        elif name in known.INCLUDES:
            self._include(token, known.INCLUDES[name])
        elif name in known.PACKAGES:
            stream.optional()
            for package in stream.name().split(","):
                self.reader.use_package(package.strip(), known.PACKAGES[name], self.source)
        elif name in ("IfFileExists", "InputIfFileExists"):
            file, present, absent = stream.name(), stream.argument(), stream.argument()
            exists = self.reader.find(file, ".tex", self.source)
            stream.push(present if exists else absent)
            if exists and name == "InputIfFileExists":
                self.reader.include(file, self.source)
        elif name == "ensuremath":
            inside = stream.argument()
            stream.push([*inside, token._replace(text="\\)", start=stream.end, end=stream.end)])
            self._delimited(token._replace(text="\\(", end=token.start))
        elif name == "endinput":
            stream.waiting.clear()
        elif name in known.ACCENTS:
            self.pieces.words(unicodedata.normalize("NFC", stream.name().lstrip("\\") + known.ACCENTS[name]))
        elif name in known.DROPPED:
            self._skip_arguments(known.DROPPED[name])
        else:
            self.pieces.words(known.WORDS.get(name, ""))

    def _skip_arguments(self, count: int) -> None:
        self.stream.take("*")
        self.stream.optional("<", ">")
        while self.stream.optional() is not None:
            pass
        for _ in range(count):
            self.stream.argument()

    def _heading(self, title: list[Token], level: int) -> None:
        self.pieces.heading(_words(title), level)
        if any(token.text in _CLOSERS for token in title):
            self.stream.push([*title, title[-1]._replace(text=PARAGRAPH)])

    def _emphasis(self, inside: list[Token]) -> None:
        if self._starts_paragraph and known.LEAD_IN.match(_words(inside)):
            self._heading(inside, known.TITLED)
        else:
            self.stream.push(inside)

    def _include(self, token: Token, parts: int) -> None:
        stream = self.stream
        if stream.peek() == "{":
            names = [
                spelled(Expander(stream.argument(), stream.scope).rest()).strip(' "') for _ in range(parts)
            ]
        else:
            stream.take(" ")
            names = [spelled([*stream.argument(), *stream.until(" ")])]
        name = "/".join(names)
        try:
            self.reader.include(name, self.source)
        except ReadError as error:
            self.pieces.problem(self.source, token.start, stream.end, f"cannot read {name}: {error}")

    def _environment(self, token: Token) -> None:
        side, name = token.text[1:-1].split("{", 1)
        opens, stream = side == "begin", self.stream
        kind = known.THEOREMS.get(name.rstrip("*").lower(), name.rstrip("*").lower())
        if name == "document":
            self.pieces.drop_since(self._first_piece) if opens else stream.waiting.clear()
        elif opens and name in known.DISPLAYS:
            self._formula(token, [token], f"\\end{{{name}}}", display=True)
        elif opens and name in known.PICTURES:
            stream.skip_past(f"\\end{{{name}}}")
        elif kind in known.TITLES:
            self.pieces.heading(kind.capitalize() if opens else "", known.TITLED)
            if opens:
                self._skip_arguments(0)
        elif opens and known.SLIDES.fullmatch(name):
            self._skip_arguments(0)
            self._heading(stream.argument() if stream.peek() == "{" else [], known.SLIDE)
        else:
            if opens:
                self._skip_arguments(known.ENVIRONMENT_ARGUMENTS.get(name, 0))
            self.pieces.words("\n\n")

    def _delimited(self, opening: Token) -> None:
        waiting = self.stream.waiting
        if opening.text == "$" and waiting and waiting[-1].text == "$":
            self._formula(opening._replace(text="$$", end=waiting.pop().end), [], "$", display=True)
            self.stream.take("$")
        else:
            self._formula(opening, [], _CLOSERS[opening.text], display=opening.text == "\\[")

    def _formula(self, opening: Token, tokens: list[Token], closing: str, display: bool) -> None:
        """`tokens` holds the opening if the formula is to keep its two ends."""
        keeps_ends, stream = bool(tokens), self.stream
        stream.in_math = True
        depth = 0
        problem = ""
        while True:
            try:
                token = stream.next()
            except ReadError as error:
                problem = str(error)
                continue
            if token is None or (token.text != closing and _ends_math(token.text, display)):
                stream.push([token] if token else [])
                raise ReadError(f"this {opening.text} is never closed")
            text = token.text
            if text == closing and (depth <= 0 or closing != "$"):
                break
            depth += (text == "{") - (text == "}")
            tokens.append(token)
            if text[0] == "%":
                self._comment(token)
        whole = keeps_ends or not opening.typed or not token.typed
        start, end = (opening.start, token.end) if whole else (opening.end, token.start)
        start, end = min(start, end), max(start, end)  # a macro may use its arguments in any order
        try:
            content = () if problem else finished([*tokens, token] if keeps_ends else tokens)
        except ReadError as error:
            content, problem = (), str(error)
        if content or problem:
            self.pieces.add(Formula(self.source, start, end, content, display, error=problem))


def _ends_math(text: str, display: bool) -> bool:
    """Whether a token shows that the formula before it was left open."""
    return text in _NEVER_IN_MATH or (text == PARAGRAPH and not display)


def _words(tokens: list[Token]) -> str:
    plain = (known.CHARACTERS.get(t.text, t.text) for t in tokens if t.text[0] not in "\\%$")
    return "".join(plain).strip(" .:：")
