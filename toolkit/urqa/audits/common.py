"""What the audits share."""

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
    """By the record's type. Without one, a question is a comparison if it is yes/no or offers its own answer."""
    if record.type:
        return not record.is_comparison
    offered = " or " in record.question and has_words(record.answer or "", record.question)
    return not (yes_or_no(record) or offered)
