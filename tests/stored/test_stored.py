"""What an earlier release stored must keep opening. Never regenerate these files: add a folder for a new format."""

import json
import shutil
from pathlib import Path

import pytest

import urqa
import urqa_model
from urqa.suites.manifest import find_splits
from urqa_model.readers.multitask import MultiTaskReader


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format1"), tmp_path / "stored")


def test_a_suite_is_read_and_added_to(stored):
    urqa.probe(stored / "suite/original.json", stored / "suite", sets=["gold-only"])
    splits = find_splits(stored / "suite")
    assert list(splits) == ["original", "add2.seed1", "adversarial", "gold-only"]
    assert [len(urqa.read_records(path)) for path in splits.values()] == [4, 4, 4, 4]


def test_a_run_is_read_reported_and_scored_again(stored):
    results = urqa.read_run(stored / "run").results
    assert [(split.scores["em"], split.scores["sp_em"]) for split in results.splits] == [(100, 75), (100, 0), (0, 50)]
    assert urqa.report(stored / "run", out=stored / "report.html").flips > 0
    again = urqa.score(stored / "suite", stored / "run")
    assert [split.scores for split in again.splits] == [split.scores for split in results.splits]


def test_a_run_is_resumed_without_predicting_again(stored):
    class Silent(urqa_model.Reader):
        def settings(self):
            return {"model": "remembers"}

        def predict(self, records):
            raise AssertionError("the journal holds every prediction")

    assert urqa_model.evaluate(stored / "suite", Silent(), out=stored / "run").split("original").scores["em"] == 100


def test_a_checkpoint_gives_the_answers_that_it_gave(stored, sample):
    reader = MultiTaskReader(stored / "checkpoint", device="cpu", precision="fp32")
    given = json.loads((stored / "checkpoint-predictions.json").read_bytes())
    assert {
        sample[at].id: [each.answer, each.facts and list(map(list, each.facts))]
        for at, each in reader.predict(sample[:8])
    } == given
