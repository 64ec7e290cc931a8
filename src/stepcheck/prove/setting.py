"""What the assumptions, and the roles that symbols play in a claim, tell the normal form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from stepcheck.expr import build
from stepcheck.expr.claims import Assumptions, Law
from stepcheck.expr.tree import BINDERS, ONE, Expr
from stepcheck.prove import equations, grids
from stepcheck.prove.equations import Equation
from stepcheck.prove.form import moments, signs
from stepcheck.prove.form.matrices import Matrix
from stepcheck.prove.form.poly import Atom, Poly, Ring, Unsupported
from stepcheck.prove.lower import Scope

_OF_RELATION = {"<": signs.POSITIVE, "<=": signs.NONNEGATIVE, "!=": signs.NONZERO}


@dataclass
class Setting:
    scope: Scope
    nodes: list[Expr]  # every subtree of the expressions
    counts: frozenset[str]  # the symbols that are sizes or upper limits
    equations: list[Equation] = field(default_factory=list)  # those that are not applied all the time

    @property
    def ring(self) -> Ring:
        return self.scope.ring


def subtrees(exprs: Sequence[Expr]) -> list[Expr]:
    return list(dict.fromkeys(node for expr in exprs for node in expr.walk()))


def prepare(
    ring: Ring, exprs: Sequence[Expr], assumptions: Assumptions, fixed: frozenset[str] = frozenset()
) -> Setting:
    """A scope in which to lower the expressions. No equation may trade a `fixed` symbol for another."""
    nodes = subtrees(exprs)
    stated = [*assumptions.equations, *((b.args[0], b.args[1]) for b in assumptions.bounds if b.data == "=")]
    stated = [
        (a, b)
        for a, b in stated
        if not (a.free | b.free) & fixed or a.free | b.free <= fixed | _roles((a, b))
    ]
    laws = [
        part for law in assumptions.laws.values() for part in (law.symbol, law.mean, law.covariance) if part
    ]
    everything = subtrees([*exprs, *assumptions.bounds, *laws, *(side for pair in stated for side in pair)])
    sizes = list(dict.fromkeys(size for node in everything for size in node.shape if size is not ONE))
    size_names = frozenset().union(*(size.free for size in sizes))
    scope = Scope(ring, size_names, _moving(assumptions))
    ring.traits = {name: frozenset(known) for name, known in assumptions.properties.items()}
    ring.values = dict(assumptions.values)
    counts = _grant_roles(ring, everything, sizes)
    ring.sizes = [scope.scalar(size) for size in sizes]
    for node in everything:
        if node.op in ("sym", "call") and node.data in ring.traits:
            ring.shapes[node.data] = tuple(size for side in node.shape for size in scope.part(side))
    if assumptions.laws:
        ring.randomness = moments.Randomness(
            {ring.symbol(name): _distribution(scope, law) for name, law in assumptions.laws.items()},
            [
                frozenset(map(ring.symbol, sorted(group)))
                for group in sorted(assumptions.independent, key=sorted)
            ],
        )
    setting = Setting(scope, nodes, counts)
    _bound_free_indices(scope, nodes, frozenset().union(*(expr.free for expr in exprs)) - counts)
    for bound in assumptions.bounds:
        if bound.data != "=":
            inner, variables = for_all_indices(scope, bound.args, counts)
            signs.learn(
                inner.scalar(build.sub(*bound.args[::-1])), _OF_RELATION[bound.data], frozenset(variables)
            )
    for left, right in [*_structural_equations(everything, assumptions), *stated]:
        inner, variables = for_all_indices(scope, (left, right), counts)
        for cell in inner.lower(build.sub(left, right)):
            setting.equations += equations.adopt(cell, variables)
        scope.forget()
    scope.forget()
    return setting


def _moving(assumptions: Assumptions) -> frozenset[str]:
    names = set(assumptions.laws)
    for law in assumptions.laws.values():
        own = {index.data for index in law.symbol.args}
        names.update(name for part in (law.mean, law.covariance) if part for name in part.free - own)
    return frozenset(names)


def _subscripts(node: Expr) -> tuple[Expr, ...]:
    return node.args if node.op == "sym" else node.args[1:] if node.op in ("row", "event") else ()


def _ends(node: Expr) -> tuple[Expr, ...]:
    return node.args[2:] if node.op in ("sum", "prod", "stack") else ()


def _roles(exprs: Sequence[Expr]) -> frozenset[str]:
    """The symbols that are indices or limits."""
    return frozenset(
        name for n in subtrees(exprs) for part in _subscripts(n) + _ends(n) for name in part.free
    )


def _whole_symbols(expr: Expr) -> list[str]:
    """The symbols of a sum or product of symbols and integers."""
    if expr.op == "sym":
        return [expr.data]
    if expr.op in ("add", "mul") and all(a.op != "num" or a.data.denominator == 1 for a in expr.args):
        return [name for arg in expr.args for name in _whole_symbols(arg)]
    return []


def _grant_roles(ring: Ring, nodes: Sequence[Expr], sizes: Sequence[Expr]) -> frozenset[str]:
    """Indices and limits are integers, and sizes and upper limits positive ones. Returns the latter."""
    parts = [part for node in nodes for part in _subscripts(node) + _ends(node)]
    counts = [name for size in sizes for name in _whole_symbols(size)]
    counts += [names[0] for n in nodes if _ends(n) and len(names := _whole_symbols(n.args[-1])) == 1]
    bound = {node.args[0].data for node in nodes if node.op in BINDERS and node.op != "deriv"}
    free = frozenset().union(*(part.free for part in parts))
    for names, granted in (
        ([n for part in parts for n in _whole_symbols(part)], {"integer"}),
        (counts, {"integer", "positive"}),
    ):
        for name in names:
            if name not in bound or name in free:
                ring.traits[name] = ring.traits.get(name, frozenset()) | granted
    return frozenset(counts)


def _bound_free_indices(scope: Scope, nodes: Sequence[Expr], free: frozenset[str]) -> None:
    """A free index lies within its matrix, or within the widest range that its family is summed over."""
    ring = scope.ring
    for node in nodes:
        for place, index in enumerate(_subscripts(node)):
            if index.op != "sym" or index.args or index.data not in free:
                continue
            found = [(ONE, node.args[0].shape[0])] if node.op == "row" else list(_ranges(nodes, node, place))
            if not found or any(
                index.data in end.free or _is_bound_name(end, nodes) for ends in found for end in ends
            ):
                continue
            value = scope.scalar(index)
            firsts, lasts = ([scope.end(ends[k]) for ends in found] for k in (0, 1))
            if all(first.number is not None for first in firsts):
                signs.learn(value - min(1, *(first.constant for first in firsts)), signs.NONNEGATIVE)
            plain = {last - last.constant for last in lasts}
            if len(plain) == 1 and ring.infinity not in plain:
                signs.learn(
                    plain.pop() + max(0, *(last.constant for last in lasts)) - value, signs.NONNEGATIVE
                )


def _is_bound_name(expr: Expr, nodes: Sequence[Expr]) -> bool:
    return any(node.op in BINDERS and node.args[0].data in expr.free for node in nodes)


def _ranges(nodes: Sequence[Expr], member: Expr, place: int) -> Iterator[tuple[Expr, Expr]]:
    for binder in nodes:
        if _ends(binder) and (member.op != "sym" or member.data in binder.free):
            inside = (n for n in binder.args[1].walk() if (n.op, n.data) == (member.op, member.data))
            if any(_subscripts(n)[place : place + 1] == binder.args[:1] for n in inside):
                yield (ONE if binder.op == "stack" else binder.args[2], binder.args[-1])


def for_all_indices(scope: Scope, exprs: Sequence[Expr], fixed: frozenset[str]) -> tuple[Scope, list[Atom]]:
    """A scope in which each free index of the expressions that is not `fixed` stands for any integer."""
    free = frozenset().union(*(expr.free for expr in exprs)) - fixed
    plain = {node.data for node in subtrees(exprs) if node.op == "sym" and not node.args}
    names = {
        name for node in subtrees(exprs) for index in _subscripts(node) for name in _whole_symbols(index)
    }
    variables = []
    for name in sorted(names & free & plain):
        variables.append(scope.ring.variable("any"))
        scope = scope.binding(name, grids.scalar(variables[-1].poly))
    return scope, variables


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

    def at(value: Expr | None, member: Sequence[Poly]) -> Matrix | None:
        if value is None or not general or len(member) != len(indices):
            return None
        inner = scope
        for index, actual in zip(indices, member, strict=True):
            inner = inner.binding(index.data, grids.scalar(actual))
        try:
            return inner.lower(value).only
        except Unsupported:
            return None

    return moments.Distribution(
        tuple(size for side in law.symbol.shape for size in scope.part(side)),
        lambda member: at(law.mean, member),
        lambda member: at(law.covariance, member) if law.symbol.shape[1] is ONE else None,
        law.normal,
        law.independent_members,
        law.identical_members,
    )
