"""What LaTeX's text commands mean for reading. Any other command is dropped, and its arguments are read."""

from __future__ import annotations

import re

from stepcheck.read.pieces import SLIDE, TITLED, TITLES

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
REFERENCES = ("eqref", "ref", "cref", "Cref", "autoref")
EMPHASIS = ("textbf", "textit", "emph", "textsc", "underline")
LEAD_IN = re.compile(rf"(?:{'|'.join(TITLES)})(?![a-z])", re.IGNORECASE)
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
