import math
import random

import pytest

from urqa.prediction import Prediction
from urqa.record import Record
from urqa.results import Questions
from urqa.scoring import Scorer
from urqa.scoring.bootstrap import paired_test


def drop(before, after, *, copies=1, order=1, prefix=""):
    """The drop in EM, for lists that say which questions are right."""
    scorer = Scorer(audit=False)
    for name, right, parts in (("original", before, [""]), ("mine", after, [f"/{copy}" for copy in range(copies)])):
        said = {
            (f"{prefix}{at}", part): Prediction(answer="x" if correct else "y")
            for at, correct in enumerate(right)
            for part in parts
        }
        records = [Record(id=id + part, source_id=id, question="?", paragraphs=[], answer="x") for id, part in said]
        split = scorer.add(name, records[::order], {id + part: value for (id, part), value in said.items()})
    return split.drops["em"]


BEFORE = [at % 4 > 0 for at in range(800)]
AFTER = [right and at % 5 > 0 for at, right in enumerate(BEFORE)]


def test_the_interval_is_as_wide_as_theory_says():
    found = drop(BEFORE, AFTER)
    margin = 196 * math.sqrt(0.2 * 0.8 / 600)
    assert found.relative == 20
    assert found.interval == pytest.approx((20 - margin, 20 + margin), abs=0.5)


def test_the_interval_is_paired():
    assert drop(BEFORE, BEFORE).interval == (0, 0)


def test_neither_order_nor_copies_of_a_source_change_the_interval():
    assert drop(BEFORE, AFTER) == drop(BEFORE, AFTER, order=-1) == drop(BEFORE, AFTER, copies=3)


def test_the_interval_covers_the_true_drop_about_95_times_in_100():
    generator, covered = random.Random(0), 0
    for trial in range(200):
        before = [generator.random() < 0.7 for _ in range(200)]
        after = [right and generator.random() < 0.7 for right in before]
        low, high = drop(before, after, prefix=f"{trial}-").interval
        covered += low <= 30 <= high
    assert 180 <= covered <= 198


def questions(values):
    keys = [str(at) for at in range(len(values))]
    return Questions(keys=keys, source_keys=keys, scores={"em": [None if v is None else float(v) for v in values]})


def test_systems_are_compared_on_the_questions_that_they_share():
    test = paired_test(questions([*BEFORE, 1, 1]), questions([*AFTER, None]), "em")
    assert (test.n, test.difference) == (800, 15)
    assert test.interval[0] > 10 and test.p < 0.01
    assert paired_test(questions(BEFORE), questions(BEFORE), "em").p == 1
    assert paired_test(questions(BEFORE), questions(AFTER), "sp_em") is None


def test_three_questions_prove_nothing():
    assert paired_test(questions([1, 1, 1]), questions([0, 0, 0]), "em").p == 0.25
