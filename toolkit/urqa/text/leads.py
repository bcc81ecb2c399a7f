"""What an encyclopaedic paragraph states about its own subject: its name, its dates and its countries."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from urqa.text.countries import find_countries
from urqa.text.dates import DateMention, find_dates
from urqa.text.sentences import sentence_from, sentence_start

# The splits of one batch of records ask about the same paragraphs again and again.
_REMEMBERED = 512

_BRACKETS = re.compile(r"\([^()]*\)")
_VERB = re.compile(r"(?=[iwaI])\b(is|was|are|were|Is(?= a))\b *(an? |the |one of the |)")
_LOWER_CASE_VERB = re.compile(r"\b(?:is|was) (?:an?|the)\b")
_NAME_END = re.compile(r"\s*(?:[(\[{,;]|\b(?:or|also)\b|$)")
_YEAR_FIRST = re.compile(r"\d{4}(?= )")
_HONORIFICS = re.compile(r"^(?:(?:Prof\.|Dr\.|Professor|Sir|Dame) )+(?=\S+ \S)")
# Where the noun phrase after the copula ends: "an American actor | who ...".
_PHRASE_END = re.compile(
    r"\b(?:who|which|that|whose|from|in|of|for|by|with|at|on|about|to|based|known|best|starring|directed|written"
    r"|produced|set|located|situated|adapted|featuring)\b|[a-z]{3}\.(?: |$)"
)

_AFTER_NAME = re.compile(r"[(,]")
_BORN = re.compile(r"\b(?:[Bb]orn|b\.|[Bb]apti[sz]ed)")
_DIED = re.compile(r"\b(?:[Dd]ied|d\.)|†")
_NOT_A_LIFE = re.compile(r"\b(?:fl|r|reign(?:ed)?|ruled|active|before|after)\b")
_BEFORE_YEAR = re.compile(r"(?:[\d?]\s*[–—-]|\b(?:born|died|[bd]\.))\s*$")
_DASH = re.compile(r"[–—-]\s*$")
_OTHER_PERSON = re.compile(r"\b(?:father|mother|wife|husband|son|daughter|brother|sister|when|after)\b")
_YEAR_OF_WORK = re.compile(r"\b(?:[Ii]s|was) (?:an?|the)(?: (?!in\b|of\b|from\b|to\b)[\w-]+){0,3} $")
_BEGAN = re.compile(
    r"\b(?:released?|publish(?:ed|ing)|issued|aired|premiered?|shown|broadcast|founded|formed|established|created"
    r"|launched|produced|directed by|opened|started|began|built|developed|introduced|since|active from)\b",
    re.IGNORECASE,
)
_RANGE_JOINT = re.compile(r"\s*(?:[–—-]|to|until)\s*")


class Lead(NamedTuple):
    """A reading of a text as 'SUBJECT is a DESCRIPTION'. The subject takes in any dates that follow the name."""

    subject: str
    verb: str
    # 'a ', 'an ', 'the ', 'one of the ', or empty.
    article: str
    # Where the description starts in the text.
    at: int


class _Life(NamedTuple):
    """The "birth" and the "death" among the words before a paragraph's verb."""

    head: str
    life: dict[str, DateMention]
    # In 'Ada Lorn (28 July 1750) was ...' the lone date may be either end of her life, or the year of a court case.
    unmarked: DateMention | None


def lead_readings(text: str) -> Iterator[Lead]:
    """A reading for each 'is', 'was', 'are' or 'were' of the text, in order."""
    for found in _VERB.finditer(text):
        # A capital is a slip, unless it belongs to a title: 'Two Is a Family is a film'.
        if found[1] == "Is" and _LOWER_CASE_VERB.search(sentence_from(text, found.end())):
            continue
        yield Lead(text[: found.start()], found[1], found[2], found.end())


@lru_cache(maxsize=_REMEMBERED)
def parse_lead(text: str) -> Lead | None:
    """The reading by the first verb outside brackets, or failing that by the first of all."""
    first = None
    for lead in lead_readings(text):
        if lead.subject.count("(") <= lead.subject.count(")"):
            return lead
        first = first or lead
    return first


def description(text: str) -> str:
    """What a paragraph says its subject is, up to the end of that sentence: 'Danish film about a harbour.'"""
    return sentence_from(text, lead.at) if (lead := parse_lead(text)) else ""


def year_of_work(text: str) -> int | None:
    """The year in 'Vel is a 1961 film'."""
    lead = parse_lead(text)
    found = lead and lead.verb == "is" and lead.article in ("a ", "an ") and _YEAR_FIRST.match(text, lead.at)
    return int(found[0]) if found else None


def subject_name(text: str) -> str:
    """The name with which a paragraph opens: 'Ada May Lorn' in 'Ada May Lorn (born 1950) is ...'."""
    lead = next(lead_readings(text), None)
    head = lead.subject if lead else text
    name = _NAME_END.split(head, maxsplit=1)[0].strip()
    return _HONORIFICS.sub("", name) if lead or name != head.strip() else ""


