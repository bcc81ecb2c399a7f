"""Entity mentions, the candidates for both ends of an evidence triple. They may nest: 'Earl of Kent' holds 'Kent'."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from spacy.matcher import Matcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

from urqa.text import find_countries, find_dates, find_words, load_tagger, stopwords


class Kind(IntEnum):
    """The entity types. Where finders agree on a span, the lowest wins."""

    TITLE = 0
    TITLE_MENTION = 1
    DATE = 2
    DEMONYM = 3
    PLACE = 4
    PERSON = 5
    ORGANISATION = 6
    WORK = 7
    NUMBER = 8
    NAME = 9


class Mention(NamedTuple):
    start: int
    end: int
    kind: Kind


_TAGGER_KINDS = {
    label: kind
    for kind, labels in {
        Kind.DATE: "DATE TIME",
        Kind.DEMONYM: "NORP LANGUAGE",
        Kind.PLACE: "GPE LOC FAC",
        Kind.PERSON: "PERSON PER",
        Kind.ORGANISATION: "ORG",
        Kind.WORK: "WORK_OF_ART PRODUCT",
        Kind.NUMBER: "CARDINAL ORDINAL QUANTITY PERCENT MONEY",
    }.items()
    for label in labels.split()
}
_PARTICLES = "of the de del della der den des di da do dos du la le van von zu af al el bin ibn bint ap mac y e"
_RANKS = (
    "King Queen Prince Princess Duke Duchess Grand Archduke Marquess Marquis Marchioness Margrave Landgrave Elector "
    "Earl Count Countess Viscount Viscountess Baron Baroness Baronet Lord Lady Emperor Empress"
)
# Initials keep their stop, and words their inner hyphens and apostrophes. 2Wiki writes 'Saxe- Coburg'.
_TOKEN = re.compile(r"(?:[A-Z]|St|Jr|Sr|Dr|Mrs?)\.|\d+(?:st|nd|rd|th)?|[^\W\d]+(?:(?:- ?|['’](?!s\b))[^\W\d]+)*|\S")


class MentionFinder:
    """Finds names by spaCy rules, dates and countries by the toolkit's, and adds the entities of the `ner` taggers."""

    def __init__(self, ner: Sequence[str] = ()) -> None:
        self._ner = tuple(ner)
        self._taggers = [load_tagger(spec) for spec in ner]
        self._vocab = Vocab()
        self._matcher = Matcher(self._vocab, validate=False)
        for name, pattern in _name_patterns(self._vocab).items():
            self._matcher.add(name, [pattern], greedy="LONGEST")

    def __reduce__(self) -> tuple[type["MentionFinder"], tuple[Sequence[str]]]:
        """Taggers cannot be pickled, so a spawned worker loads its own."""
        return MentionFinder, (self._ner,)

    def __call__(self, texts: Sequence[str]) -> list[list[Mention]]:
        found = [[*_values(text), *self._names(text)] for text in texts]
        for tagger in self._taggers:
            for mentions, entities in zip(found, tagger(texts), strict=True):
                mentions += [Mention(start, end, _TAGGER_KINDS.get(label, Kind.NAME)) for start, end, label in entities]
        return found

    def _names(self, text: str) -> Iterator[Mention]:
        tokens = list(_TOKEN.finditer(text))
        for _, first, end in self._matcher(Doc(self._vocab, words=[token[0] for token in tokens])):
            if end - first > 1 or tokens[first][0].lower() not in stopwords():
                yield Mention(tokens[first].start(), tokens[end - 1].end(), Kind.NAME)


def title_mentions(names: Sequence[str], text: str) -> Iterator[Mention]:
    """Where `text` names one of the paragraphs. 'time' does not name 'Time'."""
    lowered = text.lower()
    for name in names:
        for start, end in find_words(name, text) if name.lower() in lowered else ():
            if name[0].islower() or not text[start].islower():
                yield Mention(start, end, Kind.TITLE_MENTION)


def outermost(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """From left to right, the mentions that do not start inside an earlier or a longer one."""
    reached = 0
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end, each.kind)):
        if mention.start >= reached:
            yield mention
        reached = max(reached, mention.end)


def _values(text: str) -> Iterator[Mention]:
    for date in find_dates(text):
        yield Mention(date.start, date.end, Kind.DATE)
        yield Mention(*date.year_span, Kind.DATE)
    for country in find_countries(text):
        yield Mention(country.start, country.end, Kind.DEMONYM if country.demonym else Kind.PLACE)


def _name_patterns(vocab: Vocab) -> dict[str, list[dict[Any, Any]]]:
    # Flags are worked out once per word, so matching never calls back into Python.
    particles, ranks = set(_PARTICLES.split()), set(_RANKS.split())
    capital = {vocab.add_flag(lambda word: word[:1].isupper()): True}
    inner = {vocab.add_flag(lambda word: word[:1].isupper() or word in particles): True, "OP": "*"}
    ordinal = {vocab.add_flag(lambda word: word[:1].isdigit() and word[-1].isalpha()): True, "OP": "?"}
    rank = {vocab.add_flag(ranks.__contains__): True}
    return {
        "name": [capital | {"OP": "+"}],
        "name with particles": [capital, inner, capital],
        "noble": [capital, inner, {"ORTH": ","}, ordinal, rank, inner, capital | {"OP": "?"}],
    }
