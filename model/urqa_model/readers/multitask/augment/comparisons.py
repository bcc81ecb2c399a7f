"""New comparisons of dates, lifespans and countries: a training question's form over other records' statements."""

from collections.abc import Sequence
from typing import NamedTuple

from urqa.chains import Operator
from urqa.core import Record, Unsafe
from urqa.edit import LAST_YEAR, shift_years
from urqa.text import parse_date
from urqa_model.readers.multitask.augment.dice import Dice, by_root, first_made
from urqa_model.readers.multitask.augment.forms import FIRST, LIFE, SECOND, Forms, as_asked, holds
from urqa_model.readers.multitask.augment.pool import StatementPool
from urqa_model.readers.multitask.augment.statements import StatedTriple, record_of

Side = list[StatedTriple]


class Lesson(NamedTuple):
    """Which comparisons are asked, and how hard they are."""

    asks: tuple[Operator, ...] = ("less", "more", "same", "different")
    # The most triples on each side: two for a director's date, or for a lifespan.
    triples: int = 2
    lifespans: bool = True
    # The least number of years between two dates.
    gap: int = 0
    # Whether a paragraph has more than its supporting sentence.
    whole: bool = True


ANY = Lesson()
# A network that is given everything at once stays at chance. Given these, one in each epoch, it learns in hundreds of
# steps.
DRILLS = (
    Lesson(("less", "more"), triples=1, lifespans=False, gap=15, whole=False),
    Lesson(("less", "more", "same"), triples=1, lifespans=False, gap=5, whole=False),
    Lesson(("less", "more", "same"), lifespans=False, gap=15, whole=False),
    Lesson(lifespans=False, gap=5, whole=False),
    Lesson(whole=False),
    ANY,
)


class ComparisonQuestions:
    def __init__(self, forms: Forms, pool: StatementPool, lesson: Lesson = ANY) -> None:
        self._pool, self._lesson = pool, lesson
        self._forms = {
            relations: taught
            for relations, known in forms.comparisons.items()
            if len(relations) <= lesson.triples and (lesson.lifespans or relations != LIFE)
            if (taught := [form for form in known if form.asks in lesson.asks])
        }
        # Ordering dates takes more examples to learn than matching countries does.
        self._relations = by_root(self._forms)
        self._relations += [key for key in self._relations if self._forms[key][0].asks in ("less", "more")]
        self.possible = bool(self._forms)

    def __call__(self, dice: Dice) -> Record | None:
        relations = dice.pick(self._relations)
        return first_made(lambda: self._compared(relations, dice))

    def _compared(self, relations: tuple[str, ...], dice: Dice) -> Record | None:
        # Each direction is asked equally often, however seldom the training questions ask it.
        asks = dice.pick(sorted({form.asks for form in self._forms[relations]}))
        form = dice.pick([form.text for form in self._forms[relations] if form.asks == asks])
        one, other = self._pool.draw(relations[-1], dice), self._pool.draw(relations[-1], dice)
        if asks in ("same", "different") and dice.chance(45):
            other = self._pool.compatriot(one, dice)
        sides = [self._side(relations, last, dice) for last in (one, other)]
        if asks in ("less", "more"):
            sides = [_moved(side, year) for side, year in zip(sides, _years(self._lesson.gap, dice), strict=True)]
        if not all(sides) or (verdict := holds(asks, *sides)) is None:
            return None
        names = [as_asked(side[0].title, dice) for side in sides]
        answer = (names if asks in ("less", "more") else ["yes", "no"])[not verdict]
        if form.index(SECOND) < form.index(FIRST):
            sides.reverse()
        hops = [hop._replace(subject=hop.title) for hop in sides[0] + sides[1]]
        if len({hop.name for hop in hops}) < (2 if relations == LIFE else len(hops)):
            return None
        return record_of(form.replace(FIRST, names[0]).replace(SECOND, names[1]), answer, self._shortened(hops, dice))

    def _side(self, relations: tuple[str, ...], last: StatedTriple, dice: Dice) -> Side:
        if relations == LIFE:
            birth = self._pool.stated.get((last.title, LIFE[0]))
            return [birth, last] if birth else []
        return [*(self._pool.leading_to(last, relation, dice) for relation in relations[:-1]), last]

    def _shortened(self, hops: Sequence[StatedTriple], dice: Dice) -> Sequence[StatedTriple]:
        if not self._lesson.whole:
            return [hop.within(hop.sentence, hop.sentence) for hop in hops]
        more = dice.below(3)
        return [hop.within(0, hop.sentence + more) for hop in hops] if dice.chance(40) else hops


def _years(gap: int, dice: Dice) -> list[int]:
    """Two years to move the sides to, so that only the dates themselves tell their order."""
    year = 1860 + dice.below(LAST_YEAR - 1860) if dice.chance(92) else 1100 + dice.below(760)
    distance = gap + dice.below(dice.pick((12, 30, 60, 100)))
    years = [year, year + distance if year + distance <= LAST_YEAR and dice.chance(50) else year - distance]
    return years if dice.chance(50) else years[::-1]


def _moved(side: Side, year: int) -> Side:
    """The paragraph of the compared date, moved in time. Empty if it cannot be."""
    if not side or not (date := parse_date(side[-1].object)):
        return []
    shift, title = year - date.year, side[-1].title
    try:
        return [hop.rewritten(lambda text: shift_years(text, shift)) if hop.title == title else hop for hop in side]
    except Unsafe:
        return []
