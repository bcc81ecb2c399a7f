"""What a system retrieved: ranked lists in any of their usual forms, and TREC runs."""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np

from urqa.core.errors import UrqaError
from urqa.core.prediction import DEPTHS
from urqa.formats.fields import show
from urqa.formats.passages import PASSAGE_ID, passage_in
from urqa.formats.streams import as_utf8, read_chunks
from urqa.runtime.files import StrPath

TREC_SUFFIXES = (".trec", ".run", ".txt", ".trec.gz")

_TREC_LINE = re.compile(rb"\s*[^\s\[{]\S*[ \t]+Q?0[ \t]+\S.*[ \t]\d+[ \t]+[-+.\d]\S*[ \t]+\S+[ \t\r]*(?:\n|$)")
_TREC_FIELDS = 6


def ranking(found: list[Any] | dict[str, float]) -> list[str]:
    """Each passage as its id, as its title, or as both with a space between them, which is what its text gives."""
    if isinstance(found, dict):
        return _by_score(found)
    return [item if isinstance(item, str) and "\n" not in item else _name(item) for item in found]


def _name(item: Any) -> str:
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str | dict) and isinstance(item[1], float):
        return ranking(item[:1])[0]
    row = item if isinstance(item, dict) else {}
    id = next((str(row[key]) for key in ("id", "_id", "docid", "doc_id") if key in row), "")
    if PASSAGE_ID.fullmatch(id):
        return id
    if passage := passage_in(item):
        return f"{passage.id} {passage.title}"
    # Whatever else it is, it matches no passage, and the scorer says so.
    return str(row.get("title") or id or show(item))


def _by_score(scores: Mapping[str, float]) -> list[str]:
    """As trec_eval ranks them, which puts the greater id first where scores tie."""
    return [id for _, id in sorted(zip(scores.values(), scores, strict=True), reverse=True)[: DEPTHS[-1]]]


def is_trec(path: StrPath) -> bool:
    return bool(_TREC_LINE.match(next(as_utf8(path, read_chunks(path)), b"")))


def read_trec(path: StrPath) -> dict[str, list[str]]:
    """The first passages of each query, by their scores. As in trec_eval, the column of ranks is not read."""
    text = b"".join(as_utf8(path, read_chunks(path))).decode()
    fields = text.split()
    try:
        if len(fields) % _TREC_FIELDS or not {*fields[1::_TREC_FIELDS]} <= {"Q0", "0"}:
            raise ValueError
        scores = np.array(list(map(float, fields[4::_TREC_FIELDS])), np.float32)
        if np.isnan(scores).any():
            raise ValueError
    except ValueError as error:
        lines = enumerate(text.split("\n"), 1)
        number, line = next(((n, line) for n, line in lines if line.strip() and not _is_trec_line(line)), (1, text))
        raise UrqaError(
            f"{path}, line {number}: expected 'QUERY Q0 PASSAGE RANK SCORE NAME', without spaces inside a field, but "
            f"found {show(line)}."
        ) from error
    ids, values, start = fields[2::_TREC_FIELDS], scores.tolist(), 0
    queries: dict[str, dict[str, float]] = {}
    for query, lines_of_query in groupby(fields[::_TREC_FIELDS]):
        end = start + len(list(lines_of_query))
        queries.setdefault(query, {}).update(zip(ids[start:end], values[start:end], strict=True))
        start = end
    return {query: _by_score(found) for query, found in queries.items()}


def _is_trec_line(line: str) -> bool:
    return len(line.split()) == _TREC_FIELDS and bool(_TREC_LINE.match(line.encode()))
