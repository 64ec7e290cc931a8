"""What the names in a note mean for reading. Any other text command is dropped, but not its arguments."""

from __future__ import annotations

import re
from functools import lru_cache

DISPLAYS = frozenset(
    name + star
    for name in """equation align alignat flalign xalignat gather multline eqnarray displaymath dmath
    IEEEeqnarray aligned alignedat gathered split""".split()  # noqa: SIM905
    for star in ("", "*")
)
TITLES = """theorem proof lemma corollary proposition claim definition example exercise problem question
solution answer remark assumption conjecture derivation
定理 证明 引理 推论 命题 定义 例题 例 习题 练习 解析 解 推导""".split()  # noqa: SIM905
SLIDE, TITLED = 5, 6  # levels of headings

CHARACTERS = {"{": "", "}": "", "~": " ", "&": " "}
WORDS = {name: name for name in "%&$#_"} | dict.fromkeys((" ", ",", ";", ":", "quad", "qquad", "hfill"), " ")
WORDS |= {"ldots": "...", "dots": "...", "ss": "ß", "LaTeX": "LaTeX"}
ACCENTS = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "~": "\u0303", "c": "\u0327"}
BREAKS = {"\\\\": " ", "\\newline": " "} | dict.fromkeys(
    ("\\par", "\\item", "\\framebreak", "\\newpage", "\\clearpage", "\\medskip", "\\bigskip", "\\smallskip"),
    "\n\n",
)
SECTIONS = {"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4}
SECTIONS |= {"frametitle": SLIDE, "paragraph": TITLED, "titled": TITLED}  # \newtheorem expands to \titled
FONT_SWITCHES = ("bf", "bfseries", "it", "itshape", "em", "sc")
REFERENCES = ("eqref", "ref", "cref", "Cref", "autoref")
EMPHASIS = ("textbf", "textit", "emph", "textsc", "underline")
LEAD_IN = re.compile(rf"(?:{'|'.join(TITLES)})(?![a-z])", re.IGNORECASE)
LEAD_IN_TOKENS = 16  # enough to hold any title
INCLUDES = {"input": 1, "include": 1, "subfile": 1, "import": 2, "subimport": 2}  # arguments in the path
PACKAGES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls", "LoadClass": ".cls"}

# Commands whose first arguments are not part of the text, by the number of those.
_DROPPED = {
    1: """label cite citep citet citeauthor footcite parencite textcite pageref index vspace hspace color
    colorbox textcolor includegraphics includepdf bibliography bibliographystyle pagestyle thispagestyle
    hyperlink hypertarget title author date institute usetheme usetikzlibrary tikzset hypersetup lstset column
    scalebox parbox raisebox phantom hphantom vphantom lstinputlisting includeonly graphicspath theoremstyle
    geometry rotatebox""",
    2: "setlength addtolength setcounter addtocounter rule resizebox fontsize fcolorbox multicolumn multirow",
    3: "definecolor addcontentsline",
}
DROPPED = {name: count for count, names in _DROPPED.items() for name in names.split()}

ENVIRONMENT_ARGUMENTS = {
    "tabular": 1,
    "tabularx": 2,
    "minipage": 1,
    "column": 1,
    "multicols": 1,
    "wrapfigure": 2,
}
PICTURES = ("tikzpicture", "picture", "pspicture", "tikzcd", "axis", "algorithmic")
SLIDES = re.compile(r"[a-z]{0,2}frame[a-ce-z]?\d?|slide")  # with the variants that themes add; not `framed`
THEOREMS = {"thm": "theorem", "lem": "lemma", "cor": "corollary", "prop": "proposition", "defn": "definition"}
THEOREMS |= {"exampleblock": "example", "ex": "example", "rem": "remark", "pf": "proof", "sol": "solution"}

_FIXED = ("\\[", "\\]", "\\(", "\\)", "\\item", "\\par", "\\label", "\\chapter", "\\section", "\\subsection")


@lru_cache(maxsize=4096)
def is_structure(command: str) -> bool:
    """Class files restyle these with TeX's internals, which changes their look but not their meaning."""
    side, _, name = command[1:].rstrip("}").partition("{")
    if side in ("begin", "end"):
        return name in DISPLAYS or name in TITLES or name == "document" or bool(SLIDES.fullmatch(name))
    return command in _FIXED or side in REFERENCES or side in INCLUDES
