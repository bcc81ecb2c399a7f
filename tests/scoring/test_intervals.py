import math

import numpy as np
import pytest

from benchmarks.intervals import DESIGNS, Case, adjusted, summary
from urqa.core.prediction import Prediction
from urqa.core.record import Record
from urqa.scoring.scorer import Scorer
from urqa.scoring.significance import paired_test


def drop(before, *seeds, copies=1, order=1):
    """The drop in EM with seeds folded, for lists that say which questions are right."""
    scorer = Scorer(audit=False)
    parts = [f"/{copy}" for copy in range(copies)]
    splits = [("original", before, [""]), *((f"mine.seed{at}", after, parts) for at, after in enumerate(seeds))]
    for name, right, parts in splits:
        said = {
            (str(at), part): Prediction(answer="x" if correct else "y")
            for at, correct in enumerate(right)
            for part in parts
        }
        records = [Record(id=id + part, source_id=id, question="?", paragraphs=[], answer="x") for id, part in said]
        scorer.add(name, records[::order], {id + part: value for (id, part), value in said.items()})
    return scorer.finish().family("mine").drops["em"]


BEFORE = [at % 4 > 0 for at in range(800)]
AFTER = [right and at % 5 > 0 for at, right in enumerate(BEFORE)]


def test_the_interval_is_as_wide_as_theory_says():
    found = drop(BEFORE, AFTER)
    margin = 196 * math.sqrt(0.2 * 0.8 / 600)
    assert found.relative == 20
    assert found.interval == pytest.approx((20 - margin, 20 + margin), abs=0.5)


def test_without_a_flip_the_interval_still_allows_a_few():
    # The rule of three: none in n allows about 3 in n.
    found = drop(BEFORE[:100], BEFORE[:100])
    assert found.points_interval == pytest.approx((-3.3, 3.3), abs=0.1)
    assert found.interval == pytest.approx((-4.5, 4.5), abs=0.2)


def test_neither_order_nor_copies_nor_like_seeds_change_the_interval():
    once = drop(BEFORE, AFTER)
    assert once == drop(BEFORE, AFTER, order=-1) == drop(BEFORE, AFTER, copies=3) == drop(BEFORE, AFTER, AFTER, AFTER)


def test_seeds_that_flip_different_questions_narrow_the_interval():
    seeds = [[right and at % 5 != seed for at, right in enumerate(BEFORE)] for seed in range(3)]
    (low, high), (wide_low, wide_high) = drop(BEFORE, *seeds).interval, drop(BEFORE, seeds[0]).interval
    assert low < 20 < high and high - low < 0.6 * (wide_high - wide_low)


def test_a_seed_with_few_questions_makes_the_mean_uncertain():
    found = drop([1] * 200, [1] * 200, [0, 1])
    assert found.points == 25
    assert found.points_interval[0] < 0 and found.points_interval[1] > 25


def test_two_right_answers_give_a_relative_drop_no_interval():
    found = drop([1, 1] + [0] * 98, [1] + [0] * 99)
    assert (found.relative, found.interval) == (50, None)
    assert found.points_interval[0] < 1 < found.points_interval[1]


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("questions", "lost", "gained"), [(30, 0.05, 0), (30, 0.3, 0.1), (100, 0.02, 0)])
def test_intervals_hold_the_truth_at_least_93_times_in_100(questions, design, lost, gained):
    case, generator = Case(questions, design, 0.6, lost, gained), np.random.default_rng(0)
    for figure, (coverage, _) in summary(case, [adjusted(*case.draw(generator)) for _ in range(1000)]).items():
        assert coverage >= 93, figure


@pytest.mark.parametrize("design", ["one record", "five seeds", "F1"])
def test_intervals_are_hardly_wider_than_the_spread_of_the_drop(design):
    case, generator = Case(300, design, 0.6, 0.3, 0.1), np.random.default_rng(0)
    samples = [case.draw(generator) for _ in range(500)]
    spread = np.std([100 * (before - after).sum() / count.sum() for before, after, count in samples])
    _, width = summary(case, [adjusted(*sample) for sample in samples])["points"]
    assert width < 1.2 * 2 * 1.96 * spread


def test_the_scorer_and_the_paired_test_give_the_intervals_that_are_simulated():
    simulated = adjusted(np.array(BEFORE, float), np.array(AFTER, float), np.ones(len(BEFORE)))
    found, test = drop(BEFORE, AFTER), paired_test(questions(BEFORE), questions(AFTER))
    assert found.points_interval == test.interval == simulated["points"]
    assert found.interval == simulated["relative"]


def questions(values):
    return {str(at): (str(at), float(value)) for at, value in enumerate(values) if value is not None}


def test_systems_are_compared_on_the_questions_that_they_share():
    test = paired_test(questions([*BEFORE, 1, 1]), questions([*AFTER, None]))
    assert (test.n, test.difference) == (800, 15)
    assert test.interval[0] > 10 and test.p < 0.01
    assert paired_test(questions(BEFORE), questions(BEFORE)).p == 1
    assert paired_test(questions(BEFORE), {}) is None


@pytest.mark.parametrize("size", [6, 30, 1000])
@pytest.mark.parametrize("flips", range(6))
def test_fewer_than_six_flips_prove_nothing(size, flips):
    # Five coins all fall one way once in 16 times.
    test = paired_test(questions([1] * size), questions([0] * flips + [1] * (size - flips)))
    assert test.p > 0.05 and test.interval[0] < 0


def test_the_p_value_and_both_intervals_agree_on_zero():
    verdicts = set()
    for flips in range(12):
        before, after = [1] * 40, [0] * flips + [1] * (40 - flips)
        found, test = drop(before, after), paired_test(questions(before), questions(after))
        verdicts.add((test.p < 0.05, found.points_interval[0] > 0, found.interval[0] > 0))
    assert verdicts == {(False,) * 3, (True,) * 3}
