"""What kind of thing a name or an answer is, where no relation says so."""

import re

from urqa.core.annotation import NameKind
from urqa.core.record import Paragraph
from urqa.entity_types import NEUTRAL, head_nouns, paragraph_type
from urqa.text.countries import find_countries, parse_countries
from urqa.text.dates import find_dates, parse_date
from urqa.text.leads import life_years
from urqa.text.name_words import (
    CAPITAL,
    PARTICLE,
    is_common,
    is_ordinary,
    is_telling,
    is_title,
    sex_of,
    without_designation,
)
from urqa.text.tokens import WORD, paragraph_name

_BY_TYPE: dict[str, NameKind] = {
    **dict.fromkeys(("person", "character"), "person"),
    **dict.fromkeys(("film", "television", "album", "song", "book", "stage", "game"), "work"),
    "place": "place",
}
NUMBER = re.compile(r"(?<![\w.,])(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?![\d]|[.,]\d)")
COUNT_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
# A small count, in words or as one digit.
COUNT = re.compile(rf"(?<![\w.,-])(?:{'|'.join(COUNT_WORDS)}|[2-9])(?!\w|[.,]\d)")
_MOST_DIGITS = 20
_SMALL = f"{PARTICLE}|of|the|and|for|in|on|at|to|a|an|&|upon|with"
_WORD = rf"""(?:["(]|d'|al-)?(?:{CAPITAL}|\d)[^\s/]*"""
_NAME = re.compile(rf"(?:the )?{_WORD}(?: +(?:{_WORD}|{_SMALL}))*")
WORKS = "film|movie|album|song|single|novel|book|series|show|sitcom|play|opera|game"
_NAMED = rf"{CAPITAL}[\w'’-]*(?: {CAPITAL}[\w'’-]*)*"
_DESCRIBED = re.compile(
    rf"({_NAMED})(?: [a-z]+){{1,2}}|(?:[\w-]+ ){{0,3}}(?:club|side|team|band|town|city|lower|upper) ({_NAMED})"
)
_AROUND_DATES = re.compile(r"(?:[ ,.–-]|from|since|between|and|until|to|through|in|on|around|about|early|late)+")
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b")


def _asking(nouns: str, *others: str) -> re.Pattern[str]:
    between = r"(?: (?!(?:is|was|did|does|has|are|were|of|in)\b)[\w'-]+){0,4}?"
    return re.compile("|".join([rf"\b(?:what|which|name of the){between} (?:{nouns})\b(?!-)", *others]), re.IGNORECASE)


# A capitalised answer to one of these is a term, not a name.
_ASKS_FOR_TERM = _asking(
    "kind|type|sort|way|position|rank|genre|style|language|religion|profession|occupation|sport|ethnicity|descent"
    "|denomination|month|day|continent|ocean|war|meaning|acronym|abbreviation",
    r"\b(?:stands? for|means?|(?:real|birth|full|stage) name)\b",
)
_ASKS_FOR_PERSON = _asking(r"person|man|woman|\w+(?:or|ist|ress|er)", r"^whom?\b", r"\b(?:whom|who\W*$)")
_ASKS_FOR_PLACE = _asking(
    "city|town|village|county|state|province|region|district|suburb|borough|neighbou?rhood|place|municipality",
    r"^where\b",
    r"\bwhere\W*$",
)
_ASKS_FOR_TIME = _asking("year|date", r"^when\b")
_ASKS_FOR_THING = _asking("company|firm|club|team|band|group|label|school|college|university|network|station|brand")
_ASKS_FOR_WORK = _asking(WORKS)


def kind_of_subject(paragraph: Paragraph) -> NameKind:
    name, text = paragraph_name(paragraph.title), paragraph.text
    type = paragraph_type(paragraph.title, text)
    if type != NEUTRAL:
        return _BY_TYPE.get(type, "thing")
    if f'"{name}"' in text.replace('" ', '"') or re.search(
        r"\((?:[^()]* )?(?:film|song|album|novel)\)", paragraph.title
    ):
        return "work"
    lives = any(life_years(text)) and not text.startswith("The ") and sum(map(is_ordinary, name.split())) < 3
    return "person" if is_name(name) and (lives or (could_be_person(name) and _PRONOUN.search(text))) else "thing"


