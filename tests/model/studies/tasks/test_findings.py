"""The statistics and verdicts, on systems whose accuracy is planted."""

import pytest
from msgspec.structs import replace

import urqa
from urqa.core.seeded import draws
from urqa.scoring.significance import paired_test
from urqa.suites.manifest import find_splits
from urqa_model.studies.tasks.design import ALL_TASKS, ANSWER_ONLY, DEBIASED, FIFTH, TASKS, Design
from urqa_model.studies.tasks.estimates import Estimates, figure, stored_scores
from urqa_model.studies.tasks.findings import Assessor, judge
from urqa_model.studies.tasks.published import Published
from urqa_model.studies.tasks.results import Contrast, Figure

HOLDS, FAILS, UNKNOWN = "holds", "does not hold", "inconclusive"


@pytest.fixture(scope="module")
def splits(sample, tmp_path_factory):
    suite = tmp_path_factory.mktemp("suite")
    urqa.build([replace(r, id=f"{r.id}-{copy}") for r in sample for copy in range(4)], suite, seeds=[1, 2])
    return {name: urqa.read_records(file) for name, file in find_splits(suite).items()}


@pytest.fixture
def plant(splits, tmp_path):
    """Takes each setting's accuracy on the (original, debiased, adversarial) splits, or a list of them by run."""

    def write_runs(accuracies, runs=1):
        design = Design(tmp_path, runs, (1, 2), ("adversarial",))
        for setting, run in ((setting, run) for setting in TASKS for run in range(runs)):
            planted = accuracies.get(setting, (50, 50, 50))
            original, debiased, adversarial = planted[run] if isinstance(planted, list) else planted
            shares = {name: debiased for family in DEBIASED for name in design.splits(family, run)}
            with urqa.Scorer(out=design.run_folder(setting, run), audit=False) as scorer:
                for name, share in ({"original": original, "adversarial": adversarial} | shares).items():
                    scorer.add(name, splits[name], {r.key: predict(r, share) for r in splits[name]})
                scorer.finish()
        return design, Estimates(design, splits["original"], stored_scores(design))

    return write_runs


def predict(record, share):
    right, right_triples = (number % 100 for number in draws(2, 0, record.source_key))
    triples = record.evidences if right_triples < 50 else [("a", "b", "c")]
    return urqa.Prediction(answer=record.answer if right < share else "wrong", evidence=triples)


def findings(ours):
    return Assessor(ours, Published("2wiki", {}), ("adversarial",)).findings("adversarial")


def test_figures_agree_with_the_scorer(plant, splits):
    design, ours = plant({ANSWER_ONLY: (60, 40, 30), ALL_TASKS: (70, 65, 20)})
    first, fourth = (urqa.read_run(design.run_folder(setting, 0)) for setting in (ANSWER_ONLY, ALL_TASKS))
    for family in ("add2", "adversarial"):
        drop, mine = first.results.family(family).drops["em"], figure(ours.drop(ANSWER_ONLY, family, "em"))
        assert mine.value == pytest.approx(drop.relative, abs=1e-5)
        assert mine.interval == pytest.approx(drop.interval, abs=2)
    sides = (run.questions("original") for run in (fourth, first))
    test = paired_test(*({key: (key, f1) for key, f1 in zip(own.keys, own.scores["f1"], strict=True)} for own in sides))
    mine = findings(ours)[0].test
    assert mine.figure.value == test.difference
    assert mine.figure.interval == pytest.approx(test.interval, abs=1)

    comparisons = [predict(r, 60).answer == r.answer for r in splits["original"] if r.is_comparison]
    by_type = ours.score(ANSWER_ONLY, "original", "em", "comparison")[0]
    assert by_type == pytest.approx(100 * sum(comparisons) / len(comparisons))
    both = [predict(r, 20) == urqa.Prediction(answer=r.answer, evidence=r.evidences) for r in splits["adversarial"]]
    assert ours.total(ALL_TASKS, "adversarial", "both")[0] == sum(both) > 0


@pytest.mark.parametrize(
    ("first", "fourth", "fifth", "verdicts"),
    [
        ((60, 30, 40), (80, 60, 25), (80, 79, 75), [HOLDS] * 7),
        ((80, 78, 10), (60, 40, 40), (40, 20, 20), [FAILS] * 7),
        # About 140 right answers without a flip are too few to show that two relative drops are within 2 points.
        ((60, 60, 60), (60, 60, 60), (60, 60, 60), [UNKNOWN] * 5 + [HOLDS, UNKNOWN]),
        ((0, 0, 0), (0, 0, 0), (0, 0, 0), [UNKNOWN] * 5 + [HOLDS, UNKNOWN]),
    ],
)
def test_planted_effects_get_their_verdicts(plant, first, fourth, fifth, verdicts):
    found = findings(plant({ANSWER_ONLY: first, ALL_TASKS: fourth, FIFTH: fifth})[1])
    assert [finding.verdict for finding in found] == verdicts
    assert [finding.test.figure.published for finding in found[:4]] == [1.5, 3.155, 5.04, None]


def test_no_flip_is_no_proof_of_no_drop(plant):
    design, ours = plant({ANSWER_ONLY: (60, 60, 60)})
    scorers = urqa.read_run(design.run_folder(ANSWER_ONLY, 0)).results.family("add2").drops["em"].interval
    assert figure(ours.drop(ANSWER_ONLY, "add2", "em")).interval == pytest.approx(scorers, abs=0.3)
    assert scorers[1] > 2


def test_aliases_that_only_the_original_has_make_no_drop(splits, tmp_path):
    aliases = tmp_path / "aliases.json"
    aliases.write_text('{"Q_id": "Q1", "aliases": ["alias"]}', encoding="utf-8")
    sides = {"original": "Q1", "adversarial": None}
    design = Design(tmp_path, 1, (1, 2), ("adversarial",))
    for setting in TASKS:
        with urqa.Scorer(out=design.run_folder(setting, 0), aliases=aliases, audit=False) as scorer:
            for name, id in sides.items():
                records = [replace(record, answer="name", answer_id=id) for record in splits["original"]]
                said = {r.key: urqa.Prediction(answer="alias" if at % 2 else "name") for at, r in enumerate(records)}
                scorer.add(name, records, said)
            scorer.finish()
    ours = Estimates(design, splits["original"], stored_scores(design))
    assert [ours.score(ANSWER_ONLY, name, "em")[0] for name in sides] == [100, 50]
    assert ours.drop(ANSWER_ONLY, "adversarial", "em")[0] == 0


def test_a_gain_that_one_training_lacks_cannot_be_told(plant):
    _, ours = plant({ALL_TASKS: [(90, 45, 50), (45, 45, 50)]}, runs=2)
    gain = findings(ours)[0]
    assert gain.test.figure.value > 10
    assert gain.verdict == UNKNOWN
    first, second = (ours.seed_drop(ALL_TASKS, "add2", "em", time)[0] for time in (0, 1))
    assert first > 30
    assert second == 0
    assert ours.drop(ALL_TASKS, "add2", "em")[0] == pytest.approx(first / 2)


@pytest.mark.parametrize(
    ("n", "interval", "margin", "verdict"),
    [(99, (5, 9), 0, UNKNOWN), (100, (0, 9), 0, UNKNOWN), (100, (-1, 9), 2, HOLDS), (100, (-3, 9), 2, UNKNOWN)],
)
def test_a_verdict_needs_enough_questions_and_a_clear_interval(n, interval, margin, verdict):
    assert judge("claim", Contrast("test", n, Figure(6, interval), 0.01), margin=margin).verdict == verdict
