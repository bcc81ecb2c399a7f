import pytest

from urqa import Prediction, read_records
from urqa.scoring.scorer import Scorer
from urqa.suites.manifest import find_splits


@pytest.fixture(scope="session")
def suite(tmp_path_factory):
    from urqa import adversarial, debias, probe

    folder = tmp_path_factory.mktemp("suite")
    debias("sample", folder, seeds=[1, 2], sets=["add-unrelated"])
    adversarial("sample", folder)
    probe("sample", folder, seeds=[1], sets=["closed-book", "drop-hop", "gold-last", "counterfactual", "sub-questions"])
    return folder


@pytest.fixture(scope="session")
def scored(tmp_path_factory):
    """`scored(suite, name, predict)` gives the run of `predict(record, split)`. `options` are by split."""

    def run(suite, name, predict, *, settings=None, options=None):
        out = tmp_path_factory.mktemp("run") / name
        with Scorer(suite, out=out, settings=settings, audit=False) as scorer:
            for split, source in find_splits(suite).items():
                records = read_records(source)
                predictions = {record.key: predict(record, split) for record in records}
                scorer.add(split, records, predictions, source=source, **(options or {}).get(split, {}))
            scorer.finish()
        return out

    return run


@pytest.fixture(scope="session")
def sound(suite, scored):
    """Always right, unless a paragraph that it needs is gone."""

    def predict(record, split):
        answer = "unknown" if split in ("closed-book", "drop-hop") else record.answer
        return Prediction(answer=answer, facts=[(fact.title, fact.sentence) for fact in record.facts or ()])

    return scored(suite, "sound", predict)


@pytest.fixture(scope="session")
def shallow(suite, scored, sample):
    """It recalls the original's labels whatever it is shown, and was never right on comparisons."""
    sources = {record.key: record for record in sample}

    def predict(record, split):
        source = sources[record.source_key]
        facts = [(fact.title, fact.sentence) for fact in source.facts]
        return Prediction(
            answer="?" if source.type == "comparison" else source.answer, facts=facts, trace=["I recall."]
        )

    options = {"add-unrelated.seed1": {"seen_in_training": "padding"}, "gold-last": {"failed": [sample[0].key]}}
    return scored(suite, "shallow", predict, options=options)
