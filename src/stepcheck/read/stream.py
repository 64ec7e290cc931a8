"""A stream of tokens from which TeX's kinds of argument can be taken."""

from __future__ import annotations

from collections.abc import Sequence

from stepcheck.read.document import Token
from stepcheck.read.tokens import PARAGRAPH, spelled


class Stream:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.waiting = list(reversed(tokens))
        self.end = 0  # where the last argument ended

    def push(self, tokens: Sequence[Token]) -> None:
        self.waiting.extend(reversed(tokens))

    def pop(self) -> Token:
        token = self.waiting.pop()
        self.end = max(self.end, token.end)
        return token

    def peek(self) -> str:
        """The next token that is not a space, or "" at the end."""
        return next((token.text for token in reversed(self.waiting) if token.text != " "), "")

    def take(self, text: str) -> bool:
        """Drop the next token, and spaces before it, if it is `text`."""
        if self.peek() != text:
            return False
        self.skip_past(text)
        return True

    def until(self, *closing: str) -> list[Token]:
        """Everything before the given run of tokens outside braces. The run is dropped."""
        taken: list[Token] = []
        depth = 0
        while self.waiting:
            token = self.pop()
            taken.append(token)
            ends_here = depth == 0 and token.text == closing[-1]
            if ends_here and tuple(t.text for t in taken[-len(closing) :]) == closing:
                return taken[: -len(closing)]
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0 or (depth == 0 and token.text == PARAGRAPH and closing != ("}",)):
                self.waiting.append(taken.pop())
                break
        return taken

    def skip_past(self, text: str) -> None:
        while self.waiting and self.pop().text != text:
            pass

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        return self.until(closing) if self.take(opening) else None

    def argument(self) -> list[Token]:
        """The inside of a group, or else one token."""
        following = self.peek()
        if following in ("", "}"):
            return []
        while (token := self.pop()).text == " ":
            pass
        return self.until("}") if following == "{" else [token]

    def name(self) -> str:
        return spelled(self.argument()).strip()
