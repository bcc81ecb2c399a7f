"""What a renamed text still holds of an old name."""

import re
from collections.abc import Container
from difflib import SequenceMatcher

from urqa.edit.new_names import NAME_WORD, NewName, is_telling
from urqa.text.countries import find_countries
from urqa.text.names import plain

_STEM = 5
_ALIKE = 0.8
_CAPITALS = re.compile(r"\b[A-Z]{2,6}\b")


def left_behind(name: NewName, text: str, kept: Container[str]) -> str | None:
    """A telling word of the name, another spelling or an adjective of it, or its initials."""
    if name.role.kind == "thing":
        initials = {
            "".join(word[0] for word in old.removeprefix("The ").split() if word[0].isupper()) for old in name.forms
        }
        if acronym := next((word for word in _CAPITALS.findall(text) if word in initials), None):
            return acronym
    telling = [old for old in name.telling if old not in kept and is_telling(old.title())]
    for word in NAME_WORD.findall(text) if telling else ():
        is_left = word[0].isupper() and any(_is_variant(plain(word), old) for old in telling)
        if is_left and is_telling(word) and not find_countries(word):
            return str(word)
    return None


def _is_variant(word: str, old: str) -> bool:
    """'Puttana' for 'Puttanna', or 'Komnenian' for 'Komnenos'."""
    if word[0] != old[0] or len(old) < _STEM:
        return word == old
    stem = old[: max(_STEM, len(old) - 3)]
    return (len(old) > _STEM + 1 and word.startswith(stem)) or SequenceMatcher(None, word, old).ratio() > _ALIKE
