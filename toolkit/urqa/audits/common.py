"""What the audits share."""

from urqa.record import Record


def percent(part: float, whole: float) -> float | None:
    """A share that is None, not zero, where there is nothing to take it of."""
    return 100 * part / whole if whole else None


def has_answer(record: Record) -> bool:
    """Whether the context is meant to give an answer. MuSiQue-Full's unanswerable twins carry one that it does not."""
    return record.labelled and record.answerable is not False


def yes_or_no(record: Record) -> str | None:
    answer = (record.answer or "").strip(" .").lower()
    return answer if answer in ("yes", "no") else None
