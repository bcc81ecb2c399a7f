"""Swapped names and shifted dates, the same throughout a record, so that its labels stay true."""

import re
from collections.abc import Sequence

from urqa.core import Record, Unsafe
from urqa.edit import LAST_YEAR, YEAR, Draft, shift_years
from urqa.text import MONTHS, WORD, find_countries, life_years, paragraph_name
from urqa_model.readers.multitask.augment.dice import Dice

_FULL_NAME = re.compile(r"([A-Z][^\W\d]{2,}) ([A-Z][^\W\d]{2,})")
_LARGEST_SHIFT = 40


class Swaps:
    """Draws on the given and family names of the people that the training records have paragraphs on."""

    def __init__(self, records: Sequence[Record]) -> None:
        texts = {paragraph.title: paragraph.text for record in records for paragraph in record.paragraphs}
        common = {word for text in texts.values() for word in WORD.findall(text) if word.islower()}
        people = (_FULL_NAME.fullmatch(paragraph_name(title)) for title, text in texts.items() if life_years(text)[0])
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
        latest = max((int(word) for word in taken if word.isdecimal() and YEAR.fullmatch(word)), default=0)
        years = min(dice.below(2 * _LARGEST_SHIFT) - _LARGEST_SHIFT, max(LAST_YEAR - latest, 0))
        draft = Draft(record)
        try:
            draft.change(lambda text: shift_years(WORD.sub(lambda word: swapped.get(word[0], word[0]), text), years))
            changed = draft.finish()
        except Unsafe:
            return record
        # An answer may be part of a word or a number in the text, and then changes where that does not.
        return changed if _holds_answer(changed) == _holds_answer(record) else record


def _holds_answer(record: Record) -> int:
    return sum((record.answer or "").lower() in paragraph.text.lower() for paragraph in record.paragraphs)
