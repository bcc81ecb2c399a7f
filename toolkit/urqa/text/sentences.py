"""Where the sentences of running text end."""

import re
from collections.abc import Iterator
from itertools import pairwise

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
    starts = [0, *(following for _, following in sentence_ends(text))]
    return [text[start:end].rstrip() for start, end in pairwise([*starts, len(text)])]
