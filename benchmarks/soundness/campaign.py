"""Give each edited step to the oracle, the prover alone and the sampler alone."""

import random
from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np

from benchmarks.soundness.edits import edit
from benchmarks.soundness.oracle import label
from benchmarks.soundness.steps import STEPS, Step
from stepcheck.prove import Proof, prove
from stepcheck.sample import Agreement, Disagreement, Sampler

_SECOND_LOOK = 150  # trials that the oracle spends before it contradicts the product
_CONDITIONS = {
    "nonzero": lambda m: m.all(),
    "positive": lambda m: m.min() > 0,
    "nonnegative": lambda m: m.min() >= 0,
    "invertible": lambda m: np.linalg.cond(m) < 1e6,
    "positive_definite": lambda m: np.allclose(m, m.T) and np.linalg.eigvalsh(m).min() > 0,
}


class Result(NamedTuple):
    topic: str
    step: Step
    truth: bool | None
    proved: bool
    conditional: bool  # proved, and true only under the conditions that the proof names
    sampled: bool | None

    @property
    def fault(self):
        if self.proved and not self.conditional and self.truth is False:
            return "false proof"
        return "false refutation" if self.truth and self.sampled is False else None


def edited_steps(seed) -> Iterator[tuple[str, Step]]:
    """Distinct steps without end, each one or two slips away from a true one."""
    rng = random.Random(seed)
    originals = [(topic, step) for topic, steps in STEPS.items() for step in steps]
    seen = {_identity(step) for _, step in originals}
    for topic, original in cycle(originals):
        step = edit(original, rng)
        if _identity(step) in seen or rng.random() < 0.15:
            step = edit(step, rng)
        if _identity(step) not in seen:
            seen.add(_identity(step))
            yield topic, step


def _identity(step):
    given = step.assumptions
    return step.claim, frozenset(given.properties.items()), frozenset(given.laws.items()), given.independent


def examine(topic, step):
    proof = prove(step.claim, step.assumptions)
    proved = isinstance(proof, Proof)
    sampled = {Agreement: True, Disagreement: False}.get(
        type(Sampler(step.assumptions).cross_check(step.claim))
    )
    truth = label(step)
    if truth is not False and sampled is False:
        truth = label(step, _SECOND_LOOK)
    conditional = proved and truth is False and label(step, _SECOND_LOOK, _meeting(step, proof)) is not False
    return Result(topic, step, truth, proved, conditional, sampled)


def _meeting(step, proof):
    """Whether data meet a proof's conditions. Those on bound variables are left out, which is stricter."""
    free = {name for part in step.claim.parts for name in part.free}
    conditions = [c for c in proof.conditions if c.kind in _CONDITIONS and c.subject.free <= free]
    return lambda value: all(_CONDITIONS[c.kind](value(c.subject)) for c in conditions)
