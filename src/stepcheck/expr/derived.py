"""Operations that are abbreviations: each is built from those in `build`."""

from __future__ import annotations

from stepcheck.expr import build
from stepcheck.expr.tree import Expr


def normal_density(value: Expr, mean: Expr, covariance: Expr) -> Expr:
    half, gap = build.neg(build.HALF), build.sub(value, mean)
    return build.mul(
        build.power(build.mul(build.TWO, build.PI), build.mul(half, value.shape[0])),
        build.power(covariance if value.is_scalar else build.det(covariance), half),
        build.fn("exp", build.mul(half, build.transpose(gap), build.inverse(covariance), gap)),
    )


def softmax(column: Expr) -> Expr:
    weights = build.fn("exp", column)
    return build.div(weights, build.mul(build.transpose(build.filled(1, column.shape)), weights))
