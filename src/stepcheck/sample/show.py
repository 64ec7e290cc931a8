"""A failed test as plain text."""

from __future__ import annotations

from contextlib import nullcontext
from fractions import Fraction

import numpy as np

from stepcheck.expr.claims import Claim
from stepcheck.results import Counterexample
from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.dual import Value
from stepcheck.sample.floats import FLOATS, ROUGH
from stepcheck.sample.generic import elements
from stepcheck.sample.trial import Sample, Test
from stepcheck.sample.world import World, is_parameter

_ABSTRACT = {
    "call": "each unknown function is a random smooth one",
    "prob": "each probability comes from a random joint distribution",
}


def counterexample(claim: Claim, sample: Sample, test: Test, confirmed: Arithmetic) -> Counterexample:
    if confirmed.exact:
        from stepcheck.sample.balls import precision
    with precision() if confirmed.exact else nullcontext():
        left, right = (confirmed.plain(side) for side in test.sides(confirmed))
        if not confirmed.exact:  # what is left of an integral that vanishes
            rough = test.sides(ROUGH)
            left, right = (
                x * (np.abs(x) > 3 * np.abs(x - y)) for x, y in zip((left, right), rough, strict=True)
            )
    worlds = test.points(FLOATS) if test.points else [sample.floats]
    first, *others = (_values(claim, world) for world in worlds)
    for other in others:
        first |= {
            name: f"{first[name]}, then {text}" if name in first else text
            for name, text in other.items()
            if first.get(name) != text
        }
    digits = next((n for n in (4, 8, 12) if _text(left, n) != _text(right, n)), 17)
    notes = [
        test.note,
        *(note for op, note in _ABSTRACT.items() if any(op in part.ops for part in claim.parts)),
    ]
    return Counterexample(first, _text(left, digits), _text(right, digits), "; ".join(filter(None, notes)))


def _values(claim: Claim, world: World) -> dict[str, str]:
    """The symbols that the claim reads: sizes first, then by name."""
    read = world.census(*claim.parts)
    values: dict[str, str] = {}
    atoms: dict[str, list[str]] = {}
    for key in sorted(read, key=lambda key: (key[0] not in world.sizes, key[0])):
        name, indices, _ = key
        if not is_parameter(key):
            values[_member(name, indices)] = _text(read[key])
        elif indices[1] == "atom":
            law = world.setting.assumptions.laws[name]
            if law.mean is None and law.covariance is None and name not in world.setting.conditions:
                atoms.setdefault(_member(name, indices[2]), []).append(_text(read[key]))
    for name, texts in atoms.items():
        values.setdefault(name, f"one of {', '.join(texts)}, each as likely")
    for part in (part for side in claim.parts if "over" in side.ops for part in side.walk()):
        if part.op == "over" and len(part.args) == 2:
            members = elements(world.root, part.args[0], part.data[1])
            values.setdefault(part.data[1], "{" + ", ".join(map(_text, members)) + "}")
    return values


def _member(name: str, indices: tuple[float, ...]) -> str:
    for index in indices:
        name = name.replace("#", _number(index, 4), 1)
    return name.replace("#", "i")


def _text(value: Value, digits: int = 6) -> str:
    """A column is one list, and a matrix a list of rows."""
    if np.ndim(value) == 0:
        return _number(float(value), digits)
    size = np.abs(value).max()
    rows = [", ".join(_number(x * (abs(x) > 1e-14 * size), digits) for x in row) for row in value.tolist()]
    return "[" + ", ".join(rows if value.shape[1] == 1 else (f"[{row}]" for row in rows)) + "]"


def _number(x: float, digits: int) -> str:
    if abs(x) < 1e12:
        fraction = Fraction(x).limit_denominator(1000 if abs(x) < 1000 else 1)
        if abs(fraction - x) <= min(1e-13 * abs(x), 1e-9) and (digits < 17 or fraction == x):
            return str(fraction)
    return f"{x:.{digits}g}"
