"""The forms of the training questions, with their subjects taken out. New questions use no other wording."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from urqa.chains import Operator, compare
from urqa.core import Record
from urqa.datasets import normalize
from urqa.text import has_words, parse_countries, parse_date, replace_words
from urqa_model.readers.multitask.augment.statements import StatedTriple, statements

# Where a subject goes. Private-use characters, which no title has.
FIRST, SECOND = "\ue000", "\ue001"

_FIRST_HOP = [re.compile(rf"{FIRST}'s (?!birthday)\w+"), re.compile(rf"(?:the )?\w+ of (?:film |song )?{FIRST}")]
_ONE_HOP = re.compile(rf"the (?:father|mother|child) of {FIRST}|'s (?:father|mother|child)\?")


class ComparisonForm(NamedTuple):
    text: str
    # "less" asks for the earlier date, "more" for the later, and "same" about two countries.
    asks: Operator


@dataclass
class Forms:
    # By relation: noun phrases such as "X's father", and the questions around one, such as "Where did X die?".
    phrases: dict[str, list[str]] = field(default_factory=dict)
    frames: dict[str, list[str]] = field(default_factory=dict)
    # By both relations: questions that name two hops in one word, such as "Who is X's father-in-law?".
    inferences: dict[tuple[str, ...], list[str]] = field(default_factory=dict)
    # By the relations that lead from each subject to the value compared.
    comparisons: dict[tuple[str, ...], list[ComparisonForm]] = field(default_factory=dict)

    def learn(self, record: Record) -> None:
        stated = list(statements(record))
        if len(stated) != len(record.evidences or ()):
            return
        if record.type in ("compositional", "inference") and len(stated) == 2:
            self._learn_bridge(record, *stated)
        elif (record.type, len(stated)) in (("comparison", 2), ("bridge_comparison", 4)):
            self._learn_comparison(record, stated[0::2], stated[1::2])

    def _learn_bridge(self, record: Record, first: StatedTriple, second: StatedTriple) -> None:
        text = _mask(record.question, first, FIRST)
        if text.count(FIRST) != 1:
            return
        if record.type == "inference":
            # A few infer a father from a mother's husband. They read like one-hop questions, so none is multiplied.
            if not _ONE_HOP.search(text):
                self.inferences.setdefault((first.relation, second.relation), []).append(text)
        elif phrase := next((found[0] for pattern in _FIRST_HOP if (found := pattern.search(text))), None):
            self.phrases.setdefault(first.relation, []).append(phrase)
            self.frames.setdefault(second.relation, []).append(text.replace(phrase, FIRST))

    def _learn_comparison(self, record: Record, one: Sequence[StatedTriple], other: Sequence[StatedTriple]) -> None:
        relations = tuple(hop.relation for hop in one)
        text = _mask(_mask(record.question, one[0], FIRST), other[0], SECOND)
        if relations != tuple(hop.relation for hop in other) or (text.count(FIRST), text.count(SECOND)) != (1, 1):
            return
        if (asks := _asks(record, one, other)) is not None:
            self.comparisons.setdefault(relations, []).append(ComparisonForm(text, asks))


def _mask(question: str, statement: StatedTriple, mark: str) -> str:
    for spelling in (statement.title, statement.subject, statement.name):
        if has_words(spelling, question):
            return replace_words(question, spelling, mark, any_case=True)
    return question


def _asks(record: Record, one: Sequence[StatedTriple], other: Sequence[StatedTriple]) -> Operator | None:
    """What a comparison asks, read off its own answer."""
    answer = normalize(record.answer or "")
    if answer in ("yes", "no"):
        return "same" if parse_countries(one[-1].object) and "born in" not in record.question else None
    earlier = compare("less", None, parse_date(one[-1].object), parse_date(other[-1].object))
    chosen = [answer in (normalize(side[0].title), normalize(side[0].name)) for side in (one, other)]
    if earlier is None or sum(chosen) != 1:
        return None
    return "less" if earlier == chosen[0] else "more"
