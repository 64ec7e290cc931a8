"""A document as numbered statements, each with what the words around it say that it is for."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from stepcheck.interpret import vocabulary as words
from stepcheck.read.document import Directive, Document, Formula, Heading, Piece, Prose
from stepcheck.syntax.layout import Chain, Term, chains
from stepcheck.syntax.lexemes import references
from stepcheck.syntax.nodes import BLANK, Unreadable

_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bi\.i\.d)(?<!\b[Ee]q)[.!?](?=\s+[^a-z\s]|\s*$)|[。！？]|\n\s*\n"
)
_CUES = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in words.CUES.items()))


@dataclass(eq=False)
class Statement:
    """One chain. `role` is "premise", "derived", "goal" (stated before its proof), "denied" or ""."""

    chain: Chain
    number: int
    sentence: Sentence
    role: str
    lead: str  # the words that bring it in, in lower case
    explains: bool  # it is a "where" to what stands before it
    head: Term  # the first term of the chain that it continues, or its own
    displays_before: int
    cited: list[str] = field(default_factory=list)
    usable_from: int = 0  # a goal is a fact only after its proof
    scope: int = 0

    @property
    def display(self) -> bool:
        return self.chain.formula.display


@dataclass(eq=False)
class Sentence:
    section: int
    start: int  # the number of the first statement that it speaks for
    items: list[str | Chain] = field(default_factory=list)
    assumed: bool = False  # it stands in a `stepcheck: assume` comment
    number: int = 0  # headings count too

    @cached_property
    def is_example(self) -> bool:
        return re.search(words.EXAMPLE, self.text) is not None

    @cached_property
    def text(self) -> str:
        """In lower case. Ask for it only once the sentence is complete."""
        return "".join(item if isinstance(item, str) else "$" for item in self.items).lower()


class Note:
    def __init__(self, document: Document) -> None:
        self.statements: list[Statement] = []
        self.sentences = [Sentence(0, 0)]
        self.unread: list[
            tuple[Formula, str, int]
        ] = []  # with the reason, and the number of the next statement
        self.skips = [
            piece for piece in document.pieces if isinstance(piece, Directive) and piece.kind == "skip"
        ]
        self.prose = " ".join(piece.text for piece in document.pieces if isinstance(piece, Prose | Heading))
        self._section = 0
        self._displays = 0
        self._lead = ""  # since the last display, within the sentence
        self._last_lead = ""  # of the sentence before
        self._block = ""  # "theorem", "conclusion" once it has said "then", or "proof"
        self._goals: list[Statement] = []
        self._after_display = self._after_paragraph = False
        for piece in document.pieces:
            self._add(piece)
        self._end_goals()
        for statement in self.statements:
            if re.search(words.DENIED, statement.sentence.text):
                statement.role = "denied"

    def is_skipped(self, formula: Formula, offset: int) -> bool:
        return any(skip.source is formula.source and skip.start <= offset < skip.end for skip in self.skips)

    def _add(self, piece: Piece) -> None:
        if isinstance(piece, Prose):
            self._add_prose(piece.text)
        elif isinstance(piece, Heading):
            self._add_heading(piece)
        elif isinstance(piece, Formula):
            self._add_formula(piece)
        elif piece.kind == "assume":
            resumed, lead = self.sentences[-1], self._lead
            self.sentences.append(Sentence(self._section, resumed.start, assumed=True, number=resumed.number))
            for part in piece.content:
                self._add_formula(part) if isinstance(part, Formula) else self.sentences[-1].items.append(
                    part.text
                )
            self.sentences.append(Sentence(self._section, resumed.start, number=resumed.number))
            self._lead = lead

    def _new_sentence(self) -> None:
        if self.sentences[-1].items:
            self.sentences.append(
                Sentence(self._section, len(self.statements), number=self.sentences[-1].number + 1)
            )
            self._last_lead, self._lead = self._lead, ""
        self.sentences[-1].section = self._section

    def _add_heading(self, heading: Heading) -> None:
        title = heading.text.lower()
        is_theorem = heading.level == 6 and re.match(words.THEOREM, title)
        if re.match(words.PROOF, title):
            self._block = "proof"
        elif title or self._block == "proof":
            self._end_goals()
            self._block = "theorem" if is_theorem else ""
            self._section += bool(heading.level < 6 or is_theorem or re.match(words.FRESH_START, title))
        else:
            self._block = ""
        self._new_sentence()
        self.sentences[-1].number += 1
        self._last_lead, self._after_display = "", False

    def _end_goals(self) -> None:
        for goal in self._goals:
            goal.usable_from = len(self.statements)
        self._goals = []

    def _add_prose(self, text: str) -> None:
        if self._after_display and text.strip():
            text = text.lstrip()
            if text[0].isupper() or text[0].isdigit():
                self._new_sentence()
            self._after_display = False
        parts = (
            _SENTENCE_END.split(text.rstrip() + " ") if text.strip() else [" "] * (not self._after_display)
        )
        self._after_paragraph = text[len(text.rstrip()) :].count("\n") > 1
        for at, part in enumerate(parts):
            if at:
                self._new_sentence()
            sentence = self.sentences[-1]
            if (
                not sentence.items
                and len(self.sentences) > 1
                and re.match(r"\s*(here|where|其中|式中|这里)", part.lower())
            ):
                sentence.start = self.sentences[-2].start
            if part.strip() or sentence.items:
                sentence.items.append(part)
                self._lead += part

    def _add_formula(self, formula: Formula) -> None:
        # Authors put blank lines round a display, in the middle of a sentence.
        if self._after_paragraph and not formula.display and not self._after_display:
            self._new_sentence()
        self._after_paragraph = False
        try:
            if formula.error:
                raise Unreadable(formula.error)
            found = chains(formula)
        except Unreadable as error:
            self.unread.append(
                (formula, formula.error or f"the formula could not be read: {error}", len(self.statements))
            )
            return
        for chain in found:
            self._add_chain(chain)
        if not formula.display:
            self._lead += "$"
            return
        self._displays += 1
        self._after_display, self._lead, self._last_lead = True, "", ""
        ending = [
            token.text
            for token in formula.tokens
            if token.text not in (" ", r"\\") and not token.text.startswith(r"\end")
        ]
        if ending[-1:] == ["."] and ending[-2:-1] != [r"\right"]:
            self._new_sentence()

    def _add_chain(self, chain: Chain) -> None:
        sentence, head = self.sentences[-1], chain.terms[0]
        before = next(
            (s for s in reversed(self.statements[-12:]) if s.display and s.chain.link not in ("where", "if")),
            None,
        )
        if head.node is BLANK and not head.error and before is not None and chain.formula.display:
            chain.terms[0], head = before.chain.terms[-1], before.head
        original = self._lead if self._lead.strip() or not chain.formula.display else self._last_lead
        lead = original.lower()
        role, explains = self._role(chain, lead)
        statement = Statement(
            chain, len(self.statements), sentence, role, lead, explains, head, self._displays
        )
        statement.cited = references(original + chain.remark + "".join(sign.note for sign in chain.relations))
        if self._block == "theorem" and re.search(r"\bthen\b|则|那么", lead):
            self._block = "conclusion"
        is_conclusion = self._block == "conclusion" or (
            self._block == "theorem" and role != "premise" and statement.display
        )
        if role == "goal" or (is_conclusion and not explains):
            statement.role = "goal"
            self._goals.append(statement)
        self.statements.append(statement)
        sentence.items += [" , "] * bool(chain.link) + [chain]

    def _role(self, chain: Chain, lead: str) -> tuple[str, bool]:
        if chain.link in ("where", "if") or self.sentences[-1].assumed:
            return "premise", True
        if chain.link == "arrow":
            return "derived", False
        last = self.statements[-1] if self.statements else None
        carries_on = chain.link or (re.fullmatch(r"[\s,，]*(and|和|且)?\s*", lead) and chain.formula.display)
        if carries_on and last is not None and last.sentence is self.sentences[-1]:
            return last.role, last.explains
        # "Let $x$ be real" is done with its cue before a display comes.
        spent = lead.rfind("$") if chain.formula.display else -1
        spent = (
            len(lead)
            if lead != self._lead.lower() and "below" not in lead and "following" not in lead
            else spent
        )
        cues = [cue for cue in _CUES.finditer(lead) if cue.lastgroup != "premise" or cue.start() > spent]
        explanation = [
            found.start()
            for found in re.finditer(words.EXPLAINS, lead)
            if found[0] != "as" or not chain.formula.display
        ]
        is_afterthought = (
            not chain.formula.display
            or (explanation and explanation[-1] > spent)
            or lead.lstrip().startswith(("where", "其中"))
        )
        opens_with_it = (
            bool(explanation and is_afterthought) and len(lead[: explanation[0]].strip(" ,，")) < 12
        )
        explains = opens_with_it and not any(
            cue.lastgroup == "derived" and cue.start() > explanation[0]
            for cue in cues[-1:]
            if chain.formula.display
        )
        return "premise" if explains else (cues[-1].lastgroup or "") if cues else "", explains
