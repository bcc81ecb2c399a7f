"""New two-hop questions: a training question's form over statements from other training records.

Two statements are chained by making the first paragraph name the subject of the second.
"""

import math
from collections.abc import Callable, Mapping, Sequence, Sized
from typing import TypeVar

from urqa.chains import Operator, compare
from urqa.core import Fact, Record
from urqa.edit import Unsafe, shift_years
from urqa.text import parse_countries, parse_date
from urqa_model.readers.multitask.augment.dice import Dice
from urqa_model.readers.multitask.augment.forms import FIRST, SECOND, Forms
from urqa_model.readers.multitask.augment.statements import StatedTriple, statements
from urqa_model.readers.multitask.augment.swaps import LATEST_YEAR

K = TypeVar("K")

_ATTEMPTS = 50


class TripleQuestions:
    def __init__(self, records: Sequence[Record]) -> None:
        self._forms = Forms()
        self._pool: dict[str, list[StatedTriple]] = {}
        self._by_country: dict[tuple[str, frozenset[str]], list[StatedTriple]] = {}
        for record in records:
            self._forms.learn(record)
        distinct = {(each.title, each.relation): each for record in records for each in statements(record)}
        for each in distinct.values():
            self._pool.setdefault(each.relation, []).append(each)
            self._by_country.setdefault((each.relation, parse_countries(each.object)), []).append(each)
        forms = self._forms
        self._first_hops, self._second_hops = _weighted(forms.phrases), _weighted(forms.frames)
        self._inferences = _weighted(forms.inferences)
        # Ordering dates takes more examples to learn than matching countries does.
        self._comparisons = _weighted(forms.comparisons)
        self._comparisons += 2 * [key for key in self._comparisons if forms.comparisons[key][0].asks != "same"]
        kinds = (
            (self._composed, forms.frames, 5),
            (self._inferred, forms.inferences, 2),
            (self._compared, forms.comparisons, 9),
        )
        self._makers: list[Callable[[Dice], Record | None]] = [
            make for make, known, weight in kinds if known for _ in range(weight)
        ]

    @property
    def possible(self) -> bool:
        return bool(self._makers)

    def __call__(self, dice: Dice) -> Record | None:
        """A record with just its gold paragraphs, in reading order. None if the statements drawn never fit together."""
        make = dice.pick(self._makers)
        return next(filter(None, (make(dice) for _ in range(_ATTEMPTS))), None)

    def _composed(self, dice: Dice) -> Record | None:
        first, second = dice.pick(self._first_hops), dice.pick(self._second_hops)
        form = dice.pick(self._forms.frames[second]).replace(FIRST, dice.pick(self._forms.phrases[first]))
        return self._bridge(form, (first, second), dice)

    def _inferred(self, dice: Dice) -> Record | None:
        relations = dice.pick(self._inferences)
        return self._bridge(dice.pick(self._forms.inferences[relations]), relations, dice)

    def _bridge(self, form: str, relations: Sequence[str], dice: Dice) -> Record | None:
        last = dice.pick(self._pool[relations[-1]])
        # Another place or name, so that the answer cannot be learnt from the paragraph's other words.
        if not parse_date(last.object) and not parse_countries(last.object) and dice.chance(50):
            last = last.pointing_at(dice.pick(self._pool[last.relation]).object)
        # 2Wiki spells a subject without its title's qualifier in bridge questions, and with it in comparisons.
        hops = [
            hop._replace(subject=hop.name) if hop.subject == hop.title else hop
            for hop in self._chain(relations, last, dice)
        ]
        return _record(form.replace(FIRST, _as_asked(hops[0].title, dice)), last.object, hops)

    def _compared(self, dice: Dice) -> Record | None:
        relations = dice.pick(self._comparisons)
        form = dice.pick(self._forms.comparisons[relations])
        one, other = dice.pick(self._pool[relations[-1]]), dice.pick(self._pool[relations[-1]])
        if form.asks != "same":
            one, other = _spread_dates(one, other, dice)
        elif dice.chance(50):
            other = dice.pick(self._by_country[one.relation, parse_countries(one.object)])
        sides = [
            [hop._replace(subject=hop.title) for hop in self._chain(relations, last, dice)] for last in (one, other)
        ]
        names = [_as_asked(side[0].title, dice) for side in sides]
        answer = _verdict(form.asks, one.object, other.object, names)
        if form.text.index(SECOND) < form.text.index(FIRST):
            sides.reverse()
        question = form.text.replace(FIRST, names[0]).replace(SECOND, names[1])
        hops = sides[0] + sides[1]
        # Comparing takes many examples to learn, and short ones cost half as much.
        if dice.chance(60):
            hops = [hop.cut_after(hop.sentence + dice.below(3)) for hop in hops]
        return _record(question, answer, hops) if answer else None

    def _chain(self, relations: Sequence[str], last: StatedTriple, dice: Dice) -> list[StatedTriple]:
        if len(relations) == 1:
            return [last]
        return [dice.pick(self._pool[relations[0]]).pointing_at(last.name), last]


def _weighted(forms: Mapping[K, Sized]) -> list[K]:
    """Each key as often as the square root of its count, so that rare relations get more than their share."""
    return [key for key, seen in forms.items() for _ in range(math.isqrt(len(seen)))]


def _as_asked(title: str, dice: Dice) -> str:
    """2Wiki's questions often capitalise every word of a title."""
    return title.title() if dice.chance(70) else title


def _spread_dates(one: StatedTriple, other: StatedTriple, dice: Dice) -> tuple[StatedTriple, StatedTriple]:
    """Move both paragraphs in time, so that only the dates themselves tell their order."""
    year = 1850 + dice.below(LATEST_YEAR - 1850) if dice.chance(90) else 1100 + dice.below(750)
    reach = dice.pick((10, 30, 60, 100))
    years = [year, min(year + dice.below(2 * reach + 1) - reach, LATEST_YEAR)]
    if dice.chance(50):
        years.reverse()
    return _moved(one, years[0]), _moved(other, years[1])


def _moved(statement: StatedTriple, year: int) -> StatedTriple:
    date = parse_date(statement.object)
    try:
        return statement.rewritten(lambda text: shift_years(text, year - date.year)) if date else statement
    except Unsafe:
        return statement


def _verdict(asks: Operator, one: str, other: str, names: Sequence[str]) -> str | None:
    if asks == "same":
        holds, answers = compare(asks, "country", parse_countries(one), parse_countries(other)), ["yes", "no"]
    else:
        holds, answers = compare(asks, None, parse_date(one), parse_date(other)), list(names)
    return None if holds is None else answers[not holds]


def _record(question: str, answer: str, hops: Sequence[StatedTriple]) -> Record | None:
    if len({hop.name for hop in hops}) < len(hops) or not all(hop.holds for hop in hops):
        return None
    return Record(
        id="new",
        question=question,
        paragraphs=[hop.paragraph for hop in hops],
        answer=answer,
        facts=[Fact(hop.title, hop.sentence, at) for at, hop in enumerate(hops)],
        evidences=[(hop.subject, hop.relation, hop.object) for hop in hops],
    )
