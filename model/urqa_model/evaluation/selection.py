"""Which splits, and which of their questions, a run covers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from urqa import Corpus
from urqa.core import Record, UrqaError, drawn
from urqa.formats import read_records, warn_about_gaps
from urqa.runtime import Digest, StrPath, log
from urqa.suites import chosen_splits, find_splits
from urqa_model.evaluation.journal import input_hash

# Small splits are predicted together up to this size, so that batches and request queues stay full between them.
_GROUP_RECORDS = 4096


@dataclass(frozen=True)
class ChosenSplit:
    name: str
    file: StrPath
    records: list[Record]
    # By its key, each record that the system is asked, with the paragraphs that it gets, and the hash of that input.
    shown: dict[str, Record]
    inputs: dict[str, str]
    # For a system that searches by itself.
    corpus: Corpus | None = None


class Selection:
    """Iterates over the chosen splits, the original first, and reads each only when its turn comes.

    Questions are chosen in the original split, and every other split gives the records that were made from them.
    """

    def __init__(self, source: StrPath, wanted: Sequence[str]) -> None:
        self._source = source
        self._files = find_splits(source)
        self._names = chosen_splits(list(self._files), [wanted] if isinstance(wanted, str) else wanted)
        self._base = self._names[0]
        # Looking a split up checks it, and a damaged one should stop the run before anything is predicted.
        for name in self._names:
            self._files[name]
        self._original = read_records(self._files[self._base])
        warn_about_gaps(self._original, self._base)
        self._original_ids = {record.id for record in self._original} if self._base == "original" else set()
        self._chosen = {self._source_id(record) for record in self._original}
        self.data_hash = str(Digest("".join(sorted(map(input_hash, self._original))).encode()))
        self.segmented = all(record.segmented for record in self._original)
        self.left_out = 0
        # For the run's signature.
        self.settings: dict[str, str] = {}

    def narrow(self, *, limit: int | None, seed: int, trained_on: Callable[[Record], bool], keep_trained: bool) -> None:
        """Leave out the questions that the system was trained on, then draw `limit` of the others."""
        if limit is not None and limit < 1:
            raise UrqaError(f"--limit is {limit}. Give a number of questions, 1 or more.")
        seen = {self._source_id(record) for record in self._original if trained_on(record)}
        if seen and keep_trained:
            self.settings["trained-on"] = "kept"
            log.warning("The model was trained on %s of these questions, so its scores are inflated.", f"{len(seen):,}")
        elif seen == self._chosen:
            raise UrqaError(
                f"The model was trained on every question of {self._source}. "
                "Give a dev file, or pass --keep-trained to score them all the same."
            )
        else:
            self._chosen -= seen
            self.left_out = len(seen)
        if limit is not None and limit < len(self._chosen):
            self._chosen = set(drawn(self._chosen, seed)[:limit])
            self.settings |= {"limit": str(limit), "limit-seed": str(seed)}

    def leave_out(self, why_not: Callable[[str], str | None]) -> dict[str, str]:
        """Drop the splits for which there is a reason, and return those reasons."""
        reasons = {name: reason for name in self._names if (reason := why_not(name))}
        self._names = [name for name in self._names if name not in reasons]
        return reasons

    def __iter__(self) -> Iterator[ChosenSplit]:
        for name in self._names:
            file = self._files[name]
            records = self._original if name == self._base else read_records(file)
            shown = {record.key: record for record in records if self._source_id(record) in self._chosen}
            inputs = {key: input_hash(record) for key, record in shown.items()}
            yield ChosenSplit(name, file, list(shown.values()), shown, inputs)

    def _source_id(self, record: Record) -> str:
        """The id of the question that a record stands for. MuSiQue-Full's twins share one, and so stay together.

        An original that was itself derived has `source_id`s from outside the suite, which its copies inherit.
        """
        return record.id if record.id in self._original_ids else record.source_id or record.id


def grouped(splits: Iterable[ChosenSplit]) -> Iterator[list[ChosenSplit]]:
    """Splits that are predicted together. One that has a corpus of its own is a group of its own."""
    group: list[ChosenSplit] = []
    for split in splits:
        group.append(split)
        if split.corpus or sum(len(member.records) for member in group) >= _GROUP_RECORDS:
            yield group
            group = []
    if group:
        yield group
