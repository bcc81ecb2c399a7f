"""Where a text means a name, and the text with its new form there."""

import re
from collections.abc import Iterator
from functools import lru_cache

from urqa.chains.name_parts import NAME_WORD, initials_of, surname_of
from urqa.edit.draft import JOINT
from urqa.edit.neighbours import neighbours
from urqa.edit.new_names import NewName
from urqa.edit.slots import SLOT, SLOT_RANGE, once_each
from urqa.text.name_words import CAPITAL, is_common, is_ordinary, is_telling, is_title, sex_of
from urqa.text.names import plain
from urqa.text.tokens import find_words, replace_words, stopwords

# What tells a namesake: 'Louis II of Hungary', 'John Carew, 3rd Baronet'.
_REALM = re.compile(rf"(?:,? \w+)? of (?:the )?({CAPITAL}\w+)")
_AS_A_WORK = re.compile(r'(?:["“] ?|\b(?:film|movie|play|novel|song|album|series|opera),? )$')
_INITIALS = re.compile(rf"(?: [A-Z]\.)+ [{SLOT_RANGE}]")
_SURNAME_FOLLOWS = re.compile(r" (?:de|von|van|&) [A-Z]")
_ARTICLE = re.compile(rf"\b([Aa])n(?= \"?[{SLOT_RANGE}])")
# A name that ended in 's' took a bare apostrophe, and the new one does not.
_BARE_POSSESSIVE = re.compile(rf"(?<=[{SLOT_RANGE}]')(?= [a-z\d])")
_SAID_TWICE = re.compile(rf"([{SLOT_RANGE}][^()]{{0,60}}?) ?\( ?\1\)|(?<=[{SLOT_RANGE}])(,? [JS]r\.),? [JS]r\.")
_NEXT_WORD = re.compile(r" *(\w*)")
_KIN_REACH = 150
_KIN = re.compile(r"\b(?:son|daughter|child|children|father|mother|wife|husband|married|brother|sister|family)s?\b")


def with_articles(text: str) -> str:
    """Every invented word opens with a consonant."""
    return _ARTICLE.sub(r"\1", text) if "an " in text or "An " in text else text


def tidied(text: str) -> str:
    """With the words around each new name made to fit it."""
    text = with_articles(once_each(text))
    if "' " in text and " '" not in text:
        text = _BARE_POSSESSIVE.sub("s", text)
    return _SAID_TWICE.sub(lambda found: found[1] or found[2], text) if "(" in text or "r." in text else text


def mentions(text: str, name: str) -> Iterator[tuple[int, int]]:
    """Where `text` spells the name, in any case, and with the stray spaces that 2Wiki puts beside its marks."""
    for spelling in _spacings(name):
        yield from find_words(spelling, text)


@lru_cache(maxsize=1024)
def _spacings(name: str) -> list[str]:
    spaced = name.replace("-", "- ").replace("/", "/ "), name.replace(" (", "( ").replace(" &", "&").replace(' "', '" ')
    return list(dict.fromkeys([name, *spaced, name.replace("- ", "-"), name.replace(". ", ".", name.count(". ") - 1)]))


def replace_spelling(text: str, old: str, new: str, name: NewName, *, loosely: bool) -> str:
    """Labels are `loosely` spelt, as in a question that capitalises every word, and hold no strangers."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(mentions(text, old)):
        if (
            start >= done
            and not _is_new(text, start, old, name)
            and (loosely or _means_it(text, start, end, old, name))
        ):
            before = text[done:start]
            # 'the' before 'The Vellan Letters' is one too many.
            doubled = new.startswith("The ") and before.endswith((" the ", " The ", f"{JOINT}The ", ' the "'))
            if name.role.kind in ("place", "country") and SLOT.fullmatch(new) and _ends_a_phrase(text, end):
                before = re.sub(r"\bthe $", "", before)
            pieces += before, new[4:] if doubled else new
            done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def _is_new(text: str, start: int, old: str, name: NewName) -> bool:
    """Whether a mention lies within a new form, which may keep words of the old one."""
    return any(old in new and text.startswith(new, start - new.index(old)) for new in name.forms.values())


def _ends_a_phrase(text: str, end: int) -> bool:
    """'in the Bronx, he' loses its article with its name, and 'the Bronx borough' does not."""
    following = found[1] if (found := _NEXT_WORD.match(text, end)) else ""
    return text[end : end + 1] not in "'’-" and (not following or following in stopwords() or following.endswith("ed"))


def _means_it(text: str, start: int, end: int, old: str, name: NewName) -> bool:
    found, kind = text[start:end], name.role.kind
    if found != old and (" " not in old or not any(letter.isupper() for letter in found.removeprefix("the ")[:1])):
        return False
    if kind == "person" and (realm := _REALM.match(text, end)) and not surname_of(old):
        realms = [spelling for spelling in name.role.names if " of " in spelling]
        return not realms or any(realm[1] in spelling for spelling in realms)
    if kind == "work":
        return _means_the_work(text, start, end, old)
    if kind == "country" or (" " in old and kind != "person"):
        return True
    before, after = neighbours(text, start, end)
    if " " in old:
        # 'John Wayne Gacy' is a stranger, unless his own paragraph gives the longer name.
        return not (after and text[end] == " " and after.istitle() and is_telling(after)) or text.startswith(
            (*name.forms, name.whole)
        )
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


def replace_run(text: str, name: NewName, *, at_home: bool) -> str:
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


def replace_initials(text: str, name: NewName) -> str:
    whole = name.whole.removeprefix("The ")
    for old in name.role.names:
        initials = initials_of(old)
        # Two letters could stand for anything.
        if len(initials) > 2 and initials in text:
            text = replace_words(re.sub(rf' ?\( ?"?{re.escape(initials)}"? ?\)', "", text), initials, whole)
    return text


def replace_short_forms(text: str, name: NewName, *, at_home: bool, is_named: bool, surname_alone: bool = False) -> str:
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
            namesake = namesake or _SURNAME_FOLLOWS.match(text, found.end()) or before in ("St", "St.", "Saint")
            is_own = (alone and not namesake) or (at_home and beside_slot)
            return slot if is_named and is_own and (name.role.home is not None or is_telling(word)) else word
        if is_ordinary(key) and before is None:
            return slot if is_named and alone else word
        ends_a_name = after is None or is_common(after) or is_ordinary(after)
        is_own = before is None or SLOT.match(before) or before.rstrip(".") in initials_of(name.role.names[0])
        is_kin = (
            is_own
            or surname_alone
            or at_home
            or _KIN.search(text, max(found.start() - _KIN_REACH, 0), found.end() + _KIN_REACH)
        )
        return slot if alone or (is_named and ends_a_name and is_person and is_kin) else word

    folded = plain(text) if name.words else ""
    return NAME_WORD.sub(replaced, text) if any(word in folded for word in name.words) else text
