"""Whether the paragraph that a bridge leads to is about the person meant.

2Wiki joined paragraphs by name, so a film of 2005 may lead to a queen who died in 713. Nothing that passes through
such a paragraph has an answer.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from urqa.text.leads import description, life_years, stated_dates, year_of_work
from urqa.text.relations import Relation, relation_table
from urqa.text.tokens import paragraph_name

WRONG_PERSON = "the linked paragraph may be about a namesake"

_SCREEN = (
    r"\b(?:[Ff]ilm|[Mm]ovie|[Cc]inema|[Ss]creen|[Tt]elevision|motion picture|[Aa]ct(?:or|ress)|animator|documentar)"
)
_DIRECTS = r"\b(?:[Ff]ilm(?: ?-? ?mak| director)|[Dd]irect(?:ed|ing|orial)\b)"
_MUSIC = r"(?i)sing(?:er|ing)|song|music|compos|\bband\b|rapper|vocal|record|album|guitar|pian|\bDJ\b|\bduo\b"

# In years. Each is wide enough for nearly every real case.
_YOUNGEST, _OLDEST_AT_WORK, _OLDEST_PARENT, _LONGEST_LIFE, _POSTHUMOUS = 12, 95, 80, 100, 3


class _Trade(NamedTuple):
    """The words that show a trade: in a paragraph's opening description, or anywhere in it."""

    opening: re.Pattern[str]
    anywhere: re.Pattern[str]


class _Life(NamedTuple):
    """The earliest and the latest year of a birth, and the latest of the death."""

    born_from: int
    born_by: int
    dead_by: int


_FILM = _Trade(re.compile(rf"{_SCREEN}|\b(?:[Dd]irector|[Pp]roducer)\b"), re.compile(_DIRECTS))
_SONG = _Trade(re.compile(rf"{_MUSIC}|act(?:or|ress)|entertainer"), re.compile(_MUSIC))
_TRADES = {"film": _FILM, "music": _SONG}


# The splits of one batch of records follow the same links.
@lru_cache(maxsize=512)
def may_be_namesake(name: str | None, title: str, text: str, person: str) -> bool:
    """Whether the paragraph `person` cannot be, or shows no sign of being, the `name` of `title` in `text`."""
    if (relation := relation_table().get(name or "")) is None:
        return False
    if relation.kin:
        own, other = _life(text), _life(person)
        return bool(own and other and not _can_be_kin(relation.kin, own, other))
    if not relation.made_by:
        return False
    if trade := _TRADES.get(relation.made_by):
        practises, names_work = _shows(trade, person), paragraph_name(title) in person
        # Both signs outweigh a date, which may be a restoration's. Without either, no date helps.
        if practises == names_work:
            return not practises
    life = _life(person)
    if life is None:
        return False
    # The year that opens a work's paragraph is the usual case, and much quicker to find.
    if (year := year_of_work(text)) and _can_have_made(relation, life, year):
        return False
    years = [mention.date.year for mention in stated_dates("publication", text)]
    return bool(years) and not any(_can_have_made(relation, life, year) for year in years)


def _shows(trade: _Trade, person: str) -> bool:
    opening = description(person)
    if opening.startswith("born "):
        opening += description(person.partition(opening)[2])
    return bool(trade.opening.search(opening) or trade.anywhere.search(person))


def _life(text: str) -> _Life | None:
    born, died = life_years(text)
    if born is None:
        return None if died is None else _Life(died - _LONGEST_LIFE, died, died)
    if died is None:
        return _Life(born, born, born + _LONGEST_LIFE)
    # So short a span is more often the years under a former name, or of a reign.
    return _Life(born, born, died) if died - born >= 20 else None


def _can_have_made(relation: Relation, life: _Life, year: int) -> bool:
    if year < life.born_from + _YOUNGEST:
        return False
    # Music is used and reissued long after its maker's death.
    return relation.made_by == "music" or year <= min(life.dead_by + _POSTHUMOUS, life.born_by + _OLDEST_AT_WORK)


def _can_be_kin(kin: str, own: _Life, other: _Life) -> bool:
    if kin == "peer":
        return own.born_from <= other.dead_by and other.born_from <= own.dead_by
    parent, child = (own, other) if kin == "child" else (other, own)
    last_birth = min(parent.dead_by + 1, parent.born_by + _OLDEST_PARENT)
    return parent.born_from + _YOUNGEST <= child.born_by and child.born_from <= last_birth
