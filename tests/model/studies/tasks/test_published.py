"""The published tables repeat each other, so a slip in copying one shows against another."""

from itertools import product
from statistics import fmean

import pytest

from urqa_model.studies.tasks.design import DEBIASED, FIFTH, TASKS
from urqa_model.studies.tasks.published import Published

SETTINGS = [setting for setting in TASKS if setting != FIFTH]
each_dataset = pytest.mark.parametrize("dataset", ["2wiki", "hotpotqa-small"])


@each_dataset
def test_table_3_is_the_mean_of_table_8(dataset):
    paper = Published(dataset, {})
    for split, setting, metric in product(DEBIASED, SETTINGS, ("em", "f1")):
        times = [paper.rows[8, split, str(time), setting][f"{metric}_drop"] for time in range(1, 6)]
        assert paper.drop(setting, split, metric) == pytest.approx(fmean(times), abs=0.011)


@each_dataset
def test_drops_follow_from_scores(dataset):
    rows = Published(dataset, {}).rows
    both = {key: figures for key, figures in rows.items() if {"em", "em_drop"} <= figures.keys()}
    assert len(both) == {"2wiki": 36, "hotpotqa-small": 40}[dataset]
    for ((table, _, part, setting), figures), metric in product(both.items(), ("em", "f1")):
        original = rows[(9, "original", part, setting) if table == 9 else (2, "original", "answer", setting)][metric]
        assert figures[f"{metric}_drop"] == pytest.approx(100 * (1 - figures[metric] / original), abs=0.011)


def test_the_figures_of_the_paper_s_introduction():
    paper = Published("2wiki", {})
    assert [paper.score(setting, "original", "f1") for setting in ("ans", "ans-sent-ent")] == [77.87, 79.37]
    assert [paper.drop(setting, "add-unrelated", "em") for setting in ("ans", "ans-sent-ent")] == [13.40, 8.86]
    assert paper.rows[6, "adversarial", "", "ans-sent-ent"]["both_share"] == 37.5
