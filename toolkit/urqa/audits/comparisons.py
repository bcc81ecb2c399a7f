"""What the audits of priors and of labels both need to know about a comparison, worked out once."""

from msgspec import Struct

from urqa.audits.common import has_answer, is_bridge, yes_or_no
from urqa.chains.comparisons.verdict import check_comparison
from urqa.core.record import Record
from urqa.text.names import best_match, find_name
from urqa.text.tokens import paragraph_name


class ComparisonCheck(Struct, frozen=True, gc=False):
    """Either is None where it cannot be told."""

    chooses_first: bool | None
    contradicted: bool | None


def read_comparison(record: Record) -> ComparisonCheck | None:
    return _checked(record) if has_answer(record) and not is_bridge(record) else None


def _checked(record: Record) -> ComparisonCheck:
    verdict = check_comparison(record, triples_suffice=True)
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
