"""Prediction files: the official dict, a plain {id: answer}, and tables in JSON, JSON Lines, CSV or Parquet.

In files, and so in this module, `Prediction.paragraphs` holds `Record.paragraph_ids` and not positions.
"""

import json
import re
import reprlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from urqa.errors import UrqaError
from urqa.files import StrPath
from urqa.formats.fields import answer_text
from urqa.formats.jsonfile import JsonFile
from urqa.formats.labels import Label
from urqa.formats.prediction_tables import ID_NAMES, csv_rows, list_cell, plain_name
from urqa.formats.sources import PARQUET_MAGIC, Rows, json_rows, parquet_rows
from urqa.prediction import Prediction
from urqa.progress import log
from urqa.record import key_id

SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".parquet", ".json.gz", ".jsonl.gz")

_KEY = "urqa_key"
# What rows call each key of the official dict, in order of preference.
_NAMES = {
    "answer": (
        *("predicted_answer", "prediction", "pred", "pred_answer", "model_answer", "generated_answer"),
        *("prediction_text", "predicted", "response", "output", "answer"),
    ),
    "sp": ("predicted_sp", "predicted_supporting_facts", "pred_sp", "sp", "facts", "supporting_facts"),
    "paragraphs": ("predicted_support_idxs",),
    "evidence": ("predicted_evidence", "predicted_evidences", "pred_evidence", "evidence", "evidences"),
    "answerable": ("predicted_answerable", "answerable"),
    "trace": ("trace",),
    "raw": ("raw",),
    "flags": ("flags",),
}
# Logs often carry the gold record along. Where they do, these names are the gold's and not the system's.
_GOLD_NAMES = frozenset({"answer", "supporting_facts", "evidences", "answerable"})
_GOLD_SIGNS = frozenset({"answer", "answers", "golden_answers", "gold_answer", "gold", "ground_truth"})
# Other names that a log may give the system's answer, unless they mean a label.
_LIKE_A_PREDICTION = re.compile(
    r"(?!.*(?:gold|true|ref|correct|target|old|alias|_id$)).*(?:pred|_ans|generat|response)"
)


class _Values(Struct, gc=False):
    """One question's share of the official dict, in the order that `_prediction` takes it."""

    answer: str | int | float | None = None
    # Sentences, or for MuSiQue paragraphs.
    sp: list[tuple[str, int] | int] | None = None
    paragraphs: list[int] | None = None
    # A triple of another length is a wrong one, as the official scorer has it.
    evidence: list[tuple[str, ...]] | None = None
    answerable: bool | None = None
    trace: list[str] | None = None
    raw: str | None = None
    flags: list[str] | None = None


_TYPES: dict[str, Any] = dict(_Values.__annotations__)
_KEY_END = re.compile(rb'"\s*:')


def find_predictions(folder: Path, split: str) -> Path | None:
    """The file in `folder` that is named after `split`."""
    found = [path for suffix in SUFFIXES if (path := folder / f"{split}{suffix}").is_file()]
    if len(found) > 1:
        raise UrqaError(f"{found[0]} and {found[1].name} both hold predictions for {split}. Remove one.")
    return found[0] if found else None


def read_predictions(path: StrPath, gold: Sequence[Label] = ()) -> dict[str, Prediction]:
    """The predictions in a file, by `Record.key`. The format is recognised by content.

    MuSiQue-Full repeats each id, so its rows are matched to the `gold` records of that id in their order.
    """
    return read_keyed_predictions(path, [label.key for label in gold])


