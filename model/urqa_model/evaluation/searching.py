"""A run in which the system has a corpus in place of each question's paragraphs."""

from dataclasses import replace as changed

from msgspec.structs import replace

from urqa import Corpus, Passage
from urqa.core import Paragraph, Prediction, Record, UrqaError
from urqa.corpora import Pools, StoredPools, read_corpora
from urqa.runtime import Digest, StrPath, track
from urqa.text import split_sentences
from urqa_model.evaluation.journal import input_hash
from urqa_model.evaluation.selection import ChosenSplit
from urqa_model.readers.retrieval import RETRIEVERS


class Searching:
    """Without a `folder` of corpora they are pooled in memory. Without a `retriever` the system searches itself."""

    def __init__(self, source: StrPath, folder: StrPath | None, retriever: str | None) -> None:
        if retriever is not None and retriever not in RETRIEVERS:
            raise UrqaError(f"{retriever!r} is not a retriever. Choose from: {', '.join(RETRIEVERS)}.")
        self.pools, self._folder, self._retriever = Pools.of(source), folder, retriever
        self.settings = {"corpus": "pooled"} | ({"retriever": retriever} if retriever else {})
        if folder is not None:
            self.pools = StoredPools(self.pools, folder)
            self.settings |= self.pools.settings
        # Splits are gone through twice, first for the bill.
        self._found: dict[str, dict[str, list[Passage]]] = {}

    def split(self, split: ChosenSplit) -> ChosenSplit:
        """With what the system is shown of each question that the corpus can answer."""
        if self._retriever is None:
            corpus, asked = self._corpus_and_questions(split)
            shown = {key: replace(record, paragraphs=[]) for key, record in asked.items()}
            inputs = {key: str(Digest(f"{input_hash(each)}/{corpus.hash}".encode())) for key, each in shown.items()}
            return changed(split, shown=shown, inputs=inputs, corpus=corpus)
        if split.name not in self._found:
            corpus, asked = self._corpus_and_questions(split)
            retrieve, keys = RETRIEVERS[self._retriever], track(list(asked), f"Retrieving for {split.name}")
            self._found[split.name] = {key: retrieve(corpus.index, asked[key].question) for key in keys}
        shown = {key: _with_passages(split.shown[key], found) for key, found in self._found[split.name].items()}
        return changed(split, shown=shown, inputs={key: input_hash(each) for key, each in shown.items()})

    def _corpus_and_questions(self, split: ChosenSplit) -> tuple[Corpus, dict[str, Record]]:
        pool = self.pools.pool(split.name)
        corpus = Corpus.of_pool(split.name, pool) if self._folder is None else read_corpora(self._folder)[split.name]
        return corpus, {key: record for key, record in split.shown.items() if key not in pool.left_out}

    def completed(self, split: str, key: str, prediction: Prediction) -> Prediction:
        """A reader's support points into the retrieved passages, whose sentences the gold does not number."""
        if self._retriever is None:
            return prediction
        retrieved = [passage.id for passage in self._found[split][key]]
        return replace(prediction, facts=None, paragraphs=None, retrieved=retrieved)


def _with_passages(record: Record, passages: list[Passage]) -> Record:
    paragraphs = [
        Paragraph(each.title, split_sentences(each.text) if record.by_title else [each.text]) for each in passages
    ]
    return replace(record, paragraphs=paragraphs)
