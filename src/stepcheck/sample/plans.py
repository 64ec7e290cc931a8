"""Recipes for samples, and the seeded random numbers they are made from."""

from __future__ import annotations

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
    "wide",  # from 1/30 to 12
    "close",  # all nearly equal
    "whole",  # small integers
]


class Plan(NamedTuple):
    number: int
    style: Style
    signed: bool = False  # whether unconstrained symbols may be negative
    smallest: int = 2  # the smallest size; the others count up from it
    order: Literal["usual", "reversed", "shuffled", "equal"] = "usual"
    tied: tuple[str, ...] = ()  # sizes that are made equal
    spread: int = 3  # of small integers
    redrawn: tuple[str, ...] = ()  # symbols that get other values for each `salt`
    salt: int = 0

    def seed(self, name: str) -> int:
        return self.number + 1000 * self.salt if name in self.redrawn else self.number

    def sizes(self, names: Sequence[str]) -> dict[str, int]:
        ranked = [name for name in names if name not in self.tied[1:]]
        if self.order == "reversed":
            ranked.reverse()
        elif self.order == "shuffled":
            ranked.sort(key=lambda name: uniform(self.number, "rank", name))
        step = self.order != "equal"
        start = min(self.smallest, max(2, 7 - len(ranked)))
        sizes = {name: start + step * rank % 7 for rank, name in enumerate(ranked)}
        sizes |= {name: sizes[self.tied[0]] for name in self.tied[1:]}
        return {name: size + self.salt * (name in self.redrawn) for name, size in sizes.items()}


@lru_cache(maxsize=1 << 14)
def uniform(*key: object) -> float:
    """A number strictly between 0 and 1 that depends only on the key."""
    return (int.from_bytes(_bytes(key, 3), "little") + 0.5) / (1 << 24)


@lru_cache(maxsize=1 << 10)
def uniforms(shape: tuple[int, ...], *key: object) -> Array:
    count = int(np.prod(shape))
    numbers = (np.frombuffer(_bytes(key, 2 * count), "<u2").reshape(shape) + 0.5) / (1 << 16)
    numbers.flags.writeable = False
    return numbers


def _bytes(key: object, count: int) -> bytes:
    return shake_128(repr((SEED, key)).encode(errors="replace")).digest(count)


_STYLES: tuple[Style, ...] = ("mixed", "unit", "mixed", "moderate", "wide")


def _further(number: int, signed: bool) -> Plan:
    order: Literal["usual", "shuffled"] = "shuffled" if number % 3 else "usual"
    return Plan(number, _STYLES[number % 5], signed, 2 + number // 2 % 2, order)


# Positive samples come first: authors rarely say that a variance is positive.
SCREENING = (
    Plan(0, "unit"),
    Plan(1, "moderate", smallest=3),
    Plan(2, "mixed", order="reversed"),
    Plan(3, "unit", order="reversed"),
    *(_further(number, False) for number in range(10, 22)),
    *(_further(number, True) for number in range(22, 28)),
)
CHECKING = (
    *SCREENING[:3],
    Plan(4, "mixed", True, 5),
    Plan(5, "unit", True),
    Plan(6, "wide", smallest=6),
    Plan(7, "moderate", True, 3, "shuffled"),
    Plan(8, "wide", True, 4, "shuffled"),
    *(_further(number, number % 4 == 0) for number in range(10, 70)),
)
SEARCHING = tuple(
    Plan(100 + number, style, signed, smallest, "shuffled")
    for number, (smallest, (style, signed)) in enumerate(
        (smallest, kind)
        for smallest in (2, 2, 3, 2, 4, 2)
        for kind in (("close", False), ("wide", False), ("unit", False), ("wide", True), ("whole", True))
    )
)
SMALL = tuple(
    Plan(200 + 20 * level + attempt, "whole", attempt >= 4, smallest, order, spread=2 + attempt % 4)
    for level, (smallest, order) in enumerate(
        (
            (1, "equal"),
            (1, "usual"),
            (1, "reversed"),
            (2, "equal"),
            (2, "usual"),
            (2, "shuffled"),
            (4, "usual"),
        )
    )
    for attempt in range(7)
)
