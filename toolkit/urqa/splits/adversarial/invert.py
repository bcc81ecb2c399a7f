"""Turning a comparison round: 'Who was born first' becomes 'Who was born later', and the other option is right."""

import re
from functools import lru_cache

from msgspec.structs import replace

from urqa.chains.comparisons.reading import GoldParagraph
from urqa.chains.comparisons.verdict import (
    CONTRADICTIONS,
    Verdict,
    check_comparison,
)
from urqa.chains.sources import unfit_to_rewrite
from urqa.core.record import Record
from urqa.core.split import Skip
from urqa.datasets.registry import DATASETS
from urqa.text.leads import subject_name
from urqa.text.names import distinct, find_name, name_key, name_tokens
from urqa.text.tokens import paragraph_name, unescape

NOT_A_COMPARISON = Skip("no comparison of two options to invert")

# Which spelling a label takes where the source's answer fits several. HotpotQA's answers are spans of the text.
_QUESTION_FIRST = ("question", "title", "name", "text", "opening")
_TEXT_FIRST = ("text", "question", "name", "opening", "title")

# Up to eight words, the first no pronoun, and the first and the last not in lower case.
_NAME = re.compile(r"(?!(?:He|She|It|They|This|His|Her|Its|Their|In|On)\b)(?![a-z])(?:\S+ ){0,7}(?![a-z])\S+")


def invert(record: Record) -> Record | Skip:
    """The record with the opposite question. A gold answer that the evidence or the text contradicts is not flipped."""
    if skip := unfit_to_rewrite(record):
        return skip
    verdict = check_comparison(record)
    if verdict is None:
        return NOT_A_COMPARISON
    if verdict.reason and (verdict.contradicted or verdict.gold is None):
        return Skip(verdict.reason, verdict.detail)
    answer, aliases = opposite_answer(record, verdict)
    return replace(
        record,
        question=verdict.comparison.strict_inverse if verdict.several else verdict.comparison.inverse,
        answer=answer,
        answer_aliases=aliases,
        answer_id=None if verdict.comparison.yes_no else other_id(record),
        rule="invert",
        verified=verdict.verified,
        unverified_reason=verdict.reason,
        unverified_detail=verdict.detail or None,
    )


def as_annotated(record: Record, by_rule: Record | Skip) -> Record | Skip:
    """The annotation's inversion in place of one that the rules could not verify, unless they found the gold wrong."""
    inversion = record.annotation and record.annotation.inversion
    if not inversion or (isinstance(by_rule, Skip) and by_rule.reason in CONTRADICTIONS):
        return by_rule
    if inversion.doubt:
        return by_rule if isinstance(by_rule, Record) else Skip(inversion.doubt, inversion.question)
    return replace(
        record,
        question=inversion.question,
        answer=inversion.answer,
        answer_aliases=inversion.aliases,
        answer_id=None,
        rule="invert",
        verified=True,
        model_written=True,
    )


def opposite_answer(record: Record, verdict: Verdict) -> tuple[str, list[str]]:
    """The new answer, spelt in the way that the source's answer is, and its other spellings."""
    if verdict.comparison.yes_no:
        return "no" if verdict.gold == "yes" else "yes", []
    first, second = (option_spellings(verdict, option) for option in verdict.comparison.options)
    old, new = (first, second) if verdict.gold == first["question"] else (second, first)
    usual = [
        way for way in (_TEXT_FIRST if DATASETS[record.dataset].answers_from_text else _QUESTION_FIRST) if way in new
    ]
    answer = new[next((way for way in usual if _alike(old[way], record.answer or "")), usual[0])]
    return answer, distinct(list(new.values()), answer)


def option_spellings(verdict: Verdict, option: str) -> dict[str, str]:
    """An option as the question, its title with and without brackets, its text, and its text's opening spell it."""
    if verdict.pages is None:
        return {"question": option}
    page, other = verdict.pages if option == verdict.comparison.options[0] else verdict.pages[::-1]
    spellings = {"question": option, "title": unescape(page.title)}
    name = paragraph_name(page.title)
    if name_key(name) == name_key(paragraph_name(other.title)):
        # Of two films called Heidi, only the brackets say which is meant.
        return spellings
    opening = subject_name(page.text)
    distinctive = (name_tokens(name) - name_tokens(other.title)) & name_tokens(opening)
    named = bool(_NAME.fullmatch(opening) and distinctive)
    text = _as_in_text(option, page) or (opening if named else name)
    # An opening that lacks part of the name was cut short, as 'Snow, or Sleet' is at its comma.
    fuller = named and name_tokens(name) <= name_tokens(opening)
    return spellings | {"name": name, "text": text, "opening": opening if fuller else text}


def _alike(first: str, second: str) -> bool:
    return name_key(first.removeprefix("The ")) == name_key(second.removeprefix("The "))


@lru_cache(maxsize=4)
def _as_in_text(option: str, page: GoldParagraph) -> str | None:
    for spelling in (paragraph_name(page.title), paragraph_name(option)):
        span = find_name(spelling, page.text)
        # 'Vic Dar' also matches inside 'Vakh "Vic" Dar', where the whole name reads better.
        if span and page.text.count('"', *span) <= spelling.count('"'):
            return _with_punctuation(spelling, page.text, *span)
    return None


def _with_punctuation(name: str, text: str, start: int, end: int) -> str:
    """A loosely matched span, with the mark that opens or closes the name: '¿Quién es?', 'Comedy!'."""
    start -= not name[0].isalnum() and text[start].isalnum() and text[start - 1 : start] == name[0]
    end += not name[-1].isalnum() and text[end - 1].isalnum() and text[end : end + 1] == name[-1]
    return text[start:end]


def other_id(record: Record) -> str | None:
    """`entity_ids` opens with the two options' ids, so the new answer's is the one that is not the old answer's."""
    ids = (record.entity_ids or "").split("_")[:2]
    return ids[ids[0] == record.answer_id] if len(set(ids)) == 2 and record.answer_id in ids else None
