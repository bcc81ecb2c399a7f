"""A gold row's accepted answers, in each shape that they come in."""

import datetime
from typing import Any

from urqa.core.record import Paragraph
from urqa.formats.drop import drop_answer, is_drop_answer
from urqa.formats.fields import LayoutError, Row, answer_text, show, spelled_out
from urqa.formats.provenance import is_rewritten
from urqa.text.dates import MONTHS, find_dates

# Keys that can only mean the gold answers. In a log, `answer` beside one of them may be the system's.
_CERTAIN = ("golden_answers", "gold_answers", "gold_answer", "golden_answer", "answers_objects")
# Keys that mean them where there is no `answer`. Beside one, they may hold something else, such as the gold titles.
_LIKELY = ("answers", "ground_truth", "ground_truths", "gold", "reward_model")
GOLD_KEYS = (*_CERTAIN, *_LIKELY)

# Where an object has them: SQuAD's, a list of spans that are each an answer, and verl's.
_INNER_KEYS = ("text", "spans", "ground_truth", "target")
_DEEPEST = 4
# In IRCoT's layout, these datasets' spans make up one answer. Each span of any other is an answer by itself.
_SPANS_ADD_UP = ("drop", "iirc")


class _DateCell(str):
    """An answer that was stored as a date, and so has lost its spelling. It reads as in '1903-02-26'."""


def with_dates_spelt(answers: list[str], paragraphs: list[Paragraph]) -> list[str]:
    """Each date cell gives way to the passages' own spelling of it, and then the usual ones."""
    if _DateCell not in map(type, answers):
        return answers
    spelt = (_spellings(each, paragraphs) if isinstance(each, _DateCell) else [each] for each in answers)
    return list(dict.fromkeys(text for texts in spelt for text in texts))


def _spellings(cell: str, paragraphs: list[Paragraph]) -> list[str]:
    date = datetime.date.fromisoformat(cell)
    written: dict[tuple[int | None, ...], list[str]] = {}
    for text in (paragraph.text for paragraph in paragraphs):
        for start, end, found, _ in find_dates(text):
            written.setdefault((found.year, found.month, found.day), []).append(text[start:end])
    own = written.get((date.year, date.month, date.day), [])
    # Excel stores 'May 1990' as the first of that month.
    if not own and date.day == 1:
        own = written.get((date.year, date.month, None), [])
    month = MONTHS[date.month - 1]
    return [*own, f"{date.day} {month} {date.year}", f"{month} {date.day}, {date.year}", date.isoformat()]


def take_answers(row: Row) -> list[str]:
    """Take the answers out of `row`, under every key that repeats them. The first is the official one."""
    answers = _texts("answer", row.pop("answer")) if "answer" in row else []
    # A record that urqa rewrote carries its source's other keys along, which may hold the old answer.
    if row.keys().isdisjoint(GOLD_KEYS) or (answers and is_rewritten(row)):
        return answers
    for key in (key for key in GOLD_KEYS if key in row):
        try:
            listed = _texts(key, row[key], joined=row.get("dataset") in _SPANS_ADD_UP)
        except LayoutError:
            if key in _CERTAIN or not answers:
                raise
            continue
        if not answers or answers[0] in listed:
            answers = list(dict.fromkeys([*answers, *listed]))
        elif key in _CERTAIN:
            answers = listed or answers
        elif key in ("ground_truth", "gold") and isinstance(row[key], str):
            raise LayoutError(
                f"'answer' is {show(answers[0])} and {key!r} is {show(row[key])}, and either could be the gold "
                "answer. Name the gold one with --column answer=KEY, or rename it to 'gold_answer'."
            )
        else:
            continue
        del row[key]
    return answers


def _texts(key: str, value: Any, depth: int = 0, *, joined: bool = False) -> list[str]:
    if isinstance(value, str):
        # '[1]' and '{x}' are answers. Only a list of strings or a known object is a cell that spells one out.
        inner = spelled_out(value) if value[:2] in ('["', "['", '{"', "{'", "[]") and not depth else value
        is_text = isinstance(inner, str) or (isinstance(inner, dict) and inner.keys().isdisjoint(_INNER_KEYS))
        return [value] if is_text else _texts(key, inner, 1, joined=joined)
    if isinstance(value, datetime.date):
        return [_DateCell(value.isoformat()[:10])]
    if isinstance(value, int | float):
        return [answer_text(value)]
    if isinstance(value, list) and depth < _DEEPEST:
        return list(
            dict.fromkeys(text for item in value for text in _texts(key, item, depth + 1, joined=joined) if text)
        )
    if isinstance(value, dict) and is_drop_answer(value) and (joined or not value["spans"]):
        return [text] if (text := drop_answer(key, value)) else []
    if isinstance(value, dict) and depth < _DEEPEST and (inner := [name for name in _INNER_KEYS if name in value]):
        return _texts(key, value[inner[0]], depth + 1)
    if value is None:
        return []
    raise LayoutError(f"'{key}' should be an answer or a list of answers, but is {show(value)}.")
