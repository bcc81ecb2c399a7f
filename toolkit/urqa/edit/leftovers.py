"""What a renamed text still holds of an old name."""

import re
from difflib import SequenceMatcher
from functools import cache

from urqa.chains.name_parts import NAME_WORD, initials_of
from urqa.edit.neighbours import neighbours
from urqa.edit.new_names import NewName
from urqa.edit.slots import SLOT
from urqa.text.countries import find_countries
from urqa.text.name_words import is_telling
from urqa.text.names import plain
from urqa.text.tokens import has_words, unaccented

_STEM = 5
_ALIKE = 0.8
_NAME_TALK = re.compile(
    r"\b(?:named (?:after|for|in hono)|(?:[Ii]ts|[Tt]he|[Hh]is|[Hh]er|[Tt]heir|\w+'s) (?:\w+ ){0,2}(?:sur|nick)?name\b"
    r"|(?:[Ii]ts|film's|song's|album's|book's|The|English) title|titular|title (?:role|character|track|song)"
    r"|(?:known|referred to|released|credited) (?:\w+ ){0,3}as (?!an? |one )"
    r"|confused with|the title (?:is|was|being|comes|refers)|literally|short for|pun o[fn]"
    r"|also called|renamed|retitled|nicknamed|pseudonym|acronym|word for|eponym)"
)


def recalls(name: NewName, sentence: str, *, at_home: bool) -> bool:
    """Whether a sentence may lean on the old name: it holds a word of it, or `at_home` it speaks of a name."""
    if at_home and _NAME_TALK.search(sentence):
        return True
    if holds_short_form(name, sentence):
        return True
    folded = plain(sentence)
    old = (word for word in name.old_words if word in folded)
    return any(word.title() in unaccented(sentence) and has_words(word, folded) for word in old) or bool(
        left_behind(name, sentence)
    )


def holds_short_form(name: NewName, text: str) -> bool:
    """Whether a text has the old name's initials, or a work's subtitle."""
    old = name.role.names[0]
    for initials in filter(text.__contains__, {initials_of(old), initials_of(name.run or "")}):
        # Two letters could stand for anything, but hardly for a person, and some stand for a country.
        is_pair = len(initials) == 2 and name.role.kind in ("thing", "place") and not find_countries(initials)
        if len(initials) > 2 or (is_pair and re.search(rf"\b{re.escape(initials)}\b", text)):
            return True
    subtitle = old.partition(": ")[2] if name.role.kind == "work" else ""
    return bool(subtitle) and subtitle in text


def left_behind(name: NewName, text: str) -> str | None:
    """Another spelling of a telling word of the name, or an adjective of it. One in another name is a stranger's."""
    for old in sorted(name.telling):
        for found in _words_opening(old[0]).finditer(text) if is_telling(old.title()) else ():
            if _is_variant(plain(word := found[0]), old) and is_telling(word) and not find_countries(word):
                beside = [each for each in neighbours(text, *found.span()) if each and not SLOT.match(each)]
                if not any(map(is_telling, beside)):
                    return word
    return None


@cache
def _words_opening(letter: str) -> re.Pattern[str]:
    """With its capital, or one that has an accent."""
    capitals = letter.upper() + "".join(
        each for each in map(chr, range(0xC0, 0x180)) if each.isupper() and plain(each) == letter
    )
    return re.compile(rf"(?=[{re.escape(capitals)}])(?<![^\W\d]-)(?<![^\W\d]- )(?<!\w['’]){NAME_WORD.pattern}")


def _is_variant(word: str, old: str) -> bool:
    """'Puttana' for 'Puttanna', or 'Komnenian' for 'Komnenos'."""
    if word[0] != old[0] or len(old) < _STEM:
        return word == old
    if word.removeprefix(old) in ("ian", "an", "n", "ese", "er", "ite"):
        return True
    stem = old[: max(_STEM, len(old) - 3)]
    if len(old) > _STEM + 1 and word.startswith(stem):
        return True
    # The share of common letters is quick to find, and bounds the ratio.
    common = sum(letter in old for letter in word)
    return 2 * common > _ALIKE * (len(word) + len(old)) and SequenceMatcher(None, word, old).ratio() > _ALIKE
