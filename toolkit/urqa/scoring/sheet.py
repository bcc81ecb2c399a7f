"""Every score of every question of a split, worked out once. Totals, breakdowns and intervals all start from here."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from math import nan

import numpy as np
from numpy.typing import NDArray

from urqa.core.prediction import Prediction
from urqa.core.record import Triple
from urqa.core.split import Task
from urqa.datasets import metrics
from urqa.datasets.metrics import WRONG, Match
from urqa.datasets.registry import DATASETS
from urqa.formats.labels import Label
from urqa.scoring.aliases import Aliases
from urqa.scoring.lenient import is_lenient_match
from urqa.scoring.names import PARTS, SECOND_NAMES

# One value from 0 to 1 for each question, and NaN where the score does not apply to it.
Column = NDArray[np.float64]
Columns = dict[str, Column]
Mask = NDArray[np.bool_]

_NOT_APPLICABLE: Match = (nan, nan, nan, nan)


@dataclass(frozen=True)
class Sheet:
    labels: Sequence[Label]
    predictions: Sequence[Prediction]
    # Whether each question's joint score multiplies the evidence task as well as the answer and the support.
    joins_evidence: Mask
    scores: Columns = field(default_factory=dict)
    # With Wikidata aliases: the scores that they bear on, as they are without them.
    unaliased: Columns = field(default_factory=dict)
    # By task, the questions that have a gold label but no prediction.
    missing: dict[str, int] = field(default_factory=dict)
    # Tasks that the gold has and the system never predicts.
    not_predicted: list[str] = field(default_factory=list)
    # The score by which the probes and the flips count an answer as right.
    right: str = "em"


def joined(sheets: Sequence[Sheet]) -> Sheet:
    """Sheets of different questions as one."""

    def columns(parts: list[Columns]) -> Columns:
        blanks = [np.full(len(sheet.labels), nan) for sheet in sheets]
        return {
            name: np.concatenate([part.get(name, blank) for part, blank in zip(parts, blanks, strict=True)])
            for name in dict.fromkeys(chain.from_iterable(parts))
        }

    return Sheet(
        [label for sheet in sheets for label in sheet.labels],
        [prediction for sheet in sheets for prediction in sheet.predictions],
        np.concatenate([sheet.joins_evidence for sheet in sheets]),
        columns([sheet.scores for sheet in sheets]),
        columns([sheet.unaliased for sheet in sheets]),
        right=sheets[0].right,
    )


def score_questions(
    labels: Sequence[Label],
    predictions: Sequence[Prediction],
    *,
    tasks: Collection[Task],
    aliases: Aliases,
    original: Sheet | None,
    right: str = "em",
) -> Sheet:
    """Score `tasks`, where the gold has them. MuSiQue-Full's unanswerable questions count only in the group scores.

    A split is scored like its `original`: a task that is predicted there is missing here, not null, and the joint
    score multiplies the same tasks. Each label is scored by the rules of its own dataset.
    """
    with_evidence = {
        label.dataset
        for label in chain(labels, original.labels if original else ())
        if label.evidences or DATASETS[label.dataset].labels_triples
    }
    sheet = Sheet(labels, predictions, np.array([label.dataset in with_evidence for label in labels]), right=right)
    sheets = [sheet, original] if original else [sheet]

    def attempted(task: Task, predicts: Callable[[Prediction], object]) -> bool:
        # Empty lists throughout are what people put in to satisfy the official scorers, and are no attempt.
        if task in tasks and not any(any(map(predicts, each.predictions)) for each in sheets):
            sheet.not_predicted.append(task)
        return task in tasks and task not in sheet.not_predicted

    if attempted("answer", lambda prediction: prediction.answer is not None):
        _add_answers(sheet, aliases)
    # MuSiQue's official support is paragraphs. Elsewhere they must not pass for sentences.
    by_paragraph = np.array([DATASETS[label.dataset].by_paragraph for label in labels])
    paragraphs = np.array([bool(label.support) for label in labels])
    sentences = any(label.facts for label in labels)
    whole = bool(paragraphs.any())
    if (sentences or whole) and attempted("support", lambda p: p.facts or (whole and p.paragraphs)):
        if sentences or (paragraphs & by_paragraph).any():
            _add_task(sheet, "support", "sp_", _official_support)
        if (paragraphs & ~by_paragraph).any():
            _add_task(sheet, "support", "para_", _other_support)
    if any(label.evidences for label in labels) and attempted("evidence", lambda prediction: prediction.evidence):
        _add_task(sheet, "evidence", "evi_", partial(_evidence, aliases=aliases))

    if aliases:
        _add_unaliased(sheet)
    if by_paragraph.any():
        _add_musique(sheet, by_paragraph)
    sheet.scores.update(joint_scores(sheet.scores, sheet.joins_evidence))
    return sheet


def official_answers(label: Label, aliases: Aliases) -> tuple[str, ...]:
    others = label.aliases if label.aliases_count else aliases.get(label.answer_id or "")
    return (label.answer or "", *others) if others else (label.answer or "",)


def evidence_ids(label: Label) -> list[Triple] | None:
    """The Wikidata ids of the triples, if each triple has them."""
    return label.evidences_id if len(label.evidences_id or ()) == len(label.evidences or ()) else None


def joint_scores(scores: Columns, joins_evidence: Mask) -> Columns:
    if "em" not in scores or "sp_em" not in scores or ("evi_em" not in scores and joins_evidence.all()):
        return {}
    em, precision, recall = (
        scores[part] * scores[f"sp_{part}"] * np.where(joins_evidence, scores.get(f"evi_{part}", nan), 1)
        for part in ("em", "prec", "recall")
    )
    total = precision + recall
    f1 = 2 * precision * recall / np.where(total == 0, 1, total)
    return {"joint_em": em, "joint_f1": f1, "joint_prec": precision, "joint_recall": recall}


def _add_task(sheet: Sheet, task: Task, prefix: str, match: Callable[[Label, Prediction], Match | None]) -> None:
    matches = [
        _NOT_APPLICABLE if label.answerable is False else match(label, prediction)
        for label, prediction in zip(sheet.labels, sheet.predictions, strict=True)
    ]
    if missing := matches.count(None):
        sheet.missing[task] = sheet.missing.get(task, 0) + missing
    table = np.fromiter(chain.from_iterable([found or WRONG for found in matches]), float).reshape(-1, len(PARTS))
    sheet.scores.update({prefix + part: column for part, column in zip(PARTS, table.T.copy(), strict=True)})


def _add_answers(sheet: Sheet, aliases: Aliases) -> None:
    def answer(label: Label, prediction: Prediction) -> Match | None:
        if prediction.answer is None:
            return None
        return DATASETS[label.dataset].match_answer(prediction.answer, official_answers(label, aliases))

    _add_task(sheet, "answer", "", answer)
    em, f1 = sheet.scores["em"], sheet.scores["f1"]
    alias_em, alias_f1, lenient = em.copy(), f1.copy(), em.copy()
    # Further spellings can only help an answer that is not yet right.
    for at in np.flatnonzero(em == 0).tolist():
        label, said = sheet.labels[at], sheet.predictions[at].answer
        if said is not None:
            golds = official_answers(label, aliases)
            if label.aliases:
                golds += tuple(label.aliases)
                alias_em[at], alias_f1[at], _, _ = DATASETS[label.dataset].match_answer(said, golds)
            lenient[at] = is_lenient_match(said, golds, label)
    sheet.scores.update(alias_em=alias_em, alias_f1=alias_f1, lenient_em=lenient)


def _add_unaliased(sheet: Sheet) -> None:
    plain = Sheet(sheet.labels, sheet.predictions, sheet.joins_evidence)
    if "em" in sheet.scores:
        _add_answers(plain, {})
        sheet.scores.update(plain_em=plain.scores["em"], plain_f1=plain.scores["f1"])
    if "evi_em" in sheet.scores:
        _add_task(plain, "evidence", "evi_", partial(_evidence, aliases={}))
    sheet.unaliased.update(plain.scores)


def _official_support(label: Label, prediction: Prediction) -> Match | None:
    return (_paragraphs if DATASETS[label.dataset].by_paragraph else _facts)(label, prediction)


def _other_support(label: Label, prediction: Prediction) -> Match | None:
    return _NOT_APPLICABLE if DATASETS[label.dataset].by_paragraph else _paragraphs(label, prediction)


def _facts(label: Label, prediction: Prediction) -> Match | None:
    if label.facts is None:
        return _NOT_APPLICABLE
    if prediction.facts is None:
        return None
    match = metrics.caseless_fact_match if DATASETS[label.dataset].caseless_titles else metrics.set_match
    return match(prediction.facts, label.facts)


def _paragraphs(label: Label, prediction: Prediction) -> Match | None:
    if label.support is None:
        return _NOT_APPLICABLE
    said: Collection[int | str] | None = prediction.paragraphs
    if not said and prediction.facts is not None:
        # A title stands for every paragraph that has it, and one that no paragraph has is still a wrong guess.
        titles, known = {title for title, _ in prediction.facts}, label.paragraphs or []
        said = [*(id for id, title in known if title in titles), *(titles - {title for _, title in known})]
    return None if said is None else DATASETS[label.dataset].match_paragraphs(said, label.support)


def _evidence(label: Label, prediction: Prediction, aliases: Aliases) -> Match | None:
    gold = label.evidences
    if gold is None:
        return _NOT_APPLICABLE
    if prediction.evidence is None:
        return None
    ids = evidence_ids(label) if aliases else None
    if not ids:
        return metrics.triple_match(prediction.evidence, gold)
    return metrics.aliased_triple_match(
        prediction.evidence,
        [
            ((subject, *aliases.get(subject_id, ())), relation, (object, *aliases.get(object_id, ())))
            for (subject, relation, object), (subject_id, _, object_id) in zip(gold, ids, strict=True)
        ],
    )


def _add_musique(sheet: Sheet, own: Mask) -> None:
    """The official names, and on MuSiQue-Full the scores that count only if both twins are told apart rightly."""
    scores = sheet.scores
    scores.update({name: np.where(own, scores[ours], nan) for name, ours in SECOND_NAMES.items() if ours in scores})
    pairs = list(zip(sheet.labels, sheet.predictions, strict=True))
    twins = {label.id: prediction.answerable for label, prediction in pairs if label.answerable is False}
    if not twins or all(prediction.answerable is None for prediction in sheet.predictions):
        return
    told_apart = np.array(
        [
            prediction.answerable is True and twins[label.id] is False if label.id in twins else nan
            for label, prediction in pairs
        ],
        float,
    )
    for task in ("answer", "support"):
        if f"{task}_f1" in scores:
            scores[f"group_{task}_sufficiency_f1"] = scores[f"{task}_f1"] * told_apart
