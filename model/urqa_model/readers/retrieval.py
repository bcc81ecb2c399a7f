"""Retrievers that put any reader behind a corpus."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, zip_longest

from urqa import Passage
from urqa.core import DEPTHS, Prediction, Record
from urqa.corpora import Index, terms
from urqa.text import WORD
from urqa_model.readers.base import Reader

PASSAGES = DEPTHS[-1]
# How many passages of the first round are followed.
_FOLLOWED = 2


def bm25(index: Index, question: str) -> list[Passage]:
    return index.search(question, PASSAGES)


def bm25_hops(index: Index, question: str) -> list[Passage]:
    """Each first passage is followed by the best one for its names and for the question's words that it lacks."""
    first = index.search(question, PASSAGES)
    asked, followed = terms(question), first[:_FOLLOWED]
    leads = []
    for passage in followed:
        own = set(terms(f"{passage.title} {passage.text}"))
        names = set(terms(" ".join(word for word in WORD.findall(passage.text) if word[0].isupper()))) - set(asked)
        rest = index.scores([term for term in asked if term not in own])
        found = index.best(rest + index.linked(sorted(names)), PASSAGES)
        leads.append([each for each in found if each not in followed])
    pairs = chain.from_iterable([passage, *found[:1]] for passage, found in zip(followed, leads, strict=True))
    others = chain.from_iterable(zip_longest(first[_FOLLOWED:], *(found[1:] for found in leads)))
    return list(dict.fromkeys(filter(None, chain(pairs, others))))[:PASSAGES]


RETRIEVERS: dict[str, Callable[[Index, str], list[Passage]]] = {"bm25": bm25, "bm25-hops": bm25_hops}


class NoReader(Reader):
    """Answers nothing, so that a retriever is scored alone."""

    def settings(self) -> dict[str, str]:
        return {"model": "none"}

    def predict(self, records: Sequence[Record]) -> Iterator[tuple[int, Prediction]]:
        return ((position, Prediction()) for position in range(len(records)))
