"""Decompositions that people wrote: BREAK's high-level QDMRs and MuSiQue's hops."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from urqa.core.errors import UrqaError
from urqa.core.record import Record
from urqa.runtime.files import StrPath, read_text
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
    for line, row in _rows(path):
        id = row["question_id"].strip()
        steps = _steps(row["decomposition"], row["operators"])
        if not id or not steps:
            raise UrqaError(
                f"{path}, line {line}: the question_id or the decomposition is empty. "
                "BREAK's test file has no decompositions; give its train or dev file."
            )
        if id in decompositions:
            raise UrqaError(f"{path}, line {line}: duplicate question_id {id!r}. Remove one of its rows.")
        source, source_id = match.groups() if (match := _BREAK_ID.fullmatch(id)) else ("", id)
        decompositions[id] = Decomposition(id, source, source_id, row["question_text"].strip(), steps)
    if not decompositions:
        raise UrqaError(f"{path} holds no decompositions.")
    return list(decompositions.values())


def steps_from_hops(record: Record) -> tuple[Step, ...]:
    """The questions of a record's gold decomposition, without their answers and paragraphs. Empty if it has none."""
    return tuple(Step(" ".join(hop.question.split())) for hop in record.hops or ())


def _rows(path: StrPath) -> Iterator[tuple[int, dict[str, str]]]:
    text = read_text(path)
    # A spreadsheet may save the file with semicolons or tabs.
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    rows = (row for row in reader if any(cell.strip() for cell in row))
    try:
        header = [name.strip().lower() for name in next(rows, [])]
        if missing := [name for name in _COLUMNS if name not in header]:
            raise UrqaError(
                f"{path} lacks the column {missing[0]!r}. Give a CSV file from BREAK's QDMR-high-level "
                f"folder, with the columns {', '.join(_COLUMNS)}."
            )
        for row in rows:
            if len(row) != len(header):
                raise csv.Error(f"{len(row)} cells under {len(header)} columns")
            yield reader.line_num, dict(zip(header, row, strict=True))
    except csv.Error as error:
        raise UrqaError(
            f"{path}, line {reader.line_num}: {error}. The file is cut short or is not CSV; download it again."
        ) from error


def _steps(decomposition: str, operators: str) -> tuple[Step, ...]:
    texts = [" ".join(part.split()).removeprefix("return ") for part in decomposition.split(";") if part.strip()]
    # BREAK writes 'None' for a step that its parser could not name.
    names = [None if name == "None" else name for name in re.findall(r"\w+", operators)]
    if len(names) != len(texts):
        names = [None] * len(texts)
    return tuple(map(Step, texts, names))
