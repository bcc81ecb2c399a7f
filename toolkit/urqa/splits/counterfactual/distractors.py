"""Invented names in the distractors too, or such names would mark the gold paragraphs."""

from collections.abc import Iterator, Sequence
from itertools import islice

from urqa.chains.casting import subject_role
from urqa.chains.kinds import kind_of_name, names_in
from urqa.core.cast import Role
from urqa.core.record import Record
from urqa.core.seeded import shuffled
from urqa.edit.draft import JOINT, LABELS, Unsafe
from urqa.edit.renamer import Renamer
from urqa.edit.slots import SLOT

_OPENING = 800


def rename_distractors(record: Record, renamer: Renamer, gold: Sequence[int]) -> None:
    """Each is treated as a gold paragraph was: its subject is renamed, or another name in it, or both."""
    parts = renamer.draft.parts
    needed = " ".join([parts[LABELS], *(parts[at] for at in gold)])
    # Most get an invented title, if a gold paragraph did.
    titled = any(SLOT.search(parts[at].partition(JOINT)[0]) for at in gold)
    others = shuffled([at for at in range(len(record.paragraphs)) if at not in gold], 0, f"distractors/{record.id}")
    for turn, at in enumerate(others):
        subject = subject_role(record, at)
        roles = [subject] if titled and turn % 4 and not any(name in needed for name in subject.names) else []
        roles += islice(_strangers(record.paragraphs[at].text, subject, needed), 1 + turn % 4)
        for role in roles:
            before = [*parts]
            try:
                renamer.rename([role], [at], [each for each in others if each != at and role.names[0] in parts[each]])
            except Unsafe:
                parts[:] = before
            parts[LABELS] = before[LABELS]


def _strangers(text: str, subject: Role, needed: str) -> Iterator[Role]:
    """The people, works and places that a paragraph names, apart from its subject and any that the question needs."""
    own = set(" ".join(subject.names).split())
    for name in dict.fromkeys(names_in(text[:_OPENING])):
        if " " in name and own.isdisjoint(name.split()) and name not in needed:
            kind = kind_of_name(name, "", text)
            yield from [Role(names=[name], kind=kind)] * (kind != "thing")
