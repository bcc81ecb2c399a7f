"""Invented names in the distractors too, or such names would mark the gold paragraphs."""

import re
from typing import NamedTuple

from urqa.chains.casting import subject_role
from urqa.chains.kinds import is_name
from urqa.chains.mentions import sure_names
from urqa.chains.name_parts import person_words, telling_run
from urqa.core.cast import Role
from urqa.core.seeded import shuffled
from urqa.core.split import Unsafe
from urqa.edit.draft import JOINT, LABELS
from urqa.edit.leftovers import holds_short_form, recalls
from urqa.edit.new_names import NewName
from urqa.edit.new_values import new_country
from urqa.edit.recasting import Recast
from urqa.edit.slots import SLOT
from urqa.entity_types import NEUTRAL, paragraph_type
from urqa.text.countries import find_countries
from urqa.text.leads import description, stated_countries
from urqa.text.name_words import is_ordinary, is_telling, sex_of
from urqa.text.names import plain
from urqa.text.tokens import has_words, paragraph_name

# In characters. A lead names its subject within so many.
_OPENING = 24
MARKED = "invented names would mark a gold paragraph"


class _Marks(NamedTuple):
    """The ways in which invented words can make a paragraph stand out."""

    words: int
    different: int
    density: float
    title: bool


def rename_distractors(recast: Recast) -> None:
    """Their subjects get invented names, and then other people and works, until they have as many as the gold ones.

    Only a name that is surely one changes, and it changes in every distractor. Short distractors can run out of such
    names, and then the record is `Unsafe`.
    """
    record, renamer, gold = recast.source, recast.renamer, [*recast.cast.first, *recast.cast.later]
    parts = renamer.draft.parts
    needed = " ".join([parts[LABELS], *(parts[at] for at in gold)])
    others = [at for at in range(len(record.paragraphs)) if at not in gold]

    def rename(role: Role, at: int) -> None:
        before = [*parts]
        near = [each for each in others if each != at and any(name in parts[each] for name in role.names)]
        try:
            (name,) = renamer.rename([role], [*near, at])
            is_clean = _is_clean(name, before, parts, others, [*near, at])
        except Unsafe:
            is_clean = False
        parts[:] = [*parts[:LABELS], before[LABELS]] if is_clean else before

    names = [paragraph_name(paragraph.title) for paragraph in record.paragraphs]
    if any(_has_invented_title(parts[at]) for at in gold):
        # A longer name first, since it may hold a shorter one.
        for at in sorted(others, key=lambda at: -len(names[at])):
            if names.count(names[at]) == 1 and _is_free(subject := subject_role(record, at), parts[at], needed):
                rename(subject, at)
    invented = [at for at in others if _has_invented_title(parts[at])]
    most = _most_marks(recast, gold)

    def lacks(at: int) -> bool:
        """One must outdo the gold paragraphs in each way. For the rest, one invented name is enough."""
        if not SLOT.search(parts[at]):
            return True
        theirs = _most_marks(recast, others)
        return theirs.words <= most.words or theirs.different <= most.different or theirs.density <= most.density

    for at in shuffled(others, 0, f"distractors/{record.id}"):
        for role in sure_names(parts[at].partition(JOINT)[2]) if lacks(at) else ():
            if not any(role.names[0] in name for name in names) and _is_free(role, parts[at], needed):
                rename(role, at)
                if not lacks(at):
                    break
        is_alone = at in invented or sum(names[at] in part for part in parts) == 1
        if is_alone and (lacks(at) or (recast.cast.answer.kind == "country" and at % 2)):
            _change_nationality(recast, at)
    if len(others) > len(gold):
        # A small lead is allowed. If a gold paragraph never led, that would be a mark too.
        theirs = _most_marks(recast, others)
        if most.words > theirs.words + 2 or most.different > theirs.different + 1 or most.title > theirs.title:
            raise Unsafe(MARKED)


def _most_marks(recast: Recast, paragraphs: list[int]) -> _Marks:
    marks = []
    for text in map(recast.draft.parts.__getitem__, paragraphs):
        words = recast.slots.words_in(text)
        density = len(words) / max(len(text), 1)
        marks.append((len(words), len(set(words)), density, bool(words) and _has_invented_title(text)))
    return _Marks(*map(max, zip(*marks, strict=True)))


def _is_clean(name: NewName, before: list[str], parts: list[str], others: list[int], near: list[int]) -> bool:
    """Whether nothing recalls the old name, no stranger's title has changed, and no work's title names a character."""
    for at in others:
        title, was = (each[at].partition(JOINT)[0] for each in (parts, before))
        if any(old in parts[at] for old in name.forms) or (title != was and not name.stands_in(title)):
            return False
        # People share surnames, but what has the word of a place or a firm is named after it.
        said = plain(title if name.role.kind == "person" else parts[at])
        if any(word in said and has_words(word, said) for word in name.telling) or holds_short_form(name, parts[at]):
            return False
    if name.role.kind == "work" and name.role.home is not None:
        body = parts[name.role.home].partition(JOINT)[2]
        if re.search(rf"[a-z] {re.escape(name.whole)}", body):
            return False
    return not any(recalls(name, parts[at], at_home=at == name.role.home) for at in near)


def _change_nationality(recast: Recast, at: int) -> None:
    """Only for a subject that is invented or named nowhere else, so that no other paragraph can say otherwise."""
    parts = recast.draft.parts
    before, text = parts[at], recast.source.paragraphs[at].text
    # A team's seasons and a series' lists all describe one thing.
    if paragraph_type(recast.source.paragraphs[at].title, text) not in ("person", "film"):
        return
    found = find_countries(said := description(text))
    if found and re.search(rf"{re.escape(said[found[0].start : found[0].end])} [A-Z]", text):
        return
    if len(stated_countries(text, places=False)) == len(found) == 1 and found[0].demonym:
        try:
            demonym = said[found[0].start : found[0].end]
            new_country(recast.draft, recast.slots, recast.slots.word("country"), demonym, at, located=False)
        except Unsafe:
            parts[at] = before


def _has_invented_title(text: str) -> bool:
    return bool(SLOT.search(text.partition(JOINT)[0]))


def _is_free(role: Role, text: str, needed: str) -> bool:
    """Whether a name can change without harm to the question, and without turning a common term into a name."""
    name, (title, _, body) = role.names[0], text.partition(JOINT)
    if any(each in needed for each in role.names) or name not in text:
        return False
    if role.home is not None:
        opens = any(each in body[: len(each) + _OPENING] for each in role.names)
        # 'Neosho Fishing Lake' says by itself what it is.
        says_itself = role.kind == "person" or (role.kind != "work" and is_ordinary(name.rpartition(" ")[2]))
        is_known = says_itself or paragraph_type(title, body) != NEUTRAL
        if SLOT.search(title) or not opens or not is_known:
            return False
    if role.kind == "work":
        return " " in name or is_telling(name)
    if not is_name(name) or any(map(str.isdigit, name)):
        return False
    if role.kind == "person":
        own = person_words(name)
        return bool(own) and (is_telling(own[-1]) or bool(sex_of(own[0]))) and not has_words(own[-1], needed)
    if role.kind == "thing" and not any(map(is_telling, name.split())):
        # One ordinary word may well be a term.
        return " " in name
    run = telling_run(name, text, place=role.kind == "place")
    return is_telling(run.rpartition(" ")[2]) and run not in needed
