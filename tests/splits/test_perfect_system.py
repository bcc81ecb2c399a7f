"""A perfect system that follows its dataset's way of spelling answers loses nothing on any split."""

import pytest

from tests.splits import perfect_system
from urqa import Prediction, Skip, score
from urqa.datasets.metrics import normalize
from urqa.splits.registry import all_splits

RENAMING = ("counterfactual", "rivals")
SPLITS = [split for name, split in all_splits().items() if name not in ("bpb", "rivals-cut", *RENAMING)]
FILES = ("2wiki/train.json", "2wiki/dev.json", "hotpotqa/dev_distractor.json", "musique/sample.jsonl")


def predict(split, source, new):
    seen = new.blind()
    if "answer" in split.keeps:
        return perfect_system.same_question(source, seen)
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
        for name in FILES
        for split in SPLITS
        if ("hotpotqa" in name, split.name) != (True, "sub-questions")
    ],
)
def test_on_real_records(real, name, split):
    assert_no_drop(split, real(name)[:200] if "answer" in split.keeps else real(name))


def assert_read_off_the_text(name, sources, *, misread):
    """Lining up two texts now and then fails, so the system may be wrong or silent for the share `misread`."""
    sound = [
        old for old in sources if all(map(old.sentence, old.facts)) and (name, old.is_comparison) != ("rivals", True)
    ]
    pairs = [(old, made[0]) for old in sound if not isinstance(made := all_splits()[name].make(old, 1), Skip)]
    assert len(pairs) >= 20
    answers = [(new, perfect_system.renamed(old, new.blind()).answer or "") for old, new in pairs]
    differing = [
        (new.id, answer, new.answer)
        for new, answer in answers
        if normalize(answer) not in map(normalize, [new.answer, *(new.answer_aliases or ())])
    ]
    assert len(differing) <= misread * len(pairs), "\n".join(map(str, differing))


@pytest.mark.parametrize("split", RENAMING)
def test_new_labels_stand_where_the_old_ones_stood_in_the_sample(split, sample):
    assert_read_off_the_text(split, sample, misread=0)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("split", RENAMING)
def test_new_labels_stand_where_the_old_ones_stood_in_real_records(real, name, split):
    assert_read_off_the_text(split, real(name)[:600], misread=0.03)
