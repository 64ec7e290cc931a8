"""Reads factors that stand side by side: what multiplies, what applies, and how far an operator reaches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from stepcheck.expr.build import MINUS_ONE, neg
from stepcheck.expr.tree import Expr
from stepcheck.interpret import binders, chance, derivatives, functions
from stepcheck.interpret.ellipses import DOTS, run_in
from stepcheck.interpret.lexicon import is_bracket
from stepcheck.interpret.names import is_symbol, subscript_items
from stepcheck.interpret.raw import raw, times
from stepcheck.syntax.nodes import BLANK, Node, Unreadable, joined, scripted
from stepcheck.syntax.parser import takes_operand
from stepcheck.syntax.spellings import PRODUCT_SIGNS, commands

if TYPE_CHECKING:
    from stepcheck.interpret.meaning import Meaning

_TIMES = (r"\cdot", r"\times", "*")
_INFIX = {r"\odot": "hadamard", r"\circ": "hadamard", r"\otimes": "kron"}
_SIGNS = (*_TIMES, *_INFIX, "/")
_KNOWN_SIGNS = PRODUCT_SIGNS | commands("dots infty partial neg pm mp bigcup bigcap forall exists")
_BRACKETS = ("(", "[", r"\{", "")


class Factors:
    def __init__(self, meaning: Meaning, items: Sequence[Node]) -> None:
        self.meaning = meaning
        self.items = items
        self.at = 0
        self.set_off: set[Expr] = set()  # the factors that follow a product sign or a closing bracket

    @property
    def next(self) -> Node:
        return self.items[self.at] if self.at < len(self.items) else BLANK

    def take(self) -> Node:
        if self.at == len(self.items):
            raise Unreadable("an operand is missing")
        self.at += 1
        return self.items[self.at - 1]

    def rest(self) -> list[Expr]:
        """All the remaining factors."""
        factors: list[Expr] = []
        while self.at < len(self.items):
            sign = self.next.text if self.next.kind == "sign" else ""
            if sign in _SIGNS and not factors:
                raise Unreadable("an operand is missing")
            if sign in _INFIX:
                op = _INFIX[self.take().text]
                factors = [raw(op, times(factors), times(self.run(through_operators=True)))]
            elif sign in _TIMES:
                is_dot = self.take().text == r"\cdot"
                first, *others = self.unit()
                self.set_off.add(first)
                may_be_inner = (
                    is_dot
                    and all(f.op in ("sym", "add") for f in (factors[-1], first))
                    and DOTS not in (factors[-1], first)
                )
                factors += [
                    raw("dot", factors.pop(), first) if may_be_inner and not others else first,
                    *others,
                ]
            elif sign == "/":
                factors.append(self.denominator(factors))
            elif self.next.base.is_("sign", "|"):
                bar = self.take()
                factors = [binders.evaluated(self.meaning, times(factors), bar.subscript, bar.superscript)]
            else:
                follows_bracket = (
                    len(factors) == 1
                    and is_bracket(self.items[self.at - 1], "(", "[")
                    and not is_symbol(self.items[self.at - 2])
                )
                factors += (unit := self.unit())
                self.set_off.update(unit[:follows_bracket])
        while DOTS in factors:
            run = run_in(factors)
            factors = [*run.before, raw("prod", run.counter, run.term, run.first, run.last), *run.after]
        return factors

    def run(self, through_operators: bool = False) -> list[Expr]:
        """Factors up to the next sign or, unless told otherwise, the next operator."""
        factors = self.unit()
        while self.next is not BLANK and not self.next.base.is_("sign", *_SIGNS, "|"):
            if not through_operators and self.is_operator(self.next):
                break
            factors += self.unit()
        return factors

    def is_operator(self, node: Node) -> bool:
        return (
            takes_operand(node)
            or derivatives.leibniz(node) is not None
            or chance.is_moment(self.meaning, node, BLANK)
        )

    def denominator(self, numerator: list[Expr]) -> Expr:
        r"""`a/2\sigma^2` divides by all of it, but `1/2 (a+b)` by the 2 alone."""
        self.take()
        start = self.at
        first = self.unit()
        if (
            self.next is not BLANK
            and not self.next.base.is_("sign", *_SIGNS, "|")
            and not self.is_operator(self.next)
        ):
            is_coefficient = numerator[-1].op == "num" and self.items[start].kind == "num"
            if (is_coefficient or is_bracket(self.next, *_BRACKETS)) == self.meaning.reads("other slash"):
                first += self.run()
        return raw("pow", times(first), MINUS_ONE, data="fraction")

    def unit(self) -> list[Expr]:
        """The next factor. A sum or product also hands back the factors after it that it does not cover."""
        node = self.take()
        base = node.base
        if node.is_("sign", "-", "+"):
            first, *others = self.unit()
            return [neg(first) if node.text == "-" else first, *others]
        if binders.is_summation(node):
            return binders.summation(self.meaning, node, self.operands(), self.set_off)
        if base.is_("sign", r"\int", r"\iint", r"\iiint"):
            return [self.integral(node)]
        if base.is_("name", "argmin", "argmax", "lim") or (
            base.is_("name", "min", "max", "sup", "inf") and node.subscript is not BLANK
        ):
            return [binders.extreme(self.meaning, node, times(self.operands()))]
        if base.is_("sign", r"\nabla"):
            return [self.gradient(node)]
        if (derivative := derivatives.leibniz(node)) is not None and derivative.operand is BLANK:
            return [derivatives.differentiated(self.meaning, self.reach(), derivative)]
        if chance.is_moment(self.meaning, node, self.next):
            return [self.moment(node)]
        if takes_operand(node) and base.text != "Pr":
            return [self.function(node)]
        if self.meaning.lexicon.is_differential(node, self.next):
            operand = self.take() if is_symbol(self.next) or self.next.kind == "group" else BLANK
            if is_symbol(operand):
                return [
                    self.meaning.raised(
                        derivatives.differential(
                            self.meaning, self.meaning.of(scripted(operand.base, operand.subscript, BLANK))
                        ),
                        operand.superscript,
                    )
                ]
            return [
                derivatives.differential(
                    self.meaning, self.meaning.of(operand) if operand is not BLANK else times(self.unit())
                )
            ]
        if self.is_call(node):
            bracket = self.take()
            try:
                value = functions.applied(self.meaning, node, bracket.base)
            except Unreadable:
                value = self.meaning.unread(joined("seq", [node, bracket.base]))
            return [self.scripted(value, bracket)]
        if (
            node.kind == "sign"
            and node.text[1:].isalpha()
            and node.text not in _KNOWN_SIGNS
            and self.next.is_("group", "(", "")
        ):
            # A macro whose definition we were not given, with its arguments.
            arguments = [self.take()]
            while self.next.is_("group", ""):
                arguments.append(self.take())
            return [self.meaning.unread(joined("seq", [node, *arguments]))]
        if node.kind == "sign" and node.text not in (r"\dots", r"\infty") or node.kind == "words":
            raise Unreadable(node.text)
        if node.is_("letter", r"\Delta") and is_symbol(self.next):
            return [self.meaning.unread(joined("seq", [node, self.take()]))]
        return [self.meaning.of(node)]

    def operands(self) -> list[Expr]:
        if self.next is BLANK:
            raise Unreadable("an operand is missing")
        return self.rest()

    def is_call(self, head: Node) -> bool:
        bracket = self.next.kids[0] if self.next.kind == "factorial" else self.next
        if bracket is not self.next or not is_bracket(bracket, "(", "[", r"\{"):
            return False
        if chance.is_probability(self.meaning, head, bracket.base) or functions.is_indicator(
            head, bracket.base
        ):
            return True
        if not is_symbol(head) or functions.is_raised(self.meaning, head):
            return False
        if bracket.base.text != "(":
            return (
                head.base.kind == "name"
                and self.meaning.lexicon.prefers_call(head)
                or bracket.base.kids[0].kind == "list"
            )
        certain = self.meaning.lexicon.is_call(head, bracket)
        if certain is not None:
            return certain
        return self.meaning.lexicon.prefers_call(head) != self.meaning.reads("other calls")

    def scripted(self, value: Expr, bracket: Node) -> Expr:
        """A function's value, with the scripts that follow its bracket."""
        if bracket.subscript is not BLANK:
            value = raw("entry", value, *map(self.meaning.of, subscript_items(bracket.subscript)))
        return self.meaning.raised(value, bracket.superscript)

    def function(self, name: Node) -> Expr:
        if not is_bracket(self.next, *_BRACKETS):
            operand = self.unit() if self.is_operator(self.next) or self.is_narrow() else self.run()
            return functions.named(self.meaning, name, [times(operand)])
        bracket = self.take()
        is_log = name.base.text in ("log", "ln") and bracket.superscript is not BLANK
        if (
            is_log
            and not self.meaning.reads("other powers")
            or bracket.base.text == ""
            and bracket.kind == "script"
        ):
            return functions.named(self.meaning, name, [self.meaning.of(bracket)])
        if functions.is_transposed(bracket) and name.base.text in ("tr", "det", "exp", "log"):
            self.at -= 1
            return functions.named(self.meaning, name, [times(self.run())])
        return self.scripted(
            functions.named(self.meaning, name, self.meaning.listed(bracket.base.kids[0].items)), bracket
        )

    def is_narrow(self) -> bool:
        return len(self.items) > self.at + 1 and self.meaning.reads("narrow operand")

    def reach(self) -> Expr:
        """What a derivative or an unbracketed expectation acts on."""
        if self.is_narrow():
            return times(self.unit())
        factors = self.unit()
        while (
            self.next is not BLANK
            and not self.next.base.is_("sign", *_SIGNS, "|")
            and derivatives.leibniz(self.next) is None
        ):
            factors += self.unit()
        return times(factors)

    def moment(self, operator: Node) -> Expr:
        # In E(x - m)(x - m)^T the first bracket is only a factor.
        may_go_on = is_bracket(self.next, "(") and self.at + 1 < len(self.items)
        goes_on = may_go_on and (
            functions.is_transposed(self.next)
            or (self.next.base.kids[0].kind == "add" and self.meaning.reads("wide mean"))
        )
        if is_bracket(self.next, *_BRACKETS) and not goes_on:
            bracket = self.take()
            if (
                bracket.superscript.kind == "num"
                and bracket.base.kids[0].kind == "add"
                and self.meaning.reads("other powers")
            ):
                return chance.moment(self.meaning, operator, bracket)
            value = self.scripted(chance.moment(self.meaning, operator, bracket.base.kids[0]), bracket)
        else:
            start = self.at
            self.reach()
            value = chance.moment(self.meaning, operator, joined("seq", list(self.items[start : self.at])))
        return self.meaning.raised(value, operator.superscript)

    def gradient(self, operator: Node) -> Expr:
        order = {"": 1, "2": 2}.get(operator.superscript.text)
        if order is None:
            raise Unreadable("the order of a derivative")
        head = self.take()
        if is_symbol(head) and self.is_call(head):
            bracket = self.take()
            value = functions.applied(self.meaning, head, bracket.base)
            if operator.subscript is BLANK and value.op == "call":
                return self.scripted(derivatives.slope(value, order), bracket)
        else:
            self.at -= 1
            is_lone = (
                is_symbol(head) and functions.is_transposed(head) and head.base.text in functions.OBJECTIVES
            )
            bracket = self.take() if is_lone else BLANK
            value = self.meaning.of(head.base) if is_lone else self.reach()
        for _ in range(order):
            value = derivatives.derivative(self.meaning, value, operator.subscript)
        return self.scripted(value, bracket)

    def integral(self, sign: Node) -> Expr:
        if self.next.is_("group", "") and binders.differentials(self.next.kids[0].factors):
            inner = Factors(self.meaning, self.take().kids[0].factors)
            return inner.integral(sign)
        found = binders.differentials(self.items[self.at :])
        if found is None:
            raise Unreadable("an integral has no differential")
        body = self.items[self.at : self.at + found.start]
        self.at += found.end
        while body and body[-1].is_("sign", *_TIMES):
            body = body[:-1]
        return binders.integral(
            self.meaning, sign, times(Factors(self.meaning, body).rest()), found.variables
        )
