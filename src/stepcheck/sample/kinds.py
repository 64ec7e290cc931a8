"""How each kind of claim is tested on one sample."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from stepcheck.expr.claims import Claim
from stepcheck.sample import dual, optimise
from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.dual import Value, as_array
from stepcheck.sample.floats import FLOATS
from stepcheck.sample.trial import Sample, Test
from stepcheck.sample.work import Invalid


def _both(claim: Claim, sample: Sample, arithmetic: Arithmetic) -> tuple[Value, Value]:
    value = sample.world(arithmetic).root.value
    return value(claim.left), value(claim.right)


def _direct(claim: Claim, sample: Sample, thorough: bool) -> Test:
    relation: Any = "equal" if claim.kind == "follows" else claim.kind
    return Test(relation, lambda f: _both(claim, sample, f))


def _elsewhere(claim: Claim, sample: Sample) -> Sample:
    """The sample with other values of the claim's variables, at which the sides change if they can."""
    names = tuple(variable.data for variable in claim.variables)
    here, found = _both(claim, sample, FLOATS), None
    for salt in range(1, 5):
        try:
            moved = sample.moved(names, salt)
            there = _both(claim, moved, FLOATS)
        except Invalid:
            continue
        found = moved
        if not all(map(np.array_equal, here, there)):
            break
    if found is None:
        raise Invalid("no second value of the variables was found")
    return found


def _offset(claim: Claim, sample: Sample, thorough: bool) -> Test:
    pair = (sample, _elsewhere(claim, sample))

    def differences(f: Arithmetic) -> tuple[Value, Value]:
        (a, b), (c, d) = (_both(claim, each, f) for each in pair)
        return a - b, c - d

    note = "the left side minus the right side, at two values of the variables"
    return Test("equal", differences, note, lambda f: [each.world(f) for each in pair])


def _with_zero(claim: Claim, sample: Sample, f: Arithmetic) -> tuple[Value, Value]:
    """Both sides, if one is really 0 and not just too small for floats."""
    left, right = _both(claim, sample, f)
    if np.any(f.plain(left)) == np.any(f.plain(right)):
        raise Invalid("a value is too small to compare")
    return left, right


def _proportional(claim: Claim, sample: Sample, thorough: bool) -> Test:
    pair = (sample, _elsewhere(claim, sample))
    left, right = (dual.join([_both(claim, each, FLOATS)[side] for each in pair], -1) for side in range(2))
    if not left.any() or not right.any():
        if not left.any() and not right.any():
            raise Invalid("both sides are 0")
        return Test("equal", lambda f: _with_zero(claim, sample, f))
    largest = int(np.abs(right).argmax())

    def compared(f: Arithmetic) -> tuple[Value, Value]:
        (a, b), (c, d) = (_both(claim, each, f) for each in pair)
        if claim.left.is_scalar and right.all():
            return a * f.reciprocal(b), c * f.reciprocal(d)
        ours, theirs = dual.join([a, c], -1), dual.join([b, d], -1)
        return ours, theirs * (as_array(ours).item(largest) * f.reciprocal(theirs.item(largest)))

    note = "the left side divided by the right side, at two values of the variables"
    if not (claim.left.is_scalar and right.all()):
        note = "each side at two values of the variables, the right side scaled to match in one entry"
    return Test("equal", compared, note, lambda f: [each.world(f) for each in pair])


# A test that is not `thorough` may report a failure that it has not established.
TESTS: dict[str, Callable[[Claim, Sample, bool], Test | bool]] = {
    **dict.fromkeys(("equal", "at_most", "below", "follows"), _direct),
    "offset": _offset,
    "proportional": _proportional,
    "minimiser": optimise.minimiser,
    "same_minimiser": optimise.same_minimiser,
}
