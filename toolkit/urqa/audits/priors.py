"""Answer priors: how often a form of question is answered 'yes', and how often by the option that it names first."""

import re
from collections import Counter

from msgspec import Struct

from urqa.audits.common import Counts, has_answer, percent, yes_or_no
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


def count_priors(record: Record, counts: Counts, comparison: ComparisonCheck | None) -> None:
    if has_answer(record) and (answer := yes_or_no(record)):
        counts.check(record, True, "yes", _polar_form(record), answer == "yes")
    elif comparison and comparison.chooses_first is not None:
        counts.check(record, True, "first option", record.type or "comparison", comparison.chooses_first)


def priors_of(counts: Counts) -> AnswerPriors:
    return AnswerPriors(_prior(counts, "yes"), _prior(counts, "first option"))


def _polar_form(record: Record) -> str:
    if match := _FORM.search(record.question):
        form = f"{match[0]}y" if " " in match[0] else match[0]
    else:
        form = "both" if "both" in words(record.question) else "other"
    return f"{record.type}: {form}" if record.type else form


def _prior(counts: Counts, name: str) -> Prior:
    numbers = Counter(counts.under(name))
    forms = sorted({form for form, _ in numbers})
    by_form = {form: _balance(numbers[form, True], numbers[form, False]) for form in forms}
    overall = _balance(*(sum(numbers[form, outcome] for form in forms) for outcome in (True, False)))
    commoner = [(form, balance.share > 50) for form, balance in by_form.items() if balance.share not in (None, 50)]
    ids = [key for form, outcome in commoner for key in counts.keys[name, form, outcome]]
    return Prior(overall.n, overall.share, overall.majority, by_form, ids)


def _balance(first: int, second: int) -> Balance:
    return Balance(n := first + second, percent(first, n), percent(max(first, second), n))
