"""Decompositions that people wrote: BREAK's high-level QDMRs and MuSiQue's hops."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from urqa.core import Record, UrqaError
from urqa.formats import csv_rows
from urqa.runtime import StrPath, read_text
from urqa_model.steps.step import Step

_COLUMNS = ("question_id", "question_text", "decomposition", "operators")
_BREAK_ID = re.compile(r"([A-Za-z0-9]+)_(?:train|dev|test)_(.+)")


@dataclass(frozen=True, slots=True)
class Decomposition:
    """A row of BREAK. The id "HOTPOT_dev_5a7b" has the `source` "HOTPOT" and the `source_id` "5a7b"."""

    id: str
    source: str
    source_id: str
    question: str
    steps: tuple[Step, ...]


def read_qdmr(path: StrPath) -> list[Decomposition]:
    """Read a CSV file of BREAK. Steps lose their leading "return" and their doubled spaces."""
    decompositions: dict[str, Decomposition] = {}
    for place, row in _rows(path):
        id = row["question_id"].strip()
        steps = _steps(row["decomposition"], row["operators"])
        if not id or not steps:
            raise UrqaError(
                f"{path}, {place}: the question_id or the decomposition is empty. "
                "BREAK's test file has no decompositions; give its train or dev file."
            )
        if id in decompositions:
            raise UrqaError(f"{path}, {place}: duplicate question_id {id!r}. Remove one of its rows.")
        source, source_id = match.groups() if (match := _BREAK_ID.fullmatch(id)) else ("", id)
        decompositions[id] = Decomposition(id, source, source_id, row["question_text"].strip(), steps)
    if not decompositions:
        raise UrqaError(f"{path} holds no decompositions.")
    return list(decompositions.values())


def steps_from_hops(record: Record) -> tuple[Step, ...]:
    """The questions of a record's gold decomposition, without their answers and paragraphs. Empty if it has none."""
    return tuple(Step(" ".join(hop.question.split())) for hop in record.hops or ())


def _rows(path: StrPath) -> Iterator[tuple[str, dict[str, str]]]:
    text = read_text(path)
    for place, row in csv_rows(path, [text.encode()], _COLUMNS.__contains__, full=True) if text.strip() else ():
        if missing := [name for name in _COLUMNS if name not in row]:
            raise UrqaError(
                f"{path} lacks the column {missing[0]!r}. Give a CSV file from BREAK's QDMR-high-level "
                f"folder, with the columns {', '.join(_COLUMNS)}."
            )
        yield place, {name: row[name] or "" for name in _COLUMNS}


def _steps(decomposition: str, operators: str) -> tuple[Step, ...]:
    texts = [" ".join(part.split()).removeprefix("return ") for part in decomposition.split(";") if part.strip()]
    # BREAK writes 'None' for a step that its parser could not name.
    names = [None if name == "None" else name for name in re.findall(r"\w+", operators)]
    if len(names) != len(texts):
        names = [None] * len(texts)
    return tuple(map(Step, texts, names))
