"""Strips what is only appearance from a formula's tokens, and gives each remaining one a kind."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from stepcheck.read.document import Token
from stepcheck.syntax import spellings as sp
from stepcheck.syntax.nodes import Unreadable

MAX_NESTING = 60
_REFERENCE = re.compile(r"\\(?:eqref|ref|autoref|cref)\{([^}]*)\}")
_DEFINING_MARK = re.compile(r"def|\\Delta|\\triangle|定义")


class Lexeme(NamedTuple):
    kind: (
        str  # letter digit name words relation arrow gap label begin end, or "" for punctuation and commands
    )
    text: str
    start: int  # indices of tokens
    end: int
    note: str = ""  # a font; "open" or "close" on a bar; what is written over a relation


def lexemes(tokens: Sequence[Token]) -> list[Lexeme]:
    cleaner = _Cleaner([token.text for token in tokens])
    cleaner.run(0, len(tokens), "", 0)
    return cleaner.out


def references(text: str) -> list[str]:
    """The labels that a piece of prose, or the mark over a relation, points to."""
    return _REFERENCE.findall(text) + re.findall(r"[(（](\d+(?:\.\d+)*)[)）]", text)


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isalpha()


def _is_foreign(text: str) -> bool:
    return len(text) == 1 and not text.isascii() and text.isalpha()


class _Cleaner:
    def __init__(self, texts: list[str]) -> None:
        self.texts = texts
        self.out: list[Lexeme] = []
        self.closer: dict[int, int] = {}
        opened = []
        for at, text in enumerate(texts):
            if text == "{":
                opened.append(at)
            elif text == "}" and opened:
                self.closer[opened.pop()] = at

    def skip_space(self, at: int, stop: int) -> int:
        while at < stop and self.texts[at] == " ":
            at += 1
        return at

    def argument(self, at: int, stop: int) -> tuple[int, int, int]:
        """The start and end of the next argument's inside, and where reading goes on."""
        at = self.skip_space(at, stop)
        if at < stop and self.texts[at] == "*":
            at = self.skip_space(at + 1, stop)
        if at in self.closer:
            return at + 1, self.closer[at], self.closer[at] + 1
        if at < stop and (
            self.texts[at] in sp.ACCENTS or self.texts[at] in sp.BOLD or self.texts[at] in sp.ALPHABETS
        ):
            after = self.skip_space(at + 1, stop)
            end = self.closer.get(after, min(after, stop - 1)) + 1
            return at, end, end
        return at, min(at + 1, stop), min(at + 1, stop)

    def text_of(self, start: int, end: int) -> str:
        return "".join(self.texts[start:end])

    def emit(self, kind: str, text: str, start: int, end: int, note: str = "") -> None:
        self.out.append(Lexeme(kind, text, start, end, note))

    def run(self, at: int, stop: int, font: str, depth: int) -> None:
        if depth > MAX_NESTING:
            raise Unreadable(f"it is nested more than {MAX_NESTING} deep")
        while at < stop:
            text = self.texts[at]
            if text in sp.IGNORED:
                at += 1
            elif _is_letter(text):
                at = self.letters(at, stop, font)
            elif text == "{" and at in self.closer:
                self.braced(at, at + 1, self.closer[at], self.closer[at] + 1, font, depth)
                at = self.closer[at] + 1
            elif len(text) > 1 and text[0] == "\\":
                at = self.command(at, stop, font, depth)
            else:
                at = self.symbol(at, stop, font)

    def braced(self, start: int, first: int, last: int, end: int, font: str, depth: int) -> None:
        """Braces round one lexeme, or round a sign, mean nothing."""
        mark = len(self.out)
        self.emit("", "{", start, first)
        self.run(first, last, font, depth + 1)
        inside = self.out[mark + 1 :]
        if self.texts[start - 1] == r"\substack":
            self.out[mark + 1 :] = [x._replace(text=",") if x.text == r"\\" else x for x in inside]
        if inside and inside[0].text in ("^", "_") and mark and self.out[mark - 1].text not in ("^", "_"):
            del self.out[mark]
        elif len(inside) == 1 and inside[0].kind != "digit" and inside[0].text not in ("+", "-"):
            self.out[mark:] = [
                inside[0] if inside[0].kind == "relation" else inside[0]._replace(start=start, end=end)
            ]
        elif inside or (mark and self.out[mark - 1].text in ("^", "_", "}", r"\frac")):
            self.emit("", "}", last, end)
        else:
            del self.out[mark:]

    def letters(self, at: int, stop: int, font: str) -> int:
        end = at + 1
        is_argument = bool(self.out) and self.out[-1].text in ("^", "_")
        while not is_argument and end < stop and _is_letter(self.texts[end]):
            end += 1
        word = self.text_of(at, end)
        if word in sp.BARE_NAMES:
            self.name(word, at, end)
            return end
        if font in sp.ALPHABETS:
            self.emit("letter", f"{font}{{{word}}}", at, end)
            return end
        suffix = next((name for name in ("log", "exp", "ln") if word.endswith(name)), "")
        for index in range(at, end - len(suffix)):
            self.emit("letter", self.texts[index], index, index + 1, font)
        if suffix:
            self.name(suffix, end - len(suffix), end)
        return end

    def name(self, word: str, start: int, end: int) -> None:
        word = sp.OPERATOR_NAMES.get(word, word)
        if word in ("min", "max") and self.out and self.out[-1][:2] == ("name", "arg"):
            word, start = "arg" + word, self.out.pop().start
        self.emit("name", word, start, end)

    def symbol(self, at: int, stop: int, font: str, side: str = "") -> int:
        text = sp.SYNONYMS.get(self.texts[at], self.texts[at])
        previous = self.out[-1] if self.out else Lexeme("", "", 0, 0)
        if _is_foreign(text):
            end = next((i for i in range(at, stop) if not _is_foreign(self.texts[i])), stop)
            self.emit("words", self.text_of(at, end), at, end)
            return end
        if text == "." and self.text_of(at, at + 3) == "...":
            self.emit("", r"\dots", at, at + 3)
            return at + 3
        if text.isascii() and text.isdigit():
            self.emit("digit", text, at, at + 1, "bold" if font in ("bold", r"\mathbb") else "")
        elif (pair := previous.text + text) in (":=", "=:", "<=", ">=", "==", r"\not=", r"perp\perp"):
            meaning = {"==": "=", r"\not=": "!=", r"perp\perp": "perp"}.get(pair, pair)
            self.out[-1] = Lexeme("relation", meaning, previous.start, at + 1)
        elif text in sp.RELATIONS:
            self.emit("relation", sp.RELATIONS[text], at, at + 1)
        elif text in sp.GREEK:
            self.emit("letter", text, at, at + 1, font if font == "bold" else "")
        else:
            kind = "arrow" if text in sp.ARROWS else "gap" if text in sp.GAPS else ""
            side = side or {r"\rvert": "close", r"\rVert": "close", r"\lVert": "open"}.get(self.texts[at], "")
            self.emit(kind, text, at, at + 1, side)
        return at + 1

    def command(self, at: int, stop: int, font: str, depth: int) -> int:
        text = self.texts[at]
        if text in sp.OPENERS or text in sp.CLOSERS:
            return self.delimiter(at, stop)
        if text in sp.FONT_SWITCHES:
            self.styled(sp.FONT_SWITCHES[text], at, at + 1, stop, stop, depth)
            return stop
        if text.startswith((r"\begin{", r"\end{")):
            return self.environment(at, stop)
        first, last, after = self.argument(at + 1, stop)
        if text in sp.BOLD or text in sp.UPRIGHT or text in sp.ALPHABETS:
            self.styled(text, at, first, last, after, depth)
        elif text in (r"\label", r"\tag"):
            self.emit("label", self.text_of(first, last).strip(), at, after)
        elif text in (r"\eqref", r"\ref"):
            self.emit("words", self.text_of(at, after), at, after)
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            return self.annotated(at, (first, last), self.argument(after, stop), font, depth)
        elif text in (r"\xlongequal", r"\xrightarrow"):
            self.emit("relation", "=" if "equal" in text else "to", at, after, self.text_of(first, last))
        elif text == r"\hspace" and sp.is_wide(self.text_of(first, last)):
            self.emit("gap", r"\quad", at, after)
        elif text not in sp.IGNORED_WITH_ARGUMENT:
            return self.bare_command(at, stop, font)
        return after

    def bare_command(self, at: int, stop: int, font: str) -> int:
        if self.texts[at][1:] in sp.OPERATOR_NAMES:
            self.name(self.texts[at][1:], at, at + 1)
            return at + 1
        if self.texts[at] in sp.USUAL_MACROS:
            self.emit("letter", sp.USUAL_MACROS[self.texts[at]], at, at + 1)
            return at + 1
        after = self.symbol(at, stop, font)
        spacing = re.match(r"\[ ?-?[\d.]+ ?[a-z]{2} ?\]", self.text_of(after, min(after + 12, stop)))
        return after + spacing.end() if spacing and self.texts[at] == r"\\" else after

    def delimiter(self, at: int, stop: int) -> int:
        mark = self.skip_space(at + 1, stop)
        if mark == stop or self.texts[mark] == ".":
            return mark + 1
        if self.texts[mark] in "<>":
            self.emit("", r"\langle" if self.texts[mark] == "<" else r"\rangle", at, mark + 1)
            return mark + 1
        after = self.symbol(mark, stop, "", "open" if self.texts[at] in sp.OPENERS else "close")
        self.out[-1] = self.out[-1]._replace(start=at)
        return after

    def environment(self, at: int, stop: int) -> int:
        kind, name = self.texts[at][1:-1].rstrip("*").split("{", 1)
        after = at + 1
        if kind == "begin" and (position := re.match(r"\[[tbclr]\]", self.text_of(after, after + 3))):
            after += position.end()
        if kind == "begin" and name in sp.ENVIRONMENTS_WITH_ARGUMENT:
            after = self.argument(after, stop)[2]
        self.emit(kind, name, at, after)
        return after

    def styled(self, command: str, start: int, first: int, last: int, end: int, depth: int) -> None:
        if command in sp.UPRIGHT:
            content = "".join(" " if t in sp.IGNORED else t for t in self.texts[first:last] if t not in "{}")
            if self.upright_text(content, command in sp.PROSE_FONTS, start, end):
                return
        font = "bold" if command in sp.BOLD else sp.ALPHABETS.get(command, "upright")
        self.braced(start, first, last, end, font, depth)

    def upright_text(self, content: str, is_prose: bool, start: int, end: int) -> bool:
        """Emit a name or words. False if the content is mathematics that merely stands upright."""
        word = content.strip()
        compact = word.replace(" ", "")
        if not word:
            return True
        if compact in sp.OPERATOR_NAMES:
            self.name(compact, start, end)
        elif word in sp.CONNECTIVES:
            self.emit("words", word, start, end)
        elif re.fullmatch(r"[A-Za-z][A-Za-z0-9-]*[A-Za-z0-9]\.?|i\.i\.d\.?", word) and not re.fullmatch(
            "d[tuvxyz]", word
        ):
            self.name(word.rstrip("."), start, end)
        elif len(compact) > 2 and (is_prose or re.fullmatch(r"[A-Za-z ]+", word)) or _is_foreign(word[0]):
            self.emit("words", word, start, end)
        else:
            return False
        return True

    def annotated(
        self, at: int, mark: tuple[int, int], base: tuple[int, int, int], font: str, depth: int
    ) -> int:
        r"""`\overset` and its kin: a reason over a relation, or the variable under an operator."""
        count = len(self.out)
        self.run(base[0], base[1], font, depth + 1)
        note = self.text_of(*mark)
        if len(self.out) == count + 1 and self.out[-1].kind in ("relation", "arrow"):
            sign = self.out[-1]
            defines = sign.text == "=" and _DEFINING_MARK.search(note) and not references(note)
            self.out[-1] = sign._replace(text=":=" if defines else sign.text, note=note or " ")
        elif self.texts[at] == r"\underset" and len(self.out) == count + 1:
            self.out[-1] = self.out[-1]._replace(start=at)
            self.emit("", "_", at, at + 1)
            self.emit("", "{", at, at + 1)
            self.run(*mark, "", depth + 1)
            self.emit("", "}", base[2] - 1, base[2])
        return base[2]
