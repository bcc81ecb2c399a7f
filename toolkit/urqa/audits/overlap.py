"""The word-overlap shortcut of Ho et al. (2023, appendix A): the words around the answer repeat the question."""

import re

from msgspec import Struct
from msgspec.structs import astuple

from urqa.audits.common import Counts, has_answer, is_bridge
from urqa.core.record import Record
from urqa.text.tokens import WORD, find_words, stopwords, words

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


def count_overlap(record: Record, counts: Counts) -> None:
    if has_answer(record) and record.facts:
        counts.numbers["with gold",] += bool(record.gold)
        if is_bridge(record):
            windows = surroundings(record)
            counts.check(record, _repeats(record.question, windows), "overlap")
            counts.numbers["no span",] += not windows


def overlap_of(counts: Counts) -> WordOverlap:
    if not counts.numbers["with gold",]:
        return WordOverlap()
    flagged, bridge, share, ids = astuple(counts.flagged("overlap"))
    return WordOverlap(flagged=flagged, bridge=bridge, share=share, no_span=counts.numbers["no span",], ids=ids)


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


def _repeats(question: str, windows: list[set[str]]) -> bool:
    asked = words(question) if windows else []
    return any(
        (shared := len(window.intersection(asked))) >= MIN_SHARED_WORDS and shared / len(window) >= MIN_SHARED_RATIO
        for window in windows
    )
