"""Taking out what a lead sentence adds to its subject's name: other names, scripts, sounds and meanings."""

import re

from urqa.core.split import Unsafe
from urqa.edit.draft import JOINT, OLD_NAME
from urqa.edit.slots import SLOT_RANGE
from urqa.text.dates import find_dates
from urqa.text.leads import parse_lead
from urqa.text.name_words import CAPITAL

# Greek, Cyrillic and every later script, without the punctuation and the Latin letters among them.
_OTHER_SCRIPT = re.compile("[\u0370-\u1cff\u3040-\ud7ff]{2}")
_BRACKETS = re.compile(r" *(?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])")
_OTHER_NAME = re.compile(
    r",? +(?:[a-z]+ly )?(?:or|also|better|best|more|most|often|sometimes|usually|commonly|popularly"
    r"|professionally|officially|formerly|previously|originally|simply"
    r"|known|called|nicknamed|styl[ie]\w+|abbreviated|credited|titled|released"
    r"|short|referred|alias|aka|a\.k\.a|n[ée]e?|born(?= [A-Z])|(?:birth|real|stage|pen) name"
    r"|who (?:\w+ )?(?:under|as|by))\b.*|;.*"
)
# What is left of a clause that gave another name: 'Ada Lorn, who'.
_LOOSE_END = re.compile(r",(?: [a-z]+){1,3}$")
_GLOSS_PIECE = re.compile(rf'(?:^|[(;,":]|\b(?:as|or|title|literally) ) *({CAPITAL}[^();,":]*)(?=[();,"]|$)')
_BEHIND_SLOT = re.compile(
    rf'([{SLOT_RANGE}](?: (?:[A-Z]\w*|of|[{SLOT_RANGE}])){{0,5}}"?) ?\(([^()\d{JOINT}{SLOT_RANGE}]*)\)'
)
_INITIALS = re.compile(r"[A-Z]{3,6}")
_LANGUAGE = re.compile(r"[A-Z][a-z]+:|[/\[]")
_EVENT = re.compile(r"\b(?:born|died|baptised|baptized|[bd]\.)(?= )")
_LONGEST_SUBJECT = 400


def without_glosses(text: str, *, life: bool) -> tuple[str, str, str]:
    """What opens a paragraph's text, cut down to the name; the rest; and the words that were taken out.

    With `life`, the rest starts with the brackets that hold the dates of a life.
    """
    lead = parse_lead(text)
    if lead is None or not 0 < len(lead.subject) <= _LONGEST_SUBJECT:
        return "", text, ""
    subject, rest = lead.subject, text[len(lead.subject) :]
    # 2Wiki often ends a sentence inside the lead. Its sentences keep their numbers, so the joints must stay.
    joints, subject = subject.count(JOINT), subject.replace(JOINT, " ")
    if joints > 2 or re.search(r"\. +(?:He|She|It|They) $", subject):
        return "", text, ""
    brackets = _BRACKETS.findall(subject)
    dates = next(filter(None, map(_life, brackets)), "") if life else ""
    bare = _BRACKETS.sub("", subject)
    name = _OTHER_NAME.sub("", bare).rstrip(" ,")
    if name != bare.rstrip(" ,"):
        name = _LOOSE_END.sub("", name)
    if "(" in name or ")" in name:
        raise Unsafe(OLD_NAME, "The lead's brackets do not pair up.")
    if _OTHER_SCRIPT.search(name + dates):
        raise Unsafe(OLD_NAME, "The paragraph also spells the name in another script.")
    comma = "," if ", " in name and bare.rstrip().endswith(",") and name == bare.rstrip(" ,") else ""
    if joints > 1 + bool(dates):
        raise Unsafe(OLD_NAME, "The lead's other names run over several sentences.")
    # The dates stay in the sentence that had them, which a supporting fact may name.
    early = joints and dates and (joints == 2 or JOINT in lead.subject[: subject.find(dates.strip(" ()")[-4:])])
    pieces = JOINT * bool(early), dates, comma, JOINT * (joints - bool(early)), " ", rest
    return name, "".join(pieces), " ".join([*brackets, bare[len(name) :]])


def other_titles(removed: str) -> list[str]:
    """A work's other titles of several words, among what was taken out of its lead."""
    return [title for piece in _GLOSS_PIECE.findall(removed) if " " in (title := piece.strip()) and len(title) > 8]


def without_asides(text: str) -> str:
    """Without the brackets that give a renamed entity's old initials, or its name in another script or language."""

    def kept(found: re.Match[str]) -> str:
        name, aside = found[1], found[2].strip('" ')
        opens = text.find(JOINT) + 1 == found.start() and aside[:1].isupper()
        is_name = _OTHER_SCRIPT.search(aside) or _INITIALS.fullmatch(aside) or _LANGUAGE.match(aside)
        is_title = JOINT not in text[: found.start()]
        return name if (opens or is_name) and not is_title else found[0]

    return _BEHIND_SLOT.sub(kept, text) if "(" in text else text


def _life(brackets: str) -> str:
    """' (born 3 May 1950)' for ' (Danish: [ˈæːda]; born Ada Holt on 3 May 1950)'."""
    kept = []
    for part in brackets.strip()[1:-1].split(";"):
        if dates := find_dates(part, short_years=True):
            before, rest = part[: dates[0].start], part[dates[0].start :].strip()
            # 'born' stands alone before a single date. What else has no name in it stays as it is.
            if before.strip().startswith("born in ") or re.search(r"– [A-Z][^\d]+, \d", rest):
                before, rest = "", part.strip()
            event = _EVENT.search(before) if "–" not in rest else None
            opening = before.lstrip(" ,") if not re.search(r"[^ -@a-z–—†]", before) else f"{event[0]} " if event else ""
            kept.append(opening + rest)
    if len(kept) == 1 and "born" in brackets and re.fullmatch(r"[\w ,]+", kept[0]) and not _EVENT.search(kept[0]):
        kept[0] = f"born {kept[0]}"
    return f" ({'; '.join(kept)})" if kept else ""
