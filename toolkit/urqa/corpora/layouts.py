"""The files in which BEIR, FlashRAG and HippoRAG expect a corpus and its questions."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from urqa.corpora.pools import Pooled, Query
from urqa.formats.passages import Passage

LayoutName = Literal["beir", "flashrag", "hipporag"]
QRELS = "qrels/test.tsv"

_lines = msgspec.json.Encoder().encode_lines


@dataclass(frozen=True)
class Layout:
    # File names, in which {} stands for the split's.
    corpus: str
    queries: str
    query: Callable[[str, Query, Pooled], Any]
    # None for a passage as it is.
    passage: Callable[[Passage], Any] | None = None
    # JSON arrays, and not JSON Lines.
    arrays: bool = False

    def block(self, rows: list[Any], *, first: bool = True) -> bytes:
        """Part of a file, which `end` closes."""
        if not self.arrays or not rows:
            return _lines(rows)
        return (b"[\n" if first else b",\n") + _lines(rows)[:-1].replace(b"\n", b",\n")

    def passages(self, passages: Iterable[Passage], *, first: bool = True) -> bytes:
        return self.block(list(map(self.passage, passages) if self.passage else passages), first=first)

    @property
    def end(self) -> bytes:
        return b"\n]\n" * self.arrays


def _hipporag_query(key: str, query: Query, pool: Pooled) -> dict[str, Any]:
    gold = filter(None, (pool.get(each.id or "") for each in query.gold))
    return {
        "id": key,
        "question": query.question,
        "answer": next(iter(query.answers), ""),
        "answer_aliases": query.answers[1:],
        "paragraphs": [{"title": each.title, "text": each.text, "is_supporting": True} for each in gold],
    }


LAYOUTS: dict[str, Layout] = {
    "beir": Layout(
        "corpus.jsonl",
        "queries.jsonl",
        lambda key, query, pool: {"_id": key, "text": query.question},
    ),
    "flashrag": Layout(
        "corpus.jsonl",
        "test.jsonl",
        lambda key, query, pool: {"id": key, "question": query.question, "golden_answers": query.answers},
        lambda each: {"id": each.id, "contents": '"{}"\n{}'.format(each.title.replace("\n", " "), each.text)},
    ),
    "hipporag": Layout("{}_corpus.json", "{}.json", _hipporag_query, arrays=True),
}


def qrels(queries: Mapping[str, Query]) -> bytes:
    writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
    writer.writerow(["query-id", "corpus-id", "score"])
    writer.writerows((key, each.id, 1) for key, query in queries.items() for each in query.gold)
    return text.getvalue().encode()
