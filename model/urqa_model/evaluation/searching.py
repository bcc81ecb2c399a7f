"""A run in which the system has a corpus in place of each question's paragraphs."""

from dataclasses import replace as changed

from msgspec.structs import replace

from urqa import Corpus, Passage
from urqa.core import Paragraph, Prediction, Record, UrqaError
from urqa.corpora import Pools, read_corpora, read_listing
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
            self._listing = listing = read_listing(folder)
            self._check(self.pools.first, self.pools.original.hash)
            if listing.background:
                self.settings["background"] = read_corpora(folder)[self.pools.first].hash[:12]
        # Splits are gone through twice, first for the bill.
        self._found: dict[str, dict[str, list[Passage]]] = {}

    def why_not(self, name: str) -> str | None:
        absent = self._folder is not None and name not in self._listing.splits
        return self.pools.why_not(name) or ("the folder of corpora lacks it" if absent else None)

    def split(self, split: ChosenSplit) -> ChosenSplit:
        """With what the system is shown of each question that the corpus can answer."""
        pool = self.pools.pool(split.name)
        if self._folder is None:
            corpus = Corpus.of_pool(split.name, pool)
        else:
            self._check(split.name, pool.hash)
            corpus = read_corpora(self._folder)[split.name]
        asked = {key: record for key, record in split.shown.items() if key not in pool.left_out}
        if self._retriever is None:
            shown = {key: replace(record, paragraphs=[]) for key, record in asked.items()}
            inputs = {key: str(Digest(f"{input_hash(each)}/{corpus.hash}".encode())) for key, each in shown.items()}
            return changed(split, shown=shown, inputs=inputs, corpus=corpus)
        if split.name not in self._found:
            retrieve, keys = RETRIEVERS[self._retriever], track(list(asked), f"Retrieving for {split.name}")
            self._found[split.name] = {key: retrieve(corpus.index, asked[key].question) for key in keys}
        found = self._found[split.name]
        shown = {key: _with_passages(record, found[key]) for key, record in asked.items()}
        return changed(split, shown=shown, inputs={key: input_hash(each) for key, each in shown.items()})

    def completed(self, split: str, key: str, prediction: Prediction) -> Prediction:
        """A reader's support points into the retrieved passages, whose sentences the gold does not number."""
        if self._retriever is None:
            return prediction
        retrieved = [passage.id for passage in self._found[split][key]]
        return replace(prediction, facts=None, paragraphs=None, retrieved=retrieved)

    def _check(self, name: str, hash: str) -> None:
        entry = self._listing.splits.get(name)
        if entry is None or entry.hash != hash:
            raise UrqaError(f"{self._folder} was pooled from another {name}. Run `urqa-data corpus` on this suite.")


def _with_passages(record: Record, passages: list[Passage]) -> Record:
    paragraphs = [
        Paragraph(each.title, split_sentences(each.text) if record.segmented else [each.text]) for each in passages
    ]
    return replace(record, paragraphs=paragraphs)
