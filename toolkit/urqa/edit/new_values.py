"""Slots for another date, number or country in the paragraph that states it."""

import re
from collections.abc import Iterable, Sequence

from urqa.chains.kinds import COUNT, COUNT_WORDS, NUMBER
from urqa.core.cast import Role
from urqa.core.split import Unsafe
from urqa.edit.draft import JOINT, LABELS, OLD_NAME, Draft
from urqa.edit.replacing import with_articles
from urqa.edit.slots import SLOT, Slots
from urqa.edit.years import COUNTED, IMMOVABLE, LAST_YEAR, years_in
from urqa.text.countries import find_countries, is_demonym, parse_countries, related
from urqa.text.dates import MONTHS, SIGNS, Date, find_dates, parse_date
from urqa.text.leads import life_years
from urqa.text.name_words import CAPITAL, proper_words
from urqa.text.names import plain
from urqa.text.tokens import has_words, paragraph_name, replace_words

_NAMES = rf"(?:the )?(?!{'|'.join(MONTHS)})((?:{CAPITAL}[\w'’-]*(?:,? |(?<=St)\. )?)+)"
# Where someone is from.
_HOME = re.compile(
    r"(?:\b(?:[Bb]orn|[Rr]aised|grew up|[Bb]ased|[Ff]ormed|[Ff]ounded|live[sd])\b[^.;()]{0,40}? (?:in|at)|native of"
    rf"|(?:is|was|are|were) an? [^.;]{{0,70}}?(?<!adapted) from|\d{{4}}(?:,| in)(?=[^()]*\))) {_NAMES}"
)
# A mountain's or a school's paragraph is made of the places around it.
_SURROUNDINGS = re.compile(rf"(?:\b(?:[Ii]n|of|at|on|near|from|to|and|between|\w+ern)|,) {_NAMES}")
_AGE = re.compile(
    r"\b(?:aged|age of|at age|at) \d\d?\b|\d(?:st|nd|rd|th) (?:birthday|anniversary)|\byears? (?:old|later|after)"
)
# The number # in another unit, as a change, beside other shares, or with the list that it counts.
_RESTATED = r"#[^.,;]{0,16}\( ?\d|\( ?#|up from|down from|#%[^.]*%|%[^.]*#%|#[^.,;]{0,50}[(:][^).]*,[^).]*,"
# The few things that the count # is of are named after it, or were before it.
_LISTED = (
    r"\b#\b[^.]{0,60}?(?:[:(–—]|, (?:namely|[A-Z\"])|including|consisting)"
    r"|(?:consists?|composed) of|\b(?:[Aa]ll|[Tt]he(?:se)?) #\b"
)
_FIXED_NUMBER = "the number cannot be changed"
_FIXED_TERM = "no other term can take the answer's place"
_IN_ANOTHER_NAME = "the country's name is also part of another"
_FEWEST_CHOICES, _MOST_MENTIONS = 5, 3
# Where the dates of a name's bearer stand.
_BEHIND_NAME = re.compile(f"{SLOT.pattern}[^.]{{0,60}}")
# A day with its month, or a year that is no decade, no part of a longer number and no start of a range like '1984–85'.
_DATE_PART = re.compile(
    rf"(?<![\d,.{SIGNS}])(?:\d\d? [A-Z][a-z]+|[A-Z][a-z]+ \d\d?(?!\d)"
    rf"|\d{{3,4}}(?!\d|s\b|{COUNTED}|,\d\d\d\b|[–/-] ?\d\d\b(?! [A-Z])))"
)