def kind_of_value(value: str, question: str, text: str) -> NameKind | None:
    """The kind of the answer to `question` that `text` holds. None if no invented value could take its place."""
    date = parse_date(value)
    if date and (date.month or (1000 <= date.year <= 2030 and "how m" not in question.lower())):
        return "date"
    if len(parse_countries(value)) == 1:
        return None if "language" in question else "country"
    if len(COUNT.findall(value)) == 1 and not NUMBER.search(COUNT.sub("", value)) and "how many" in question.lower():
        return None if re.search(rf"{CAPITAL}|\b(?:and|million|billion|hundred|thousand)\b", value) else "number"
    if len(numbers := NUMBER.findall(value)) == 1 and not re.search(CAPITAL, value):
        is_count = 1 < len(numbers[0]) < _MOST_DIGITS and " and " not in value and not _ASKS_FOR_TIME.search(question)
        return "number" if is_count else None
    if not is_name(value) or _ASKS_FOR_TERM.search(question):
        return None
    kind = kind_of_name(value, question, text)
    return kind if kind != "thing" or names_a_thing(value) else None


def names_a_thing(name: str) -> bool:
    """'Taskel Environmental Protection Agency' would still be answered rightly with the old name."""
    return any(map(is_telling, WORD.findall(name)))


def kind_of_name(name: str, question: str, text: str) -> NameKind:
    before, found, after = text.partition(name)
    before *= bool(found)
    is_person = could_be_person(name) and f"the {name}" not in text
    if is_person and _ASKS_FOR_PERSON.search(question):
        return "person"
    if (before.endswith(('"', '" ')) and after.lstrip(",.")[:1] == '"') or _ASKS_FOR_WORK.search(question):
        return "work"
    if _ASKS_FOR_PLACE.search(question) or (before.endswith((" in ", " near ")) and after[:1] in ",."):
        return "place"
    first = _capitalised(name)[0] if is_person and not _ASKS_FOR_THING.search(question) else ""
    return "person" if first and (sex_of(first) or not is_ordinary(first)) else "thing"


def _capitalised(name: str) -> list[str]:
    return [word for word in without_designation(name).split() if word[0].isupper() and not is_title(word)]


def could_be_person(name: str) -> bool:
    own = [word for word in _capitalised(name) if not re.fullmatch(r"[IVX]+|[JS]r\.?", word)]
    if len(own) not in (2, 3, 4) or any(word.isupper() and "." not in word for word in own) or name[0].isdigit():
        return False
    generic = head_nouns().get(own[-1].lower().removesuffix("s"), "person") != "person" or is_common(own[-1])
    listed = re.search(r", (?![JS]r\b|\d)(\w+)", name)
    if (listed and not is_title(listed[1])) or (is_ordinary(own[-1]) and own[-1].endswith(("ons", "ing", "oup"))):
        return False
    return not generic and not find_countries(without_designation(name)) and sum(map(is_ordinary, own)) < 2


def is_name(text: str) -> bool:
    """Whether a text is one proper name, and neither a country, a list nor a date."""
    if (
        not _NAME.fullmatch(text)
        or not re.search(rf"\b(?!BC|AD|CE){CAPITAL}[^\W\d]", text)
        or parse_date(text)
        or parse_countries(text)
    ):
        return False
    if re.fullmatch(r"\w+ \w+, \w+ \w+", text) and all(map(could_be_person, text.split(", "))):
        return False
    listed = re.search(" and (?!the )", text.partition(" of ")[0])
    return not listed or any(is_ordinary(word) for word in text.split() if word.istitle())


def name_in_answer(answer: str) -> str | None:
    """'Finnmark' in 'Finnmark county', and 'Hearts' in 'Scottish Premiership club Hearts'."""
    found = _DESCRIBED.fullmatch(answer.strip(".,"))
    name = found and (found[1] or found[2])
    is_own = name and is_name(name) and not find_countries(name) and any(map(is_telling, name.split()))
    return name if is_own else None


def date_in_answer(answer: str) -> str | None:
    """'1974' in 'from 1969 until 1974', and 'May 2008' in 'since May 2008'."""
    dates = find_dates(answer)
    rest = "".join(
        answer[start:end]
        for start, end in zip([0, *(each.end for each in dates)], [*(each.start for each in dates), None], strict=True)
    )
    return answer[dates[-1].start : dates[-1].end] if dates and _AROUND_DATES.fullmatch(rest) else None
