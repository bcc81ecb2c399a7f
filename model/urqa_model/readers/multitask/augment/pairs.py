"""New questions on two paragraphs of one kind: whether both are something, what they share, or which did something.

HotpotQA asks these in free words. The wordings here are model-written.
"""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from urqa.core import Fact, Paragraph, Record
from urqa.entity_types import NEUTRAL, head_nouns, paragraph_type
from urqa.text import article, has_words, paragraph_name, parse_countries, related, stated_countries, stopwords, words
from urqa_model.readers.multitask.augment.clauses import described, predicate_of, shortened
from urqa_model.readers.multitask.augment.dice import Dice, first_made

_BOTH = (
    "Are {x} and {y} both {what}?",
    "Are both {x} and {y} {what}?",
    "Were {x} and {y} both {what}?",
    "Were both {x} and {y} {what}?",
    "Are {x} and {y} {what}?",
)
_SHARED = {
    True: (
        "What profession do {x} and {y} have in common?",
        "What occupation did {x} and {y} share?",
        "What do {x} and {y} have in common?",
        "{x} and {y} are both what?",
    ),
    False: ("What do {x} and {y} have in common?", "{x} and {y} are both what?", "What are {x} and {y}?"),
}
_EITHER = (
    "{who} {did}, {x} or {y}?",
    "{who} {did}, {x} or {y}?",
    "Which {noun} {did}, {x} or {y}?",
    "Between {x} and {y}, which {did}?",
    "Of {x} and {y}, which one {did}?",
)
# Someone who is one of a group may well be another.
_ALIKE = [
    group.split()
    for group in (
        "actor actress comedian performer entertainer",
        "writer author novelist poet playwright screenwriter journalist essayist",
        "director filmmaker producer",
        "musician singer songwriter vocalist composer guitarist pianist drummer rapper artist performer",
        "painter artist sculptor",
        "politician statesman minister senator member president governor mayor",
        "player footballer cricketer athlete sportsman",
        "scientist physicist chemist biologist professor academic scholar historian",
        "nobleman noblewoman noble aristocrat peer prince duke count earl baron king queen ruler",
    )
]
# Each of these has more kinds than a group can list, or goes without saying, so a paragraph never rules it out.
_GENERAL = frozenset(
    word
    for group in (
        "artist performer entertainer personality musician instrumentalist writer author maker designer",
        "scientist academic scholar researcher educator athlete sportsman sportswoman player",
        "politician statesman legislator representative official leader officer soldier member cleric clergyman",
        "businessman businesswoman businessperson executive criminal",
        "ruler monarch noble nobleman noblewoman aristocrat peer",
        "man woman child son daughter grandson granddaughter father mother husband wife brother nephew niece",
    )
    for word in group.split()
)
_PLURALS = {"child": "children", "wife": "wives", "monarch": "monarchs", "superhero": "superheroes", "genus": "genera"}
_LONGEST_NAME = 60


class _Subject(NamedTuple):
    paragraph: Paragraph
    # 'Danish film actress'.
    description: str
    person: bool

    @property
    def noun(self) -> str:
        return self.description.split()[-1]


class PairQuestions:
    def __init__(self, records: Sequence[Record]) -> None:
        # Paragraphs of one context are on like topics, as those of a real comparison are.
        self._pairs: list[tuple[_Subject, _Subject]] = []
        for record in (record for record in records if record.segmented):
            by_type: dict[str, list[_Subject]] = {}
            for each in record.paragraphs:
                description = described(each)
                if description and description.split()[-1] in head_nouns() and len(each.title) <= _LONGEST_NAME:
                    type = paragraph_type(each.title, each.sentences[0])
                    by_type.setdefault(type, []).append(_Subject(each, description, type == "person"))
            self._pairs += (
                (one, other)
                for type, subjects in by_type.items()
                for one, other in permutations(subjects[:4], 2)
                if type != NEUTRAL and paragraph_name(one.paragraph.title) != paragraph_name(other.paragraph.title)
            )
        self.possible = bool(self._pairs)

    def __call__(self, dice: Dice) -> Record | None:
        ask, wanted = dice.pick((_both, _both, _either, _either, _shared)), dice.chance(50)
        return first_made(lambda: ask(*dice.pick(self._pairs), wanted, dice))


def _both(one: _Subject, other: _Subject, wanted: bool, dice: Dice) -> Record | None:
    """Yes if the other is described in the same words, and no if it has another country or another calling."""
    first, noun = one.description.split()[0], one.noun
    national = parse_countries(first)
    asked = dice.pick(([first], [first, noun], [noun])) if national else [noun]
    lacking = [word for word in asked if not has_words(word, other.description)]
    if wanted == bool(lacking):
        return None
    if first in lacking and national:
        countries = stated_countries(other.paragraph.sentences[0], places=False)
        if not countries or any(related(ours, theirs) for ours in national for theirs in countries):
            return None
    elif lacking:
        alike = {noun}.union(*(group for group in _ALIKE if noun in group))
        if not one.person or noun in _GENERAL or any(word[:4] in other.paragraph.text.lower() for word in alike):
            return None
    what = " ".join(_plural(word) if word == noun else word for word in asked)
    return _record(dice.pick(_BOTH), one, other, "yes" if wanted else "no", 0, dice, what=what)


def _shared(one: _Subject, other: _Subject, _: bool, dice: Dice) -> Record | None:
    common = [word for word in one.description.split() if has_words(word, other.description)]
    if one.noun not in common:
        return None
    answer = " ".join(one.description.split()[-2:])
    answer = answer if answer.islower() and has_words(answer, other.description) else one.noun
    return _record(dice.pick(_SHARED[one.person]), one, other, answer, 0, dice)


def _either(one: _Subject, other: _Subject, briefly: bool, dice: Dice) -> Record | None:
    number = 0 if briefly else dice.below(len(one.paragraph.sentences))
    did = shortened(predicate_of(one.paragraph.sentences[number]).rstrip(". "), dice)
    if briefly and dice.chance(50):
        did = f"{did.partition(' ')[0]} {article(one.description)} {one.description}"
    name = paragraph_name(one.paragraph.title)
    own = set(words(did)) - set(words(other.paragraph.text)) - stopwords()
    if not own or has_words(name, did) or not has_words(name, one.paragraph.title):
        return None
    who = "Who" if one.person else "Which"
    noun = one.noun if has_words(one.noun, other.description) else "one"
    return _record(dice.pick(_EITHER), one, other, name, number, dice, who=who, did=did, noun=noun)


def _plural(noun: str) -> str:
    if noun in _PLURALS:
        return _PLURALS[noun]
    if noun.endswith("y") and noun[-2] not in "aeou":
        return f"{noun[:-1]}ies"
    if noun.endswith("man"):
        return f"{noun[:-2]}en"
    return noun if noun.endswith("ies") else f"{noun}es" if noun.endswith(("s", "ch", "sh")) else f"{noun}s"


def _record(form: str, one: _Subject, other: _Subject, answer: str, sentence: int, dice: Dice, **parts: str) -> Record:
    """`sentence` is the first subject's supporting one, beside both first sentences."""
    paragraphs = [one.paragraph, other.paragraph] if dice.chance(50) else [other.paragraph, one.paragraph]
    x, y = (paragraph_name(paragraph.title) for paragraph in paragraphs)
    facts = [
        Fact(paragraph.title, number, at)
        for at, paragraph in enumerate(paragraphs)
        for number in sorted({0, sentence if paragraph is one.paragraph else 0})
    ]
    return Record(id="new", question=form.format(x=x, y=y, **parts), paragraphs=paragraphs, answer=answer, facts=facts)
