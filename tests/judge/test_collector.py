"""The collector is paused during a check, so a check must free what it made without it."""

import gc

import pytest

from stepcheck.interpret.reading import Reading
from stepcheck.sample.world import World

NOTE = r"""
Let $X \in \mathbb{R}^{n \times p}$, $y \in \mathbb{R}^n$, $w \in \mathbb{R}^p$ and $r = y - Xw$. Then
$$\sum_{i=1}^n r_i^2 = (y - Xw)^\top (y - Xw) = y^\top y - w^\top X^\top y + \|Xw\|^2$$
and $$X^\top (Xw - y) = Xw - y$$
"""


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def count(*kinds):
    return sum(type(thing) in kinds for thing in gc.get_objects())


def test_a_note_and_its_samples_are_freed_at_once(verdicts, no_collector):
    before = count(Reading, World)
    assert verdicts(NOTE)[1:3] == ["proved", "refuted"]
    assert count(Reading, World) == before
    assert not gc.isenabled()


def test_the_collector_runs_again_afterwards(verdicts):
    verdicts(NOTE)
    assert gc.isenabled()
