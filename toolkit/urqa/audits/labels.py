"""Label health: answers that the context lacks, facts that point nowhere, and answers that deny their evidence."""

from itertools import chain

from msgspec import Struct

from urqa.audits.common import Counts, Flagged, has_answer, yes_or_no
from urqa.audits.comparisons import ComparisonCheck
from urqa.chains.sources import chain_triples
from urqa.core.record import Record
from urqa.datasets.registry import DATASETS
from urqa.formats.health import has_dangling_fact
from urqa.text.countries import parse_countries, same_country
from urqa.text.dates import find_dates, order, parse_date
from urqa.text.tokens import has_words, unescape, words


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


def count_labels(record: Record, counts: Counts, comparison: ComparisonCheck | None) -> None:
    faults = _answer_missing(record), _dangling(record), _gold_missing(record), _contradicted(record, comparison)
    for number, fault in enumerate(faults):
        counts.check(record, fault, "label", number)


def label_health_of(counts: Counts) -> LabelHealth:
    return LabelHealth(*(counts.flagged("label", number) for number in range(4)))


def _answer_missing(record: Record) -> bool | None:
    if (
        not has_answer(record)
        or yes_or_no(record)
        or not record.paragraphs
        or DATASETS[record.dataset].computes_answers
    ):
        return None
    answers = [record.answer or "", *(record.answer_aliases or ())]
    for fact in reversed(record.facts or ()):
        sentence = record.sentence(fact)
        if sentence and (answers[0] == fact.title or (answers[0] in sentence and has_words(answers[0], sentence))):
            return False
    # Word by word, because 2Wiki moves the spaces around punctuation. The likeliest places come first.
    wanted = [_spaced(answer) for answer in answers if words(answer)]
    gold = [record.paragraphs[at] for at in record.gold]
    everything = (text for paragraph in gold + record.paragraphs for text in (paragraph.text, paragraph.title))
    # It also glues dates together: '3 May 19019 June 1950'.
    dates = (line[found.start : found.end] for p in gold for line in p.sentences for found in find_dates(line))
    texts = chain((paragraph.title for paragraph in gold), everything, dates)
    return not any(answer in text for text in map(_spaced, texts) for answer in wanted)


def _spaced(text: str) -> str:
    return f" {' '.join(words(unescape(text)))} "


def _dangling(record: Record) -> bool | None:
    return has_dangling_fact(record) if record.segmented and record.gold else None


def _gold_missing(record: Record) -> bool | None:
    return record.lacks_gold if record.facts and record.paragraphs else None


def _contradicted(record: Record, comparison: ComparisonCheck | None) -> bool | None:
    if not has_answer(record):
        return None
    if comparison:
        return comparison.contradicted
    # A chain ends in the answer.
    ends = [record.hops[-1].answer] if record.hops else [value for _, _, value in chain_triples(record)]
    if not ends:
        return None
    answers = [record.answer or "", *(record.answer_aliases or ())]
    if any(answer in ends for answer in answers) or any(_agree(answer, end) for answer in answers for end in ends):
        return False
    return True if _agree(answers[0], ends[-1]) is False else None


def _agree(answer: str, value: str) -> bool | None:
    """Only dates and countries can be told to differ: two names may be two spellings of one."""
    if words(answer) == words(value):
        return True
    if (first := parse_date(answer)) and (second := parse_date(value)):
        return order(first, second) is None
    return same_country(parse_countries(answer), parse_countries(value))
