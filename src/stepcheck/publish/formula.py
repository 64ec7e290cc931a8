"""Rebuilds an author's formula from the vocabulary, so that it is sure to typeset and can do nothing else.

Nothing is passed through: the result is written afresh from table entries, letters and balanced braces.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import groupby

from stepcheck.publish import vocabulary as known
from stepcheck.publish.atoms import (
    EMPTY,
    SYMBOLS,
    Atom,
    call,
    fenced,
    in_font,
    join,
    sized,
    table,
    width,
    words,
)
from stepcheck.publish.characters import printable
from stepcheck.read.unicode import spelling

MAX_DEPTH = 40
MAX_REPEATERS = 5
MAX_CELLS = 40  # rows or columns of a matrix
MAX_WIDTH = 150.0  # ems without a break; shrunk to fit a page, more would be unreadable
SCRIPT_SCALE = 0.75

_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{[A-Za-z]+\*?\}|\\[A-Za-z]+|\\\\\[[-\d. ]+[a-z]{2}\]|\\.|\s+|.", re.S
)
# TeX drops the braces round a lone accent, so a script outside them would clash with one inside.
_ACCENT = "|".join(map(re.escape, sorted(known.ACCENTS)))
_BRACED_ACCENT = re.compile(rf"(?:(?:\\math[a-z]+|\\boldsymbol)?\{{)+(?:{_ACCENT})\{{.*[_^']")


class _Untypesettable(ValueError):
    """The formula is malformed or outside the vocabulary."""


@lru_cache(maxsize=4096)
def parse(source: str) -> tuple[Atom, ...] | None:
    """The formula's atoms, or None if it must be shown as text."""
    try:
        atoms = _Parser(source).sequence(stops=())
    except _Untypesettable:
        return None
    return tuple(atoms) if all(_widest_piece(atom) <= MAX_WIDTH for atom in atoms) else None


def as_text(source: str, font: str = r"\texttt") -> list[Atom]:
    """The characters themselves, to stand inside a formula."""
    letters = re.sub(r"\s+", " ", printable(source))
    return _gather([SYMBOLS[known.TEXT_SIGNS[c]] if c in known.TEXT_SIGNS else c for c in letters], font)


@lru_cache(maxsize=1024)
def _as_read(token: str) -> tuple[str, list[str] | None]:
    """How the parser knows a token, or else the tokens to read in its place, last first."""
    usual = spelling(token) if len(token) == 1 and spelling(token).isascii() else token
    usual = known.SYNONYMS.get(usual, usual)
    if token.isspace() or usual != token:
        return "", [] if token.isspace() else _TOKEN.findall(usual)[::-1]
    if token.startswith(("\\begin", "\\end")):
        return re.sub(r"[\s*]", "", token), None
    return "\\ " if token == "\\\n" else token[:2] if token.startswith("\\\\") else token, None


def _widest_piece(atom: Atom) -> float:
    return max(map(_widest_piece, atom.parts)) if atom.parts else atom.width


