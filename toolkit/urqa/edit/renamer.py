"""Replacing the mentions of an entity, and not every use of its words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from urqa.chains.kinds import is_name
from urqa.chains.name_parts import NAME_WORD, initials_of, person_words, surname_of
from urqa.core.cast import Role
from urqa.edit.draft import JOINT, LABELS, OLD_NAME, Draft, Unsafe
from urqa.edit.glosses import without_asides, without_glosses
from urqa.edit.leftovers import left_behind, recalls
from urqa.edit.neighbours import CAPITALISED, neighbours
from urqa.edit.new_names import NewName
from urqa.edit.slots import SLOT, SLOT_RANGE, Slots, once_each
from urqa.text.leads import subject_name
from urqa.text.name_words import Sex, is_common, is_ordinary, is_telling, is_title, sex_of
from urqa.text.names import plain
from urqa.text.tokens import find_words, replace_words, stopwords, unescape, words

# What tells a namesake: 'Louis II of Hungary', 'John Carew, 3rd Baronet'.
_REALM = re.compile(r"(?:,? \w+)? of (?:the )?([A-ZÀ-Þ]\w+)")
_AS_A_WORK = re.compile(r'(?:["“] ?|\b(?:film|movie|play|novel|song|album|series|opera),? )$')
_INITIALS = re.compile(rf"(?: [A-Z]\.)+ [{SLOT_RANGE}]")
_NAME_GOES_ON = re.compile(r" (?:de|von|van|&) [A-Z]")
_ARTICLE = re.compile(rf"\b([Aa])n(?= \"?[{SLOT_RANGE}])")
# So many words of a question may stand in a sentence that has nothing to do with it.
_CHANCE_WORDS = 2
_KIN = re.compile(r"\b(?:son|daughter|child|children|father|mother|wife|husband|married|brother|sister|family)s?\b")
_SHE = frozenset({"she", "her", "actress", "daughter"})
_HE = frozenset({"he", "his", "him", "son"})
_SEX_BY_RELATION: dict[str | None, Sex] = {"father": "man", "mother": "woman"}


class Renamer:
    """Puts slots for names into a draft. Surnames that are `kept` stay, as those that the question shows must."""

    def __init__(self, draft: Draft, slots: Slots, kept: Collection[str] = ()) -> None:
        self.draft, self.slots, self._kept = draft, slots, kept
        self._families: dict[str, str] = {}

    def rename(self, roles: Sequence[Role], near: Sequence[int], far: Iterable[int] = ()) -> list[NewName]:
        """Replace every form of the names in the labels, the paragraphs `near`, and those `far` that hold a whole name.

        A sentence that leans on an old name is left out. Raises Unsafe if one that is needed holds a variant of it.
        """
        return self.replace([self._new_name(role, near) for role in roles], near, far)

    def replace(self, names: list[NewName], near: Sequence[int], far: Iterable[int] = ()) -> list[NewName]:
        """As `rename`, for names that have their new forms."""
        for name in names:
            if name.role.home is not None:
                self._open(name, name.role.home)
        clear = [old for name in names for old in name.forms if " " in old or is_telling(old)]
        clear += [old.upper() for old in clear if " " in old]
        near = [*(at for at in far if any(old in self.draft.parts[at] for old in clear)), *near]
        spellings = [(old, new, name) for name in names for old, new in name.forms.items()]
        bearers = Counter(old for name in names for old in set(map(plain, name.forms)))
        if any(bearers[plain(name.role.names[0])] > 1 for name in names):
            raise Unsafe("two entities on the way have one name")
        spellings.sort(key=lambda spelling: -len(spelling[0]))
        people = [name for name in names if name.role.kind == "person"]
        parts = self.draft.parts
        for at in (*near, LABELS):
            text = parts[at]
            for ending in (
                {old.rpartition(" ")[2] for old, _, _ in spellings if old.endswith("s")} if "s' " in text else ()
            ):
                # The new name will end in another letter.
                text = text.replace(f"{ending}' ", f"{ending}'s ") if " '" not in text else text
            for old, new, name in spellings:
                # 'John Carew' may be the 1st or the 3rd baronet, but in his own paragraph it is he.
                if bearers[plain(old)] == 1 or at == name.role.home:
                    text = _replace(text, old, new, name, loosely=at == LABELS)
            for name in names if at != LABELS else ():
                at_home = at == (near[-1] if name.role.home is None else name.role.home)
                is_named = at_home or name.stands_in(text)
                if name.run and is_named:
                    text = _replace_run(text, name, at_home=at == name.role.home)
                text = _replace_short_forms(text, name, at_home=at_home, is_named=is_named)
                if name.role.kind in ("thing", "place"):
                    text = _replace_initials(text, name)
                elif name.short and name.role.kind == "person" and "." not in name.whole:
                    text = text.replace(f" {name.role.names[0][0]}. {name.short}", f" {name.short}")
            if at == LABELS:
                # A wife's fuller name holds her husband's, and R4C's derivations often name a person by the surname.
                question, joint, labels = text.partition(JOINT)
                for name in people:
                    labels = _replace_short_forms(labels, name, at_home=False, is_named=True, surname_alone=True)
                text = question + joint + labels
            if text != parts[at]:
                parts[at] = with_articles(once_each(text if at == LABELS else without_asides(text)))
        for at in near:
            named = [name for name in names if at == name.role.home or name.stands_in(parts[at])]
            self._omit_doubtful(at, named)
            if left := next(filter(None, (left_behind(name, parts[at]) for name in named)), None):
                raise Unsafe(OLD_NAME, left)
        for name in names:
            self._check_home(name)
        return names

    def _omit_doubtful(self, at: int, names: Sequence[NewName]) -> None:
        def unwanted(sentence: str) -> bool:
            doubtful = [name for name in names if recalls(name, sentence, at_home=at == name.role.home)]
            if not doubtful:
                return False
            is_link = any(name.stands_in(sentence) for name in names if name.role.home != at)
            return not is_link and not self._is_needed(sentence)

        self.draft.omit(at, unwanted)

    def _is_needed(self, sentence: str) -> bool:
        """Whether it holds a value of the labels, or what the question says, though no label points to it."""
        question, *values = self.draft.parts[LABELS].split(JOINT)
        said = set(words(question)) & set(words(sentence)) - stopwords()
        return len(said) > _CHANCE_WORDS or any(
            value in sentence for value in values if value and not SLOT.search(value)
        )

    def _new_name(self, role: Role, near: Sequence[int]) -> NewName:
        name = NewName(role, self.slots)
        if role.kind == "person":
            home = self.draft.parts[role.home] if role.home is not None else ""
            name.person(sex_of_bearer(role, home), self._families, self._kept)
        elif role.kind == "work":
            name.work()
        elif role.kind == "country":
            name.country(JOINT.join(self.draft.parts[at] for at in near))
        else:
            name.thing(self.draft.parts[near[-1] if role.home is None else role.home], self._families, self._kept)
        return name

    def _open(self, name: NewName, home: int) -> None:
        """Have the paragraph open with a known spelling, and nothing that explains the old one."""
        title, _, text = self.draft.parts[home].partition(JOINT)
        is_person = name.role.kind == "person"
        opening, rest, removed = without_glosses(text.lstrip(), life=is_person)
        known = any(next(_mentions(opening, old), None) for old in name.forms)
        if opening and not known:
            # 'Donald Muller, known as Don Medford', or a title in its own language. Anything else is another subject.
            is_family = is_person and rest.lstrip().startswith(("were ", "are "))
            if (is_name(opening.strip('"')) and not is_ordinary(opening) and not is_family) or (
                name.role.kind == "work" and text.lstrip()[0] == '"'
            ):
                removed, opening = f"{opening} {removed}", name.role.names[0]
            else:
                opening, rest = "", text
        if is_person and name.short:
            for other in re.findall(
                rf"(?:^|born |n[ée]e? |as |name |of )({CAPITALISED}(?: {CAPITALISED}\.?)+)", removed
            ):
                if (surname := surname_of(other)) and surname not in self._kept and is_telling(surname.title()):
                    name.words.setdefault(surname, name.short)
        for acronym in re.findall(r"\b[A-Z]{2,6}\b(?! \d)", removed) if name.role.kind == "thing" else ():
            if acronym[0] in name.role.names[0]:
                name.forms.setdefault(acronym, name.whole.removeprefix("The "))
        self.draft.parts[home] = f"{unescape(title)}{JOINT}{opening}{rest}"

    def _check_home(self, name: NewName) -> None:
        parts, home = self.draft.parts, name.role.home
        if home is not None and not SLOT.search(parts[home].partition(JOINT)[0]):
            raise Unsafe(OLD_NAME, self.draft.title(home))
        if home is not None and not SLOT.search(parts[home].partition(JOINT)[2]) and not _opens_unnamed(parts[home]):
            raise Unsafe(OLD_NAME, f"The text of {self.draft.title(home)} calls its subject by another name.")


def sex_of_bearer(role: Role, home: str) -> Sex:
    """By the relation, the given name, or the pronouns of the paragraph `home`."""
    said = words(home)
    lead = sum(word in _SHE for word in said) - sum(word in _HE for word in said)
    by_name = sex_of(next(iter(person_words(role.names[0])), ""))
    by_text: Sex | None = "woman" if lead > 0 else "man" if lead else None
    return _SEX_BY_RELATION.get(role.relation) or (by_text if by_name in (None, "given") else by_name) or "given"


def _opens_unnamed(part: str) -> bool:
    """Whether a paragraph comes from the middle of an article, and opens with no name at all."""
    return not is_name(subject_name(part.partition(JOINT)[2].lstrip()))


def with_articles(text: str) -> str:
    """Every invented word opens with a consonant."""
    return _ARTICLE.sub(r"\1", text) if "an " in text or "An " in text else text


def _mentions(text: str, name: str) -> Iterator[tuple[int, int]]:
    """Where `text` spells the name, in any case, and with the stray spaces that 2Wiki puts beside its marks."""
    for spelling in _spacings(name):
        yield from find_words(spelling, text)


@lru_cache(maxsize=1024)
def _spacings(name: str) -> list[str]:
    spaced = name.replace("-", "- ").replace("/", "/ "), name.replace(" (", "( ").replace(" &", "&").replace(' "', '" ')
    return list(dict.fromkeys([name, *spaced, name.replace("- ", "-"), name.replace(". ", ".", name.count(". ") - 1)]))


def _replace(text: str, old: str, new: str, name: NewName, *, loosely: bool) -> str:
    """Labels are `loosely` spelt, as in a question that capitalises every word, and hold no strangers."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(_mentions(text, old)):
        if start >= done and (loosely or _means_it(text, start, end, old, name)):
            # 'the' before 'The Vellan Letters' is one too many.
            doubled = new.startswith("The ") and text.endswith((" the ", " The ", f"{JOINT}The "), 0, start)
            pieces += text[done:start], new[4:] if doubled else new
            done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def _means_it(text: str, start: int, end: int, old: str, name: NewName) -> bool:
    found, kind = text[start:end], name.role.kind
    if found != old and (" " not in old or not any(letter.isupper() for letter in found.removeprefix("the ")[:1])):
        return False
    if kind == "person" and (realm := _REALM.match(text, end)) and not surname_of(old):
        realms = [spelling for spelling in name.role.names if " of " in spelling]
        return not realms or any(realm[1] in spelling for spelling in realms)
    if kind == "work":
        return _means_the_work(text, start, end, old)
    if " " in old or kind == "country":
        return True
    before, after = neighbours(text, start, end)
    # A town's university follows the town, but 'New York' is not York, nor 'Heat Wave' the film Heat.
    follows = kind in ("place", "thing") and (after is None or is_ordinary(after) or is_common(after))
    return (before is None or is_title(before)) and (after is None or follows)


