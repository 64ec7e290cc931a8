"""Values for symbols, built to have their stated properties exactly."""

from __future__ import annotations

import math
from collections.abc import Hashable
from fractions import Fraction
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from stepcheck.expr.claims import Assumptions, Property
from stepcheck.expr.tree import SCALAR, Expr
from stepcheck.sample.arithmetic import Arithmetic
from stepcheck.sample.dual import Array, Value, as_array, transposed
from stepcheck.sample.plans import Plan, uniform, uniforms
from stepcheck.sample.work import Invalid

if TYPE_CHECKING:
    from stepcheck.sample.scope import Scope
    from stepcheck.sample.world import World

Indices = tuple[float, ...]
DEFINITE: tuple[Property, ...] = ("positive_definite", "positive_semidefinite")
SYMMETRIC: tuple[Property, ...] = ("symmetric", *DEFINITE)
POSITIVE: tuple[Property, ...] = ("positive", "nonnegative", "unit_interval")
_DIAGONAL_ONLY: tuple[Property, ...] = ("diagonal", "lower_triangular", "upper_triangular")
_NO_ASSUMPTIONS = Assumptions()
LONGEST_RAGGED = 4  # the largest value of a size such as n_i
_FRACTIONS = (Fraction(1, 2), Fraction(1, 4), Fraction(3, 4), Fraction(1, 3), Fraction(2, 3))


def draw(world: World, symbol: Expr, indices: Indices, shape: tuple[int, int] | None) -> Value:
    """The value of a symbol; `shape` is None for a scalar."""
    name, setting = symbol.data, world.setting
    if name in setting.definitions and setting.definitions[name][0].shape == symbol.shape:
        pattern, meaning = setting.definitions[name]
        value = at_indices(world.root, pattern, indices).value(meaning)
        if not np.all(admits(world, name, world.arithmetic.plain(value))):
            raise Invalid(f"${name}$ cannot have both its stated value and its stated properties")
        return value
    return bounded(world, name, indices, indices, shape)


def bounded(world: World, name: str, indices: Indices, key: Hashable, shape: tuple[int, int] | None) -> Value:
    """A `fresh` value that also suits the symbol's role and bounds."""
    setting = world.setting
    fitted = name in setting.whole or name in setting.limits
    if shape is None and fitted and name not in setting.assumptions.values:
        return _fitted(world, name, indices, key)
    if shape and shape[1] == 1 and name in setting.limits and name not in setting.assumptions.values:
        return np.array([[_fitted(world, name, (k + 1.0,), (key, k))] for k in range(shape[0])])
    return fresh(world, name, key, shape)


def at_indices(scope: Scope, pattern: Expr, indices: Indices) -> Scope:
    """The scope in which the indices of `pattern` have these values."""
    for index, value in zip(pattern.args, indices, strict=False):
        if index.op == "sym":
            scope = scope.at(index.data, value)
    return scope


def fresh(world: World, name: str, key: Hashable, shape: tuple[int, int] | None) -> Value:
    """A value with the properties of `name`. Values for different keys are unrelated."""
    assumptions, f = world.setting.assumptions, world.arithmetic
    make = _made if f.exact else _remembered  # a ball depends on the precision in force
    return make(
        f, world.plan, name, assumptions.properties.get(name), assumptions.values.get(name), key, shape
    )


def _made(
    f: Arithmetic,
    plan: Plan,
    name: str,
    properties: frozenset[Property] | None,
    options: tuple[Fraction, ...] | None,
    key: Hashable,
    shape: tuple[int, int] | None,
) -> Value:
    assumptions = Assumptions({name: properties}) if properties else _NO_ASSUMPTIONS
    seed = plan.seed(name)
    u = uniform(seed, name, key) if shape is None else uniforms(shape, seed, name, key)
    if options is not None:
        return _pick(f, options, u)
    if plan.style == "whole" and assumptions.has(name, "unit_interval"):
        return _pick(f, _FRACTIONS[: plan.spread], u)
    if shape is None:
        return f.lift(_entries(assumptions, name, plan, u))
    return _matrix(f, assumptions, name, plan, as_array(u))


_remembered = lru_cache(maxsize=1 << 13)(_made)  # values are shared, so none is ever changed in place


def _pick(f: Arithmetic, options: tuple[Fraction, ...], u: Value) -> Value:
    if type(u) is float:
        return f.lift(options[int(u * len(options))])
    return np.array([f.lift(option) for option in options])[(u * len(options)).astype(int)]


