"""Swapped names and shifted dates, the same throughout a record, so that its labels stay true."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from urqa.core.record import Fact, Paragraph, Record
from urqa.text.countries import find_countries
from urqa.text.dates import MONTHS, find_dates
from urqa.text.tokens import WORD, paragraph_name
from urqa_model.readers.multitask.augment.dice import Dice

LATEST_YEAR = 2024

_FULL_NAME = re.compile(r"([A-Z][^\W\d]{2,}) ([A-Z][^\W\d]{2,})")
_LIFE = re.compile(r"\( ?born |\([^)]*\d{4} ?[–-][^)]*\d{4}\) was ")
_FOUR_DIGITS = re.compile(r"\d{4}")
_LARGEST_SHIFT = 40


class Swaps:
    """Draws on the given and family names of the people that the training records have paragraphs on."""

    def __init__(self, records: Sequence[Record]) -> None:
        texts = {paragraph.title: paragraph.text for record in records for paragraph in record.paragraphs}
        common = {word for text in texts.values() for word in WORD.findall(text) if word.islower()}
        people = (_FULL_NAME.fullmatch(paragraph_name(title)) for title, text in texts.items() if _LIFE.search(text))
        self._kinds: dict[str, list[str]] = {}
        for column in zip(*(person.groups() for person in people if person), strict=True):
            names = sorted(
                name
                for name in set(column)
                if name.lower() not in common and name not in MONTHS and not find_countries(name)
            )
            self._kinds = dict.fromkeys(names, names) | self._kinds

    def __call__(self, record: Record, dice: Dice) -> Record:
        labels = [record.answer or "", *(end for triple in record.evidences or () for end in triple)]
        named = WORD.findall(" ".join([record.question, *labels, *(each.title for each in record.paragraphs)]))
        taken = {*named, *(word for paragraph in record.paragraphs for word in WORD.findall(paragraph.text))}
        swapped: dict[str, str] = {}
        for name in dict.fromkeys(word for word in named if word in self._kinds):
            if (other := dice.pick(self._kinds[name])) not in taken:
                swapped[name] = other
                taken.add(other)
        latest = max((int(word) for word in taken if _FOUR_DIGITS.fullmatch(word)), default=0)
        years = min(dice.below(2 * _LARGEST_SHIFT) - _LARGEST_SHIFT, max(LATEST_YEAR - latest, 0))
        changed = _rewrite(record, lambda text: shift_years(WORD.sub(lambda m: swapped.get(m[0], m[0]), text), years))
        # A number can be a year in one place and not in another.
        return changed if _holds_answer(changed) == _holds_answer(record) else record


def shift_years(text: str, years: int) -> str:
    """Move the four-digit years. Decades and years before Christ stay."""
    for mention in reversed(find_dates(text)) if _FOUR_DIGITS.search(text) else ():
        start, end = mention.year_span
        if mention.date.year >= 1000 and not text.startswith(("s", "'s"), end):
            text = f"{text[:start]}{mention.date.year + years}{text[end:]}"
    return text


def rewrite_paragraph(paragraph: Paragraph, change: Callable[[str], str]) -> Paragraph:
    return Paragraph(change(paragraph.title), [change(sentence) for sentence in paragraph.sentences])


def _rewrite(record: Record, change: Callable[[str], str]) -> Record:
    return replace(
        record,
        question=change(record.question),
        paragraphs=[rewrite_paragraph(paragraph, change) for paragraph in record.paragraphs],
        answer=record.answer and change(record.answer),
        answer_aliases=record.answer_aliases and [change(alias) for alias in record.answer_aliases],
        facts=record.facts and [Fact(change(fact.title), fact.sentence, fact.paragraph) for fact in record.facts],
        evidences=record.evidences and [(change(one), link, change(other)) for one, link, other in record.evidences],
    )


def _holds_answer(record: Record) -> int:
    return sum((record.answer or "").lower() in paragraph.text.lower() for paragraph in record.paragraphs)
