"""What every format needs to know about single characters."""

from __future__ import annotations

import re
import unicodedata

_CJK = re.compile(
    "[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003134f]"
)
_NOT_PLAIN = re.compile("[^\n -~]")


def is_cjk(text: str) -> bool:
    """Whether any of the text is Chinese, Japanese or Korean."""
    return _CJK.search(text) is not None


def printable(text: str) -> str:
    """The text with plain spaces and line ends, and without control characters, which TeX would obey."""
    return _NOT_PLAIN.sub(lambda match: _visible(match[0]), unicodedata.normalize("NFC", text))


def _visible(character: str) -> str:
    if character.isspace():
        return " "
    return {"Cc": "\ufffd", "Cs": "\ufffd", "Cf": ""}.get(unicodedata.category(character), character)
