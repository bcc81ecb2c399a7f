"""Words and titles, and finding and replacing whole words."""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from urqa.runtime.files import RESOURCES, read_lines

WORD = re.compile(r"\w+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def unescape(text: str) -> str:
    """HotpotQA's titles hold HTML entities. One whose number is too long for Python to read is left as it is."""
    try:
        return html.unescape(text)
    except ValueError:
        return text


@lru_cache(maxsize=1024)
def paragraph_name(title: str) -> str:
    """The title unescaped and without its disambiguator: 'Will &amp; Grace (season 2)' gives 'Will & Grace'."""
    name = unescape(title).strip()
    if name.endswith(")"):
        depth = 0
        for index in range(len(name) - 1, 0, -1):
            depth += (name[index] == ")") - (name[index] == "(")
            if depth == 0:
                return name[:index].rstrip() if name[index - 1] == " " else name
    return name


def words(text: str) -> list[str]:
    """The lower-case words of a text, without punctuation."""
    return WORD.findall(text.lower())


def find_words(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    """The spans of `text` that spell `phrase` as whole words, in any case. 'America' is not in 'American'."""
    return _spans(_lower(phrase.strip()), _lower(text))


def has_words(phrase: str, text: str) -> bool:
    return next(find_words(phrase, text), None) is not None


def replace_words(text: str, old: str, new: str, *, any_case: bool = False) -> str:
    """`text` with `new` for each `old` that stands as whole words."""
    pieces: list[str] = []
    done = 0
    for start, end in _spans(_lower(old), _lower(text)) if any_case else _spans(old, text):
        if start >= done:
            pieces += text[done:start], new
            done = end
    return "".join([*pieces, text[done:]])


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether a span holds something, and cuts no word at either end."""
    return (
        start < end
        and not (text[start - 1 : start].isalnum() and text[start].isalnum())
        and not (text[end : end + 1].isalnum() and text[end - 1].isalnum())
    )


def article(word: str) -> str:
    """'a' or 'an', by the spelling. A capital U is taken to sound as in 'Ukrainian' and 'US'."""
    return "an" if re.match(r"(?![Ee]u|one\b)[aeioAEIO]|u(?!ni(?![mn])|s|ti)", word) else "a"


def unaccented(text: str) -> str:
    """The marks of other scripts, such as Arabic's vowels and the voicing of kana, are no accents, and stay."""
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


@cache
def stopwords() -> frozenset[str]:
    return frozenset(read_lines(RESOURCES / "stopwords.txt"))


def _spans(needle: str, haystack: str) -> Iterator[tuple[int, int]]:
    start = haystack.find(needle) if needle else -1
    while start >= 0:
        if is_whole(haystack, start, start + len(needle)):
            yield start, start + len(needle)
        start = haystack.find(needle, start + 1)


def _lower(text: str) -> str:
    # 'İ' is the one letter whose lower case is two characters long, which would shift every later offset.
    return text.replace("İ", "i").lower()
