"""A record's labels without its text, which is all that scoring needs.

Official layouts, and so urqa's own splits, are decoded without building their paragraphs, which is several times as
fast. Anything else, faults included, goes through `read_records`, so both ways give the same labels and messages.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from urqa.core.errors import UrqaError
from urqa.core.record import DatasetName, Record, Triple, record_key
from urqa.datasets.base import Signs
from urqa.datasets.musique import type_in_id
from urqa.datasets.registry import DATASETS, recognise
from urqa.formats.answers import GOLD_KEYS
from urqa.formats.columns import rows_without_context
from urqa.formats.hashing import RecordsDigest, records_hash
from urqa.formats.health import has_dangling_fact
from urqa.formats.jsonfile import JsonFile
from urqa.formats.mapping import Mapped, column_options
from urqa.formats.records import Source, stream_records
from urqa.formats.sources import local_file
from urqa.runtime.files import Digest, file_hash
from urqa.runtime.logs import track

Context = TypeVar("Context")


class Label(Struct, frozen=True, gc=False, kw_only=True):
    id: str
    key: str
    source_key: str
    dataset: DatasetName
    question: str
    answer: str | None
    aliases: list[str] | None
    # Whether `em` and `f1` accept the aliases.
    aliases_count: bool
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
    # How many rivals the chain has, every spelling of their answers, and the title of a paragraph that was removed.
    rivals: int | None = None
    rival_answers: list[str] | None = None
    dropped: str | None = None
    model_written: bool = False
    lacks_gold: bool = False
    dangling: bool = False

    @property
    def gold_titles(self) -> list[str]:
        whole = (title for id, title in self.paragraphs or () if id in (self.support or ()))
        return list(dict.fromkeys([*(title for title, _ in self.facts or ()), *whole]))


def label_of(record: Record) -> Label:
    facts, ids = record.facts, record.paragraph_ids
    sentences = [(fact.title, fact.sentence) for fact in facts or () if fact.sentence is not None]
    by_sentence = record.by_title and len(sentences) == len(facts or ())
    return Label(
        id=record.id,
        key=record.key,
        source_key=record.source_key,
        dataset=record.dataset,
        question=record.question,
        answer=record.answer,
        aliases=record.answer_aliases,
        aliases_count=record.aliases_count or DATASETS[record.dataset].counts_aliases,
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
        hops=record.hop_count,
        **_of_split(record),
        lacks_gold=bool(record.paragraphs) and record.lacks_gold,
        dangling=has_dangling_fact(record),
    )


class Gold(NamedTuple):
    labels: list[Label]
    hash: str
    # The first record, which shows how the dataset was recognised and which keys the file has.
    first: Record


def read_labels(
    source: Source, *, trusted: bool = False, reader: Callable[[Iterator[Record]], object] | None = None
) -> Gold:
    """The labels of whatever `read_records` takes, and of files that hold answers without questions.

    `trusted` is for a split that urqa built: its context is not looked at, so `lacks_gold` and `dangling` stay false.
    `reader` is shown the whole records in the same pass.
    """
    records = stream_records(source, answers_alone=True)
    first = next(records)
    path = local_file(source)
    if path and not reader and not isinstance(source, Mapped):
        # Whatever stops the short way is met again, and explained, on the long one.
        with suppress(UrqaError, msgspec.DecodeError, ValueError, KeyError, TypeError, OSError, RecursionError):
            labels = list(_short_way(path, first, trusted))
            if len({label.key for label in labels}) == len(labels):
                return Gold(labels, file_hash(path), first)
    labels, digest = [], RecordsDigest()

    def passing() -> Iterator[Record]:
        for record in chain([first], records):
            labels.append(label_of(record))
            if not path:
                digest.add(record)
            yield record

    passed = passing()
    if reader:
        reader(passed)
    deque(track(passed, "Reading records"), 0)
    return Gold(labels, _hash_as_read(source) if path else digest.finish(), first)


def data_hash(source: Source | None, records: Iterable[Record]) -> str:
    """The hash of the file, as the suite's manifest has it, or of the records where they come from no file."""
    if local_file(source):
        return _hash_as_read(source)
    return records_hash(records)


def _hash_as_read(file: Any) -> str:
    """Other columns of one file are other data."""
    options = column_options(file)
    return str(Digest(msgspec.json.encode([file_hash(file), options]))) if options else file_hash(file)


def _of_split(row: "Record | _Row") -> dict[str, Any]:
    """What a split has noted of the record, for its own measures."""
    noted: dict[str, Any] = {"dropped": row.dropped, "model_written": bool(row.model_written)}
    if row.old_answer is not None:
        noted["old_answers"] = [row.old_answer, *(row.old_aliases or ())]
    if row.rival_answers is not None:
        noted |= {"rivals": len(row.rival_answers), "rival_answers": row.rival_answers + (row.rival_aliases or [])}
    return noted


