"""Which splits, and which of their questions, a run covers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from urqa.core import Record, UrqaError, drawn
from urqa.formats import read_records, warn_about_gaps
from urqa.runtime import Digest, StrPath, log
from urqa.splits import declaration, seeded_name, split_family
from urqa.suites import find_splits
from urqa_model.evaluation.journal import input_hash

# Small splits are predicted together up to this size, so that batches and request queues stay full between them.
_GROUP_RECORDS = 4096


@dataclass(frozen=True)
class ChosenSplit:
    name: str
    file: StrPath
    records: list[Record]
    # The input hash of each record, by its key.
    inputs: dict[str, str]


class Selection:
    """Iterates over the chosen splits, the original first, and reads each only when its turn comes.

    Questions are chosen in the original split, and every other split gives the records that were made from them.
    """

    def __init__(self, source: StrPath, wanted: Sequence[str]) -> None:
        self._source = source
        self._files = find_splits(source)
        self._names = _pick(list(self._files), [wanted] if isinstance(wanted, str) else wanted)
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

    def __iter__(self) -> Iterator[ChosenSplit]:
        for name in self._names:
            file = self._files[name]
            records = self._original if name == self._base else read_records(file)
            records = [record for record in records if self._source_id(record) in self._chosen]
            yield ChosenSplit(name, file, records, {record.key: input_hash(record) for record in records})

    def groups(self) -> Iterator[list[ChosenSplit]]:
        group: list[ChosenSplit] = []
        for split in self:
            group.append(split)
            if sum(len(member.records) for member in group) >= _GROUP_RECORDS:
                yield group
                group = []
        if group:
            yield group

    def _source_id(self, record: Record) -> str:
        """The id of the question that a record stands for. MuSiQue-Full's twins share one, and so stay together.

        An original that was itself derived has `source_id`s from outside the suite, which its copies inherit.
        """
        return record.id if record.id in self._original_ids else record.source_id or record.id


def _pick(names: list[str], wanted: Sequence[str]) -> list[str]:
    families = dict.fromkeys(split_family(name)[0] for name in names)
    for name in wanted:
        if name not in names and name not in families:
            raise UrqaError(f"There is no split called {name!r}. Choose from: {', '.join(families)}.")
    if not wanted:
        return names
    kept = {names[0], *wanted}
    # A cut is measured against the same records uncut.
    for name in wanted:
        if (declared := declaration(name)) and declared.cut_from:
            kept.add(seeded_name(declared.cut_from, split_family(name)[1]))
    return [name for name in names if name in kept or split_family(name)[0] in kept]
