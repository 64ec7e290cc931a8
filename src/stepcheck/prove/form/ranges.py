"""Sums and products over integers, brought to the range 1..n by shifting and splitting off terms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from stepcheck.prove.form import binding, functions, labels, powers, series, signs, sums, symbols
from stepcheck.prove.form.poly import Atom, Mono, Number, Poly, Undefined, Unsupported, magnitude, without

LARGEST_WRITTEN_OUT = 6  # the size up to which a ring that unrolls writes a matrix out
_MOST_TERMS = 24
_ANCHORS = {"entry": 0, "iterate": 1, "call": 2, "factorial": 3, "log": 4, "base": 4}


def check_tails(index: Atom, terms: Iterable[Mono]) -> None:
    """Terms of a convergent series that are shifted by different amounts may leave a tail behind."""
    lasting = [mono for mono in terms if not _decays(index, mono) and series.closed_form(index, mono) is None]
    if len({_anchor(index, mono) or index.poly for mono in lasting}) > 1:
        raise Unsupported


def _decays(index: Atom, mono: Mono) -> bool:
    lines = [powers.value_of(atom).linear(index) if exponent < 0 else None for atom, exponent in mono]
    return bool(mono) and all(line is not None and line[0].number for line in lines)


def over(index: Atom, body: Poly, first: Poly, last: Poly) -> Poly:
    """The sum of the same body over another range."""
    other = body.ring.variable("index", (first, last))
    return sums.total((other,), binding.rename(body, (index,), (other,)))


def _terms(index: Atom, body: Poly, first: Poly, count: int) -> list[Poly]:
    return [binding.substitute(body, {index: first + step}) for step in range(count)]


def _short_count(first: Poly, last: Poly) -> int | None:
    """The number of terms, if they are to be written out."""
    ring = first.ring
    count = (last if first is ring.one else last - first + 1).number
    if count is None or count.denominator != 1 or count > _MOST_TERMS:
        return None
    if count < 0:
        raise Undefined
    if count > 1 and first == ring.one and last in ring.sizes:
        return int(count) if ring.unroll and count <= LARGEST_WRITTEN_OUT else None
    return int(count)


def simplified(index: Atom, mono: Mono, bound: Sequence[Atom]) -> Poly | None:
    """The sum of a monomial, unless it is canonical. The `bound` variables will be summed over next."""
    ring, (first, last) = index.ring, index.args
    body = ring.term(mono)
    if (count := _short_count(first, last)) is not None:
        ring.use("writing out short sums")
        return ring.sum(_terms(index, body, first, count))
    if mono and first is ring.one and last in ring.sizes and _only_picks_entries(index, mono):
        return None
    if (found := series.closed_form(index, mono)) is not None:
        return found
    try:
        for step in (_cut_at_step(index, mono, bound), _shifted(index, mono), _from_one(index, body)):
            for result in step:
                return result
    except Undefined:
        pass  # the body has no value at a term that would be split off
    return None


def _only_picks_entries(index: Atom, mono: Mono) -> bool:
    """Whether the sum is a plain contraction of arrays, which has no closed form and no range to change."""
    for atom, _ in mono:
        if atom.kind not in ("entry", "power"):
            return False
        for arg in atom.args:
            if arg.atom is not index and index in arg.free:
                return False
    return True


def _cut_at_step(index: Atom, mono: Mono, bound: Sequence[Atom]) -> Iterator[Poly]:
    ring, (first, last) = index.ring, index.args
    for atom, _ in mono:
        line = atom.args[0].linear(index) if atom.kind == "above" else None
        if line is None or line[0].number not in (1, -1) or not symbols.is_integer(line[1]):
            continue
        rest, edge = without(mono, atom), -line[1] * line[0]
        if not edge.free.isdisjoint(bound) and any(a.kind not in ("var", "exp", "raised") for a, _ in rest):
            continue  # without a closed form, the step is the simpler way to say it
        low, high = (edge + 1, last) if line[0].number == 1 else (first, edge - 1)
        if _is_range(first, low - 1) and _is_range(low, high) and (high == last or _is_range(high + 1, last)):
            result = over(index, ring.term(rest), low, high)
            if not any(sums.ranges_depend(total, bound) for total in result.atoms()):
                yield result


def _is_range(first: Poly, last: Poly) -> bool:
    return last == last.ring.infinity or signs.is_nonnegative(last - first + 1)


def _anchor(index: Atom, mono: Mono) -> Poly | None:
    """The subscript, or failing that the argument, that the canonical sum has as its index."""
    found = []
    for atom in index.ring.term(mono).walk():
        if atom.kind == "sum" and sums.ranges_depend(atom, (index,)):
            return None
        if index not in atom.free or atom.kind not in _ANCHORS:
            continue
        rank = _ANCHORS[atom.kind]
        for place, arg in enumerate(atom.args):
            line = arg.linear(index) if index in arg.free else None
            if line is None or line[0].number not in (1, -1) or not symbols.is_integer(line[1]):
                continue
            if all(variable.domain == "symbol" for variable in line[1].free):
                head = labels.poly_colour(atom.args[0], {}) if atom.kind == "entry" else 0
                offset = line[1] - line[1].constant
                order = (rank, head, place, -line[0].constant, len(offset.terms), line[1].constant)
                found.append((order, arg))
    if any(atom is index and exponent < 0 for atom, exponent in mono):
        found.append(((_ANCHORS["base"], 0, 0, -1, 0, 0), index.poly))
    return min(found, key=lambda option: option[0])[1] if found else None


def _shifted(index: Atom, mono: Mono) -> Iterator[Poly]:
    ring = index.ring
    anchor = _anchor(index, mono)
    line = None if anchor is None or anchor == index.poly else anchor.linear(index)
    if line is None:
        return
    (way, offset), endless = line, index.args[1] == ring.infinity
    if endless and way.number == -1:
        return
    first, last = (end if end == ring.infinity else end * way + offset for end in index.args)
    new = ring.variable("index", (first, last) if way.number == 1 else (last, first))
    ring.use("shifting the index of a sum")
    yield sums.total((new,), binding.substitute(ring.term(mono), {index: (new.poly - offset) * way}))


def _plain_end(end: Poly) -> Poly:
    """The upper limit that stands for all those that differ from this one by a few terms."""
    if end in end.ring.sizes:
        return end
    near = [
        size for size in end.ring.sizes if (gap := (end - size).number) is not None and magnitude(gap) <= 2
    ]
    if near and end.number is None:
        return near[0]
    return end - end.constant if magnitude(end.constant) <= _MOST_TERMS else end


def _extra(index: Atom, body: Poly, plain: Poly, end: Poly) -> tuple[list[Poly], list[Poly]]:
    """The terms gained and lost in moving an upper limit from `plain` to `end`."""
    gap = int((end - plain).constant)
    return _terms(index, body, plain + 1, gap), _terms(index, body, end + 1, -gap)


def _from_one(index: Atom, body: Poly) -> Iterator[Poly]:
    ring, (first, last) = index.ring, index.args
    if first is ring.one and last in ring.sizes:
        return
    before = first - 1
    if not symbols.is_integer(before) or last.constant.denominator != 1:
        return
    if last == ring.infinity and any(variable.domain == "index" for variable in first.free):
        return  # an outer sum over tails may converge where one over whole series does not
    low, high = _plain_end(before) if before else before, _plain_end(last)
    if not low and (low, high) == (before, last):
        return
    if low and signs.is_nonnegative(low) and signs.is_nonnegative(high):
        whole = over(index, body, ring.one, high) - over(index, body, ring.one, low)
    elif (low, high) != (before, last) and _is_range(low + 1, high):
        whole = over(index, body, low + 1, high)
    else:
        return
    ring.use("splitting terms off a sum")
    (gained, lost), (skipped, added) = _extra(index, body, high, last), _extra(index, body, low, before)
    yield whole + ring.sum(gained + added) - ring.sum(lost + skipped)


def product_of(function: Poly, first: Poly, last: Poly) -> Poly:
    index = function.ring.variable("index", (first, last))
    return product(index, binding.apply(function, (index.poly,)))


def product(index: Atom, body: Poly) -> Poly:
    ring, (first, last) = index.ring, index.args
    if (count := _short_count(first, last)) is not None:
        return ring.product(_terms(index, body, first, count))
    if last == ring.infinity:
        raise Unsupported
    ring.use("the laws of products")
    coefficient, factors = powers.factorise(body)
    fixed = {atom: e for atom, e in factors.items() if index not in atom.free}
    result = powers.raised(ring.monomial(fixed) * coefficient, last - first + 1)
    for atom, exponent in factors.items():
        if atom not in fixed:
            result *= _product_of_power(index, atom, exponent)
    return result


def _product_of_power(index: Atom, atom: Atom, exponent: Number) -> Poly:
    ring, (first, last) = index.ring, index.args
    value = powers.value_of(atom)
    line = value.linear(index)
    if line and line[0].number in (1, -1) and (line[1].free or signs.is_positive(value)):
        way = 1 if signs.is_positive(value) else labels.orientation(line[1])
        ends = index.args[:: way * int(line[0].constant)]
        low, high = (binding.substitute(value * way, {index: end}) for end in ends)
        run = powers.divide(functions.factorial(high), functions.gamma(low))
        return powers.power(run * powers.raised(ring.number(way), last - first + 1), exponent)
    if signs.is_positive(value):
        return powers.exp(sums.total((index,), powers.log(value)) * exponent)
    if atom.kind == "raised" and index not in atom.args[0].free:
        return powers.raised(atom.args[0], sums.total((index,), atom.args[1]) * exponent)
    before, high = first - 1, _plain_end(last)
    low = _plain_end(before) if before else before
    (gained, lost), (skipped, added) = _extra(index, value, high, last), _extra(index, value, low, before)
    if not _is_range(low + 1, high) or not all(map(signs.is_nonzero, lost + skipped)):
        low, high, gained, lost, skipped, added = before, last, [], [], [], []
    plain = ring.variable("index", (low + 1, high))
    function = binding.bind((plain,), binding.rename(value, (index,), (plain,)))
    whole = ring.atom("product", None, (function, low + 1, high)).poly * ring.product(gained + added)
    return powers.power(powers.divide(whole, ring.product(lost + skipped)), exponent)
