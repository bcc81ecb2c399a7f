"""The sentences and paragraphs that a reply cites by number."""

import re

from urqa.core.record import Record

_NUMBER = r"\d{1,6}(?:\.\d{1,6})?"
NUMBER_LIST = rf"{_NUMBER}(?:(?:[,;–-]|\band\b|[ \t])++{_NUMBER})*+"
_BRACKETED = re.compile(rf"\[ ?({NUMBER_LIST}) ?\]")
_BARE = re.compile(rf"^[ \t*_(-]*({NUMBER_LIST})[ \t.,;)*]*$", re.MULTILINE)
_CITATION = re.compile(r"(\d+)(?:\.(\d+)(?: ?[–-] ?\1\.(\d+))?)?")


def citations(support: str) -> list[tuple[int, int | None]]:
    """(paragraph, sentence) positions, from 0. Numbers in quoted prose, such as a year, are not citations."""
    lists = _BRACKETED.findall(support) or _BARE.findall(support.replace("\r", ""))
    cited: list[tuple[int, int | None]] = []
    for paragraph, first, last in dict.fromkeys(_CITATION.findall(", ".join(lists))):
        if first:
            end = min(max(int(first), int(last or first)), int(first) + 1000)
            cited += [(int(paragraph) - 1, sentence) for sentence in range(int(first) - 1, end)]
        else:
            cited.append((int(paragraph) - 1, None))
    return cited


def exists(record: Record, paragraph: int, sentence: int | None) -> bool:
    if not 0 <= paragraph < len(record.paragraphs):
        return False
    if not record.segmented:
        return True
    return sentence is not None and 0 <= sentence < len(record.paragraphs[paragraph].sentences)
