"""Invented names in the distractors too, or such names would mark the gold paragraphs."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from urqa.chains.casting import subject_role
from urqa.chains.kinds import kind_of_name, names_in
from urqa.core.cast import Role
from urqa.core.record import Record
from urqa.core.seeded import shuffled
from urqa.edit.draft import JOINT, LABELS, Unsafe
from urqa.edit.renamer import Renamer
from urqa.edit.slots import SLOT

# In characters.
_LONG = 400
_MOST_NAMES = 16


def rename_distractors(record: Record, renamer: Renamer, gold: Sequence[int]) -> None:
    """Each is treated as a gold paragraph was: its subject is renamed, or another name in it, or both."""
    parts = renamer.draft.parts
    needed = " ".join([parts[LABELS], *(parts[at] for at in gold)])
    # Most get an invented title, if a gold paragraph did.
    titled = any(SLOT.search(parts[at].partition(JOINT)[0]) for at in gold)
    others = shuffled([at for at in range(len(record.paragraphs)) if at not in gold], 0, f"distractors/{record.id}")
    counts = [len(SLOT.findall(parts[at])) for at in gold]
    longest = max(others, key=lambda at: len(parts[at]), default=None)
    for turn, at in enumerate(others):
        subject = subject_role(record, at)
        is_long = len(parts[at]) > _LONG or at == longest
        is_free = titled and (turn % 4 or is_long) and not any(name in needed for name in subject.names)
        strangers = islice(_strangers(record.paragraphs[at].text, subject, needed), _MOST_NAMES)
        # About as many invented words as the gold paragraphs have, in turn. A long one makes up for the short ones.
        wanted = max(counts) + 1 if is_long else max(counts[turn % len(counts)], 2)
        for role in chain([subject] * bool(is_free), strangers):
            before = [*parts]
            try:
                renamer.rename([role], [at], [each for each in others if each != at and role.names[0] in parts[each]])
            except Unsafe:
                parts[:] = before
            parts[LABELS] = before[LABELS]
            if len(SLOT.findall(parts[at])) >= wanted:
                break


def _strangers(text: str, subject: Role, needed: str) -> Iterator[Role]:
    """The people, works and places that a paragraph names, apart from its subject and any that the question needs."""
    own = set(" ".join(subject.names).split())
    for name in dict.fromkeys(names_in(text)):
        if own.isdisjoint(name.split()) and name not in needed:
            kind = kind_of_name(name, "", text)
            yield from [Role(names=[name], kind=kind)] * (kind != "thing")
