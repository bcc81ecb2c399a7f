"""Scores and drops with their bootstrap resamples.

An estimate is an array: the figure itself, and then its value in each resample. Every estimate is resampled alike, so
plain arithmetic on them gives paired differences. NaN stands for a figure that does not exist.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from urqa.core import Record, draws
from urqa.scoring import Array, read_run, rounded, small_sample_factor
from urqa_model.studies.tasks.bootstrap import RESAMPLES, Resampler, imagined_flips, interval, percent_of
from urqa_model.studies.tasks.design import TASKS, Design
from urqa_model.studies.tasks.results import Figure

# "both" is an exactly right answer with exactly right triples.
METRICS = ("em", "f1", "sp_em", "sp_f1", "evi_em", "evi_f1", "joint_em", "joint_f1", "both")


class QuestionScores(NamedTuple):
    sources: list[str]
    # [metric, question]
    scores: Array
    # Both sides of each pair as the scorer's drops count them, where they are not simply the two splits' scores.
    paired: tuple[Array, Array] | None = None


# Gives those of a setting, a run and a split.
ReadScores = Callable[[str, int, str], QuestionScores]


class _Sums(NamedTuple):
    """Estimates of the sums over a split's questions: of their scores, of both sides of their drop, and of ones."""

    score: Array
    before: Array
    after: Array
    questions: Array


class Estimates:
    """Means over the runs, on the source questions that every run was scored on.

    A resample draws source questions, and also runs. `group` is "comparison" or "bridge".
    """

    def __init__(self, design: Design, dev: Sequence[Record], read: ReadScores) -> None:
        self._design, self._read = design, read
        trials = [(setting, run) for setting in TASKS for run in range(design.runs)]
        self._originals = {trial: self._read(*trial, "original") for trial in trials}
        shared = set.intersection(*(set(sheet.sources) for sheet in self._originals.values()))
        self.records = [record for record in dev if record.key in shared]
        self._places = {record.key: place for place, record in enumerate(self.records)}
        self._resampler = Resampler(list(self._places))
        self._weights = _run_weights(design.runs)
        self._sums: dict[tuple[str, int, str, str], dict[str, _Sums]] = {}

    def score(self, setting: str, split: str, metric: str, group: str = "") -> Array:
        sums = self._of_runs(setting, split, metric, group)
        return self._mean([[_score(each, setting) for each in run] for run in sums])

    def drop(self, setting: str, split: str, metric: str, group: str = "") -> Array:
        """The fall as a percentage of the same source questions' score in the original split."""
        sums = self._of_runs(setting, split, metric, group)
        return self._mean([[_drop(each, setting) for each in run] for run in sums])

    def seed_drop(self, setting: str, split: str, metric: str, time: int) -> Array:
        """The drop on the debiased set of one seed, for the run that it was dealt to."""
        turn, run = divmod(time, self._design.runs)
        return _drop(self._of_runs(setting, split, metric, "")[run][turn], setting)

    def total(self, setting: str, split: str, metric: str) -> Array:
        """How many questions are right."""
        return self._mean([[each.score for each in run] for run in self._of_runs(setting, split, metric, "")])

    def questions(self, split: str) -> list[str]:
        """The source of each of a split's questions; for a debiased set, with its first seed."""
        sheet = self._read(next(iter(TASKS)), 0, self._design.splits(split, 0)[0])
        return [source for source in sheet.sources if source in self._places]

    def _mean(self, by_run: list[list[Array]]) -> Array:
        return (self._weights * np.array([np.mean(seeds, axis=0) for seeds in by_run])).sum(axis=0)

    def _of_runs(self, setting: str, family: str, metric: str, group: str) -> list[list[_Sums]]:
        keys = [
            [(setting, run, split, group) for split in self._design.splits(family, run)]
            for run in range(self._design.runs)
        ]
        self._sums |= {key: self._sum(*key) for run in keys for key in run if key not in self._sums}
        return [[self._sums[key][metric] for key in run] for run in keys]

    def _sum(self, setting: str, run: int, split: str, group: str) -> dict[str, _Sums]:
        sheet, original = self._read(setting, run, split), self._originals[setting, run]
        wanted = {r.key for r in self.records if not group or r.is_comparison == (group == "comparison")}
        columns = [column for column, source in enumerate(sheet.sources) if source in wanted]
        sources = [sheet.sources[column] for column in columns]
        in_original = {source: column for column, source in enumerate(original.sources)}
        scores = sheet.scores[:, columns]
        before, after = original.scores[:, [in_original[source] for source in sources]], scores
        if sheet.paired:
            before, after = (side[:, columns] for side in sheet.paired)
        applies = ~np.isnan(scores)
        terms = np.nan_to_num(np.concatenate([scores, before * applies, after, applies]))
        resampled = self._resampler.sums(np.array([self._places[source] for source in sources], np.intp), terms)
        sums = np.column_stack([terms.sum(axis=1), resampled]).reshape(4, len(METRICS), -1)
        return {metric: _Sums(*sums[:, row]) for row, metric in enumerate(METRICS)}


def stored_scores(design: Design) -> ReadScores:
    runs = {
        (setting, run): read_run(design.run_folder(setting, run)) for setting in TASKS for run in range(design.runs)
    }

    def read(setting: str, run: int, split: str) -> QuestionScores:
        scored = runs[setting, run]
        # --limit can leave a small split without a question.
        if split not in {result.name for result in scored.results.splits}:
            return QuestionScores([], np.empty((len(METRICS), 0)))
        questions = scored.questions(split)
        size = len(questions.keys)
        paired = (_table(questions.before, size), _table(questions.after, size)) if questions.before else None
        return QuestionScores(questions.source_keys, _table(questions.scores, size), paired)

    return read


def figure(estimate: Array, published: float | None = None) -> Figure:
    paper = None if published is None or np.isnan(published) else rounded(published)
    if np.isnan(estimate[0]):
        return Figure(published=paper)
    return Figure(rounded(estimate[0]), interval(estimate[1:]), paper)


def _table(stored: Mapping[str, list[float | None]], size: int) -> Array:
    # The scorer leaves out a task that is never predicted, as by a head that finds no triple.
    scores = {metric: np.array(stored.get(metric, [0] * size), float) for metric in METRICS}
    scores["both"] = scores["em"] * scores["evi_em"]
    return np.array(list(scores.values()))


def _score(sums: _Sums, setting: str) -> Array:
    # Half the variance for each setting, so that a contrast of two has as much as the scorer's paired test.
    flips = imagined_flips(f"score/{setting}") / math.sqrt(2)
    return percent_of(sums.score + flips, sums.questions).clip(0, 100)


def _drop(sums: _Sums, setting: str) -> Array:
    return percent_of(sums.before - sums.after + imagined_flips(f"drop/{setting}"), sums.before).clip(max=100)


def _run_weights(runs: int) -> Array:
    """[run, 1 + resample]. A resample draws one run fewer than there are, which leaves a mean's variance unbiased."""
    drawn = max(1, runs - 1)
    picks = np.array(draws(RESAMPLES * drawn, 0, "runs")).reshape(RESAMPLES, drawn) % runs
    shifts = np.array([(picks == run).mean(axis=1) for run in range(runs)]) - 1 / runs
    return 1 / runs + np.column_stack([np.zeros(runs), shifts * math.sqrt(small_sample_factor(runs))])
