"""Whether a word stands alone, or in a longer name."""

import re

from urqa.edit.draft import JOINT
from urqa.edit.slots import SLOT_RANGE
from urqa.text.name_words import CAPITAL, is_ordinary, sex_of

CAPITALISED = rf"(?:{CAPITAL}[\w'’]*|[{SLOT_RANGE}])"
_WORD_BEFORE = re.compile(rf"({CAPITALISED}\.?)(?:[ -] ?| - )$")
_WORD_AFTER = re.compile(rf"(?: |- ?)({CAPITALISED})")


def neighbours(text: str, start: int, end: int) -> tuple[str | None, str | None]:
    """The capitalised words on both sides, other than one that only opens a sentence."""
    before, after = _WORD_BEFORE.search(text, max(start - 30, 0), start), _WORD_AFTER.match(text, end)
    if before:
        opens = text[max(before.start() - 4, 0) : before.start()].rstrip(' "')[-1:] in ("", ".", JOINT)
        if (opens and is_ordinary(before[1]) and not sex_of(before[1])) or (before[1][4:].endswith(".")):
            before = None
    return before[1] if before else None, after[1] if after else None
