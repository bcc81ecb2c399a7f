"""The names that a text mentions, where its words leave no doubt of their kind."""

import re
from itertools import dropwhile

from urqa.chains.kinds import WORKS, could_be_person, is_name
from urqa.core.cast import Role
from urqa.text.countries import find_countries
from urqa.text.name_words import CAPITAL, PARTICLE, is_telling, sex_of
from urqa.text.tokens import WORD

_RUN = re.compile(rf"{CAPITAL}(?:\.|[\w-]+)(?: {CAPITAL}(?:\.|[\w-]+))+")
_NAME_RUN = re.compile(rf"{CAPITAL}[\w.-]*(?: (?:(?:{PARTICLE}|of|the) )*{CAPITAL}[\w-]*)*")
_OPENERS = re.compile(r"^(?:(?:The|What|Which|Who|When|Where|In|How|Are|Is|Was|Did|At|On|This) )+")
_QUOTED = rf'" ?({CAPITAL}[^"()]{{3,50}})"'
_QUOTED_WORK = re.compile(rf"\b(?:{WORKS})s?,? ?{_QUOTED}|{_QUOTED} ?\( ?\d{{4}}\)")
_CREDIT = re.compile(
    rf"\b(?:(?:directed|written|composed) by|starring|stars|married|(?:son|daughter|wife|father) of)"
    rf"(?: {CAPITAL}[\w.]*,?| and)* $"
)
_TOWN = re.compile(rf"\b(?:[Bb]orn|[Dd]ied|raised|\d{{4}}),? in ({CAPITAL}[a-z]{{3,}})(?=[,.)]| –| and [a-z])")
_INSTITUTION = re.compile(
    rf"(?<=[a-z,] )({CAPITAL}[a-z]+) (?:State )?(?:University|College|Museum|High School)\b(?! of)"
    rf"|(?<=the )University of ({CAPITAL}[a-z]+)(?!,? {CAPITAL}|\w)"
)
_BEFORE_NO_PERSON = re.compile(r"\b(?:in|at|near|from|limits of|city of|St\.?) $")
_NAME_GOES_ON = re.compile(r"['’]\w\w| (?!and|in|as|on|at|to|for)[a-z]{2,3} [A-Z]")
_BEFORE_NICKNAME = re.compile(r"(?:\bas|named?|called|dubbed|'s)(?: the)? $")
_RULER = re.compile(
    rf"\b(?:of|and|by|married|[A-Z][a-z]+) ({CAPITAL}[a-z]+)((?: [IVX]+)? of {CAPITAL}\w+| [IVX]+\b(?! of))"
)


def names_in(text: str) -> list[str]:
    """The runs of capitalised words that hold an unusual one, the longer ones first."""
    names = (_OPENERS.sub("", run).rstrip(".") for run in _NAME_RUN.findall(text))
    telling = (
        name for name in names if any(map(is_telling, WORD.findall(name))) and not name.isupper() and is_name(name)
    )
    return sorted(telling, key=lambda name: " " not in name)


def quoted_names(text: str) -> list[Role]:
    """Titles of works, and nicknames."""
    pieces = text.split('"')
    return [
        Role(names=[name], kind="thing" if _BEFORE_NICKNAME.search(before[-20:]) else "work")
        for before, quoted in zip(pieces[::2], pieces[1::2], strict=False)
        if (name := quoted.strip(" ,."))[:1].isupper() and len(name.split()) < 8
    ]


def sure_names(text: str) -> list[Role]:
    """The people, works, towns and schools that a text names beyond doubt, by a given name or the words around."""
    roles = {}
    for found in _RUN.finditer(text):
        run = list(dropwhile(lambda word: not sex_of(word) and not is_telling(word), found[0].rstrip(".").split()))
        is_plain = len(run) == 2 or (len(run) == 3 and (sex_of(run[1]) or re.fullmatch(r"\w\.", run[1])))
        if not (is_plain and is_telling(run[-1])) or text.count('"', 0, found.start()) % 2:
            continue
        name, is_credited = " ".join(run), _CREDIT.search(text, max(found.start() - 80, 0), found.start())
        # 'Ann Arbor' and 'St. Louis Cardinals' stand behind other words than people do.
        is_placed = _BEFORE_NO_PERSON.search(text, max(found.start() - 12, 0), found.start()) and not is_credited
        is_other = (
            is_placed or f"he {name}" in text or _NAME_GOES_ON.match(text, found.end()) or found[0].startswith("Saint")
        )
        if (sex_of(run[0]) or is_credited) and could_be_person(name) and not is_other:
            roles[name] = Role(names=[name], kind="person")
    for found in _QUOTED_WORK.finditer(text):
        if " " in (name := (found[1] or found[2]).strip(" ,.")):
            roles[name] = Role(names=[name], kind="work")
    for found in _RULER.finditer(text):
        if sex_of(found[1]) and not is_telling(found[0].split()[0]):
            roles[found[1] + found[2]] = Role(names=[found[1] + found[2]], kind="person")
    for found in _TOWN.finditer(text):
        if is_telling(found[1]) and not find_countries(found[1]):
            roles[found[1]] = Role(names=[found[1]], kind="place")
    for found in _INSTITUTION.finditer(text):
        if is_telling(own := found[1] or found[2]) and not find_countries(own):
            roles[found[0]] = Role(names=[found[0]], kind="thing")
    return list(roles.values())
