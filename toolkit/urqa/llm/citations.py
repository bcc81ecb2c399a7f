"""The sentences and paragraphs that a reply cites by number."""

import re

from urqa.core.record import Record

_NUMBER = r"\d{1,6}(?:\.\d{1,6})?"
NUMBER_LIST = rf"{_NUMBER}(?:(?:[,;–-]|\band\b|[ \t])++{_NUMBER})*+"
_BRACKETED = re.compile(rf"\[ ?({NUMBER_LIST}) ?\]")
_BARE = re.compile(rf"^[ \t*_(-]*({NUMBER_LIST})[ \t.,;)*]*$", re.MULTILINE)
_TO = r" ?[–-] ?"
# The end of a range, unless it is the paragraph of another citation, as the 3 of '2.1-3.2' is.
_LAST = r"(\d++)(?!\.\d)"
_CITATION = re.compile(rf"(\d+)(?:\.(\d+)(?:{_TO}(?:\1\.)?{_LAST})?|{_TO}{_LAST})?")
_LONGEST_RANGE = 1000


def citations(support: str) -> list[tuple[int, int | None]]:
    """(paragraph, sentence) positions, from 0. Numbers in quoted prose, such as a year, are not citations."""
    lists = _BRACKETED.findall(support) or _BARE.findall(support.replace("\r", ""))
    cited: list[tuple[int, int | None]] = []
    for paragraph, first, last, last_paragraph in dict.fromkeys(_CITATION.findall(", ".join(lists))):
        if first:
            cited += [(int(paragraph) - 1, sentence) for sentence in _positions(first, last)]
        else:
            cited += [(each, None) for each in _positions(paragraph, last_paragraph)]
    return cited


def _positions(first: str, last: str) -> range:
    low, high = sorted((int(first), int(last or first)))
    return range(low - 1, min(high, low + _LONGEST_RANGE))


def exists(record: Record, paragraph: int, sentence: int | None) -> bool:
    if not 0 <= paragraph < len(record.paragraphs):
        return False
    if not record.segmented:
        return True
    return sentence is not None and 0 <= sentence < len(record.paragraphs[paragraph].sentences)
