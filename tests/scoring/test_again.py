"""Scoring a run again."""

import json

import pytest

import urqa


@pytest.fixture
def few(sample, tmp_path):
    urqa.probe(sample[:8], tmp_path / "suite", sets=["closed-book"])
    return sample[:8]


def first_run(folder, asked, failed, settings):
    said = {record.key: urqa.Prediction(answer=record.answer) for record in asked}
    with urqa.Scorer(folder / "suite", out=folder / "run", audit=False, settings=settings) as scorer:
        # A reply that was cut off is stored, and is a failure all the same.
        kept = {key: own for key, own in said.items() if key not in failed[1:]}
        scorer.add("original", asked, kept, failed=failed, seen_in_training="x", source=folder / "suite/original.json")
        scorer.add("closed-book", asked, {}, failed=list(said))
        return scorer.finish(left_out=1, notes=["2 failed: timed out"])


@pytest.mark.parametrize("chosen", [{}, {"limit": "6"}, {"budget": "12"}])
def test_failures_and_unasked_questions_stay_out(few, tmp_path, chosen):
    before = first_run(tmp_path, few[:6], [few[0].key, few[1].key], {"model": "m"} | chosen)
    for given, out in (("run", "second"), ("second/predictions/original.json", "third"), ("run", "run")):
        again = urqa.score(tmp_path / "suite", tmp_path / given, out=tmp_path / out, audit=False)
        (split,) = again.splits
        assert (split.scores["em"], split.n, split.failed, split.unknown_ids) == (100, 4, 2, 0)
        assert (again.complete, again.left_out, split.seen_in_training) == (False, 1, "x")
        assert again.settings.items() >= before.settings.items() and "2 failed: timed out" in again.notes
    assert again.unscored == before.unscored


def test_predictions_that_the_user_replaced_are_scored_as_they_are(few, tmp_path):
    first_run(tmp_path, few[:6], [few[0].key], {"model": "m"})
    (path := tmp_path / "run/predictions/original.json").write_text(json.dumps({r.key: r.answer for r in few}))
    again = urqa.score(tmp_path / "suite", path, audit=False)
    assert (again.splits[0].n, again.complete, again.settings.get("model")) == (8, True, None)


def test_a_run_with_one_replaced_file_no_longer_names_its_system(few, tmp_path):
    first_run(tmp_path, few[:6], [], {"model": "m", "limit": "6"})
    (tmp_path / "run/predictions/original.json").write_text(json.dumps({r.key: r.answer for r in few}))
    again = urqa.score(tmp_path / "suite", tmp_path / "run", audit=False)
    assert again.splits[0].n == 8
    assert again.settings.keys().isdisjoint({"model", "limit"})


def test_a_whole_run_on_a_larger_gold_has_missing_predictions(few, tmp_path):
    urqa.score(few[:4], {record.key: record.answer for record in few[:4]}, out=tmp_path / "run")
    assert urqa.score(few, tmp_path / "run").splits[0].missing == {"answer": 4}
