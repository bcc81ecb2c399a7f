"""Telling whether two spellings name one thing, as a question, a title, a triple and the text each spell it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from urqa.text.tokens import is_whole, paragraph_name, unaccented, unescape, words

_NOT_A_LETTER = re.compile(r"[\W_]+")
_SHORT, _SIMILAR = 8, 0.88
_FILLERS = frozenset({"a", "an", "and", "de", "in", "of", "the"})


def plain(text: str) -> str:
    """The text in lower case and without accents."""
    return unaccented(text).casefold()


@lru_cache(maxsize=256)
def name_key(name: str) -> str:
    """Letters and digits alone, so that 'André de Toth' and 'Andre DeToth' are equal."""
    return _NOT_A_LETTER.sub("", plain(name)) or name


@lru_cache(maxsize=256)
def name_tokens(name: str) -> frozenset[str]:
    return frozenset(words(plain(paragraph_name(name)))) - _FILLERS


def is_titled(name: str, title: str) -> bool:
    """Whether a name is the title, with or without its brackets or what follows its comma."""
    return name_key(name) in map(name_key, (unescape(title), paragraph_name(title), title.partition(",")[0]))


def title_key(title: str) -> str:
    """A page's title, however a dump writes its entities, accents and spaces."""
    return " ".join(unicodedata.normalize("NFC", unescape(title)).replace("_", " ").split())


def distinct(names: Iterable[str], answer: str) -> list[str]:
    """An answer's other spellings, each once."""
    return [name for name in dict.fromkeys(names) if name != answer]


def best_match(name: str, candidates: Sequence[str]) -> int | None:
    """The index of the one candidate that `name` means: by its spelling, else by words that no other candidate has."""
    if name in candidates:
        return candidates.index(name)
    for key in (name_key, lambda text: name_key(paragraph_name(text))):
        wanted = key(name)
        equal = [index for index, candidate in enumerate(candidates) if key(candidate) == wanted]
        if equal:
            return equal[0] if len(equal) == 1 else None
    tokens = name_tokens(name)
    shared = [tokens & name_tokens(candidate) for candidate in candidates]
    sharing = [index for index, own in enumerate(shared) if own and all(other < own for other in _but(shared, index))]
    return sharing[0] if sharing else None


def pair_up(names: Sequence[str], candidates: Sequence[str]) -> list[int] | None:
    """A different candidate for each name. One name that matches none gets the one candidate that is left."""
    matches = [best_match(name, candidates) for name in names]
    left = [index for index in range(len(candidates)) if index not in matches]
    if matches.count(None) == len(left) == 1 < len(names):
        matches[matches.index(None)] = left[0]
    found = [index for index in matches if index is not None]
    return found if len(set(found)) == len(names) else None


def find_name(name: str, text: str) -> tuple[int, int] | None:
    """Where the text spells a name as whole words, whatever its case, accents, spaces and punctuation."""
    start = text.find(name)
    if start >= 0 and is_whole(text, start, start + len(name)):
        return start, start + len(name)
    key = name_key(name)
    if key not in _NOT_A_LETTER.sub("", plain(text)):
        return None
    kept = [(index, letter) for index, original in enumerate(text) for letter in _letters(original)]
    letters = "".join(letter for _, letter in kept)
    at = letters.find(key) if key else -1
    while at >= 0:
        start, end = kept[at][0], kept[at + len(key) - 1][0] + 1
        if is_whole(text, start, end):
            return start, end
        at = letters.find(key, at + 1)
    return None


def find_similar(name: str, text: str) -> str | None:
    """How a text spells a long name with other accents or a slip or two: 'Marc Shiller' for 'Marc Schiller'."""
    key, count = name_key(name), len(name.split())
    if span := find_name(name, text):
        return text[slice(*span)]
    tokens = [token.removesuffix("'s").strip('"?,') for token in text.split()] if len(key) > _SHORT else []
    for window in (" ".join(tokens[at : at + count]) for at in range(len(tokens) - count + 1)):
        is_alike = window[:1].lower() == key[0] and SequenceMatcher(None, key, name_key(window)).ratio() > _SIMILAR
        if is_alike and window in text and re.findall(r"\d+", window) == re.findall(r"\d+", name):
            return window
    return None


@lru_cache(maxsize=4096)
def _letters(character: str) -> str:
    return _NOT_A_LETTER.sub("", plain(character))


def _but(items: list[frozenset[str]], index: int) -> list[frozenset[str]]:
    return items[:index] + items[index + 1 :]
