"""A folder of corpora, as `corpus` writes it.

DIR/<split>/               the corpus, its questions and their relevance labels, in the layout's files
DIR/<split>/changes.json   the ids of the passages that it has added to the original's corpus, and removed from it
DIR/left_out.jsonl         the split, id and reason of each question that is in no file
DIR/corpora.json           the `Corpora`
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from msgspec import Struct

from urqa.core.errors import UrqaError
from urqa.core.version import VERSION
from urqa.corpora.bm25 import Index
from urqa.corpora.layouts import LAYOUTS, LayoutName
from urqa.corpora.pools import Pool
from urqa.formats.passages import Passage, read_passages
from urqa.runtime.files import StrPath, has_hash, read_stored

FORMAT_VERSION = 1
LISTING, CHANGES, LEFT_OUT = "corpora.json", "changes.json", "left_out.jsonl"


class CorpusEntry(Struct, kw_only=True):
    # Of the split's own passages, without the background. Splits with one hash can share an index.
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
    def of_pool(cls, name: str, pool: Pool) -> Self:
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
        name: Corpus(name, hashes[name], path, partial(_checked, path, hashes[name])) for name, path in paths.items()
    }


def _checked(path: Path, hash: str) -> Iterator[Passage]:
    if not has_hash(path, [hash]):
        raise UrqaError(f"{path} is missing or has changed since it was written. Write the corpora again.")
    return read_passages(path)
