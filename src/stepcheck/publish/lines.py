"""Breaks a long formula into lines, by estimated widths, so that every format breaks it alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from stepcheck.publish.atoms import Atom, Role, width

INDENT = 3.0  # ems kept free on each line but the first
# How much a reader minds a break before an atom of this role, and at each level of brackets.
_BREAK_COST: dict[Role, float] = {"relation": 0.0, "sum": 1.0, "product": 2.0, "operator": 4.0, "open": 4.0}
_PLAIN_COST = 6.0
_DEPTH_COST = 4.5
_LAST_RESORT = 100.0
_SHORT_LINE_COST = 6.0


def break_lines(atoms: Sequence[Atom], room: float) -> list[Sequence[Atom]]:
    """Lines no wider than `room` ems, except where a single atom is wider."""
    atoms = list(_split(atoms, room - INDENT))
    costs = _break_costs(atoms)
    lines: list[Sequence[Atom]] = []
    start = 0
    while start < len(atoms):
        end = _line_end(atoms, costs, start, room - INDENT if lines else room)
        lines.append(atoms[start:end])
        start = end
    return lines


def _split(atoms: Sequence[Atom], room: float) -> Iterator[Atom]:
    for atom in atoms:
        yield from _split(atom.parts, room) if atom.parts and atom.width > room else [atom]


def _break_costs(atoms: Sequence[Atom]) -> list[float]:
    costs, depth = [0.0], 0
    for before, after in zip(atoms, atoms[1:], strict=False):
        depth = max(0, depth + (before.role == "open") - (before.role == "close"))
        cost = 1.0 if before.role == "punctuation" else _BREAK_COST.get(after.role, _PLAIN_COST)
        costs.append(cost + _DEPTH_COST * depth + _LAST_RESORT * _inseparable(before, after))
    return costs


def _inseparable(before: Atom, after: Atom) -> bool:
    """A sign and what follows it, a name and its argument, the digits of a number."""
    if before.role not in ("plain", "close", "punctuation") or after.role in ("close", "punctuation"):
        return True
    in_number = before.tex in "0123456789." and after.tex[0] in "0123456789."
    return in_number or (before.role == "plain" and after.role == "open")


def _line_end(atoms: Sequence[Atom], costs: Sequence[float], start: int, room: float) -> int:
    options: list[tuple[float, int]] = []
    used = 0.0
    for end in range(start + 1, len(atoms) + 1):
        used += width(atoms[end - 1 : end])
        # An atom that is too wide anyway keeps the sign before it.
        if used > room and options and (min(options)[0] < _LAST_RESORT or len(options) > 3):
            return min(options)[1]
        if end < len(atoms):
            options.append((costs[end] + _SHORT_LINE_COST * (1 - used / room), end))
    return len(atoms)