def read_keyed_predictions(path: StrPath, gold: Sequence[str]) -> dict[str, Prediction]:
    """As `read_predictions`, given only the keys of the gold records."""
    file = JsonFile(path)
    if file.data.startswith(PARQUET_MAGIC):
        return _from_rows(path, parquet_rows(Path(path)), gold)
    if not file.is_json:
        return _from_rows(path, csv_rows(path, file.data), gold)
    whole = file.whole(list[Raw] | dict[str, Raw])
    if not isinstance(whole, dict):
        return _from_rows(path, json_rows(file, whole, "id", "row"), gold)
    id_name = next((name for name in ID_NAMES if name in whole), None)
    if id_name is None and any(task in whole for task in ("answer", "sp", "evidence")):
        return _from_official(path, whole)
    if id_name or "data" in whole:
        return _from_rows(path, json_rows(file, whole, id_name or "id", "row"), gold)
    by_id = _by_id(path, "the file", memoryview(file.data)[file.start :], Any).items()
    rows = ((f"id {id!r}", (row if isinstance(row, dict) else {"answer": row}) | {"_id": str(id)}) for id, row in by_id)
    return _from_rows(path, rows, gold)


def encode_predictions(gold: Sequence[Label], predictions: Mapping[str, Prediction]) -> tuple[str, bytes]:
    """The suffix and the content of a file that the dataset's official scorer reads."""
    pairs = [(label, predictions[label.key]) for label in gold if label.key in predictions]
    if gold[0].dataset == "musique":
        # With its key on each row, a file of MuSiQue-Full can be read back without the gold's order.
        twins = any(label.key != label.id for label in gold)
        rows = (_musique_row(label, said) | ({_KEY: label.key} if twins else {}) for label, said in pairs)
        return ".jsonl", msgspec.json.Encoder().encode_lines(rows)
    tasks: dict[str, dict[str, Any]] = {"answer": {}, "sp": {}, "evidence": {}}
    for label, prediction in pairs:
        for task, value in _official_values(prediction).items():
            tasks.setdefault(task, {})[label.key] = value
    return ".json", msgspec.json.encode(tasks) + b"\n"


def _official_values(prediction: Prediction) -> dict[str, Any]:
    values = msgspec.structs.asdict(prediction)
    return {"sp" if name == "facts" else name: value for name, value in values.items() if value is not None}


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


def _prediction(values: Sequence[Any]) -> Prediction:
    answer, facts, paragraphs, evidence, answerable, trace, raw, flags = values
    if facts and int in map(type, facts):
        paragraphs = [fact for fact in facts if isinstance(fact, int)]
        facts = [fact for fact in facts if not isinstance(fact, int)] or None
    return Prediction(
        answer=None if answer is None else answer_text(answer),
        facts=facts,
        paragraphs=paragraphs,
        evidence=evidence,
        answerable=answerable,
        trace=trace,
        raw=raw,
        flags=flags,
    )


def _from_official(path: StrPath, whole: dict[str, Raw]) -> dict[str, Prediction]:
    given = {task for task, piece in whole.items() if bytes(memoryview(piece)[:4]) not in (b"null", b"[]")}
    tasks = [_by_id(path, repr(task), whole[task], type) if task in given else {} for task, type in _TYPES.items()]
    ids = dict.fromkeys(chain.from_iterable(tasks))
    return dict(zip(ids, map(_prediction, zip(*(map(task.get, ids) for task in tasks), strict=True)), strict=True))


def _by_id(path: StrPath, what: str, piece: Raw | memoryview, type: Any) -> dict[str, Any]:
    try:
        values = msgspec.json.decode(piece, type=dict[str, type], strict=False)
        # Decoders keep the last of repeated keys without a word. Only more key endings than keys can mean a repeat.
        if len(_KEY_END.findall(piece)) > len(values):
            id, count = Counter(id for id, _ in json.loads(bytes(piece), object_pairs_hook=list)).most_common(1)[0]
            if count > 1:
                raise _duplicate(f"{path}, in {what}", id)
    except msgspec.ValidationError as error:
        raise UrqaError(f"{path}: {what} {_culprit(piece, type)}: {error}.") from error
    except UnicodeDecodeError as error:
        raise UrqaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise UrqaError(f"{path}: {what} is malformed: {error}.") from error
    return values


