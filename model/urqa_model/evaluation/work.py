"""What a run has to do: the system, the records that it is shown, and which of them have no prediction yet."""

from collections.abc import Iterator, Sequence

from urqa.core import Record, UrqaError
from urqa.runtime import StrPath
from urqa_model.evaluation.journal import Journal
from urqa_model.evaluation.searching import Searching
from urqa_model.evaluation.selection import ChosenSplit, Selection
from urqa_model.evaluation.systems import FunctionReader, System, load_reader
from urqa_model.readers.base import Reader
from urqa_model.readers.retrieval import NoReader


class Work:
    """The arguments are `evaluate`'s. Iterating gives the splits, each read when its turn comes."""

    def __init__(
        self,
        source: StrPath,
        model: System = None,
        *,
        limit: int | None = None,
        budget: int | None = None,
        seed: int = 0,
        splits: Sequence[str] = (),
        keep_trained: bool = False,
        corpus: StrPath | None = None,
        retriever: str | None = None,
    ) -> None:
        self.selection = selection = Selection(source, splits)
        self.searching = None if corpus is None and retriever is None else Searching(source, corpus, retriever)
        self.reader = load_reader(model)
        _check_fit(self.reader, searches=corpus is not None and retriever is None, retriever=retriever)
        pools = self.pools = self.searching.pools if self.searching else None
        # Splits that are not run, each with the reason.
        self.unscored = selection.leave_out(pools.why_not) if pools else {}
        selection.leave_out_trained(self.reader.trained_on, keep_trained=keep_trained)
        selection.draw(
            limit=limit,
            budget=budget,
            seed=seed,
            absent=lambda name: pools.pool(name).left_out.keys() if pools else set(),
        )
        self.settings = selection.settings | (self.searching.settings if self.searching else {})

    def __iter__(self) -> Iterator[ChosenSplit]:
        return map(self.searching.split, self.selection) if self.searching else iter(self.selection)

    def journal(self, run: StrPath | None) -> Journal:
        return Journal(run, self.reader, self.selection.data_hash, segmented=self.selection.segmented)


def pending_inputs(
    splits: Sequence[ChosenSplit], reader: Reader, journal: Journal, stored: set[str]
) -> dict[str, Record]:
    """The blind records that have no prediction yet, by input hash.

    `stored` has the inputs whose predictions come from an earlier call, and which the reader has yet to revise.
    """
    pending = {}
    for split in splits:
        for key, record in split.shown.items():
            if (input := split.inputs[key]) in stored:
                stored.remove(input)
                if revised := reader.revise(record.blind(), journal.predictions.pop(input)):
                    journal.predictions[input] = revised
            if input not in journal.predictions:
                pending[input] = record.blind()
    return pending


def _check_fit(reader: Reader, *, searches: bool, retriever: str | None) -> None:
    if isinstance(reader, NoReader) and retriever is None:
        raise UrqaError("--model none answers nothing, so it needs --retriever bm25 or bm25-hops.")
    if searches and not reader.can_search():
        raise UrqaError(
            "This system reads the paragraphs that it is given, and --corpus gives it none. Add --retriever bm25 or "
            "bm25-hops, or evaluate a function of (record, corpus)."
        )
    if not searches and isinstance(reader, FunctionReader) and not reader.takes(1):
        raise UrqaError(
            "The function needs more than a record. To give it a corpus, pass --corpus without --retriever."
        )
