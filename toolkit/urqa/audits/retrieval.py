"""The retrieval shortcut: the question alone finds its last paragraph, so a retriever needs no first hop."""

from collections.abc import Iterable
from heapq import heappush, heappushpop
from typing import NamedTuple

from msgspec import Struct

from urqa.audits.common import has_answer, percent
from urqa.chains.depths import hop_depths
from urqa.core.prediction import DEPTHS
from urqa.core.record import Paragraph, Record
from urqa.core.seeded import draws
from urqa.corpora.bm25 import Index
from urqa.formats.passages import passage_of

# As many as most papers pool. Recall depends on the size of a corpus, so a fixed one keeps datasets comparable.
POOLED_QUESTIONS = 1000
TOP = DEPTHS[1]


class RetrievalShortcut(Struct, frozen=True, kw_only=True):
    """Of the `checked` questions that have a later hop, those whose last paragraph is among BM25's first five."""

    flagged: int | None = None
    checked: int = 0
    share: float | None = None
    # The corpus that was searched.
    questions: int = 0
    passages: int = 0
    ids: list[str] = []


class _Drawn(NamedTuple):
    rank: tuple[int, ...]
    key: str
    record: Record


class QuestionSample:
    """The records with the highest hashes of their keys, so that neither order nor size decides them."""

    def __init__(self) -> None:
        self._heap: list[_Drawn] = []

    def see(self, records: Iterable[Record]) -> None:
        for record in records:
            if record.paragraphs:
                push = heappush if len(self._heap) < POOLED_QUESTIONS else heappushpop
                push(self._heap, _Drawn(draws(2, 0, f"pool/{record.key}"), record.key, record))

    def shortcut(self) -> RetrievalShortcut:
        records = sorted((each.record for each in self._heap), key=lambda record: record.key)
        asked = [(record, last) for record in records if (last := _last_paragraphs(record))]
        if not asked:
            return RetrievalShortcut()
        passages = {each.id: each for record in records for each in map(passage_of, record.paragraphs)}
        index = Index(map(passages.__getitem__, sorted(passages)))
        ids = [
            record.key
            for record, last in asked
            if {passage_of(each).id for each in last} <= {each.id for each in index.search(record.question, TOP)}
        ]
        return RetrievalShortcut(
            flagged=len(ids),
            checked=len(asked),
            share=percent(len(ids), len(asked)),
            questions=len(records),
            passages=len(passages),
            ids=ids,
        )


def _last_paragraphs(record: Record) -> list[Paragraph]:
    depths = hop_depths(record) if has_answer(record) else {}
    deepest = max(depths.values(), default=1)
    return [record.paragraphs[at] for at, depth in depths.items() if depth == deepest > 1]
