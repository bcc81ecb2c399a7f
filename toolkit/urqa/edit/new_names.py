"""The new form of each spelling of a name, with slots for its invented words."""

import re
from collections.abc import Container

from urqa.core.cast import Role
from urqa.core.seeded import choose
from urqa.edit.draft import OLD_NAME, Unsafe
from urqa.edit.slots import Slots, WordKind, work_titles
from urqa.entity_types import head_nouns
from urqa.text.countries import find_countries
from urqa.text.name_words import is_common, is_ordinary, is_title, without_designation
from urqa.text.names import plain

NAME_WORD = re.compile(r"\b[^\W\d_]\w*(?:(?:['’](?!s\b)|- ?(?=[^\W\d]))[^\W\d_]+)*")
NO_NAME = "something on the way is a common term, not a name"
_NO_SURNAME = re.compile(r"[IVXL]+|Jr|Sr|.")
_NICKNAME = re.compile(r' *["“][^"”]*["”]')


class NewName:
    """`forms` has the new form of each spelling, and `words` the slot of each replaced word, by its plain form."""

    def __init__(self, role: Role, slots: Slots) -> None:
        self.role, self._slots = role, slots
        self.forms: dict[str, str] = {}
        self.words: dict[str, str] = {}
        # The plain form of the word that stands for the whole name by itself, such as a surname.
        self.short: str | None = None
        # The plain form of each word that tells the old name, and so must not stay behind.
        self.telling: set[str] = set()

    @property
    def whole(self) -> str:
        return self.forms[self.role.names[0]]

    def stands_in(self, text: str) -> bool:
        return any(form in text for form in self.forms.values())

    def person(self, given: WordKind, families: dict[str, str], kept: Container[str]) -> None:
        """Titles, initials, numerals, realms and `kept` surnames stay. Relatives share a surname of `families`."""
        first = None
        for name in self.role.names:
            own = _own_words(name)
            surname = own[-1] if own and (surname_of(name) or re.match(r"\w\.", name)) else None
            givens = [plain(word) for word in own if word is not surname]
            if surname and plain(surname) not in self.words and plain(surname) not in kept:
                self.words[plain(surname)] = families.setdefault(plain(surname), self._slots.word("family"))
                self.short = self.short or plain(surname)
                self.telling.add(plain(surname))
            # 'Pedro' is 'Peter', and 'Bob' is 'Robert'.
            if first and givens and self.words.keys().isdisjoint(givens):
                self.words[givens[0]] = first
            self.words |= {word: self._slots.word(given) for word in givens if word not in self.words}
            first = first or (self.words[givens[0]] if givens else None)
            bare = without_designation(name)
            self._add(name, _NICKNAME.sub("", self._replaced(bare)) + name[len(bare) :])
            # 'Louis II' for 'Louis II, Count of Flanders'.
            if bare != name and len([word for word in bare.split() if not is_title(word)]) > 1:
                self._add(bare, self._replaced(bare))

    def work(self) -> None:
        """A title of ordinary words gives way whole, since one invented word in it would read oddly."""
        name, slot = self.role.names[0], self._slots.word("word")
        unusual = len(name.split()) == 1 and not is_ordinary(name)
        form = slot if unusual else choose(work_titles(), 0, name).replace("#", slot)
        for name in self.role.names:
            self._add(name, form)
            if " " in (short := name.partition(": ")[0]):
                self._add(short, form)

    def thing(self, text: str) -> None:
        """The words that tell it from others of its kind become one invented word: 'Taskel Brewing Company'."""
        kind: WordKind = "place" if self.role.kind == "place" else "family"
        slot = self._slots.word(kind)
        for name in self.role.names:
            own, comma, region = name.partition(", ")
            telling = _telling(own.removesuffix(" City") if kind == "place" else own, text, place=kind == "place")
            if not telling:
                raise Unsafe(OLD_NAME, name)
            if _is_a_term(own, telling, text):
                raise Unsafe(NO_NAME, name)
            self.telling |= {plain(word[0]) for word in telling if is_telling(word[0])}
            start, end = telling[0].start(), telling[-1].end()
            if len(telling) == 1 and not is_ordinary(telling[0][0]):
                self.words[plain(telling[0][0])], self.short = slot, self.short or plain(telling[0][0])
            rest = own[end:].removesuffix(" City") if kind == "place" else own[end:]
            self._add(name, own[:start] + slot + rest + comma + region)
            if comma and kind == "place":
                self._add(own, own[:start] + slot + rest)

    def _replaced(self, name: str) -> str:
        return NAME_WORD.sub(lambda word: self.words.get(plain(word[0]), word[0]), name)

    def _add(self, name: str, form: str) -> None:
        if form == name:
            raise Unsafe(OLD_NAME, name)
        self.forms.setdefault(name, form)


