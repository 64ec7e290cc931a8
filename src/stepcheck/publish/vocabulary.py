"""The LaTeX that may be typeset: what amsmath, KaTeX and GitHub's MathJax all know, and nothing that acts."""

from __future__ import annotations

import string


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _pairs(table: str) -> dict[str, str]:
    words = table.split()
    return dict(zip(words[::2], words[1::2], strict=True))


ORDINARY = _commands(r"""
    alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda mu nu xi
    pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi
    Sigma Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varXi varPi varSigma varUpsilon varPhi
    varPsi varOmega aleph angle blacksquare bot checkmark complement ell emptyset exists forall hbar Im imath
    infty jmath nabla neg nexists partial prime Re square top triangle varnothing wp dagger ddagger intercal
    vdots ddots # % & _ $""") | frozenset(string.ascii_letters + string.digits + ".!?@")
CAPITALS = frozenset(string.ascii_uppercase + "mw")  # and letters as wide
DOTS = _commands("ldots cdots")
SUMS = _commands("pm mp") | frozenset("+-")
PRODUCTS = _commands("""
    cdot times div ast star circ bullet otimes odot oplus ominus oslash cap cup setminus wedge vee land lor
    bmod diamond uplus sqcup""") | frozenset("*")
RELATIONS = _commands("""
    approx asymp cong doteq equiv ge geq geqslant gg gtrsim in le leq leqslant lesssim ll mid models ne neq
    ni nleq ngeq nmid notin nsim parallel perp prec preceq propto sim simeq subset subseteq subsetneq succ
    succeq supset supseteq triangleq vdash because therefore to gets mapsto iff implies impliedby leftarrow
    rightarrow leftrightarrow Leftarrow Rightarrow Leftrightarrow longleftarrow longrightarrow longmapsto
    longleftrightarrow Longleftarrow Longrightarrow Longleftrightarrow nearrow searrow uparrow downarrow
    rightsquigarrow succcurlyeq preccurlyeq""") | frozenset("=<>:")
PUNCTUATION = _commands("colon") | frozenset(",;")
BIG_OPERATORS = _commands(
    "sum prod coprod int iint iiint oint bigcap bigcup bigoplus bigotimes bigvee bigwedge"
)
FUNCTIONS = _commands("""
    arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd inf ker lg lim liminf limsup ln log
    max min Pr sec sin sinh sup tan tanh""")
# Their scripts stand above and below, not to the right.
LIMIT_TAKERS = _commands("sum prod bigcap bigcup lim max min sup inf")
LIMIT_TAKERS_WITH_ARGUMENT = (r"\underbrace", r"\overbrace", r"\mathop", r"\operatorname*")
OPENING = _commands("{ langle lbrace lbrack lceil lfloor lvert lVert") | frozenset("([")
CLOSING = _commands("} rangle rbrace rbrack rceil rfloor rvert rVert") | frozenset(")]")
DELIMITERS = OPENING | CLOSING | _commands("| vert Vert backslash") | frozenset("|/")
SIZES = frozenset(
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
)
FIXED_SIZES = _pairs(r"\left \bigl   \middle \bigm   \right \bigr")
STYLES = _commands("displaystyle textstyle scriptstyle scriptscriptstyle")
SPACES = {r"\,": 0.17, r"\:": 0.22, r"\;": 0.28, r"\!": 0.0, "\\ ": 0.33, r"\quad": 1.0, r"\qquad": 2.0}

# Commands with one argument.
ACCENTS = _commands("acute bar breve check ddot dot grave hat mathring tilde vec widehat widetilde")
WRAPPERS = ACCENTS | _commands("""
    boldsymbol mathbf mathfrak mathit mathrm mathsf mathtt overline underline overrightarrow overleftarrow
    boxed mathbin mathrel mathord pmod xrightarrow xleftarrow""")
OPERATOR_MAKERS = _commands("mathop operatorname overbrace underbrace")
# These fonts have capitals only, and print other signs in place of the rest: what to use then.
CAPITAL_FONTS = _pairs(r"\mathbb \mathbf   \mathcal \mathit   \mathscr \mathit")
WORD_FONTS = _commands("mathrm mathit mathsf mathtt mathbf mathcal operatorname operatorname*")
TEXT_FONTS = _commands("text textbf textit textsf texttt")
REFERENCES = _commands("eqref ref cref autoref textcircled")
# Commands with two arguments, set one above the other.
STACKS = _commands("frac dfrac tfrac binom dbinom tbinom overset underset")
INFIXES = _pairs(r"\over \frac   \choose \binom")
FONT_SWITCHES = _pairs(r"\rm \mathrm   \bf \mathbf   \it \mathit   \sf \mathsf   \tt \mathtt   \cal \mathcal")
# TeX sets the argument of these several times over, so nesting them takes exponential time.
REPEATERS = (
    ACCENTS
    | TEXT_FONTS
    | _commands("""
    boldsymbol sqrt overset underset overrightarrow overleftarrow xrightarrow xleftarrow""")
)

# Layout and colour carry no mathematics: each is dropped with this many arguments.
DROPPED = (
    dict.fromkeys({"&", r"\\"} | _commands("""
        nonumber notag hline limits nolimits allowbreak displaybreak hfill strut mathstrut smash mathclap
        mathllap mathrlap ensuremath xspace relax protect tiny scriptsize footnotesize small normalsize large
        Large / newline"""), 0)
    | dict.fromkeys(_commands("label tag color textcolor hspace vspace phantom hphantom vphantom"), 1)
)  # fmt: skip

# Other spellings of the above.
SYNONYMS = _pairs(r"""
    \bm \boldsymbol   \pmb \boldsymbol   \bold \mathbf   \mathds \mathbb   \mathbbm \mathbb   \Bbb \mathbb
    \cfrac \dfrac   \nicefrac \tfrac   \stackrel \overset   \mbox \text   \hbox \text   \textrm \text
    \textnormal \text   \textup \text   \textsc \text   \emph \textit   \lt <   \gt >   \lnot \neg   ~ \;
    \> \:   \thinspace \,   \enspace \;   \cr \\   \hdots \ldots   \dag \dagger   \Box \square   \R \mathbb{R}
    \coloneqq :=   \coloneq :=   \eqqcolon =:   \omicron o   \argmin \arg\min   \argmax \arg\max   \mod \bmod
    \dotsc \ldots   \dotso \ldots   \dotsb \cdots   \dotsi \cdots   \dotsm \cdots   \E \mathbb{E}   \Bar \bar
    \Hat \hat   \Tilde \tilde
""")

MATRICES = frozenset(("matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "smallmatrix"))
# Other environments, by the one that stands for them inside a formula.
ENVIRONMENTS = {name: name for name in sorted(MATRICES)} | _pairs("""
    array array   cases cases   dcases cases   aligned aligned   align aligned   split aligned
    gathered aligned   gather aligned   eqnarray aligned   multline aligned   equation aligned
""")

# Signs that are special in `\text`, where the three typesetters escape them differently: set as mathematics.
TEXT_SIGNS = _pairs(r"""
    { \{   } \}   $ \$   % \%   & \&   # \#   _ \_   ^ \wedge   \ \backslash   < <   > >   | |   ` \prime
""")
