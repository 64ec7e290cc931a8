"""Polynomials with rational coefficients and exponents, over atoms that one `Ring` interns.

kind       args                             meaning
var        its range, see `Ring.variable`   a symbol, an index or another bound variable
const                                       pi, or infinity as a limit
entry      head, family indices, indices    an entry of a var or call; `data` counts the family indices
call       arguments, sum of slots          an unknown function, differentiated once by each slot
sum        one monomial                     summed or integrated over the `bound` variables
lambda     body                             the body as a function of the `bound` variables
power      lambda M, i, j                   entry (i, j) of the matrix M to the power `data`
iterate    lambda M, exponent, i, j         the same, for an exponent that is not a number
det        lambda M                         the determinant
base       P                                P itself, kept whole under a negative or fractional exponent
abs, log   P                                |P| and log |P|
exp        one monomial                     the exponential
raised     P, one monomial                  P to an integer power
delta      P                                1 if P = 0, else 0
above      P                                1 if P > 0, else 0
factorial  P                                Gamma(P + 1)
fn         P                                the function `data`: sin, erf, floor, ...
product    lambda f, first, last            the product of f over a range
primitive  lambda f, point                  one fixed antiderivative of f, at the point
joint      sum of events                    a joint probability or density
expect     one monomial, given symbols      a mean under the measure `data`
slope      lambda f, point, indices         a derivative of f that no rule computes
opaque     anything                         an uninterpreted function of its arguments
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from stepcheck.prove.form.moments import Randomness
    from stepcheck.prove.form.rules import Rule
    from stepcheck.prove.form.signs import Fact

Number: TypeAlias = "int | Fraction"
Mono: TypeAlias = "tuple[tuple[Atom, Number], ...]"

HALF = Fraction(1, 2)
WORK_BUDGET = 70_000
LARGEST_BITS = 20_000
_NOTHING: frozenset[Atom] = frozenset()


class Unsupported(Exception):
    """The normal form cannot express this soundly."""


class Undefined(Unsupported):
    """A division by zero, or another value that does not exist."""


class OutOfWork(Exception):
    """The work budget is spent."""


class Atom(int):
    """An interned factor. It is its serial number, so monomials sort and hash quickly and repeatably."""

    kind: str
    data: Any
    args: tuple[Poly, ...]
    bound: tuple[Atom, ...]
    free: frozenset[Atom]  # the vars it depends on
    height: int  # how deeply binders nest in it
    poly: Poly
    ring: Ring
    domain: str  # of a var: what it ranges over
    # Rewrites a power of the atom that is not in normal form, and returns None for one that is.
    wrap: Callable[[Number], Poly | None] | None = None
    shape: int | None = None  # cached by `labels`

    def __repr__(self) -> str:
        if self.kind == "var":
            return str(self.data[1]) if self.domain == "symbol" else f"_{int(self)}"
        label = "" if self.data is None else f"<{self.data}>"
        return f"{self.kind}{label}{list(self.bound) or ''}({', '.join(map(repr, self.args))})"


class Poly:
    """A map from monomials to coefficients other than zero. Never changed once it is made."""

    __slots__ = ("_free", "_hash", "atom", "ring", "terms")

    def __init__(self, ring: Ring, terms: dict[Mono, Number]) -> None:
        self.ring = ring
        self.terms = terms
        self._hash: int | None = None
        self._free: frozenset[Atom] | None = None
        self.atom: Atom | None = None  # if the polynomial is just that
        if len(terms) == 1:
            for mono in terms:
                if len(mono) == 1 and mono[0][1] == 1 and terms[mono] == 1:
                    self.atom = mono[0][0]

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = int(self.atom) if self.atom else hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return " + ".join(f"{c}" + "".join(f" {a!r}^{e}" for a, e in m) for m, c in self.terms.items()) or "0"

    @property
    def free(self) -> frozenset[Atom]:
        if self.atom is not None:
            return self.atom.free
        if self._free is None:
            self._free = _NOTHING.union(*[atom.free for mono in self.terms for atom, _ in mono])
        return self._free

    @property
    def constant(self) -> Number:
        return self.terms.get((), 0)

    @property
    def number(self) -> Number | None:
        return self.constant if len(self.terms) == (() in self.terms) else None

    def atoms(self) -> list[Atom]:
        return [self.atom] if self.atom else sorted({atom for mono in self.terms for atom, _ in mono})

    def walk(self) -> Iterator[Atom]:
        """Each atom once, at any depth."""
        pending, seen = self.atoms(), set()
        while pending:
            atom = pending.pop()
            if atom not in seen:
                seen.add(atom)
                yield atom
                if atom.kind != "var":
                    pending.extend(inner for arg in atom.args for inner in arg.atoms())

    def summands(self) -> list[Poly]:
        return [Poly(self.ring, {mono: coefficient}) for mono, coefficient in self.terms.items()]

    def split(self, variables: Iterable[Atom]) -> dict[Mono, Poly]:
        """The coefficient of each monomial in the atoms that depend on the variables."""
        wanted = frozenset(variables)
        groups: dict[Mono, dict[Mono, Number]] = {}
        for mono, coefficient in self.terms.items():
            inside, outside = separate(mono, wanted)
            groups.setdefault(inside, {})[outside] = coefficient
        one = self.ring.one
        return {mono: one if terms == one.terms else Poly(self.ring, terms) for mono, terms in groups.items()}

    def linear(self, variable: Atom) -> tuple[Poly, Poly] | None:
        """Slope and intercept, if this is a linear function of the variable that is not constant."""
        if self.atom is variable:
            return self.ring.one, self.ring.zero
        groups = self.split((variable,))
        intercept, slope = groups.pop((), self.ring.zero), groups.pop(((variable, 1),), None)
        return None if groups or slope is None else (slope, intercept)

    def __add__(self, other: Poly | Number) -> Poly:
        return self.ring.sum((self, other if isinstance(other, Poly) else self.ring.number(other)))

    def __neg__(self) -> Poly:
        return Poly(self.ring, {mono: -coefficient for mono, coefficient in self.terms.items()})

    def __sub__(self, other: Poly | Number) -> Poly:
        return self + -other

    def __rsub__(self, other: Number) -> Poly:
        return -self + other

    def __mul__(self, other: Poly | Number) -> Poly:
        ring = self.ring
        if not isinstance(other, Poly):
            if other == 1 or other == 0:
                return self if other else ring.zero
            return Poly(ring, {mono: plain(c * other) for mono, c in self.terms.items()})
        if self is ring.one or other is ring.one:
            return other if self is ring.one else self
        if len(self.terms) == 1 == len(other.terms):  # most products, and worth a short cut
            ((left, a),), ((right, b),) = self.terms.items(), other.terms.items()
            ring.spend(1 + (len(left) + len(right)) // 4)
            mono, clash = _merge(left, right)
            return ring.monomial(mono) * (a * b) if clash else Poly(ring, {mono: plain(a * b)})
        length = len(next(iter(self.terms), ())) + len(next(iter(other.terms), ()))
        ring.spend(len(self.terms) * len(other.terms) * (1 + length // 4))
        terms: dict[Mono, Number] = {}
        wrapped = []
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                mono, clash = _merge(left, right)
                if clash:
                    wrapped.append(ring.monomial(mono) * (a * b))
                else:
                    terms[mono] = terms[mono] + a * b if mono in terms else a * b
        result = Poly(ring, {mono: plain(c) for mono, c in terms.items() if c})
        return ring.sum((result, *wrapped)) if wrapped else result

    def __pow__(self, exponent: int) -> Poly:
        """A natural power. `powers.power` takes any other."""
        if exponent < 2:
            return self if exponent else self.ring.one
        half = self ** (exponent // 2)
        square = (half * half).checked()
        return square * self if exponent % 2 else square

    def checked(self) -> Poly:
        """Repeated multiplication doubles the length of a number at no cost in steps, so it is capped."""
        for c in self.terms.values():
            if c.numerator.bit_length() + c.denominator.bit_length() > LARGEST_BITS:
                raise OutOfWork
        return self


def plain(value: Number) -> Number:
    """Integers are many times faster than fractions."""
    return value if type(value) is int or value.denominator != 1 else value.numerator


def ratio(a: Number, b: Number) -> Number:
    return a if b == 1 else -a if b == -1 else plain(Fraction(a, b))


def magnitude(value: Number) -> Number:
    return -value if value < 0 else value


def is_natural(value: Number) -> bool:
    return value.denominator == 1 and value > 0


def separate(mono: Mono, variables: frozenset[Atom]) -> tuple[Mono, Mono]:
    """The factors that depend on the variables, and the others."""
    inside = tuple([factor for factor in mono if not variables.isdisjoint(factor[0].free)])
    if len(inside) == len(mono):
        return mono, ()
    return inside, tuple([factor for factor in mono if variables.isdisjoint(factor[0].free)])


def without(mono: Mono, atom: Atom) -> Mono:
    return tuple([factor for factor in mono if factor[0] is not atom])


def _merge(left: Mono, right: Mono) -> tuple[Mono, bool]:
    if not left or not right:
        return left or right, False
    if left[-1][0] < right[0][0]:
        return left + right, False
    if right[-1][0] < left[0][0]:
        return right + left, False
    exponents, clash = dict(left), False
    for atom, exponent in right:
        if atom in exponents:
            exponent = plain(exponent + exponents.pop(atom))
            clash = clash or atom.wrap is not None
        if exponent:
            exponents[atom] = exponent
    return tuple(sorted(exponents.items())), clash


class Ring:
    """Everything that one proof attempt knows and has built. Nothing is shared between attempts."""

    def __init__(self, work: int = WORK_BUDGET, unroll: bool = False) -> None:
        self.work = work
        self.unroll = unroll  # whether small matrices of known size are written out
        self.zero, self.one = Poly(self, {}), Poly(self, {(): 1})
        self.traits: dict[str, frozenset[str]] = {}  # the properties of symbols, by name
        self.values: dict[str, tuple[Fraction, ...]] = {}
        self.shapes: dict[str, tuple[Poly, ...]] = {}  # their sizes, without those that are 1
        self.sizes: list[Poly] = []
        self.facts: list[Fact] = []
        self.rules: list[Rule] = []  # applied to every sum as it is formed
        self.randomness: Randomness | None = None
        self.same_signs: dict[Poly, tuple[int, frozenset[Poly]]] = {}  # see `signs.learn`
        self.may_diverge = False  # whether a series or an integral was evaluated that need not converge
        self.unread: dict[Hashable, int] = {}  # a number for each expression that is an atom as it stands
        self.techniques: dict[str, None] = {}
        self.memo: dict[Hashable, Any] = {}  # results that a new fact may change
        self._atoms: dict[Hashable, Atom] = {}
        self.pi, self.infinity = self.atom("const", "pi").poly, self.atom("const", "inf").poly

    def close(self) -> None:
        """Undo the reference cycles, so that the atoms are freed now and not by a slow collection."""
        for atom in self._atoms.values():
            vars(atom).clear()
        vars(self).clear()

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise OutOfWork

    def use(self, technique: str) -> None:
        self.techniques[technique] = None

    def number(self, value: Number) -> Poly:
        return self.one if value == 1 else Poly(self, {(): plain(value)} if value else {})

    def atom(self, kind: str, data: Any, args: tuple[Poly, ...] = (), bound: tuple[Atom, ...] = ()) -> Atom:
        key = (kind, data, args, bound)
        atom = self._atoms.get(key)
        if atom is None:
            self.spend(4)
            atom = self._atoms[key] = Atom(len(self._atoms) + 1)
            atom.kind, atom.data, atom.args, atom.bound = key
            atom.ring, atom.poly = self, Poly(self, {((atom, 1),): 1})
            free, height = _NOTHING, 0
            for arg in args:
                free |= arg.free
                for mono in arg.terms:
                    for inner, _ in mono:
                        height = inner.height if inner.height > height else height
            if bound:
                free = free.difference(bound).union(*[arg.free for v in bound for arg in v.args])
            atom.height = height + bool(bound)
            atom.free = free
            if kind == "var":
                atom.free, atom.domain = frozenset((atom,)), data[0]
        return atom

    def variable(self, domain: str, args: tuple[Poly, ...] = (), name: Hashable = None) -> Atom:
        """A variable, which is new unless it is named. Its domain says what `args` are:

        symbol: none, for a symbol of the claim      index: first and last integer
        real: none; it is unconstrained              interval: the two ends
        line: its sizes; it is integrated over all reals
        any other: the parameters of a set known only by this name
        """
        return self.atom("var", (domain, len(self._atoms) if name is None else name), args)

    def symbol(self, name: str) -> Atom:
        return self.variable("symbol", (), name)

    def index(self, size: Poly) -> Atom:
        return self.variable("index", (self.one, size))

    def term(self, mono: Mono) -> Poly:
        """A monomial that is already in normal form."""
        if len(mono) == 1 and mono[0][1] == 1:
            return mono[0][0].poly
        return Poly(self, {mono: 1}) if mono else self.one

    def monomial(self, factors: Mono | Mapping[Atom, Number]) -> Poly:
        """The product of any powers of distinct atoms."""
        kept, result = [], self.one
        for atom, exponent in factors if isinstance(factors, tuple) else sorted(factors.items()):
            wrapped = atom.wrap(exponent) if atom.wrap and exponent else None
            if wrapped is not None:
                result *= wrapped
            elif exponent:
                kept.append((atom, plain(exponent)))
        return result * self.term(tuple(kept))

    def sum(self, polys: Iterable[Poly]) -> Poly:
        parts = [poly for poly in polys if poly.terms]
        if len(parts) < 2:
            return parts[0] if parts else self.zero
        terms = dict(parts[0].terms)
        self.spend(1 + len(terms) // 8)
        for poly in parts[1:]:
            self.spend(len(poly.terms))
            for mono, coefficient in poly.terms.items():
                if mono in terms:
                    coefficient = plain(coefficient + terms.pop(mono))
                if coefficient:
                    terms[mono] = coefficient
        return Poly(self, terms)

    def product(self, polys: Iterable[Poly]) -> Poly:
        result = self.one
        for poly in polys:
            result *= poly
        return result
