"""Macro expansion. Arguments keep their places; a macro's own tokens span its whole use."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from stepcheck.read import limits, packages
from stepcheck.read.conditionals import Conditionals
from stepcheck.read.definitions import DEFINERS, ORIGINAL, Macro, Macros, Parameter
from stepcheck.read.document import Token
from stepcheck.read.limits import ReadError
from stepcheck.read.stream import Stream
from stepcheck.read.tokens import lex, spelled
from stepcheck.read.vocabulary import is_structure

_PRESENT = "\\BooleanTrue"
# Built-in commands take a macro as one argument, however many tokens it stands for.
_ARGUMENT_COUNTS = {f"\\{name}": 2 for name in ("frac", "dfrac", "tfrac", "binom")} | {
    f"\\{name}": 1
    for name in "sqrt hat widehat bar overline tilde widetilde vec dot bm mathbf boldsymbol mathrm".split()  # noqa: SIM905
}


@dataclass
class Scope:
    """The macros that a note has defined so far, and the expansion it may still ask for."""

    macros: Macros = field(default_factory=dict)
    allowance: int = limits.NOTE_MACRO_TOKENS

    def define(self, tex: str) -> None:
        """Take the definitions in `tex`, and ignore the rest."""
        expander = Expander(lex(tex), self)
        while expander.waiting:
            with suppress(ReadError):  # a macro that runs away is reported where a note uses it
                expander.next()

    def spend(self, tokens: int) -> None:
        self.allowance -= tokens
        if tokens and self.allowance < 0:
            raise ReadError(f"the note expands to more than {limits.NOTE_MACRO_TOKENS:,} tokens")

    def use_package(self, name: str) -> None:
        self.define(packages.ON_REQUEST.get(name, ""))


@cache
def _built_in() -> Macros:
    scope = Scope()
    expander = Expander(lex(packages.ALWAYS), scope, {})
    expander.rest()
    return scope.macros


class Expander(Stream):
    def __init__(self, tokens: Sequence[Token], scope: Scope, built_in: Macros | None = None) -> None:
        super().__init__(tokens)
        self.scope = scope
        self.in_math = True
        self._built_in = _built_in() if built_in is None else built_in
        self._conditionals = Conditionals(self, scope.macros)
        self._use = Token("", -1, -1)  # the outermost macro being expanded
        self._below_use = 0  # how many waiting tokens come after it
        self._produced = 0

    def rest(self) -> list[Token]:
        return list(iter(self.next, None))

    def next(self) -> Token | None:
        """The next token that is not a macro, a definition or a conditional."""
        waiting, macros = self.waiting, self.scope.macros
        while waiting:
            token = waiting.pop()
            text = token.text
            if len(text) == 1:
                return token
            self.end = token.end
            if text[0] == ORIGINAL:
                token = token._replace(text=(text := text[1:]))
                macro = self._built_in.get(text)
            else:
                macro = macros.get(text) or self._built_in.get(text)
            if macro is not None and not is_structure(text):
                self._expand(token, macro)
            elif text in DEFINERS:
                DEFINERS[text](self, macros)
            elif not self._control(token):
                return token
        return None

    def _expand(self, use: Token, macro: Macro) -> None:
        if len(self.waiting) < self._below_use or self._use.start < 0:
            self._use, self._below_use, self._produced = use, len(self.waiting), 0
        for text in macro.prefix:
            self.take(text)
        arguments = [self._argument(parameter) for parameter in macro.parameters]
        self._below_use = min(self._below_use, len(self.waiting))
        start, end = use.start, self.end
        result: list[Token] = []
        for part in macro.body:
            if isinstance(part, str):
                result.append(Token(part, start, end, False))
            elif part < len(arguments):
                result += arguments[part]
                if len(result) > limits.MACRO_TOKENS:
                    break
        self._charge(len(result) + 1)
        self.push(result)

    def _charge(self, count: int) -> None:
        self._produced += count
        try:
            self.scope.spend(count)
            if self._produced > limits.MACRO_TOKENS:
                limit = f"{limits.MACRO_TOKENS:,} tokens"
                raise ReadError(f"{self._use.text} expands to more than {limit}; does it use itself?")
        except ReadError:
            del self.waiting[self._below_use :]
            self._use = self._use._replace(start=-1)
            raise

    def _argument(self, parameter: Parameter) -> list[Token]:
        opening, closing, default = parameter
        if not opening:
            return self.until(*closing) if closing else self.argument()
        if self.take(opening):
            return self.until(*closing) if closing else [Token(_PRESENT, self.end, self.end, False)]
        return [Token(part, self.end, self.end, False) for part in default if isinstance(part, str)]

    def _control(self, token: Token) -> bool:
        """Act on a command that steers expansion. False if the token is to be passed on."""
        text = token.text
        if text in _ARGUMENT_COUNTS:
            self._brace_macros(_ARGUMENT_COUNTS[text])
            return False
        if text == "\\only":
            self._only()
        elif text == "\\ensuremath" and self.in_math:
            self.push(self.argument())
        elif text == "\\csname":
            name = spelled(self.until("\\endcsname")).strip()
            self.push([Token("\\" + name, token.start, self.end, False)] if name else [])
        elif text == "\\expandafter":
            self._expand_after()
        else:
            return self._conditionals.follow(text, self.in_math)
        return True

    def _expand_after(self) -> None:
        held = self.argument()
        while self.take("\\expandafter"):
            held += self.argument()
        if self.peek().startswith("\\"):
            (token,) = self.argument()
            if macro := self.scope.macros.get(token.text):
                self._expand(token, macro)
            elif not self._control(token):
                self.push([token])
        self.push(held)

    def _brace_macros(self, count: int) -> None:
        at = len(self.waiting) - 1
        furthest = max(at - limits.LOOKAHEAD, 0)
        for _ in range(count):
            while at >= 0 and self.waiting[at].text == " ":
                at -= 1
            if at < 0:
                return
            token = self.waiting[at]
            macro = self.scope.macros.get(token.text)
            if macro is not None and not macro.parameters:
                opening, closing = (Token(brace, token.start, token.end, False) for brace in "{}")
                self.waiting[at : at + 1] = [closing, token, opening]
            depth = int(token.text == "{")
            while depth and at > furthest:
                at -= 1
                depth += (self.waiting[at].text == "{") - (self.waiting[at].text == "}")
            at = -1 if depth else at - 1

    def _only(self) -> None:
        """Of alternatives that replace each other within a formula, keep the one shown last."""
        slides = spelled(self.optional("<", ">") or ()).strip()
        content = self.argument()
        if not (self.in_math and self.peek() == "\\only" and not slides.endswith("-")):
            self.push(content)
