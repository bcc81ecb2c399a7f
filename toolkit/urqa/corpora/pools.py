"""Each split's corpus, as the original's passages with some taken out and others put in.

A pool depends on the suite alone, so the scorer can work it out again where it is not given the corpora on disk.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from urqa.chains.depths import hop_depths
from urqa.core.record import Paragraph, Record, source_among
from urqa.core.seeded import drawn
from urqa.core.split import NO_GOLD_PARAGRAPH, UNANSWERABLE
from urqa.corpora.changes import Change, Changes, change_of
from urqa.datasets.registry import DATASETS
from urqa.formats.labels import data_hash
from urqa.formats.passages import Passage, passage_of
from urqa.formats.records import Source, stream_records
from urqa.runtime.files import Digest
from urqa.runtime.memory import collector_paused
from urqa.suites.manifest import declared, find_splits, is_suite, split_entry

ONLY_SELECTS = "it only removes or reorders paragraphs, which a pooled corpus undoes"
NO_SOURCE = "the original lacks its source question"


class GoldPassage(Struct, frozen=True, gc=False, array_like=True):
    # None where the record names the title and lacks the text.
    id: str | None
    title: str
    # Counted from the question. 0 where that is not known.
    hop: int


class Query(Struct, frozen=True, gc=False, array_like=True):
    question: str
    answers: list[str]
    gold: list[GoldPassage]
    # The titles of the paragraphs that the question came with.
    titles: list[str]


@dataclass
class Pooled:
    original: Mapping[str, Passage]
    added: dict[str, Passage] = field(default_factory=dict)
    removed: set[str] = field(default_factory=set)
    # Both by `Record.key`. A question that is left out has its reason, and still has its query.
    queries: dict[str, Query] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    def get(self, id: str) -> Passage | None:
        return self.added.get(id) or (None if id in self.removed else self.original.get(id))

    def put(self, passages: Iterable[Passage], *, instead_of: Set[str]) -> None:
        self.added = {passage.id: passage for passage in passages}
        self.removed = set(instead_of - self.added.keys())
        for id in self.added.keys() & self.original.keys():
            del self.added[id]

    @cached_property
    def ids(self) -> list[str]:
        """In the order of the hashes, so that no position marks a gold passage."""
        return sorted([*(self.original.keys() - self.removed), *self.added])

    def passages(self) -> Iterator[Passage]:
        is_all_new = len(self.ids) == len(self.added)
        return map((self.added if is_all_new else {**self.original, **self.added}).__getitem__, self.ids)

    @property
    def hash(self) -> str:
        return str(Digest("".join(self.ids).encode()))


class Pools:
    """The pools of a suite, or of one split that stands alone."""

    def __init__(self, splits: Mapping[str, Source], suite: Path | None = None) -> None:
        self.splits, self.suite = splits, suite
        self.first = next(iter(splits))
        # For each question of the first split: the ids of its paragraphs, and the positions of the gold ones.
        self._sources: dict[str, tuple[list[str], list[int]]] = {}

    @classmethod
    def of(cls, source: Source) -> Self:
        """A file of a suite is pooled with that suite's original."""
        if not isinstance(source, str | os.PathLike):
            return cls({"original": source})
        splits = find_splits(source)
        if is_suite(source):
            return cls(splits, Path(source))
        entry = split_entry(source, next(iter(splits)))
        return cls.of(Path(source).parent) if entry and entry.file == Path(source).name else cls(splits)

    def why_not(self, name: str) -> str | None:
        """Why a split means nothing in a pool."""
        return ONLY_SELECTS if name != self.first and "paragraphs" in self._keeps(name) else None

    def data_hash(self, name: str) -> str:
        return data_hash(self.splits[name], self._records(name))

    def pads(self, name: str) -> bool:
        """Whether the split only adds sentences, so that any question's version of a page serves every question."""
        return {"question", "answer", "support", "sentences"} <= self._keeps(name)

    @cached_property
    @collector_paused()
    def original(self) -> Pooled:
        passages: dict[str, Passage] = {}
        pool = Pooled(passages)
        for record in self._records(self.first):
            own = list(map(passage_of, record.paragraphs))
            # Of texts that differ only in spaces, the least stands, whatever the order of the file.
            for passage in own:
                if passages.setdefault(passage.id, passage).text > passage.text:
                    passages[passage.id] = passage
            ids = [passage.id for passage in own]
            self._sources[record.key] = ids, record.gold
            self._ask(pool, record, ids)
        return pool

    @collector_paused()
    def pool(self, name: str) -> Pooled:
        original = self.original
        if name == self.first:
            return original
        pool = Pooled(original.original)
        fill = self._share if "context" in self._keeps(name) else self._pad if self.pads(name) else self._change
        fill(pool, self._records(name))
        return pool

    def _keeps(self, name: str) -> set[str]:
        declaration = declared(self.suite, name) if self.suite else None
        return set(declaration.keeps if declaration else ())

    def _records(self, name: str) -> Iterator[Record]:
        return stream_records(self.splits[name], answers_alone=True)

    def _source(self, pool: Pooled, record: Record) -> tuple[list[str], list[int]] | None:
        source = self._sources.get(source_among(self._sources, record.key, record.source_key))
        if source is None:
            pool.left_out[record.key] = NO_SOURCE
        return source

    def _ask(self, pool: Pooled, record: Record, ids: list[str]) -> None:
        depths = hop_depths(record)
        # A context may hold one passage twice.
        found = {ids[at]: at for at in record.gold[::-1]}
        gold = [GoldPassage(id, record.paragraphs[at].title, depths.get(at, 0)) for id, at in reversed(found.items())]
        if missing := {fact.title: None for fact in record.facts or () if fact.paragraph is None}:
            gold += [GoldPassage(None, title, 0) for title in missing]
            pool.left_out[record.key] = NO_GOLD_PARAGRAPH
        if record.answerable is False:
            pool.left_out[record.key] = UNANSWERABLE
        answers = DATASETS[record.dataset].accepted(record)
        pool.queries[record.key] = Query(record.question, answers, gold, [each.title for each in record.paragraphs])

    def _share(self, pool: Pooled, records: Iterable[Record]) -> None:
        for record in records:
            if source := self._source(pool, record):
                self._ask(pool, record, source[0])

    def _pad(self, pool: Pooled, records: Iterable[Record]) -> None:
        """Each page takes its version from the question with the least key."""
        versions: dict[str, tuple[str, Paragraph]] = {}
        sources = {}
        for record in records:
            if source := self._source(pool, record):
                key = record.key
                sources[key] = source_among(self._sources, key, record.source_key)
                for id, paragraph in zip(source[0], record.paragraphs, strict=True):
                    if (other := versions.get(id)) is None or key < other[0]:
                        versions[id] = key, paragraph
        new = {id: passage_of(paragraph) for id, (_, paragraph) in versions.items()}
        pool.put(new.values(), instead_of=new.keys())
        for key, source_key in sources.items():
            query = self.original.queries[source_key]
            gold = [GoldPassage(new[old.id].id, old.title, old.hop) if old.id else old for old in query.gold]
            pool.queries[key] = replace(query, gold=gold)
            if reason := self.original.left_out.get(source_key):
                pool.left_out[key] = reason

    def _change(self, pool: Pooled, records: Iterable[Record]) -> None:
        """Where two questions cannot share a corpus, the one that `--limit` would take first stays."""
        wanted: dict[str, Change] = {}
        for record in records:
            if source := self._source(pool, record):
                own = list(map(passage_of, record.paragraphs))
                self._ask(pool, record, [passage.id for passage in own])
                if record.key not in pool.left_out:
                    wanted[record.key] = change_of(record, own, [pool.original[id] for id in source[0]], source[1])
        changes = Changes(pool.original)
        for key in drawn(wanted, 0):
            if reason := changes.admit(wanted[key]):
                pool.left_out[key] = reason
        changed = changes.pages()
        pool.put(chain(changes.invented.values(), *changed.values()), instead_of=changed.keys())
