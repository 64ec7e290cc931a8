"""LaTeX as readable plain text, and any text made safe for a terminal."""

from __future__ import annotations

import re

from stepcheck.read.stream import Stream
from stepcheck.read.tokens import lex
from stepcheck.read.unicode import ACCENTS, SPELLINGS

_GLYPHS = {tex: glyph for glyph, tex in reversed(SPELLINGS.items()) if tex.startswith("\\")} | {
    "\\le": "≤", "\\ge": "≥", "\\ne": "≠", "\\mid": "|", "\\vert": "|", "\\lvert": "|", "\\rvert": "|",
    "\\Vert": "‖", "\\lVert": "‖", "\\rVert": "‖", "\\dots": "…", "\\rightarrow": "→", "\\prime": "'",
    "\\lbrace": "{", "\\rbrace": "}", "\\\\": "; ", "&": " ", "~": " ", "\\,": " ", "\\;": " ", "\\:": " ",
    "\\ ": " ", "\\!": "", "\\quad": " ", "\\qquad": " ", "\\par": " ",
}  # fmt: skip
_ACCENTS = {tex: mark for mark, tex in reversed(ACCENTS.items())} | {
    "\\widehat": "\u0302", "\\widetilde": "\u0303", "\\overline": "\u0304",
}  # fmt: skip
_RAISED = dict(zip("0123456789+-()=Tni⊤'*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾⁼ᵀⁿⁱᵀ'*", strict=True))
_LOWERED = dict(zip("0123456789+-=ijknmpt", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₙₘₚₜ", strict=True))
_SETS = {"R": "ℝ", "N": "ℕ", "Z": "ℤ", "C": "ℂ"}
_FONT = re.compile(r"\\(math[a-z]+|text[a-z]*|boldsymbol|bm|pmb|operatorname|mbox)")
_SILENT = re.compile(
    r"\\(left|right|middle|[bB]igg?[lrm]?|limits|nolimits|displaystyle|nonumber|notag|bf|rm)"
)
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_DEEPEST = 40


def printable(text: str) -> str:
    """One line, with one harmless character for each that could steer a terminal."""
    return _UNSAFE.sub("\ufffd", text.replace("\t", " "))


def plain_prose(text: str) -> str:
    """Prose in which mathematics stands between dollar signs."""
    text = re.sub(r"(?<!\\)\$(?! )((?:\\.|[^$\\])+)\$", lambda match: plain_math(match[1]), text)
    return printable(re.sub(r"\s+", " ", text))


def plain_math(latex: str) -> str:
    text = " ".join(_plain(Stream(lex(latex)), 0).split())
    return printable(re.sub(r"(?<=[(\[]) | (?=[)\],;])|(?<=[A-Za-z]{2}) (?=[(\[])", "", text))


def _grouped(text: str) -> str:
    """In brackets, unless it reads as one thing."""
    text = text.strip()
    bare = re.sub(r"\([^()]*\)|‖[^‖]*‖", "x", text)
    marks = "".join(map(re.escape, [*_RAISED.values(), *_LOWERED.values(), *ACCENTS]))
    return text if re.fullmatch(rf"(?:[\d.]+|∂? ?\S)[{marks}]*", bare) else f"({text})"


def _plain(stream: Stream, depth: int) -> str:
    def argument() -> str:
        inner = stream.argument()
        if len(inner) == 1 and _FONT.fullmatch(inner[0].text):
            inner += [inner[0]._replace(text="{"), *stream.argument()]
        return _plain(Stream(inner), depth + 1).strip() if depth < _DEEPEST else "…"

    parts: list[str] = []
    while stream.waiting:
        text = stream.pop().text
        if text in ("^", "_"):
            script, small = argument(), _RAISED if text == "^" else _LOWERED
            fits = all(character in small for character in script.replace(" ", ""))
            shown = "".join(small.get(c, "") for c in script) if fits else text + _grouped(script)
            after_name = bool(parts) and parts[-1].endswith(" ")
            parts[-1:] = ["".join(parts[-1:]).rstrip() + shown + " " * (after_name or not fits)]
        elif text in ("\\frac", "\\dfrac", "\\tfrac", "\\cfrac"):
            fraction = f"{_grouped(argument())}/{_grouped(argument())}"
            alone = stream.peek() in ("", "+", "-", "=", ")", ",", "\\right")
            parts.append(fraction if alone else f"({fraction})")
        elif text == "\\sqrt":
            degree = stream.optional()
            root = _grouped(argument())
            parts.append(f"{root}^(1/{_plain(Stream(degree), _DEEPEST)})" if degree else f"√{root}")
        elif text in _ACCENTS:
            base = argument()
            parts.append(base + _ACCENTS[text] if len(base) == 1 else f"{text[1:]}({base})")
        elif text == "\\binom":
            parts.append(f"C({argument()}, {argument()})")
        elif _FONT.fullmatch(text):
            stream.take("*")
            word = argument()
            is_name = len(word) > 1 and text in ("\\text", "\\operatorname", "\\textrm", "\\mbox")
            parts.append(f" {word} " if is_name else _SETS.get(word, word) if text == "\\mathbb" else word)
        elif text in ("\\label", "\\tag"):
            argument()
        elif _SILENT.fullmatch(text):
            stream.take(".")
        elif text.endswith("matrix}"):
            parts.append("[" if text.startswith("\\begin") else "]")
        elif text in _GLYPHS:
            parts.append(_GLYPHS[text])
        elif text.startswith("\\"):
            parts.append(
                "" if text.endswith("}") and text != "\\}" else f" {text[1:]} " if len(text) > 2 else text[1:]
            )
        elif text not in "{}":
            parts.append(text)
    return "".join(parts)
