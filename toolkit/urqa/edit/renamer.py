"""Replacing the mentions of an entity, and not every use of its words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from urqa.chains.kinds import is_name
from urqa.chains.name_parts import person_words, surname_of
from urqa.core.cast import Role
from urqa.core.split import Unsafe
from urqa.edit.draft import JOINT, LABELS, OLD_NAME, Draft
from urqa.edit.glosses import other_titles, without_asides, without_glosses
from urqa.edit.leftovers import left_behind, recalls
from urqa.edit.neighbours import CAPITALISED
from urqa.edit.new_names import NewName
from urqa.edit.replacing import (
    mentions,
    replace_initials,
    replace_run,
    replace_short_forms,
    replace_spelling,
    tidied,
)
from urqa.edit.slots import SLOT, Slots
from urqa.text.countries import find_countries
from urqa.text.leads import subject_name
from urqa.text.name_words import Sex, is_ordinary, is_telling, sex_by_pronouns, sex_of
from urqa.text.names import plain
from urqa.text.tokens import stopwords, unescape, words

# So many words of a question may stand in a sentence that has nothing to do with it.
_CHANCE_WORDS = 2
_OF_A_YEAR = re.compile(r" *is an? \d{4} ")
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
        parts = self.draft.parts
        for at in (*near, LABELS):
            text = parts[at]
            for old, new, name in spellings:
                # 'John Carew' may be the 1st or the 3rd baronet, but in his own paragraph it is he.
                if bearers[plain(old)] == 1 or at == name.role.home:
                    text = replace_spelling(text, old, new, name, loosely=at == LABELS)
            for name in names:
                text = _in_labels(text, name) if at == LABELS else _in_paragraph(text, name, at, near[-1])
            if text != parts[at]:
                parts[at] = tidied(text if at == LABELS else without_asides(text))
        for at in near:
            named = [name for name in names if at == name.role.home or name.stands_in(parts[at])]
            if any(recalls(name, parts[at], at_home=at == name.role.home) for name in named):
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
        name.add_variants()
        return name

    def _open(self, name: NewName, home: int) -> None:
        """Have the paragraph open with a known spelling, and nothing that explains the old one."""
        title, _, text = self.draft.parts[home].partition(JOINT)
        is_person = name.role.kind == "person"
        opening, rest, removed = without_glosses(text.lstrip(), life=is_person)
        known = any(next(mentions(opening, old), None) for old in name.forms)
        if opening and not known:
            # 'Donald Muller, known as Don Medford', or a title in its own language. Anything else is another subject.
            is_family = is_person and rest.lstrip().startswith(("were ", "are "))
            is_title = name.role.kind == "work" and (text.lstrip()[0] == '"' or _OF_A_YEAR.match(rest))
            if is_title or (is_name(opening.strip('"')) and not is_ordinary(opening) and not is_family):
                removed, opening = f"{opening} {removed}", name.role.names[0]
            else:
                opening, rest = "", text
        if is_person and name.short:
            for other in re.findall(
                rf"(?:^|born |n[ée]e? |as |name |of )({CAPITALISED}(?: {CAPITALISED}\.?)+)", removed
            ):
                if (surname := surname_of(other)) and surname not in self._kept and is_telling(surname.title()):
                    name.words.setdefault(surname, name.short)
        for other in other_titles(removed) if name.role.kind == "work" else ():
            if not any(other in old or old in other for old in name.forms) and not find_countries(other):
                name.forms[other] = name.whole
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


def _in_paragraph(text: str, name: NewName, at: int, last: int) -> str:
    """The parts of a name. One that has no paragraph of its own is at home in the `last`."""
    at_home = at == (last if name.role.home is None else name.role.home)
    is_named = at_home or name.stands_in(text)
    if name.run and is_named:
        text = replace_run(text, name, at_home=at == name.role.home)
    text = replace_short_forms(text, name, at_home=at_home, is_named=is_named)
    if name.role.kind in ("thing", "place"):
        return replace_initials(text, name)
    if name.short and name.role.kind == "person" and "." not in name.whole:
        return text.replace(f" {name.role.names[0][0]}. {name.short}", f" {name.short}")
    return text


def _in_labels(text: str, name: NewName) -> str:
    """A wife's fuller name holds her husband's, and R4C's derivations often name a person by the surname."""
    if name.role.kind != "person":
        return text
    question, joint, labels = text.partition(JOINT)
    return question + joint + replace_short_forms(labels, name, at_home=False, is_named=True, surname_alone=True)


def sex_of_bearer(role: Role, home: str) -> Sex:
    """By the relation, the given name, or the pronouns of the paragraph `home`."""
    by_name = sex_of(next(iter(person_words(role.names[0])), ""))
    by_text = sex_by_pronouns(home)
    return _SEX_BY_RELATION.get(role.relation) or (by_text if by_name in (None, "given") else by_name) or "given"


def _opens_unnamed(part: str) -> bool:
    """Whether a paragraph comes from the middle of an article, and opens with no name at all."""
    return not is_name(subject_name(part.partition(JOINT)[2].lstrip()))
