"""The ways in which TeX defines a macro. Each reads a definition from a stream into a table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

from stepcheck.read.document import Token
from stepcheck.read.stream import Stream
from stepcheck.read.tokens import lex, spelled

NO_VALUE = "\\NoValue"
ORIGINAL = "\0"  # before a command: its built-in meaning, whatever it has been redefined as since
_BRACKETS = {"o": ("[", "]"), "g": ("{", "}")}  # by xparse's letter


class Parameter(NamedTuple):
    """A mandatory argument, unless one of the fields says otherwise."""

    opening: str = ""  # optional, and starts with this token; with no closing, it is only that token
    closing: tuple[str, ...] = ()
    default: tuple[str | int, ...] = (NO_VALUE,)


class Macro(NamedTuple):
    body: tuple[str | int, ...]  # a number stands for an argument, from 0
    parameters: tuple[Parameter, ...] = ()
    prefix: tuple[str, ...] = ()  # tokens that must follow the name


Macros: TypeAlias = dict[str, Macro]


def template(tokens: Iterable[Token]) -> tuple[str | int, ...]:
    body: list[str | int] = []
    after_hash = False
    for token in tokens:
        if after_hash:
            body.append(int(token.text) - 1 if "1" <= token.text <= "9" else token.text)
        elif token.text != "#" and not token.text.startswith("%"):
            body.append(token.text)
        after_hash = not after_hash and token.text == "#"
    return tuple(body)


def _latex_parameters(stream: Stream) -> tuple[Parameter, ...]:
    count = spelled(stream.optional() or ()).strip()
    default = stream.optional()
    parameters = [Parameter()] * (int(count) if len(count) == 1 and "1" <= count <= "9" else 0)
    if default is not None:
        parameters[:1] = [Parameter("[", ("]",), template(default))]
    return tuple(parameters)


def _xparse_parameters(stream: Stream) -> tuple[Parameter, ...]:
    letters = Stream(stream.argument())
    parameters = []
    while letters.waiting:
        letter = letters.pop().text
        kind = letter.lower()
        if kind in ("m", "v"):
            parameters.append(Parameter())
        elif kind in ("s", "t"):
            parameters.append(Parameter("*" if kind == "s" else letters.name()))
        elif kind in ("o", "g", "d", "r"):
            opening, closing = _BRACKETS.get(kind) or (letters.name(), letters.name())
            default = template(letters.argument()) if letter.isupper() else (NO_VALUE,)
            parameters.append(Parameter(opening, (closing,), default))
    return tuple(parameters)


_Signature: TypeAlias = Callable[[Stream], tuple[Parameter, ...]]


def _command(stream: Stream, macros: Macros, signature: _Signature, replace: bool = True) -> None:
    stream.take("*")
    overlay = stream.optional("<", ">") is not None
    name, parameters = stream.name(), signature(stream)
    if overlay:
        parameters += (Parameter("<", (">",), ()),)
    macro = Macro(template(stream.argument()), parameters)
    if name.startswith("\\") and (replace or name not in macros):
        macros[name] = macro


def _environment(stream: Stream, macros: Macros, signature: _Signature) -> None:
    stream.take("*")
    stream.optional("<", ">")
    name, parameters = stream.name(), signature(stream)
    for side, takes in (("begin", parameters), ("end", ())):
        # Inside an environment's definition, \align and \endalign stand for its two ends.
        body = tuple(_BARE_ENDS.get(part, part) for part in template(stream.argument()))
        macros[f"\\{side}{{{name}}}"] = Macro(body, takes)


_BARE_ENDS: dict[str | int, str] = {
    f"\\{prefix}{name}": f"\\{side}{{{name}}}"
    for name in ("equation", "align", "gather", "multline", "eqnarray")
    for prefix, side in (("", "begin"), ("end", "end"))
}


def _collecting_environment(stream: Stream, macros: Macros) -> None:
    name, parameters = stream.name(), _latex_parameters(stream)
    body = tuple(len(parameters) if part == "\\BODY" else part for part in template(stream.argument()))
    macros[f"\\begin{{{name}}}"] = Macro(body, (*parameters, Parameter(closing=(f"\\end{{{name}}}",))))


def _def(stream: Stream, macros: Macros) -> None:
    name = stream.name()
    pattern = template(stream.until("{"))
    runs: list[list[str]] = [[]]
    for part in pattern:
        if isinstance(part, int):
            runs.append([])
        elif part != " ":
            runs[-1].append(part)
    parameters = tuple(Parameter(closing=tuple(run)) for run in runs[1:])
    macro = Macro(template(stream.until("}")), parameters, tuple(runs[0]))
    if name.startswith("\\"):
        macros[name] = macro


def _let(stream: Stream, macros: Macros) -> None:
    name = stream.name()
    stream.take("=")
    other = stream.name()
    if other in ("\\relax", "\\undefined"):
        macros.pop(name, None)
    elif name.startswith("\\") and other:
        macros[name] = macros.get(other, Macro((ORIGINAL + other,)))


def _operator(stream: Stream, macros: Macros) -> None:
    stream.take("*")
    name = stream.name()
    macros[name] = Macro(("\\operatorname", "{", *template(stream.argument()), "}"))


def _paired_delimiter(stream: Stream, macros: Macros, with_body: bool = False) -> None:
    name = stream.name()
    parameters = _latex_parameters(stream) if with_body else (Parameter(),)
    left, right = template(stream.argument()), template(stream.argument())
    inner: Sequence[str | int] = template(stream.argument()) if with_body else (0,)
    shifted = [part + 2 if isinstance(part, int) else part for part in inner if part != "\\delimsize"]
    star_and_size = (Parameter("*"), Parameter("[", ("]",)))
    macros[name] = Macro(("\\left", *left, *shifted, "\\right", *right), star_and_size + parameters)


def _theorem(stream: Stream, macros: Macros) -> None:
    stream.take("*")
    name = stream.name()
    stream.optional()
    title = template(stream.argument())
    stream.optional()
    macros[f"\\begin{{{name}}}"] = Macro((ORIGINAL + "\\titled", "{", *title, "}"))
    macros[f"\\end{{{name}}}"] = Macro((ORIGINAL + "\\titled", "{", "}"))


def from_text(body: str, count: int = 0, default: str | None = None) -> Macro:
    """A macro as MathJax and KaTeX settings give it. KaTeX does not state the count."""
    parts = template(lex(body))
    count = max([min(count, 9), *(part + 1 for part in parts if isinstance(part, int))])
    parameters = [Parameter()] * count
    if default is not None:
        parameters[:1] = [Parameter("[", ("]",), template(lex(default)))]
    return Macro(parts, tuple(parameters))


_FORMS: dict[str, Callable[[Stream, Macros], None]] = {
    "newcommand renewcommand DeclareRobustCommand newrobustcmd": partial(
        _command, signature=_latex_parameters
    ),
    "providecommand": partial(_command, signature=_latex_parameters, replace=False),
    "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand": partial(
        _command, signature=_xparse_parameters
    ),
    "ProvideDocumentCommand": partial(_command, signature=_xparse_parameters, replace=False),
    "newenvironment renewenvironment": partial(_environment, signature=_latex_parameters),
    "NewDocumentEnvironment RenewDocumentEnvironment": partial(_environment, signature=_xparse_parameters),
    "NewEnviron RenewEnviron": _collecting_environment,
    "def gdef edef xdef": _def,
    "let": _let,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _paired_delimiter,
    "DeclarePairedDelimiterX": partial(_paired_delimiter, with_body=True),
    "newtheorem": _theorem,
}
DEFINERS = {"\\" + name: form for names, form in _FORMS.items() for name in names.split()}
