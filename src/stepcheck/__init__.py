"""stepcheck verifies derivations. Each name is imported when first used, so importing this costs nothing."""

from importlib import import_module

TYPE_CHECKING = False  # as `typing` has it, without the time to import that
if TYPE_CHECKING:
    from stepcheck.api.arrays import evaluate
    from stepcheck.api.definitions import Function
    from stepcheck.api.derivation import Derivation
    from stepcheck.api.errors import UsageError
    from stepcheck.api.facts import equal, independent, known, random, takes_values
    from stepcheck.api.operations import (
        argmax,
        argmin,
        block,
        column,
        det,
        diag,
        dot,
        entry,
        entrywise,
        grad,
        hadamard,
        hessian,
        hold,
        inv,
        jacobian,
        kron,
        norm,
        row,
        sigmoid,
        softmax,
        tr,
        vec,
    )
    from stepcheck.api.probability import Cov, E, Var, marginal, normal, prob
    from stepcheck.api.result import Result
    from stepcheck.api.scope import Fact
    from stepcheck.api.single import check
    from stepcheck.api.term import Term
    from stepcheck.api.testing import assert_proved
    from stepcheck.expr.tree import ShapeError
    from stepcheck.results import Finding, Step

_HOMES = {
    "api.arrays": "evaluate",
    "api.definitions": "Function",
    "api.derivation": "Derivation",
    "api.errors": "UsageError",
    "api.facts": "equal independent known random takes_values",
    "api.operations": "argmax argmin block column det diag dot entry entrywise grad hadamard hessian hold "
    "inv jacobian kron norm row sigmoid softmax tr vec",
    "api.probability": "Cov E Var marginal normal prob",
    "api.result": "Result",
    "api.scope": "Fact",
    "api.single": "check",
    "api.term": "Term",
    "api.testing": "assert_proved",
    "expr.tree": "ShapeError",
    "results": "Finding Step",
}

__all__ = [
    "Cov", "Derivation", "E", "Fact", "Finding", "Function", "Result", "ShapeError", "Step", "Term",
    "UsageError", "Var", "argmax", "argmin", "assert_proved", "block", "check", "column", "det", "diag",
    "dot", "entry", "entrywise", "equal", "evaluate", "grad", "hadamard", "hessian", "hold", "independent",
    "inv", "jacobian", "known", "kron", "marginal", "norm", "normal", "prob", "random", "row", "sigmoid",
    "softmax", "takes_values", "tr", "vec",
]  # fmt: skip

if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                value = globals()[name] = getattr(import_module(f"stepcheck.{module}"), name)
                return value
        raise AttributeError(f"module 'stepcheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
