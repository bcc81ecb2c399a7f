"""What the audits of priors and of labels both need to know about a comparison, worked out once."""

from collections.abc import Sequence

from msgspec import Struct

from urqa.audits.common import has_answer, is_bridge, yes_or_no
from urqa.chains.comparisons.questions import parse_comparison
from urqa.chains.comparisons.solving import answer_from_evidence
from urqa.chains.comparisons.verdict import check_comparison
from urqa.core.record import Record
from urqa.datasets.registry import DATASETS
from urqa.runtime.logs import track
from urqa.text.names import best_match, find_name
from urqa.text.tokens import paragraph_name


class ComparisonCheck(Struct, frozen=True, gc=False):
    """Either is None where it cannot be told."""

    chooses_first: bool | None
    contradicted: bool | None


def read_comparisons(records: Sequence[Record]) -> dict[str, ComparisonCheck]:
    comparisons = [record for record in records if has_answer(record) and not is_bridge(record)]
    return {record.key: _confirmed(record) or _checked(record) for record in track(comparisons, "Checking comparisons")}


def _confirmed(record: Record) -> ComparisonCheck | None:
    """Triples that give the very answer settle it, and spare reading the paragraphs."""
    if not DATASETS[record.dataset].chains_triples or not record.evidences:
        return None
    comparison = parse_comparison(record.question, [fact.title for fact in record.facts or ()])
    if comparison is None or answer_from_evidence(comparison, record.evidences) != record.answer:
        return None
    return ComparisonCheck(None if comparison.yes_no else record.answer == comparison.options[0], False)


def _checked(record: Record) -> ComparisonCheck:
    verdict = check_comparison(record)
    if verdict is None:
        return ComparisonCheck(_names_first_title(record), None)
    options = verdict.comparison.options
    chooses_first = verdict.gold == options[0] if verdict.gold in options else None
    return ComparisonCheck(chooses_first, verdict.contradicted if verdict.contradicted or verdict.verified else None)


def _names_first_title(record: Record) -> bool | None:
    """For a choice with no known operator ('Which is a shrub, A or B?'), whose options are its gold titles."""
    names = list(dict.fromkeys(paragraph_name(fact.title) for fact in record.facts or ()))
    if len(names) != 2 or " or " not in record.question or yes_or_no(record):
        return None
    first, second = (find_name(name, record.question) for name in names)
    chosen = best_match(record.answer or "", names)
    if first is None or second is None or first[0] == second[0] or chosen is None:
        return None
    return (first < second) == (chosen == 0)
