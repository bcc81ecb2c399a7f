"""Whether two answers name one thing."""

import re

from urqa.chains.kinds import COUNT_WORDS, NUMBER, could_be_person, names_a_thing
from urqa.datasets.metrics import normalize
from urqa.text.countries import is_demonym
from urqa.text.dates import parse_date
from urqa.text.names import name_key
from urqa.text.tokens import find_words, stopwords

_IN_FRONT = re.compile(r"(?:(?:in|at|on|by|from|about|around|approximately) )?(?:(?:the|an?) )?", re.IGNORECASE)
_NOUNS = re.compile(r"(?: [a-z]+){1,2}")
_JOINS = re.compile(r"\b(?:and|or|not|non)\b")
# Behind a number or a name, these make another one of it.
_ALTERING = frozenset({"dozen", "hundred", "thousand", "million", "billion", "trillion", "thirds", "junior", "senior"})


def same_answer(one: str, other: str) -> bool:
    """One may add a preposition, a region, or what is counted or named: 'in Lewiston, Maine', '9,984 people'.

    Any other word makes another thing of it, as in 'New York Yankees' and 'vice president'.
    """
    if not normalize(one) or not normalize(other):
        return False
    if name_key(normalize(one)) == name_key(normalize(other)):
        return _decimals(one) == _decimals(other)
    if (date := parse_date(one)) and (theirs := parse_date(other)):
        return date == theirs
    short, long = sorted((one.strip(' ."'), other.strip(' ."')), key=len)
    spans = find_words(short, long)
    return any(_IN_FRONT.fullmatch(long[:start]) and _may_follow(short, long[end:]) for start, end in spans)


def _decimals(text: str) -> list[str]:
    """Without its stop, 3.5 would be 35. Three digits behind one may be thousands."""
    return re.findall(r"(?<=\d)\.(?!\d{3}\b)\d+", text)


def _may_follow(answer: str, rest: str) -> bool:
    if not rest:
        return True
    if rest.startswith(", "):
        parts = rest.split(", ")[1:]
        lists_people = could_be_person(answer) and any(map(could_be_person, parts))
        return all(each[:1].isupper() for each in (answer, *parts)) and not lists_people and not _JOINS.search(rest)
    if not _NOUNS.fullmatch(rest) or _JOINS.search(rest) or not _ALTERING.isdisjoint(rest.split()):
        return False
    if NUMBER.search(answer) or answer.lower() in ("one", *COUNT_WORDS):
        return True
    # 'Finnmark county' is Finnmark, but 'American football' is not American.
    is_name = rest == " language" if is_demonym(answer) else names_a_thing(answer)
    return is_name and stopwords().isdisjoint(rest.split())
