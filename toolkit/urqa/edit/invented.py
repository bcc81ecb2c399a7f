"""Invented names, places, countries and dates, and how each takes the place of a real one."""

import re
from collections.abc import Iterable

from urqa.core.seeded import draws
from urqa.edit.draft import LABELS, OLD_NAME, Draft, Unsafe
from urqa.edit.years import IMMOVABLE, LAST_YEAR
from urqa.text.countries import find_countries, parse_countries, related
from urqa.text.dates import MONTHS, parse_date
from urqa.text.name_words import proper_words
from urqa.text.names import plain
from urqa.text.tokens import find_words, has_words, paragraph_name

# Each starts with a consonant, so the article in front of an invented word is always 'a'.
_STARTS = (
    "Bel", "Bran", "Brev", "Cald", "Cor", "Dav", "Dren", "Fal", "Fen", "Gal", "Grev", "Hal", "Jor", "Kel", "Kest",
    "Lor", "Lum", "Mal", "Mev", "Nor", "Nesk", "Pel", "Prov", "Quen", "Ral", "Rov", "Sel", "Skar", "Tal", "Thes",
    "Trav", "Val", "Vor", "Wend", "Yar", "Zel",
)  # fmt: skip
_MIDDLES = ["av", "ed", "ik", "om", "ur", "es", "iv", "od", "un", "ab"]
_ENDINGS = {
    "name": ["an", "en", "in", "el", "is", "or", "ar", "eth", "ey", "ow"],
    "place": ["ford", "wick", "burg", "stad", "mouth", "grad", "ton", "holm", "ville", "mere"],
    "country": ["ia"],
}
# Greek, Cyrillic and every later script, without the punctuation and the Latin letters among them.
OTHER_SCRIPT = re.compile("[\u0370-\u1cff\u3040-\ud7ff]{2}")
# 'Stettin (now Szczecin)', 'Stettin; Polish: Szczecin'.
_GLOSS = re.compile(r""" ?\( ?[^\d\s]|[^.()]{0,40}?[,;(]\s*(?:now|today|present|modern|"? ?[A-Z]\w+"? ?:)""")
_NAMES = rf"(?:the )?(?!{'|'.join(MONTHS)})((?:[A-ZÀ-Þ][\w'’-]*(?:,? |(?<=St)\. )?)+)"
# Where someone is from.
_HOME = re.compile(
    r"(?:\b(?:[Bb]orn|[Rr]aised|grew up|[Bb]ased|[Ff]ormed|[Ff]ounded|live[sd])\b[^.;()]{0,40}? (?:in|at)|native of"
    rf"|(?:is|was|are|were) an? [^.;]{{0,70}}?(?<!adapted) from|\d{{4}}(?:,| in)(?=[^()]*\))) {_NAMES}"
)
# A mountain's or a school's paragraph is made of the places around it.
_SURROUNDINGS = re.compile(rf"(?:\b(?:[Ii]n|of|at|on|near|from|to|and|between|\w+ern)|,) {_NAMES}")
_AGE = re.compile(r"\b(?:aged|age of|at age|at) \d\d\b")


