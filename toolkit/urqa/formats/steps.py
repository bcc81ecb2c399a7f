"""A row's gold decomposition, whose steps name their paragraphs by number, by title, or by holding them."""

from typing import Any

import msgspec

from urqa.core.record import Hop, Paragraph, Record
from urqa.formats.fields import Row, answer_text, by_rows, convert, not_too_deep

KEY = "question_decomposition"
_BY_NUMBER, _BY_TITLE, _WHOLE = "paragraph_support_idx", "paragraph_support_title", "support_paragraph"


class _Step(msgspec.Struct):
    question: str
    answer: str | int | float
    id: int | str | None = None
    paragraph_support_idx: int | None = None
    paragraph_support_title: str | None = None


def take_steps(row: Row) -> list[Row] | None:
    """Take the steps out of `row`. FlashRAG keeps MuSiQue's paragraphs only in them, and those become the context."""
    if KEY not in row:
        return None
    steps = [dict(step) for step in convert(KEY, by_rows(KEY, row.pop(KEY)), list[dict[str, Any]])]
    if "context" not in row:
        held = [paragraph for step in steps if (paragraph := step.pop(_WHOLE, None))]
        if held:
            row["context"] = [paragraph for at, paragraph in enumerate(held) if paragraph not in held[:at]]
    return steps


def are_numbered(steps: list[Row] | None) -> bool:
    return any(step.get(_BY_NUMBER) is not None for step in steps or ())


def to_hops(steps: list[Row], paragraphs: list[Paragraph]) -> list[Hop]:
    numbered = {(paragraph.extra or {}).get("idx", at): at for at, paragraph in enumerate(paragraphs)}
    titles = [paragraph.title for paragraph in paragraphs]
    hops = []
    for row, step in zip(steps, convert(KEY, steps, list[_Step]), strict=True):
        position = numbered.get(step.paragraph_support_idx)
        if step.paragraph_support_idx is None and titles.count(step.paragraph_support_title) == 1:
            position = titles.index(step.paragraph_support_title)
        own = {key: value for key, value in row.items() if key not in ("question", "answer", "id", _BY_NUMBER)}
        extra = {key: not_too_deep(KEY, value) for key, value in own.items() if value is not None}
        hops.append(Hop(step.question, answer_text(step.answer), position, step.id, extra or None))
    return hops


def gold_by_steps(hops: list[Hop]) -> list[int] | None:
    """The paragraphs that the steps name by title, if each that is named was found."""
    named = [hop.paragraph for hop in hops if (hop.extra or {}).get(_BY_TITLE)]
    found = [position for position in named if position is not None]
    return list(dict.fromkeys(found)) if found and len(found) == len(named) else None


def step_rows(record: Record) -> list[Row] | None:
    if record.hops is None:
        return None
    ids = record.paragraph_ids
    rows = []
    for hop in record.hops:
        row = {"id": hop.id, "question": hop.question, "answer": hop.answer}
        if hop.extra and _BY_TITLE in hop.extra:
            # A split may have renamed the paragraph.
            title = {} if hop.paragraph is None else {_BY_TITLE: record.paragraphs[hop.paragraph].title}
            rows.append({key: value for key, value in row.items() if value is not None} | hop.extra | title)
        else:
            rows.append(row | {_BY_NUMBER: None if hop.paragraph is None else ids[hop.paragraph]} | (hop.extra or {}))
    return rows
