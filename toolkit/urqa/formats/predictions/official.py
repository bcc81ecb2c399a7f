"""Predictions as the official scorers take them: one dict by task, or MuSiQue's rows."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from urqa.core.prediction import Prediction
from urqa.core.record import Record
from urqa.datasets.registry import DATASETS
from urqa.formats.escaping import ascii_json
from urqa.formats.fields import ID_NAMES, QUESTION_NAMES, answer_text
from urqa.formats.labels import Label
from urqa.formats.objects import JsonObject, by_id
from urqa.formats.predictions.rankings import ranking

# With its key on each row, a file of MuSiQue-Full can be read back without the gold's order.
KEY_COLUMN = "urqa_key"


class Tasks(Struct, gc=False):
    """One question's share of the official dict, in the order that `to_prediction` takes it."""

    answer: str | bool | int | float | None = None
    # Sentences, or for MuSiQue paragraphs.
    sp: list[tuple[str, int] | int] | None = None
    paragraphs: list[int] | None = None
    # A triple of another length is a wrong one, as the official scorer has it.
    evidence: list[tuple[str, ...]] | None = None
    answerable: bool | None = None
    trace: list[str] | None = None
    raw: str | None = None
    flags: list[str] | None = None
    # In any form that `ranking` takes.
    retrieved: list[Any] | dict[str, float] | None = None


TASK_TYPES: dict[str, Any] = dict(Tasks.__annotations__)
# By field of `Prediction`. Its other fields are for a run's journal.
_TASK_OF = {"facts" if task == "sp" else task: task for task in TASK_TYPES}


def is_official(file: JsonObject) -> bool:
    """Whether the object holds tasks by id. It may also hold a log's other columns: see `has_other_columns`."""
    names = file.members.keys()
    return names.isdisjoint((*ID_NAMES, *QUESTION_NAMES)) and not names.isdisjoint(
        ("answer", "sp", "evidence", "retrieved")
    )


def has_other_columns(file: JsonObject) -> bool:
    return any(name not in TASK_TYPES and file.opens(name) == b"{" for name in file.members)


def read_official(file: JsonObject) -> dict[str, Prediction]:
    given = {task for task, piece in file.members.items() if bytes(memoryview(piece)[:4]) not in (b"null", b"[]")}
    tasks = [
        by_id(file.path, repr(task), file.members[task], type) if task in given else {}
        for task, type in TASK_TYPES.items()
    ]
    ids = dict.fromkeys(chain.from_iterable(tasks))
    return dict(zip(ids, map(to_prediction, zip(*(map(task.get, ids) for task in tasks), strict=True)), strict=True))


def to_prediction(values: Sequence[Any]) -> Prediction:
    answer, facts, paragraphs, evidence, answerable, trace, raw, flags, retrieved = values
    if facts and int in map(type, facts):
        paragraphs = [fact for fact in facts if isinstance(fact, int)]
        facts = [fact for fact in facts if not isinstance(fact, int)] or None
    return Prediction(
        answer=answer if answer is None or isinstance(answer, str) else answer_text(answer),
        facts=facts,
        paragraphs=paragraphs,
        evidence=evidence,
        answerable=answerable,
        trace=trace,
        raw=raw,
        flags=flags,
        retrieved=None if retrieved is None else ranking(retrieved),
    )


def as_in_files(record: Record, prediction: Prediction) -> Prediction:
    """With paragraphs by id, and tuples where a user's function may have given lists."""
    ids = dict(enumerate(record.paragraph_ids)) if prediction.paragraphs else {}
    return replace(
        prediction,
        facts=prediction.facts and list(map(tuple, prediction.facts)),
        paragraphs=prediction.paragraphs and [ids.get(at, -1) for at in prediction.paragraphs],
        evidence=prediction.evidence and list(map(tuple, prediction.evidence)),
        retrieved=prediction.retrieved and ranking(prediction.retrieved),
    )


def encode_predictions(gold: Sequence[Label], predictions: Mapping[str, Prediction]) -> tuple[str, bytes]:
    """The suffix and the content of a file that the dataset's official scorer reads."""
    pairs = [(label, predictions[label.key]) for label in gold if label.key in predictions]
    if DATASETS[gold[0].dataset].by_paragraph:
        twins = any(label.key != label.id for label in gold)
        rows = (_musique_row(label, said) | ({KEY_COLUMN: label.key} if twins else {}) for label, said in pairs)
        return ".jsonl", ascii_json(msgspec.json.Encoder().encode_lines(rows))
    tasks: dict[str, dict[str, Any]] = {"answer": {}, "sp": {}, "evidence": {}}
    for label, prediction in pairs:
        for task, value in _official_values(prediction).items():
            tasks.setdefault(task, {})[label.key] = value
    return ".json", ascii_json(msgspec.json.encode(tasks)) + b"\n"


def _official_values(prediction: Prediction) -> dict[str, Any]:
    values = msgspec.structs.asdict(prediction)
    return {_TASK_OF[name]: value for name, value in values.items() if value is not None and name in _TASK_OF}


def _musique_row(label: Label, prediction: Prediction) -> dict[str, Any]:
    values = _official_values(prediction)
    # The official scorer needs all three keys. An empty list of paragraphs on every row reads back as no attempt.
    row = {
        "id": label.id,
        "predicted_answer": values.pop("answer", None),
        "predicted_support_idxs": values.pop("paragraphs", []),
        "predicted_answerable": values.pop("answerable", None),
    }
    return row | values
