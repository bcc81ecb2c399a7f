"""A folder of corpora, as `corpus` writes it.

DIR/<split>/               the corpus, its questions and their relevance labels, in the layout's files
DIR/<split>/changes.json   the ids of the passages that it has added to the original's corpus, and removed from it
DIR/<split>/pool.json      what `score` needs of the corpus, which spares it the pooling
DIR/left_out.jsonl         the split, id and reason of each question that is in no file
DIR/corpora.json           the `Corpora`
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Struct

from urqa.core.errors import UrqaError
from urqa.core.version import VERSION
from urqa.corpora.bm25 import Index
from urqa.corpora.layouts import LAYOUTS, LayoutName
from urqa.corpora.pools import GoldPassage, Pooled, Pools, Query
from urqa.formats.passages import Passage, read_passages
from urqa.runtime.files import StrPath, has_hash, json_bytes, read_stored

FORMAT_VERSION = 1
LISTING, CHANGES, POOL, LEFT_OUT = "corpora.json", "changes.json", "pool.json", "left_out.jsonl"


class CorpusEntry(Struct, kw_only=True):
    # Of the split that was pooled, and of its passages. Splits with the same passages can share an index.
    data_hash: str
    hash: str
    passages: int
    # Against the original's corpus.
    added: int
    removed: int
    queries: int
    # Questions that cannot share the corpus, by reason.
    left_out: dict[str, int]


class Corpora(Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    urqa_version: str = VERSION
    layout: LayoutName
    splits: dict[str, CorpusEntry]
    # Splits that have no corpus, each with the reason.
    left_out: dict[str, str] = {}
    # The background's passages that are in every corpus, and those that gave way to the suite's or were repeats.
    background: int = 0
    background_dropped: int = 0
    files: dict[str, str] = {}


@dataclass(frozen=True)
class Corpus:
    """What a system may search for the questions of one split. Iterate over it for its passages."""

    name: str
    # Equal for splits whose passages are the same, so key your own indexes by it.
    hash: str
    # The file of passages, if the corpus is on disk.
    path: Path | None
    _passages: Callable[[], Iterator[Passage]] = field(repr=False)

    @classmethod
    def of_pool(cls, name: str, pool: Pooled) -> Self:
        return cls(name, pool.hash, None, pool.passages)

    def __iter__(self) -> Iterator[Passage]:
        return self._passages()

    @cached_property
    def index(self) -> Index:
        return Index(self)

    def search(self, query: str, count: int = 10) -> list[Passage]:
        """The best passages by BM25."""
        return self.index.search(query, count)


def read_listing(folder: StrPath) -> Corpora:
    path = Path(folder) / LISTING
    if not path.is_file():
        raise UrqaError(f"{folder} has no {LISTING}. Give the --out folder of `urqa-data corpus`.")
    advice = "Write the corpora again, into another folder."
    return read_stored(path, Corpora, version=FORMAT_VERSION, expected="a list of corpora", advice=advice)


def read_corpora(folder: StrPath) -> dict[str, Corpus]:
    """The corpora in a folder that `corpus` wrote, by split. Each file is checked when it is read."""
    listing = read_listing(folder)
    files = {name: f"{name}/{LAYOUTS[listing.layout].corpus.format(name)}" for name in listing.splits}
    hashes = {name: listing.files.get(file, "") for name, file in files.items()}
    paths = {name: Path(folder, file) for name, file in files.items()}
    return {
        name: Corpus(name, hashes[name], path, partial(_checked_passages, path, hashes[name]))
        for name, path in paths.items()
    }


def _checked_passages(path: Path, hash: str) -> Iterator[Passage]:
    return read_passages(_checked(path, hash))


def _checked(path: Path, hash: str) -> Path:
    if not has_hash(path, [hash]):
        raise UrqaError(f"{path} is missing or has changed since it was written. Write the corpora again.")
    return path


class _Outline(Struct):
    # By id, of the passages that the split adds. The original adds all of its own.
    titles: dict[str, str]
    removed: list[str]
    gold: dict[str, list[GoldPassage]]
    left_out: dict[str, str]


def outline(pool: Pooled, removed: list[str], *, is_first: bool) -> bytes:
    titles = {id: passage.title for id, passage in (pool.original if is_first else pool.added).items()}
    gold = {key: query.gold for key, query in pool.queries.items()}
    return json_bytes(_Outline(titles, removed, gold, pool.left_out), indent=0)


class StoredPools(Pools):
    """The same pools, from the folder of corpora that was written from them. They hold ids and titles, and no text."""

    def __init__(self, pools: Pools, folder: StrPath) -> None:
        super().__init__(pools.splits, pools.suite)
        self._folder, self._listing = Path(folder), read_listing(folder)
        self._check(self.first)

    @property
    def settings(self) -> dict[str, str]:
        """For a run's signature."""
        return {"background": read_corpora(self._folder)[self.first].hash[:12]} if self._listing.background else {}

    def why_not(self, name: str) -> str | None:
        absent = None if name in self._listing.splits else "the folder of corpora lacks it"
        return super().why_not(name) or self._listing.left_out.get(name, absent)

    @cached_property
    def original(self) -> Pooled:
        pool = self._read(self.first, {})
        return Pooled(pool.added, queries=pool.queries, left_out=pool.left_out)

    def pool(self, name: str) -> Pooled:
        return self.original if name == self.first else self._read(name, self.original.original)

    def _check(self, name: str) -> None:
        entry = self._listing.splits.get(name)
        if entry is None or entry.data_hash != self.data_hash(name):
            raise UrqaError(f"{self._folder} was pooled from another {name}. Run `urqa-data corpus` on this data.")

    def _read(self, name: str, original: Mapping[str, Passage]) -> Pooled:
        self._check(name)
        path = _checked(self._folder / name / POOL, self._listing.files.get(f"{name}/{POOL}", ""))
        found = msgspec.json.decode(path.read_bytes(), type=_Outline)
        added = {id: Passage(id, title, "") for id, title in found.titles.items()}
        queries = {key: Query("", [], gold, []) for key, gold in found.gold.items()}
        return Pooled(original, added, set(found.removed), queries, found.left_out)
