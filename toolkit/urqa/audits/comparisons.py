"""What the audits of priors and of labels both need to know about a comparison, worked out once."""

from msgspec import Struct

from urqa.audits.common import has_answer, is_bridge, yes_or_no
from urqa.chains.comparisons.questions import parse_comparison
from urqa.chains.comparisons.solving import answer_from_evidence
from urqa.chains.comparisons.verdict import check_comparison
from urqa.chains.sources import chain_triples
from urqa.core.record import Record
from urqa.text.names import best_match, find_name
from urqa.text.tokens import paragraph_name


class ComparisonCheck(Struct, frozen=True, gc=False):
    """Either is None where it cannot be told."""

    chooses_first: bool | None
    contradicted: bool | None


def read_comparison(record: Record) -> ComparisonCheck | None:
    return (_confirmed(record) or _checked(record)) if has_answer(record) and not is_bridge(record) else None


def _confirmed(record: Record) -> ComparisonCheck | None:
    """Triples that give the very answer settle it, and spare reading the paragraphs."""
    if not (triples := chain_triples(record)):
        return None
    comparison = parse_comparison(record.question, [fact.title for fact in record.facts or ()])
    if comparison is None or answer_from_evidence(comparison, triples) != record.answer:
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
