"""Which words of a name are the bearer's own, and which are titles, numerals and common nouns."""

import re
from functools import cache
from typing import Literal

from urqa.runtime.files import RESOURCES, read_lines
from urqa.text.tables import read_toml
from urqa.text.tokens import WORD, words

Sex = Literal["man", "woman", "given"]

# For patterns: a Latin capital, and the small words inside a name.
CAPITAL = f"[A-Z{''.join(filter(str.isupper, map(chr, range(0xC0, 0x180))))}]"
PARTICLE = "de|del|della|da|di|do|dos|du|la|le|van|von|der|den|y|al|bin|bint|ibn|mac|ua|am"

_DERIVED = re.compile(r"[A-Za-z]{4,}(?:ingly|ally|ously|ized|ised|ation|ations|ical|ology|ities|ism)")
_NUMERAL = re.compile(r"[IVXL]+")
# What follows is a realm or a rank, which relatives share: 'Louis, Count of Évreux', 'Mstislav I of Kiev'.
_DESIGNATION = re.compile(r", | of | \(")
_SHE = frozenset({"she", "her", "actress", "daughter"})
_HE = frozenset({"he", "his", "him", "son"})


def is_title(word: str) -> bool:
    return word.removesuffix(".") in _listed("name_titles.txt")


def is_common(word: str) -> bool:
    """Whether a capitalised word is no name by itself."""
    return is_title(word) or word in _listed("name_common_words.txt") or bool(_NUMERAL.fullmatch(word))


def is_ordinary(word: str) -> bool:
    """Whether a word is everyday English too, as 'Brewing' and 'Hope' are."""
    return word.lower() in _listed("common_words.txt") or bool(_DERIVED.fullmatch(word))


def is_telling(word: str) -> bool:
    """Whether a word can only be a name."""
    return len(word) > 1 and word[0].isupper() and not is_ordinary(word) and not is_common(word)


def sex_of(word: str) -> Sex | None:
    """Who bears a given name, with 'given' for both sexes. None if the word is not a known given name."""
    return _given_names().get(word)


def sex_by_pronouns(text: str) -> Sex | None:
    """Whom a text is about, by its pronouns and a few such nouns. None if they do not tell."""
    lead = sum((word in _SHE) - (word in _HE) for word in words(text))
    return "woman" if lead > 0 else "man" if lead else None


def proper_words(name: str) -> list[str]:
    """'University of Milan' gives ['Milan']. Initials are left out."""
    return [word for word in WORD.findall(name) if len(word) > 1 and word[0].isupper() and not is_common(word)]


def own_words(name: str) -> list[str]:
    """The words of a person's own name: 'King Louis II, Count of Flanders' gives ['Louis']."""
    return proper_words(without_designation(name))


def without_designation(name: str) -> str:
    return _DESIGNATION.split(name, maxsplit=1)[0]


@cache
def _listed(file: str) -> frozenset[str]:
    return frozenset(word for line in read_lines(RESOURCES / file) for word in line.split())


@cache
def _given_names() -> dict[str, Sex]:
    table = read_toml(RESOURCES / "given_names.toml", dict[Sex, str])
    return {name: sex for sex, names in table.items() for name in names.split()}
