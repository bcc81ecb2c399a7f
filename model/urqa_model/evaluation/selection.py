"""Which splits, and which of their questions, a run covers."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

from urqa import Corpus
from urqa.core import Record, UrqaError, drawn, key_id, listed
from urqa.formats import read_labels, read_records, warn_about_gaps
from urqa.runtime import Digest, StrPath, log
from urqa.splits import split_family
from urqa.suites import chosen_splits, find_splits
from urqa_model.evaluation.budget import Allotment, allot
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
        wanted = listed(wanted)
        self._names = chosen_splits(list(self._files), wanted)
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
        # Whether splits are named, and the original is not among them.
        self._pairs_only = len(self._names) > 1 and bool(wanted) and self._base not in wanted
        self._allotment: Allotment | None = None
        # For the run's signature.
        self.settings: dict[str, str] = {}
        self.notes: list[str] = []

    def leave_out_trained(self, trained_on: Callable[[Record], bool], *, keep_trained: bool) -> None:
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

    def draw(self, *, limit: int | None, budget: int | None, seed: int, absent: Callable[[str], Set[str]]) -> None:
        """Choose the questions. `absent` gives the keys of a split's records that cannot be asked."""
        if limit is not None and budget is not None:
            raise UrqaError("Give either --limit, a number of questions, or --budget, a number of requests.")
        if limit is not None and limit < 1:
            raise UrqaError(f"--limit is {limit}. Give a number of questions, 1 or more.")
        sizes = {
            name: self._sizes(name, absent(name)) for name in self._names if budget is not None or self._pairs_only
        }
        paired = self._chosen & {id for name, own in sizes.items() if name != self._base for id in own}
        if self._pairs_only and paired and paired < self._chosen & sizes[self._base].keys():
            self._chosen = paired
            self.settings["questions"] = "paired"
            self.notes.append(
                f"Of {self._base}, only the questions that the named splits have were asked, so its scores are theirs. "
                f"--split {self._base} adds the others."
            )
        if budget is not None:
            self._allotment = allot(sizes, drawn(self._chosen & sizes[self._base].keys(), seed), budget, seed)
            taken = {split_family(name)[0] for name in self._names if self._allotment.questions[name]}
            # A seed that drew no question is no gap, as long as its family has another.
            self._names = [n for n in self._names if self._allotment.questions[n] or split_family(n)[0] not in taken]
            self.settings |= {"budget": str(budget), "limit-seed": str(seed)}
        elif limit is not None and limit < len(self._chosen):
            self._chosen = set(drawn(self._chosen, seed)[:limit])
            self.settings |= {"limit": str(limit), "limit-seed": str(seed)}

    @property
    def pair_only(self) -> set[str] | None:
        """Under a budget, the keys of the original questions that are asked only to pair with a smaller split."""
        if self._allotment is None:
            return None
        return {record.key for record in self._original if self._source_id(record) in self._allotment.pair_only}

    def _sizes(self, name: str, absent: Set[str]) -> Counter[str]:
        if name == self._base:
            return Counter(self._source_id(record) for record in self._original if record.key not in absent)
        labels = [label for label in read_labels(self._files[name], trusted=True).labels if label.key not in absent]
        return Counter(each.id if each.id in self._original_ids else key_id(each.source_key) for each in labels)

    def leave_out(self, why_not: Callable[[str], str | None]) -> dict[str, str]:
        """Drop the splits for which there is a reason, and return those reasons."""
        reasons = {name: reason for name in self._names if (reason := why_not(name))}
        self._names = [name for name in self._names if name not in reasons]
        return reasons

    def __iter__(self) -> Iterator[ChosenSplit]:
        for name in self._names:
            file = self._files[name]
            records = self._original if name == self._base else read_records(file)
            chosen = self._allotment.questions[name] if self._allotment else self._chosen
            shown = {record.key: record for record in records if self._source_id(record) in chosen}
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