def _culprit(piece: Raw | memoryview, type: Any) -> str:
    """Which value did not fit `type`; msgspec's own message leaves out the key."""
    id = None
    try:
        for id, value in msgspec.json.decode(piece, type=dict[str, Raw]).items():  # noqa: B007
            msgspec.json.decode(value, type=type, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError):
        pass
    return "should map ids to predictions" if id is None else f"is malformed for id {id!r}"


def _duplicate(place: str, id: str) -> UrqaError:
    return UrqaError(f"{place}: duplicate id {id!r}. Two runs may have been appended; keep one prediction for each id.")


def _from_rows(path: StrPath, rows: Rows, gold: Sequence[str]) -> dict[str, Prediction]:
    by_id = defaultdict(list)
    for where, id, prediction in _parse_rows(path, rows):
        by_id[id].append((where, prediction))
    keys_of = defaultdict(list)
    for key in gold:
        keys_of[key_id(key)].append(key)
    predictions = {}
    for id, found in by_id.items():
        keys = keys_of.get(id, [id])
        if len(found) > len(keys):
            raise _duplicate(found[len(keys)][0], id)
        # One row for a pair of twins is taken for the answerable one, whose key is the id.
        for key, (_, prediction) in zip(keys if len(found) == len(keys) else [id], found, strict=True):
            predictions[key] = prediction
    return predictions


def _parse_rows(path: StrPath, rows: Rows) -> Iterator[tuple[str, str, Prediction]]:
    """The place, the id and the prediction of each row."""
    columns: dict[tuple[str, ...], dict[str, str]] = {}
    for place, row in rows:
        where = f"{path}, {place}"
        if not isinstance(row, dict):
            raise UrqaError(f"{where}: expected an object with an id and an answer, but found {reprlib.repr(row)}.")
        # FlashRAG saves what a system says under "output".
        if isinstance(row.get("output"), dict):
            row |= row.pop("output")
        if (names := tuple(row)) not in columns:
            columns[names] = _columns(where, names)
        values = {task: row[name] for task, name in columns[names].items()}
        id = values.pop("id")
        if not isinstance(id, str | int) or not str(id).strip():
            raise UrqaError(f"{where}: the id is {reprlib.repr(id)}, but should be the id of a gold question.")
        yield where, str(id).strip(), _row_prediction(where, values)


def _columns(where: str, names: Iterable[str]) -> dict[str, str]:
    """Which of a row's names holds the id, and which each task."""
    spelled = {plain_name(name): name for name in names}
    answer = next((name for name in _NAMES["answer"] if name in spelled), None)
    ignored = _GOLD_NAMES if answer != "answer" and not _GOLD_SIGNS.isdisjoint(spelled) else frozenset()
    columns = {}
    for task, known in {"id": (_KEY, *ID_NAMES), **_NAMES}.items():
        if name := next((name for name in known if name in spelled and name not in ignored), None):
            columns[task] = spelled[name]
    if "id" not in columns or columns.keys().isdisjoint({"answer", "sp", "paragraphs", "evidence"}):
        raise UrqaError(
            f"{where}: a prediction needs an 'id' and an 'answer' or 'prediction', "
            f"but this one has {reprlib.repr(list(spelled.values()))}."
        )
    others = [
        name for plain, name in spelled.items() if _LIKE_A_PREDICTION.match(plain) and name not in columns.values()
    ]
    if answer == "answer" and others and _GOLD_SIGNS.intersection(spelled) == {"answer"}:
        log.warning(
            "%s: scoring 'answer'. If the system's answer is %r, rename that to 'prediction'.", where, others[0]
        )
    return columns


def _row_prediction(where: str, values: dict[str, Any]) -> Prediction:
    for task, value in values.items():
        # Tables hold lists as JSON in a cell, and leave a cell empty for none.
        if isinstance(value, str) and task not in ("answer", "answerable", "raw"):
            values[task] = list_cell(where, task, value) if value else None
    try:
        return _prediction(msgspec.structs.astuple(msgspec.convert(values, _Values, strict=False)))
    except msgspec.ValidationError as error:
        raise UrqaError(f"{where}: the prediction is malformed: {error}.") from error
