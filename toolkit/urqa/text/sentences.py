"""Where the sentences of running text end."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from urqa.runtime.files import RESOURCES
from urqa.text.tables import read_toml

_STOP = re.compile(r"""[.!?][)"”]?\s+(?=["“A-ZÀ-Þ])""")
# An initial, as in 'J. Lorn' or 'U.S. Army', or a word that is nearly always cut short.
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:[^\W\d]|Mrs?|Ms|Dr|Prof|Rev|Hon|St|Ste|Mt|Ft|Jr|Sr|Gen|Col|Lt|Maj|Capt|Sgt|Adm|Gov|Sen|Rep|Fr"
    r"|Bros|Inc|Co|Corp|Ltd|No|Op|Vol|Ph|vs|ca|fl|feat|ft|lit|aka|etc)$"
)
_LONGEST_ABBREVIATION = 4


def sentence_ends(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """For each sentence but the last, where its closing mark stands and where the next sentence starts."""
    for stop in _STOP.finditer(text, start, len(text) if end is None else end):
        at = stop.start()
        if text[at] != "." or not _ABBREVIATION.search(text, max(at - _LONGEST_ABBREVIATION, 0), at):
            yield at, stop.end()


def sentence_from(text: str, start: int) -> str:
    """The text from `start` to the end of its sentence."""
    return text[start : next((following for _, following in sentence_ends(text, start)), None)]


def sentence_start(text: str, at: int, earliest: int = 0) -> int:
    """Where the sentence that holds `text[at]` starts, or `earliest` if it starts before that."""
    return max((following for _, following in sentence_ends(text, earliest, at + 1)), default=earliest)


def split_sentences(text: str) -> list[str]:
    """Paragraph types and the bundled reader's features rest on exactly these ends."""
    return _cut(text, [following for _, following in sentence_ends(text)])


def whole_sentences(text: str) -> list[str]:
    """Where a fragment would do harm: none ends after any listed abbreviation, such as 'Brig.'."""
    short = sentence_words("abbreviations")
    ends = [(text[:at].rpartition(" ")[2], following) for at, following in sentence_ends(text)]
    return _cut(text, [following for word, following in ends if word.lstrip('"(').lower() not in short])


@cache
def sentence_words(kind: str) -> frozenset[str]:
    return frozenset(read_toml(RESOURCES / "sentence_words.toml", dict[str, str])[kind].split())


def _cut(text: str, starts: list[int]) -> list[str]:
    return [text[start:end].rstrip() for start, end in pairwise([0, *starts, len(text)])]
