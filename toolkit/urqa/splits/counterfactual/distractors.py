"""Invented names in the distractors too, or such names would mark the gold paragraphs."""

from collections.abc import Sequence

from urqa.chains.casting import subject_role
from urqa.chains.kinds import is_name, sure_names
from urqa.chains.name_parts import person_words, telling_run
from urqa.core.cast import Role
from urqa.core.record import Record
from urqa.edit.draft import JOINT, LABELS, Unsafe
from urqa.edit.renamer import Renamer
from urqa.edit.slots import SLOT
from urqa.text.name_words import is_telling
from urqa.text.tokens import paragraph_name

# In characters. A lead names its subject within so many.
_OPENING = 60


def rename_distractors(record: Record, renamer: Renamer, gold: Sequence[int]) -> None:
    """Their subjects get invented names, and then other people and works, until none has fewer than the gold ones.

    Only a name that is surely one changes, and it changes in every distractor.
    """
    parts = renamer.draft.parts
    needed = " ".join([parts[LABELS], *(parts[at] for at in gold)])
    others = [at for at in range(len(record.paragraphs)) if at not in gold]

    def rename(role: Role, at: int) -> None:
        before = [*parts]
        near = [each for each in others if each != at and any(name in parts[each] for name in role.names)]
        try:
            renamer.rename([role], [*near, at])
        except Unsafe:
            parts[:] = before
        parts[LABELS] = before[LABELS]

    names = [paragraph_name(paragraph.title) for paragraph in record.paragraphs]
    if any(SLOT.search(parts[at].partition(JOINT)[0]) for at in gold):
        # A longer name first, since it may hold a shorter one.
        for at in sorted(others, key=lambda at: -len(names[at])):
            if names.count(names[at]) == 1 and _is_free(subject := subject_role(record, at), parts[at], needed):
                rename(subject, at)
    wanted = max(len(SLOT.findall(parts[at])) for at in gold)
    for at in others:
        for role in sure_names(parts[at].partition(JOINT)[2]):
            if len(SLOT.findall(parts[at])) > wanted:
                break
            is_titled = any(role.names[0] in name for name in names)
            if not is_titled and _is_free(role, parts[at], needed):
                rename(role, at)


def _is_free(role: Role, text: str, needed: str) -> bool:
    """Whether a name can change without harm to the question, and without turning a common term into a name."""
    name, (title, _, body) = role.names[0], text.partition(JOINT)
    if any(each in needed for each in role.names) or name not in text:
        return False
    if role.home is not None and (
        SLOT.search(title) or not any(each in body[: len(each) + _OPENING] for each in role.names)
    ):
        return False
    if role.kind == "work":
        return " " in name or is_telling(name)
    own = person_words(name)[-1:] if role.kind == "person" else [telling_run(name, text, place=role.kind == "place")]
    is_plain = is_name(name) and not any(map(str.isdigit, name))
    return is_plain and any(word and is_telling(word.split()[-1]) and word not in needed for word in own)
