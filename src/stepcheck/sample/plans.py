"""Recipes for samples, and the seeded random numbers they are made from."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from hashlib import shake_128
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from stepcheck.sample.dual import Array

SEED = 1

Style: TypeAlias = Literal[
    "unit",  # between 0 and 1
    "moderate",  # between 1 and 4
    "mixed",  # each symbol one or the other
    "large",  # scalars between 4 and 9, or else moderate
    "wide",  # from 1/30 to 12
    "close",  # all nearly equal
    "whole",  # small integers
    "fractions",  # quarters between 0 and 1
]
Order: TypeAlias = Literal["usual", "reversed", "shuffled", "equal"]


class Plan(NamedTuple):
    number: int
    style: Style
    signed: bool = False  # whether unconstrained symbols may be negative
    smallest: int = 2  # the smallest size; the others count up from it
    order: Order = "usual"
    gap: int = 1  # between the two smallest sizes
    tied: tuple[str, ...] = ()  # sizes that are made equal
    spread: int = 3  # of small integers
    redrawn: tuple[str, ...] = ()  # symbols that get other values for each `salt`
    salt: int = 0
    flip: int | None = None  # a scalar has opposite signs in the plans where this is 0 and 1

    def seed(self, name: str) -> int:
        return self.number + 1000 * self.salt if name in self.redrawn else self.number

    def sizes(self, names: Sequence[str]) -> dict[str, int]:
        ranked = [name for name in names if name not in self.tied[1:]]
        if self.order == "reversed":
            ranked.reverse()
        elif self.order == "shuffled":
            ranked.sort(key=lambda name: uniform(self.number, "rank", name))
        step = self.order != "equal"
        start = min(self.smallest, max(2, 8 - self.gap - len(ranked)))
        sizes = {name: start + step * (rank and rank + self.gap - 1) % 7 for rank, name in enumerate(ranked)}
        for name in self.tied[1:]:
            sizes[name] = sizes[self.tied[0]]
        return {name: size + self.salt * (name in self.redrawn) for name, size in sizes.items()}


@lru_cache(maxsize=1 << 14)
def uniform(*key: object) -> float:
    """A number strictly between 0 and 1 that depends only on the key."""
    return (int.from_bytes(_bytes(key, 3), "little") + 0.5) / (1 << 24)


@lru_cache(maxsize=1 << 10)
def uniforms(shape: tuple[int, ...], *key: object) -> Array:
    count = math.prod(shape)
    numbers: Array = (np.frombuffer(_bytes(key, 2 * count), "<u2").reshape(shape) + 0.5) / (1 << 16)
    numbers.flags.writeable = False
    return numbers


def _bytes(key: object, count: int) -> bytes:
    return shake_128(repr((SEED, key)).encode(errors="replace")).digest(count)


_STYLES: tuple[Style, ...] = ("mixed", "unit", "mixed", "large", "wide")


def _further(number: int, signed: bool) -> Plan:
    order: Order = "shuffled" if number % 3 else "usual"
    return Plan(number, _STYLES[number % 5], signed, 2 + number // 2 % 2, order)


# Positive samples come first: authors rarely say that a variance is positive. The first sizes are 3 and 5,
# since too much holds by accident at 2.
SCREENING = (
    Plan(0, "unit", smallest=3, gap=2),
    Plan(1, "moderate", smallest=4),
    Plan(2, "mixed", order="reversed"),
    Plan(3, "unit", smallest=3, order="reversed"),
    *(_further(number, False) for number in range(10, 20)),
    *(_further(number, True) for number in range(50, 54)),
)
CHECKING = (
    *SCREENING[:3],
    Plan(4, "mixed", True, 5, flip=0),
    Plan(5, "unit", True, flip=1),
    Plan(6, "wide", smallest=6),
    Plan(7, "moderate", True, 3, "shuffled"),
    Plan(8, "wide", True, 2, "shuffled"),
    *(_further(number + 40 * signed, signed) for number in range(10, 40) for signed in (True, False)),
)
SPOT = (CHECKING[0], *CHECKING[3:5])  # each scalar takes both signs

_EXTREMES: tuple[tuple[Style, bool], ...] = (
    ("close", False),
    ("wide", False),
    ("unit", False),
    ("wide", True),
    ("whole", True),
)
SEARCHING = (
    *CHECKING[:8],
    *(Plan(100 + k, *_EXTREMES[k % 5], (2, 2, 3, 2, 4, 2)[k // 5], "shuffled") for k in range(30)),
    *CHECKING[8:],
)

_LEVELS: tuple[tuple[int, Order], ...] = (
    (1, "equal"),
    (1, "usual"),
    (1, "reversed"),
    (2, "equal"),
    (2, "usual"),
    (2, "shuffled"),
    (4, "usual"),
)
_ATTEMPTS: tuple[tuple[Style, bool, int], ...] = (
    *(("whole", False, spread) for spread in (2, 3, 3, 5)),
    ("fractions", False, 3),
    ("whole", True, 2),
    ("whole", True, 3),
)
SMALL = tuple(
    Plan(200 + 20 * level + attempt, style, signed, smallest, order, spread=spread)
    for level, (smallest, order) in enumerate(_LEVELS)
    for attempt, (style, signed, spread) in enumerate(_ATTEMPTS)
)
