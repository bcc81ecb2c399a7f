"""Answer priors: how often a form of question is answered 'yes', and how often by the option that it names first."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from urqa.audits.common import has_answer, percent, yes_or_no
from urqa.audits.comparisons import ComparisonCheck
from urqa.core.record import Record
from urqa.text.tokens import words

# Lower case only, so that a title such as 'The Same Moon' does not decide the form.
_FORM = re.compile(r"\b(?:same|different)\b(?: (?:countr|nationalit)(?=y|ies))?")


class Balance(Struct, frozen=True):
    """Of `n` questions with two possible answers, the `share` that have the first: 'yes', or the first option."""

    n: int
    share: float | None
    # What always giving the commoner answer would score.
    majority: float | None


class Prior(Balance, frozen=True):
    by_form: dict[str, Balance]
    # Questions that have the commoner answer of their form.
    ids: list[str]


class AnswerPriors(Struct, frozen=True):
    yes: Prior
    first_option: Prior


def audit_priors(records: Sequence[Record], comparisons: Mapping[str, ComparisonCheck]) -> AnswerPriors:
    polar, choices = [], []
    for record in filter(has_answer, records):
        if answer := yes_or_no(record):
            polar.append((record.key, _polar_form(record), answer == "yes"))
        elif record.key in comparisons and (first := comparisons[record.key].chooses_first) is not None:
            choices.append((record.key, record.type or "comparison", first))
    return AnswerPriors(_prior(polar), _prior(choices))


def _polar_form(record: Record) -> str:
    if match := _FORM.search(record.question):
        form = f"{match[0]}y" if " " in match[0] else match[0]
    else:
        form = "both" if "both" in words(record.question) else "other"
    return f"{record.type}: {form}" if record.type else form


def _prior(questions: list[tuple[str, str, bool]]) -> Prior:
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for _, form, outcome in questions:
        outcomes[form].append(outcome)
    by_form = {form: _balance(outcomes[form]) for form in sorted(outcomes)}
    commoner = {form: balance.share > 50 for form, balance in by_form.items() if balance.share not in (None, 50)}
    overall = _balance([outcome for _, _, outcome in questions])
    ids = [key for key, form, outcome in questions if commoner.get(form) is outcome]
    return Prior(overall.n, overall.share, overall.majority, by_form, ids)


def _balance(outcomes: list[bool]) -> Balance:
    n, first = len(outcomes), sum(outcomes)
    return Balance(n, percent(first, n), percent(max(first, n - first), n))
