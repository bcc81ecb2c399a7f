"""Whether a question whose cast has slots still leads to its answer, and to no other."""

import re
from collections.abc import Sequence
from itertools import pairwise

from urqa.chains.casting import LAST_ALONE, NAMES_BRIDGE, UNSUPPORTED
from urqa.chains.name_parts import surname_of
from urqa.core.cast import Cast
from urqa.core.record import Record
from urqa.core.split import Unsafe
from urqa.edit.draft import JOINT, LABELS, OLD_NAME
from urqa.edit.leftovers import recalls
from urqa.edit.new_names import NewName
from urqa.edit.slots import SLOT
from urqa.text.name_words import is_telling, is_title
from urqa.text.names import plain
from urqa.text.tokens import has_words, replace_words, words

OLD_VALUE = "another paragraph gives the old value"
_NOT_IN_TEXT = "the new answer would not be in the text"
_OF_SPELLING = re.compile(r"\b(?:(?:start|begin|end)(?:s|ing|ning)? with (?:the letter|an? \W?\w\b)|anagram|rhymes)")
# What stands before an abbreviation or a second name.
_GLOSSED = re.compile(r'[A-Z]\w+"? ?\( ?"?$')


def forbid_answer_in_a_name(cast: Cast) -> None:
    if cast.answer.kind in ("date", "country"):
        return
    answers = [set(words(plain(name))) for name in cast.answer.names]
    for role in (*cast.starts, *cast.bridges * (not cast.ends_early)):
        own = [set(words(plain(name))) for name in role.names]
        # 'Dame Ada May Lorn' is the Ada Lorn whom the first paragraph names.
        is_fuller = (
            role.kind == cast.answer.kind == "person"
            and surname_of(role.names[0])
            and is_title(cast.answer.names[0].split()[0])
        )
        if any(answer <= name or (is_fuller and name <= answer) for name in own for answer in answers):
            raise Unsafe(LAST_ALONE, "The answer is a part of a name on the way.")


def forbid_old_answer(parts: Sequence[str], cast: Cast, names: Sequence[NewName], *, starts: bool) -> None:
    """A reader must not find an old name in the question, or the old answer in the text in any form."""
    role, last, question = cast.answer, parts[cast.later[-1]], plain(parts[LABELS].partition(JOINT)[0])
    if _OF_SPELLING.search(question):
        raise Unsafe(OLD_NAME, "The question says how a name is spelt.")
    for word in sorted(word for name in names for word in name.telling):
        if has_words(word, question) and is_telling(word.title()):
            raise Unsafe(OLD_NAME, f"The question has '{word}'.")
    for name in (name for name in names if name.role is role):
        pieces = last.split(name.whole)
        if any(_GLOSSED.search(before[-60:]) and after.lstrip(" ")[:1] != "," for before, after in pairwise(pieces)):
            raise Unsafe(OLD_NAME, f"The text gives {role.names[0]} a second name.")
        gold = [last, *(parts[at] for at in cast.first)] if role.kind == "person" and not starts else []
        if any(recalls(name, text, at_home=False) for text in gold):
            raise Unsafe(OLD_NAME, role.names[0])
    for old in role.names if role.kind != "number" else ():
        if " " in old and old in last and replace_words(last, old, "") != last:
            raise Unsafe(OLD_NAME, old)
    own = [word for word in role.names[0].split() if is_telling(word) and word.isalpha()]
    if role.kind in ("person", "thing") and len(own) > 1:
        # 'Rooster Cogburn' is also in 'Reuben J. "Rooster" Cogburn'.
        holders = (part for part in parts[:LABELS] if all(word in part for word in own))
        if any(re.search(r"\W+(?:\w+\W+)?".join(own), part) for part in holders):
            raise Unsafe(OLD_VALUE, role.names[0])


def check_chain(source: Record, parts: Sequence[str], cast: Cast, bridges: Sequence[NewName], *, starts: bool) -> None:
    """Each bridge stands on both of its sides, and the answer at the end. With `starts`, nothing skips a hop."""
    question, answer = parts[LABELS].split(JOINT)[:2]
    asked, answered, last = _slots(question), _slots(answer), cast.later[-1]
    if not answered or not answered <= _slots(parts[last]):
        raise Unsafe(_NOT_IN_TEXT)
    was_spelt = has_words((source.answer or "").strip('",.'), source.paragraphs[last].text)
    if (was_spelt or cast.answer.kind == "person") and not has_words(answer.strip('",.'), parts[last]):
        raise Unsafe(_NOT_IN_TEXT)
    for name, places in zip(bridges, cast.links, strict=True):
        if not all(name.stands_in(parts[at]) for at in places):
            raise Unsafe(UNSUPPORTED, name.role.names[0])
    if not starts:
        if asked:
            raise Unsafe(LAST_ALONE, NAMES_BRIDGE)
    elif not all(asked & _slots(parts[at]) for at in cast.first):
        raise Unsafe("the question names nothing to start from")
    elif any(asked & _slots(parts[at]) for at in cast.later):
        raise Unsafe("the question's start also stands in a later paragraph")
    elif any(answered <= _slots(parts[at]) for at in cast.first):
        # The question's words would lead straight to it.
        raise Unsafe("the answer also stands in the first paragraph")


def _slots(text: str) -> set[str]:
    return set(SLOT.findall(text))