def _means_the_work(text: str, start: int, end: int, old: str) -> bool:
    """Not a longer title that holds this one, nor the character that it is named after, as the play 'Henry V' is."""
    before, after = neighbours(text, start, end)
    if (before and not is_title(before)) or (after and not is_common(after)) or text.endswith("'s The ", 0, start + 4):
        return text[:start].rstrip()[-1:] == '"' == text[end:].lstrip()[:1]
    lead_in = text[max(start - 12, 0) : start]
    if sex_of(old.partition(" ")[0]):
        opens = JOINT not in text[:start] or start == text.index(JOINT) + 1
        return opens or bool(_AS_A_WORK.search(lead_in))
    return not lead_in.endswith((" a ", " an ", "character ", "named "))


def _replace_run(text: str, name: NewName, *, at_home: bool) -> str:
    """What is named after a place or a firm follows it, as its university does. So does a person `at_home`."""
    assert name.run and name.short
    for start, end in reversed([*find_words(name.run, text)]):
        before, after = neighbours(text, start, end)
        is_person = (before and sex_of(before) and not at_home) or (after and is_telling(after) and sex_of(name.run))
        if (
            text[start:end] == name.run
            and not is_person
            and before != "New"
            and not text.endswith("District of ", 0, start)
        ):
            text = text[:start] + name.short + text[end:]
    return text


