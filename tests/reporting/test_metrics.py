"""Wordy answers, the choice of a metric, and whether one system drops more than another."""

import random

import pytest

import urqa
from tests.scoring.test_scorer import record
from urqa import Prediction, Scorer, UrqaError, report
from urqa.scoring.significance import holm, paired_test

RECORDS = [record(id, answer="Tam") for id in range(200)]


@pytest.fixture
def run(tmp_path):
    def scored(name, answer, splits=("original", "add2.seed1", "balanced.seed1"), **options):
        with Scorer(out=tmp_path / name, audit=False, **options) as scorer:
            for split in splits:
                scorer.add(
                    split, RECORDS, {each.key: Prediction(answer=answer(int(each.id), split)) for each in RECORDS}
                )
            scorer.finish()
        return tmp_path / name

    return scored


def texts(*runs, **options):
    return [finding.text for finding in report(*runs, out=runs[0].with_suffix(".html"), **options).findings]


def test_a_difference_in_wordiness_alone_is_called_that(run):
    terse = run("terse", lambda id, split: "Tam" if id < 150 else "Vel")
    wordy = run("wordy", lambda id, split: "Tam" if id < 120 else "It was Tam" if id < 150 else "Vel")
    worse = run("worse", lambda id, split: "Tam" if id < 120 else "Vel")
    assert "15 points below terse" in (first := texts(terse, wordy)[0]) and "vanishes under lenient matching" in first
    assert "vanishes" not in " ".join(texts(terse, worse))
    assert (
        texts(terse, wordy, metric="lenient_em")[0]
        == "wordy and terse do not clearly differ in lenient answer match on original."
    )


def test_a_drop_in_wording_alone_is_no_weakness_and_the_metric_decides_the_probes(run):
    def answer(id, split):
        return "Tam" if split == "original" or id < 100 else "It was Tam"

    splits = "original", "add2.seed1", "closed-book"
    strict, lenient = run("strict", answer, splits), run("lenient", answer, splits, metric="lenient_em")
    found = {each.split: each for each in report(strict, out=strict.with_suffix(".html")).findings}
    assert found["add2"].verdict == "Wording only" and "Answer EM falls 50 points" in found["add2"].text
    assert texts(lenient)[-1].startswith("No lenient answer match score clearly changes on add2")
    shares = [urqa.read_run(each).results.family("closed-book").shares["em"].value for each in (strict, lenient)]
    assert shares == [50, 100]
    assert not urqa.read_run(lenient).questions("add2.seed1").flips
    for metric, message in [("rouge", "not a score"), ("sp_em", "has no sp_em")]:
        with pytest.raises(UrqaError, match=message):
            texts(strict, metric=metric)


def test_a_constant_lead_is_no_difference_in_drops_and_a_shrinking_one_is(run, tmp_path):
    base = run("base", lambda id, split: "Tam" if id < (100 if split == "original" else 80) else "Vel")
    ahead = run("ahead", lambda id, split: "Tam" if id < (100 if split == "original" else 80) or id >= 160 else "Vel")
    brittle = run(
        "brittle",
        lambda id, split: (
            "Tam" if id < (100 if split == "original" else 80) or (id >= 160 and "add2" not in split) else "Vel"
        ),
    )
    assert "No split clearly changes the gap between ahead and base in answer EM." in texts(base, ahead)
    written = report(base, brittle, out=tmp_path / "page.html")
    assert "On add2, brittle loses 20 points more answer EM than base does." in [each.text for each in written.findings]
    rows = {row.split: row for row in written.comparisons if row.metric == "em" and row.drop_test}
    assert (rows["add2"].drop_test.difference, rows["balanced"].drop_test.difference) == (20, 0)
    assert rows["add2"].drop_p == pytest.approx(2 * rows["add2"].drop_test.p, abs=1e-6)


def test_holm_steps_down_and_stays_in_order():
    assert holm([0.04, 0.01, 0.03, 0.6]) == [0.09, 0.04, 0.09, 0.6]


def test_equal_drops_rarely_look_different_on_any_of_seven_splits():
    draw, alarms = random.Random(0), 0

    def drops():
        before = [draw.random() < 0.6 for _ in range(100)]
        return [
            {str(at): (str(at), was - (draw.random() < (0.7 if was else 0.2))) for at, was in enumerate(before)}
            for _ in range(7)
        ]

    for _ in range(200):
        alarms += min(holm([paired_test(*pair).p for pair in zip(drops(), drops(), strict=True)])) < 0.05
    assert 0 < alarms <= 12


@pytest.mark.parametrize(
    ("question", "gold", "said", "right"),
    [
        ("Who is older, Tam Orr or Vel Ash?", "Tam Orr", "It is Tam Orr.", True),
        ("Who is older, Tam Orr or Vel Ash?", "Tam Orr", "Either Tam Orr or Vel Ash", False),
        ("Which is a shrub, Mimosa or Cryptocoryne?", "Mimosa", "Cryptocoryne, Mimosa", False),
        ("Which film came out first, Batman or Batman Returns?", "Batman Returns", "It was Batman Returns", True),
        ("Which film came out first, Batman or Batman Returns?", "Batman", "It was Batman Returns", False),
        ("Which film came out first, Batman or Batman Returns?", "Batman", "It was Batman", True),
        ("Are Tam and Vel both poets?", "yes", "Yes and no.", False),
        ("Are Tam and Vel both poets?", "yes", "Yes, no other trade is named.", True),
        ("Are Tam and Vel both poets?", "no", "No, only Tam is.", True),
    ],
)
def test_lenient_matching_refuses_a_reply_that_names_both_options(question, gold, said, right):
    gold = record(1, question=question, answer=gold, type="comparison")
    assert urqa.score([gold], {gold.key: said}).splits[0].scores["lenient_em"] == 100 * right


def test_lenient_matching_refuses_a_list_of_the_rivals():
    gold = record(1, answer="Tam", rival_answers=["Vel", "Orr"])
    scores = [
        urqa.score([gold], {gold.key: said}).splits[0].scores["lenient_em"] for said in ("Surely Tam", "Tam or Orr")
    ]
    assert scores == [100, 0]


def test_a_cut_shows_nothing_where_no_answer_was_right_among_rivals(run):
    splits = "original", "rivals.seed1", "rivals-cut.seed1"
    assert "rivals-cut shows nothing" in texts(run("lost", lambda id, split: "Tam" * (split == "original"), splits))[-1]