class _Parser:
    def __init__(self, source: str) -> None:
        self.tokens: list[str] = _TOKEN.findall(printable(source))[::-1]  # the next token is last
        self.open: list[str] = []  # the constructs being read, outermost first

    def peek(self) -> str:
        """The next token of mathematics, in its usual spelling; empty at the end."""
        while self.tokens:
            token, respelled = _as_read(self.tokens[-1])
            if respelled is None:
                return token
            self.tokens[-1:] = respelled
        return ""

    def take(self) -> str:
        token = self.peek()
        if not token:
            raise _Untypesettable
        self.tokens.pop()
        return token

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def enter(self, token: str) -> None:
        self.open.append(token)
        if len(self.open) > MAX_DEPTH or sum(name in known.REPEATERS for name in self.open) > MAX_REPEATERS:
            raise _Untypesettable

    def sequence(self, stops: tuple[str, ...]) -> list[Atom]:
        atoms: list[Atom] = []
        while (token := self.peek()) and token not in stops:
            if token in known.INFIXES or token in known.FONT_SWITCHES:
                self.enter(self.take())
                rest = self.sequence(stops)
                self.open.pop()
                if token in known.INFIXES:
                    return [call(known.INFIXES[token], atoms, rest, extra=0.3)]
                return [*atoms, in_font(known.FONT_SWITCHES[token], rest)]
            if token in ("^", "_", "'"):
                atoms.append(self.with_scripts(EMPTY))
            elif found := self.atoms(stops):
                atoms += [*found[:-1], self.with_scripts(found[-1])]
        return atoms

    def until(self, end: str) -> list[Atom]:
        atoms = self.sequence((end,))
        self.take()
        return atoms

    def argument(self) -> list[Atom]:
        if self.peek() != "{":
            return self.atoms()
        self.enter(self.take())
        atoms = self.until("}")
        self.open.pop()
        return atoms

    def with_scripts(self, base: Atom) -> Atom:
        limits = primes = ""
        scripts: dict[str, list[Atom]] = {}
        while token := self.peek():
            if token in (r"\limits", r"\nolimits"):
                limits = self.take()
            elif token == "'" and "^" not in scripts:
                primes += self.take()
            elif token in ("^", "_") and token not in scripts:
                self.take()
                scripts[token] = self.argument()
            else:
                break
        if not scripts and not primes:
            return base
        below, above = (sign + _script(scripts[sign]) if sign in scripts else "" for sign in "_^")
        tex = (limits if base.role == "operator" else "") + below + primes + above
        size = SCRIPT_SCALE * max(map(width, scripts.values()), default=0.4)
        if base.tex in known.LIMIT_TAKERS or base.tex.startswith(known.LIMIT_TAKERS_WITH_ARGUMENT):
            size = max(0.0, size - base.width)
        if base.tex in known.STYLES or base.tex in known.SPACES or _BRACED_ACCENT.match(base.tex):
            tex = "{}" + tex
        closing = base.parts[-1:] if base.tex.startswith(r"\left") else ()
        parts = [*base.parts[:-1], closing[0]._replace(tex=closing[0].tex + tex)] if closing else []
        return Atom(base.tex + tex, base.width + size, base.role, tuple(parts))

    def atoms(self, stops: tuple[str, ...] = ()) -> list[Atom]:
        """What the next token makes, with its arguments."""
        if self.peek() == "{":
            inside = self.argument()
            return [call("", inside)._replace(parts=tuple(inside))]
        token = self.take()
        if token in SYMBOLS:
            return [SYMBOLS[token]]
        self.enter(token)
        atoms = self.left(stops) if token == r"\left" else self.command(token)
        self.open.pop()
        return atoms

    def command(self, token: str) -> list[Atom]:
        if token in known.WRAPPERS or token in known.CAPITAL_FONTS:
            return [in_font(token, self.argument())]
        if token in known.STACKS:
            return [call(token, self.argument(), self.argument(), extra=0.3)]
        if token in known.OPERATOR_MAKERS:
            star = "*" if token == r"\operatorname" and self.accept("*") else ""
            return [call(token + star, self.argument(), extra=0.2, role="operator")]
        if token == r"\dots":  # left to itself, amsmath looks ahead and can trip on what it finds
            centred = self.peek() in known.SUMS | known.PRODUCTS | known.RELATIONS
            return [SYMBOLS[r"\cdots" if centred else r"\ldots"]]
        if token == r"\sqrt":
            index = f"[{{{join(self.until(']'))}}}]" if self.accept("[") else ""
            return [call(token + index, self.argument(), extra=1.0)]
        if token == r"\not" and self.peek() in known.RELATIONS:
            return [Atom(rf"\not{self.take()}", 1.35, "relation")]
        if token in known.SIZES or token in (r"\right", r"\middle"):
            # A `\right` arrives here only if its `\left` lies on the other side of the step.
            return [sized(known.FIXED_SIZES.get(token, token), self.delimiter())]
        if token in known.TEXT_FONTS:
            return self.text(token)
        if token in known.REFERENCES:
            return [SYMBOLS["("], *self.text(r"\text"), SYMBOLS[")"]]
        if token == r"\substack" and self.accept("{"):
            return [self.environment("smallmatrix", end="}")]
        if (name := token.removeprefix(r"\begin{").removesuffix("}")) in known.ENVIRONMENTS:
            if name == "array":
                self.skip_argument()
            return [self.environment(known.ENVIRONMENTS[name], end=rf"\end{{{name}}}")]
        if token in known.DROPPED:
            for _ in range(known.DROPPED[token]):
                self.skip_argument()
            return []
        if not token.isascii() and len(token) == 1 or token == '"':
            return [words(token)]
        raise _Untypesettable

    def skip_argument(self) -> None:
        self.accept("*")
        depth = 0
        while depth := depth + {"{": 1, "}": -1}.get(self.take(), 0):
            pass

    def delimiter(self) -> str:
        token = self.take()
        token = {"<": r"\langle", ">": r"\rangle"}.get(token, token)
        if token != "." and token not in known.DELIMITERS:
            raise _Untypesettable
        return token

    def left(self, stops: tuple[str, ...]) -> list[Atom]:
        opening = self.delimiter()
        inside = self.sequence((*stops, r"\right"))
        if self.accept(r"\right"):
            return [fenced(opening, inside, self.delimiter())]
        return [sized(known.FIXED_SIZES[r"\left"], opening), *inside, EMPTY]

    def environment(self, name: str, end: str) -> Atom:
        rows: list[list[list[Atom]]] = [[]]
        while True:
            rows[-1].append(self.sequence(("&", r"\\", end)))
            if len(rows) > MAX_CELLS or len(rows[-1]) > MAX_CELLS:
                raise _Untypesettable
            if (token := self.take()) == end:
                return table(name, rows[:-1] if len(rows) > 1 and rows[-1] == [[]] else rows)
            if token != "&":
                rows.append([])

    def text(self, font: str) -> list[Atom]:
        """The argument of a text command: runs of words, with any mathematics and special signs between."""
        if not self.accept("{"):
            self.tokens[-1:] = ["}", *self.tokens[-1:]]
        pieces: list[str | Atom] = []
        depth = 1
        while self.tokens:
            token = self.tokens.pop()
            depth += {"{": 1, "}": -1}.get(token, 0)
            if not depth:
                return _gather(pieces, font)
            pieces += self.text_pieces(token)
        raise _Untypesettable

    def text_pieces(self, token: str) -> list[str] | list[Atom]:
        if token in ("$", r"\("):
            return self.until("$" if token == "$" else r"\)")
        usual = known.SYNONYMS.get(token, token)
        if token.isspace() or usual in known.SPACES:
            return [" "]
        if token in ("{", "}") or usual in known.TEXT_FONTS | known.REFERENCES | {*known.FONT_SWITCHES}:
            return []
        if (sign := known.TEXT_SIGNS.get(token, token)) in known.TEXT_SIGNS.values():
            return [SYMBOLS[sign]]
        if len(token) == 1:
            return [token]
        self.tokens.append(token)
        return self.atoms()


def _script(atoms: list[Atom]) -> str:
    tex = join(atoms, tight=True)
    return tex if len(tex) == 1 and tex.isalnum() else f"{{{tex}}}"


def _gather(pieces: list[str | Atom], font: str) -> list[Atom]:
    atoms: list[Atom] = []
    for is_text, run in groupby(pieces, key=lambda piece: isinstance(piece, str)):
        if is_text:
            atoms.append(words("".join(map(str, run)), font))
        else:
            atoms += [piece for piece in run if isinstance(piece, Atom)]
    return atoms
