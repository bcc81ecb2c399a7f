"""Countries by name or demonym, from resources/countries.txt, and whether two sets of them are the same."""

import re
from collections.abc import Sequence, Set
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from urqa.runtime.files import RESOURCES, read_lines
from urqa.text.tokens import WORD, words

# 'English-language' and '(German: ...)' name a language.
_LANGUAGE = re.compile(r"\s*:|[- ]+(?:language|speaking)\b")
# The look back comes second, which lets the search skip to each capital.
_CAPITALISED = re.compile(r"[A-ZÀ-Þ](?<!\w.)\w*")
_JOINTS = frozenset({"and", "born", "the"})


class CountryMention(NamedTuple):
    """`text[start:end]` names `country`, as an adjective ('French') if `demonym`."""

    start: int
    end: int
    country: str
    demonym: bool


class _Atlas(NamedTuple):
    # The words of each spelling, with its country (None for a phrase that only looks like one) and whether a demonym.
    spellings: dict[tuple[str, ...], tuple[str | None, bool]]
    # The most words that a spelling with this first word has.
    longest: dict[str, int]
    parents: dict[str, str]
    links: set[frozenset[str]]


@lru_cache(maxsize=512)
def find_countries(text: str) -> Sequence[CountryMention]:
    """The countries that running text names, in order. Case counts, so 'us' and 'polish' are none."""
    atlas = _atlas()
    mentions = []
    end = 0
    for token in _CAPITALISED.finditer(text):
        if token[0] not in atlas.longest or token.start() < end:
            continue
        run = list(islice(WORD.finditer(text, token.start()), atlas.longest[token[0]]))
        while run and (spelling := tuple([word[0] for word in run])) not in atlas.spellings:
            run.pop()
        if run:
            country, demonym = atlas.spellings[spelling]
            end = run[-1].end()
            if country and not (demonym and _LANGUAGE.match(text, end)):
                mentions.append(CountryMention(token.start(), end, country, demonym))
    return mentions


@lru_cache(maxsize=1024)
def parse_countries(value: str) -> frozenset[str]:
    """The countries that a whole value names: 'U.S.' gives one, 'British-American' two, and 'Qing dynasty' none."""
    if country := _by_lower_case().get(tuple(words(value))):
        return frozenset({country})
    mentions = find_countries(value)
    for mention in reversed(mentions):
        value = f"{value[: mention.start]} {value[mention.end :]}"
    return frozenset(mention.country for mention in mentions if _JOINTS.issuperset(words(value)))


def same_country(first: Set[str], second: Set[str]) -> bool | None:
    """True if two sets name the same countries, False if they have nothing in common, and None otherwise.

    None covers an empty set, sets that overlap in part, and pairs on which readers differ, such as England and Scotland
    or Russia and the Soviet Union.
    """
    if not first or not second:
        return None
    parts = [countries & _atlas().parents.keys() for countries in (first, second)]
    if _covers(first, second) and _covers(second, first) and (not all(parts) or parts[0] == parts[1]):
        return True
    return None if any(related(one, other) for one in first for other in second) else False


def related(first: str, second: str) -> bool:
    """Whether two countries are one, are parts of one, or overlap in place or history."""
    atlas = _atlas()
    wholes = atlas.parents.get(first, first), atlas.parents.get(second, second)
    return wholes[0] == wholes[1] or frozenset(wholes) in atlas.links or frozenset((first, second)) in atlas.links


def _covers(first: Set[str], second: Set[str]) -> bool:
    parents = _atlas().parents
    wholes = {parents.get(country) for country in first}
    return all(country in first or country in wholes or parents.get(country) in first for country in second)


@cache
def _by_lower_case() -> dict[tuple[str, ...], str | None]:
    return {tuple(words(" ".join(spelling))): country for spelling, (country, _) in _atlas().spellings.items()}


@cache
def _atlas() -> _Atlas:
    atlas = _Atlas({}, {}, {}, set())
    for line in read_lines(RESOURCES / "countries.txt"):
        columns = [[item.strip() for item in column.split(",") if item.strip()] for column in f"{line}|||".split("|")]
        (name,), others, demonyms, links = columns[:4]
        country = None if name == "-" else name
        for spelling in [name, *others, *demonyms]:
            if key := tuple(WORD.findall(spelling)):
                atlas.spellings[key] = country, spelling in demonyms
                atlas.longest[key[0]] = max(len(key), atlas.longest.get(key[0], 0))
        for link in links:
            if link.startswith("in "):
                atlas.parents[name] = link.removeprefix("in ")
            else:
                atlas.links.add(frozenset((name, link)))
    return atlas


def is_demonym(name: str) -> bool:
    """Whether a name is or holds a word such as 'Danish'."""
    return any(mention.demonym for mention in find_countries(name))
