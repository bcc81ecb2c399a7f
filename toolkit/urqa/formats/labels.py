"""A record's labels without its text, which is all that scoring needs.

Official layouts, and so urqa's own splits, are decoded without building their paragraphs, which is several times as
fast. Anything else, faults included, goes through `read_records`, so both ways give the same labels and messages.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Raw, Struct

from urqa.errors import UrqaError
from urqa.files import Digest, file_hash
from urqa.formats import Source, read_records
from urqa.formats.columns import rows_without_context
from urqa.formats.jsonfile import JsonFile
from urqa.formats.layouts import MUSIQUE_ID, dataset_by_labels
from urqa.health import has_dangling_fact
from urqa.record import DatasetName, Record, Triple, record_key

Context = TypeVar("Context")


class Label(Struct, frozen=True, gc=False, kw_only=True):
    id: str
    key: str
    source_key: str
    dataset: DatasetName
    question: str
    answer: str | None
    aliases: list[str] | None
    type: str | None
    rule: str | None
    verified: bool | None
    answerable: bool | None
    answer_id: str | None = None
    evidences: list[Triple] | None = None
    evidences_id: list[Triple] | None = None
    # Supporting sentences; or, where only paragraphs are labelled, the supporting ones by `Record.paragraph_ids`.
    facts: list[tuple[str, int]] | None = None
    support: list[int] | None = None
    # (id, title) of every paragraph, where the record has no sentence labels to be scored on.
    paragraphs: list[tuple[int, str]] | None = None
    # The number of sub-questions that the source has, and the answers that a counterfactual record replaced.
    hops: int | None = None
    old_answers: list[str] | None = None
    lacks_gold: bool = False
    dangling: bool = False


def label_of(record: Record) -> Label:
    facts, ids = record.facts, record.paragraph_ids
    sentences = [(fact.title, fact.sentence) for fact in facts or () if fact.sentence is not None]
    by_sentence = record.segmented and len(sentences) == len(facts or ())
    hops, old_answer, old_aliases = (record.extra.get(key) for key in ("hops", "old_answer", "old_aliases"))
    return Label(
        id=record.id,
        key=record.key,
        source_key=record.source_key,
        dataset=record.dataset,
        question=record.question,
        answer=record.answer,
        aliases=record.answer_aliases,
        type=record.type,
        rule=record.rule,
        verified=record.verified,
        answerable=record.answerable,
        answer_id=record.answer_id,
        evidences=record.evidences,
        evidences_id=record.evidences_id,
        facts=sentences if by_sentence and facts is not None else None,
        support=None if by_sentence or facts is None else [ids[position] for position in record.gold],
        paragraphs=None if by_sentence else [(id, p.title) for id, p in zip(ids, record.paragraphs, strict=True)],
        hops=hops if isinstance(hops, int) else None,
        old_answers=_old_answers(old_answer, old_aliases),
        lacks_gold=bool(record.paragraphs) and record.lacks_gold,
        dangling=has_dangling_fact(record),
    )


def read_labels(source: Source, *, trusted: bool = False) -> tuple[list[Label], str]:
    """The labels of whatever `read_records` takes, and the hash of the data.

    `trusted` is for a split that urqa built: its context is not looked at, so `lacks_gold` and `dangling` stay false.
    """
    if _is_file(source):
        # Whatever stops the short way is met again, and explained, on the long one.
        with suppress(UrqaError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            path = Path(source)  # type: ignore[arg-type]
            found = _short_way(path, trusted)
            labels = [label for label in found if label is not None]
            if labels and len({label.key for label in labels}) == len(found):
                return labels, file_hash(path)
    records = read_records(source)
    return [label_of(record) for record in records], data_hash(source, records)


def data_hash(source: Source | None, records: Sequence[Record]) -> str:
    """The hash of the file, as the suite's manifest has it, or of the records where they come from no file."""
    if _is_file(source):
        return file_hash(source)  # type: ignore[arg-type]
    return str(Digest(msgspec.json.encode(records, enc_hook=str)))


def _is_file(source: Source | None) -> bool:
    return isinstance(source, str | os.PathLike) and source != "sample" and Path(source).is_file()


def _old_answers(answer: Any, aliases: Any) -> list[str] | None:
    return [answer, *map(str, aliases if isinstance(aliases, list) else ())] if isinstance(answer, str) else None