def new_date(draft: Draft, slots: Slots, value: str, chain: Sequence[int], others: Iterable[int], copies: int) -> None:
    """The date in the last paragraph of `chain` moves no further than the copies need, and past no other year of it.

    In the `others`, only a year that stands behind a changed name moves with it.
    """
    *earlier, position = chain
    date, text = parse_date(value), draft.parts[position]
    if date is None or date.year < 120 or date.high - date.low > 366 or str(date.year) not in text:
        raise Unsafe(IMMOVABLE, value)
    # An age in the text still holds if only the day changes, and no other date lies in its month.
    day_alone = bool(_AGE.search(text))
    if day_alone and not (date.day and date.month and text.count(MONTHS[date.month - 1]) == text.count(value)):
        raise Unsafe("an age in the text would contradict the new date")
    mentions = [found.date for found in find_dates(text, short_years=date.year < 1000) if found.date.year == date.year]
    if len(mentions) > _MOST_MENTIONS:
        raise Unsafe(IMMOVABLE, "The paragraph gives the year to many things, as a table does.")
    years = _free_years(date, draft, position, max(copies, _FEWEST_CHOICES))
    # A son who succeeds in that year ties it down too.
    is_tied = any(str(date.year) in _BEHIND_NAME.sub("", draft.parts[at]) for at in earlier)
    # So does a season, as in '2017–2018'.
    is_tied = is_tied or any(f"{year}{dash}{year + 1}" in text for year in (date.year - 1, date.year) for dash in "–-/")
    by_year = len(years) >= copies and not day_alone and not is_tied
    changes = {str(date.year): slots.among(years, distinct=True)} if by_year else {}
    if (
        date.day
        and date.month
        and all((each.month, each.day) in ((date.month, date.day), (None, None)) for each in mentions)
    ):
        old = MONTHS[date.month - 1]
        month = slots.among([name for name in MONTHS if (name == old) == day_alone], distinct=False)
        day = slots.among([str(number) for number in range(1, 29) if number != date.day], distinct=True)
        changes |= {f"{date.day} {old}": f"{day} {month}", f"{old} {date.day}": f"{month} {day}"}
        if not by_year and (copies > 27 or not any(form in value for form in changes)):
            raise Unsafe(IMMOVABLE, value)
    elif not by_year:
        raise Unsafe(IMMOVABLE, "Other years of the text leave it no room.")

    def moved(text: str) -> str:
        return _DATE_PART.sub(lambda found: changes.get(found[0], found[0]), text)

    draft.parts[position], draft.parts[LABELS] = moved(text), moved(draft.parts[LABELS])
    if by_year and str(date.year) in draft.parts[position].replace(f"{date.year}s", ""):
        raise Unsafe(IMMOVABLE, "The year also stands in a range, as an amount, or glued to other digits.")
    for at in others:
        if str(date.year) in draft.parts[at] and SLOT.search(draft.parts[at]):
            draft.parts[at] = _BEHIND_NAME.sub(lambda found: moved(found[0]), draft.parts[at])


