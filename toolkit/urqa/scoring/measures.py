"""What a split reports beside its scores. A figure about a source question stands on the first of its records."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import nan, prod
from typing import NamedTuple

import numpy as np

from urqa.core.prediction import Prediction
from urqa.core.split import Declaration
from urqa.datasets.metrics import lenient_match
from urqa.datasets.registry import DATASETS
from urqa.formats.labels import Label
from urqa.scoring.chance import chance, chance_of_any, offers_two
from urqa.scoring.names import ALL_GOLD, OUTCOMES, WORDY
from urqa.scoring.pairing import Pairing
from urqa.scoring.sheet import Column, Columns, Sheet


class ShareColumns(NamedTuple):
    """Whether each record counts toward a share (NaN outside the denominator), and the chance that it does."""

    hits: Column
    chance: Column


Shares = dict[str, ShareColumns]


class _Answers(NamedTuple):
    """For each record: its EM, and its source question's EM and label, which are NaN and None without an original."""

    sheet: Sheet
    em: Column
    source_em: Column
    sources: list[Label | None]
    # For `rivals-cut`, as `Uncut.columns` gives them.
    uncut: tuple[Column, Column] | None

    def blank(self) -> Column:
        return np.full(len(self.em), nan)

    def by_source(self) -> Iterable[list[int]]:
        """The positions of each source question's scored records."""
        places = defaultdict(list)
        for at in np.flatnonzero(~np.isnan(self.em)).tolist():
            places[self.sheet.labels[at].source_key].append(at)
        return places.values()


def measure(
    sheet: Sheet, pairing: Pairing | None, declared: Declaration | None, uncut: tuple[Column, Column] | None = None
) -> tuple[Columns, Shares]:
    """The columns of `Summary.measures` and of `Summary.shares`."""
    if (right := sheet.right) not in sheet.scores:
        return {}, {}
    em = sheet.scores[right]
    if pairing and right in pairing.before:
        answers = _Answers(sheet, pairing.after[right], pairing.before[right], pairing.sources, uncut)
    else:
        answers = _Answers(sheet, em, np.full(len(em), nan), [None] * len(em), uncut)
    measures, shares = {"both_right": answers.em * answers.source_em}, {}
    if (found := sheet.scores.get(ALL_GOLD)) is not None:
        measures |= dict(zip(OUTCOMES, ((1 - em) * (1 - found), (1 - em) * found, em * (1 - found)), strict=True))
    if declared and (declared.beside_chance or declared.drop == "good"):
        shares["em"] = ShareColumns(em, _chances(sheet.labels))
        if declared.beside_chance:
            measures["chance"] = np.where(np.isnan(em), nan, shares["em"].chance)
    if declared and declared.measure:
        own = _MEASURES[declared.measure](answers)
        shares |= own
        measures |= {name: share.hits for name, share in own.items()}
    return (
        {name: column for name, column in measures.items() if not np.isnan(column).all()},
        {name: share for name, share in shares.items() if not np.isnan(share.hits).all()},
    )


def _chances(labels: Iterable[Label | None]) -> Column:
    return np.array([chance(label) if label else nan for label in labels])


def _gives(sheet: Sheet, label: Label, prediction: Prediction, answers: list[str]) -> bool:
    """Where a wordy answer can be right, it can also be the old one or a rival's."""
    if prediction.answer is None:
        return False
    dataset = DATASETS[label.dataset]
    if sheet.right in WORDY:
        return lenient_match(prediction.answer, tuple(answers), dataset.normalize)
    return bool(dataset.match_answer(prediction.answer, tuple(answers))[0])


def _still_answered(answers: _Answers) -> Shares:
    """Whether a question is answered without at least one of the paragraphs that it needs."""
    still, guessed = answers.blank(), answers.blank()
    em, sheet = answers.em.tolist(), answers.sheet
    for places in answers.by_source():
        first, right = places[0], any(em[at] for at in places)
        wrong = (sheet.predictions[at].answer or "" for at in places if not em[at])
        still[first], guessed[first] = right, chance_of_any(sheet.labels[first], right, wrong)
    return {
        "still_answered": ShareColumns(still, guessed),
        # A guesser that was right in the original need only keep to its guess.
        "still_answered_of_right": ShareColumns(np.where(answers.source_em == 1, still, nan), np.ceil(guessed)),
    }


def _old_answer(answers: _Answers) -> Shares:
    """Whether the system gives the answer that the text no longer supports, where the answer changed."""
    old, sheet = answers.blank(), answers.sheet
    for at, (label, prediction) in enumerate(zip(sheet.labels, sheet.predictions, strict=True)):
        if label.old_answers and label.answerable is not False:
            old[at] = _gives(sheet, label, prediction, label.old_answers)
    # Where there are two options, the old answer is the wrong one.
    return {"old_answer": ShareColumns(old * (1 - sheet.scores[sheet.right]), _chances(sheet.labels))}


def _hop_consistency(answers: _Answers) -> Shares:
    """The two ways in which a question and its sub-questions can disagree, where every hop was scored.

    Their chance levels are those of a system that gets the same hops right, and guesses the final answer.
    """
    hops, final, guessed_hops = answers.blank(), answers.blank(), answers.blank()
    labels, em, source_em = answers.sheet.labels, answers.em.tolist(), answers.source_em.tolist()
    for places in answers.by_source():
        if labels[first := places[0]].hops in (None, len(places)):
            # If any hop is scored without aliases, so is the final answer.
            hops[first], final[first] = min(em[at] for at in places), min(source_em[at] for at in places)
            guessed_hops[first] = prod(chance(labels[at]) for at in places)
    guessed = _chances(answers.sources)
    return {
        "all_hops_right": ShareColumns(hops, guessed_hops),
        "final_right_hop_wrong": ShareColumns(final * (1 - hops), guessed * (1 - hops)),
        "final_wrong_hops_right": ShareColumns((1 - final) * hops, (1 - guessed) * hops),
    }


def _rival_answer(answers: _Answers) -> Shares:
    """Whether a wrong answer is that of another copy of the chain. One that picks a copy at random has no others."""
    rival, sheet = answers.blank(), answers.sheet
    for at, (label, prediction) in enumerate(zip(sheet.labels, sheet.predictions, strict=True)):
        # A comparison offers its options, and the rivals' answers are not among them.
        if label.rival_answers and not offers_two(label) and sheet.scores[sheet.right][at] == 0:
            rival[at] = _gives(sheet, label, prediction, label.rival_answers)
    return {"rival_of_wrong": ShareColumns(rival, np.ones_like(rival))}


def _survives_cut(answers: _Answers) -> Shares:
    """Whether a right answer is still given without the first hop: among rivals, and in the original."""
    sheet, (whole, dropped) = answers.sheet, answers.uncut or (answers.blank(), answers.blank())
    # `drop-hop` removes only one of a comparison's two first hops.
    comparable = (answers.source_em == 1) & np.array([not offers_two(label) for label in sheet.labels])
    return {
        "survives_cut": ShareColumns(np.where(whole == 1, sheet.scores[sheet.right], nan), _chances(sheet.labels)),
        "original_survives_cut": ShareColumns(np.where(comparable, dropped, nan), _chances(answers.sources)),
    }


_MEASURES: dict[str, Callable[[_Answers], Shares]] = {
    "still-answered": _still_answered,
    "old-answer": _old_answer,
    "hop-consistency": _hop_consistency,
    "rival-answer": _rival_answer,
    "survives-cut": _survives_cut,
}