class _Row(Struct, gc=False, kw_only=True):
    question: str
    answer: str | None = None
    answer_aliases: list[str] | None = None
    type: str | None = None
    rule: str | None = None
    verified: bool | None = None
    source_id: str | None = None
    answerable: bool | None = None
    evidences: list[Triple] | None = None
    hops: int | None = None
    old_answer: str | None = None
    old_aliases: list[str] | None = None
    # Other layouts' keys, which change what the ones above mean. A row that has one fails to decode.
    golden_answers: None = None
    answers_objects: None = None
    extra_json: None = None
    evidence: None = None
    segmented: None = None
    supporting_paragraphs: None = None


class _PairsRow(_Row, Generic[Context], gc=False, kw_only=True):
    _id: str
    context: Context
    level: str | None = None
    supporting_facts: list[tuple[str, int]] | None = None
    answer_id: str | None = None
    evidences_id: list[Triple] | None = None
    entity_ids: str | None = None


class _Outline(Struct, gc=False, array_like=True):
    title: str
    sentences: list[Raw]


class _MusiqueParagraph(Struct, gc=False):
    idx: int
    title: str
    is_supporting: bool
    paragraph_text: Raw


class _MusiqueRow(_Row, gc=False, kw_only=True):
    id: str
    paragraphs: list[_MusiqueParagraph]
    _id: None = None
    context: None = None
    supporting_facts: None = None


_TRUSTED_ROWS: Any = list[_PairsRow[Raw]]
_ROWS: Any = list[_PairsRow[list[_Outline]]]


def _short_way(path: Path, trusted: bool) -> list[Label | None]:
    if trusted and (rows := rows_without_context(path)):
        return [_pairs_label(row, trusted) for row in msgspec.convert(rows, list[_PairsRow[None]])]
    file = JsonFile(path)
    data = memoryview(file.data)[file.start :]
    if data[:1] == b"[":
        type: Any = list[_PairsRow[Raw]] if trusted else list[_PairsRow[list[_Outline]]]
        return [_pairs_label(row, trusted) for row in msgspec.json.decode(data, type=type)]
    return [_musique_label(row) for row in msgspec.json.Decoder(_MusiqueRow).decode_lines(data)]


def _pairs_label(row: _PairsRow[Any], trusted: bool) -> Label | None:
    dataset = dataset_by_labels(row._id, row.type, row.level, row.entity_ids, has_evidences=row.evidences is not None)
    if dataset is None or not row._id or not row.question.strip():
        return None
    lacks_gold = dangling = False
    for title, sentence in () if trusted else row.supporting_facts or ():
        lengths = [len(paragraph.sentences) for paragraph in row.context if paragraph.title == title]
        lacks_gold |= bool(row.context) and not lengths
        dangling |= bool(lengths) and not 0 <= sentence < max(lengths)
    return Label(
        id=row._id,
        key=record_key(row._id, row.answerable),
        source_key=record_key(row.source_id or row._id, row.answerable),
        dataset=dataset,
        question=row.question,
        answer=row.answer,
        aliases=row.answer_aliases,
        type=row.type or None,
        rule=row.rule,
        verified=row.verified,
        answerable=row.answerable,
        answer_id=row.answer_id,
        evidences=row.evidences,
        evidences_id=row.evidences_id,
        facts=row.supporting_facts,
        hops=row.hops,
        old_answers=_old_answers(row.old_answer, row.old_aliases),
        lacks_gold=lacks_gold,
        dangling=dangling,
    )


def _musique_label(row: _MusiqueRow) -> Label | None:
    named = MUSIQUE_ID.match(row.id)
    if not named or not row.question.strip():
        return None
    return Label(
        id=row.id,
        key=record_key(row.id, row.answerable),
        source_key=record_key(row.source_id or row.id, row.answerable),
        dataset="musique",
        question=row.question,
        answer=row.answer,
        aliases=row.answer_aliases,
        type=row.type or named[1],
        rule=row.rule,
        verified=row.verified,
        answerable=row.answerable,
        evidences=row.evidences,
        support=[paragraph.idx for paragraph in row.paragraphs if paragraph.is_supporting] if row.paragraphs else None,
        paragraphs=[(paragraph.idx, paragraph.title) for paragraph in row.paragraphs],
        hops=row.hops,
        old_answers=_old_answers(row.old_answer, row.old_aliases),
    )
