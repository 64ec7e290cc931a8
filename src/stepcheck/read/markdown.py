"""Markdown in the dialects of GitHub, kramdown, MyST, Quarto and R Markdown, and plain text.

Markdown parsers lose columns and mangle mathematics, so this scans the text as saved.
"""

from __future__ import annotations

import re
from itertools import pairwise

from stepcheck.read import limits, pasted
from stepcheck.read.definitions import DEFINERS
from stepcheck.read.document import Formula, Source
from stepcheck.read.escapes import markdown_math
from stepcheck.read.limits import ReadError
from stepcheck.read.macros import Scope
from stepcheck.read.markup import closing_dollar, is_money, plain
from stepcheck.read.pieces import Pieces, expanded
from stepcheck.read.vocabulary import DISPLAYS, TITLED, TITLES

FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t\r]*\n(?=\s*[\w\"#-]+.*[:=]|---)(?s:(.*?))^(\1|\.\.\.)[ \t\r]*$", re.M
)
_MARGIN = r"^[ \t>]*"
_TITLE = "|".join(TITLES)
_DEFINER = "|".join(name[1:] for name in DEFINERS)
_MARK = re.compile(
    rf"""{_MARGIN}(?:
        (?P<fence>(?:[-*+][ ]+|\d+\.[ ]+)?(?P<bar>`{{3,}}|~{{3,}}|:{{3,}})(?P<info>[^`\n]*)$)
      | (?P<heading>(?P<hashes>\#{{1,6}})[ \t]+(?P<title>.*))
      | (?P<lead_in>(?P<emphasis>\*{{1,3}}|_{{1,3}}|<(?:b|strong|em|i)>)
          (?P<name>\[?(?i:{_TITLE})(?![a-z])[^*_<\n]{{0,120}})(?:[*_]{{1,3}}|</\w+>)[.:：]?)
      | (?P<definition>\\(?:{_DEFINER})(?![A-Za-z]))
      | (?P<bare_bracket>\[[ \t\r]*\n(?P<lines>(?:[^\n$\[\]][^\n$]*\n)+?)[ \t]*\][ \t\r]*$)
      | (?P<underlined>(?P<line>\w[^\n$\\]*)\n(?P<rule>={{3,}}|-{{3,}})[ \t\r]*$))
    | (?P<indented>\n[ \t\r]*\n(?:[ ]{{4}}|\t)(?![ \t]*(?:[$<\r\n]|\\|[-*+]\s|\d+\.\s|```)))
    | (?=[$\\`<{{\]:!])(?:
        (?P<comment><!--(?s:.*?)(?:-->|\Z))
      | (?P<script><script[^<>]*math/tex(?P<mode>[^<>]*)>(?P<latex>(?s:.*?))</script>)
      | (?P<hidden><(?P<tag>script|style|pre|code)\b(?s:.*?)(?:</(?P=tag)>|\Z)
          | \{{%-?\s*(?P<block>comment|highlight)\b(?s:.*?)(?:end(?P=block)\s*-?%\}}|\Z)
          | !\[[^\[\]\n]*\]\([^)\n]*\) | \]\((?:[^()\s$]|\([^()\s]*\))*(?:\s+"[^"\n]*")?\))
      | (?P<quoted>(?:\$|\{{math\}}|:math:)`(?P<inside>[^`]+)`(?P<dollar>\$)?)
      | (?P<reference>(?:\{{eq\}}|:eqref:)`(?P<target>[^`\n]+)`)
      | (?P<code>(?:\{{[\w:]+\}}|:\w+:)?(?P<ticks>`+)(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`))
      | (?P<bracket>\\\\?[(\[])
      | (?P<environment>\\begin\{{(?P<kind>[A-Za-z]+\*?)\}})
      | (?P<escape>\\[\\$`])
      | (?P<dollars>\$\$)
      | (?P<single>\$))""",
    re.VERBOSE | re.MULTILINE,
)
_BLANK_LINE = re.compile(r"\n[ \t>\r]*\n")
_SENTENCE = re.compile(r"\n[ \t>\r]*\n[ \t>]*(?:#+ |[*_]*(?:[A-Za-z]{2,}[,:*]* +){3}|[\u4e00-\u9fff]{3})")
_LABEL = re.compile(
    r"[ \t]*\((?P<a>[\w:.-]+)\)(?=[ \t\r]*$)|\s*\{#(?P<b>[\w:.-]+)[^}\n]*\}|\s*:eqlabel:`(?P<c>[^`]+)`", re.M
)
_OPTIONS = re.compile(r"(?:[ \t]*:[\w-]+:.*\n)+|[ \t]*---\s*\n(?s:.*?)\n[ \t]*---\s*\n|")
_CODE_DIRECTIVES = re.compile(r"code|raw|literalinclude|eval-rst|mermaid|tikz|graphviz|toctree|bibliography")
_PROSE_DIRECTIVES = re.compile(
    rf"prf:|{_TITLE}|note|admonition|tip|hint|important|warning|caution|attention|danger|seealso|margin|sidebar"
    r"|dropdown|toggle|tab-|card|grid|div|topic|epigraph|only|figure"
)
_TITLED_BLOCK = re.compile(
    rf"(?:^|[{{.:\s])({_TITLE})(?![a-z]|-end)|#(thm|lem|cor|prp|cnj|def|exm|exr|sol|rem)-"
)
_QUARTO_TITLES = {
    "thm": "theorem",
    "lem": "lemma",
    "cor": "corollary",
    "prp": "proposition",
    "cnj": "conjecture",
} | {"def": "definition", "exm": "example", "exr": "exercise", "sol": "solution", "rem": "remark"}
_BARE_MATH = DISPLAYS | {"array", "cases", "matrix", "pmatrix", "bmatrix", "vmatrix"}


class MarkdownReader:
    """Each `_on_...` method handles one kind of mark, and moves `at` past what it has taken."""

    def __init__(self, source: Source, scope: Scope, pieces: Pieces, start: int = 0, end: int | None = None):
        self.source, self.scope, self.pieces = source, scope, pieces
        self.text = source.text
        self.at, self.end = start, len(self.text) if end is None else end
        self._blocks: list[tuple[str, bool]] = []  # the fence of each open block, and whether it has a title
        self._search_from = start
        self._looked_until = start  # for pasted formulas
        self._display_end = -1

    def read(self) -> None:
        if self.at == 0 and (front := FRONT_MATTER.match(self.text)):
            self.at = front.end()
        while True:
            mark = _MARK.search(self.text, max(self.at, self._search_from), self.end)
            if self._pasted_before(mark.start() if mark else self.end):
                continue
            if mark is None:
                return self._skip(self.end, self.end)
            self._search_from = mark.end()
            getattr(self, f"_on_{mark.lastgroup}")(mark)

    def _skip(self, start: int, end: int) -> None:
        """Pass on the prose before `start`, and go on from `end`."""
        if start > self.at:
            self.pieces.words(plain(self.text[self.at : start] if self.at else "\n" + self.text[:start]))
        self.at = end

    def _line_start(self, at: int) -> int:
        return self.text.rfind("\n", 0, at) + 1

    def _line_end(self, at: int) -> int:
        end = self.text.find("\n", at, self.end)
        return self.end if end < 0 else end

    def _paragraph_end(self, at: int) -> int:
        blank = _BLANK_LINE.search(self.text, at, self.end)
        return blank.start() if blank else self.end

    def formula(self, start: int, end: int, display: bool, label: str = "") -> None:
        latex = self.text[start:end]
        opening = start - 1  # a fence ends its line, so its formula starts on the next
        margin = self.text[self._line_start(opening) : opening] if "\n" in latex else ""
        depth = margin.removesuffix(margin.lstrip("> \t")).count(">")
        if "stepcheck" in latex:
            for comment in re.finditer(r"<!--.*?-->|(?<!\\)%[^\r\n]*", latex):
                self.pieces.comment(self.source, start + comment.start(), start + comment.end())
        try:
            if tokens := expanded(markdown_math(latex, start, depth), self.scope):
                self.pieces.add(Formula(self.source, start, end, tokens, display, label))
        except ReadError as error:
            self.pieces.problem(self.source, start, end, str(error))

    def _delimited(self, mark: re.Match[str], start: int, end: int, after: int, display: bool) -> None:
        label = _LABEL.match(self.text, after, self.end) if display else None
        self._skip(mark.start(), label.end() if label else after)
        self.formula(start, end, display, label[label.lastindex or 0] if label else "")

    def _unclosed(self, mark: re.Match[str], limit: int | None = None) -> None:
        self._skip(mark.start(), min(self._paragraph_end(mark.end()), limit or self.end))
        self.pieces.problem(self.source, mark.start(), self.at, f"this {mark[0]} is never closed")

    def _pasted_before(self, limit: int) -> bool:
        """Take the pasted formulas in the lines up to `limit`. True if there were any."""
        start = max(self.at, self._looked_until)
        found = False
        while start < limit:
            end = self._line_end(start)
            line = self.text[start:end]
            for triple in () if "$" in line or "`" in line or "\\(" in line else pasted.triples(line):
                alone = not re.search(r"\w", line[: triple.start] + line[triple.end :])
                self._skip(start + triple.start, start + triple.end)
                self.formula(start + triple.latex_start, start + triple.latex_end, alone)
                found = True
            self._looked_until = start = end + 1
        return found

    def _on_dollars(self, mark: re.Match[str]) -> None:
        start = mark.end()
        end = self.text.find("$$", start, self.end)
        if end < 0 or _SENTENCE.search(self.text, start, end):
            self._unclosed(mark)
            return
        before = self.text[max(self._line_start(start), self._display_end) : mark.start()]
        after = self.text[end + 2 : self._line_end(end)].strip()
        starts_line = not re.sub(r"<[^<>]*>|^\s*\d+\.|[\s>*+-]", "", before)
        ends_line = not re.sub(r"<[^<>]*>|\$\$.*|[\s.,;。，；]", "", after) or _LABEL.match(
            self.text, end + 2
        )
        set_apart = re.search(
            r"^[ \t\r]*\n|\\(?:tag|label)\b|\\begin\{(?:align|split|eqn)", self.text[start:end]
        )
        display = bool((starts_line and ends_line) or not after or set_apart)
        if display:
            self._display_end = end + 2
        self._delimited(mark, start, end, end + 2, display)

    def _on_single(self, mark: re.Match[str]) -> None:
        start = mark.end()
        end = closing_dollar(self.text, start, self._paragraph_end(start))
        if end is None:
            if re.match(r"\\[A-Za-z]|[A-Za-z]\s*[=^(]", self.text[start : start + 9]):
                self.pieces.problem(self.source, mark.start(), start, "this $ is never closed")
        elif not is_money(
            self.text[start - 2 : start - 1], self.text[start:end], self.text[end + 1 : end + 2]
        ):
            self._delimited(mark, start, end, end + 1, False)

    def _on_bracket(self, mark: re.Match[str]) -> None:
        closing = mark[0].replace("(", ")").replace("[", "]")
        start = mark.end()
        either = re.compile(rf"({re.escape(closing)})|(?<!\\){re.escape(mark[0])}|\Z")
        following = either.search(self.text, start, self.end)
        assert following is not None
        end, display = following.start(), closing[-1] == "]"
        gap = (_SENTENCE if display else _BLANK_LINE).search(self.text, start, end)
        if gap or not following[1]:
            if re.search(r"\\[A-Za-z]|=", self.text[start : gap.start() if gap else end]):
                self._unclosed(mark, end)
        elif not display or re.search(r"[\\=^_<>+\n]", self.text[start:end]):  # else an escaped [bracket]
            self._delimited(mark, start, end, end + len(closing), display)

    def _on_environment(self, mark: re.Match[str]) -> None:
        kind = mark["kind"]
        if kind not in _BARE_MATH and mark[0] not in self.scope.macros:
            return self._skip(mark.start(), mark.end())
        depth = 0
        for side in re.compile(rf"\\(begin|end)\{{{re.escape(kind)}\}}").finditer(
            self.text, mark.start(), self.end
        ):
            depth += 1 if side[1] == "begin" else -1
            if depth == 0:
                return self._delimited(mark, mark.start(), side.end(), side.end(), True)
            if depth > limits.NESTED_ENVIRONMENTS:
                break
        return self._unclosed(mark)

    def _on_quoted(self, mark: re.Match[str]) -> None:
        if mark[0][0] != "$" or mark["dollar"]:
            self._delimited(mark, *mark.span("inside"), mark.end(), False)

    def _on_bare_bracket(self, mark: re.Match[str]) -> None:
        r"""Copying from a chat assistant turns \[ and \] into plain brackets."""
        if re.search(r"\\[A-Za-z]|=", mark["lines"]):
            self._delimited(mark, *mark.span("lines"), mark.end(), True)

    def _on_script(self, mark: re.Match[str]) -> None:
        self._delimited(mark, *mark.span("latex"), mark.end(), "display" in mark["mode"])

    def _on_definition(self, mark: re.Match[str]) -> None:
        """Pandoc takes macros from the text, outside any formula."""
        end, depth = mark.start(), 0
        while end == mark.start() or (depth > 0 and end < self._paragraph_end(mark.start())):
            line = self.text[end : self._line_end(end + 1)]
            depth += line.count("{") - line.count("}")
            end += len(line)
        self._skip(mark.start(), end)
        self.formula(mark.start("definition"), end, False)

    def _on_fence(self, mark: re.Match[str]) -> None:
        bar, info = mark["bar"], mark["info"].strip()
        self._skip(mark.start(), mark.end())
        self.pieces.words("\n\n")
        if not info and self._blocks and bar.startswith(self._blocks[-1][0]):
            if self._blocks.pop()[1]:
                self.pieces.heading("", TITLED)
            return
        name = re.match(r"\{?=?\.?([\w:-]*)", info)[1]  # type: ignore[index]
        options = _OPTIONS.match(self.text, min(mark.end() + 1, self.end), self.end)
        assert options is not None
        is_prose = bar[0] == ":" or (info.startswith("{") and _PROSE_DIRECTIVES.match(name))
        if is_prose and name != "math" and not _CODE_DIRECTIVES.match(name):
            title = _TITLED_BLOCK.search(info)
            self._blocks.append(
                (bar[:3] if bar[0] == ":" else bar, title is not None and "-start" not in name)
            )
            if title:
                self.pieces.heading((title[1] or _QUARTO_TITLES[title[2]]).capitalize(), TITLED)
            elif name.endswith("-end"):
                self.pieces.heading("", TITLED)
            self.at = max(self.at, options.end() - 1)
            return
        closing = re.compile(rf"{_MARGIN}{bar}{bar[0]}*[ \t\r]*$|\Z", re.M).search(
            self.text, mark.end(), self.end
        )
        assert closing is not None
        self.at = closing.end()
        if name == "math":
            start = (
                options.end() if options[0] else mark.start("info") + mark["info"].index("math") + len("math")
            )
            start += self.text.startswith("}", start)
            self._math_block(min(start, closing.start()), closing.start(), options[0], info.startswith("{"))
        elif info in ("{=latex}", "{=tex}"):
            self._nested(mark.end(), closing.start())

    def _math_block(self, start: int, end: int, options: str, is_myst: bool) -> None:
        """In MyST a blank line separates equations."""
        label = re.search(r"(?:label|name):\s*(\S+)", options)
        splits = is_myst and "\\begin" not in self.text[start:end]
        gaps = [gap.start() for gap in _BLANK_LINE.finditer(self.text, start, end)] if splits else []
        for first, last in pairwise([start, *gaps, end]):
            self.formula(first, last, True, label[1] if label else "")

    def _nested(self, start: int, end: int) -> None:
        MarkdownReader(self.source, self.scope, self.pieces, start, end).read()

    def _on_heading(self, mark: re.Match[str]) -> None:
        self._skip(mark.start(), mark.end())
        self.pieces.heading(plain(mark["title"]).strip().rstrip("#"), min(len(mark["hashes"]), TITLED))
        if "$" in mark["title"]:
            self._nested(*mark.span("title"))

    def _on_underlined(self, mark: re.Match[str]) -> None:
        self._skip(mark.start(), mark.end())
        self.pieces.heading(plain(mark["line"]), 1 if mark["rule"][0] == "=" else 2)

    def _on_lead_in(self, mark: re.Match[str]) -> None:
        self._skip(mark.start(), mark.start("name") if "$" in mark["name"] else mark.end())
        self._search_from = self.at
        self.pieces.heading(plain(mark["name"].partition("$")[0]).strip(" .:：("), TITLED)

    def _on_indented(self, mark: re.Match[str]) -> None:
        """An indented block is code, unless it goes on with a list item, a block or HTML."""
        paragraph = self.text[self.text.rfind("\n\n", 0, mark.start()) + 1 : mark.start()]
        block = self.text[mark.end() : self._paragraph_end(mark.end())]
        continues = re.search(r"^(?:[ \t<]|[-*+] |\d+[.)] |!!!|\?\?\?|\[\^|:)", paragraph, re.M)
        if continues or self._blocks or re.search(r"\$\$|\\[A-Za-z]{2}", block) or re.search(r"\n\S", block):
            self._search_from = self._line_start(mark.end())
        else:
            self._skip(mark.start(), mark.end() + len(block))

    def _on_comment(self, mark: re.Match[str]) -> None:
        self._skip(mark.start(), mark.end())
        self.pieces.comment(self.source, *mark.span())

    def _on_reference(self, mark: re.Match[str]) -> None:
        self._skip(mark.start(), mark.end())
        self.pieces.words(f"\\eqref{{{mark['target']}}}")

    def _on_hidden(self, mark: re.Match[str]) -> None:
        self._skip(mark.start(), mark.end())

    _on_code = _on_hidden

    def _on_escape(self, mark: re.Match[str]) -> None:
        """It stays in the prose, and opens nothing."""
