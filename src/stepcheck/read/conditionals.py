"""TeX's and LaTeX's ways of choosing between two texts."""

from __future__ import annotations

from stepcheck.read.definitions import NO_VALUE, ORIGINAL, Macros
from stepcheck.read.stream import Stream
from stepcheck.read.tokens import spelled

# For each test of an argument: whether it asks for a missing one, and how many branches follow it.
_ARGUMENT_TESTS = {
    f"\\If{name}{branches}": ((name == "NoValue") != (branches == "F"), len(branches))
    for name in ("NoValue", "Value", "Boolean")
    for branches in ("TF", "T", "F")
}
_WITHOUT_FI = r"\iff \ifthenelse \iftoggle \ifbool \ifdef \ifstrempty \ifstrequal \ifblank"


def _needs_fi(text: str) -> bool:
    return text.startswith("\\if") and text not in _WITHOUT_FI.split()


class Conditionals:
    def __init__(self, stream: Stream, macros: Macros) -> None:
        self.stream, self.macros = stream, macros
        self._both_branches: list[bool] = []  # for each open conditional

    def follow(self, text: str, in_math: bool) -> bool:
        """Act on a command. False if it is to be passed on: a formula must not rest on a guess."""
        stream = self.stream
        if text in _ARGUMENT_TESTS:
            wants_missing, count = _ARGUMENT_TESTS[text]
            self._choose((stream.name() == NO_VALUE) == wants_missing, count)
        elif text == "\\@ifstar":
            yes, no = stream.argument(), stream.argument()
            stream.push(yes if stream.take("*") else no)
        elif text == "\\@ifnextchar":
            wanted, yes, no = stream.name(), stream.argument(), stream.argument()
            stream.push(yes if stream.peek() == wanted else no)
        elif text == "\\ifthenelse":
            test = Stream(stream.argument())
            if test.name() not in ("\\equal", "\\isempty"):
                return not in_math
            self._choose(test.name() == test.name(), 2)
        elif text in ("\\else", "\\fi"):
            if self._both_branches and (text == "\\fi" or not self._both_branches[-1]):
                self._both_branches.pop()
                if text == "\\else":
                    self._skip_branch()
        elif _needs_fi(text):
            holds = self._holds(text, in_math)
            if holds is not False or self._skip_branch() == "\\else":
                # A switch such as \ifsolutions hides text that is still worth checking.
                self._both_branches.append(holds is None)
            return holds is not None or not in_math
        else:
            return False
        return True

    def _choose(self, holds: bool, count: int) -> None:
        branches = [self.stream.argument() for _ in range(count)] + [[]]
        self.stream.push(branches[0 if holds else 1])

    def _holds(self, text: str, in_math: bool) -> bool | None:
        stream = self.stream
        if text == "\\ifdefined":
            return stream.name() in self.macros
        if text == "\\ifx":
            first, second = stream.name(), stream.name()
            if "undefined" in first + second:
                return first not in self.macros and second not in self.macros
            return self._meaning(first) == self._meaning(second)
        if text == "\\if" and stream.take("\\relax"):  # asks whether an argument is empty
            return not spelled(stream.until("\\relax")).removeprefix("\\detokenize").strip("{} ")
        if text == "\\if" and stream.take("0"):
            return stream.take("0")
        return {"\\iftrue": True, "\\iffalse": False, "\\ifmmode": in_math}.get(text)

    def _meaning(self, name: str) -> tuple[str | int, ...]:
        if name in self.macros:
            return self.macros[name].body
        return () if name in ("\\empty", "\\@empty") else (ORIGINAL + name,)

    def _skip_branch(self) -> str:
        depth = 0
        while self.stream.waiting:
            text = self.stream.waiting.pop().text
            if depth == 0 and text in ("\\else", "\\fi"):
                return text
            depth += _needs_fi(text) - (text == "\\fi")
        return ""
