"""What the audits share."""

from collections import Counter
from typing import Any

from msgspec import Struct

from urqa.core.record import Record
from urqa.text.tokens import has_words


class Flagged(Struct, frozen=True):
    """What one check found among the questions that it could examine. Without any, it has no count and no share."""

    flagged: int | None
    checked: int
    share: float | None
    ids: list[str]

    @classmethod
    def of(cls, ids: list[str], checked: int) -> "Flagged":
        return cls(len(ids) if checked else None, checked, percent(len(ids), checked), ids)


class Counts:
    """All that the audits keep of the records that they have seen: numbers, and the keys of flagged questions.

    Each is filed under a tuple whose first item names what is counted. Counts of parts add up to those of the whole.
    """

    def __init__(self) -> None:
        self.numbers: Counter[tuple[Any, ...]] = Counter()
        self.keys: dict[tuple[Any, ...], list[str]] = {}

    def check(self, record: Record, flagged: bool | None, *name: Any) -> None:
        """Count a check of one record, unless it could not be judged."""
        if flagged is not None:
            self.numbers[name] += 1
            if flagged:
                self.keys.setdefault(name, []).append(record.key)

    def flagged(self, *name: Any) -> Flagged:
        return Flagged.of(self.keys.get(name, []), self.numbers[name])

    def under(self, what: str) -> dict[Any, int]:
        """The numbers whose name starts with `what`, by the rest of it."""
        return {name[1:]: number for name, number in self.numbers.items() if name[0] == what}

    def update(self, other: "Counts") -> None:
        self.numbers.update(other.numbers)
        for name, keys in other.keys.items():
            self.keys.setdefault(name, []).extend(keys)


def percent(part: float, whole: float) -> float | None:
    """A share that is None, not zero, where there is nothing to take it of."""
    return 100 * part / whole if whole else None


def has_answer(record: Record) -> bool:
    """Whether the context is meant to give an answer. MuSiQue-Full's unanswerable twins carry one that it does not."""
    return record.labelled and record.answerable is not False


def yes_or_no(record: Record) -> str | None:
    answer = (record.answer or "").strip(" .").lower()
    return answer if answer in ("yes", "no") else None


def is_bridge(record: Record) -> bool:
    """By the record's type. Without a known one, a question that is yes/no or offers its answer is a comparison."""
    if record.has_known_type:
        return not record.is_comparison
    offered = " or " in record.question and has_words(record.answer or "", record.question)
    return not (yes_or_no(record) or offered)
