"""Label health: answers that the context lacks, facts that point nowhere, and answers that deny their evidence."""

import html
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from urqa.audits.common import Flagged, has_answer, is_bridge, yes_or_no
from urqa.health import has_dangling_fact
from urqa.record import Record
from urqa.rewrites.verdict import Verdict
from urqa.text import has_words, words
from urqa.values.countries import parse_countries, same_country
from urqa.values.dates import order, parse_date


class LabelHealth(Struct, frozen=True):
    answer_missing: Flagged
    dangling_fact: Flagged
    gold_missing: Flagged
    contradicted: Flagged
    # Questions that another input asks too. It takes two inputs, so `audit_bias` fills it in.
    shared: Flagged = Flagged.of([], 0)

    @property
    def faulty(self) -> list[str] | None:
        """The questions with any fault of their own; None if nothing could be checked."""
        checks = (self.answer_missing, self.dangling_fact, self.gold_missing, self.contradicted)
        ids = dict.fromkeys(id for check in checks for id in check.ids)
        return list(ids) if any(check.checked for check in checks) else None


def audit_labels(records: Sequence[Record], verdicts: Mapping[str, Verdict]) -> LabelHealth:
    def check(test: Callable[[Record], bool | None]) -> Flagged:
        """`test` gives None for a record that it cannot judge."""
        faults = list(map(test, records))
        ids = [record.key for record, fault in zip(records, faults, strict=True) if fault]
        return Flagged.of(ids, len(faults) - faults.count(None))

    contradicted = check(lambda record: _contradicted(record, verdicts.get(record.key)))
    return LabelHealth(check(_answer_missing), check(_dangling), check(_gold_missing), contradicted)


def _answer_missing(record: Record) -> bool | None:
    if not has_answer(record) or yes_or_no(record) or not record.paragraphs:
        return None
    answers = [record.answer or "", *(record.answer_aliases or ())]
    if any(has_words(answers[0], record.sentence(fact) or "") for fact in reversed(record.facts or ())):
        return False
    # Word by word, because 2Wiki moves the spaces around punctuation. The gold paragraphs are the likeliest.
    wanted = [_spaced(answer) for answer in answers if words(answer)]
    for paragraph in (*(record.paragraphs[at] for at in record.gold), *record.paragraphs):
        for text in map(_spaced, (paragraph.title, paragraph.text)):
            if any(answer in text for answer in wanted):
                return False
    return True


def _spaced(text: str) -> str:
    return f" {' '.join(words(html.unescape(text)))} "


def _dangling(record: Record) -> bool | None:
    return has_dangling_fact(record) if record.segmented and record.gold else None


def _gold_missing(record: Record) -> bool | None:
    return record.lacks_gold if record.facts and record.paragraphs else None


def _contradicted(record: Record, verdict: Verdict | None) -> bool | None:
    if not has_answer(record):
        return None
    if not is_bridge(record):
        return verdict.contradicted if verdict and (verdict.contradicted or verdict.verified) else None
    # A chain of hops or of 2Wiki's triples ends in the answer. R4C's steps need not.
    if record.hops:
        ends = [record.hops[-1].answer]
    elif record.evidences and record.dataset == "2wiki":
        ends = [triple[2] for triple in record.evidences]
    else:
        return None
    agreements = {
        _agree(answer, end) for answer in (record.answer or "", *(record.answer_aliases or ())) for end in ends
    }
    return False if True in agreements else _agree(record.answer or "", ends[-1]) is False or None


def _agree(answer: str, value: str) -> bool | None:
    """Only dates and countries can be told to differ: two names may be two spellings of one."""
    if answer == value or words(answer) == words(value):
        return True
    if (first := parse_date(answer)) and (second := parse_date(value)):
        return order(first, second) is None
    return same_country(parse_countries(answer), parse_countries(value))
