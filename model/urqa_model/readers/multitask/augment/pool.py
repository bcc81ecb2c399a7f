"""The statements that new questions are made of, and their chaining."""

from collections.abc import Sequence

from urqa.core import Record
from urqa.text import parse_countries
from urqa_model.readers.multitask.augment.dice import Dice
from urqa_model.readers.multitask.augment.harvest import harvest
from urqa_model.readers.multitask.augment.statements import StatedTriple, statements

# Labelled statements are few, and they alone show how the dataset spells its answers.
_LABELLED_PERCENT = 40


class StatementPool:
    """The training triples that are stated in so many words, and what rules read from the other paragraphs."""

    def __init__(self, records: Sequence[Record]) -> None:
        labelled = {(each.title, each.relation): each for record in records for each in statements(record)}
        self.stated = {(each.title, each.relation): each for each in harvest(records)} | labelled
        self._labelled: dict[str, list[StatedTriple]] = {}
        self._all: dict[str, list[StatedTriple]] = {}
        self._by_country: dict[tuple[str, frozenset[str]], list[StatedTriple]] = {}
        for each in labelled.values():
            self._labelled.setdefault(each.relation, []).append(each)
        for each in self.stated.values():
            self._all.setdefault(each.relation, []).append(each)
            self._by_country.setdefault((each.relation, parse_countries(each.object)), []).append(each)

    def draw(self, relation: str, dice: Dice) -> StatedTriple:
        labelled = self._labelled.get(relation, [])
        # Ten statements, drawn thousands of times, would be learnt by heart.
        percent = min(_LABELLED_PERCENT, len(labelled) // 2)
        return dice.pick(labelled if dice.chance(percent) else self._all[relation])

    def compatriot(self, other: StatedTriple, dice: Dice) -> StatedTriple:
        return dice.pick(self._by_country[other.relation, parse_countries(other.object)])

    def leading_to(self, last: StatedTriple, relation: str, dice: Dice) -> StatedTriple:
        """A statement whose paragraph is made to name the subject of `last`."""
        return self.draw(relation, dice).pointing_at(last.name)