def without_brackets(text: str) -> str:
    return _BRACKETS.sub("", text)


def stated_date(attribute: str, text: str) -> DateMention | None:
    """The subject's date of "birth", "death", "publication" or "inception"; "age" takes whichever beginning it has."""
    return next(iter(stated_dates(attribute, text)), None)


def stated_dates(attribute: str, text: str) -> list[DateMention]:
    """Like `stated_date`, but every date that may be meant: a 2009 film may have been released in 2010."""
    head, life, unmarked = _life_of(text)
    if attribute in ("birth", "death"):
        found = life.get(attribute) or _told(_BORN if attribute == "birth" else _DIED, text)
        return [found] if found else []
    birth = life.get("birth")
    if birth and (birth.date.day or _BORN.search(head)):
        return [birth] if attribute == "age" else []
    return _beginnings(text, len(head)) or [date for date in (birth, unmarked) if date]


def life_years(text: str) -> tuple[int | None, int | None]:
    """The years of birth and death that follow the subject's name. A lone year counts only if it says which it is."""
    life = _life_of(text).life
    birth, death = life.get("birth"), life.get("death")
    return birth.date.year if birth else None, death.date.year if death else None


def stated_countries(text: str, *, places: bool = True) -> frozenset[str]:
    """The subject's countries: those in 'is a Canadian-American writer', else any `places` that the sentence names."""
    predicate = without_brackets(description(text))
    mentions = find_countries(predicate)
    phrase_end = _PHRASE_END.search(predicate)
    own = [mention for mention in mentions if mention.start < (phrase_end.end() if phrase_end else len(predicate))]
    if own or not places:
        return frozenset(mention.country for mention in own)
    # An address ends with its country: 'Georgia, United States' is in one.
    return frozenset(
        mention.country
        for mention, following in zip_longest(mentions, mentions[1:])
        if not mention.demonym and not (following and predicate[mention.end : following.start] == ", ")
    )


@lru_cache(maxsize=_REMEMBERED)
def _life_of(text: str) -> _Life:
    lead = parse_lead(text)
    head = lead.subject if lead else text
    life = _life(head)
    if [*life] == ["birth"] and not (lead and lead.verb == "is") and not _BORN.search(head):
        return _Life(head, {}, life["birth"])
    return _Life(head, life, None)


def _life(head: str) -> dict[str, DateMention]:
    """The birth and the death among the dates that follow a name."""
    opening = _AFTER_NAME.search(head)
    # 'Formed in 2008 by Nat Orr (born 1986)' opens with no name.
    if opening is None or _BEGAN.search(head, 0, opening.start()):
        return {}
    dates = [date for date in find_dates(head, short_years=True) if date.start > opening.start() and _sure(date, head)]
    life: dict[str, DateMention] = {}
    position = opening.start()
    for date in dates:
        before, position = head[position : date.start], date.end
        if _NOT_A_LIFE.search(before):
            break
        if _DIED.search(before) or (not life and _DASH.search(before)):
            life.setdefault("death", date)
        elif not life:
            life["birth"] = date
        elif (len(dates) == 2 or _DASH.search(before)) and date.date.year > dates[0].date.year:
            life.setdefault("death", date)
    return life


def _sure(mention: DateMention, head: str) -> bool:
    """Whether a number is surely a year: '538' is in '(538 – 594)', but not in '429 U.S. 190 (1976)'."""
    date = mention.date
    if date.month or not 0 <= date.year < 1000:
        return True
    before, after = head[: mention.start], head[mention.end :]
    return date.year >= 100 and bool(_BEFORE_YEAR.search(before) or re.match(r"\s*[–—-]\s*(?:c\b|\d)", after))


def _told(cue: re.Pattern[str], text: str) -> DateMention | None:
    """The date of 'He was born in Lund on 3 May 1950'."""
    if not cue.search(text):
        return None
    for date, before in _dates_with_clauses(text):
        verb = cue.search(before)
        if verb and "(" not in before and not _OTHER_PERSON.search(before) and len(before) - verb.end() < 60:
            return date
    return None


def _beginnings(text: str, copula: int) -> list[DateMention]:
    return [
        date
        for date, before in _dates_with_clauses(text)
        if not _RANGE_JOINT.fullmatch(before)
        and not _BORN.search(before[-10:])
        and (_YEAR_OF_WORK.match(text, copula, date.start) or _BEGAN.search(before[-90:]))
    ]


def _dates_with_clauses(text: str) -> list[tuple[DateMention, str]]:
    """Each date with the words before it, back to the previous date or the start of its sentence."""
    dates = find_dates(text)
    starts = [0, *(date.end for date in dates)]
    return [
        (date, text[sentence_start(text, date.start, start) : date.start])
        for start, date in zip(starts, dates, strict=False)
    ]
