"""What a system retrieved: ranked lists in any of their usual forms, and TREC runs."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from urqa.core.errors import UrqaError
from urqa.core.prediction import DEPTHS
from urqa.formats.fields import show
from urqa.formats.passages import PASSAGE_ID, passage_in
from urqa.formats.streams import as_utf8, read_chunks
from urqa.runtime.files import StrPath

if TYPE_CHECKING:
    import pyarrow

TREC_SUFFIXES = (".trec", ".run", ".txt", ".trec.gz")

_TREC_LINE = re.compile(rb"\s*[^\s\[{]\S*[ \t]+Q?0[ \t]+\S.*[ \t]\d+[ \t]+[-+.\d]\S*[ \t]+\S+[ \t\r]*(?:\n|$)")
_TREC_FIELDS = ["query", "Q0", "passage", "rank", "score", "name"]


def ranking(found: Iterable[Any] | Mapping[str, float]) -> list[str]:
    """Each passage as its id, as its title, or as both with a space between them, which is what its text gives."""
    if isinstance(found, Mapping):
        return _by_score(found)
    return [item if isinstance(item, str) and "\n" not in item else _name(item) for item in found]


def _name(item: Any) -> str:
    is_pair = isinstance(item, list | tuple) and len(item) == 2
    if is_pair and isinstance(item[0], str | dict) and isinstance(item[1], Real):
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
    import pyarrow.compute

    table = _trec_table(path)
    queries, passages = (table[name].combine_chunks().dictionary_encode() for name in ("query", "passage"))
    query, passage = queries.indices.to_numpy().astype(np.int64), passages.indices.to_numpy()
    # Where a query has one passage twice, its last line counts, as in ir-measures.
    rows = len(query) - 1 - np.unique((query * len(passages.dictionary) + passage)[::-1], return_index=True)[1]
    by_id = pyarrow.compute.rank(passages.dictionary, "descending").to_numpy()[passage[rows]]
    rows = rows[np.lexsort((by_id, -table["score"].to_numpy()[rows], query[rows]))]
    starts = np.searchsorted(query[rows], np.arange(len(queries.dictionary) + 1)).tolist()
    ids = np.array(passages.dictionary.to_pylist(), object)[passage[rows]]
    return {
        name: ids[start : min(start + DEPTHS[-1], end)].tolist()
        for name, (start, end) in zip(queries.dictionary.to_pylist(), pairwise(starts), strict=True)
    }


def _trec_table(path: StrPath) -> "pyarrow.Table":
    import pyarrow
    from pyarrow import csv

    data = b"".join(as_utf8(path, read_chunks(path)))
    text, score = pyarrow.string(), pyarrow.float32()
    read = partial(
        csv.read_csv,
        read_options=csv.ReadOptions(column_names=_TREC_FIELDS, use_threads=False),
        parse_options=csv.ParseOptions(delimiter=" ", quote_char=False),
        convert_options=csv.ConvertOptions(
            column_types={"query": text, "passage": text, "score": score},
            include_columns=["query", "passage", "score"],
            null_values=[],
        ),
    )
    # Most runs have single spaces, and need no tidying.
    for tidy in (lambda: data, lambda: b"\n".join(b" ".join(line.split()) for line in data.splitlines())):
        with suppress(pyarrow.ArrowInvalid):
            if not np.isnan((table := read(pyarrow.BufferReader(tidy())))["score"].to_numpy()).any():
                return table
    lines = enumerate(data.splitlines(), 1)
    number, line = next(((n, line) for n, line in lines if line.strip() and not _is_trec_line(line)), (1, data))
    raise UrqaError(
        f"{path}, line {number}: expected 'QUERY Q0 PASSAGE RANK SCORE NAME', without spaces inside a field, but "
        f"found {show(line.decode(errors='replace'))}."
    )


def _is_trec_line(line: bytes) -> bool:
    return len(line.split()) == len(_TREC_FIELDS) and bool(_TREC_LINE.match(line))
