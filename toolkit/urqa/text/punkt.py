"""Dividing a user's raw passage into sentences, with nltk's Punkt and bundled word lists. Nothing is downloaded."""

import re
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from urqa.text.sentences import sentence_words

BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_MAY_END = re.compile(r"[.!?]\S*\s+\S")
# Punkt knows only some closing marks, and which ones depends on its version. Each replacement is as long as before.
_PLAIN_MARKS = str.maketrans("“”„«»‘’\N{NO-BREAK SPACE}", '"""""\'\' ')
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.){2,}|[^\W\d]\.")
_OPENING = "\"'([ "


# Many questions share a passage.
@lru_cache(maxsize=4096)
def passage_sentences(text: str) -> tuple[str, ...]:
    """The sentences, which joined give `text` again: as in HotpotQA, each keeps the space before it."""
    ends = {blank.start() for blank in BLANK_LINE.finditer(text)}
    if _MAY_END.search(text):
        plain, cased = text.translate(_PLAIN_MARKS), not text.islower()
        spans = pairwise(_punkt().span_tokenize(plain))
        ends |= {end for (start, end), then in spans if _ends(plain[start:end], plain[slice(*then)], cased)}
    cuts = [0]
    for end in sorted(ends):
        if text[cuts[-1] : end].strip() and text[end:].strip():
            cuts.append(end)
    return tuple(text[start:end] for start, end in pairwise([*cuts, len(text)]))


def _ends(before: str, after: str, cased: bool) -> bool:
    """Whether an end that Punkt proposes stands. Untrained, it ends one in 'Yahoo! is' and in 'S.p.A. Milano'."""
    last, following = before.split()[-1].lstrip(_OPENING), after.lstrip(_OPENING)
    if (
        not following
        or not (following[0].isalnum() or following[0] in "$£€¿¡-•*")
        or (cased and following[0].islower())
    ):
        return False
    if following[0].isdigit() and last.lower().removesuffix(".") in sentence_words("before_numbers"):
        return False
    return not _DOTTED.fullmatch(last) or following.split()[0].lower().rstrip(",") in sentence_words("starters")


@cache
def _punkt() -> Any:
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types, parameters.sent_starters = (
        set(sentence_words("abbreviations")),
        set(sentence_words("starters")),
    )
    return PunktSentenceTokenizer(parameters)
