"""A split's records beside their source questions in the original, with both sides scored alike."""

from collections.abc import Iterator
from functools import cached_property
from math import nan

import numpy as np

from urqa.core.prediction import Prediction
from urqa.datasets.metrics import normalize
from urqa.formats.labels import Label
from urqa.results import Drop, Flip
from urqa.scoring.intervals import Array, rounded
from urqa.scoring.names import EXACT_SCORES, SECOND_NAMES, is_paired
from urqa.scoring.sheet import Columns, Mask, Sheet, evidence_ids, joint_scores
from urqa.text.dates import parse_date


class Original:
    """The original split, which every other is compared with."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.positions = {label.key: at for at, label in enumerate(sheet.labels)}

    def __contains__(self, key: object) -> bool:
        return key in self.positions


class Pairing:
    """`before` and `after` hold the EM and F1 scores of each record's source question and of the record itself.

    They are the official scores, unless Wikidata aliases can be looked up for only one side of a pair. Then neither
    side gets them. `before` is NaN where either side lacks the score.
    """

    def __init__(self, sheet: Sheet, original: Original) -> None:
        self.sheet, self._original = sheet, original.sheet
        self._places = np.array([original.positions.get(label.source_key, -1) for label in sheet.labels], np.intp)
        self.sources = [original.sheet.labels[at] if at >= 0 else None for at in self._places.tolist()]
        self.paired = int((self._places >= 0).sum())

        before, after = self._of_sources(original.sheet.scores), sheet.scores
        self.without_aliases = 0
        if sheet.unaliased:
            answers, evidence = self._one_sided()
            self.without_aliases = int((answers | evidence).sum())
            unaliased = self._of_sources(original.sheet.unaliased)
            before = _mixed(before, unaliased, answers, evidence, original.sheet.joins_evidence[self._places])
            after = _mixed(after, sheet.unaliased, answers, evidence, sheet.joins_evidence)
        names = [name for name in before if name in after and is_paired(name) and name not in SECOND_NAMES]
        self.after = {name: after[name] for name in names}
        self.before = {name: np.where((self._places < 0) | np.isnan(after[name]), nan, before[name]) for name in names}

    def _of_sources(self, columns: Columns) -> Columns:
        return {name: column[self._places] for name, column in columns.items()}

    def _one_sided(self) -> tuple[Mask, Mask]:
        """The pairs in which one side has Wikidata ids that the other lacks: for the answer, and for the triples."""
        pairs = [(source or label, label) for source, label in zip(self.sources, self.sheet.labels, strict=True)]
        answers = [
            bool(source.answer_id) != bool(label.answer_id) and _may_be_entity(label if source.answer_id else source)
            for source, label in pairs
        ]
        evidence = [bool(evidence_ids(source)) != bool(evidence_ids(label)) for source, label in pairs]
        return np.array(answers) & ("em" in self.sheet.scores), np.array(evidence) & ("evi_em" in self.sheet.scores)

    @cached_property
    def terms(self) -> Array:
        """[score, term, record]. The sums of three terms make a drop: the score before, the fall from it, a count."""
        rows = [[before, before - self.after[name], ~np.isnan(before)] for name, before in self.before.items()]
        return np.nan_to_num(np.array(rows, float).reshape(-1, 3, len(self._places)), copy=False)

    def drops(self, chosen: Array) -> dict[str, Drop]:
        return {
            name: Drop(
                original=rounded(100 * before / count),
                score=rounded(100 * (before - fall) / count),
                points=rounded(100 * fall / count),
                relative=rounded(100 * fall / before) if before else None,
            )
            for name, (before, fall, count) in zip(self.before, (self.terms @ chosen).tolist(), strict=True)
            if count
        }

    def identical(self) -> bool:
        """Whether the predictions are what a copy of the original's file would give."""
        pairs = zip(self.sheet.labels, self.sheet.predictions, self._places.tolist(), strict=True)
        said = False
        for label, prediction, at in pairs:
            if at >= 0:
                if label.key != label.source_key or _scored(prediction) != _scored(self._original.predictions[at]):
                    return False
                said = said or any(_scored(prediction))
        return said

    def flips(self) -> Iterator[Flip]:
        counted = {name: self.sheet.right if name == "em" else name for name in EXACT_SCORES}
        changes = {name: self.after[own] - self.before[own] for name, own in counted.items() if own in self.before}
        for at in np.flatnonzero(np.any([abs(change) == 1 for change in changes.values()], axis=0)).tolist():
            label, source = self.sheet.labels[at], self._original.labels[self._places[at]]
            yield Flip(
                key=label.key,
                source_key=source.key,
                lost=[name for name, change in changes.items() if change[at] == -1],
                gained=[name for name, change in changes.items() if change[at] == 1],
                type=label.type,
                rule=label.rule,
                verified=label.verified,
                model_written=label.model_written,
                question=label.question,
                answer=label.answer or "",
                original_question=source.question,
                original_answer=source.answer or "",
            )


def _may_be_entity(label: Label) -> bool:
    """A yes, a no or a date has no id because it has no aliases, so it lacks nothing."""
    return normalize(label.answer or "") not in ("yes", "no") and parse_date(label.answer or "") is None


def _mixed(official: Columns, unaliased: Columns, answers: Mask, evidence: Mask, joins_evidence: Mask) -> Columns:
    scores = official | {
        name: np.where(evidence if name.startswith("evi_") else answers, column, official[name])
        for name, column in unaliased.items()
    }
    return scores | joint_scores(scores, joins_evidence)


def _scored(prediction: Prediction) -> tuple[object, ...]:
    lists = prediction.facts, prediction.paragraphs, prediction.evidence, prediction.retrieved
    return prediction.answer, *(each or None for each in lists)
