"""A perfect system that follows its dataset's way of spelling answers loses nothing on any split."""

import pytest

from tests.splits import perfect_system
from urqa import Prediction, Skip, score
from urqa.splits.registry import all_splits

SPLITS = [split for name, split in all_splits().items() if name != "bpb"]


def predict(split, source, new):
    seen = new.blind()
    if "answer" in split.keeps:
        return perfect_system.same_question(source, seen)
    if split.name == "counterfactual":
        return perfect_system.counterfactual(source, seen)
    if new.rule == "invert":
        return Prediction(answer=perfect_system.other_option(source, seen), evidence=source.evidences)
    return perfect_system.one_hop(source, (new.hop or 1) - 1)


def assert_no_drop(split, sources):
    # No system can cite a sentence that is not there.
    sound = [source for source in sources if all(map(source.sentence, source.facts))]
    pairs = [(old, new) for old in sound if not isinstance(made := split.make(old, 1), Skip) for new in made]
    assert len(pairs) >= 20
    predictions = {new.key: predict(split, old, new) for old, new in pairs}
    scores = score([new for _, new in pairs], predictions).splits[0].scores
    wanted = {"em": True, "evi_em": sources[0].evidences, "sp_em": "support" in split.keeps and sources[0].segmented}
    differing = [
        (new.id, mine.answer, new.answer, mine.evidence, new.evidences)
        for _, new in pairs
        if ((mine := predictions[new.key]).answer, mine.evidence) != (new.answer, new.evidences)
    ]
    assert {scores[name] for name, scored in wanted.items() if scored} == {100}, "\n".join(map(str, differing))


@pytest.mark.parametrize("split", SPLITS, ids=lambda split: split.name)
def test_on_the_sample(split, sample):
    assert_no_drop(split, sample)


@pytest.mark.parametrize(
    ("name", "split"),
    [
        pytest.param(name, split, id=f"{name}-{split.name}")
        for name in ("2wiki/train.json", "2wiki/dev.json", "hotpotqa/dev_distractor.json", "musique/sample.jsonl")
        for split in SPLITS
        if ("hotpotqa" in name, split.name) != (True, "sub-questions")
    ],
)
def test_on_real_records(real, name, split):
    assert_no_drop(split, real(name)[:200] if "answer" in split.keeps else real(name))
