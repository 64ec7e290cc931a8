"""The pieces of a formula that is safe to typeset, each with an estimate of its width."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from stepcheck.publish import vocabulary as known
from stepcheck.publish.characters import is_cjk

Role: TypeAlias = Literal["plain", "operator", "sum", "product", "relation", "punctuation", "open", "close"]


class Atom(NamedTuple):
    """A symbol, group or command, with its arguments and scripts."""

    tex: str
    width: float  # in ems
    role: Role = "plain"
    parts: tuple[Atom, ...] = ()  # the same in pieces that may stand on different lines, if it can be split


EMPTY = Atom("{}", 0.0)
_KINDS: tuple[tuple[frozenset[str], Role, float], ...] = (
    (known.DELIMITERS, "plain", 0.4),
    (known.OPENING, "open", 0.4),
    (known.CLOSING, "close", 0.4),
    (known.ORDINARY, "plain", 0.6),
    (known.CAPITALS, "plain", 0.82),
    (known.DOTS, "plain", 1.3),
    (known.STYLES, "plain", 0.0),
    (known.SUMS, "sum", 1.22),
    (known.PRODUCTS, "product", 1.0),
    (known.RELATIONS, "relation", 1.35),
    (known.PUNCTUATION, "punctuation", 0.45),
    (known.BIG_OPERATORS, "operator", 1.6),
    (known.FUNCTIONS, "operator", 1.7),
)
SYMBOLS = {tex: Atom(tex, size, role) for symbols, role, size in _KINDS for tex in sorted(symbols)}
SYMBOLS |= {tex: Atom(tex, size) for tex, size in known.SPACES.items()}


def width(atoms: Sequence[Atom]) -> float:
    return sum(atom.width for atom in atoms)


def join(atoms: Sequence[Atom], *, tight: bool = False) -> str:
    """The LaTeX of a row of atoms. Spaces end command names and, unless `tight`, keep the source readable."""
    tex = [atom.tex for atom in atoms[:1]]
    for before, after in zip(atoms, atoms[1:], strict=False):
        needed = after.tex[0].isalpha() and re.search(r"\\[A-Za-z]+$", before.tex[-30:])
        tex.append(" " + after.tex if needed or not (tight or _belong_together(before, after)) else after.tex)
    return "".join(tex)


def _belong_together(before: Atom, after: Atom) -> bool:
    if before.role == "open" or after.role in ("close", "punctuation"):
        return True
    if after.tex == "(":
        return before.role in ("plain", "operator", "close")
    return re.fullmatch(r"[\d.]{2}|:=|=:", before.tex + after.tex[0]) is not None


def call(command: str, *arguments: Sequence[Atom], extra: float = 0.0, role: Role = "plain") -> Atom:
    """A command whose arguments take the same stretch of the line."""
    tex = "".join("{" + join(atoms, tight=command in known.WORD_FONTS) + "}" for atoms in arguments)
    return Atom(command + tex, max(map(width, arguments)) + extra, role)


def in_font(font: str, atoms: Sequence[Atom]) -> Atom:
    if font in known.CAPITAL_FONTS and re.search(r"[a-z0-9]", join(atoms)):
        font = known.CAPITAL_FONTS[font]
    return call(font, atoms)


def words(text: str, font: str = r"\text") -> Atom:
    """Text that holds none of TeX's special signs."""
    return Atom(f"{font}{{{text}}}", sum(1.0 if is_cjk(letter) else 0.5 for letter in text))


def sized(size: str, delimiter: str) -> Atom:
    side: dict[str, Role] = {"l": "open", "r": "close"}
    return Atom(size + delimiter, 0.6, side.get(size[-1], "plain"))


def fenced(left: str, inside: Sequence[Atom], right: str) -> Atom:
    r"""`\left` and `\right` must share a line, so the parts have delimiters of a fixed size."""
    whole = [Atom(r"\left" + left, 0.6, "open"), *inside, Atom(r"\right" + right, 0.6, "close")]
    return Atom(join(whole), width(whole), parts=(sized(r"\Bigl", left), *inside, sized(r"\Bigr", right)))


def table(name: str, rows: Sequence[Sequence[Sequence[Atom]]]) -> Atom:
    """An environment. Its columns are counted here, since a wrong count is an error in TeX."""
    count = max(map(len, rows))
    size = sum(max(width(row[i]) for row in rows if i < len(row)) + 1.0 for i in range(count))
    lines = [" & ".join(map(join, row)) for row in rows]
    # After a line end, TeX would take a bracket or a star for an option.
    body = r" \\ ".join("{}" + line if line.startswith(("[", "*")) else line for line in lines)
    if name == "cases" and count > 2:
        return fenced(r"\{", [table("array", rows)], ".")
    columns = "{" + "c" * count + "}" if name == "array" else ""
    return Atom(rf"\begin{{{name}}}{columns} {body} \end{{{name}}}", size)
