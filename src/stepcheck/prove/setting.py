"""What the assumptions, and the roles that symbols play in a claim, tell the normal form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions, Law
from stepcheck.expr.tree import ONE, Expr, Shape
from stepcheck.prove import equations, grids, roles
from stepcheck.prove.equations import Equation
from stepcheck.prove.form import moments, signs
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import Poly, Ring, Unsupported
from stepcheck.prove.lower import Scope

# The sign of the right side less the left.
OF_RELATION = {"<": signs.POSITIVE, "<=": signs.NONNEGATIVE, "!=": signs.NONZERO, "=": signs.ZERO}


@dataclass
class Setting:
    scope: Scope
    nodes: list[Expr]  # every subtree of the expressions
    counts: frozenset[str]  # the symbols that are sizes or upper limits
    equations: list[Equation] = field(default_factory=list)  # those that are not applied all the time

    @property
    def ring(self) -> Ring:
        return self.scope.ring


def prepare(
    ring: Ring, exprs: Sequence[Expr], assumptions: Assumptions, fixed: frozenset[str] = frozenset()
) -> Setting:
    """A scope in which to lower the expressions. No equation may trade a `fixed` symbol for another."""
    stated = [*assumptions.equations, *((b.args[0], b.args[1]) for b in assumptions.bounds if b.data == "=")]
    stated = [pair for pair in stated if not _trades(pair, fixed)]
    laws = [p for law in assumptions.laws.values() for p in (law.symbol, law.mean, law.covariance) if p]
    known = [*assumptions.bounds, *laws, *(side for pair in stated for side in pair)]
    everything = roles.subtrees([*exprs, *known])
    setting = _with_symbols(ring, exprs, known, everything, assumptions)
    scope = setting.scope
    for bound in assumptions.bounds:
        if bound.data != "=":
            inner, variables = roles.for_all_indices(scope, bound.args, setting.counts)
            gap = inner.scalar(build.sub(bound.args[1], bound.args[0]))
            signs.learn(gap, OF_RELATION[bound.data], frozenset(variables))
    for left, right in [*_structural_equations(everything, assumptions), *stated]:
        scope.forget()
        inner, variables = roles.for_all_indices(scope, (left, right), setting.counts)
        for cell in inner.lower(build.sub(left, right)):
            setting.equations += equations.adopt(cell, variables)
    scope.forget()
    return setting


def _trades(equation: tuple[Expr, Expr], fixed: frozenset[str]) -> bool:
    names = equation[0].free | equation[1].free
    return bool(names & fixed) and not names <= fixed | {use.name for use in roles.uses(equation)}


def _with_symbols(
    ring: Ring, exprs: Sequence[Expr], known: Sequence[Expr], everything: list[Expr], assumptions: Assumptions
) -> Setting:
    """Tell the ring what each symbol is."""
    sizes = list(dict.fromkeys(size for node in everything for size in node.shape if size is not ONE))
    scope = Scope(ring, frozenset().union(*(size.free for size in sizes)), _moving(assumptions))
    own = roles.uses(exprs)
    uses = own + [use for use in roles.uses(known) if use.role != "index"]
    counts = {name for size in sizes for name in roles.whole_symbols(size)}
    counts |= {use.name for use in uses if use.role == "count"}
    ring.traits = {name: frozenset(properties) for name, properties in assumptions.properties.items()}
    ring.values = dict(assumptions.values)
    for name in _covariances(assumptions):
        ring.traits[name] = ring.traits.get(name, frozenset()) | {"symmetric"}
    for name in counts | {use.name for use in uses}:
        granted = {"integer", "positive"} if name in counts else {"integer"}
        ring.traits[name] = ring.traits.get(name, frozenset()) | granted
    ring.sizes = [scope.scalar(size) for size in sizes]
    for node in everything:
        if node.op in ("sym", "call"):
            ring.shapes[node.data] = scope.sides(node)
    if assumptions.laws:
        ring.randomness = moments.Randomness(
            {ring.symbol(name): _distribution(scope, law) for name, law in assumptions.laws.items()},
            [frozenset(map(ring.symbol, group)) for group in sorted(map(sorted, assumptions.independent))],
        )
    nodes = roles.subtrees(exprs)
    for use in own:
        if use.role == "index" and use.name not in counts:
            roles.bound_index(scope, use, nodes)
    return Setting(scope, nodes, frozenset(counts))


def _covariances(assumptions: Assumptions) -> Iterator[str]:
    for law in assumptions.laws.values():
        if law.covariance is not None and law.covariance.op == "sym" and not law.covariance.args:
            yield law.covariance.data


def _moving(assumptions: Assumptions) -> frozenset[str]:
    names = set(assumptions.laws)
    for law in assumptions.laws.values():
        own = {index.data for index in law.symbol.args}
        names.update(name for part in (law.mean, law.covariance) if part for name in part.free - own)
    return frozenset(names)


def _structural_equations(nodes: Sequence[Expr], assumptions: Assumptions) -> Iterator[tuple[Expr, Expr]]:
    members = {node.data: node for node in nodes if node.op == "sym" and not node.is_scalar}
    for name, node in members.items():
        symbol = build.sym(name, node.shape, [build.sym(f"#{k}") for k in range(len(node.args))])
        rows, columns = symbol.shape
        if assumptions.has(name, "orthonormal_columns"):
            yield build.mul(build.transpose(symbol), symbol), build.identity(columns)
            if rows is columns:
                yield build.mul(symbol, build.transpose(symbol)), build.identity(rows)
        if assumptions.has(name, "idempotent") and rows is columns:
            yield build.mul(symbol, symbol), symbol


def _distribution(scope: Scope, law: Law) -> moments.Distribution:
    indices = law.symbol.args
    general = all(i.op == "sym" and not i.args for i in indices) and len(set(indices)) == len(indices)

    rows, columns = law.symbol.shape

    def at(value: Expr | None, shape: Shape, member: Sequence[Poly]) -> Matrix | None:
        if value is None or value.shape != shape or not general or len(member) != len(indices):
            return None
        inner = scope
        for index, actual in zip(indices, member, strict=True):
            inner = inner.binding(index.data, grids.scalar(actual))
        try:
            return inner.lower(value).only
        except Unsupported:
            return None

    return moments.Distribution(
        scope.sides(law.symbol),
        lambda member: at(law.mean, (rows, columns), member),
        lambda member: at(law.covariance, (rows, rows), member) if columns is ONE else None,
        law.normal,
        law.independent_members,
        law.identical_members,
    )
