"""Unicode mathematics in its TeX spelling."""

from __future__ import annotations

import unicodedata
from functools import cache
from itertools import groupby

from stepcheck.read import limits
from stepcheck.read.document import Token
from stepcheck.read.tokens import closer, lex, text_positions

_TABLE = r"""
α \alpha β \beta γ \gamma δ \delta ϵ \epsilon ε \varepsilon ζ \zeta η \eta θ \theta ϑ \vartheta ι \iota
κ \kappa λ \lambda μ \mu ν \nu ξ \xi ο o π \pi ϖ \varpi ρ \rho ϱ \varrho σ \sigma ς \varsigma τ \tau
υ \upsilon ϕ \phi φ \varphi χ \chi ψ \psi ω \omega Γ \Gamma Δ \Delta ∆ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi
Σ \Sigma Υ \Upsilon Φ \Phi Ψ \Psi Ω \Omega ℓ \ell ℏ \hbar ∂ \partial ∇ \nabla ∞ \infty
∑ \sum ∏ \prod ∫ \int ∬ \iint ∮ \oint √ \sqrt ⋃ \bigcup ⋂ \bigcap
− - – - ‐ - ‑ - × \times · \cdot ⋅ \cdot ∙ \cdot • \bullet ∗ * ⋆ \star ÷ \div ∕ / ⁄ / ± \pm ∓ \mp ∘ \circ
⊙ \odot ⊗ \otimes ⊕ \oplus ⊤ \top ⊺ \top ⊥ \perp † \dagger ′ ' ’ ' ″ '' ∖ \setminus ∪ \cup ∩ \cap
∧ \wedge ∨ \vee ¬ \neg ≤ \leq ≥ \geq ⩽ \leqslant ⩾ \geqslant ≦ \leq ≧ \geq ≠ \neq ≈ \approx ≃ \simeq ≅ \cong
≡ \equiv ≜ \triangleq ≔ := ∝ \propto ∼ \sim ～ \sim ≪ \ll ≫ \gg ≻ \succ ≺ \prec ⪰ \succeq ⪯ \preceq
∈ \in ∉ \notin ⊂ \subset ⊆ \subseteq ⊃ \supset ⊇ \supseteq ∅ \emptyset ∀ \forall ∃ \exists
→ \to ← \leftarrow ↦ \mapsto ⇒ \Rightarrow ⇐ \Leftarrow ⇔ \Leftrightarrow ⟹ \implies ⟺ \iff
∴ \therefore ∵ \because … \ldots ⋯ \cdots ⋮ \vdots ⋱ \ddots ‖ \| ∥ \| ∣ | ⟨ \langle ⟩ \rangle
〈 \langle 〉 \rangle ⌊ \lfloor ⌋ \rfloor ⌈ \lceil ⌉ \rceil 。 . 、 , 【 [ 】 ]
""".split()  # noqa: SIM905
SPELLINGS = dict(zip(_TABLE[::2], _TABLE[1::2], strict=True))

_FONTS = {"DOUBLE-STRUCK": "\\mathbb", "SCRIPT": "\\mathcal", "FRAKTUR": "\\mathfrak", "BOLD": "\\mathbf"}
ACCENTS = {
    "\u0302": "\\hat",
    "\u0303": "\\tilde",
    "\u0304": "\\bar",
    "\u0305": "\\bar",
    "\u0307": "\\dot",
    "\u20d7": "\\vec",
}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


@cache
def spelling(character: str) -> str:
    """One character as TeX. A superscript or subscript is given without its position."""
    if character.isascii() or character in SPELLINGS:
        return SPELLINGS.get(character, character)
    if unicodedata.category(character) == "Cf":
        return ""
    kind, *codes = unicodedata.decomposition(character).split() or [""]
    if not kind.startswith("<"):
        same = unicodedata.normalize("NFC", character)
        return SPELLINGS.get(same, character)
    plain = "".join(spelling(chr(int(code, 16))) for code in codes)
    if kind == "<fraction>":
        return "\\frac{" + plain.replace("/", "}{") + "}"
    font = next((font for word, font in _FONTS.items() if word in unicodedata.name(character)), None)
    if kind != "<font>" or font is None:
        return plain
    return ("\\boldsymbol" if font == "\\mathbf" and plain[0] == "\\" else font) + "{" + plain + "}"


def in_tex(tokens: list[Token]) -> list[Token]:
    if all(token.text.isascii() for token in tokens):
        return tokens
    result: list[Token] = []
    for script, run in groupby(_with_accents(_with_roots(tokens)), _script):
        inner = [part for token in run for part in _respelled(token)]
        result += _wrapped(script, inner) if script else inner
    return result


def _script(token: Token) -> str:
    kind = unicodedata.decomposition(token.text[0]).partition(" ")[0]
    return _SCRIPTS.get(kind, "")


def _respelled(token: Token) -> list[Token]:
    if token.text.isascii() or len(token.text) > 1:
        return [token]
    return [token._replace(text=part.text) for part in lex(spelling(token.text))]


def _wrapped(command: str, inner: list[Token]) -> list[Token]:
    first, last = inner[0], inner[-1]
    return [first._replace(text=command), first._replace(text="{"), *inner, last._replace(text="}")]


def _with_accents(tokens: list[Token]) -> list[Token]:
    words = text_positions(tokens)
    result: list[Token] = []
    for index, token in enumerate(tokens):
        *base, mark = list(unicodedata.normalize("NFD", token.text))
        if mark not in ACCENTS or index in words or len(base) > 1 or not (base or result):
            result.append(token)
        else:
            letter = token._replace(text=base[0]) if base else result.pop()._replace(end=token.end)
            result += _wrapped(ACCENTS[mark], [letter])
    return result


def _with_roots(tokens: list[Token]) -> list[Token]:
    """The brackets of √(a + b), and the digits of √12, say how far the root reaches."""
    result = list(tokens)
    for index in reversed(range(len(tokens) - 1)):
        if tokens[index].text != "√":
            continue
        ahead = result[index + 1 : index + limits.LOOKAHEAD]
        end = index + 2 + closer(ahead, 0, "(", ")") % len(ahead)  # an unclosed bracket reaches nowhere
        while result[index + 1].text.isdecimal() and end < len(result) and result[end].text.isdecimal():
            end += 1
        if end > index + 2:
            result[index:end] = [tokens[index], *_wrapped("", result[index + 1 : end])[1:]]
    return result