def _entries(assumptions: Assumptions, name: str, plan: Plan, u: Value) -> Value:
    """Floats in the plan's style, from uniform ones."""
    style, properties = plan.style, assumptions.properties.get(name, ())
    sign: Value = 1.0
    if style == "fractions" and "integer" not in properties:
        return (1 + u * 3 // 1) / 4
    if "unit_interval" in properties:
        return 0.02 + 0.96 * u if style == "wide" else 0.15 + 0.75 * u
    if plan.signed and not assumptions.has(name, *POSITIVE):
        chance = (
            u * 64
            if plan.flip is None or type(u) is not float or "#" in name
            else uniform("sign", name) + plan.flip / 2
        )
        sign = 1.0 - 2.0 * (chance % 1 < 0.5)
    if style == "whole" or "integer" in properties:
        lowest = 0 if "nonnegative" in properties or (plan.signed and type(u) is not float) else 1
        lowest = 1 if "positive" in properties else lowest
        return sign * (lowest + u * (plan.spread if style == "whole" else 6) // 1) + 0.0
    if style == "mixed":
        style = "unit" if uniform(plan.number, "style", name) < 0.5 else "moderate"
    if style == "large":
        if type(u) is float and uniform(plan.number, "style", name) < 0.7:
            return sign * (4 + 5 * u)
        style = "moderate"
    if style == "unit":
        return sign * (0.15 + 0.75 * u)
    if style == "close":
        return (0.5, 1.0, 2.0)[plan.number // 5 % 3] * (0.97 + 0.06 * u)
    if style == "moderate":
        return sign * (1.1 + 2.6 * u if type(u) is float else 0.3 + 2.2 * u)
    return sign * 12 * 360.0**-u


def _matrix(f: Arithmetic, assumptions: Assumptions, name: str, plan: Plan, u: Array) -> Value:
    has = partial(assumptions.has, name)
    rows, columns = u.shape
    free = partial(
        _entries, _NO_ASSUMPTIONS, name, plan._replace(signed=plan.signed or not has(*POSITIVE)), u
    )
    if has("orthonormal_columns", "idempotent"):
        return _rigid(f, assumptions, name, plan, free())
    if has(*DEFINITE) and not has("diagonal"):
        singular = not has("positive_definite", "full_column_rank") and plan.number % 4 == 1 and rows > 1
        factor = f.lift(free()[:, 1:] if singular else free())
        margin = 0.0 if not has("positive_definite") else 1.0 if plan.style == "whole" else 0.25
        return factor @ factor.T + margin * np.eye(rows)
    entries = _entries(assumptions, name, plan, u)
    if has(*_DIAGONAL_ONLY):
        diagonal = np.eye(rows, columns) * (np.abs(entries) if has(*DEFINITE) else entries)
        return f.lift(diagonal + free() * (pattern(assumptions, name, u.shape) - np.eye(rows, columns)))
    if has("symmetric"):
        entries = np.triu(entries) + np.triu(entries, 1).T
    if rows == columns and plan.number < 2 and not has("unit_interval", "integer"):
        entries = entries + np.diag(
            entries.sum(1) / 2
        )  # well conditioned, and with a logarithm of its determinant
    if has("full_column_rank") and np.linalg.matrix_rank(entries) < columns:
        raise Invalid(f"${name}$ cannot have full column rank")
    return f.lift(entries)


def pattern(assumptions: Assumptions, name: str, shape: tuple[int, ...]) -> Array:
    """1 where an entry may differ from 0."""
    mask = np.ones(shape)
    if assumptions.has(name, "diagonal", "lower_triangular"):
        mask = np.tril(mask)
    return np.triu(mask) if assumptions.has(name, "diagonal", "upper_triangular") else mask


def _rigid(f: Arithmetic, assumptions: Assumptions, name: str, plan: Plan, free: Array) -> Value:
    """An orthonormal or idempotent matrix: a diagonal one, seen in another basis."""
    rows, columns = free.shape
    if rows < columns:
        raise Invalid(f"${name}$ has more columns than can be orthonormal")
    identity = f.identity(rows)
    chance = uniform(plan.seed(name), "spectrum", name)
    square = np.resize(free, (rows, rows)) if rows == columns else np.pad(free, ((0, 0), (0, rows - columns)))
    skew = f.lift(np.tril(square, -1) - np.tril(square, -1).T)
    plain = assumptions.has(name, *_DIAGONAL_ONLY)
    rotation = identity if plain else (identity - skew) @ f.inverse(identity + skew)  # the Cayley transform
    if assumptions.has(name, "positive_definite") or (
        assumptions.has(name, "idempotent")
        and assumptions.has(name, "full_column_rank", "orthonormal_columns")
    ):
        return identity
    if assumptions.has(name, "idempotent"):
        spectrum = 1.0 * (np.arange(rows) <= chance * (rows - 1))
    else:
        spectrum = np.where(np.arange(rows) == 0, -1.0 if chance < 0.5 else 1.0, 1.0)
    if plain or assumptions.has(name, *SYMMETRIC):
        return (rotation * spectrum) @ transposed(rotation)
    if assumptions.has(name, "idempotent"):
        return (f.lift(square) * spectrum) @ f.inverse(f.lift(square))
    return (rotation * spectrum)[:, :columns]


def _fitted(world: World, name: str, indices: Indices, key: Hashable) -> Value:
    """A scalar that is an integer by its role, or lies between stated bounds, or both."""
    setting, plan, f = world.setting, world.plan, world.arithmetic
    role = setting.whole.get(name)
    unbounded = name not in setting.limits and not setting.assumptions.has(name, "unit_interval")
    if role == "size" and unbounded and name in world.sizes:
        return f.lift(world.sizes[name])
    u = uniform(plan.seed(name), name, key)
    if role == "index":
        value = float(_index(world, name, indices, u))
    elif role:
        ragged = min(plan.smallest, LONGEST_RAGGED - 2) + int(u * 3) * (plan.order != "equal")
        value = float(world.sizes.get(name) or ragged)
    else:
        value = f.plain(fresh(world, name, key, None))
    whole = bool(role) or setting.assumptions.has(name, "integer")
    low, high = interval(world, name, indices, whole)
    if not plan.signed and math.isinf(low) and high > 0:
        low = 0.0
    if low < value < high:
        return f.lift(value)
    if whole or (plan.style == "whole" and high - low > 1 and not math.isinf(min(abs(low), abs(high)))):
        room = math.ceil(min(high - low - 1, 3))
        value = math.floor(low) + 1 + int(u * room) if value <= low else math.ceil(high) - 1 - int(u * room)
    elif math.isinf(high - low):
        value = low + abs(value) if math.isinf(high) else high - abs(value)
    else:
        value = low + (high - low) * (
            float(_FRACTIONS[int(u * 3)]) if plan.style == "whole" else 0.1 + 0.8 * u
        )
    if not low < value < high:
        raise Invalid(f"no value of ${name}$ lies within its bounds")
    return f.lift(value)


def _index(world: World, name: str, indices: Indices, u: float) -> int:
    """Free indices differ in the first sample and coincide in the second, as a Kronecker delta needs."""
    extent, number = world.extent(), world.plan.number
    if indices:
        return 1 + int(u * extent)
    rank = world.setting.named("index").index(name)
    step = rank if number == 0 else 0 if number == 1 else int(uniform(number, name) * extent)
    room: int = max(1, extent + 1 - max(world.setting.details("start"), default=1))
    return extent - (step + world.plan.salt * (name in world.plan.redrawn)) % room


def interval(world: World, name: str, indices: Indices, whole: bool) -> tuple[float, float]:
    """The open interval that the bounds and properties allow."""
    assumptions = world.setting.assumptions
    low, high = -math.inf, 1.0 if assumptions.has(name, "unit_interval") else math.inf
    if assumptions.has(name, "positive", "unit_interval") or world.setting.whole.get(name) == "size":
        low = 0.0
    elif assumptions.has(name, "nonnegative") or name in world.setting.whole:
        low = -0.5 * whole
    for limit in world.setting.limits.get(name, ()):
        if limit.symbol.shape == SCALAR:
            scope = at_indices(world.origin.root, limit.symbol, indices)
            edge = world.origin.arithmetic.plain(scope.value(limit.value))
            slack = 1e-6 * (whole and not limit.strict)
            low, high = (low, min(high, edge + slack)) if limit.upper else (max(low, edge - slack), high)
    return low, high


def admits(world: World, name: str, value: Value) -> Value:
    """Whether floats that were computed, not drawn, have the symbol's properties, for each in a batch."""
    assumptions, a = world.setting.assumptions, as_array(value)
    fine = np.isfinite(a)
    described = np.eye(*a.shape[-2:]) > 0 if assumptions.has(name, *_DIAGONAL_ONLY) else True
    if assumptions.has(name, *POSITIVE) or world.setting.whole.get(name) == "size":
        fine &= (a >= 0 if assumptions.has(name, "nonnegative") else a > 0) | np.logical_not(described)
    if assumptions.has(name, "unit_interval"):
        fine &= a < 1
    if assumptions.has(name, "integer") or name in world.setting.whole:
        fine &= np.abs(a - np.rint(a)) < 1e-9
    if name in assumptions.values:
        fine &= np.isin(a, [float(option) for option in assumptions.values[name]])
    if assumptions.has(name, *SYMMETRIC):
        fine &= np.abs(a - a.swapaxes(-1, -2)) <= 1e-9 * np.abs(a).max()
    if assumptions.has(name, *DEFINITE):
        lowest = np.linalg.eigvalsh(np.where(fine, a, 0.0))[..., :1, None]
        fine &= lowest > (1e-9 if assumptions.has(name, "positive_definite") else -1e-12)
    return fine.all((-1, -2), keepdims=True)
