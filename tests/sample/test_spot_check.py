import pytest

from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions, Claim
from stepcheck.sample import Sampler

x, m, n = build.sym("x"), build.sym("m"), build.sym("n")
A = build.sym("A", (m, n))
GRAMS = build.trace(build.mul(A, build.transpose(A))), build.trace(build.mul(build.transpose(A), A))


def test_a_plain_identity_is_tried_at_several_distinct_sizes():
    evidence = Sampler(Assumptions()).spot_check(Claim("equal", *GRAMS)).evidence
    assert evidence.trials == len(evidence.sizes) == 3
    assert all(sizes["m"] != sizes["n"] for sizes in evidence.sizes)


@pytest.mark.parametrize(
    "claim",
    [
        Claim("equal", x, build.add(x, x)),
        Claim("equal", build.fn("abs", x), build.fn("abs", build.neg(x))),
        Claim("equal", build.fn("exp", build.fn("log", x)), x),
        Claim("at_most", *GRAMS),
    ],
    ids=["false", "branching", "undefined at negative values", "inequality"],
)
def test_any_other_claim_is_left_to_the_cross_check(claim):
    assert Sampler(Assumptions()).spot_check(claim) is None
