"""Computing a comparison's answer from its options' values or from evidence triples."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from urqa.chains.comparisons.phrases import Operator
from urqa.chains.comparisons.questions import Comparison
from urqa.core.record import Triple
from urqa.text.countries import find_countries, parse_countries, same_country
from urqa.text.dates import Interval, hull, lifespan, order, parse_date, same_year
from urqa.text.names import best_match, name_key, name_tokens, pair_up
from urqa.text.relations import relations_dating

# A date, a length of time or a count; or a set of countries or other names.
Value = Interval | frozenset[str]


class Subject(NamedTuple):
    """Whoever is compared for one option: the option itself, or its director."""

    name: str
    # How the option's own triple spells that name, for a director.
    mention: str | None
    triples: list[Triple]

    def objects(self, relations: Sequence[str] | None = None) -> list[str]:
        return [value for _, relation, value in self.triples if relations is None or relation in relations]


def answer_from_subjects(comparison: Comparison, sides: Sequence[Sequence[Subject]]) -> str | None:
    first, second = (merge([evidence_value(comparison.attribute, subject) for subject in side]) for side in sides)
    return decide(comparison, first, second)


def decide(comparison: Comparison, first: Value | None, second: Value | None) -> str | None:
    """The answer for the two options' values, or None if one is unknown or they overlap."""
    holds = compare(comparison.operator, comparison.attribute, first, second)
    if holds is None:
        return None
    chooses = comparison.operator in ("less", "more") and not comparison.yes_no
    return comparison.options[not holds] if chooses else "yes" if holds else "no"


def compare(operator: Operator, attribute: str | None, first: Value | None, second: Value | None) -> bool | None:
    """Whether the first value is less than the second, more, the same or different. None if that cannot be told."""
    if first is None or second is None:
        return None
    if operator in ("same", "different"):
        same = _same(attribute, first, second)
        return None if same is None else same == (operator == "same")
    sign = order(first, second) if isinstance(first, Interval) and isinstance(second, Interval) else None
    return None if sign is None else (sign < 0) == (operator == "less")


def evidence_subjects(comparison: Comparison, triples: Sequence[Triple]) -> list[list[Subject]] | None:
    """Each option's subjects. Triples are joined by name, since they come in any order."""
    links = [triple for triple in triples if triple[1] == comparison.via]
    facts = _by_subject([triple for triple in triples if triple[1] != comparison.via])
    starts = _by_subject(links) if comparison.via else facts
    names = list(starts)
    matches = pair_up(comparison.options, names)
    if matches is None:
        return None
    if not comparison.via:
        return [[Subject(names[index], None, facts[names[index]])] for index in matches]
    person = people_meant([value for _, _, value in links], list(facts))
    if any(value not in person for _, _, value in links):
        return None
    return [
        [Subject(person[mention], mention, facts[person[mention]]) for _, _, mention in starts[names[index]]]
        for index in matches
    ]


def people_meant(mentions: Sequence[str], people: Sequence[str]) -> dict[str, str]:
    """Which of `people` each mention means, where that can be told. One director may be spelled in two ways."""
    mentions = list(dict.fromkeys(mentions))
    paired = pair_up(mentions, people)
    found: Sequence[int | None] = paired if paired else [best_match(mention, people) for mention in mentions]
    return {mention: people[index] for mention, index in zip(mentions, found, strict=True) if index is not None}


def evidence_value(attribute: str | None, subject: Subject) -> Value | None:
    if attribute == "lifespan":
        return lived(lambda event: evidence_date(event, subject))
    if attribute and relations_dating(attribute):
        return evidence_date(attribute, subject)
    if attribute is None or len({relation for _, relation, _ in subject.triples}) != 1:
        return None
    if attribute == "country":
        return frozenset().union(*map(country_set, subject.objects()))
    values = {name_key(value): value for value in subject.objects()}
    return Interval(len(values), len(values)) if attribute == "count" else frozenset(values.values())


def evidence_date(attribute: str, subject: Subject) -> Interval | None:
    dates = [parse_date(value) for value in subject.objects(relations_dating(attribute))]
    return hull([date for date in dates if date]) if dates and all(dates) else None


def lived(date_of: Callable[[str], Interval | None]) -> Interval | None:
    """The lifespan between `date_of("birth")` and `date_of("death")`."""
    birth, death = date_of("birth"), date_of("death")
    return lifespan(birth, death) if birth and death else None


@lru_cache(maxsize=1024)
def country_set(value: str) -> frozenset[str]:
    """The countries of a value. One that is not listed stands for itself and any country in it ('Kingdom of Italy')."""
    return parse_countries(value) or frozenset({name_key(value), *(found.country for found in find_countries(value))})


def merge(values: Sequence[Value | None]) -> Value | None:
    """One value for several directors, which decides a comparison only if each of them decides it alike."""
    if len(values) == 1:
        return values[0]
    intervals = [value for value in values if isinstance(value, Interval)]
    sets = [value for value in values if isinstance(value, frozenset)]
    if not values or len(values) not in (len(intervals), len(sets)):
        return None
    return hull(intervals) if intervals else frozenset().union(*sets)


def _same(attribute: str | None, first: Value, second: Value) -> bool | None:
    if isinstance(first, Interval) or isinstance(second, Interval):
        return same_year(first, second) if isinstance(first, Interval) and isinstance(second, Interval) else None
    if attribute == "country":
        return same_country(first, second)
    if set(map(name_key, first)) == set(map(name_key, second)):
        return True
    # 'film director' and 'director', or 'New York' and 'New York City', are not plainly different.
    tokens = [[name_tokens(name) for name in names] for names in (first, second)]
    return None if any(one <= other or other <= one for one in tokens[0] for other in tokens[1]) else False


def _by_subject(triples: Sequence[Triple]) -> dict[str, list[Triple]]:
    groups: dict[str, list[Triple]] = {}
    for triple in triples:
        groups.setdefault(triple[0], []).append(triple)
    return groups
