"""Seeded random checks of the prover and the sampler against each other and against the oracle."""

import random
from itertools import islice

from benchmarks.soundness.campaign import edited_steps, examine
from benchmarks.soundness.expressions import derivative_pair, equal_pair
from benchmarks.soundness.oracle import label
from benchmarks.soundness.steps import STEPS
from stepcheck.prove import Proof, prove
from stepcheck.sample import Agreement, Disagreement, Sampler


def proofs_checked(steps):
    """How many of the steps are proved, none of them against the numbers."""
    proved = [step for step in steps if isinstance(prove(step.claim, step.assumptions), Proof)]
    for step in proved:
        if isinstance(Sampler(step.assumptions).cross_check(step.claim), Disagreement):
            assert examine("random", step).conditional, step.claim
    return len(proved)


def test_what_is_proved_equal_is_equal_in_numbers():
    assert proofs_checked(equal_pair(random.Random(seed)) for seed in range(200)) > 60


def test_symbolic_derivatives_match_numeric_ones():
    assert proofs_checked(derivative_pair(random.Random(seed)) for seed in range(100)) > 25


def test_the_steps_that_are_edited_are_true():
    for step in (step for steps in STEPS.values() for step in steps):
        assert label(step), step.claim
        assert isinstance(Sampler(step.assumptions).cross_check(step.claim), Agreement), step.claim


def test_a_long_campaign_does_not_run_out_of_edits():
    assert len(list(islice(edited_steps(seed=2), 2000))) == 2000


def test_edited_steps_give_no_false_proof_and_no_false_refutation():
    results = [examine(*each) for each in islice(edited_steps(seed=1), 0, 140, 2)]
    assert [result for result in results if result.fault] == []
    assert sum(result.truth is False for result in results) > 35
