"""Comparisons of dates, lifespans and countries, in code."""

from collections.abc import Sequence

from urqa.text import Interval, find_countries, find_dates, lifespan, related, relation_table
from urqa_model.readers.stepwise.findings import StepAnswer
from urqa_model.readers.stepwise.linking import fold
from urqa_model.readers.stepwise.plans import CompareStep
from urqa_model.steps.executor import Turn


def compare_answers(step: CompareStep, turn: Turn[StepAnswer]) -> StepAnswer:
    """The comparison's answer, which is empty if a value is missing or the two are tied."""
    first, second = ([turn.answers[position] for position in side] for side in step.sides)
    if step.test in ("same", "different"):
        same = _same(first[0], second[0])
        holds = None if same is None else same == (step.test == "same")
    else:
        lower = _lower(_measure(first), _measure(second))
        holds = None if lower is None else lower == (step.test == "lowest")
    if holds is None:
        return StepAnswer(question=turn.question)
    if step.options is None:
        return StepAnswer(question=turn.question, text="yes" if holds else "no")
    option = step.options[0 if holds else 1]
    return StepAnswer(question=turn.question, text=option if isinstance(option, str) else turn.answers[option].text)


def _same(first: StepAnswer, second: StepAnswer) -> bool | None:
    if not first.text or not second.text:
        return None
    if (ours := _countries(first)) and (theirs := _countries(second)):
        # As in 2Wiki, one shared country is enough.
        return any(related(one, other) for one in ours for other in theirs)
    if (one := _measure([first])) and (other := _measure([second])):
        return one.low <= other.high and other.low <= one.high
    # "Hoboken" and "Hoboken, New Jersey" are one place.
    return fold(first.text.partition(",")[0]) == fold(second.text.partition(",")[0])


def _countries(found: StepAnswer) -> set[str]:
    if found.relation is not None and relation_table()[found.relation].value != "country":
        return set()
    return {mention.country for text in (found.text, *found.others) for mention in find_countries(text)}


def _measure(side: Sequence[StepAnswer]) -> Interval | None:
    """The date that one finding gives, or the time between two."""
    dates = [mentions[0].date for found in side if (mentions := find_dates(found.text, short_years=True))]
    if len(dates) < len(side):
        return None
    return lifespan(*dates) if len(dates) == 2 else dates[0]


def _lower(first: Interval | None, second: Interval | None) -> bool | None:
    # "1950" and "June 1950" have no sure order, but a reader has to answer, so their middles decide.
    if first is None or second is None or first.low + first.high == second.low + second.high:
        return None
    return first.low + first.high < second.low + second.high
