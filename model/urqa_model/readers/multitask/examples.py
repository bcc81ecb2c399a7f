"""The multi-task model's training examples. Each depends only on the seed, the epoch and its number."""

from collections.abc import Sequence

from urqa.core import Record, UrqaError
from urqa.edit import with_paragraphs
from urqa.runtime import track
from urqa_model.readers.multitask.augment.dice import Dice
from urqa_model.readers.multitask.augment.distractors import with_distractors
from urqa_model.readers.multitask.augment.makers import makers_by_epoch
from urqa_model.readers.multitask.augment.swaps import Swaps
from urqa_model.readers.multitask.batch import Batch, Targets, make_batch, make_targets
from urqa_model.readers.multitask.description import Coverage
from urqa_model.readers.multitask.features import Featuriser
from urqa_model.readers.multitask.labels import AnswerType, find_labels
from urqa_model.readers.multitask.selection import Ranker
from urqa_model.readers.multitask.settings import Settings

_SWAPPED_PERCENT = 75
_MEASURED_EXAMPLES = 2000


class Examples:
    """An epoch has the training records, and then the new questions."""

    def __init__(self, records: Sequence[Record], settings: Settings, ranker: Ranker, featurise: Featuriser) -> None:
        self._records, self._settings, self._featurise = records, settings, featurise
        self._selected = [_select(record, ranker, settings) for record in track(records, "Selecting paragraphs")]
        triples = (triple for record in records for triple in record.evidences or ())
        self.relations = sorted({relation for _, relation, _ in triples}) if "ent" in settings.tasks else []
        self._classes = {relation: number for number, relation in enumerate(self.relations, 1)}
        self._swap = Swaps(records) if "swaps" in settings.augment else None
        # For each example of an epoch, what makes it in each epoch. None stands for a training record.
        self._makers = [*[None] * (settings.repeats * len(records)), *makers_by_epoch(records, settings)]
        if not self._makers:
            raise UrqaError("With repeats=0 and no new questions, there is nothing to train on.")

    def __len__(self) -> int:
        return len(self._makers)

    def record(self, epoch: int, number: int) -> Record:
        dice = Dice(self._settings.seed, f"example/{epoch}/{number}")
        source, makers = number % len(self._records), self._makers[number]
        record = (makers and makers[min(epoch, len(makers) - 1)](dice)) or self._selected[source]
        if "distractors" in self._settings.augment:
            record = with_distractors(record, self._records[source].paragraphs, self._records, dice)
        return self._swap(record, dice) if self._swap and dice.chance(_SWAPPED_PERCENT) else record

    def batch(self, epoch: int, numbers: Sequence[int]) -> tuple[Batch, Targets]:
        records = [self.record(epoch, number) for number in numbers]
        features = self._featurise(records)
        labels = [find_labels(*each, self._classes) for each in zip(records, features, strict=True)]
        return make_batch(features), make_targets(features, labels)

    def survey(self) -> tuple[Coverage, int]:
        """What the features keep of the records' labels, and a length that the first epoch's inputs reach."""
        coverage, lengths = Coverage(records=len(self._records)), []
        for record in track(self._selected, "Checking labels"):
            (features,) = self._featurise([record])
            labels = find_labels(record, features, self._classes)
            coverage.answers_without_span += (
                labels.answer_type == AnswerType.NO_ANSWER and record.answerable is not False
            )
            coverage.truncated += bool(features.cuts)
            coverage.triples += len(record.evidences or ())
            coverage.reachable_triples += labels.reachable
            lengths.append(len(features.ids))
        if "distractors" in self._settings.augment:
            made = (self.record(0, number) for number in range(min(len(self), _MEASURED_EXAMPLES)))
            longest = max(made, key=lambda record: sum(len(paragraph.text) for paragraph in record.paragraphs))
            lengths.append(len(self._featurise([longest])[0].ids))
        return coverage, max(lengths)


def _select(record: Record, ranker: Ranker, settings: Settings) -> Record:
    positions = ranker.select(record, required=record.gold)
    if settings.gold_paragraphs and record.gold:
        positions = [at for at in positions if at in record.gold]
    return with_paragraphs(record, positions)
