import pytest

from urqa.scoring.scorer import Scorer
from urqa_model.readers.multitask.reader import BUNDLED, MultiTaskReader
from urqa_model.readers.multitask.settings import PRESETS


@pytest.fixture(scope="module")
def bundled():
    return MultiTaskReader()


def test_it_is_small_and_comes_from_its_preset(bundled):
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) <= 12_000_000
    assert bundled.description.settings == PRESETS["bundled"]


def test_it_answers_the_sample(bundled, sample):
    predictions = {sample[at].key: prediction for at, prediction in bundled.predict(sample)}
    scores = Scorer().add("sample", sample, predictions).scores
    assert scores["em"] >= 50
    assert scores["sp_f1"] >= 85
    assert scores["evi_f1"] >= 50


@pytest.mark.parametrize(("name", "target"), [("2wiki/dev.json", 0.97), ("hotpotqa/dev_distractor.json", 0.85)])
def test_selection_keeps_the_gold_paragraphs(bundled, real, name, target):
    selections = [(record, bundled.ranker.select(record.blind())) for record in real(name)]
    assert max(len(positions) for _, positions in selections) <= bundled.description.settings.most_paragraphs
    assert sum(set(record.gold) <= set(positions) for record, positions in selections) >= target * len(selections)


def test_it_knows_its_training_questions(bundled, real):
    assert all(map(bundled.trained_on, real("2wiki/train.json") + real("hotpotqa/train.json")))
    assert not any(map(bundled.trained_on, real("2wiki/dev.json") + real("hotpotqa/dev_distractor.json")))
