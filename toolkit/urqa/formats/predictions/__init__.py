"""Prediction files: the official dict, values by id, rows in JSON, JSON Lines, CSV or Parquet,
and the logs of lm-eval and Inspect.

In files, and so in this package, `Prediction.paragraphs` holds `Record.paragraph_ids` and not positions.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from urqa.core.errors import UrqaError
from urqa.core.prediction import Failure, Prediction
from urqa.formats.fields import FILED_UNDER, LayoutError, Rows, convert, parsed, show, titled
from urqa.formats.labels import Label
from urqa.formats.objects import JsonObject
from urqa.formats.passages import PASSAGE_ID
from urqa.formats.predictions.choosing import ColumnChooser
from urqa.formats.predictions.log import Log
from urqa.formats.predictions.matching import match_rows
from urqa.formats.predictions.official import (
    TASK_TYPES,
    encode_predictions,
    has_other_columns,
    is_official,
    read_official,
    to_prediction,
)
from urqa.formats.predictions.rankings import TREC_SUFFIXES, is_trec, read_trec
from urqa.formats.predictions.tool_logs import ToolLog, is_exported, open_tool_log
from urqa.formats.sources import open_file
from urqa.llm.replies import Reply
from urqa.runtime.files import StrPath

__all__ = ["SUFFIXES", "Submitted", "encode_predictions", "find_predictions", "find_run", "read_predictions"]

SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".parquet", ".json.gz", ".jsonl.gz", *TREC_SUFFIXES)

# What the report shows beside a prediction. A log's own columns of these names may hold anything.
_REMARKS = ("trace", "raw", "flags")


@dataclass
class Submitted:
    """What a file holds, by `Record.key`."""

    predictions: dict[str, Prediction]
    # Why the system gave nothing for a question, as when a request of a batch failed.
    failed: dict[str, str] = field(default_factory=dict)
    # The answers that are replies which the server cut off.
    cut_off: set[str] = field(default_factory=set)
    # Whether the file says by itself, without the gold or an option, what it was read as.
    plain: bool = True
    # How many of the gold's questions a tool's log lacks, and whether it says that its run was limited.
    unasked: int = 0
    limited: bool = False
    # What had to be decided in reading it.
    notes: list[str] = field(default_factory=list)


def find_predictions(folder: Path, split: str) -> Path | None:
    """The file in `folder` that is named after `split`. A TREC run counts only where there is no other."""
    return _only(folder, split, [each for each in SUFFIXES if each not in TREC_SUFFIXES]) or find_run(folder, split)


def find_run(folder: Path, split: str) -> Path | None:
    """The TREC run in `folder` that is named after `split`."""
    return _only(folder, split, TREC_SUFFIXES, is_trec)


def _only(folder: Path, split: str, suffixes: Sequence[str], fits: Callable[[Path], bool] = bool) -> Path | None:
    found = [path for suffix in suffixes if (path := folder / f"{split}{suffix}").is_file() and fits(path)]
    if len(found) > 1:
        raise UrqaError(f"{found[0]} and {found[1].name} both hold predictions for {split}. Remove one.")
    return found[0] if found else None


def read_predictions(path: StrPath, gold: Sequence[Label] = (), *, answer_key: str | None = None) -> Submitted:
    """The predictions in a file, whose format is recognised by content. `answer_key` names the column of answers."""
    return _read(path, [label.key for label in gold], gold, answer_key)


def read_keyed_predictions(path: StrPath, keys: Sequence[str]) -> dict[str, Prediction]:
    """The predictions in a file that has been scored before, given only the keys of the gold records."""
    return _read(path, keys, (), None).predictions


def _read(path: StrPath, keys: Sequence[str], gold: Sequence[Label], answer_key: str | None) -> Submitted:
    if tool_log := open_tool_log(Path(path)):
        return _from_tool(tool_log, gold, answer_key)
    if Path(path).is_file() and is_trec(path):
        return Submitted({key: Prediction(retrieved=found) for key, found in read_trec(path).items()})
    rows = open_file(path, "row")
    if isinstance(rows, JsonObject):
        if is_official(rows) and not has_other_columns(rows) and answer_key in (None, "answer"):
            return Submitted(read_official(rows))
        rows = rows.rows_by_label() if is_official(rows) else _with_tasks(rows.rows("row"))
    log = Log(path, rows)
    if not len(log):
        return Submitted({})
    matching = match_rows(log, keys, gold)
    labels = {label.key: label for label in gold}
    chooser = ColumnChooser(log, [labels.get(key) for key in matching.keys], matching.columns)
    columns = chooser.columns(answer_key)
    submitted = Submitted({}, notes=[*filter(None, [matching.note]), *chooser.notes])
    submitted.plain = answer_key is None and matching.by_id
    cells = zip(*(log.column(columns.get(task)) for task in TASK_TYPES), strict=True)
    for place, key, (answer, *others) in zip(log.places, matching.keys, cells, strict=True):
        if isinstance(answer, Failure):
            submitted.failed[key] = answer.reason
            continue
        if isinstance(answer, Reply):
            submitted.cut_off.update([key] * answer.cut_off)
            answer = answer.text
        try:
            values = [
                _value(task, columns.get(task), cell) for task, cell in zip(TASK_TYPES, (answer, *others), strict=True)
            ]
            submitted.predictions[key] = to_prediction(values)
        except LayoutError as error:
            raise UrqaError(f"{path}, {place}: {error}") from error
    return submitted


def _from_tool(log: ToolLog, gold: Sequence[Label], answer_key: str | None) -> Submitted:
    if answer_key is not None:
        raise UrqaError(f"{log.path} is a log of {log.tool}, whose replies urqa finds itself. Leave out --answer-key.")
    replies, notes = log.replies(gold)
    return Submitted(
        {key: Prediction(answer=reply.text) for key, reply in replies.items() if isinstance(reply, Reply)},
        failed={key: reply.reason for key, reply in replies.items() if isinstance(reply, Failure)},
        cut_off={key for key, reply in replies.items() if isinstance(reply, Reply) and reply.cut_off},
        plain=False,
        unasked=sum(is_exported(label) and label.key not in replies for label in gold),
        limited=log.limited,
        notes=notes,
    )


def _with_tasks(rows: Rows) -> Rows:
    """A list by id is support where it holds paragraph numbers or [title, index] pairs.

    Passage ids are what was retrieved, in a list or with their scores as BEIR gives them.
    """
    for place, row in rows:
        if isinstance(row, dict) and FILED_UNDER in row:
            found = row["answer"] if "answer" in row and len(row) == 2 else {k: row[k] for k in row if k != FILED_UNDER}
            if isinstance(found, list | dict) and found and PASSAGE_ID.fullmatch(str(next(iter(found)))):
                yield place, {FILED_UNDER: row[FILED_UNDER], "retrieved": found}
                continue
        value = row.get("answer") if isinstance(row, dict) and FILED_UNDER in row and len(row) == 2 else None
        if isinstance(value, list) and all(isinstance(item, int | list) for item in value):
            row["sp"] = row.pop("answer")
        yield place, row


def _value(task: str, column: str | None, cell: Any) -> Any:
    if cell is None or column is None or (task == "answer" and isinstance(cell, str)):
        return cell
    try:
        if task == "answer" and isinstance(cell, list):
            if len(cell) > 1:
                raise LayoutError(f"{column!r} holds several answers, {show(cell)}. Keep the one that is to be scored.")
            cell = cell[0] if cell else None
        elif task not in ("answer", "answerable", "raw"):
            # Tables hold lists as JSON in a cell, and leave a cell empty for none.
            cell = parsed(column, cell) if cell != "" else None
        if task == "sp" and isinstance(cell, list):
            cell = list(map(titled, cell))
        return convert(column, cell, TASK_TYPES[task])
    except LayoutError:
        # A log may count its passages under that name, or join their text.
        if task in _REMARKS or task == "retrieved":
            return None
        raise
