"""Which new questions an epoch has."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from urqa.core import Record, Skip, UrqaError
from urqa.splits import adversarial_split
from urqa_model.readers.multitask.augment.comparisons import DRILLS, ComparisonQuestions
from urqa_model.readers.multitask.augment.dice import Dice
from urqa_model.readers.multitask.augment.forms import Forms
from urqa_model.readers.multitask.augment.links import LinkQuestions
from urqa_model.readers.multitask.augment.pairs import PairQuestions
from urqa_model.readers.multitask.augment.pool import StatementPool
from urqa_model.readers.multitask.augment.triples import BridgeQuestions
from urqa_model.readers.multitask.settings import Settings

_TRIPLES = "2Wiki's question types and triples"


class Maker(Protocol):
    possible: bool

    def __call__(self, dice: Dice) -> Record | None:
        """A record with its paragraphs in reading order. None if the parts drawn never fit together."""


def makers_by_epoch(records: Sequence[Record], settings: Settings) -> list[list[Maker]]:
    """For each new question of an epoch, what makes it in the first epochs. The last maker serves all later ones."""
    chosen: list[list[Maker]] = []
    for name, kinds, amount, needs in _augmentations(_unpadded(records), settings):
        if not (possible := list(filter(None, ([maker for maker in kind if maker.possible] for kind in kinds)))):
            raise UrqaError(f"{name} needs {needs}, and the records have none. Leave it out of --augment.")
        chosen += [possible[number % len(possible)] for number in range(round(amount * len(records)))]
    return chosen


def learn_forms(records: Sequence[Record], pool: StatementPool, *, inversions: bool) -> Forms:
    forms, rewrite = Forms(), adversarial_split().make
    for record in records:
        rewritten = rewrite(record, 0) if inversions and record.is_comparison else []
        for each in (record, *([] if isinstance(rewritten, Skip) else rewritten)):
            forms.learn(each)
            forms.learn_unlabelled(each, pool.stated)
    return forms


def _unpadded(records: Sequence[Record]) -> list[Record]:
    """Each question's shortest record. Where a split has added sentences, the first no longer tells the subject."""
    by_length = sorted(records, key=lambda record: -sum(len(paragraph.sentences) for paragraph in record.paragraphs))
    shortest = {(record.id, record.question): record for record in by_length}
    return [record for record in records if shortest[record.id, record.question] is record]


def _augmentations(
    records: Sequence[Record], settings: Settings
) -> Iterator[tuple[str, list[list[Maker]], float, str]]:
    """Each one's name, its kinds of question with their makers by epoch, its amount, and what it needs."""
    augment = settings.augment
    if "triple-questions" in augment or "drills" in augment:
        pool = StatementPool(records)
        forms = learn_forms(records, pool, inversions="inversions" in augment)
        if "triple-questions" in augment:
            kinds: list[list[Maker]] = [[BridgeQuestions(forms, pool)], [ComparisonQuestions(forms, pool)]]
            yield "triple-questions", kinds, settings.triple_questions, _TRIPLES
        if "drills" in augment:
            yield "drills", [[ComparisonQuestions(forms, pool, each) for each in DRILLS]], settings.drills, _TRIPLES
    elif "inversions" in augment:
        raise UrqaError("inversions gives its wordings to triple-questions and drills. Add one of them to --augment.")
    if "link-questions" in augment:
        needs = "sentences that name another paragraph"
        yield "link-questions", [[LinkQuestions(records)]], settings.link_questions, needs
    if "pair-questions" in augment:
        yield "pair-questions", [[PairQuestions(records)]], settings.pair_questions, "two paragraphs of one kind"
