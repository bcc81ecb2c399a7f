"""Records as typed columns, for JSON Lines and Parquet that `datasets` loads.

Arrow cannot hold the official `[title, sentences]` pairs, so these files use the layout of the datasets' own hub
pages. Keys without a column go into `extra_json`, which the readers open again.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from urqa.core.record import Record
from urqa.datasets.registry import DATASETS
from urqa.formats import steps
from urqa.formats.fields import Row
from urqa.formats.official import official_row
from urqa.formats.streams import CHUNK_BYTES

if TYPE_CHECKING:
    import pyarrow

# A type is an Arrow type's name, [item type], or {field: type}.
_SHARED: dict[str, Any] = {
    "id": "string",
    "question": "string",
    "answer": "string",
    "answer_aliases": ["string"],
    "source_id": "string",
    "rule": "string",
    "verified": "bool",
    "extra_json": "string",
}
_SENTENCE_COLUMNS = _SHARED | {
    "type": "string",
    "level": "string",
    "context": {"title": ["string"], "sentences": [["string"]]},
    "supporting_facts": {"title": ["string"], "sent_id": ["int64"]},
    "evidences": [["string"]],
    "evidences_id": [["string"]],
    "answer_id": "string",
    "entity_ids": "string",
}
_PARAGRAPH = {"idx": "int64", "title": "string", "paragraph_text": "string", "is_supporting": "bool"}
_MUSIQUE_COLUMNS = _SHARED | {
    "paragraphs": [_PARAGRAPH],
    "question_decomposition": [
        {"id": "int64", "question": "string", "answer": "string", "paragraph_support_idx": "int64"}
    ],
    "answerable": "bool",
}


def columns(by_paragraph: bool) -> dict[str, Any]:
    return _MUSIQUE_COLUMNS if by_paragraph else _SENTENCE_COLUMNS


def column_row(record: Record) -> Row:
    row, by_paragraph = official_row(record), DATASETS[record.dataset].by_paragraph
    if by_paragraph:
        if any(paragraph.extra for paragraph in record.paragraphs):
            row["paragraph_extras"] = [paragraph.extra for paragraph in record.paragraphs]
        row["paragraphs"] = [{key: paragraph.get(key) for key in _PARAGRAPH} for paragraph in row["paragraphs"]]
    else:
        # A record that has an `id` beside its `_id` keeps both: `_id` in `extra_json` wins when it is read back.
        if "id" not in row:
            row["id"] = row.pop("_id")
        row["context"] = _transposed(row["context"], "title", "sentences")
        if "supporting_facts" in row:
            row["supporting_facts"] = _transposed(row["supporting_facts"], "title", "sent_id")
    # Steps that do not fit their column are kept with the other keys.
    unfit = any(hop.extra or isinstance(hop.id, str) for hop in record.hops or ())
    typed = {name: None if unfit and name == steps.KEY else row.pop(name, None) for name in columns(by_paragraph)}
    return typed | {"extra_json": msgspec.json.encode(row).decode()} if row else typed


def _transposed(pairs: list[tuple[Any, Any]], first: str, second: str) -> Row:
    return {first: [pair[0] for pair in pairs], second: [pair[1] for pair in pairs]}


def rows_without_context(path: Path) -> Iterator[list[Row]]:
    """In batches, the official rows of a suite's own JSON Lines or Parquet file of sentences, with null contexts."""
    names = [name for name in _SENTENCE_COLUMNS if name != "context"]
    with path.open("rb") as file:
        if path.suffix == ".parquet":
            import pyarrow.parquet

            tables = pyarrow.parquet.ParquetFile(file).iter_batches(4096, columns=names, use_threads=False)
            batches = (table.select(names).to_pylist() for table in tables)
        else:
            decode = msgspec.json.Decoder(msgspec.defstruct("Wanted", [(name, Any) for name in names])).decode
            chunks = iter(partial(file.readlines, CHUNK_BYTES), [])
            batches = (list(map(msgspec.structs.asdict, map(decode, lines))) for lines in chunks)
        for rows in batches:
            for row in rows:
                facts = row["supporting_facts"]
                pairs = facts and list(zip(facts["title"], facts["sent_id"], strict=True))
                extra = msgspec.json.decode(row.pop("extra_json") or "{}")
                row |= {"_id": row["id"], "context": None, "supporting_facts": pairs} | extra
            yield rows


def arrow_schema(by_paragraph: bool) -> "pyarrow.Schema":
    import pyarrow

    def arrow(type: Any) -> "pyarrow.DataType":
        if isinstance(type, dict):
            return pyarrow.struct({name: arrow(field) for name, field in type.items()})
        return pyarrow.list_(arrow(type[0])) if isinstance(type, list) else pyarrow.type_for_alias(type)

    return pyarrow.schema(arrow(columns(by_paragraph)))


def card_features(fields: dict[str, Any]) -> list[dict[str, Any]]:
    """Columns as a dataset card declares them. Without this, `datasets` would guess types from the first rows."""

    def feature(type: Any) -> dict[str, Any]:
        if isinstance(type, dict):
            return {"struct": card_features(type)}
        if not isinstance(type, list):
            return {"dtype": type}
        item = feature(type[0])
        return {"list": item.get("struct") or item.get("dtype") or item}

    return [{"name": name} | feature(type) for name, type in fields.items()]