def _free_years(date: Date, draft: Draft, position: int, count: int) -> list[str]:
    """The nearest years between the paragraph's others. A life only grows, which keeps it around its events."""
    text = draft.parts[position]
    others = set(years_in(text)) - {date.year}
    before = max((year for year in others if year < date.year), default=100)
    after = min((year for year in others if year > date.year), default=LAST_YEAR + 1)
    born, died = life_years(text.partition(JOINT)[2])
    low, high = (date.year if date.year == died else before), (date.year if date.year == born else after)
    # A year with a digit fewer, or in another century, would no longer fit the words around it.
    alike = (
        year
        for year in range(max(low + 1, date.year - 2 * count), min(high, date.year + 2 * count))
        if year != date.year
    )
    fitting = [
        year
        for year in alike
        if len(str(year)) == len(str(date.year)) and ("centur" not in text or year // 100 == date.year // 100)
    ]
    return [str(year) for year in sorted(fitting, key=lambda year: abs(year - date.year))[:count]]


def new_number(draft: Draft, slots: Slots, value: str, position: int, copies: int) -> None:
    """A near number of the same form, where the paragraph has it only once."""
    pattern = COUNT if COUNT.search(value) else NUMBER
    old, text = pattern.findall(value)[0], draft.parts[position]
    if pattern.findall(text).count(old) != 1 or re.search(r"\d(?:st|nd|rd|th|s)\b", value):
        raise Unsafe(_FIXED_NUMBER, value)
    if re.search(_RESTATED.replace("#", re.escape(old)), text):
        raise Unsafe(_FIXED_NUMBER, "The text also gives it in another unit, as a change or as a list.")
    values = (_near_counts if pattern is COUNT else _near_numbers)(old, max(copies, _FEWEST_CHOICES))
    if len(values) < copies or (pattern is COUNT and re.search(_LISTED.replace("#", old), text)):
        raise Unsafe(_FIXED_NUMBER, value)
    slot = slots.among(values, distinct=True)

    def changed(text: str) -> str:
        return pattern.sub(lambda found: slot if found[0] == old else found[0], text)

    draft.parts[position] = changed(text)
    draft.change_answer(changed)


def _near_counts(old: str, count: int) -> list[str]:
    known = "23456789" if old.isdigit() else COUNT_WORDS
    return sorted(set(known) - {old}, key=lambda each: (abs(known.index(each) - known.index(old)), each))[:count]


def _near_numbers(old: str, count: int) -> list[str]:
    """A round number stays round, and any other moves by about a hundredth at each step."""
    digits = re.sub(r"\D", "", old)
    step = max(10 ** (len(digits) - len(digits.rstrip("0")) - (len(digits.rstrip("0")) < 2)), int(digits) // 97, 1)
    near = [str(int(digits) + sign * step * away) for away in range(1, count + 1) for sign in (1, -1)]
    return [_in_form(old, number) for number in near if len(number) == len(digits) and number[0] not in "-0"][:count]


def _in_form(form: str, digits: str) -> str:
    new = iter(digits)
    return "".join(next(new) if character.isdigit() else character for character in form)


def new_term(draft: Draft, slots: Slots, role: Role, position: int, copies: int) -> None:
    """Another term of the same kind, such as a genre, that the text does not have."""
    text, spellings = draft.parts[position], sorted(role.names, key=len, reverse=True)
    if any(has_words(old, draft.title(position)) for old in spellings):
        raise Unsafe(_FIXED_TERM, "The paragraph is about it.")
    values = [each for each in role.alternatives if not any(has_words(each, part) for part in draft.parts)]
    if any(re.search(rf"\b[Aa]n? {re.escape(old)}", text) for old in spellings):
        values = [each for each in values if each[0].lower() not in "aeiou"]
    if len(values) < max(copies, 2):
        raise Unsafe(_FIXED_TERM, role.names[0])
    slot = slots.among(values, distinct=True)

    def changed(text: str) -> str:
        for old in spellings:
            text = with_articles(replace_words(text, old, slot, any_case=True))
        return text

    draft.parts[position] = changed(text)
    draft.change_answer(changed)


def new_country(draft: Draft, slots: Slots, slot: str, value: str, position: int, *, located: bool) -> None:
    """Put `slot` for a country in one paragraph, which is about a place if `located`. Its demonym adds an 'n'."""
    countries = parse_countries(value)
    if len(countries) != 1:
        raise Unsafe("the country is not a known one", value)
    (country,) = countries
    text = draft.parts[position]
    for mention in reversed(find_countries(text)):
        is_sport = text.startswith((" football", " rules"), mention.end) or text.endswith("All-", 0, mention.start)
        is_sport = is_sport and mention.country in ("United States", "Australia")
        is_in_title = text.count('"', 0, mention.start) % 2 and not text.count('"') % 2
        if related(mention.country, country) and not is_sport and not is_in_title:
            if text.endswith(("de-", "de- "), 0, mention.start):
                raise Unsafe(_IN_ANOTHER_NAME, value)
            # 'the United States' and 'U.S.' have an article and a stop that the new name does not take.
            start = mention.start - 4 * (not mention.demonym and text.endswith(" the ", 0, mention.start))
            end = mention.end + ("." in text[mention.start : mention.end] and text.startswith(". ", mention.end))
            text = text[:start] + slot + "n" * mention.demonym + text[end:]
    for mention in reversed(find_countries(text)):
        # Of 'Danish-American', one invented word is left.
        if mention.demonym and (joint := re.match(rf"(?:[-–] ?| )(?={slot}n)", text[mention.end :])):
            text = text[: mention.start] + text[mention.end + joint.end() :]
        elif mention.demonym and (joint := re.search(rf"(?<={slot}n)(?:[-–] ?| )$", text[: mention.start])):
            text = text[: joint.start()] + text[mention.end :]
    if has_words(value, text):
        raise Unsafe(_IN_ANOTHER_NAME, value)
    # The towns and regions are invented too, or they would tell the old country. The subject keeps its name.
    title = draft.title(position)
    name = plain(paragraph_name(title).partition(",")[0])
    for places in dict.fromkeys((_SURROUNDINGS if located else _HOME).findall(text)):
        for place in filter(proper_words, map(str.strip, places.split(","))):
            if parse_countries(place):
                continue
            if plain(place) not in name and place in text and f"{place} spelling" not in text:
                if place in title:
                    raise Unsafe("a real place would still give the old country", title)
                new = slots.word("place")
                # 'the Andes' loses its article, and 'the Somme department' does not.
                text = re.sub(rf"\bthe (?={new}(?:[,.]| in | and ))", "", replace_words(text, _specific(place), new))
    if slot not in text:
        raise Unsafe(OLD_NAME, value)
    draft.parts[position] = with_articles(text)


def country_like(value: str, slot: str) -> str:
    """The invented country's demonym if `value` is one, and its name otherwise."""
    return slot + "n" * is_demonym(value) + "-born" * value.endswith("-born")


def _specific(place: str) -> str:
    """'Kern' for 'Kern County', and 'New York' for 'New York City'."""
    own = proper_words(place)
    return place[: place.rindex(own[-1]) + len(own[-1])]
