"""The value that a reader of the context would find for each option of a comparison."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from urqa.chains.comparisons.solving import Subject, Value, evidence_date, evidence_value, lived
from urqa.core.record import Record
from urqa.text.countries import find_countries, related
from urqa.text.dates import Interval, find_dates, hull, order, same_year
from urqa.text.leads import stated_countries, stated_date, stated_dates, subject_name
from urqa.text.names import find_name, name_key
from urqa.text.relations import relations_dating
from urqa.text.sentences import sentence_from, sentence_start
from urqa.text.tokens import has_words, paragraph_name

_ROLE_REACH = 200
_ORIGIN = re.compile(r"\b(?:[A-Z]\w+ )?[A-Z]\w+- ?born,? (?=[A-Z])")
_LIST_BORDER = re.compile(r"\b(?:is|was|by|who|which|that|from|in|with|starring|known)\b")


class GoldParagraph(NamedTuple):
    """A gold paragraph, and the part of it that the supporting facts point at."""

    title: str
    text: str
    support: str


def gold_pages(record: Record) -> list[GoldParagraph]:
    support: dict[int, dict[int, str]] = {}
    for fact in record.facts or ():
        if fact.paragraph is not None:
            support.setdefault(fact.paragraph, {})[fact.sentence or 0] = (record.sentence(fact) or "").strip()
    return [
        GoldParagraph(paragraph.title, paragraph.text, " ".join(sentences[index] for index in sorted(sentences)))
        for position, sentences in support.items()
        for paragraph in (record.paragraphs[position],)
    ]


def without_origin(page: GoldParagraph) -> GoldParagraph:
    """The page as it bears on nationality: a 'Hungarian-born American' is American, though from either country."""
    return GoldParagraph(page.title, _ORIGIN.sub("", page.text), _ORIGIN.sub("", page.support))


def credits(page: GoldParagraph, role: str, names: Sequence[str]) -> bool:
    """Whether a film's paragraph names this person, and does not give the role to somebody else instead."""
    span = next((span for name in names if (span := find_name(paragraph_name(name), page.text))), None)
    if span is None:
        return False
    stem = role[:-2]
    near = page.text[max(0, span[0] - _ROLE_REACH) : span[1] + _ROLE_REACH]
    return stem in near.lower() or f"{stem}ed by" not in page.text


def role_holders(film: GoldParagraph, role: str, people: Sequence[GoldParagraph]) -> list[GoldParagraph]:
    return [person for person in people if credits(film, role, [person.title, subject_name(person.text)])]


def unlabelled_holders(record: Record, film: GoldParagraph, role: str) -> list[GoldParagraph]:
    """Paragraphs that are not gold, but about someone who shares the role: 'directed by Ada Lorn and Bo Vik'."""
    shared = re.search(rf"{role[:-2]}ed by((?:,? (?:and|[^\sa-z]\S*))+)", film.text)
    if shared is None or " and " not in shared[1]:
        return []
    gold = {fact.title for fact in record.facts or ()}
    return [
        GoldParagraph(paragraph.title, paragraph.text, paragraph.text)
        for paragraph in record.paragraphs
        if paragraph.title not in gold and " " in (name := paragraph_name(paragraph.title)) and name in shared[1]
    ]


def supported_value(attribute: str | None, page: GoldParagraph) -> Value | None:
    """The value in the supporting sentences alone."""
    if attribute == "country":
        return stated_countries(page.support) or None
    if attribute == "lifespan":
        return lived(lambda event: _supported_date(event, page))
    return _supported_date(attribute, page) if attribute and relations_dating(attribute) else None


def confirmed_value(
    attribute: str | None, page: GoldParagraph, subject: Subject, others: Sequence[Subject]
) -> Value | None:
    """The value in the text, found with the help of the evidence. Where the text admits two values, it holds both."""
    if attribute == "lifespan":
        return lived(lambda event: _confirmed_date(event, page, subject))
    if attribute and relations_dating(attribute):
        return _confirmed_date(attribute, page, subject)
    claimed = evidence_value(attribute, subject)
    if attribute == "country" and isinstance(claimed, frozenset):
        return _confirmed_countries(page, subject, claimed)
    spans = [find_name(value, page.text) for value in subject.objects()]
    if claimed is None or spans[0] is None or not all(spans):
        return None
    if isinstance(claimed, Interval):
        listed = _list_length(page.text, *spans[0])
        return hull([claimed, Interval(listed, listed)])
    return claimed | {value for other in others for value in other.objects() if has_words(value, page.support)}


def _supported_date(attribute: str, page: GoldParagraph) -> Interval | None:
    dates = [mention.date for mention in stated_dates(attribute, page.support)]
    if len(dates) < 2:
        return dates[0] if dates else None
    # 'A 2016 film, released on 17 June 2016' is one date.
    return hull([date for date in dates if not any(_narrower(other, date) for other in dates)])


def _confirmed_date(attribute: str, page: GoldParagraph, subject: Subject) -> Interval | None:
    claimed = evidence_date(attribute, subject)
    # The supporting sentence may hold the evidence's date by chance: 'It is the sequel to the 2017 film'.
    lead = stated_date(attribute, page.text)
    stated = lead.date if lead else None
    if claimed is None or (stated and (stated.low, stated.high) == (claimed.low, claimed.high)):
        return stated
    found = find_dates(page.text, short_years=any(not re.search(r"\d{4}", value) for value in subject.objects()))
    echoes = [mention.date for mention in found if order(mention.date, claimed) is None]
    echo = min(echoes, key=lambda date: date.high - date.low, default=None)
    if echo is None or stated is None:
        return echo or stated
    refines = _narrower(echo, stated) and same_year(echo, stated)
    return echo if refines else hull([echo, stated])


def _narrower(inner: Interval, outer: Interval) -> bool:
    return outer.low <= inner.low and inner.high <= outer.high and inner.high - inner.low < outer.high - outer.low


def _confirmed_countries(page: GoldParagraph, subject: Subject, claimed: frozenset[str]) -> frozenset[str] | None:
    stated = stated_countries(page.text, places=False)
    if claimed <= stated:
        return stated
    named = {mention.country for mention in find_countries(page.text)}
    named |= {name_key(value) for value in subject.objects() if has_words(value, page.text)}
    confirmed = {country for country in claimed if any(related(country, other) for other in named)}
    return stated | confirmed or stated_countries(page.text) or None


def _list_length(text: str, start: int, end: int) -> int:
    """The number of items in the list that holds `text[start:end]`: three in 'a poet, painter and judge'."""
    before, after = text[sentence_start(text, start) : start], sentence_from(text, end)
    phrase = _LIST_BORDER.split(before)[-1] + "item" + _LIST_BORDER.split(after)[0]
    return sum(bool(item.strip()) for item in re.split(r",|\band\b", phrase))
