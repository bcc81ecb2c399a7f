"""Turning a comparison round: 'Who was born first' becomes 'Who was born later', and the other option is right."""

import html
import re

from msgspec.structs import replace

from urqa.record import Record
from urqa.rewrites.reading import Page
from urqa.rewrites.verdict import Verdict, check_comparison
from urqa.splits.base import NO_ANSWER, Skip
from urqa.text import paragraph_name
from urqa.values.leads import subject_name
from urqa.values.names import find_name, name_key, name_tokens

NOT_A_COMPARISON = Skip("no comparison of two options to invert")

# Up to eight words, the first no pronoun, and the first and the last not in lower case.
_NAME = re.compile(r"(?!(?:He|She|It|They|This|His|Her|Its|Their|In|On)\b)(?![a-z])(?:\S+ ){0,7}(?![a-z])\S+")


def invert(record: Record) -> Record | Skip:
    """The record with the opposite question. A gold answer that the evidence or the text contradicts is not flipped."""
    if not record.labelled:
        return Skip(NO_ANSWER)
    verdict = check_comparison(record)
    if verdict is None:
        return NOT_A_COMPARISON
    if verdict.reason and (verdict.contradicted or verdict.gold is None):
        return Skip(verdict.reason, verdict.detail)
    answer, aliases = opposite_answer(verdict)
    extra = {key: value for key, value in record.extra.items() if not key.startswith("unverified_")}
    if verdict.reason:
        extra["unverified_reason"] = verdict.reason
        extra |= {"unverified_detail": verdict.detail} if verdict.detail else {}
    return replace(
        record,
        question=verdict.comparison.strict_inverse if verdict.several else verdict.comparison.inverse,
        answer=answer,
        answer_aliases=aliases,
        answer_id=None if verdict.comparison.yes_no else other_id(record),
        rule="invert",
        verified=verdict.verified,
        extra=extra,
    )


def opposite_answer(verdict: Verdict) -> tuple[str, list[str]]:
    """The new answer and its other spellings, the question's first."""
    options = verdict.comparison.options
    if verdict.comparison.yes_no:
        return "no" if verdict.gold == "yes" else "yes", []
    new = int(verdict.gold == options[0])
    if verdict.pages is None:
        return options[new], [options[new]]
    page, other = verdict.pages[new], verdict.pages[1 - new]
    name = paragraph_name(page.title)
    if name_key(name) == name_key(paragraph_name(other.title)):
        # Of two films called Heidi, only the whole title says which is meant.
        return html.unescape(page.title), [options[new]]
    answer = _as_in_text(options[new], page, other)
    return answer, list(dict.fromkeys([options[new], *([name] if name != answer else [])]))


def _as_in_text(option: str, page: Page, other: Page) -> str:
    """The option as its paragraph spells it, or failing that as its title does."""
    name = paragraph_name(page.title)
    for spelling in (name, paragraph_name(option)):
        span = find_name(spelling, page.text)
        # 'Vic Dar' also matches inside 'Vakh "Vic" Dar', where the whole name reads better.
        if span and page.text.count('"', *span) <= spelling.count('"'):
            return _with_punctuation(spelling, page.text, *span)
    opening = subject_name(page.text)
    distinctive = (name_tokens(name) - name_tokens(other.title)) & name_tokens(opening)
    return opening if _NAME.fullmatch(opening) and distinctive else name


def _with_punctuation(name: str, text: str, start: int, end: int) -> str:
    """A loosely matched span, with the mark that opens or closes the name: '¿Quién es?', 'Comedy!'."""
    start -= not name[0].isalnum() and text[start].isalnum() and text[start - 1 : start] == name[0]
    end += not name[-1].isalnum() and text[end - 1].isalnum() and text[end : end + 1] == name[-1]
    return text[start:end]


def other_id(record: Record) -> str | None:
    """`entity_ids` opens with the two options' ids, so the new answer's is the one that is not the old answer's."""
    ids = (record.entity_ids or "").split("_")[:2]
    return ids[ids[0] == record.answer_id] if len(set(ids)) == 2 and record.answer_id in ids else None
