"""The entity-type shortcut (Min et al. 2019): the text holds only one thing of the kind that the question asks for."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct

from urqa.audits.common import Counts, Flagged, has_answer, is_bridge, yes_or_no
from urqa.core.record import Record
from urqa.text.countries import find_countries, related
from urqa.text.dates import MONTHS, find_dates, order
from urqa.text.name_words import PARTICLE
from urqa.text.tokens import words

if TYPE_CHECKING:
    from urqa.text.taggers import Tagger

# The first kind whose pattern matches is the asked one. 'Who' and 'where' inside a question start relative clauses.
_ASKS = {
    "country": r"\b(?:what|which) (?:(?:is|was) the )?(?:country|nation|nationality)\b(?! music| singer|'s)",
    "date": r"^when (?:was|were|did|is|does|do)\b|\bwhen\W*$|\b(?:what|which) (?:years?|date)\b"
    r"|^what (?:is|was) the (?:date of|birth ?da(?:y|te))",
    "number": r"\bhow (?:many|much|old|far|tall|high)\b|\bwhat (?:(?:is|was) the )?(?:population|percentage)\b",
    "place": r"^where\b|\bwhere\W*$|\b(?:what|which) (?:city|town|village|county|state|province|region)\b"
    r"|^what (?:is|was) the (?:place of|birth ?place)",
    "person": r"^who\b|\bwhom?\W*$",
}
_CAPITALISED = r"[^\W\da-zß-ÿ_][\w'’-]*"
_NAME = rf"(?:[A-Z]\. ?)*{_CAPITALISED}(?: (?:(?:of|{PARTICLE}|[A-Z]\.) )*{_CAPITALISED})*"
_BEFORE_A_PLACE = (
    "[Ii]n|[Aa]t|near|[Ff]rom|(?:moved|[ei]m+igrated|returned|relocated|went|travell?ed) to|"
    "(?:city|town|village|capital|state|province|county|district|suburb|native) of"
)
_MENTIONS = {
    "number": r"(?<![\w.,])(?:\d+(?:[.,]\d+)*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b",
    "place": rf"\b(?:{_BEFORE_A_PLACE}) (?:the )?({_NAME}(?:, {_NAME})*)",
    "person": rf"(\b(?:[Ii]n|[Aa]t|near|[Tt]he|[Aa]n?) )?\b({_NAME})",
}
_TAGS = {"person": ("PERSON", "PER"), "place": ("GPE", "LOC", "FAC")}

# From a kind and a sentence to the mentions of that kind.
Finder = Callable[[str, str], Iterable[str]]


class KindCounts(Struct, frozen=True):
    checked: int
    gold: int | None
    context: int


class EntityType(Struct, frozen=True):
    """Bridge questions whose answer is the one candidate in the gold paragraphs, and in the whole context."""

    gold: Flagged
    context: Flagged
    by_kind: dict[str, KindCounts]


def count_entity_type(record: Record, counts: Counts, find: Finder) -> None:
    if not (kind := asked_kind(record)):
        return
    gold = [] if record.lacks_gold else record.gold
    is_answer = _answer_test(kind, record)
    found, rival = _scan(record, gold, kind, find, is_answer)
    in_gold, in_context = found and not rival, False
    if not rival:
        others = (at for at in range(len(record.paragraphs)) if at not in gold)
        found_elsewhere, rival = _scan(record, others, kind, find, is_answer)
        in_context = (found or found_elsewhere) and not rival
    for name in ((), (kind,)):
        counts.check(record, in_gold if gold else None, "alone in gold", *name)
        counts.check(record, in_context, "alone in context", *name)


def entity_type_of(counts: Counts) -> EntityType:
    kinds = sorted(name[0] for name in counts.under("alone in context") if name)
    flagged = {
        kind: (counts.flagged("alone in gold", kind), counts.flagged("alone in context", kind)) for kind in kinds
    }
    by_kind = {kind: KindCounts(whole.checked, gold.flagged, len(whole.ids)) for kind, (gold, whole) in flagged.items()}
    return EntityType(counts.flagged("alone in gold"), counts.flagged("alone in context"), by_kind)


def asked_kind(record: Record) -> str | None:
    """The kind of thing that a labelled bridge question asks for, if its wording shows one."""
    if not (has_answer(record) and record.paragraphs and is_bridge(record)) or yes_or_no(record):
        return None
    question = record.question.strip().lower()
    return next((kind for kind, pattern in _ASKS.items() if _compiled(pattern).search(question)), None)


def _scan(
    record: Record, positions: Iterable[int], kind: str, find: Finder, is_answer: Callable[[str], bool]
) -> tuple[bool, bool]:
    """Whether the answer was met, and whether a rival was: a mention that neither is it nor stands in the question."""
    asked = set(words(record.question))
    found = False
    # Sentence by sentence, because a rival usually comes early.
    for sentence in (sentence for position in positions for sentence in record.paragraphs[position].sentences):
        for mention in find(kind, sentence):
            if is_answer(mention):
                found = True
            elif not asked.issuperset(words(mention)):
                return found, True
    return found, False


def _answer_test(kind: str, record: Record) -> Callable[[str], bool]:
    """Whether a mention means the answer, as 'French' means 'France' and 'Pyun' means 'Albert Pyun'."""
    answer = record.answer or ""
    if kind == "date":
        dates = [found.date for found in find_dates(answer)]
        return lambda mention: any(not order(found.date, date) for found in find_dates(mention) for date in dates)
    if kind == "country":
        named = [found.country for found in find_countries(answer)]
        return lambda mention: any(related(found.country, one) for found in find_countries(mention) for one in named)
    own = set(words(answer))
    return lambda mention: bool(own) and (own.issuperset(theirs := words(mention)) or own.issubset(theirs))


def mentions_by_rule(kind: str, text: str) -> Iterator[str]:
    if kind in ("date", "country"):
        yield from (text[found.start : found.end] for found in (find_dates if kind == "date" else find_countries)(text))
        return
    matches = _compiled(_MENTIONS[kind]).finditer(text)
    if kind == "number":
        dates = find_dates(text)
        yield from (match[0] for match in matches if not any(d.start <= match.start() < d.end for d in dates))
    elif kind == "place":
        yield from (match[1] for match in matches if not match[1].startswith(MONTHS))
    else:
        # One capitalised word may just open a sentence, and a name after 'in' or 'the' is seldom a person's.
        names = (match[2] for match in matches if not match[1] and " " in match[2])
        yield from (name for name in names if not any(f.end == len(name) and not f.start for f in find_countries(name)))


def mentions_by_tagger(tagger: "Tagger") -> Finder:
    # Distractor paragraphs recur across questions and splits.
    entities = lru_cache(maxsize=1 << 16)(lambda text: tagger([text])[0])

    def find(kind: str, text: str) -> Iterable[str]:
        if kind not in _TAGS:
            return mentions_by_rule(kind, text)
        spans: list[tuple[int, int]] = []
        for start, end, label in entities(text):
            if label in _TAGS[kind]:
                # 'Hoboken, New Jersey' is one place.
                joins = kind == "place" and spans and text[spans[-1][1] : start] == ", "
                spans.append((spans.pop()[0] if joins else start, end))
        return [text[start:end] for start, end in spans]

    return find


_compiled = cache(re.compile)
