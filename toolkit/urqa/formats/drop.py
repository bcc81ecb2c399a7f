"""DROP's layout, in which a passage holds its questions, as rows of one question each."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from urqa.datasets.drop import BETWEEN_SPANS
from urqa.formats.fields import FILED_UNDER, Row, convert


class _DropAnswer(Struct):
    number: str | int | float | None = None
    spans: list[str] | None = None
    date: dict[str, str | int | None] | None = None

    def __str__(self) -> str:
        if self.number not in (None, ""):
            return str(self.number)
        date = " ".join(str(part) for name in ("day", "month", "year") if (part := (self.date or {}).get(name)))
        return BETWEEN_SPANS.join(self.spans or [date])


class _Pair(Struct):
    query_id: str
    question: str
    answer: _DropAnswer | None = None
    validated_answers: list[_DropAnswer] | None = None


def is_drop_answer(value: Row) -> bool:
    """IRCoT stores every dataset's answers in this form."""
    return "spans" in value and ("number" in value or "date" in value)


def drop_answer(key: str, value: Row) -> str:
    return str(convert(key, value, _DropAnswer))


def questions_of(row: Any) -> list[Any]:
    """A row of DROP as official rows, and any other row as it is. `ref_text` lists answers with `|` between them."""
    if not isinstance(row, dict) or "passage" not in row:
        return [row]
    if "qa_pairs" in row:
        return [
            _row(
                row,
                pair.query_id,
                pair.question,
                map(str, filter(None, [pair.answer, *(pair.validated_answers or ())])),
            )
            for pair in convert("qa_pairs", row["qa_pairs"], list[_Pair])
        ]
    if "ref_text" in row and "query_id" in row:
        answers = convert("ref_text", row["ref_text"], str | None) or ""
        return [_row(row, row["query_id"], row.get("question"), answers.split("|"))]
    return [row]


def _row(section: Row, id: Any, question: Any, answers: Iterable[str]) -> Row:
    return {
        "_id": id,
        "question": question,
        "context": [convert("passage", section["passage"], str)],
        "golden_answers": [answer.strip() for answer in answers if answer.strip()],
        "dataset": "drop",
        "section_id": section.get("section_id", section.get(FILED_UNDER)),
    }
