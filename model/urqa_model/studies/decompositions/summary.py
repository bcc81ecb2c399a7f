"""From finished trials to means, intervals, t-tests and the crossing point."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from urqa.scoring import Array, difference_interval, rounded, share_interval
from urqa_model.studies.decompositions.data import Division, passage_groups
from urqa_model.studies.decompositions.results import AgainstBaseline, Crossing, Experiment, Outcome, Score, StrategyRow
from urqa_model.studies.decompositions.strategies import BASELINE, EXPLICIT


def summarize(outcomes: Sequence[Outcome], divisions: Mapping[str, Division], *, curve: bool) -> list[Experiment]:
    """One experiment per dataset and model, with rows in the order of `outcomes`."""
    grouped = defaultdict(list)
    for outcome in outcomes:
        grouped[outcome.trial.dataset, outcome.trial.model].append(outcome)
    return [_experiment(of, divisions[dataset], curve) for (dataset, _), of in grouped.items()]


def correct(experiments: Sequence[Experiment]) -> int:
    """Apply the Bonferroni correction over every t-test of the study, and return their number."""
    comparisons = [row.against_baseline for experiment in experiments for row in experiment.fine_tuned]
    tests = [comparison for comparison in comparisons if comparison and comparison.p is not None]
    for test in tests:
        test.p_bonferroni = min(1.0, len(tests) * (test.p or 0.0))
    return len(tests)


def t_test(ours: Sequence[float], theirs: Sequence[float]) -> float | None:
    """The two-sided p-value of Welch's test. It has none without two seeds, or where neither side varies."""
    from scipy.stats import ttest_ind_from_stats

    if min(len(ours), len(theirs)) < 2 or len(set(ours)) == len(set(theirs)) == 1:
        return None
    figures = [figure for of in (ours, theirs) for figure in (statistics.fmean(of), statistics.stdev(of), len(of))]
    return float(ttest_ind_from_stats(*figures, equal_var=False).pvalue)


def crossing(curve: Sequence[tuple[int, float]], level: float) -> Crossing | None:
    """Where a curve of (size, score), which starts at size 0, first reaches `level`."""
    if curve[0][1] >= level:
        return Crossing(0, None, 0)
    for (behind, low), (reached, high) in pairwise(curve):
        if high >= level:
            return Crossing(rounded(behind + (reached - behind) * (level - low) / (high - low)), behind, reached)
    return None


def _experiment(outcomes: list[Outcome], division: Division, with_curve: bool) -> Experiment:
    seeds = defaultdict(list)
    for outcome in outcomes:
        seeds[outcome.trial.strategy, outcome.trial.size].append(outcome)
    groups = passage_groups(division.test)
    rows = [_row(of, seeds.get((BASELINE, size)), groups) for (_, size), of in seeds.items()]
    zero_shot = {row.strategy: row for row in rows if row.size == 0}
    curve = sorted((row for row in rows if with_curve and row.strategy == BASELINE), key=lambda row: row.size)
    return Experiment(
        dataset=outcomes[0].trial.dataset,
        model=outcomes[0].trial.model,
        train=len(division.train),
        test=len(division.test),
        divided_by=division.by,
        zero_shot=list(zero_shot.values()),
        fine_tuned=[row for row in rows if row.size == len(division.train)],
        curve=curve,
        crossing=crossing([(row.size, row.em.mean) for row in curve], zero_shot[EXPLICIT].em.mean) if curve else None,
    )


def _row(seeds: list[Outcome], baseline: list[Outcome] | None, groups: dict[str, str]) -> StrategyRow:
    trial = seeds[0].trial
    comparison = None
    if baseline and trial.strategy != BASELINE:
        (ours, count), (theirs, _) = (_by_passage(side, "em", groups) for side in (seeds, baseline))
        gaps = ours - theirs
        p = t_test(_by_seed(seeds, "em"), _by_seed(baseline, "em"))
        comparison = AgainstBaseline(difference=_percent(gaps, count), interval=difference_interval(gaps, count), p=p)
    return StrategyRow(
        strategy=trial.strategy,
        size=trial.size,
        em=_score(seeds, "em", groups),
        f1=_score(seeds, "f1", groups),
        against_baseline=comparison,
        truncated=max(outcome.truncated for outcome in seeds),
    )


def _score(seeds: list[Outcome], metric: str, groups: dict[str, str]) -> Score:
    by_seed = _by_seed(seeds, metric)
    hits, count = _by_passage(seeds, metric, groups)
    deviation = rounded(statistics.stdev(by_seed)) if len(by_seed) > 1 else None
    return Score(mean=_percent(hits, count), by_seed=by_seed, deviation=deviation, interval=share_interval(hits, count))


def _by_seed(seeds: list[Outcome], metric: str) -> list[float]:
    return [rounded(100 * statistics.fmean(getattr(answer, metric) for answer in seed.answers)) for seed in seeds]


def _by_question(seeds: list[Outcome], metric: str) -> dict[str, float]:
    """Each question's mean over the seeds."""
    questions = zip(*(seed.answers for seed in seeds), strict=True)
    return {answers[0].id: statistics.fmean(getattr(answer, metric) for answer in answers) for answers in questions}


def _by_passage(seeds: list[Outcome], metric: str, groups: dict[str, str]) -> tuple[Array, Array]:
    """Each passage's sum of scores and number of questions. Questions that share a passage are not independent."""
    scores = _by_question(seeds, metric)
    _, passages = np.unique([groups[id] for id in scores], return_inverse=True)
    return np.bincount(passages, list(scores.values())).astype(float), np.bincount(passages).astype(float)


def _percent(sums: Array, count: Array) -> float:
    return rounded(100 * sums.sum() / count.sum())