# Keys that change what the others mean. A row that has one fails to decode.
_OTHER_LAYOUTS = (
    *GOLD_KEYS,
    "extra_info",
    "extra_json",
    "evidence",
    "segmented",
    "supporting_paragraphs",
    "supporting_positions",
    "by_position",
)
if TYPE_CHECKING:
    _Official = Struct
else:
    _Official = msgspec.defstruct("Official", [(key, None, None) for key in _OTHER_LAYOUTS], gc=False, kw_only=True)


class _Row(_Official, gc=False, kw_only=True):
    question: Annotated[str, Meta(pattern=r"\S")]
    answer: Annotated[str, Meta(pattern=r"^(?![\[{])")] | None = None
    answer_aliases: list[str] | None = None
    aliases_count: bool = False
    type: str | None = None
    level: str | None = None
    rule: str | None = None
    verified: bool | None = None
    source_id: str | None = None
    answerable: bool | None = None
    evidences: list[Triple] | None = None
    hops: int | None = None
    old_answer: str | None = None
    old_aliases: list[str] | None = None
    rival_answers: list[str] | None = None
    rival_aliases: list[str] | None = None
    dropped: str | None = None
    model_written: bool | None = None
    answer_id: str | None = None
    evidences_id: list[Triple] | None = None
    entity_ids: str | None = None
    dataset: str | None = None
    data_source: str | None = None
    urqa_dataset: DatasetName | None = None


class _PairsRow(_Row, Generic[Context], gc=False, kw_only=True):
    _id: Annotated[str, Meta(min_length=1)]
    context: Context
    supporting_facts: list[tuple[str, int]] | None = None
    question_decomposition: None = None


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


def _short_way(path: Path, first: Record, trusted: bool) -> Iterator[Label]:
    by_paragraph = DATASETS[first.dataset].by_paragraph
    if trusted and not by_paragraph and path.suffix != ".json":
        batches = rows_without_context(path)
        return (_pairs_label(row, True) for rows in batches for row in msgspec.convert(rows, list[_PairsRow[None]]))
    if by_paragraph:
        return (_musique_label(row) for _, row in JsonFile(path, row=_MusiqueRow).items("record"))
    rows = JsonFile(path, row=_PairsRow[Raw] if trusted else _PairsRow[list[_Outline]]).items("record")
    return (_pairs_label(row, trusted) for _, row in rows)


def _pairs_label(row: _PairsRow[Any], trusted: bool) -> Label:
    lacks_gold = dangling = False
    for title, sentence in () if trusted else row.supporting_facts or ():
        lengths = [len(paragraph.sentences) for paragraph in row.context if paragraph.title == title]
        lacks_gold |= bool(row.context) and not lengths
        dangling |= bool(lengths) and not 0 <= sentence < max(lengths)
    return _label(row, row._id, False, facts=row.supporting_facts, lacks_gold=lacks_gold, dangling=dangling)


def _musique_label(row: _MusiqueRow) -> Label:
    support = [paragraph.idx for paragraph in row.paragraphs if paragraph.is_supporting] if row.paragraphs else None
    return _label(row, row.id, True, support=support, paragraphs=[(each.idx, each.title) for each in row.paragraphs])


def _label(row: _Row, id: str, by_paragraph: bool, **support: Any) -> Label:
    named = (row.dataset or row.data_source or "").lower()
    signs = Signs(id, row.type, row.level, named, row.entity_ids is not None, row.evidences is not None)
    dataset = DATASETS[row.urqa_dataset] if row.urqa_dataset else recognise(signs)[0]
    if dataset.by_paragraph != by_paragraph:
        raise ValueError("only the context can tell this row's dataset")
    is_derived = row.source_id is not None or row.rule is not None or row.old_answer is not None
    return Label(
        id=id,
        key=record_key(id, row.answerable),
        source_key=record_key(row.source_id or id, row.answerable),
        dataset=dataset.name,
        question=row.question,
        answer=row.answer,
        aliases=row.answer_aliases,
        aliases_count=row.aliases_count or dataset.counts_aliases,
        type=row.type or type_in_id(id),
        rule=row.rule,
        verified=row.verified,
        answerable=row.answerable,
        answer_id=row.answer_id,
        evidences=row.evidences,
        evidences_id=row.evidences_id,
        hops=row.hops if is_derived else None,
        **(_of_split(row) if is_derived else {}),
        **support,
    )
