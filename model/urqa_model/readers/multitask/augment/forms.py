"""The forms of the training questions, with their subjects taken out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from urqa.chains import Operator, compare
from urqa.core import Record
from urqa.datasets import normalize
from urqa.text import has_words, lifespan, name_tokens, parse_countries, parse_date, replace_words, unescape
from urqa_model.readers.multitask.augment.dice import Dice
from urqa_model.readers.multitask.augment.statements import StatedTriple, statements

# Where a subject goes. Private-use characters, which no title has.
FIRST, SECOND = "\ue000", "\ue001"
# The relations of a comparison of lifespans.
LIFE = ("date of birth", "date of death")

_FIRST_HOP = [re.compile(rf"{FIRST}'s (?!birthday)\w+"), re.compile(rf"(?:the )?\w+ of (?:film |song )?{FIRST}")]
_ONE_HOP = re.compile(rf"the (?:father|mother|child) of {FIRST}|'s (?:father|mother|child)\?")
# What a question without triples compares, by its words.
_UNLABELLED = {
    "date of birth": re.compile(r"\b(?:born (?:first|earlier|later)|(?:old|young)e(?:r|st))\b"),
    "date of death": re.compile(r"\bdied (?:first|earlier|later)\b"),
    "publication date": re.compile(r"\b(?:released|came out|made) (?:first|earlier|later|more recently)\b"),
    "inception": re.compile(r"\b(?:founded|formed|started|established|published) (?:first|earlier|later)\b"),
}
# A longer one says more about its subjects than their names.
_LONGEST_UNLABELLED = 10


class ComparisonForm(NamedTuple):
    text: str
    # "less" asks for the earlier date, "more" for the later, and the others are about two countries.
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
        elif tuple(hop.relation for hop in stated) == 2 * LIFE:
            self._learn_comparison(record, stated[:2], stated[2:])

    def learn_unlabelled(self, record: Record, stated: Mapping[tuple[str, str], StatedTriple]) -> None:
        """A comparison of dates that has no triples, as in HotpotQA. `stated` is by title and relation."""
        for relation, cue in _UNLABELLED.items() if not record.evidences and len(record.gold) == 2 else ():
            one, other = (stated.get((record.paragraphs[at].title, relation)) for at in record.gold)
            if one and other and cue.search(record.question):
                rest = _mask(_mask(record.question, one, ""), other, "")
                if len(rest.split()) <= _LONGEST_UNLABELLED:
                    self._learn_comparison(record, [one], [other])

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


def as_asked(title: str, dice: Dice) -> str:
    """2Wiki's questions often capitalise every word of a title."""
    return unescape(title).title() if dice.chance(60) else unescape(title)


def holds(asks: Operator, one: Sequence[StatedTriple], other: Sequence[StatedTriple]) -> bool | None:
    """Whether the value that the first hops lead to is less than the others', more, the same or different."""
    if asks in ("same", "different"):
        return compare(asks, "country", parse_countries(one[-1].object), parse_countries(other[-1].object))
    dates = [[parse_date(hop.object) for hop in side] for side in (one, other)]
    # Only a life has a date in both its hops.
    first, second = (lifespan(side[0], side[1]) if side[0] and side[1:] and side[1] else side[-1] for side in dates)
    return compare(asks, None, first, second)


def _asks(record: Record, one: Sequence[StatedTriple], other: Sequence[StatedTriple]) -> Operator | None:
    """What a comparison asks, read off its own answer."""
    answer = normalize(record.answer or "")
    if answer in ("yes", "no"):
        same = None if "born in" in record.question else holds("same", one, other)
        return None if same is None else "same" if same == (answer == "yes") else "different"
    earlier = holds("less", one, other)
    chosen = [name_tokens(side[0].name) <= name_tokens(answer) for side in (one, other)]
    if earlier is None or sum(chosen) != 1:
        return None
    return "less" if earlier == chosen[0] else "more"
