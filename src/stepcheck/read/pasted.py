r"""Text copied from a page typeset by KaTeX, where each formula stands three times.

`x i T x_i^T xiT` is the MathML's text, the LaTeX and the visible text. Their order of glyphs differs, but all
three hold the same letters. So give each letter a weight, and look for three neighbours that weigh the same.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cache
from hashlib import blake2b
from itertools import accumulate, product
from typing import NamedTuple

from stepcheck.read.unicode import SPELLINGS, spelling

_WORTH_A_LOOK = re.compile(r"\\[A-Za-z]|(?<!\S)(\S \S |(\S{1,6}) \2[\s_^])")
_GLYPH = re.compile(
    r"""\\begin\{(?:array|alignedat|alignat)\}\{[^{}]*\} | \\\\\[[^\]\s]*\]
    | \\(?:begin|end|color|textcolor|label|[hv]space|[hv]?phantom)\{[^{}]*\} | \\(?:[A-Za-z]+|.) | \S""",
    re.VERBOSE,
)
_FUNCTIONS = """log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan det dim
ker deg gcd arg min max argmin argmax sup inf lim liminf limsup Pr mod""".split()  # noqa: SIM905
_ALIASES = r"""\le \leq \ge \geq \ne \neq \Vert \| \lVert \| \rVert \| \vert | \lvert | \rvert | \mid |
\dots \ldots \rightarrow \to \lbrace { \rbrace } \{ { \} } \prime ' \ast * \lt < \gt > \hat ^ \widehat ^
\tilde ~ \widetilde ~ \bar ˉ \overline ‾ \dot ˙ \R R \N N \Z Z \bmod \mod \varPhi \Phi
\begin{pmatrix} ( \end{pmatrix} ) \begin{bmatrix} [ \end{bmatrix} ] \begin{vmatrix} | \end{vmatrix} |
\begin{cases} {""".split()  # noqa: SIM905
_SHOWN_AS = dict(zip(_ALIASES[::2], _ALIASES[1::2], strict=True))
_SYMBOLS = frozenset(SPELLINGS.values()) - {"\\sqrt"}
_LETTERS = frozenset(tex for glyph, tex in SPELLINGS.items() if glyph.isalpha() or glyph in "∂∇∞∑∏∫")
_LONG_WORDS = 8  # in a row, in \text
_LONGEST = 2_000  # words in the first copy
_EDGE = 6  # words without letters at the edge of a copy that are tried on either side of it


class Triple(NamedTuple):
    start: int
    latex_start: int
    latex_end: int
    end: int


@cache
def _shown(token: str) -> tuple[str, ...]:
    """The glyphs that a character or command puts on the page."""
    token = _SHOWN_AS.get(token, token)
    if len(token) == 1:
        plain = re.sub(r"\\[a-z]+\{(.*)\}", r"\1", spelling(token))
        return (plain,) if plain else ()
    if token[1:] in _FUNCTIONS:
        return tuple(token[1:])
    return (token,) if token in _SYMBOLS else ()


def _is_letter(glyph: str) -> bool:
    return glyph in _LETTERS or (glyph.isalnum() and (glyph.isascii() or glyph >= "\u3400"))


@cache
def _weight(token: str) -> int:
    letters = filter(_is_letter, _shown(token))
    return sum(int.from_bytes(blake2b(letter.encode(), digest_size=6).digest()) for letter in letters)


def _signs(text: str, is_latex: bool = False) -> Counter[str]:
    tokens = _GLYPH.findall(re.sub(r"\\(?:left|right)\.", "", text))
    markup = ("{", "}", "^", "_", "&") if is_latex else ()
    return Counter(g for token in tokens if token not in markup for g in _shown(token) if not _is_letter(g))


def _distance(first: Counter[str], second: Counter[str]) -> int:
    return (first - second).total() + (second - first).total()


def triples(line: str) -> list[Triple]:
    return _Line(line).triples() if _WORTH_A_LOOK.search(line) else []


class _Line:
    def __init__(self, text: str) -> None:
        self.text = text
        tokens = list(_GLYPH.finditer(text))
        self.ends = [0] + [token.end() for token in tokens]
        self.weights = [0, *accumulate(_weight(token[0]) for token in tokens)]  # of the text before each end
        self.words = list(re.finditer(r"\S+", text))
        self.before = [self.weights[bisect_right(self.ends, word.start()) - 1] for word in self.words]
        self.at_words, self.anywhere = set(self.before), set(self.weights)

    def triples(self) -> list[Triple]:
        found: list[Triple] = []
        for first, word in enumerate(self.words):
            taken = found[-1].end if found else 0
            if word.start() >= taken and (triple := self._starting_with(first, taken)):
                found.append(triple)
        return found

    def _starting_with(self, first: int, taken: int) -> Triple | None:
        """The longest triple whose first letter is in the given word."""
        base = self.before[first]
        weights: list[int] = []
        long_words = 0
        for index in range(first + 1, min(len(self.words), first + _LONGEST)):
            word, weight = self.words[index - 1][0], self.before[index] - base
            long_words = long_words + 1 if len(word) > 2 else 0
            if "\\" in word or long_words > _LONG_WORDS or not weight:
                break
            if base + 2 * weight in self.at_words and base + 3 * weight in self.anywhere:
                weights.append(weight)
        return next(filter(None, (self._cut(base, weight, taken) for weight in reversed(weights))), None)

    def _word_starts(self, weight: int) -> list[int]:
        indices = range(bisect_left(self.before, weight), bisect_right(self.before, weight))
        return [self.words[index].start() for index in indices]

    def _cut(self, base: int, weight: int, taken: int) -> Triple | None:
        """Letters fix the three copies but for the signs at their edges: share those out to match best."""
        text = self.text
        starts = [start for start in self._word_starts(base)[-_EDGE:] if start >= taken]
        low, high = (
            bisect_left(self.weights, base + 3 * weight),
            bisect_right(self.weights, base + 3 * weight),
        )
        ends = self.ends[low:high][: 3 * _EDGE]
        if not starts or re.match(r"[A-Za-z0-9]{2}", text[ends[0] - 1 : ends[0] + 1]):
            return None
        options = []
        cuts = product(*(self._word_starts(base + copies * weight)[: 2 * _EDGE] for copies in (1, 2)))
        for left, right in cuts:
            latex = text[left:right].rstrip()
            if "\\" in text[starts[-1] : left] + text[right : ends[0]] or re.fullmatch(r"[^\W\d]{3,}", latex):
                continue
            signs = _signs(latex, is_latex=True)
            before, start = min((_distance(_signs(text[s:left]), signs), -s) for s in starts)
            after, end = min((_distance(_signs(text[right:e]), signs), e) for e in ends)
            foreign = sum(not character.isascii() for character in latex)
            end += len(text[end:]) - len(text[end:].lstrip("\u200b"))
            options.append((before + after + 2 * foreign, Triple(-start, left, left + len(latex), end)))
        return min(options)[1] if options else None
