"""Which words of a name tell its bearer from others of its kind."""

import re

from urqa.text.countries import find_countries
from urqa.text.name_words import is_common, is_ordinary, is_telling, sex_of, without_designation
from urqa.text.names import plain

NAME_WORD = re.compile(r"\b[^\W\d_]\w*(?:(?:['’](?!s\b)|- ?(?=[^\W\d]))[^\W\d_]+)*")
_NO_SURNAME = re.compile(r"[IVXL]+|Jr|Sr|.")
_KIND_OF_PLACE = re.compile(
    "County|Province|District|Township|Parish|Municipality|Region|Islands?|River|Lake|Mount|Mountains?|Valley|Bay|Beach"
    "|Park|Castle|Palace|Abbey|Cathedral|Church|Cemetery|Hospital|Airport|Hall|House|Square|Street|Avenue|Boulevard"
    "|Road|Fort|Governorate|Oblast|Voivodeship|Territory|Creek|Station|Stadium|Arena|Center|Centre|Base|Dam|Bridge"
)
_PREFIXES = frozenset({"New", "San", "Santa", "Los", "Las", "St", "Saint", "El", "La", "Le"})


def surname_of(name: str) -> str | None:
    """In its plain form. 'Maria Antonia of Austria' has none."""
    return plain(own[-1]) if len(own := person_words(name)) > 1 and " of " not in name.partition(",")[0] else None


def person_words(name: str) -> list[str]:
    """As `own_words`, with a surname that is a common word, such as 'Hall' or 'King'."""
    bare = re.sub(r" the \w+$", "", without_designation(name))
    words = [word for word in NAME_WORD.findall(bare) if word[0].isupper() and not _NO_SURNAME.fullmatch(word)]
    return [
        word
        for at, word in enumerate(words)
        if not is_common(word) or (0 < at == len(words) - 1 and not is_common(words[at - 1]))
    ]


def initials_of(name: str) -> str:
    return "".join(word[0] for word in name.removeprefix("The ").split() if word[0].isupper())


def telling_run(name: str, text: str, *, place: bool) -> str:
    """Of a place or a thing: the first unusual word, or else what follows 'of', or the first word."""
    name = name.partition(", ")[0].removesuffix(" City" * place)
    words = _telling_words(name, [word for word in NAME_WORD.finditer(name) if word[0] != "The"], text, place)
    return name[words[0].start() : words[-1].end()] if words else ""


def _telling_words(name: str, words: list[re.Match[str]], text: str, place: bool) -> list[re.Match[str]]:
    capitalised = [word for word in words if word[0][0].isupper()]
    if place and len(words) > 2 and words[1][0] == "of" and is_ordinary(words[0][0]):
        return [word for word in words[2:] if word[0] != "the"]
    if place and " of " not in name and len(capitalised) < 4:
        own = [word for word in words if not _KIND_OF_PLACE.fullmatch(word[0])]
        if len(own) == len(words) or not any(is_telling(word[0]) for word in own):
            return own or words[:1]
    national = [range(found.start, found.end) for found in find_countries(name)]
    unusual = [
        at
        for at, word in enumerate(words)
        if is_telling(word[0]) and (f" {word[0].lower()} " not in text or len(words) == 1)
        if not any(word.start() in span for span in national)
    ]
    # 'USS' and 'FC' say what it is.
    if unusual := [at for at in unusual if not words[at][0].isupper()] or unusual:
        # 'William Ulmer Brewery' is named after someone, who keeps a given name. 'San Diego' is one name.
        at = unusual[0] + (unusual[0] + 1 in unusual and not place and bool(sex_of(words[unusual[0]][0])))
        if words[at][0] in _PREFIXES and at + 1 < len(words):
            return words[at : at + 2]
        return words[at - (at > 0 and words[at - 1][0] in _PREFIXES) : at + 1]
    after = [word for word in words if word.start() > name.find(" of ") + 3 > 2 and word[0] != "the"]
    if after and words[1][0] == "of" and (place or national):
        return [word for word in after if any(word.start() in span for span in national)] or after
    # 'United States' in 'United States Naval Academy' goes as a whole.
    opening = [word for word in capitalised if national and word.start() in national[0]]
    return opening if opening[:1] == capitalised[:1] else capitalised[:1]
