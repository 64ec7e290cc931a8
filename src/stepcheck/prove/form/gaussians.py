"""Means under a normal distribution, and Gaussian integrals, in any dimension."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stepcheck.prove.form import binding, calculus, definite, inverses, matrices, powers, signs, sums
from stepcheck.prove.form.poly import HALF, Atom, Mono, Poly, is_natural, ratio

if TYPE_CHECKING:
    from stepcheck.prove.form.matrices import Matrix


def is_polynomial(poly: Poly, variable: Atom) -> bool:
    return all(
        is_natural(exponent)
        and (
            atom is variable
            or (atom.kind == "entry" and atom.args[0] == variable.poly)
            or (atom.kind == "sum" and is_polynomial(atom.args[0], variable))
        )
        for mono in poly.terms
        for atom, exponent in mono
        if variable in atom.free
    )


def _parts(variable: Atom, mono: Mono) -> tuple[Poly, Poly] | None:
    """The polynomials p and q, if the monomial is p exp(q)."""
    ring = variable.ring
    factor = ring.term(tuple(f for f in mono if f[0].kind != "exp"))
    exponent = ring.sum(atom.args[0] * e for atom, e in mono if atom.kind == "exp")
    return (
        (factor, exponent) if is_polynomial(factor, variable) and is_polynomial(exponent, variable) else None
    )


def _gradient(poly: Poly, variable: Atom) -> Matrix:
    rows = tuple(poly.ring.index(size) for size in variable.args)
    return matrices.Matrix(rows, (), calculus.derivative(poly, variable, rows))


def _hessian(gradient: Matrix, variable: Atom) -> Matrix:
    columns = _gradient(gradient.body, variable)
    return matrices.Matrix(gradient.rows, columns.rows, columns.body)


def _polynomial_mean(poly: Poly, variable: Atom, mean: Matrix, covariance: Matrix) -> Poly:
    """Isserlis' theorem: the Taylor series of the polynomial at the mean, averaged term by term."""
    result, order = poly.ring.zero, 0
    while poly:
        result += binding.substitute(poly, {variable: mean.as_lambda()})
        order += 2
        second = _hessian(_gradient(poly, variable), variable)
        poly = sums.total(second.indices, second.body * covariance.on(second.indices)) * ratio(1, order)
    return result


def normal_mean(variable: Atom, mono: Mono, mean: Matrix, covariance: Matrix) -> Poly | None:
    """The mean of a polynomial times the exponential of a linear form. The variable is a `line`."""
    parts = _parts(variable, mono)
    if parts is None or variable in (tilt := _gradient(parts[1], variable)).body.free:
        return None
    variable.ring.use("the moments of a normal distribution")
    shift = covariance @ tilt
    exponent = binding.substitute(parts[1], {variable: mean.as_lambda()}) + (tilt.T @ shift).body * HALF
    return powers.exp(exponent) * _polynomial_mean(parts[0], variable, mean + shift, covariance)


def integral(variable: Atom, mono: Mono) -> Poly | None:
    """The integral over all space of a polynomial times the exponential of a negative definite quadratic."""
    ring, parts = variable.ring, _parts(variable, mono)
    if parts is None or len(variable.args) > 1:
        return None
    gradient = _gradient(parts[1], variable)
    precision = _hessian(gradient, variable).scaled(-ring.one)
    if variable in precision.body.free:
        return None
    if not definite.is_positive_definite(precision):
        if definite.of_matrix(precision.scaled(-ring.one)) != signs.ANY or not inverses.is_invertible(
            precision
        ):
            return None
        ring.may_diverge = True  # it converges only if the precision is positive definite
    ring.use("the Gaussian integral")
    origin = {variable: gradient.with_body(ring.zero).as_lambda()}
    slope, covariance = (
        gradient.with_body(binding.substitute(gradient.body, origin)),
        inverses.inverse(precision),
    )
    mean = covariance @ slope
    peak = powers.exp(binding.substitute(parts[1], origin) + (slope.T @ mean).body * HALF)
    volume = powers.raised(ring.pi * 2, ring.product(variable.args) * HALF)
    volume *= powers.power(inverses.determinant(precision), -HALF)
    return peak * volume * _polynomial_mean(parts[0], variable, mean, covariance)
