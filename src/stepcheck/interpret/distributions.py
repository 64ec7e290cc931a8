"""The named distributions, as a table of LaTeX in the value x and the parameters a and b."""

from __future__ import annotations

from typing import NamedTuple


class Distribution(NamedTuple):
    spellings: str
    density: str
    mean: str
    variance: str
    support: tuple[str, str]
    discrete: bool = False
    positive: str = ""  # the parameters that are
    other_convention: str = ""  # its last parameter in terms of the one that some authors give instead

    @property
    def parameter_count(self) -> int:
        return 2 if "b" in self.variance else 1


_LINE, _HALF_LINE = (r"-\infty", r"\infty"), ("0", r"\infty")
NORMAL = Distribution(r"\mathcal{N} N Normal Norm Gaussian MVN", "", "a", "b", _LINE, other_convention="b^2")
_ALL = (
    NORMAL,
    Distribution("Bern Ber Bernoulli", "a^x (1-a)^{1-x}", "a", "a (1-a)", ("0", "1"), True),
    Distribution("Bin Binom Binomial", r"\binom{a}{x} b^x (1-b)^{a-x}", "a b", "a b (1-b)", ("0", "a"), True),
    Distribution("Poiss Pois Poi Po Poisson", r"\frac{a^x \exp(-a)}{x!}", "a", "a", _HALF_LINE, True, "a"),
    Distribution(
        r"\mathcal{U} U Unif Uniform", r"\frac{1}{b-a}", r"\frac{a+b}{2}", r"\frac{(b-a)^2}{12}", ("a", "b")
    ),
    Distribution("Exp Expo Exponential", r"a \exp(-a x)", "1/a", "1/a^2", _HALF_LINE, False, "a", "1/a"),
    Distribution(
        "Gam Gamma Ga",
        r"\frac{b^a}{\Gamma(a)} x^{a-1} \exp(-b x)",
        "a/b",
        "a/b^2",
        _HALF_LINE,
        False,
        "ab",
        "1/b",
    ),
    Distribution(
        "Bet Beta Be",
        r"\frac{\Gamma(a+b)}{\Gamma(a) \Gamma(b)} x^{a-1} (1-x)^{b-1}",
        r"\frac{a}{a+b}",
        r"\frac{a b}{(a+b)^2 (a+b+1)}",
        ("0", "1"),
        positive="ab",
    ),
    Distribution("Lap Laplace", r"\frac{1}{2b} \exp(-|x-a|/b)", "a", "2 b^2", _LINE, positive="b"),
    Distribution(
        r"\chi", r"\frac{x^{a/2-1} \exp(-x/2)}{2^{a/2} \Gamma(a/2)}", "a", "2a", _HALF_LINE, positive="a"
    ),
)
DISTRIBUTIONS = {spelling: row for row in _ALL for spelling in row.spellings.split()}