def is_telling(word: str) -> bool:
    return word[0].isupper() and len(word) > 1 and not is_ordinary(word) and not is_common(word)


def _is_a_term(name: str, telling: list[re.Match[str]], text: str) -> bool:
    """Such as 'Ladder match', which its own text spells in small letters, or 'British'."""
    countries = [range(found.start, found.end) for found in find_countries(name)]
    is_national = len(telling) == len(name.split()) == len(countries) == 1
    return is_national or (name != name.lower() and f" {name.lower()}" in text)


def surname_of(name: str) -> str | None:
    """'Maria Antonia of Austria' has none."""
    return plain(own[-1]) if len(own := _own_words(name)) > 1 and " of " not in name.partition(",")[0] else None


def _own_words(name: str) -> list[str]:
    """As `own_words`, with a surname that is a common word, such as 'Hall' or 'King'."""
    bare = re.sub(r" the \w+$", "", without_designation(name))
    words = [word for word in NAME_WORD.findall(bare) if word[0].isupper() and not _NO_SURNAME.fullmatch(word)]
    return [
        word
        for at, word in enumerate(words)
        if not is_common(word) or (0 < at == len(words) - 1 and not is_common(words[at - 1]))
    ]


def _telling(name: str, text: str, *, place: bool) -> list[re.Match[str]]:
    """The first run of unusual words, or else what follows 'of', or the first word."""
    words = [word for word in NAME_WORD.finditer(name) if word[0] != "The"]
    national = [range(found.start, found.end) for found in find_countries(name)]
    unusual = [
        at
        for at, word in enumerate(words)
        if word[0][0].isupper() and not is_ordinary(word[0]) and not is_common(word[0]) and len(word[0]) > 1
        if f" {word[0].lower()} " not in text or len(words) == 1
        if not any(word.start() in span for span in national)
    ]
    if place and len(words) > 2 and words[1][0] == "of" and is_ordinary(words[0][0]):
        return [word for word in words[2:] if word[0] != "the"]
    if place and not (words and _GENERIC_PLACE.intersection((words[0][0], words[-1][0])) and len(words) > 1):
        return words
    if unusual:
        last = next(at for at in unusual if at + 1 not in unusual)
        # A team keeps its plural: 'Taskel Yankees'.
        last -= last == len(words) - 1 > unusual[0] and words[last][0].endswith("s") and f"the {name}" in text
        # 'New' in 'New York University' and 'San' in 'San Diego Zoo' go with the name.
        return words[unusual[0] - (unusual[0] == 1 and words[0][0] in ("New", "San", "Los", "Las", "St")) : last + 1]
    if (
        len(words) > 2
        and words[-1][0][0].isupper()
        and head_nouns().keys().isdisjoint(word[0].lower().removesuffix("s") for word in words)
    ):
        return words
    after = [word for word in words if word.start() > name.find(" of ") + 3 > 2 and word[0] != "the"]
    return after if after and words[1][0] == "of" else [word for word in words if word[0][0].isupper()][:1]


_GENERIC_PLACE = frozenset(
    [
        "County",
        "Province",
        "District",
        "Township",
        "Parish",
        "Municipality",
        "Region",
        "Island",
        "Islands",
        "River",
        "Lake",
        "Mount",
        "Valley",
        "Bay",
        "Beach",
        "Park",
        "Castle",
        "Palace",
        "Abbey",
        "Cathedral",
        "Church",
        "Cemetery",
        "Hospital",
        "Airport",
        "Hall",
        "House",
        "Square",
        "Street",
        "Fort",
        "Governorate",
        "Oblast",
    ]
)