def _replace_initials(text: str, name: NewName) -> str:
    whole = name.whole.removeprefix("The ")
    for old in name.role.names:
        initials = initials_of(old)
        # Two letters could stand for anything.
        if len(initials) > 2 and initials in text:
            text = replace_words(re.sub(rf' ?\( ?"?{re.escape(initials)}"? ?\)', "", text), initials, whole)
    return text


def _replace_short_forms(
    text: str, name: NewName, *, at_home: bool, is_named: bool, surname_alone: bool = False
) -> str:
    """A surname or a telling word by itself. Where the person `is_named`, a given name and a relative's surname too."""
    is_person = name.role.kind == "person"

    def replaced(found: re.Match[str]) -> str:
        word = found[0]
        if not word[0].isupper():
            return word
        if (slot := name.words.get(key := plain(word))) is None:
            # 'the Polanskis'
            is_family = is_named and key.endswith("s") and key[:-1] in name.telling and is_telling(word)
            return f"{name.short}s" if is_family and text.endswith("he ", 0, found.start()) else word
        before, after = neighbours(text, *found.span())
        alone = (before is None or is_title(before)) and after is None
        if slot != name.short:
            if surname_alone:
                return word
            namesake = _REALM.match(text, found.end()) or text.startswith(" the ", found.end())
            beside_slot = after is not None and (SLOT.match(after) or _INITIALS.match(text, found.end()))
            namesake = namesake or _NAME_GOES_ON.match(text, found.end()) or before in ("St", "St.", "Saint")
            is_own = (alone and not namesake) or (at_home and beside_slot)
            return slot if is_named and is_own and (name.role.home is not None or is_telling(word)) else word
        if is_ordinary(key) and before is None:
            return slot if is_named and alone else word
        ends_a_name = after is None or is_common(after) or is_ordinary(after)
        is_kin = (
            at_home or surname_alone or before is None or len(before) < 3 or SLOT.match(before) or _KIN.search(text)
        )
        return slot if alone or (is_named and ends_a_name and is_person and is_kin) else word

    folded = plain(text) if name.words else ""
    return NAME_WORD.sub(replaced, text) if any(word in folded for word in name.words) else text
