"""New two-hop questions from a sentence that names another paragraph of its context, in the sentences' own words.

'Salt and Tide is a film directed by Ivy Calloden' and 'She was born in 1914' give 'Salt and Tide is a film directed by
an actress who was born in what year?'. Questions from triples have a few dozen forms; on those alone, a model forgets
how to read any other.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from urqa.core import Fact, Paragraph, Record
from urqa.entity_types import paragraph_type
from urqa.text import article, find_words, has_words, paragraph_name
from urqa_model.readers.multitask.augment.clauses import described, predicate_of, shortened
from urqa_model.readers.multitask.augment.dice import Dice, first_made
from urqa_model.readers.multitask.mentions import Kind, MentionFinder, outermost

_NOUN_BEFORE = re.compile(r"\b(?:the|an?|his|her|its|their) (?:[\w-]+ ){0,3}?([a-z]{3,}),? ?\"?$")
_NUMBER = re.compile(r"(?<= )\d[\d,]*(?<!\d{4}) (?=([a-z]+s)\b)")
_WH_AFTER = {"by": "who", "with": "who", "in": "what place", "at": "where", "from": "where", "as": "what"}


class _Link(NamedTuple):
    source: Paragraph
    sentence: int
    # The sentence up to the other paragraph's name, with the source's name as its subject.
    clause: str
    target: Paragraph
    # What the target's first sentence says it is: 'Danish actress'.
    description: str
    context: list[Paragraph]


class LinkQuestions:
    def __init__(self, records: Sequence[Record]) -> None:
        links = {(link.source.title, link.target.title): link for record in records for link in _links(record)}
        self._links = list(links.values())
        self._find_mentions = MentionFinder()
        self.possible = bool(self._links)

    def __call__(self, dice: Dice) -> Record | None:
        ask = dice.pick((self._ask_for_target, self._ask_about_target, self._ask_about_target))
        return first_made(lambda: ask(dice.pick(self._links), dice))

    def _ask_for_target(self, link: _Link, dice: Dice) -> Record | None:
        words = link.description.split()
        if len(words) < 2:
            return None
        wanted = f"{dice.pick(('which', 'what'))} {' '.join(words[dice.below(len(words) - 1) :])}"
        return _record(link, f"{shortened(link.clause, dice)} {wanted}?", paragraph_name(link.target.title), 0, dice)

    def _ask_about_target(self, link: _Link, dice: Dice) -> Record | None:
        number = dice.below(len(link.target.sentences))
        predicate = predicate_of(link.target.sentences[number])
        gaps = [gap for gap in self._gaps(predicate) if not has_words(gap[2], f"{link.source.title} {link.clause}")]
        if not gaps:
            return None
        before, wh, answer = dice.pick(gaps)
        noun = link.description.split()[-1]
        person = paragraph_type(link.target.title, link.target.sentences[0]) == "person"
        bridge = f"{article(noun)} {noun} {'who' if person else 'that'}"
        first, second = shortened(link.clause, dice), shortened(before, dice)
        fronted = f"{wh.capitalize()} the {noun} that {first} {second}?"
        return _record(link, fronted if dice.chance(30) else f"{first} {bridge} {second} {wh}?", answer, number, dice)

    def _gaps(self, predicate: str) -> Iterator[tuple[str, str, str]]:
        """(the words before an answer, the words that ask for it, the answer)."""
        for number in _NUMBER.finditer(predicate):
            yield predicate[: number.start()], f"how many {number[1]}", number[0].strip()
        (mentions,) = self._find_mentions([predicate])
        for start, end, kind in outermost(mentions):
            before, answer = predicate[:start], predicate[start:end]
            if len(before.split()) < 2 or re.match(r"[’'-]| [A-Z\d]", predicate[end:]):
                continue
            if noun := _NOUN_BEFORE.search(before) if kind == Kind.NAME and predicate[end : end + 1] in ',."' else None:
                yield before[: noun.start()], f"what {noun[1]}", answer
            elif (last := before.split()[-1]) in ("in", "on") and kind == Kind.DATE:
                yield before, "what year" if answer.isdigit() else "what date", answer
            elif last in _WH_AFTER and kind in (Kind.NAME, Kind.PLACE):
                yield before, "what country" if kind == Kind.PLACE else _WH_AFTER[last], answer


def _links(record: Record) -> Iterator[_Link]:
    for target in record.paragraphs if record.segmented else ():
        name = paragraph_name(target.title)
        description = described(target)
        for source in record.paragraphs if description and len(name) > 3 else ():
            own = paragraph_name(source.title)
            for number, sentence in enumerate(source.sentences if name not in own and own not in name else ()):
                predicate = predicate_of(sentence) if name in sentence else ""
                if description and (found := next(find_words(name, predicate), None)):
                    before = re.sub(r"(?: the)? ?\"?$", "", predicate[: found[0]])
                    yield _Link(source, number, f"{own} {before}", target, description, record.paragraphs)


def _record(link: _Link, question: str, answer: str, sentence: int, dice: Dice) -> Record | None:
    if not has_words(answer, f"{link.source.sentences[link.sentence]} {link.target.sentences[sentence]}"):
        return None
    if has_words(answer, question) or has_words(paragraph_name(link.target.title), question):
        return None
    paragraphs = [link.source, link.target]
    if (other := dice.pick(link.context)) not in paragraphs and dice.chance(40):
        paragraphs.append(other)
    facts = [Fact(link.source.title, link.sentence, 0), Fact(link.target.title, sentence, 1)]
    return Record(id="new", question=question, paragraphs=paragraphs, answer=answer, facts=facts)