class Inventor:
    """Makes the changes to one draft. Each choice depends on the seed, the record's id and what is replaced."""

    def __init__(self, draft: Draft, seed: int, id: str) -> None:
        self._draft, self._seed, self._id = draft, seed, id
        self._words: dict[str, str] = {}

    def numbers(self, count: int, purpose: str) -> tuple[int, ...]:
        return draws(count, self._seed, f"counterfactual/{self._id}/{purpose}")

    def word(self, old: str, kind: str) -> str:
        """A word that the record does not hold yet. Spellings that differ in accents or case get the same one."""
        key, attempt = plain(old), 0
        while key not in self._words:
            start, middle, end = self.numbers(3, f"{key}/{attempt}")
            endings = _ENDINGS[kind]
            word = _STARTS[start % len(_STARTS)] + _MIDDLES[middle % len(_MIDDLES)] + endings[end % len(endings)]
            if not self._draft.held(word) and word not in self._words.values():
                self._words[key] = word
            attempt += 1
        return self._words[key]

    def rename(self, words: Iterable[str], gold: list[int]) -> None:
        """Replace each word of a name wherever it stands, so partial names and relatives' surnames follow."""
        draft = self._draft
        for old in dict.fromkeys(words):
            new = self.word(old, "name")
            draft.substitute(old, new)
            # 2Wiki's questions are in title case: 'Tim Mcgraw'.
            if old != old.capitalize():
                draft.substitute(old.capitalize(), new)
            # Long enough that 'Bergmanesque' or 'RoadBergman' must be this name, unlike 'Johnson' for 'John'.
            if len(old) > 6 and any(old in draft.parts[position] for position in gold):
                raise Unsafe(OLD_NAME, old)
            if any(_is_respelled(draft.parts[position], new) for position in gold):
                raise Unsafe(OLD_NAME, "The text also spells the name in another script.")
            if old.lower() in draft.parts[LABELS] and has_words(old, draft.parts[LABELS]):
                raise Unsafe(OLD_NAME, old)

    def rename_place(self, spellings: Iterable[str], position: int) -> None:
        """'Buffalo, New York' becomes an invented town in an invented region."""
        parts = {part.strip() for spelling in spellings for part in spelling.split(",")} - {""}
        for part in sorted(parts, key=lambda part: (-len(part), part)):
            # 2Wiki's text puts a space after a hyphen, and its labels do not.
            new = self.word(part.removesuffix(" City").replace("- ", "-"), "place")
            self._draft.substitute(part, new)
            if any(_GLOSS.match(rest) for rest in self._draft.parts[position].split(new)[1:]):
                raise Unsafe(OLD_NAME, f"The text gives {part} a second name.")

    def country(self) -> tuple[str, str]:
        """The name and the demonym of this record's invented country."""
        name = self.word("", "country")
        return name, f"{name}n"

    def move_country(self, value: str, position: int, *, located: bool = False) -> None:
        """Put the invented country for a real one in one paragraph, which is about a place if `located`."""
        countries = parse_countries(value)
        if len(countries) != 1:
            raise Unsafe("the country is not a known one", value)
        (country,) = countries
        text = self._draft.parts[position]
        for mention in reversed(find_countries(text)):
            if related(mention.country, country):
                # 'the United States' and 'U.S.' have an article and a stop that the new name does not take.
                start = mention.start - 4 * (not mention.demonym and text.endswith(" the ", 0, mention.start))
                end = mention.end + ("." in text[mention.start : mention.end] and text.startswith(". ", mention.end))
                head = text[: start - 2] + " " if text.endswith(" an ", 0, start) else text[:start]
                text = head + self.country()[mention.demonym] + text[end:]
        self._draft.parts[position] = text
        self._move_places(_SURROUNDINGS if located else _HOME, position)

    def _move_places(self, pattern: re.Pattern[str], position: int) -> None:
        """Invent the towns and regions too, or they would tell the old country. The subject keeps its name."""
        title = self._draft.title(position)
        name = plain(paragraph_name(title).partition(",")[0])
        places = " ".join(pattern.findall(self._draft.parts[position]))
        for old in dict.fromkeys(proper_words(places)):
            if plain(old) in name or old in self.country():
                continue
            if old in title:
                raise Unsafe("a real place would still give the old country", title)
            new = self.word(old, "place")
            self._draft.substitute(f"an {old}", f"a {new}", [position])
            self._draft.substitute(old, new, [position])

    def rename_country(self, spelling: str) -> None:
        """Put the invented country for one spelling of a real one, everywhere."""
        new = self.country_like(spelling)
        if any(_is_part_of_a_phrase(spelling, part) for part in self._draft.parts if spelling in part):
            raise Unsafe("the country's name is also part of another", spelling)
        self._draft.substitute(spelling, new)
        self._draft.substitute(f"an {new}", f"a {new}")

    def country_like(self, value: str) -> str:
        """The invented country's demonym if `value` is one, and its name otherwise."""
        return self.country()[any(mention.demonym for mention in find_countries(value))]

    def move_date(self, value: str, *, later: bool, positions: list[int]) -> None:
        """Move a death later and any other date earlier, which keeps a life or a history around its events."""
        date = parse_date(value)
        if date is None or date.year < 110 or str(date.year) not in value:
            raise Unsafe(IMMOVABLE, value)
        years, months, days = self.numbers(3, "date")
        year = min(date.year + 1 + years % 5, LAST_YEAR) if later else date.year - 1 - years % 5
        if later and year <= date.year:
            raise Unsafe(IMMOVABLE, value)
        if any(_AGE.search(self._draft.parts[position]) for position in positions[:1]):
            raise Unsafe("an age in the text would contradict the new date")
        changes = {str(date.year): str(year)}
        if date.month and date.day:
            old, new = MONTHS[date.month - 1], MONTHS[(date.month + months % 11) % 12]
            day = 1 + days % 28
            changes |= {f"{date.day} {old}": f"{day} {new}", f"{old} {date.day}": f"{new} {day}"}
        for before, after in changes.items():
            self._draft.substitute(before, after, [*positions, LABELS])


def _is_part_of_a_phrase(spelling: str, text: str) -> bool:
    """'America' is not the country in 'Latin America', nor is 'French' in 'French-language'."""
    for start, end in find_words(spelling, text):
        near = max(start - 20, 0)
        found = find_countries(text[near : end + 20])
        if text.startswith(spelling, start) and not any(one.start <= start - near < one.end for one in found):
            return True
    return False


def _is_respelled(text: str, word: str) -> bool:
    start = text.find(f"{word} (")
    return start >= 0 and bool(OTHER_SCRIPT.search(text, start, start + 40))
