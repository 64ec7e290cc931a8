"""The two ways in which an evaluation gives up, and the budget that counts its work."""

from __future__ import annotations

TOO_MUCH_WORK = "evaluating it takes too much work"
UNDEFINED = "a value is undefined or too large"
LARGEST_SIZE = 200  # of one side of a drawn matrix
LARGEST_BATCH = 400_000  # points of a quadrature grid or atoms of a probability space, all axes together


class Invalid(Exception):
    """The expression has no value on this sample; another sample may do."""


class Exhausted(Exception):
    """No sample will do: the work budget ran out, or the operation cannot be computed."""


class Budget:
    """One unit is about one operation on scalars."""

    __slots__ = ("granted", "left")

    def __init__(self, units: float = 0) -> None:
        self.grant(units)

    def grant(self, units: float) -> None:
        self.granted = self.left = units

    def spend(self, units: float) -> None:
        self.left -= units
        if self.left < 0:
            raise Exhausted(TOO_MUCH_WORK)


# Python's floats and NumPy's matrices have their own ways of saying that a value is undefined.
FAILURES = (Invalid, ArithmeticError, ValueError)


def reason(error: BaseException) -> str:
    if isinstance(error, Invalid | Exhausted):
        return str(error)
    return "it is nested too deeply" if isinstance(error, RecursionError) else UNDEFINED
