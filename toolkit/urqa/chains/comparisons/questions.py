"""Reading a comparison question: its two options, what it compares and in which direction."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from urqa.chains.comparisons.phrases import Operator, find_phrase, invert_phrase, strictly
from urqa.core.record import LONGEST_QUESTION, Record
from urqa.text.tokens import find_words, paragraph_name, unescape

Span = tuple[int, int]

_SLOT = re.compile(r"\{[AB]\}")
# What may stand between the two options: " or the ", " and director of film ", " have the same nationality as ".
_GAP = re.compile(r"[\"”',\s]*(?:or|and|[a-z ]+ (?:as|from|than|before|after)|before|after)\b[\"“'\sa-z]*")
_CONNECTOR = re.compile(r",? or |,? and | [a-z ]+ (?:as|than|before|after) | [a-z ]+ different [a-z]+ from ")
_NAME_START = re.compile(r"(?<![^\s,:\"“])(?![a-z\"“,:])\S")
_FIRST_END = re.compile(r"[\"”]?(?:$|[,:] +[a-z])")
_SECOND_END = re.compile(
    r"[\"”]?(?:\s*\??\s*$|[,:] +[a-z]| (?:films )?(?:both|from|located|have|has|share|originate|born|was|were|is|are"
    r"|di(?:e|ed)|live|lived|come|came|released|founded|formed|older|younger|(?:of|in) (?:the same|different))\b)"
)
_YES_NO = re.compile(r"\s*(?:is|are|was|were|do|does|did|has|have|had)\b", re.IGNORECASE)
# A request for something other than an option, a negation, a second condition, a threshold or a third option.
_UNFIT = re.compile(
    r"^\s*(?i:how|why|when|where)\b|\b(?:not|never|neither|either)\b|n't\b"
    r"|\band (?:has|had|is|was|also)\b"
    r"|\bthan\b(?! the other|[a-z \"]*\{B\})|\bor\b.*\bor\b|\b[A-Z]\w*, \{A\},? or \{B\}"
)
_VIA = re.compile(
    r"\b(?:(?:has|have)(?: the| a)?|whose) (director|producer)|\b(director|producer)s? of [a-z ]*films?\b"
)
# "Whose father was born first" compares neither option's own date.
_INDIRECT = re.compile(
    r"\b[Ww]hose\b|(?<!women)(?<!children)['’]s\b|\b(?:has|had|have) (?:an?|the) \w+ (?:who|that|born)"
)


class Comparison(Struct, frozen=True, gc=False):
    """A question that compares two options."""

    options: tuple[str, str]
    spans: tuple[Span, Span]
    # "less" asks for the earlier, older or smaller option.
    operator: Operator
    # "birth", "death", "publication", "inception", "age" (any of the three beginnings), "lifespan", "count", "country",
    # the noun after "the same", or None if no code can compute it.
    attribute: str | None
    # The role whose holders are compared in place of the options, as in "Which film has the director who ...".
    via: str | None
    yes_no: bool
    # The question, and the one that has the opposite answer, with {A} and {B} for the options.
    masked: str
    masked_inverse: str

    @property
    def inverse(self) -> str:
        return self._filled(self.masked_inverse)

    @property
    def strict_inverse(self) -> str:
        """The inverse of a 'same' question, worded so that a partial overlap still answers it with 'no'."""
        return self._filled(strictly(self.masked_inverse))

    def with_options(self, first: str, second: str) -> str:
        """The question about two other options."""
        return _fill(self.masked, (first, second))

    def _filled(self, masked: str) -> str:
        return _fill(masked, self.options).replace("??", "?")


class _Frame(NamedTuple):
    operator: Operator
    attribute: str | None
    via: str | None
    yes_no: bool
    inverse: str


def compares(record: Record) -> bool:
    """By the record's type. Some layouts drop it, and then the question's wording has to tell."""
    return record.is_comparison if record.has_known_type else comparison_of(record) is not None


def comparison_of(record: Record) -> Comparison | None:
    titles = [fact.title for fact in record.facts or ()] or [paragraph.title for paragraph in record.paragraphs]
    return parse_comparison(record.question, titles)


def parse_comparison(question: str, names: Iterable[str] = ()) -> Comparison | None:
    """Read a question that compares two options, or return None.

    `names`, such as the titles of the context, show where the options end. Without them an option that holds 'or' or
    'and' cannot be told from two.
    """
    if len(question) > LONGEST_QUESTION or _SLOT.search(question):
        return None
    named = _named_spans(question, names)
    spans = _adjacent(question, named) or _around_connector(question, named)
    if spans is None:
        return None
    (a, b), (c, d) = spans
    masked = f"{question[:a]}{{A}}{question[b:c]}{{B}}{question[d:]}"
    frame = _frame(masked)
    if frame is None:
        return None
    options = question[a:b], question[c:d]
    return Comparison(options, spans, frame.operator, frame.attribute, frame.via, frame.yes_no, masked, frame.inverse)


def _fill(masked: str, options: tuple[str, str]) -> str:
    return _SLOT.sub(lambda slot: options[slot[0] == "{B}"], masked)


def _named_spans(question: str, names: Iterable[str]) -> list[Span]:
    """Where the question spells one of the names, leaving out any that lies inside another."""
    lower = question.lower()
    spellings = {spelling for name in names for spelling in (unescape(name), paragraph_name(name))}
    spans = {span for name in spellings if name[:3].lower() in lower for span in find_words(name, question)}
    outer: list[Span] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not outer or span[1] > outer[-1][1]:
            outer.append(span)
    return outer


def _adjacent(question: str, named: list[Span]) -> tuple[Span, Span] | None:
    pairs = [(a, b) for a in named for b in named if a[1] < b[0] and _GAP.fullmatch(question, a[1], b[0])]
    # A title such as 'Film' or 'Country' may also be a plain word of the question.
    return max(pairs, key=lambda pair: sum(_weight(question[start:end]) for start, end in pair), default=None)


def _weight(name: str) -> int:
    return 0 if name.islower() else len(name)


def _around_connector(question: str, named: list[Span]) -> tuple[Span, Span] | None:
    """The capitalised stretches on either side of the one 'or' or 'and' that is no part of a known name."""
    connectors = [
        match for match in _CONNECTOR.finditer(question) if not any(start < match.end() <= end for start, end in named)
    ]
    connectors = [match for match in connectors if match[0].endswith(" or ")] or connectors
    if len(connectors) != 1:
        return None
    left, right = connectors[0].span()
    # The first option follows the question's first word, and any comma or colon that closes a lower-case word.
    opening = [match.end() for match in re.finditer(r"^\s*\S+|\b[a-z]+[,:]", question[:left])]
    first = _NAME_START.search(question, opening[min(1, len(opening) - 1)], left) if opening else None
    first = first or (_NAME_START.search(question, opening[0], left) if opening else None)
    second = _NAME_START.search(question, right)
    if not first or not second:
        return None
    first_end = _FIRST_END.search(question, first.end(), left)
    second_end = _SECOND_END.search(question, second.end())
    assert first_end and second_end
    return (first.start(), first_end.start()), (second.start(), second_end.start())


@lru_cache(maxsize=4096)
def _frame(masked: str) -> _Frame | None:
    phrase = find_phrase(masked)
    if phrase is None or _UNFIT.search(masked):
        return None
    first, second = masked.index("{A}"), masked.index("{B}")
    between = first < phrase.start < second
    yes_no = bool(_YES_NO.match(masked)) and not re.search(r"\bor\b", masked[first:second])
    if (not yes_no) if phrase.operator in ("same", "different") else (yes_no != between):
        return None
    role = _VIA.search(masked[: phrase.start])
    via = role[1] or role[2] if role else None
    attribute = None if via is None and _INDIRECT.search(masked) else phrase.attribute
    return _Frame(phrase.operator, attribute, via, yes_no, invert_phrase(masked, phrase))
