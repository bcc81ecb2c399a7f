import math

import pytest

from urqa_model.studies.decompositions.data import Division, Example
from urqa_model.studies.decompositions.results import Answered, Crossing, Outcome, Trial
from urqa_model.studies.decompositions.settings import PRESETS
from urqa_model.studies.decompositions.summary import correct, crossing, summarize, t_test

pytest.importorskip("scipy")


def test_the_t_test_matches_the_closed_form():
    # Two seeds a side with equal variance give 2 degrees of freedom, where p = 1 - t / sqrt(t^2 + 2).
    t = 4 / math.sqrt(2)
    assert t_test([1, 3], [5, 7]) == pytest.approx(1 - t / math.sqrt(t**2 + 2))
    assert t_test([1], [2]) is None and t_test([1, 1], [2, 2]) is None


def test_the_crossing_point():
    curve = [(0, 10.0), (100, 20.0), (250, 50.0), (500, 25.0)]
    assert crossing(curve, 30) == Crossing(150, 100, 250)
    assert crossing(curve, 10) == Crossing(0, None, 0)
    assert crossing(curve, 51) is None


def experiment(passages):
    """100 test questions on so many passages. Each trial gets the first few right."""
    test = [Example("drop", f"{n:03}", "?", (), (str(n * passages // 100),), ()) for n in range(100)]
    right = {
        ("no-decomposition", 0): [10],
        ("explicit", 0): [30],
        ("no-decomposition", 20): [20, 20, 20],
        ("no-decomposition", 40): [58, 60, 62],
        ("explicit", 40): [38, 40, 42],
        ("implicit", 40): [57, 60, 63],
    }
    outcomes = [
        Outcome(
            trial=Trial("drop", "m", strategy, size, seed),
            settings=PRESETS["small"].settings,
            data_hash="",
            runtime={},
            best_epoch=None,
            truncated=0,
            answers=[Answered(id=e.id, question="", gold=[], steps=[], em=int(e.id) < count, f1=1) for e in test],
        )
        for (strategy, size), counts in right.items()
        for seed, count in enumerate(counts)
    ]
    (found,) = summarize(outcomes, {"drop": Division(test[:40], test, "passage")}, curve=True)
    return found


def test_means_deviations_tests_and_the_curve():
    found = experiment(passages=100)
    baseline, explicit, implicit = found.fine_tuned
    assert (baseline.em.mean, baseline.em.deviation, baseline.f1.mean) == (60, 2, 100)
    assert baseline.em.interval == pytest.approx((50.5, 69.5), abs=1.5)
    assert correct([found]) == 2
    worse = explicit.against_baseline
    assert worse.difference == -20 and worse.interval[1] < 0 and worse.p_bonferroni == 2 * worse.p < 0.01
    assert implicit.against_baseline.p_bonferroni == 1
    assert [row.size for row in found.curve] == [0, 20, 40] and found.crossing == Crossing(25, 20, 40)


def test_questions_on_one_passage_widen_the_interval():
    (low, high), (wide_low, wide_high) = (experiment(count).fine_tuned[0].em.interval for count in (100, 10))
    assert wide_high - wide_low > 2 * (high - low)
