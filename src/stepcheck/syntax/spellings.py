"""How authors spell things in LaTeX. Teaching the parser a new spelling is a new entry here."""

import re


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _spelled(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


GREEK = commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi pi"
    " varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi"
    " Sigma Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varSigma varPhi varPsi varOmega"
    " ell hbar imath jmath"
)
IGNORED = commands(
    ", ; : ! > / displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag"
    " thinspace enspace medspace thickspace negthinspace space mathstrut strut small footnotesize scriptsize"
    " tiny large Large normalsize allowbreak nobreak hline qedhere qed blacksquare square checkmark relax"
    " middle big Big bigg Bigg bigm Bigm biggm Biggm mathop mathrel mathbin mathord boxed cancel bcancel"
    " xcancel substack smash mathclap mathllap mathrlap lefteqn shoveleft shoveright hfill"
    " displaybreak MoveEqLeft"
) | {" ", "~", "\\ ", "\\\n", "\\$", "$"}
IGNORED_WITH_ARGUMENT = commands(
    "phantom hphantom vphantom hspace vspace color textcolor colorbox textcircled cancelto cite footnote"
    " tikzmark class style"
)
OPENERS = commands("left bigl Bigl biggl Biggl")
CLOSERS = commands("right bigr Bigr biggr Biggr")
BOLD = commands("mathbf boldsymbol bm textbf pmb vec mathbfit symbf bold boldmath overrightarrow")
UPRIGHT = commands(
    "mathrm operatorname operatornamewithlimits mathsf mathit mathtt text textrm textit textsf texttt"
    " textnormal textup textsc mbox hbox emph intertext shortintertext"
)
PROSE_FONTS = UPRIGHT - commands("mathrm operatorname operatornamewithlimits mathsf mathit mathtt")
ALPHABETS = _spelled(
    {
        r"\mathcal": r"\mathcal \mathscr",
        r"\mathbb": r"\mathbb \mathds \mathbbm \Bbb",
        r"\mathfrak": r"\mathfrak",
    }
)
FONT_SWITCHES = {
    r"\bf": r"\mathbf",
    r"\rm": r"\mathrm",
    r"\sf": r"\mathsf",
    r"\cal": r"\mathcal",
    r"\it": r"\mathit",
}
ACCENTS = _spelled(
    {
        r"\hat": r"\hat \widehat",
        r"\bar": r"\bar \overline",
        r"\tilde": r"\tilde \widetilde",
        **{accent: accent for accent in commands("dot ddot check breve underline mathring")},
    }
)
RELATIONS = _spelled(
    {
        "=": "=",
        ":=": r"\triangleq \coloneqq \coloneq \equiv \doteq \defeq",
        "=:": r"\eqqcolon",
        "<": r"< \lt",
        ">": r"> \gt",
        "<=": r"\le \leq \leqslant \leqq",
        ">=": r"\ge \geq \geqslant \geqq",
        "!=": r"\ne \neq",
        "approx": r"\approx \simeq \cong \asymp \ll \gg \lesssim \gtrsim",
        "propto": r"\propto \varpropto",
        "sim": r"\sim \backsim \thicksim",
        "in": r"\in",
        "subset": r"\subset \subseteq \supset \supseteq \notin \ni",
        "to": r"\to \rightarrow \longrightarrow \mapsto \downarrow \uparrow",
        "gets": r"\gets \leftarrow \longleftarrow",
        "succ": r"\succ",
        "succeq": r"\succeq",
        "prec": r"\prec \preceq",
        "perp": r"\perp \bot \Perp \upmodels",
    }
)
ARROWS = commands("Rightarrow Longrightarrow implies therefore Leftrightarrow Longleftrightarrow iff")
GAPS = commands("quad qquad")
SYNONYMS = _spelled(
    {
        r"\\": r"\cr \newline",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "|": r"\vert \lvert \rvert",
        r"\|": r"\Vert \lVert \rVert \parallel",
        r"\dots": r"\ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \dotso \hdots",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\top": r"\intercal",
        "*": r"\ast \star",
        "/": r"\div",
        ":": r"\colon",
        r"\nabla": r"\triangledown \bigtriangledown",
        r"\land": r"\wedge",
    }
)
# What the commonest macros mean when their definitions are in a file that we were not given.
USUAL_MACROS = {
    **{"\\" + letter: rf"\mathbb{{{letter}}}" for letter in "ERPNZV"},
    **_spelled({r"\mathbb{R}": r"\RR \Reals \reals", r"\mathbb{E}": r"\EE \Ex", r"\varepsilon": r"\eps"}),
}
PRODUCT_SIGNS = commands(
    "cdot times odot circ otimes oplus cap cup setminus backslash land lor vee bullet"
) | {"/", "*"}

