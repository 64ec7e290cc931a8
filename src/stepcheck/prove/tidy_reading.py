"""Reads a normal form back as matrix notation.

An index that joins two matrices becomes their product, and a ring of such indices a trace. Any other bound
index is written out as a sum.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import NamedTuple, TypeAlias

from stepcheck.expr import build
from stepcheck.expr.tree import ONE, Expr, Shape
from stepcheck.prove.form import binding, signs, sums, symbols
from stepcheck.prove.form.poly import Atom, Mono, Number, Poly, Unsupported
from stepcheck.prove.tidy_terms import Word, added

End: TypeAlias = "Atom | None"  # an open index, or none on a side of size 1


class _Link(NamedTuple):
    matrix: Expr
    start: End
    end: End
    symmetric: bool = False

    @property
    def turned(self) -> _Link:
        return self._replace(
            matrix=self.matrix if self.symmetric else _turned(self.matrix), start=self.end, end=self.start
        )


def _turned(matrix: Expr) -> Expr:
    return matrix.args[0] if matrix.op == "transpose" else build.transpose(matrix)


def _simplest(options: Sequence[Sequence[_Link]]) -> Expr:
    products = [build.mul(*(link.matrix for link in links)) for links in options]
    return min(products, key=lambda product: (product.size, repr(product)))


@dataclass(frozen=True)
class Reading:
    originals: Mapping[str, Expr]  # a use of each symbol and function, for its shape
    written: Mapping[Atom, Expr]  # the indices of the sums that are written out around this point

    def size(self, index: End) -> Expr:
        if index is None:
            return ONE
        words = self.words(index.args[1])
        return build.size_sum(*(build.size_product(word.expr) for word in words))

    def shape(self, row: End, column: End) -> Shape:
        return self.size(row), self.size(column)

    def value(self, poly: Poly, row: End = None, column: End = None) -> Expr:
        return added(self.words(poly, row, column), self.shape(row, column))

    def words(self, poly: Poly, row: End = None, column: End = None) -> list[Word]:
        ends = frozenset(index for index in (row, column) if index is not None)
        words = []
        for term in poly.summands():
            poly.ring.spend(20)
            bound, body = binding.flattened(term, lambda atom: not ends.isdisjoint(atom.free))
            for mono, number in body.terms.items():
                scalars = tuple(factor for factor in mono if factor[0].free.isdisjoint([*ends, *bound]))
                inside = tuple(factor for factor in mono if factor not in scalars)
                matrices = self._network(bound, inside, row, column) if ends else ()
                words.append(Word(Fraction(number), self._scalars(scalars), matrices))
        return words

    def _scalars(self, mono: Mono) -> dict[Expr, Fraction]:
        """Exponentials are gathered into one, apart from those that are powers of one base."""
        scalars: dict[Expr, Fraction] = {}
        exponents: dict[Atom | None, Poly] = {}
        for atom, exponent in mono:
            if atom.kind != "exp":
                scalar = self._atom(atom, None, None)
                scalars[scalar] = scalars.get(scalar, Fraction(0)) + exponent
                continue
            ((factors, _),) = atom.args[0].terms.items()
            log = next((a for a, e in factors if a.kind == "log" and e == 1), None)
            rest = atom.ring.term(tuple(factor for factor in factors if factor[0] is not log))
            exponents[log] = exponents.get(log, atom.ring.zero) + rest * exponent
        for log, poly in exponents.items():
            value = self.value(poly)
            base = None if log is None else self._atom(log, None, None).args[0]
            scalars[build.fn("exp", value) if base is None else build.power(base, value)] = Fraction(1)
        return scalars

    def _network(self, bound: Sequence[Atom], mono: Mono, row: End, column: End) -> tuple[Expr, ...]:
        """The matrices whose product has the sum of `mono` over `bound` as its entry."""
        open_ = [*bound, *(index for index in (row, column) if index is not None)]
        links = {atom: self._link(atom, open_) if e in (1, 2) else None for atom, e in mono}
        for index in bound:
            touching = [(links[atom], e) for atom, e in mono if index in atom.free]
            if sum(3 if link is None else link[1:3].count(index) * e for link, e in touching) != 2:
                return (self._written_out(index, bound, mono, row, column),)
        pending = [link for atom, e in mono if (link := links[atom]) for _ in range(int(e))]
        parts: dict[tuple[End, End], list[tuple[Expr, ...]]] = {}
        for path in _paths(pending, bound, row, column):
            if row is column is None:
                return (_closed(path),)
            start, end, matrices = path[0].start, path[-1].end, tuple(link.matrix for link in path)
            if start is end:
                end, matrices = None, (build.diag(build.mul(*matrices)),)
            parts.setdefault((start, end), []).append(matrices)
        for atom, exponent in mono:
            if links[atom] is None:
                first, second, *_ = [*(index for index in (row, column) if index in atom.free), None]
                parts.setdefault((first, second), []).append(
                    (self._entrywise(atom, exponent, first, second),)
                )
        return self._assembled({ends: _paired(found) for ends, found in parts.items()}, row, column)

    def _assembled(
        self, parts: Mapping[tuple[End, End], tuple[Expr, ...]], row: End, column: End
    ) -> tuple[Expr, ...]:
        left, right = (parts.get((index, None), ()) for index in (row, column))
        if row is not None and column is not None and (row, column) in parts:
            before, after = ([build.diag(build.mul(*side))] if side else [] for side in (left, right))
            return (*before, *parts[row, column], *after)
        left, right = (
            side or (() if index is None else (build.filled(1, (self.size(index), ONE)),))
            for side, index in ((left, row), (right, column))
        )
        return (*left, *map(_turned, reversed(right)))

    def _written_out(self, index: Atom, bound: Sequence[Atom], mono: Mono, row: End, column: End) -> Expr:
        if index.domain != "index":
            raise Unsupported
        name, inner = self._naming(index)
        body = sums.total([other for other in bound if other is not index], index.ring.term(mono))
        return build.total(name, inner.value(body, row, column), *map(self.value, index.args))

    def _naming(self, index: Atom) -> tuple[Expr, Reading]:
        taken = {name for expr in self.originals.values() for size in expr.shape for name in size.free}
        taken.update(self.originals, (name.data for name in self.written.values()))
        names = (letter + "'" * primes for primes in count() for letter in "ijklm")
        name = build.sym(next(name for name in names if name not in taken))
        return name, replace(self, written={**self.written, index: name})

    def _link(self, atom: Atom, open_: Sequence[Atom]) -> _Link | None:
        """The matrix that the atom is an entry of, if the open indices run over whole sides of it."""
        if atom.kind == "delta" and len(pair := atom.args[0].atoms()) == 2 and set(pair) <= set(open_):
            unit = atom.args[0] in (pair[0].poly - pair[1].poly, pair[1].poly - pair[0].poly)
            if unit and pair[0].args == pair[1].args:
                return _Link(build.identity(self.size(pair[0])), pair[0], pair[1], True)
        place = symbols.indices(atom)
        others = atom.args[: len(atom.args) - len(place)]
        if atom.kind not in ("entry", "power") or any(not arg.free.isdisjoint(open_) for arg in others):
            return None
        matrix, places = self._whole(atom), iter(place)
        ends: list[End] = [None, None]
        for side, (size, take) in enumerate(zip(matrix.shape, (build.row, build.column), strict=True)):
            if size is ONE:
                continue
            index = next(places)
            if index.free.isdisjoint(open_):
                matrix = take(matrix, self.value(index))
            elif (
                index.atom
                and index.atom in open_
                and index.atom.args[0].number == 1
                and self.size(index.atom) is size
            ):
                ends[side] = index.atom
            else:
                return None
        return _Link(matrix, ends[0], ends[1], None not in ends and symbols.is_symmetric(atom))

    def _whole(self, atom: Atom) -> Expr:
        if atom.kind == "power":
            return build.power(self._function(atom.args[0]), build.num(atom.data[0]))
        head = atom.args[0].atom
        if head is None:
            raise Unsupported
        whole = self._atom(head, None, None)
        family = [self.value(index) for index in atom.args[1 : 1 + atom.data]]
        return build.sym(whole.data, whole.shape, family) if family else whole

    def _function(self, function: Poly, like: Expr | None = None) -> Expr:
        indices, body = binding.unbind(function)
        value = self.value(body, *indices)
        return value if like is None or value.shape == like.shape else _turned(value)

    def _entrywise(self, atom: Atom, exponent: Number, row: End, column: End) -> Expr:
        if atom.kind == "exp":
            return build.fn("exp", self.value(atom.args[0] * exponent, row, column))
        if atom.kind in ("entry", "power", "sum", "delta") and exponent != 1:
            return build.fn("power", self.value(atom.poly, row, column), build.num(exponent))
        value = self._atom(atom, row, column)
        return value if exponent == 1 else build.fn("power", value, build.num(exponent))

    def _atom(self, atom: Atom, row: End, column: End) -> Expr:
        kind = atom.kind
        if kind in ("base", "abs", "log", "factorial", "fn", "expect") and len(atom.args) == 1:
            return self._applied(atom, row, column)
        if row is not None:
            raise Unsupported
        if kind == "var" and atom in self.written:
            return self.written[atom]
        if (name := symbols.name_of(atom)) and name in self.originals and kind in ("var", "call"):
            like = self.originals[name]
            if kind == "var":
                return build.sym(name, like.shape)
            return build.call(name, list(map(self._function, atom.args[:-1], like.args)), like.shape)
        if kind in ("entry", "power") and (link := self._link(atom, ())):
            return link.matrix
        if kind == "sum":
            bound, body = binding.opened(atom)
            ((mono, number),) = body.terms.items()
            return Word(Fraction(number), {}, self._network(bound, mono, None, None)).expr
        if kind == "product":
            (index,), body = binding.unbind(atom.args[0])
            symbol, inner = self._naming(index)
            return build.product(symbol, inner.value(body), *map(self.value, atom.args[1:]))
        if kind == "det":
            return build.det(self._function(atom.args[0]))
        if kind == "raised":
            return build.power(*map(self.value, atom.args))
        if kind in ("delta", "above"):
            sides = (
                Poly(atom.ring, {m: c * way for m, c in atom.args[0].terms.items() if c * way > 0})
                for way in (-1, 1)
            )
            return build.compare("=" if kind == "delta" else "<", *map(self.value, sides))
        if kind == "const":
            return build.PI if atom.data == "pi" else build.INFINITY
        raise Unsupported

    def _applied(self, atom: Atom, row: End, column: End) -> Expr:
        shifted = atom.kind == "factorial" or atom.data == "digamma1"
        value = self.value(atom.args[0] + int(shifted), row, column)
        if atom.kind == "base":
            return value
        if atom.kind == "expect":
            return build.expect(value, atom.data)
        if atom.kind == "log" and not signs.is_nonnegative(atom.args[0]):
            value = build.fn("abs", value)
        name = atom.data if atom.kind == "fn" else atom.kind
        return build.fn({"factorial": "gamma", "digamma1": "digamma"}.get(name, name), value)


def _paths(links: list[_Link], bound: Sequence[Atom], row: End, column: End) -> Iterator[list[_Link]]:
    """Join links through the bound indices: from the row if there is one, and last of all in rings."""
    for start in (*(index for index in (row, column) if index is not None), None, *bound):
        while any(start in link[1:3] for link in links):
            path: list[_Link] = []
            here = start
            while not path or (here in bound and here is not start):
                link = links.pop(next(k for k, link in enumerate(links) if here in link[1:3]))
                path.append(link if link.start is here else link.turned)
                here = path[-1].end
            yield path


def _closed(path: Sequence[_Link]) -> Expr:
    """A scalar can be read from either end, and a trace from anywhere."""
    ways = [list(path), [link.turned for link in reversed(path)]]
    if path[0].start is None:
        return _simplest(ways)
    return build.trace(_simplest([way[k:] + way[:k] for way in ways for k in range(len(way))]))


def _paired(products: Sequence[tuple[Expr, ...]]) -> tuple[Expr, ...]:
    return products[0] if len(products) == 1 else (build.hadamard(*(build.mul(*p) for p in products)),)
