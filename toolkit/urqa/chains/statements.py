"""Whether a sentence states a relation's value, and whether its paragraph offers a second one.

A name that merely occurs in a sentence proves nothing: 2Wiki chose its supporting sentences by string match, so
'Palo Alto High School' supports a birth in Palo Alto. The words around the name must state the relation.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from urqa.chains.checks import Check
from urqa.chains.fuller_names import fuller_names
from urqa.text.countries import find_countries, parse_countries, same_country
from urqa.text.dates import MONTHS, find_dates
from urqa.text.leads import lead_readings
from urqa.text.name_words import CAPITAL, PARTICLE, is_title, own_words
from urqa.text.sentences import sentence_start
from urqa.text.tokens import find_words

# No cue stands further than this from its value.
_REACH = 220
_NAME_GOES_ON = re.compile(
    rf"(?:(?: (?:(?:{PARTICLE}|das|sur|upon|an der) ){{0,2}}|- ?)"
    rf"{CAPITAL}(?:\.(?= [A-Z])|(?:[\w-]|'(?!s\b))*))+"
)
_WORD_BEFORE = re.compile(rf"({CAPITAL}[\w.]*)[ -]$")
_DAY_BEFORE = re.compile(r"\b\d\d? $")
_DATE_BEFORE_YEAR = re.compile(rf"(?:\b\d\d? )?(?:{'|'.join(MONTHS)})(?: \d\d?)?,? $")
_DESCRIPTION_END = re.compile(r" (?:by|who|which|that|starring|about|known|based|directed|written|set|from the)\b|$")
_BORN = re.compile(r"-? ?born\b")


class Statement(NamedTuple):
    """The value as the sentence spells it, and whether the sentence gives a second one beside it."""

    value: str
    shared: bool
    # The same name with the title, the realm or the region that the sentence adds.
    fuller: list[str]


def statement(check: Check, value: str, sentence: str) -> Statement | None:
    """How `sentence` states `value` in the relation that `check` describes, or None if it does not."""
    for start, end in _mentions(check, value, sentence):
        # A date's cue stands in front of its day and month, even where the value is only the year.
        cue = check.before.search(sentence, _reach(sentence, start), _date_start(sentence, start, check))
        if cue or (check.after and check.after.match(sentence, end)):
            shared = _is_shared(check, sentence, start, end, cue["gap"] if cue else "")
            return Statement(sentence[start:end], shared, fuller_names(check.value, sentence, start, end))
    return None


def names_another(check: Check, value: str, sentences: Sequence[str], stating: int) -> bool:
    """Whether a paragraph points to a second value, such as a later husband or a cover version."""
    if check.settled and check.settled.search(sentences[stating]):
        return False
    text = " ".join(sentences)
    if check.others and check.others.search(text):
        return True
    if not check.repeated:
        return False
    own = own_words(value) or [value]
    return any(not any(word in match["named"] for word in own) for match in check.repeated.finditer(text))


def spellings(value: str, text: str) -> list[tuple[int, int]]:
    """Where `text` has `value` as whole words, also with the space that 2Wiki puts after a hyphen."""
    spans = list(find_words(value, text))
    return spans if spans or "-" not in value else list(find_words(value.replace("-", "- "), text))


def _mentions(check: Check, value: str, sentence: str) -> Iterator[tuple[int, int]]:
    """The spans that name the value itself, and not something longer, such as 'Prabhu Deva' for 'Deva'."""
    if check.value == "country" and (countries := parse_countries(value)):
        found = [mention[:2] for mention in find_countries(sentence) if {mention.country} == countries]
        yield from sorted(found, key=lambda span: sentence[slice(*span)] != value)
        return
    spans = spellings(value, sentence)
    if check.value == "date":
        yield from _date_mentions(value, sentence, spans)
    elif check.value == "phrase":
        yield from spans
    elif check.value != "place" or not _is_demonym(value):
        for start, end in spans:
            rest = _NAME_GOES_ON.match(sentence, end)
            if " " not in value and _follows_name(sentence, start):
                continue
            if not rest:
                yield start, end
            elif _is_fuller_name(check, sentence, start, rest[0]):
                yield start, rest.end()


def _date_mentions(value: str, sentence: str, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """A year stays a year, since its question asks for one. A month takes in the day that the text adds."""
    for start, end in spans:
        day = None if value.isdecimal() else _DAY_BEFORE.search(sentence, max(start - 4, 0), start)
        yield day.start() if day else start, end
    if not spans and value in sentence:
        # 2Wiki drops some dashes: '27 July 188225 May 1974'.
        yield from (date[:2] for date in find_dates(sentence) if sentence[date.start : date.end] == value)


def _is_fuller_name(check: Check, sentence: str, start: int, rest: str) -> bool:
    """'Elvis Presley' is Elvis and 'New York City' is New York, but 'the Ray Charles Singers' are not Ray Charles."""
    if check.value == "person":
        return not sentence.endswith(("the ", "The "), 0, start)
    return check.value == "name" or rest == " City"


def _is_demonym(value: str) -> bool:
    return any(mention.demonym and mention.end == len(value) for mention in find_countries(value))


def _follows_name(sentence: str, start: int) -> bool:
    word = _WORD_BEFORE.search(sentence, max(start - 25, 0), start)
    return bool(word and not is_title(word[1]))


def _date_start(sentence: str, start: int, check: Check) -> int:
    date = _DATE_BEFORE_YEAR.search(sentence, max(start - 18, 0), start) if check.value == "date" else None
    return date.start() if date else start


def _reach(text: str, start: int) -> int:
    """Where a cue for the value at `start` may begin. `text` is a whole paragraph where sentences are not marked."""
    return sentence_start(text, start, max(start - _REACH, 0))


def _is_shared(check: Check, sentence: str, start: int, end: int, gap: str) -> bool:
    if check.value == "country":
        return _has_second_country(sentence, start, end)
    if check.listed and check.listed.match(sentence, end):
        return True
    return bool(check.preceded and check.preceded.search(gap))


def _has_second_country(sentence: str, start: int, end: int) -> bool:
    """'A German-American director' has two; 'a German-born French director' and 'a French film about Poland' one."""
    lead = next(lead_readings(sentence[:start]), None)
    stop = _DESCRIPTION_END.search(sentence, end)
    description = sentence[lead.at if lead else 0 : stop.start() if stop else None]
    own = parse_countries(sentence[start:end])
    return any(
        not same_country(own, {mention.country}) and not _BORN.match(description, mention.end)
        for mention in find_countries(description)
        if description[mention.start : mention.end] != sentence[start:end]
    )