# Names that take an operand. They are also recognised when typed as bare letters.
OPERATOR_NAMES = _spelled(
    {
        **{
            name: name
            for name in [
                "exp",
                "log",
                "ln",
                "lg",
                "sin",
                "cos",
                "tan",
                "cot",
                "sec",
                "csc",
                "sinh",
                "cosh",
                "tanh",
                "coth",
                "lim",
                "min",
                "max",
            ]
        },
        **{
            name: name
            for name in [
                "sup",
                "inf",
                "det",
                "diag",
                "vec",
                "arg",
                "argmin",
                "argmax",
                "erf",
                "erfc",
                "softmax",
                "sigmoid",
            ]
        },
        **{name: name for name in ["arcsin", "arccos", "arctan", "logit", "Pr"]},
        "tr": "tr Tr trace Trace",
        "sign": "sign sgn",
        "Var": "Var var VAR",
        "Cov": "Cov cov COV",
        "Corr": "Corr corr Cor cor",
        "ReLU": "ReLU relu",
    }
) | {"Diag": "diag", "Det": "det", "Softmax": "softmax", "Sigmoid": "sigmoid", "Prob": "Pr", "Vec": "vec"}
# Runs of bare letters that are one name rather than a product.
BARE_NAMES = frozenset(OPERATOR_NAMES) | frozenset(
    [
        "KL",
        "MSE",
        "RSS",
        "TSS",
        "ESS",
        "SSE",
        "SSR",
        "SST",
        "ELBO",
        "LL",
        "NLL",
        "AIC",
        "BIC",
        "MAP",
        "MLE",
        "Bias",
        "bias",
        "const",
        "Beta",
        "Gamma",
        "Dir",
        "rank",
        "loss",
        "Loss",
    ]
)
BIG_OPERATORS = commands("sum prod int iint iiint nabla bigcup bigcap")
# Words in `\text` that join statements, by what the next statement is to the one before.
CONNECTIVES = _spelled(
    {
        "and": "and or 且 和 或 以及",
        "where": "where with since because as using by 其中 因为",
        "if": "if for when whenever unless otherwise else given s.t. subject such provided 当 若 如果 对于",
        "arrow": "so thus hence then therefore i.e. gives 即 则 所以 故 得",
    }
)
ROW_ENVIRONMENTS = frozenset(
    [
        "equation",
        "align",
        "aligned",
        "alignat",
        "alignedat",
        "flalign",
        "split",
        "gather",
        "gathered",
        "eqnarray",
        "multline",
        "multlined",
        "displaymath",
        "math",
        "subequations",
        "dmath",
        "IEEEeqnarray",
    ]
)
ENVIRONMENTS_WITH_ARGUMENT = frozenset(["array", "alignat", "alignedat", "subarray", "IEEEeqnarray"])
CASE_ENVIRONMENTS = frozenset(["cases", "dcases", "rcases"])

_POINTS = {"pt": 1, "em": 10, "ex": 4, "mm": 3, "cm": 28, "in": 72}


def is_wide(length: str) -> bool:
    r"""Whether a space of this length sets things apart, as a `\quad` does."""
    match = re.fullmatch(r"\s*(\d*\.?\d+)\s*([a-z]{2})\s*", length)
    return match is not None and float(match[1]) * _POINTS.get(match[2], 0) >= _POINTS["em"]
