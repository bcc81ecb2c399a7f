"""The new form of each spelling of a name, with slots for its invented words."""

import re
from collections.abc import Container
from functools import cached_property
from itertools import dropwhile

from urqa.chains.kinds import is_name
from urqa.chains.name_parts import NAME_WORD, person_words, surname_of, telling_run
from urqa.core.cast import Role
from urqa.core.seeded import choose
from urqa.core.split import Unsafe
from urqa.edit.draft import OLD_NAME
from urqa.edit.slots import Slots, WordKind, once_each, work_titles
from urqa.text.countries import find_countries, is_demonym, parse_countries
from urqa.text.name_words import is_common, is_telling, is_title, sex_of, without_designation
from urqa.text.names import plain
from urqa.text.tokens import find_words, has_words, replace_words, stopwords, words

NO_NAME = "something on the way is a common term, not a name"
_NICKNAME = re.compile(r' *["“][^"”]*["”]')


class NewName:
    """`forms` has the new form of each spelling, and `words` the slot of each replaced word, by its plain form."""

    def __init__(self, role: Role, slots: Slots) -> None:
        self.role, self._slots = role, slots
        self.forms: dict[str, str] = {}
        self.words: dict[str, str] = {}
        # The slot of the word that stands for the whole name by itself, such as a surname.
        self.short: str | None = None
        # The words of a place or a thing that also stand in the names of its parts: 'San Diego' in 'San Diego Zoo'.
        self.run: str | None = None
        # The plain form of each word that tells the old name, and so must not stay behind in another spelling.
        self.telling: set[str] = set()
        self._staying: set[str] = set()

    @property
    def whole(self) -> str:
        return self.forms[self.role.names[0]]

    @cached_property
    def old_words(self) -> set[str]:
        """The plain forms of the unusual words that its new forms no longer have."""
        old, new = (
            {word for form in forms for word in NAME_WORD.findall(form)} for forms in (self.forms, self.forms.values())
        )
        return {plain(word) for word in old - new if is_telling(word) or sex_of(word)} - self._staying

    def stands_in(self, text: str) -> bool:
        return any(form.removeprefix("The ") in text for form in self.forms.values())

    def person(self, given: WordKind, families: dict[str, str], kept: Container[str]) -> None:
        """Titles, initials, numerals, realms and `kept` surnames stay. Relatives share a surname of `families`."""
        first = None
        for name in self.role.names:
            own = person_words(name)
            # 'J. Lorn' and 'Mac Lorn' have a surname, and 'King Ada' has none.
            has_surname = surname_of(name) or (own and name.endswith(f" {own[0]}") and not is_title(name.split()[0]))
            surname = own[-1] if own and (has_surname or re.match(r"\w\.", name)) else None
            if surname and (key := plain(surname)) not in self.words and key not in kept:
                # A second surname, such as a maiden name or another spelling, becomes the first.
                self.words[key] = self.short = self.short or families.setdefault(key, self._slots.word("family"))
                self.telling.add(key)
            givens = [plain(word) for word in own if word is not surname]
            bare = without_designation(name)
            if self.forms and first:
                # 'Robert James Lorn' is 'Bob Lorn', and 'Pedro' is 'Peter', which no two invented names would show.
                self.words |= {word: first for word in givens[:1] if word not in self.words}
                self._add(name, _with_titles_of(bare, self._short_form()) + name[len(bare) :])
                continue
            # Beside a surname, one given name is enough.
            is_plain = surname and givens and " ".join(own) in _NICKNAME.sub("", name)
            one = self._slots.word(given) if is_plain else None
            self.words |= {word: one or self._slots.word(given) for word in givens if word not in self.words}
            first = first or (self.words[givens[0]] if givens else None)
            # 'John Ronald Lorn' for 'J. R. Lorn' would have other initials.
            form = self.whole if self.forms and surname else _NICKNAME.sub("", self._replaced(bare))
            self._add(name, form + name[len(bare) :])
            # 'Louis II' for 'Louis II, Count of Flanders'.
            if bare != name and len([word for word in bare.split() if not is_title(word)]) > 1:
                self._add(bare, form)
            # 'Ada Lorn' for 'President Ada Lorn', and 'Felix of Parma' for 'Prince Felix of Parma'.
            for rest in dict.fromkeys((name[len(bare) :], "")):
                if bare != _untitled(bare) and " " in _untitled(bare) + rest:
                    self._add(_untitled(bare) + rest, _untitled(form) + rest)

    def work(self) -> None:
        """A title of ordinary words gives way whole, since one invented word in it would read oddly."""
        name, slot = self.role.names[0], self._slots.word("word")
        unusual = " " not in name and is_telling(name)
        self.called(slot if unusual else choose(work_titles(), 0, name).replace("#", slot))

    def called(self, form: str) -> None:
        """Have one form for every spelling, and for a title without its subtitle."""
        for name in self.role.names:
            self._add(name, form)
            if " " in (short := name.partition(": ")[0]):
                self._add(short, form)

    def thing(self, text: str, families: dict[str, str], kept: Container[str]) -> None:
        """The words that tell it from others of its kind become one invented word: 'Taskel Brewing Company'."""
        is_place = self.role.kind == "place"
        first = self.role.names[0]
        run = telling_run(first, text, place=is_place)
        if not run:
            raise Unsafe(OLD_NAME, first)
        is_national = bool(parse_countries(run))
        is_term = first != first.lower() and f" {first.lower()}" in text
        # 'SR Serbia' would stay as 'Serbia'.
        is_term = is_term or (is_place and not is_national and bool(find_countries(run)))
        if is_term or (is_national and (is_demonym(run) or not is_name(first))):
            raise Unsafe(NO_NAME, first)
        telling = [plain(word) for word in NAME_WORD.findall(run) if is_telling(word)]
        is_free = (telling or (is_place and " " in run)) and plain(run) not in kept and not is_national
        is_ordinary_name = not (telling or is_place or is_national)
        # 'Taskel Labs', but 'Taskel Military Police Brigade', whose first word the text uses too.
        opens = first.startswith(f"{run} ") and first[len(run) + 1].isupper()
        is_spare = opens and not (
            is_common(run) or run.lower() in stopwords() or has_words(run, text.replace(first, ""))
        )
        if is_ordinary_name and not is_spare and _reads_as_a_title(first, text):
            self.work()
            return
        slot = self._slots.word("place" if is_place else "country" if is_national and " of " in first else "firm")
        # A club and its season, or a town and its railway, share their word.
        slot = families.setdefault(plain(run), slot) if is_free else slot
        new = f"{slot} {run}" if is_ordinary_name and not is_spare else slot
        self._staying = set() if is_free else set(telling)
        for name in self.role.names:
            old = f"{run}'s" if is_place and name.startswith(f"{run}'s") else run
            span = next(find_words(old, name), None) if run in name.partition(", ")[0] else None
            form = name[: span[0]] + new + name[span[1] :] if span else self.forms.get(first, name)
            self._add(name, form.replace(f"{slot} City", slot) if is_place else form)
            if is_place and run in name.partition(", ")[0] != name:
                self._add(name.partition(", ")[0], self.forms[name].partition(", ")[0])
        shorter = first.rpartition(" ")[0]
        if is_national and shorter.startswith(f"{run} ") and is_name(shorter) and shorter.rpartition(" ")[2].istitle():
            # 'Georgia Southern' for 'Georgia Southern University', though 'Georgia' by itself stays.
            self._add(shorter, self.whole.rpartition(" ")[0])
        if is_free:
            self.run, self.short, self.telling = run, slot, set(telling)
            # A station called 'KWCH-DT' also goes by 'KWCH'.
            letters = [plain(part) for part in run.split("-") if part.isupper() and len(part) > 2]
            self.words = dict.fromkeys([*telling * (len(telling) == 1), *letters], slot)

    def country(self, text: str) -> None:
        """Its demonym adds an 'n'."""
        slot, countries = self._slots.word("country"), parse_countries(self.role.names[0])
        self._add(self.role.names[0], slot)
        for found in find_countries(text):
            if found.country in countries:
                self._add(text[found.start : found.end], slot + "n" * found.demonym)
        self.telling = {plain(self.role.names[0])}

    def add_variants(self) -> None:
        for variant in self.role.variants:
            follows = self.run and self.short and replace_words(variant, self.run, self.short)
            self.forms.setdefault(
                variant, follows if follows and follows != variant else self.whole.removeprefix("The ")
            )

    def _short_form(self) -> str:
        return _untitled(without_designation(self.whole))

    def _replaced(self, name: str) -> str:
        return once_each(NAME_WORD.sub(lambda word: self.words.get(plain(word[0]), word[0]), name))

    def _add(self, name: str, form: str) -> None:
        if form == name:
            raise Unsafe(OLD_NAME, name)
        self.forms.setdefault(name, form)


def _reads_as_a_title(name: str, text: str) -> bool:
    """Whether it stands in quotes, or is a phrase such as 'Falling in Reverse'."""
    return f'"{name}"' in text or not (stopwords() - {"of", "the", "and", "for", "no"}).isdisjoint(words(name))


def _untitled(name: str) -> str:
    return " ".join(dropwhile(is_title, name.split(" "))) or name


def _with_titles_of(old: str, new: str) -> str:
    return old.removesuffix(_untitled(old)) + new
