"""What the paragraph ranker sees: matches with the question, and links between paragraphs.

No clue depends on where a paragraph or a sentence stands, and none reads a label.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from urqa.core import Paragraph
from urqa.text import paragraph_name, stopwords, words

PARAGRAPH_CLUES, PAIR_CLUES = 24, 10

_STEM = 5
_WINDOW = 4
_ENTITY = re.compile(r"(?<!^)\b[A-Z\d][\w'’.-]*(?: [A-Z\d][\w'’.-]*)*")
_QUESTION_KINDS = [re.compile(cue) for cue in (" or ", " both | same | and ", "^ (?:is|are|was|were|do|does|did) ")]


@dataclass(frozen=True, slots=True)
class Clues:
    # [paragraph, clue] and [from, to, clue].
    paragraphs: NDArray[np.float32]
    pairs: NDArray[np.float32]
    # The first hop: where in the question each paragraph's title stands, or None.
    named_at: list[int | None]
    # The second hop: whether one paragraph mentions the title of another, [from, to].
    links: NDArray[np.bool_]


class _Text:
    """A paragraph's words, in the forms that the clues compare."""

    def __init__(self, paragraph: Paragraph) -> None:
        self.title = words(paragraph.title)
        self.name = words(paragraph_name(paragraph.title))
        self.spaced_name = _spaced(self.name)
        self.name_words = set(self.name) - stopwords() or set(self.name)
        self.sentences = [words(sentence) for sentence in paragraph.sentences]
        self.spaced = _spaced(word for sentence in self.sentences for word in sentence)
        self.words = set().union(*self.sentences)
        self.stems = _stems(self.words.union(self.title))
        self.entities = set(_ENTITY.findall(f" {paragraph.text}"))


class _Question:
    """The question's words, weighted by how few of the paragraphs have them."""

    def __init__(self, question: str, texts: Sequence[_Text]) -> None:
        self.words = words(question)
        self.spaced = _spaced(self.words)
        self.counts = {stem: sum(stem in text.stems for text in texts) for stem in _stems(self.words)}
        self.weights = {stem: math.log((len(texts) + 2) / (count + 0.5)) for stem, count in self.counts.items()}
        self.total = math.fsum(self.weights.values()) or 1.0
        self.entities = [_spaced(words(entity)) for entity in _ENTITY.findall(question)]
        self.bigrams = [_spaced(pair) for pair in pairwise(self.words) if not stopwords().issuperset(pair)]

    def covered(self, stems: set[str]) -> float:
        # fsum gives the same result in any order, and sets have none.
        return math.fsum(weight for stem, weight in self.weights.items() if stem in stems) / self.total


def find_clues(question: str, paragraphs: Sequence[Paragraph]) -> Clues:
    texts = [_Text(paragraph) for paragraph in paragraphs]
    asked = _Question(question, texts)
    named_at = _first_hop(asked, texts)
    matches = np.array([_match_clues(asked, text) for text in texts])
    shared = [
        min(sum(at is not None for at in named_at), 3) / 2,
        math.log1p(len(asked.words)) / 3,
        *(bool(kind.search(asked.spaced)) for kind in _QUESTION_KINDS),
    ]
    own = [[at is not None, math.log1p(len(text.words)) / 4, *shared] for at, text in zip(named_at, texts, strict=True)]
    rarity = Counter(entity for text in texts for entity in text.entities)
    pairs = np.array([[_pair_clues(asked, one, other, rarity) for other in texts] for one in texts], np.float32)
    gaps = (matches - matches.max(axis=0))[:, :6]
    links = pairs[:, :, 0] + pairs[:, :, 1] > 0
    return Clues(np.hstack([own, matches, gaps]).astype(np.float32), pairs, named_at, links)


def _first_hop(asked: _Question, texts: Sequence[_Text]) -> list[int | None]:
    """A name counts unless it stands inside a longer title that the question also has."""
    spellings = [
        next((form for form in (_spaced(text.title), text.spaced_name) if form.strip() and form in asked.spaced), "")
        for text in texts
    ]
    places = []
    for spelling in spellings:
        rest = asked.spaced
        for longer in sorted(other for other in spellings if spelling in other and other != spelling):
            rest = rest.replace(longer, " " * len(longer))
        places.append(rest.find(spelling) if spelling and spelling in rest else None)
    return places


def _match_clues(asked: _Question, text: _Text) -> list[float]:
    everything = _spaced(text.title) + text.spaced
    qualifier = set(text.title) - set(text.name)
    return [
        asked.covered(text.stems),
        max((asked.covered(_stems(sentence)) for sentence in text.sentences), default=0),
        asked.covered(_stems(text.title)),
        _share(bigram in everything for bigram in asked.bigrams),
        _share(entity in everything for entity in asked.entities),
        _share(word in asked.words for word in text.name_words),
        min(sum(count == 1 and stem in text.stems for stem, count in asked.counts.items()), 6) / 3,
        _share(word in asked.words for word in qualifier),
        bool(qualifier),
        text.spaced_name in asked.spaced,
        min(len(text.name), 6) / 3,
    ]


def _pair_clues(asked: _Question, one: _Text, other: _Text, rarity: Counter[str]) -> list[float]:
    if one is other:
        return [0] * PAIR_CLUES
    found = other.name_words & one.words
    is_own_name = other.spaced_name in one.spaced_name
    exact = bool(found) and not is_own_name and other.spaced_name in one.spaced
    loose, in_sentence, before = _mention(asked, one, other) if found and not is_own_name else (False, 0.0, 0.0)
    return [
        exact,
        loose,
        in_sentence,
        before,
        len(found) / (len(other.name_words) or 1),
        bool(other.name) and other.name[-1] in found,
        _share(word in one.name_words for word in other.name_words),
        asked.covered(one.stems | other.stems),
        asked.covered(other.stems - one.stems),
        min(sum(rarity[entity] == 2 and " " in entity for entity in one.entities & other.entities), 4) / 2,
    ]


def _mention(asked: _Question, one: _Text, other: _Text) -> tuple[bool, float, float]:
    """Whether `one` has both ends of the other's name close together, and how the words there match the question."""
    first, last = other.name[0], other.name[-1]
    best = (False, 0.0, 0.0)
    for sentence in one.sentences:
        for at in (at for at, word in enumerate(sentence) if word == first) if first in sentence else ():
            before = _stems(sentence[max(at - _WINDOW, 0) : at]) - _stems(one.name)
            close = last in sentence[at : at + len(other.name) + 2]
            best = max(best, (close, asked.covered(_stems(sentence)), float(not before.isdisjoint(asked.weights))))
    return best


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def _stems(words: Iterable[str]) -> set[str]:
    return {word[:_STEM] for word in set(words) - stopwords()}


def _share(hits: Iterable[bool]) -> float:
    counted = list(hits)
    return sum(counted) / len(counted) if counted else 0.0
