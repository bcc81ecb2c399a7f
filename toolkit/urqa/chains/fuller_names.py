"""The other lengths at which a sentence spells an answer, each of which a reader may rightly copy."""

import re
from itertools import dropwhile

from urqa.text.dates import MONTHS
from urqa.text.name_words import CAPITAL, is_title

_NAME = rf"{CAPITAL}[\w’-]*+(?:(?<=-) \w+)?(?: {CAPITAL}[\w’-]*+)*+"
# Unless it ends here, a name is the start of something else: 'of American music', ", Lorn's birthplace".
_ENDS = r"(?= ?[,;.()–]| ?$| (?:and|on|in|to|by|who|with)\b)"
_REALM = rf" of (?:the )?{_NAME}{_ENDS}"
_PERSON_GOES_ON = re.compile(
    rf" the (?:Elder|Younger|Great)\b|,? [JS]r\b\.?|{_REALM}"
    rf"|, (?:\d+(?:st|nd|rd|th) {_NAME}(?:{_REALM})?|(?P<rank>\w+)(?: {_NAME})?{_REALM})"
)
_PLACE_GOES_ON = re.compile(rf", (?!{'|'.join(MONTHS)}){_NAME}{_ENDS}")


def fuller_names(kind: str, sentence: str, start: int, end: int) -> list[str]:
    """'Appleton' gives 'Appleton, Wisconsin', and 'James Douglas' gives 'Sir James Douglas, 14th Earl of Morton'."""
    if kind == "place":
        return [sentence[start:stop] for stop in _ends(_PLACE_GOES_ON, sentence, end)]
    if kind not in ("person", "name"):
        return []
    ends = _ends(_PERSON_GOES_ON, sentence, end) if kind == "person" else [end]
    return [sentence[first:stop] for first in _starts(sentence, start, end) for stop in ends]


def _ends(goes_on: re.Pattern[str], sentence: str, end: int) -> list[int]:
    ends = [end]
    while (more := goes_on.match(sentence, ends[-1])) and (not more.lastgroup or is_title(more["rank"])):
        ends.append(more.end())
    return ends


def _starts(sentence: str, start: int, end: int) -> list[int]:
    """Where the name begins as it is, with the titles in front of it, and without its own."""
    titled = start
    for word in reversed(sentence[:start].split(" ")[:-1]):
        if not is_title(word):
            break
        titled -= len(word) + 1
    bare = " ".join(dropwhile(is_title, sentence[start:end].split(" ")))
    # Without a realm the first word may be needed, or no title at all: 'Lord Byron', 'Don Van Vliet'.
    untitled = end - len(bare) if " of " in bare else start
    return list(dict.fromkeys([start, titled, untitled]))
