"""Finds the paragraph that a name refers to, although titles rarely spell a name as the text does."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate

from urqa.core import Paragraph
from urqa.text import lead_readings, paragraph_name, unaccented, unescape, words

# Words that tell no name from another.
_PARTICLES = {"of", "the", "and", "de", "du", "la", "le", "von", "van", "der", "zu", "di", "da", "d", "s"}
_FILLERS = _PARTICLES | {"sir", "dr", "lady", "lord", "king", "queen", "prince", "princess", "emperor", "empress"}
_NUMERAL = re.compile(r"x{0,3}(?:ix|iv|v?i{0,3})|\d+(?:st|nd|rd|th)|jr|sr")
_NO_NAME_FIRST = re.compile(r"\W*(?:His|Her|Their|Its|He|She|It|In|After)\b")
_SAME_WORD = 0.75
# Comparing spellings takes time by the square of their length, and nothing longer is a word.
_LONGEST_WORD = 64
_PAGES_READ = 3


def fold(text: str) -> tuple[str, ...]:
    """The words of a text, without case, accents or punctuation."""
    return tuple(words(unaccented(unescape(text))))


class Page:
    """A paragraph, with the names that its subject goes by."""

    def __init__(self, paragraph: Paragraph) -> None:
        self.paragraph = paragraph
        self.title = unescape(paragraph.title)
        self.name = paragraph_name(paragraph.title)
        self._title, self._name = fold(self.title), fold(self.name)

    @cached_property
    def text(self) -> str:
        return self.paragraph.text

    def sentence_at(self, offset: int) -> int:
        """The position of the sentence that holds this character of `text`."""
        lengths = (len(sentence.strip()) for sentence in self.paragraph.sentences)
        return bisect_right(list(accumulate(length and length + 1 for length in lengths)), offset)

    def likeness(self, mention: str) -> float:
        """From 0 to 1: how surely `mention` names this paragraph's subject."""
        folded = fold(mention)
        if mention.casefold() == self.title.casefold():
            return 1.0 if mention == self.title else 0.99
        if not folded:
            return 0.0
        if folded in (self._title, self._name):
            return 0.98 if folded == self._title else 0.96
        if fold(paragraph_name(mention)) == self._name:
            return 0.9
        said, name = _telling(folded), _telling(self._name)
        in_title = _covered(said, self._title)
        in_either = _covered(said, self._title + self._subjects)
        score = 0.2 * in_title + 0.45 * in_either + 0.2 * _covered(name, said)
        return score / 2 if _numerals(said) and _numerals(name) and not _numerals(said) & _numerals(name) else score

    def is_called(self, phrase: str) -> bool:
        """Whether the phrase is a name and no more: "Arrival's composer" is much like "Arrival", but is not it."""
        folded = fold(paragraph_name(phrase))
        known = self._title + self._subjects
        return all(word in _FILLERS or _found(word, known) > 0 for word in folded)

    def mentions(self, other: "Page") -> bool:
        """Whether this paragraph's text names the other's subject, as a director's page lists a film."""
        name = other._name if "," not in other.name else fold(other.name.partition(",")[0])
        return bool(name) and f" {' '.join(name)} " in self._folded

    @cached_property
    def _folded(self) -> str:
        return f" {' '.join(fold(self.text))} "

    @cached_property
    def _subjects(self) -> tuple[str, ...]:
        # Every sentence counts, not just the first: the debiased splits put others in front of it.
        found = (
            next(lead_readings(sentence), None)
            for sentence in self.paragraph.sentences
            if not _NO_NAME_FIRST.match(sentence)
        )
        return tuple(dict.fromkeys(word for lead in found if lead for word in fold(lead.subject)))


def best_page(mention: str, pages: Sequence[Page]) -> tuple[float, int]:
    """The likeness and position of the page that `mention` most surely names. Of equals, the first wins."""
    likenesses = [page.likeness(mention) for page in pages]
    best = max(likenesses, default=0.0)
    return best, likenesses.index(best) if likenesses else -1


def likeliest_pages(question: str, pages: Sequence[Page], linked: Sequence[int] = ()) -> list[int]:
    """The few pages worth reading for a free-form question: those already `linked`, then those that share its words.

    A word counts for more when few pages have it, and double in a title.
    """
    scores = [0.0] * len(pages)
    for word in dict.fromkeys(fold(question)):
        counts = [(f" {word} " in page._folded or word in page._title) + (word in page._name) for page in pages]
        rarity = math.log((len(pages) + 1) / (sum(map(bool, counts)) + 0.5))
        scores = [score + rarity * count for score, count in zip(scores, counts, strict=True)]
    ranked = sorted(range(len(pages)), key=lambda position: -scores[position])
    return list(dict.fromkeys([*linked, *ranked]))[:_PAGES_READ]


def _telling(name: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for word in name if word not in _FILLERS) or name


def _numerals(name: tuple[str, ...]) -> set[str]:
    return {word for word in name[1:] if _NUMERAL.fullmatch(word)}


def _covered(name: tuple[str, ...], by: tuple[str, ...]) -> float:
    """The share of a name's words that are among `by`, allowing for initials and other spellings."""
    if not name or not by:
        return 0.0
    return sum(_found(word, by) for word in name) / len(name)


@lru_cache(maxsize=1 << 14)
def _found(word: str, among: tuple[str, ...]) -> float:
    if word in among:
        return 1.0
    near = (other for other in among if other[0] == word[0] or other[-2:] == word[-2:])
    return max((_alike(word, other) for other in near), default=0.0)


def _alike(first: str, second: str) -> float:
    shorter, longer = sorted((len(first), len(second)))
    if shorter == 1:
        return 0.4
    return _spelling(first, second) if shorter > 3 and longer <= _LONGEST_WORD else 0.0


@lru_cache(maxsize=1 << 16)
def _spelling(first: str, second: str) -> float:
    ratio = SequenceMatcher(None, first, second, autojunk=False).ratio()
    return ratio if ratio >= _SAME_WORD else 0.0
