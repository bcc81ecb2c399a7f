"""BM25 over passages, on bm25s."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from urqa.formats.passages import Passage
from urqa.text.tokens import paragraph_name, stopwords, unescape, words

Scores = NDArray[np.float32]


def terms(text: str) -> list[str]:
    common = stopwords()
    return [word for word in words(text) if word not in common]


class Index:
    """With Lucene's formula and bm25s's defaults, over each passage's title and text, without stemming."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = list(passages)
        self._texts = _indexed(f"{unescape(each.title)} {each.text}" for each in self.passages)

    def scores(self, query: list[str]) -> Scores:
        return self._texts(query)

    def linked(self, names: list[str]) -> Scores:
        """Scores by title alone, for the passages that a text with these names may link to."""
        return self._titles(names)

    @cached_property
    def _titles(self) -> Callable[[list[str]], Scores]:
        return _indexed(paragraph_name(each.title) for each in self.passages)

    def best(self, scores: Scores, count: int) -> list[Passage]:
        """Only passages that share a term. Ties go by the corpus's order."""
        found = np.flatnonzero(scores > 0)
        if len(found) > count > 0:
            found = found[scores[found] >= np.partition(scores[found], -count)[-count]]
        return [self.passages[at] for at in found[np.argsort(-scores[found], kind="stable")][:count].tolist()]

    def search(self, query: str, count: int) -> list[Passage]:
        return self.best(self.scores(terms(query)), count)


def _indexed(texts: Iterable[str]) -> Callable[[list[str]], Scores]:
    import bm25s

    # bm25s needs a term in its vocabulary, and one in each query.
    documents, index = [terms(text) or ["."] for text in texts], bm25s.BM25()
    index.index(documents or [["."]], show_progress=False)
    return lambda query: index.get_scores(query) if query else np.zeros(len(documents), np.float32)
