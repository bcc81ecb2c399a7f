"""What a split reports beside its scores. A figure about a source question stands on the first of its records."""

from collections.abc import Callable, Iterable
from math import isnan, nan

import numpy as np

from urqa.formats.labels import Label
from urqa.record import COMPARISON_TYPES
from urqa.scoring.metrics import answer_match, normalize
from urqa.scoring.sheet import Column, Columns, Sheet
from urqa.splits.base import Split


def measure(sheet: Sheet, source_em: Column, declared: Split | None) -> Columns:
    """`source_em` is, for each record, the EM of its source question in the original split, or NaN."""
    if "em" not in sheet.scores:
        return {}
    columns = {"both_right": sheet.scores["em"] * source_em}
    if declared and declared.beside_chance:
        columns["chance"] = np.where(np.isnan(sheet.scores["em"]), nan, [chance(label) for label in sheet.labels])
    if declared and declared.measure:
        columns |= _MEASURES[declared.measure](sheet, source_em)
    return {name: column for name, column in columns.items() if not np.isnan(column).all()}


def chance(label: Label) -> float:
    """A guess is right half the time on yes/no and two-option questions, and never on open ones."""
    answer, question = normalize(label.answer or ""), f" {normalize(label.question)} "
    signs = (label.type in COMPARISON_TYPES, " or " in question, f" {answer} " in question)
    # One sign is too few: "What do A and B have in common?" is a comparison, and bridge questions may say "or".
    return 0.5 if answer in ("yes", "no") or sum(signs) >= 2 else 0.0


def _still_answered(sheet: Sheet, source_em: Column) -> Columns:
    """Whether a question is answered without at least one of the paragraphs that it needs."""
    still = np.full(len(sheet.labels), nan)
    for first, ems in _by_source(sheet):
        still[first] = max(ems)
    return {"still_answered": still, "still_answered_of_right": np.where(source_em == 1, still, nan)}


def _old_answer(sheet: Sheet, source_em: Column) -> Columns:
    """Whether the system gives the answer that the text no longer supports, where the answer changed."""
    old = np.full(len(sheet.labels), nan)
    for at, (label, prediction) in enumerate(zip(sheet.labels, sheet.predictions, strict=True)):
        if label.old_answers and label.answerable is not False:
            old[at] = prediction.answer is not None and answer_match(prediction.answer, tuple(label.old_answers))[0]
    return {"old_answer": old * (1 - sheet.scores["em"])}


def _hop_consistency(sheet: Sheet, source_em: Column) -> Columns:
    """The two ways in which a question and its sub-questions can disagree, where every hop was scored."""
    hops_right = np.full(len(sheet.labels), nan)
    for first, ems in _by_source(sheet):
        if sheet.labels[first].hops in (None, len(ems)):
            hops_right[first] = min(ems)
    return {
        "all_hops_right": hops_right,
        "final_right_hop_wrong": source_em * (1 - hops_right),
        "final_wrong_hops_right": (1 - source_em) * hops_right,
    }


def _by_source(sheet: Sheet) -> Iterable[tuple[int, list[float]]]:
    """For each source question, the position of its first record and the EM of all of them."""
    sources: dict[str, tuple[int, list[float]]] = {}
    for at, (label, em) in enumerate(zip(sheet.labels, sheet.scores["em"].tolist(), strict=True)):
        if not isnan(em):
            sources.setdefault(label.source_key, (at, []))[1].append(em)
    return sources.values()


_MEASURES: dict[str, Callable[[Sheet, Column], Columns]] = {
    "still-answered": _still_answered,
    "old-answer": _old_answer,
    "hop-consistency": _hop_consistency,
}
