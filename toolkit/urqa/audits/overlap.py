"""The word-overlap shortcut of Ho et al. (2023, appendix A): the words around the answer repeat the question."""

import re
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from urqa.audits.common import has_answer, is_bridge, percent
from urqa.core.record import Record
from urqa.runtime.files import RESOURCES, read_lines
from urqa.text.tokens import WORD, find_words, words

WINDOW = 5
MIN_SHARED_WORDS = 2
MIN_SHARED_RATIO = 0.65

_TOKEN = re.compile(r"\w+|[^\w\s]")


class WordOverlap(Struct, frozen=True, kw_only=True):
    flagged: int | None = None
    bridge: int | None = None
    share: float | None = None
    # Bridge questions whose answer is not whole words of a supporting sentence. They stay in the denominator.
    no_span: int | None = None
    ids: list[str] = []


def audit_overlap(records: Sequence[Record]) -> WordOverlap:
    labelled = [record for record in records if has_answer(record) and record.facts]
    if not any(record.gold for record in labelled):
        return WordOverlap()
    bridges = [(record, surroundings(record)) for record in labelled if is_bridge(record)]
    ids = [record.key for record, windows in bridges if _repeats(record.question, windows)]
    return WordOverlap(
        flagged=len(ids),
        bridge=len(bridges),
        share=percent(len(ids), len(bridges)),
        no_span=sum(not windows for _, windows in bridges),
        ids=ids,
    )


def surroundings(record: Record) -> list[set[str]]:
    """The paper's set S for each whole-word occurrence of the answer in a supporting sentence."""
    windows = []
    for fact in record.facts or ():
        sentence = record.sentence(fact) or ""
        for start, end in find_words(record.answer or "", sentence):
            # A token never spans a space, so only the nearest pieces need tokenising.
            before = _TOKEN.findall(" ".join(sentence[:start].rsplit(None, WINDOW)[-WINDOW:]))
            after = _TOKEN.findall(" ".join(sentence[end:].split(None, WINDOW)[:WINDOW]))
            windows.append(set(WORD.findall(" ".join(before[-WINDOW:] + after[:WINDOW]).lower())) - stopwords())
    return windows


@cache
def stopwords() -> frozenset[str]:
    return frozenset(read_lines(RESOURCES / "stopwords.txt"))


def _repeats(question: str, windows: list[set[str]]) -> bool:
    asked = words(question) if windows else []
    return any(
        (shared := len(window.intersection(asked))) >= MIN_SHARED_WORDS and shared / len(window) >= MIN_SHARED_RATIO
        for window in windows
    )
